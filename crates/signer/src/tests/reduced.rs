//! The limited-use sets at heights that take milliseconds.

use std::{
    ops::ControlFlow,
    sync::{Arc, Mutex},
};

use sha2::{Digest, Sha256};

use crate::{
    Error, HashFamily, ParamSet, Progress, SecretKey, Watcher, Work,
    params::{Definition, Shape, Variant},
    stream,
};

/// A FORS tree is still taller than what one task builds.
const SHAPE: Shape = Shape {
    label: "reduced",
    n: 16,
    layers: 1,
    tree_height: 9,
    fors_trees: 2,
    fors_height: 17,
    digit_bits: 2,
    kept_height: 5,
};
const SHA2: ParamSet = ParamSet(&reduced(HashFamily::Sha2));
const SHAKE: ParamSet = ParamSet(&reduced(HashFamily::Shake));

const fn reduced(family: HashFamily) -> Definition {
    Definition {
        name: "reduced",
        family,
        shape: SHAPE,
        variant: Variant::LimitedUse,
    }
}

fn key(set: ParamSet, watcher: &Watcher) -> Result<SecretKey, Error> {
    SecretKey::from_seed_watched(set, &Vec::from_iter(0..48), watcher)
}

/// A watcher that stops the work at its call number `stop`, and all that it was told.
fn recorder(stop: usize) -> (Watcher, Arc<Mutex<Vec<Progress>>>) {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let watcher = Watcher::new(move |progress| {
        let mut log = log.lock().unwrap();
        log.push(progress);
        match log.len() == stop {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    });
    (watcher, seen)
}

/// The digests are of the public key and the signature that PyCryptodome 4.8.0's `_fips205` gives
/// for `Params(sha2, 16, 9, 1, 9, 17, 2, 2, 7)`.
#[test]
fn keys_and_signatures_equal_those_of_pycryptodome() {
    let digests = [
        "62a1a9d5dd7102549e42f863bc65fce4c959337e1773a9ac241141f733820514",
        "6a243969a56c2fbc73e23f41b148637159bf5b29512bf4dd96a527202f960169",
    ];
    for (set, expected) in [SHA2, SHAKE].into_iter().zip(digests) {
        let key = key(set, &Watcher::default()).unwrap();
        let signature = key.sign_deterministic(b"message").unwrap();
        let digest = Sha256::digest([key.public_key().as_bytes(), &signature].concat());
        assert_eq!(hex::encode(digest), expected, "{set}");
    }
}

#[test]
fn a_stream_takes_the_stored_tree_and_gives_the_same_signature() {
    let key = key(SHA2, &Watcher::default()).unwrap();
    let (bytes, tree) = (key.to_bytes(), key.stored_tree().unwrap());
    let (mut public, mut top) = ([0; 32], vec![0; tree.len()]);
    stream::make_key(SHA2, &bytes[..48], &mut public, &mut top).unwrap();
    assert_eq!((&public[..], &top), (&bytes[32..], &tree));
    let mut signature = Vec::new();
    let mut write = |piece: &[u8]| {
        signature.extend_from_slice(piece);
        ControlFlow::Continue(())
    };
    stream::sign(SHA2, &bytes, &top, b"", &public[..16], &mut write).unwrap();
    assert!(signature == key.sign_deterministic(b"").unwrap());
}

#[test]
fn a_whole_tree_is_used_and_any_other_is_rebuilt() {
    let made = key(SHA2, &Watcher::default()).unwrap();
    let (bytes, tree) = (made.to_bytes(), made.stored_tree().unwrap());
    let signature = made.sign_deterministic(b"").unwrap();
    let mut damaged = tree.clone();
    *damaged.last_mut().unwrap() ^= 1;
    let (longer, foreign) = (
        tree.repeat(2),
        SecretKey::generate(SHA2).unwrap().stored_tree(),
    );
    let others = [&damaged[..], &tree[1..], &tree[..128], &longer, &[]].map(Some);
    for stored in [Some(&tree[..]), None, foreign.as_deref()]
        .into_iter()
        .chain(others)
    {
        let whole = stored == Some(&tree);
        assert_eq!(made.public_key().is_root_of(stored.unwrap_or(&[])), whole);
        let (watcher, seen) = recorder(0);
        let key = SecretKey::from_stored(SHA2, &bytes, stored, &watcher).unwrap();
        assert_eq!(seen.lock().unwrap().is_empty(), whole);
        assert_eq!(key.stored_tree().unwrap(), tree);
        assert!(key.sign_deterministic(b"").unwrap() == signature);
    }
}

#[test]
fn a_whole_tree_does_not_hide_a_damaged_key() {
    let made = key(SHA2, &Watcher::default()).unwrap();
    let tree = made.stored_tree();
    for at in [0, 15, 32, 63] {
        let mut bytes = made.to_bytes();
        bytes[at] ^= 1;
        let loaded = SecretKey::from_stored(SHA2, &bytes, tree.as_deref(), &Watcher::default());
        assert_eq!(loaded.unwrap_err(), Error::KeyMismatch(SHA2));
    }
}

#[test]
fn progress_rises_from_nothing_to_all() {
    let (watcher, seen) = recorder(0);
    key(SHA2, &watcher).unwrap().sign(b"").unwrap();
    let seen = seen.lock().unwrap();
    let runs: Vec<_> = seen.chunk_by(|a, b| a.work == b.work).collect();
    assert!(
        runs.iter()
            .map(|run| run[0].work)
            .eq([Work::Key, Work::Signature])
    );
    for run in runs {
        assert!(run.len() > 2 && run.is_sorted_by_key(|progress| progress.done));
        assert_eq!((run[0].done, run[run.len() - 1].done), (0, run[0].total));
    }
}

#[test]
fn a_watcher_stops_the_work_and_the_key_stays_usable() {
    let mut made = key(SHA2, &Watcher::default()).unwrap();
    for stop in 1..=3 {
        let (watcher, seen) = recorder(stop);
        assert_eq!(key(SHA2, &watcher).unwrap_err(), Error::Interrupted);
        assert_eq!(seen.lock().unwrap().len(), stop);
        made.watch(recorder(stop).0);
        assert_eq!(made.sign(b""), Err(Error::Interrupted));
    }
    made.watch(Watcher::default());
    assert!(made.sign(b"").is_ok());
}
