//! The inputs that a signature spends.

use std::collections::{BTreeSet, HashMap, HashSet};

use ckb_types::packed::Script;

use super::{Checker, Intent, Refusal};
use crate::cell::Cell;
use crate::lock::delegate::lock_hash;
use crate::owner::Owner;
use crate::text::out_point_to_text;

impl Checker {
    /// The owner, if `lock` has its args. The code does not matter: no signing message names its
    /// lock, so a signature can be copied to the same key's cells under any other build.
    pub(super) fn form_of(&self, lock: &Script) -> Option<&Owner> {
        let args = lock.args().raw_data();
        let found = self.forms.iter().find(|(_, own)| *own == args);
        found.map(|(form, _)| form)
    }

    /// The hashes of the owner's addresses, and of the inputs' locks that have its args.
    pub(super) fn own_hashes(&self, inputs: &[Cell]) -> Vec<[u8; 32]> {
        let locks = inputs.iter().map(|cell| cell.output.lock());
        let own = locks.filter(|lock| self.form_of(lock).is_some());
        let own: HashSet<Script> = own.chain(self.locks.iter().cloned()).collect();
        own.iter().map(lock_hash).collect()
    }

    /// The positions of the inputs that name one of those as their owner or heir. An input that
    /// names such an input in turn is among them, as the same signature opens it.
    pub(super) fn delegated(&self, inputs: &[Cell]) -> BTreeSet<usize> {
        let mut by_principal = HashMap::<[u8; 32], Vec<usize>>::new();
        for (at, cell) in inputs.iter().enumerate() {
            if let Some(delegated) = self.registries[0].delegated(&cell.output.lock()) {
                let heir = delegated.args.heir.map(|heir| heir.lock_hash);
                for principal in heir.into_iter().chain([delegated.args.owner]) {
                    by_principal.entry(principal).or_default().push(at);
                }
            }
        }
        let mut found = BTreeSet::new();
        let mut open = self.own_hashes(inputs);
        while let Some(hash) = open.pop() {
            for at in by_principal.remove(&hash).unwrap_or_default() {
                found.insert(at);
                open.push(lock_hash(&inputs[at].output.lock()));
            }
        }
        found
    }

    /// Those of them that the caller has not named.
    pub(super) fn unmeant(&self, inputs: &[Cell], intent: &Intent) -> Vec<Refusal> {
        let meant: HashSet<_> = intent.delegated.iter().collect();
        let refusal = |input: usize| Refusal::DelegatedInput {
            input,
            out_point: out_point_to_text(&inputs[input].out_point),
        };
        let delegated = self.delegated(inputs).into_iter();
        let unmeant = delegated.filter(|at| !meant.contains(&inputs[*at].out_point));
        unmeant.map(refusal).collect()
    }
}
