//! Vaults: those whose files the app has, and those that the chain has for the chosen account.

pub mod deadlines;
mod found;
mod make;
mod moves;
mod one;

use ckb_sphincs_core::vault::{self, Vault};
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_node::files::SMALL_FILE;
use ckb_sphincs_wallet::{Role, VaultStatus};
use maud::html;

use self::deadlines::Deadline;
use crate::Account;
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::server::Routes;
use crate::view::parts::ckb;

const TAB: &str = "vaults";
const TITLE: &str = "Vaults";
const PLANNING: &str = "Planning";

pub fn routes(routes: Routes) -> Routes {
    routes
        .get(TAB, |it| it.load(TAB, TITLE, list))
        .get("vaults/new", make::show)
        .post("vaults/new", |it| it.work("Testing the locks", make::make))
        .get("vaults/add", |request| Ok(make::file_page(&request.form())))
        .upload("vaults/add", SMALL_FILE, |it| {
            it.work("Checking it", make::add)
        })
        .post("vaults/claim", |it| it.work(PLANNING, found::claim))
        .post("vaults/empty", |it| it.work(PLANNING, found::empty))
        .get("vaults/{id}", |request| {
            request.load(TAB, "Vault", |it| one::page(it, &it.form()))
        })
        .get("vaults/{id}/file", download)
        .post("vaults/{id}/renew", |it| it.work(PLANNING, moves::renew))
        .post("vaults/{id}/move", |it| it.work(PLANNING, moves::transfer))
}

fn path_of(account: &Account) -> String {
    format!("vaults/{}", account.id)
}

/// The one that the path names.
fn find(request: &Request) -> Result<(Account, Vault)> {
    let account = request.app.folder.account(request.param("id"))?;
    let vault = account.vault().cloned();
    Ok((
        account,
        vault.ok_or_else(|| error!(Input, "that is not a vault"))?,
    ))
}

fn list(request: &Request) -> Result<Page> {
    let wallet = request.viewer()?;
    let now = request.app.world.now();
    let mut stored = Vec::new();
    for account in request.app.folder.accounts_on(wallet.network())? {
        if let Some(vault) = account.vault() {
            let status = wallet.funds().vault_status(vault)?;
            stored.push((vault::id_of(vault.lock()), account, status));
        }
    }
    let is_stored = |it: &VaultStatus| stored.iter().any(|(id, ..)| *id == it.id);
    let found = deadlines::search(request, &wallet)?.into_iter();
    let (inherited, mut owned): (Vec<_>, Vec<_>) =
        found.partition(|it| it.role == Some(Role::Heir));
    owned.retain(|it| !is_stored(it));

    let body = html! {
        p.lead {
            "You can always spend from your vault. If it lies untouched for a time that you choose, "
            "your heir can too. So your funds outlive you, or the loss of your phrase."
        }
        (found::inherited(&inherited, &request.form(), now))
        (found::owned(&owned, &request.form(), now))
        section.card {
            h2 { "Your vaults" }
            @if stored.is_empty() { p.muted { "There is none in this app yet." } }
            ul.rows {
                @for (_, account, status) in &stored {
                    li {
                        div {
                            a href=(path_of(account)) { (account.name) }
                            span.hint { (Deadline::of(status).in_words(now)) }
                        }
                        div.sum { (ckb(status.total())) }
                    }
                }
            }
            div.actions {
                a.button href="vaults/new" { "Make a vault" }
                a.button.quiet href="vaults/add" { "Add a vault's file" }
            }
        }
    };
    Ok(Page::new(TITLE, body))
}

fn download(request: &Request) -> Result<Reply> {
    let (account, vault) = find(request)?;
    let name = format!("vault-{}.json", account.name);
    Ok(Reply::download(
        &name,
        "application/json",
        vault.to_text()?.as_str(),
    ))
}
