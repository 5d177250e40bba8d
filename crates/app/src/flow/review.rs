//! The page that comes before every signature.

use std::sync::Arc;
use std::time::Duration;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::Wallet;
use ckb_sphincs_wallet::payment::{Remark, Repeat};
use maud::{Markup, html};

use super::job::Outline;
use super::note::{Notes, Summary};
use super::{Flow, Job, Stage, with_flows};
use crate::form::Form;
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::view::parts::{Tone, date, notice, sentence};
use crate::view::review::picture;
use crate::view::{Names, layout};
use crate::{Account, random_name};

/// How long a plan waits for an earlier payment's block.
const PATIENCE: Duration = Duration::from_secs(120);

/// What the user is asked to agree to.
pub(super) struct Shown {
    pub network: Network,
    /// It differs if anything else would be sent.
    pub fingerprint: String,
    pub summary: Summary,
    /// The keys to unlock. With nothing to sign there are none.
    pub keys: Vec<Account>,
    only_follows: bool,
    /// As the engine saw it when this was planned.
    repeats: Option<Repeat>,
    body: Markup,
}

/// A payment that the one under review would repeat.
pub(super) struct Earlier {
    /// The last part of its page's path.
    pub id: String,
    time: Option<u64>,
}

/// Plans a job, and sends the user to its review. It writes and sends nothing.
pub fn review(request: &Request, job: impl Job + 'static) -> Result<Reply> {
    let mut wallet = request.wallet()?;
    wallet.patience = wallet.patience.min(PATIENCE);
    let begun = job.begin(&wallet, wallet.payments().previewing())?;
    let flow = Flow {
        shown: Arc::new(Shown::of(request, &wallet, &job, &begun.outline()?)?),
        job: Arc::new(job),
        stage: Stage::reviewing(Form::default()),
    };
    let id = random_name()?;
    with_flows(&request.app, |flows| flows.insert(id.clone(), flow));
    Ok(Reply::to(format!("review/{id}")))
}

impl Shown {
    pub fn of(request: &Request, wallet: &Wallet, job: &dyn Job, what: &Outline) -> Result<Self> {
        ensure!(!what.is_idle, Funds, "there is nothing to move");
        let drafts = what.plan.drafts.iter();
        let reviews = drafts.map(|it| wallet.codes().review_of(it));
        let mut reviews = reviews.collect::<Result<Vec<Review>>>()?;
        reviews.iter_mut().for_each(|it| job.amend(it));
        let mut names = Names::of(&request.app, wallet)?;
        if let Some(payer) = job.payer() {
            payer.describe(&mut reviews, &mut names);
        }
        let only_follows = what.follows_earlier && reviews.is_empty();
        let body = html! {
            @if only_follows {
                (notice(Tone::Info, html! { "This was sent before, so it is not paid again." }))
            }
            @for remark in what.remarks { (notice(Tone::Warning, remark_in_words(remark))) }
            (job.explain(wallet, what.plan, &reviews)?)
            (job.notes(what.plan))
            @for (review, number) in reviews.iter().zip(1..) {
                @if reviews.len() > 1 { h2 { "Step " (number) " of " (reviews.len()) } }
                (picture(review, &names))
            }
        };
        let mut keys = job.keys();
        keys.retain(|_| !reviews.is_empty());
        Ok(Self {
            network: wallet.network().clone(),
            fingerprint: fingerprint(wallet, what),
            summary: Summary::of(&request.app, wallet, &reviews, &names)?,
            keys,
            only_follows,
            repeats: what.repeats.clone(),
            body,
        })
    }

    /// A payment of the last day to the same people, of the same amounts. The notes know at once of
    /// another tab's, from any of the app's wallets. The engine knows of the command line's.
    pub fn repeated(&self, request: &Request) -> Result<Option<Earlier>> {
        if let Some(note) = Notes::of(&request.app, &self.network)?.last_like(&self.summary)? {
            return Ok(Some(Earlier {
                id: note.id,
                time: Some(note.time),
            }));
        }
        let pays_others = !self.summary.payees.is_empty();
        let repeat = self.repeats.as_ref().filter(|_| pays_others);
        Ok(repeat.map(|it| Earlier {
            id: format!("{:#x}", it.tx_hash),
            time: it.time,
        }))
    }
}

