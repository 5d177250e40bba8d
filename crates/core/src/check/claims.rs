//! What a transaction's claims from the DAO have earned. Whatever of it no output takes is fee.
//!
//! Only header deps count. A node takes the transaction only if they are all on its chain, so
//! they need no other proof, and the blocks of each deposit and request are among them.

use std::collections::BTreeMap;

use ckb_types::core::{HeaderView, TransactionView};

use super::Evidence;
use crate::asset::dao::Terms;
use crate::asset::{Asset, Facts, dao};
use crate::cell::Cell;
use crate::order::inserted;

/// The terms of a claim if its request was in the earliest and in the latest block possible.
#[derive(Clone, Copy)]
struct Bounds {
    least: Terms,
    most: Terms,
}

/// Each input that is a claim, by its position, and its terms if they are known.
pub(super) struct Claims(BTreeMap<usize, Option<Bounds>>);

impl Claims {
    pub fn of(tx: &TransactionView, evidence: &Evidence) -> Self {
        let by_number = |header: &'_ HeaderView| (header.number(), header.clone());
        let headers = tx.header_deps_iter();
        let headers = headers.map(|hash| evidence.headers.get(&hash).map(by_number));
        // A header that is missing could be the latest.
        let headers = inserted(headers.collect::<Option<Vec<_>>>().unwrap_or_default());
        let claim = |(input, cell): (usize, &Cell)| match dao::asset_of(cell)? {
            Asset::Withdrawal { deposit_block } => {
                let found = bounds(cell, deposit_block, &headers, &evidence.facts);
                Some((input, found))
            }
            _ => None,
        };
        let inputs = evidence.cells().iter().enumerate();
        Self(inserted(inputs.filter_map(claim)))
    }

    /// The first claim of which nothing is known.
    pub fn unknown(&self) -> Option<usize> {
        let mut claims = self.0.iter();
        claims.find_map(|(input, bounds)| bounds.is_none().then_some(*input))
    }

    /// The first claim whose request could be in several blocks.
    pub fn inexact(&self) -> Option<usize> {
        let is_inexact = |bounds: &Option<Bounds>| bounds.is_some_and(|it| it.least != it.most);
        let mut claims = self.0.iter();
        claims.find_map(|(input, bounds)| is_inexact(bounds).then_some(*input))
    }

    /// The terms of an input, at best.
    pub fn terms(&self, input: usize) -> Option<Terms> {
        Some(self.0.get(&input)?.as_ref()?.most)
    }

    pub fn least_earned(&self) -> u64 {
        self.earned(|bounds| bounds.least.earned)
    }

    pub fn most_earned(&self) -> u64 {
        self.earned(|bounds| bounds.most.earned)
    }

    fn earned(&self, of: impl Fn(&Bounds) -> u64) -> u64 {
        let earnings = self.0.values().flatten().map(of);
        earnings.fold(0, u64::saturating_add)
    }
}

fn bounds(
    cell: &Cell,
    deposit_block: u64,
    headers: &BTreeMap<u64, HeaderView>,
    facts: &Facts,
) -> Option<Bounds> {
    let deposit = headers.get(&deposit_block)?;
    let is_dep = |header: &&HeaderView| headers.get(&header.number()) == Some(*header);
    let (earliest, latest) = match facts.block_of(cell).ok().filter(is_dep) {
        Some(request) => (request, request),
        None => {
            let later = headers.range(deposit_block.checked_add(1)?..);
            (later.clone().next()?.1, later.clone().next_back()?.1)
        }
    };
    Some(Bounds {
        least: Terms::between(cell, deposit, earliest).ok()?,
        most: Terms::between(cell, deposit, latest).ok()?,
    })
}
