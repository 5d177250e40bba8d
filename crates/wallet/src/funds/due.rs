//! When a cell under a time lock can be spent.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::since::{MEDIAN_BLOCKS, Since, date_to_text, median_time};

use super::Funds;

/// A moment that has not come yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Due {
    /// The block, epoch or time. It is not relative.
    pub from: Since,
    /// About when that is, in seconds since 1970.
    pub about: u64,
}

impl fmt::Display for Due {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.from.is_in_seconds() {
            return write!(out, "{}, by the chain's median time", self.from);
        }
        write!(out, "{} (about {})", self.from, date_to_text(self.about))
    }
}

impl Funds<'_> {
    /// For each cell and the valid `since` that its input needs, when that is, unless it has come.
    pub(crate) fn waits(&self, locked: &[(&Cell, Since)]) -> Result<Vec<Option<Due>>> {
        if locked.is_empty() {
            return Ok(Vec::new());
        }
        let chain = self.view.chain;
        let relative = locked.iter().filter(|(_, since)| since.is_relative());
        let relative = Vec::from_iter(relative.map(|(cell, _)| *cell));
        let depths = relative.iter().zip(self.depths(&relative)?);
        let made_in: HashMap<_, u64> = depths
            .filter_map(|(cell, depth)| Some((&cell.out_point, depth?.0)))
            .collect();

        let tip = chain.tip()?;
        let mut numbers = BTreeSet::from_iter(made_in.values().copied());
        let recent = (0..=tip.number()).rev().take(MEDIAN_BLOCKS);
        if locked.iter().any(|(_, since)| since.is_in_seconds()) {
            numbers.extend(recent.clone());
        }
        let numbers = Vec::from_iter(numbers);
        let headers: HashMap<_, _> = numbers.iter().zip(chain.headers(&numbers)?).collect();
        let now = median_time(recent.filter_map(|number| headers.get(&number)));

        let wait = |(cell, since): &(&Cell, Since)| {
            // A cell whose block has just been undone will be made anew.
            let block = made_in.get(&cell.out_point).and_then(|it| headers.get(it));
            let from = since.counted_from(block.unwrap_or(&tip));
            let about = from.estimate(&tip);
            (!from.is_reached(&tip, now)).then_some(Due { from, about })
        };
        Ok(locked.iter().map(wait).collect())
    }
}
