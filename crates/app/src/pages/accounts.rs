//! The user's keys and multisigs, and leaving the app.

use std::thread;
use std::time::Duration;

use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_node::files::{self, SMALL_FILE};
use ckb_sphincs_wallet::Holder;
use maud::{Markup, html};

use crate::Account;
use crate::folder::check_name;
use crate::form::Form;
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::server::Routes;
use crate::view::parts::{problem, submit};

const TAB: &str = "accounts";
/// The last page needs its style sheet.
const LAST_WORDS: Duration = Duration::from_secs(1);

pub fn routes(routes: Routes) -> Routes {
    routes
        .get(TAB, |request| list(request, &request.form()))
        .post("accounts/choose", choose)
        .post("accounts/rename", rename)
        .get("accounts/file", |request| Ok(file_page(&request.form())))
        .upload("accounts/file", SMALL_FILE, |request| {
            request.work("Opening the key file", add_file)
        })
        .post("quit", quit)
}

fn list(request: &Request, form: &Form) -> Result<Reply> {
    let folder = &request.app.folder;
    let accounts = folder.accounts()?;
    let chosen = request.account().ok();
    let body = html! {
        @for error in folder.damaged_accounts()? { (problem(&error)) }
        section.card {
            @if accounts.is_empty() { p { "There is no wallet here yet." } }
            ul.rows {
                @for account in &accounts {
                    (row(account, form, chosen.as_ref().is_some_and(|it| it.id == account.id)))
                }
            }
            div.actions {
                a.button href="start/key" { "Make or restore a key" }
                a.button.quiet href="accounts/file" { "Add a key file" }
                a.button.quiet href=(super::START) { "Change the network" }
            }
        }
        @if let Some(account) = &chosen {
            section.card {
                h2 { (account.name) }
                (form.post("accounts/rename", html! {
                    (form.text("name", "New name"))
                    div.actions { button.button.quiet { "Rename" } }
                }))
                @if account.key.is_some() { p.hint { a href="sheet" { "Print its backup sheet" } } }
                details {
                    summary { "Where it is kept" }
                    code.address { (files::name(&folder.file_of(&account.id)?)) }
                    p.hint { "The command line can use this file too." }
                }
            }
        }
    };
    Ok(Page::new("Wallets", body).tab(TAB).into())
}

fn row(account: &Account, form: &Form, is_chosen: bool) -> Markup {
    html! {
        li {
            div {
                strong { (account.name) }
                div.hint {
                    @match account.holder {
                        Holder::Key(_) => { "Your own key" }
                        Holder::Multisig(_) => { a href={ "shared/" (account.id) } { "Shared with others" } }
                        Holder::Vault(_) => { a href={ "vaults/" (account.id) } { "A vault" } }
                    }
                }
            }
            @if is_chosen {
                span.badge.good { "In use" }
            } @else {
                form method="post" action="accounts/choose" {
                    (form.hidden("id", &account.id))
                    button.button.quiet.small { "Use " (account.name) }
                }
            }
        }
    }
}

fn choose(request: &Request) -> Result<Reply> {
    let id = request.form.value("id");
    let folder = &request.app.folder;
    let is_here = folder.accounts()?.iter().any(|it| it.id == id);
    ensure!(is_here, Input, "that wallet is no longer here");
    folder.change_settings(|it| it.account = Some(id.into()))?;
    Ok(Reply::to(""))
}

fn rename(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let id = request.account()?.id;
    let Some(name) = form.check("name", check_name(form.value("name"))) else {
        return list(request, &form);
    };
    request.app.folder.change_settings(|it| {
        it.names.insert(id, name);
    })?;
    Ok(Reply::to(TAB))
}

fn file_page(form: &Form) -> Reply {
    let fields = html! {
        (form.upload("file", "Key file"))
        (form.password("passphrase", "Its passphrase")
            .hint("If it has none, choose one. It will guard the app's copy."))
        (form.text("name", "A name for this wallet"))
        (submit("Add the key"))
    };
    let body = html! {
        p.lead { "For a SPHINCS+ key that was made on the command line. The app keeps a copy." }
        div.card { (form.post_files("accounts/file", fields)) }
    };
    Page::new("Add a key file", body).tab(TAB).into()
}

fn add_file(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let upload = form
        .file("file")
        .ok_or_else(|| error!(Input, "choose the key file"));
    let file =
        upload.and_then(|it| KeyFile::parse(&it.text()?).map_err(|it| it.about("this file")));
    let file = form.check("file", file);
    let passphrase = form.secret("passphrase");
    let file = file.and_then(|it| form.check("passphrase", guarded(request, it, &passphrase)));
    let name = form.check("name", check_name(form.value("name")));
    let (Some(file), Some(name)) = (file, name) else {
        return Ok(file_page(&form));
    };
    request.app.folder.add_key(&name, &file)?;
    Ok(Reply::to(""))
}

/// The file under this passphrase. No address is shown for a key that its user cannot unlock.
fn guarded(request: &Request, file: KeyFile, passphrase: &str) -> Result<KeyFile> {
    KeyFile::check_passphrase(passphrase)?;
    let key = file.unlock_watched(Some(passphrase), &request.watcher())?;
    if file.is_encrypted() {
        return Ok(file.with_tree_of(&key));
    }
    Ok(KeyFile::new(&key, Some(passphrase))?.with_derivation(file.derivation()))
}

fn quit(request: &Request) -> Result<Reply> {
    let stop = request.app.stop.clone();
    thread::spawn(move || {
        thread::sleep(LAST_WORDS);
        stop.notify_one();
    });
    let body = html! {
        div.card {
            p { "You can close this tab. If a payment was on its way, the next start shows where it stands." }
        }
    };
    Ok(Page::new("The wallet is closed", body).alone().into())
}
