//! `balance`. It needs no passphrase.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::asset::Asset;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::text::counted;
use ckb_sphincs_wallet::report::BalanceReport;
use ckb_sphincs_wallet::{Balance, Wallet};
use clap::Args;
use serde_json::{Value, json};

use super::{cells, lists};
use crate::context::Context;
use crate::input::holders::{HolderOrAddress, ListArg};
use crate::output::advice;
use crate::output::report::{self, shannons};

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
    let list = args.list.accounts.as_deref().map(lists::read).transpose()?;
    let (accounts, balances): (Vec<u32>, Vec<Balance>) = match &list {
        Some(list) => (wallet
            .list_balances(list, &args.of.holder.choice.choice())?
            .into_iter())
        .unzip(),
        None => (Vec::new(), balances(&wallet, &args.of)?),
    };
    let mut described: Vec<(String, Value)> = balances.iter().map(describe).collect();
    for ((text, row), account) in described.iter_mut().zip(accounts) {
        (*text, row["account"]) = (format!("account {account}: {text}"), account.into());
    }
    if args.cells {
        for ((text, row), cells) in described.iter_mut().zip(cells::list(&wallet, &balances)?) {
            *text += &cells.0;
            row["cells"] = cells.1;
        }
    }
    let (text, rows): (String, Vec<Value>) = described.into_iter().unzip();
    let spendable = total(balances.iter().flat_map(|it| &it.holdings.spendable));
    let held = total(balances.iter().flat_map(|it| it.holdings.cells()));
    let frozen = balances.iter().filter(|it| it.remedy.is_some());
    let frozen = total(frozen.flat_map(|it| it.holdings.cells()));
    let report = json!({
        "genesis_hash": network.0,
        "spendable": shannons(spendable),
        "total": shannons(held),
        "frozen": shannons(frozen),
        "addresses": rows,
    });
    let mut text = format!(
        "{text}Spendable on {network}: {} of {}",
        Ckb(spendable),
        Ckb(held)
    );
    if frozen > 0 {
        text += &format!(
            "\nBut {} is FROZEN until its lock's code is on the chain again.",
            Ckb(frozen)
        );
    }
    context.ui.report(&text, &report)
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
    let others = left.filter(|(_, asset)| !is_shown_above(asset));
    let others = Vec::from_iter(others.map(|(left, _)| left.clone()));
    text += &report::left_cells(&others, "  not spendable: ").0;
    (text, json!(report))
}
