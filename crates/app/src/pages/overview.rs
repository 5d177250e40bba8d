//! What the account holds, and what is on its way.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_wallet::{LockChoice, Pending, Statement, Whose};
use maud::{Markup, html};

use super::{get_safe, history, own_lock, vaults};
use crate::flow;
use crate::reply::{Page, Poll};
use crate::request::Request;
use crate::server::Routes;
use crate::view::Names;
use crate::view::parts::{Tone, ckb, notice, token};

const TITLE: &str = "Overview";
const RECENT: usize = 5;

pub fn routes(routes: Routes) -> Routes {
    routes.get("", |request| request.load("", TITLE, page))
}

fn page(request: &Request) -> Result<Page> {
    let account = request.account()?;
    let wallet = request.viewer()?;
    let any = LockChoice::default();
    let statement = wallet.statement(Whose::Holder(&account.holder, &any))?;
    vaults::deadlines::compare(request, &wallet, &statement.vaults)?;
    let underway = flow::underway(request, &statement.lost)?;
    let locks = wallet.funds().history_locks(&account.holder, &any)?;
    let events = wallet.recent_history(&locks, 0..RECENT)?;
    let body = html! {
        @if statement.frozen() > 0 {
            (notice(Tone::Bad, html! {
                (ckb(statement.frozen())) " is frozen, as its lock has been taken off the network. \
                It is not lost: anyone can install the lock again."
            }))
        }
        (get_safe::reminders::notices(request)?)
        (balance(&statement, total(&own_lock::copies(&wallet, statement.balances()))))
        @if let Some(underway) = &underway { (underway) }
        (tokens(&statement))
        section.card {
            div.heading {
                h2 { "Latest activity" }
                @if !events.is_empty() { a href="history" { "See all" } }
            }
            (history::list(wallet.network(), &events, &Names::of(&request.app, &wallet)?))
        }
    };
    let is_quiet = underway.is_none() && statement.pending == Pending::default();
    Ok(Page::new(TITLE, body).polling(if is_quiet { Poll::Watch } else { Poll::Live }))
}

fn balance(statement: &Statement, set_aside: u64) -> Markup {
    let pending = &statement.pending;
    let parts = [
        ("Coming in", pending.incoming),
        ("Going out", pending.outgoing),
        ("Change on its way back", pending.change),
        ("In the Nervos DAO", statement.in_dao()),
    ];
    html! {
        section.card.balance {
            span.muted { "Balance" }
            div #total .figure { (ckb(statement.total())) }
            dl.parts {
                div { dt { "Ready to spend" } dd { (ckb(statement.spendable())) } }
                @for (label, shannons) in parts.into_iter().filter(|it| it.1 > 0) {
                    div { dt { (label) } dd { (ckb(shannons)) } }
                }
                @if set_aside > 0 {
                    div { dt { a href=(own_lock::PATH) { "Set aside for the lock" } } dd { (ckb(set_aside)) } }
                }
            }
            div.actions {
                a.button href="pay" { "Pay" }
                a.button.quiet href="receive" { "Receive" }
            }
        }
    }
}

fn tokens(statement: &Statement) -> Markup {
    let pending = &statement.pending.tokens;
    let mut tokens = statement.tokens();
    for awaited in pending {
        if tokens.iter().all(|it| it.script != awaited.token.script) {
            tokens.push(awaited.token.clone());
        }
    }
    html! {
        @if !tokens.is_empty() {
            section.card {
                h2 { "Tokens" }
                ul.rows {
                    @for held in &tokens {
                        li {
                            div { (token(held)) }
                            div.muted {
                                @for it in pending.iter().filter(|it| it.token.script == held.script) {
                                    @if it.incoming > 0 {
                                        div { (held.with_amount(it.incoming).number()) " coming in" }
                                    }
                                    @if it.outgoing > 0 {
                                        div { (held.with_amount(it.outgoing).number()) " going out" }
                                    }
                                }
                            }
                        }
                    }
                }
                p.hint { "Each token holds some of your CKB, which is not ready to spend." }
            }
        }
    }
}
