//! The parameter sets: their names and their numbers.

use std::fmt;

/// The hash function that a parameter set is built on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HashFamily {
    Shake,
    Sha2,
    Haraka,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variant {
    Simple,
    Robust,
    Fips205,
    LimitedUse,
}

/// The numbers of a set, which all hash families share (FIPS 205, table 2).
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Shape {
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

/// SP 800-230 (draft), table 1.
const LIMITED_USE: &Shape = &Shape {
    label: "128-24",
    n: 16,
    layers: 1,
    tree_height: 22,
    fors_trees: 6,
    fors_height: 24,
    digit_bits: 2,
    kept_height: 11,
};

/// What the sets of FIPS 205 and round 3.1 have in common.
const STANDARD: Shape = Shape {
    digit_bits: 4,
    kept_height: 0,
    ..*LIMITED_USE
};

#[rustfmt::skip]
const SHAPES: &[Shape; 6] = &[
    Shape { label: "128s", n: 16, layers: 7,  tree_height: 9, fors_trees: 14, fors_height: 12, ..STANDARD },
    Shape { label: "128f", n: 16, layers: 22, tree_height: 3, fors_trees: 33, fors_height: 6, ..STANDARD },
    Shape { label: "192s", n: 24, layers: 7,  tree_height: 9, fors_trees: 17, fors_height: 14, ..STANDARD },
    Shape { label: "192f", n: 24, layers: 22, tree_height: 3, fors_trees: 33, fors_height: 8, ..STANDARD },
    Shape { label: "256s", n: 32, layers: 8,  tree_height: 8, fors_trees: 22, fors_height: 14, ..STANDARD },
    Shape { label: "256f", n: 32, layers: 17, tree_height: 4, fors_trees: 35, fors_height: 9, ..STANDARD },
];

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

    /// Hash values in a FORS signature.
    pub const fn fors_nodes(&self) -> usize {
        self.fors_trees * (1 + self.fors_height)
    }

    /// Hash values in the signature of one hypertree layer.
    pub const fn layer_nodes(&self) -> usize {
        self.chains() + self.tree_height
    }
}

/// One of the 36 sets of SPHINCS+ round 3.1, the 12 of FIPS 205 or the 2 limited-use sets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ParamSet {
    family: HashFamily,
    shape: &'static Shape,
    variant: Variant,
}

impl ParamSet {
    /// `sphincs-shake-128f-simple`.
    pub const DEFAULT: Self = Self {
        family: HashFamily::Shake,
        shape: &SHAPES[1],
        variant: Variant::Simple,
    };

    /// The 48 sets whose keys sign without a practical limit, those of round 3.1 first.
    pub fn unlimited() -> impl Iterator<Item = Self> {
        use {HashFamily::*, Variant::*};
        let groups: [(HashFamily, &[Variant]); 5] = [
            (Shake, &[Simple, Robust]),
            (Sha2, &[Simple, Robust]),
            (Haraka, &[Simple, Robust]),
            (Sha2, &[Fips205]),
            (Shake, &[Fips205]),
        ];
        groups.into_iter().flat_map(|(family, variants)| {
            SHAPES.iter().flat_map(move |shape| {
                variants.iter().map(move |&variant| Self {
                    family,
                    shape,
                    variant,
                })
            })
        })
    }

    /// `slh-dsa-sha2-128-24` and `slh-dsa-shake-128-24`, of NIST's draft SP 800-230. Their
    /// signatures are small and quick to verify, but a key may sign only 2^24 times, and making it
    /// or a signature takes seconds to minutes.
    pub fn limited_use() -> impl Iterator<Item = Self> {
        [HashFamily::Sha2, HashFamily::Shake]
            .into_iter()
            .map(|family| Self::limited(family, LIMITED_USE))
    }

    /// All 50 sets: [`Self::unlimited`], then [`Self::limited_use`].
    pub fn all() -> impl Iterator<Item = Self> {
        Self::unlimited().chain(Self::limited_use())
    }

    pub(super) const fn limited(family: HashFamily, shape: &'static Shape) -> Self {
        Self {
            family,
            shape,
            variant: Variant::LimitedUse,
        }
    }

    /// The name in lower case, such as `sphincs-shake-128f-simple` or `slh-dsa-sha2-256s`.
    pub fn name(self) -> String {
        let family = match self.family {
            HashFamily::Shake => "shake",
            HashFamily::Sha2 => "sha2",
            HashFamily::Haraka => "haraka",
        };
        let size = self.shape.label;
        match self.variant {
            Variant::Simple => format!("sphincs-{family}-{size}-simple"),
            Variant::Robust => format!("sphincs-{family}-{size}-robust"),
            Variant::Fips205 | Variant::LimitedUse => format!("slh-dsa-{family}-{size}"),
        }
    }

    /// The security parameter in bytes: 16, 24 or 32.
    pub const fn n(self) -> usize {
        self.shape.n
    }

    /// Bytes in a public key.
    pub const fn public_key_len(self) -> usize {
        2 * self.n()
    }

    /// Bytes in a signature.
    pub const fn signature_len(self) -> usize {
        let shape = self.shape;
        (1 + shape.fors_nodes() + shape.layers * shape.layer_nodes()) * shape.n
    }

    /// Whether this is one of the 12 sets of FIPS 205.
    pub const fn is_fips205(self) -> bool {
        matches!(self.variant, Variant::Fips205)
    }

    /// Whether this is one of [`Self::limited_use`].
    pub const fn is_limited_use(self) -> bool {
        matches!(self.variant, Variant::LimitedUse)
    }

    /// Whether the set uses the algorithms of FIPS 205 rather than those of round 3.1, as its 12
    /// sets and the limited-use sets do.
    pub const fn is_slh_dsa(self) -> bool {
        self.is_fips205() || self.is_limited_use()
    }

    /// The hash function that the set is built on.
    pub const fn hash_family(self) -> HashFamily {
        self.family
    }

    pub(super) const fn is_robust(self) -> bool {
        matches!(self.variant, Variant::Robust)
    }

    pub(super) const fn shape(self) -> &'static Shape {
        self.shape
    }
}

impl fmt::Display for ParamSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name())
    }
}

impl fmt::Debug for ParamSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
