//! Verification, as FIPS 205 has it. SPHINCS+ round 3.1 differs in the two places that read
//! `is_fips205`, and has more hash functions, which are in `tweakable`.

use super::address::{Address, Type};
use super::parameters::Parameters;
use super::sha2::big_endian;
use super::tweakable::Key;
use crate::word::{Word, choose, join, xor_all};

/// A signature is valid exactly when all these bytes are zero.
pub type Verdict = Vec<Word>;

/// Algorithm 24, with an empty context. Round 3.1 signs the bare message.
pub fn verify(set: Parameters, pk: &[Word], message: &[Word], sig: &[Word]) -> Verdict {
    let prefix = vec![Word::ZERO; if set.is_fips205 { 2 } else { 0 }];
    verify_internal(set, pk, &[&prefix, message].concat(), sig)
}

/// Algorithm 20.
pub fn verify_internal(set: Parameters, pk: &[Word], message: &[Word], sig: &[Word]) -> Verdict {
    let Parameters { h, d, a, k, .. } = set;
    let (hash, n) = (set.hash, set.hash.n);
    if sig.len() != set.signature_size() {
        return vec![1.into()];
    }
    let (pk_seed, pk_root) = pk.split_at(n);
    let (r, sig) = sig.split_at(n);
    let (sig_fors, sig_ht) = sig.split_at(k * (1 + a) * n);
    let scheme = Scheme {
        set,
        f_key: hash.key(pk_seed, 1),
        h_key: hash.key(pk_seed, 2),
    };

    let sizes = [k * a, h - h / d, h / d].map(|bits| bits.div_ceil(8));
    let digest = hash.h_msg(&scheme.h_key, r, pk_root, message, sizes.iter().sum());
    let (md, indices) = digest.split_at(sizes[0]);
    let (idx_tree, idx_leaf) = indices.split_at(sizes[1]);
    let idx_tree = low_bits(to_int(idx_tree), h - h / d);
    let idx_leaf = low_bits(to_int(idx_leaf), h / d);

    let mut adrs = Address::default();
    adrs.tree = idx_tree;
    let pk_fors = scheme.fors_pk_from_sig(sig_fors, md, adrs, idx_leaf);
    scheme.ht_verify(pk_fors, sig_ht, adrs, idx_leaf, pk_root)
}

/// Algorithm 2.
fn to_int(bytes: &[Word]) -> Word {
    join(&Vec::from_iter(bytes.iter().rev().copied()))
}

/// `x mod 2^bits`
fn low_bits(x: Word, bits: usize) -> Word {
    x.masked(((1u128 << bits) - 1) as u64)
}

fn bit(x: Word, place: usize) -> Word {
    x.shift_right(place as u32).masked(1)
}

/// Algorithm 4.
fn base_2b(x: &[Word], b: usize, out_len: usize) -> Vec<Word> {
    let append = |total: Word, i: usize| total.shift_left(1) ^ bit(x[i / 8], 7 - i % 8);
    Vec::from_iter((0..out_len).map(|out| (out * b..(out + 1) * b).fold(Word::ZERO, append)))
}

/// The same with bytes and digits read from their lowest bit.
fn base_2b_reversed(x: &[Word], b: usize, out_len: usize) -> Vec<Word> {
    let append = |total: Word, i: usize| total.shift_left(1) ^ bit(x[i / 8], i % 8);
    let digit = |out| (out * b..(out + 1) * b).rev().fold(Word::ZERO, append);
    Vec::from_iter((0..out_len).map(digit))
}

/// A set, with PK.seed as F takes it and as H and T do.
struct Scheme {
    set: Parameters,
    f_key: Key,
    h_key: Key,
}

impl Scheme {
    /// F of one node, H of two, or T of more.
    fn hash(&self, adrs: Address, nodes: &[Word]) -> Vec<Word> {
        let hash = self.set.hash;
        let is_f = nodes.len() == hash.n;
        let key = if is_f { &self.f_key } else { &self.h_key };
        hash.apply(key, &adrs.bytes(hash.family), nodes)
    }

