//! What the sources' indexers agree on.

use std::collections::BTreeSet;
use std::ops::Range;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::text::{out_point_to_text, to_hex};
use ckb_sphincs_wallet::chain::{Index, Ledger, ListedCell, Mention, Search};
use ckb_types::packed::{Byte32, OutPoint, Script};

use super::AgreedChain;
use super::agreement::{Round, disagreement, equal};
use super::asking::Answer;
use crate::RpcChain;

/// How many more transactions are asked for, so that enough are left without those that are newer
/// than the common block.
const NEWER_MENTIONS: usize = 1000;

impl AgreedChain {
    /// A list that must be the same from every source.
    fn same_list<T: Ord + Send>(
        &self,
        question: impl Fn(&RpcChain) -> Result<Vec<T>> + Sync,
        name: impl Fn(&T) -> String,
    ) -> Result<Vec<T>> {
        self.settle(|_| Ok(if_same_list(self.ask_all(&question)?, &name)))
    }

    /// The first `limit` transactions of a list, which `question` gives for any limit. If a busy
    /// address makes the lists differ, they are cut off at a common block.
    fn mentions(
        &self,
        limit: usize,
        question: impl Fn(&RpcChain, usize) -> Result<Vec<Mention>> + Sync,
    ) -> Result<Vec<Mention>> {
        self.settle(|common| {
            let last = common.map(|it| it.number());
            let lists = self.ask_all(|chain| match last {
                None => question(chain, limit),
                Some(last) => up_to(last, limit, |limit| question(chain, limit)),
            })?;
            Ok(if_same_list(lists, mention_name))
        })
    }

    /// Whether the cell is live, with a type script that starts so.
    fn has_type(&self, cell: &OutPoint, prefix: &Script) -> Result<bool> {
        let script = self
            .live_cell(cell)?
            .and_then(|it| it.output.type_().to_opt());
        Ok(script.is_some_and(|it| Search::prefix(prefix).matches(&it)))
    }
}

// A default method would answer without asking the sources.
#[deny(clippy::missing_trait_methods)]
impl Index for AgreedChain {
    fn cells(&self, searches: &[Search]) -> Result<Vec<ListedCell>> {
        self.agreed_cells(searches)
    }

    fn cells_by_size(&self, lock: &Script, sizes: Range<usize>) -> Result<Vec<OutPoint>> {
        self.same_list(|chain| chain.cells_by_size(lock, sizes.clone()), cell_name)
    }

    fn cells_of_type(&self, script: &Script, limit: usize) -> Result<Vec<OutPoint>> {
        self.same_list(|chain| chain.cells_of_type(script, limit), cell_name)
    }

    fn first_of_type(&self, script: &Script, limit: usize) -> Result<Vec<Byte32>> {
        let name = |hash: &Byte32| format!("transaction {hash:#x}");
        self.same_list(|chain| chain.first_of_type(script, limit), name)
    }

    /// Two kinds of indexer can rightly pick two cells.
    fn one_of_each_type(&self, prefixes: &[Script]) -> Result<Vec<Option<OutPoint>>> {
        let picks = self.each(
            prefixes,
            |chain, prefixes, _| chain.one_of_each_type(prefixes),
            |picks: &[&Option<OutPoint>]| {
                let cells = Vec::from_iter(picks.iter().copied().flatten().cloned());
                (cells.is_empty() || cells.len() == picks.len()).then_some(cells)
            },
            |prefix, pick| {
                let subject = format!("the type {}", script_name(prefix));
                let claim = pick.as_ref().map_or("no cell".into(), cell_name);
                (subject, format!("{claim} has it"))
            },
        )?;
        let choose = |(prefix, mut cells): (&Script, Vec<OutPoint>)| {
            cells.dedup();
            while cells.len() > 1 && !self.has_type(&cells[0], prefix)? {
                cells.remove(0);
            }
            Ok(cells.into_iter().next())
        };
        prefixes.iter().zip(picks).map(choose).collect()
    }

    fn are_used(&self, searches: &[Search]) -> Result<Vec<bool>> {
        let question = |chain: &RpcChain, searches: &[Search], _| chain.are_used(searches);
        self.each(searches, question, equal, |search, is_used| {
            let claim = if *is_used { "used" } else { "never used" };
            let subject = format!("the lock {}", script_name(&search.lock));
            (subject, format!("it was {claim}"))
        })
    }

    fn history(&self, lock: &Script, limit: usize) -> Result<Vec<Mention>> {
        self.mentions(limit, |chain, limit| chain.history(lock, limit))
    }

    fn history_under(&self, prefix: &Script, limit: usize) -> Result<Vec<Mention>> {
        self.mentions(limit, |chain, limit| chain.history_under(prefix, limit))
    }

    fn histories(&self, locks: &[Script], limit: usize) -> Result<Vec<Mention>> {
        self.mentions(limit, |chain, limit| chain.histories(locks, limit))
    }

    fn spends(&self, searches: &[(Script, u64)]) -> Result<Vec<Mention>> {
        self.mentions(usize::MAX, |chain, _| chain.spends(searches))
    }

    fn expect(&self, cells: &[OutPoint]) {
        for source in &self.sources {
            source.chain.expect(cells);
        }
    }
}

/// The first `limit` of the transactions that `list` has up to block `last`.
fn up_to(
    last: u64,
    limit: usize,
    list: impl Fn(usize) -> Result<Vec<Mention>>,
) -> Result<Vec<Mention>> {
    let asked = limit.saturating_add(NEWER_MENTIONS);
    let mut mentions = list(asked)?;
    let newer = mentions.iter().filter(|it| it.block > last).count();
    // A list that is cut short must not pass for a whole one.
    if newer <= NEWER_MENTIONS || mentions.len() < asked {
        mentions.retain(|it| it.block <= last);
    }
    mentions.truncate(limit);
    Ok(mentions)
}

/// The lists, if they are equal. Otherwise it names an entry that one of them lacks.
fn if_same_list<T: Ord>(
    mut lists: Vec<Answer<Vec<T>>>,
    name: impl Fn(&T) -> String,
) -> Round<Vec<T>> {
    if lists.iter().all(|it| it.value == lists[0].value) {
        return Round::Agreed(lists.swap_remove(0).value);
    }
    let sets = Vec::from_iter(lists.iter().map(|it| BTreeSet::<&T>::from_iter(&it.value)));
    let mut entries = lists.iter().flat_map(|it| &it.value);
    let Some(odd) = entries.find(|entry| !sets.iter().all(|set| set.contains(entry))) else {
        let words = |list: &Vec<T>| {
            let claim = format!("it has {} entries", list.len());
            ("the order of a listing".into(), claim)
        };
        return Round::Split(disagreement(&lists, Vec::ne, words));
    };
    let differ = |a: &Vec<T>, b: &Vec<T>| a.contains(odd) != b.contains(odd);
    Round::Split(disagreement(&lists, differ, |list| {
        let claim = if list.contains(odd) { "is" } else { "is not" };
        (name(odd), format!("it {claim} in the listing"))
    }))
}

fn cell_name(cell: &OutPoint) -> String {
    format!("cell {}", out_point_to_text(cell))
}

fn mention_name(mention: &Mention) -> String {
    let Mention { tx_hash, block, .. } = mention;
    format!("transaction {tx_hash:#x} of block {block}")
}

fn script_name(script: &Script) -> String {
    let args = to_hex(script.args().raw_data());
    format!("{:#x} with args {args}", script.code_hash())
}
