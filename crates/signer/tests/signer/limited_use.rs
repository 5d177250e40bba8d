//! The limited-use sets at full size, as far as that is quick.

use std::ops::ControlFlow;

use ckb_sphincs_signer::{Error, ParamSet, SecretKey, ThrowawayKey, Watcher};

use crate::{seeded_bytes, seeded_key};

#[test]
fn the_two_sets_follow_the_48() {
    let names = Vec::from_iter(ParamSet::all().skip(48).map(ParamSet::name));
    assert_eq!(names, ["slh-dsa-sha2-128-24", "slh-dsa-shake-128-24"]);
    assert_eq!(ParamSet::all().filter(|set| set.is_slh_dsa()).count(), 14);
    assert!(!ParamSet::unlimited().any(ParamSet::is_limited_use));
    for set in ParamSet::limited_use() {
        assert!(set.is_limited_use() && !set.is_fips205());
        assert_eq!((set.public_key_len(), set.signature_len()), (32, 3856));
        assert_eq!(set.name().to_uppercase().replace('-', "_").parse(), Ok(set));
        assert_eq!(set.name()["slh-dsa-".len()..].parse(), Ok(set));
    }
    for name in ["sphincs-sha2-128-24", "haraka-128-24", "slh-dsa-sha2-128"] {
        assert_eq!(name.parse::<ParamSet>(), Err(Error::UnknownSet));
    }
}

#[test]
fn a_throwaway_signature_verifies_and_no_changed_one_does() {
    for (seed, set) in (0..).zip(ParamSet::limited_use()) {
        let key = ThrowawayKey::from_seed(set, &seeded_bytes(seed, 48)).unwrap();
        let (public, signature) = (key.public_key(), key.sign_deterministic(b"one").unwrap());
        assert_eq!(public.verify(b"one", &signature), Ok(()));
        assert_eq!(
            public.verify(b"two", &signature),
            Err(Error::InvalidSignature)
        );
        assert!(key.sign_deterministic(b"one").unwrap() == signature);
        assert!(key.sign(b"one").unwrap() != signature);
        for at in (0..signature.len()).step_by(16) {
            let mut changed = signature.clone();
            changed[at] ^= 1;
            assert_eq!(
                public.verify(b"one", &changed),
                Err(Error::InvalidSignature)
            );
        }
        assert!(ThrowawayKey::from_seed(set, &[0; 47]).is_err());
        assert!(key.sign_with_randomness(b"", &[0; 15]).is_err());
        assert_ne!(ThrowawayKey::generate(set).unwrap().public_key(), public);
        assert_eq!(
            format!("{key:?}"),
            format!("ThrowawayKey {{ public: {public:?}, .. }}")
        );
    }
}

#[test]
fn a_throwaway_key_of_another_set_is_the_ordinary_key() {
    let key = seeded_key(ParamSet::DEFAULT, 0);
    let throwaway = ThrowawayKey::from_seed(key.set(), &seeded_bytes(0, 48)).unwrap();
    assert_eq!(throwaway.public_key(), key.public_key());
    assert!(throwaway.sign_deterministic(b"") == key.sign_deterministic(b""));
}

#[test]
fn only_limited_use_keys_are_watched_or_store_a_tree() {
    let impatient = Watcher::new(|progress| match progress.done {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    });
    for set in ParamSet::limited_use() {
        let stopped = SecretKey::generate_watched(set, &impatient);
        assert_eq!(stopped.unwrap_err(), Error::Interrupted);
    }
    let key = SecretKey::generate_watched(ParamSet::DEFAULT, &impatient).unwrap();
    assert!(key.sign(b"").is_ok() && key.stored_tree().is_none());
    assert!(SecretKey::from_stored(key.set(), &key.to_bytes(), Some(b"?"), &impatient).is_ok());
}
