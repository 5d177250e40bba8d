//! Transactions.

use ckb_types::H256;
use serde::Serialize;

use super::{CellReport, Decimal, PlaceReport, TokenReport};
use crate::review::{Made, Place, Review};

/// What a transaction does.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TransactionReport {
    pub tx_hash: H256,
    pub inputs: Vec<CellReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_inputs: Vec<OthersReport>,
    /// The sum of those inputs that are from the signer's deposit addresses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deposits: Option<DepositSumReport>,
    pub outputs: Vec<OutputReport>,
    pub fee: Decimal,
    pub size: usize,
    pub cycles: Option<u64>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DepositSumReport {
    pub addresses: usize,
    pub cells: usize,
    pub capacity: Decimal,
    pub tokens: Vec<TokenReport>,
}

/// The inputs under an address that is not the signer's.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OthersReport {
    #[serde(flatten)]
    pub place: PlaceReport,
    pub indices: Vec<usize>,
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
        let others = |place: &Place| {
            let is_here = |at: &usize| review.inputs[*at].cell.output.lock() == place.lock;
            OthersReport {
                place: place.into(),
                indices: (0..review.inputs.len()).filter(is_here).collect(),
            }
        };
        Self {
            other_inputs: review.others.iter().map(others).collect(),
            tx_hash: review.tx_hash.clone(),
            inputs: review.inputs.iter().map(Into::into).collect(),
            deposits: review.deposits().map(|sum| DepositSumReport {
                addresses: sum.addresses,
                cells: sum.items.len(),
                capacity: Decimal(sum.capacity),
                tokens: sum.tokens.iter().map(Into::into).collect(),
            }),
            outputs: review.outputs.iter().map(output).collect(),
            fee: Decimal(review.fee),
            size: review.size,
            cycles: review.cycles,
            warnings: review.warnings(),
        }
    }
}
