//! A history as the rows of a ledger. For each asset, the rows add up to the balance.

use std::fmt;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::amount::SHANNONS_PER_CKB;
use ckb_sphincs_core::asset::token::Token;
use ckb_sphincs_core::since::date_to_text;
use ckb_types::packed::Script;

pub use super::spreadsheet::Dialect;
use super::spreadsheet::Sheet;
use crate::funds::{AccountEvent, AddressChange, Event, EventKind, Paid, TokenChange};

/// Anyone can pay from a lock with huge args. Past so many bytes, its hash stands for it.
const MAX_ARGS_LEN: usize = 256;
/// A cell of Excel holds 32,767 characters.
const MAX_CELL_LEN: usize = 30_000;

/// How much of one asset came or went. `Display` gives the number: in CKB, or in base units.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Amount {
    /// Shannons.
    Ckb(i128),
    /// Shannons in cells that have a type script or data.
    HeldCkb(i128),
    /// A token's base units.
    Token(TokenChange),
}

impl Amount {
    /// `CKB`, `CKB-held`, or the token's type hash.
    pub fn asset(&self) -> String {
        match self {
            Self::Ckb(_) => "CKB".into(),
            Self::HeldCkb(_) => "CKB-held".into(),
            Self::Token(change) => format!("{:#x}", change.token.type_hash()),
        }
    }

    /// The number with its asset, for a person to read.
    pub fn to_words(&self) -> String {
        match self {
            Self::Token(change) => format!("{}{}", change.sign(), change.token),
            _ => format!("{self} {}", self.asset()),
        }
    }

    /// What one address got or lost: plain CKB first, and then each other asset that changed.
    pub fn all_of(part: &AddressChange) -> Vec<Self> {
        let mut amounts = vec![Self::Ckb(part.change)];
        if part.held != 0 {
            amounts.push(Self::HeldCkb(part.held));
        }
        amounts.extend(part.tokens.iter().cloned().map(Self::Token));
        amounts
    }

    /// What one output cost: its token first, and then the CKB that goes with it.
    pub fn paid_for(paid: &Paid) -> Vec<Self> {
        let token = paid.token.clone().map(|token| TokenChange {
            token,
            is_outgoing: true,
        });
        let mut amounts = Vec::from_iter(token.map(Self::Token));
        if paid.shannons > 0 || amounts.is_empty() {
            amounts.push(Self::Ckb(-i128::from(paid.shannons)));
        }
        amounts
    }

    fn is_outgoing(&self) -> bool {
        match self {
            Self::Ckb(shannons) | Self::HeldCkb(shannons) => *shannons < 0,
            Self::Token(change) => change.is_outgoing,
        }
    }

