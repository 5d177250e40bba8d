//! The rules about memory, ending and registers, on tiny routines. Each gives the right result: it
//! copies 8 bytes from its second argument to its first.

use ckb_vm::registers::{A0, A1, RA, S1, SP, T0, T1, ZERO};

use super::Call;
use super::tables::Tables;
use crate::assembler::{CODE, addi, i_type, jalr, ld, program, sd};
use crate::program::{Result, Stretch, VERSIONS};
use crate::word::{Word, unknown_bytes};

fn prove_under(version: u32, before: &[u32], after: &[u32]) -> Result<()> {
    let code = [
        before,
        &[ld(T0, 0, A1), sd(T0, 0, A0)],
        after,
        &[jalr(ZERO, 0, RA)],
    ]
    .concat();
    let mut program = program(version, &code);
    let stretch = program.stretch(CODE);
    let mut call = Call::new(&mut program, &stretch, None);
    let ([out, source], bytes) = (call.arguments(), unknown_bytes(8));
    call.whole(&[(source, &bytes)], (out, &bytes))
}

#[track_caller]
fn refused(before: &[u32], after: &[u32], reason: &str) {
    let error = prove_under(VERSIONS[1], before, after).unwrap_err();
    assert!(error.contains(reason), "{error}");
}

#[test]
fn a_routine_may_use_its_frame() {
    let before = [addi(SP, SP, -16), sd(S1, 8, SP), ld(S1, 0, A1)];
    assert_eq!(
        prove_under(VERSIONS[1], &before, &[ld(S1, 8, SP), addi(SP, SP, 16)]),
        Ok(())
    );
}

#[test]
fn a_stray_read_is_refused_even_if_unused() {
    for (offset, base) in [
        (1, A1),
        (-1, A1),
        (0, A0),
        (0, SP),
        (-8, SP),
        (0, T1),
        (0, ZERO),
    ] {
        refused(&[ld(ZERO, offset, base)], &[], "may read outside");
    }
}

#[test]
fn a_stray_write_is_refused() {
    for (offset, base) in [
        (1, A0),
        (-1, A0),
        (0, A1),
        (0, SP),
        (-8, SP),
        (0, T1),
        (0, ZERO),
    ] {
        refused(&[], &[sd(T0, offset, base)], "may write outside");
    }
    refused(
        &[addi(SP, SP, -16), sd(T0, 4, SP)],
        &[],
        "may write outside",
    );
}

#[test]
fn a_frame_has_a_limit_and_whole_slots() {
    let frame = [addi(SP, SP, -2048), sd(ZERO, 0, SP)];
    let back = [addi(SP, SP, 1024); 2];
    assert_eq!(prove_under(VERSIONS[1], &frame, &back), Ok(()));
    let deeper = [&[addi(SP, SP, -8)], &frame[..]].concat();
    refused(&deeper, &[], "may write outside");
    let lw = i_type(0x2003, T1, SP, 0);
    refused(&[addi(SP, SP, -16), lw], &[], "may read outside");
}

/// The VM lets the C write to a page that is only marked read-only.
#[test]
fn only_guarded_pages_hold_constants() {
    let read_page = |page: u32| [page << 12 | (T1 as u32) << 7 | 0x37, ld(T1, 0, T1)];
    assert_eq!(prove_under(VERSIONS[1], &read_page(1), &[]), Ok(()));
    refused(&read_page(2), &[], "may read outside");
}

#[test]
fn a_look_up_must_be_a_whole_entry_of_one_table() {
    let stretch = Stretch {
        addresses: vec![1 << 20, 3 << 19, 2 << 20],
        ..Stretch::default()
    };
    let (tables, index) = (Tables::of(&stretch).unwrap(), Word::unknown());
    let is_entry = |base: u64, mask| tables.entry(index.masked(mask) + base.into()).is_some();
    assert!(is_entry(1 << 20, 0x7fff8) && is_entry(3 << 19, 0x7fff8));
    for (base, mask) in [(0, 0xffff8), (0, 0x7fffc), (8, 0x7fff8), (4, 0x8)] {
        assert!(!is_entry((1 << 20) + base, mask), "{base} {mask:#x}");
    }
}

#[test]
fn an_input_is_not_read_after_a_write() {
    refused(&[sd(ZERO, 0, A0)], &[], "may have replaced");
}

#[test]
fn the_last_write_counts() {
    refused(&[], &[sd(ZERO, 0, A0)], "result may be wrong");
}

#[test]
fn the_callers_registers_come_back() {
    for register in (2..=4).chain(8..=9).chain(18..=27) {
        refused(&[], &[addi(register, register, 16)], "may not restore");
    }
    refused(&[], &[addi(RA, RA, 4)], "depends on its input");
}

#[test]
fn a_routine_must_end_by_returning() {
    let (spin, ecall, skip_if_a0_is_zero) = (0x6f, 0x73, 0x0005_0463);
    refused(&[], &[spin], "may not end");
    refused(&[], &[ecall], "system call");
    refused(&[], &[skip_if_a0_is_zero, spin], "depends on its input");
}

/// VM 1 fuses `auipc` with `jalr`, and then does not write the register between them.
#[test]
fn fusion_is_that_of_each_version() {
    let auipc_s1 = i_type(0x17, S1, 0, 0);
    let hop = [addi(T1, RA, 0), auipc_s1, jalr(RA, 8, S1), addi(RA, T1, 0)];
    assert_eq!(prove_under(VERSIONS[0], &hop, &[]), Ok(()));
    refused(&hop, &[], "may not restore s1");
}
