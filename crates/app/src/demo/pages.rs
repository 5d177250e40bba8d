//! The pages that only the demo has.

use ckb_sphincs_core::amount::SHANNONS_PER_CKB;
use ckb_sphincs_core::{Result, ensure, error};
use maud::{Markup, html};

use super::{Demo, KEYSTORE, PASSWORD, PHRASE, SAMPLE_KEY_CKB, SAMPLE_KEY_TOKENS};
use crate::form::Form;
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::server::Routes;
use crate::view::parts::{ckb, submit};

const SECONDS_PER_DAY: u64 = 24 * 3600;
const MAX_DAYS: u64 = 3650;

pub fn routes(routes: Routes) -> Routes {
    routes
        .get("demo", show)
        .get("demo/keystore", keystore)
        .post("demo/key", add_key)
        .post("demo/remove-locks", remove_locks)
        .post("demo/install-locks", install_locks)
        .post("demo/skip", skip)
        .post("demo/skip-to", skip_to)
}

fn demo(request: &Request) -> Result<&Demo> {
    let demo = request.app.world();
    demo.ok_or_else(|| error!(Input, "only the demo can do that"))
}

fn show(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    form.set("days", "30");
    page(request, &form)
}

fn page(request: &Request, form: &Form) -> Result<Reply> {
    let demo = demo(request)?;
    let body = html! {
        p {
            "The demo has a network of its own, inside this program. It leaves your real wallets "
            "alone, and forgets everything when you quit."
        }
        section.card {
            h2 { "Skip time" }
            (form.post("demo/skip", html! {
                (form.text("days", "Days").hint("A deposit in the Nervos DAO runs for 30 days at a time."))
                (submit("Skip"))
            }))
        }
        (shortcuts(request, demo, form))
        (sample_wallet())
    };
    Ok(Page::new("The demo", body).into())
}

/// What the demo can do in the place of a user's first steps, or of other people.
pub fn shortcuts(request: &Request, demo: &Demo, form: &Form) -> Markup {
    let button = |path, label| form.post(path, html! { button.button.quiet { (label) } });
    html! {
        @if !demo.has_locks() {
            section.card {
                h2 { "This network began without the locks" }
                p { "Get safe shows your choices. If you choose to wait, the demo can play the other person." }
                (button("demo/install-locks", "Let someone else install them"))
            }
        } @else {
            (sample_key(form))
            @if request.account().is_err() {
                section.card {
                    h2 { "Be the first on a network" }
                    p { "Someone has to install the lock, and pay for that. The sample wallet gets enough to try it." }
                    (button("demo/remove-locks", "Start without the locks"))
                }
            }
        }
    }
}

fn sample_key(form: &Form) -> Markup {
    html! {
        section.card {
            h2 { "Just look around" }
            p {
                "A sample key has " (ckb(SAMPLE_KEY_CKB * SHANNONS_PER_CKB)) " and "
                (SAMPLE_KEY_TOKENS) " DEMO. Its passphrase is " code { (PASSWORD) } "."
            }
            (form.post("demo/key", html! { button.button.quiet { "Add a sample key" } }))
        }
    }
}

pub fn sample_wallet() -> Markup {
    html! {
        section.card {
            h2 { "The sample Neuron wallet" }
            p { "It has CKB, a token and a deposit in the Nervos DAO. Never send real funds to it." }
            dl.facts {
                dt { "Keystore" }
                dd { a href="demo/keystore" { "Save the file" } ". Its password is " code { (PASSWORD) } "." }
                dt { "Phrase" }
                dd { code #sample-phrase { (PHRASE) } }
            }
        }
    }
}

/// For a page of Get safe that says to come back.
pub fn skip_button(request: &Request, date: u64) -> Markup {
    let form = request.form();
    html! {
        @if demo(request).is_ok() {
            (form.post("demo/skip-to", html! {
                (form.hidden("date", &date.to_string()))
                button.button.quiet { "Skip to that date" }
            }))
        }
    }
}

fn keystore(request: &Request) -> Result<Reply> {
    demo(request)?;
    let name = "sample-neuron-wallet.json";
    Ok(Reply::download(name, "application/json", KEYSTORE))
}

fn add_key(request: &Request) -> Result<Reply> {
    request.work("Making a sample key", |request| {
        demo(request)?.add_sample_key(&request.app)?;
        Ok(Reply::to(""))
    })
}

fn remove_locks(request: &Request) -> Result<Reply> {
    let demo = demo(request)?;
    let is_unused = request.app.folder.accounts()?.is_empty();
    ensure!(
        is_unused,
        Refused,
        "this demo has a wallet already: start it again first"
    );
    demo.remove_locks();
    Ok(Reply::to(""))
}

fn install_locks(request: &Request) -> Result<Reply> {
    demo(request)?.install_locks();
    Ok(Reply::to(""))
}

fn skip(request: &Request) -> Result<Reply> {
    let demo = demo(request)?;
    let mut form = request.form();
    let typed = form.value("days").to_lowercase().replace(',', "");
    let number = typed.trim_end_matches("days").trim_end_matches("day");
    let days = number.trim().parse::<u64>().ok();
    let Some(days) = days.filter(|it| (1..=MAX_DAYS).contains(it)) else {
        form.fail(
            "days",
            &format!("Type a whole number from 1 to {MAX_DAYS}."),
        );
        return page(request, &form);
    };
    demo.skip(days * SECONDS_PER_DAY)?;
    Ok(Reply::to(""))
}

fn skip_to(request: &Request) -> Result<Reply> {
    let date = request.form().value("date").parse::<u64>();
    let date = date.map_err(|_| error!(Input, "that is not a date"))?;
    demo(request)?.skip(date.saturating_sub(request.app.world.now()))?;
    Ok(Reply::to("get-safe"))
}
