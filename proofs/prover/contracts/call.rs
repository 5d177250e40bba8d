//! One call of a kernel, from any state of the machine, and the calling convention.

use ckb_vm::registers::{A0, GP, RA, REGISTER_ABI_NAMES, S0, S1, S2, S11, SP, TP, ZERO};

use super::tables::Tables;
use crate::cpu::REGISTERS;
use crate::machine::{Access, Input, Machine, SLOTS, State};
use crate::program::{Program, Result, Stretch};
use crate::word::Word;

/// Whether a routine must give this register back unchanged.
pub fn is_kept(register: usize) -> bool {
    matches!(register, SP | GP | TP | S0 | S1 | S2..=S11)
}

pub fn check_kept(before: &[Word], after: &[Word]) -> Result<()> {
    match (0..REGISTERS).find(|&i| is_kept(i) && after[i] != before[i]) {
        Some(i) => Err(format!("it may not restore {}", REGISTER_ABI_NAMES[i])),
        None => Ok(()),
    }
}

pub struct Call<'a> {
    program: &'a mut Program,
    pub tables: Option<Tables>,
    /// The heads of its loops.
    pub loops: Vec<Word>,
    pub entry: State,
}

impl<'a> Call<'a> {
    pub fn new(program: &'a mut Program, stretch: &Stretch, tables: Option<Tables>) -> Self {
        let mut cells = Vec::from_iter((0..REGISTERS + SLOTS).map(|_| Word::unknown()));
        cells[ZERO] = Word::ZERO;
        cells[RA] = cells[RA].masked(!1);
        let pc = stretch.code.start.into();
        Self {
            program,
            tables,
            loops: stretch.loops.iter().map(|&head| head.into()).collect(),
            entry: State { pc, cells },
        }
    }

    pub fn arguments<const COUNT: usize>(&self) -> [Word; COUNT] {
        std::array::from_fn(|i| self.entry.cells[A0 + i])
    }

    /// Runs to the next head of a loop, or to the return. That must be `goal`, and on the way
    /// `bytes`, and nothing else, must have been written at `out`.
    pub fn run(
        &mut self,
        from: &State,
        inputs: &[Input],
        (out, bytes): Input,
        goal: Word,
    ) -> Result<State> {
        let stops = [&self.loops[..], &[self.entry.cells[RA]]].concat();
        let output = (out, bytes.len());
        let (access, top) = (Access { inputs, output }, self.entry.cells[SP]);
        let tables = self.tables.as_ref();
        let mut machine = Machine::new(self.program, tables, access, top, from.clone());
        machine.run(&stops)?;
        if machine.state.pc != goal {
            return Err("a loop may run too often or too seldom".into());
        }
        match (0..bytes.len()).find(|&i| machine.written[i] != Some(bytes[i])) {
            Some(i) => Err(format!("byte {i} of its result may be wrong")),
            None => Ok(machine.state),
        }
    }

    /// The same where nothing may be written.
    pub fn advance(&mut self, from: &State, inputs: &[Input], goal: Word) -> Result<State> {
        self.run(from, inputs, (Word::ZERO, &[]), goal)
    }

    /// The same up to the return, where the caller must have its registers back.
    pub fn finish(&mut self, from: &State, inputs: &[Input], result: Input) -> Result<()> {
        let end = self.run(from, inputs, result, self.entry.cells[RA])?;
        check_kept(&self.entry.cells, &end.cells)
    }

    /// The whole of a kernel that has no loop.
    pub fn whole(&mut self, inputs: &[Input], result: Input) -> Result<()> {
        self.finish(&self.entry.clone(), inputs, result)
    }
}

impl State {
    /// Forgets each bit in which `reached` may differ from `expected`.
    ///
    /// This makes a loop's invariant. Say that some code leads to `self` from an unknown node x,
    /// and to `expected` from a node y. Afterwards `self`, with y for x, describes `reached` too.
    pub fn widen(&mut self, reached: &Self, expected: &Self) {
        for (i, cell) in self.cells.iter_mut().enumerate() {
            let differing = (reached.cells[i] ^ expected.cells[i]).support();
            if differing != 0 {
                *cell = cell.masked(!differing) ^ Word::unknown().masked(differing);
            }
        }
    }
}