    /// Algorithm 8. Algorithm 5 is `Hash::chain`.
    fn wots_pk_from_sig(&self, sig: &[Word], m: &[Word], adrs: Address, idx: Word) -> Vec<Word> {
        let (set, hash, lg_w) = (self.set, self.set.hash, self.set.lg_w());
        let mut msg = base_2b(m, lg_w, set.len1());
        let addends = Vec::from_iter(msg.iter().map(|&digit| Word::from(hash.w - 1) - digit));
        let csum_bits = set.len2() * lg_w;
        let csum = Word::sum(32, &addends).shift_left((8 - csum_bits as u32 % 8) % 8);
        let csum = big_endian(csum, csum_bits.div_ceil(8));
        msg.extend(base_2b(&csum, lg_w, set.len2()));

        let mut tmp = Vec::new();
        for (i, node) in sig.chunks(hash.n).enumerate() {
            let adrs = adrs.of_type(Type::WotsHash, idx).at(i, Word::ZERO);
            tmp.extend(hash.chain(&self.f_key, &adrs.bytes(hash.family), msg[i], node));
        }
        self.hash(adrs.of_type(Type::WotsPk, idx), &tmp)
    }

    /// The loop over an authentication path that algorithms 11 and 17 share.
    fn climb(&self, mut node: Vec<Word>, index: Word, auth: &[Word], adrs: Address) -> Vec<Word> {
        for (j, sibling) in auth.chunks(self.set.hash.n).enumerate() {
            let (if_odd, if_even) = ([sibling, &node].concat(), [&node, sibling].concat());
            let adrs = adrs.at(j + 1, index.shift_right(j as u32 + 1));
            node = self.hash(adrs, &choose(bit(index, j), &if_odd, &if_even));
        }
        node
    }

    /// Algorithm 11.
    fn xmss_pk_from_sig(&self, idx: Word, sig: &[Word], m: &[Word], adrs: Address) -> Vec<Word> {
        let (sig, auth) = sig.split_at(self.set.chains() * self.set.hash.n);
        let leaf = self.wots_pk_from_sig(sig, m, adrs, idx);
        self.climb(leaf, idx, auth, adrs.of_type(Type::Tree, Word::ZERO))
    }

    /// Algorithm 13. `adrs.tree` is its `idx_tree`.
    fn ht_verify(
        &self,
        mut node: Vec<Word>,
        sig_ht: &[Word],
        mut adrs: Address,
        mut idx_leaf: Word,
        pk_root: &[Word],
    ) -> Verdict {
        let Parameters { h, d, .. } = self.set;
        for sig in sig_ht.chunks(sig_ht.len() / d) {
            node = self.xmss_pk_from_sig(idx_leaf, sig, &node, adrs);
            idx_leaf = low_bits(adrs.tree, h / d);
            adrs.tree = adrs.tree.shift_right((h / d) as u32);
            adrs.layer += 1;
        }
        xor_all(&node, pk_root)
    }

    /// Algorithm 17.
    fn fors_pk_from_sig(&self, sig: &[Word], md: &[Word], adrs: Address, idx: Word) -> Vec<Word> {
        let (Parameters { a, k, .. }, n) = (self.set, self.set.hash.n);
        let indices = match self.set.is_fips205 {
            true => base_2b(md, a, k),
            false => base_2b_reversed(md, a, k),
        };
        let (adrs, mut roots) = (adrs.of_type(Type::ForsTree, idx), Vec::new());
        for (i, sig) in sig.chunks((1 + a) * n).enumerate() {
            let (sk, auth) = sig.split_at(n);
            let index = Word::from((i << a) as u64) + indices[i];
            let leaf = self.hash(adrs.at(0, index), sk);
            roots.extend(self.climb(leaf, index, auth, adrs));
        }
        self.hash(adrs.of_type(Type::ForsRoots, idx), &roots)
    }
}
