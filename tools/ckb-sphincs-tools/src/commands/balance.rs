//! `balance`. It needs no passphrase.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::any_list::AnyList;
use ckb_sphincs_core::asset::Asset;
use ckb_sphincs_core::text::counted;
use ckb_sphincs_node::lists;
use ckb_sphincs_wallet::report::{BalanceReport, StatementReport};
use ckb_sphincs_wallet::{Balance, Reason, Statement, StatementRow, Wallet, Whose};
use clap::Args;
use serde_json::{Value, json};

use super::cells;
use crate::context::Context;
use crate::input::holders::{HolderOrAddress, ListArg};
use crate::output::advice;
use crate::output::{payment, pending, report, vault};

#[derive(Args)]
pub struct BalanceArgs {
    #[command(flatten)]
    pub of: HolderOrAddress,
    #[command(flatten)]
    pub list: ListArg,
    /// List each cell, with its depth
    #[arg(long)]
    pub cells: bool,
}

pub fn run(context: &Context, args: &BalanceArgs) -> Result<()> {
    let wallet = context.wallet()?;
    let network = wallet.network();
    let statement = statement(&wallet, args)?;

    let mut report = json!(StatementReport::new(network, &statement, advice::remedy));
    let mut rows = Vec::from_iter(statement.rows.iter().map(describe_row));
    if args.cells {
        let balances = Vec::from_iter(statement.balances());
        for (at, (text, cells)) in cells::list(&wallet, &balances)?.into_iter().enumerate() {
            rows[at] += &text;
            report["addresses"][at]["cells"] = cells;
        }
    }
    let mut text = rows.concat();

    let spendable = statement.spendable();
    let held = statement.total();
    let frozen = statement.frozen();
    text += &format!(
        "Spendable on {network}: {} of {}\n",
        Ckb(spendable),
        Ckb(held)
    );
    if frozen > 0 {
        text += &format!(
            "{} is FROZEN until its lock's code is on the chain again.\n",
            Ckb(frozen)
        );
    }
    text += &pending::summary(&statement);
    text += &vault::statuses(&statement.vaults);
    for missing in &statement.missing_cells {
        context.ui.warn(&missing.to_string());
    }
    if !statement.lost.is_empty() {
        let payments = counted(statement.lost.len(), "payment");
        text += &format!("These amounts leave out {payments} that the node has lost:\n");
        text.extend(statement.lost.iter().map(payment::unfinished_lines));
    }
    context.ui.report(&text, &report)
}

fn statement(wallet: &Wallet, args: &BalanceArgs) -> Result<Statement> {
    let choice = args.of.holder.choice.choice();
    if let Some(path) = &args.list.accounts {
        match lists::read(path)? {
            AnyList::Keys(list) => wallet.statement(Whose::Accounts(&list, &choice)),
            AnyList::Deposits(list) => wallet.statement(Whose::Deposits(&list)),
        }
    } else if let Some(address) = &args.of.address {
        wallet.statement(Whose::Address(&wallet.network().parse_address(address)?))
    } else {
        let mut statement = wallet.statement(Whose::Holder(&args.of.holder.read()?, &choice))?;
        if let Some(typed) = &args.of.holder.public_key
            && !wallet.funds().is_vouched_for(typed)?
        {
            statement.hide_idle_addresses();
        }
        Ok(statement)
    }
}

fn describe_row(row: &StatementRow) -> String {
    let (mut text, _) = describe(&row.balance);
    if let Some(account) = row.account {
        text = format!("account {account}: {text}");
    }
    text + &pending::lines(&row.pending, "  pending: ")
}

pub fn balances(wallet: &Wallet, args: &HolderOrAddress) -> Result<Vec<Balance>> {
    match &args.address {
        None => wallet
            .funds()
            .balances(&args.holder.read()?, &args.holder.choice.choice()),
        Some(address) => Ok(vec![
            wallet
                .funds()
                .balance_of(wallet.network().parse_address(address)?)?,
        ]),
    }
}

pub fn describe(balance: &Balance) -> (String, Value) {
    let report = BalanceReport::new(balance, advice::remedy);
    let place = &balance.place;
    let mut text = format!("{}\n  {}\n", place.address, place.description);
    if let Some(code) = &place.code {
        text += &format!("  code cell {code}\n");
    }
    if let Some(remedy) = &report.remedy {
        text += &format!("  to spend from here, {remedy}\n");
    }
    let cells = counted(report.spendable_cells, "cell");
    text += &format!("  spendable: {} in {cells}\n", Ckb(report.spendable.0));
    if let frozen @ 1.. = balance.frozen().count() {
        let cells = counted(frozen, "cell");
        text += &format!("  frozen: {} in {cells}\n", Ckb(report.frozen.0));
    }
    for token in &balance.tokens {
        text += &format!("  {token}\n");
    }
    if let staked @ 1.. = balance.in_dao().count() {
        let amount = Ckb(report.in_dao.0);
        let cells = counted(staked, "cell");
        text += &format!("  {amount} in {cells} in the Nervos DAO: see `dao list`\n");
    }
    let is_shown_above = |asset: &Asset| {
        matches!(
            asset,
            Asset::Token(_) | Asset::Deposit | Asset::Withdrawal { .. }
        )
    };
    let left = balance.holdings.left.iter().zip(&balance.assets);
    let others = left.filter(|(left, asset)| left.1 != Reason::NoCode && !is_shown_above(asset));
    let others = Vec::from_iter(others.map(|(left, _)| left.clone()));
    text += &report::left_cells(&others, "  not spendable: ").0;
    (text, json!(report))
}
