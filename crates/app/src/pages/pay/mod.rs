//! Paying a contact, an address or a spreadsheet.

mod job;
mod one;
mod sheet;

use ckb_sphincs_core::asset::token::Token;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::payees::MAX_CSV_LEN;
use ckb_sphincs_wallet::{LockChoice, Wallet, Whose};
use maud::{Markup, html};

use self::job::Pay;
use super::action::Action;
use crate::Account;
use crate::reply::Reply;
use crate::request::Request;
use crate::server::Routes;
use crate::view::parts::token_in_words;

const TAB: &str = "pay";
const TITLE: &str = "Pay";
const PLANNING: &str = "Planning the payment";

pub fn routes(routes: Routes) -> Routes {
    routes
        .get("pay", |request| {
            request.load(TAB, TITLE, |it| one::page(it, &it.form()))
        })
        .post("pay", |request| request.work(PLANNING, one::plan))
        .get("pay/sheet", |request| {
            request.load(TAB, TITLE, |it| sheet::page(it, &it.form()))
        })
        .upload("pay/sheet", MAX_CSV_LEN, |request| {
            request.work(PLANNING, sheet::plan)
        })
}

/// Sends a payment on its way to being signed.
fn start(request: &Request, pay: Pay) -> Result<Reply> {
    Action::from(pay).start(request)
}

/// What an account can pay in.
struct Assets {
    spendable: u64,
    tokens: Vec<Token>,
}

impl Assets {
    fn of(wallet: &Wallet, account: &Account) -> Result<Self> {
        let any = LockChoice::default();
        let statement = wallet.statement(Whose::Holder(&account.holder, &any))?;
        let mut tokens = statement.tokens();
        tokens.retain(|it| it.amount > 0);
        let spendable = statement.spendable();
        Ok(Self { spendable, tokens })
    }

    /// For a field whose value is a token's type hash.
    fn options(&self) -> impl Iterator<Item = (String, String)> {
        let option = |it: &Token| (format!("{:#x}", it.type_hash()), token_in_words(it));
        self.tokens.iter().map(option)
    }

    /// The token that such a field names. An empty one names none.
    fn chosen(&self, value: &str) -> Result<Option<&Token>> {
        let is_named = |it: &&Token| format!("{:#x}", it.type_hash()) == value;
        let token = self.tokens.iter().find(is_named);
        let is_held = token.is_some() || value.is_empty();
        ensure!(is_held, Funds, "this wallet no longer has that token");
        Ok(token)
    }
}

fn ways(current: &str) -> Markup {
    html! {
        nav.switch aria-label="Ways to pay" {
            @for (path, label) in [("pay", "One recipient"), ("pay/sheet", "A spreadsheet")] {
                a href=(path) aria-current=[(path == current).then_some("page")] { (label) }
            }
        }
    }
}
