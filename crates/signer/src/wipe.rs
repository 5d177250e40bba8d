//! Wiping the secrets that have no owner to zeroise them: temporaries, spilled registers and the
//! inner state of other crates' hashers.

#[cfg(feature = "std")]
mod buffer;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(miri)))]
#[allow(unsafe_code)]
mod registers;
#[cfg(all(target_arch = "arm", target_os = "none", target_endian = "little"))]
#[allow(unsafe_code)]
mod thumb;

#[cfg(feature = "std")]
pub use self::buffer::Buffer;
use super::{hash::Room, sets::MAX_LAYER_LEN};

/// More than the deepest stack that work on a secret takes in an optimised build.
pub const STACK_BYTES: usize = size_of::<Room>() + MAX_LAYER_LEN + FRAMES;

core::cfg_select! {
    all(target_arch = "arm", target_os = "none", target_endian = "little") => {
        use thumb::{FRAMES, zero_stack};
    }
    _ => {
        /// What the calls down to a kernel take. Only a bare device has to count its bytes.
        const FRAMES: usize = if cfg!(target_os = "none") { 8 } else { 40 } * 1024;

        #[inline(always)]
        fn zero_stack() {
            zeroize::zeroize_stack::<STACK_BYTES>();
        }
    }
}

/// Runs `work`, then overwrites the stack that it used, and on x86-64 and bare ARM the
/// registers. It does so also if a callback of the caller's panics.
pub fn after<T>(work: impl FnOnce() -> T) -> T {
    let _wipe = OnDrop;
    in_own_frame(work)
}

struct OnDrop;

impl Drop for OnDrop {
    #[inline(always)]
    fn drop(&mut self) {
        // These come first, as a call may push a register.
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(miri)))]
        registers::clear();
        zero_stack();
    }
}

#[inline(never)]
fn in_own_frame<T>(work: impl FnOnce() -> T) -> T {
    work()
}
