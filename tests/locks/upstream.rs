//! The Rust signer against upstream's host build, byte for byte.

use ckb_sphincs_signer::{ParamSet, SecretKey};
use ckb_sphincs_tests::artifacts::read_built;
use ckb_sphincs_tests::{host, seeded_bytes};

/// Answers `layer-tool sign` with the Rust signer.
fn sign(set: ParamSet, input: &[u8]) -> Vec<u8> {
    let (seed, rest) = input.split_at(3 * set.n());
    let (message, randomness) = rest.split_at(32);
    let key = SecretKey::from_seed(set, seed).unwrap();
    let signature = match randomness {
        [] => key.sign_deterministic(message),
        _ => key.sign_with_randomness(message, randomness),
    };
    [message, key.public_key().as_bytes(), &signature.unwrap()].concat()
}

#[test]
fn keys_and_hedged_signatures_are_the_same_on_every_set() {
    for set in ParamSet::unlimited() {
        let input = read_built(format!("host/{set}/signed.in"));
        assert_eq!(input.len(), 4 * set.n() + 32);
        let expected = read_built(format!("host/{set}/signed.out"));
        assert!(sign(set, &input) == expected, "{set}");
    }
}

#[test]
fn secret_keys_and_deterministic_signatures_are_the_same() {
    for set in ParamSet::all().filter(|set| set.name().contains("128f")) {
        let input = seeded_bytes(2, 3 * set.n() + 32);
        assert!(
            sign(set, &input) == host::layer_tool(set, &["sign"], &input),
            "{set}"
        );

        let seed = &input[..3 * set.n()];
        let key = SecretKey::from_seed(set, seed).unwrap();
        assert_eq!(*key.to_bytes(), host::layer_tool(set, &["keygen"], seed));
    }
}
