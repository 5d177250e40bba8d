//! The picture of a transaction: what leaves, who gets it, the change and the fee.

use std::cmp::Ordering;

use ckb_sphincs_core::asset::Asset;
use ckb_sphincs_core::asset::token::{Token, totals};
use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::delegated;
use ckb_sphincs_core::review::{Item, Made, Place, Review};
use ckb_sphincs_core::text::printable;
use ckb_sphincs_wallet::report::Outflow;
use maud::{Markup, html};

use super::Names;
use super::parts::{address, ckb, shorten, token, warning};

pub fn picture(review: &Review, names: &Names) -> Markup {
    let flow = Outflow::of(review);
    let whole = flow.spent.saturating_add(flow.earned);
    html! {
        @for it in review.warnings() {
            (warning(&it, review.outputs.iter().map(|made| &made.place), names))
        }
        section.card.picture {
            div.leaves {
                span.muted { "Leaves the wallet, with the fee" }
                div.figure { (amounts(flow.leaving, &flow.leaving_tokens)) }
            }
            div.source {
                div { div.role { "From" } (sources(review, names)) }
                div.sum {
                    (amounts(flow.spent, &flow.spent_tokens))
                    @if flow.earned > 0 { div.muted { "and " (ckb(flow.earned)) " earned" } }
                }
            }
            ul.branches {
                @for made in &flow.paid { (output(made, "To", names, whole)) }
                @for made in &flow.kept { (output(made, "Stays yours", names, whole)) }
                @if review.sources.iter().any(is_vault) {
                    @for source in &review.sources { (change_of(source, review, names, whole)) }
                } @else if flow.change > 0 {
                    li.change {
                        div { div.role { "Change" } "Comes back to the wallet" }
                        div.sum { (amounts(flow.change, &flow.change_tokens)) }
                        (share(flow.change, whole))
                    }
                }
                li.fee {
                    div { div.role { "Fee" } "Goes to the network" }
                    div.sum { (ckb(review.fee)) }
                }
            }
            details { summary { "Technical details" } pre { (review.to_string()) } }
        }
    }
}

fn is_vault(place: &Place) -> bool {
    delegated::args_of(&place.lock).is_some_and(|it| delegated::has_other_heir(&it))
}

/// One sum of all change would hide what moves between a vault and its owner or its heir.
fn change_of(source: &Place, review: &Review, names: &Names, whole: u64) -> Markup {
    let is_its = |item: &&Item| item.cell.output.lock() == source.lock;
    let change = review.outputs.iter().filter(|it| it.is_change);
    let change = Vec::from_iter(change.map(|it| &it.item).filter(is_its));
    let gets = total(change.iter().map(|it| &it.cell));
    let gives = total(review.inputs.iter().filter(is_its).map(|it| &it.cell));
    html! {
        @if gets > 0 {
            li.change {
                div {
                    div.role { @if is_vault(source) { "Into the vault" } @else { "Into the wallet" } }
                    strong { (names.get(&source.lock).map_or(shorten(&source.address), Into::into)) }
                }
                div.sum {
                    (amounts(gets, &totals(change.iter().map(|it| &it.asset))))
                    div.muted {
                        @match gets.cmp(&gives) {
                            Ordering::Greater => { (ckb(gets - gives)) " more than now" }
                            Ordering::Less => { (ckb(gives - gets)) " less than now" }
                            Ordering::Equal => { "as much as now" }
                        }
                    }
                }
                (share(gets, whole))
            }
        }
    }
}

fn amounts(shannons: u64, tokens: &[Token]) -> Markup {
    html! {
        @for it in tokens { div { (token(it)) } }
        div { (ckb(shannons)) }
    }
}

fn sources(review: &Review, names: &Names) -> Markup {
    let named = review.sources.iter().map(|it| names.get(&it.lock));
    let mut named = Vec::from_iter(named.flatten());
    let unnamed = review.sources.len() - named.len();
    let are_vaults =
        (review.sources.iter()).all(|it| names.get(&it.lock).is_some() || is_vault(it));
    named.sort_unstable();
    named.dedup();
    html! {
        @match &review.sources[..] {
            [only] if named.is_empty() => { code { (shorten(&only.address)) } }
            _ => {
                strong { (named.join(", ")) }
                @if unnamed > 0 {
                    @if !named.is_empty() { " and " }
                    @match (are_vaults, unnamed) {
                        (true, 1) => { "a vault" }
                        (true, _) => { (unnamed) " vaults" }
                        (false, 1) => { "1 address" }
                        (false, _) => { (unnamed) " addresses" }
                    }
                }
            }
        }
    }
}

fn output(made: &Made, role: &str, names: &Names, whole: u64) -> Markup {
    let capacity = made.item.cell.capacity();
    html! {
        li.payee {
            div {
                div.role { (role) }
                @if let Some(name) = names.get(&made.place.lock) { strong { (name) } }
            }
            div.sum {
                @match (made.top_up(), &made.item.asset) {
                    (Some(added), _) => { (token(&added)) }
                    (_, Asset::Token(it)) => {
                        div { (token(it)) }
                        div.muted { "with " (ckb(capacity)) " to hold it" }
                    }
                    (_, asset) => {
                        div { (ckb(capacity)) }
                        div.muted { (purpose(asset)) }
                    }
                }
            }
            div.wide {
                (address(&made.place.address))
                @if let Some(memo) = &made.memo { div.muted { "Note: " (printable(memo)) } }
            }
            @if made.added.is_none() { (share(capacity, whole)) }
        }
    }
}

fn purpose(asset: &Asset) -> &'static str {
    match asset {
        Asset::Plain => "",
        Asset::Deposit => "as a deposit in the Nervos DAO",
        Asset::Withdrawal { .. } => "on its way out of the Nervos DAO",
        _ => "with the data that it holds",
    }
}

/// A bar for this part of all the CKB. The smallest part can still be seen.
fn share(part: u64, whole: u64) -> Markup {
    let percent = (100.0 * part as f64 / whole.max(1) as f64).clamp(0.5, 100.0);
    html! {
        svg.share aria-hidden="true" { rect width=(format!("{percent:.1}%")) height="100%" {} }
    }
}
