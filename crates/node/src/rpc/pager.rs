//! Reading every page of many searches at once, with no entry lost between two pages.
//!
//! The indexer seeks to a cursor and skips one row. If the cursor's own row has gone meanwhile, the
//! row that it skips is another, which nobody has seen. So a page counts only if what its cursor
//! stood on is still on the chain afterwards. If not, that search starts again.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use ckb_jsonrpc_types as json;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::chain::TxStatus;
use ckb_types::H256;
use ckb_types::packed::{Byte32, OutPoint};
use serde::de::DeserializeOwned;

use super::RpcChain;
use super::call::{Answer, Call};
use super::http::MAX_REPLY_LEN;
use super::pages::{Page, Paging, SearchKey};
use super::pool::{Liveness, pool_call, pool_hashes_in};

const MAX_RESTARTS: usize = 20;
/// One name can be several nodes, so a spent cell must be listed this often to show a fault.
const SIGHTINGS_OF_A_FAULT: usize = 4;
const PAUSE_BETWEEN_SIGHTINGS: Duration = Duration::from_millis(500);

/// An entry of a page.
pub(super) trait Entry: DeserializeOwned {
    const METHOD: &str;

    fn anchor(&self) -> Anchor;

    /// Its bytes, where they can be many.
    fn bulk(&self) -> usize {
        0
    }
}

/// What a cursor stands on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Anchor {
    /// Its row goes when it is spent.
    Cell(OutPoint),
    /// Its row goes when this block is undone.
    Transaction(Byte32, u64),
}

/// Some entries of one search.
pub(super) struct Portion<T> {
    /// The position of the search.
    pub at: usize,
    /// Whether the search starts here, so that what it gave earlier is void.
    pub is_first: bool,
    pub entries: Vec<T>,
}

/// A search that has not ended.
struct Open {
    at: usize,
    paging: Paging,
    anchor: Option<Anchor>,
    /// Whether its last page was full, so that it will most likely go on.
    is_long: bool,
}

/// What a round asks, in this order.
#[derive(Clone, Copy)]
enum Question<'a> {
    Pool,
    Page(&'a Open),
    /// Whether this is still on the chain.
    Anchor(&'a Anchor),
}

/// The searches of one listing.
#[derive(Clone, Copy)]
pub(super) struct Searches<'a> {
    pub keys: &'a [SearchKey],
    pub order: &'a str,
    pub first: &'a Paging,
}

impl Searches<'_> {
    fn start(&self, at: usize) -> Open {
        Open {
            at,
            paging: self.first.clone(),
            anchor: None,
            is_long: false,
        }
    }

    fn call<T: Entry>(&self, question: &Question) -> Call {
        match question {
            Question::Pool => pool_call(),
            Question::Page(it) => {
                Call::new(T::METHOD, it.paging.params(&self.keys[it.at], self.order))
            }
            Question::Anchor(Anchor::Cell(cell)) => {
                let cell = json::OutPoint::from(cell.clone());
                Call::new("get_live_cell", (cell, false, false))
            }
            Question::Anchor(Anchor::Transaction(hash, _)) => {
                Call::new("get_transaction", (H256::from(hash), "0x1"))
            }
        }
    }
}

impl RpcChain {
    /// Reads the pages of each search, from an indexer that is current and passes its test. `take`
    /// says whether it wants more.
    pub(super) fn page_through<T: Entry>(
        &self,
        keys: &[SearchKey],
        order: &str,
        first: Paging,
        take: impl FnMut(Portion<T>) -> Result<bool>,
    ) -> Result<()> {
        let first = &first;
        self.with_sound_index(|| self.read_pages(Searches { keys, order, first }, None, take))
    }

