//! Haraka v2, on the AES round of FIPS 197. `keys` are the 40 round constants, of 16 bytes each.

use std::array::from_fn;
use std::sync::LazyLock;

use super::keccak::sponge;
use crate::word::{Word, known_bytes, sealable, xor_all};

pub const KEYS_SIZE: usize = 40 * 16;
const RATE: usize = 32;

/// Multiplies by x in AES's field.
fn xtime(byte: Word) -> Word {
    // Bit 7 is reduced into bits 0, 1, 3 and 4.
    byte.moved(&[(63, 0xfe), (7, 0x01), (6, 0x02), (4, 0x08), (3, 0x10)])
}

/// The inverse in the field, then the affine map. The powers of x + 1 are all bytes but zero.
static SBOX: LazyLock<[u8; 256]> = LazyLock::new(|| {
    let powers = std::iter::successors(Some(Word::from(1)), |&power| Some(power ^ xtime(power)));
    let powers = crate::word::plain_bytes(&Vec::from_iter(powers.take(256)));
    let mut sbox = [0x63; 256];
    for i in 0..255 {
        let affine = (0..5).fold(0x63, |sum, by| sum ^ powers[255 - i].rotate_left(by));
        sbox[usize::from(powers[i])] = affine;
    }
    sbox
});

pub fn sub_byte(byte: Word) -> Word {
    match byte.known() {
        Some(known) => u64::from(SBOX[known as usize]).into(),
        None => byte.substituted(),
    }
}

pub fn mix_column(s: [Word; 4]) -> [Word; 4] {
    let doubled = s.map(xtime);
    from_fn(|r| {
        doubled[r] ^ doubled[(r + 1) % 4] ^ s[(r + 1) % 4] ^ s[(r + 2) % 4] ^ s[(r + 3) % 4]
    })
}

/// SubBytes, ShiftRows, MixColumns and AddRoundKey. Row r of column c is byte r + 4c.
fn aes_round(block: &[Word], key: &[Word]) -> Vec<Word> {
    let column = |c: usize| mix_column(from_fn(|r| sub_byte(block[r + 4 * ((c + r) % 4)])));
    xor_all(&Vec::from_iter((0..4).flat_map(column)), key)
}

/// The permutation of Haraka-256 on 32 bytes, or that of Haraka-512 on 64.
pub fn permute(input: &[Word], keys: &[Word]) -> Vec<Word> {
    sealable("haraka", &[input, keys], input.len(), || {
        rounds(input, keys)
    })
}

fn rounds(input: &[Word], keys: &[Word]) -> Vec<Word> {
    let mix: &[usize] = match input.len() {
        32 => &[0, 4, 1, 5, 2, 6, 3, 7],
        _ => &[3, 11, 7, 15, 8, 0, 12, 4, 9, 1, 13, 5, 2, 10, 6, 14],
    };
    let mut keys = keys.chunks(16);
    let mut state = input.to_vec();
    for _ in 0..5 {
        for _ in 0..2 {
            let blocks = state.chunks(16).zip(&mut keys);
            state = Vec::from_iter(blocks.flat_map(|(block, key)| aes_round(block, key)));
        }
        state = Vec::from_iter(mix.iter().flat_map(|c| &state[4 * c..][..4]).copied());
    }
    state
}

pub fn haraka256(input: &[Word], keys: &[Word]) -> Vec<Word> {
    xor_all(&permute(input, keys), input)
}

pub fn haraka512(input: &[Word], keys: &[Word]) -> Vec<Word> {
    let whole = xor_all(&permute(input, keys), input);
    [&whole[8..16], &whole[24..40], &whole[48..56]].concat()
}

/// The sponge HarakaS.
pub fn haraka_s(message: &[Word], keys: &[Word], size: usize) -> Vec<Word> {
    sponge(|state| permute(state, keys), (64, RATE), message, size)
}

/// The bits of the standard constants are the parities of the decimals of pi.
pub fn standard_keys() -> Vec<Word> {
    static KEYS: LazyLock<Vec<u8>> = LazyLock::new(|| {
        // pi = 2 + 1/3 (2 + 2/5 (2 + 3/7 (...))), in base 10^8 with a few digits to spare.
        const BASE: u64 = 100_000_000;
        let mut pi = vec![0; KEYS_SIZE + 3];
        for i in (1..27 * pi.len() as u64).rev() {
            let mut rest = 0;
            for digits in &mut pi {
                let dividend = rest * BASE + *digits * i;
                (*digits, rest) = (dividend / (2 * i + 1), dividend % (2 * i + 1));
            }
            pi[0] += 2;
        }
        for i in (1..pi.len()).rev() {
            (pi[i - 1], pi[i]) = (pi[i - 1] + pi[i] / BASE, pi[i] % BASE);
        }
        let parities = |digits: &u64| {
            (0..8)
                .map(|i| ((digits / 10u64.pow(7 - i) % 2) as u8) << i)
                .sum()
        };
        pi[1..=KEYS_SIZE].iter().map(parities).collect()
    });
    known_bytes(&KEYS)
}

/// SPHINCS+ replaces the constants with HarakaS(PK.seed).
pub fn seeded_keys(seed: &[Word]) -> Vec<Word> {
    haraka_s(seed, &standard_keys(), KEYS_SIZE)
}
