//! A history as the rows of a ledger. For each asset, the rows add up to the balance.

use std::fmt;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::amount::SHANNONS_PER_CKB;
use ckb_sphincs_core::since::date_to_text;
use ckb_types::H256;
use ckb_types::packed::Script;

use crate::funds::{AccountEvent, AddressChange, Event, MemoLine, TokenChange};

/// How much of one asset came or went. `Display` gives the number, as a spreadsheet reads it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Amount {
    /// Shannons.
    Ckb(i128),
    /// Shannons in cells that have a type script or data.
    HeldCkb(i128),
    /// A token's base units.
    Token {
        type_hash: H256,
        units: u128,
        is_outgoing: bool,
    },
}

impl Amount {
    /// `CKB`, `CKB-held`, or the token's type hash.
    pub fn asset(&self) -> String {
        match self {
            Self::Ckb(_) => "CKB".into(),
            Self::HeldCkb(_) => "CKB-held".into(),
            Self::Token { type_hash, .. } => format!("{type_hash:#x}"),
        }
    }

    /// What one address got or lost: plain CKB first, and then each other asset that changed.
    pub fn all_of(part: &AddressChange) -> Vec<Self> {
        let mut amounts = vec![Self::Ckb(part.change)];
        if part.held != 0 {
            amounts.push(Self::HeldCkb(part.held));
        }
        amounts.extend(part.tokens.iter().map(Self::from));
        amounts
    }
}

impl From<&TokenChange> for Amount {
    fn from(token: &TokenChange) -> Self {
        Self::Token {
            type_hash: token.type_hash.clone(),
            units: token.amount,
            is_outgoing: token.is_outgoing,
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let sign = |is_negative| if is_negative { "-" } else { "" };
        out.pad(&match *self {
            Self::Ckb(shannons) | Self::HeldCkb(shannons) => {
                let whole = shannons.unsigned_abs() / u128::from(SHANNONS_PER_CKB);
                let fraction = shannons.unsigned_abs() % u128::from(SHANNONS_PER_CKB);
                format!("{}{whole}.{fraction:08}", sign(shannons < 0))
            }
            Self::Token {
                units, is_outgoing, ..
            } => format!("{}{units}", sign(is_outgoing && units > 0)),
        })
    }
}

/// One row of a holder's ledger.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry<'e> {
    /// It includes the fee.
    pub amount: Amount,
    pub fee: Option<u64>,
    pub to: Vec<Script>,
    pub memo: Option<&'e str>,
}

/// A row for each output that has a memo, and then one for what is left of each asset.
pub fn entries(event: &Event) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    let mut change = event.change;
    let mut tokens = event.tokens.clone();
    for memo in &event.memos {
        let amount = paid_by(memo);
        match &amount {
            Amount::Ckb(paid) | Amount::HeldCkb(paid) => change -= paid,
            Amount::Token {
                type_hash, units, ..
            } => {
                if let Some(rest) = tokens.iter_mut().find(|it| it.type_hash == *type_hash) {
                    rest.amount = rest.amount.saturating_sub(*units);
                }
            }
        }
        entries.push(Entry {
            amount,
            fee: None,
            to: vec![memo.cell.output.lock()],
            memo: Some(&memo.text),
        });
    }
    let rest = |amount, fee| Entry {
        amount,
        fee,
        to: event.payees_without_memo.clone(),
        memo: None,
    };
    entries.push(rest(Amount::Ckb(change), event.fee));
    tokens.retain(|token| token.amount > 0);
    entries.extend(tokens.iter().map(|token| rest(token.into(), None)));
    entries
}

/// An output to one of the holder's own addresses costs nothing.
fn paid_by(memo: &MemoLine) -> Amount {
    match &memo.token {
        None if memo.is_own => Amount::Ckb(0),
        None => Amount::Ckb(-i128::from(memo.cell.capacity())),
        Some(token) => Amount::Token {
            type_hash: token.type_hash(),
            units: if memo.is_own { 0 } else { token.amount },
            is_outgoing: true,
        },
    }
}

/// A holder's ledger. It has a column for memos only if there is one.
pub fn to_csv(network: &Network, events: &[Event]) -> Result<String> {
    let has_memos = events.iter().any(|event| !event.memos.is_empty());
    let mut table = Table::new(if has_memos {
        &["fee", "to", "memo"]
    } else {
        &["fee", "to"]
    });
    for event in events {
        for entry in entries(event) {
            let fee = entry.fee.map(|fee| Amount::Ckb(fee.into()).to_string());
            let mut rest = vec![
                fee.unwrap_or_default(),
                addresses(network, &entry.to)?.join(" "),
            ];
            if has_memos {
                rest.push(as_text(entry.memo.unwrap_or_default()));
            }
            table.push(event, &entry.amount, &rest);
        }
    }
    Ok(table.finish())
}

/// The ledger of a list, which says whose each amount is, as a deposit is credited to one customer.
pub fn accounts_to_csv(network: &Network, events: &[AccountEvent]) -> Result<String> {
    let mut table = Table::new(&["account", "address", "depth"]);
    for listed in events {
        for (account, part) in listed.changes() {
            let rest = [
                account.to_string(),
                network.address(&part.lock)?,
                listed.depth.to_string(),
            ];
            for amount in Amount::all_of(part) {
                table.push(&listed.event, &amount, &rest);
            }
        }
    }
    Ok(table.finish())
}

/// The columns that both ledgers start with, and then some more.
struct Table(csv::Writer<Vec<u8>>);

impl Table {
    fn new(more: &[&str]) -> Self {
        // This has cells with a semicolon quoted, as some spreadsheets part columns there too.
        let mut writer = csv::WriterBuilder::new()
            .comment(Some(b';'))
            .from_writer(Vec::new());
        let header = ["time", "block", "tx_hash", "kind", "asset", "amount"]
            .iter()
            .chain(more);
        writer.write_record(header).expect("it writes to memory");
        Self(writer)
    }

    fn push(&mut self, event: &Event, amount: &Amount, more: &[String]) {
        let start = [
            date_to_text(event.time),
            event.block.to_string(),
            format!("{:#x}", event.tx_hash),
            event.kind.name().into(),
            amount.asset(),
            amount.to_string(),
        ];
        let written = self.0.write_record(start.iter().chain(more));
        written.expect("the row is as long as the header");
    }

    fn finish(self) -> String {
        let bytes = self.0.into_inner().expect("it writes to memory");
        String::from_utf8(bytes).expect("only text was written")
    }
}

pub(super) fn addresses(network: &Network, locks: &[Script]) -> Result<Vec<String>> {
    locks.iter().map(|lock| network.address(lock)).collect()
}

/// A cell that a spreadsheet shows as text, and never runs as a formula.
fn as_text(memo: &str) -> String {
    let memo = memo.replace(char::is_control, " ");
    // Where semicolons part the columns, each of them starts a cell, whatever the quotes.
    let guarded = memo.split(';').map(|part| {
        let start = part.trim_start_matches(|it: char| it.is_whitespace() || it == '"');
        let guard = if start.starts_with(['=', '+', '-', '@']) {
            "'"
        } else {
            ""
        };
        format!("{guard}{part}")
    });
    Vec::from_iter(guarded).join(";")
}
