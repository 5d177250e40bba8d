//! Names for the addresses that the user pays.

use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_wallet::Wallet;
use maud::html;

use crate::folder::check_name;
use crate::form::Form;
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::server::Routes;
use crate::view::parts::{address, submit};
use crate::{Account, Contact};

const TAB: &str = "contacts";

pub fn routes(routes: Routes) -> Routes {
    routes
        .get(TAB, |request| page(request, &request.form()))
        .post(TAB, |request| request.work("Checking the address", add))
        .post("contacts/remove", remove)
}

impl Contact {
    /// Whether the user means this contact by `name`, in any case and with any spaces.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        check_name(name).is_ok_and(|it| it.to_lowercase() == self.name.to_lowercase())
    }
}

fn page(request: &Request, form: &Form) -> Result<Reply> {
    let contacts = request.app.folder.settings()?.contacts;
    let fields = html! {
        (form.text("name", "Name"))
        (form.text("address", "Address"))
        (submit("Add the contact"))
    };
    let body = html! {
        @if !contacts.is_empty() {
            ul.card.rows {
                @for contact in &contacts {
                    li {
                        div { div { strong { (contact.name) } } (address(&contact.address)) }
                        div.actions {
                            a.button.quiet.small href=(payment_to(contact))
                                aria-label={ "Pay " (contact.name) } { "Pay" }
                            form method="post" action="contacts/remove" {
                                (form.hidden("name", &contact.name))
                                button.link aria-label={ "Remove " (contact.name) } { "Remove" }
                            }
                        }
                    }
                }
            }
        }
        section.card { h2 { "Add a contact" } (form.post(TAB, fields)) }
    };
    Ok(Page::new("Contacts", body).tab(TAB).into())
}

fn payment_to(contact: &Contact) -> String {
    let name = form_urlencoded::byte_serialize(contact.name.as_bytes());
    format!("pay?to={}", String::from_iter(name))
}

fn add(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let name = new_name(request, form.value("name"));
    let address = checked_address(request, form.value("address"));
    let (Some(name), Some(address)) = (form.check("name", name), form.check("address", address))
    else {
        return page(request, &form);
    };
    request.app.folder.change_settings(|settings| {
        // A double click adds it once.
        settings.contacts.retain(|it| !it.is_called(&name));
        settings.contacts.push(Contact { name, address });
        settings.contacts.sort_by_key(|it| it.name.to_lowercase());
    })?;
    Ok(Reply::to(TAB))
}

/// A review shows the name, so it must not pass for anyone else's, or for an address.
fn new_name(request: &Request, name: &str) -> Result<String> {
    let name = check_name(name)?;
    let lower = name.to_lowercase();
    let settings = request.app.folder.settings()?;
    let is_taken = settings.contacts.iter().any(|it| it.is_called(&name))
        || settings.names.values().any(|it| it.to_lowercase() == lower);
    ensure!(
        !is_taken,
        Input,
        "a contact or a wallet has this name already"
    );
    ensure!(
        !looks_like_address(&name),
        Input,
        "a name cannot start as an address does"
    );
    Ok(name)
}

/// The names that a field for an address offers: the contacts, and the wallets but this one.
pub fn suggestions(request: &Request, own: &Account) -> Result<Vec<String>> {
    let folder = &request.app.folder;
    let contacts = folder.settings()?.contacts.into_iter().map(|it| it.name);
    let others = folder.accounts()?.into_iter().filter(|it| it.id != own.id);
    Ok(contacts.chain(others.map(|it| it.name)).collect())
}

/// The address that the user means: a contact's, one of their wallets', or the text itself.
pub fn address_for(request: &Request, wallet: &Wallet, text: &str) -> Result<String> {
    let address = unwrapped(text);
    if looks_like_address(text) {
        return Ok(address);
    }
    let folder = &request.app.folder;
    let mut contacts = folder.settings()?.contacts;
    contacts.retain(|it| it.is_called(text));
    let name = check_name(text).unwrap_or_default().to_lowercase();
    let mut accounts = folder.accounts_on(wallet.network())?;
    accounts.retain(|it| it.name.to_lowercase() == name);
    match (&contacts[..], &accounts[..]) {
        ([contact], []) => Ok(contact.address.clone()),
        ([], [account]) => Ok(account.receiving(wallet)?.place.address),
        ([], []) if looks_like_address(&address) => Ok(address),
        ([], []) => Err(error!(
            Input,
            "this is no contact, no wallet and no CKB address"
        )),
        _ => Err(error!(Input, "several have this name: paste the address")),
    }
}

/// An address without the line breaks, quotes and unseen marks that a mail or a chat adds to it.
/// Its checksum shows whether the rest is right.
pub fn unwrapped(address: &str) -> String {
    address.chars().filter(|it| it.is_alphanumeric()).collect()
}

fn looks_like_address(text: &str) -> bool {
    let lower = text.to_lowercase();
    lower.starts_with("ckb1") || lower.starts_with("ckt1")
}

fn checked_address(request: &Request, address: &str) -> Result<String> {
    ensure!(!address.is_empty(), Input, "paste the contact's address");
    let wallet = request.wallet()?;
    wallet
        .network()
        .address(wallet.recipient(&unwrapped(address), false)?.lock())
}

fn remove(request: &Request) -> Result<Reply> {
    let name = request.form.value("name");
    let folder = &request.app.folder;
    folder.change_settings(|settings| settings.contacts.retain(|it| it.name != name))?;
    Ok(Reply::to(TAB))
}
