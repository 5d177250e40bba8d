//! What a kernel asks of a CPU. Each kernel is written once over these traits.
//!
//! A type that needs an extension of the CPU is private to its architecture's module, which hands
//! out the kernels over it only once it has detected that extension. Its operations are single
//! instructions only when inlined into [`Register::apart`], so all that a kernel calls on vectors
//! is `#[inline(always)]`, and none of it is a closure passed to the standard library.

use core::mem::MaybeUninit;

/// A value of each of `LANES` lanes.
pub trait Register: Copy {
    const LANES: usize;

    /// Runs `work` as a function of its own, compiled with the instructions that this type needs.
    fn apart<T>(work: impl FnOnce() -> T) -> T;

    /// From the start of `bytes`.
    fn load(bytes: &[u8]) -> Self;
    fn store(self, bytes: &mut [u8]);
}

/// A word in each lane, in any form.
pub trait Word: Register {
    /// As many of the low bits of `word` as fit, in every lane.
    fn splat(word: u64) -> Self;
    fn xor(self, other: Self) -> Self;
}

/// A plain word of 32 or 64 bits in each lane. Shifts are by 1 to `BITS - 1`.
pub trait Vector: Word {
    const BITS: u32;

    fn and(self, other: Self) -> Self;
    /// `!self & other`
    fn not_and(self, other: Self) -> Self;
    fn add(self, other: Self) -> Self;
    fn shift_left(self, bits: u32) -> Self;
    fn shift_right(self, bits: u32) -> Self;

    /// For 64-bit words: 32 bits for each lane from the start of `bytes`.
    fn load_halves(_bytes: &[u8]) -> Self {
        unreachable!("the words have 32 bits")
    }

    /// For 64-bit words: the low 32 bits of each lane.
    fn store_halves(self, _bytes: &mut [u8]) {
        unreachable!("the words have 32 bits")
    }

    #[inline(always)]
    fn rotate_right(self, bits: u32) -> Self {
        self.shift_right(bits)
            .xor(self.shift_left(Self::BITS - bits))
    }

    #[inline(always)]
    fn xor3(self, b: Self, c: Self) -> Self {
        self.xor(b.xor(c))
    }

    /// [`Self::xor3`] where `b` and `c` come again with other words, as in Keccak's θ.
    #[inline(always)]
    fn theta(self, b: Self, c: Self) -> Self {
        self.xor(b.xor(c))
    }

    /// `self ^ (!b & c)`
    #[inline(always)]
    fn chi(self, b: Self, c: Self) -> Self {
        self.xor(b.not_and(c))
    }

    /// The bits of `b` where `self` has ones, and else those of `c`.
    #[inline(always)]
    fn choose(self, b: Self, c: Self) -> Self {
        c.xor(self.and(b.xor(c)))
    }

    /// In SHA-2, `self ^ b` is the next round's `b ^ c`.
    #[inline(always)]
    fn majority(self, b: Self, c: Self) -> Self {
        b.xor(self.xor(b).and(b.xor(c)))
    }
}

/// A block of AES in each lane.
pub trait Blocks: Register {
    fn splat(block: [u64; 2]) -> Self;
    fn xor(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    /// The first two 32-bit columns of both, in turns.
    fn low_columns(self, other: Self) -> Self;
    fn high_columns(self, other: Self) -> Self;
    /// The first 64 bits of each.
    fn low_halves(self, other: Self) -> Self;
    fn high_halves(self, other: Self) -> Self;

    /// Two rounds of AES on each of `N` blocks. `keys` has those of the first round, then the rest.
    fn two_rounds<const N: usize>(blocks: &mut [Self; N], keys: &[[u64; 2]]);
}

/// Aligns the frame of the function that this is inlined into. The compiler does not do that for
/// spilled registers alone, and one that lies across two pages can slow a kernel by half.
#[inline(always)]
pub fn align_frame() {
    #[repr(align(64))]
    struct CacheLine(#[allow(dead_code, reason = "only its place matters")] u8);
    zeroize::optimization_barrier(&MaybeUninit::<CacheLine>::uninit());
}

/// Implements [`Register`] for a tuple struct around one register, which needs `$features`.
#[allow(unused_macros, reason = "some CPUs have only the portable kernels")]
macro_rules! register {
    ([$($generics:tt)*] $name:ty, lanes: $lanes:expr $(, needs: $features:literal)?) => {
        impl<$($generics)*> $crate::hash::kernels::vector::Register for $name {
            const LANES: usize = $lanes;

            #[inline(always)]
            fn apart<T>(work: impl FnOnce() -> T) -> T {
                #[inline(never)]
                $(#[target_feature(enable = $features)])?
                unsafe fn run<T>(work: impl FnOnce() -> T) -> T {
                    $crate::hash::kernels::vector::align_frame();
                    work()
                }
                // SAFETY: kernels over this type are handed out only if the CPU has the features.
                unsafe { run(work) }
            }

            #[inline(always)]
            fn load(bytes: &[u8]) -> Self {
                // SAFETY: the slice has the register's size, and any bits are a value of it.
                unsafe { bytes[..size_of::<Self>()].as_ptr().cast::<Self>().read_unaligned() }
            }

            #[inline(always)]
            fn store(self, bytes: &mut [u8]) {
                let bytes = &mut bytes[..size_of::<Self>()];
                // SAFETY: the slice has the register's size, and a register has no padding.
                unsafe { bytes.as_mut_ptr().cast::<Self>().write_unaligned(self) }
            }
        }
    };
}

/// Methods on such a struct, each one expression of intrinsics on the registers that it names.
#[allow(unused_macros, reason = "some CPUs have only the portable kernels")]
macro_rules! operations {
    ($($method:ident($first:ident $(, $other:ident)* $(; $bits:ident)?) => $value:expr;)*) => {$(
        #[inline(always)]
        fn $method(self $(, $other: Self)* $(, $bits: u32)?) -> Self {
            let $first = self.0;
            $(let $other = $other.0;)*
            // SAFETY: kernels over this type are handed out only if the CPU has the intrinsics.
            #[allow(unused_unsafe, reason = "those of WebAssembly are safe")]
            Self(unsafe { $value })
        }
    )*};
}

#[allow(unused_imports, reason = "some CPUs have only the portable kernels")]
pub(super) use {operations, register};
