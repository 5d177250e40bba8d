//! The sources' pools. Honest pools differ, so only what is in blocks has to agree.

use std::collections::HashSet;

use ckb_sphincs_core::fee::Replacement;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_wallet::chain::{Admission, CellState, Pool, TxStatus};
use ckb_types::core::{HeaderView, TransactionView};
use ckb_types::packed::{Byte32, OutPoint};

use super::AgreedChain;
use super::agreement::{Round, Wording, equal};
use super::asking::{Source, side_by_side};
use crate::RpcChain;

/// A cell's state at one source and, if that is in dispute, the status of its transaction there.
type Sighting = (CellState, Option<TxStatus>);

impl AgreedChain {
    pub(super) fn unproven_statuses(&self, hashes: &[Byte32]) -> Result<Vec<TxStatus>> {
        let question = |chain: &RpcChain, hashes: &[Byte32], _| chain.statuses(hashes);
        self.each(hashes, question, merged_status, status_words)
    }
}

// A default method would answer without asking the sources.
#[deny(clippy::missing_trait_methods)]
impl Pool for AgreedChain {
    fn cell_states(&self, out_points: &[OutPoint]) -> Result<Vec<CellState>> {
        self.each(out_points, sightings, merged_state, |cell, (state, _)| {
            let claim = match state {
                CellState::Gone => "it is not live",
                _ => "it is live",
            };
            (format!("cell {}", out_point_to_text(cell)), claim.into())
        })
    }

    /// Never `Refused`: a source can refuse a transaction, and pass it on all the same.
    fn send(&self, tx: &TransactionView) -> Result<Admission> {
        let sources = self.in_turn();
        let outcomes = side_by_side(&sources, &|source: &Source| source.chain.send(tx));
        let mut is_contested = false;
        let mut reasons = Vec::new();
        for (source, outcome) in sources.into_iter().zip(outcomes) {
            is_contested |= matches!(outcome, Ok(Admission::Contested(_)));
            match outcome {
                Ok(Admission::Refused(reason) | Admission::Contested(reason)) | Err(reason) => {
                    reasons.push(source.blame(reason).to_string());
                }
                Ok(_) => return Ok(Admission::Taken),
            }
        }
        let reasons = reasons.join("; ");
        if is_contested {
            return Ok(Admission::Contested(error!(Rejected, "{reasons}")));
        }
        Err(error!(Node, "{reasons}"))
    }

    fn status(&self, hash: &Byte32) -> Result<TxStatus> {
        Ok(self.statuses(std::slice::from_ref(hash))?.remove(0))
    }

    fn statuses(&self, hashes: &[Byte32]) -> Result<Vec<TxStatus>> {
        self.settle(|_| {
            let statuses = self.unproven_statuses(hashes)?;
            let commits = hashes.iter().zip(&statuses);
            let commits = commits.filter_map(|(hash, status)| match status {
                TxStatus::Committed(block) => Some((hash.clone(), *block)),
                _ => None,
            });
            Ok(match self.prove_new(commits.collect())? {
                Round::Agreed(()) => Round::Agreed(statuses),
                Round::Split(error) => Round::Split(error),
            })
        })
    }

    /// Only if the sources agree at once. The other methods settle any difference.
    fn statuses_at_tip(&self, hashes: &[Byte32]) -> Result<Option<(Vec<TxStatus>, HeaderView)>> {
        let answers = self.ask_all(|chain| {
            let Some((statuses, tip)) = chain.statuses_at_tip(hashes)? else {
                return Ok(None);
            };
            Ok(Some((statuses, self.with_work(tip)?)))
        })?;
        let answers: Option<Vec<_>> = answers.into_iter().map(|it| it.value).collect();
        Ok(answers.and_then(|answers| {
            let tip = equal(&Vec::from_iter(answers.iter().map(|it| &it.1)))?;
            let status =
                |at: usize| merged_status(&Vec::from_iter(answers.iter().map(|it| &it.0[at])));
            Some((
                (0..hashes.len()).map(status).collect::<Option<Vec<_>>>()?,
                tip,
            ))
        }))
    }

    /// The lowest price, so that no single source can raise the fee.
    fn replacement(&self, tx: &TransactionView) -> Result<Option<Replacement>> {
        let size = tx.data().serialized_size_in_block();
        let prices = self.ask_all(|chain| chain.replacement(tx))?;
        let prices = prices.into_iter().filter_map(|it| it.value);
        Ok(prices.min_by_key(|it| it.min_fee(size)))
    }

