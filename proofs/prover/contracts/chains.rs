//! `tuned_chains`, by induction over the chains, and within a chain over its positions.
//!
//! Chain i may read only node i and start i, and may write only result i, after both. So `out`
//! may equal `in`. The context and the address are read before the first chain.

use super::{Call, MAX_CHAINS, Tweak};
use crate::machine::{Input, State};
use crate::program::Result;
use crate::spec::tweakable::Hash;
use crate::word::{Word, split, unknown_bytes};

/// The invariant at the head of chain i: each cell holds what it did at chain 0, plus i times its
/// stride. Nothing is said of a cell that has no stride.
type Strides = Vec<Option<u64>>;

struct Chains<'a, 'b> {
    call: &'a mut Call<'b>,
    hash: Hash,
    tweak: Tweak,
    /// The number of any chain, and any node.
    chain: Word,
    node: Vec<Word>,
    /// What the last step must make of that node.
    last_step: Vec<Word>,
    /// The state at the head of chain 0.
    first: State,
}

pub fn prove(call: &mut Call, hash: Hash) -> Result<()> {
    let [_, _, context, address] = call.arguments();
    let tweak = Tweak::new(call, hash, 1, [context, address]);
    let (chain, node) = (
        Word::unknown().masked(MAX_CHAINS - 1),
        unknown_bytes(hash.n),
    );
    let last_step = hash.apply(
        &tweak.key,
        &hash.in_chain(&tweak.address, chain, hash.w - 2),
        &node,
    );
    let first = call.advance(&call.entry.clone(), &tweak.inputs(), call.loops[1])?;
    let mut chains = Chains {
        call,
        hash,
        tweak,
        chain,
        node,
        last_step,
        first,
    };

    // Guess the invariant, and drop what does not hold until the rest does. Only the very last
    // round is the proof. The first ones try one step, which finds nearly all faults sooner.
    let mut strides = chains.guess()?;
    for lowest_start in [hash.w - 2, 0] {
        while !chains.keeps(&mut strides, lowest_start)? {}
    }
    Ok(())
}

impl Chains<'_, '_> {
    fn node_at(&self, array: Word, chain: Word) -> Word {
        Word::weighted_sum(64, &[(array, 1), (chain, self.hash.n as u64)])
    }

    fn inputs<'c>(&self, chain: Word, start: &'c [Word], node: &'c [Word]) -> [Input<'c>; 2] {
        let [_, nodes, _, _, starts] = self.call.arguments();
        [
            (starts + chain.shift_left(2), start),
            (self.node_at(nodes, chain), node),
        ]
    }

    /// From the head of a chain to the head of its steps.
    fn enter(&mut self, head: &State, start: u64, node: &[Word]) -> Result<State> {
        let start = split(start.into(), 4);
        let inputs = self.inputs(self.chain, &start, node);
        self.call.advance(head, &inputs, self.call.loops[0])
    }

    /// Runs to the end of a chain, which must store `result`. It must return if the chain is the
    /// last. Otherwise it must reach the next chain, and that state is given.
    fn leave(
        &mut self,
        from: &State,
        chain: Word,
        inputs: &[Input],
        result: &[Word],
    ) -> Result<State> {
        let [out, _, _, _, _, count] = self.call.arguments();
        let result = (self.node_at(out, chain), result);
        let more_chains = count ^ (chain + 1.into());
        let call = &mut *self.call;
        Word::assuming(&[(more_chains, true)], || call.finish(from, inputs, result))?;
        Word::assuming(&[(more_chains, false)], || {
            call.run(from, inputs, result, call.loops[1])
        })
    }

    /// A whole chain that starts at its end, and so only copies its node.
    fn copy(&mut self, head: &State, chain: Word) -> Result<State> {
        let (start, node) = (split((self.hash.w - 1).into(), 4), self.node.clone());
        self.leave(head, chain, &self.inputs(chain, &start, &node), &node)
    }

    /// A whole chain, for all the starts from `lowest` that take a step.
    fn walk(&mut self, head: &State, lowest: u64) -> Result<State> {
        let (hash, node) = (self.hash, self.node.clone());
        // Describes every arrival at the step from `position`, with `node` as the node so far.
        let mut state = self.enter(head, lowest, &node)?;
        for position in lowest..hash.w - 2 {
            let address = hash.in_chain(&self.tweak.address, self.chain, position);
            let next = hash.apply(&self.tweak.key, &address, &node);
            // A step must leave things as if the chain had started one later, with F of the node.
            let stepped = self.call.advance(&state, &[], self.call.loops[0])?;
            let expected = self.enter(head, position + 1, &next)?;
            state = self.enter(head, position + 1, &node)?;
            state.widen(&stepped, &expected);
        }
        self.leave(&state, self.chain, &[], &self.last_step.clone())
    }

    fn guess(&mut self) -> Result<Strides> {
        let second = self.copy(&self.first.clone(), Word::ZERO)?;
        let cells = second.cells.iter().zip(&self.first.cells);
        Ok(cells
            .map(|(after, &before)| after.offset_from(before))
            .collect())
    }

    /// Whether any chain is right and keeps the invariant. Drops the strides that it may not keep.
    fn keeps(&mut self, strides: &mut Strides, lowest_start: u64) -> Result<bool> {
        let mut head = self.first.clone();
        for (cell, stride) in head.cells.iter_mut().zip(&*strides) {
            *cell = match *stride {
                Some(0) => *cell,
                Some(stride) => Word::weighted_sum(64, &[(*cell, 1), (self.chain, stride)]),
                None => Word::unknown(),
            };
        }
        let ends = [
            self.copy(&head, self.chain)?,
            self.walk(&head, lowest_start)?,
        ];
        let before = strides.clone();
        for (i, stride) in strides.iter_mut().enumerate() {
            let moved = |end: &State| end.cells[i].offset_from(head.cells[i]);
            *stride = stride.filter(|&by| ends.iter().all(|end| moved(end) == Some(by)));
        }
        Ok(*strides == before)
    }
}
