//! What a payment carries through all its states, and the journal's part in each step.

use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::{Error, ErrorKind, Result, error};

use super::earlier::{self, Verdict};
use super::flight::{Flight, Landing};
use super::journal::Journal;
use super::{Payment, Receipt, Verified};
use crate::chain::CellState;
use crate::orders::{Order, Plan};
use crate::planner::{Rival, not_settled};
use crate::{Planner, Wallet};

const PAID_ANEW: &str = "the node shows that another transaction has spent a cell of an earlier \
                         attempt, which therefore can never commit. This makes the payment anew";

pub(super) struct Run<'w> {
    pub wallet: &'w Wallet<'w>,
    pub plan: Plan,
    pub receipts: Vec<Receipt>,
    pub is_preview: bool,
    journal: Option<Journal<'w>>,
    /// Whether an attempt other than the one being sent can still commit.
    has_open_attempt: bool,
    takes_all: bool,
}

pub(super) struct Underway<'w> {
    flight: Flight<'w>,
    review: Review,
}

impl<'w> Run<'w> {
    pub fn unrecorded(wallet: &'w Wallet<'w>, plan: Plan, earlier: Option<Receipt>) -> Self {
        Self {
            wallet,
            plan,
            receipts: Vec::from_iter(earlier),
            is_preview: false,
            journal: None,
            has_open_attempt: false,
            takes_all: false,
        }
    }

    pub fn preview(wallet: &'w Wallet<'w>, plan: Plan) -> Self {
        Self {
            is_preview: true,
            ..Self::unrecorded(wallet, plan, None)
        }
    }

    pub fn begin(wallet: &'w Wallet<'w>, order: &dyn Order) -> Result<Self> {
        let mut journal = Journal::open(wallet, order)?;
        let verdict = (journal.entry()).map(|it| earlier::settle(wallet, it, &journal.place()));
        let mut run = Self::unrecorded(wallet, Plan::default(), None);
        let (mut rival, mut notes) = (Rival::default(), Vec::new());
        match verdict.transpose()? {
            None => {}
            Some(Verdict::Void) => {
                journal.strike()?;
                notes.push(PAID_ANEW.into());
            }
            Some(Verdict::Committed(landing)) => run.receipts.push(receipt(landing, None)),
            Some(Verdict::Open(open)) => (rival, run.has_open_attempt) = (open, true),
        }
        (run.journal, run.takes_all) = (Some(journal), order.takes_all());
        if run.receipts.is_empty() || order.takes_all() {
            let plan = plan_against(Planner::new(wallet, rival), order);
            run.plan = plan.map_err(|error| run.explain(error))?;
            run.plan.notes.extend(notes);
        }
        Ok(run)
    }

    pub fn at<State>(self, state: State) -> Payment<'w, State> {
        Payment { run: self, state }
    }

    pub fn launch(&mut self, verified: &Verified, review: Review) -> Result<Underway<'w>> {
        let (wallet, tx) = (self.wallet, verified.transaction());
        wallet.progress(&format!(
            "Sending {:#x} and waiting for its block",
            tx.hash()
        ));
        let rivals = self.journal.as_mut().map(|journal| journal.record(tx));
        let rivals = rivals.transpose().map_err(|error| self.explain(error))?;
        match Flight::launch(wallet, tx, rivals.unwrap_or_default()) {
            Ok(flight) => Ok(Underway { flight, review }),
            Err(error) => Err(self.give_up(error)),
        }
    }

    pub fn land(&mut self, Underway { flight, review }: Underway) -> Result<()> {
        let landing = flight.land().map_err(|error| self.give_up(error))?;
        let is_ours = landing.hash == review.tx_hash.clone().into();
        let is_short = !is_ours && self.takes_all && self.leaves_any_input(&review);
        self.receipts
            .push(receipt(landing, is_ours.then_some(review)));
        self.has_open_attempt = false;
        match is_short {
            false => Ok(()),
            true => Err(self.explain(error!(
                Unsettled,
                "it left cells behind: run the same command again to move them"
            ))),
        }
    }

    /// Whether the attempt that won against this transaction spent less than it would have.
    fn leaves_any_input(&self, review: &Review) -> bool {
        let inputs = review.inputs.iter().map(|it| it.cell.out_point.clone());
        let states = self.wallet.chain.cell_states(&Vec::from_iter(inputs));
        !states.is_ok_and(|states| states.iter().all(|it| *it == CellState::Gone))
    }

    /// Forgets a transaction that reached no pool, unless an earlier attempt needs the record.
    fn give_up(&mut self, error: Error) -> Error {
        if error.kind() != ErrorKind::Unsettled && !self.has_open_attempt {
            // A record that stays only makes the next run spend the same cell.
            let _ = self.strike();
        }
        self.explain(error)
    }

    pub fn strike(&mut self) -> Result<()> {
        self.journal.as_mut().map_or(Ok(()), Journal::strike)
    }

    pub fn record_place(&self) -> Option<String> {
        self.journal.as_ref().map(Journal::place)
    }

    pub fn explain(&self, mut error: Error) -> Error {
        // An earlier attempt can be the very reason for a refusal.
        if self.has_open_attempt && error.kind() != ErrorKind::Unsettled {
            error = Error::new(ErrorKind::Unsettled, error.to_string())
                .about("an earlier attempt at this payment may still commit");
        }
        let (own, earlier): (Vec<_>, Vec<_>) =
            self.receipts.iter().partition(|it| it.review.is_some());
        if !own.is_empty() {
            let (done, all) = (own.len(), self.plan.drafts.len());
            error = error.about(format!("{done} of {all} transactions are committed"));
        }
        earlier.iter().fold(error, |error, receipt| {
            error.about(format!(
                "an earlier run's {:#x} is committed",
                receipt.tx_hash
            ))
        })
    }
}

fn receipt(landing: Landing, review: Option<Review>) -> Receipt {
    Receipt {
        tx_hash: landing.hash.into(),
        block: landing.block,
        review,
    }
}

/// Whatever the order, a plan that could commit beside an earlier attempt is never sent.
fn plan_against(planner: Planner, order: &dyn Order) -> Result<Plan> {
    planner.wallet.ensure_current()?;
    planner.wallet.progress("Collecting cells");
    let mut plan = order.plan(&planner)?;
    let Some(anchor) = &planner.rival.anchor else {
        return Ok(plan);
    };
    let is_anchored = |draft: &Draft| draft.inputs().iter().any(|it| it.out_point == *anchor);
    if !order.takes_all() && !plan.drafts.first().is_some_and(is_anchored) {
        return Err(not_settled());
    }
    if planner.rival.replacement.is_some() {
        plan.notes.push(
            "This replaces an earlier attempt that is still in the pool, for at least the fee \
             that the node asks of a replacement. Only one of the two can commit."
                .into(),
        );
    }
    Ok(plan)
}
