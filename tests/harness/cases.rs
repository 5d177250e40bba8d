//! Seeded transactions of many shapes, and ways to damage them.

use ckb_sphincs_signer::ParamSet;
use ckb_testtool::ckb_types::prelude::*;
use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};

use crate::model::Lock;
use crate::multisig::{Multisig, set_of};
use crate::transaction::{FIELD_START, Spend, foreign_lock, lock_by_type, witness_args};
use crate::{CHUNK, seeded_bytes, seeded_key, single_key};

/// A transaction, and the first input of the group under test.
#[derive(Clone)]
pub struct Case {
    pub lock: Lock,
    pub spend: Spend,
    pub first: usize,
}

/// Mostly short. Otherwise near the size of a hash block or of the locks' buffer.
fn some_bytes(rng: &mut impl Rng) -> Vec<u8> {
    let size = match rng.random_range(0..20) {
        0 => CHUNK - 5 + rng.random_range(0..8),
        1..6 => 0,
        6..9 => rng.random_range(100..300),
        _ => rng.random_range(1..20),
    };
    seeded_bytes(rng.random(), size)
}

fn unsigned(args: &[u8], rng: &mut impl Rng) -> (Spend, usize) {
    let count = rng.random_range(1..7);
    let first = rng.random_range(0..count);
    let locks: Vec<_> = (0..count)
        .map(|index| index == first || index > first && rng.random())
        .map(|own| {
            if own {
                lock_by_type(args)
            } else {
                foreign_lock()
            }
        })
        .collect();
    let mut spend = Spend::new(rng.random(), &locks);
    for input in &mut spend.0.mock_info.inputs {
        input.data = some_bytes(rng).into();
    }
    let spend = spend.edit_witnesses(|witnesses| {
        let count = rng.random_range(first + 1..count + 4);
        *witnesses = (0..count).map(|_| some_bytes(rng)).collect();
        let [input, output] = [(); 2].map(|()| rng.random::<bool>().then(|| some_bytes(rng)));
        witnesses[first] = witness_args(None, input.as_deref(), output.as_deref());
    });
    (spend, first)
}

impl Case {
    /// A new key and a transaction that it has signed.
    pub fn signed(lock: Lock, rng: &mut impl Rng) -> Self {
        let Lock::SingleKey(set) = lock else {
            let count = rng.random_range(1..5);
            let standard: Vec<_> = ParamSet::all().filter(|set| set.is_fips205()).collect();
            let sets: Vec<_> = standard.choose_multiple(rng, count).copied().collect();
            return Self::signed_by_some_of(&sets, rng);
        };
        let key = seeded_key(set, rng.random());
        let (spend, first) = unsigned(&single_key::args(&key), rng);
        let spend = single_key::sign(&spend, first, &key);
        Self { lock, spend, first }
    }

    /// The same under the all-in-one lock, with a key of each of `sets`.
    pub fn signed_by_some_of(sets: &[ParamSet], rng: &mut impl Rng) -> Self {
        let threshold = rng.random_range(1..=sets.len());
        let required = rng.random_range(0..=threshold);
        let mut signers = (required..sets.len()).choose_multiple(rng, threshold - required);
        signers.extend(0..required);
        let multisig = Multisig::new(required as u8, threshold as u8, sets);
        let (spend, first) = unsigned(&multisig.args(), rng);
        Self {
            lock: Lock::AllInOne,
            spend: multisig.sign(&spend, first, &signers),
            first,
        }
    }

    fn with(&self, spend: Spend) -> Self {
        Self { spend, ..*self }
    }

    fn edit_first(&self, edit: impl FnOnce(&mut Vec<u8>)) -> Self {
        self.with(self.spend.edit_witnesses(|all| edit(&mut all[self.first])))
    }

    /// Keeps the witness around the field well formed.
    pub fn edit_field(&self, edit: impl FnOnce(&mut Vec<u8>)) -> Self {
        let mut field = self.spend.lock_field(self.first);
        edit(&mut field);
        self.with(self.spend.with_lock_field(self.first, &field))
    }

    fn edit_args(&self, edit: impl FnOnce(&mut Vec<u8>)) -> Self {
        let mut spend = self.spend.clone();
        let lock = spend.0.mock_info.inputs[self.first].output.lock();
        let mut args = lock.args().raw_data().to_vec();
        edit(&mut args);
        for index in self.spend.group_of(self.first) {
            let output = &mut spend.0.mock_info.inputs[index].output;
            let changed = output.clone().as_builder().lock(lock_by_type(&args));
            *output = changed.build();
        }
        self.with(spend)
    }

