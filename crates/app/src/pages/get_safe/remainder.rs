//! What a plan leaves in the old wallet: what waits and until when, and what stays and why.

use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_core::text::{counted, out_point_to_text};
use ckb_sphincs_wallet::orders::{Note, Plan};
use ckb_sphincs_wallet::{Phase, Reason, Stake};
use maud::{Markup, html};

use crate::view::parts::{Tone, ckb, date, notice, sentence, token};

/// A wallet can have thousands of deposits, or of things that strangers have sent it.
const MAX_ROWS: usize = 20;

pub fn sections(plan: &Plan) -> Markup {
    html! { (waiting(plan)) (staying(plan)) (minting(plan)) }
}

/// What a review says of the plan's warnings. Most are about publishing the old keys.
pub fn notes(plan: &Plan) -> Markup {
    let cheques = plan.notes.iter().filter_map(|note| match note {
        Note::TakesBack(cheques) => Some(counted(cheques.len(), "cheque")),
        _ => None,
    });
    let words = html! {
        @for it in cheques { p { "This takes back " (it) " that you sent and nobody has claimed." } }
        "Anyone can see that the old and the new address have one owner. Spending also shows the "
        "old addresses' keys to a future quantum computer, so leave nothing there for long, and do not use "
        "them again."
        @if !plan.notes.is_empty() {
            details { summary { "Details" } @for note in &plan.notes { p { (sentence(note)) } } }
        }
    };
    html! { @if !plan.drafts.is_empty() { (notice(Tone::Info, words)) } }
}

/// The library's own words for what holds a plan up, where no review will show them.
pub fn obstacles(plan: &Plan) -> Markup {
    html! {
        @for note in plan.notes.iter().filter(|it| !matches!(it, Note::KeepsEarning(_))) {
            (notice(Tone::Warning, html! { (sentence(note)) }))
        }
    }
}

fn row(amount: u64, words: Markup) -> Markup {
    html! { li { span { (words) } span { (ckb(amount)) } } }
}

fn list(rows: &[Markup]) -> Markup {
    html! {
        ul.rows { @for row in rows.iter().take(MAX_ROWS) { (row) } }
        @if rows.len() > MAX_ROWS { p.muted { "And " (rows.len() - MAX_ROWS) " more." } }
    }
}

fn waiting(plan: &Plan) -> Markup {
    let stakes = plan.waiting.iter();
    let mut rows =
        Vec::from_iter(stakes.map(|it| (it.next_step(), row(it.cell.capacity(), stake(it)))));
    for (cell, reason) in &plan.left {
        if let Some(due) = reason.due() {
            let words = html! { "A payment with a lock time" span.hint { "Come back from " (date(due.about)) "." } };
            rows.push((Some(due.about), row(cell.capacity(), words)));
        }
    }
    rows.sort_by_key(|(date, _)| *date);
    let mut rows = Vec::from_iter(rows.into_iter().map(|(_, row)| row));
    let kept = plan.left.iter().filter(|it| it.1 == Reason::KeptBack);
    if let kept @ 1.. = total(kept.map(|(cell, _)| cell)) {
        let words = html! { "Kept back to pay for the later steps" span.hint { "What is left of it moves then." } };
        rows.push(row(kept, words));
    }
    html! { @if !rows.is_empty() { section.card { h2 { "Has to wait" } (list(&rows)) } } }
}

fn stake(stake: &Stake) -> Markup {
    let [from, until] = stake.request_times().map(date);
    html! {
        "Deposit in the Nervos DAO"
        span.hint {
            @match stake.phase {
                Phase::Deposited => {
                    "It goes on earning. Come back between " (from) " and " (until)
                    " to start its withdrawal, and once more after that to collect it. If you "
                    "miss those days, it waits 30 more."
                }
                Phase::Requested => {
                    "It is being withdrawn. Come back from " (date(stake.cycle_ends)) " to collect it."
                }
                Phase::Claimable => { "It is free, and something else holds it up." }
            }
        }
    }
}

fn staying(plan: &Plan) -> Markup {
    let waits =
        |reason: Reason| matches!(reason, Reason::Dao | Reason::KeptBack | Reason::NotDue(_));
    let explained = |(cell, reason): &(Cell, Reason)| {
        let refusal = plan.aftermath.refusals.get(&cell.out_point).cloned();
        let words = html! {
            (in_plain_words(*reason))
            details {
                summary { "Details" }
                p { (sentence(refusal.unwrap_or_else(|| reason.to_string()))) }
                code.address { (out_point_to_text(&cell.out_point)) }
            }
        };
        row(cell.capacity(), words)
    };
    let rows = Vec::from_iter(plan.left.iter().filter(|it| !waits(it.1)).map(explained));
    html! {
        @if !rows.is_empty() { section.card { h2 { "Stays in the old wallet" } (list(&rows)) } }
        @for it in plan.left_tokens.iter().take(MAX_ROWS) {
            p { "What does not move now includes " (token(it)) "." }
        }
    }
}

fn in_plain_words(reason: Reason) -> &'static str {
    match reason {
        Reason::Immature => "A mining reward that is too new. It can move within a day.",
        Reason::BeingSpent | Reason::Reserved => "Part of a payment that is not through yet.",
        Reason::TooSmall => {
            "Too little to move by itself. Send the old wallet 100 CKB, and it can."
        }
        Reason::BadArgs | Reason::Unclaimable => "Nobody can spend this.",
        Reason::Code => "A program that others may rely on. Only the command line moves it.",
        _ => {
            "Something that this app cannot move. Send it to your new address with the site that it came from."
        }
    }
}

fn minting(plan: &Plan) -> Markup {
    html! {
        @for it in plan.aftermath.mintable.iter().take(MAX_ROWS) {
            (notice(Tone::Warning, html! {
                "The old wallet can issue more of the token "
                code.address { (format!("{:#x}", it.token.type_hash())) }
                ". That right cannot move, so keep its keystore or its words safe."
            }))
        }
    }
}
