//! Streaming BLAKE2b, for any amount so far and any amount more.
//!
//! Let `Stream` be all that is hashed, and `Chain[k]` the chaining value after its first k blocks,
//! of which none is the last. A state *has absorbed* n bytes if, for some k and b with n = 128k + b,
//! it is `Chain[k]`, 128k, 0, b and the next b bytes. There b is at most 128, and is 0 only if n is.

use std::collections::{BTreeMap, BTreeSet};

use ckb_vm::registers::{A0, A1, A2, RA};

use super::{Kernels, MEMORY, any_call, block, copying, given};
use crate::envelope::definitions::Definitions;
use crate::envelope::explore::Goal;
use crate::envelope::induction;
use crate::envelope::memory::{Content, Place, Write};
use crate::envelope::state::{INDEX, OFFSET, State, Step, Stop, ensure};
use crate::envelope::term::{Cond, Term};
use crate::program::{Program, Result};
use crate::spec::blake2b;
use crate::spec::transaction::List;

pub const FRAME: u64 = 4096;
pub const STATE_SIZE: u64 = BUFFER + BLOCK;
pub const DIGEST_SIZE: u64 = 32;

const BLOCK: u64 = blake2b::BLOCK_SIZE as u64;
const COUNT: u64 = 64;
const FLAG: u64 = 72;
const BUFFERED: u64 = 80;
const BUFFER: u64 = 88;
const KERNEL_FRAME: u64 = 2048;
/// No message has 2^61 bytes: see `spec::transaction`.
const MAX_BLOCKS: u64 = 1 << 54;

/// Each takes a state in a0, which is `STATE_SIZE` bytes apart from its other argument.
#[derive(Clone, Copy, PartialEq)]
pub enum Job {
    /// Absorbs the a2 bytes at a1.
    Update,
    /// Absorbs a1 zeros.
    Zeros,
    /// Writes the digest at a1.
    Finish,
}

/// Whether the state at this address has absorbed nothing, under this personalisation.
pub fn is_fresh(state: &State, at: Term, personal: &[u8; 16]) -> Step<bool> {
    let mut bytes = blake2b::initial(DIGEST_SIZE as u8, personal);
    bytes.resize(BUFFER as usize, 0);
    let place = state.readable((at, BUFFER.into()))?;
    Ok((0..).zip(bytes).all(|(i, byte): (u64, u8)| {
        let (start, size) = (place.start + i, 1.into());
        let found = state.memory.number(
            state.path,
            Place {
                start,
                size,
                ..place
            },
        );
        state.path.proves(found.is(u64::from(byte)))
    }))
}

fn chain(blocks: Term) -> Content {
    Content::From(List::Chain.at(blocks), Term::ZERO)
}

/// The fields of a state, which is block 1, apart from its buffer.
fn fields(blocks: Term, buffered: Term) -> [Write; 4] {
    let fields = [
        (0, COUNT, chain(blocks)),
        (COUNT, 8, Content::Number(blocks * BLOCK)),
        (FLAG, 8, Content::Number(Term::ZERO)),
        (BUFFERED, 8, Content::Number(buffered)),
    ];
    fields.map(|(start, size, content)| {
        let (start, size) = (start.into(), size.into());
        let place = Place {
            block: 1,
            start,
            size,
        };
        Write { place, content }
    })
}

fn is_split(blocks: Term, buffered: Term) -> Cond {
    buffered.le(BLOCK) & buffered.is(0).implies(blocks.is(0))
}

/// The counter `INDEX` has the blocks so far, and `OFFSET` is 1 once the last is done.
struct Call<'a> {
    job: Job,
    entry: State,
    /// The size of the stream after the call, and where the zeros at its end begin.
    total: Term,
    zeros_from: Term,
    heads: &'a BTreeSet<u64>,
    kernels: Kernels,
    helpers: &'a BTreeMap<u64, copying::Job>,
}

