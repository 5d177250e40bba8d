//! From the flags of a payment to its order.

use ckb_sphincs_core::Result;
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::orders::{Order, Payout, WithInputs};
use ckb_sphincs_wallet::payees::{self, MAX_CSV_LEN, Payee, Row};
use ckb_sphincs_wallet::{Destination, Sources, Wallet};

use super::args::PaymentArgs;
use super::ui::Ui;

/// Who is to be paid. All of them have been checked.
pub enum Recipients {
    One(Destination),
    List(Vec<Payee>),
}

impl Recipients {
    pub fn read(ui: &Ui, wallet: &Wallet, args: &PaymentArgs) -> Result<Self> {
        let (unit, allow_unknown) = (args.unit(), args.allow_unknown_lock);
        let check = |rows: &[Row]| wallet.payees(rows, unit, allow_unknown);
        let payees = match (&args.csv, &args.to[..]) {
            (None, [only]) => return wallet.recipient(only, allow_unknown).map(Self::One),
            (None, _) => check(&args.rows())?,
            (Some(path), _) => files::load(path, MAX_CSV_LEN, |text| {
                check(&payees::read_csv(text, unit)?)
            })?,
        };
        let total = (payees.iter()).fold(0u128, |sum, it| sum.saturating_add(it.amount));
        ui.add_to_report("recipients", payees.len().into());
        ui.add_to_report("total", total.to_string().into());
        Ok(Self::List(payees))
    }

    /// Each address once.
    pub fn destinations(&self) -> Vec<&Destination> {
        let mut all = match self {
            Self::One(to) => vec![to],
            Self::List(payees) => payees.iter().map(|it| &it.to).collect(),
        };
        all.sort_by_key(|to| to.lock());
        all.dedup_by_key(|to| to.lock());
        all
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
        Ok(match inputs.is_empty() {
            true => order,
            false => Box::new(WithInputs { order, inputs }),
        })
    }
}
