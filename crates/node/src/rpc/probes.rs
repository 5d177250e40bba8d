//! Telling an indexer that leaves cells out.
//!
//! With `init_tip_hash`, `block_filter` or `cell_filter`, an indexer's tip is current and its
//! answers are short, and no method tells whether one is set. So it is asked for outputs that the
//! chain itself shows. The question goes to its list of transactions, from which neither a spend
//! nor the pool removes anything.

use std::collections::{BTreeSet, HashSet};
use std::sync::PoisonError;

use ckb_jsonrpc_types::{self as json, JsonBytes, Uint32, Uint64};
use ckb_sphincs_core::cell::is_valid_script;
use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Error, Result};
use ckb_sphincs_wallet::Cause;
use ckb_sphincs_wallet::chain::{Ledger, Search};
use ckb_types::H256;
use ckb_types::packed::{self, Byte32, OutPoint, Script};
use ckb_types::prelude::*;
use serde::Deserialize;
use serde_json::json;

use super::RpcChain;
use super::endpoint::Outcome;
use super::pages::{IndexedTransaction, Page, Paging, SearchKey, Side};
use super::replies::{LiveCell, Lookup};

/// The first outputs of a genesis block are of many kinds: with and without a type script or data,
/// tiny and huge, and under several locks.
const GENESIS_OUTPUTS: u32 = 8;
/// So many blocks are sampled at even distances, and so many in a row at the top.
const SPREAD_BLOCKS: u64 = 8;
const NEWEST_BLOCKS: u64 = 2;
/// These blocks below the top show an indexer that has lately jumped ahead.
const DEPTHS: [u64; 3] = [10, 1000, 100_000];
/// Of each block, at most so many outputs are asked for.
const OUTPUTS_PER_BLOCK: usize = 3;
const MAX_EXPECTED: usize = 16;
/// On a public chain a newer block can be undone, or be missing on one of a name's nodes.
const SETTLED_DEPTH: u64 = 24;
const MAX_ARGS_LEN: usize = 256;
/// A row's key ends with its block, its transaction's position, its index and its side.
const PLACE_LEN: usize = 8 + 4 + 4 + 1;

/// What has yet to be checked.
#[derive(Default)]
pub(super) struct Audit {
    /// It is known once the samples have passed.
    method: Option<Method>,
    expected: Vec<OutPoint>,
}

/// How to ask for one output.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    /// The usual indexer's cursor is a row's key, which starts with this byte. Seeking to a key
    /// takes no time, where its `block_range` would read a miner's whole history.
    Seek(u8),
    /// Any other, such as the rich indexer, is given a `block_range`.
    Range,
}

/// An output that is on the chain.
#[derive(Clone, PartialEq)]
struct Probe {
    cell: OutPoint,
    lock: Script,
    block: u64,
    position: u32,
}

#[derive(Deserialize)]
struct Row {
    tx_hash: H256,
    io_type: Side,
    io_index: Uint32,
}

impl RpcChain {
    pub(super) fn expect_cells(&self, cells: &[OutPoint]) {
        let mut audit = self.audit.lock().unwrap_or_else(PoisonError::into_inner);
        audit.expected.extend_from_slice(cells);
        let surplus = audit.expected.len().saturating_sub(MAX_EXPECTED);
        audit.expected.drain(..surplus);
    }

    /// Samples the chain once, and asks once for each expected cell. The indexer has reached `tip`.
    pub(super) fn ensure_whole_index(&self, tip: u64) -> Result<()> {
        let mut audit = self.audit.lock().unwrap_or_else(PoisonError::into_inner);
        if audit.method.is_some() && audit.expected.is_empty() {
            return Ok(());
        }
        let is_dev_chain = self.consensus()?.is_on_demand();
        let top = tip.saturating_sub(if is_dev_chain { 0 } else { SETTLED_DEPTH });
        let mut cells = audit.expected.clone();
        let method = match audit.method {
            Some(method) => method,
            None => {
                let (method, genesis) = self.first_row()?;
                cells.extend((0..GENESIS_OUTPUTS).map(|it| OutPoint::new(genesis.clone(), it)));
                method
            }
        };
        // Without a seek, a miner's millions of rewards would be read.
        let with_rewards = is_dev_chain || method != Method::Range;
        self.ensure_listed(method, || {
            let mut probes = self.probes_of(&cells, top)?;
            if audit.method.is_none() {
                probes.extend(self.sample(top, with_rewards)?);
            }
            Ok(probes)
        })?;
        *audit = Audit {
            method: Some(method),
            expected: Vec::new(),
        };
        Ok(())
    }

    pub(super) fn partial(&self, evidence: String) -> Error {
        let node = self.node.name();
        Cause::PartialIndex { node, evidence }.into()
    }

