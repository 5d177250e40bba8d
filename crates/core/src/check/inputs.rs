//! The inputs that a signature spends.

use ckb_types::packed::Script;

use super::{Checker, Intent, Refusal};
use crate::cell::Cell;
use crate::owner::Owner;

impl Checker {
    /// The owner, if `lock` has its args. The code does not matter: no signing message names its
    /// lock, so a signature can be copied to the same key's cells under any other build.
    pub(super) fn form_of(&self, lock: &Script) -> Option<&Owner> {
        self.forms.iter().find(|form| form.owns(lock))
    }

    pub(super) fn delegated(&self, _inputs: &[Cell]) -> Vec<usize> {
        Vec::new()
    }

    pub(super) fn unmeant(&self, inputs: &[Cell], intent: &Intent) -> Vec<Refusal> {
        let meant: std::collections::HashSet<_> = intent.delegated.iter().collect();
        let refusal = |input: usize| Refusal::DelegatedInput {
            input,
            out_point: crate::text::out_point_to_text(&inputs[input].out_point),
        };
        let delegated = self.delegated(inputs).into_iter();
        let unmeant = delegated.filter(|at| !meant.contains(&inputs[*at].out_point));
        unmeant.map(refusal).collect()
    }
}
