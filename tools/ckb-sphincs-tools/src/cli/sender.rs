//! The steps that every sending command shares: settle, check, show, ask, send, wait, report.

use std::path::Path;
use std::time::Duration;

use ckb_types::H256;
use serde_json::{Value, json};

use super::args::SendArgs;
use super::context::Context;
use super::review::review;
use super::ui::count;
use crate::tx::Draft;
use crate::wallet::Wallet;
use crate::wallet::journal::Journal;
use crate::{Error, ErrorKind, Result};

pub struct Sender<'a> {
    context: &'a Context,
    args: &'a SendArgs,
    journal: Option<Journal>,
    /// The last transaction that is known to be committed.
    pub committed: Option<H256>,
    text: String,
    transactions: Vec<Value>,
}

impl<'a> Sender<'a> {
    pub fn new(context: &'a Context, args: &'a SendArgs) -> Result<Self> {
        context.ui.ensure_can_ask(args.yes || args.dry_run)?;
        Ok(Self {
            context,
            args,
            journal: None,
            committed: None,
            text: String::new(),
            transactions: Vec::new(),
        })
    }

    /// Waits for the payer's other runs, then finds out whether an earlier run of the same
    /// payment went through without saying so. If it did, `committed` is set.
    pub fn settle(&mut self, wallet: &mut Wallet, payer: &[u8], payment: &str) -> Result<()> {
        wallet.patience = Duration::from_secs(self.args.timeout);
        if self.args.dry_run {
            return Ok(());
        }
        let (ui, mut has_said) = (&self.context.ui, false);
        let journal = Journal::open(&self.context.home()?, wallet, payer, payment, || {
            if !std::mem::replace(&mut has_said, true) {
                ui.progress("Waiting for another run that uses this key");
            }
        })?;
        if journal.has_attempts() {
            ui.progress("Looking up an earlier attempt");
        }
        if let Some((hash, block)) = journal.settle(wallet)? {
            self.found_committed(hash, block);
        }
        self.journal = Some(journal);
        Ok(())
    }

    /// The file that makes a rerun find this payment.
    pub fn pending_file(&self) -> Option<&Path> {
        self.journal.as_ref().map(Journal::path)
    }

    pub fn found_committed(&mut self, hash: H256, block: u64) {
        self.text += &format!(
            "An earlier run already sent this, and it was not sent again.\nCommitted {hash:#x} in block {}\n",
            count(block)
        );
        self.transactions
            .push(json!({ "tx_hash": hash, "block": block, "resumed": true }));
        self.committed = Some(hash);
    }

    /// Runs signed drafts locally, asks once, and sends them one after another.
    pub fn send(&mut self, wallet: &Wallet, drafts: &[Draft]) -> Result<()> {
        let ui = &self.context.ui;
        ui.progress("Running the scripts locally");
        let (mut shown, mut ready) = (String::new(), Vec::new());
        for draft in drafts {
            let checked = wallet.check(draft)?;
            let (text, report) = review(&wallet.registry, draft, Some(&checked))?;
            shown += &text;
            ready.push((checked, report));
        }
        if self.args.dry_run {
            self.text += &(shown + "Dry run: nothing was sent.\n");
            self.transactions
                .extend(ready.into_iter().map(|(_, report)| report));
            return Ok(());
        }
        ui.note(&shown);
        ui.confirm("Send?", self.args.yes)?;

        for (done, (checked, mut report)) in ready.into_iter().enumerate() {
            let hash: H256 = checked.transaction().hash().into();
            ui.progress(&format!("Sending {hash:#x} and waiting for its block"));
            let outcome = match &mut self.journal {
                Some(journal) => journal.submit(wallet, &checked),
                None => wallet.submit(&checked),
            };
            let block = outcome.map_err(|error| match done {
                0 => error,
                _ => error.about(format!(
                    "{done} of {} transactions are committed",
                    drafts.len()
                )),
            })?;
            self.text += &format!("Committed {hash:#x} in block {}\n", count(block));
            report["block"] = block.into();
            report["resumed"] = false.into();
            self.transactions.push(report);
            self.committed = Some(hash);
        }
        Ok(())
    }

    /// Reports, with `more` added to the text and `fields` to the JSON.
    pub fn finish(self, more: &str, mut fields: Value) -> Result<()> {
        fields["status"] = if self.args.dry_run {
            "dry_run"
        } else {
            "committed"
        }
        .into();
        fields["transactions"] = self.transactions.into();
        let ui = &self.context.ui;
        if let Err(error) = ui.report(&(self.text + more), &fields) {
            return Err(match self.committed {
                Some(hash) => Error::new(
                    ErrorKind::Unsettled,
                    format!("{hash:#x} is committed, but {error}"),
                ),
                None => error,
            });
        }
        // The payment stands whether or not this works, so it must not turn into a failure.
        if let Some(Err(error)) = self.journal.map(|mut journal| journal.close()) {
            ui.warn(&error.to_string());
        }
        Ok(())
    }
}
