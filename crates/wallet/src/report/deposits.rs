//! New deposits, and those to take back.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_types::H256;
use serde::Serialize;

use super::Decimal;
use super::ledger::address;
use crate::funds::deposits::{Arrival, Deposits, Ignored, Undone, Value};

/// What one poll found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DepositsReport {
    pub genesis_hash: H256,
    pub deposits: Vec<ArrivalReport>,
    pub ignored: Vec<ArrivalReport>,
    pub cursor: String,
    /// The number of the cursor's block.
    pub block: u64,
    pub tip: u64,
    pub more: bool,
}

/// A cell that came to an account.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ArrivalReport {
    pub out_point: String,
    pub tx_hash: H256,
    pub block: u64,
    pub time: String,
    pub account: u32,
    pub address: String,
    /// `CKB`, `CKB-held`, or a token's type hash.
    pub asset: String,
    /// In shannons or base units.
    pub amount: Decimal<u128>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal_amount: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Ignored>,
}

/// What to do about a cursor whose block was undone. The last two are null if the node cannot say.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct UndoneReport {
    pub undone_block: u64,
    pub take_back: Option<Vec<ArrivalReport>>,
    pub cursor: Option<String>,
}

impl DepositsReport {
    pub fn new(network: &Network, deposits: &Deposits) -> Self {
        Self {
            genesis_hash: network.0.clone(),
            deposits: ArrivalReport::of_all(network, &deposits.credits),
            ignored: ArrivalReport::of_all(network, &deposits.ignored),
            cursor: deposits.cursor.to_string(),
            block: deposits.cursor.block(),
            tip: deposits.tip,
            more: deposits.has_more,
        }
    }
}

impl ArrivalReport {
    fn of_all(network: &Network, arrivals: &[Arrival]) -> Vec<Self> {
        arrivals.iter().map(|it| Self::new(network, it)).collect()
    }

    fn new(network: &Network, arrival: &Arrival) -> Self {
        let (asset, amount, label) = match &arrival.value {
            Value::Ckb(shannons) => ("CKB".into(), (*shannons).into(), None),
            Value::HeldCkb(shannons) => ("CKB-held".into(), (*shannons).into(), None),
            Value::Token {
                type_hash,
                amount,
                label,
            } => (format!("{type_hash:#x}"), *amount, label.as_ref()),
        };
        Self {
            out_point: out_point_to_text(&arrival.out_point),
            tx_hash: arrival.out_point.tx_hash().into(),
            block: arrival.block,
            time: date_to_text(arrival.time),
            account: arrival.account,
            address: address(network, &arrival.lock),
            asset,
            amount: Decimal(amount),
            symbol: label.map(|it| it.symbol().into()),
            decimal_amount: label.map(|it| it.number(amount)),
            reason: arrival.ignored,
        }
    }
}

impl From<&Undone> for UndoneReport {
    fn from(undone: &Undone) -> Self {
        let fork = undone.fork.as_ref();
        Self {
            undone_block: undone.block,
            take_back: fork.map(|it| ArrivalReport::of_all(&undone.network, &it.take_back)),
            cursor: fork.map(|it| it.cursor.to_string()),
        }
    }
}
