//! What a payment carries through all its states, and the journal's part in each step.

use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::{Error, ErrorKind, Result, error};
use ckb_types::H256;
use ckb_types::packed::Byte32;

use super::earlier::{self, Verdict};
use super::flight::{Flight, Landing};
use super::journal::Journal;
use super::planning::plan_against;
use super::{Payment, PaymentId, Receipt, Verified, keep_memos};
use crate::Wallet;
use crate::chain::CellState;
use crate::orders::Rival;
use crate::orders::{Order, Plan};

pub(super) const PAID_ANEW: &str = "the node shows that another transaction has spent a cell of an earlier \
                         attempt, which therefore can never commit. This makes the payment anew";

pub(super) struct Run<'w> {
    pub wallet: &'w Wallet<'w>,
    pub plan: Plan,
    pub receipts: Vec<Receipt>,
    pub is_preview: bool,
    pub journal: Option<Journal<'w>>,
    /// Whether an attempt other than the one being sent can still commit.
    pub has_open_attempt: bool,
    pub takes_all: bool,
    /// An id to tie to a file's transaction, once the user has agreed to send it.
    pub naming: Option<(PaymentId, Draft)>,
    newest_attempt: Option<Byte32>,
    /// Whether that attempt is an earlier run's, and leaves nothing to send.
    is_adopted: bool,
}

