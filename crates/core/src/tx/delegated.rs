//! Inputs under the [delegate lock](crate::lock::delegate), which another input opens.
//!
//! That other input is the *owner's cell*: a plain cell of the owner, or of the heir. Each spend
//! uses it up, so each must make it again.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use ckb_types::core::{HeaderView, ScriptHashType, TransactionView};
use ckb_types::packed::{Byte32, Script};

use crate::amount::SHANNONS_PER_CKB;
use crate::asset::Facts;
use crate::asset::dao::has_reached;
use crate::cell::Cell;
use crate::deployment::LockKind;
use crate::lock::delegate::{Args, lock_hash};
use crate::releases::Releases;
use crate::since::Since;
use crate::text::out_point_to_text;
use crate::{Result, ensure, error};

/// The shannons in an owner's cell that is newly made: the least that it can hold, and fees.
pub const OWNER_CELL: u64 = 75 * SHANNONS_PER_CKB;

static CODE_HASHES: LazyLock<Vec<Byte32>> = LazyLock::new(|| {
    let releases = Releases::default();
    let delegates = releases.iter().filter(|it| it.kind == LockKind::Delegate);
    delegates.map(|it| it.code_hash.clone().into()).collect()
});

/// Who opens a delegated input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    /// Its owner.
    Owner,
    /// Its heir, who has to wait.
    Heir,
}

/// An input that another one opens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Input {
    /// Its position in the transaction.
    pub index: usize,
    /// What its lock says.
    pub args: Args,
    /// Who opens it.
    pub path: Path,
    /// The position of the first input under their lock.
    pub opener: usize,
}

/// What `lock` says, if it is a released delegate lock in a form that can be spent. Other code with
/// the same args could obey anyone.
pub fn args_of(lock: &Script) -> Option<Args> {
    let runs = || {
        let hash_type = ScriptHashType::try_from(lock.hash_type());
        matches!(hash_type, Ok(ScriptHashType::Data1 | ScriptHashType::Data2))
    };
    if !CODE_HASHES.contains(&lock.code_hash()) || !runs() {
        return None;
    }
    Args::parse(&lock.args().raw_data()).ok()
}

/// Whether anyone but its owner can ever spend a cell with these args.
pub fn has_other_heir(args: &Args) -> bool {
    args.heir.is_some_and(|heir| heir.lock_hash != args.owner)
}

/// Whether cells with these args count among their owner's own funds: a time-locked payment, or a
/// withdrawal that has been taken out of a vault. Deposit addresses and vaults are named apart.
pub fn is_own_funds(args: &Args) -> bool {
    !has_other_heir(args) && (args.heir.is_some() || args.not_before.is_some())
}

/// The delegated ones among the inputs of a transaction, as far as another of them opens them.
pub fn find(inputs: &[Cell]) -> Vec<Input> {
    let all_args = Vec::from_iter(inputs.iter().map(|cell| args_of(&cell.output.lock())));
    if all_args.iter().all(Option::is_none) {
        return Vec::new();
    }
    let mut openers = HashMap::new();
    for (index, (cell, args)) in inputs.iter().zip(&all_args).enumerate() {
        if args.is_none() {
            let hash = lock_hash(&cell.output.lock());
            openers.entry(hash).or_insert(index);
        }
    }
    let opened = |(index, args): (usize, Option<Args>)| {
        let args = args?;
        let (path, opener) = match openers.get(&args.owner) {
            Some(opener) => (Path::Owner, *opener),
            None => (Path::Heir, *openers.get(&args.heir?.lock_hash)?),
        };
        Some(Input {
            index,
            args,
            path,
            opener,
        })
    };
    all_args
        .into_iter()
        .enumerate()
        .filter_map(opened)
        .collect()
}

impl Input {
    /// Its `since`, and the block that must be a header dep if that cannot show the lock's date.
    /// `claim` is the `since` that the Nervos DAO asks of it.
    pub(crate) fn wait<'f>(
        &self,
        cell: &Cell,
        claim: Option<Since>,
        facts: &'f Facts,
    ) -> Result<(Since, Option<&'f HeaderView>)> {
        let heir = self.args.heir.filter(|_| self.path == Path::Heir);
        let since = match (heir, claim) {
            (Some(heir), Some(claim)) => later(heir.since_from(facts.block_of(cell)?), claim),
            (Some(heir), None) => heir.since(),
            (None, Some(claim)) => claim,
            (None, None) => {
                let date = self.args.not_before.map(|date| date.since());
                return Ok((date.unwrap_or(Since(0)), None));
            }
        };
        let Some(date) = self.args.not_before else {
            return Ok((since, None));
        };
        let block = facts.block_showing(cell, date).ok_or_else(|| {
            let name = out_point_to_text(&cell.out_point);
            error!(
                Refused,
                "no block is known to follow the date of cell {name}"
            )
        })?;
        Ok((since, Some(block)))
    }
}

fn later(one: Since, other: Since) -> Since {
    match (one.as_epoch(), other.as_epoch()) {
        (Some(first), Some(second)) if has_reached(second, first) => other,
        _ => one,
    }
}

/// Refuses a transaction that leaves an owner or an heir with no cell to open the next one.
pub(crate) fn check_owner_cells(
    tx: &TransactionView,
    inputs: &[Cell],
    delegated: &[Input],
) -> Result<()> {
    for opener in HashSet::<usize>::from_iter(delegated.iter().map(|it| it.opener)) {
        let lock = inputs[opener].output.lock();
        ensure!(
            Cell::outputs_of(tx).any(|it| it.is_plain() && it.output.lock() == lock),
            Refused,
            "the transaction spends delegated cells, and does not make their owner's cell again"
        );
    }
    Ok(())
}

/// `tx` without each owner's cell that only passes through, so that it reads as any other payment.
pub fn net(tx: &TransactionView, inputs: &[Cell]) -> TransactionView {
    let mut openers = HashSet::<usize>::from_iter(find(inputs).iter().map(|it| it.opener));
    let mut spent = Vec::from_iter(tx.inputs());
    let mut made = Vec::from_iter(Cell::outputs_of(tx));
    while let [_, .., last] = &made[..]
        && let Some(&at) = (openers.iter()).find(|at| inputs[**at].output == last.output)
    {
        openers.remove(&at);
        spent.retain(|it| it.previous_output() != inputs[at].out_point);
        made.pop();
    }
    let data = tx.outputs_data().into_iter().take(made.len());
    tx.as_advanced_builder()
        .set_inputs(spent)
        .set_outputs_data(data.collect())
        .set_outputs(made.into_iter().map(|it| it.output).collect())
        .build()
}
