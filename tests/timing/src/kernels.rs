//! Holding the signer to one choice of kernels.

use ckb_sphincs_signer::{HashFamily, HashFamily::*};

pub struct Choice {
    pub families: &'static [HashFamily],
    pub is_present: bool,
    /// The signer takes the fastest kernel, so the features that start with these must be hidden.
    hidden: &'static [&'static str],
}

impl Choice {
    pub fn named(name: &str) -> Self {
        use std::is_x86_feature_detected as has;
        let vaes = has!("aes") && has!("vaes");
        let (families, is_present, hidden): (&[_], _, &[_]) = match name {
            "portable" | "one-lane" => (&[Shake, Sha2, Haraka], true, &[""]),
            "avx2" => (&[Shake, Sha2], has!("avx2"), &["sha", "avx512"]),
            "aes-ni" => (&[Haraka], has!("aes"), &["vaes", "avx512"]),
            "sha-ni" => (&[Sha2], has!("sha"), &["avx512"]),
            "vaes-256" => (&[Haraka], vaes && has!("avx2"), &["avx512"]),
            "avx-512" => (&[Shake, Sha2], has!("avx512f"), &[]),
            "vaes-512" => (&[Haraka], vaes && has!("avx512f"), &[]),
            _ => panic!("no kernels are called {name}"),
        };
        let is_this_build = (name == "one-lane") != cfg!(feature = "host");
        assert!(is_this_build, "{name} is in the other build");
        Self {
            families,
            is_present,
            hidden,
        }
    }

    pub fn select(&self) {
        let _hidden = Vec::from_iter(self.hidden.iter().map(|start| start.to_string()));
        #[cfg(feature = "host")]
        ckb_sphincs_signer::bench::switch_off(_hidden);
    }
}
