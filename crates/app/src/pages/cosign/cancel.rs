//! The two ways to end a payment file: for good on the network, or only on this computer.

use ckb_sphincs_core::{Result, error};
use ckb_sphincs_node::Home;
use ckb_sphincs_wallet::LockChoice;
use ckb_sphincs_wallet::payment::Which;
use maud::html;

use super::state::{Shared, State};
use super::store::{self, Store, path_of};
use super::{TAB, prepare};
use crate::form::Form;
use crate::reply::{Page, Reply};
use crate::request::Request;

const CANCELLATION: &str = "Cancellation of a payment";

pub fn page(request: &Request, form: &Form) -> Result<Page> {
    let shared = Shared::find(request, &request.wallet()?)?;
    let path = shared.path();
    let is_cancellation = shared.title == CANCELLATION;
    let body = html! {
        p.lead { (shared.title) ": " (shared.summary()) "." }
        @if !is_cancellation {
            section.card {
                h2 { "Cancel it for good" }
                p {
                    "This moves its funds back to the same wallet, so that no copy of the file can "
                    "ever be sent. It needs as many signatures as a payment, and a small fee."
                }
                @if shared.is_recorded && shared.payer.is_some() {
                    (form.post(&format!("{path}/cancel"), html! { button.button { "Prepare the cancellation" } }))
                } @else {
                    p.muted { "Ask whoever prepared the payment to do this." }
                }
            }
        }
        section.card {
            h2 { "Only remove it here" }
            p {
                "This frees its funds for other payments, and is enough if you have given the file "
                "to nobody. " strong { "Any other copy can still be signed and sent." }
            }
            (form.post(&format!("{path}/remove"), html! { button.button.quiet { "Remove it" } }))
        }
        a href=(path) { "Go back" }
    };
    Ok(Page::new("Cancel or remove", body).tab(TAB))
}

pub fn cancel(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    match form.check("", prepare_cancellation(request)) {
        Some(path) => Ok(Reply::to(path)),
        None => Ok(page(request, &form)?.into()),
    }
}

/// Returns the path of the page to go on at.
fn prepare_cancellation(request: &Request) -> Result<String> {
    let wallet = prepare::wallet(request)?;
    let store = Store::of(&request.app)?;
    let mut shared = Shared::find(request, &wallet)?;
    let earlier = shared.label.cancelled_by.as_ref();
    if let Some(earlier) = earlier.filter(|it| store.has(it)) {
        return Ok(path_of(earlier));
    }
    if !matches!(shared.state, State::Open | State::Cancelling) {
        return Ok(shared.path());
    }
    let payer = shared.payer.as_ref();
    let payer = payer.ok_or_else(|| error!(Input, "the wallet that pays is not in this app"))?;
    let from = wallet.sources(&payer.holder, &LockChoice::default())?;
    let which = Which::Transaction(shared.hash.clone());
    let build = wallet.payments().begin_cancellation_file(&which, &from)?;
    if build.earlier().is_some() {
        return Ok(shared.path());
    }
    let hash = prepare::write(&store, build, CANCELLATION)?;
    shared.label.cancelled_by = Some(hash.clone());
    store.set_label(&shared.hash, &shared.label)?;
    Ok(path_of(&hash))
}

pub fn remove(request: &Request) -> Result<Reply> {
    let hash = store::hash_in(request)?;
    let records = Home::new(request.app.world.home());
    ckb_sphincs_wallet::abandon(&records, request.wallet()?.network(), &hash)?;
    Store::of(&request.app)?.remove(&hash)?;
    Ok(Reply::to(TAB))
}