/// A transaction's hash covers all of it but its signatures. The remarks name the lost payments
/// that would be sent again. An equal payment that was made meanwhile changes it too.
pub(super) fn fingerprint(wallet: &Wallet, what: &Outline) -> String {
    let mut text = format!("{:#x}", wallet.network().0);
    let drafts = what.plan.drafts.iter();
    text.extend(drafts.map(|it| format!(" {:#x}", it.unsigned().hash())));
    text.extend(what.remarks.iter().map(|it| format!("\n{it}")));
    text.extend(what.repeats.iter().map(|it| format!("\n{:#x}", it.tx_hash)));
    format!("{:x}", data_hash(text.as_bytes()))
}

fn remark_in_words(remark: &Remark) -> Markup {
    let link = |hash| html! { " " a href=(format!("payment/{hash:#x}")) { "See that payment" } };
    html! {
        @match remark {
            Remark::Resending(other) => {
                "The network has lost an earlier payment from this wallet. If you go on, that is \
                 sent again too." (link(&other.tx_hash))
            }
            Remark::Stranded(other) => {
                "An earlier payment from this wallet has not gone through." (link(&other.tx_hash))
            }
            Remark::PaidAnew => {
                "An earlier try at this payment can never go through, so it is made anew."
            }
            _ => { (sentence(remark)) }
        }
    }
}

/// The field for the passphrase of a review's nth key.
pub(super) fn passphrase_field(at: usize) -> String {
    match at {
        0 => "passphrase".into(),
        _ => format!("passphrase-{}", at + 1),
    }
}

pub fn show(request: &Request) -> Result<Reply> {
    let id = request.param("id");
    let flow = with_flows(&request.app, |flows| flows.get(id).cloned());
    match flow.as_ref().map(|it| (it, &it.stage)) {
        Some((flow, Stage::Reviewing(_, errors))) => page(request, flow, errors),
        Some((_, Stage::Confirming(progress))) => Ok(progress.clone()),
        Some((_, Stage::Sending(_))) | None => Ok(Reply::to(format!("payment/{id}"))),
    }
}

fn page(request: &Request, flow: &Flow, form: &Form) -> Result<Reply> {
    let Flow { job, shown, .. } = flow;
    let is_encrypted = |it: &Account| it.key.as_ref().is_some_and(|it| it.is_encrypted());
    let fields = html! {
        (form.hidden("plan", &shown.fingerprint))
        @if let Some(earlier) = shown.repeated(request)? {
            (notice(Tone::Warning, html! {
                "You confirmed the same payment "
                @if let Some(time) = earlier.time { "on " (date(time)) ". " } @else { "a moment ago. " }
                a href={ "payment/" (earlier.id) } { "See where it stands" }
            }))
            (form.hidden("repeats", &earlier.id))
            (form.checkbox("again", "Yes, pay it a second time"))
        }
        @for (at, key) in shown.keys.iter().enumerate().filter(|it| is_encrypted(it.1)) {
            (form.password(&passphrase_field(at), &format!("Passphrase of {}", key.name)))
        }
        div.actions {
            button.button {
                @if shown.only_follows { "See where it stands" } @else { (job.button()) }
            }
            a.button.quiet href=(job.back()) { "Go back" }
        }
    };
    let body = html! {
        p.lead {
            (job.title()) ", " (layout::on_network(&shown.network)) "."
            @if !shown.only_follows { " Nothing is sent until you confirm, and then it cannot be undone." }
        }
        (shown.body)
        div.card { (form.post(&format!("review/{}", request.param("id")), fields)) }
    };
    Ok(Page::new("Review", body).into())
}
