//! Makes a term a register of ckb-vm, whose own code then says what each instruction does.
//!
//! An operation that is not modelled gives junk, about which nothing can be proved.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use ckb_vm::Register;

use super::Term;
use crate::cpu::register_basics;

const SIGN: u64 = 1 << 63;

impl Term {
    /// Applies `operation` if the amount is known and below 64.
    fn by(self, amount: Self, operation: impl FnOnce(Self, u32) -> Self) -> Self {
        match amount.known() {
            Some(amount @ 0..64) => operation(self, amount as u32),
            _ => Self::junk(),
        }
    }

    /// Copies the highest of so many bits to all above them. Those must be zero.
    fn extended(self, bits: u32) -> Self {
        self - self.shifted(bits - 1) * (2u64 << (bits - 1))
    }
}

impl fmt::Display for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{self:?}")
    }
}

impl Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        Self::from(u64::MAX) - self
    }
}

macro_rules! operators {
    ($($operator:ident $name:ident $body:expr;)*) => {$(
        impl $operator for Term {
            type Output = Self;

            fn $name(self, other: Self) -> Self {
                let body: fn(Self, Self) -> Self = $body;
                body(self, other)
            }
        }
    )*};
}

operators! {
    BitAnd bitand Term::common_bits;
    BitOr bitor |x, y| x + y - x.common_bits(y);
    BitXor bitxor |x, y| x + y - x.common_bits(y) * 2;
    Shl shl |x, amount| x.by(amount, |x, by| x * (1u64 << by));
    Shr shr |x, amount| x.by(amount, Term::shifted);
}

macro_rules! not_modelled {
    ($($name:ident($($operand:ty)?)),*) => {$(
        fn $name(&self $(, _: $operand)?) -> Self {
            Self::junk()
        }
    )*};
}

impl Register for Term {
    register_basics!();

    fn eq(&self, other: &Self) -> Self {
        self.is(*other).choose(1, 0)
    }

    fn lt(&self, other: &Self) -> Self {
        Term::lt(*self, *other).choose(1, 0)
    }

    fn lt_s(&self, other: &Self) -> Self {
        Term::lt(*self + SIGN, *other + SIGN).choose(1, 0)
    }

    fn logical_not(&self) -> Self {
        self.is(1).choose(0, 1)
    }

    fn cond(&self, if_one: &Self, otherwise: &Self) -> Self {
        self.is(1).choose(*if_one, *otherwise)
    }

    fn overflowing_sub(&self, other: &Self) -> Self {
        *self - *other
    }

    fn overflowing_mul(&self, other: &Self) -> Self {
        *self * *other
    }

    fn signed_shr(&self, amount: &Self) -> Self {
        self.by(*amount, |term, by| term.shifted(by).extended(64 - by))
    }

    fn zero_extend(&self, bits: &Self) -> Self {
        match bits.known() {
            Some(bits @ 1..=64) => self.low(bits as u32),
            _ => Self::junk(),
        }
    }

    fn sign_extend(&self, bits: &Self) -> Self {
        match bits.known() {
            Some(64) => *self,
            Some(bits @ 1..64) => self.low(bits as u32).extended(bits as u32),
            _ => Self::junk(),
        }
    }

    not_modelled!(
        overflowing_div(&Self),
        overflowing_rem(&Self),
        overflowing_div_signed(&Self),
        overflowing_rem_signed(&Self),
        overflowing_mul_high_signed(&Self),
        overflowing_mul_high_unsigned(&Self),
        overflowing_mul_high_signed_unsigned(&Self),
        clmul(&Self),
        clmulh(&Self),
        clmulr(&Self),
        rol(&Self),
        ror(&Self),
        clz(),
        ctz(),
        cpop(),
        orcb(),
        rev8()
    );
}