    /// Damage to what the lock parses. Most of it is refused before any signature is checked.
    pub fn misshapen(&self, rng: &mut impl Rng) -> Self {
        match rng.random_range(0..17) {
            0 => self.edit_args(|args| resize(args, rng)),
            1 => self.edit_args(|args| change_byte(args, rng)),
            2 => self.with(self.spend.edit_witnesses(|all| all.truncate(self.first))),
            3 => self.edit_first(|witness| resize(witness, rng)),
            4 | 5 => self.edit_first(|witness| change_byte(&mut witness[..FIELD_START], rng)),
            6 | 7 => self.edit_first(|witness| change_number(witness, rng)),
            8 => self.edit_first(|witness| *witness = small_table(rng)),
            9 => self
                .edit_first(|witness| *witness = witness_args(None, Some(&some_bytes(rng)), None)),
            10 | 11 => self.edit_field(|field| resize(field, rng)),
            12 | 13 => self.edit_field(|field| change_byte(&mut field[..32], rng)),
            // For the all-in-one lock these are R, M and N, then the first key's id.
            14 => self.edit_field(|field| field[rng.random_range(1..4)] = rng.random_range(0..5)),
            15 => self.edit_field(|field| field[4] = rng.random_range(2 * 46..2 * 62)),
            _ => self.with_other_signers(rng),
        }
    }

    /// One key gains or loses a signature. A single key can only lose it.
    fn with_other_signers(&self, rng: &mut impl Rng) -> Self {
        if let Lock::SingleKey(set) = self.lock {
            return self.edit_field(|field| field.truncate(set.public_key_len()));
        }
        self.edit_field(|field| {
            let mut at = 4;
            for remaining in (0..rng.random_range(1..=field[3])).rev() {
                let set = set_of(field[at] >> 1).expect("a known id");
                let signed = usize::from(field[at] & 1);
                let start = at + 1 + set.public_key_len();
                let end = start + signed * set.signature_len();
                if remaining == 0 {
                    field[at] ^= 1;
                    field.splice(start..end, vec![0; (1 - signed) * set.signature_len()]);
                }
                at = end;
            }
        })
    }

    /// A change to the content, which only a signature can reveal, if one covers it.
    pub fn tampered(&self, rng: &mut impl Rng) -> Self {
        match rng.random_range(0..8) {
            0..3 => self.edit_field(|field| change_byte(field, rng)),
            3 => self.with(self.spend.redirected()),
            4 => {
                let mut spend = self.spend.clone();
                let inputs = &mut spend.0.mock_info.inputs;
                let index = rng.random_range(0..inputs.len());
                inputs[index].data = some_bytes(rng).into();
                self.with(spend)
            }
            5 => self.with(self.spend.edit_witnesses(|all| all.push(some_bytes(rng)))),
            _ => self.with(self.spend.edit_witnesses(|all| {
                let index = rng.random_range(0..all.len());
                match all[index].last_mut() {
                    Some(last) => *last ^= rng.random_range(1..=u8::MAX),
                    None => all[index].push(0),
                }
            })),
        }
    }
}

fn change_byte(bytes: &mut [u8], rng: &mut impl Rng) {
    if !bytes.is_empty() {
        bytes[rng.random_range(0..bytes.len())] ^= rng.random_range(1..=u8::MAX);
    }
}

fn resize(bytes: &mut Vec<u8>, rng: &mut impl Rng) {
    let old = bytes.len();
    let sizes = [
        old - 1,
        old + 1,
        old + 4,
        rng.random_range(0..24),
        rng.random_range(0..old),
    ];
    bytes.resize(*sizes.choose(rng).expect("five sizes"), 0);
}

/// Moves the total size, an offset or the lock field's length to an edge.
fn change_number(witness: &mut [u8], rng: &mut impl Rng) {
    let size = witness.len() as u32;
    let (numbers, _) = witness[..FIELD_START].as_chunks_mut::<4>();
    let number = &mut numbers[rng.random_range(0..5)];
    let edges = [u32::from_le_bytes(*number), 0, 16, size, 1 << 31];
    let edge = edges.choose(rng).expect("five edges");
    *number = edge
        .wrapping_add_signed(rng.random_range(-4..=4))
        .to_le_bytes();
}

/// A table whose header is right, over fields that are seldom a length and that many bytes.
fn small_table(rng: &mut impl Rng) -> Vec<u8> {
    let fields = [(); 3].map(|()| {
        let mut field = vec![rng.random_range(0..3)];
        field.resize(rng.random_range(0..7), 0);
        field
    });
    let [lock, input, output] = fields.each_ref().map(|field| field.len() as u32);
    let header = [16 + lock + input + output, 16, 16 + lock, 16 + lock + input];
    [header.map(u32::to_le_bytes).concat(), fields.concat()].concat()
}
