//! Runs ckb-vm's instructions on unknown words, and refuses any access that a contract does not
//! allow.
//!
//! A pointer is an unknown too, so a proof holds at every address and alignment. Nothing but the
//! frame and the tables may be read once the output has been touched, so it also holds when the
//! output overlaps an input.

use ckb_vm::instructions::insts::OP_JAL;
use ckb_vm::instructions::{execute, extract_opcode};
use ckb_vm::registers::SP;
use ckb_vm::{Bytes, CoreMachine, Error, Memory};

use crate::contracts::tables::Tables;
use crate::program::{ISA, Program, Result};
use crate::word::{Word, join, known_bytes, split};

pub type Outcome<T> = std::result::Result<T, Error>;

pub const REGISTERS: usize = 32;
/// The most 8-byte slots that a frame may have.
pub const SLOTS: usize = 256;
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
    next_pc: Word,
    is_overgrown: bool,
    pub written: Vec<Option<Word>>,
}

/// Where `size` bytes at `address` start within the `room` bytes at `base`.
fn place_in(base: Word, room: usize, address: Word, size: usize) -> Option<usize> {
    let offset = address.offset_from(base)?;
    (offset <= room.checked_sub(size)? as u64).then_some(offset as usize)
}

fn refuse<T>(reason: &str) -> Outcome<T> {
    Err(Error::External(reason.into()))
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
            next_pc: Word::ZERO,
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
            execute(instruction, self).map_err(|error| match error {
                Error::External(reason) => format!("the instruction at {pc:#x} {reason}"),
                other => format!("the instruction at {pc:#x} fails: {other}"),
            })?;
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
        let inside = 0 < depth && depth <= frame_size && frame_size <= 8 * SLOTS as u64;
        (inside && size == 8 && depth % 8 == 0).then(|| REGISTERS + depth as usize / 8 - 1)
    }

    fn load(&mut self, address: Word, size: usize) -> Outcome<Word> {
        if let Some(slot) = self.slot(address, size) {
            return Ok(self.state.cells[slot]);
        }
        let read = |&(base, bytes): &Input| {
            place_in(base, bytes.len(), address, size).map(|at| join(&bytes[at..at + size]))
        };
        if let Some(word) = self.access.inputs.iter().find_map(read) {
            if self.written.iter().any(Option::is_some) {
                return refuse("reads an input that its output may have replaced");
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
            None => refuse("may read outside its arguments, frame and tables"),
        }
    }

    fn store(&mut self, address: Word, size: usize, word: Word) -> Outcome<()> {
        let (base, room) = self.access.output;
        if let Some(slot) = self.slot(address, size) {
            self.state.cells[slot] = word;
        } else if let Some(at) = place_in(base, room, address, size) {
            for (place, byte) in self.written[at..].iter_mut().zip(split(word, size)) {
                *place = Some(byte);
            }
        } else {
            return refuse("may write outside its output and frame");
        }
        Ok(())
    }
}

impl CoreMachine for Machine<'_> {
    type REG = Word;
    type MEM = Self;

    fn pc(&self) -> &Word {
        &self.state.pc
    }

    fn update_pc(&mut self, pc: Word) {
        self.next_pc = pc;
    }

    fn commit_pc(&mut self) {
        self.state.pc = self.next_pc;
    }

    fn memory(&self) -> &Self {
        self
    }

    fn memory_mut(&mut self) -> &mut Self {
        self
    }

    fn registers(&self) -> &[Word] {
        &self.state.cells[..REGISTERS]
    }

    fn set_register(&mut self, index: usize, value: Word) {
        self.state.cells[..REGISTERS][index] = value;
        self.is_overgrown |= value.term_count() > MAX_TERMS;
    }

    fn version(&self) -> u32 {
        self.program.core.version()
    }

    fn isa(&self) -> u8 {
        ISA
    }
}

impl ckb_vm::Machine for Machine<'_> {
    fn ecall(&mut self) -> Outcome<()> {
        refuse("is a system call")
    }

    fn ebreak(&mut self) -> Outcome<()> {
        refuse("is a breakpoint")
    }
}

macro_rules! accesses {
    ($($load:ident $store:ident $size:literal),*) => {$(
        fn $load(&mut self, address: &Word) -> Outcome<Word> {
            self.load(*address, $size)
        }

        fn $store(&mut self, address: &Word, word: &Word) -> Outcome<()> {
            self.store(*address, $size, *word)
        }
    )*};
}

macro_rules! unused {
    ($(fn $name:ident($($parameters:tt)*) -> $result:ty;)*) => {$(
        fn $name($($parameters)*) -> $result {
            unreachable!("no instruction of the node's VM calls this")
        }
    )*};
}

impl Memory for Machine<'_> {
    type REG = Word;

    fn memory_size(&self) -> usize {
        self.program.core.memory().memory_size()
    }

    accesses!(load8 store8 1, load16 store16 2, load32 store32 4, load64 store64 8);

    unused! {
        fn new() -> Self;
        fn new_with_memory(_: usize) -> Self;
        fn init_pages(&mut self, _: u64, _: u64, _: u8, _: Option<Bytes>, _: u64) -> Outcome<()>;
        fn fetch_flag(&mut self, _: u64) -> Outcome<u8>;
        fn set_flag(&mut self, _: u64, _: u8) -> Outcome<()>;
        fn clear_flag(&mut self, _: u64, _: u8) -> Outcome<()>;
        fn store_byte(&mut self, _: u64, _: u64, _: u8) -> Outcome<()>;
        fn store_bytes(&mut self, _: u64, _: &[u8]) -> Outcome<()>;
        fn load_bytes(&mut self, _: u64, _: u64) -> Outcome<Bytes>;
        fn execute_load16(&mut self, _: u64) -> Outcome<u16>;
        fn execute_load32(&mut self, _: u64) -> Outcome<u32>;
        fn lr(&self) -> &Word;
        fn set_lr(&mut self, _: &Word) -> ();
    }
}
