//! Moving a Neuron or ckb-cli wallet under the chosen key.

mod install;
mod moves;
mod old_wallet;
mod opening;
mod plan;
mod remainder;
pub mod reminders;

use ckb_sphincs_core::Result;
use maud::Markup;

use self::old_wallet::OldWallet;
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::server::Routes;
use crate::view::advice::lacks_lock;

const PATH: &str = "get-safe";

pub fn routes(routes: Routes) -> Routes {
    let parts = [
        opening::routes,
        moves::routes,
        install::routes,
        reminders::routes,
    ];
    let routes = routes.get(PATH, show).post("get-safe/close", close);
    parts.into_iter().fold(routes, |routes, add| add(routes))
}

fn page(title: &str, body: Markup) -> Page {
    Page::new(title, body).tab(PATH)
}

fn show(request: &Request) -> Result<Reply> {
    let Some(old) = OldWallet::opened(request)? else {
        return opening::introduction(request);
    };
    request.load(PATH, "Making a plan", move |request| {
        let wallet = request.wallet()?;
        match old.route(&wallet) {
            Ok(route) => plan::show(request, &wallet, &route),
            Err(refusal) if lacks_lock(&refusal) => {
                install::choices(&request.form(), &wallet, &old)
            }
            Err(failure) => Err(failure),
        }
    })
}

fn close(request: &Request) -> Result<Reply> {
    OldWallet::close(request);
    Ok(Reply::to(PATH))
}
