//! The parameter sets: FIPS 205's table 2, which round 3.1 shares, and the limited-use sets of the
//! draft SP 800-230.

use super::tweakable::{Family, Hash};

/// The letters are those of FIPS 205.
#[derive(Clone, Copy)]
pub struct Parameters {
    pub hash: Hash,
    /// The others follow SPHINCS+ round 3.1.
    pub is_fips205: bool,
    pub h: usize,
    pub d: usize,
    pub a: usize,
    pub k: usize,
}

impl Parameters {
    /// For a name such as `slh-dsa-sha2-128s` or `sphincs-haraka-192f-robust`.
    pub fn named(name: &str) -> Option<Self> {
        let (family, size, robust, is_fips205) = match name.split('-').collect::<Vec<_>>()[..] {
            ["sphincs", family, size, "simple"] => (family, size, false, false),
            ["sphincs", family, size, "robust"] => (family, size, true, false),
            ["slh", "dsa", family, size] => (family, size, false, true),
            ["slh", "dsa", family, "128", "24"] => (family, "128-24", false, true),
            _ => return None,
        };
        let (n, h, d, a, k, w) = match size {
            "128s" => (16, 63, 7, 12, 14, 16),
            "128f" => (16, 66, 22, 6, 33, 16),
            "192s" => (24, 63, 7, 14, 17, 16),
            "192f" => (24, 66, 22, 8, 33, 16),
            "256s" => (32, 64, 8, 14, 22, 16),
            "256f" => (32, 68, 17, 9, 35, 16),
            "128-24" => (16, 22, 1, 24, 6, 4),
            _ => return None,
        };
        let family = match family {
            "shake" => Family::Shake,
            "sha2" => Family::Sha2,
            "haraka" if !is_fips205 => Family::Haraka,
            _ => return None,
        };
        let hash = Hash {
            family,
            n,
            robust,
            w,
        };
        Some(Self {
            hash,
            is_fips205,
            h,
            d,
            a,
            k,
        })
    }

    pub fn lg_w(self) -> usize {
        self.hash.w.ilog2() as usize
    }

    /// Equation 5.2.
    pub fn len1(self) -> usize {
        (8 * self.hash.n).div_ceil(self.lg_w())
    }

    /// Equation 5.3.
    pub fn len2(self) -> usize {
        (self.len1() as u64 * (self.hash.w - 1)).ilog(self.hash.w) as usize + 1
    }

    /// Equation 5.4, where it is `len`.
    pub fn chains(self) -> usize {
        self.len1() + self.len2()
    }

    pub fn signature_size(self) -> usize {
        (1 + self.k * (1 + self.a) + self.h + self.d * self.chains()) * self.hash.n
    }
}
