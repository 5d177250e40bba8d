//! Asking for the old wallet, as a keystore or as a phrase, and finding its addresses.

use std::sync::Arc;

use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_node::files::SMALL_FILE;
use ckb_sphincs_wallet::NeverUsed;
use ckb_sphincs_wallet::secp::{DEFAULT_GAP, Keystore, SealedKeys, SecpRoot};
use maud::{Markup, html};

use super::{OldWallet, PATH, page, reminders};
use crate::demo::{self, Demo};
use crate::form::Form;
use crate::reply::Reply;
use crate::request::Request;
use crate::server::Routes;
use crate::view::layout;
use crate::view::parts::{Tone, notice};
use crate::{Account, lock};

const FILE: &str = "get-safe/keystore";
const PASSWORD: &str = "get-safe/password";
const PHRASE: &str = "get-safe/phrase";

/// A keystore that waits for its password, so that a wrong one does not cost the upload.
#[derive(Default)]
struct Uploaded(Option<Arc<Keystore>>);

#[derive(Clone, Copy)]
enum Given {
    Keystore,
    Phrase,
}

pub fn routes(routes: Routes) -> Routes {
    routes
        .get(FILE, |it| Ok(file_question(it, &it.form())))
        .upload(FILE, SMALL_FILE, upload)
        .post("get-safe/sample", upload_sample)
        .get(PASSWORD, |it| question(it, &it.form(), Given::Keystore))
        .post(PASSWORD, |it| open(it, Given::Keystore))
        .get(PHRASE, |it| question(it, &it.form(), Given::Phrase))
        .post(PHRASE, |it| open(it, Given::Phrase))
}

pub fn introduction(request: &Request) -> Result<Reply> {
    let account = request.account()?;
    if account.key.is_none() {
        let body = html! {
            p { "An old wallet moves to a wallet of one key. From there you can pay this one." }
            div.actions { a.button href="accounts" { "Choose another wallet" } }
        };
        return Ok(page("Get safe", body).into());
    }
    let body = html! {
        (reminders::notices(request)?)
        p {
            "Move the CKB, tokens and deposits of your Neuron or ckb-cli wallet to "
            strong { (account.name) } ". You see the whole plan first, and nothing moves until you confirm it."
        }
        @if request.app.world::<Demo>().is_some() {
            section.card {
                h2 { "Try it with the sample wallet" }
                p { "It has CKB, a token and a deposit in the Nervos DAO. Give the demo no real wallet." }
                (request.form().post("get-safe/sample", html! { button.button { "Use the sample wallet" } }))
            }
        }
        section.card {
            h2 { "What do you have of your old wallet?" }
            div.actions {
                a.button.quiet href=(FILE) { "Its keystore file" }
                a.button.quiet href=(PHRASE) { "Its 12 to 24 words" }
            }
        }
        p { a href="" { "I have no old wallet" } }
    };
    Ok(page("Get safe", body).into())
}

fn file_question(request: &Request, form: &Form) -> Reply {
    let hint =
        "In Neuron's Wallet menu, choose Backup Current Wallet. The file's name ends in .json.";
    let body = html! {
        div.card {
            (form.post_files(FILE, html! {
                (form.upload("keystore", "Keystore file").hint(hint))
                (buttons("Continue"))
            }))
        }
        p.muted { "The file is read on this computer. It is not stored, and is sent nowhere." }
        (sample(request))
    };
    page("Choose your keystore", body).into()
}

fn buttons(label: &str) -> Markup {
    html! { div.actions { button.button { (label) } a.button.quiet href=(PATH) { "Back" } } }
}

fn sample(request: &Request) -> Markup {
    html! { @if request.app.world::<Demo>().is_some() { (demo::pages::sample_wallet()) } }
}

fn upload(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let file = form.file("keystore");
    let file = file.ok_or_else(|| error!(Input, "choose a file"));
    let keystore = file.and_then(|file| {
        Keystore::parse(&file.text()?).map_err(|cause| error!(File, "this file {cause}"))
    });
    Ok(match form.check("keystore", keystore) {
        Some(keystore) => keep(request, keystore),
        None => file_question(request, &form),
    })
}

fn upload_sample(request: &Request) -> Result<Reply> {
    Ok(match request.app.world::<Demo>() {
        Some(_) => keep(request, Keystore::parse(demo::KEYSTORE)?),
        None => Reply::to(PATH),
    })
}

