//! Payments that travel between their signers as files. The files are those of the command line.

mod cancel;
mod page;
mod prepare;
mod send;
mod sign;
mod state;
mod store;

use ckb_sphincs_core::tx_file::{MAX_FILE_LEN, TxFile};
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_wallet::Wallet;
use maud::{Markup, html};

pub use self::prepare::prepare;
use self::state::{Shared, State};
use self::store::{Store, path_of};
use super::shared;
use crate::form::Form;
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::server::Routes;
use crate::view::parts::{problem, submit};

pub const TAB: &str = "cosign";
const TITLE: &str = "Co-signing";
const OPENING: &str = "Checking the file";

pub fn routes(routes: Routes) -> Routes {
    routes
        .get(TAB, |request| {
            request.load(TAB, TITLE, |it| list(it, &it.form()))
        })
        .upload(TAB, MAX_FILE_LEN, |it| it.work(OPENING, open))
        .get("cosign/{hash}", |request| {
            request.load(TAB, "Payment", |it| page::show(it, &it.form()))
        })
        .upload("cosign/{hash}", MAX_FILE_LEN, |it| it.work(OPENING, merge))
        .get("cosign/{hash}/file", download)
        .post("cosign/{hash}/sign", |it| it.work("Signing", sign::sign))
        .post("cosign/{hash}/send", |it| it.work(OPENING, send::send))
        .get("cosign/{hash}/cancel", |request| {
            request.load(TAB, "Cancel", |it| cancel::page(it, &it.form()))
        })
        .post("cosign/{hash}/cancel", |request| {
            request.work("Planning the cancellation", cancel::cancel)
        })
        .post("cosign/{hash}/remove", |it| {
            it.work("Removing it", cancel::remove)
        })
}

fn list(request: &Request, form: &Form) -> Result<Page> {
    let wallet = request.wallet()?;
    let store = Store::of(&request.app)?;
    let mut rows = Vec::new();
    for hash in store.hashes()? {
        let shared = match store.load(&hash) {
            Ok(file) if file.network != *wallet.network() => continue,
            loaded => loaded.and_then(|file| Shared::of(request, &wallet, file)),
        };
        rows.push(match shared {
            Ok(shared) => (shared.state != State::Open, row(&shared)),
            Err(error) => (true, html! { li { (problem(&error)) } }),
        });
    }
    rows.sort_by_key(|(is_over, _)| *is_over);
    let fields = html! {
        (form.upload("file", "Payment file from a co-signer")
            .hint("You see what it does before you sign. Copies of one payment are merged."))
        (submit("Open the file"))
    };
    let body = html! {
        p.lead {
            "A shared wallet, or multisig, has several keys, and a payment needs some of them. "
            "It goes from signer to signer as a file, by email or in any other way."
        }
        section.card {
            h2 { "Payments" }
            @if !rows.is_empty() { ul.rows.above { @for (_, row) in &rows { (row) } } }
            (form.post_files(TAB, fields))
        }
        (shared::sections(request, &wallet)?)
    };
    Ok(Page::new(TITLE, body).tab(TAB))
}

fn row(shared: &Shared) -> Markup {
    let (tone, words) = shared.headline();
    html! {
        li {
            div { a href=(shared.path()) { (shared.title) } span.hint { (shared.summary()) } }
            span.badge.(tone.class()) { (words) }
        }
    }
}

/// The file of a form, once it has passed all that is checked before a signer sees it.
fn uploaded(form: &Form, wallet: &Wallet) -> Result<TxFile> {
    let upload = form.file("file");
    let upload = upload.ok_or_else(|| error!(Input, "choose the file"))?;
    let file = TxFile::parse(&upload.text()?).map_err(|it| it.about("this file"))?;
    check(&file, wallet)?;
    Ok(file)
}

fn check(file: &TxFile, wallet: &Wallet) -> Result<()> {
    let is_ours = file.network == *wallet.network();
    ensure!(is_ours, Input, "this payment is for another network");
    file.check_locks(wallet.registry())
}

fn open(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let store = Store::of(&request.app)?;
    let added = uploaded(&form, &request.wallet()?).and_then(|file| store.add(&file));
    match form.check("file", added) {
        Some(hash) => Ok(Reply::to(path_of(&hash))),
        None => Ok(list(request, &form)?.into()),
    }
}

fn merge(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let store = Store::of(&request.app)?;
    let meant = store::hash_in(request)?;
    let added = uploaded(&form, &request.wallet()?).and_then(|file| {
        let is_copy = store::hash_of(&file) == meant;
        ensure!(is_copy, Input, "this file holds another payment");
        store.add(&file)
    });
    match form.check("file", added) {
        Some(hash) => Ok(Reply::to(path_of(&hash))),
        None => Ok(page::show(request, &form)?.into()),
    }
}

fn download(request: &Request) -> Result<Reply> {
    let hash = store::hash_in(request)?;
    let file = Store::of(&request.app)?.load(&hash)?;
    let signatures = file.draft.groups()[0].signatures.iter().flatten().count();
    let name = format!(
        "payment-{}-signed-by-{signatures}.json",
        &hash.to_string()[..8]
    );
    Ok(Reply::download(
        &name,
        "application/json",
        file.to_text()?.as_str(),
    ))
}
