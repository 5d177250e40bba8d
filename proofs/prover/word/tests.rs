//! The rule that the proofs rest on, tested on random programs: a word's normal form has the value
//! that ckb-vm's own arithmetic gives.

use std::collections::HashMap;

use ckb_vm::Register;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::store::{Atom, with_store};
use super::{LOW_HALF, Word, forget_all, seal_hashes};
use crate::spec::haraka::sub_byte;

/// The values of atoms, by number.
#[derive(Default)]
struct Values(HashMap<u32, u64>);

impl Values {
    fn of_atom(&mut self, number: u32) -> u64 {
        if let Some(&value) = self.0.get(&number) {
            return value;
        }
        let value = match with_store(|store| store.atoms[number as usize].clone()) {
            Atom::Unknown => panic!("an unknown without a value"),
            Atom::Output(..) => panic!("a black box"),
            Atom::Choice(bit, x, y) => self.of(bit).cond(&self.of(x), &self.of(y)),
            Atom::IsZero(word) => u64::from(self.of(word) == 0),
            Atom::Below(x, y) => u64::from(self.of(x) < self.of(y)),
            Atom::Name(word) => self.of(word),
            Atom::And(left, right) => self.of(left) & self.of(right),
            Atom::Sbox(byte) => sub_byte(self.of(byte).into()).known().unwrap(),
            Atom::Product(factors) => (factors.iter()).fold(u64::MAX, |product, &(atom, by)| {
                product & self.of_atom(atom).rotate_right(by)
            }),
            Atom::Sum(sum) => {
                let total = sum
                    .parts
                    .iter()
                    .fold(sum.constant, |total, &(word, factor)| {
                        total.wrapping_add(self.of(word).wrapping_mul(factor))
                    });
                total & (u64::MAX >> (64 - sum.bits))
            }
        };
        self.0.insert(number, value);
        value
    }

    fn of(&mut self, word: Word) -> u64 {
        word.terms().iter().fold(word.constant, |value, term| {
            value ^ (self.of_atom(term.atom).rotate_right(term.rotation) & term.mask)
        })
    }

    /// Lets the new unknowns in `word` be whatever makes it `value`.
    fn choose(&mut self, word: Word, value: u64) {
        for term in word.terms().iter() {
            if with_store(|store| store.atoms[term.atom as usize] == Atom::Unknown) {
                self.0.entry(term.atom).or_insert(value);
            }
        }
    }
}

const OPERATIONS: u32 = 34;

fn operate<R: Register + Copy>(operation: u32, x: R, y: R, amount: u8) -> R {
    let (amount, half) = (R::from_u8(amount), R::from_u8(32));
    match operation {
        0..3 => x ^ y,
        3..5 => x & y,
        5 => x | y,
        6 => !x,
        7..10 => x.overflowing_add(&y),
        10 => x.overflowing_sub(&y),
        11 => x << amount,
        12 => x >> amount,
        13 => x.ror(&amount),
        14 => x.rol(&amount),
        15 => x.rev8(),
        16 => x.zero_extend(&half),
        17 => x.sign_extend(&amount.overflowing_add(&R::one())),
        18 => (x.zero_extend(&half)).overflowing_mul(&R::from_u64((1 << 32) + 1)),
        19 => x.zero_extend(&half).overflowing_add(&(y << half)),
        20 => Register::ne(&x, &y),
        21 => x.lt_s(&y),
        22 => Register::ge(&x, &y).cond(&x, &y),
        23 => R::zero().overflowing_sub(&((x >> amount) & R::one())),
        24 => x.signed_shl(&amount),
        25 => x.signed_shr(&amount),
        26 => x & (amount & R::from_u8(7)),
        27 => (x << R::from_u8(3)).overflowing_add(&amount),
        28 => (x & R::one()).cond(&y, &amount),
        29 => R::zero().lt(&x),
        30 => x.lt(&R::one()),
        31 => x.logical_not(),
        32 => x.overflowing_rem(&y),
        _ => x.overflowing_mul(&y),
    }
}

fn number(random: &mut ChaCha8Rng) -> u64 {
    let edges = [0, 1, 0xff, 1 << 31, LOW_HALF, !LOW_HALF, 1 << 63, u64::MAX];
    let edge = *edges.choose(random).unwrap();
    if random.random() {
        random.random()
    } else {
        edge
    }
}

#[test]
fn a_normal_form_has_the_value_of_its_program() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for program in 0..3000 {
        [forget_all, seal_hashes][program % 2]();
        let (mut values, mut made) = (Values::default(), Vec::new());
        for _ in 0..3 {
            let (word, value, constant) =
                (Word::unknown(), number(&mut random), number(&mut random));
            values.choose(word, value);
            made.extend([(word, value), (constant.into(), constant)]);
        }
        for _ in 0..60 {
            let [(x, a), (y, b), (z, c)] = [(); 3].map(|_| *made.choose(&mut random).unwrap());
            let (amount, bits) = (
                random.random_range(0..64),
                [32, 64][random.random_range(0..2)],
            );
            let (word, value) = match random.random_range(0..OPERATIONS + 6) {
                0 => (x.named(), a),
                1 => (x.xor_disjoint(y, bits), a ^ b),
                2 => ((x & y).xor_disjoint(!x & z, bits), (a & b) ^ (!a & c)),
                3 => (
                    sub_byte(x.masked(0xff)),
                    values.of(sub_byte((a & 0xff).into())),
                ),
                4 | 5 => {
                    let total = a.wrapping_add(b.wrapping_mul(c)) & (u64::MAX >> (64 - bits));
                    (Word::weighted_sum(bits, &[(x, 1), (y, c)]), total)
                }
                other => (
                    operate(other - 6, x, y, amount),
                    operate(other - 6, a, b, amount),
                ),
            };
            values.choose(word, value);
            assert_eq!(values.of(word), value);
            assert_eq!(value & !word.support(), 0);
            if let Some(offset) = word.offset_from(x) {
                assert_eq!(a.wrapping_add(offset), value);
            }
            let (base, offset) = word.base_and_offset();
            assert_eq!(values.of(base).wrapping_add(offset), value);
            if let Some((bit, [if_one, otherwise])) = word.cases() {
                let case = if values.of(bit) == 1 {
                    if_one
                } else {
                    otherwise
                };
                assert_eq!(values.of(case), value);
            }
            if let Some((x, y)) = word.as_subtraction() {
                assert_eq!(values.of(x) == values.of(y), value & LOW_HALF == 0);
            }
            made.push((word, value));
        }
    }
}

#[test]
fn an_assumption_ends_with_its_case() {
    let (x, y) = (Word::unknown(), Word::unknown());
    let (bit, equal) = (x.masked(1), || Register::eq(&x, &y).known());
    let mask = || Word::ZERO.overflowing_sub(&bit).known();
    assert_eq!(Word::assuming(&[(x ^ y, true)], equal), Some(1));
    assert_eq!(Word::assuming(&[(x ^ y, false)], equal), Some(0));
    assert_eq!(Word::assuming(&[(bit, true)], mask), Some(0));
    assert_eq!(Word::assuming(&[(bit, false)], mask), Some(u64::MAX));
    assert_eq!((equal(), mask()), (None, None));
}
