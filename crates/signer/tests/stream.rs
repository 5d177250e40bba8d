//! `stream` through its public interface. It runs with `std`, and with one lane without it.

use std::ops::ControlFlow::{Break, Continue};

use ckb_sphincs_signer::{Error, ParamSet, stream};
use sha2::{Digest, Sha256};

const MESSAGE: &[u8] = b"message";
const FAST: ParamSet = ParamSet::named("slh-dsa-sha2-128f").unwrap();

/// A secret key, and the `top_len` bytes that making it filled.
fn make_key(set: ParamSet, top_len: usize) -> (Vec<u8>, Vec<u8>) {
    let n = set.n();
    let seed = Vec::from_iter(0..3 * n as u8);
    let (mut public, mut top) = (vec![0; 2 * n], vec![0; top_len]);
    stream::make_key(set, &seed, &mut public, &mut top).unwrap();
    ([&seed[..2 * n], &public].concat(), top)
}

/// The pieces of the signature that has PK.seed as its randomness.
fn sign(set: ParamSet, key: &[u8], top: &[u8]) -> (Vec<Vec<u8>>, Result<(), Error>) {
    let (mut pieces, pk_seed) = (Vec::new(), &key[2 * set.n()..3 * set.n()]);
    let result = stream::sign(set, key, top, MESSAGE, pk_seed, &mut |piece| {
        pieces.push(piece.to_vec());
        Continue(())
    });
    (pieces, result)
}

fn verify(set: ParamSet, key: &[u8], message: &[u8], mut signature: &[u8]) -> Result<(), Error> {
    stream::verify(set, &key[2 * set.n()..], message, &mut |piece| {
        let Some(bytes) = signature.split_off(..piece.len()) else {
            return Break(());
        };
        piece.copy_from_slice(bytes);
        Continue(())
    })?;
    assert!(signature.is_empty());
    Ok(())
}

/// Every family and variant at each n, and one tall tree.
fn sample() -> impl Iterator<Item = ParamSet> {
    let is_fast = |set: &ParamSet| {
        ["128f", "192f", "256f"]
            .iter()
            .any(|size| set.to_string().contains(size))
    };
    ParamSet::all()
        .filter(is_fast)
        .chain(ParamSet::named("slh-dsa-sha2-128s"))
}

#[test]
fn every_family_and_size_verifies_its_signature_and_no_other() {
    let mut all = Sha256::new();
    for set in sample() {
        let (key, top) = make_key(set, stream::top_len(set));
        let (pieces, result) = sign(set, &key, &top);
        let mut signature = pieces.concat();
        assert_eq!((result, signature.len()), (Ok(()), set.signature_len()));
        assert_eq!(verify(set, &key, MESSAGE, &signature), Ok(()), "{set}");

        #[cfg(feature = "std")]
        {
            let whole = ckb_sphincs_signer::SecretKey::from_bytes(set, &key).unwrap();
            assert!(
                signature == whole.sign_deterministic(MESSAGE).unwrap(),
                "{set}"
            );
        }

        all.update([&key[..], &signature].concat());

        let invalid = Err(Error::InvalidSignature);
        assert_eq!(verify(set, &key, b"other", &signature), invalid, "{set}");
        *signature.last_mut().unwrap() ^= 1;
        assert_eq!(verify(set, &key, MESSAGE, &signature), invalid, "{set}");
    }
    // This ties the build without `std` to the one that has just compared them with `SecretKey`.
    assert_eq!(
        hex::encode(all.finalize()),
        "d594755bc84dc84640813193e5ef3368dc821ec6a3e9d2eafd38ddbadb8eff09"
    );
}

#[test]
fn keys_and_signatures_equal_those_of_the_fips205_crate() {
    use fips205::traits::{SerDes, Signer};
    macro_rules! compare {
        ($name:literal, $module:ident) => {
            let set = ParamSet::named($name).unwrap();
            let (key, _) = make_key(set, 0);
            // It refuses a key whose seeds do not give its root.
            let theirs =
                fips205::$module::PrivateKey::try_from_bytes(key[..].try_into().unwrap()).unwrap();
            let signature = theirs.try_sign(MESSAGE, &[], false).unwrap();
            assert!(sign(set, &key, &[]).0.concat() == signature, "{set}");
        };
    }
    compare!("slh-dsa-shake-128f", slh_dsa_shake_128f);
    compare!("slh-dsa-sha2-192f", slh_dsa_sha2_192f);
}

#[test]
fn the_pieces_are_the_randomizer_each_fors_tree_and_each_layer() {
    let (key, top) = make_key(FAST, 0);
    let lengths = Vec::from_iter(sign(FAST, &key, &top).0.iter().map(Vec::len));
    assert_eq!(lengths, [&[16][..], &[7 * 16; 33], &[38 * 16; 22]].concat());
}

#[test]
fn a_lent_buffer_of_any_size_or_state_gives_the_same_signature() {
    let (key, _) = make_key(FAST, 0);
    let expected = sign(FAST, &key, &[]);
    assert_eq!(stream::top_len(FAST), 128);
    for len in [1, 16, 31, 32, 63, 64, 127, 128, 129, 1000] {
        let (same, mut top) = make_key(FAST, len);
        assert_eq!(same, key);
        assert_eq!(top.iter().any(|&byte| byte != 0), len >= 32);
        assert!(sign(FAST, &key, &top) == expected, "{len} bytes");
        assert!(
            sign(FAST, &key, &top[..len / 2]) == expected,
            "half of {len} bytes"
        );
        top[0] ^= 1;
        assert!(sign(FAST, &key, &top) == expected, "{len} damaged bytes");
    }
}

#[test]
fn a_damaged_key_never_gives_its_last_piece() {
    let (key, top) = make_key(FAST, 128);
    for at in [0, 32, 63] {
        let mut damaged = key.clone();
        damaged[at] ^= 1;
        let (pieces, result) = sign(FAST, &damaged, &top);
        assert_eq!((pieces.len(), result), (1 + 33 + 21, Err(Error::Fault)));
    }
}

#[test]
fn the_caller_can_stop_at_any_piece() {
    let (key, top) = make_key(FAST, 128);
    for last in [1, 2, 35] {
        let mut count = 0;
        let result = stream::sign(FAST, &key, &top, MESSAGE, &[0; 16], &mut |_| {
            count += 1;
            if count == last {
                Break(())
            } else {
                Continue(())
            }
        });
        assert_eq!((count, result), (last, Err(Error::Interrupted)));
    }
    let signature = sign(FAST, &key, &top).0.concat();
    for len in [0, 100, signature.len() - 1] {
        assert_eq!(
            verify(FAST, &key, MESSAGE, &signature[..len]),
            Err(Error::Interrupted)
        );
    }
}

#[test]
fn inputs_of_the_wrong_length_are_refused() {
    let results = [
        stream::make_key(FAST, &[0; 47], &mut [0; 32], &mut []),
        stream::make_key(FAST, &[0; 48], &mut [0; 33], &mut []),
        stream::sign(
            FAST,
            &[0; 48],
            &[],
            MESSAGE,
            &[0; 16],
            &mut |_| Continue(()),
        ),
        stream::sign(FAST, &[0; 64], &[], MESSAGE, &[], &mut |_| Continue(())),
        stream::verify(FAST, &[0; 31], MESSAGE, &mut |_| Continue(())),
    ];
    for result in results {
        assert!(matches!(result, Err(Error::Length { .. })), "{result:?}");
    }
    assert_eq!(ParamSet::named("slh-dsa-sha2-128"), None);
}
