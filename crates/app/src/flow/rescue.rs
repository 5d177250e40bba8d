//! The two ways out of a payment that the network has lost.

use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_wallet::orders::Plan;
use ckb_sphincs_wallet::payment::{Engine, Next, Which};
use ckb_sphincs_wallet::{LockChoice, Wallet};
use ckb_types::H256;
use maud::{Markup, html};

use super::standing::{Phase, Standing};
use super::{Begun, Job, review};
use crate::Account;
use crate::reply::Reply;
use crate::request::Request;
use crate::view::parts::{Tone, notice};

struct Cancel {
    payer: Account,
    tx_hash: H256,
    back: String,
}

fn page_of(request: &Request) -> String {
    let id = request.param("id");
    format!(
        "payment/{}",
        id.replace(|it: char| !it.is_ascii_alphanumeric(), "")
    )
}

/// It sends the bytes that the user has confirmed before, and so needs no review.
pub fn resend(request: &Request) -> Result<Reply> {
    request.work("Sending it again", |request| {
        let wallet = request.wallet()?;
        let phase = Standing::find(request, &wallet)?.map(|it| it.phase);
        if let Some(Phase::Lost(hash, Next::Resend)) = phase {
            let payment = wallet.payments().resume(&Which::Transaction(hash))?;
            // It is not closed here, as it may be the command line's, whose rerun must find it.
            drop(payment.sign_with(&[])?.check()?.send()?.follow(0)?);
        }
        Ok(Reply::to(page_of(request)))
    })
}

pub fn cancel(request: &Request) -> Result<Reply> {
    request.work("Planning the cancellation", |request| {
        let back = page_of(request);
        let standing = Standing::find(request, &request.wallet()?)?;
        let Some((Phase::Lost(tx_hash, _) | Phase::Void(tx_hash, _), Some(id))) =
            standing.map(|it| (it.phase, it.note.summary.payer))
        else {
            return Ok(Reply::to(back));
        };
        let mut accounts = request.app.folder.accounts()?.into_iter();
        let payer = accounts.find(|it| it.id == id);
        let job = Cancel {
            payer: payer.ok_or_else(|| error!(Input, "the wallet that paid is no longer here"))?,
            tx_hash,
            back,
        };
        review(request, job)
    })
}

impl Job for Cancel {
    fn title(&self) -> String {
        "Cancelling a payment".into()
    }

    fn begin<'w>(&self, wallet: &'w Wallet, engine: Engine<'w>) -> Result<Begun<'w>> {
        let from = wallet.sources(&self.payer.holder, &LockChoice::default())?;
        let which = Which::Transaction(self.tx_hash.clone());
        Ok(engine.begin_cancellation(&which, Some(&from))?.into())
    }

    fn keys(&self) -> Vec<Account> {
        vec![self.payer.clone()]
    }

    fn explain(&self, _: &Wallet, _: &Plan, reviews: &[Review]) -> Result<Markup> {
        let words = if reviews.is_empty() {
            "The wallet will never send this payment again."
        } else {
            "This moves the payment's funds back to you, so that it can no longer go through."
        };
        Ok(notice(Tone::Info, html! { (words) }))
    }

    fn back(&self) -> String {
        self.back.clone()
    }

    fn button(&self) -> String {
        "Cancel the payment".into()
    }
}
