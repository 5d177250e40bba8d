//! The first screens: a network, and a new or restored key. Each asks one question.

mod network;
mod new_key;
mod passphrase;
mod restore;
mod sheet;
mod typo;

use ckb_sphincs_core::Result;
use maud::{Markup, html};

use crate::demo::{self, Demo};
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::server::Routes;

const KEY: &str = "start/key";
const STEPS: [&str; 4] = ["Network", "Key", "Backup", "Get safe"];

#[derive(Clone, Copy)]
enum Step {
    Network,
    Key,
    Backup,
}

pub fn routes(routes: Routes) -> Routes {
    let parts = [
        network::routes,
        new_key::routes,
        restore::routes,
        typo::routes,
        passphrase::routes,
        sheet::routes,
    ];
    let routes = routes.get(KEY, make_or_restore);
    parts.into_iter().fold(routes, |routes, add| add(routes))
}

fn screen(step: Step, title: &str, body: Markup) -> Reply {
    screen_page(step, title, body).into()
}

/// A screen, with the steps of which it is one.
fn screen_page(step: Step, title: &str, body: Markup) -> Page {
    let body = html! {
        ol.stages aria-label="Steps" {
            @for (at, name) in STEPS.iter().enumerate() {
                li aria-current=[(at == step as usize).then_some("step")] { (name) }
            }
        }
        (body)
    };
    Page::new(title, body).alone()
}

fn make_or_restore(request: &Request) -> Result<Reply> {
    let form = request.form();
    let body = html! {
        section.card {
            h2 { "I am new here" }
            p {
                "Make a key that a quantum computer cannot break. If you use Neuron, start here: "
                "your funds move to this key in the last step."
            }
            (new_key::button(&form))
        }
        section.card {
            h2 { "I have a recovery phrase of 36, 54 or 72 words" }
            p { "It comes from this app, its command line, or Quantum Purse." }
            a.button.quiet href="start/restore" { "Restore from a phrase" }
        }
        @if let Some(demo) = request.app.world::<Demo>() { (demo::pages::shortcuts(request, demo, &form)) }
        p {
            @if request.account().is_ok() {
                a href="" { "Back to the overview" }
            } @else {
                a href="accounts/file" { "I have a key file from the command line" }
            }
        }
    };
    Ok(screen(Step::Key, "Make a key, or restore one?", body))
}
