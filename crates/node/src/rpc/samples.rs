//! Finding outputs that the chain itself shows, to test an indexer with.

use std::collections::{BTreeSet, HashMap, HashSet};

use ckb_jsonrpc_types::{self as json, JsonBytes, Uint64};
use ckb_sphincs_core::Result;
use ckb_types::H256;
use ckb_types::packed::{self, Byte32, OutPoint, Script};
use ckb_types::prelude::*;

use super::RpcChain;
use super::call::Call;
use super::endpoint::if_given;
use super::replies::{LiveCell, Lookup};

/// So many blocks are sampled at even distances, and so many in a row at the top.
const SPREAD_BLOCKS: u64 = 8;
const NEWEST_BLOCKS: u64 = 2;
/// These blocks below the top show an indexer that has lately jumped ahead.
const DEPTHS: [u64; 3] = [10, 1000, 100_000];
/// Of each block, at most so many outputs are asked for.
const OUTPUTS_PER_BLOCK: usize = 3;

/// An output that is on the chain.
#[derive(Clone, PartialEq)]
pub(super) struct Probe {
    pub cell: OutPoint,
    pub lock: Script,
    pub block: u64,
    pub position: u32,
}

/// Where the probes are taken from.
pub(super) struct Wanted<'a> {
    /// Those that are live count.
    pub cells: Vec<OutPoint>,
    /// Those of them that the wallet has named. They may be code, which it will ask for next.
    pub expected: &'a [OutPoint],
    pub blocks: Vec<u64>,
    pub with_rewards: bool,
    /// A cell counts only if so many blocks follow its own.
    pub depth: u64,
}

/// What it takes to find the probes.
enum Question<'a> {
    Cell(&'a OutPoint),
    /// Where a transaction is.
    Place(Byte32),
    Block(u64),
}

impl RpcChain {
    pub(super) fn probes(&self, wanted: &Wanted) -> Result<Vec<Probe>> {
        let makers = BTreeSet::from_iter(wanted.cells.iter().map(OutPoint::tx_hash));
        let mut questions = Vec::from_iter(wanted.cells.iter().map(Question::Cell));
        questions.extend(makers.into_iter().map(Question::Place));
        questions.extend(wanted.blocks.iter().copied().map(Question::Block));
        let call = |question: &Question| match question {
            Question::Cell(cell) => {
                let with_data =
                    wanted.expected.contains(cell) && self.permanent_cell(cell).is_none();
                Call::new(
                    "get_live_cell",
                    (json::OutPoint::from((*cell).clone()), with_data),
                )
            }
            Question::Place(hash) => Call::new("get_transaction", (H256::from(hash), "0x1")),
            // A public node may keep its blocks to itself.
            Question::Block(number) => {
                Call::new("get_block_by_number", (Uint64::from(*number), "0x0")).optional()
            }
        };
        let mut live = Vec::new();
        let mut places = HashMap::new();
        let mut samples = Samples::default();
        let readings = self.node.readings();
        self.node
            .each_answer(&questions, call, |question, answer| {
                match question {
                    Question::Cell(cell) => {
                        let reply: LiveCell = self.node.result("get_live_cell", answer)?;
                        if let Some(info) = reply.cell.as_ref().filter(|_| reply.status == "live") {
                            live.push(((*cell).clone(), Script::from(info.output.lock.clone())));
                            if info.data.is_some() {
                                self.cell_in(cell, reply)?;
                            }
                        }
                    }
                    Question::Place(hash) => {
                        let reply: Option<Lookup> = self.node.result("get_transaction", answer)?;
                        let status = reply.map(|it| it.tx_status);
                        let place = status.and_then(|it| it.block_number.zip(it.tx_index));
                        places.extend(place.map(|it| (hash.clone(), it)));
                    }
                    Question::Block(number) => {
                        if let Some(bytes) = if_given::<JsonBytes>(answer) {
                            let block =
                                packed::BlockReader::from_compatible_slice(bytes.as_bytes());
                            let invalid = |_| {
                                self.node
                                    .garbage("get_block_by_number", "it is not a block")
                            };
                            samples.add(*number, block.map_err(invalid)?, wanted.with_rewards);
                        }
                    }
                }
                Ok(())
            })?;

        let top = self
            .node
            .tip_after(readings)?
            .number()
            .saturating_sub(wanted.depth);
        let probe = |(cell, lock): (OutPoint, Script)| {
            let (block, position) = places.get(&cell.tx_hash())?;
            (block.value() <= top).then(|| Probe {
                cell,
                lock,
                block: block.value(),
                position: position.value(),
            })
        };
        Ok(live
            .into_iter()
            .filter_map(probe)
            .chain(samples.probes)
            .collect())
    }
}

/// Some outputs of blocks from all of the chain's life.
#[derive(Default)]
struct Samples {
    probes: Vec<Probe>,
    /// The codes of their locks and type scripts.
    kinds: HashSet<(H256, Option<H256>)>,
}

impl Samples {
    fn add(&mut self, number: u64, block: packed::BlockReader, with_rewards: bool) {
        let start = self.probes.len();
        let transactions = (0..).zip(block.transactions().to_entity());
        for (position, tx) in transactions.skip(usize::from(!with_rewards)) {
            let hash = tx.calc_tx_hash();
            for (index, output) in (0..).zip(tx.raw().outputs()) {
                let taken = self.probes.len() - start;
                let type_code = output.type_().to_opt().map(|it| H256::from(it.code_hash()));
                let kind = (H256::from(output.lock().code_hash()), type_code);
                // The first shows a block that is left out, and a new kind a filter on cells.
                if taken < OUTPUTS_PER_BLOCK && (self.kinds.insert(kind) || taken == 0) {
                    self.probes.push(Probe {
                        cell: OutPoint::new(hash.clone(), index),
                        lock: output.lock().as_reader().to_entity(),
                        block: number,
                        position,
                    });
                }
            }
        }
    }
}

/// Blocks at even distances, the newest in a row, and some between those.
pub(super) fn sampled_blocks(top: u64) -> Vec<u64> {
    let (stride, rest) = (top / SPREAD_BLOCKS, top % SPREAD_BLOCKS);
    let spread = (1..SPREAD_BLOCKS).map(|step| stride * step + rest * step / SPREAD_BLOCKS);
    let depths = (0..NEWEST_BLOCKS).chain(DEPTHS);
    let recent = depths.filter_map(|depth| top.checked_sub(depth));
    let blocks = BTreeSet::from_iter(spread.chain(recent).filter(|block| *block > 0));
    blocks.into_iter().collect()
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
