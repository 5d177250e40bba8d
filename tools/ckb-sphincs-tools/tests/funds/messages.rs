//! Signing messages, against the bytes that the docs say are hashed.

use ckb_sphincs_tools::keyfile::SecpKey;
use ckb_sphincs_tools::lock::all_in_one::{self, InputCell};
use ckb_sphincs_tools::lock::{Error, Group, single};
use ckb_types::bytes::Bytes;
use ckb_types::packed::WitnessArgs;
use ckb_types::prelude::*;
use secp256k1::ecdsa::{RecoverableSignature, RecoveryId};

use crate::ledger::Ledger;
use crate::{CKB, blake2b, public_key};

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

#[test]
fn a_draft_is_signed_over_the_message_of_the_keys_own_group() {
    let ledger = Ledger::new();
    let (wallet, _, to) = ledger.payer(&[]);
    let keys = ["11", "22"].map(|byte| SecpKey::parse(&byte.repeat(32)).unwrap());
    let from = [0, 1].map(|at| wallet.secp_account(keys[at].lock_arg()).unwrap());
    for (at, capacity) in [(0, 100), (0, 90), (1, 80)] {
        ledger.fund(&from[at], capacity * CKB);
    }
    let mut draft = wallet.transfer(&from, &to, 200 * CKB).unwrap();
    for key in &keys {
        draft.sign_secp(key).unwrap();
    }
    let tx = draft.finish().unwrap();
    let message = single_message(
        tx.hash().as_slice(),
        &[&witness([Some(&[0; 65]), None, None])],
    );
    assert_eq!(tx.witnesses().len(), 2);
    for (witness, key) in tx.witnesses().into_iter().zip(&keys) {
        let field = WitnessArgs::from_slice(&witness.raw_data()).unwrap().lock();
        let field = field.to_opt().unwrap().raw_data();
        assert_eq!(field.len(), 65);
        let id = RecoveryId::try_from(i32::from(field[64])).unwrap();
        let signature = RecoverableSignature::from_compact(&field[..64], id).unwrap();
        let signer = signature.recover(&secp256k1::Message::from_digest(message));
        let hash = blake2b("ckb-default-hash", &signer.unwrap().serialize());
        assert_eq!(hash[..20], key.lock_arg());
    }
}
