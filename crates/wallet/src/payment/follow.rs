//! Watching sent transactions until they are deep enough, through reorganisations.

use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::{Error, Result, error};
use ckb_types::packed::Byte32;

use super::journal::Journal;
use super::run::Run;
use super::status::Status;
use super::{Payment, Sent};
use crate::chain::CellState;

/// So many looks in a row may miss a transaction. A node takes those of an undone block back into
/// its pool within moments.
const MAX_MISSES: u32 = 8;

/// The node has every transaction, at the depth that was asked for.
pub struct Followed {
    transactions: Vec<(Status, Option<Review>)>,
    reorganisations: u32,
}

/// One transaction of a payment, in all its attempts.
struct Watched {
    attempts: Vec<Byte32>,
    review: Option<Review>,
    block: Option<u64>,
    misses: u32,
}

impl<'w> Payment<'w, Sent<'w>> {
    /// Waits until each transaction is `depth` blocks deep, or with 0, until the node has it. If a
    /// reorganisation undoes one, it is sent again and the count starts anew.
    pub fn follow(self, depth: u64) -> Result<Payment<'w, Followed>> {
        let (mut run, mut watched) = (self.run, Vec::new());
        let mut watch = |attempts, review, block| {
            watched.push(Watched {
                attempts,
                review,
                block,
                misses: 0,
            });
        };
        for it in &run.receipts {
            watch(
                vec![(&it.tx_hash).into()],
                it.review.clone(),
                Some(it.block),
            );
        }
        let planned = self.state.0.as_ref().and_then(|it| it.review.clone());
        if let Some(mut underway) = self.state.0 {
            run.hand_over(&mut underway)?;
            watch(underway.flight.attempts(), underway.review, None);
        }
        let followed = follow(&run, watched, depth).map_err(|error| run.explain(error))?;
        if let (Some((winner, None)), Some(lost)) = (followed.transactions.last(), planned)
            && run.leaves_any_input(&lost)
        {
            return Err(run.left_behind(winner.tx_hash.clone()));
        }
        Ok(run.at(followed))
    }
}

impl Payment<'_, Followed> {
    /// Each transaction, and what it does unless an earlier run sent it.
    pub fn transactions(&self) -> &[(Status, Option<Review>)] {
        &self.state.transactions
    }

    /// How often a transaction was seen to leave its block.
    pub fn reorganisations(&self) -> u32 {
        self.state.reorganisations
    }

    /// Call it once the transactions are safely reported. From then on the same order is a new
    /// payment, unless it has the same id.
    pub fn close(self) -> Result<()> {
        self.run.close("sent")
    }
}

fn follow(run: &Run, mut watched: Vec<Watched>, depth: u64) -> Result<Followed> {
    let (wallet, mut reorganisations) = (run.wallet, 0);
    if depth > 1 && !watched.is_empty() {
        wallet
            .view()
            .progress(&format!("Waiting for {depth} confirmations"));
    }
    let mut patience = wallet.view().start_waiting();
    loop {
        let (mut reached, mut short) = (Vec::new(), None);
        for one in &mut watched {
            let problem = match one.look(run, &mut reorganisations) {
                Ok(status) if one.misses == 0 && status.depth >= depth => {
                    let review = one.review.as_ref();
                    let review = review.filter(|it| it.tx_hash == status.tx_hash).cloned();
                    reached.push((status, review));
                    continue;
                }
                Ok(status) if one.misses == 0 => {
                    let (found, hash) = (status.depth, status.tx_hash);
                    error!(Unsettled, "has {found} of {depth} confirmations").with_tx_hash(hash)
                }
                Ok(status) => {
                    let problem = error!(Unsettled, "was lost by the node, and still may commit");
                    problem.with_tx_hash(status.tx_hash)
                }
                Err(cause) => error!(Unsettled, "cannot be looked up ({cause})")
                    .with_tx_hash(one.attempts[one.attempts.len() - 1].clone().into()),
            };
            if one.misses > MAX_MISSES {
                return Err(unsettled(&problem));
            }
            short.get_or_insert(problem);
        }
        match short {
            None => {
                return Ok(Followed {
                    transactions: reached,
                    reorganisations,
                });
            }
            Some(problem) if !patience.tick() => return Err(unsettled(&problem)),
            Some(_) => {}
        }
    }
}

fn unsettled(problem: &Error) -> Error {
    let hash = problem.tx_hash().cloned().unwrap_or_default();
    let error = error!(
        Unsettled,
        "transaction {hash:#x} {problem}: run the same command again, which never pays twice"
    );
    error.with_tx_hash(hash)
}

impl Watched {
    fn look(&mut self, run: &Run, reorganisations: &mut u32) -> Result<Status> {
        let mut status = run.wallet.sight(&self.attempts)?;
        if let Some(block) = self.block.filter(|block| status.block != Some(*block)) {
            *reorganisations += 1;
            run.wallet.view().progress(&format!(
                "A reorganisation took {:#x} out of block {block}. Waiting for it anew",
                status.tx_hash
            ));
        }
        self.block = status.block;
        if !status.is_at_node() {
            // Another run with the same id may have replaced it.
            let now = run.journal.as_ref().map(Journal::attempts_under_id);
            let mut others = now.transpose()?.unwrap_or_default();
            others.retain(|it| !self.attempts.contains(it));
            self.attempts.extend(others);
            run.send_again()?;
            status = run.wallet.sight(&self.attempts)?;
        }
        self.misses = if status.is_at_node() {
            0
        } else {
            self.misses + 1
        };
        Ok(status)
    }
}

impl Run<'_> {
    /// Offers the node what it has lost. That waits for no turn: whoever has it sees to the outbox.
    fn send_again(&self) -> Result<()> {
        if let Some(journal) = self.journal.as_ref().filter(|it| it.is_shared()) {
            return journal.tend_if_free();
        }
        // A file's transaction is in no outbox.
        for draft in &self.plan.drafts {
            let tx = draft.finish()?;
            let inputs = Vec::from_iter(tx.input_pts_iter());
            let states = self.wallet.chain.cell_states(&inputs)?;
            if states.iter().all(|state| *state == CellState::Live) {
                self.wallet.chain.send(&tx)?;
            }
        }
        Ok(())
    }
}
