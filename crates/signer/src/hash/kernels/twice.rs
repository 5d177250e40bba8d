//! Two registers as one of twice the lanes. Their instructions take turns, which keeps a CPU busy
//! where each instruction of a hash waits for the last.

use super::vector::{Blocks, Register};

#[derive(Clone, Copy)]
pub struct Twice<R>(R, R);

/// Methods that do to both halves what they do to one.
macro_rules! on_both {
    ($($method:ident)*) => {$(
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            Self(self.0.$method(other.0), self.1.$method(other.1))
        }
    )*};
}

impl<R: Register> Register for Twice<R> {
    const LANES: usize = 2 * R::LANES;

    #[inline(always)]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        R::apart(work)
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        Self(R::load(bytes), R::load(&bytes[size_of::<R>()..]))
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        self.0.store(bytes);
        self.1.store(&mut bytes[size_of::<R>()..]);
    }
}

impl<B: Blocks> Blocks for Twice<B> {
    #[inline(always)]
    fn splat(block: [u64; 2]) -> Self {
        Self(B::splat(block), B::splat(block))
    }

    on_both!(xor and low_columns high_columns low_halves high_halves);

    #[inline(always)]
    fn two_rounds<const N: usize>(blocks: &mut [Self; N], keys: &[[u64; 2]]) {
        let (mut first, mut second) = ([blocks[0].0; N], [blocks[0].1; N]);
        for i in 0..N {
            Self(first[i], second[i]) = blocks[i];
        }
        B::two_rounds(&mut first, keys);
        B::two_rounds(&mut second, keys);
        for i in 0..N {
            blocks[i] = Self(first[i], second[i]);
        }
    }
}
