//! `history`.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::amount::{Ckb, SHANNONS_PER_CKB};
use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_wallet::{Event, TokenChange};
use serde_json::{Value, json};

use crate::cli::args::History;
use crate::cli::context::Context;
use crate::cli::report::shannons;

const CSV_HEADER: &str = "time,block,tx_hash,kind,asset,amount,fee,to\n";

pub fn run(context: &Context, args: &History) -> Result<()> {
    let (wallet, of) = (context.wallet()?, &args.of);
    let network = wallet.network();
    let locks = match &of.address {
        Some(address) => vec![network.parse_address(address)?],
        None => wallet.used_locks(&of.holder.read()?, &of.holder.choice.choice())?,
    };
    let (mut text, mut rows) = (String::new(), Vec::new());
    for event in wallet.history(&locks)? {
        let payees = event.payees.iter().map(|lock| network.address(lock));
        let payees = payees.collect::<Result<Vec<_>>>()?;
        text += &if args.csv {
            csv(&event, &payees)
        } else {
            lines(&event, &payees)
        };
        rows.push(row(&event, &payees));
    }
    if args.csv {
        text.insert_str(0, CSV_HEADER);
    } else if rows.is_empty() {
        text = format!("There is no transaction on {network}.");
    }
    context.ui.report(
        &text,
        &json!({ "genesis_hash": network.0, "history": rows }),
    )
}

fn kind(event: &Event) -> String {
    json!(event.kind).as_str().unwrap_or_default().into()
}

fn ckb(shannons: i128) -> String {
    let (size, unit) = (shannons.unsigned_abs(), u128::from(SHANNONS_PER_CKB));
    format!(
        "{}{}.{:08}",
        if shannons < 0 { "-" } else { "" },
        size / unit,
        size % unit
    )
}

fn units(token: &TokenChange) -> String {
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

fn row(event: &Event, payees: &[String]) -> Value {
    let token = |it: &TokenChange| json!({ "type_hash": it.type_hash, "standard": it.standard.to_string(), "change": units(it) });
    json!({
        "tx_hash": event.tx_hash,
        "block": event.block,
        "time": date_to_text(event.time),
        "kind": event.kind,
        "change": event.change.to_string(),
        "tokens": event.tokens.iter().map(token).collect::<Value>(),
        "fee": event.fee.map(shannons),
        "to": payees,
    })
}
