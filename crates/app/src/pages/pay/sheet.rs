//! The form for a spreadsheet of recipients.

use ckb_sphincs_core::text::counted;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_wallet::LockChoice;
use ckb_sphincs_wallet::payees::{Options, TokenName};
use maud::html;

use super::job::What;
use super::{Assets, Pay, TAB, TITLE, start, ways};
use crate::form::Form;
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::view::parts::submit;

const PATH: &str = "pay/sheet";

pub fn page(request: &Request, form: &Form) -> Result<Page> {
    let assets = Assets::of(&request.viewer()?, &request.account()?)?;
    let none = (String::new(), "None, or only well-known ones".to_owned());
    let fields = html! {
        p { "Give each recipient a row, and save the sheet as CSV. All are paid at once, for one fee." }
        div.scroll {
            table {
                tr { th { "Address" } th { "Amount" } th { "Asset" } th { "Memo" } }
                tr { td { code { "ckb1qz…" } } td { "1500" } td { "CKB" } td { "Rent" } }
                tr { td { code { "ckb1qr…" } } td { "25.5" } td { "USDI" } td {} }
            }
        }
        (form.upload("file", "CSV file"))
        @if !assets.tokens.is_empty() {
            (form.select("token", "Token in the sheet", [none].into_iter().chain(assets.options()))
                .hint("Anyone can give a token any name. The wallet remembers which one you mean."))
        }
        (form.checkbox("repeats", "Some addresses are meant to be paid more than once"))
        (submit("Review"))
    };
    let body = html! { (ways(PATH)) div.card { (form.post_files(PATH, fields)) } };
    Ok(Page::new(TITLE, body).tab(TAB))
}

pub fn plan(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let started = read(request, &form).and_then(|pay| start(request, pay));
    match form.check("file", started) {
        Some(reply) => Ok(reply),
        None => Ok(page(request, &form)?.into()),
    }
}

fn read(request: &Request, form: &Form) -> Result<Pay> {
    let file = form.file("file");
    let text = file
        .ok_or_else(|| error!(Input, "choose the file"))?
        .text()?;
    let account = request.account()?;
    let wallet = request.wallet()?;
    let assets = Assets::of(&wallet, &account)?;
    let token = assets.chosen(form.value("token"))?;
    let options = Options {
        tokens: Vec::from_iter(token.map(|it| TokenName::Hash(it.type_hash()))),
        allow_repeats: form.is_checked("repeats"),
        ..Options::default()
    };
    let from = wallet.sources(&account.holder, &LockChoice::default())?;
    let payees = wallet.payees_in_csv(&from, &text, &options)?;
    Ok(Pay {
        account,
        title: format!("Payment to {}", counted(payees.len(), "recipient")),
        back: PATH.into(),
        what: What::Amounts(payees),
    })
}
