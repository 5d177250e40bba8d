//! The review of a transaction that other code has built.

use std::collections::HashSet;

use ckb_types::core::TransactionView;
use ckb_types::packed::Script;

use super::claims::Claims;
use super::{Checker, Evidence, Intent};
use crate::Result;
use crate::asset::{Asset, fee_of};
use crate::cell::Cell;
use crate::review::{Item, Place, Review};

impl Checker {
    /// What `tx` does. Its warnings have all that [`check`](Self::check) refuses by default, except
    /// that it fails for inputs that are not proved.
    pub fn review(&self, tx: &TransactionView, evidence: &Evidence) -> Result<Review> {
        evidence.check(tx, self.needs_parents())?;
        let (cells, facts) = (evidence.cells(), &evidence.facts);
        let registry = &self.registries[0];
        let claims = Claims::of(tx, evidence);
        let item = |(at, cell): (usize, &Cell)| Item {
            cell: cell.clone(),
            asset: Asset::of(cell, facts),
            terms: claims.terms(at),
        };
        let inputs = cells.iter().enumerate().map(item).collect();
        let (sources, others) = self.places(cells)?;
        let mut review = Review::of_parts(tx, inputs, sources, facts, registry)?;
        review.others = others;
        review.confirm_only(|lock| self.is_safely_own(lock));

        let outputs: Vec<Cell> = Cell::outputs_of(tx).collect();
        let refusals = self.refusals(evidence, &outputs, &claims, &Intent::default())?;
        review.faults = refusals.iter().map(ToString::to_string).collect();
        match fee_of(cells, claims.most_earned(), &outputs) {
            Ok(fee) => review.fee = fee,
            Err(fault) => review.faults.push(fault.to_string()),
        }
        if let Some(input) = claims.inexact() {
            review.faults.push(format!(
                "the block of the request that input {input} claims is not proved, so the interest \
                 and the fee are the most that they can be"
            ));
        }
        review.faults.extend(self.proxies(cells, &review.others));
        Ok(review)
    }

    /// The addresses of the inputs that the signature spends, and those of the others.
    fn places(&self, cells: &[Cell]) -> Result<(Vec<Place>, Vec<Place>)> {
        let delegated = self.delegated(cells);
        let (mut own, mut others, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for (at, lock) in cells.iter().map(|cell| cell.output.lock()).enumerate() {
            if seen.insert(lock.clone()) {
                let is_own = self.form_of(&lock).is_some() || delegated.contains(&at);
                let places = if is_own { &mut own } else { &mut others };
                places.push(Place::of(lock, &self.registries[0])?);
            }
        }
        Ok((own, others))
    }

    /// A warning for each unknown lock that could be another one that delegates.
    fn proxies(&self, cells: &[Cell], others: &[Place]) -> Vec<String> {
        let own = self.own_hashes(cells);
        let names_own = |place: &&Place| {
            let args = place.lock.args().raw_data();
            let mut parts = args.windows(size_of::<[u8; 32]>());
            place.is_unknown && parts.any(|part| own.iter().any(|hash| hash == part))
        };
        let warning = |place: &Place| {
            format!(
                "the lock of {} names this key's address, so signing may spend its cells too",
                place.address
            )
        };
        others.iter().filter(names_own).map(warning).collect()
    }

    /// Anyone can add a small input with the key's args under code of their own, or one that is
    /// delegated to the key and to themselves. What goes to such a lock is not change.
    fn is_safely_own(&self, lock: &Script) -> bool {
        let is_known = self.registries[0].code_of(lock).is_some();
        self.locks.contains(lock) || (is_known && self.form_of(lock).is_some())
    }
}
