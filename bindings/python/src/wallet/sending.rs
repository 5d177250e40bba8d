//! A payment's way from planned to closed.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::sdk::watched_copy;
use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::sphincs::{SecretKey, Watcher};
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_node::StoreError;
use ckb_sphincs_wallet::orders::{Order, Plan};
use ckb_sphincs_wallet::payment::{Engine, MAX_DEPTH, Payment, PaymentId, Planned};
use ckb_sphincs_wallet::report::{LeftReport, PaymentReport};
use ckb_sphincs_wallet::{Holder, LockChoice, Reason, Sources, Wallet};
use ckb_types::H256;
use pyo3::prelude::*;
use pyo3::types::PyInt;
use serde::Serialize;

use super::run::{Caller, run};
use super::settings::Settings;
use crate::errors::{bounded_number, raise};
use crate::json;

/// How many cells a message names.
const MAX_NAMED: usize = 10;

/// The arguments that every sending call has.
#[derive(FromPyObject)]
pub struct Terms<'py> {
    id: Option<String>,
    confirmations: Bound<'py, PyInt>,
    fee_rate: Option<Bound<'py, PyInt>>,
    dry_run: bool,
}

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub payment: PaymentReport,
    left: Vec<LeftReport>,
    /// The text of each review.
    texts: HashMap<H256, String>,
}

/// One sending call, with its wallet open.
pub struct Sender<'a> {
    pub wallet: &'a Wallet<'static>,
    pub choice: &'a LockChoice,
    pub id: Option<PaymentId>,
    caller: &'a Caller,
    depth: u64,
    is_dry_run: bool,
}

/// Runs `work` with a sender, and gives its report as text.
pub fn send(
    settings: &Settings,
    terms: Terms,
    work: impl FnOnce(Sender) -> Result<Report> + Send + 'static,
) -> PyResult<String> {
    let id = terms.id.as_deref().map(str::parse::<PaymentId>);
    let id = id.transpose().map_err(raise)?;
    let depth = bounded_number("confirmations", &terms.confirmations, MAX_DEPTH)?;
    let rate = (terms.fee_rate.as_ref()).map(|rate| bounded_number("fee_rate", rate, u64::MAX));
    let rate = rate.transpose()?;
    let is_dry_run = terms.dry_run;
    let settings = settings.clone();
    run(terms.confirmations.py(), move |caller| {
        let mut wallet = settings.open(caller).map_err(StoreError::in_doubt)?;
        wallet.fees.rate = rate;
        let report = work(Sender {
            wallet: &wallet,
            choice: &settings.choice,
            id,
            caller,
            depth,
            is_dry_run,
        })?;
        Ok(json::to_text(report))
    })
}

impl<'a> Sender<'a> {
    pub fn sources(&self, holder: &Holder) -> Result<Sources> {
        self.wallet.sources(holder, self.choice)
    }

    pub fn engine(&self) -> Engine<'a> {
        if self.is_dry_run {
            self.wallet.payments().previewing()
        } else {
            self.wallet.payments()
        }
    }

    /// Stops a key's long work once the caller has gone.
    pub fn watcher(&self) -> Watcher {
        let has_gone = self.caller.gone_test();
        Watcher::new(move |_| {
            if has_gone() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })
    }

    /// Every step of an order.
    pub fn pay(&self, order: &dyn Order, keys: &[Arc<SecretKey>]) -> Result<Report> {
        self.finish_with_keys(self.begin(order)?, keys)
    }

    /// Refuses an order that finds nothing to do.
    pub fn begin(&self, order: &dyn Order) -> Result<Payment<'a, Planned>> {
        let payment = self.engine().begin(order, self.id.as_ref())?;
        let plan = payment.plan();
        ensure!(
            !payment.is_idle(),
            Funds,
            "there is nothing to move{}",
            why_idle(plan)
        );
        Ok(payment)
    }

    pub fn finish_with_keys(
        &self,
        payment: Payment<Planned>,
        keys: &[Arc<SecretKey>],
    ) -> Result<Report> {
        let stoppable = |key: &Arc<SecretKey>| {
            if key.set().is_limited_use() {
                watched_copy(key, &self.watcher()).map(Arc::new)
            } else {
                Ok(key.clone())
            }
        };
        let keys = keys.iter().map(stoppable).collect::<Result<Vec<_>>>();
        let keys = keys.map_err(|error| payment.explain(error))?;
        let signers = Vec::from_iter(keys.iter().map(|key| &**key as &dyn Signer));
        self.finish(payment, &signers)
    }

    pub fn finish(&self, payment: Payment<Planned>, signers: &[&dyn Signer]) -> Result<Report> {
        let payment = payment.sign_with(signers)?.check()?;
        let notes = payment.plan().notes.iter().map(ToString::to_string);
        let remarks = payment.remarks().iter().map(ToString::to_string);
        let warnings = payment.reviews().flat_map(Review::warnings);
        for warning in notes.chain(remarks).chain(warnings) {
            self.caller.warn(&warning);
        }
        let left = payment.plan().left.iter().map(Into::into).collect();
        let text = |review: &Review| (review.tx_hash.clone(), review.to_string());
        let texts = payment.reviews().map(text).collect();
        let payment = if self.is_dry_run {
            PaymentReport::preview(&payment)
        } else {
            let settled = payment.send()?.follow(self.depth)?;
            let report = PaymentReport::settled(&settled);
            // This is a write, so a payment whose call is interrupted stays open for its rerun.
            settled.close()?;
            report
        };
        Ok(Report {
            payment,
            left,
            texts,
        })
    }
}

fn why_idle(plan: &Plan) -> String {
    let line = |(cell, reason): &(Cell, Reason)| {
        let name = out_point_to_text(&cell.out_point);
        format!("\n  {name} ({}) stays: {reason}", Ckb(cell.capacity()))
    };
    let left = plan.left.iter().take(MAX_NAMED).map(line);
    let waiting = (plan.waiting.iter().take(MAX_NAMED)).map(|stake| format!("\n  {stake}"));
    let notes = plan.notes.iter().map(|note| format!("\n  {note}"));
    left.chain(waiting).chain(notes).collect()
}
