//! A new recovery phrase: shown, and asked back. No key is stored before that.

use std::sync::Arc;

use ckb_sphincs_core::phrase::{Phrase, complete};
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_core::{Result, random_bytes};
use ckb_sphincs_wallet::{LockCode, recommended_set};
use maud::{Markup, html};
use zeroize::Zeroizing;

use super::passphrase::{self, Key, Origin};
use super::{KEY, Step, screen};
use crate::form::Form;
use crate::lock;
use crate::reply::Reply;
use crate::request::Request;
use crate::server::Routes;

const FIELDS: [&str; 3] = ["first", "second", "third"];

#[derive(Clone)]
struct Unproven {
    phrase: Arc<Phrase>,
    set: ParamSet,
    /// The places of the words to ask for: one in each third.
    asked: [usize; 3],
}

pub fn routes(routes: Routes) -> Routes {
    routes
        .post("start/new", make)
        .get("start/phrase", show)
        .get("start/prove", ask)
        .post("start/prove", check)
}

pub fn button(form: &Form) -> Markup {
    let usual = recommended_set();
    let has_lock = |set: &ParamSet| *set != usual && LockCode::for_set(*set).is_ok();
    let others = ParamSet::all().filter(has_lock);
    let others = others.map(|set| (set.to_string(), set.to_string()));
    let sets = [(usual.to_string(), format!("{usual} (recommended)"))];
    let hint = "Another set can need another lock to be installed. The set that ends in 24 is a \
                draft standard, and takes minutes to make a key.";
    let fields = html! {
        div.actions { button.button { "Make a new key" } }
        details {
            summary { "For experts" }
            (form.select("set", "Parameter set", sets.into_iter().chain(others)).hint(hint))
        }
    };
    form.post("start/new", fields)
}

fn unproven(request: &Request) -> Option<Unproven> {
    lock(&request.app.memory::<Option<Unproven>>()).clone()
}

fn make(request: &Request) -> Result<Reply> {
    let set = match request.form().value("set") {
        "" => recommended_set(),
        name => name.parse()?,
    };
    let phrase = Arc::new(Phrase::generate(set)?);
    let third = phrase.words().split(' ').count() / 3;
    let random = random_bytes(3)?;
    let asked = [0, 1, 2].map(|part| part * third + usize::from(random[part]) % third);
    *lock(&request.app.memory()) = Some(Unproven { phrase, set, asked });
    Ok(Reply::to("start/phrase"))
}

fn show(request: &Request) -> Result<Reply> {
    let Some(Unproven { phrase, set, .. }) = unproven(request) else {
        return Ok(Reply::to(KEY));
    };
    let words = phrase.words();
    let body = html! {
        p {
            "These words are your recovery phrase. They bring your funds back if this computer is "
            "lost, and " strong { "anyone who has them can take your funds" } ". Write them on "
            "paper, with their numbers. Take no photo, and put them in no file."
        }
        div.card {
            ol.phrase translate="no" { @for word in words.split(' ') { li { (word) } } }
            @if set != recommended_set() {
                p { "Write this above them: " code { (set.to_string()) } }
            }
        }
        div.actions { a.button href="start/prove" { "I have written them down" } }
    };
    Ok(screen(Step::Key, "Write down these words", body))
}

fn ask(request: &Request) -> Result<Reply> {
    Ok(match unproven(request) {
        Some(unproven) => question(&request.form(), &unproven),
        None => Reply::to(KEY),
    })
}

fn question(form: &Form, unproven: &Unproven) -> Reply {
    let labels = unproven.asked.map(|at| format!("Word {}", at + 1));
    let body = html! {
        p { "Read three words from your paper, and not from memory." }
        div.card {
            (form.post("start/prove", html! {
                @for (name, label) in FIELDS.iter().zip(&labels) { (form.secret_text(name, label)) }
                div.actions {
                    button.button { "Check" }
                    a.button.quiet href="start/phrase" { "Show the words again" }
                }
            }))
        }
    };
    screen(Step::Key, "Check your copy", body)
}

fn check(request: &Request) -> Result<Reply> {
    let Some(unproven) = unproven(request) else {
        return Ok(Reply::to(passphrase::PATH));
    };
    let mut form = request.form();
    let words = unproven.phrase.words();
    for (name, at) in FIELDS.into_iter().zip(unproven.asked) {
        let typed = Zeroizing::new(form.value(name).to_lowercase());
        if complete(&typed) != words.split(' ').nth(at) {
            let advice = "That is not the word. Compare your copy with the screen, and type all \
                          three again.";
            form.fail(name, advice);
        }
    }
    if form.has_errors() {
        return Ok(question(&form, &unproven));
    }
    *lock(&request.app.memory()) = None::<Unproven>;
    let keys = vec![Key::first_of(unproven.set)];
    Ok(passphrase::ask_for(
        request,
        unproven.phrase,
        keys,
        Origin::New,
    ))
}
