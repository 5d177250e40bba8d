//! A node's pool.

use ckb_jsonrpc_types::{self as json, Status};
use ckb_sphincs_core::cell::is_well_formed;
use ckb_sphincs_core::fee::Replacement;
use ckb_sphincs_core::text::printable;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_wallet::chain::{Admission, CellState, Pool, TxStatus};
use ckb_types::H256;
use ckb_types::core::{FeeRate, TransactionView};
use ckb_types::packed::{Byte32, OutPoint};
use serde::Deserialize;
use serde_json::json;

use super::RpcChain;
use super::endpoint::{Outcome, REQUEST_TOO_LARGE};
use super::replies::{Lookup, PoolInfo};

const ALREADY_IN_POOL: i64 = -1107;
const REPLACEMENT_REFUSED: i64 = -1111;
/// An input or a cell dep is spent or unknown.
const UNRESOLVED: i64 = -301;
const FAILED_VERIFICATION: i64 = -302;
const POOL_VERDICTS: std::ops::RangeInclusive<i64> = -1199..=-1100;

/// A reply to `get_live_cell` without the cell, whose args can be huge.
#[derive(Deserialize)]
struct Liveness {
    status: String,
}

impl RpcChain {
    fn are_live(&self, out_points: &[&OutPoint], with_pool: bool) -> Result<Vec<bool>> {
        let params = |&it: &&OutPoint| (json::OutPoint::from(it.clone()), false, with_pool);
        let replies: Vec<Liveness> = self.node.batch("get_live_cell", out_points, params)?;
        Ok(replies.iter().map(|reply| reply.status == "live").collect())
    }
}

impl Pool for RpcChain {
    fn cell_states(&self, out_points: &[OutPoint]) -> Result<Vec<CellState>> {
        let free = self.are_live(&out_points.iter().collect::<Vec<_>>(), true)?;
        let taken = out_points.iter().zip(&free).filter(|(_, free)| !**free);
        let taken: Vec<_> = taken.map(|(out_point, _)| out_point).collect();
        let mut on_chain = self.are_live(&taken, false)?.into_iter();
        let states = free.into_iter().map(|free| match free {
            true => CellState::Live,
            false if on_chain.next() == Some(true) => CellState::SpentInPool,
            false => CellState::Gone,
        });
        Ok(states.collect())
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
        let refusal = match self.node.try_call::<H256>(method, params)? {
            Outcome::Refused(refusal) => refusal,
            outcome => return self.node.expect(method, outcome).map(|_| Admission::Taken),
        };
        let reason = printable(refusal.message);
        let rejected = error!(Rejected, "the node rejected the transaction: {reason}");
        match refusal.code {
            ALREADY_IN_POOL => Ok(Admission::Taken),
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
        let method = "get_transaction";
        let reply: Option<Lookup> = self.node.call(method, json!([H256::from(hash), "0x1"]))?;
        let Some(Lookup { tx_status, .. }) = reply else {
            return Ok(TxStatus::Unknown);
        };
        Ok(match tx_status.status {
            Status::Unknown => TxStatus::Unknown,
            Status::Pending | Status::Proposed => TxStatus::Pending,
            Status::Rejected => TxStatus::Rejected(printable(tx_status.reason.unwrap_or_default())),
            Status::Committed => match tx_status.block_number {
                Some(block) => TxStatus::Committed(block.value()),
                None => return Err(self.node.garbage(method, "committed, but in no block")),
            },
        })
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
}
