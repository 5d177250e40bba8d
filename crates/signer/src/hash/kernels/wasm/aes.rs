//! A round of AES in constant time, by Hamburg's method ("Accelerating AES with Vector Permute
//! Instructions"): every table has 16 entries, so that a lookup is a swizzle and no memory access.
//!
//! A byte is `k + i·t`, where `i` and `k` are nibbles of the subfield GF(16), and `t² = a·t + a`.
//! With `j = i + k`, let `p = 1/(1/i + a/k) + j` and `q = 1/(1/j + a/k) + i`. Then the byte's
//! inverse is `(1 + t/a + t/a²)/p + (t/a²)/q`.

use core::arch::wasm32::{u8x16_swizzle as look_up, v128_xor as xor, *};

/// Stands for 1/0. A swizzle gives zero for it, whatever nibble is added.
const INFINITY: u8 = 0x80;
/// Generates the subfield within AES's field.
const GENERATOR: u8 = power(3, 17);
/// An element outside the subfield whose trace and norm are equal. `A` is both.
const T: u8 = {
    let mut t = 2;
    while t ^ power(t, 16) != power(t, 17) {
        t += 1;
    }
    t
};
const A: u8 = power(T, 17);

const fn multiply(mut left: u8, mut right: u8) -> u8 {
    let mut product = 0;
    while right != 0 {
        product ^= left * (right & 1);
        left = (left << 1) ^ ((left >> 7) * 0x1b);
        right >>= 1;
    }
    product
}

const fn power(base: u8, exponent: u8) -> u8 {
    match exponent {
        0 => 1,
        _ if exponent % 2 == 1 => multiply(base, power(base, exponent - 1)),
        _ => power(multiply(base, base), exponent / 2),
    }
}

const fn divide(left: u8, right: u8) -> u8 {
    multiply(left, power(right, 254))
}

/// The element of the subfield that a nibble stands for.
const fn element(nibble: u8) -> u8 {
    match nibble {
        0 => 0,
        _ => (nibble & 1) ^ multiply(GENERATOR, element(nibble >> 1)),
    }
}

const fn nibble_of(wanted: u8) -> u8 {
    let mut nibble = 0;
    while element(nibble) != wanted {
        nibble += 1;
    }
    nibble
}

/// A byte's `i` in the high nibble, and its `k` in the low.
const fn split(byte: u8) -> u8 {
    let i = divide(byte ^ power(byte, 16), A);
    nibble_of(i) << 4 | nibble_of(byte ^ multiply(i, T))
}

const fn quotient(numerator: u8, nibble: u8) -> u8 {
    match nibble {
        0 => INFINITY,
        _ => nibble_of(divide(numerator, element(nibble))),
    }
}

/// A term of the inverse, through the linear part of the S-box's affine map.
const fn term(numerator: u8, nibble: u8) -> u8 {
    let x = divide(numerator, element(nibble));
    x ^ x.rotate_left(1) ^ x.rotate_left(2) ^ x.rotate_left(3) ^ x.rotate_left(4)
}

macro_rules! table {
    (|$n:ident| $entry:expr) => {{
        let (mut bytes, mut $n) = (0u128, 0);
        while $n < 16 {
            bytes |= ($entry as u128) << (8 * $n);
            $n += 1;
        }
        u64x2(bytes as u64, (bytes >> 64) as u64)
    }};
}

/// Held in memory, since an engine builds a vector constant anew at each use.
pub struct Tables {
    shift_rows: v128,
    low_nibble: v128,
    split: [v128; 2],
    inverse: v128,
    a_over: v128,
    once: [v128; 2],
    twice: [v128; 2],
    affine_constant: v128,
}

pub static TABLES: Tables = {
    const OVER_Q: u8 = divide(T, multiply(A, A));
    const OVER_P: u8 = 1 ^ divide(T, A) ^ OVER_Q;
    Tables {
        shift_rows: table!(|n| n * 5 % 16),
        low_nibble: table!(|n| 0x0f),
        split: [table!(|n| split(n)), table!(|n| split(n << 4))],
        inverse: table!(|n| quotient(1, n)),
        a_over: table!(|n| quotient(A, n)),
        once: [table!(|n| term(OVER_P, n)), table!(|n| term(OVER_Q, n))],
        twice: [
            table!(|n| multiply(2, term(OVER_P, n))),
            table!(|n| multiply(2, term(OVER_Q, n))),
        ],
        affine_constant: table!(|n| 0x63),
    }
};

impl Tables {
    /// ShiftRows, SubBytes, MixColumns and AddRoundKey.
    #[inline(always)]
    pub fn round(&self, block: v128, key: v128) -> v128 {
        let nibbles = |bytes| [bytes, u16x8_shr(bytes, 4)].map(|it| v128_and(it, self.low_nibble));
        let both = |tables: [v128; 2], [first, second]: [v128; 2]| {
            xor(look_up(tables[0], first), look_up(tables[1], second))
        };
        let inverse = |nibbles| look_up(self.inverse, nibbles);

        let [k, i] = nibbles(both(self.split, nibbles(look_up(block, self.shift_rows))));
        let (j, a_over_k) = (xor(i, k), look_up(self.a_over, k));
        let p = xor(inverse(xor(inverse(i), a_over_k)), j);
        let q = xor(inverse(xor(inverse(j), a_over_k)), i);
        let (once, twice) = (both(self.once, [p, q]), both(self.twice, [p, q]));

        let up = |columns, bits| v128_or(u32x4_shr(columns, bits), u32x4_shl(columns, 32 - bits));
        let half = xor(twice, up(once, 8));
        let mixed = xor(xor(half, up(half, 8)), up(once, 24));
        // MixColumns leaves a column of equal bytes as it is, so the constant can come last.
        xor(mixed, xor(key, self.affine_constant))
    }
}