fn keep(request: &Request, keystore: Keystore) -> Reply {
    lock(&request.app.memory::<Uploaded>()).0 = Some(Arc::new(keystore));
    Reply::to(PASSWORD)
}

fn question(request: &Request, form: &Form, given: Given) -> Result<Reply> {
    let account = request.account()?;
    let is_demo = request.app.world::<Demo>().is_some();
    let label = format!("Passphrase of {}", account.name);
    let hint = "That of your new key. It locks the old wallet again until you confirm a move.";
    let gap_hint = format!(
        "The search ends after so many unused addresses in a row. It is {DEFAULT_GAP} unless you type another."
    );
    let (title, path) = match given {
        Given::Keystore => ("Unlock your keystore", PASSWORD),
        Given::Phrase => ("Type your old wallet's words", PHRASE),
    };
    let fields = html! {
        @match given {
            Given::Keystore => {
                @let hint = if is_demo { "The sample wallet's is “demo”." } else { "The one that Neuron asks for when you send." };
                (form.password("password", "Password of the old wallet").hint(hint))
            }
            Given::Phrase => {
                (form.secret_area("phrase", "The old wallet's phrase").hint("Its 12 to 24 words, in order."))
            }
        }
        @if account.key.as_ref().is_some_and(KeyFile::is_encrypted) {
            (form.password("passphrase", &label).hint(hint))
        }
        details open[!form.value("gap").is_empty()] {
            summary { "For experts" }
            @if matches!(given, Given::Phrase) {
                (form.password("bip39", "BIP-39 passphrase").hint("Neuron has none."))
            }
            (form.text("gap", "Gap").hint(gap_hint))
        }
        (buttons("Find my funds"))
    };
    let body = html! {
        @if is_demo { (notice(Tone::Info, html! { "Give the demo no real wallet." })) }
        div.card { (form.post(path, fields)) }
        @if matches!(given, Given::Phrase) { (sample(request)) }
    };
    Ok(page(title, body).into())
}

fn open(request: &Request, given: Given) -> Result<Reply> {
    request.work("Looking for your funds", move |request| {
        let mut form = request.form();
        request.progress("Unlocking");
        let root = match given {
            Given::Keystore => {
                let Some(keystore) = lock(&request.app.memory::<Uploaded>()).0.clone() else {
                    return Ok(Reply::to(PATH));
                };
                form.check("password", keystore.unlock(&form.secret("password")))
            }
            Given::Phrase => {
                let root = SecpRoot::from_phrase(&form.secret("phrase"), &form.secret("bip39"));
                form.check("phrase", root)
            }
        };
        if search(request, &mut form, request.account()?, root).is_none() {
            return question(request, &form, given);
        }
        lock(&request.app.memory::<Uploaded>()).0 = None;
        Ok(Reply::to(PATH))
    })
}

/// Opens the old wallet, or else leaves the reason in the form.
fn search(
    request: &Request,
    form: &mut Form,
    account: Account,
    root: Option<SecpRoot>,
) -> Option<()> {
    let file = account.key.as_ref();
    let file = form.check(
        "",
        file.ok_or_else(|| error!(Input, "choose a wallet of one key")),
    )?;
    let passphrase = file.is_encrypted().then(|| form.secret("passphrase"));
    let key = file.unlock_watched(
        passphrase.as_deref().map(String::as_str),
        &request.watcher(),
    );
    let key = form.check("passphrase", key);
    let gap = match form.value("gap") {
        "" => Ok(DEFAULT_GAP),
        typed => (typed.replace(',', "").parse()).map_err(|_| error!(Input, "type a whole number")),
    };
    let gap = form.check("gap", gap);
    let (root, key, gap) = (root?, key?, gap?);

    let wallet = form.check("", request.wallet())?;
    let keys = wallet.funds().discover(&root, gap);
    if let Some(unused) = keys.as_ref().err().and_then(|it| it.cause::<NeverUsed>()) {
        form.fail("", &never_used(unused));
    }
    let keys = form.check("", keys)?;
    let keys = form.check("", SealedKeys::new(&keys, &root, &key))?;
    OldWallet::open(request, account, keys, wallet.network().clone());
    Some(())
}

fn never_used(unused: &NeverUsed) -> String {
    format!(
        "This wallet has never been used on this network ({}). Its first address is {}. If Neuron \
         lists that address, check the network. If not, this is another wallet's phrase or file.",
        layout::network(&unused.network),
        unused.first_address
    )
}