pub(super) struct Underway<'w> {
    pub flight: Flight<'w>,
    /// None for an earlier run's transaction.
    pub review: Option<Review>,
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
            naming: None,
            newest_attempt: None,
            is_adopted: false,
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
        let mut run = Self::unrecorded(wallet, Plan::default(), None);
        run.newest_attempt = journal.attempts().pop();
        let (mut rival, mut notes) = (Rival::default(), Vec::new());
        match earlier::settle(wallet, &journal).map_err(|error| run.explain(error))? {
            None => {}
            Some(Verdict::Void) => {
                journal.void()?;
                notes.push(PAID_ANEW.into());
            }
            Some(Verdict::Committed(landing)) => run.receipts.push(receipt(landing, None)),
            Some(Verdict::Open(open)) => (rival, run.has_open_attempt) = (open, true),
        }
        run.takes_all = order.takes_all();
        if run.receipts.is_empty() || order.takes_all() {
            let is_taken = |hash: &Byte32| journal.is_taken(hash);
            let plan = plan_against(wallet.planner(rival), order, &is_taken, false);
            run.plan = plan.map_err(|error| run.explain(error))?;
            run.plan.notes.extend(notes);
        }
        run.journal = Some(journal);
        Ok(run)
    }

    /// From here on, any failure leaves the payment unsettled if there are such attempts.
    pub fn note_attempts(&mut self, attempts: &[Byte32]) {
        (self.has_open_attempt, self.newest_attempt) =
            (!attempts.is_empty(), attempts.last().cloned());
    }

    /// Takes an earlier run's transaction for this payment.
    pub fn adopt(&mut self, hash: Byte32) {
        (self.newest_attempt, self.is_adopted) = (Some(hash), true);
    }

    pub fn adopted(&self) -> Option<Underway<'w>> {
        let hash = self.newest_attempt.clone().filter(|_| self.is_adopted)?;
        let rivals = self
            .journal
            .as_ref()
            .map(Journal::attempts)
            .unwrap_or_default();
        Some(Underway {
            flight: Flight::watch(self.wallet, hash).among(rivals),
            review: None,
        })
    }

    pub fn earlier(&self) -> Option<H256> {
        let committed = self.receipts.iter().find(|it| it.review.is_none());
        let adopted = self.newest_attempt.as_ref().filter(|_| self.is_adopted);
        (committed.map(|it| it.tx_hash.clone())).or(adopted.map(H256::from))
    }

    pub fn at<State>(self, state: State) -> Payment<'w, State> {
        Payment { run: self, state }
    }

    /// Sends draft number `at`.
    pub fn launch(
        &mut self,
        at: usize,
        verified: &Verified,
        review: Review,
    ) -> Result<Underway<'w>> {
        let (wallet, tx, draft) = (self.wallet, verified.transaction(), &self.plan.drafts[at]);
        let is_shared = self.journal.as_ref().is_some_and(Journal::is_shared);
        let then = if is_shared {
            ""
        } else {
            " and waiting for its block"
        };
        wallet
            .view()
            .progress(&format!("Sending {:#x}{then}", tx.hash()));
        self.newest_attempt = Some(tx.hash());
        let rivals = match &mut self.journal {
            Some(journal) => journal.record(draft, Some(tx)),
            None => keep_memos(wallet, draft).and_then(|()| wallet.attempts_beside(&tx.hash())),
        };
        let rivals = rivals.map_err(|error| match is_shared {
            true => self.give_up(error),
            false => self.explain(error),
        })?;
        let review = Some(review);
        match Flight::launch(wallet, tx, rivals) {
            Ok(flight) => Ok(Underway { flight, review }),
            Err(error) => Err(self.give_up(error)),
        }
    }

    pub fn hand_over(&mut self, underway: &mut Underway) -> Result<()> {
        (underway.flight.hand_over()).map_err(|error| self.give_up(error))
    }

    /// Lets other runs use the key, once they can see from the node which cells are taken.
    pub fn share_key(&mut self, last: Option<&mut Underway>) -> Result<()> {
        if self.journal.as_ref().is_some_and(Journal::is_shared) {
            if let Some(underway) = last {
                self.hand_over(underway)?;
                let own = underway.review.as_ref().zip(self.journal.as_ref());
                // Either of two attempts may be sent again, so this is only for the better fee.
                let _ = own.map(|(review, it)| it.forget_replaced(&(&review.tx_hash).into()));
            }
            self.journal.iter_mut().for_each(Journal::give_turn_up);
        }
        Ok(())
    }

    pub fn land(&mut self, Underway { flight, review }: Underway) -> Result<()> {
        let landing = flight.land().map_err(|error| self.give_up(error))?;
        let hash = H256::from(&landing.hash);
        let lost = review.as_ref().filter(|it| it.tx_hash != hash);
        let is_short = lost.is_some_and(|it| self.leaves_any_input(it));
        self.receipts
            .push(receipt(landing, review.filter(|it| it.tx_hash == hash)));
        self.has_open_attempt = false;
        match is_short {
            false => Ok(()),
            true => Err(self.left_behind(hash)),
        }
    }

    /// Whether the attempt that won against a sweep's transaction spent less than it would have.
    pub fn leaves_any_input(&self, review: &Review) -> bool {
        let inputs = review.inputs.iter().map(|it| it.cell.out_point.clone());
        let states = || self.wallet.chain.cell_states(&Vec::from_iter(inputs));
        self.takes_all && !states().is_ok_and(|states| !states.contains(&CellState::Live))
    }

    pub fn left_behind(&self, winner: H256) -> Error {
        let error = error!(
            Unsettled,
            "it left cells behind: run the same command again to move them"
        );
        self.explain(error.with_tx_hash(winner))
    }

    /// Forgets a transaction that reached no pool, unless an earlier attempt needs the record.
    fn give_up(&mut self, mut error: Error) -> Error {
        if error.kind() != ErrorKind::Unsettled && !self.has_open_attempt {
            let own = self.journal.as_mut().zip(self.newest_attempt.as_ref());
            if let Some(Err(cause)) = own.map(|(journal, hash)| journal.withdraw(hash)) {
                error = error!(
                    Unsettled,
                    "{error}. A later run may still send the transaction ({cause}): run the same \
                     command again"
                );
            }
        }
        self.explain(error)
    }

    /// Ends a payment that is reported as `state`.
    pub fn close(mut self, state: &str) -> Result<()> {
        let closed = self.journal.as_mut().map_or(Ok(()), Journal::close);
        closed.map_err(|cause| {
            let error = error!(
                Unsettled,
                "the payment is {state}, but its record cannot be removed ({cause}). Until it is, \
                 the same command reports this payment and makes no new one: run it again"
            );
            self.with_hash(error)
        })
    }

    fn with_hash(&self, error: Error) -> Error {
        let committed = self.receipts.last().map(|it| it.tx_hash.clone());
        match self.newest_attempt.as_ref().map(H256::from).or(committed) {
            Some(hash) if error.kind() == ErrorKind::Unsettled => error.with_tx_hash(hash),
            _ => error,
        }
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
        error = self.with_hash(error);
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

pub(super) fn receipt(landing: Landing, review: Option<Review>) -> Receipt {
    Receipt {
        tx_hash: landing.hash.into(),
        block: landing.block,
        review,
    }
}
