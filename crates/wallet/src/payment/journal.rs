//! The record that keeps a rerun from paying twice, and the turn that keeps two runs from picking
//! the same cells.
//!
//! A payment is written down before it is sent, and struck out once its commit has been reported.
//! All attempts at one payment spend one cell, the anchor, so at most one commits.

use ckb_sphincs_core::format::Format;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::text::{Hex, out_point_to_text, parse_out_point};
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint};
use ckb_types::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Wallet;
use crate::orders::Order;
use crate::store::{Shelf, Store, Turn};

pub(super) struct Journal<'w> {
    store: &'w dyn Store,
    shelf: Shelf,
    name: String,
    entry: Option<Entry>,
    _turn: Turn,
}

/// The attempts at one payment that may have been sent.
#[derive(Clone)]
pub(super) struct Entry {
    pub anchor: OutPoint,
    pub attempts: Vec<Byte32>,
    /// The first release wrote no checksum, so damage to its records need not show.
    pub is_sealed: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    anchor: String,
    attempts: Vec<H256>,
    #[serde(skip_serializing_if = "Option::is_none")]
    checksum: Option<Hex>,
}

impl Format for Stored {
    const NAME: &'static str = "ckb-sphincs-pending";
}

impl Entry {
    fn parse(text: &str, name: &str) -> Result<Self> {
        let stored = Stored::from_text(text)?;
        let entry = Self {
            anchor: parse_out_point(&stored.anchor)?,
            attempts: stored.attempts.iter().map(Into::into).collect(),
            is_sealed: stored.checksum.is_some(),
        };
        let is_intact = stored.checksum.is_none_or(|it| it == entry.checksum(name));
        ensure!(is_intact, File, "is damaged: its checksum does not match");
        ensure!(
            !entry.attempts.is_empty(),
            File,
            "is damaged: it has no attempt"
        );
        Ok(entry)
    }

    fn stored(&self, name: &str) -> Stored {
        Stored {
            anchor: out_point_to_text(&self.anchor),
            attempts: self.attempts.iter().map(H256::from).collect(),
            checksum: self.is_sealed.then(|| self.checksum(name)),
        }
    }

    fn checksum(&self, name: &str) -> Hex {
        let mut covered = [name.as_bytes(), self.anchor.as_slice()].concat();
        covered.extend(self.attempts.iter().flat_map(Entity::as_slice));
        Hex::new(&data_hash(&covered).0[..8])
    }
}

impl<'w> Journal<'w> {
    /// Waits for the payer's turn, and reads what is written down about this order.
    pub fn open(wallet: &'w Wallet<'w>, order: &dyn Order) -> Result<Self> {
        let (payer, shelf) = (order.payer(), Shelf::new(wallet.network(), "pending"));
        let id = |name: &String| data_hash(&[&payer, name.as_bytes()].concat()).to_string();
        let names: Vec<String> = order.names().iter().map(id).collect();
        let first = names.first().cloned();
        let mut journal = Self {
            _turn: take_turn(wallet, &shelf, &data_hash(&payer).to_string())?,
            name: first.ok_or_else(|| error!(Input, "there is no address to pay from"))?,
            store: &*wallet.store,
            entry: None,
            shelf,
        };
        for name in names {
            journal.entry = journal.read(&name)?;
            if journal.entry.is_some() {
                journal.name = name;
                break;
            }
        }
        Ok(journal)
    }

    fn read(&self, name: &str) -> Result<Option<Entry>> {
        let place = self.store.place(&self.shelf, name);
        let parse = |text: String| Entry::parse(&text, name).map_err(|it| it.about(&place));
        let text = self.store.read(&self.shelf, name);
        text.and_then(|text| text.map(parse).transpose())
            .map_err(|cause| {
                error!(
                    Unsettled,
                    "nothing was sent, as an earlier attempt at this payment cannot be ruled out: \
                 {cause}. If the file is beyond repair, make sure that the payee was not paid, \
                 and delete it"
                )
            })
    }

    pub fn entry(&self) -> Option<&Entry> {
        self.entry.as_ref()
    }

    pub fn place(&self) -> String {
        self.store.place(&self.shelf, &self.name)
    }

    /// Writes `tx` down. Returns the earlier attempts that it conflicts with, itself included if
    /// it is one of them.
    pub fn record(&mut self, tx: &TransactionView) -> Result<Vec<Byte32>> {
        let inputs: Vec<OutPoint> = tx.input_pts_iter().collect();
        let earlier = self.entry.clone().filter(|it| inputs.contains(&it.anchor));
        let mut entry = earlier.unwrap_or_else(|| Entry {
            anchor: inputs[0].clone(),
            attempts: Vec::new(),
            is_sealed: true,
        });
        let rivals = entry.attempts.clone();
        if !rivals.contains(&tx.hash()) {
            entry.attempts.push(tx.hash());
        }
        let text = entry.stored(&self.name).to_text();
        self.store.write(&self.shelf, &self.name, &text)?;
        self.entry = Some(entry);
        Ok(rivals)
    }

    /// Removes the record. After an error it is still there, or may be.
    pub fn strike(&mut self) -> Result<()> {
        if self.entry.take().is_none() {
            return Ok(());
        }
        // A network disk can fail the call and do the work.
        let is_gone = || matches!(self.store.read(&self.shelf, &self.name), Ok(None));
        match self.store.remove(&self.shelf, &self.name) {
            Err(error) if !is_gone() => Err(error),
            _ => Ok(()),
        }
    }
}

fn take_turn(wallet: &Wallet, shelf: &Shelf, payer: &str) -> Result<Turn> {
    if let Some(turn) = wallet.store.try_turn(shelf, payer)? {
        return Ok(turn);
    }
    wallet.progress("Waiting for another run that uses this key");
    let mut patience = wallet.start_waiting();
    while patience.tick() {
        if let Some(turn) = wallet.store.try_turn(shelf, payer)? {
            return Ok(turn);
        }
    }
    Err(error!(
        Refused,
        "another run is still using this key: nothing was sent"
    ))
}
