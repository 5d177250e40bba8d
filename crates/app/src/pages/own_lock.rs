//! A lock that the user has installed for themselves, and taking its CKB back.

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::text::{out_point_to_text, parse_out_point};
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::orders::{CellOwner, Plan, Reclaim};
use ckb_sphincs_wallet::payment::{Engine, Receipt};
use ckb_sphincs_wallet::{Balance, Cause, LockChoice, Wallet};
use ckb_types::packed::OutPoint;
use maud::{Markup, html};

use crate::Account;
use crate::flow::{self, Begun, Job};
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::server::Routes;
use crate::view::parts::{Tone, ckb, notice, problem, submit};

pub const PATH: &str = "lock";
const TITLE: &str = "Your copy of the lock";

struct TakeBack {
    account: Account,
    cell: OutPoint,
}

pub fn routes(routes: Routes) -> Routes {
    routes
        .get(PATH, |request| request.load("", TITLE, page))
        .post(PATH, |request| request.work("Planning", take_back))
}

pub fn copies<'b>(wallet: &Wallet, balances: impl IntoIterator<Item = &'b Balance>) -> Vec<Cell> {
    let of_one = |it: &Balance| Reclaim::cells_in(wallet.codes(), &it.holdings);
    balances.into_iter().flat_map(of_one).collect()
}

fn page(request: &Request) -> Result<Page> {
    let account = request.account()?;
    let wallet = request.wallet()?;
    let balances = (wallet.funds()).balances(&account.holder, &LockChoice::default())?;
    let copies = copies(&wallet, &balances);
    let body = html! {
        p.lead {
            "The lock is a small program, and storing it on the network takes CKB. That CKB is "
            "still yours."
        }
        @if copies.is_empty() { p { "This wallet stores no copy now." } }
        @for cell in &copies {
            section.card {
                h2 { (ckb(cell.capacity())) " is set aside" }
                (offer(request, &wallet, &account, &cell.out_point))
            }
        }
    };
    Ok(Page::new(TITLE, body))
}

fn offer(request: &Request, wallet: &Wallet, account: &Account, cell: &OutPoint) -> Markup {
    if account.key.is_none() {
        return html! { p { "For this wallet, only the command line can take it back." } };
    }
    let form = request.form();
    let Err(refusal) = wallet.preview(&order(account, cell)) else {
        let fields = html! {
            (form.hidden("copy", &out_point_to_text(cell)))
            (submit("Take it back"))
        };
        return html! { p { "Nobody needs this copy any more." } (form.post(PATH, fields)) };
    };
    match refusal.cause() {
        Some(Cause::ReclaimUnderItself | Cause::WouldFreeze { .. }) => html! {
            p {
                "Funds under the lock cannot be spent without this copy, so it has to stay. Once "
                "someone installs the lock for everyone, you can take the CKB back here."
            }
        },
        _ => problem(&refusal),
    }
}

fn order(account: &Account, cell: &OutPoint) -> Reclaim {
    Reclaim {
        cell: cell.clone(),
        from: CellOwner::Holder(account.holder.clone(), None),
        to: None,
        may_freeze: false,
    }
}

fn take_back(request: &Request) -> Result<Reply> {
    let account = request.account()?;
    ensure!(account.key.is_some(), Input, "choose a wallet of one key");
    let cell = parse_out_point(request.form.value("copy"))?;
    // A page from before still has the button. Today's page says why it cannot be done.
    if request.wallet()?.preview(&order(&account, &cell)).is_err() {
        return Ok(Reply::to(PATH));
    }
    flow::review(request, TakeBack { account, cell })
}

impl Job for TakeBack {
    fn title(&self) -> String {
        "Taking back the lock's CKB".into()
    }

    fn begin<'w>(&self, _: &'w Wallet, engine: Engine<'w>) -> Result<Begun<'w>> {
        Ok(engine
            .begin(&order(&self.account, &self.cell), None)?
            .into())
    }

    fn keys(&self) -> Vec<Account> {
        vec![self.account.clone()]
    }

    /// The order is refused if it would freeze anything, so there is nothing to warn of.
    fn amend(&self, review: &mut Review) {
        review.removed_code.clear();
    }

    fn explain(&self, _: &Wallet, _: &Plan, _: &[Review]) -> Result<Markup> {
        let words = html! {
            "This removes your copy of the lock, and makes its CKB ready to spend. Your address "
            "stays the same."
        };
        Ok(notice(Tone::Info, words))
    }

    /// The plan's one note names the other copy, and the picture warns if that is not permanent.
    fn notes(&self, _: &Plan) -> Markup {
        html! {}
    }

    fn after(&self, request: &Request, _: &[Receipt]) -> Result<()> {
        request.wallet()?.forget_code_cell(&self.cell)
    }

    fn back(&self) -> String {
        PATH.into()
    }

    fn button(&self) -> String {
        "Confirm and take it back".into()
    }
}
