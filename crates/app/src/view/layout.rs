//! What stands around every page.

use ckb_sphincs_core::address::Network;
use maud::{DOCTYPE, Markup, html};

use crate::pages::vaults::deadlines;
use crate::reply::Page;
use crate::request::Request;

const NAME: &str = "CKB SPHINCS+ Wallet";

/// Each tab's path, its label, and the outline of its icon on a grid of 24 by 24.
const TABS: &[(&str, &str, &str)] = &[
    ("", "Overview", "M4 11l8-7 8 7v9h-5v-6H9v6H4z"),
    ("receive", "Receive", "M12 4v12M6 10l6 6 6-6M5 20h14"),
    ("pay", "Pay", "M12 16V4M6 10l6-6 6 6M5 20h14"),
    (
        "history",
        "History",
        "M12 7v5l3 2M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0",
    ),
    (
        "contacts",
        "Contacts",
        "M16 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0M4 21a8 6 0 0 1 16 0",
    ),
    ("dao", "Nervos DAO", "M4 17l5-5 4 3 7-8M15 7h5v5"),
    ("cosign", "Co-signing", "M4 20l1-4L16 5l3 3L8 19zM13 20h7"),
    ("vaults", "Vaults", "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3"),
    (
        "get-safe",
        "Get safe",
        "M12 3l8 3v6c0 5-4 8-8 9-4-1-8-4-8-9V6zM9 12l2 2 4-4",
    ),
    ("accounts", "Wallets", "M3 7h18v13H3zM3 7l13-3v3M16 14h1"),
];

pub fn render(request: &Request, base: &str, page: &Page) -> Markup {
    let account = request.account().ok();
    let has_tabs = page.has_tabs && account.is_some();
    let head = html! {
        base href=(base);
        script src="/assets/app.js" defer {}
        @if let Some(poll) = page.poll {
            noscript { meta http-equiv="refresh" content=(poll.milliseconds().div_ceil(1000)); }
        }
    };
    let body = html! {
        body.alone[!has_tabs] data-poll=[page.poll.map(|it| it.name())]
            data-every=[page.poll.map(|it| it.milliseconds())] {
            a.skip href={ (base) (request.path) "#main" } { "Skip to the page" }
            header.side {
                a.brand href="" { (brand()) }
                @if let Some(account) = account.as_ref().filter(|_| has_tabs) {
                    a.account href="accounts" {
                        strong { (account.name) }
                        span #network { (request.app.network().map_or("", |it| network(&it))) }
                    }
                    nav aria-label="Wallet" { (tabs(page)) }
                }
                form.quit method="post" action="quit" { button.link { "Quit" } }
            }
            div.content {
                div #banner {
                    (request.app.world.banner())
                    @if let Some(account) = &account { (deadlines::strip(request, account)) }
                }
                div #offline .notice.bad role="alert" hidden {
                    "The app has stopped. Start it again to go on. Nothing is lost."
                }
                span.updating aria-hidden="true" { "Updating…" }
                main #main tabindex="-1" { h1 { (page.title) } (page.body) }
                div #status .unseen role="status" {}
            }
        }
    };
    document(&page.title, head, body)
}

/// A page for a browser that is not let in yet. It says nothing of the user.
pub fn bare(title: &str, body: Markup) -> Markup {
    let body = html! {
        body.alone {
            header.side { span.brand { (brand()) } }
            div.content { main { h1 { (title) } div.card { (body) } } }
        }
    };
    document(title, html! {}, body)
}

pub fn network(network: &Network) -> &'static str {
    if *network == Network::MAINNET {
        "Mainnet"
    } else if *network == Network::TESTNET {
        "Testnet"
    } else {
        "Development chain"
    }
}

/// The same within a sentence.
pub fn on_network(chain: &Network) -> String {
    match network(chain) {
        name @ ("Mainnet" | "Testnet") => format!("on {}", name.to_lowercase()),
        _ => "on this development chain".into(),
    }
}

fn document(title: &str, head: Markup, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                // A browser that translates a page sends its words away.
                meta name="google" content="notranslate";
                title { (title) " · " (NAME) }
                link rel="icon" href="/assets/icon.svg";
                link rel="stylesheet" href="/assets/app.css";
                (head)
            }
            (body)
        }
    }
}

fn brand() -> Markup {
    html! { img src="/assets/icon.svg" alt="" width="28" height="28"; (NAME) }
}

fn tabs(page: &Page) -> Markup {
    html! {
        @for (path, label, icon) in TABS {
            a href=(path) aria-current=[(page.tab == Some(*path)).then_some("page")] {
                svg.icon viewBox="0 0 24 24" aria-hidden="true" { path d=(icon) {} }
                (label)
            }
        }
    }
}
