//! The values that come from a secret, and that the signer may branch on or index by.
//!
//! This is the whole list. `make check-timing` has valgrind follow the secrets through the compiled
//! code, and these functions tell it what the scheme publishes. Their marks are in every build for
//! x86-64, so that the checked code is the code that ships. Outside valgrind they do nothing.

use super::node::Node;

/// The message digest, which picks the leaves that sign.
///
/// A verifier computes it from the message, the public key and R, which starts the signature.
#[inline]
pub fn digest(digest: &mut [u8]) {
    mark(digest);
}

/// What a one-time key signs, whose digits pick a step on each of its chains.
///
/// It is the FORS key or the root of a tree, and a verifier computes each from the signature.
#[inline]
pub fn signed_root(mut root: Node) -> Node {
    mark(&mut root);
    root
}

/// Whether a check has found the node that it expected. The nodes themselves stay unmarked.
///
/// The answer is always yes, unless the key or the machine is faulty, and then the caller is told.
#[inline]
pub fn check_passes(found: Node, expected: Node) -> bool {
    let difference = (found ^ expected)
        .0
        .into_iter()
        .fold(0, |all, word| all | word);
    let mut passes = difference == 0;
    mark(&mut passes);
    passes
}

/// Memcheck's request `MAKE_MEM_DEFINED`.
#[cfg(all(target_arch = "x86_64", not(miri)))]
#[allow(unsafe_code)]
#[inline(always)]
fn mark<T: ?Sized>(value: &mut T) {
    let len = size_of_val(value) as u64;
    let address = core::ptr::from_mut(value).expose_provenance() as u64;
    let request = [0x4d43_0002, address, len, 0, 0, 0];
    // SAFETY: these turn a register twice around, and swap another with itself. Valgrind takes them
    // for a request, and writes its answer to rdx.
    unsafe {
        core::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") request.as_ptr(),
            out("rdx") _,
            options(nostack),
        );
    }
}

#[cfg(not(all(target_arch = "x86_64", not(miri))))]
#[inline(always)]
fn mark<T: ?Sized>(_: &mut T) {}
