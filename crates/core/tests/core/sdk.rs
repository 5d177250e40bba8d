//! Placeholders and signatures as a wallet library adds them. The addresses and refusals are in
//! the table of cases that the bindings share.

use ckb_sphincs_core::asset::dao;
use ckb_sphincs_core::cell::{Cell, plain_output};
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::releases::Releases;
use ckb_sphincs_core::sdk::{Code, Evidence, Holders, Intent, Spender, parse_network};
use ckb_sphincs_core::spend::{with_lock_field, witness_args};
use ckb_sphincs_core::sphincs::{ParamSet, PublicKey, SecretKey};
use ckb_sphincs_core::system::secp_lock;
use ckb_sphincs_core::text::to_hex;
use ckb_sphincs_core::{ErrorKind, Result};
use ckb_sphincs_testkit::key;
use ckb_types::bytes::Bytes;
use ckb_types::core::{TransactionBuilder, TransactionView};
use ckb_types::packed::{Byte32, CellDep, CellInput, CellOutput, Script};

const SMALL: &str = "slh-dsa-sha2-128f";
const LARGE: &str = "slh-dsa-sha2-192f";

pub fn spender(holders: Holders, kind: LockKind) -> Spender {
    let releases = Releases::default();
    let release = releases.iter().find(|it| it.kind == kind).unwrap();
    let code = Code::parse(&to_hex(&release.code_hash), "data1", CellDep::default());
    Spender::new(holders, code.unwrap(), parse_network("dev").unwrap()).unwrap()
}

pub fn single(key: &SecretKey) -> Spender {
    let holders = Holders::one(key.public_key(), "single").unwrap();
    spender(holders, LockKind::Single(key.set()))
}

fn config(required: usize, threshold: usize, keys: &[SecretKey]) -> Config {
    let keys = keys.iter().map(|key| key.public_key().clone());
    Config::new(required, threshold, keys.collect()).unwrap()
}

fn shared(config: &Config, signers: &[PublicKey]) -> Spender {
    let holders = Holders::multisig(config.clone(), signers).unwrap();
    spender(holders, LockKind::AllInOne)
}

fn paying(outputs: Vec<CellOutput>) -> TransactionBuilder {
    let data = vec![Bytes::new().into(); outputs.len()];
    let tx = TransactionBuilder::default();
    tx.outputs(outputs).outputs_data(data)
}

fn spend(locks: &[&Script]) -> (TransactionView, Vec<Cell>) {
    let outputs = Vec::from_iter(locks.iter().map(|lock| plain_output(lock, 1 << 40)));
    let cells = Vec::from_iter(Cell::outputs_of(&paying(outputs.clone()).build()));
    let inputs = cells
        .iter()
        .map(|it| CellInput::new(it.out_point.clone(), 0));
    (paying(outputs).inputs(inputs).build(), cells)
}

fn sign(
    spender: &Spender,
    tx: &TransactionView,
    cells: &[Cell],
    key: &SecretKey,
) -> TransactionView {
    let parent = paying(cells.iter().map(|it| it.output.clone()).collect()).build();
    let evidence = Evidence::from_parents(tx, [parent.data().raw()]).unwrap();
    spender
        .sign(tx, &evidence, key, &Intent::default())
        .unwrap()
}

fn lock_field(tx: &TransactionView, index: usize) -> Vec<u8> {
    let witness = witness_args(&tx.witnesses().get(index).unwrap()).unwrap();
    witness.lock().to_opt().unwrap().raw_data().to_vec()
}

fn size(tx: &TransactionView) -> usize {
    tx.data().total_size()
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, kind: ErrorKind, says: &str) {
    let error = result.err().expect("it should fail");
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(says), "{error}");
}

#[test]
fn a_signature_stays_until_the_transaction_changes() {
    let key = key(SMALL, 1);
    let spender = single(&key);
    let other = secp_lock([0; 20]);
    let (tx, cells) = spend(&[&other, spender.lock(), spender.lock()]);
    let prepared = spender.prepare(&tx, &cells).unwrap();
    assert_eq!(lock_field(&prepared, 1), [0; 32 + 17_088]);

    let signed = sign(&spender, &tx, &cells, &key);
    let owner = Owner::Single(key.public_key().clone());
    let message = owner.message(&signed, &[1, 2], &cells).unwrap();
    let signature = &lock_field(&signed, 1)[32..];
    key.public_key().verify(&message, signature).unwrap();
    let again = spender.prepare(&signed, &cells).unwrap();
    assert!(again.witness_hash() == signed.witness_hash() && size(&signed) == size(&prepared));

    let changed = signed.as_advanced_builder().header_dep(Byte32::default());
    let changed = spender.prepare(&changed.build(), &cells).unwrap();
    assert_eq!(lock_field(&changed, 1), [0; 32 + 17_088]);
}

