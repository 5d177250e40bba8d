//! From the flags of a payment to its order.

use std::path::PathBuf;

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::asset::token::Token;
use ckb_sphincs_core::text::{parse_hex_array, parse_out_point};
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::orders::{self, Order, Payout, Sweep, TokenTransfer, WithInputs};
use ckb_sphincs_wallet::payees::{self, MAX_CSV_LEN, Payee, Row, Unit, Written};
use ckb_sphincs_wallet::{Destination, Sources, Wallet};
use ckb_types::packed::OutPoint;
use clap::{ArgGroup, Args};

use super::cells::TypeDeps;
use super::sending::FeeArgs;
use crate::output::ui::Ui;

#[derive(Args)]
#[command(group(ArgGroup::new("how_much").required(true).args(["amount", "all", "csv"])))]
pub struct PaymentArgs {
    /// The recipient. To pay several, repeat it: the nth --amount goes to the nth --to.
    #[arg(long, value_name = "ADDRESS", required_unless_present = "csv")]
    pub to: Vec<String>,
    /// The amount: CKB with up to 8 decimals, or with --token, a number of its base units
    #[arg(long, value_name = "CKB", value_parser = Amount::parse)]
    amount: Vec<Amount>,
    /// Pay each row of this file: address, amount, and a memo that stays off the chain
    #[arg(long, value_name = "FILE", conflicts_with = "to")]
    pub csv: Option<PathBuf>,
    /// Send all plain CKB less the fee, or with --token, all of that token
    #[arg(long)]
    all: bool,
    /// Send this sUDT or xUDT, named by the hash of its type script as `balance` shows it
    #[arg(long, value_name = "TYPE_HASH", value_parser = parse_hex_array::<32>)]
    pub token: Option<[u8; 32]>,
    /// Spend this cell, and only cells so named; may be repeated
    #[arg(long, value_name = "HASH:INDEX", value_parser = parse_out_point)]
    pub input: Vec<OutPoint>,
    #[command(flatten)]
    pub type_deps: TypeDeps,
    /// Send to a lock that the tool cannot check
    #[arg(long)]
    pub allow_unknown_lock: bool,
    #[command(flatten)]
    pub fee: FeeArgs,
}

impl PaymentArgs {
    /// The rules that depend on `--token`.
    pub fn check(&self) -> Result<()> {
        let read = self
            .amount
            .iter()
            .try_for_each(|it| it.read(self.unit()).map(drop));
        read.map_err(|cause| cause.about("--amount"))?;
        let to = self.to.len();
        let amounts = self.amount.len();
        ensure!(
            to == amounts || to + amounts == 1,
            Input,
            "each --to needs one --amount, and there are {to} and {amounts}"
        );
        let is_plain = self.token.is_none() && (amounts > 0 || self.all || self.csv.is_some());
        let is_unused = is_plain && !self.type_deps.cell_dep.is_empty();
        ensure!(
            !is_unused,
            Input,
            "--cell-dep cannot be used with plain CKB"
        );
        Ok(())
    }

    pub fn unit(&self) -> Unit {
        self.token.map_or(Unit::Ckb, |_| Unit::Token)
    }

    /// The nth --to with the nth --amount.
    pub fn rows(&self) -> Vec<Row> {
        let pairs = (1..).zip(self.to.iter().zip(&self.amount));
        let row = |(number, (to, amount)): (usize, (&String, &Amount))| {
            Row::new(
                format!("recipient {number}"),
                to.clone(),
                amount.read(self.unit()).map(|count| Written {
                    number: count.to_string(),
                    units: Vec::from_iter(self.token.is_none().then(|| "shannons".into())),
                }),
            )
        };
        pairs.map(row).collect()
    }

    /// The order for one recipient.
    pub fn order(&self, from: Sources, to: Destination) -> Result<Box<dyn Order>> {
        Ok(match (self.token, self.amount.first().cloned()) {
            (None, None) => Box::new(Sweep { from, to }),
            (None, Some(amount)) => {
                let amount = amount.ckb?.0;
                Box::new(orders::Transfer { from, to, amount })
            }
            (Some(token), amount) => Box::new(TokenTransfer {
                from,
                to,
                token: token.into(),
                amount: amount.map(|amount| amount.units).transpose()?,
                type_deps: self.type_deps.cell_dep.clone(),
            }),
        })
    }
}

/// Which reading counts depends on `--token`.
#[derive(Clone)]
struct Amount {
    ckb: Result<Ckb>,
    units: Result<u128>,
}

impl Amount {
    fn read(&self, unit: Unit) -> Result<u128> {
        match unit {
            Unit::Ckb => self.ckb.clone().map(|it| it.0.into()),
            Unit::Token => self.units.clone(),
        }
    }

    fn parse(text: &str) -> Result<Self> {
        match (text.parse(), Token::parse_amount(text)) {
            (Err(error), Err(_)) => Err(error),
            (ckb, units) => Ok(Self { ckb, units }),
        }
    }
}

/// Who is to be paid. All of them have been checked.
pub enum Recipients {
    One(Destination),
    List(Vec<Payee>),
}

impl Recipients {
    pub fn read(ui: &Ui, wallet: &Wallet, args: &PaymentArgs) -> Result<Self> {
        let unit = args.unit();
        let allow_unknown = args.allow_unknown_lock;
        let check = |rows: &[Row]| wallet.payees(rows, unit, allow_unknown);
        let payees = match (&args.csv, &args.to[..]) {
            (None, [only]) => return wallet.recipient(only, allow_unknown).map(Self::One),
            (None, _) => check(&args.rows())?,
            (Some(path), _) => files::load(path, MAX_CSV_LEN, |text| {
                check(&payees::read_csv(text, &[])?)
            })?,
        };
        let total = payees
            .iter()
            .fold(0u128, |sum, it| sum.saturating_add(it.amount));
        ui.add_to_report("recipients", payees.len().into());
        ui.add_to_report("total", total.to_string().into());
        Ok(Self::List(payees))
    }

    pub fn order(self, from: Sources, args: &PaymentArgs) -> Result<Box<dyn Order>> {
        let order = match self {
            Self::One(to) => args.order(from, to)?,
            Self::List(payees) => Box::new(Payout {
                from,
                payees,
                token: args.token.map(Into::into),
                type_deps: args.type_deps.cell_dep.clone(),
            }),
        };
        let inputs = args.input.clone();
        Ok(if inputs.is_empty() {
            order
        } else {
            Box::new(WithInputs { order, inputs })
        })
    }
}
