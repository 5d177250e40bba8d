//! Reading every page of many searches at once, with no entry lost between two pages.
//!
//! The indexer seeks to a cursor and skips one row. If the cursor's own row has gone meanwhile, the
//! row that it skips is another, which nobody has seen. So a page counts only if what its cursor
//! stood on is still on the chain afterwards. If not, that search starts again.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::chain::{Pool, TxStatus};
use ckb_types::packed::{Byte32, OutPoint};
use serde::de::DeserializeOwned;

use super::RpcChain;
use super::endpoint::MAX_PART_LEN;
use super::pages::{Page, Paging, SearchKey};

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
}

impl RpcChain {
    /// Each round asks for the next page of every search that has not ended. `take` says whether
    /// it wants more.
    pub(super) fn page_through<T: Entry>(
        &self,
        keys: &[SearchKey],
        order: &str,
        first: Paging,
        mut take: impl FnMut(Portion<T>) -> Result<bool>,
    ) -> Result<()> {
        let start = |at| Open {
            at,
            paging: first.clone(),
            anchor: None,
        };
        let mut open = Vec::from_iter((0..keys.len()).map(start));
        let mut restarts = vec![0; keys.len()];
        let mut sightings = HashMap::new();
        while !open.is_empty() {
            let round = std::mem::take(&mut open);
            let params = |search: &Open| search.paging.params(&keys[search.at], order);
            self.node
                .each_outcome(T::METHOD, &round, params, |search, outcome| {
                    let Open { at, paging, anchor } = search;
                    if let Some(paging) = paging.shortened(&outcome) {
                        let (at, anchor) = (*at, anchor.clone());
                        open.push(Open { at, paging, anchor });
                        return Ok(());
                    }
                    let page: Page<T> = self.node.expect(T::METHOD, outcome)?;
                    let len = page.objects.len();
                    // In hex the entries were twice as long, and the next page may be twice that.
                    let may_grow =
                        page.objects.iter().map(T::bulk).sum::<usize>() < MAX_PART_LEN / 8;
                    // A short page can be followed only by newer entries.
                    let may_skip = order == "asc" || paging.is_filled_by(len);
                    let anchor = page.objects.last().filter(|_| may_skip).map(T::anchor);
                    let portion = Portion {
                        at: *at,
                        is_first: paging.is_first(),
                        entries: page.objects,
                    };
                    if take(portion)? && len > 0 {
                        let (at, paging) = (*at, paging.after(page.last_cursor, may_grow));
                        open.push(Open { at, paging, anchor });
                    }
                    Ok(())
                })?;

            let broken = self.broken_among(&round, &mut sightings)?;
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
                open.push(start(at));
            }
            self.catch_up()?;
        }
        Ok(())
    }

    /// The searches whose last page may have skipped an entry.
    fn broken_among(
        &self,
        round: &[Open],
        sightings: &mut HashMap<(usize, Anchor), usize>,
    ) -> Result<HashSet<usize>> {
        let gone = self.gone_among(round.iter().filter_map(|it| it.anchor.as_ref()))?;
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

    fn gone_among<'a>(
        &self,
        anchors: impl Iterator<Item = &'a Anchor>,
    ) -> Result<HashSet<&'a Anchor>> {
        let mut gone = HashSet::from_iter(anchors);
        let mut cells = Vec::new();
        let mut hashes = Vec::new();
        for anchor in &gone {
            match anchor {
                Anchor::Cell(cell) => cells.push(cell),
                Anchor::Transaction(hash, _) => hashes.push(hash.clone()),
            }
        }
        let live = self.live_among(cells.into_iter(), false)?;
        let statuses: HashMap<_, _> = hashes.iter().zip(self.statuses(&hashes)?).collect();
        gone.retain(|anchor| match anchor {
            Anchor::Cell(cell) => !live.contains(cell),
            Anchor::Transaction(hash, block) => statuses[hash] != TxStatus::Committed(*block),
        });
        Ok(gone)
    }
}
