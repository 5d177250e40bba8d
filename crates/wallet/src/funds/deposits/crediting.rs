//! Which outputs of a block are deposits to credit.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;

use ckb_sphincs_core::account_list::AccountList;
use ckb_sphincs_core::any_list::AnyList;
use ckb_sphincs_core::asset::token::{Label, Token};
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::sphincs::PublicKey;
use ckb_sphincs_core::{Result, ensure};
use ckb_types::H256;
use ckb_types::core::{BlockView, TransactionView};
use ckb_types::packed::{Byte32, OutPoint, Script};
use ckb_types::prelude::*;

use crate::cause::Cause;
use crate::funds::Accounts;
use crate::view::View;

/// A cell that came to an address of a list.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Arrival {
    /// The cell's place, which names the deposit for ever.
    pub out_point: OutPoint,
    /// The account that it came to.
    pub account: u32,
    /// That account's address.
    pub lock: Script,
    /// The number of its block.
    pub block: u64,
    /// That block's time, in seconds since 1970.
    pub time: u64,
    /// What it is worth.
    pub value: Value,
    /// Why it must not be credited, if it must not.
    pub ignored: Option<Ignored>,
}

/// What a cell that arrives is worth.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// The shannons of a plain cell.
    Ckb(u64),
    /// The shannons of a cell with a type script or data, which is no token.
    HeldCkb(u64),
    /// A token. The CKB in its cell is no part of the deposit.
    Token {
        /// The hash of its type script.
        type_hash: H256,
        /// In base units.
        amount: u128,
        /// Its symbol and decimals, if they are well known or remembered.
        label: Option<Label>,
    },
}

/// Why a cell that arrives is no deposit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ignored {
    /// Its transaction spends from the list's own addresses, as change and sweeps do.
    Own,
    /// It has the form of a token, and that is not among those asked for.
    UnlistedToken,
    /// It has another type script or data, or nothing of its token.
    Held,
}

impl fmt::Display for Ignored {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Own => "it was paid from your own deposit addresses",
            Self::UnlistedToken => "the token is not one that you list",
            Self::Held => "the cell has a type script or data, which can forbid every spend",
        })
    }
}

/// The rules for one list.
pub(super) struct Crediting<'a> {
    list: &'a AnyList,
    tokens: &'a [H256],
    pub accounts: Accounts<'a>,
    /// What names the chain and the owner, and stays when the list is made longer.
    pub scope: Vec<u8>,
}

impl<'a> Crediting<'a> {
    pub fn new(list: &'a AnyList, tokens: &'a [H256], registry: &Registry) -> Result<Self> {
        let (accounts, owner) = match list {
            AnyList::Keys(list) => {
                let first = list.accounts()[0].key.as_bytes();
                (addresses_of(list, registry)?, first.to_vec())
            }
            AnyList::Deposits(list) => {
                list.check(registry)?;
                (Accounts::Deposits(list), list.prefix().as_slice().to_vec())
            }
        };
        Ok(Self {
            scope: [registry.network().0.as_bytes(), &owner].concat(),
            list,
            tokens,
            accounts,
        })
    }

    /// Every output of these blocks to exactly an address of the list, in their order.
    pub fn arrivals(&self, view: View, blocks: &[BlockView]) -> Result<Vec<Arrival>> {
        let mut arrivals = Vec::new();
        let mut paying = Vec::new();
        for block in blocks {
            for tx in block.transactions() {
                let before = arrivals.len();
                arrivals
                    .extend(Cell::outputs_of(&tx).filter_map(|it| self.arrival(view, block, it)));
                if arrivals.len() > before && !tx.is_cellbase() {
                    paying.push(tx);
                }
            }
        }
        let own = self.own_among(view, &paying)?;
        for arrival in &mut arrivals {
            if own.contains(&arrival.out_point.tx_hash()) {
                arrival.ignored = Some(Ignored::Own);
            }
        }
        Ok(arrivals)
    }

