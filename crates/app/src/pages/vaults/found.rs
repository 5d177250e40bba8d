//! Vaults that the chain has for an account: as their heir, or as an owner who has lost the file.

use ckb_sphincs_core::{Result, delay};
use ckb_sphincs_wallet::orders::Inherit;
use ckb_sphincs_wallet::{Holder, LockChoice, VaultStatus};
use maud::{Markup, html};

use super::deadlines::Deadline;
use super::{TAB, moves};
use crate::flow::Link;
use crate::form::Form;
use crate::pages::action::Action;
use crate::pages::dao;
use crate::reply::Reply;
use crate::request::Request;
use crate::view::parts::{ckb, date, submit};

/// The largest are listed, as anyone can make any number of small ones.
const MAX_ROWS: usize = 20;

fn rest(vaults: &[VaultStatus]) -> Markup {
    html! {
        @if vaults.len() > MAX_ROWS { li.muted { "And " (vaults.len() - MAX_ROWS) " smaller ones." } }
    }
}

pub fn inherited(vaults: &[VaultStatus], form: &Form, now: u64) -> Markup {
    let row = |vault: &VaultStatus| {
        html! {
            li {
                div {
                    @if let open @ 1.. = vault.open_to_heir() {
                        div { strong { (ckb(open)) " is open to you now." } }
                    }
                    @if let Some(due) = vault.next_opening() {
                        div {
                            @if vault.open_to_heir() > 0 { "More opens in " } @else { "It opens in " }
                            (delay::in_words(due.about.saturating_sub(now))) "."
                        }
                        span.hint { "That is about " (date(due.about)) ", unless its owner renews it." }
                    }
                }
                div.sum { (ckb(vault.total())) }
            }
        }
    };
    html! {
        @if !vaults.is_empty() {
            section.card {
                h2 { "Left to you" }
                ul.rows { @for vault in vaults.iter().take(MAX_ROWS) { (row(vault)) } (rest(vaults)) }
                @if vaults.iter().any(|it| it.open_to_heir() > 0) {
                    (form.post("vaults/claim", submit("Claim what is open")))
                }
            }
        }
    }
}

pub fn owned(vaults: &[VaultStatus], form: &Form, now: u64) -> Markup {
    let row = |vault: &VaultStatus| {
        let wait = vault.delay.to_string();
        let fields = html! {
            (form.hidden("vault", &vault.id))
            div.actions {
                a.button.quiet.small href={ "vaults/new?delay=" (wait.replace(' ', "+")) } { "Name its heir" }
                button.button.quiet.small { "Empty it" }
                @if vault.cells.iter().any(|it| it.is_in_dao()) {
                    button.button.quiet.small name="now" value="yes" { "Empty it, and stop its deposits now" }
                }
            }
        };
        html! {
            li {
                div {
                    strong { (ckb(vault.total())) }
                    span.hint { (Deadline::of(vault).in_words(now)) " Its wait is " (wait) "." }
                }
                (form.post("vaults/empty", fields))
            }
        }
    };
    html! {
        @if !vaults.is_empty() {
            section.card {
                h2 { "Found on the network" }
                p {
                    "These name you as their owner, and the app has no file for them. Anyone can make "
                    "such a vault with themselves as heir. If you made one, name the same heir to get "
                    "it back. Or empty it into your own wallet."
                }
                ul.rows { @for vault in vaults.iter().take(MAX_ROWS) { (row(vault)) } (rest(vaults)) }
            }
        }
    }
}

pub fn claim(request: &Request) -> Result<Reply> {
    let account = request.account()?;
    let heir = account.holder.clone();
    let mut action = Action::new(&account, "Claim from a vault", TAB, move |wallet| {
        Ok(Box::new(Inherit {
            heir: wallet.sources(&heir, &LockChoice::default())?,
            code_deps: Vec::new(),
        }))
    });
    action.button = "Confirm and claim";
    action.next = Link::overview();
    action.explain = moves::explain_rest;
    action.start(request)
}

pub fn empty(request: &Request) -> Result<Reply> {
    let account = request.account()?;
    let owner = account.holder.clone();
    let id = request.form.value("vault");
    let vault = Holder::from(request.wallet()?.funds().find_vault(&owner, Some(id))?);
    let timing = dao::timing(&request.form);
    let mut action = Action::new(&account, "Emptying a vault", TAB, move |wallet| {
        moves::order(wallet, &vault, &owner, None, Some(timing))
    });
    action.button = "Confirm and move";
    action.next = Link::overview();
    action.explain = moves::explain_rest;
    action.start(request)
}
