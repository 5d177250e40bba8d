//! `history`.

use std::path::Path;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_core::text::printable;
use ckb_sphincs_wallet::AccountEvent;
use ckb_sphincs_wallet::report::EventReport;
use ckb_sphincs_wallet::report::ledger::{self, Amount};
use clap::Args;
use serde_json::json;

use super::lists;
use crate::context::Context;
use crate::input::holders::{HolderOrAddress, ListArg};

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
        return of_list(context, path, args);
    }
    let wallet = context.wallet()?;
    let network = wallet.network();
    let holder = &args.of.holder;
    let locks = match &args.of.address {
        Some(address) => vec![network.parse_address(address)?],
        None => wallet
            .funds()
            .used_locks(&holder.read()?, &holder.choice.choice())?,
    };
    let events = wallet.history(&locks)?;
    if args.csv && !context.ui.json {
        return context
            .ui
            .print(ledger::to_csv(network, &events)?.trim_end());
    }
    let rows = events.iter().map(|event| EventReport::new(network, event));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    show(context, network, rows.iter().map(lines).collect(), &rows)
}

fn of_list(context: &Context, path: &Path, args: &History) -> Result<()> {
    let list = lists::read(path)?;
    let wallet = context.wallet()?;
    let network = wallet.network();
    let events = wallet.list_history(&list, &args.of.holder.choice.choice())?;
    if args.csv && !context.ui.json {
        return context
            .ui
            .print(ledger::accounts_to_csv(network, &events)?.trim_end());
    }
    let rows = events
        .iter()
        .map(|event| EventReport::of_accounts(network, event));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    show(
        context,
        network,
        events.iter().map(account_lines).collect(),
        &rows,
    )
}

fn show(
    context: &Context,
    network: &Network,
    mut text: String,
    rows: &[EventReport],
) -> Result<()> {
    if rows.is_empty() {
        text = format!("There is no transaction on {network}.");
    }
    let report = json!({ "genesis_hash": network.0, "history": rows });
    context.ui.report(&text, &report)
}

fn lines(event: &EventReport) -> String {
    let change = Amount::Ckb(event.change.0);
    let mut text = format!(
        "{}  {:11} {change:>22} CKB\n",
        event.time,
        event.kind.name()
    );
    for token in &event.tokens {
        text += &format!(
            "  {} of {} token {:#x}\n",
            token.change.0, token.standard, token.type_hash
        );
    }
    for payee in &event.to {
        text += &format!("  to {payee}\n");
    }
    let fee = event
        .fee
        .map_or(String::new(), |fee| format!(", fee {}", Ckb(fee.0)));
    text += &format!("  {:#x} in block {}{fee}\n", event.tx_hash, event.block);
    for memo in &event.memos {
        text += &format!("  memo \"{}\" to {}\n", printable(&memo.memo), memo.to);
    }
    text
}

fn account_lines(listed: &AccountEvent) -> String {
    let event = &listed.event;
    let mut text = format!(
        "{}  {:11} {:#x} in block {}, at depth {}\n",
        date_to_text(event.time),
        event.kind.name(),
        event.tx_hash,
        event.block,
        listed.depth
    );
    for (account, part) in listed.changes() {
        for amount in Amount::all_of(part) {
            text += &format!("  account {account}: {amount} {}\n", amount.asset());
        }
    }
    text
}
