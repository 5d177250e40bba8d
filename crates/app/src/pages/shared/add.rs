//! Adding a shared wallet that exists: from its file, a payment's file, or the chain.

use ckb_sphincs_core::multisig::Multisig;
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_wallet::{Holder, Wallet};
use maud::html;

use super::{TAB, path_of};
use crate::folder::check_name;
use crate::form::Form;
use crate::pages::contacts::unwrapped;
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::view::parts::submit;

pub fn page(form: &Form) -> Reply {
    let fields = html! {
        (form.text("name", "A name for this wallet"))
        (form.upload("file", "Its file")
            .hint("The file of any of its payments works too. Whoever made the file chose the keys in it, so compare the address with the other signers."))
        (form.text("address", "Or its address")
            .hint("If all files are lost. This works once the wallet has made a payment."))
        (submit("Add the wallet"))
    };
    let body = html! { div.card { (form.post_files("shared/add", fields)) } };
    Page::new("Add a shared wallet", body).tab(TAB).into()
}

pub fn add(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let wallet = request.wallet()?;
    let name = form.check("name", check_name(form.value("name")));
    let multisig = match form.value("address") {
        "" => form.check("file", from_file(&form, &wallet)),
        address => form.check("address", from_chain(&form, &wallet, address)),
    };
    let (Some(name), Some(multisig)) = (name, multisig) else {
        return Ok(page(&form));
    };
    let account = request.app.folder.add_multisig(&name, &multisig)?;
    Ok(Reply::to(path_of(&account)))
}

fn from_file(form: &Form, wallet: &Wallet) -> Result<Multisig> {
    let upload = form.file("file");
    let upload = upload.ok_or_else(|| error!(Input, "choose the file, or give the address"))?;
    let text = upload.text()?;
    let multisig = match TxFile::parse(&text) {
        Ok(payment) => Multisig::of_file(&payment),
        Err(_) => Multisig::parse(&text),
    };
    let multisig = multisig.map_err(|it| it.about("this file"))?;
    Holder::Multisig(multisig.clone()).check_network(wallet.network())?;
    Multisig::check_lock(&multisig.lock, wallet.registry())?;
    Ok(multisig)
}

fn from_chain(form: &Form, wallet: &Wallet, address: &str) -> Result<Multisig> {
    let has_file = form.file("file").is_some();
    ensure!(!has_file, Input, "give the file or the address, not both");
    let lock = wallet.network().parse_address(&unwrapped(address))?;
    wallet.funds().multisig_at(&lock)
}
