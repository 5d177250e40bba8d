//! Coin selection, change and fees, through the library.

use std::sync::Arc;

use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::owner::{Account, Owner};
use ckb_sphincs_core::sphincs::{ParamSet, PublicKey, SecretKey};
use ckb_sphincs_core::{ErrorKind, Result};
use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_testkit::*;
use ckb_sphincs_wallet::secp::SecpKey;
use ckb_sphincs_wallet::{Destination, LockCode, Wallet};
use ckb_types::bytes::Bytes;
use ckb_types::packed::{OutPoint, Script};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::plans::Plans;

fn deployed(chain: &EmbeddedChain, code: &LockCode) -> Deployment {
    code.deployed_at(chain.issue(
        output(&Script::default(), 500_000 * CKB),
        code.binary.clone(),
        &[],
    ))
}

fn fund(chain: &EmbeddedChain, account: &Account, capacity: u64) -> OutPoint {
    chain.issue(output(account.lock(), capacity), Bytes::new(), &[])
}

/// An account of `key` with these cells, under code that is never run.
fn payer(
    chain: &Arc<EmbeddedChain>,
    key: &PublicKey,
    cells: &[u64],
) -> (Wallet<'static>, [Account; 1], Destination) {
    let wallet = memory_wallet(chain.clone());
    let code = LockCode {
        kind: LockKind::Single(key.set()),
        binary: program_exiting_with(0),
    };
    let account = wallet
        .funds()
        .account(Owner::Single(key.clone()), &deployed(chain, &code))
        .unwrap();
    for capacity in cells {
        fund(chain, &account, *capacity);
    }
    let to = wallet.destination(secp_lock(&[1; 20]), false).unwrap();
    (wallet, [account], to)
}

fn any_key() -> PublicKey {
    PublicKey::from_bytes(ParamSet::DEFAULT, &[1; 32]).unwrap()
}

fn pay(cells: &[u64], amount: u64) -> Result<Draft> {
    let chain = Arc::new(EmbeddedChain::new());
    let (wallet, from, to) = payer(&chain, &any_key(), cells);
    wallet.transfer(&from, &to, amount)
}

fn outputs(draft: &Draft) -> Vec<u64> {
    draft
        .unsigned()
        .outputs()
        .into_iter()
        .map(|it| it.capacity().into())
        .collect()
}

#[test]
fn the_fee_is_the_signed_size_for_every_set() {
    for set in ParamSet::unlimited() {
        let (chain, key) = (
            Arc::new(EmbeddedChain::new()),
            SecretKey::generate(set).unwrap(),
        );
        let (wallet, from, to) = payer(&chain, key.public_key(), &[100 * CKB; 3]);
        let mut draft = wallet.transfer(&from, &to, 150 * CKB).unwrap();
        draft.sign(&key).unwrap();
        let signed = draft.finish().unwrap();
        assert_eq!(
            (signed.data().serialized_size_in_block(), draft.fee()),
            (draft.size(), draft.size() as u64),
            "{set}"
        );
        chain.submit(&signed).unwrap();
    }
}

#[test]
fn the_fee_follows_size_and_rate_and_has_a_floor_and_a_cap() {
    let chain = Arc::new(EmbeddedChain::new());
    let (mut wallet, from, to) = payer(&chain, &any_key(), &[90_000_000 * CKB]);
    let size = wallet.transfer(&from, &to, 61 * CKB).unwrap().size() as u64;
    assert_eq!(
        wallet.transfer(&from, &to, 80_000_000 * CKB).unwrap().fee(),
        size
    );
    let mut fee = |exact, rate| {
        (wallet.fees.exact, wallet.fees.rate) = (exact, rate);
        wallet
            .transfer(&from, &to, 61 * CKB)
            .map(|draft| draft.fee())
    };
    assert_eq!(fee(None, Some(1001)).unwrap(), size + size / 1000 + 1);
    assert_eq!(fee(Some(size), None).unwrap(), size);
    assert_fails(
        fee(Some(size - 1), None),
        &format!("minimum of {size} shannons"),
    );
    assert_fails(fee(None, Some(999)), &format!("minimum of {size} shannons"));
    assert_eq!(fee(Some(CKB), None).unwrap(), CKB);
    assert_fails(fee(Some(CKB + 1), None), "over the cap of 1 CKB");
    assert_fails(fee(None, Some(u64::MAX)), "over the cap of 1 CKB");
}

#[test]
fn change_is_right_to_the_shannon_at_both_edges() {
    let held = 1000 * CKB;
    let fee = pay(&[held], 61 * CKB).unwrap().fee();
    let most = held - 73 * CKB - fee;
    assert_eq!(outputs(&pay(&[held], most).unwrap()), [most, 73 * CKB]);
    assert_eq!(
        outputs(&pay(&[held], most - 1).unwrap()),
        [most - 1, 73 * CKB + 1]
    );
    assert_fails(
        pay(&[held], most + 1),
        "the change would be 0.00000001 CKB short of the 73 CKB",
    );
    assert_eq!(pay(&[held, 73 * CKB], most + 1).unwrap().inputs().len(), 2);

    let chain = Arc::new(EmbeddedChain::new());
    let (wallet, from, to) = payer(&chain, &any_key(), &[held]);
    let all = outputs(&wallet.sweep(&from, &to).unwrap().drafts[0])[0];
    assert_eq!(outputs(&pay(&[held], all).unwrap()), [all]);
    assert_fails(pay(&[held], all - 1), "or send all 999.99");
    assert_fails(pay(&[held], all + 1), "0.00000001 CKB short: ");
    assert_fails(pay(&[held], 61 * CKB - 1), "at least 61 CKB");
    assert_fails(pay(&[held], u64::MAX), "short");
    assert_fails(pay(&[], 61 * CKB), "no cells to pay");
}

