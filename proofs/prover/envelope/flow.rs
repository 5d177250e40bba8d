//! The functions, loops and live registers of compiled code. All of this only guides the search:
//! a wrong guess makes a proof fail.

use std::collections::{BTreeMap, BTreeSet};

use ckb_vm::Instruction;
use ckb_vm::instructions::tagged::TaggedInstruction as Form;
use ckb_vm::instructions::{Itype, Stype, Utype, extract_opcode, instruction_length, insts as op};
use ckb_vm::registers::{A0, A4, A7, SP, ZERO};

use super::state::kept;
use crate::program::Program;

#[derive(Default)]
pub struct Routine {
    pub code: BTreeMap<u64, Instruction>,
    pub callees: BTreeSet<u64>,
    /// The heads of the loops that need an invariant.
    pub heads: BTreeSet<u64>,
}

pub fn is_branch(instruction: Instruction) -> bool {
    let branches = [
        op::OP_BEQ,
        op::OP_BNE,
        op::OP_BLT,
        op::OP_BGE,
        op::OP_BLTU,
        op::OP_BGEU,
    ];
    branches.contains(&extract_opcode(instruction))
}

pub fn is_jump(instruction: Instruction) -> bool {
    [op::OP_JAL, op::OP_JALR_VERSION1].contains(&extract_opcode(instruction))
}

pub fn is_call(instruction: Instruction) -> bool {
    is_jump(instruction) && Utype(instruction).rd() != ZERO
}

/// Where a branch or a direct jump leads.
pub fn target(pc: u64, instruction: Instruction) -> Option<u64> {
    let offset = match extract_opcode(instruction) {
        op::OP_JAL => Utype(instruction).immediate_s(),
        _ if is_branch(instruction) => Stype(instruction).immediate_s(),
        _ => return None,
    };
    Some(pc.wrapping_add_signed(offset.into()))
}

/// Within the same function.
fn successors(pc: u64, instruction: Instruction) -> Vec<u64> {
    let next = pc + u64::from(instruction_length(instruction));
    let goes_on = is_call(instruction) || !is_jump(instruction);
    let target = target(pc, instruction).filter(|_| !is_call(instruction));
    target.into_iter().chain(goes_on.then_some(next)).collect()
}

/// The registers that an instruction reads, and the one that it writes.
pub fn operands(instruction: Instruction) -> (Vec<usize>, Option<usize>) {
    let (mut read, written) = match Form::try_from(instruction) {
        _ if extract_opcode(instruction) == op::OP_ECALL => ((A0..=A7).collect(), None),
        Ok(Form::Rtype(it)) => (vec![it.rs1(), it.rs2()], Some(it.rd())),
        Ok(Form::Itype(it)) => (vec![it.rs1()], Some(it.rd())),
        Ok(Form::Stype(it)) => (vec![it.rs1(), it.rs2()], None),
        Ok(Form::Utype(it)) => (Vec::new(), Some(it.rd())),
        _ => (Vec::new(), None),
    };
    if is_call(instruction) {
        read.extend(A0..=A4);
    } else if extract_opcode(instruction) == op::OP_JALR_VERSION1 {
        read.extend(kept().chain([A0]));
    }
    (read, written)
}

/// Whether the code from here may read the register before it writes it.
pub fn is_live(program: &mut Program, pc: u64, register: usize) -> bool {
    let (mut open, mut seen) = (vec![pc], BTreeSet::new());
    while let Some(pc) = open.pop() {
        if let Some(instruction) = program.decode_unfused(pc).filter(|_| seen.insert(pc)) {
            let (read, written) = operands(instruction);
            if read.contains(&register) {
                return true;
            } else if written != Some(register) {
                open.extend(successors(pc, instruction));
            }
        }
    }
    [ZERO, SP].contains(&register)
}

impl Routine {
    fn at(program: &mut Program, entry: u64) -> Self {
        let (mut routine, mut back_edges) = (Self::default(), Vec::new());
        // Depth first: each address on the way here, and where it still leads.
        let mut way = vec![(u64::MAX, vec![entry])];
        while let Some((from, open)) = way.last_mut() {
            let (from, Some(pc)) = (*from, open.pop()) else {
                way.pop();
                continue;
            };
            if routine.code.contains_key(&pc) {
                back_edges.extend(way.iter().any(|it| it.0 == pc).then_some((from, pc)));
                continue;
            }
            if let Some(instruction) = program.decode_unfused(pc) {
                routine.code.insert(pc, instruction);
                let callee = target(pc, instruction).filter(|_| is_call(instruction));
                routine.callees.extend(callee);
                way.push((pc, successors(pc, instruction)));
            }
        }
        back_edges.retain(|&(from, head)| !routine.is_counted(head, from));
        routine.heads = back_edges.iter().map(|edge| edge.1).collect();
        routine
    }

    /// A loop that ends when a counter reaches a value is short, and is run in full.
    fn is_counted(&self, head: u64, end: u64) -> bool {
        let last = Stype(self.code[&end]);
        let counts = |&instruction: &Instruction| {
            let step = Itype(instruction);
            let is_compared = [last.rs1(), last.rs2()].contains(&step.rd());
            let is_short = step.immediate_s().abs() <= 16;
            step.op() == op::OP_ADDI && step.rd() == step.rs1() && is_compared && is_short
        };
        last.op() == op::OP_BNE && head < end && self.code.range(head..end).any(|it| counts(it.1))
    }
}

/// What is reached from `entry` by direct calls, short of the routines in `apart`.
pub fn routines(program: &mut Program, entry: u64, apart: &[u64]) -> BTreeMap<u64, Routine> {
    let (mut routines, mut open) = (BTreeMap::new(), vec![entry]);
    while let Some(entry) = open.pop() {
        if !apart.contains(&entry) && !routines.contains_key(&entry) {
            let routine = Routine::at(program, entry);
            open.extend(&routine.callees);
            routines.insert(entry, routine);
        }
    }
    routines
}
