//! What was found in the old wallet, and the one plan for it.

use std::collections::HashSet;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::text::counted;
use ckb_sphincs_wallet::orders::{Migrate, Plan, Summary, Timing};
use ckb_sphincs_wallet::report::MigrationReport;
use ckb_sphincs_wallet::{Phase, Wallet};
use maud::{Markup, html};

use super::old_wallet::Route;
use super::{moves, page, remainder, reminders};
use crate::demo;
use crate::form::Form;
use crate::reply::Page;
use crate::request::Request;
use crate::view::parts::{Tone, ckb, date, notice, sentence, spinner, token};

pub fn show(request: &Request, wallet: &Wallet, route: &Route) -> Result<Page> {
    let order = route.everything(Timing::NearCycleEnd);
    let preview = wallet.preview(&order)?;
    if preview.earlier().is_some_and(|it| it.block.is_none()) {
        let body = html! { div.card { (spinner("Waiting for the network")) } };
        return Ok(page("Your last move is on its way", body).live());
    }
    let plan = preview.plan();
    let reviews = plan.drafts.iter().map(|it| wallet.codes().review_of(it));
    let summary = Summary::of(&reviews.collect::<Result<Vec<_>>>()?, route.to.lock());
    let place = wallet.codes().place(route.to.lock().clone())?;
    let report = MigrationReport::new(&order, plan, &summary, &place);
    let arrived = total(&wallet.holdings([route.to.lock()])?.spendable);

    let form = request.form();
    let (title, body) = if plan.drafts.is_empty() {
        reminders::note(&request.app.folder, wallet.network(), route, plan)?;
        at_rest(request, plan)
    } else {
        let body = html! {
            (found(&report, &summary, plan))
            section.card {
                h2 { "Moves now to " (route.old.account.name) }
                (moving(&summary))
            }
            (remainder::sections(plan))
            (next_step(&form, &summary, arrived))
        };
        ("Your plan", body)
    };
    let body = html! { (body) (other_choices(&form, &order, plan)) };
    Ok(page(title, body))
}

fn found(report: &MigrationReport, summary: &Summary, plan: &Plan) -> Markup {
    let parts = [
        report.moved.capacity.0,
        report.remainder.remaining.0,
        summary.fees,
    ];
    let held = parts.into_iter().fold(0, u64::saturating_add);
    let staked = total(
        plan.waiting
            .iter()
            .map(|it| &it.cell)
            .chain(&summary.claimed),
    );
    let tokens = summary.tokens.iter().chain(&plan.left_tokens);
    let tokens = HashSet::<_>::from_iter(tokens.map(|it| it.type_hash()));
    html! {
        p.found {
            "Your old wallet has " strong { (ckb(held)) }
            @if staked > 0 { ", of which " (ckb(staked)) " is in the Nervos DAO" } "."
            @if !tokens.is_empty() { " It also has " (counted(tokens.len(), "token")) "." }
        }
    }
}

pub fn moving(summary: &Summary) -> Markup {
    let row = |what: Markup, amount: Markup| html! { li { span { (what) } span { (amount) } } };
    html! {
        ul.rows {
            @if summary.plain > 0 {
                (row(html! {
                    "CKB"
                    @if !summary.claimed.is_empty() {
                        span.hint { "With your deposit, and the " (ckb(summary.earned)) " that it earned" }
                    }
                }, ckb(summary.plain)))
            }
            @for it in &summary.tokens { (row(html! { "Token" }, token(it))) }
            @if summary.in_token_cells > 0 {
                (row(html! { "CKB that holds the tokens" span.hint { "It stays yours" } }, ckb(summary.in_token_cells)))
            }
            @if !summary.whole.is_empty() {
                @let items = counted(summary.whole.len(), "item");
                (row(html! { (items) ", such as NFTs, with their CKB" }, ckb(total(&summary.whole))))
            }
            @if !summary.requested.is_empty() {
                (row(html! {
                    "A withdrawal from the Nervos DAO starts"
                    span.hint { "It stops earning, and moves in a later step" }
                }, ckb(total(&summary.requested))))
            }
            (row(html! { "Network fee" }, ckb(summary.fees)))
        }
    }
}

/// A trial comes first, until the new key holds something.
fn next_step(form: &Form, summary: &Summary, arrived: u64) -> Markup {
    let is_dao_step = !summary.claimed.is_empty() || !summary.requested.is_empty();
    let can_try = summary.plain > 0 && (arrived == 0 || !is_dao_step);
    let is_untried = can_try && arrived == 0;
    let fields = html! {
        div.actions {
            @if is_untried { a.button href=(moves::TRIAL) { "Try a small amount first" } }
            button.button.quiet[is_untried] { "Move it all" }
            @if can_try && !is_untried { a.button.quiet href=(moves::TRIAL) { "Move a small amount" } }
        }
    };
    html! {
        @if arrived > 0 && can_try {
            (notice(Tone::Good, html! {
                "Your new wallet already holds " (ckb(arrived)) ". To see that you can spend it, "
                a href="pay" { "make a payment" } " and come back."
            }))
        }
        (form.post(moves::ALL, fields))
    }
}

/// The title and the page for a wallet from which nothing can move now.
fn at_rest(request: &Request, plan: &Plan) -> (&'static str, Markup) {
    let title = match (plan.come_back(), plan.left.is_empty()) {
        (Some(_), _) => "The rest has to wait",
        (None, true) => "Nothing is left to move",
        (None, false) => "The rest cannot move",
    };
    let body = html! {
        @if let Some(day) = plan.come_back() {
            @if plan.waiting.iter().all(|it| it.next_step().is_some()) {
                (notice(Tone::Good, html! { "There is nothing more to do today." }))
            }
            section.card {
                h2 { "Come back on " (date(day)) }
                p {
                    "Open this app, choose Get safe, and give it the old wallet again. "
                    strong { "Keep its keystore or its words" } " until nothing is left in it."
                }
                div.actions {
                    a.button href=(reminders::CALENDAR) { "Add it to my calendar" }
                    (demo::pages::skip_button(request, day))
                }
            }
        } @else if plan.left.is_empty() {
            (notice(Tone::Good, html! { "All that was found in your old wallet has left it." }))
        }
        (remainder::sections(plan))
        (remainder::obstacles(plan))
        p {
            "Do not use the old addresses again. Give your " a href="receive" { "new address" }
            " to exchanges, and to everyone who pays you."
        }
        div.actions { a.button.quiet href="" { "Go to the overview" } }
    };
    (title, body)
}

fn other_choices(form: &Form, order: &Migrate, plan: &Plan) -> Markup {
    let is_deposited = plan.waiting.iter().any(|it| it.phase == Phase::Deposited);
    html! {
        @if is_deposited {
            details {
                summary { "I would rather come back only once" }
                p {
                    "You can start the withdrawal today. The deposit then stops earning at once, "
                    "and is free no sooner. It also waits longer at an address whose key is public."
                }
                (form.post(moves::ALL, html! {
                    (form.hidden("now", "yes"))
                    button.button.quiet { "Start the withdrawal now" }
                }))
            }
        }
        details {
            summary { "What was not searched" }
            p { "If you have used one of these, check it with the wallet or the site that you used." }
            ul { @for spot in order.from.blind_spots() { li { (sentence(spot)) } } }
        }
        (form.post("get-safe/close", html! { button.link { "Close the old wallet" } }))
    }
}
