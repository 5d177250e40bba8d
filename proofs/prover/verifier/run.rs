//! Follows every path through a verifier.
//!
//! Its loops have fixed lengths, so they are simply run. It branches on its input in two ways. One
//! bit of an index picks the left child, and the two sides are joined again. The last comparison
//! may end at any byte or word, and each of those ends is a path of its own.

use ckb_vm::CoreMachine;
use ckb_vm::registers::{RA, SP};

use super::kernels;
use super::memory::Memory;
use crate::contracts::Kernel;
use crate::cpu::{REGISTERS, Storage, step};
use crate::program::{Program, Result, Stretch};
use crate::word::{Fact, Word, join, split};

/// For all paths together. The longest proof has under a million.
const MAX_STEPS: usize = 3_000_000;
const MAX_FORKS: usize = 100;
/// How far the two sides of a branch may run before they meet.
const MAX_DETOUR: usize = 16;

pub type Registers = [Word; REGISTERS];

#[derive(Clone)]
pub struct State {
    pub pc: Word,
    pub registers: Registers,
    pub memory: Memory,
}

/// A state, and the file whose constants it may read.
pub struct Machine<'a> {
    pub program: &'a mut Program,
    pub state: &'a mut State,
}

impl Storage for Machine<'_> {
    type Value = Word;

    fn registers(&self) -> &[Word] {
        &self.state.registers
    }

    fn set_register(&mut self, index: usize, value: Word) {
        self.state.registers[index] = value;
        if index == SP {
            self.state.memory.move_sp(value);
        }
    }

    fn load(&mut self, address: Word, size: usize) -> Result<Word> {
        Ok(join(&self.state.memory.read(
            self.program,
            address,
            size,
        )?))
    }

    fn store(&mut self, address: Word, size: usize, word: Word) -> Result<()> {
        self.state.memory.write(address, &split(word, size))
    }
}

/// For code that must not touch memory.
impl Storage for Registers {
    type Value = Word;

    fn registers(&self) -> &[Word] {
        self
    }

    fn set_register(&mut self, index: usize, value: Word) {
        self[index] = value;
    }

    fn load(&mut self, _: Word, _: usize) -> Result<Word> {
        Err("reads memory".into())
    }

    fn store(&mut self, _: Word, _: usize, _: Word) -> Result<()> {
        Err("writes memory".into())
    }
}

pub struct Run<'a> {
    program: &'a mut Program,
    kernels: &'a [(Kernel, Stretch)],
    steps: usize,
}

impl<'a> Run<'a> {
    pub fn new(program: &'a mut Program, kernels: &'a [(Kernel, Stretch)]) -> Self {
        Self {
            program,
            kernels,
            steps: 0,
        }
    }

    /// Succeeds if every path returns, and `check` passes there with that path's facts.
    pub fn each_path(
        &mut self,
        call: State,
        check: impl Fn(&Registers, &[Fact]) -> Result<()>,
    ) -> Result<()> {
        let caller = call.registers[RA];
        let (mut paths, mut forks) = (vec![(call, Vec::<Fact>::new())], 0);
        while let Some((mut state, facts)) = paths.pop() {
            Word::assuming(&facts, || self.advance(&mut state))?;
            if state.pc == caller {
                check(&state.registers, &facts)?;
                continue;
            }
            forks += 1;
            let branch = state.pc.cases().filter(|_| forks <= MAX_FORKS);
            let (bit, targets) = branch.ok_or("where it goes depends too much on its input")?;
            for (fact, pc) in bit.facts().into_iter().zip(targets) {
                let side = State {
                    pc,
                    ..state.clone()
                };
                paths.push((side, [&facts[..], &[fact]].concat()));
            }
        }
        Ok(())
    }

    /// Runs until the program counter is not known.
    fn advance(&mut self, state: &mut State) -> Result<()> {
        let version = self.program.core.version();
        while let Some(pc) = state.pc.known() {
            self.steps += 1;
            if self.steps > MAX_STEPS {
                return Err("it may not end".into());
            }
            let machine = &mut Machine {
                program: self.program,
                state,
            };
            machine.state.pc = match self.kernels.iter().find(|(_, it)| it.code.start == pc) {
                Some((kernel, code)) => kernels::call(machine, *kernel, code)?,
                None => {
                    let instruction = machine.program.decode(pc)?;
                    step(machine, version, pc, instruction)?
                }
            };
            if state.pc.known().is_none() {
                self.join_sides(state);
            }
        }
        Ok(())
    }

    /// After a branch on one bit: if both sides soon meet without touching memory, goes there.
    fn join_sides(&mut self, state: &mut State) -> Option<()> {
        let (bit, targets) = state.pc.cases().filter(|(bit, _)| bit.tested().is_none())?;
        let [one, zero] = targets.map(|pc| self.detour(pc, state.registers));
        let (pc, if_one, otherwise) = one.iter().find_map(|(pc, if_one)| {
            let (_, otherwise) = zero.iter().find(|(other, _)| other == pc)?;
            Some((*pc, if_one, otherwise))
        })?;
        state.pc = pc.into();
        state.registers = std::array::from_fn(|i| bit.choice(if_one[i], otherwise[i]));
        state.memory.move_sp(state.registers[SP]);
        Some(())
    }

    /// The next states from `pc`, as long as they are reached without memory or another choice.
    fn detour(&mut self, pc: Word, registers: Registers) -> Vec<(u64, Registers)> {
        let version = self.program.core.version();
        let next = |&(pc, mut registers): &(u64, Registers)| {
            let instruction = self.program.decode(pc).ok()?;
            let pc = step(&mut registers, version, pc, instruction).ok()?;
            Some((pc.known()?, registers))
        };
        let first = pc.known().map(|pc| (pc, registers));
        std::iter::successors(first, next)
            .take(MAX_DETOUR)
            .collect()
    }
}
