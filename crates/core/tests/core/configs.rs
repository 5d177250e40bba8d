//! The args and lock field of the all-in-one lock.

use ckb_sphincs_core::lock::Error;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::sphincs::{ParamSet, PublicKey};
use ckb_sphincs_testkit::{blake2b, public_key};

const SHORT: &[u8] = &[8; 7856];
const LONG: &[u8] = &[9; 17088];

/// Their signatures are short, short and long.
fn keys() -> Vec<PublicKey> {
    let sets = ["sha2-128s", "shake-128s", "shake-128f"].into_iter();
    let key = |(set, byte)| public_key(&format!("slh-dsa-{set}"), byte);
    sets.zip(1..).map(key).collect()
}

#[test]
fn each_set_has_its_id_both_ways() {
    let mut id = 48;
    for family in ["sha2", "shake"] {
        for size in ["128f", "128s", "192f", "192s", "256f", "256s"] {
            let key = public_key(&format!("slh-dsa-{family}-{size}"), 1);
            let signature = vec![2; key.set().signature_len()];
            let forms = Config::single_key_forms(&key).unwrap();
            for (config, required) in forms.into_iter().zip([1, 0]) {
                let header = [0x80, required, 1, 1, 2 * id + 1];
                let field = [&header, key.as_bytes(), &signature].concat();
                let signatures = vec![Some(&signature[..])];
                assert!(config.lock_field(&signatures).unwrap() == field);
                assert!(Config::from_lock_field(&field) == Ok((config, signatures)));
            }
            id += 1;
        }
    }
    let old = public_key("sphincs-shake-128f-simple", 1);
    let expected = Err(Error::UnsupportedSet(ParamSet::DEFAULT));
    assert_eq!(Config::single_key_forms(&old), expected);
}

#[test]
fn args_are_the_hash_of_the_lock_field_without_signatures() {
    let config = Config::new(1, 2, keys()).unwrap();
    let header = [0x80, 1, 2, 3, 98];
    let unsigned = [&header[..], &[1; 32], &[110], &[2; 32], &[108], &[3; 32]];
    let expected = blake2b("ckb-sphincs+-sct", &unsigned.concat());
    assert_eq!(config.args(), expected);
    let config = Config::new(2, 3, keys()).unwrap();
    assert_eq!((config.required(), config.threshold()), (2, 3));
    assert_eq!(config.keys(), keys());
}

#[test]
fn the_longest_lock_field_has_the_required_signers_and_then_the_longest() {
    for (required, threshold, signatures) in [
        (0, 1, LONG.len()),
        (1, 1, SHORT.len()),
        (1, 2, SHORT.len() + LONG.len()),
        (2, 2, 2 * SHORT.len()),
    ] {
        let config = Config::new(required, threshold, keys()).unwrap();
        assert_eq!(config.max_lock_field_len(), 4 + 3 * 33 + signatures);
    }
}

#[test]
fn counts_are_accepted_up_to_their_edges() {
    let key = |byte| public_key("slh-dsa-sha2-128f", byte);
    let many: Vec<_> = (0..=255).map(key).collect();
    for (required, threshold, keys, is_possible) in [
        (0, 1, 1, true),
        (2, 2, 2, true),
        (0, 1, 255, true),
        (0, 0, 1, false),
        (2, 1, 2, false),
        (0, 3, 2, false),
        (0, 1, 256, false),
    ] {
        let expected = (!is_possible).then_some(Error::Counts {
            required,
            threshold,
            keys,
        });
        let result = Config::new(required, threshold, many[..keys].into());
        assert_eq!(result.err(), expected);
    }
    let twice = Config::new(0, 1, [1, 2, 3, 2].map(key).into());
    assert_eq!(twice, Err(Error::DuplicateKey(1, 3)));
}

#[test]
fn signatures_must_fit_in_number_position_and_length() {
    let config = Config::new(1, 2, keys()).unwrap();
    let short = Some(SHORT);
    let long = Some(LONG);
    for wrong in [
        &[short, short][..],
        &[short, None, None],
        &[short, short, long],
        &[None, short, long],
        &[short, None, short],
    ] {
        assert!(config.lock_field(wrong) == Err(Error::Signatures));
    }
}

#[test]
fn a_lock_field_is_read_strictly() {
    let config = Config::new(1, 2, keys());
    let signed = [Some(SHORT), None, Some(LONG)];
    let field = config.clone().unwrap().lock_field(&signed).unwrap();
    assert!(Config::from_lock_field(&field) == Ok((config.unwrap(), signed.into())));

    let error = |field: &[u8]| Config::from_lock_field(field).err();
    let with = |at: usize, byte| [&field[..at], &[byte], &field[at + 1..]].concat();
    for malformed in [
        field[..3].into(),
        field[..field.len() - 1].into(),
        [&field[..], &[0]].concat(),
        with(0, 0x81),
        with(4, 2 * 47 + 1),
        with(4, 2 * 60 + 1),
    ] {
        assert_eq!(error(&malformed), Some(Error::LockField));
    }
    assert_eq!(error(&with(1, 2)), Some(Error::Signatures));
    assert_eq!(error(&with(2, 1)), Some(Error::Signatures));
    assert!(matches!(error(&with(2, 4)), Some(Error::Counts { .. })));
}
