//! Runs one instruction on unknown words, with ckb-vm's own code for it.

use ckb_vm::instructions::execute;
use ckb_vm::{Bytes, CoreMachine, Error, Instruction, Machine, Memory, RISCV_MAX_MEMORY};

use crate::program::{ISA, Result};
use crate::word::Word;

pub const REGISTERS: usize = 32;

/// Registers and memory. An error completes the sentence "The instruction ...".
pub trait Storage {
    fn registers(&self) -> &[Word];
    fn set_register(&mut self, index: usize, value: Word);
    fn load(&mut self, address: Word, size: usize) -> Result<Word>;
    fn store(&mut self, address: Word, size: usize, word: Word) -> Result<()>;
}

/// Runs the instruction at `pc`, and gives the next program counter.
pub fn step(
    storage: &mut impl Storage,
    version: u32,
    pc: u64,
    instruction: Instruction,
) -> Result<Word> {
    let mut cpu = Cpu {
        storage,
        version,
        pc: pc.into(),
        next_pc: Word::ZERO,
    };
    match execute(instruction, &mut cpu) {
        Ok(()) => Ok(cpu.pc),
        Err(Error::External(reason)) => Err(format!("the instruction at {pc:#x} {reason}")),
        Err(other) => Err(format!("the instruction at {pc:#x} fails: {other}")),
    }
}

type Outcome<T> = std::result::Result<T, Error>;

struct Cpu<'a, S> {
    storage: &'a mut S,
    version: u32,
    pc: Word,
    next_pc: Word,
}

impl<S: Storage> CoreMachine for Cpu<'_, S> {
    type REG = Word;
    type MEM = Self;

    fn pc(&self) -> &Word {
        &self.pc
    }

    fn update_pc(&mut self, pc: Word) {
        self.next_pc = pc;
    }

    fn commit_pc(&mut self) {
        self.pc = self.next_pc;
    }

    fn memory(&self) -> &Self {
        self
    }

    fn memory_mut(&mut self) -> &mut Self {
        self
    }

    fn registers(&self) -> &[Word] {
        self.storage.registers()
    }

    fn set_register(&mut self, index: usize, value: Word) {
        self.storage.set_register(index, value);
    }

    fn version(&self) -> u32 {
        self.version
    }

    fn isa(&self) -> u8 {
        ISA
    }
}

impl<S: Storage> Machine for Cpu<'_, S> {
    fn ecall(&mut self) -> Outcome<()> {
        Err(Error::External("is a system call".into()))
    }

    fn ebreak(&mut self) -> Outcome<()> {
        Err(Error::External("is a breakpoint".into()))
    }
}

macro_rules! accesses {
    ($($load:ident $store:ident $size:literal),*) => {$(
        fn $load(&mut self, address: &Word) -> Outcome<Word> {
            self.storage.load(*address, $size).map_err(Error::External)
        }

        fn $store(&mut self, address: &Word, word: &Word) -> Outcome<()> {
            self.storage.store(*address, $size, *word).map_err(Error::External)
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

impl<S: Storage> Memory for Cpu<'_, S> {
    type REG = Word;

    fn memory_size(&self) -> usize {
        RISCV_MAX_MEMORY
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
