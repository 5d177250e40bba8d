//! `lock` and `unlocker`.

use ckb_sdk::unlock::{ScriptUnlocker, UnlockError};
use ckb_sphincs_tools::lock::all_in_one::{self, Config, InputCell, Signatures};
use ckb_sphincs_tools::lock::{Error, Group, single};
use ckb_sphincs_tools::sphincs::ParamSet;
use ckb_sphincs_tools::unlocker::SphincsUnlocker;
use ckb_types::bytes::Bytes;
use ckb_types::packed::WitnessArgs;
use ckb_types::prelude::*;

use crate::{is_error, is_value, key};

fn witness(lock: Vec<u8>) -> Bytes {
    let witness = WitnessArgs::new_builder().lock(Some(Bytes::from(lock)));
    witness.build().as_bytes()
}

fn group<'a>(witnesses: &'a [&'a [u8]]) -> Group<'a> {
    Group {
        tx_hash: &[7; 32],
        witnesses,
        input_count: 1,
        inputs: &[0],
    }
}

#[test]
fn the_single_key_lock() -> Result<(), Box<dyn std::error::Error>> {
    let key = key("sphincs-shake-128f-simple", 1);
    let args: [u8; 32] = single::args(key.public_key());
    let placeholder = witness(vec![0; single::lock_field_len(key.set())]);
    let message: [u8; 32] = single::message(&group(&[&placeholder]))?;
    let field = single::lock_field(key.public_key(), &key.sign(&message)?)?;
    assert_eq!(witness(field).len(), placeholder.len());
    assert_eq!(single::message(&group(&[])), Err(Error::Witness));
    assert_eq!(
        single::lock_field(key.public_key(), &[]),
        Err(Error::Signatures)
    );
    assert!(SphincsUnlocker::single(key).match_args(&args));
    Ok(())
}

#[test]
fn the_all_in_one_lock() -> Result<(), Box<dyn std::error::Error>> {
    let [first, second] = [1, 2].map(|seed| key("slh-dsa-sha2-128f", seed));
    let keys = vec![first.public_key().clone(), second.public_key().clone()];
    let config = Config::new(0, 1, keys.clone())?;
    assert_eq!(
        (config.required(), config.threshold(), config.keys()),
        (0, 1, &keys[..])
    );
    is_value(&config);

    let cell = InputCell {
        output: &[1],
        data: &[2],
    };
    let placeholder = witness(vec![0; config.max_lock_field_len()]);
    let signature = second.sign(&all_in_one::message(&group(&[&placeholder]), &[cell])?)?;
    let signatures: Signatures = vec![None, Some(&signature)];
    let field = config.lock_field(&signatures)?;
    assert_eq!(
        Config::from_lock_field(&field)?,
        (config.clone(), signatures)
    );
    assert_eq!(Config::from_lock_field(&[]), Err(Error::LockField));
    assert_eq!(
        all_in_one::message(&group(&[]), &[]),
        Err(Error::InputCells)
    );

    let [documented, other] = Config::single_key_forms(&keys[0])?;
    assert_eq!((documented.required(), other.required()), (1, 0));
    let unlocker: Box<dyn ScriptUnlocker> =
        Box::new(SphincsUnlocker::all_in_one(config.clone(), vec![first])?);
    assert!(unlocker.match_args(&config.args()));
    Ok(())
}

#[test]
fn lock_errors() {
    let public = |set| key(set, 1).public_key().clone();
    let (old, new) = (
        public("sphincs-shake-128f-simple"),
        public("slh-dsa-sha2-128f"),
    );
    assert_eq!(
        Config::new(0, 1, vec![old]),
        Err(Error::UnsupportedSet(ParamSet::DEFAULT))
    );
    assert_eq!(
        Config::new(0, 1, vec![new; 2]),
        Err(Error::DuplicateKey(0, 1))
    );
    let counts = Error::Counts {
        required: 0,
        threshold: 1,
        keys: 0,
    };
    is_error(&counts);
    assert_eq!(Config::new(0, 1, Vec::new()), Err(counts));
}

#[test]
fn the_crates_error_converts_for_ckb_sdk() {
    let parse = |text: &str| -> Result<u64, UnlockError> {
        Ok(text.parse::<ckb_sphincs_tools::tx::Ckb>()?.0)
    };
    assert!(matches!(parse("x"), Err(UnlockError::Other(_))));
}
