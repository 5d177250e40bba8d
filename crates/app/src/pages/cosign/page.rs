//! The page of one payment file: its picture, who has signed, and what to do next.

use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::text::counted;
use ckb_sphincs_core::{Cause, Result};
use ckb_sphincs_wallet::Wallet;
use maud::{Markup, html};

use super::state::{Shared, State};
use super::store::{Store, path_of};
use super::{TAB, sign};
use crate::form::Form;
use crate::pages::shared::Signers;
use crate::reply::Page;
use crate::request::Request;
use crate::view::parts::{Tone, notice, problem};
use crate::view::review::picture;

pub fn show(request: &Request, form: &Form) -> Result<Page> {
    let wallet = request.wallet()?;
    let shared = Shared::find(request, &wallet)?;
    let is_open = shared.state == State::Open;
    let is_untimely = is_open && is_untimely(&wallet, &shared)?;
    let body = html! {
        @if form.is_checked("first") && is_open {
            (notice(Tone::Warning, html! {
                "No second payment was prepared, as this one has the same recipient or uses the "
                "same funds. Send or cancel it first."
            }))
        }
        (outcome(request, &shared)?)
        @if is_open { (warnings(&wallet, &shared, is_untimely)) }
        (picture(&shared.review, &shared.names))
        section.card {
            h2 { "Who has signed" }
            (signers(request, &shared)?)
            @if is_open && shared.is_complete() {
                (send_form(&shared, form, is_untimely))
            } @else if is_open {
                (sign::form(request, &shared, form)?)
            }
        }
        @if is_open { (exchange(&shared, form)) }
        @match shared.state {
            State::Open | State::Cancelling => {
                a.button.quiet href={ (shared.path()) "/cancel" } { "Cancel or remove it" }
            }
            State::Sent => {}
            _ => {
                (form.post(&format!("{}/remove", shared.path()), html! {
                    button.button.quiet { "Remove it from the list" }
                }))
            }
        }
    };
    let page = Page::new(&shared.title, body).tab(TAB);
    Ok(match shared.state {
        State::Sent => page.live(),
        _ => page,
    })
}

pub fn is_untimely(wallet: &Wallet, shared: &Shared) -> Result<bool> {
    use ckb_sphincs_wallet::Cause::UntimelyRequest;
    let drafts = std::slice::from_ref(&shared.file.draft);
    match wallet.funds().check_request_times(drafts) {
        Err(refusal) if matches!(refusal.cause(), Some(UntimelyRequest(_))) => Ok(true),
        checked => checked.map(|()| false),
    }
}

fn outcome(request: &Request, shared: &Shared) -> Result<Markup> {
    let (tone, headline) = shared.headline();
    let store = Store::of(&request.app)?;
    let cancellation = shared.label.cancelled_by.as_ref();
    let meaning = html! {
        @match shared.state {
            State::Open if shared.is_complete() => { "It has all the signatures that it needs." }
            State::Open => { "Nothing is sent until enough have signed." }
            State::Sent => { "The network has it, and usually confirms it within a minute." }
            State::Done => { "The network has confirmed it." }
            State::Cancelling => {
                "A signed copy can still be sent, until the cancellation has gone through. "
                @if let Some(hash) = cancellation.filter(|it| store.has(it)) {
                    a href=(path_of(hash)) { "See the cancellation" }
                }
            }
            State::Cancelled => { "Nobody was paid." }
            State::Outdated => {
                "The funds that it spends are not there. Another payment has used them, or your "
                "node is behind. Look at the history before you pay again."
            }
        }
        @if shared.label.later_steps > 0 {
            " This is only the first step. Once it is done, start the same job again: it has "
            (counted(shared.label.later_steps, "more step")) "."
        }
    };
    Ok(html! { div.outcome.(tone.class()) { h2 data-status { (headline) } p { (meaning) } } })
}

fn warnings(wallet: &Wallet, shared: &Shared, is_untimely: bool) -> Markup {
    let draft = &shared.file.draft;
    let mut allowed = draft.clone();
    allowed.allow_delegated(|_| true);
    let is_unconfirmed =
        |it: ckb_sphincs_core::Error| matches!(it.cause(), Some(Cause::UnconfirmedVault));
    html! {
        @if shared.payer.is_none() {
            (notice(Tone::Warning, html! {
                "This spends from a wallet that is not in this app. If you share one with the "
                "sender, " a href="shared/add" { "add it" } " first. If this warning stays, the "
                "payment is from another wallet than yours."
            }))
        }
        @if allowed.check_meant().is_err_and(is_unconfirmed) {
            (notice(Tone::Bad, html! {
                "This puts funds into a vault that is not in this app, and its heir could be anyone. "
                "To sign it, " a href="vaults/add" { "add your own copy of the vault's file" } "."
            }))
        }
        @if is_untimely {
            (notice(Tone::Warning, html! {
                "This withdraws a deposit outside the last two days of its 30. If it is sent now, "
                "the deposit stops earning long before it can be collected."
            }))
        }
        @if let Err(refusal) = wallet.fees.check_cap(draft.fee()) { (problem(&refusal)) }
        @for note in &shared.label.notes { (notice(Tone::Info, html! { (note) })) }
    }
}

fn signers(request: &Request, shared: &Shared) -> Result<Markup> {
    let known = Signers::of(&request.app)?;
    let required = match shared.owner() {
        Owner::AllInOne(config) if config.keys().len() > 1 => config.required(),
        _ => 0,
    };
    Ok(html! {
        ul.rows.above {
            @for (at, (key, has_signed)) in shared.signers().enumerate() {
                li {
                    div { (known.describe(key, at, at < required)) }
                    @if has_signed {
                        span.badge.good { "Signed" }
                    } @else if shared.state == State::Open {
                        span.badge { "Not yet" }
                    }
                }
            }
        }
    })
}

fn send_form(shared: &Shared, form: &Form, is_untimely: bool) -> Markup {
    let fields = html! {
        @if is_untimely { (form.checkbox("now", "Withdraw now anyway")) }
        button.button { "Send it" }
    };
    form.post(&format!("{}/send", shared.path()), fields)
}

fn exchange(shared: &Shared, form: &Form) -> Markup {
    let fields = html! {
        (form.upload("file", "A copy that someone has signed"))
        button.button.quiet { "Add its signatures" }
    };
    html! {
        section.card {
            h2 { "Pass it on" }
            p {
                "Send the file to the other signers. They open it under Co-signing, sign, and send "
                "it back. It holds no secret, but anyone who has it with enough signatures can send it."
            }
            p { a.button.quiet href={ (shared.path()) "/file" } { "Save the file" } }
            (form.post_files(&shared.path(), fields))
        }
    }
}
