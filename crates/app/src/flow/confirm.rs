//! From the user's yes to the node.

use std::sync::Arc;

use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_core::{Error, ErrorKind, Result, error};
use ckb_sphincs_wallet::Wallet;
use ckb_sphincs_wallet::payment::{Checked, Payment};
use zeroize::Zeroizing;

use super::note::{Note, Notes};
use super::review::{Shown, fingerprint, passphrase_field};
use super::{Begun, Flow, Stage, with_flows};
use crate::Account;
use crate::form::Form;
use crate::reply::Reply;
use crate::request::Request;
use crate::view::parts::sentence;

const CHANGED: &str = "Your funds have changed since this was planned, so nothing was sent. The \
                       new plan is above: check it, and confirm again.";

/// Only the first of several confirmations starts the work. The others are led to it.
pub fn confirm(request: &Request) -> Result<Reply> {
    let id = request.param("id").to_owned();
    let review = Reply::to(format!("review/{id}"));
    with_flows(&request.app, |flows| {
        let is_open = |flow: &&mut Flow| matches!(flow.stage, Stage::Reviewing(..));
        let Some(flow) = flows.get_mut(&id).filter(is_open) else {
            return Ok(review);
        };
        let errors = check_form(request, &flow.shown)?;
        if errors.has_errors() {
            flow.stage = Stage::reviewing(errors);
            return Ok(review);
        }
        let fields = (0..flow.shown.keys.len()).map(passphrase_field);
        let passphrases = fields.map(|it| request.form.secret(&it)).collect();
        // The work lasts until the block, and must not keep the passphrases so long.
        let request = Request {
            form: Form::default(),
            ..request.clone()
        };
        let own = flow.clone();
        let progress = request.work(&flow.job.title(), move |request| {
            let run = Run {
                request,
                id: &id,
                flow: own,
            };
            run.pay(passphrases);
            Ok(review)
        })?;
        flow.stage = Stage::Confirming(progress.clone());
        Ok(progress)
    })
}

fn check_form(request: &Request, shown: &Shown) -> Result<Form> {
    let form = &request.form;
    let mut errors = Form::default();
    if form.value("plan") != shown.fingerprint {
        errors.fail("", CHANGED);
    }
    if let Some(earlier) = shown.repeated(request)?
        && !(form.is_checked("again") && form.value("repeats") == earlier.id)
    {
        errors.fail("again", "Nothing was sent. To pay twice, tick this box.");
    }
    Ok(errors)
}

/// One confirmation being carried out.
struct Run<'a> {
    request: &'a Request,
    id: &'a str,
    flow: Flow,
}

/// Why nothing was sent.
enum Halt {
    /// The name of the field that is at fault, if any is.
    Failed(String, Error),
    Changed(Box<Shown>),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(String::new(), error)
    }
}

impl Run<'_> {
    fn pay(&self, passphrases: Vec<Zeroizing<String>>) {
        let Err(halt) = self.try_to_pay(passphrases) else {
            return;
        };
        let mut errors = Form::default();
        let mut shown = self.flow.shown.clone();
        match halt {
            Halt::Failed(field, error) => drop(errors.check::<()>(&field, Err(error))),
            Halt::Changed(new) => {
                errors.fail("", CHANGED);
                shown = Arc::from(new);
            }
        }
        self.update(|flow| {
            flow.shown = shown;
            flow.stage = Stage::reviewing(errors);
        });
    }

    fn try_to_pay(&self, passphrases: Vec<Zeroizing<String>>) -> std::result::Result<(), Halt> {
        let wallet = self.request.wallet()?;
        let payment = self.sign(&wallet, passphrases)?;
        // The note comes first, so that the next start knows of whatever leaves this process.
        let notes = Notes::of(&self.request.app, wallet.network())?;
        let mut note = self.note(&payment);
        notes.save(&note)?;
        let task = self.request.task.clone().expect("this is work");
        self.update(|flow| flow.stage = Stage::Sending(task.clone()));
        task.reply(Reply::to(format!("payment/{}", self.id)));

        match self.send(payment) {
            Ok(()) => note.is_closed = true,
            Err(error) if error.kind() == ErrorKind::Unsettled => {}
            Err(error) => note.failure = Some(sentence(error)),
        }
        // With the first note alone, the payment's page asks the node and closes it.
        let _ = notes.save(&note);
        Ok(())
    }

    /// The keys are unlocked only for the transactions that were shown, and only until this returns.
    fn sign<'w>(
        &self,
        wallet: &'w Wallet,
        passphrases: Vec<Zeroizing<String>>,
    ) -> std::result::Result<Payment<'w, Checked>, Halt> {
        let Flow { job, shown, .. } = &self.flow;
        let begun = job.begin(wallet, wallet.payments())?;
        let outline = begun.outline()?;
        if fingerprint(wallet, &outline) != shown.fingerprint {
            let new = Shown::of(self.request, wallet, &**job, &outline)?;
            return Err(Halt::Changed(Box::new(new)));
        }
        let signed = match begun {
            Begun::Signed(signed) => signed,
            Begun::Planned(planned) if planned.plan().drafts.is_empty() => planned.sign_with(&[])?,
            Begun::Planned(planned) => {
                let mut keys = Vec::with_capacity(shown.keys.len());
                for (at, (account, passphrase)) in shown.keys.iter().zip(passphrases).enumerate() {
                    keys.push(self.unlock(at, account, &passphrase)?);
                }
                job.sign(wallet, planned, &keys)?
            }
        };
        let checked = signed.check()?;
        job.before_sending(&checked)?;
        Ok(checked)
    }

    fn unlock(
        &self,
        at: usize,
        account: &Account,
        passphrase: &str,
    ) -> std::result::Result<SecretKey, Halt> {
        self.request.progress("Unlocking the key");
        let file = account.key.as_ref();
        let file = file.ok_or_else(|| error!(Input, "a shared wallet has no key of its own"))?;
        let key = file.unlock_watched(Some(passphrase), &self.request.watcher());
        key.map_err(|error| match error.kind() {
            ErrorKind::Passphrase => Halt::Failed(passphrase_field(at), error),
            _ => error.into(),
        })
    }

    fn note(&self, payment: &Payment<Checked>) -> Note {
        let Flow { job, shown, .. } = &self.flow;
        let earlier = payment.transactions().into_iter().map(|it| it.0.tx_hash);
        let new = payment.reviews().map(|it| it.tx_hash.clone());
        Note {
            id: self.id.into(),
            time: self.request.app.world.now(),
            title: job.title(),
            hashes: earlier.chain(new).collect(),
            summary: shown.summary.clone(),
            next: job.next(),
            back: job.back(),
            is_cancellation: payment.is_cancellation(),
            failure: None,
            is_closed: false,
            is_seen: false,
        }
    }

    fn send(&self, payment: Payment<Checked>) -> Result<()> {
        let sent = payment.send();
        self.request.app.forget_pages();
        let settled = sent?.wait()?;
        self.flow.job.after(self.request, &settled.receipts())?;
        settled.close()
    }

    fn update(&self, change: impl FnOnce(&mut Flow)) {
        with_flows(&self.request.app, |flows| {
            flows.get_mut(self.id).map(change)
        });
    }
}

/// However the work ends, the flow does not stay busy.
impl Drop for Run<'_> {
    fn drop(&mut self) {
        with_flows(&self.request.app, |flows| {
            let is_open = |flow: &Flow| matches!(flow.stage, Stage::Reviewing(..));
            if !flows.get(self.id).is_some_and(is_open) {
                flows.remove(self.id);
            }
        });
    }
}
