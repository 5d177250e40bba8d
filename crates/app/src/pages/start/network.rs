//! Choosing a public network, or a node.

use ckb_sphincs_core::Result;
use ckb_sphincs_node::{NetworkChoice, Nodes};
use maud::html;

use super::{KEY, Step, screen};
use crate::Computer;
use crate::form::Form;
use crate::pages::START;
use crate::reply::Reply;
use crate::request::Request;
use crate::server::Routes;
use crate::view::parts::{Tone, notice, submit};

const OWN_NODE: &str = "node";

pub fn routes(routes: Routes) -> Routes {
    routes
        .get(START, show)
        .post(START, choose)
        .post("start/connect", connect)
        .get("start/node", show_node)
        .post("start/node", choose_node)
}

/// The demo has its own chain, and nodes that the command line names overrule any choice.
fn is_settled(request: &Request) -> bool {
    let computer = request.app.world::<Computer>();
    computer.is_none_or(Computer::has_named_nodes)
}

fn onwards(request: &Request) -> Reply {
    Reply::to(if request.account().is_ok() { "" } else { KEY })
}

fn show(request: &Request) -> Result<Reply> {
    if !is_settled(request) {
        return Ok(question(&request.form()));
    }
    if request.account().is_err() {
        return Ok(Reply::to(KEY));
    }
    let body = html! {
        p { "It was fixed when the app was started. To choose another, quit, and open the app with a double click." }
        div.actions { a.button href="" { "Go to the overview" } }
    };
    Ok(screen(Step::Network, "The network is already chosen", body))
}

fn question(form: &Form) -> Reply {
    let choices = [
        (
            "mainnet",
            "Mainnet",
            "Real CKB, through two public servers. They learn which addresses are yours.",
        ),
        (
            "testnet",
            "Testnet",
            "CKB that has no value, to practise with. It uses public servers too.",
        ),
        (
            OWN_NODE,
            "My own node",
            "Such as Neuron's Internal Node. This is the most private.",
        ),
    ];
    let body = html! {
        p {
            "A large quantum computer could forge the signatures that guard most CKB. This wallet "
            "moves yours under a lock that it cannot forge. Have a pen and paper ready."
        }
        div.card {
            (form.post(START, html! { (form.radios("network", "Connect to", choices)) (submit("Continue")) }))
        }
        p.muted { "This lock has not been audited. Move a small amount first." }
    };
    screen(Step::Network, "Which network?", body)
}

/// No public server is contacted until the user has seen what it learns.
fn choose(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let network = match form.value("network") {
        _ if is_settled(request) => return Ok(Reply::to(START)),
        OWN_NODE => return Ok(Reply::to("start/node")),
        "mainnet" => NetworkChoice::Mainnet,
        "testnet" => NetworkChoice::Testnet,
        _ => {
            form.fail("network", "Choose one of the three.");
            return Ok(question(&form));
        }
    };
    let chosen = request.app.choose_nodes(network, Vec::new());
    let Some(notices) = form.check("network", chosen) else {
        return Ok(question(&form));
    };
    if notices.is_empty() {
        return connect(request);
    }
    let body = html! {
        div.card {
            @for it in notices { (notice(Tone::Info, html! { (it) })) }
            p { "Your keys and phrases never leave this computer. No server has been contacted yet." }
            (form.post("start/connect", html! {
                (form.hidden("network", form.value("network")))
                div.actions {
                    button.button { "Connect" }
                    a.button.quiet href="start/node" { "Use my own node" }
                }
            }))
        }
    };
    Ok(screen(Step::Network, "What the public servers learn", body))
}

fn connect(request: &Request) -> Result<Reply> {
    request.work("Connecting", |request| {
        let mut form = request.form();
        Ok(match form.check("network", request.wallet()) {
            Some(_) => onwards(request),
            None => question(&form),
        })
    })
}

fn show_node(request: &Request) -> Result<Reply> {
    if is_settled(request) {
        return Ok(Reply::to(START));
    }
    Ok(node_question(&request.form()))
}

fn node_question(form: &Form) -> Reply {
    let hint = "Neuron's Internal Node is usually at http://127.0.0.1:8114 while Neuron is open. \
                Its Light Client will not do.";
    let body = html! {
        div.card {
            (form.post("start/node", html! {
                (form.text("url", "The node's address").hint(hint))
                div.actions {
                    button.button { "Connect" }
                    a.button.quiet href=(START) { "Back" }
                }
            }))
        }
    };
    screen(Step::Network, "Where is your node?", body)
}

/// A node is stored only once it has answered.
fn choose_node(request: &Request) -> Result<Reply> {
    if is_settled(request) {
        return Ok(Reply::to(START));
    }
    request.work("Connecting", |request| {
        let mut form = request.form();
        let typed = form.value("url").to_owned();
        if typed.is_empty() {
            form.fail("url", "Type the node's address.");
            return Ok(node_question(&form));
        }
        let scheme = if typed.contains("://") { "" } else { "http://" };
        let mut nodes = Nodes::default();
        nodes.urls = vec![format!("{scheme}{typed}")];
        let answer = nodes.open(request.app.world.home(), |_| ());
        if form.check("url", answer).is_none() {
            return Ok(node_question(&form));
        }
        request.app.choose_nodes(NetworkChoice::Local, nodes.urls)?;
        Ok(onwards(request))
    })
}
