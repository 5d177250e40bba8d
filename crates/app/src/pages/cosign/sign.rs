//! Adding one of the app's keys' signatures to a file.

use ckb_sphincs_core::signer::Identity;
use ckb_sphincs_core::{Cause, ErrorKind, Result, ensure, error};
use maud::{Markup, html};

use super::page;
use super::state::{Shared, State};
use super::store::Store;
use crate::Account;
use crate::form::Form;
use crate::reply::Reply;
use crate::request::Request;

pub fn form(request: &Request, shared: &Shared, form: &Form) -> Result<Markup> {
    let mut keys = request.app.folder.accounts()?;
    keys.retain(|account| {
        let own = account.key.as_ref().map(|it| it.public_key());
        let mut signers = shared.signers();
        signers.any(|(key, has_signed)| !has_signed && own == Some(key))
    });
    if keys.is_empty() {
        return Ok(html! { p.muted { "The missing signatures have to come from others." } });
    }
    let is_encrypted = |it: &Account| it.key.as_ref().is_some_and(|it| it.is_encrypted());
    let label = match &keys[..] {
        [only] => format!("Passphrase of {}", only.name),
        _ => "Its passphrase".into(),
    };
    let fields = html! {
        @match &keys[..] {
            [only] => { (form.hidden("key", &only.id)) }
            _ => { (form.select("key", "Sign with", keys.iter().map(|it| (&it.id, &it.name)))) }
        }
        @if needs_consent(shared) {
            (form.checkbox("delegated", "I mean to take funds out of a vault that is not in this app")
                .hint("An heir does, for example. The technical details name each address."))
        }
        @if keys.iter().any(is_encrypted) { (form.password("passphrase", &label)) }
        button.button { "Sign" }
        p.hint { "Check the picture first. A signature cannot be taken back, and never expires." }
    };
    Ok(form.post(&format!("{}/sign", shared.path()), fields))
}

fn needs_consent(shared: &Shared) -> bool {
    let meant = shared.file.draft.check_meant();
    meant.is_err_and(|it| matches!(it.cause(), Some(Cause::DelegatedNotMeant(_))))
}

pub fn sign(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let wallet = request.wallet()?;
    let mut shared = Shared::find(request, &wallet)?;
    let done = Reply::to(shared.path());
    if shared.state != State::Open {
        return Ok(done);
    }
    let is_meant = form.is_checked("delegated");
    shared.file.draft.allow_delegated(|_| is_meant);
    if needs_consent(&shared) {
        form.fail("delegated", "Nothing was signed. To sign, tick this box.");
        return Ok(page::show(request, &form)?.into());
    }
    let capped = wallet.fees.check_cap(shared.file.draft.fee());
    let signed = capped.and_then(|()| add_signature(request, shared));
    let field = match &signed {
        Err(error) if error.kind() == ErrorKind::Passphrase => "passphrase",
        _ => "",
    };
    match form.check(field, signed) {
        Some(()) => Ok(done),
        None => Ok(page::show(request, &form)?.into()),
    }
}

/// The key is unlocked only for a file that it may sign, and only until this returns.
fn add_signature(request: &Request, mut shared: Shared) -> Result<()> {
    let mut accounts = request.app.folder.accounts()?.into_iter();
    let account = accounts.find(|it| it.id == request.form.value("key"));
    let key_file = account.and_then(|it| it.key);
    let key_file = key_file.ok_or_else(|| error!(Input, "that key is no longer here"))?;
    let draft = &mut shared.file.draft;
    draft.check_meant()?;
    let slots = draft.slots_of(&Identity::Sphincs(key_file.public_key().clone()))?;
    let is_signed = |&(group, at): &(usize, usize)| draft.groups()[group].signatures[at].is_some();
    if slots.iter().all(is_signed) {
        return Ok(());
    }
    request.progress("Unlocking the key");
    let passphrase = request.form.secret("passphrase");
    let key = key_file.unlock_watched(Some(&passphrase), &request.watcher())?;
    request.progress("Signing");
    draft.sign(&key)?;
    let store = Store::of(&request.app)?;
    ensure!(
        store.has(&shared.hash),
        Input,
        "that payment is no longer here"
    );
    store.add(&shared.file).map(drop)
}