    /// Each round asks for the next page of every search that has not ended. `pool` gets what is
    /// in the pool before the first page and after the last.
    pub(super) fn read_pages<T: Entry>(
        &self,
        searches: Searches,
        mut pool: Option<&mut Vec<Byte32>>,
        mut take: impl FnMut(Portion<T>) -> Result<bool>,
    ) -> Result<()> {
        let look = Vec::from_iter(pool.as_ref().map(|_| Question::Pool));
        let mut look_before = &look[..];
        let mut open = Vec::from_iter((0..searches.keys.len()).map(|at| searches.start(at)));
        let mut restarts = vec![0; open.len()];
        let mut sightings = HashMap::new();
        while !open.is_empty() {
            let round = std::mem::take(&mut open);
            let anchors = HashSet::<_>::from_iter(round.iter().flat_map(|it| &it.anchor));
            let stages = [
                std::mem::take(&mut look_before),
                &Vec::from_iter(round.iter().map(Question::Page)),
                &Vec::from_iter(anchors.into_iter().map(Question::Anchor)),
            ];
            let mut gone = HashSet::new();
            let mut note = |question: &Question, answer, open: &mut Vec<Open>| {
                match *question {
                    Question::Pool => {
                        if let Some(pool) = &mut pool {
                            pool.extend(pool_hashes_in(answer).unwrap_or_default());
                        }
                    }
                    Question::Page(search) => {
                        open.extend(self.take_page(searches.order, search, answer, &mut take)?);
                    }
                    Question::Anchor(anchor) => {
                        if !self.is_in_place(anchor, answer)? {
                            gone.insert(anchor.clone());
                        }
                    }
                }
                Ok(())
            };
            let call = |question: &Question| searches.call::<T>(question);
            // A proxy may split a batch, so a long search does not rely on the order within one.
            let len = stages.iter().map(|it| it.len()).sum::<usize>() + look.len();
            if len <= self.node.room() && round.iter().all(|it| !it.is_long) {
                let all = [&stages.concat(), &look[..]].concat();
                (self.node)
                    .each_answer_in_turn(&all, call, |it, answer| note(it, answer, &mut open))?;
            } else {
                for stage in stages {
                    (self.node)
                        .each_answer(stage, call, |it, answer| note(it, answer, &mut open))?;
                }
                if open.is_empty() {
                    (self.node)
                        .each_answer(&look, call, |it, answer| note(it, answer, &mut open))?;
                }
            }

            let broken = self.broken_among(&round, &gone, &mut sightings)?;
            if broken.is_empty() {
                continue;
            }
            open.retain(|search| !broken.contains(&search.at));
            for at in broken {
                restarts[at] += 1;
                ensure!(
                    restarts[at] <= MAX_RESTARTS,
                    Node,
                    "an address changed {MAX_RESTARTS} times while it was being listed: try again"
                );
                open.push(searches.start(at));
            }
            self.node.begin_listing();
        }
        Ok(())
    }

    /// Hands a page to `take`. Returns how its search goes on, if it does.
    fn take_page<T: Entry>(
        &self,
        order: &str,
        search: &Open,
        answer: Answer,
        take: &mut impl FnMut(Portion<T>) -> Result<bool>,
    ) -> Result<Option<Open>> {
        let Open { at, ref paging, .. } = *search;
        if let Some(paging) = paging.shortened(&answer) {
            let anchor = search.anchor.clone();
            return Ok(Some(Open {
                paging,
                anchor,
                ..*search
            }));
        }
        let page: Page<T> = self.node.result(T::METHOD, answer)?;
        let len = page.objects.len();
        // In hex the entries were twice as long, and the next page may be twice that.
        let may_grow = page.objects.iter().map(T::bulk).sum::<usize>() < MAX_REPLY_LEN / 8;
        let is_long = paging.is_filled_by(len);
        // A short page can be followed only by newer entries.
        let may_skip = order == "asc" || is_long;
        let anchor = page.objects.last().filter(|_| may_skip).map(T::anchor);
        let portion = Portion {
            at,
            is_first: paging.is_first(),
            entries: page.objects,
        };
        let goes_on = take(portion)? && len > 0;
        Ok(goes_on.then(|| Open {
            at,
            paging: paging.after(page.last_cursor, may_grow),
            anchor,
            is_long,
        }))
    }

    fn is_in_place(&self, anchor: &Anchor, answer: Answer) -> Result<bool> {
        Ok(match anchor {
            Anchor::Cell(_) => {
                let reply: Liveness = self.node.result("get_live_cell", answer)?;
                reply.status == "live"
            }
            Anchor::Transaction(_, block) => {
                let reply = self.node.result("get_transaction", answer)?;
                self.status_in(reply)? == TxStatus::Committed(*block)
            }
        })
    }

    /// The searches whose last page may have skipped an entry.
    fn broken_among(
        &self,
        round: &[Open],
        gone: &HashSet<Anchor>,
        sightings: &mut HashMap<(usize, Anchor), usize>,
    ) -> Result<HashSet<usize>> {
        let mut broken = HashSet::new();
        let mut is_repeated = false;
        for Open { at, anchor, .. } in round {
            let Some(anchor) = anchor.as_ref().filter(|it| gone.contains(it)) else {
                continue;
            };
            let count = sightings.entry((*at, anchor.clone())).or_default();
            *count += 1;
            if *count > 1 {
                // It was listed again, after the indexer had caught up. So its row has stayed.
                let Anchor::Cell(cell) = anchor else { continue };
                if self.indexed_height()?.is_none() {
                    continue;
                }
                if *count == SIGHTINGS_OF_A_FAULT {
                    let cell = out_point_to_text(cell);
                    return Err(self.partial(format!("it lists cell {cell}, which is spent")));
                }
                is_repeated = true;
            }
            broken.insert(*at);
        }
        if is_repeated {
            std::thread::sleep(PAUSE_BETWEEN_SIGHTINGS);
        }
        Ok(broken)
    }
}
