//! Mending one mistyped word of a phrase, so that nobody has to type all 36 again.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::phrase::{Phrase, complete};
use maud::html;
use zeroize::Zeroizing;

use super::restore::{self, Typed};
use super::{Step, screen};
use crate::form::Form;
use crate::lock;
use crate::reply::Reply;
use crate::request::Request;
use crate::server::Routes;

const PATH: &str = "start/word";

pub fn routes(routes: Routes) -> Routes {
    routes.get(PATH, show).post(PATH, mend)
}

pub fn can_be_mended(text: &str) -> bool {
    matches!(Phrase::count_words(text), 36 | 54 | 72) && with_word(text, "abandon").is_some()
}

/// The text with `word` in place of its first mistyped one. A title's words are not in the list
/// either, so it is the one whose change moves the first typo on.
fn with_word(text: &str, word: &str) -> Option<Zeroizing<String>> {
    let number = Phrase::typo(text)?.number;
    let count = Phrase::count_words(text);
    let is_mended = |it: &Zeroizing<String>| {
        Phrase::count_words(it) == count && Phrase::typo(it).is_none_or(|it| it.number > number)
    };
    let runs = text.split(|it: char| !it.is_alphabetic());
    let unknown = runs.filter(|it| !it.is_empty() && complete(&it.to_lowercase()).is_none());
    let mut changed = unknown.map(|run| {
        let start = run.as_ptr().addr() - text.as_ptr().addr();
        Zeroizing::new([&text[..start], word, &text[start + run.len()..]].concat())
    });
    changed.find(is_mended)
}

pub fn ask(request: &Request, typed: Typed) -> Reply {
    *lock(&request.app.memory()) = Some(typed);
    Reply::to(PATH)
}

fn mistyped(request: &Request) -> Option<Typed> {
    lock(&request.app.memory::<Option<Typed>>()).clone()
}

fn show(request: &Request) -> Result<Reply> {
    Ok(question(request, &request.form()))
}

fn question(request: &Request, form: &Form) -> Reply {
    let Some(typo) = mistyped(request).and_then(|it| Phrase::typo(&it.text)) else {
        return Reply::to(restore::PATH);
    };
    let label = format!("Word {}", typo.number);
    let body = html! {
        p {
            "No recovery phrase has the word that you typed there. Read it from your paper again."
            @if !typo.nearest.is_empty() {
                " It is close to: " strong translate="no" { (typo.nearest.join(", ")) } "."
            }
        }
        div.card {
            (form.post(PATH, html! {
                (form.secret_text("word", &label))
                div.actions {
                    button.button { "Continue" }
                    a.button.quiet href=(restore::PATH) { "Type it all again" }
                }
            }))
        }
    };
    screen(Step::Key, &format!("{label} is mistyped"), body)
}

fn mend(request: &Request) -> Result<Reply> {
    let Some(mut typed) = mistyped(request) else {
        return Ok(Reply::to(restore::PATH));
    };
    let mut form = request.form();
    let word = Zeroizing::new(form.value("word").to_lowercase());
    let Some(text) = complete(&word).and_then(|word| with_word(&typed.text, word)) else {
        form.fail("word", "That is not in the list of words either.");
        return Ok(question(request, &form));
    };
    *lock(&request.app.memory()) = None::<Typed>;
    typed.text = text;
    restore::go_on(request, typed)
}
