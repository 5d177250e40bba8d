//! The parameter sets of this build, and the room that the largest of them needs.

use super::params::{Definition, HashFamily::*, Shape, Variant::*};

/// SP 800-230 (draft), table 1.
const SHAPE_128_24: Shape = Shape {
    label: "128-24",
    n: 16,
    layers: 1,
    tree_height: 22,
    fors_trees: 6,
    fors_height: 24,
    digit_bits: 2,
    kept_height: 11,
};

// FIPS 205, table 2: n, d, h', k and a.
const SHAPE_128S: Shape = standard("128s", [16, 7, 9, 14, 12]);
const SHAPE_128F: Shape = standard("128f", [16, 22, 3, 33, 6]);
const SHAPE_192S: Shape = standard("192s", [24, 7, 9, 17, 14]);
const SHAPE_192F: Shape = standard("192f", [24, 22, 3, 33, 8]);
const SHAPE_256S: Shape = standard("256s", [32, 8, 8, 22, 14]);
const SHAPE_256F: Shape = standard("256f", [32, 17, 4, 35, 9]);

const fn standard(label: &'static str, numbers: [usize; 5]) -> Shape {
    let [n, layers, tree_height, fors_trees, fors_height] = numbers;
    Shape {
        label,
        n,
        layers,
        tree_height,
        fors_trees,
        fors_height,
        digit_bits: 4,
        kept_height: 0,
    }
}

/// A set is in the build if the feature of its name is on.
macro_rules! chosen {
    ($($name:literal: $family:ident, $shape:ident, $variant:ident;)*) => {
        &[$(
            #[cfg(any(feature = "all-sets", feature = $name))]
            Definition { name: $name, family: $family, shape: $shape, variant: $variant }
        ),*]
    };
}

