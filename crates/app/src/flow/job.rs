//! What differs between one kind of payment and another.

use std::collections::HashSet;

use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_core::{Result, review::Review};
use ckb_sphincs_wallet::Wallet;
use ckb_sphincs_wallet::orders::Plan;
use ckb_sphincs_wallet::payment::{
    Checked, Engine, Payment, Planned, Receipt, Remark, Repeat, Signed,
};
use ckb_types::packed::Script;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use crate::Account;
use crate::request::Request;
use crate::view::Names;
use crate::view::parts::{Tone, notice, sentence};

pub trait Job: Send + Sync {
    /// Such as "Payment to Alice".
    fn title(&self) -> String;

    /// It is called for the review, with an engine that writes nothing, and again to pay.
    fn begin<'w>(&self, wallet: &'w Wallet, engine: Engine<'w>) -> Result<Begun<'w>>;

    /// The keys whose passphrases the review asks for.
    fn keys(&self) -> Vec<Account>;

    /// Who pays, if that is none of the app's accounts.
    fn payer(&self) -> Option<Payer> {
        None
    }

    /// `keys` are those, unlocked. They are wiped as soon as this returns.
    fn sign<'w>(
        &self,
        _wallet: &'w Wallet,
        payment: Payment<'w, Planned>,
        keys: &[SecretKey],
    ) -> Result<Payment<'w, Signed>> {
        payment.sign_with(&Vec::from_iter(keys.iter().map(|it| it as &dyn Signer)))
    }

    /// Changes what a picture says, where the job knows more than the transaction shows.
    fn amend(&self, _review: &mut Review) {}

    /// What stands above the pictures.
    fn explain(&self, _wallet: &Wallet, _plan: &Plan, _reviews: &[Review]) -> Result<Markup> {
        Ok(html! {})
    }

    /// The plan's warnings, which follow that.
    fn notes(&self, plan: &Plan) -> Markup {
        html! { @for note in &plan.notes { (notice(Tone::Info, html! { (sentence(note)) })) } }
    }

    /// A last check, as a review can be open for long.
    fn before_sending(&self, _payment: &Payment<Checked>) -> Result<()> {
        Ok(())
    }

    /// It is called once all is committed, unless the app is stopped first.
    fn after(&self, _request: &Request, _receipts: &[Receipt]) -> Result<()> {
        Ok(())
    }

    /// Where the user goes on.
    fn next(&self) -> Link {
        Link::overview()
    }

    /// The path on which the job was asked for.
    fn back(&self) -> String {
        String::new()
    }

    /// The words on the button that confirms it.
    fn button(&self) -> String {
        "Confirm".into()
    }
}

/// A wallet of many addresses. Its change can go to one that has paid nothing.
pub struct Payer {
    pub name: String,
    pub locks: HashSet<Script>,
}

impl Payer {
    pub(super) fn describe(self, reviews: &mut [Review], names: &mut Names) {
        for made in reviews.iter_mut().flat_map(|it| &mut it.outputs) {
            made.is_change |= made.item.cell.is_plain() && self.locks.contains(&made.place.lock);
        }
        names.add(self.locks, &self.name);
    }
}

/// A payment that is yet to be signed, or one from a file that has its signatures.
pub enum Begun<'w> {
    Planned(Payment<'w, Planned>),
    Signed(Payment<'w, Signed>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Link {
    pub path: String,
    pub label: String,
}

impl Link {
    pub fn new(path: impl Into<String>, label: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            label: label.into(),
        }
    }

    pub fn overview() -> Self {
        Self::new("", "Go to the overview")
    }
}

/// What a payment is about to do, in whichever state it is.
pub(super) struct Outline<'a> {
    pub plan: &'a Plan,
    pub remarks: &'a [Remark],
    pub is_idle: bool,
    pub follows_earlier: bool,
    pub repeats: Option<Repeat>,
}

impl Begun<'_> {
    pub(super) fn outline(&self) -> Result<Outline<'_>> {
        fn of<'a, State>(payment: &'a Payment<State>) -> Result<Outline<'a>> {
            Ok(Outline {
                plan: payment.plan(),
                remarks: payment.remarks(),
                is_idle: payment.is_idle(),
                follows_earlier: payment.earlier().is_some() && !payment.is_cancellation(),
                repeats: payment.repeats()?,
            })
        }
        match self {
            Self::Planned(payment) => of(payment),
            Self::Signed(payment) => of(payment),
        }
    }
}

impl<'w> From<Payment<'w, Planned>> for Begun<'w> {
    fn from(payment: Payment<'w, Planned>) -> Self {
        Self::Planned(payment)
    }
}

impl<'w> From<Payment<'w, Signed>> for Begun<'w> {
    fn from(payment: Payment<'w, Signed>) -> Self {
        Self::Signed(payment)
    }
}
