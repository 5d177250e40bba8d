//! Shows that no loop runs for ever, which would freeze the funds.
//!
//! A word cannot rise or fall for ever. So if one slot never turns back within a loop, the edges on
//! which it moves are taken only so often, and the rest of the loop is judged without them.

use super::Cut;
use crate::envelope::state::{SLOTS, State};
use crate::program::Result;

struct Edge<'a> {
    from: usize,
    to: usize,
    start: &'a State,
    end: &'a State,
}

impl Edge<'_> {
    fn moves(&self, slot: usize, is_rising: bool, strictly: bool) -> bool {
        let (before, after) = (self.start.slots[slot], self.end.slots[slot]);
        let (low, high) = if is_rising {
            (before, after)
        } else {
            (after, before)
        };
        (self.end.path).proves(if strictly { low.lt(high) } else { low.le(high) })
    }
}

fn leads(edges: &[Edge], from: usize, to: usize) -> bool {
    let mut reached = vec![from];
    while let Some(edge) =
        (edges.iter()).find(|it| reached.contains(&it.from) && !reached.contains(&it.to))
    {
        reached.push(edge.to);
    }
    reached.contains(&to)
}

pub(super) fn check(cuts: &[Cut]) -> Result<()> {
    let mut edges = Vec::new();
    for (from, cut) in cuts.iter().enumerate() {
        let (start, arrivals) = cut.run.as_ref().expect("every cut is explored");
        for end in arrivals {
            let to = cuts
                .iter()
                .position(|it| it.is_at(end))
                .expect("it has a cut");
            edges.push(Edge {
                from,
                to,
                start,
                end,
            });
        }
    }
    while let Some(head) =
        (edges.iter()).find_map(|it| leads(&edges, it.to, it.from).then_some(it.to))
    {
        let is_inside = |it: &Edge| leads(&edges, head, it.from) && leads(&edges, it.to, head);
        let inside = Vec::from_iter((0..edges.len()).filter(|&i| is_inside(&edges[i])));
        let slots = (0..SLOTS).filter(|&slot| cuts[head].varies(slot)).rev();
        let mut measures = slots.flat_map(|slot| [(slot, true), (slot, false)]);
        let moving = measures.find_map(|(slot, is_rising)| {
            let moves = |&i: &usize, strictly| edges[i].moves(slot, is_rising, strictly);
            let mut moving = inside
                .iter()
                .all(|i| moves(i, false))
                .then(|| inside.clone())?;
            moving.retain(|i| moves(i, true));
            (!moving.is_empty()).then_some(moving)
        });
        let pc = cuts[head].pc();
        for i in (moving
            .ok_or(format!("at {pc:#x}, a loop may not end"))?
            .into_iter())
        .rev()
        {
            edges.remove(i);
        }
    }
    Ok(())
}
