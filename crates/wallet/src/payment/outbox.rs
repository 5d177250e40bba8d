//! The signed transactions of runs that share a key, kept until they are deep in the chain.
//!
//! One payment spends the change of another that is still in the pool. So each run first sends
//! again whatever the node has lost, in order, and only then chooses its cells. Paying once does
//! not rest on the outbox: without it, a lost payment only takes longer to be made anew.

use std::collections::HashSet;

use ckb_sphincs_core::cell::{Cell, is_well_formed};
use ckb_sphincs_core::format::Format;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::text::{Hex, parse_hex_array};
use ckb_sphincs_core::{Result, error};
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint, Transaction};
use ckb_types::prelude::*;
use serde::{Deserialize, Serialize};

use super::earlier::CONFIRMATIONS;
use super::trace::Trace;
use crate::Wallet;
use crate::chain::{Admission, CellState, TxStatus};
use crate::store::Shelf;

/// A pool takes a transaction with up to 1,000 ancestors in it. Half leaves room for others'.
const MAX_IN_POOL: usize = 500;

#[derive(Serialize, Deserialize)]
struct Stored {
    transaction: Hex,
}

impl Format for Stored {
    const NAME: &'static str = "ckb-sphincs-outgoing";
}

/// A record, whose name is `<payer>-<number>-<hash>`.
struct Item {
    name: String,
    number: u64,
    hash: Byte32,
}

pub(super) struct Outbox<'w> {
    wallet: &'w Wallet<'w>,
    shelf: Shelf,
    prefix: String,
}

impl<'w> Outbox<'w> {
    pub fn of(wallet: &'w Wallet<'w>, payer: &[u8]) -> Self {
        Self {
            wallet,
            shelf: Shelf::new(wallet.network(), "outbox").with_long_records(),
            prefix: format!("{:.16}-", data_hash(payer).to_string()),
        }
    }

    /// From old to new, so that each comes after those whose change it spends.
    fn items(&self) -> Result<Vec<Item>> {
        let item = |name: String| {
            let (number, hash) = name.strip_prefix(&self.prefix)?.split_once('-')?;
            Some(Item {
                number: number.parse().ok()?,
                hash: parse_hex_array::<32>(hash).ok()?.into(),
                name,
            })
        };
        let names = self.wallet.store.list(&self.shelf)?;
        let mut items: Vec<Item> = names.into_iter().filter_map(item).collect();
        items.sort_by_key(|item| item.number);
        Ok(items)
    }

    /// The caller has the payer's turn.
    pub fn add(&self, tx: &TransactionView) -> Result<()> {
        let items = self.items()?;
        if items.iter().any(|item| item.hash == tx.hash()) {
            return Ok(());
        }
        let number = items.last().map_or(0, |it| it.number.saturating_add(1));
        let name = format!("{}{number}-{:x}", self.prefix, tx.hash());
        let transaction = Hex::new(tx.data().as_slice());
        let text = Stored { transaction }.to_text();
        self.wallet.store.write(&self.shelf, &name, &text)
    }

    /// Makes sure that no run sends these transactions again.
    pub fn forget(&self, hashes: &[Byte32]) -> Result<()> {
        let items = self.items()?;
        let mut items = items.iter().filter(|item| hashes.contains(&item.hash));
        items.try_for_each(|item| self.wallet.store.remove(&self.shelf, &item.name))
    }

