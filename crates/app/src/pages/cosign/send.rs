//! Sending a file that has its signatures, through the flow that pays once.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::Wallet;
use ckb_sphincs_wallet::orders::Timing;
use ckb_sphincs_wallet::payment::{Engine, Receipt};

use super::page;
use super::state::{Shared, State};
use super::store::Store;
use crate::Account;
use crate::flow::{self, Begun, Job};
use crate::pages::{dao, vaults};
use crate::reply::Reply;
use crate::request::Request;

struct SendFile {
    file: TxFile,
    /// What the command line's lists call it.
    name: String,
    title: String,
    back: String,
    timing: Timing,
}

pub fn send(request: &Request) -> Result<Reply> {
    let mut form = request.form();
    let wallet = request.wallet()?;
    let shared = Shared::find(request, &wallet)?;
    if shared.state != State::Open {
        return Ok(Reply::to(shared.path()));
    }
    let timing = dao::timing(&form);
    if timing != Timing::Now && page::is_untimely(&wallet, &shared)? {
        form.fail(
            "now",
            "Nothing was sent. Wait for those days, or tick this box.",
        );
        return Ok(page::show(request, &form)?.into());
    }
    let job = SendFile {
        name: files::name(&Store::of(&request.app)?.file_of(&shared.hash)),
        back: shared.path(),
        title: shared.title,
        file: shared.file,
        timing,
    };
    match form.check("", flow::review(request, job)) {
        Some(review) => Ok(review),
        None => Ok(page::show(request, &form)?.into()),
    }
}

impl Job for SendFile {
    fn title(&self) -> String {
        self.title.clone()
    }

    fn begin<'w>(&self, _: &'w Wallet, engine: Engine<'w>) -> Result<Begun<'w>> {
        let payment = engine.import(&self.name, &self.file, None, false)?;
        Ok(payment.requesting(self.timing).into())
    }

    fn keys(&self) -> Vec<Account> {
        Vec::new()
    }

    fn after(&self, request: &Request, _: &[Receipt]) -> Result<()> {
        vaults::deadlines::update(request);
        Ok(())
    }

    fn back(&self) -> String {
        self.back.clone()
    }

    fn button(&self) -> String {
        "Confirm and send".into()
    }
}
