//! From an order to a file that nobody has signed.

use std::time::Duration;

use ckb_sphincs_core::{Result, error};
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::Wallet;
use ckb_sphincs_wallet::payment::{Build, Other, Problem, Remark};
use ckb_types::H256;

use super::store::{Label, Store, path_of};
use crate::pages::action::{Action, note_in_words};
use crate::reply::Reply;
use crate::request::Request;

/// Long enough for the first half of a double click to finish.
const PATIENCE: Duration = Duration::from_secs(10);

/// Where an open file has the same payee or the same funds, it leads there and makes no second one.
pub fn prepare(request: &Request, action: &Action) -> Result<Reply> {
    let wallet = wallet(request)?;
    let store = Store::of(&request.app)?;
    let lead_to = |other: &Other| {
        let path = format!("{}?first=yes", path_of(&other.tx_hash));
        store.has(&other.tx_hash).then(|| Reply::to(path))
    };
    let build = match wallet.begin_file(&*(action.order)(&wallet)?, None) {
        Ok(build) => build,
        Err(refusal) => {
            let earlier = match refusal.cause() {
                Some(Problem::SamePayee(other)) => lead_to(other),
                Some(Problem::Reserved { holders, .. }) => holders.iter().find_map(lead_to),
                _ => None,
            };
            return earlier.ok_or(refusal);
        }
    };
    for remark in build.remarks() {
        if let Remark::Conflicts(other) | Remark::Repeats(other) = remark {
            let refusal = || error!(Refused, "send or cancel {other} first");
            return lead_to(other).ok_or_else(refusal);
        }
    }
    let hash = write(&store, build, &action.title)?;
    Ok(Reply::to(path_of(&hash)))
}

pub fn wallet(request: &Request) -> Result<Wallet<'static>> {
    let mut wallet = request.wallet()?;
    wallet.patience = wallet.patience.min(PATIENCE);
    Ok(wallet)
}

pub fn write(store: &Store, build: Build, title: &str) -> Result<H256> {
    let plan = build.plan();
    let first = plan.drafts.first();
    let first = first.ok_or_else(|| error!(Funds, "there is nothing to move"))?;
    let hash = first.unsigned().hash().into();
    let label = Label {
        title: Some(title.into()),
        later_steps: plan.drafts.len() - 1,
        notes: plan.notes.iter().map(note_in_words).collect(),
        cancelled_by: None,
    };
    store.set_label(&hash, &label)?;
    let name = files::name(&store.file_of(&hash));
    build.finish(&name, |file| store.add(file).map(drop))?;
    Ok(hash)
}
