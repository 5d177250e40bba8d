//! What the keys accept and refuse.

use std::collections::HashSet;

use ckb_sphincs_signer::{Error, ParamSet, PublicKey, SecretKey};

use crate::{seeded_bytes, seeded_key};

fn flipped(bytes: &[u8], at: usize) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[at] ^= 1 << (at % 8);
    bytes
}

fn is_length_error<T>(result: Result<T, Error>) -> bool {
    matches!(result, Err(Error::Length { .. }))
}

#[test]
fn sets_have_their_names_and_sizes() {
    let sizes = [
        ("128s", 32, 7856),
        ("128f", 32, 17088),
        ("192s", 48, 16224),
        ("192f", 48, 35664),
        ("256s", 64, 29792),
        ("256f", 64, 49856),
    ];
    let names: HashSet<_> = ParamSet::unlimited().map(ParamSet::name).collect();
    assert_eq!((names.len(), ParamSet::unlimited().count()), (48, 48));
    assert_eq!(ParamSet::all().filter(|set| set.is_fips205()).count(), 12);
    assert_eq!(ParamSet::DEFAULT.name(), "sphincs-shake-128f-simple");
    for set in ParamSet::unlimited() {
        let name = set.name();
        assert_eq!(format!(" {}\r\n", name.to_uppercase()).parse(), Ok(set));
        let size = sizes.iter().find(|size| name.contains(size.0)).unwrap();
        assert_eq!(
            (set.public_key_len(), set.signature_len()),
            (size.1, size.2)
        );
    }
}

#[test]
fn every_set_accepts_its_signature_and_rejects_any_change() {
    for (seed, set) in (0..).zip(ParamSet::unlimited()) {
        let key = seeded_key(set, seed);
        let public = key.public_key();
        let message = seeded_bytes(seed + 100, 32);
        let signature = key.sign_deterministic(&message).unwrap();
        assert_eq!(public.verify(&message, &signature), Ok(()), "{set}");
        assert_eq!(
            public.verify_internal(&message, &signature).is_ok(),
            !set.is_fips205()
        );

        let invalid = Err(Error::InvalidSignature);
        let last = signature.len() - 1;
        for at in (0..last)
            .step_by(last / 12)
            .chain([set.n() - 1, set.n(), last])
        {
            assert_eq!(
                public.verify(&message, &flipped(&signature, at)),
                invalid,
                "{set} at {at}"
            );
        }
        for other in [&flipped(&message, 31), &message[..31], &[]] {
            assert_eq!(public.verify(other, &signature), invalid, "{set}");
        }
        for at in [0, set.n() - 1, set.n(), 2 * set.n() - 1] {
            let other = PublicKey::from_bytes(set, &flipped(public.as_bytes(), at)).unwrap();
            assert_eq!(other.verify(&message, &signature), invalid, "{set} at {at}");
        }
        let siblings =
            ParamSet::unlimited().filter(|other| other.signature_len() == set.signature_len());
        for sibling in siblings.filter(|&other| other != set) {
            let other = PublicKey::from_bytes(sibling, public.as_bytes()).unwrap();
            assert_eq!(
                other.verify(&message, &signature),
                invalid,
                "{set} as {sibling}"
            );
        }
        for wrong in [
            &[],
            &signature[..last],
            &[&signature[..], &[0]].concat()[..],
        ] {
            assert!(is_length_error(public.verify(&message, wrong)), "{set}");
            assert!(
                is_length_error(public.verify_internal(&message, wrong)),
                "{set}"
            );
        }
    }
}

#[test]
fn keys_seeds_and_randomness_of_the_wrong_length_are_refused() {
    let wrong = |len: usize| [0, len - 1, len + 1].map(|len| vec![0; len]);
    for set in ParamSet::unlimited() {
        let n = set.n();
        assert!(
            wrong(2 * n)
                .iter()
                .all(|bytes| is_length_error(PublicKey::from_bytes(set, bytes)))
        );
        assert!(
            wrong(3 * n)
                .iter()
                .all(|bytes| is_length_error(SecretKey::from_seed(set, bytes)))
        );
        assert!(
            wrong(4 * n)
                .iter()
                .all(|bytes| is_length_error(SecretKey::from_bytes(set, bytes)))
        );
    }
    let key = seeded_key(ParamSet::DEFAULT, 0);
    assert!(
        wrong(16)
            .iter()
            .all(|bytes| is_length_error(key.sign_with_randomness(b"", bytes)))
    );
}

#[test]
fn a_secret_key_loads_only_whole_and_under_its_own_set() {
    let set = ParamSet::DEFAULT;
    let bytes = seeded_key(set, 0).to_bytes();
    assert_eq!(
        SecretKey::from_bytes(set, &bytes).unwrap().to_bytes(),
        bytes
    );
    for at in [0, 32, 63] {
        let error = SecretKey::from_bytes(set, &flipped(&bytes, at)).unwrap_err();
        assert_eq!(error, Error::KeyMismatch(set));
    }
    let robust = "sphincs-shake-128f-robust".parse().unwrap();
    assert_eq!(
        SecretKey::from_bytes(robust, &bytes).unwrap_err(),
        Error::KeyMismatch(robust)
    );
}

#[test]
fn keys_and_signatures_are_random_unless_asked_otherwise() {
    let [key, other] = [(); 2].map(|()| SecretKey::generate(ParamSet::DEFAULT).unwrap());
    for (ours, theirs) in key.to_bytes().chunks(16).zip(other.to_bytes().chunks(16)) {
        assert_ne!(ours, theirs);
    }
    let [first, second] = [(); 2].map(|()| key.sign(b"message").unwrap());
    assert!(first != second);
    assert_eq!(key.public_key().verify(b"message", &second), Ok(()));
    let pk_seed = &key.public_key().as_bytes()[..16];
    assert!(
        key.sign_deterministic(b"").unwrap() == key.sign_with_randomness(b"", pk_seed).unwrap()
    );
}

#[test]
fn threads_can_share_a_key() {
    let key = seeded_key(ParamSet::DEFAULT, 0);
    let sign = || key.sign_deterministic(b"message").unwrap();
    std::thread::scope(|scope| {
        let other = scope.spawn(sign);
        assert!(sign() == other.join().unwrap());
    });
}

#[test]
fn debug_shows_only_the_public_key() {
    let key = seeded_key(ParamSet::DEFAULT, 0);
    assert_eq!(
        format!("{key:?}"),
        format!("SecretKey {{ public: {:?}, .. }}", key.public_key())
    );
}
