//! `history`.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::amount::{Ckb, SHANNONS_PER_CKB};
use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_wallet::{Event, TokenChange};
use clap::Args;
use serde_json::{Value, json};

use super::ledger;
use crate::context::Context;
use crate::input::holders::{HolderOrAddress, ListArg};
use crate::output::report::shannons;

const CSV_HEADER: &str = "time,block,tx_hash,kind,asset,amount,fee,to";

#[derive(Args)]
pub struct History {
    #[command(flatten)]
    pub of: HolderOrAddress,
    #[command(flatten)]
    pub list: ListArg,
    /// Print CSV, with one row for each asset of each transaction
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
}

pub fn run(context: &Context, args: &History) -> Result<()> {
    if let Some(path) = &args.list.accounts {
        return ledger::of_list(context, path, args);
    }
    let (wallet, of) = (context.wallet()?, &args.of);
    let network = wallet.network();
    let locks = match &of.address {
        Some(address) => vec![network.parse_address(address)?],
        None => wallet
            .funds()
            .used_locks(&of.holder.read()?, &of.holder.choice.choice())?,
    };
    let (mut text, mut rows) = (String::new(), Vec::new());
    let events = wallet.history(&locks)?;
    // A history with no memo keeps the columns that it has always had.
    let has_memos = events.iter().any(|event| !event.memos.is_empty());
    let (last_column, end) = if has_memos {
        (",memo", ",\n")
    } else {
        ("", "\n")
    };
    for mut event in events {
        if args.csv {
            text += &ledger::split_off_memos(&mut event, network)?;
        }
        let payees = event.payees.iter().map(|lock| network.address(lock));
        let payees = payees.collect::<Result<Vec<_>>>()?;
        text += &if args.csv {
            csv(&event, &payees).replace('\n', end)
        } else {
            lines(&event, &payees) + &ledger::memo_lines(&event, network)?
        };
        rows.push(row(&event, &payees, network)?);
    }
    if args.csv {
        text.insert_str(0, &format!("{CSV_HEADER}{last_column}\n"));
    } else if rows.is_empty() {
        text = format!("There is no transaction on {network}.");
    }
    context.ui.report(
        &text,
        &json!({ "genesis_hash": network.0, "history": rows }),
    )
}

pub(super) fn kind(event: &Event) -> String {
    json!(event.kind).as_str().unwrap_or_default().into()
}

pub(super) fn ckb(shannons: i128) -> String {
    let (size, unit) = (shannons.unsigned_abs(), u128::from(SHANNONS_PER_CKB));
    format!(
        "{}{}.{:08}",
        if shannons < 0 { "-" } else { "" },
        size / unit,
        size % unit
    )
}

pub(super) fn units(token: &TokenChange) -> String {
    format!(
        "{}{}",
        if token.is_outgoing { "-" } else { "" },
        token.amount
    )
}

fn lines(event: &Event, payees: &[String]) -> String {
    let (time, kind, change) = (date_to_text(event.time), kind(event), ckb(event.change));
    let mut text = format!("{time}  {kind:11} {change:>22} CKB\n");
    for token in &event.tokens {
        text += &format!(
            "  {} of {} token {:#x}\n",
            units(token),
            token.standard,
            token.type_hash
        );
    }
    text.extend(payees.iter().map(|payee| format!("  to {payee}\n")));
    let fee = event
        .fee
        .map_or(String::new(), |fee| format!(", fee {}", Ckb(fee)));
    text + &format!("  {:#x} in block {}{fee}\n", event.tx_hash, event.block)
}

/// One row for each asset. No field can hold a comma, a quote or a formula.
fn csv(event: &Event, payees: &[String]) -> String {
    let (time, kind, to) = (date_to_text(event.time), kind(event), payees.join(" "));
    let start = format!("{time},{},{:#x},{kind}", event.block, event.tx_hash);
    let fee = event.fee.map(|fee| ckb(fee.into())).unwrap_or_default();
    let tokens = event.tokens.iter();
    let tokens = tokens.map(|it| format!("{start},{:#x},{},,{to}\n", it.type_hash, units(it)));
    format!(
        "{start},CKB,{},{fee},{to}\n{}",
        ckb(event.change),
        tokens.collect::<String>()
    )
}

pub(super) fn token_row(token: &TokenChange) -> Value {
    let standard = token.standard.to_string();
    json!({ "type_hash": token.type_hash, "standard": standard, "change": units(token) })
}

pub(super) fn row(event: &Event, payees: &[String], network: &Network) -> Result<Value> {
    Ok(json!({
        "tx_hash": event.tx_hash,
        "block": event.block,
        "time": date_to_text(event.time),
        "kind": event.kind,
        "change": event.change.to_string(),
        "tokens": event.tokens.iter().map(token_row).collect::<Value>(),
        "fee": event.fee.map(shannons),
        "to": payees,
        "memos": ledger::memo_rows(event, network)?,
    }))
}
