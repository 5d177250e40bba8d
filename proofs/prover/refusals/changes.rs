//! The faults that are made in compiled C, each by changing one instruction.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use ckb_vm::Instruction;
use ckb_vm::instructions::{Stype, extract_opcode, instruction_length, insts};
use ckb_vm::registers::A0;

use crate::envelope::flow::{is_branch, is_call, is_jump, operands};
use crate::lock::Lock;
use crate::program::Program;

/// `c.li a0, 0`, which is success in C.
const SUCCESS: u32 = 0x4501;
const NOP: u32 = 0x0001;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Inverted,
    NoCall,
    NeverTaken,
    AlwaysTaken,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    pc: u64,
    kind: Kind,
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let what = match self.kind {
            Kind::Inverted => "the branch is inverted",
            Kind::NoCall => "the call is replaced with success",
            Kind::NeverTaken => "the branch on a result is never taken",
            Kind::AlwaysTaken => "the branch on a result is always taken",
        };
        write!(formatter, "at {:#x}, {what}", self.pc)
    }
}

/// `c.j`, whose offset has its bits in this order from bit 2 on.
fn short_jump(offset: i32) -> u32 {
    let places = (2..).zip([5, 1, 2, 3, 7, 6, 10, 8, 9, 4, 11]);
    places.fold(0xa001, |jump, (to, from)| {
        jump | (offset as u32 >> from & 1) << to
    })
}

/// The branch that tests what the call at `pc` returns, if that comes before any other jump.
fn test_of_result(code: &BTreeMap<u64, Instruction>, pc: u64) -> Option<u64> {
    let mut holders = BTreeSet::from([A0]);
    for (&pc, &instruction) in code.range(pc + 1..) {
        let (read, written) = operands(instruction);
        let uses_it = read.iter().any(|it| holders.contains(it));
        match written {
            _ if is_jump(instruction) => break,
            _ if is_branch(instruction) => return uses_it.then_some(pc),
            Some(register) if uses_it => _ = holders.insert(register),
            Some(register) => _ = holders.remove(&register),
            None => {}
        }
    }
    None
}

impl Change {
    /// Each branch is inverted, and each call is replaced with success. A call is also made with its
    /// result ignored: the branch that tests the result is forced each way.
    pub fn all(code: &BTreeMap<u64, Instruction>) -> Vec<Self> {
        let mut changes = BTreeSet::new();
        let mut add = |pc, kind| changes.insert(Self { pc, kind });
        for (&pc, &instruction) in code {
            let is_system_call = extract_opcode(instruction) == insts::OP_ECALL;
            if is_branch(instruction) {
                add(pc, Kind::Inverted);
            } else if is_call(instruction) {
                add(pc, Kind::NoCall);
            }
            if (is_call(instruction) || is_system_call)
                && let Some(test) = test_of_result(code, pc)
            {
                add(test, Kind::NeverTaken);
                add(test, Kind::AlwaysTaken);
            }
        }
        Vec::from_iter(changes)
    }

    /// `program` is the lock, loaded.
    pub fn apply(self, lock: &Lock, program: &mut Program) -> Lock {
        let instruction = program.decode_unfused(self.pc).expect("it is code");
        let size = instruction_length(instruction);
        let bytes = program.constants(self.pc, size.into()).expect("it is code");
        let old = (bytes.iter().rev()).fold(0, |word, &byte| word << 8 | u32::from(byte));
        let new = match (self.kind, size) {
            (Kind::Inverted, 2) => old ^ 0x2000,
            (Kind::Inverted, _) => old ^ 0x1000,
            (Kind::NoCall, _) => NOP << 16 | SUCCESS,
            (Kind::NeverTaken, _) => NOP << 16 | NOP,
            (Kind::AlwaysTaken, 2) => short_jump(Stype(instruction).immediate_s()),
            // `beq zero, zero`
            (Kind::AlwaysTaken, _) => old & 0xfe00_0fff,
        };
        lock.patched(self.pc, &new.to_le_bytes()[..size.into()])
    }
}

#[cfg(test)]
mod tests {
    use ckb_vm::instructions::{Utype, extract_opcode, insts, rvc};

    use super::short_jump;
    use crate::program::VERSIONS;

    #[test]
    fn a_short_jump_leads_where_the_branch_did() {
        for offset in (-256..256).step_by(2) {
            let jump = rvc::factory::<u64>(short_jump(offset), VERSIONS[0]).unwrap();
            let found = (extract_opcode(jump), Utype(jump).rd());
            assert_eq!(found, (insts::OP_JAL, 0));
            assert_eq!(Utype(jump).immediate_s(), offset);
        }
    }
}