    /// All pools together. If one is hidden, the others cannot show that something is absent.
    fn pooled(&self) -> Result<Option<Vec<Byte32>>> {
        let pools = self.ask_all(RpcChain::pooled)?.into_iter();
        let pools: Option<Vec<_>> = pools.map(|it| it.value).collect();
        let mut seen = HashSet::new();
        let distinct = |pools: Vec<Vec<Byte32>>| {
            let hashes = pools.into_iter().flatten();
            hashes.filter(|it| seen.insert(it.clone())).collect()
        };
        Ok(pools.map(distinct))
    }
}

fn sightings(chain: &RpcChain, cells: &[OutPoint], is_again: bool) -> Result<Vec<Sighting>> {
    let mut makers = Vec::new();
    if is_again {
        makers = chain.statuses(&Vec::from_iter(cells.iter().map(OutPoint::tx_hash)))?;
    }
    let mut makers = makers.into_iter();
    let states = chain.cell_states(cells)?.into_iter();
    Ok(states.map(|state| (state, makers.next())).collect())
}

/// A spend in any pool counts, so that no payment pushes another out.
fn merged_state(sightings: &[&Sighting]) -> Option<CellState> {
    let count = |state| sightings.iter().filter(|it| it.0 == state).count();
    match count(CellState::Gone) {
        0 if count(CellState::SpentInPool) > 0 => return Some(CellState::SpentInPool),
        0 => return Some(CellState::Live),
        gone if gone == sightings.len() => return Some(CellState::Gone),
        _ => {}
    }
    // A cell that is made in a pool is gone for a pool that lacks its maker, or has its spender.
    let makers: Option<Vec<&TxStatus>> = sightings.iter().map(|it| it.1.as_ref()).collect();
    if merged_status(&makers?)? != TxStatus::Pending {
        return None;
    }
    let mut with_maker = sightings
        .iter()
        .filter(|it| it.1 == Some(TxStatus::Pending));
    if with_maker.all(|it| it.0 == CellState::Live) {
        return Some(CellState::Live);
    }
    Some(CellState::Gone)
}

/// One pool that has a transaction is enough for it to commit.
fn merged_status(statuses: &[&TxStatus]) -> Option<TxStatus> {
    let is_committed = |it: &&TxStatus| matches!(it, TxStatus::Committed(_));
    let is_rejected = |it: &&TxStatus| matches!(it, TxStatus::Rejected(_));
    if statuses.iter().any(is_committed) {
        equal(statuses)
    } else if statuses.contains(&&TxStatus::Pending) {
        Some(TxStatus::Pending)
    } else if statuses.iter().all(is_rejected) {
        Some(statuses[0].clone())
    } else {
        Some(TxStatus::Unknown)
    }
}

fn status_words(hash: &Byte32, status: &TxStatus) -> Wording {
    let claim = match status {
        TxStatus::Committed(block) => format!("it is in block {block}"),
        _ => "it is in no block".into(),
    };
    (format!("transaction {hash:#x}"), claim)
}

#[cfg(test)]
mod tests {
    use CellState::{Gone, Live, SpentInPool};
    use TxStatus::{Committed, Pending, Rejected, Unknown};

    use super::*;

    #[test]
    fn a_commit_takes_every_source_and_a_pool_only_one() {
        let rejected = || Rejected("full".into());
        let table = [
            (Committed(7), Committed(7), Some(Committed(7))),
            (Committed(7), Committed(8), None),
            (Committed(7), Pending, None),
            (Committed(7), Unknown, None),
            (Pending, rejected(), Some(Pending)),
            (Pending, Unknown, Some(Pending)),
            (rejected(), Unknown, Some(Unknown)),
            (rejected(), rejected(), Some(rejected())),
        ];
        for (a, b, merged) in table {
            assert_eq!(merged_status(&[&a, &b]), merged);
            assert_eq!(merged_status(&[&b, &a]), merged);
        }
    }

    #[test]
    fn only_a_pool_excuses_a_cell_that_is_gone_at_one_source() {
        let table = [
            ((Live, None), (Live, None), Some(Live)),
            ((Live, None), (SpentInPool, None), Some(SpentInPool)),
            ((Gone, None), (Gone, None), Some(Gone)),
            ((Live, None), (Gone, None), None),
            ((Live, Some(Pending)), (Gone, Some(Unknown)), Some(Live)),
            ((Live, Some(Pending)), (Gone, Some(Pending)), Some(Gone)),
            ((Live, Some(Unknown)), (Gone, Some(Unknown)), None),
            ((Live, Some(Pending)), (Gone, Some(Committed(7))), None),
            ((Live, Some(Committed(7))), (Gone, Some(Committed(7))), None),
        ];
        for (a, b, merged) in table {
            assert_eq!(merged_state(&[&a, &b]), merged);
            assert_eq!(merged_state(&[&b, &a]), merged);
        }
    }
}
