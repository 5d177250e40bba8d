//! Cells that cannot be spent now.

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::since::{date_to_text, epoch_to_text};
use ckb_sphincs_core::text::out_point_to_text;
use serde::Serialize;

use super::{CellReport, Decimal};
use crate::funds::{Due, Phase, Reason, Stake};

/// A cell that stays where it is, and why.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LeftReport {
    #[serde(flatten)]
    pub cell: CellReport,
    pub reason: Reason,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<DueReport>,
}

/// When a cell that is locked can be spent.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DueReport {
    pub from: String,
    pub about: String,
}

impl From<Due> for DueReport {
    fn from(due: Due) -> Self {
        Self {
            from: due.from.to_string(),
            about: date_to_text(due.about),
        }
    }
}

impl From<&(Cell, Reason)> for LeftReport {
    fn from((cell, reason): &(Cell, Reason)) -> Self {
        Self {
            due: reason.due().map(Into::into),
            reason: *reason,
            cell: cell.into(),
        }
    }
}

/// A cell in the Nervos DAO.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StakeReport {
    pub out_point: String,
    pub capacity: Decimal,
    pub phase: Phase,
    pub earned: Decimal,
    pub claimable_epoch: String,
    pub claimable_about: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_until: Option<String>,
}

impl From<&Stake> for StakeReport {
    fn from(stake: &Stake) -> Self {
        let if_deposited = |time| (stake.phase == Phase::Deposited).then(|| date_to_text(time));
        let [request_from, request_until] = stake.request_times().map(if_deposited);
        Self {
            request_from,
            request_until,
            out_point: out_point_to_text(&stake.cell.out_point),
            capacity: Decimal(stake.cell.capacity()),
            phase: stake.phase,
            earned: Decimal(stake.terms.earned),
            claimable_epoch: epoch_to_text(stake.terms.claimable_from),
            claimable_about: date_to_text(stake.cycle_ends),
        }
    }
}
