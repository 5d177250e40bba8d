//! Restoring keys from a recovery phrase, which records neither their set nor how many there are.

use std::sync::Arc;

use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_core::{Cause, ErrorKind, Result, error};
use ckb_sphincs_wallet::{Find, recommended_set};
use maud::{Markup, html};
use zeroize::Zeroizing;

use super::passphrase::{self, Key, Origin};
use super::{KEY, Step, screen, typo};
use crate::demo::Demo;
use crate::form::Form;
use crate::lock;
use crate::reply::Reply;
use crate::request::Request;
use crate::server::Routes;
use crate::view::parts::{Tone, notice, submit};

pub const PATH: &str = "start/restore";
/// Ten times a numbered phrase of 72 words.
const MAX_TEXT_LEN: usize = 10_000;

/// What the user has given.
#[derive(Clone)]
pub struct Typed {
    pub text: Zeroizing<String>,
    seed_passphrase: Zeroizing<String>,
    set: Option<ParamSet>,
}

/// A phrase whose search has failed, kept so that nobody has to type it again.
#[derive(Default)]
struct Unsearched(Option<Arc<Phrase>>);

pub fn routes(routes: Routes) -> Routes {
    routes
        .get(PATH, |request| Ok(question(request, &request.form())))
        .post(PATH, read)
        .post("start/search", search_again)
}

fn question(request: &Request, form: &Form) -> Reply {
    let hint = "All of its words, in order. Numbers, capitals and line breaks do no harm.";
    let body = html! {
        @if request.app.world::<Demo>().is_some() {
            (notice(Tone::Info, html! { "Type no real phrase into the demo." }))
        }
        div.card {
            (form.post(PATH, html! {
                (form.secret_area("phrase", "Recovery phrase").hint(hint))
                details {
                    summary { "For experts" }
                    (set_field(form))
                    (form.password("seed", "Seed passphrase").hint("Only if you gave Quantum Purse one."))
                }
                div.actions {
                    button.button { "Find my funds" }
                    a.button.quiet href=(KEY) { "Back" }
                }
            }))
        }
    };
    screen(Step::Key, "Type your recovery phrase", body)
}

fn set_field(form: &Form) -> Markup {
    let any = (String::new(), "Search for it".to_owned());
    let sets = ParamSet::all().map(|set| (set.to_string(), set.to_string()));
    let hint = "Your backup sheet names it. The slow sets that end in 24 are tried only if you \
                choose them.";
    html! { (form.select("set", "Parameter set", [any].into_iter().chain(sets)).hint(hint)) }
}

fn chosen_set(form: &Form) -> Result<Option<ParamSet>> {
    let name = Some(form.value("set")).filter(|it| !it.is_empty());
    Ok(name.map(str::parse).transpose()?)
}

fn read(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let typed = Typed {
        text: form.secret("phrase"),
        seed_passphrase: form.secret("seed"),
        set: chosen_set(&form)?,
    };
    if typed.text.len() > MAX_TEXT_LEN {
        form.fail("phrase", "That is far too long for a recovery phrase.");
        return Ok(question(request, &form));
    }
    go_on(request, typed)
}

/// Searches for the phrase's funds, or else says what is wrong with it.
pub fn go_on(request: &Request, typed: Typed) -> Result<Reply> {
    let refusal = match Phrase::parse(&typed.text) {
        Ok(phrase) if typed.seed_passphrase.is_empty() => {
            return search(request, Arc::new(phrase), typed.set);
        }
        Ok(phrase) => match phrase.with_seed_passphrase(&typed.seed_passphrase) {
            Ok(phrase) => return search(request, Arc::new(phrase), typed.set),
            Err(refusal) => refusal,
        },
        Err(_) if typo::can_be_mended(&typed.text) => return Ok(typo::ask(request, typed)),
        Err(refusal) => refusal,
    };
    let mut form = request.form();
    if let Some(Cause::SecpPhrase(words)) = refusal.cause() {
        let advice = format!(
            "This has {words} words, as a phrase of Neuron has. Go back and make a new key. \
             Neuron's phrase is asked for after that."
        );
        form.fail("phrase", &advice);
    }
    form.check::<()>("phrase", Err(refusal));
    Ok(question(request, &form))
}

fn search_again(request: &Request) -> Result<Reply> {
    let phrase = lock(&request.app.memory::<Unsearched>()).0.clone();
    match phrase {
        Some(phrase) => search(request, phrase, chosen_set(&request.form())?),
        None => Ok(Reply::to(PATH)),
    }
}

fn search(request: &Request, phrase: Arc<Phrase>, set: Option<ParamSet>) -> Result<Reply> {
    request.work("Looking for your funds", move |request| {
        let mut form = request.form();
        let found = find(request, &phrase, set);
        let is_about_set = matches!(&found, Err(it) if it.kind() == ErrorKind::Input);
        let found = form.check("", found);
        lock(&request.app.memory::<Unsearched>()).0 = found.is_none().then(|| phrase.clone());
        if let Some((keys, origin)) = found {
            return Ok(passphrase::ask_for(request, phrase, keys, origin));
        }
        let fields = html! {
            details open[is_about_set] { summary { "For experts" } (set_field(&form)) }
            (submit("Search again"))
        };
        let body = html! {
            div.card { (form.post("start/search", fields)) }
            p { a href=(PATH) { "Type another phrase" } }
        };
        Ok(screen(Step::Key, "The search did not work", body))
    })
}

fn find(request: &Request, phrase: &Phrase, set: Option<ParamSet>) -> Result<(Vec<Key>, Origin)> {
    // A name beside the words can be short for several sets, and the phrase refuses the others.
    let named = set.or(phrase.set().ok().flatten());
    let mut sets = named.map_or_else(|| phrase.sets(), |it| vec![it]);
    if named.is_none() && phrase.set().is_err() {
        sets.retain(|it| phrase.derive(*it, 0).is_ok());
    }
    let wallet = request.wallet()?;
    let finds = wallet
        .funds()
        .scan(phrase, &sets, None, &request.watcher())?;
    if finds.is_empty() {
        let usual = sets.contains(&recommended_set()).then(recommended_set);
        let set = named.or(usual).ok_or_else(|| {
            error!(
                Input,
                "the phrase has no funds on this network. To restore it anyway, choose its set"
            )
        })?;
        return Ok((vec![Key::first_of(set)], Origin::Unused));
    }
    let balances = finds.iter().flat_map(|it| &it.balances);
    let held = total(balances.flat_map(|it| it.holdings.cells()));
    let key = |find: &Find| Key {
        set: find.public_key.set(),
        account: find.account,
    };
    Ok((finds.iter().map(key).collect(), Origin::Found(held)))
}
