//! A node's pool.

use std::collections::HashSet;

use ckb_jsonrpc_types::{self as json, Status};
use ckb_sphincs_core::cell::is_well_formed;
use ckb_sphincs_core::fee::Replacement;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_wallet::chain::{Admission, CellState, Pool, TxStatus};
use ckb_types::H256;
use ckb_types::core::{FeeRate, HeaderView, TransactionView};
use ckb_types::packed::{Byte32, OutPoint};
use serde::Deserialize;
use serde_json::json;

use super::RpcChain;
use super::call::{Answer, Call};
use super::endpoint::{Outcome, if_given};
use super::heights::tip_call;
use super::replies::{Lookup, PoolInfo};
use super::requests::REQUEST_TOO_LARGE;
use super::retry::Effort;

const ALREADY_IN_POOL: i64 = -1107;
const REPLACEMENT_REFUSED: i64 = -1111;
/// An input or a cell dep is spent or unknown.
const UNRESOLVED: i64 = -301;
const FAILED_VERIFICATION: i64 = -302;
const POOL_VERDICTS: std::ops::RangeInclusive<i64> = -1199..=-1100;

/// From so many cells on, reading a small pool is worth more requests.
const MANY_CELLS: usize = 100;
/// A pool is small if there are so many cells to ask about for each of its transactions.
const CELLS_PER_TRANSACTION: usize = 10;

#[derive(Deserialize)]
struct PoolHashes {
    pending: Vec<H256>,
    proposed: Vec<H256>,
}

/// A reply to `get_live_cell` without the cell, whose args can be huge.
#[derive(Deserialize)]
pub(super) struct Liveness {
    pub status: String,
}

/// Public nodes often keep their pool to themselves.
pub(super) fn pool_call() -> Call {
    Call::bare("get_raw_tx_pool").optional()
}

pub(super) fn pool_hashes_in(answer: Answer) -> Option<Vec<Byte32>> {
    let pool: PoolHashes = if_given(answer)?;
    let hashes = pool.proposed.into_iter().chain(pool.pending);
    Some(hashes.map(Byte32::from).collect())
}

impl RpcChain {
    /// Those of many cells that no transaction in the pool spends, or none if that takes long to
    /// tell. The pool answers about one cell at a time, and far more slowly than the chain does.
    fn untouched_by_pool<'c>(&self, cells: &'c [OutPoint]) -> Result<HashSet<&'c OutPoint>> {
        if cells.len() < MANY_CELLS {
            return Ok(HashSet::new());
        }
        let is_small = |it: &Vec<Byte32>| it.len() <= cells.len() / CELLS_PER_TRANSACTION;
        let Some(hashes) = self.pooled()?.filter(is_small) else {
            return Ok(HashSet::new());
        };
        let mut untouched: HashSet<_> = cells.iter().collect();
        self.each_transaction(&hashes, |tx| match tx {
            Some(tx) => {
                for input in tx.input_pts_iter() {
                    untouched.remove(&input);
                }
            }
            // What has replaced it is not among the hashes.
            None => untouched.clear(),
        })?;
        Ok(untouched)
    }

    pub(super) fn status_in(&self, reply: Option<Lookup>) -> Result<TxStatus> {
        let method = "get_transaction";
        let Some(Lookup { tx_status, .. }) = reply else {
            return Ok(TxStatus::Unknown);
        };
        Ok(match tx_status.status {
            Status::Unknown => TxStatus::Unknown,
            Status::Pending | Status::Proposed => TxStatus::Pending,
            Status::Rejected => {
                TxStatus::Rejected(self.node.http.quote(tx_status.reason.unwrap_or_default()))
            }
            Status::Committed => match tx_status.block_number {
                Some(block) => TxStatus::Committed(block.value()),
                None => return Err(self.node.garbage(method, "committed, but in no block")),
            },
        })
    }

    /// Those of `cells` that are live, for the pool or for the chain alone.
    fn live_among<'c>(
        &self,
        cells: impl Iterator<Item = &'c OutPoint>,
        with_pool: bool,
    ) -> Result<HashSet<&'c OutPoint>> {
        let (kept, cells): (Vec<_>, Vec<_>) =
            cells.partition(|it| self.permanent_cell(it).is_some());
        let mut live = HashSet::from_iter(kept);
        let params = |&it: &&OutPoint| (json::OutPoint::from(it.clone()), false, with_pool);
        let take = |&cell: &&'c OutPoint, reply: Liveness| {
            if reply.status == "live" {
                live.insert(cell);
            }
            Ok(())
        };
        self.node
            .each_result("get_live_cell", &cells, params, take)?;
        Ok(live)
    }
}

