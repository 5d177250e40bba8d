//! Requests to valgrind's memcheck, for which a secret is memory that is "undefined".

use std::arch::asm;

const COUNT_ERRORS: usize = 0x1201;
const MAKE_MEM_UNDEFINED: usize = 0x4d43_0001;
const GET_VBITS: usize = 0x4d43_0008;

/// Valgrind's answer, or 0 without valgrind.
fn request(code: usize, [first, second, third]: [usize; 3]) -> usize {
    let block = [code, first, second, third, 0, 0];
    let mut answer = 0;
    // SAFETY: on a real CPU this does nothing. Each caller passes memory that it has borrowed.
    unsafe {
        asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") block.as_ptr(),
            inout("rdx") answer,
            options(nostack),
        );
    }
    answer
}

/// From here on, a branch or an address that depends on `bytes` is an error.
pub fn make_secret(bytes: &mut [u8]) {
    request(
        MAKE_MEM_UNDEFINED,
        [bytes.as_mut_ptr() as usize, bytes.len(), 0],
    );
}

/// Whether every bit of `bytes` depends on a secret.
pub fn is_secret(bytes: &[u8]) -> bool {
    let mut undefined = vec![0u8; bytes.len()];
    let (from, to) = (bytes.as_ptr() as usize, undefined.as_mut_ptr() as usize);
    let answer = request(GET_VBITS, [from, to, bytes.len()]);
    assert_eq!(answer, 1, "this check must run under valgrind's memcheck");
    undefined.iter().all(|&bits| bits == 0xff)
}

/// The errors so far, on all threads.
pub fn errors() -> usize {
    request(COUNT_ERRORS, [0; 3])
}