    fn arrival(&self, view: View, block: &BlockView, cell: Cell) -> Option<Arrival> {
        let account = self.accounts.of(&cell.output.lock())?;
        let amount = Token::amount_in(&cell.data).filter(|it| *it > 0);
        let (value, ignored) = match cell.output.type_().to_opt().zip(amount) {
            _ if cell.is_plain() => (Value::Ckb(cell.capacity()), None),
            None => (Value::HeldCkb(cell.capacity()), Some(Ignored::Held)),
            Some((script, amount)) => {
                let type_hash: H256 = script.calc_script_hash().into();
                let is_listed = self.tokens.contains(&type_hash);
                // Nothing is looked up, so that a stranger's tokens cost a poll no requests.
                let label = view.labels.borrow().get(&type_hash).cloned();
                let token = Value::Token {
                    label: label.and_then(|it| it.ok()?).filter(Label::is_trusted),
                    type_hash,
                    amount,
                };
                (token, (!is_listed).then_some(Ignored::UnlistedToken))
            }
        };
        Some(Arrival {
            // A part of a block would keep all of it in memory.
            lock: cell.output.lock().as_reader().to_entity(),
            out_point: cell.out_point,
            block: block.number(),
            time: block.timestamp() / 1000,
            account,
            value,
            ignored,
        })
    }

    /// Those that spend a cell of the list's accounts. To do so they must show one of its keys in a
    /// witness, so the inputs of customers' transactions need no look.
    fn own_among(&self, view: View, paying: &[TransactionView]) -> Result<HashSet<Byte32>> {
        if paying.is_empty() {
            return Ok(HashSet::new());
        }
        let keys = Keys::of(self.list);
        let signed = paying.iter().map(|tx| (tx, keys.shown_in(tx)));
        let signed = Vec::from_iter(signed.filter(|(_, keys)| !keys.is_empty()));
        let inputs = signed.iter().flat_map(|(tx, _)| tx.input_pts_iter());
        let mut inputs = view.proven_cells(&Vec::from_iter(inputs))?.into_iter();
        let mut own = HashSet::new();
        for (tx, keys) in signed {
            let forms = Vec::from_iter(keys.into_iter().flat_map(Owner::forms_of));
            // The owner's own address is no account: a withdrawal from it to a customer counts.
            let is_account = |lock: &Script| match self.list {
                AnyList::Keys(_) => forms.iter().any(|it| it.owns(lock)),
                AnyList::Deposits(list) => list.number_of(lock).is_some(),
            };
            for cell in inputs.by_ref().take(tx.inputs().len()) {
                if is_account(&cell.output.lock()) {
                    own.insert(tx.hash());
                }
            }
        }
        Ok(own)
    }
}

/// Only the address that was handed out counts, and only under code that is known.
fn addresses_of<'a>(list: &AccountList, registry: &Registry) -> Result<Accounts<'a>> {
    let ours = registry.network();
    let theirs = list.network().ok_or(Cause::ListWithoutAddresses)?;
    ensure!(
        theirs == ours,
        Refused,
        "the list is for {theirs}, not {ours}"
    );
    let mut accounts = HashMap::new();
    let mut codes = HashSet::new();
    for listed in list.accounts() {
        let lock = listed.lock.clone().ok_or(Cause::ListWithoutAddresses)?;
        let is_new = codes.insert((lock.code_hash(), u8::from(lock.hash_type())));
        ensure!(
            !is_new || registry.code_of(&lock).is_some(),
            Refused,
            "the address of account {} is under code that is neither released nor recorded",
            listed.account
        );
        accounts.insert(lock, listed.account);
    }
    Ok(Accounts::Each(accounts))
}

/// The keys that can sign for a list's accounts, by their bytes.
struct Keys<'a> {
    by_bytes: HashMap<&'a [u8], &'a PublicKey>,
    lengths: BTreeSet<usize>,
}

impl<'a> Keys<'a> {
    fn of(list: &'a AnyList) -> Self {
        let keys: Vec<&PublicKey> = match list {
            AnyList::Keys(list) => list.accounts().iter().map(|it| &it.key).collect(),
            AnyList::Deposits(list) => list.owner().keys().iter().collect(),
        };
        Self {
            lengths: keys.iter().map(|key| key.as_bytes().len()).collect(),
            by_bytes: keys.into_iter().map(|key| (key.as_bytes(), key)).collect(),
        }
    }

    fn shown_in(&self, tx: &TransactionView) -> HashSet<&'a PublicKey> {
        let mut shown = HashSet::new();
        for witness in tx.witnesses() {
            let witness = witness.raw_data();
            let parts = self.lengths.iter().flat_map(|len| witness.windows(*len));
            shown.extend(parts.filter_map(|part| self.by_bytes.get(part).copied()));
        }
        shown
    }
}