impl Call<'_> {
    fn require_stream(&self, state: &State, at: Term, size: Term, from: Term) -> Step {
        let byte = |i: Term| {
            let byte = List::Stream.at(0).byte(from + i);
            (from + i).lt(self.zeros_from).choose(byte, 0)
        };
        let place = state.readable((at, size))?;
        let is_right = state.memory.has_bytes(state.path, place, byte);
        ensure(is_right, "a block may not be the next of the stream")
    }

    /// The kernels' contract, where its result is the next chaining value or the digest.
    fn compress(&self, state: &mut State, reads_block: bool) -> Step {
        let [at, block, blocks, is_done] = [A0, A1, INDEX, OFFSET].map(|it| state.slots[it]);
        let (from, to) = (blocks * BLOCK, blocks * BLOCK + BLOCK);
        let reads = Vec::from_iter(reads_block.then_some((block, BLOCK.into())));
        state.call(KERNEL_FRAME, &reads, &[(at, BUFFERED.into())])?;
        if reads_block {
            self.require_stream(state, block, BLOCK.into(), from)?;
        } else {
            state.require(self.zeros_from.le(from), "it may hash zeros for data")?;
        }
        let (count, flag) = (state.load(at + COUNT, 8)?, state.load(at + FLAG, 8)?);
        let (is_right, result) = if self.job == Job::Finish {
            state.slots[OFFSET] = 1.into();
            let digest = Content::From(List::Digests.at(0), Term::ZERO);
            (count.is(self.total) & flag.is(u64::MAX), digest)
        } else {
            state.slots[INDEX] = blocks + 1;
            (
                count.is(to) & flag.is(0) & to.lt(self.total),
                chain(blocks + 1),
            )
        };
        state.require(
            is_right & is_done.is(0),
            "a block's count or flag may be wrong",
        )?;
        let value = (at, COUNT.into());
        ensure(
            state.has(value, chain(blocks))?,
            "the chaining value may be wrong",
        )?;
        state.memory.write(state.writable(value)?, result);
        state.leave();
        Ok(())
    }

    fn check_result(&self, state: &State) -> Step {
        state.require_kept(&self.entry)?;
        let [at, out] = [A0, A1].map(|it| self.entry.slots[it]);
        if self.job == Job::Finish {
            let digest = Content::From(List::Digests.at(0), Term::ZERO);
            let is_right = state.has((out, DIGEST_SIZE.into()), digest)?;
            return ensure(is_right, "the digest may be wrong");
        }
        let (blocks, buffered) = (state.slots[INDEX], state.load(at + BUFFERED, 8)?);
        let is_all = self.total.is(blocks * BLOCK + buffered) & blocks.le(2 * MAX_BLOCKS);
        state.require(is_all & is_split(blocks, buffered), "it may drop bytes")?;
        let is_kept = |&write: &Write| state.memory.has(state.path, write);
        ensure(
            fields(blocks, buffered).iter().all(is_kept),
            "it may damage the state",
        )?;
        self.require_stream(state, at + BUFFER, buffered, blocks * BLOCK)
    }
}

impl Goal for Call<'_> {
    fn takes_over(&self, pc: Term) -> bool {
        let is_kernel = |pc| [self.kernels.block, self.kernels.zeros].contains(&Some(pc));
        let is_routine = |pc| is_kernel(pc) || self.helpers.contains_key(&pc);
        pc == self.entry.slots[RA] || pc.known().is_some_and(is_routine)
    }

    fn take_over(&self, state: &mut State) -> Step {
        match state.pc.known() {
            None => self.check_result(state).and(Err(Stop::Ended)),
            Some(pc) => match self.helpers.get(&pc) {
                Some(&job) => copying::apply(job, state),
                None => self.compress(state, Some(pc) == self.kernels.block),
            },
        }
    }

    fn is_cut(&self, state: &State) -> bool {
        state.pc.known().is_some_and(|pc| self.heads.contains(&pc))
    }

    fn milestones(&self, state: &State) -> Vec<Cond> {
        let (blocks, first) = (state.slots[INDEX], self.entry.slots[INDEX]);
        vec![first.lt(blocks), (blocks * BLOCK + BLOCK).lt(self.total)]
    }
}

pub fn prove(
    program: &mut Program,
    entry: u64,
    job: Job,
    heads: &BTreeSet<u64>,
    kernels: Kernels,
    helpers: &BTreeMap<u64, copying::Job>,
) -> Result<()> {
    let (at, other) = (given(MEMORY), given(MEMORY));
    let (blocks, buffered) = (given(MAX_BLOCKS), given(BLOCK));
    let so_far = blocks * BLOCK + buffered;
    let (size, other_block) = match job {
        Job::Update => {
            let size = given(MEMORY);
            (size, Some(block(other, size, false)))
        }
        Job::Zeros => (given(u32::MAX.into()), None),
        Job::Finish => (Term::ZERO, Some(block(other, DIGEST_SIZE, true))),
    };
    let memory = Vec::from_iter([block(at, STATE_SIZE, true)].into_iter().chain(other_block));
    let mut state = any_call(entry, FRAME, &memory);
    state.slots[A0] = at;
    state.slots[A1] = if job == Job::Zeros { size } else { other };
    state.slots[INDEX] = blocks;
    state.assume(is_split(blocks, buffered));
    state.memory.writes.extend(fields(blocks, buffered));
    let mut fill = |block, start: u64, size, from| {
        let start = start.into();
        let content = Content::From(List::Stream.at(0), from);
        state.memory.write(Place { block, start, size }, content);
    };
    fill(1, BUFFER, buffered, blocks * BLOCK);
    if job == Job::Update {
        fill(2, 0, size, so_far);
        state.slots[A2] = size;
    }
    let call = Call {
        job,
        entry: state.clone(),
        total: so_far + size,
        zeros_from: if job == Job::Update {
            so_far + size
        } else {
            so_far
        },
        heads,
        kernels,
        helpers,
    };
    induction::prove(program, &call, &Definitions::default(), state)
}
