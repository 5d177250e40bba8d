//! What the chain says about cells in the Nervos DAO.

use std::collections::BTreeSet;
use std::fmt;

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::asset::dao::{CYCLE, Phase, Terms, has_reached};
use ckb_sphincs_core::asset::{Asset, Facts};
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::since::{SECONDS_PER_EPOCH, date_to_text, epoch_to_text, seconds};
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Error, ErrorKind, Result};
use ckb_types::core::HeaderView;

use super::{Funds, Holdings};
use crate::cause::Cause;

const CYCLE_SECONDS: u64 = CYCLE * SECONDS_PER_EPOCH;
/// How long before its cycle's end a deposit's withdrawal is best requested. An earlier request
/// only loses earnings.
const REQUEST_OPENS: u64 = 12 * SECONDS_PER_EPOCH;
/// A later one could be committed after the end, and would then wait a whole cycle for nothing. A
/// transaction cannot be made to expire.
const REQUEST_CLOSES: u64 = SECONDS_PER_EPOCH / 4;

/// A cell in the Nervos DAO.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stake {
    /// The cell.
    pub cell: Cell,
    /// How far it is.
    pub phase: Phase,
    /// Its terms. For a deposit they are those of a request made now.
    pub terms: Terms,
    /// About when its cycle ends, in seconds since 1970.
    pub cycle_ends: u64,
    /// About how many seconds that is away.
    wait: u64,
}

impl Stake {
    /// None for a cell that is not in the DAO.
    pub(crate) fn of(cell: &Cell, facts: &Facts, tip: &HeaderView) -> Result<Option<Self>> {
        let (phase, terms) = match (Asset::of(cell, facts), Terms::of(cell, facts)?) {
            (Asset::Deposit, _) => (
                Phase::Deposited,
                Terms::between(cell, facts.block_of(cell)?, tip)?,
            ),
            (_, Some(it)) if has_reached(tip.epoch(), it.claimable_from) => (Phase::Claimable, it),
            (_, Some(terms)) => (Phase::Requested, terms),
            (_, None) => return Ok(None),
        };
        let now = seconds(tip.epoch());
        let end = seconds(terms.claimable_from);
        Ok(Some(Self {
            cell: cell.clone(),
            phase,
            terms,
            cycle_ends: (tip.timestamp() / 1000 + end).saturating_sub(now),
            wait: end.saturating_sub(now),
        }))
    }

    /// The end of its cycle, in words.
    pub fn cycle_end(&self) -> String {
        let epoch = epoch_to_text(self.terms.claimable_from);
        format!("epoch {epoch} (about {})", date_to_text(self.cycle_ends))
    }

    /// Whether a request now loses little, and has time to be committed within the cycle.
    pub fn is_near_cycle_end(&self) -> bool {
        (REQUEST_CLOSES..=REQUEST_OPENS).contains(&self.wait)
    }

    /// From about when until when that is next so, in seconds since 1970.
    pub fn request_times(&self) -> [u64; 2] {
        let is_too_late = self.wait < REQUEST_CLOSES;
        let end = self.cycle_ends + u64::from(is_too_late) * CYCLE_SECONDS;
        [REQUEST_OPENS, REQUEST_CLOSES].map(|lead| end.saturating_sub(lead))
    }

    /// About when it can take its next step, unless that is now.
    pub fn next_step(&self) -> Option<u64> {
        match self.phase {
            Phase::Deposited => (!self.is_near_cycle_end()).then(|| self.request_times()[0]),
            Phase::Requested => Some(self.cycle_ends),
            Phase::Claimable => None,
        }
    }
}

impl fmt::Display for Stake {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = out_point_to_text(&self.cell.out_point);
        let capacity = self.cell.capacity();
        write!(
            out,
            "{name} ({}, earned {}): ",
            Ckb(capacity),
            Ckb(self.terms.earned)
        )?;
        let end = self.cycle_end();
        match self.phase {
            Phase::Deposited => {
                let [from, until] = self.request_times().map(date_to_text);
                write!(out, "deposited; if requested now, claimable from {end}; ")?;
                if self.is_near_cycle_end() {
                    write!(out, "best requested by {until}")
                } else {
                    write!(out, "best requested between {from} and {until}")
                }
            }
            Phase::Requested => write!(out, "requested; claimable from {end}"),
            Phase::Claimable => write!(out, "claimable now"),
        }
    }
}

impl Funds<'_> {
    /// The DAO cells among some holdings, with what each has earned and when it is free.
    pub fn stakes(&self, holdings: &Holdings) -> Result<Vec<Stake>> {
        let cells: Vec<Cell> = holdings.left.iter().map(|(cell, _)| cell.clone()).collect();
        self.stakes_among(&cells, &self.dao_facts(&cells)?)
    }

    pub(crate) fn stakes_among(&self, cells: &[Cell], facts: &Facts) -> Result<Vec<Stake>> {
        if facts.headers().next().is_none() {
            return Ok(Vec::new());
        }
        let tip = self.view.chain.tip()?;
        let stakes = cells
            .iter()
            .filter_map(|cell| Stake::of(cell, facts, &tip).transpose());
        stakes.collect()
    }

    /// Refuses drafts that request the withdrawal of a deposit which is not near its cycle's end.
    pub fn check_request_times(&self, drafts: &[Draft]) -> Result<()> {
        let mut untimely = Vec::new();
        for draft in drafts {
            let stakes = self.stakes_among(draft.inputs(), draft.facts())?;
            let deposits = stakes.iter().filter(|it| it.phase == Phase::Deposited);
            untimely.extend(
                deposits
                    .filter(|it| !it.is_near_cycle_end())
                    .map(Stake::to_string),
            );
        }
        if untimely.is_empty() {
            return Ok(());
        }
        Err(Cause::UntimelyRequest(untimely).into())
    }

    /// The blocks that the DAO cells among `cells` come from, each with its proof.
    pub(crate) fn dao_facts(&self, cells: &[Cell]) -> Result<Facts> {
        let mut facts = Facts::default();
        let mut deposit_blocks = BTreeSet::new();
        for cell in cells {
            match Asset::of(cell, &facts) {
                Asset::Deposit => {}
                Asset::Withdrawal { deposit_block } => drop(deposit_blocks.insert(deposit_block)),
                _ => continue,
            }
            if facts.block_of(cell).is_err() {
                let inclusion = self.view.chain.inclusion(&cell.out_point.tx_hash())?;
                let added = facts.add_inclusion(inclusion);
                added.map_err(|cause| Error::new(ErrorKind::Node, cause.to_string()))?;
            }
        }
        if !deposit_blocks.is_empty() {
            for header in self.view.chain.headers(&Vec::from_iter(deposit_blocks))? {
                facts.add_deposit_block(&header);
            }
        }
        self.add_blocks_for_dates(cells, &mut facts)?;
        Ok(facts)
    }
}

/// What claiming the requested withdrawals among `cells` brings on top of their capacity.
pub(crate) fn earnings(cells: &[Cell], facts: &Facts) -> Result<u64> {
    cells.iter().try_fold(0u64, |sum, cell| {
        let earned = Terms::of(cell, facts)?.map_or(0, |terms| terms.earned);
        Ok(sum.saturating_add(earned))
    })
}
