//! Signing messages, against the bytes that the docs say are hashed.

use ckb_sphincs_core::lock::all_in_one::{self, InputCell};
use ckb_sphincs_core::lock::{Error, Group, single};
use ckb_sphincs_testkit::{blake2b, public_key};
use ckb_types::bytes::Bytes;
use ckb_types::packed::WitnessArgs;
use ckb_types::prelude::*;

const TX_HASH: [u8; 32] = [7; 32];
const CELL: InputCell = InputCell {
    output: b"output",
    data: b"data",
};

fn witness(fields: [Option<&[u8]>; 3]) -> Vec<u8> {
    let [lock, input_type, output_type] = fields.map(|it| it.map(Bytes::copy_from_slice));
    let builder = WitnessArgs::new_builder().lock(lock).input_type(input_type);
    builder.output_type(output_type).build().as_slice().into()
}

fn group<'a>(witnesses: &'a [&'a [u8]], input_count: usize, inputs: &'a [usize]) -> Group<'a> {
    Group {
        tx_hash: &TX_HASH,
        witnesses,
        input_count,
        inputs,
    }
}

fn single_message(tx_hash: &[u8], witnesses: &[&[u8]]) -> [u8; 32] {
    let mut bytes = tx_hash.to_vec();
    for witness in witnesses {
        bytes.extend((witness.len() as u64).to_le_bytes());
        bytes.extend(*witness);
    }
    blake2b("ckb-default-hash", &bytes)
}

#[test]
fn the_single_key_message_covers_the_groups_witnesses_and_those_past_the_inputs() {
    let first = witness([Some(b"signature"), Some(b"in"), Some(b"out")]);
    let zeroed = witness([Some(&[0; 9]), Some(b"in"), Some(b"out")]);
    let witnesses = [b"other", &first[..], b"other", b"ours", b"extra", b""];
    assert_eq!(
        single::message(&group(&witnesses, 4, &[1, 3])).unwrap(),
        single_message(&TX_HASH, &[&zeroed, b"ours", b"extra", b""])
    );
    assert_eq!(
        single::message(&group(&witnesses[..2], 4, &[1, 3])).unwrap(),
        single_message(&TX_HASH, &[&zeroed])
    );
}

#[test]
fn the_all_in_one_message_covers_the_cells_too_and_not_the_lock_field() {
    let hashed = [
        &TX_HASH[..],
        &b"output\x04\0\0\0data".repeat(4),
        b"\x06\0\0\0\x02\0\0\0in",
        b"\0\0\0\0",
        b"\x04\0\0\0ours\x05\0\0\0extra",
    ];
    for lock in [None, Some(&b"signature"[..])] {
        let first = witness([lock, Some(b"in"), None]);
        let witnesses = [b"other", &first[..], b"other", b"ours", b"extra"];
        let group = group(&witnesses, 4, &[1, 3]);
        assert_eq!(
            all_in_one::message(&group, &[CELL; 4]),
            Ok(blake2b("ckb-sphincs+-msg", &hashed.concat()))
        );
        for cells in [&[CELL; 3][..], &[CELL; 5]] {
            assert_eq!(all_in_one::message(&group, cells), Err(Error::InputCells));
        }
    }
}

#[test]
fn a_message_needs_a_first_witness_and_the_single_key_lock_its_lock_field() {
    let witnesses = [&witness([None, Some(b"in"), None])[..]];
    let message = |inputs| single::message(&group(&witnesses, 2, inputs));
    assert_eq!(message(&[0]), Err(Error::LockField));
    assert_eq!(message(&[1]), Err(Error::Witness));
    assert_eq!(message(&[]), Err(Error::Witness));
}

#[test]
fn every_change_to_a_witness_is_judged_as_molecule_judges_it() {
    let valid = witness([Some(b"abc"), Some(b""), Some(b"d")]);
    let mut cases: Vec<Vec<u8>> = (0..=valid.len()).map(|len| valid[..len].into()).collect();
    cases.push([&valid[..], &[0]].concat());
    for (at, value) in (0..valid.len()).flat_map(|at| (0..34).map(move |value| (at, value))) {
        cases.push([&valid[..at], &[value], &valid[at + 1..]].concat());
    }
    for case in cases {
        let ours = all_in_one::message(&group(&[&case], 1, &[0]), &[CELL]);
        let expected = WitnessArgs::from_slice(&case).err().map(|_| Error::Witness);
        assert_eq!(ours.err(), expected, "{case:?}");
    }
}

#[test]
fn the_single_key_lock_has_the_keys_hash_for_args_and_the_key_before_the_signature() {
    let key = public_key("sphincs-shake-128s-simple", 1);
    assert_eq!(single::args(&key), blake2b("ckb-default-hash", &[1; 32]));
    assert_eq!(single::lock_field_len(key.set()), 32 + 7856);
    let field = single::lock_field(&key, &[2; 7856]).unwrap();
    assert!(field == [&[1; 32][..], &[2; 7856]].concat());
    assert_eq!(single::lock_field(&key, &[2; 7855]), Err(Error::Signatures));
}
