//! Wiping on a bare ARM core, where every byte of depth is RAM that the device must have.

use core::arch::naked_asm;

use super::STACK_BYTES;
use crate::sets::{ANY_ROBUST, ANY_SHA512, MAX_N};

/// What the calls down to a kernel take. It is what painting shows at `opt-level = "z"`, which
/// takes the most, and about a tenth more. `make test-mcu` fails if the work goes deeper.
pub const FRAMES: usize = if cfg!(feature = "family-haraka") {
    7168
} else {
    let has_wide_state = ANY_SHA512 || cfg!(feature = "family-shake");
    let calls = if has_wide_state { 3840 } else { 3456 };
    let masks = if ANY_ROBUST { 384 } else { 0 };
    // The frames hold about 32 nodes.
    calls + masks + 32 * (MAX_N - 16)
};

/// Zeroes the stack from the caller's pointer down, and the registers that no call restores.
// SAFETY: it keeps the calling convention, and writes only to its own frame.
#[unsafe(naked)]
pub extern "C" fn zero_stack() {
    naked_asm!(
        "ldr r0, ={pairs}",
        "mov r1, sp",
        "movs r2, #0",
        "movs r3, #0",
        "mov r12, r3",
        "2: push {{r2, r3}}",
        "subs r0, #1",
        "bne 2b",
        "mov sp, r1",
        "bx lr",
        ".ltorg",
        pairs = const STACK_BYTES.div_ceil(8),
    );
}
