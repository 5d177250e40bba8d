//! Never going back to an older chain.
//!
//! One name can be several nodes at different heights, and an indexer can trail its node. A batch
//! goes to one node, so each batch starts with the calls that tell its heights, and its answers
//! count only if those are high enough.

use std::time::{Duration, Instant};

use ckb_jsonrpc_types::{JsonBytes, Uint64};
use ckb_sphincs_core::Result;
use ckb_types::H256;
use ckb_types::core::HeaderView;
use ckb_types::packed;
use ckb_types::prelude::*;
use serde::Deserialize;

use super::call::{Answer, Call, Outcome};
use super::endpoint::Endpoint;
use super::lock;

/// The most calls that a batch needs for this.
pub(super) const HEIGHT_CALLS: usize = 2;
/// A tip that is lower so often in a row has really gone back, or the higher node has left.
const SIGHTINGS_OF_A_FALL: u32 = 16;
const PAUSE_AFTER_LOWER_NODE: Duration = Duration::from_millis(25);
const PAUSE_FOR_INDEXER: Duration = Duration::from_millis(100);
/// Without batches, an answer that a lower node would give is asked for so often.
const TRIES_FOR_A_MISSING_ITEM: usize = 6;

#[derive(Default)]
pub(super) struct Heights {
    /// The highest tip so far, unless the chain has since gone back.
    tip: Option<HeaderView>,
    /// How often a block was seen to be undone.
    forks: u64,
    /// How many answers have been taken.
    readings: u64,
    /// Which of them last showed the tip.
    tip_reading: u64,
    /// The node's height when the current listing began.
    index_target: Option<u64>,
    has_met_lower_node: bool,
}

#[derive(Deserialize)]
pub(super) struct IndexerTip {
    pub block_number: Uint64,
    pub block_hash: Option<H256>,
}

/// The test of one batch's heights, over all its tries.
pub(super) struct HeightCheck<'e> {
    node: &'e Endpoint,
    with_index: bool,
    /// The highest tip before the latest try was sent.
    floor: Option<u64>,
    sightings: u32,
    index_wait_start: Option<Instant>,
}

pub(super) fn tip_call() -> Call {
    Call::new("get_tip_header", ["0x0"])
}

fn indexer_tip_call() -> Call {
    Call::bare("get_indexer_tip")
}

impl<'e> HeightCheck<'e> {
    pub fn new(node: &'e Endpoint, with_index: bool) -> Self {
        Self {
            node,
            with_index,
            floor: None,
            sightings: 0,
            index_wait_start: None,
        }
    }

    /// What the next try starts with.
    pub fn calls(&mut self) -> Vec<Call> {
        self.floor = self.node.highest_tip().map(|it| it.number());
        let index = self.with_index.then(indexer_tip_call);
        [tip_call()].into_iter().chain(index).collect()
    }

    /// Judges the answers to those calls. If they fail, it waits until another try is worthwhile.
    pub fn passes(&mut self, answers: Vec<Answer>) -> Result<bool> {
        let mut answers = answers.into_iter();
        let tip = answers.next().expect("the tip is always asked for");
        let Some(tip) = self.accept_tip(tip)? else {
            return Ok(false);
        };
        match answers.next() {
            Some(indexed) => self.wait_for_index(&tip, indexed),
            None => Ok(true),
        }
    }

    /// Where a batch has no room for the heights, a listing still waits for the indexer.
    pub fn pass_beforehand(&mut self) -> Result<()> {
        lock(&self.node.heights).readings += 1;
        if self.with_index && lock(&self.node.heights).index_target.is_none() {
            let tip = self.node.tip()?;
            self.wait_for_index(&tip, self.node.alone(&indexer_tip_call())?)?;
        }
        Ok(())
    }

