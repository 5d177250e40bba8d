//! Preparing and signing the inputs that one key or one multisig owns.

use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellDep, Script, WitnessArgs};
use ckb_types::prelude::*;

use super::group::Group;
use super::{Code, Holders};
use crate::address::Network;
use crate::cell::Cell;
use crate::check::{Checker, Evidence, Intent, Wanted, check_cells};
use crate::owner::Owner;
use crate::review::Review;
use crate::spend::check_padding;
use crate::sphincs::{PublicKey, SecretKey};
use crate::text::counted;
use crate::{Result, ensure, error};

const NOT_OURS: &str = "no input is this address's";

/// An address that can be spent from. Where a method takes `cells`, they are those of all the
/// transaction's inputs, in order.
#[derive(Clone, Debug)]
pub struct Spender {
    holders: Holders,
    network: Network,
    dep: CellDep,
    locks: Vec<(Owner, Script)>,
    checker: Checker,
}

/// A transaction with placeholders, and each group of ours in it with its message.
type Opened<'a> = (TransactionView, Vec<(Group<'a>, [u8; 32])>);

impl Spender {
    /// Refuses code under which `holders` could not spend.
    pub fn new(holders: Holders, code: Code, network: Network) -> Result<Self> {
        let mut locks = Vec::new();
        for owner in &holders.forms {
            let found = code.locks(owner, &network);
            let found = found.map_err(|cause| cause.about("the address is refused"))?;
            locks.extend(found.into_iter().map(|lock| (owner.clone(), lock)));
        }
        let owner = &holders.forms[0];
        let scripts = locks.iter().map(|(_, lock)| lock.clone()).collect();
        let registry = code.registry(owner, &network);
        Ok(Self {
            checker: Checker::with(owner.clone(), scripts, vec![registry]),
            holders,
            network,
            dep: code.dep,
            locks,
        })
    }

    /// The address to give out.
    pub fn address(&self) -> Result<String> {
        self.network.address(self.lock())
    }

    /// That address's lock script.
    pub fn lock(&self) -> &Script {
        &self.locks[0].1
    }

    /// That script, then those that other wallets make of the same keys and code.
    pub fn locks(&self) -> impl Iterator<Item = &Script> {
        self.locks.iter().map(|(_, lock)| lock)
    }

    /// A witness with a `lock` field of zeros, as long as the signed one.
    pub fn placeholder_witness(&self) -> Result<Bytes> {
        let group = Group::unsigned(&self.locks[0].0, &self.holders.expected, Vec::new());
        let witness = WitnessArgs::new_builder().lock(Some(Bytes::from(group.lock_field()?)));
        Ok(witness.build().as_bytes())
    }

    /// Adds the cell dep and the placeholders, if any input is this address's. It can be called
    /// again after every change: it keeps the signatures that are still valid, and no others.
    pub fn prepare(&self, tx: &TransactionView, cells: &[Cell]) -> Result<TransactionView> {
        let is_ours = |cell: &Cell| self.locks().any(|lock| *lock == cell.output.lock());
        let mut tx = tx.clone();
        if cells.iter().any(is_ours) && tx.cell_deps_iter().all(|dep| dep != self.dep) {
            tx = tx.as_advanced_builder().cell_dep(self.dep.clone()).build();
        }
        close(self.open(&tx, cells)?, cells)
    }

    /// What to fetch into the [`Evidence`] for `tx`.
    pub fn wanted(&self, tx: &TransactionView, cells: &[Cell]) -> Wanted {
        self.checker.wanted(tx, cells)
    }

    /// Fails, with a [`Refusal`](super::Refusal) as its cause, if `tx` loses more than `intent`
    /// allows.
    pub fn check(&self, tx: &TransactionView, evidence: &Evidence, intent: &Intent) -> Result<()> {
        self.checker.check(tx, evidence, intent)
    }

    /// What `tx` does once it is prepared. What the checks refuse by default is in its warnings.
    pub fn review(&self, tx: &TransactionView, evidence: &Evidence) -> Result<Review> {
        let tx = self.prepare(tx, evidence.cells())?;
        self.checker.review(&tx, evidence)
    }

