//! The transactions of a history.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::since::date_to_text;
use ckb_types::H256;
use serde::Serialize;

use super::ledger::{Amount, address, addresses};
use super::{Decimal, LabelReport, TokenReport};
use crate::funds::{AccountEvent, AddressChange, Event, EventKind, Paid, TokenChange};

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
    pub from: Vec<String>,
    pub to: Vec<String>,
    pub payments: Vec<PaidReport>,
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
    /// In base units.
    pub change: Decimal<Amount>,
    /// In tokens, if their decimals are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal_change: Option<String>,
    #[serde(flatten)]
    pub label: LabelReport,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PaidReport {
    pub index: u32,
    pub to: String,
    pub capacity: Decimal,
    pub token: Option<TokenReport>,
    pub memo: Option<String>,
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
    pub kind: EventKind,
    pub change: Decimal<i128>,
    pub held: Decimal<i128>,
    pub tokens: Vec<TokenChangeReport>,
    pub from: Vec<String>,
    pub from_accounts: Vec<u32>,
    pub to: Vec<String>,
}

impl EventReport {
    pub fn new(network: &Network, event: &Event) -> Self {
        let payment = |paid: &Paid| PaidReport {
            index: paid.index,
            to: address(network, &paid.lock),
            capacity: Decimal(paid.shannons),
            token: paid.token.as_ref().map(Into::into),
            memo: paid.memo.clone(),
        };
        let memo = |paid: &Paid| {
            Some(MemoReport {
                memo: paid.memo.clone()?,
                index: paid.index,
                to: address(network, &paid.lock),
            })
        };
        Self {
            tx_hash: event.tx_hash.clone(),
            block: event.block,
            time: date_to_text(event.time),
            kind: event.kind,
            change: Decimal(event.change),
            tokens: event.tokens.iter().map(Into::into).collect(),
            fee: event.fee.map(Decimal),
            from: addresses(network, &event.senders),
            to: addresses(network, &event.payees),
            payments: event.payments.iter().map(payment).collect(),
            memos: event.payments.iter().filter_map(memo).collect(),
            depth: None,
            accounts: None,
        }
    }

    pub fn of_accounts(network: &Network, listed: &AccountEvent) -> Self {
        let part = |(account, part): (u32, &AddressChange)| AccountChangeReport {
            account,
            address: address(network, &part.lock),
            kind: part.kind,
            change: Decimal(part.change),
            held: Decimal(part.held),
            tokens: part.tokens.iter().map(Into::into).collect(),
            from: addresses(network, &part.senders),
            from_accounts: listed.paying_accounts(part),
            to: addresses(network, &part.payees),
        };
        Self {
            depth: Some(listed.depth),
            accounts: Some(listed.changes().map(part).collect()),
            ..Self::new(network, &listed.event)
        }
    }
}

impl From<&TokenChange> for TokenChangeReport {
    fn from(change: &TokenChange) -> Self {
        let token = &change.token;
        let in_tokens = |_| format!("{}{}", change.sign(), token.number());
        Self {
            type_hash: token.type_hash(),
            standard: token.standard.to_string(),
            change: Decimal(Amount::Token(change.clone())),
            decimal_change: token.label.as_ref().map(in_tokens),
            label: token.into(),
        }
    }
}