    /// The symbol, and the amount in that unit, unless it is of a token that has none.
    fn in_units(&self) -> Option<(String, String)> {
        let Self::Token(change) = self else {
            return Some((self.asset(), self.to_string()));
        };
        let label = change.token.label.as_ref()?;
        let symbol = match label.symbol() {
            symbol if label.is_trusted() => symbol.into(),
            symbol if symbol.is_ascii() => format!("unverified {symbol}"),
            // A stranger's gift must not give the file a byte order mark.
            _ => "unverified".into(),
        };
        Some((
            symbol,
            format!("{}{}", change.sign(), change.token.number()),
        ))
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&match self {
            Self::Ckb(shannons) | Self::HeldCkb(shannons) => {
                let sign = if *shannons < 0 { "-" } else { "" };
                let whole = shannons.unsigned_abs() / u128::from(SHANNONS_PER_CKB);
                let fraction = shannons.unsigned_abs() % u128::from(SHANNONS_PER_CKB);
                format!("{sign}{whole}.{fraction:08}")
            }
            Self::Token(change) => format!("{}{}", change.sign(), change.token.amount),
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
    pub from: &'e [Script],
    pub to: &'e [Script],
    pub memo: Option<&'e str>,
}

/// A row for each asset of each payment, and then one for what is left of each asset.
pub fn entries(event: &Event) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    let mut shannons = event.change;
    let mut tokens = event.tokens.clone();
    for paid in &event.payments {
        shannons += i128::from(paid.shannons);
        if let Some(token) = &paid.token {
            add(&mut tokens, token);
        }
        entries.extend(Amount::paid_for(paid).into_iter().map(|amount| Entry {
            amount,
            fee: None,
            from: &[],
            to: std::slice::from_ref(&paid.lock),
            memo: paid.memo.as_deref(),
        }));
    }

    // Only a holder who paid for everything has a fee, and then each payee has had a row.
    let payees: &[Script] = if event.fee.is_some() {
        &[]
    } else {
        &event.payees
    };
    let rest = |amount: Amount, fee| Entry {
        from: if amount.is_outgoing() {
            &[]
        } else {
            &event.senders
        },
        to: if amount.is_outgoing() { payees } else { &[] },
        memo: None,
        amount,
        fee,
    };
    entries.push(rest(Amount::Ckb(shannons), event.fee));
    tokens.retain(|change| change.token.amount > 0);
    entries.extend(tokens.into_iter().map(|it| rest(Amount::Token(it), None)));
    entries
}

/// What is left can be more than nothing, if the holder minted what was paid.
fn add(changes: &mut Vec<TokenChange>, token: &Token) {
    let Some(change) = changes
        .iter_mut()
        .find(|it| it.token.script == token.script)
    else {
        return changes.push(TokenChange {
            token: token.clone(),
            is_outgoing: false,
        });
    };
    let before = change.token.amount;
    if change.is_outgoing {
        change.token.amount = before.abs_diff(token.amount);
        change.is_outgoing = before > token.amount;
    } else {
        change.token.amount = before.saturating_add(token.amount);
    }
}

/// A holder's ledger.
pub fn to_csv(network: &Network, events: &[Event], dialect: Dialect) -> String {
    let mut table = Table::new(dialect, &["fee", "to", "memo", "from"]);
    for event in events {
        for entry in entries(event) {
            let fee = entry.fee.map(|fee| dialect.number(Amount::Ckb(fee.into())));
            let own = [
                fee.unwrap_or_default(),
                in_one_cell(addresses(network, entry.to)),
                dialect.text(entry.memo.unwrap_or_default()),
                in_one_cell(addresses(network, entry.from)),
            ];
            table.push(event, event.kind, &entry.amount, &own);
        }
    }
    table.sheet.finish()
}

/// The ledger of a list, which says whose each amount is, as a deposit is credited to one customer.
pub fn accounts_to_csv(network: &Network, events: &[AccountEvent], dialect: Dialect) -> String {
    let columns = ["account", "address", "depth", "to", "from", "from_accounts"];
    let mut table = Table::new(dialect, &columns);
    for listed in events {
        for (account, part) in listed.changes() {
            let payers = listed.paying_accounts(part).into_iter();
            let own = [
                account.to_string(),
                address(network, &part.lock),
                listed.depth.to_string(),
                in_one_cell(addresses(network, &part.payees)),
                in_one_cell(addresses(network, &part.senders)),
                // In some languages a spreadsheet reads `5 100` as one number.
                in_one_cell(payers.map(|it| format!("#{it}")).collect()),
            ];
            for amount in Amount::all_of(part) {
                table.push(&listed.event, part.kind, &amount, &own);
            }
        }
    }
    table.sheet.finish()
}

/// The columns that both ledgers start and end with, around their own.
struct Table {
    sheet: Sheet,
    dialect: Dialect,
}

impl Table {
    fn new(dialect: Dialect, own: &[&str]) -> Self {
        let start = ["time", "block", "tx_hash", "kind", "asset", "amount"];
        let end = ["date_utc", "symbol", "quantity", "exact"];
        let mut sheet = Sheet::new(dialect);
        sheet.push(start.iter().chain(own).chain(&end));
        Self { sheet, dialect }
    }

    fn push(&mut self, event: &Event, kind: EventKind, amount: &Amount, own: &[String]) {
        let time = date_to_text(event.time);
        // Excel takes no `T` or `Z` in a date.
        let date = time.trim_end_matches('Z').replace('T', " ");
        let (symbol, quantity) = amount.in_units().unwrap_or_default();
        let quantity = self.dialect.number(quantity);
        // Excel keeps 15 digits of a number, and all of a text.
        let exact = if symbol.is_empty() {
            format!("base units: {amount}")
        } else {
            format!("{symbol}: {quantity}")
        };
        let start = [
            time,
            event.block.to_string(),
            format!("{:#x}", event.tx_hash),
            kind.name().into(),
            amount.asset(),
            self.dialect.number(amount),
        ];
        let end = [date, self.dialect.text(&symbol), quantity, exact];
        self.sheet.push(start.iter().chain(own).chain(&end));
    }
}

fn in_one_cell(names: Vec<String>) -> String {
    let mut cell = String::new();
    for (at, name) in names.iter().enumerate() {
        if cell.len() > MAX_CELL_LEN {
            return format!("{cell}and {} more", names.len() - at);
        }
        cell += &format!("{name} ");
    }
    cell.trim_end().into()
}

/// A lock's address, or its hash if it has no address that can be shown.
pub fn address(network: &Network, lock: &Script) -> String {
    let address = (lock.args().len() <= MAX_ARGS_LEN).then(|| network.address(lock).ok());
    address
        .flatten()
        .unwrap_or_else(|| format!("{:#x}", lock.calc_script_hash()))
}

pub(super) fn addresses(network: &Network, locks: &[Script]) -> Vec<String> {
    locks.iter().map(|lock| address(network, lock)).collect()
}