    /// What a key signs, if `tx` passes the checks: one message for each script group of this
    /// address.
    pub fn messages(
        &self,
        tx: &TransactionView,
        evidence: &Evidence,
        intent: &Intent,
    ) -> Result<Vec<[u8; 32]>> {
        let (_, groups) = self.open(tx, evidence.cells())?;
        if !groups.is_empty() {
            self.check(tx, evidence, intent)?;
        }
        Ok(groups.into_iter().map(|(_, message)| message).collect())
    }

    /// Verifies and adds one key's signatures of [`messages`](Self::messages).
    pub fn add_signatures(
        &self,
        tx: &TransactionView,
        cells: &[Cell],
        key: &PublicKey,
        signatures: Vec<Vec<u8>>,
    ) -> Result<TransactionView> {
        let slot = self.holders.position(key)?;
        let (tx, mut groups) = self.open(tx, cells)?;
        let needed = counted(groups.len(), "signature");
        let fits = signatures.len() == groups.len();
        ensure!(fits, Input, "the transaction takes {needed} from each key");
        for ((group, message), signature) in groups.iter_mut().zip(signatures) {
            group.add(slot, message, signature)?;
        }
        close((tx, groups), cells)
    }

    /// Prepares `tx`, checks it, and signs it with a key that is at hand. Refuses one with nothing
    /// to sign.
    pub fn sign(
        &self,
        tx: &TransactionView,
        evidence: &Evidence,
        key: &SecretKey,
        intent: &Intent,
    ) -> Result<TransactionView> {
        let cells = evidence.cells();
        let tx = self.prepare(tx, cells)?;
        let messages = self.messages(&tx, evidence, intent)?;
        ensure!(!messages.is_empty(), Input, "{NOT_OURS}");
        let signatures = messages.iter().map(|message| Ok(key.sign(message)?));
        let signatures = signatures.collect::<Result<_>>()?;
        self.add_signatures(&tx, cells, key.public_key(), signatures)
    }

    /// The first of `copies`, with this address's signatures from all of them.
    pub fn combine(&self, copies: &[TransactionView], cells: &[Cell]) -> Result<TransactionView> {
        let first = copies.first();
        let first = first.ok_or_else(|| error!(Input, "there are no transactions to combine"))?;
        let (tx, mut groups) = self.open(first, cells)?;
        for (copy, number) in copies.iter().zip(1..) {
            let is_same = copy.hash() == tx.hash();
            ensure!(is_same, Input, "copy {number} is another transaction");
            for (group, message) in &mut groups {
                for (slot, signature) in group.claimed(copy) {
                    let added = group.add(slot, message, signature);
                    added.map_err(|cause| cause.about(format!("copy {number}")))?;
                }
            }
        }
        close((tx, groups), cells)
    }

    /// How many more keys must sign for this address. Fails if it has no input.
    pub fn missing_signatures(&self, tx: &TransactionView, cells: &[Cell]) -> Result<usize> {
        let (_, groups) = self.open(tx, cells)?;
        let missing = groups.iter().map(|(group, _)| group.awaited().len());
        missing.max().ok_or_else(|| error!(Input, "{NOT_OURS}"))
    }

    fn open(&self, tx: &TransactionView, cells: &[Cell]) -> Result<Opened<'_>> {
        check_cells(tx, cells)?;
        let mut groups = Vec::new();
        for (owner, lock) in &self.locks {
            let indices = (0..cells.len()).filter(|at| cells[*at].output.lock() == *lock);
            let group = Group::unsigned(owner, &self.holders.expected, indices.collect());
            groups.extend((!group.indices.is_empty()).then_some(group));
        }
        let ours: Vec<usize> = groups.iter().flat_map(|it| it.indices.clone()).collect();
        if !ours.is_empty() {
            check_padding(tx, &ours, cells)?;
        }
        let mut blank = tx.clone();
        for group in &groups {
            blank = group.write(&blank, cells)?;
        }
        let mut opened = Vec::new();
        for mut group in groups {
            let message = group.message(&blank, cells)?;
            for (slot, signature) in group.claimed(tx) {
                // A signature from before the transaction was changed is of no more use.
                group.add(slot, &message, signature).ok();
            }
            opened.push((group, message));
        }
        Ok((blank, opened))
    }
}

fn close((tx, groups): Opened, cells: &[Cell]) -> Result<TransactionView> {
    let mut groups = groups.iter();
    groups.try_fold(tx, |tx, (group, _)| group.write(&tx, cells))
}
