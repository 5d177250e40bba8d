//! What every sending command shows and asks on a payment's way from planned to settled.

use std::time::Duration;

use ckb_sphincs_core::fee::Fees;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_node::StoreError;
use ckb_sphincs_wallet::Wallet;
use ckb_sphincs_wallet::orders::Order;
use ckb_sphincs_wallet::payment::{
    Checked, Engine, Payment, PaymentId, Planned, Receipt, Settled, Signed, Status,
};
use ckb_sphincs_wallet::report::PaymentReport;
use serde_json::{Value, json};

use crate::context::Context;
use crate::input::sending::{SendArgs, WaitArgs};
use crate::output::payment;

#[derive(Clone, Copy)]
pub struct Sender<'a> {
    context: &'a Context,
    args: &'a SendArgs,
    id: Option<&'a PaymentId>,
    /// The depth to wait for.
    depth: u64,
}

/// A payment that is yet to be reported.
pub struct Outcome<'a> {
    context: &'a Context,
    stage: Stage<'a>,
}

enum Stage<'a> {
    DryRun(Payment<'a, Checked>),
    Settled(Payment<'a, Settled>),
}

impl<'a> Sender<'a> {
    pub fn new(context: &'a Context, args: &'a SendArgs) -> Result<Self> {
        context.ui.ensure_can_ask(args.yes || args.dry_run)?;
        Ok(Self {
            context,
            args,
            id: None,
            depth: 1,
        })
    }

    pub fn tracking(self, id: Option<&'a PaymentId>, wait: &WaitArgs) -> Self {
        if let Some(id) = id {
            self.context.ui.add_to_report("id", id.as_str().into());
        }
        let depth = wait.depth();
        Self { id, depth, ..self }
    }

    pub fn wallet(self, fees: Fees) -> Result<Wallet<'a>> {
        let mut wallet = self.context.wallet().map_err(StoreError::in_doubt)?;
        wallet.fees = fees;
        wallet.patience = Duration::from_secs(self.args.timeout);
        Ok(wallet)
    }

    pub fn engine(self, wallet: &'a Wallet) -> Engine<'a> {
        if self.args.dry_run {
            wallet.payments().previewing()
        } else {
            wallet.payments()
        }
    }

    pub fn begin(self, wallet: &'a Wallet, order: &dyn Order) -> Result<Payment<'a, Planned>> {
        self.engine(wallet).begin(order, self.id)
    }

    /// Every step, for a command that adds nothing to the report.
    pub fn pay(self, wallet: &'a Wallet, order: &dyn Order, keys: &[&dyn Signer]) -> Result<()> {
        self.send(self.begin(wallet, order)?.sign_with(keys)?)?
            .finish("", json!({}))
    }

    /// Shows each transaction, asks once, and sends.
    pub fn send(self, payment: Payment<'a, Signed>) -> Result<Outcome<'a>> {
        let payment = payment.check()?;
        let shown: String = payment.reviews().map(Review::to_string).collect();
        self.send_checked(payment, &shown)
    }

    /// The same, with `shown` in place of the transactions.
    pub fn send_checked(self, payment: Payment<'a, Checked>, shown: &str) -> Result<Outcome<'a>> {
        let context = self.context;
        let ui = &context.ui;
        if !self.args.dry_run && payment.reviews().next().is_some() {
            ui.note(shown);
        }
        ui.warn_of_notes(&payment.plan().notes);
        payment::warn_of_remarks(ui, payment.remarks());
        if self.args.dry_run {
            let stage = Stage::DryRun(payment);
            return Ok(Outcome { context, stage });
        }
        let answer = ui.confirm("Send?", self.args.yes || !payment.needs_consent());
        answer.map_err(|error| payment.explain(error))?;
        let stage = Stage::Settled(payment.send()?.follow(self.depth)?);
        Ok(Outcome { context, stage })
    }
}

impl Outcome<'_> {
    /// None in a dry run.
    pub fn receipts(&self) -> Vec<Receipt> {
        match &self.stage {
            Stage::DryRun(_) => Vec::new(),
            Stage::Settled(payment) => payment.receipts(),
        }
    }

    /// Where the last transaction is. None in a dry run.
    pub fn status(&self) -> Option<Status> {
        match &self.stage {
            Stage::DryRun(_) => None,
            Stage::Settled(payment) => Some(payment.transactions().pop()?.0),
        }
    }

    /// Reports, with `more` added to the text and `fields` to the JSON, and then closes the payment.
    pub fn finish(self, more: &str, mut fields: Value) -> Result<()> {
        let ui = &self.context.ui;
        let payment = match self.stage {
            Stage::Settled(payment) => payment,
            Stage::DryRun(payment) => {
                let text = describe_dry_run(&payment);
                add_report(&mut fields, &PaymentReport::preview(&payment));
                return ui.report(&(text + more), &fields);
            }
        };
        let mut text = describe(&payment.transactions());
        if payment.reorganisations() > 0 {
            text += "A reorganisation undid it meanwhile, and the count began anew.\n";
        }
        add_report(&mut fields, &PaymentReport::settled(&payment));
        ui.report(&(text + more), &fields).map_err(|cause| {
            let Some(Status { tx_hash, .. }) = payment.least_advanced() else {
                return cause;
            };
            let state = fields["status"].as_str().unwrap_or_default();
            error!(Unsettled, "{tx_hash:#x} is {state}, but {cause}").with_tx_hash(tx_hash)
        })?;
        payment.close()
    }
}

fn describe(transactions: &[(Status, Option<&Review>)]) -> String {
    let mut text = String::new();
    for (status, review) in transactions {
        if review.is_none() && payment::is_payment(status) {
            text += "An earlier run already sent this, and it is not paid again.\n";
        }
        text += &payment::status_line(status);
    }
    text
}

fn describe_dry_run(payment: &Payment<Checked>) -> String {
    let mut text = describe(&payment.transactions());
    text.extend(payment.reviews().map(Review::to_string));
    text + "Dry run: nothing was sent.\n"
}

fn add_report(fields: &mut Value, report: &PaymentReport) {
    if let (Some(fields), Value::Object(report)) = (fields.as_object_mut(), json!(report)) {
        fields.extend(report);
    }
}