#[test]
fn keys_sign_in_any_order_and_the_required_one_is_waited_for() {
    let keys = [key(SMALL, 1), key(LARGE, 2), key(SMALL, 3)];
    let config = config(1, 2, &keys);
    let spender = shared(&config, &[]);
    for (order, missing, signers) in [
        (&[0, 1][..], &[1, 0][..], [true, true, false]),
        (&[1, 1, 0], &[1, 1, 0], [true, true, false]),
        (&[2, 0], &[1, 0], [true, false, true]),
        (&[1, 2, 0], &[1, 1, 0], [true, false, true]),
    ] {
        let (mut tx, cells) = spend(&[spender.lock()]);
        assert_eq!(spender.missing_signatures(&tx, &cells).unwrap(), 2);
        for (&at, &missing) in order.iter().zip(missing) {
            tx = sign(&spender, &tx, &cells, &keys[at]);
            assert_eq!(spender.missing_signatures(&tx, &cells).unwrap(), missing);
        }
        let message = Owner::AllInOne(config.clone()).message(&tx, &[0], &cells);
        let field = lock_field(&tx, 0);
        let message = message.unwrap();
        let (found, signatures) = Config::from_lock_field(&field).unwrap();
        let is_valid = |at: usize| {
            signatures[at].is_some_and(|it| keys[at].public_key().verify(&message, it).is_ok())
        };
        assert_eq!((found, [0, 1, 2].map(is_valid)), (config.clone(), signers));
    }
}

#[test]
fn named_signers_get_an_exact_placeholder_and_their_copies_combine() {
    let keys = [key(SMALL, 1), key(LARGE, 2), key(SMALL, 3)];
    let signers = [2, 0].map(|at| keys[at].public_key().clone());
    let spender = shared(&config(0, 2, &keys), &signers);
    let (tx, cells) = spend(&[spender.lock()]);
    let [first, second] = [0, 2].map(|at| sign(&spender, &tx, &cells, &keys[at]));
    let combined = spender.combine(&[first.clone(), second.clone()], &cells);
    let combined = combined.unwrap();
    assert_eq!(spender.missing_signatures(&combined, &cells).unwrap(), 0);
    let prepared = spender.prepare(&tx, &cells).unwrap();
    assert_eq!(size(&combined), size(&prepared));

    let mut field = lock_field(&second, 0);
    *field.last_mut().unwrap() ^= 1;
    let damaged = with_lock_field(&second, &[0], field).unwrap();
    let result = spender.combine(&[first.clone(), damaged], &cells);
    assert_fails(
        result,
        ErrorKind::Verification,
        "copy 2: the signature of key 3",
    );
    let result = spender.combine(&[first, tx], &cells);
    assert_fails(result, ErrorKind::Input, "copy 2 is another transaction");
    let result = Holders::multisig(config(2, 2, &keys), &signers);
    assert_fails(result, ErrorKind::Input, "all that are required");
}

#[test]
fn a_dao_claim_takes_no_witness_that_the_dao_cannot_read() {
    for (set, block, position, is_taken) in [
        (SMALL, 5u64, 0, true),
        (LARGE, 0, 0, true),
        (LARGE, 5, 1, true),
        (LARGE, 5, 0, false),
    ] {
        let spender = single(&key(set, 1));
        let (tx, mut cells) = spend(&[spender.lock(); 2]);
        cells[position].output = dao::deposit(spender.lock(), 1 << 40).0;
        cells[position].data = block.to_le_bytes().to_vec().into();
        match spender.prepare(&tx, &cells) {
            Ok(_) => assert!(is_taken),
            refused if !is_taken => assert_fails(refused, ErrorKind::Refused, "a plain cell"),
            Err(error) => panic!("{error}"),
        }
    }
}

#[test]
fn another_locks_signature_is_not_broken_by_new_witnesses() {
    let spender = single(&key(SMALL, 1));
    let other = secp_lock([0; 20]);
    let (tx, cells) = spend(&[&other, spender.lock(), &other]);
    let signed = with_lock_field(&tx, &[0], vec![1; 65]).unwrap().witnesses();
    let tx = tx.as_advanced_builder().witness(signed.get(0).unwrap());
    let result = spender.prepare(&tx.build(), &cells);
    assert_fails(result, ErrorKind::Input, "break its signature");
}

#[test]
fn a_multisig_too_large_for_a_transaction_is_refused() {
    let set: ParamSet = "slh-dsa-sha2-256f".parse().unwrap();
    let keys = (0..11).map(|byte| PublicKey::from_bytes(set, &[byte; 64]).unwrap());
    let of = |count| Holders::multisig(Config::new(0, count, keys.clone().collect()).unwrap(), &[]);
    assert!(of(10).is_ok());
    assert_fails(of(11), ErrorKind::Refused, "has room for");
}
