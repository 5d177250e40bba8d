//! FIPS 180-4. A state is the bytes of the intermediate hash value.

use crate::word::{Word, join, sealable, split};

/// Section 4.2.3. SHA-256 has the upper halves of the first 64.
#[rustfmt::skip]
const K: [u64; 80] = [
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817,
];

/// Section 5.3.5. SHA-256 has the upper halves.
#[rustfmt::skip]
pub const INITIAL: [u64; 8] = [
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
];

#[derive(Clone, Copy)]
pub struct Sha2 {
    w: u32,
    rounds: usize,
    big_sigma: [[u32; 3]; 2],
    small_sigma: [[u32; 3]; 2],
}

pub const SHA256: Sha2 = Sha2 {
    w: 32,
    rounds: 64,
    big_sigma: [[2, 13, 22], [6, 11, 25]],
    small_sigma: [[7, 18, 3], [17, 19, 10]],
};

pub const SHA512: Sha2 = Sha2 {
    w: 64,
    rounds: 80,
    big_sigma: [[28, 34, 39], [14, 18, 41]],
    small_sigma: [[1, 8, 7], [19, 61, 6]],
};

pub fn big_endian(word: Word, size: usize) -> Vec<Word> {
    split(word, size).into_iter().rev().collect()
}

impl Sha2 {
    /// In bytes. A block is twice that.
    pub fn digest_size(self) -> usize {
        self.w as usize
    }

    fn parse(self, bytes: &[Word]) -> Vec<Word> {
        let word = |bytes: &[Word]| join(&Vec::from_iter(bytes.iter().rev().copied()));
        bytes.chunks(self.w as usize / 8).map(word).collect()
    }

    fn serialize(self, words: impl IntoIterator<Item = Word>) -> Vec<Word> {
        let bytes = |word| big_endian(word, self.w as usize / 8);
        words.into_iter().flat_map(bytes).collect()
    }

    fn constant(self, long: u64) -> Word {
        (long >> (64 - self.w)).into()
    }

    /// The state after one more block.
    pub fn compress(self, state: &[Word], block: &[Word]) -> Vec<Word> {
        sealable("sha2", &[state, block], self.digest_size(), || {
            self.rounds(state, block)
        })
    }

    /// Sections 6.2.2 and 6.4.2.
    fn rounds(self, state: &[Word], block: &[Word]) -> Vec<Word> {
        let sum = |words: &[Word]| Word::sum(self.w, words);
        let rotr = |x: Word, n| {
            (x.shift_right(n) ^ x.shift_left(self.w - n)).masked(u64::MAX >> (64 - self.w))
        };
        let big_sigma = |i: usize, x| {
            let [p, q, r] = self.big_sigma[i];
            rotr(x, p) ^ rotr(x, q) ^ rotr(x, r)
        };
        let small_sigma = |i: usize, x| {
            let [p, q, r] = self.small_sigma[i];
            rotr(x, p) ^ rotr(x, q) ^ x.shift_right(r)
        };
        let ch = |x: Word, y: Word, z: Word| (x & y).xor_disjoint(!x & z, self.w);
        let maj = |x: Word, y: Word, z: Word| (x & y) ^ (x & z) ^ (y & z);

        let mut w = self.parse(block);
        for t in 16..self.rounds {
            let (s0, s1) = (small_sigma(0, w[t - 15]), small_sigma(1, w[t - 2]));
            w.push(sum(&[s1, w[t - 7], s0, w[t - 16]]));
        }
        let state: [Word; 8] = self.parse(state).try_into().expect("8 words");
        let mut working = state;
        for (k, w) in K.into_iter().zip(w) {
            let [a, b, c, d, e, f, g, h] = working;
            let t1 = sum(&[h, big_sigma(1, e), ch(e, f, g), self.constant(k), w]);
            let t2 = sum(&[big_sigma(0, a), maj(a, b, c)]);
            working = [sum(&[t1, t2]), a, b, c, sum(&[d, t1]), e, f, g];
        }
        self.serialize((0..8).map(|i| sum(&[working[i], state[i]])))
    }

    /// The digest of a message whose first `hashed` bytes, whole blocks, led to `state`.
    pub fn resume(self, state: &[Word], hashed: usize, rest: &[Word]) -> Vec<Word> {
        let block_size = 2 * self.digest_size();
        let mut padded = [rest, &[0x80.into()]].concat();
        let size = (padded.len() + block_size / 8).next_multiple_of(block_size);
        padded.resize(size - 8, Word::ZERO);
        padded.extend(big_endian((8 * (hashed + rest.len()) as u64).into(), 8));
        let blocks = padded.chunks(block_size);
        blocks.fold(state.to_vec(), |state, block| self.compress(&state, block))
    }

    pub fn initial(self) -> Vec<Word> {
        self.serialize(INITIAL.map(|long| self.constant(long)))
    }

    pub fn digest(self, message: &[Word]) -> Vec<Word> {
        self.resume(&self.initial(), 0, message)
    }

    /// RFC 8017, appendix B.2.1.
    pub fn mgf1(self, seed: &[Word], size: usize) -> Vec<Word> {
        let block = |counter: u64| self.digest(&[seed, &big_endian(counter.into(), 4)].concat());
        (0..).flat_map(block).take(size).collect()
    }
}
