//! How deep a lock's stack gets.

use std::cell::Cell;

use ckb_vm::decoder::build_decoder;
use ckb_vm::registers::SP;
use ckb_vm::{
    CoreMachine, DefaultCoreMachine, DefaultMachine, DefaultMachineRunner, Error, FlatMemory,
    RISCV_MAX_MEMORY, SupportMachine, WXorXMemory,
};

use crate::transaction::Spend;
use crate::vm;

type Core = DefaultCoreMachine<u64, WXorXMemory<FlatMemory<u64>>>;

thread_local! {
    /// The verifier makes and drops its machines itself, and hands none of them out.
    static LOWEST_SP: Cell<u64> = const { Cell::new(0) };
}

/// Reads `sp` after every instruction.
struct Stepper(DefaultMachine<Core>);

impl DefaultMachineRunner for Stepper {
    type Inner = Core;

    fn new(machine: DefaultMachine<Core>) -> Self {
        Self(machine)
    }

    fn machine(&self) -> &DefaultMachine<Core> {
        &self.0
    }

    fn machine_mut(&mut self) -> &mut DefaultMachine<Core> {
        &mut self.0
    }

    fn run(&mut self) -> Result<i8, Error> {
        let machine = &mut self.0;
        let mut decoder = build_decoder::<u64>(machine.isa(), machine.version());
        let mut lowest = u64::MAX;
        machine.set_running(true);
        while machine.running() {
            machine.step(&mut decoder)?;
            lowest = lowest.min(machine.registers()[SP]);
        }
        LOWEST_SP.set(lowest);
        Ok(machine.exit_code())
    }
}

/// The bytes of stack that the lock of input 0 takes to accept `spend`.
pub fn peak(spend: &Spend) -> u64 {
    vm::lock_runner_on::<Stepper>(spend, 0, None)().expect("accepted");
    RISCV_MAX_MEMORY as u64 - LOWEST_SP.get()
}
