//! Wiping the secrets that have no owner to zeroise them: temporaries, spilled registers and the
//! inner state of other crates' hashers.

/// More than the deepest stack that a hash call on a secret takes in an optimised build.
pub const STACK_BYTES: usize = 32 * 1024;

/// Runs `work`, then overwrites the stack that it used.
pub fn after<T>(work: impl FnOnce() -> T) -> T {
    let result = in_own_frame(work);
    zeroize::zeroize_stack::<STACK_BYTES>();
    result
}

#[inline(never)]
fn in_own_frame<T>(work: impl FnOnce() -> T) -> T {
    work()
}
