//! The last question for a new or restored key: the passphrase under which it is stored.

use std::sync::Arc;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_node::key_files;
use maud::{Markup, html};

use super::{KEY, Step, screen};
use crate::form::Form;
use crate::reply::Reply;
use crate::request::Request;
use crate::server::Routes;
use crate::view::parts::{Tone, ckb, notice, submit};
use crate::{Account, Demo, lock};

pub const PATH: &str = "start/passphrase";
const NAME: &str = "My wallet";

/// One key of a phrase.
#[derive(Clone, Copy)]
pub struct Key {
    pub set: ParamSet,
    pub account: u32,
}

#[derive(Clone, Copy)]
pub enum Origin {
    New,
    /// Restored, with so many shannons under its keys.
    Found(u64),
    /// Restored, and never used on this network.
    Unused,
}

#[derive(Clone)]
struct Unstored {
    phrase: Arc<Phrase>,
    keys: Vec<Key>,
    origin: Origin,
}

impl Key {
    pub fn first_of(set: ParamSet) -> Self {
        Self { set, account: 0 }
    }
}

pub fn routes(routes: Routes) -> Routes {
    routes.get(PATH, show).post(PATH, store)
}

pub fn ask_for(request: &Request, phrase: Arc<Phrase>, keys: Vec<Key>, origin: Origin) -> Reply {
    *lock(&request.app.memory()) = Some(Unstored {
        phrase,
        keys,
        origin,
    });
    Reply::to(PATH)
}

fn unstored(request: &Request) -> Option<Unstored> {
    lock(&request.app.memory::<Option<Unstored>>()).clone()
}

/// For a reload or the back button, once the key is stored.
fn afterwards(request: &Request) -> Reply {
    Reply::to(if request.account().is_ok() { "" } else { KEY })
}

fn show(request: &Request) -> Result<Reply> {
    Ok(match unstored(request) {
        Some(unstored) => question(&request.form(), &unstored),
        None => afterwards(request),
    })
}

fn question(form: &Form, unstored: &Unstored) -> Reply {
    let hint = "Take five or more random words, and not those of your recovery phrase.";
    let body = html! {
        (outcome(unstored))
        p {
            "The passphrase locks your key on this computer, and you type it to confirm each "
            "payment. If you forget it, restore the key from your recovery phrase."
        }
        div.card {
            (form.post(PATH, html! {
                (form.password("passphrase", "Passphrase").hint(hint))
                (form.password("again", "The same again"))
                (submit("Save the key"))
            }))
        }
    };
    screen(Step::Key, "Choose a passphrase", body)
}

fn outcome(unstored: &Unstored) -> Markup {
    match unstored.origin {
        Origin::New => notice(Tone::Good, html! { "Those three words are right." }),
        Origin::Found(held) => {
            let keys = unstored.keys.len();
            let words = html! {
                "Found " (ckb(held))
                @if keys > 1 { " under " (keys) " keys. Each becomes a wallet here" } "."
            };
            notice(Tone::Good, words)
        }
        Origin::Unused => {
            let words = html! {
                "The phrase is valid, and has never had funds of its own on this network. If you "
                "expected some, check the network, and "
                a href="start/restore" { "the options for experts" } "."
            };
            notice(Tone::Warning, words)
        }
    }
}

fn store(request: &Request) -> Result<Reply> {
    let Some(unstored) = unstored(request) else {
        return Ok(afterwards(request));
    };
    let mut form = request.form();
    let passphrase = form.secret("passphrase");
    form.check("passphrase", KeyFile::check_passphrase(&passphrase));
    if key_files::is_weak(&passphrase) && request.app.world::<Demo>().is_none() {
        let advice = "Whoever copied your key's file could soon guess this. Take a longer one.";
        form.fail("passphrase", advice);
    }
    if form.secret("again") != passphrase {
        form.fail("again", "The two differ. Type both again.");
    }
    if form.has_errors() {
        return Ok(question(&form, &unstored));
    }
    request.work("Saving your key", move |request| {
        let Unstored { phrase, keys, .. } = &unstored;
        let folder = &request.app.folder;
        let mut first = None;
        for &Key { set, account } in keys {
            let key = phrase.derive_watched(set, account, &request.watcher())?;
            let file = KeyFile::new(&key, Some(&passphrase))?;
            let file = file.with_derivation(Some(phrase.derivation(account)));
            let stored = folder.add_key(&name_for(&file, &folder.accounts()?), &file)?;
            first.get_or_insert(stored.id);
        }
        folder.change_settings(|it| it.account = first)?;
        *lock(&request.app.memory()) = None::<Unstored>;
        Ok(Reply::to(match unstored.origin {
            Origin::New => "start/sheet",
            Origin::Found(_) | Origin::Unused => "",
        }))
    })
}

/// A key that is restored over itself keeps its name.
fn name_for(file: &KeyFile, accounts: &[Account]) -> String {
    let is_same = |it: &KeyFile| it.public_key() == file.public_key();
    if let Some(account) = accounts.iter().find(|it| it.key.iter().any(is_same)) {
        return account.name.clone();
    }
    let numbered = (2..=accounts.len() + 1).map(|number| format!("{NAME} {number}"));
    let mut names = [NAME.to_owned()].into_iter().chain(numbered);
    let free = names.find(|name| accounts.iter().all(|it| it.name != *name));
    free.expect("there are more names than accounts")
}
