//! The Nervos DAO (CKB RFC 23). A deposit is withdrawn in two steps: a request, which stops its
//! earnings, and at the end of its cycle a claim, which can pay to any lock.

use std::collections::HashMap;

use ckb_types::bytes::Bytes;
use ckb_types::core::{EpochNumberWithFraction as Epoch, HeaderView};
use ckb_types::core::{ScriptHashType, TransactionView};
use ckb_types::packed::{Byte32, Script};
use ckb_types::prelude::*;

use super::{Asset, Facts};
use crate::cell::{Cell, Output, min_capacity, smallest, with_capacity};
use crate::delegated;
use crate::owner::{Owner, SecpTerms};
use crate::since::Since;
use crate::system::{DAO, script};
use crate::text::out_point_to_text;
use crate::{Result, ensure, error};

/// A deposit can be claimed only after a whole number of these, counted in epochs.
pub const CYCLE: u64 = 180;
/// The DAO's script fails on a transaction with more.
pub const MAX_OUTPUTS: usize = 64;
/// The DAO's script fails on a claimed input whose witness is longer.
pub const MAX_CLAIM_WITNESS: usize = 32_768;

/// The type script of every DAO cell.
pub fn type_script() -> Script {
    script(&DAO, ScriptHashType::Type, &[])
}

/// Whether a claimed input can carry `owner`'s signatures itself. If not, a plain cell under the
/// same lock must come before it.
pub fn can_read_witness_of(owner: &Owner) -> bool {
    // A `WitnessArgs`: its header, the `lock` field with its length, and the header's index.
    16 + (4 + owner.max_lock_field_len()) + (4 + 8) <= MAX_CLAIM_WITNESS
}

/// A new deposit.
pub fn deposit(lock: &Script, capacity: u64) -> Output {
    let (output, data) = smallest(lock, Some(type_script()), vec![0; 8].into());
    (with_capacity(&output, capacity), data)
}

/// What a deposit becomes when its withdrawal is requested. It goes under the lock `to` only if that
/// has the size of its own, as the node allows no other.
pub fn request(deposit: &Cell, to: Option<&Script>, facts: &Facts) -> Result<Output> {
    let block = facts.block_of(deposit)?.number().to_le_bytes();
    let own = deposit.output.lock();
    let lock = to.filter(|it| it.total_size() == own.total_size());
    let output = deposit.output.clone().as_builder();
    let output = output.lock(lock.unwrap_or(&own).clone()).build();
    Ok((output, Bytes::copy_from_slice(&block)))
}

pub(crate) fn asset_of(cell: &Cell) -> Option<Asset> {
    let script = cell.output.type_().to_opt()?;
    let is_dao = script.code_hash() == DAO.into() && script == type_script();
    let block = u64::from_le_bytes(cell.data[..].try_into().ok().filter(|_| is_dao)?);
    Some(match block {
        0 => Asset::Deposit,
        deposit_block => Asset::Withdrawal { deposit_block },
    })
}

/// How far a cell is on its way out of the DAO.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// It is earning.
    Deposited,
    /// Its withdrawal is requested, and its cycle is not over.
    Requested,
    /// It can be claimed now.
    Claimable,
}

/// What a deposit has come to, if its withdrawal is requested in some block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Terms {
    /// The shannons that it has earned on top of its capacity.
    pub earned: u64,
    /// The end of the cycle in which the request falls.
    pub claimable_from: Epoch,
}

impl Terms {
    /// The terms of `cell`, deposited in one block and requested in another.
    pub fn between(cell: &Cell, deposit: &HeaderView, request: &HeaderView) -> Result<Self> {
        let name = out_point_to_text(&cell.out_point);
        let unfit = || error!(Refused, "the blocks of DAO cell {name} do not fit together");
        // The part that the cell itself occupies earns nothing.
        let occupied = min_capacity(&cell.output, &cell.data);
        let counted = u128::from(cell.capacity().saturating_sub(occupied));
        let grown = (counted * accumulated_rate(request)).checked_div(accumulated_rate(deposit));
        let earned = grown.and_then(|it| u64::try_from(it.checked_sub(counted)?).ok());
        Ok(Self {
            earned: earned.ok_or_else(unfit)?,
            claimable_from: cycle_end(deposit.epoch(), request.epoch()).ok_or_else(unfit)?,
        })
    }

    /// The terms of a cell whose withdrawal has been requested, and none for any other.
    pub fn of(cell: &Cell, facts: &Facts) -> Result<Option<Self>> {
        let Some(Asset::Withdrawal { deposit_block }) = asset_of(cell) else {
            return Ok(None);
        };
        let deposit = facts.deposit_block(deposit_block)?;
        Self::between(cell, deposit, facts.block_of(cell)?).map(Some)
    }
}

/// The second of the four numbers in a header's `dao` field.
fn accumulated_rate(header: &HeaderView) -> u128 {
    let field = header.dao();
    u64::from_le_bytes(field.as_slice().as_chunks().0[1]).into()
}

