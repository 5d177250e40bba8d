//! What a migration moves, what it leaves, and what it cannot see.

use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::since::date_to_text;
use ckb_types::H256;
use serde::Serialize;

use super::{CellReport, CodeReport, Decimal, LeftReport, StakeReport, TokenReport};
use crate::funds::Reason;
use crate::orders::{Migrate, Mintable, Origin, Plan, Summary};

/// What a migration moves, and what it leaves with the old owner.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MigrationReport {
    pub address: String,
    pub code: Option<CodeReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub addresses_found: Option<usize>,
    pub moved: Moved,
    #[serde(flatten)]
    pub remainder: Remainder,
}

/// What the old owner still has once a whole plan is carried out, and what was not looked at.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Remainder {
    pub dao: Vec<StakeReport>,
    pub left: Vec<Staying>,
    pub remaining: Decimal,
    pub remaining_tokens: Vec<TokenReport>,
    pub mintable: Vec<MintableReport>,
    pub come_back: Option<String>,
    pub not_searched: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Moved {
    pub capacity: Decimal,
    pub tokens: Vec<TokenReport>,
    pub cells: Vec<CellReport>,
    pub dao: Vec<StakeReport>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Staying {
    #[serde(flatten)]
    pub cell: LeftReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MintableReport {
    pub type_hash: H256,
    pub standard: String,
    pub minter: String,
}

impl MigrationReport {
    pub fn new(order: &Migrate, plan: &Plan, summary: &Summary, to: &Place) -> Self {
        let aftermath = &plan.aftermath;
        let handed_over = aftermath.handed_over.iter().map(|stake| &stake.cell);
        let capacity = total(summary.whole.iter().chain(handed_over))
            .saturating_add(summary.plain)
            .saturating_add(summary.in_token_cells);
        Self {
            address: to.address.clone(),
            code: to.code.as_ref().map(Into::into),
            addresses_found: match &order.from {
                Origin::Secp(keys, _) => Some(keys.len()),
                Origin::Holder(_) => None,
            },
            moved: Moved {
                capacity: Decimal(capacity),
                tokens: summary.tokens.iter().map(Into::into).collect(),
                cells: summary.whole.iter().map(Into::into).collect(),
                dao: aftermath.handed_over.iter().map(Into::into).collect(),
            },
            remainder: Remainder::new(order, plan),
        }
    }
}

impl Remainder {
    fn new(order: &Migrate, plan: &Plan) -> Self {
        let aftermath = &plan.aftermath;
        let staying = |left: &(Cell, Reason)| Staying {
            cell: left.into(),
            refusal: aftermath.refusals.get(&left.0.out_point).cloned(),
        };
        Self {
            dao: plan.waiting.iter().map(Into::into).collect(),
            left: plan.left.iter().map(staying).collect(),
            remaining: Decimal(total(plan.left.iter().map(|(cell, _)| cell))),
            remaining_tokens: plan.left_tokens.iter().map(Into::into).collect(),
            mintable: aftermath.mintable.iter().map(Into::into).collect(),
            come_back: plan.come_back().map(date_to_text),
            not_searched: order.from.blind_spots(),
        }
    }
}

impl From<&Mintable> for MintableReport {
    fn from(mintable: &Mintable) -> Self {
        Self {
            type_hash: mintable.token.type_hash(),
            standard: mintable.token.standard.to_string(),
            minter: mintable.minter.clone(),
        }
    }
}