    /// Whether a later payment spends an output of this transaction, and would fall with it.
    pub fn builds_on(&self, hash: &Byte32) -> Result<bool> {
        for item in self.items()?.iter().rev() {
            let inputs = Trace::read(self.wallet, &item.hash)?
                .unwrap_or_default()
                .inputs()?;
            if inputs.iter().any(|input| input.tx_hash() == *hash) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The transactions that are in the pool.
    pub fn pooled(&self) -> Result<Vec<Byte32>> {
        let hashes: Vec<Byte32> = self.items()?.into_iter().map(|it| it.hash).collect();
        let statuses = self.wallet.chain.statuses(&hashes)?;
        let pooled = hashes.into_iter().zip(statuses);
        Ok((pooled.filter(|it| it.1 == TxStatus::Pending).map(|it| it.0)).collect())
    }

    /// Sends again what the node has lost, and drops what is needed no more. Returns what is then
    /// in the pool. The caller has the payer's turn.
    pub fn tend(&self) -> Result<Vec<Byte32>> {
        let (wallet, items) = (self.wallet, self.items()?);
        if items.is_empty() {
            return Ok(Vec::new());
        }
        wallet.view().ensure_current()?;
        let tip = wallet.chain.tip()?.number();
        let hashes: Vec<Byte32> = items.iter().map(|it| it.hash.clone()).collect();
        let (mut pooled, mut kept) = (Vec::new(), HashSet::new());
        for (item, status) in items.iter().zip(wallet.chain.statuses(&hashes)?) {
            let fate = match status {
                TxStatus::Pending => Fate::Pooled,
                TxStatus::Committed(block) if tip.saturating_sub(block) < CONFIRMATIONS => {
                    Fate::Kept
                }
                TxStatus::Committed(_) => Fate::Done,
                TxStatus::Unknown | TxStatus::Rejected(_) => self.revive(item, &kept)?,
            };
            match fate {
                Fate::Pooled => pooled.push(item.hash.clone()),
                Fate::Kept => {}
                Fate::Lost => _ = kept.insert(item.hash.clone()),
                Fate::Done => wallet.store.remove(&self.shelf, &item.name)?,
            }
        }
        Ok(pooled)
    }

    /// `lost` are the older ones that the node does not have either, and that may yet come back.
    fn revive(&self, item: &Item, lost: &HashSet<Byte32>) -> Result<Fate> {
        let (wallet, hash) = (self.wallet, &item.hash);
        let Some(tx) = self.transaction(item)? else {
            return Ok(Fate::Done);
        };
        let inputs: Vec<OutPoint> = tx.input_pts_iter().collect();
        let states = wallet.chain.cell_states(&inputs)?;
        let mut taken = inputs
            .iter()
            .zip(states)
            .filter(|it| it.1 != CellState::Live);
        if let Some((input, state)) = taken.next() {
            let maker = input.tx_hash();
            let may_return = state == CellState::SpentInPool
                || lost.contains(&maker)
                || wallet.chain.status(&maker)? == TxStatus::Pending;
            // After a reorganisation, the node itself may just have taken it back.
            return Ok(match wallet.chain.status(hash)? {
                TxStatus::Pending => Fate::Pooled,
                TxStatus::Committed(_) => Fate::Kept,
                _ if may_return => Fate::Lost,
                _ => Fate::Done,
            });
        }
        wallet
            .view()
            .progress(&format!("Sending {hash:#x} again, as the node has lost it"));
        let admission = wallet.chain.send(&tx);
        let admission = admission
            .map_err(|cause| error!(Node, "{hash:#x} of an earlier run was not sent: {cause}"))?;
        Ok(match admission {
            Admission::Taken => Fate::Pooled,
            Admission::Refused(_) | Admission::Contested(_) => Fate::Lost,
        })
    }

    /// None if the record is damaged.
    fn transaction(&self, item: &Item) -> Result<Option<TransactionView>> {
        let text = self.wallet.store.read(&self.shelf, &item.name)?;
        let stored = text.and_then(|text| Stored::from_text(&text).ok());
        let tx = stored.and_then(|it| Transaction::from_slice(&it.transaction.0).ok());
        let tx = tx.map(IntoTransactionView::into_view);
        Ok(tx.filter(|tx| tx.hash() == item.hash && is_well_formed(tx)))
    }

    /// The change of these transactions in the pool, as far as nothing spends it.
    pub fn change(&self, pooled: &[Byte32]) -> Result<Vec<Cell>> {
        if pooled.len() >= MAX_IN_POOL {
            return Ok(Vec::new());
        }
        let (mut change, mut spent) = (Vec::new(), HashSet::new());
        for hash in pooled {
            let trace = Trace::read(self.wallet, hash)?.unwrap_or_default();
            spent.extend(trace.inputs()?);
            change.extend(
                trace
                    .change
                    .iter()
                    .map(|at| OutPoint::new(hash.clone(), *at)),
            );
        }
        change.retain(|cell| !spent.contains(cell));
        let states = self.wallet.chain.cell_states(&change)?;
        let live = change.into_iter().zip(states);
        let live = live.filter(|it| it.1 == CellState::Live).map(|it| it.0);
        self.wallet.view().proven_cells(&Vec::from_iter(live))
    }
}

enum Fate {
    Pooled,
    /// It is in a block that a reorganisation may still undo.
    Kept,
    /// The node does not have it, and cannot take it now.
    Lost,
    Done,
}