pub const CHOSEN: &[Definition] = chosen! {
    "sphincs-shake-128s-simple": Shake, SHAPE_128S, Simple;
    "sphincs-shake-128s-robust": Shake, SHAPE_128S, Robust;
    "sphincs-shake-128f-simple": Shake, SHAPE_128F, Simple;
    "sphincs-shake-128f-robust": Shake, SHAPE_128F, Robust;
    "sphincs-shake-192s-simple": Shake, SHAPE_192S, Simple;
    "sphincs-shake-192s-robust": Shake, SHAPE_192S, Robust;
    "sphincs-shake-192f-simple": Shake, SHAPE_192F, Simple;
    "sphincs-shake-192f-robust": Shake, SHAPE_192F, Robust;
    "sphincs-shake-256s-simple": Shake, SHAPE_256S, Simple;
    "sphincs-shake-256s-robust": Shake, SHAPE_256S, Robust;
    "sphincs-shake-256f-simple": Shake, SHAPE_256F, Simple;
    "sphincs-shake-256f-robust": Shake, SHAPE_256F, Robust;
    "sphincs-sha2-128s-simple": Sha2, SHAPE_128S, Simple;
    "sphincs-sha2-128s-robust": Sha2, SHAPE_128S, Robust;
    "sphincs-sha2-128f-simple": Sha2, SHAPE_128F, Simple;
    "sphincs-sha2-128f-robust": Sha2, SHAPE_128F, Robust;
    "sphincs-sha2-192s-simple": Sha2, SHAPE_192S, Simple;
    "sphincs-sha2-192s-robust": Sha2, SHAPE_192S, Robust;
    "sphincs-sha2-192f-simple": Sha2, SHAPE_192F, Simple;
    "sphincs-sha2-192f-robust": Sha2, SHAPE_192F, Robust;
    "sphincs-sha2-256s-simple": Sha2, SHAPE_256S, Simple;
    "sphincs-sha2-256s-robust": Sha2, SHAPE_256S, Robust;
    "sphincs-sha2-256f-simple": Sha2, SHAPE_256F, Simple;
    "sphincs-sha2-256f-robust": Sha2, SHAPE_256F, Robust;
    "sphincs-haraka-128s-simple": Haraka, SHAPE_128S, Simple;
    "sphincs-haraka-128s-robust": Haraka, SHAPE_128S, Robust;
    "sphincs-haraka-128f-simple": Haraka, SHAPE_128F, Simple;
    "sphincs-haraka-128f-robust": Haraka, SHAPE_128F, Robust;
    "sphincs-haraka-192s-simple": Haraka, SHAPE_192S, Simple;
    "sphincs-haraka-192s-robust": Haraka, SHAPE_192S, Robust;
    "sphincs-haraka-192f-simple": Haraka, SHAPE_192F, Simple;
    "sphincs-haraka-192f-robust": Haraka, SHAPE_192F, Robust;
    "sphincs-haraka-256s-simple": Haraka, SHAPE_256S, Simple;
    "sphincs-haraka-256s-robust": Haraka, SHAPE_256S, Robust;
    "sphincs-haraka-256f-simple": Haraka, SHAPE_256F, Simple;
    "sphincs-haraka-256f-robust": Haraka, SHAPE_256F, Robust;
    "slh-dsa-sha2-128s": Sha2, SHAPE_128S, Fips205;
    "slh-dsa-sha2-128f": Sha2, SHAPE_128F, Fips205;
    "slh-dsa-sha2-192s": Sha2, SHAPE_192S, Fips205;
    "slh-dsa-sha2-192f": Sha2, SHAPE_192F, Fips205;
    "slh-dsa-sha2-256s": Sha2, SHAPE_256S, Fips205;
    "slh-dsa-sha2-256f": Sha2, SHAPE_256F, Fips205;
    "slh-dsa-shake-128s": Shake, SHAPE_128S, Fips205;
    "slh-dsa-shake-128f": Shake, SHAPE_128F, Fips205;
    "slh-dsa-shake-192s": Shake, SHAPE_192S, Fips205;
    "slh-dsa-shake-192f": Shake, SHAPE_192F, Fips205;
    "slh-dsa-shake-256s": Shake, SHAPE_256S, Fips205;
    "slh-dsa-shake-256f": Shake, SHAPE_256F, Fips205;
    "slh-dsa-sha2-128-24": Sha2, SHAPE_128_24, LimitedUse;
    "slh-dsa-shake-128-24": Shake, SHAPE_128_24, LimitedUse;
};

const _: () = assert!(
    !CHOSEN.is_empty(),
    "without the feature `std`, turn on a feature for each set, such as `slh-dsa-sha2-128s`"
);

/// The greatest value that an expression has for any chosen set.
macro_rules! largest {
    (|$set:ident| $value:expr) => {{
        let (mut largest, mut i) = (0, 0);
        while i < CHOSEN.len() {
            let $set = &CHOSEN[i];
            if $value > largest {
                largest = $value;
            }
            i += 1;
        }
        largest
    }};
}

pub const MAX_N: usize = largest!(|set| set.shape.n);
pub const MAX_CHAINS: usize = largest!(|set| set.shape.chains());
pub const MAX_DIGEST_LEN: usize = largest!(|set| set.shape.digest_len());
pub const MAX_FORS_TREES: usize = largest!(|set| set.shape.fors_trees);
pub const MAX_FORS_HEIGHT: usize = largest!(|set| set.shape.fors_height);
pub const MAX_TREE_HEIGHT: usize = largest!(|set| set.shape.tree_height);
pub const MAX_FORS_TREE_LEN: usize = largest!(|set| set.shape.fors_tree_len());
pub const MAX_LAYER_LEN: usize = largest!(|set| set.shape.layer_len());

pub const ANY_ROBUST: bool = largest!(|set| matches!(set.variant, Robust) as usize) > 0;
pub const ANY_SHA512: bool =
    largest!(|set| (matches!(set.family, Sha2) && set.shape.n > 16) as usize) > 0;
