//! Making a vault, or adding one from its file.

use ckb_sphincs_core::delay::Delay;
use ckb_sphincs_core::vault::Vault;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_wallet::{Cause, Holder, Wallet};
use ckb_types::packed::Script;
use maud::html;

use super::{TAB, path_of};
use crate::Account;
use crate::folder::check_name;
use crate::form::Form;
use crate::pages::{contacts, install};
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::view::parts::submit;

pub fn show(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    if !form.is_checked("delay") {
        form.set("delay", "1 year");
    }
    page(request, &form)
}

/// The chosen account, or for a vault, its owner.
fn owner(request: &Request) -> Result<Account> {
    let account = request.account()?;
    let Some(vault) = account.vault() else {
        return Ok(account);
    };
    let owner = request.app.folder.owner_of(vault)?;
    owner.ok_or_else(|| error!(Input, "first choose the wallet that is to own the vault"))
}

fn page(request: &Request, form: &Form) -> Result<Reply> {
    let owner = owner(request)?;
    let fields = html! {
        (form.text("name", "A name for this vault"))
        (form.text("heir", "Heir")
            .hint("Their own quantum-safe address, or the name of a contact or of another of your wallets.")
            .suggest(contacts::suggestions(request, &owner)?))
        (form.text("delay", "How long the heir waits")
            .hint("Such as 6 months or 2 years. You should renew the vault twice in that time."))
        (submit("Make the vault"))
    };
    let body = html! {
        p.lead {
            "Its owner is " strong { (owner.name) } ". Nothing is sent, and it costs nothing. "
            "The same owner, heir and wait give the same vault again."
        }
        div.card { (form.post("vaults/new", fields)) }
    };
    Ok(Page::new("Make a vault", body).tab(TAB).into())
}

pub fn make(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let wallet = request.wallet()?;
    let name = form.check("name", check_name(form.value("name")));
    let heir = form.check("heir", heir(request, &wallet, form.value("heir")));
    let delay = form.check("delay", form.value("delay").parse::<Delay>());
    let (Some(name), Some(heir), Some(delay)) = (name, heir, delay) else {
        return page(request, &form);
    };
    let made = (wallet.funds()).new_usual_vault(&owner(request)?.holder, heir, delay);
    if made.as_ref().is_err_and(|it| install::VAULTS.explains(it)) {
        return install::VAULTS.page(request, &form);
    }
    match form.check("heir", made) {
        Some(vault) => Ok(Reply::to(path_of(
            &request.app.folder.add_vault(&name, &vault)?,
        ))),
        None => page(request, &form),
    }
}

fn heir(request: &Request, wallet: &Wallet, text: &str) -> Result<Script> {
    ensure!(!text.is_empty(), Input, "say who the heir is");
    let address = contacts::address_for(request, wallet, text)?;
    wallet.network().parse_address(&address)
}

pub fn file_page(form: &Form) -> Reply {
    let fields = html! {
        (form.text("name", "A name for this vault"))
        (form.upload("file", "Its file")
            .hint("Add only a file that you trust. Whoever made it chose the heir."))
        (submit("Add the vault"))
    };
    let body = html! { div.card { (form.post_files("vaults/add", fields)) } };
    Page::new("Add a vault's file", body).tab(TAB).into()
}

pub fn add(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let name = form.check("name", check_name(form.value("name")));
    let vault = form.check("file", uploaded(&form, &request.wallet()?));
    let (Some(name), Some(vault)) = (name, vault) else {
        return Ok(file_page(&form));
    };
    Ok(Reply::to(path_of(
        &request.app.folder.add_vault(&name, &vault)?,
    )))
}

fn uploaded(form: &Form, wallet: &Wallet) -> Result<Vault> {
    let upload = form.file("file");
    let upload = upload.ok_or_else(|| error!(Input, "choose the file"))?;
    let vault = Vault::parse(&upload.text()?).map_err(|it| it.about("this file"))?;
    Holder::from(vault.clone()).check_network(wallet.network())?;
    if vault.is_found() {
        return Err(Cause::VaultOnlyFound.into());
    }
    Ok(vault)
}
