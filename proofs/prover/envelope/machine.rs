//! Runs ckb-vm's instructions on terms.

use ckb_vm::{CoreMachine, Error, Instruction};

use super::state::{State, Step, Stop, refuse};
use super::term::{Atom, Term};
use crate::cpu::{self, REGISTERS, Storage};
use crate::program::{Program, Result};

struct Machine<'a> {
    program: &'a mut Program,
    state: &'a mut State,
}

/// This never forks: a branch leaves its choice in the program counter.
pub fn run(program: &mut Program, state: &mut State, pc: u64, instruction: Instruction) -> Step {
    let version = program.core.version();
    state.pc = match cpu::run(&mut Machine { program, state }, version, pc, instruction) {
        Ok(next) => next,
        Err(Error::External(fault)) => return refuse(&fault),
        Err(other) => return refuse(&other.to_string()),
    };
    Ok(())
}

fn fault(stop: Stop) -> String {
    match stop {
        Stop::Refused(fault) => fault,
        _ => unreachable!("an access can only be refused"),
    }
}

impl Machine<'_> {
    /// One of a few constants, such as an entry of a table.
    fn constant(&mut self, address: Term, size: u64) -> Option<Term> {
        if let Some(address) = address.known() {
            let bytes = self.program.constants(address, size)?;
            let bytes = bytes.iter().map(|&it| u64::from(it).into());
            return Some(Term::from_bytes(bytes));
        }
        let offset = address.constant();
        if let Some(Atom::Choice(cond, x, y)) = (address - offset).atom()
            && let Some(x) = self.constant(x + offset, size)
            && let Some(y) = self.constant(y + offset, size)
        {
            return Some(cond.choose(x, y));
        }
        let values = self.state.path.values(address)?;
        let (&first, others) = values.split_first()?;
        let first = self.constant(first.into(), size)?;
        others.iter().try_fold(first, |rest, &at| {
            Some(address.is(at).choose(self.constant(at.into(), size)?, rest))
        })
    }
}

impl Storage for Machine<'_> {
    type Value = Term;

    fn registers(&self) -> &[Term] {
        &self.state.slots[..REGISTERS]
    }

    fn set_register(&mut self, index: usize, value: Term) {
        self.state.slots[..REGISTERS][index] = value;
    }

    fn load(&mut self, address: Term, size: usize) -> Result<Term> {
        let loaded = self.state.load(address, size as u64);
        loaded.or_else(|stop| self.constant(address, size as u64).ok_or(fault(stop)))
    }

    fn store(&mut self, address: Term, size: usize, value: Term) -> Result<()> {
        self.state.store(address, size as u64, value).map_err(fault)
    }
}
