//! Ruling out many searches with a few.
//!
//! A key has an address under each form of each lock, and most of those forms have few users. If no
//! lock that starts in some way has ever had a cell, no search that starts so can find one.

use std::collections::{BTreeMap, HashMap};

use ckb_sphincs_core::Result;
use ckb_sphincs_wallet::chain::Search;
use ckb_types::bytes::Bytes;
use ckb_types::packed::Script;
use ckb_types::prelude::*;
use serde::de::IgnoredAny;

use super::RpcChain;
use super::call::Call;
use super::endpoint::if_given;
use super::pages::{Page, Paging, SearchKey};

/// A round is worth its wait only if it can save so many calls.
const MIN_SAVING: usize = 400;
/// A start is asked about only if it stands for so many searches.
const MIN_SHARERS: usize = 4;

impl RpcChain {
    /// For each search, whether it may ever have had a cell.
    ///
    /// It asks first about all args under a code, or as much as those of the searches have in
    /// common, and then about each byte that follows.
    pub(super) fn screen(&self, searches: &[Search]) -> Result<Vec<bool>> {
        let mut is_open = vec![true; searches.len()];
        if searches.len() < MIN_SAVING {
            return Ok(is_open);
        }
        let groups = by_code(searches);
        for more_bytes in [0, 1] {
            let mut starts = Vec::new();
            for group in groups.iter().filter(|it| is_open[it[0]]) {
                starts.extend(by_start(searches, group, more_bytes)?);
            }
            let saving = starts.iter().map(|(_, sharers)| sharers.len() - 1);
            if saving.sum::<usize>() < MIN_SAVING {
                continue;
            }
            let paging = Paging::of_at_most(1);
            let call = |(key, _): &(SearchKey, _)| {
                Call::new("get_transactions", paging.params(key, "asc"))
            };
            self.node
                .each_answer(&starts, call, |(_, sharers), answer| {
                    // An indexer may decline so wide a search, which rules nothing out.
                    let page: Option<Page<IgnoredAny>> = if_given(answer);
                    if page.is_some_and(|it| it.objects.is_empty()) {
                        sharers.iter().for_each(|at| is_open[*at] = false);
                    }
                    Ok(())
                })?;
        }
        Ok(is_open)
    }
}

/// The positions of the searches, grouped by their code and hash type.
fn by_code(searches: &[Search]) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (at, Search { lock, .. }) in searches.iter().enumerate() {
        let code = (lock.code_hash(), u8::from(lock.hash_type()));
        groups.entry(code).or_default().push(at);
    }
    groups.into_values().collect()
}

/// Splits a group by the bytes that follow what all its args have in common.
fn by_start(
    searches: &[Search],
    group: &[usize],
    more_bytes: usize,
) -> Result<Vec<(SearchKey, Vec<usize>)>> {
    let args = Vec::from_iter(group.iter().map(|at| searches[*at].lock.args().raw_data()));
    let shared = |it: &Bytes| it.iter().zip(&args[0]).take_while(|(a, b)| a == b).count();
    let len = args.iter().map(shared).min().unwrap_or(0) + more_bytes;
    let mut sharers = HashMap::<&[u8], Vec<usize>>::new();
    for (at, args) in group.iter().zip(&args) {
        if let Some(start) = args.get(..len) {
            sharers.entry(start).or_default().push(*at);
        }
    }
    sharers.retain(|_, it| it.len() >= MIN_SHARERS);
    let with_key = |(start, sharers): (&[u8], Vec<usize>)| {
        let lock = searches[group[0]].lock.clone().as_builder();
        let lock: Script = lock.args(Bytes::copy_from_slice(start)).build();
        Ok((SearchKey::new(&Search::prefix(&lock))?, sharers))
    };
    sharers.into_iter().map(with_key).collect()
}
