//! Cells and tokens.

use ckb_types::H256;
use serde::Serialize;

use super::Decimal;
use crate::asset::Asset;
use crate::asset::dao::Phase;
use crate::asset::token::{Label, Token};
use crate::cell::Cell;
use crate::review::Item;
use crate::since::epoch_to_text;
use crate::text::out_point_to_text;

/// A cell, with what it holds, where that is known.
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
