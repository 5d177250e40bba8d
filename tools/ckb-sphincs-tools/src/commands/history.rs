//! `history`.

use std::path::Path;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::any_list::AnyList;
use ckb_sphincs_node::lists;
use ckb_sphincs_wallet::Period;
use ckb_sphincs_wallet::report::EventReport;
use ckb_sphincs_wallet::report::ledger::{self, Dialect};
use clap::Args;
use serde_json::json;

use crate::context::Context;
use crate::input::holders::{HolderOrAddress, ListArg};
use crate::output::history;

#[derive(Args)]
pub struct History {
    #[command(flatten)]
    pub of: HolderOrAddress,
    #[command(flatten)]
    pub list: ListArg,
    /// Start with this day, month or year, such as 2027-05-01. It is in UTC, unless it ends with
    /// an offset such as +08:00
    #[arg(long, value_name = "DATE")]
    pub from: Option<Period>,
    /// End with this day, month or year, and include it
    #[arg(long, value_name = "DATE")]
    pub to: Option<Period>,
    /// Print CSV, with a row for each payee and asset of each transaction
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
    /// Write the CSV for a spreadsheet whose language writes 1,5: with semicolons between columns
    #[arg(long, requires = "csv")]
    pub decimal_comma: bool,
}

impl History {
    fn dialect(&self) -> Dialect {
        if self.decimal_comma {
            Dialect::DecimalComma
        } else {
            Dialect::DecimalPoint
        }
    }
}

pub fn run(context: &Context, args: &History) -> Result<()> {
    let period = Period::spanning(args.from, args.to)?;
    if let Some(path) = &args.list.accounts {
        return of_list(context, path, period, args);
    }
    let wallet = context.wallet()?;
    let network = wallet.network();
    let holder = &args.of.holder;
    let locks = match &args.of.address {
        Some(address) => vec![network.parse_address(address)?],
        None => wallet
            .funds()
            .history_locks(&holder.read()?, &holder.choice.choice())?,
    };
    let events = wallet.history_in(&locks, period)?;
    if args.csv && !context.ui.json {
        let csv = ledger::to_csv(network, &events, args.dialect());
        return context.ui.print_file(&csv);
    }
    let rows = events
        .iter()
        .map(|it| (history::lines(network, it), EventReport::new(network, it)));
    show(context, network, period, rows)
}

fn of_list(context: &Context, path: &Path, period: Period, args: &History) -> Result<()> {
    let list = lists::read(path)?;
    let wallet = context.wallet()?;
    let network = wallet.network();
    let events = match &list {
        AnyList::Keys(list) => {
            wallet.list_history(list, &args.of.holder.choice.choice(), period)?
        }
        AnyList::Deposits(list) => wallet.deposit_history(list, period)?,
    };
    if args.csv && !context.ui.json {
        let csv = ledger::accounts_to_csv(network, &events, args.dialect());
        return context.ui.print_file(&csv);
    }
    let rows = events.iter().map(|event| {
        let lines = history::account_lines(network, event);
        (lines, EventReport::of_accounts(network, event))
    });
    show(context, network, period, rows)
}

fn show(
    context: &Context,
    network: &Network,
    period: Period,
    rows: impl Iterator<Item = (String, EventReport)>,
) -> Result<()> {
    let (lines, rows): (String, Vec<EventReport>) = rows.unzip();
    let report = json!({
        "genesis_hash": network.0,
        "period": { "from": period.first(), "to": period.last() },
        "history": rows,
    });
    context
        .ui
        .report(&history::page(network, period, &lines), &report)
}
