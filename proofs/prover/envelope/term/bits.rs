//! Shifts and masks. On a number that is made of bytes they mostly give a sum of bytes again.

use super::{Atom, Term};

pub fn ones(count: u32) -> u64 {
    u64::MAX.checked_shr(64 - count).unwrap_or(0)
}

/// Every bit that a number up to `max` can have.
fn ones_up_to(max: u64) -> u64 {
    ones(64 - max.leading_zeros())
}

impl Term {
    /// The little-endian number.
    pub fn from_bytes(bytes: impl IntoIterator<Item = Self>) -> Self {
        let placed = (0..).zip(bytes).map(|(i, byte)| byte * (1u64 << (8 * i)));
        placed.fold(Self::ZERO, |sum, byte| sum + byte)
    }

    /// The lowest bits, of which there are 1 to 64.
    pub fn low(self, bits: u32) -> Self {
        let mask = ones(bits);
        if self.most() <= mask {
            return self;
        }
        let nearest_zero = |&(atom, factor): &(u32, u64)| match factor & mask {
            small if small <= 1 << (bits - 1) => (atom, small),
            large => (atom, large | !mask),
        };
        let reduced = Self::of(self.parts().iter().map(nearest_zero), self.constant & mask);
        match reduced.bounds() {
            Some((low, high)) if low >> bits == high >> bits => reduced - (low as u64 & !mask),
            _ => Atom::Low(reduced, bits).into(),
        }
    }

    /// Shifted right by less than 64 bits.
    pub fn shifted(self, by: u32) -> Self {
        if by == 0 {
            return self;
        }
        let rest = |high: Self, by| match by {
            0 => high,
            _ => Atom::Shifted(high, by).into(),
        };
        let whole = (1..=by).rev().filter(|_| self.known().is_none());
        let mut splits = whole.filter_map(|bits| Some(rest(self.above(bits)?, by - bits)));
        splits.next().unwrap_or_else(|| rest(self, by))
    }

    /// Shifts the sum part by part, if the parts that do not divide cannot carry.
    fn above(self, bits: u32) -> Option<Self> {
        self.exact_range()?;
        let (mask, parts) = (ones(bits), self.parts());
        let (high, low): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.1 & mask == 0);
        let (least, most) = Self::of(low, self.constant & mask).bounds()?;
        if least < 0 || most > mask.into() {
            return None;
        }
        let constant = i128::from(self.constant) - (self.bounds()?.0 >> 64 << 64);
        let shift = |(atom, factor): (u32, u64)| (atom, (factor as i64 >> bits) as u64);
        let high = high.into_iter().map(shift);
        Some(Self::of(high, (constant >> bits) as u64))
    }

    pub fn bits(self, from: u32, count: u32) -> Self {
        self.shifted(from).low(count)
    }

    /// Every bit that may be set.
    fn support(self) -> u64 {
        let add = |so_far: u64, &(atom, factor): &(u32, u64)| {
            let bits = match Atom::numbered(atom) {
                (_, (_, 1)) => factor,
                (Atom::Choice(_, x, y), _) if factor == 1 => x.support() | y.support(),
                (_, (_, max)) if factor.is_power_of_two() => ones_up_to(max).wrapping_mul(factor),
                _ => u64::MAX << factor.trailing_zeros(),
            };
            (so_far & bits == 0).then_some(so_far | bits)
        };
        let apart = self.parts().iter().try_fold(self.constant, add);
        apart.unwrap_or(u64::MAX) & ones_up_to(self.most())
    }

    fn masked(self, mask: u64) -> Self {
        if self.support() & !mask == 0 {
            return self;
        }
        if mask.leading_ones() + mask.trailing_zeros() == 64 {
            return self - self.low(mask.trailing_zeros());
        }
        let (mut sum, mut left) = (Self::ZERO, mask);
        while left != 0 {
            let from = left.trailing_zeros();
            let count = (left >> from).trailing_ones();
            sum = sum + self.bits(from, count) * (1u64 << from);
            left &= !(ones(count) << from);
        }
        sum
    }

    /// The bits that both have. It is junk unless one is known, or they have none in common.
    pub fn common_bits(self, other: Self) -> Self {
        match (self.known(), other.known()) {
            (Some(x), Some(y)) => (x & y).into(),
            _ if self.support() & other.support() == 0 => Self::ZERO,
            (Some(mask), _) => other.masked(mask),
            (_, Some(mask)) => self.masked(mask),
            _ => Self::junk(),
        }
    }
}
