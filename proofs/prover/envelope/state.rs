//! The machine on one path, and the calling convention.

use std::ops::Range;

use ckb_vm::registers::{GP, RA, REGISTER_ABI_NAMES, S0, S1, S2, S11, SP, TP, ZERO};

use super::memory::{Block, Content, Memory, Place, Write};
use super::path::Path;
use super::term::{Cond, Term};
use crate::cpu::REGISTERS;

/// Two counters that only the proof has, after the registers. They say how far a hash has got.
pub const INDEX: usize = REGISTERS;
pub const OFFSET: usize = REGISTERS + 1;
pub const SLOTS: usize = REGISTERS + 2;

pub enum Stop {
    /// The step must be taken again, once where this holds and once where it does not.
    Fork(Cond),
    /// The path has ended as it should.
    Ended,
    Refused(String),
}

pub type Step<T = ()> = Result<T, Stop>;

pub fn ensure(holds: bool, fault: &str) -> Step {
    if holds { Ok(()) } else { refuse(fault) }
}

pub fn refuse<T>(fault: &str) -> Step<T> {
    Err(Stop::Refused(fault.into()))
}

/// The rest of how far the lock has got with hashing.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Phase {
    pub message: usize,
    /// The address of the hash's state, once it has begun.
    pub hash: Option<u64>,
    pub part: usize,
    pub piece: usize,
}

#[derive(Clone)]
pub struct State {
    pub pc: Term,
    pub slots: [Term; SLOTS],
    pub memory: Memory,
    pub path: Path,
    pub phase: Phase,
    /// Where the open calls return to. This only tells apart the visits of one loop.
    pub callers: Vec<Term>,
}

/// The registers that a call keeps.
pub fn kept() -> impl Iterator<Item = usize> {
    [ZERO, SP, GP, TP, S0, S1].into_iter().chain(S2..=S11)
}

/// An address and a size.
pub type Span = (Term, Term);

pub fn span(range: &Range<u64>) -> Span {
    (range.start.into(), (range.end - range.start).into())
}

impl State {
    pub fn new(pc: u64, sp: Term, blocks: &[Block]) -> Self {
        let mut slots = [Term::ZERO; SLOTS];
        slots[RA..REGISTERS].fill_with(Term::junk);
        slots[SP] = sp;
        Self {
            pc: pc.into(),
            slots,
            memory: Memory::new(blocks),
            path: Path::default(),
            phase: Phase::default(),
            callers: Vec::new(),
        }
    }

    pub fn assume(&mut self, cond: Cond) {
        self.path = self.path.and(cond);
    }

    pub fn decide(&self, cond: Cond) -> Step<bool> {
        if self.path.proves(cond) {
            Ok(true)
        } else if self.path.proves(!cond) {
            Ok(false)
        } else {
            Err(Stop::Fork(cond))
        }
    }

    pub fn require(&self, cond: Cond, fault: &str) -> Step {
        ensure(self.path.proves(cond), fault)
    }

    /// The offset of the stack pointer in its block.
    pub fn stack_top(&self) -> Term {
        self.slots[SP] - self.memory.blocks[0].base
    }

    pub fn readable(&self, (address, size): Span) -> Step<Place> {
        match self.memory.locate(self.path, address, size) {
            Some(place)
                if place.block > 0 || self.path.proves(self.stack_top().le(place.start)) =>
            {
                Ok(place)
            }
            _ => refuse("it may reach outside its data and its stack frames"),
        }
    }

    pub fn writable(&self, span: Span) -> Step<Place> {
        let place = self.readable(span)?;
        let is_writable = self.memory.blocks[place.block].is_writable;
        ensure(is_writable, "it may write to its input").map(|()| place)
    }

    pub fn load(&self, address: Term, size: u64) -> Step<Term> {
        let place = self.readable((address, size.into()))?;
        Ok(self.memory.number(self.path, place))
    }

    pub fn store(&mut self, address: Term, size: u64, value: Term) -> Step {
        let place = self.writable((address, size.into()))?;
        let content = Content::Number(value.low(8 * size as u32));
        self.memory.write(place, content);
        Ok(())
    }

    pub fn has(&self, span: Span, content: Content) -> Step<bool> {
        let place = self.readable(span)?;
        Ok(self.memory.has(self.path, Write { place, content }))
    }

    /// Checks what every routine needs of its caller, and forgets what its `frame` overwrites.
    pub fn call(&mut self, frame: u64, reads: &[Span], writes: &[Span]) -> Step {
        let is_aligned = self.slots[SP].low(4).is(0) & self.slots[RA].low(1).is(0);
        self.require(is_aligned, "sp or ra may be misaligned at a call")?;
        let (address, size) = (self.slots[SP] - frame, frame.into());
        let frame = match self.memory.locate(self.path, address, size) {
            Some(place) if place.block == 0 => place,
            _ => return refuse("a call may lack room on the stack"),
        };
        let mut places = Step::<Vec<_>>::from_iter(reads.iter().map(|&it| self.readable(it)))?;
        for &span in writes {
            let place = self.writable(span)?;
            let is_apart = Cond::all(places.iter().map(|other| other.is_apart(place)));
            self.require(is_apart, "the arguments of a call may overlap")?;
            places.push(place);
        }
        self.memory.write(frame, Content::Junk);
        Ok(())
    }

    /// Returns from a routine whose contract has stood in for its code.
    pub fn leave(&mut self) {
        self.pc = self.slots[RA];
        for register in (0..REGISTERS).filter(|&it| kept().all(|other| other != it)) {
            self.slots[register] = Term::junk();
        }
    }

    pub fn require_kept(&self, entry: &Self) -> Step {
        match kept().find(|&it| !self.path.proves(self.slots[it].is(entry.slots[it]))) {
            Some(it) => refuse(&format!("it may not restore {}", REGISTER_ABI_NAMES[it])),
            None => Ok(()),
        }
    }
}