    /// How this indexer is best asked, and the first transaction of the genesis block. The
    /// permanent lock's first row tells both, which saves reading a block of over a megabyte.
    fn first_row(&self) -> Result<(Method, Byte32)> {
        let lock = permanent_lock();
        let key = SearchKey::transactions_of(&lock)?;
        let params = json!(Paging::of_at_most(1).params(&key, "asc"));
        let page: Page<IndexedTransaction> = self.node.call("get_transactions", params)?;
        let script = script_in_key(&lock);
        let method = match page.last_cursor.as_bytes() {
            [table, rest @ ..]
                if rest.starts_with(&script) && rest.len() == script.len() + PLACE_LEN =>
            {
                Method::Seek(*table)
            }
            _ => Method::Range,
        };
        let genesis = match page.objects.first() {
            Some(row) if row.block_number.value() == 0 => row.tx_hash.clone().into(),
            _ => self.dao_dep()?.out_point().tx_hash(),
        };
        Ok((method, genesis))
    }

    /// A miss counts only if it is seen twice, with the indexer on the node's own fork in between.
    fn ensure_listed(&self, method: Method, probes: impl Fn() -> Result<Vec<Probe>>) -> Result<()> {
        let mut missed = self.unlisted(method, probes()?)?;
        if missed.is_empty() {
            return Ok(());
        }
        // All forks have the genesis block.
        let height = self.indexed_height()?.unwrap_or(0);
        let again = probes()?;
        missed.retain(|it| it.block <= height && again.contains(it));
        match self.unlisted(method, missed)?.first() {
            None => Ok(()),
            Some(Probe { cell, block, .. }) => Err(self.partial(format!(
                "it lacks cell {} of block {block}",
                out_point_to_text(cell)
            ))),
        }
    }

    /// Those of `cells` that are live, and no newer than block `top`.
    fn probes_of(&self, cells: &[OutPoint], top: u64) -> Result<Vec<Probe>> {
        let params = |cell: &OutPoint| (json::OutPoint::from(cell.clone()), false);
        let replies: Vec<LiveCell> = self.node.batch("get_live_cell", cells, params)?;
        let live = cells.iter().zip(replies).filter_map(|(cell, reply)| {
            let output = reply.cell.filter(|_| reply.status == "live")?.output;
            Some((cell, Script::from(output.lock)))
        });
        let live = Vec::from_iter(live);
        let makers = BTreeSet::from_iter(live.iter().map(|(cell, _)| cell.tx_hash()));
        let mut probes = Vec::new();
        let params = |hash: &Byte32| (H256::from(hash), "0x1");
        let take = |hash: &Byte32, reply: Option<Lookup>| {
            let place = reply.and_then(|it| it.tx_status.block_number.zip(it.tx_status.tx_index));
            if let Some((block, position)) = place.filter(|it| it.0.value() <= top) {
                let made = live.iter().filter(|(cell, _)| cell.tx_hash() == *hash);
                probes.extend(made.map(|(cell, lock)| Probe {
                    cell: (*cell).clone(),
                    lock: lock.clone(),
                    block: block.value(),
                    position: position.value(),
                }));
            }
            Ok(())
        };
        self.node
            .each_result("get_transaction", &Vec::from_iter(makers), params, take)?;
        Ok(probes)
    }

    /// Some outputs of blocks from all of the chain's life.
    fn sample(&self, top: u64, with_rewards: bool) -> Result<Vec<Probe>> {
        let mut probes = Vec::new();
        let mut kinds = HashSet::new();
        let params = |number: &u64| (Uint64::from(*number), "0x0");
        let take = |number: &u64, outcome: Outcome<Option<JsonBytes>>| {
            // A public node may keep its blocks to itself.
            let Outcome::Done(Some(bytes)) = outcome else {
                return Ok(());
            };
            let invalid = |_| {
                self.node
                    .garbage("get_block_by_number", "it is not a block")
            };
            let block = packed::BlockReader::from_compatible_slice(bytes.as_bytes());
            let transactions = block.map_err(invalid)?.transactions().to_entity();
            let start = probes.len();
            let transactions = (0..).zip(transactions).skip(usize::from(!with_rewards));
            for (position, tx) in transactions {
                let hash = tx.calc_tx_hash();
                for (index, output) in (0..).zip(tx.raw().outputs()) {
                    let taken = probes.len() - start;
                    let type_code = output.type_().to_opt().map(|it| H256::from(it.code_hash()));
                    let kind = (H256::from(output.lock().code_hash()), type_code);
                    // The first shows a block that is left out, and a new kind a filter on cells.
                    if taken < OUTPUTS_PER_BLOCK && (kinds.insert(kind) || taken == 0) {
                        probes.push(Probe {
                            cell: OutPoint::new(hash.clone(), index),
                            lock: output.lock().as_reader().to_entity(),
                            block: *number,
                            position,
                        });
                    }
                }
            }
            Ok(())
        };
        self.node
            .each_outcome("get_block_by_number", &sampled_blocks(top), params, take)?;
        Ok(probes)
    }

