//! Making a shared wallet from its signers' public keys.

use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::public_key::{self, TypedKey};
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_wallet::LockChoice;
use maud::html;

use super::{TAB, path_of};
use crate::folder::check_name;
use crate::form::Form;
use crate::pages::install;
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::view::parts::submit;

/// The lock counts its keys in one byte.
const MAX_SIGNERS: usize = 255;

struct Signer {
    name: Option<String>,
    key: TypedKey,
}

pub fn show(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    if form.is_checked("signers") {
        return Ok(page(&form));
    }
    let account = request.account()?;
    let key = account.key.as_ref().map(|it| it.public_key());
    if let Some(key) = key.filter(|it| Config::single_key_forms(it).is_ok()) {
        let line = format!("{}: {}", account.name, public_key::encode(key));
        form.set("signers", &line);
    }
    form.set("threshold", "2");
    Ok(page(&form))
}

fn page(form: &Form) -> Reply {
    let fields = html! {
        (form.text("name", "A name for this wallet"))
        div.tall {
            (form.area("signers", "The signers' public keys")
                .hint("Start a new line for each key. You can put a name and a colon before it, as in Alice: slh-dsa-…"))
        }
        (form.text("threshold", "How many must sign")
            .hint("Choose fewer than all, or one lost key locks the funds for ever."))
        details open[form.is_checked("required")] {
            summary { "For experts" }
            (form.text("required", "How many of the first keys must always sign"))
        }
        (submit("Make the wallet"))
    };
    let body = html! {
        p.lead {
            "Ask each signer for their public key, which they find under Co-signing. Nothing is "
            "sent, and it costs nothing. The same keys in the same order give the same wallet again."
        }
        div.card { (form.post("shared/new", fields)) }
    };
    Page::new("Make a shared wallet", body).tab(TAB).into()
}

pub fn make(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let name = form.check("name", check_name(form.value("name")));
    let signers = form.check("signers", signers(form.value("signers")));
    let most = signers.as_ref().map_or(MAX_SIGNERS, Vec::len);
    let threshold = form.check("threshold", number(form.value("threshold"), 1, most));
    let required = match form.value("required") {
        "" => Some(0),
        text => form.check("required", number(text, 0, threshold.unwrap_or(most))),
    };
    let (Some(name), Some(signers), Some(threshold), Some(required)) =
        (name, signers, threshold, required)
    else {
        return Ok(page(&form));
    };

    let keys = Vec::from_iter(signers.iter().map(|it| it.key.clone()));
    let wallet = request.wallet()?;
    let made = (wallet.funds()).new_multisig_of(required, threshold, &keys, &LockChoice::default());
    if made.as_ref().is_err_and(|it| install::SHARED.explains(it)) {
        return install::SHARED.page(request, &form);
    }
    let Some(multisig) = form.check("signers", made) else {
        return Ok(page(&form));
    };
    let folder = &request.app.folder;
    let named = |it: Signer| Some((public_key::encode(&it.key.key), it.name?));
    folder.change_settings(|it| it.signers.extend(signers.into_iter().filter_map(named)))?;
    Ok(Reply::to(path_of(&folder.add_multisig(&name, &multisig)?)))
}

fn signers(text: &str) -> Result<Vec<Signer>> {
    let lines = Vec::from_iter(text.lines().map(str::trim).filter(|it| !it.is_empty()));
    ensure!(
        (2..=MAX_SIGNERS).contains(&lines.len()),
        Input,
        "give from 2 to {MAX_SIGNERS} keys, each on a line of its own"
    );
    let read = |(line, at): (&str, usize)| signer(line).map_err(|it| it.about(format!("key {at}")));
    lines.into_iter().zip(1..).map(read).collect()
}

/// A key has one colon of its own, so a name is all that stands before the last but one.
fn signer(line: &str) -> Result<Signer> {
    let (name, key) = match line.rmatch_indices(':').nth(1) {
        Some((at, _)) => (&line[..at], &line[at + 1..]),
        None => ("", line),
    };
    ensure!(
        key.contains(':'),
        Input,
        "this is no public key, which starts with slh-dsa. An address will not do"
    );
    let is_named = !name.trim().is_empty() && !name.trim().eq_ignore_ascii_case("public key");
    Ok(Signer {
        name: is_named.then(|| check_name(name)).transpose()?,
        key: key.parse()?,
    })
}

fn number(text: &str, least: usize, most: usize) -> Result<usize> {
    let number = text.parse().ok().filter(|it| (least..=most).contains(it));
    number.ok_or_else(|| error!(Input, "type a number from {least} to {most}"))
}