impl Pool for RpcChain {
    fn cell_states(&self, out_points: &[OutPoint]) -> Result<Vec<CellState>> {
        let untouched = self.untouched_by_pool(out_points)?;
        let mut free = self.live_among(untouched.into_iter(), false)?;
        let undecided = out_points.iter().filter(|it| !free.contains(it));
        free.extend(self.live_among(undecided, true)?);
        let taken = out_points.iter().filter(|it| !free.contains(it));
        let on_chain = self.live_among(taken, false)?;
        let state = |cell| {
            if free.contains(cell) {
                CellState::Live
            } else if on_chain.contains(cell) {
                CellState::SpentInPool
            } else {
                CellState::Gone
            }
        };
        Ok(out_points.iter().map(state).collect())
    }

    fn send(&self, tx: &TransactionView) -> Result<Admission> {
        if !is_well_formed(tx) {
            return Ok(Admission::Refused(error!(
                Rejected,
                "the transaction is malformed"
            )));
        }
        let method = "send_transaction";
        let params = json!([json::Transaction::from(tx.data()), "passthrough"]);
        let (answer, was_repeated) = self
            .node
            .post_alone(&Call::new(method, params), Effort::Full);
        let refusal = match answer? {
            Outcome::Refused(refusal) => refusal,
            answer => {
                return self
                    .node
                    .result(method, answer)
                    .map(|_: H256| Admission::Taken);
            }
        };
        let reason = self.node.http.quote(refusal.message);
        let rejected = error!(Rejected, "the node rejected the transaction: {reason}");
        match refusal.code {
            ALREADY_IN_POOL => Ok(Admission::Taken),
            // The refusal can be about the first copy, which a peer or a block may have by now.
            _ if was_repeated => Err(self.node.unavailable(format!(
                "may have taken the transaction: a first try got no answer, and a later one got \
                 this: {reason}"
            ))),
            REPLACEMENT_REFUSED | UNRESOLVED => Ok(Admission::Contested(rejected)),
            FAILED_VERIFICATION | REQUEST_TOO_LARGE => Ok(Admission::Refused(rejected)),
            code if POOL_VERDICTS.contains(&code) => Ok(Admission::Refused(rejected)),
            // Other codes leave open whether the node took it.
            _ => Err(error!(
                Node,
                "the node failed to take the transaction: {reason}"
            )),
        }
    }

    fn status(&self, hash: &Byte32) -> Result<TxStatus> {
        let params = json!([H256::from(hash), "0x1"]);
        self.status_in(self.node.call("get_transaction", params)?)
    }

    fn statuses(&self, hashes: &[Byte32]) -> Result<Vec<TxStatus>> {
        let params = |hash: &Byte32| (H256::from(hash), "0x1");
        let replies = self.node.batch("get_transaction", hashes, params)?;
        replies.into_iter().map(|it| self.status_in(it)).collect()
    }

    /// One batch, with the tip before and after.
    fn statuses_at_tip(&self, hashes: &[Byte32]) -> Result<Option<(Vec<TxStatus>, HeaderView)>> {
        let mut questions = vec![None];
        questions.extend(hashes.iter().map(Some).chain([None]));
        if questions.len() > self.node.room() {
            return Ok(None);
        }
        let status_call = |hash: &Byte32| Call::new("get_transaction", (H256::from(hash), "0x1"));
        let call = |hash: &Option<&Byte32>| hash.map_or_else(tip_call, status_call);
        let mut statuses = Vec::new();
        let mut tips = Vec::new();
        self.node
            .each_answer_in_turn(&questions, call, |hash, answer| {
                match hash {
                    Some(_) => {
                        statuses.push(self.status_in(self.node.result("get_transaction", answer)?)?)
                    }
                    None => tips.push(self.node.tip_in(answer)?),
                }
                Ok(())
            })?;
        Ok((tips[0] == tips[1]).then(|| (statuses, tips.remove(0))))
    }

    fn replacement(&self, tx: &TransactionView) -> Result<Option<Replacement>> {
        // The node leaves the fees out when it is asked for the status alone.
        let params = json!([H256::from(tx.hash()), "0x0"]);
        let reply: Option<Lookup> = self.node.call("get_transaction", params)?;
        let Some(least) = reply.and_then(|reply| reply.min_replace_fee) else {
            return Ok(None);
        };
        let pool: PoolInfo = self.node.call("tx_pool_info", json!([]))?;
        let extra_rate = pool.min_rbf_rate.unwrap_or_default().value();
        // The node's figure is for a replacement of the same size, and counts descendants too.
        let size = tx.data().serialized_size_in_block() as u64;
        let extra = FeeRate::from_u64(extra_rate).fee(size).as_u64();
        Ok(Some(Replacement {
            replaced_fees: least.value().saturating_sub(extra),
            extra_rate,
        }))
    }

    fn pooled(&self) -> Result<Option<Vec<Byte32>>> {
        let [answer] = self.node.together([pool_call()])?;
        Ok(pool_hashes_in(answer))
    }
}
