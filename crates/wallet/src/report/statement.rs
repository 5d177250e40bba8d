//! All that a holder or a list of accounts has.

use ckb_sphincs_core::address::Network;
use ckb_types::H256;
use serde::Serialize;

use super::{BalanceReport, Decimal, PendingReport, VaultReport};
use crate::cause::Remedy;
use crate::funds::MissingCell;
use crate::payment::Unfinished;
use crate::wallet::{Statement, StatementRow};

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StatementReport {
    pub genesis_hash: H256,
    pub spendable: Decimal,
    pub total: Decimal,
    pub frozen: Decimal,
    pub pending: PendingReport,
    pub expected: Decimal,
    pub whole_pool: bool,
    pub lost: Vec<Unfinished>,
    pub addresses: Vec<RowReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub vaults: Vec<VaultReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_cells: Vec<MissingCell>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RowReport {
    #[serde(flatten)]
    pub balance: BalanceReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<u32>,
    pub pending: PendingReport,
}

impl StatementReport {
    /// `advise` puts a remedy in the front end's words.
    pub fn new(
        network: &Network,
        statement: &Statement,
        advise: impl Fn(&Remedy) -> String,
    ) -> Self {
        let row = |row: &StatementRow| RowReport {
            balance: BalanceReport::new(&row.balance, &advise),
            account: row.account,
            pending: (&row.pending).into(),
        };
        Self {
            genesis_hash: network.0.clone(),
            spendable: Decimal(statement.spendable()),
            total: Decimal(statement.total()),
            frozen: Decimal(statement.frozen()),
            pending: (&statement.pending).into(),
            expected: Decimal(statement.expected),
            whole_pool: statement.is_pool_whole,
            lost: statement.lost.clone(),
            vaults: statement.vaults.iter().map(Into::into).collect(),
            missing_cells: statement.missing_cells.clone(),
            addresses: statement.rows.iter().map(row).collect(),
        }
    }
}
