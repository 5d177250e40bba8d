//! The lock from its entry to its exit: its system calls, its verifiers and its exit code.

use std::collections::{BTreeMap, BTreeSet};

use ckb_vm::registers::{A0, A1, A2, A3, A4, A5, A7};

use super::definitions::verifies;
use super::explore::Goal;
use super::memory::Content;
use super::routines::hashing::{DIGEST_SIZE, Job};
use super::state::{State, Step, Stop, refuse, span};
use super::stream;
use super::term::{Cond, Term};
use crate::spec::locks::Rule;
use crate::spec::transaction::{EXIT, List, first_witness, requested};
use crate::verifier::{STACK, Verifier};

pub struct Whole<'a> {
    pub rule: &'a Rule,
    pub heads: BTreeSet<u64>,
    pub hashing: &'a BTreeMap<u64, Job>,
    pub verifiers: &'a [Verifier],
}

/// The contract that `verifier` proves, for the lock's `number`th set.
fn verify(state: &mut State, number: usize, verifier: &Verifier) -> Step {
    let [key, message, signature, size] = [A0, A1, A2, A3].map(|it| state.slots[it]);
    let (key_size, signature_size) = (verifier.set.key_size(), verifier.set.signature_size());
    let is_aligned = Cond::all([key, message, signature].map(|it| it.low(3).is(0)));
    let is_right = is_aligned & size.is(signature_size as u64);
    state.require(
        is_right,
        "the verifier's arguments may be misaligned or of a wrong size",
    )?;

    let reads = [
        (key, (key_size as u64).into()),
        (message, DIGEST_SIZE.into()),
        (signature, (signature_size as u64).into()),
    ];
    let scratch = Vec::from_iter(verifier.scratch.iter().map(span));
    state.call(STACK, &reads, &scratch)?;
    let source = |span| Ok(state.memory.source(state.path, state.readable(span)?));
    let (key, message, signature) = match (source(reads[0])?, source(reads[1])?, source(reads[2])?)
    {
        (Some(key), Some((message, Term::ZERO)), Some(signature))
            if [key.0, signature.0] == [first_witness(); 2] && message.list == List::Digests =>
        {
            (key.1, message.whole(), signature.1)
        }
        _ => return refuse("the verifier may not get a digest, and bytes of the first witness"),
    };
    for span in scratch {
        state.memory.write(state.writable(span)?, Content::Junk);
    }
    state.leave();
    state.slots[A0] = verifies((number as u64).into(), key, message, signature).choose(1, 0);
    Ok(())
}

impl Goal for Whole<'_> {
    fn takes_over(&self, pc: Term) -> bool {
        let is_verifier = |pc| self.verifiers.iter().any(|it| it.entry == pc);
        (pc.known()).is_some_and(|pc| self.hashing.contains_key(&pc) || is_verifier(pc))
    }

    fn take_over(&self, state: &mut State) -> Step {
        let pc = state.pc.constant();
        match self.verifiers.iter().position(|it| it.entry == pc) {
            Some(number) => verify(state, number, &self.verifiers[number]),
            None => stream::apply(self.hashing[&pc], state, &self.rule.definitions.messages),
        }
    }

    fn system_call(&self, state: &mut State) -> Step {
        let [out, size_at, offset, index] = [A0, A1, A2, A3].map(|it| state.slots[it]);
        let [number, source, field] = [A7, A4, A5].map(|it| state.slots[it].known());
        if number == Some(EXIT) {
            // The VM takes the lowest byte of a0.
            let is_right = out.low(8).is(self.rule.exit_code());
            state.require(is_right, "its exit code may not be the documented one")?;
            return Err(Stop::Ended);
        }
        let Some(item) = number.and_then(|number| requested(number, source, field, index)) else {
            return refuse("it makes a system call that is not modelled");
        };
        for (fails, status) in item.failures() {
            if state.decide(fails)? {
                state.slots[A0] = status.into();
                return Ok(());
            }
        }
        let room = state.load(size_at, 8)?;
        let (rest, copied) = item.partial_load(offset, room);
        let rest = state.path.prefer(item.size() - offset, rest);
        let copied = state.path.prefer(room, copied);
        state.store(size_at, 8, rest)?;
        let place = state.writable((out, copied))?;
        if copied != Term::ZERO {
            state.memory.write(place, Content::From(item, offset));
        }
        state.slots[A0] = Term::ZERO;
        Ok(())
    }

    /// Paths also meet where a hash begins, so that all after it is followed only once.
    fn is_cut(&self, state: &State) -> bool {
        let begins_hash = |pc| state.phase.hash.is_none() && self.hashing.contains_key(&pc);
        (state.pc.known()).is_some_and(|pc| self.heads.contains(&pc) || begins_hash(pc))
    }

    fn milestones(&self, state: &State) -> Vec<Cond> {
        let definitions = &self.rule.definitions;
        let mut milestones = stream::milestones(state, &definitions.messages);
        milestones.extend(self.rule.checks.iter().map(|check| check.0));
        for search in &definitions.searches {
            let is_found = search.first.lt(search.count);
            milestones.extend([is_found, !is_found]);
        }
        milestones
    }
}