    fn unlisted(&self, method: Method, mut probes: Vec<Probe>) -> Result<Vec<Probe>> {
        probes.retain(|it| is_valid_script(&it.lock) && it.lock.args().len() <= MAX_ARGS_LEN);
        let listed = match method {
            Method::Seek(table) => self.listed_by_seek(table, &probes)?,
            Method::Range => self.listed_by_range(&probes)?,
        };
        let missed = probes.into_iter().zip(listed).filter(|it| !it.1);
        Ok(missed.map(|it| it.0).collect())
    }

    /// A seek skips the row that it lands on. So this steps back from a probe's key, and then
    /// forward again, which arrives at the probe's row if there is one.
    fn listed_by_seek(&self, table: u8, probes: &[Probe]) -> Result<Vec<bool>> {
        let mut steps = Vec::new();
        for probe in probes {
            let index = u32::from(probe.cell.index());
            let row = [
                &[table][..],
                &script_in_key(&probe.lock),
                &probe.block.to_be_bytes(),
                &probe.position.to_be_bytes(),
                &index.to_be_bytes(),
                &[Side::Output as u8],
            ];
            let key = SearchKey::new(&Search::exact(&probe.lock))?;
            steps.push((key, Some(JsonBytes::from_vec(row.concat()))));
        }
        for (at, before) in self.step(&steps, "desc")?.into_iter().enumerate() {
            steps[at].1 = (!before.objects.is_empty()).then_some(before.last_cursor);
        }
        let is_listed = |(probe, page): (&Probe, Page<Row>)| {
            page.objects.into_iter().any(|row| {
                let cell = OutPoint::new(row.tx_hash.into(), row.io_index.value());
                row.io_type == Side::Output && cell == probe.cell
            })
        };
        let pages = self.step(&steps, "asc")?;
        Ok(probes.iter().zip(pages).map(is_listed).collect())
    }

    /// The row after each cursor.
    fn step(&self, from: &[(SearchKey, Option<JsonBytes>)], order: &str) -> Result<Vec<Page<Row>>> {
        let params = |(key, cursor): &(_, _)| json!([key, order, Uint32::from(1), cursor]);
        self.node.batch("get_transactions", from, params)
    }

    fn listed_by_range(&self, probes: &[Probe]) -> Result<Vec<bool>> {
        let key = |it: &Probe| Ok(SearchKey::transactions_of(&it.lock)?.in_block(it.block));
        let keys = probes.iter().map(key).collect::<Result<Vec<_>>>()?;
        let mut listed = vec![false; probes.len()];
        let mut oldest = vec![None; probes.len()];
        self.page_through::<IndexedTransaction>(&keys, "desc", Paging::new(), |portion| {
            let at = portion.at;
            if portion.is_first {
                oldest[at] = None;
            }
            for found in &portion.entries {
                oldest[at] = Some(self.mention_before(found, oldest[at].as_ref())?);
                listed[at] |= found.makes(&probes[at].cell);
            }
            Ok(!listed[at])
        })?;
        Ok(listed)
    }
}

/// Blocks at even distances, the newest in a row, and some between those.
fn sampled_blocks(top: u64) -> Vec<u64> {
    let (stride, rest) = (top / SPREAD_BLOCKS, top % SPREAD_BLOCKS);
    let spread = (1..SPREAD_BLOCKS).map(|step| stride * step + rest * step / SPREAD_BLOCKS);
    let depths = (0..NEWEST_BLOCKS).chain(DEPTHS);
    let recent = depths.filter_map(|depth| top.checked_sub(depth));
    let blocks = BTreeSet::from_iter(spread.chain(recent).filter(|block| *block > 0));
    blocks.into_iter().collect()
}

fn script_in_key(script: &Script) -> Vec<u8> {
    let args = script.args().raw_data();
    [
        script.code_hash().as_slice(),
        script.hash_type().as_slice(),
        &args,
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_stretch_of_over_an_eighth_of_the_chain_is_passed_over() {
        assert!(sampled_blocks(0).is_empty());
        for top in [1, 7, 8, 9, 1000, 20_000_003, u64::MAX] {
            let blocks = [vec![0], sampled_blocks(top)].concat();
            assert_eq!(blocks.last(), Some(&top));
            assert!(blocks.len() <= 13);
            let mut gaps = blocks.windows(2).map(|pair| pair[1] - pair[0] - 1);
            assert!(gaps.all(|gap| gap <= top / 8));
        }
    }
}
