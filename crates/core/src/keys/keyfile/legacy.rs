//! The key file of the 2023 tool, which does not name its set.

use serde::Deserialize;
use zeroize::{Zeroize, ZeroizeOnDrop};

use crate::Result;
use crate::format::parse_json;
use crate::order;
use crate::sphincs::{ParamSet, SecretKey};
use crate::{ensure, error};

#[derive(Deserialize, Zeroize, ZeroizeOnDrop)]
struct Stored {
    pubkey: Vec<u8>,
    prikey: Vec<u8>,
}

/// Finds the one set of round 3.1 under which the seeds give the stored root.
pub(super) fn parse(text: &str) -> Result<SecretKey> {
    let stored: Stored = parse_json(text)?;
    ensure!(
        stored.prikey.len() == 2 * stored.pubkey.len() && stored.prikey.ends_with(&stored.pubkey),
        File,
        "is damaged: its two keys do not match"
    );
    let sets: Vec<_> = ParamSet::unlimited()
        .filter(|set| !set.is_fips205() && set.public_key_len() == stored.pubkey.len())
        .collect();
    // At one key size, the longer the signature, the quicker the root.
    let lengths = Vec::from_iter(sets.iter().map(|set| set.signature_len()));
    order::longest_first(&lengths)
        .into_iter()
        .find_map(|index| SecretKey::from_bytes(sets[index], &stored.prikey).ok())
        .ok_or_else(|| error!(File, "is damaged: its key fits none of the 36 sets of 2023"))
}
