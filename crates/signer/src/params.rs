//! A parameter set: its name and its numbers.

use core::fmt;

use super::sets::CHOSEN;

/// The hash function that a parameter set is built on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HashFamily {
    Shake,
    Sha2,
    Haraka,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Variant {
    Simple,
    Robust,
    Fips205,
    LimitedUse,
}

/// The numbers of a set, which all hash families share (FIPS 205, table 2).
#[derive(PartialEq, Eq, Hash)]
pub struct Shape {
    pub label: &'static str,
    /// Bytes in a hash value.
    pub n: usize,
    /// Layers of the hypertree, d.
    pub layers: usize,
    /// Height of the tree on each layer, h'.
    pub tree_height: usize,
    /// Number of FORS trees, k.
    pub fors_trees: usize,
    /// Height of a FORS tree, a.
    pub fors_height: usize,
    /// Bits that one WOTS chain signs, lg w.
    pub digit_bits: usize,
    /// Height from which a key keeps the nodes of its top tree. Those below are built to sign.
    pub kept_height: usize,
}

impl Shape {
    /// Hash calls from the secret start of a chain to its public end, w - 1.
    pub const fn steps(&self) -> usize {
        (1 << self.digit_bits) - 1
    }

    /// Digits in the message that a WOTS key signs, len1.
    pub const fn message_digits(&self) -> usize {
        8 * self.n / self.digit_bits
    }

    /// Chains in a WOTS key: one for each digit of the message and of its checksum.
    pub const fn chains(&self) -> usize {
        let largest_checksum = self.message_digits() * self.steps();
        self.message_digits() + largest_checksum.ilog2() as usize / self.digit_bits + 1
    }

    /// Bytes that one FORS tree adds to a signature: a secret and its path.
    pub const fn fors_tree_len(&self) -> usize {
        (1 + self.fors_height) * self.n
    }

    /// Bytes in a FORS signature.
    pub const fn fors_len(&self) -> usize {
        self.fors_trees * self.fors_tree_len()
    }

    /// Bytes that one layer of the hypertree adds to a signature: a one-time signature and a path.
    pub const fn layer_len(&self) -> usize {
        (self.chains() + self.tree_height) * self.n
    }

    /// Bits in each part of a message digest: the leaves of FORS, a tree, and a leaf of that tree.
    pub const fn digest_bits(&self) -> [usize; 3] {
        [
            self.fors_trees * self.fors_height,
            self.tree_height * (self.layers - 1),
            self.tree_height,
        ]
    }

    /// Bytes in a message digest, m.
    pub const fn digest_len(&self) -> usize {
        let [fors, tree, leaf] = self.digest_bits();
        fors.div_ceil(8) + tree.div_ceil(8) + leaf.div_ceil(8)
    }
}

#[derive(PartialEq, Eq, Hash)]
pub struct Definition {
    pub name: &'static str,
    pub family: HashFamily,
    pub shape: Shape,
    pub variant: Variant,
}

/// One of the 36 sets of SPHINCS+ round 3.1, the 12 of FIPS 205 or the 2 limited-use sets.
///
/// Without the feature `std`, only the sets that the build's features name exist.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ParamSet(pub(super) &'static Definition);

impl ParamSet {
    /// `sphincs-shake-128f-simple`.
    #[cfg(any(feature = "all-sets", feature = "sphincs-shake-128f-simple"))]
    pub const DEFAULT: Self = Self::named("sphincs-shake-128f-simple").unwrap();

    /// The set of this name, if the build has it. With `std`, `str::parse` takes other spellings.
    pub const fn named(name: &str) -> Option<Self> {
        let mut i = 0;
        while i < CHOSEN.len() {
            if CHOSEN[i].name.eq_ignore_ascii_case(name) {
                return Some(Self(&CHOSEN[i]));
            }
            i += 1;
        }
        None
    }

    /// The 48 sets whose keys sign without a practical limit, those of round 3.1 first.
    pub fn unlimited() -> impl Iterator<Item = Self> {
        Self::all().filter(|set| !set.is_limited_use())
    }

    /// `slh-dsa-sha2-128-24` and `slh-dsa-shake-128-24`, of NIST's draft SP 800-230. Their
    /// signatures are small and quick to verify, but a key may sign only 2^24 times, and making it
    /// or a signature takes seconds to minutes.
    pub fn limited_use() -> impl Iterator<Item = Self> {
        Self::all().filter(|set| set.is_limited_use())
    }

    /// All 50 sets: [`Self::unlimited`], then [`Self::limited_use`].
    pub fn all() -> impl Iterator<Item = Self> {
        CHOSEN.iter().map(Self)
    }

    /// The name in lower case, such as `sphincs-shake-128f-simple` or `slh-dsa-sha2-256s`.
    #[cfg(feature = "std")]
    pub fn name(self) -> String {
        self.definition().name.into()
    }

    /// The security parameter in bytes: 16, 24 or 32.
    pub const fn n(self) -> usize {
        self.shape().n
    }

    /// Bytes in a public key.
    pub const fn public_key_len(self) -> usize {
        2 * self.n()
    }

    /// Bytes in a signature.
    pub const fn signature_len(self) -> usize {
        let shape = self.shape();
        shape.n + shape.fors_len() + shape.layers * shape.layer_len()
    }

    /// Whether this is one of the 12 sets of FIPS 205.
    pub const fn is_fips205(self) -> bool {
        matches!(self.definition().variant, Variant::Fips205)
    }

    /// Whether this is one of [`Self::limited_use`].
    pub const fn is_limited_use(self) -> bool {
        matches!(self.definition().variant, Variant::LimitedUse)
    }

    /// Whether the set uses the algorithms of FIPS 205 rather than those of round 3.1, as its 12
    /// sets and the limited-use sets do.
    pub const fn is_slh_dsa(self) -> bool {
        self.is_fips205() || self.is_limited_use()
    }

    /// The hash function that the set is built on.
    pub const fn hash_family(self) -> HashFamily {
        self.definition().family
    }

    pub(super) const fn is_robust(self) -> bool {
        matches!(self.definition().variant, Variant::Robust)
    }

    pub(super) const fn shape(self) -> &'static Shape {
        &self.definition().shape
    }

    /// In a build with one set, its numbers are constants.
    #[inline(always)]
    const fn definition(self) -> &'static Definition {
        match CHOSEN {
            [only] => only,
            _ => self.0,
        }
    }
}

impl fmt::Display for ParamSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.definition().name)
    }
}

impl fmt::Debug for ParamSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
