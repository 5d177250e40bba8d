//! What addresses hold.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::cell::total;
use ckb_types::H256;
use serde::Serialize;

use super::{Decimal, LabelReport, LeftReport, PlaceReport, StakeReport, TokenReport};
use crate::cause::Remedy;
use crate::funds::{Balance, Pending, PendingToken, Stake};

/// What one address holds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BalanceReport {
    #[serde(flatten)]
    pub place: PlaceReport,
    pub remedy: Option<String>,
    pub spendable: Decimal,
    pub spendable_cells: usize,
    pub frozen: Decimal,
    pub total: Decimal,
    pub tokens: Vec<TokenReport>,
    pub in_dao: Decimal,
    pub left: Vec<LeftReport>,
}

impl BalanceReport {
    /// `advise` puts a remedy in the front end's words.
    pub fn new(balance: &Balance, advise: impl Fn(&Remedy) -> String) -> Self {
        let holdings = &balance.holdings;
        Self {
            place: (&balance.place).into(),
            remedy: balance.remedy.as_ref().map(advise),
            spendable: Decimal(total(&holdings.spendable)),
            spendable_cells: holdings.spendable.len(),
            frozen: Decimal(total(balance.frozen())),
            total: Decimal(total(holdings.cells())),
            tokens: balance.tokens.iter().map(Into::into).collect(),
            in_dao: Decimal(total(balance.in_dao())),
            left: holdings.left.iter().map(Into::into).collect(),
        }
    }
}

/// Some cells in the Nervos DAO, and their sums.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DaoReport {
    pub genesis_hash: H256,
    pub dao: Vec<StakeReport>,
    pub total: Decimal,
    pub earned: Decimal,
}

impl DaoReport {
    pub fn new(network: &Network, stakes: &[Stake]) -> Self {
        let earnings = stakes.iter().map(|stake| stake.terms.earned);
        Self {
            genesis_hash: network.0.clone(),
            dao: stakes.iter().map(Into::into).collect(),
            total: Decimal(total(stakes.iter().map(|stake| &stake.cell))),
            earned: Decimal(earnings.fold(0, u64::saturating_add)),
        }
    }
}

/// What the pool is bringing to some addresses, and taking from them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PendingReport {
    pub incoming: Decimal,
    pub outgoing: Decimal,
    pub change: Decimal,
    pub tokens: Vec<PendingTokenReport>,
    pub transactions: Vec<H256>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PendingTokenReport {
    pub type_hash: H256,
    pub standard: String,
    pub incoming: Decimal<u128>,
    pub outgoing: Decimal<u128>,
    #[serde(flatten)]
    pub label: LabelReport,
}

impl From<&Pending> for PendingReport {
    fn from(pending: &Pending) -> Self {
        let token = |pending: &PendingToken| PendingTokenReport {
            type_hash: pending.token.type_hash(),
            standard: pending.token.standard.to_string(),
            incoming: Decimal(pending.incoming),
            outgoing: Decimal(pending.outgoing),
            label: (&pending.token).into(),
        };
        Self {
            incoming: Decimal(pending.incoming),
            outgoing: Decimal(pending.outgoing),
            change: Decimal(pending.change),
            tokens: pending.tokens.iter().map(token).collect(),
            transactions: pending.transactions.clone(),
        }
    }
}