    fn accept_tip(&mut self, answer: Answer) -> Result<Option<HeaderView>> {
        let tip = self.node.tip_in(answer)?;
        let is_lower = Some(tip.number()) < self.floor;
        if is_lower && self.sightings < SIGHTINGS_OF_A_FALL {
            lock(&self.node.heights).has_met_lower_node = true;
            self.sightings += 1;
            std::thread::sleep(PAUSE_AFTER_LOWER_NODE);
            return Ok(None);
        }
        let mut heights = lock(&self.node.heights);
        heights.readings += 1;
        heights.tip_reading = heights.readings;
        if let Some(known) = &heights.tip {
            let is_fork = is_lower
                || (tip.number() == known.number() && tip.hash() != known.hash())
                || (tip.number().checked_sub(1) == Some(known.number())
                    && tip.parent_hash() != known.hash());
            // A request that was made beside this one has seen a newer block.
            if !is_lower && tip.number() < known.number() {
                return Ok(Some(tip));
            }
            heights.forks += u64::from(is_fork);
        }
        heights.tip = Some(tip.clone());
        Ok(Some(tip))
    }

    /// Returns whether there was no need to wait.
    fn wait_for_index(&mut self, tip: &HeaderView, mut answer: Answer) -> Result<bool> {
        let node = self.node;
        let target = *lock(&node.heights).index_target.get_or_insert(tip.number());
        let target = target.min(tip.number());
        let mut has_waited = false;
        loop {
            let indexed: Option<IndexerTip> = node.result("get_indexer_tip", answer)?;
            let indexed = indexed.map(|it| it.block_number.value());
            if indexed >= Some(target) {
                return Ok(!has_waited);
            }
            let start = self.index_wait_start.get_or_insert_with(Instant::now);
            if start.elapsed() >= node.http.timeout {
                let indexed = indexed.unwrap_or(0);
                return Err(node.unavailable(format!(
                    "is not ready: its indexer is at block {indexed} of {target}. Let it catch up"
                )));
            }
            std::thread::sleep(PAUSE_FOR_INDEXER);
            answer = node.alone(&indexer_tip_call())?;
            has_waited = true;
        }
    }
}

impl Endpoint {
    pub fn tip(&self) -> Result<HeaderView> {
        let mut check = HeightCheck::new(self, false);
        loop {
            let answer = self.alone(&check.calls()[0])?;
            if let Some(tip) = check.accept_tip(answer)? {
                return Ok(tip);
            }
        }
    }

    pub fn tip_in(&self, answer: Answer) -> Result<HeaderView> {
        let method = "get_tip_header";
        self.header(method, self.result(method, answer)?)
    }

    /// It takes no request.
    pub fn highest_tip(&self) -> Option<HeaderView> {
        lock(&self.heights).tip.clone()
    }

    pub fn forks(&self) -> u64 {
        lock(&self.heights).forks
    }

    pub fn readings(&self) -> u64 {
        lock(&self.heights).readings
    }

    /// A tip that was seen after so many readings. It takes a request only if none has shown one.
    pub fn tip_after(&self, readings: u64) -> Result<HeaderView> {
        let heights = lock(&self.heights);
        let tip = heights
            .tip
            .clone()
            .filter(|_| heights.tip_reading > readings);
        drop(heights);
        tip.map_or_else(|| self.tip(), Ok)
    }

    /// Has the next listing wait until the indexer has the node's newest block. Otherwise it could
    /// miss the change of a transaction that has just committed.
    pub fn begin_listing(&self) {
        lock(&self.heights).index_target = None;
    }

    /// A call that goes alone cannot tell which node has answered it.
    pub fn alone_from_any_height(&self, call: &Call) -> Result<Answer> {
        let mut answer = self.alone(call)?;
        for _ in 1..TRIES_FOR_A_MISSING_ITEM {
            let Outcome::Done(result) = &answer else {
                break;
            };
            let is_doubtful = match call.method {
                "get_header" | "get_header_by_number" | "get_epoch_by_number" => result.is_null(),
                "get_transaction" if lock(&self.heights).has_met_lower_node => {
                    result["tx_status"]["status"] == "unknown"
                }
                _ => false,
            };
            if !is_doubtful {
                break;
            }
            answer = self.alone(call)?;
        }
        Ok(answer)
    }

    /// Headers are asked for as bytes, and their hashes are computed here.
    pub fn header(&self, method: &str, bytes: Option<JsonBytes>) -> Result<HeaderView> {
        let header = bytes.and_then(|it| packed::Header::from_slice(it.as_bytes()).ok());
        let header = header.map(IntoHeaderView::into_view);
        header.ok_or_else(|| self.garbage(method, "it is not a header"))
    }
}
