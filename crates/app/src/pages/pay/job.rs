//! A payment as it was asked for.

use ckb_sphincs_core::Result;
use ckb_sphincs_wallet::orders::{Order, Payout, Plan, Sweep, TokenTransfer};
use ckb_sphincs_wallet::payees::Payee;
use ckb_sphincs_wallet::{Destination, LockChoice, Wallet};
use ckb_types::H256;
use maud::{Markup, html};

use crate::Account;
use crate::flow::Link;
use crate::pages::action::Action;
use crate::view::parts::{Tone, notice};

pub struct Pay {
    pub account: Account,
    pub title: String,
    /// The path of its form.
    pub back: String,
    pub(super) what: What,
}

pub(super) enum What {
    Amounts(Vec<Payee>),
    /// All CKB, or all of one token.
    All(Destination, Option<H256>),
}

impl Pay {
    pub fn order(&self, wallet: &Wallet) -> Result<Box<dyn Order>> {
        let from = wallet.sources(&self.account.holder, &LockChoice::default())?;
        Ok(match &self.what {
            What::Amounts(payees) => Box::new(Payout {
                from,
                payees: payees.clone(),
                type_deps: Vec::new(),
            }),
            What::All(to, None) => Box::new(Sweep {
                from,
                to: to.clone(),
            }),
            What::All(to, Some(token)) => Box::new(TokenTransfer {
                from,
                to: to.clone(),
                token: token.clone(),
                amount: None,
                type_deps: Vec::new(),
            }),
        })
    }
}

impl From<Pay> for Action {
    fn from(pay: Pay) -> Self {
        let (account, title, back) = (pay.account.clone(), pay.title.clone(), pay.back.clone());
        Self {
            next: Link::overview(),
            button: "Confirm and pay",
            explain,
            ..Self::new(&account, title, &back, move |wallet| pay.order(wallet))
        }
    }
}

fn explain(plan: &Plan) -> Markup {
    let words = html! {
        "This does not empty the wallet. Tokens, deposits and whatever cannot move now stay."
    };
    html! { @if !plan.left.is_empty() { (notice(Tone::Info, words)) } }
}
