//! Tiny programs, for the tests.

use ckb_vm::memory::{FLAG_EXECUTABLE, FLAG_FREEZED};
use ckb_vm::{CoreMachine, Memory, SupportMachine};

use crate::program::{Core, ISA, Program};

/// Where a program starts. The page after it is read-only data.
pub const CODE: u64 = 4096;

pub fn i_type(opcode: u32, rd: usize, rs1: usize, immediate: i32) -> u32 {
    (immediate as u32) << 20 | (rs1 as u32) << 15 | (rd as u32) << 7 | opcode
}

pub fn ld(rd: usize, offset: i32, base: usize) -> u32 {
    i_type(0x3003, rd, base, offset)
}

pub fn sd(source: usize, offset: i32, base: usize) -> u32 {
    i_type(
        0x3023,
        offset as usize & 31,
        base,
        offset & !31 | source as i32,
    )
}

pub fn addi(rd: usize, rs1: usize, immediate: i32) -> u32 {
    i_type(0x13, rd, rs1, immediate)
}

pub fn jalr(rd: usize, offset: i32, base: usize) -> u32 {
    i_type(0x67, rd, base, offset)
}

pub fn lbu(rd: usize, offset: i32, base: usize) -> u32 {
    i_type(0x4003, rd, base, offset)
}

/// For an offset from 0 to 30.
pub fn beq(left: usize, right: usize, offset: usize) -> u32 {
    i_type(0x63, offset, left, right as i32)
}

pub fn program(version: u32, code: &[u32]) -> Program {
    let code = code.iter().flat_map(|it| it.to_le_bytes()).collect();
    let mut core = Core::new(ISA, version, 0);
    let flags = FLAG_EXECUTABLE | FLAG_FREEZED;
    (core
        .memory_mut()
        .init_pages(CODE, 4096, flags, Some(code), 0))
    .unwrap();
    let read_only = core
        .memory_mut()
        .init_pages(8192, 4096, FLAG_FREEZED, None, 0);
    read_only.unwrap();
    Program::new(core)
}
