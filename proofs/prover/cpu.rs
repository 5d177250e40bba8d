//! Runs one instruction on unknown words, with ckb-vm's own code for it.

use ckb_vm::instructions::execute;
use ckb_vm::{Bytes, CoreMachine, Error, Instruction, Machine, Memory, RISCV_MAX_MEMORY, Register};

use crate::program::{ISA, Result};

pub const REGISTERS: usize = 32;

/// Registers and memory. For `step`, an error completes the sentence "The instruction ...".
pub trait Storage {
    type Value: Register + Copy;

    fn registers(&self) -> &[Self::Value];
    fn set_register(&mut self, index: usize, value: Self::Value);
    fn load(&mut self, address: Self::Value, size: usize) -> Result<Self::Value>;
    fn store(&mut self, address: Self::Value, size: usize, value: Self::Value) -> Result<()>;
}

type Outcome<T> = std::result::Result<T, Error>;

/// Runs the instruction at `pc`, and gives the next program counter. The storage's errors come back
/// as `Error::External`.
pub fn run<S: Storage>(
    storage: &mut S,
    version: u32,
    pc: u64,
    instruction: Instruction,
) -> Outcome<S::Value> {
    let mut cpu = Cpu {
        storage,
        version,
        pc: Register::from_u64(pc),
        next_pc: Register::zero(),
    };
    execute(instruction, &mut cpu).map(|()| cpu.pc)
}

/// The same, with an error that names the instruction.
pub fn step<S: Storage>(
    storage: &mut S,
    version: u32,
    pc: u64,
    instruction: Instruction,
) -> Result<S::Value> {
    run(storage, version, pc, instruction).map_err(|error| match error {
        Error::External(reason) => format!("the instruction at {pc:#x} {reason}"),
        other => format!("the instruction at {pc:#x} fails: {other}"),
    })
}

/// The part of `Register` that is the same for each kind of unknown word. The type needs `known`,
/// `From<u64>`, `+` and `<<`.
macro_rules! register_basics {
    () => {
        const BITS: u8 = 64;
        const SHIFT_MASK: u8 = 63;

        fn zero() -> Self {
            0.into()
        }

        fn one() -> Self {
            1.into()
        }

        fn min_value() -> Self {
            0.into()
        }

        fn max_value() -> Self {
            u64::MAX.into()
        }

        fn overflowing_add(&self, other: &Self) -> Self {
            *self + *other
        }

        fn signed_shl(&self, amount: &Self) -> Self {
            *self << *amount
        }

        register_basics!(
            from_i8 to_i8 i8, from_i16 to_i16 i16, from_i32 to_i32 i32, from_i64 to_i64 i64,
            from_u8 to_u8 u8, from_u16 to_u16 u16, from_u32 to_u32 u32, from_u64 to_u64 u64
        );
    };
    ($($from:ident $to:ident $number:ty),+) => {$(
        fn $from(number: $number) -> Self {
            u64::$from(number).into()
        }

        fn $to(&self) -> $number {
            Register::$to(&self.known().expect("only VM 0 converts a register"))
        }
    )+};
}
pub(crate) use register_basics;

struct Cpu<'a, S: Storage> {
    storage: &'a mut S,
    version: u32,
    pc: S::Value,
    next_pc: S::Value,
}

impl<S: Storage> CoreMachine for Cpu<'_, S> {
    type REG = S::Value;
    type MEM = Self;

    fn pc(&self) -> &S::Value {
        &self.pc
    }

    fn update_pc(&mut self, pc: S::Value) {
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

    fn registers(&self) -> &[S::Value] {
        self.storage.registers()
    }

    fn set_register(&mut self, index: usize, value: S::Value) {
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
        fn $load(&mut self, address: &S::Value) -> Outcome<S::Value> {
            self.storage.load(*address, $size).map_err(Error::External)
        }

        fn $store(&mut self, address: &S::Value, word: &S::Value) -> Outcome<()> {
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
    type REG = S::Value;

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
        fn lr(&self) -> &S::Value;
        fn set_lr(&mut self, _: &S::Value) -> ();
    }
}
