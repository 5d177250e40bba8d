//! The form for one recipient.

use ckb_sphincs_core::asset::token::Token;
use ckb_sphincs_core::{ErrorKind, Result, ensure, memo};
use ckb_sphincs_wallet::payees::{Options, Payee, Row, TokenName, Written};
use ckb_sphincs_wallet::{Destination, LockChoice, Wallet};
use maud::html;

use super::job::What;
use super::{Assets, Pay, TAB, TITLE, start, ways};
use crate::Account;
use crate::form::Form;
use crate::pages::contacts;
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::view::Names;
use crate::view::parts::{ckb_in_words, shorten, submit};

const FIELDS: [&str; 5] = ["to", "asset", "amount", "all", "memo"];

pub fn page(request: &Request, form: &Form) -> Result<Page> {
    let account = request.account()?;
    let assets = Assets::of(&request.viewer()?, &account)?;
    let ckb = (String::new(), "CKB".to_owned());
    let fields = html! {
        (form.text("to", "To").hint("An address, or the name of a contact or of another of your wallets.")
            .suggest(contacts::suggestions(request, &account)?))
        @if !assets.tokens.is_empty() || form.is_checked("asset") {
            (form.select("asset", "Asset", [ckb].into_iter().chain(assets.options())))
        }
        (form.text("amount", "Amount")
            .hint(format!("{} is ready to spend.", ckb_in_words(assets.spendable))))
        (form.checkbox("all", "Send all of it"))
        (form.text("memo", "Note (optional)").hint("It is not put on the network, and the recipient does not see it."))
        (submit("Review"))
    };
    let body = html! { (ways("pay")) div.card { (form.post("pay", fields)) } };
    Ok(Page::new(TITLE, body).tab(TAB))
}

pub fn plan(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    if let Some(pay) = read(request, &mut form)? {
        let started = start(request, pay);
        let is_short = started
            .as_ref()
            .is_err_and(|it| it.kind() == ErrorKind::Funds);
        if let Some(reply) = form.check(if is_short { "amount" } else { "" }, started) {
            return Ok(reply);
        }
    }
    Ok(page(request, &form)?.into())
}

/// The payment, or else the form has its errors.
fn read(request: &Request, form: &mut Form) -> Result<Option<Pay>> {
    let account = request.account()?;
    let wallet = request.wallet()?;
    let assets = Assets::of(&request.viewer()?, &account)?;
    let to = form.check("to", recipient(request, &wallet, form.value("to")));
    let token = form.check("asset", assets.chosen(form.value("asset")));
    let is_all = form.is_checked("all");
    let amount = form.check("amount", amount(form.value("amount"), is_all));
    let memo = form.check("memo", note(form.value("memo"), is_all));
    let (Some(to), Some(token), Some(amount), Some(memo)) = (to, token, amount, memo) else {
        return Ok(None);
    };

    let address = wallet.network().address(to.lock())?;
    let name = Names::of(&request.app, &wallet)?
        .get(to.lock())
        .map(String::from);
    let title = format!("Payment to {}", name.unwrap_or_else(|| shorten(&address)));
    let what = match amount {
        None => Some(What::All(to, token.map(Token::type_hash))),
        Some(amount) => {
            let payees = payees(&wallet, &account, address, amount, token, memo);
            form.check("amount", payees).map(What::Amounts)
        }
    };
    Ok(what.map(|what| Pay {
        account,
        title,
        back: form.path_back(TAB, &FIELDS),
        what,
    }))
}

fn recipient(request: &Request, wallet: &Wallet, text: &str) -> Result<Destination> {
    ensure!(!text.is_empty(), Input, "say whom to pay");
    wallet.recipient(&contacts::address_for(request, wallet, text)?, false)
}

/// There is none if all is to be sent.
fn amount(text: &str, is_all: bool) -> Result<Option<Written>> {
    ensure!(
        text.is_empty() == is_all,
        Input,
        "either type an amount, or tick \"Send all of it\""
    );
    (!is_all).then(|| Written::from_form(text)).transpose()
}

fn note(text: &str, is_all: bool) -> Result<Option<String>> {
    if text.is_empty() {
        return Ok(None);
    }
    ensure!(!is_all, Input, "a note can be kept only with an amount");
    memo::check(text).map(|()| Some(text.into()))
}

fn payees(
    wallet: &Wallet,
    account: &Account,
    address: String,
    mut amount: Written,
    token: Option<&Token>,
    memo: Option<String>,
) -> Result<Vec<Payee>> {
    let mut options = Options::default();
    if let Some(token) = token {
        let label = token.label.as_ref();
        let is_its = |unit: &String| label.is_some_and(|it| it.is_called(unit));
        ensure!(
            amount.units.iter().all(is_its),
            Input,
            "the amount names another asset than the one that is chosen above"
        );
        // Paying by a symbol would make the wallet trust that symbol from now on.
        if let Some(label) = label {
            amount.number = label.parse(&amount.number)?.to_string();
        }
        amount.units.clear();
        options.tokens.push(TokenName::Hash(token.type_hash()));
        options.in_base_units = true;
    }
    let mut row = Row::new(String::new(), address, Ok(amount));
    row.memo = memo;
    let from = wallet.sources(&account.holder, &LockChoice::default())?;
    wallet.payees(&from, &[row], &options)
}
