//! The page of a vault whose file the app has.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::delegated::OWNER_CELL;
use ckb_sphincs_core::vault::Vault;
use ckb_sphincs_wallet::{MissingCell, Role, VaultStatus, Wallet};
use maud::{Markup, html};

use super::deadlines::{self, Deadline};
use super::{TAB, find, path_of};
use crate::Account;
use crate::form::Form;
use crate::reply::Page;
use crate::request::Request;
use crate::view::parts::{Tone, address, ckb, copyable, date, notice, problem, submit};
use crate::view::{Names, layout};

pub fn page(request: &Request, form: &Form) -> Result<Page> {
    let (account, vault) = find(request)?;
    let wallet = request.viewer()?;
    let status = wallet.funds().vault_status(&vault)?;
    let owner = request.app.folder.owner_of(&vault)?;
    deadlines::update(request);
    let path = path_of(&account);
    let body = html! {
        div.screen-only {
            (time_left(&status, &path, owner.is_some(), form, request.app.world.now()))
            @for missing in wallet.funds().missing_cells(&vault)? { (needs_funds(&missing)) }
            @match &owner {
                Some(owner) => { (moves(&path, owner, form)) }
                None => { (notice(Tone::Info, html! { "Its owner's wallet is not in this app, so you can only watch it." })) }
            }
            section.card {
                h2 { "Keep it safe" }
                p {
                    "Keep its file or its sheet with your phrase, and tell your heir that there is "
                    "a vault. The heir needs only their own key."
                }
                div.actions {
                    a.button.quiet href={ (path) "/file" } { "Save its file" }
                    button.button.quiet type="button" data-print { "Print the sheet" }
                }
            }
        }
        (sheet(request, &wallet, &account, &vault)?)
        form.screen-only method="post" action="accounts/choose" {
            (form.hidden("id", &account.id))
            button.button.quiet { "Use it as a wallet" }
            p.hint { "To pay from it, see its tokens and history, or use the Nervos DAO." }
        }
    };
    Ok(Page::new(&account.name, body).tab(TAB))
}

fn time_left(status: &VaultStatus, path: &str, is_owner: bool, form: &Form, now: u64) -> Markup {
    let deadline = Deadline::of(status);
    let left = deadline.left(now);
    let share =
        deadline.opens.unwrap_or(0).saturating_sub(now) as f64 / status.delay.seconds() as f64;
    let fields = html! {
        div.actions { button.button { "Renew" } }
        p.hint { "Renewing starts the wait again, and costs only the fee." }
    };
    html! {
        section.card.balance {
            span.muted { "In the vault" }
            div.figure { (ckb(status.total())) }
            @if let (Some(left), Some(opens), Some(renew_by)) = (&left, deadline.opens, deadline.renew_by) {
                dl.parts {
                    div { dt { "Time left" } dd { (left) } }
                    div { dt { "Opens to the heir about" } dd { (date(opens)) } }
                    div { dt { "Renew it by" } dd { (date(renew_by)) } }
                }
                svg.share.time.(deadline.tone(now).class()) aria-hidden="true" {
                    rect width=(format!("{:.1}%", (100.0 * share).clamp(0.5, 100.0))) height="100%" {}
                }
            } @else if status.open_to_heir() > 0 {
                (notice(Tone::Bad, html! {
                    "The heir can take " (ckb(status.open_to_heir())) " now. Until they do, it is still the owner's."
                }))
            } @else {
                p.muted { (deadline.in_words(now)) }
            }
            @if is_owner && deadline.opens.is_some() { (form.post(&format!("{path}/renew"), fields)) }
        }
    }
}

fn needs_funds(missing: &MissingCell) -> Markup {
    let who = match missing.role {
        Role::Owner => "owner",
        Role::Heir => "heir",
    };
    let words = html! {
        "To open the vault, the " (who) " needs " (ckb(OWNER_CELL)) " at their own address, and "
        "has none there. Anyone can send it, at any time: " (address(&missing.address))
    };
    notice(Tone::Warning, words)
}

fn moves(path: &str, owner: &Account, form: &Form) -> Markup {
    let mut form = form.clone();
    if !form.is_checked("way") {
        form.set("way", "in");
    }
    let ways = [
        ("in", "Into the vault", format!("From {}", owner.name)),
        ("out", "Out of the vault", format!("To {}", owner.name)),
    ];
    let fields = html! {
        (form.radios("way", "Which way", ways))
        (form.text("amount", "Amount of CKB"))
        (form.checkbox("all", "Move everything, with tokens"))
        (submit("Review"))
    };
    html! { section.card { h2 { "Move funds" } (form.post(&format!("{path}/move"), fields)) } }
}

fn sheet(request: &Request, wallet: &Wallet, account: &Account, vault: &Vault) -> Result<Markup> {
    let names = Names::of(&request.app, wallet)?;
    let parties = [
        ("Owner", Some(vault.owner_lock())),
        ("Heir", vault.heir_lock()),
    ];
    let parties = parties
        .into_iter()
        .filter_map(|(role, lock)| Some((role, lock?)));
    Ok(html! {
        section.card.sheet {
            h2 { "CKB vault: " (account.name) }
            dl.facts {
                dt { "Network" } dd { (layout::network(vault.network())) }
                @for (role, lock) in parties {
                    dt { (role) }
                    dd {
                        @if let Some(name) = names.get(lock) { div { strong { (name) } } }
                        (address(&vault.network().address(lock)?))
                    }
                }
                dt { "The heir waits" } dd { (vault.delay().to_string()) }
                dt { "Its address" }
                dd #address {
                    @match account.receiving(wallet) {
                        Ok(receiving) => { (copyable(&receiving.place.address)) }
                        Err(refusal) => { (problem(&refusal)) }
                    }
                }
            }
            p.hint { "To get it back, restore the owner's key, and make a vault with the same heir and wait." }
        }
    })
}
