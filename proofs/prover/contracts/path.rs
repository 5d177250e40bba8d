//! `tuned_path`, by induction over the heights. Each has four cases: the node is a left or a right
//! child, and the height is the last or is not.

use super::{Call, MAX_HEIGHT, Tweak};
use crate::program::Result;
use crate::spec::tweakable::Hash;
use crate::word::{LOW_HALF, Word, unknown_bytes};
use ckb_vm::registers::A4;

pub fn prove(call: &mut Call, hash: Hash) -> Result<()> {
    call.entry.cells[A4] = call.entry.cells[A4].masked(LOW_HALF);
    let [node_at, siblings, context, address, index, top] = call.arguments();
    let tweak = Tweak::new(call, hash, 2, [context, address]);
    let head = call.loops[0];
    let enter = |call: &mut Call, node: &[Word]| {
        let inputs = [&tweak.inputs()[..], &[(node_at, node)]].concat();
        call.advance(&call.entry.clone(), &inputs, head)
    };

    let (node, sibling) = (unknown_bytes(hash.n), unknown_bytes(hash.n));
    // The rounds that see only the address come before the loop, and the specification goes first.
    hash.apply(&tweak.key, &tweak.address, &[&node[..], &sibling].concat());
    // Describes every arrival at the step to `height`, with `node` as the node so far.
    let mut state = enter(call, &node)?;
    for height in 1..=MAX_HEIGHT {
        let inputs = [(
            siblings + ((height - 1) * hash.n as u64).into(),
            &sibling[..],
        )];
        let address = hash.in_tree(&tweak.address, height, index.shift_right(height as u32));
        let side = index.shift_right(height as u32 - 1).masked(1);

        let mut next = enter(call, &node)?;
        let mut arrivals = Vec::new();
        for (is_left, children) in [(true, [&node, &sibling]), (false, [&sibling, &node])] {
            let children = children.map(Vec::as_slice).concat();
            let parent = hash.apply(&tweak.key, &address, &children);
            let case = |is_last| [(side, is_left), (top ^ height.into(), is_last)];
            Word::assuming(&case(true), || {
                call.finish(&state, &inputs, (node_at, &parent))
            })?;
            let stepped = Word::assuming(&case(false), || call.advance(&state, &inputs, head))?;
            // A step must leave things as if the call had been made with the parent.
            next.widen(&stepped, &enter(call, &parent)?);
            arrivals.push(stepped);
        }
        // Apart from the counter, which is the same known number in both cases.
        for (i, cell) in next.cells.iter_mut().enumerate() {
            let (left, right) = (arrivals[0].cells[i], arrivals[1].cells[i]);
            if left.known().is_some() && left == right {
                *cell = left;
            }
        }
        state = next;
    }
    Ok(())
}
