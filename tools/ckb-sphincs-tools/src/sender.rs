//! What every sending command shows and asks on a payment's way from planned to settled.

use std::time::Duration;

use ckb_sphincs_core::fee::Fees;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::text::count;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_wallet::Wallet;
use ckb_sphincs_wallet::orders::Order;
use ckb_sphincs_wallet::payment::{
    Checked, Followed, Payment, PaymentId, Planned, Receipt, Settled, Signed,
};
use serde_json::{Value, json};

use crate::commands::status;
use crate::context::Context;
use crate::input::sending::{SendArgs, WaitArgs};
use crate::output::report;

#[derive(Clone, Copy)]
pub struct Sender<'a> {
    context: &'a Context,
    args: &'a SendArgs,
    id: Option<&'a PaymentId>,
    /// The depth to wait for. A run that has one shares its key with others.
    depth: Option<u64>,
}

/// A payment that is committed, or was only shown, and is yet to be reported.
pub struct Outcome<'a> {
    sender: Sender<'a>,
    unsent: Vec<Review>,
    pub settled: Option<Payment<'a, Settled>>,
    followed: Option<Payment<'a, Followed>>,
}

impl<'a> Sender<'a> {
    pub fn new(context: &'a Context, args: &'a SendArgs) -> Result<Self> {
        context.ui.ensure_can_ask(args.yes || args.dry_run)?;
        Ok(Self {
            context,
            args,
            id: None,
            depth: None,
        })
    }

    pub fn tracking(self, id: Option<&'a PaymentId>, wait: &WaitArgs) -> Self {
        if let Some(id) = id {
            self.context.ui.add_to_report("id", id.as_str().into());
        }
        let depth = wait.depth().or(id.map(|_| 1));
        Self { id, depth, ..self }
    }

    pub fn wallet(self, fees: Fees) -> Result<Wallet<'a>> {
        let mut wallet = self.context.wallet()?;
        (wallet.fees, wallet.patience) = (fees, Duration::from_secs(self.args.timeout));
        Ok(wallet)
    }

    pub fn begin(self, wallet: &'a Wallet, order: &dyn Order) -> Result<Payment<'a, Planned>> {
        match (self.args.dry_run, self.depth) {
            (true, None) => wallet.preview(order),
            (true, Some(_)) => wallet.preview_shared(order, self.id),
            (false, None) => wallet.begin(order),
            (false, Some(_)) => wallet.begin_shared(order, self.id),
        }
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
        let ui = &self.context.ui;
        let reviews: Vec<Review> = payment.reviews().cloned().collect();
        let is_dry = self.args.dry_run && !reviews.is_empty();
        if !reviews.is_empty() && !is_dry {
            ui.note(shown);
        }
        ui.warn_of_notes(&payment.plan().notes);
        let mut outcome = Outcome {
            sender: self,
            unsent: Vec::new(),
            settled: None,
            followed: None,
        };
        if is_dry {
            outcome.unsent = reviews;
        } else if let (true, Some(_), Some(hash)) =
            (self.args.dry_run, self.depth, payment.earlier())
        {
            ui.note(&format!(
                "An earlier run already sent this, as {hash:#x}: nothing would be sent."
            ));
            ui.add_to_report("earlier", json!(hash));
        } else if !self.args.dry_run || !payment.receipts().is_empty() {
            let answer = ui.confirm("Send?", self.args.yes || reviews.is_empty());
            answer.map_err(|error| payment.explain(error))?;
            match self.depth {
                None => outcome.settled = Some(payment.send()?.wait()?),
                Some(depth) => outcome.followed = Some(payment.send()?.follow(depth)?),
            }
        }
        Ok(outcome)
    }
}

impl Outcome<'_> {
    pub fn receipts(&self) -> &[Receipt] {
        self.settled.as_ref().map_or(&[], Payment::receipts)
    }

    /// Reports, with `more` added to the text and `fields` to the JSON, and then closes the payment.
    pub fn finish(self, more: &str, mut fields: Value) -> Result<()> {
        let (mut text, mut rows) = (String::new(), Vec::new());
        for review in &self.unsent {
            text += &review.to_string();
            rows.push(report::transaction(review));
        }
        if !self.unsent.is_empty() {
            text += "Dry run: nothing was sent.\n";
        }
        for receipt in self.receipts() {
            let (hash, review) = (&receipt.tx_hash, receipt.review.as_ref());
            if review.is_none() {
                text += "An earlier run already sent this, and it was not sent again.\n";
            }
            text += &format!("Committed {hash:#x} in block {}\n", count(receipt.block));
            let mut row = review.map_or(json!({ "tx_hash": hash }), report::transaction);
            row["block"] = receipt.block.into();
            row["resumed"] = review.is_none().into();
            rows.push(row);
        }
        let mut last = self.receipts().last().map(|it| it.tx_hash.clone());
        let mut state = "committed";
        for (status, review) in self.followed.iter().flat_map(Payment::transactions) {
            if review.is_none() {
                text += "An earlier run already sent this, and it was not sent again.\n";
            }
            let (line, mut row) = status::describe(status);
            row["resumed"] = review.is_none().into();
            if let Some(Value::Object(details)) = review.as_ref().map(report::transaction) {
                details
                    .into_iter()
                    .for_each(|(name, value)| row[name] = value);
            }
            (text, last) = (text + &line, Some(status.tx_hash.clone()));
            state = status.block.map_or("submitted", |_| state);
            rows.push(row);
        }
        if let Some(followed) = &self.followed {
            fields["reorganisations"] = followed.reorganisations().into();
            if followed.reorganisations() > 0 {
                text += "A reorganisation undid it meanwhile, and the count began anew.\n";
            }
        }
        let is_dry = self.sender.args.dry_run;
        fields["status"] = if is_dry { "dry_run" } else { state }.into();
        fields["transactions"] = rows.into();
        let reported = self.sender.context.ui.report(&(text + more), &fields);
        reported.map_err(|cause| match last {
            Some(hash) => error!(Unsettled, "{hash:#x} is {state}, but {cause}").with_tx_hash(hash),
            None => cause,
        })?;
        self.followed.map_or(Ok(()), |it| it.close())?;
        self.settled.map_or(Ok(()), |it| it.close())
    }
}
