//! From the flags of a payment to its order.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::text::parse_out_point;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::orders::{
    Order, Payout, Sweep, TimeLock, TokenTransfer, Transfer, WithInputs,
};
use ckb_sphincs_wallet::payees::{MAX_CSV_LEN, Options, Payee, Row, TokenName, Written};
use ckb_sphincs_wallet::{Destination, Period, Sources, Wallet};
use ckb_types::packed::OutPoint;
use clap::{ArgGroup, Args};
use serde_json::json;

use super::cells::TypeDeps;
use super::sending::FeeArgs;
use crate::output::ui::Ui;

#[derive(Args)]
#[command(group(ArgGroup::new("how_much").required(true).args(["amount", "all", "csv"])))]
pub struct PaymentArgs {
    /// The recipient. To pay several, repeat it: the nth --amount goes to the nth --to.
    #[arg(long, value_name = "ADDRESS", required_unless_present = "csv")]
    pub to: Vec<String>,
    /// CKB with up to 8 decimals, or a token with its symbol, as in "25.5 USDI"
    #[arg(long, value_name = "AMOUNT")]
    amount: Vec<Written>,
    /// Pay each row of this file: address, amount, asset, and a memo that stays off the chain
    #[arg(long, value_name = "FILE", conflicts_with = "to")]
    pub csv: Option<PathBuf>,
    /// Send all plain CKB but what your tokens and deposits need, or with --token, all of that token
    #[arg(long)]
    all: bool,
    /// The token that is meant, by its type hash or a symbol that the tool is sure of; may be repeated
    #[arg(long, value_name = "TYPE_HASH")]
    pub token: Vec<TokenName>,
    /// Count the amounts of tokens in base units, with no symbol
    #[arg(long, conflicts_with = "all")]
    base_units: bool,
    /// Pay each row, even if several have one address and one asset
    #[arg(long, conflicts_with = "all")]
    allow_repeats: bool,
    /// Spend this cell, and only cells so named; may be repeated
    #[arg(long, value_name = "HASH:INDEX", value_parser = parse_out_point)]
    pub input: Vec<OutPoint>,
    /// Let the recipients spend it only from this date on, at most 10 years ahead. It is in UTC,
    /// unless it ends with an offset such as +08:00
    #[arg(long, value_name = "DATE")]
    not_before: Option<Period>,
    #[command(flatten)]
    pub type_deps: TypeDeps,
    /// Send to a lock that the tool cannot check
    #[arg(long)]
    pub allow_unknown_lock: bool,
    #[command(flatten)]
    pub fee: FeeArgs,
}

impl PaymentArgs {
    /// The rules that need no node.
    pub fn check(&self) -> Result<()> {
        let mut in_ckb = self.amount.iter().filter_map(|it| self.in_ckb(it));
        let read = in_ckb.try_for_each(|amount| amount.map(drop));
        read.map_err(|cause| cause.about("--amount"))?;
        let to = self.to.len();
        let amounts = self.amount.len();
        ensure!(
            to == amounts || to + amounts == 1,
            Input,
            "each --to needs one --amount, and there are {to} and {amounts}"
        );
        ensure!(
            !self.all || self.token.len() < 2,
            Input,
            "--all sends one token at a time"
        );
        let is_plain = if self.all {
            self.token.is_empty()
        } else {
            amounts > 0 && self.amount.iter().all(|it| self.in_ckb(it).is_some())
        };
        ensure!(
            !is_plain || self.type_deps.cell_dep.is_empty(),
            Input,
            "--cell-dep cannot be used with plain CKB"
        );
        Ok(())
    }

    /// Checks the recipients and their amounts.
    pub fn order(&self, ui: &Ui, wallet: &Wallet, from: Sources) -> Result<Box<dyn Order>> {
        let date = self.not_before.map(Period::start);
        let time_lock = date.map(|it| TimeLock::new(wallet.codes(), it));
        let mut time_lock = time_lock.transpose()?;
        let mut dated = |to: Destination| match &mut time_lock {
            Some(time_lock) => time_lock.lock(&to),
            None => Ok(to),
        };
        let mut sole = || dated(wallet.recipient(&self.to[0], self.allow_unknown_lock)?);
        let type_deps = self.type_deps.cell_dep.clone();
        let sole_ckb = match &self.amount[..] {
            [only] => self.in_ckb(only).transpose()?,
            _ => None,
        };
        let order: Box<dyn Order> = match (sole_ckb, self.token.first()) {
            (Some(Ckb(amount)), _) => Box::new(Transfer {
                to: sole()?,
                from,
                amount,
            }),
            (None, None) if self.all => Box::new(Sweep { to: sole()?, from }),
            (None, Some(name)) if self.all => Box::new(TokenTransfer {
                to: sole()?,
                token: wallet.token_named(&from, name)?,
                from,
                amount: None,
                type_deps,
            }),
            _ => {
                let mut payees = self.payees(ui, wallet, &from)?;
                for payee in &mut payees {
                    payee.to = dated(payee.to.clone()).map_err(|it| it.about(&payee.label))?;
                }
                Box::new(Payout {
                    payees,
                    from,
                    type_deps,
                })
            }
        };
        let order: Box<dyn Order> = match time_lock {
            Some(time_lock) => Box::new(time_lock.finish(order)),
            None => order,
        };
        let inputs = self.input.clone();
        Ok(if inputs.is_empty() {
            order
        } else {
            Box::new(WithInputs { order, inputs })
        })
    }

    /// None if it takes the wallet to say what the amount means.
    fn in_ckb(&self, amount: &Written) -> Option<Result<Ckb>> {
        (amount.in_ckb()).filter(|_| self.token.is_empty() && !self.base_units)
    }

    fn payees(&self, ui: &Ui, wallet: &Wallet, from: &Sources) -> Result<Vec<Payee>> {
        let options = Options {
            tokens: self.token.clone(),
            in_base_units: self.base_units,
            allow_unknown_lock: self.allow_unknown_lock,
            allow_repeats: self.allow_repeats,
        };
        let payees = match &self.csv {
            None => wallet.payees(from, &self.rows(), &options)?,
            Some(path) => files::load(path, MAX_CSV_LEN, |text| {
                wallet.payees_in_csv(from, text, &options)
            })?,
        };
        if self.to.len() != 1 {
            report_totals(ui, &payees);
        }
        Ok(payees)
    }

    /// The nth --to with the nth --amount.
    fn rows(&self) -> Vec<Row> {
        let pairs = (1..).zip(self.to.iter().zip(&self.amount));
        let row = |(number, (to, amount)): (usize, (&String, &Written))| {
            Row::new(
                format!("recipient {number}"),
                to.clone(),
                Ok(amount.clone()),
            )
        };
        pairs.map(row).collect()
    }
}

/// Amounts of different assets have no one total.
fn report_totals(ui: &Ui, payees: &[Payee]) {
    let mut totals = BTreeMap::<String, u128>::new();
    for payee in payees {
        let asset = (payee.token.as_ref()).map_or("CKB".into(), |hash| format!("{hash:#x}"));
        let total = totals.entry(asset).or_default();
        *total = total.saturating_add(payee.amount);
    }
    let totals = totals
        .into_iter()
        .map(|(asset, sum)| (asset, sum.to_string()));
    let totals = BTreeMap::from_iter(totals);
    ui.add_to_report("recipients", payees.len().into());
    if let [only] = Vec::from_iter(totals.values())[..] {
        ui.add_to_report("total", json!(only));
    }
    ui.add_to_report("totals", json!(totals));
}
