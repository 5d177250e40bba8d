//! The transactions of a history.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::since::date_to_text;
use ckb_types::H256;
use serde::Serialize;

use super::Decimal;
use super::ledger::{Amount, addresses};
use crate::funds::{AccountEvent, AddressChange, Event, EventKind, MemoLine, TokenChange};

/// One transaction, as it concerns a holder or a list of accounts.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EventReport {
    pub tx_hash: H256,
    pub block: u64,
    pub time: String,
    pub kind: EventKind,
    pub change: Decimal<i128>,
    pub tokens: Vec<TokenChangeReport>,
    pub fee: Option<Decimal>,
    pub to: Vec<String>,
    pub memos: Vec<MemoReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accounts: Option<Vec<AccountChangeReport>>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TokenChangeReport {
    pub type_hash: H256,
    pub standard: String,
    pub change: Decimal<Amount>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MemoReport {
    pub index: u32,
    pub to: String,
    pub memo: String,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AccountChangeReport {
    pub account: u32,
    pub address: String,
    pub change: Decimal<i128>,
    pub held: Decimal<i128>,
    pub tokens: Vec<TokenChangeReport>,
}

impl EventReport {
    pub fn new(network: &Network, event: &Event) -> Result<Self> {
        let memo = |memo: &MemoLine| {
            Ok(MemoReport {
                index: memo.cell.out_point.index().into(),
                to: network.address(&memo.cell.output.lock())?,
                memo: memo.text.clone(),
            })
        };
        Ok(Self {
            tx_hash: event.tx_hash.clone(),
            block: event.block,
            time: date_to_text(event.time),
            kind: event.kind,
            change: Decimal(event.change),
            tokens: event.tokens.iter().map(Into::into).collect(),
            fee: event.fee.map(Decimal),
            to: addresses(network, &event.payees)?,
            memos: event.memos.iter().map(memo).collect::<Result<_>>()?,
            depth: None,
            accounts: None,
        })
    }

    pub fn of_accounts(network: &Network, listed: &AccountEvent) -> Result<Self> {
        let part = |(account, part): (u32, &AddressChange)| {
            Ok(AccountChangeReport {
                account,
                address: network.address(&part.lock)?,
                change: Decimal(part.change),
                held: Decimal(part.held),
                tokens: part.tokens.iter().map(Into::into).collect(),
            })
        };
        Ok(Self {
            depth: Some(listed.depth),
            accounts: Some(listed.changes().map(part).collect::<Result<_>>()?),
            ..Self::new(network, &listed.event)?
        })
    }
}

impl From<&TokenChange> for TokenChangeReport {
    fn from(token: &TokenChange) -> Self {
        Self {
            type_hash: token.type_hash.clone(),
            standard: token.standard.to_string(),
            change: Decimal(token.into()),
        }
    }
}
