//! A history, for a person to read.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_core::text::printable;
use ckb_sphincs_wallet::report::ledger::{Amount, address};
use ckb_sphincs_wallet::{AccountEvent, Event, Period};
use ckb_types::packed::Script;

/// The transactions' lines, below the period as it was understood.
pub fn page(network: &Network, period: Period, lines: &str) -> String {
    let first = period.first().map(|it| format!(" from {it}"));
    let last = period.last().map(|it| format!(" up to {it}"));
    let within = String::from_iter(first.into_iter().chain(last));
    if lines.is_empty() {
        format!("There is no transaction on {network}{within}.")
    } else if within.is_empty() {
        lines.into()
    } else {
        format!("Transactions{within}:\n{lines}")
    }
}

fn parties(network: &Network, prefix: &str, locks: &[Script]) -> String {
    let line = |lock| format!("{prefix} {}\n", address(network, lock));
    locks.iter().map(line).collect()
}

pub fn lines(network: &Network, event: &Event) -> String {
    let (time, kind) = (date_to_text(event.time), event.kind.name());
    let mut text = format!("{time}  {kind:11} {:>22} CKB\n", Amount::Ckb(event.change));
    for change in &event.tokens {
        text += &format!("  {}{}\n", change.sign(), change.token);
    }
    text += &parties(network, "  from", &event.senders);
    if event.fee.is_none() {
        text += &parties(network, "  to", &event.payees);
    }
    for paid in &event.payments {
        text += &format!("  to {}: ", address(network, &paid.lock));
        if let Some(token) = &paid.token {
            text += &format!("{token} and ");
        }
        text += &Ckb(paid.shannons).to_string();
        if let Some(memo) = &paid.memo {
            text += &format!(", memo \"{}\"", printable(memo));
        }
        text += "\n";
    }
    let fee = event.fee.map(|fee| format!(", fee {}", Ckb(fee)));
    let fee = fee.unwrap_or_default();
    text + &format!("  {:#x} in block {}{fee}\n", event.tx_hash, event.block)
}

pub fn account_lines(network: &Network, listed: &AccountEvent) -> String {
    let event = &listed.event;
    let mut text = format!(
        "{}  {:#x} in block {}, at depth {}\n",
        date_to_text(event.time),
        event.tx_hash,
        event.block,
        listed.depth
    );
    for (account, part) in listed.changes() {
        let kind = part.kind.name();
        for amount in Amount::all_of(part) {
            text += &format!("  account {account}: {kind} {}\n", amount.to_words());
        }
        for (prefix, locks) in [("from", &part.senders), ("to", &part.payees)] {
            for lock in locks {
                let own = listed.account_of(lock).map(|it| format!(" (account {it})"));
                let (address, own) = (address(network, lock), own.unwrap_or_default());
                text += &format!("    {prefix} {address}{own}\n");
            }
        }
    }
    text
}