#[test]
fn a_small_cell_is_topped_up_or_its_shortfall_is_named() {
    let (chain, key) = (
        Arc::new(EmbeddedChain::new()),
        key("sphincs-shake-128f-simple", 1),
    );
    let wallet = memory_wallet(chain.clone());
    let to = wallet
        .rehearse(&key, &deployed(&chain, &embedded(SINGLE)))
        .unwrap();
    let convert = |capacity, others: &[u64]| {
        let secp_key = SecpKey::generate().unwrap();
        let from = wallet.funds().secp_account(secp_key.lock_arg()).unwrap();
        for other in others {
            fund(&chain, &from, *other);
        }
        let mut draft = wallet.convert(&fund(&chain, &from, capacity), &from, &to, &[])?;
        draft.sign(&secp_key).unwrap();
        chain.submit(&draft.finish().unwrap()).unwrap();
        Ok::<_, ckb_sphincs_core::Error>((outputs(&draft), draft.fee()))
    };
    let (_, fee) = convert(100 * CKB, &[]).unwrap();
    assert_eq!(convert(73 * CKB + fee, &[500 * CKB]).unwrap().0, [73 * CKB]);
    assert_eq!(convert(73 * CKB + fee + 1, &[]).unwrap().0, [73 * CKB + 1]);
    assert_fails(convert(73 * CKB + fee - 1, &[]), "0.00000001 CKB short");
    assert_fails(convert(61 * CKB, &[]), &format!("12.{fee:08} CKB short"));

    let (made, fee) = convert(61 * CKB, &[500 * CKB]).unwrap();
    assert_eq!(made, [73 * CKB, 488 * CKB - fee]);
    // 49 CKB cannot be a change cell, and the new cell is the user's own.
    let (made, fee) = convert(61 * CKB, &[61 * CKB]).unwrap();
    assert_eq!(made, [122 * CKB - fee]);
}

#[test]
fn any_payment_balances_or_fails_for_want_of_funds() {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    let mut paid = 0;
    for _ in 0..200 {
        let cells: Vec<u64> = (0..rng.random_range(1..8))
            .map(|_| rng.random_range(73 * CKB..200 * CKB))
            .collect();
        let (held, amount) = (
            cells.iter().sum::<u64>(),
            rng.random_range(61 * CKB..600 * CKB),
        );
        match pay(&cells, amount) {
            Ok(draft) => {
                let (made, spent) = (
                    outputs(&draft),
                    draft.inputs().iter().map(|it| it.capacity()),
                );
                assert_eq!(
                    spent.sum::<u64>(),
                    made.iter().sum::<u64>() + draft.size() as u64
                );
                assert!(made[0] == amount && made[1] >= 73 * CKB);
                paid += 1;
            }
            Err(error) => {
                assert!(error.kind() == ErrorKind::Funds && held < amount + 73 * CKB + 20_000)
            }
        }
    }
    assert!((50..200).contains(&paid));
}

#[test]
fn a_key_is_refused_under_the_lock_of_another_set() {
    let chain = Arc::new(EmbeddedChain::new());
    let wallet = memory_wallet(chain.clone());
    let other = key("sphincs-shake-128f-robust", 1);
    assert_fails(
        wallet.rehearse(&other, &deployed(&chain, &embedded(SINGLE))),
        "the key needs",
    );
    let mislabelled = LockCode {
        kind: LockKind::Single(other.set()),
        ..embedded(SINGLE)
    };
    assert_fails(
        wallet.rehearse(&other, &deployed(&chain, &mislabelled)),
        "refuses the owner's signature",
    );
}

#[test]
fn a_sweep_fills_a_transaction_to_the_nodes_limit_and_then_splits() {
    let (chain, key) = (Arc::new(EmbeddedChain::new()), SecpKey::generate().unwrap());
    let wallet = memory_wallet(chain.clone());
    let from = [wallet.funds().secp_account(key.lock_arg()).unwrap()];
    let to = wallet.destination(secp_lock(&[1; 20]), false).unwrap();
    fund(&chain, &from[0], 100 * CKB);
    let room = 512_000 - wallet.sweep(&from, &to).unwrap().drafts[0].size();
    for _ in 0..room / 44 {
        fund(&chain, &from[0], 61 * CKB);
    }
    let [mut full] = wallet.sweep(&from, &to).unwrap().drafts.try_into().unwrap();
    full.sign(&key).unwrap();
    let signed = full.finish().unwrap();
    assert_eq!(
        signed.data().serialized_size_in_block(),
        512_000 - room % 44
    );
    EmbeddedChain::clone(&chain).submit(&signed).unwrap();

    fund(&chain, &from[0], 61 * CKB);
    let [first, second] = wallet.sweep(&from, &to).unwrap().drafts.try_into().unwrap();
    assert_eq!(first.inputs().len() + second.inputs().len(), room / 44 + 2);
    assert_fails(
        wallet.transfer(&from, &to, outputs(&full)[0] + 1),
        "over the node's limit",
    );
}
