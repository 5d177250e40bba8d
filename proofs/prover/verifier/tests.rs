//! The rules about results, memory and calls of kernels, on tiny routines.

use ckb_vm::registers::{A0, A1, A2, A3, A4, A5, RA, S1, SP, T0, T1, ZERO};

use super::{STACK, called, returns};
use crate::assembler::{CODE, addi, beq, jalr, lbu, ld, program, sd};
use crate::contracts::Kernel;
use crate::program::{Result, Stretch, VERSIONS};
use crate::spec::parameters::Parameters;
use crate::word::{seal_hashes, unknown_bytes};

/// The addresses of three kernels. Their code is never read.
const KECCAK: i32 = 100;
const CHAINS: i32 = 200;
const PATH: i32 = 300;

/// Returns 1 if the key and the message start with the same byte, which is the verdict here.
fn comparison() -> Vec<u32> {
    let (load, test) = ([lbu(T0, 0, A0), lbu(T1, 0, A1)], beq(T0, T1, 8));
    let results = [addi(A0, ZERO, 1), test, addi(A0, ZERO, 0)];
    [&load[..], &results, &[jalr(ZERO, 0, RA)]].concat()
}

fn prove(code: &[u32]) -> Result<()> {
    let hash = Parameters::named("slh-dsa-shake-128s").unwrap().hash;
    let kernels = [
        (Kernel::Keccak, KECCAK),
        (Kernel::Chains(hash), CHAINS),
        (Kernel::Path(hash), PATH),
    ];
    let kernels = kernels.map(|(kernel, at)| {
        let code = at as u64..at as u64 + 2;
        (
            kernel,
            Stretch {
                code,
                ..Stretch::default()
            },
        )
    });
    seal_hashes();
    let inputs = [32, 32, 64].map(unknown_bytes);
    let verdict = vec![inputs[0][0] ^ inputs[1][0]];
    let call = called(CODE, &inputs, &[]);
    returns(&mut program(VERSIONS[1], code), &kernels, call, &verdict)
}

/// The comparison after this code must be refused.
#[track_caller]
fn refused(before: &[u32], reason: &str) {
    let error = prove(&[before, &comparison()].concat()).unwrap_err();
    assert!(error.contains(reason), "{error}");
}

#[test]
fn the_result_is_the_verdict_on_every_path() {
    assert_eq!(prove(&comparison()), Ok(()));
    let result = |value| [addi(A0, ZERO, value), jalr(ZERO, 0, RA)];
    refused(&result(1), "accept an invalid");
    refused(&result(0), "refuse a valid");
    refused(&result(2), "neither");
    refused(&[addi(A1, A1, 1)], "valid signature");
    refused(&[addi(S1, S1, 1)], "restore s1");
    refused(&[jalr(ZERO, 0, T0)], "depends too much");
    refused(&[0x73], "system call");
}

#[test]
fn accesses_stay_in_their_regions() {
    let frame = [addi(SP, SP, -16), sd(T0, 8, SP), addi(SP, SP, 16)];
    assert_eq!(
        prove(&[&frame[..], &[ld(T0, 24, A1)], &comparison()].concat()),
        Ok(())
    );
    for (offset, base) in [(25, A1), (-1, A0), (0, SP), (-8, SP), (0, T0), (8, ZERO)] {
        refused(&[ld(T0, offset, base)], "may read outside");
    }
    for (offset, base) in [(0, A0), (0, SP), (-8, SP), (0, T0), (8, ZERO)] {
        refused(&[sd(T0, offset, base)], "may write outside");
    }
    refused(&[addi(SP, SP, -16), sd(T0, 9, SP)], "may write outside");
    let too_deep = vec![addi(SP, SP, -2048); STACK as usize / 2048 + 1];
    refused(
        &[&too_deep[..], &[sd(T0, 0, SP)]].concat(),
        "may write outside",
    );
}

#[test]
fn a_call_must_meet_the_kernels_conditions() {
    // One chain from the last position, which is only copied: from the signature to the stack.
    let valid = [
        addi(SP, SP, -256),
        addi(T0, ZERO, 15),
        sd(T0, 128, SP),
        addi(A3, A0, 0),
        addi(A0, SP, 0),
        addi(A4, SP, 128),
        addi(A5, ZERO, 1),
    ];
    let call = |change: &[u32], kernel, reason| {
        refused(
            &[&valid[..], change, &[jalr(ZERO, kernel, ZERO)]].concat(),
            reason,
        )
    };
    // The call passes, and returns to the verifier's caller with its frame still open.
    call(&[], CHAINS, "restore sp");
    call(&[addi(A5, ZERO, 0)], CHAINS, "count outside");
    call(&[addi(A5, ZERO, 257)], CHAINS, "count outside");
    call(&[addi(T0, ZERO, 16), sd(T0, 0, A4)], CHAINS, "past the end");
    call(&[addi(A4, SP, 64)], CHAINS, "past the end");
    call(&[addi(A0, SP, 120)], CHAINS, "overwrite its input");
    call(&[addi(A1, SP, 8)], CHAINS, "overwrite its input");
    call(&[addi(A0, A2, 0)], CHAINS, "write outside");
    call(&[addi(A3, A3, 8)], CHAINS, "read outside");
    call(&[addi(RA, T1, 0)], CHAINS, "odd return address");
    call(&[addi(SP, SP, -2048); 7], CHAINS, "too little stack");
    call(&[], PATH, "index of 2^32");
    call(
        &[addi(A4, ZERO, 0), addi(A5, ZERO, 33)],
        PATH,
        "count outside",
    );
    call(&[], KECCAK, "the specification does not");
}
