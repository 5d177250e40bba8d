//! The account's address.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::{min_capacity, plain_output};
use maud::html;

use crate::reply::Page;
use crate::request::Request;
use crate::server::Routes;
use crate::view::parts::{ckb, copyable, qr, warning};
use crate::view::{Names, layout};

const TITLE: &str = "Receive";

pub fn routes(routes: Routes) -> Routes {
    routes.get("receive", |request| request.load("receive", TITLE, page))
}

fn page(request: &Request) -> Result<Page> {
    let account = request.account()?;
    let wallet = request.viewer()?;
    let place = account.receiving(&wallet)?.place;
    let least = min_capacity(&plain_output(&place.lock, 0), &[]);
    let names = Names::of(&request.app, &wallet)?;
    let body = html! {
        @for it in place.warnings() { (warning(&it, [&place], &names)) }
        section.card.receive {
            (qr(&place.address))
            div {
                h2 { "The address of " (account.name) }
                div #address { (copyable(&place.address)) }
                p.hint {
                    "It takes CKB and tokens " (layout::on_network(wallet.network()))
                    ", as often as you like. The least that anyone can send is " (ckb(least)) "."
                }
            }
        }
    };
    Ok(Page::new(TITLE, body))
}
