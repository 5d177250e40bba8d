//! Multisigs, which the pages call shared wallets: their list, and each one's sheet.

mod add;
mod make;
mod signers;

use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::multisig::Multisig;
use ckb_sphincs_core::{Result, error, public_key};
use ckb_sphincs_node::files::SMALL_FILE;
use ckb_sphincs_wallet::{Holder, Wallet};
use maud::{Markup, html};

pub use self::signers::Signers;
use super::cosign::TAB;
use crate::Account;
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::server::Routes;
use crate::view::layout;
use crate::view::parts::{Tone, address, copyable, notice, problem, sentence};

pub fn routes(routes: Routes) -> Routes {
    routes
        .get("shared/new", make::show)
        .post("shared/new", |it| it.work("Testing the lock", make::make))
        .get("shared/add", |request| Ok(add::page(&request.form())))
        .upload("shared/add", SMALL_FILE, |it| {
            it.work("Checking it", add::add)
        })
        .get("shared/{id}", |it| it.load(TAB, "Shared wallet", page))
        .get("shared/{id}/file", download)
}

fn path_of(account: &Account) -> String {
    format!("shared/{}", account.id)
}

fn rule(config: &Config) -> String {
    let keys = config.keys().len();
    format!("{} of {keys} must sign", config.threshold())
}

/// The shared wallets, and the public keys with which the user can join one.
pub fn sections(request: &Request, wallet: &Wallet) -> Result<Markup> {
    let accounts = request.app.folder.accounts_on(wallet.network())?;
    let keys = accounts
        .iter()
        .filter_map(|it| Some((it, it.key.as_ref()?)));
    Ok(html! {
        section.card {
            h2 { "Shared wallets" }
            ul.rows {
                @for account in &accounts {
                    @if let Holder::Multisig(multisig) = &account.holder {
                        li {
                            a href=(path_of(account)) { (account.name) }
                            span.muted { (rule(&multisig.config)) }
                        }
                    }
                }
            }
            div.actions {
                a.button href="shared/new" { "Make a shared wallet" }
                a.button.quiet href="shared/add" { "Add one that exists" }
            }
        }
        section.card {
            h2 { "Your public key" }
            p { "To join a shared wallet, send this to whoever makes it. It cannot spend anything." }
            @for (account, file) in keys {
                div.public-key {
                    strong { (account.name) }
                    @if Config::single_key_forms(file.public_key()).is_ok() {
                        (copyable(&public_key::encode(file.public_key())))
                    } @else {
                        p.muted { "This kind of key cannot join one. " a href="start/key" { "Make another key" } }
                    }
                }
            }
        }
    })
}

fn find(request: &Request) -> Result<(Account, Multisig)> {
    let account = request.app.folder.account(request.param("id"))?;
    match account.holder.clone() {
        Holder::Multisig(multisig) => Ok((account, multisig)),
        _ => Err(error!(Input, "that is not a shared wallet")),
    }
}

fn page(request: &Request) -> Result<Page> {
    let (account, multisig) = find(request)?;
    let config = &multisig.config;
    let wallet = request.viewer()?;
    let place = account.receiving(&wallet).map(|it| it.place);
    let signers = Signers::of(&request.app)?;
    let body = html! {
        div.screen-only {
            @match &place {
                Ok(place) => {
                    @for it in place.warnings() { (notice(Tone::Warning, html! { (sentence(it)) })) }
                }
                Err(refusal) => { (problem(refusal)) }
            }
            @if !config.keys().iter().any(|it| signers.is_own(it)) {
                (notice(Tone::Warning, html! {
                    "None of your keys is a signer here. You can watch this wallet, and cannot sign for it."
                }))
            }
            section.card {
                h2 { "Before you put much in it" }
                ol.steps {
                    li { "Send its file to every signer. Each adds it under Co-signing, and keeps a copy." }
                    li { "Check with each of them that they see this address, and their own key." }
                    li { "Pay in a small amount, and spend it together." }
                }
                div.actions {
                    a.button href={ (path_of(&account)) "/file" } { "Save its file" }
                    button.button.quiet type="button" data-print { "Print the sheet" }
                    form method="post" action="accounts/choose" {
                        input type="hidden" name="id" value=(account.id);
                        button.button.quiet { "Use this wallet" }
                    }
                }
            }
        }
        section.card.sheet {
            h2 { "Shared CKB wallet: " (account.name) }
            p {
                "Keep this sheet or the file with your phrase. Neither is secret, but spending "
                "needs all these keys in this order, even those that do not sign."
            }
            dl.facts {
                dt { "Network" } dd { (layout::network(&multisig.network)) }
                dt { "Rule" } dd { (rule(config)) }
                @if let Ok(place) = &place { dt { "Address" } dd #address { (copyable(&place.address)) } }
            }
            ol.steps {
                @for (at, key) in config.keys().iter().enumerate() {
                    li {
                        strong { (signers.name(key, at)) }
                        @if signers.is_own(key) { " " span.badge.good { "Yours" } }
                        @if at < config.required() { " " span.badge { "Must always sign" } }
                        div { (address(&public_key::encode(key))) }
                    }
                }
            }
        }
    };
    Ok(Page::new(&account.name, body))
}

fn download(request: &Request) -> Result<Reply> {
    let (account, multisig) = find(request)?;
    let name = format!("shared-wallet-{}.json", account.name);
    Ok(Reply::download(
        &name,
        "application/json",
        multisig.to_text()?.as_str(),
    ))
}
