//! Cells and transactions.

use ckb_sphincs_core::asset::Asset;
use ckb_sphincs_core::asset::token::{Label, Token};
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::review::{Item, Made, Review};
use ckb_sphincs_core::since::{date_to_text, epoch_to_text};
use ckb_sphincs_core::text::out_point_to_text;
use ckb_types::H256;
use serde::Serialize;

use super::{Decimal, PlaceReport};
use crate::funds::{Phase, Reason, Stake};

/// A cell, with what it holds or why it stays, where that is known.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CellReport {
    pub out_point: String,
    pub capacity: Decimal,
    pub type_hash: Option<H256>,
    pub data_bytes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<TokenReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dao: Option<DaoStep>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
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

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DaoStep {
    pub phase: Phase,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earned: Option<Decimal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claimable_epoch: Option<String>,
}

impl From<&Cell> for CellReport {
    fn from(cell: &Cell) -> Self {
        let type_script = cell.output.type_().to_opt();
        Self {
            out_point: out_point_to_text(&cell.out_point),
            capacity: Decimal(cell.capacity()),
            type_hash: type_script.map(|it| it.calc_script_hash().into()),
            data_bytes: cell.data.len(),
            token: None,
            dao: None,
            reason: None,
            due: None,
        }
    }
}

impl From<&(Cell, Reason)> for CellReport {
    fn from((cell, reason): &(Cell, Reason)) -> Self {
        let due = reason.due().map(|due| DueReport {
            from: due.from.to_string(),
            about: date_to_text(due.about),
        });
        Self {
            due,
            reason: Some(*reason),
            ..cell.into()
        }
    }
}

impl From<&Item> for CellReport {
    fn from(item: &Item) -> Self {
        let step = |phase| DaoStep {
            phase,
            earned: item.terms.map(|it| Decimal(it.earned)),
            claimable_epoch: item.terms.map(|it| epoch_to_text(it.claimable_from)),
        };
        let mut report = Self::from(&item.cell);
        match &item.asset {
            Asset::Token(token) => report.token = Some(token.into()),
            Asset::Deposit => report.dao = Some(step(Phase::Deposited)),
            Asset::Withdrawal { .. } => report.dao = Some(step(Phase::Requested)),
            _ => {}
        }
        report
    }
}

/// An amount of a token.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TokenReport {
    pub type_hash: H256,
    pub standard: String,
    /// In base units.
    pub amount: Decimal<u128>,
    /// In tokens, if their decimals are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal_amount: Option<String>,
    #[serde(flatten)]
    pub label: LabelReport,
}

/// What a token is called, if that is known.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LabelReport {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimals: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol_trusted: Option<bool>,
}

impl From<&Token> for LabelReport {
    fn from(token: &Token) -> Self {
        let label = token.label.as_ref();
        Self {
            symbol: label.map(|it| it.symbol().into()),
            decimals: label.map(Label::decimals),
            symbol_trusted: label.map(Label::is_trusted),
        }
    }
}

impl From<&Token> for TokenReport {
    fn from(token: &Token) -> Self {
        Self {
            type_hash: token.type_hash(),
            standard: token.standard.to_string(),
            amount: Decimal(token.amount),
            decimal_amount: token.label.is_some().then(|| token.number()),
            label: token.into(),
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

/// What a transaction does.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TransactionReport {
    pub tx_hash: H256,
    pub inputs: Vec<CellReport>,
    pub outputs: Vec<OutputReport>,
    pub fee: Decimal,
    pub size: usize,
    pub cycles: Option<u64>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OutputReport {
    #[serde(flatten)]
    pub cell: CellReport,
    #[serde(flatten)]
    pub place: PlaceReport,
    pub change: bool,
    /// What the payee gets, if this is an asset account that is topped up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub added: Option<TokenReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memo: Option<String>,
}

impl From<&Review> for TransactionReport {
    fn from(review: &Review) -> Self {
        let output = |made: &Made| OutputReport {
            cell: (&made.item).into(),
            place: (&made.place).into(),
            change: made.is_change,
            added: made.top_up().as_ref().map(Into::into),
            memo: made.memo.clone(),
        };
        Self {
            tx_hash: review.tx_hash.clone(),
            inputs: review.inputs.iter().map(Into::into).collect(),
            outputs: review.outputs.iter().map(output).collect(),
            fee: Decimal(review.fee),
            size: review.size,
            cycles: review.cycles,
            warnings: review.warnings(),
        }
    }
}
