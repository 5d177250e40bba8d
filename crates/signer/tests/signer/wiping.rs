//! No copy of a secret seed outlives its key.

use std::{fs::File, hint::black_box, os::unix::fs::FileExt};

use ckb_sphincs_signer::{ParamSet, SecretKey};
use zeroize::Zeroizing;

use crate::seeded_bytes;

/// Whether this process holds, with every bit flipped, any 8-byte word of `inverted`. Flipping
/// keeps the search from finding its own pattern.
fn memory_holds(inverted: &[u8]) -> bool {
    let words: Vec<_> = inverted.as_chunks::<8>().0.iter().collect();
    let memory = File::open("/proc/self/mem").unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let mut pages = 0;
    for line in maps.lines().filter(|line| line.contains(" rw-p ")) {
        let mut bounds = line
            .split(['-', ' '])
            .map(|hex| u64::from_str_radix(hex, 16).unwrap());
        for start in (bounds.next().unwrap()..bounds.next().unwrap()).step_by(4096) {
            let mut page = Zeroizing::new([0u8; 4096]);
            // Other tests unmap memory meanwhile.
            if memory.read_exact_at(&mut *page, start).is_err() || *page == [0; 4096] {
                continue;
            }
            pages += 1;
            let is_word = |bytes: &[u8]| {
                words
                    .iter()
                    .any(|word| word.iter().zip(bytes).all(|(a, b)| !a == *b))
            };
            if page.windows(8).any(is_word) {
                return true;
            }
        }
    }
    assert!(pages > 0);
    false
}

#[test]
fn dropping_a_key_that_has_signed_leaves_no_seed_in_memory() {
    let sets = ParamSet::all().filter(|set| set.name().contains("192f-robust"));
    for (seed, set) in (7000..).zip(sets) {
        let inverted = seeded_bytes(seed, 3 * set.n());
        let mut seeds = Zeroizing::new(inverted.clone());
        seeds.iter_mut().for_each(|byte| *byte = !black_box(*byte));
        let key = SecretKey::from_seed(set, &seeds).unwrap();
        drop(seeds);
        key.sign(b"message").unwrap();

        let secrets = &inverted[..2 * set.n()];
        assert!(
            memory_holds(secrets),
            "the search misses the live key of {set}"
        );
        drop(key);
        assert!(!memory_holds(secrets), "{set}");
    }
}
