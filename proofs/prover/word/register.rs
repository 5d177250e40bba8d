//! Makes a word a register of ckb-vm, whose own code then says what each instruction does.
//!
//! What no result depends on, such as a quotient, is simply a new unknown.

use std::fmt;
use std::ops::{Shl, Shr};

use ckb_vm::Register;

use super::Word;
use crate::cpu::register_basics;

impl Word {
    /// Applies `operation` if the amount is known and below 64.
    fn by(self, amount: &Self, operation: impl FnOnce(Self, u32) -> Self) -> Self {
        match amount.known() {
            Some(amount @ 0..64) => operation(self, amount as u32),
            _ => Self::unknown(),
        }
    }
}

impl fmt::Display for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{self:?}")
    }
}

impl Shl for Word {
    type Output = Self;

    fn shl(self, amount: Self) -> Self {
        self.by(&amount, Self::shift_left)
    }
}

impl Shr for Word {
    type Output = Self;

    fn shr(self, amount: Self) -> Self {
        self.by(&amount, Self::shift_right)
    }
}

/// Operations that are worked out only for known words.
macro_rules! known_results {
    ($($name:ident($($operand:ident)?)),*) => {$(
        fn $name(&self $(, $operand: &Self)?) -> Self {
            let result = || Some(Register::$name(&self.known()? $(, &$operand.known()?)?));
            result().map_or_else(Self::unknown, Self::from)
        }
    )*};
}

impl Register for Word {
    register_basics!();

    fn eq(&self, other: &Self) -> Self {
        self.equals(*other)
    }

    fn lt(&self, other: &Self) -> Self {
        self.is_below(*other)
    }

    fn lt_s(&self, other: &Self) -> Self {
        let sign = Self::from(1 << 63);
        Register::lt(&(*self ^ sign), &(*other ^ sign))
    }

    fn logical_not(&self) -> Self {
        match self.support() {
            0 | 1 => *self ^ 1.into(),
            _ => self.equals(1.into()) ^ 1.into(),
        }
    }

    fn cond(&self, if_one: &Self, otherwise: &Self) -> Self {
        self.choice(*if_one, *otherwise)
    }

    /// A kernel turns one bit into a mask by subtracting it, and a case may assume that bit.
    fn overflowing_sub(&self, other: &Self) -> Self {
        match other.is_zero() {
            Some(is_zero) if other.support() == 1 => *self - u64::from(!is_zero).into(),
            _ => *self - *other,
        }
    }

    /// ckb-vm rotates 32 bits by first multiplying them into both halves.
    fn overflowing_mul(&self, other: &Self) -> Self {
        if let (Some(left), Some(right)) = (self.known(), other.known()) {
            return left.wrapping_mul(right).into();
        }
        if other.known() == Some((1 << 32) + 1) && self.support() >> 32 == 0 {
            return self.moved(&[(0, u64::MAX), (32, u64::MAX)]);
        }
        Self::unknown()
    }

    fn rev8(&self) -> Self {
        let byte_to = |place: u32| ((120 - 16 * place) % 64, 0xff << (8 * place));
        self.moved(&[0, 1, 2, 3, 4, 5, 6, 7].map(byte_to))
    }

    fn signed_shr(&self, amount: &Self) -> Self {
        self.by(amount, |word, by| {
            word.shift_right(by).sign_extend(&u64::from(64 - by).into())
        })
    }

    fn rol(&self, amount: &Self) -> Self {
        self.by(amount, |word, by| word.rotate_right(64 - by))
    }

    fn ror(&self, amount: &Self) -> Self {
        self.by(amount, Self::rotate_right)
    }

    fn zero_extend(&self, bits: &Self) -> Self {
        match bits.known() {
            Some(bits @ 1..=64) => self.masked(u64::MAX >> (64 - bits)),
            _ => Self::unknown(),
        }
    }

    fn sign_extend(&self, bits: &Self) -> Self {
        let Some(bits @ 1..=64) = bits.known() else {
            return Self::unknown();
        };
        let kept = u64::MAX >> (64 - bits);
        if kept == u64::MAX {
            return *self;
        }
        let fill = match self.masked(1 << (bits - 1)).known() {
            Some(0) => Self::ZERO,
            Some(_) => u64::MAX.into(),
            None => Self::unknown(),
        };
        self.masked(kept) ^ fill.masked(!kept)
    }

    known_results!(
        overflowing_div(other),
        overflowing_rem(other),
        overflowing_div_signed(other),
        overflowing_rem_signed(other),
        overflowing_mul_high_signed(other),
        overflowing_mul_high_unsigned(other),
        overflowing_mul_high_signed_unsigned(other),
        clmul(other),
        clmulh(other),
        clmulr(other),
        clz(),
        ctz(),
        cpop(),
        orcb()
    );
}
