//! Args, lock fields and signing messages, against transactions made outside the project.

use ckb_jsonrpc_types as rpc;
use ckb_sphincs_core::lock::all_in_one::{self, Config, InputCell};
use ckb_sphincs_core::lock::{Error, Group, single};
use ckb_sphincs_core::sphincs::{ParamSet, PublicKey};
use ckb_sphincs_testkit::{key, read_json, unhex, vector_file};
use ckb_types::bytes::Bytes;
use ckb_types::packed::{self, CellOutput, WitnessArgs};
use ckb_types::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

/// Calls `judge` with the group, all input cells, the args and the lock field of each case, and
/// compares its verdict. `judge` returns the message if the spend is valid.
fn judge_all(
    file: &str,
    count: usize,
    judge: impl Fn(&Value, &Group, &[InputCell], &[u8], &[u8]) -> Option<[u8; 32]>,
) {
    let path = vector_file(file);
    let cases = read_json(path);
    assert_eq!(cases.as_array().unwrap().len(), count);
    for case in cases.as_array().unwrap() {
        let tx: rpc::Transaction = serde_json::from_value(case["mock_tx"]["tx"].clone()).unwrap();
        let tx = packed::Transaction::from(tx).into_view();
        let inputs = case["mock_tx"]["mock_info"]["inputs"]
            .as_array()
            .unwrap()
            .iter();
        let inputs = inputs.map(|input| {
            let output: rpc::CellOutput = serde_json::from_value(input["output"].clone()).unwrap();
            (CellOutput::from(output), unhex(&input["data"]))
        });
        let inputs: Vec<_> = inputs.collect();
        let lock = inputs[case["input"].as_u64().unwrap() as usize].0.lock();
        let indices: Vec<usize> = (0..inputs.len())
            .filter(|at| inputs[*at].0.lock() == lock)
            .collect();
        let witnesses: Vec<Bytes> = tx.witnesses().into_iter().map(|it| it.raw_data()).collect();
        let group = Group {
            tx_hash: &tx.hash().into(),
            witnesses: &witnesses.iter().map(AsRef::as_ref).collect::<Vec<_>>(),
            input_count: inputs.len(),
            inputs: &indices,
        };
        let cells = inputs.iter().map(|(output, data)| InputCell {
            output: output.as_slice(),
            data,
        });
        let first = witnesses
            .get(indices[0])
            .and_then(|it| WitnessArgs::from_slice(it).ok());
        let field = first
            .and_then(|it| it.lock().to_opt())
            .unwrap_or_default()
            .raw_data();

        let message = judge(
            case,
            &group,
            &cells.collect::<Vec<_>>(),
            &lock.args().raw_data(),
            &field,
        );
        let expected = (case["accept"] == true).then(|| unhex(&case["message"]));
        assert_eq!(message.map(Vec::from), expected, "{}", case["name"]);
    }
}

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn single_key_vectors_get_their_message_and_verdict() {
    judge_all("single-key.json", 68, |case, group, _, args, field| {
        let set: ParamSet = case["set"].as_str().unwrap().parse().unwrap();
        let message = single::message(group).ok()?;
        let (key, signature) = field.split_at_checked(set.public_key_len())?;
        let key = PublicKey::from_bytes(set, key).unwrap();
        assert_eq!(single::lock_field(&key, signature).unwrap(), field);
        (single::args(&key) == args && key.verify(&message, signature).is_ok()).then_some(message)
    });
}

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn all_in_one_vectors_get_their_message_and_verdict() {
    judge_all("all-in-one.json", 33, |_, group, cells, args, field| {
        let message = all_in_one::message(group, cells).ok()?;
        let (config, signatures) = Config::from_lock_field(field).ok()?;
        assert_eq!(config.lock_field(&signatures).unwrap(), field);
        assert!(field.len() <= config.max_lock_field_len());
        let mut signed = config.keys().iter().zip(signatures);
        let all_valid =
            signed.all(|(key, it)| it.is_none_or(|it| key.verify(&message, it).is_ok()));
        (config.args() == args && all_valid).then_some(message)
    });
}

#[test]
fn witnesses_are_judged_as_molecule_judges_them() {
    let some = |len| Some(Bytes::from(vec![9; len]));
    let valid = WitnessArgs::new_builder()
        .lock(some(3))
        .output_type(some(0))
        .build();
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let mut accepted = 0;
    for _ in 0..5000 {
        let mut witness = valid.as_slice().to_vec();
        let at = rng.random_range(0..witness.len());
        match rng.random_range(0..4) {
            0 => witness.truncate(at),
            1 => witness[at] = 0xff,
            _ => witness[at] = rng.random_range(0..32),
        }
        let group = Group {
            tx_hash: &[0; 32],
            witnesses: &[&witness],
            input_count: 1,
            inputs: &[0],
        };
        let ours = all_in_one::message(
            &group,
            &[InputCell {
                output: &[],
                data: &[],
            }],
        );
        assert_eq!(
            ours.is_ok(),
            WitnessArgs::from_slice(&witness).is_ok(),
            "{witness:?}"
        );
        accepted += usize::from(ours.is_ok());
    }
    assert!(accepted > 100);
}

#[test]
fn impossible_configurations_are_refused() {
    let [a, b] = [1, 2].map(|seed| key("slh-dsa-sha2-128f", seed).public_key().clone());
    let both = vec![a.clone(), b.clone()];
    for (required, threshold) in [(0, 0), (0, 3), (2, 1)] {
        let error = Config::new(required, threshold, both.clone()).unwrap_err();
        assert_eq!(
            error,
            Error::Counts {
                required,
                threshold,
                keys: 2
            }
        );
    }
    assert!(matches!(
        Config::new(0, 1, vec![a.clone(); 256]),
        Err(Error::Counts { .. })
    ));
    assert_eq!(
        Config::new(0, 2, vec![a.clone(), b, a]),
        Err(Error::DuplicateKey(0, 2))
    );
    let old = key("sphincs-shake-128f-simple", 1).public_key().clone();
    assert_eq!(
        Config::new(1, 1, vec![old]),
        Err(Error::UnsupportedSet(ParamSet::DEFAULT))
    );

    let config = Config::new(1, 1, both).unwrap();
    let signature = vec![0; 17088];
    let signed = Some(&signature[..]);
    assert_eq!(
        config.lock_field(&[signed, None]).unwrap().len(),
        config.max_lock_field_len()
    );
    for wrong in [
        &[None, signed][..],
        &[signed, signed],
        &[signed],
        &[Some(&signature[1..]), None],
    ] {
        assert_eq!(config.lock_field(wrong), Err(Error::Signatures));
    }
}
