//! The page of a payment that was confirmed, and the overview's list of them.

use std::collections::HashSet;

use ckb_sphincs_core::Result;
use ckb_sphincs_wallet::payment::{Next, State, Unfinished};
use maud::{Markup, html};

use super::note::Notes;
use super::standing::{Phase, Standing};
use crate::reply::{Page, Poll, Reply};
use crate::request::Request;
use crate::view::parts::{Tone, address, copyable, date, spinner};

pub fn show(request: &Request) -> Result<Reply> {
    request.load("", "Payment", |request| {
        let mut wallet = request.wallet()?;
        let Some(standing) = Standing::find(request, &wallet)? else {
            let body = html! {
                p { "The overview shows what is on its way, and the history what was paid." }
                div.actions { a.button href="" { "Go to the overview" } }
            };
            return Ok(Page::new("This page has expired", body));
        };
        // If this fails, the payment stays on the overview, and the next look tries again.
        let _ = standing.mark_seen(request, &mut wallet);
        Ok(standing.page())
    })
}

/// The payments whose end the user has not seen, and those in `lost`, if there are any.
pub fn underway(request: &Request, lost: &[Unfinished]) -> Result<Option<Markup>> {
    let mut wallet = request.wallet()?;
    let mut rows = Vec::new();
    let mut listed = HashSet::new();
    for note in Notes::of(&request.app, wallet.network())?.all()? {
        let is_lost = |it: &Unfinished| note.hashes.contains(&it.status.tx_hash);
        let is_wanted = !note.is_seen || lost.iter().any(is_lost);
        if !is_wanted {
            continue;
        }
        let Some(standing) = Standing::of_note(request, &wallet, &note.id)? else {
            continue;
        };
        // One that went through while the app watched is in the history, and needs no word.
        if standing.note.is_closed && standing.phase == Phase::Done {
            standing.mark_seen(request, &mut wallet)?;
            continue;
        }
        listed.extend(note.hashes);
        let (headline, tone, _) = standing.in_words();
        rows.push((note.id, note.title, headline, tone));
    }
    for payment in lost
        .iter()
        .filter(|it| !listed.contains(&it.status.tx_hash))
    {
        let id = format!("{:#x}", payment.status.tx_hash);
        rows.push((
            id,
            "Earlier payment".into(),
            "Not through yet",
            Tone::Warning,
        ));
    }
    Ok((!rows.is_empty()).then(|| {
        html! {
            section.card {
                h2 { "Your payments" }
                ul.rows {
                    @for (id, title, headline, tone) in &rows {
                        li {
                            a href={ "payment/" (id) } { (title) }
                            span.badge.(tone.class()) { (headline) }
                        }
                    }
                }
            }
        }
    }))
}

impl Standing {
    /// A few words for it, their tone, and what they mean.
    fn in_words(&self) -> (&'static str, Tone, &'static str) {
        match self.phase {
            Phase::Sending(_) => ("Sending", Tone::Info, ""),
            Phase::Waiting => (
                "On its way",
                Tone::Info,
                "The network has it, and usually confirms it within a minute. Do not send it again.",
            ),
            Phase::Done if self.note.is_cancellation => (
                "Too late to cancel",
                Tone::Warning,
                "The payment went through first.",
            ),
            Phase::Done => ("Done", Tone::Good, "The network has confirmed it."),
            Phase::Lost(_, Next::Resend) => (
                "Not through yet",
                Tone::Warning,
                "It is signed, but the network does not have it. Sending it again is safe: it can \
                 be paid only once.",
            ),
            Phase::Lost(_, Next::SendFile) => (
                "Waiting for signatures",
                Tone::Info,
                "It is in a file that has not been sent.",
            ),
            Phase::Lost(..) => (
                "Not through yet",
                Tone::Warning,
                "The network does not have it, but it may still go through. If you make the same \
                 payment again from this wallet, only one of the two can be paid.",
            ),
            Phase::Void(..) => (
                "Not paid",
                Tone::Bad,
                "Another payment has used the same funds, so this one can never go through.",
            ),
            Phase::Cancelling => (
                "Being cancelled",
                Tone::Info,
                "Until the network confirms that, the payment can still go through.",
            ),
            Phase::Cancelled => ("Cancelled", Tone::Good, "Nobody was paid."),
            Phase::Stopped { is_begun: false } => (
                "Not sent",
                Tone::Bad,
                "Nothing has left the wallet. You can start again.",
            ),
            Phase::Stopped { is_begun: true } => (
                "Partly done",
                Tone::Warning,
                "It stopped part of the way. Start again to do the rest: nothing is done twice.",
            ),
        }
    }

    fn page(&self) -> Page {
        let note = &self.note;
        let (headline, tone, meaning) = self.in_words();
        let body = html! {
            section.card {
                div.outcome.(tone.class()) {
                    h2 data-status { (headline) }
                    p { (meaning) }
                }
                @match &self.phase {
                    Phase::Sending(step) => { (spinner(step)) }
                    Phase::Waiting | Phase::Cancelling => { (spinner("Waiting for the network")) }
                    _ => {}
                }
                @if let Some(failure) = note.failure.as_ref().filter(|it| !it.is_empty()) {
                    p.lines { "It stopped for this reason: " (failure) }
                }
                (self.facts())
                div.actions { (self.actions()) }
            }
        };
        let page = Page::new(&note.title, body);
        match self.phase {
            Phase::Sending(_) => page.polling(Poll::Busy),
            Phase::Waiting | Phase::Cancelling => page.live(),
            Phase::Lost(..) => page.polling(Poll::Watch),
            _ => page,
        }
    }

    fn facts(&self) -> Markup {
        let summary = &self.note.summary;
        let committed = self.statuses.iter().filter(|it| it.block.is_some());
        html! {
            dl.facts {
                @for payee in &summary.payees {
                    dt { "Amount" } dd { (payee.amount) }
                    dt { "To" }
                    dd {
                        @if let Some(name) = &payee.name { div { strong { (name) } } }
                        (address(&payee.address))
                    }
                }
                @if summary.more_payees > 0 { dt { "And" } dd { (summary.more_payees) " more" } }
                @if self.is_noted { dt { "Started" } dd { (date(self.note.time)) } }
                @if self.statuses.len() > 1 {
                    dt { "Steps done" } dd { (committed.count()) " of " (self.statuses.len()) }
                }
                @for status in self.statuses.iter().filter(|it| it.state != State::Unknown) {
                    dt { "Transaction" } dd { (copyable(&format!("{:#x}", status.tx_hash))) }
                }
            }
        }
    }

    fn actions(&self) -> Markup {
        let note = &self.note;
        let button = |action: &str, label: &str, is_quiet: bool| {
            html! {
                form method="post" action={ "payment/" (note.id) "/" (action) } {
                    button.button.quiet[is_quiet] { (label) }
                }
            }
        };
        let can_cancel = note.summary.payer.is_some();
        html! {
            @match self.phase {
                Phase::Lost(_, next) => {
                    @if next == Next::Resend { (button("resend", "Send it again", false)) }
                    @if can_cancel { (button("cancel", "Cancel the payment", true)) }
                }
                Phase::Void(_, true) if can_cancel => { (button("cancel", "Give it up", true)) }
                Phase::Stopped { .. } => { a.button href=(note.back) { "Start again" } }
                _ => {}
            }
            @if self.phase == Phase::Done {
                a.button href=(note.next.path) { (note.next.label) }
            } @else {
                a.button.quiet href="" { "Go to the overview" }
            }
        }
    }
}
