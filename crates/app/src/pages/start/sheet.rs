//! The sheet to print and keep with a recovery phrase. Nothing here unlocks a key.

use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::{Result, error, public_key};
use ckb_sphincs_wallet::{Holder, LockChoice};
use maud::{Markup, html};

use super::{Step, screen_page};
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::server::Routes;
use crate::view::layout;
use crate::view::parts::{address, date};

const TITLE: &str = "Print your backup sheet";

pub fn routes(routes: Routes) -> Routes {
    routes.get("start/sheet", first_time).get("sheet", later)
}

fn first_time(request: &Request) -> Result<Reply> {
    request.load("accounts", TITLE, |request| {
        let next = html! { a.button.quiet href="get-safe" { "Continue" } };
        Ok(screen_page(Step::Backup, TITLE, sheet(request, next)?))
    })
}

fn later(request: &Request) -> Result<Reply> {
    request.load("accounts", TITLE, |request| {
        Ok(Page::new(TITLE, sheet(request, html! {})?))
    })
}

fn sheet(request: &Request, next: Markup) -> Result<Markup> {
    let account = request.account()?;
    let file = account.key.as_ref();
    let file = file.ok_or_else(|| error!(Input, "this sheet is for a wallet of one key"))?;
    // The phrase restores the key without them, so a node that is down costs only the addresses.
    let places = addresses(request, &account.holder).ok();
    Ok(html! {
        p.screen-only {
            "Keep it with your recovery phrase. It holds no secret, but it shows which funds are "
            "yours. It tells you, or your heirs, what the words are for."
        }
        section.card.sheet {
            h2 { "CKB backup sheet: " (account.name) }
            dl.facts {
                dt { "Printed" } dd { (date(request.app.world.now())) }
                @if let Some((network, addresses)) = &places {
                    dt { "Network" } dd { (network) }
                    @for it in addresses { dt { "Address" } dd { (address(it)) } }
                }
                (key_facts(file))
            }
            h3 { "To get the funds back" }
            ol {
                li { "Download " code { "ckb-sphincs-tools" } ", and open it." }
                li { "Choose the network, and then " strong { "Restore from a phrase" } "." }
                li { "Type the words. The app finds the funds by itself." }
                @if file.public_key().set().is_limited_use() {
                    li { "With this key, also choose the parameter set under “For experts”." }
                }
            }
        }
        div.actions { button.button type="button" data-print { "Print" } (next) }
    })
}

fn key_facts(file: &KeyFile) -> Markup {
    let key = file.public_key();
    html! {
        dt { "Parameter set" } dd { (key.set().to_string()) }
        dt { "Account" }
        dd {
            @match file.derivation() {
                Some(it) => {
                    (it.account) @if it.seed_passphrase { ", with a seed passphrase" }
                }
                None => { "Not recorded. If this key has no phrase, keep a copy of its file." }
            }
        }
        dt { "Public key" } dd { (address(&public_key::encode(key))) }
    }
}

/// The network's name, and the addresses that have been used or that the app gives out.
fn addresses(request: &Request, holder: &Holder) -> Result<(&'static str, Vec<String>)> {
    let wallet = request.wallet()?;
    let mut locks = wallet.funds().used_locks(holder, &LockChoice::default())?;
    if let Ok(receiving) = wallet.funds().usual_receiving(holder) {
        let usual = receiving.place.lock;
        locks.retain(|it| *it != usual);
        locks.insert(0, usual);
    }
    let mut addresses = Vec::new();
    for lock in locks {
        let place = wallet.codes().place(lock)?;
        if holder.check_may_show(&place, wallet.registry()).is_ok() {
            addresses.push(place.address);
        }
    }
    Ok((layout::network(wallet.network()), addresses))
}