/// The deposit's epoch, plus the time held rounded up to a whole number of cycles.
pub fn cycle_end(deposit: Epoch, request: Epoch) -> Option<Epoch> {
    let is_later_in_epoch = request.index() * deposit.length() > deposit.index() * request.length();
    let held = request.number().checked_sub(deposit.number())? + u64::from(is_later_in_epoch);
    let end = deposit.number() + held.div_ceil(CYCLE).max(1) * CYCLE;
    let fits = end < Epoch::NUMBER_MAXIMUM_VALUE && deposit.is_well_formed();
    fits.then(|| Epoch::new(end, deposit.index(), deposit.length()))
}

/// Whether a chain whose tip is in epoch `now` has reached `moment`.
pub fn has_reached(now: Epoch, moment: Epoch) -> bool {
    let [now_within, moment_within] =
        [(now, moment), (moment, now)].map(|(epoch, other)| epoch.index() * other.length().max(1));
    (now.number(), now_within) >= (moment.number(), moment_within)
}

/// What the DAO and the delegate lock need of a transaction beside its cells. It all follows from
/// the inputs.
#[derive(Default)]
pub(crate) struct Needs {
    pub header_deps: Vec<Byte32>,
    pub claims: Vec<Claim>,
    pub earned: u64,
    /// The `since` of each delegated input.
    delegated: HashMap<usize, Since>,
}

pub(crate) struct Claim {
    pub input: usize,
    pub since: Since,
    /// Where the deposit's block is among the header deps. The input's witness holds this.
    pub header: u64,
}

impl Needs {
    pub fn of(inputs: &[Cell], facts: &Facts) -> Result<Self> {
        let mut needs = Self::default();
        for (input, cell) in inputs.iter().enumerate() {
            let Some(asset) = asset_of(cell) else {
                continue;
            };
            needs.depend_on(facts.block_of(cell)?);
            if let Asset::Withdrawal { deposit_block } = asset {
                let deposit = facts.deposit_block(deposit_block)?;
                let terms = Terms::between(cell, deposit, facts.block_of(cell)?)?;
                let header = needs.depend_on(deposit);
                needs.earned = needs.earned.saturating_add(terms.earned);
                needs.claims.push(Claim {
                    input,
                    since: Since::at_epoch(terms.claimable_from),
                    header,
                });
            }
        }
        for input in delegated::find(inputs) {
            let claim = needs.claim_at(input.index).map(|claim| claim.since);
            let (since, block) = input.wait(&inputs[input.index], claim, facts)?;
            needs.delegated.insert(input.index, since);
            if let Some(block) = block {
                needs.depend_on(block);
            }
        }
        Ok(needs)
    }

    /// The `since` of an input whose lock has these `terms`.
    pub fn since(&self, input: usize, terms: Option<&SecpTerms>) -> u64 {
        if let Some(since) = self.delegated.get(&input) {
            return since.0;
        }
        let of_lock = terms.map_or(Since(0), |it| it.since);
        let Some(claim) = self.claim_at(input) else {
            return of_lock.0;
        };
        match (of_lock.as_epoch(), claim.since.as_epoch()) {
            (Some(opens), Some(ends)) if has_reached(opens, ends) => of_lock.0,
            _ => claim.since.0,
        }
    }

    fn claim_at(&self, input: usize) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.input == input)
    }

    fn depend_on(&mut self, header: &HeaderView) -> u64 {
        let known = self.header_deps.iter().position(|it| *it == header.hash());
        known.unwrap_or_else(|| {
            self.header_deps.push(header.hash());
            self.header_deps.len() - 1
        }) as u64
    }
}

/// The terms of the lock of `cell`, if one of `owners` has any for it.
pub(crate) fn terms_for<'o>(cell: &Cell, owners: &'o [Owner]) -> Option<&'o SecpTerms> {
    let mut terms = owners.iter().filter_map(Owner::terms);
    terms.find(|it| it.lock == cell.output.lock())
}

/// Returns what the claims have earned.
pub(super) fn check(
    tx: &TransactionView,
    inputs: &[Cell],
    outputs: &[Cell],
    owners: &[Owner],
    facts: &Facts,
) -> Result<u64> {
    let needs = Needs::of(inputs, facts)?;
    let since = |at: usize| needs.since(at, terms_for(&inputs[at], owners));
    let mut sinces = tx.inputs().into_iter().enumerate();
    ensure!(
        tx.header_deps_iter().eq(needs.header_deps.iter().cloned())
            && sinces.all(|(at, input)| u64::from(input.since()) == since(at)),
        Refused,
        "the transaction has header deps or a time lock that its inputs do not call for"
    );
    for at in 0..inputs.len().max(outputs.len()) {
        let deposit = inputs.get(at);
        let deposit = deposit.filter(|cell| asset_of(cell) == Some(Asset::Deposit));
        let made = outputs.get(at);
        let made = made.filter(|cell| matches!(asset_of(cell), Some(Asset::Withdrawal { .. })));
        let lock = made.map(|cell| cell.output.lock());
        let requested = deposit.map(|cell| request(cell, lock.as_ref(), facts));
        ensure!(
            requested.transpose()? == made.map(|cell| (cell.output.clone(), cell.data.clone())),
            Refused,
            "output {at} must be the withdrawal of a DAO deposit in input {at}, and nothing else"
        );
    }
    Ok(needs.earned)
}
