//! Runs a kernel on unknown words, and refuses any access that a contract does not
//! allow.
//!
//! A pointer is an unknown too, so a proof holds at every address and alignment. Nothing but the
//! frame and the tables may be read once the output has been touched, so it also holds when the
//! output overlaps an input.

use ckb_vm::CoreMachine;
use ckb_vm::instructions::extract_opcode;
use ckb_vm::instructions::insts::OP_JAL;
use ckb_vm::registers::SP;

use crate::contracts::tables::Tables;
use crate::cpu::{REGISTERS, Storage, step};
use crate::program::{Program, Result};
use crate::word::{Word, join, known_bytes, split};

/// The most 8-byte slots that a frame may have.
pub const SLOTS: usize = 256;
pub const FRAME: usize = 8 * SLOTS;
/// The most instructions from one stop to the next.
const MAX_STEPS: usize = 20_000;
/// Words grow without end once Keccak has left its specification. Giving up then saves time.
const MAX_TERMS: usize = 500;

#[derive(Clone)]
pub struct State {
    pub pc: Word,
    /// The registers, then the frame's slots from the top down.
    pub cells: Vec<Word>,
}

/// Memory that may be read: an address, and the bytes there.
pub type Input<'a> = (Word, &'a [Word]);

/// What a piece of a kernel may touch, beside its frame and the file's constants.
#[derive(Clone, Copy, Default)]
pub struct Access<'a> {
    pub inputs: &'a [Input<'a>],
    /// The address and size of what may be written.
    pub output: (Word, usize),
}

pub struct Machine<'a> {
    program: &'a mut Program,
    tables: Option<&'a Tables>,
    access: Access<'a>,
    /// The stack pointer at the call.
    frame_top: Word,
    pub state: State,
    is_overgrown: bool,
    pub written: Vec<Option<Word>>,
}

/// Where `size` bytes at `address` start within the `room` bytes at `base`.
fn place_in(base: Word, room: usize, address: Word, size: usize) -> Option<usize> {
    let offset = address.offset_from(base)?;
    (offset <= room.checked_sub(size)? as u64).then_some(offset as usize)
}

impl<'a> Machine<'a> {
    pub fn new(
        program: &'a mut Program,
        tables: Option<&'a Tables>,
        access: Access<'a>,
        frame_top: Word,
        state: State,
    ) -> Self {
        Self {
            program,
            tables,
            access,
            frame_top,
            state,
            is_overgrown: false,
            written: vec![None; access.output.1],
        }
    }

    /// Runs at least one instruction, and on until the program counter is one of `stops`.
    pub fn run(&mut self, stops: &[Word]) -> Result<()> {
        for _ in 0..MAX_STEPS {
            let pc = self.state.pc.known();
            let pc = pc.ok_or("where it goes next depends on its input")?;
            let instruction = self.program.decode(pc)?;
            let version = self.program.core.version();
            self.state.pc = step(self, version, pc, instruction)?;
            if extract_opcode(instruction) == OP_JAL {
                self.program.jumped_to.extend(self.state.pc.known());
            }
            if self.is_overgrown {
                return Err(format!(
                    "by {pc:#x} its words have left the specification's"
                ));
            }
            if stops.contains(&self.state.pc) {
                return Ok(());
            }
        }
        Err("it may not end".into())
    }

    /// The cell of a whole slot, between the stack pointer and the top of the frame.
    fn slot(&self, address: Word, size: usize) -> Option<usize> {
        let depth = self.frame_top.offset_from(address)?;
        let frame_size = self.frame_top.offset_from(self.state.cells[SP])?;
        let inside = 0 < depth && depth <= frame_size && frame_size <= FRAME as u64;
        (inside && size == 8 && depth % 8 == 0).then(|| REGISTERS + depth as usize / 8 - 1)
    }
}

impl Storage for Machine<'_> {
    type Value = Word;

    fn registers(&self) -> &[Word] {
        &self.state.cells[..REGISTERS]
    }

    fn set_register(&mut self, index: usize, value: Word) {
        self.state.cells[..REGISTERS][index] = value;
        self.is_overgrown |= value.term_count() > MAX_TERMS;
    }

    fn load(&mut self, address: Word, size: usize) -> Result<Word> {
        if let Some(slot) = self.slot(address, size) {
            return Ok(self.state.cells[slot]);
        }
        let read = |&(base, bytes): &Input| {
            place_in(base, bytes.len(), address, size).map(|at| join(&bytes[at..at + size]))
        };
        if let Some(word) = self.access.inputs.iter().find_map(read) {
            if self.written.iter().any(Option::is_some) {
                return Err("reads an input that its output may have replaced".into());
            }
            return Ok(word);
        }
        if let Some(tables) = self.tables.filter(|_| size == 8)
            && let Some(word) = read(&tables.keys()).or_else(|| tables.entry(address))
        {
            return Ok(word);
        }
        match (address.known()).and_then(|at| self.program.constants(at, size as u64)) {
            Some(bytes) => Ok(join(&known_bytes(&bytes))),
            None => Err("may read outside its arguments, frame and tables".into()),
        }
    }

    fn store(&mut self, address: Word, size: usize, word: Word) -> Result<()> {
        let (base, room) = self.access.output;
        if let Some(slot) = self.slot(address, size) {
            self.state.cells[slot] = word;
        } else if let Some(at) = place_in(base, room, address, size) {
            for (place, byte) in self.written[at..].iter_mut().zip(split(word, size)) {
                *place = Some(byte);
            }
        } else {
            return Err("may write outside its output and frame".into());
        }
        Ok(())
    }
}
