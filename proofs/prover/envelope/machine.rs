//! Runs ckb-vm's instructions on terms.

use ckb_vm::instructions::execute;
use ckb_vm::{Bytes, CoreMachine, Error, Instruction, Memory};

use super::state::{REGISTERS, State, Step, Stop, refuse};
use super::term::Term;
use crate::program::{ISA, Program};

type Outcome<T> = Result<T, Error>;

struct Machine<'a> {
    program: &'a mut Program,
    state: &'a mut State,
    next_pc: Term,
}

/// This never forks: a branch leaves its choice in the program counter.
pub fn run(program: &mut Program, state: &mut State, instruction: Instruction) -> Step {
    let next_pc = Term::ZERO;
    let machine = &mut Machine {
        program,
        state,
        next_pc,
    };
    execute(instruction, machine).or_else(|error| match error {
        Error::External(fault) => refuse(&fault),
        other => refuse(&other.to_string()),
    })
}

fn outcome<T>(step: Step<T>) -> Outcome<T> {
    step.map_err(|stop| match stop {
        Stop::Refused(fault) => Error::External(fault),
        _ => unreachable!("an access can only be refused"),
    })
}

impl Machine<'_> {
    fn constant(&mut self, address: u64, size: u64) -> Option<Term> {
        let bytes = self.program.constants(address, size)?;
        Some(Term::from_bytes(
            bytes.iter().map(|&it| u64::from(it).into()),
        ))
    }

    /// One of a few constants, such as an entry of a table.
    fn any_constant(&mut self, address: Term, size: u64) -> Option<Term> {
        if let Some(address) = address.known() {
            return self.constant(address, size);
        }
        let values = self.state.path.values(address)?;
        let (&first, others) = values.split_first()?;
        others
            .iter()
            .try_fold(self.constant(first, size)?, |rest, &at| {
                Some(address.is(at).choose(self.constant(at, size)?, rest))
            })
    }

    fn load(&mut self, address: Term, size: u64) -> Outcome<Term> {
        let loaded = self.state.load(address, size);
        outcome(loaded.or_else(|stop| self.any_constant(address, size).ok_or(stop)))
    }
}

impl CoreMachine for Machine<'_> {
    type REG = Term;
    type MEM = Self;

    fn pc(&self) -> &Term {
        &self.state.pc
    }

    fn update_pc(&mut self, pc: Term) {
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

    fn registers(&self) -> &[Term] {
        &self.state.slots[..REGISTERS]
    }

    fn set_register(&mut self, index: usize, value: Term) {
        self.state.slots[..REGISTERS][index] = value;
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
        outcome(refuse("it makes a system call"))
    }

    fn ebreak(&mut self) -> Outcome<()> {
        outcome(refuse("it has a breakpoint"))
    }
}

macro_rules! accesses {
    ($($load:ident $store:ident $size:literal),*) => {$(
        fn $load(&mut self, address: &Term) -> Outcome<Term> {
            self.load(*address, $size)
        }

        fn $store(&mut self, address: &Term, value: &Term) -> Outcome<()> {
            outcome(self.state.store(*address, $size, *value))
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
    type REG = Term;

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
        fn lr(&self) -> &Term;
        fn set_lr(&mut self, _: &Term) -> ();
    }
}
