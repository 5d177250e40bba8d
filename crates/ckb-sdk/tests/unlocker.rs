//! Signing through ckb-sdk.

use std::collections::HashMap;

use ckb_sdk::ScriptId;
use ckb_sdk::traits::OffchainTransactionDependencyProvider;
use ckb_sdk::tx_builder::{fill_placeholder_witnesses, unlock_tx};
use ckb_sdk::unlock::ScriptUnlocker;
use ckb_sphincs_ckb_sdk::SphincsUnlocker;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_testkit::*;
use ckb_sphincs_wallet::chain::Ledger;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellInput, OutPoint, Script, WitnessArgs};
use ckb_types::prelude::*;

/// Gives the provider a cell of the chain, and the transaction that made it.
fn provide(
    provider: &mut OffchainTransactionDependencyProvider,
    chain: &EmbeddedChain,
    cell: &OutPoint,
) {
    let parent = chain.transactions(&[cell.tx_hash()]).unwrap().remove(0);
    let parent = parent.unwrap();
    let made = parent.output_with_data(0).unwrap();
    provider.cells.insert((cell.tx_hash().into(), 0), made);
    provider.txs.insert(cell.tx_hash().into(), parent);
}

#[test]
fn ckb_sdk_unlocks_both_locks_in_one_transaction() {
    let single_key = key("sphincs-shake-128f-simple", 1);
    let [a, b, c] = [
        "slh-dsa-sha2-128f",
        "slh-dsa-shake-192f",
        "slh-dsa-shake-128f",
    ]
    .map(|set| key(set, 2));
    let config = Config::new(0, 2, [&a, &b, &c].map(|it| it.public_key().clone()).into()).unwrap();
    assert_fails(
        SphincsUnlocker::all_in_one(config.clone(), vec![b]),
        "1 of the 2 signatures",
    );
    let locks = [
        (
            SINGLE,
            Owner::Single(single_key.public_key().clone()),
            SphincsUnlocker::single(single_key),
        ),
        (
            LockKind::AllInOne,
            Owner::AllInOne(config.clone()),
            SphincsUnlocker::all_in_one(config, vec![a, c]).unwrap(),
        ),
    ];

    let (chain, mut provider) = (
        EmbeddedChain::new(),
        OffchainTransactionDependencyProvider::default(),
    );
    let mut unlockers: HashMap<ScriptId, Box<dyn ScriptUnlocker>> = HashMap::new();
    let mut tx = TransactionView::new_advanced_builder();
    for (kind, owner, unlocker) in locks {
        let code = embedded(kind);
        let code_cell = chain.issue(
            output(&Script::default(), 500_000 * CKB),
            code.binary.clone(),
            &[],
        );
        let lock = code.deployed_at(code_cell.clone()).lock(&owner);
        tx = tx.cell_dep(dep(&code_cell));
        for data in [Bytes::new(), Bytes::from("note")] {
            let cell = chain.issue(output(&lock, 100 * CKB), data.clone(), &[]);
            provide(&mut provider, &chain, &cell);
            let witness = WitnessArgs::new_builder().input_type(Some(data)).build();
            tx = tx
                .input(CellInput::new(cell, 0))
                .witness(witness.as_bytes());
        }
        unlockers.insert(ScriptId::from(&lock), Box::new(unlocker));
    }
    let tx = tx
        .output(output(&secp_lock(&[1; 20]), 399 * CKB))
        .output_data(Bytes::new());
    let tx = tx.witness(Bytes::from("past the inputs")).build();

    let (padded, _) = fill_placeholder_witnesses(tx, &provider, &unlockers).unwrap();
    assert_fails(chain.submit(&padded), "exits with code");
    let (signed, still_locked) = unlock_tx(padded.clone(), &provider, &unlockers).unwrap();
    assert!(still_locked.is_empty());
    assert_eq!(
        signed.data().as_slice().len(),
        padded.data().as_slice().len()
    );
    chain.submit(&signed).unwrap();
}

/// Inputs under two keys' single-key locks, with no witnesses. `order` names each input's key.
fn unsigned(
    order: &[usize],
) -> (
    EmbeddedChain,
    OffchainTransactionDependencyProvider,
    TransactionView,
) {
    let (chain, mut provider) = (
        EmbeddedChain::new(),
        OffchainTransactionDependencyProvider::default(),
    );
    let code = embedded(SINGLE);
    let code_cell = chain.issue(
        output(&Script::default(), 500_000 * CKB),
        code.binary.clone(),
        &[],
    );
    let mut tx = TransactionView::new_advanced_builder().cell_dep(dep(&code_cell));
    for &owner in order {
        let owner = Owner::Single(
            key("sphincs-shake-128f-simple", owner as u8)
                .public_key()
                .clone(),
        );
        let made = output(&code.deployed_at(code_cell.clone()).lock(&owner), 100 * CKB);
        let cell = chain.issue(made, Bytes::new(), &[]);
        provide(&mut provider, &chain, &cell);
        tx = tx.input(CellInput::new(cell, 0));
    }
    let paid = (100 * order.len() as u64 - 1) * CKB;
    let tx = tx
        .output(output(&secp_lock(&[1; 20]), paid))
        .output_data(Bytes::new());
    (chain, provider, tx.build())
}

fn sign(
    tx: &TransactionView,
    order: &[usize],
    owner: usize,
    provider: &OffchainTransactionDependencyProvider,
) -> Result<TransactionView, ckb_sdk::unlock::UnlockError> {
    let mut group = ckb_sdk::ScriptGroup::from_lock_script(&Script::default());
    group.input_indices = (0..order.len()).filter(|at| order[*at] == owner).collect();
    SphincsUnlocker::single(key("sphincs-shake-128f-simple", owner as u8))
        .unlock(tx, &group, provider)
}

#[test]
fn groups_sign_in_any_order_with_no_placeholders_first() {
    for order in [[0, 0, 1], [0, 1, 0], [1, 0, 0]] {
        for signers in [[0, 1], [1, 0]] {
            let (chain, provider, tx) = unsigned(&order);
            let signed = signers
                .iter()
                .fold(tx, |tx, it| sign(&tx, &order, *it, &provider).unwrap());
            chain.submit(&signed).unwrap();
        }
    }
}

#[test]
fn another_unlockers_signature_is_never_broken_silently() {
    for (order, is_safe) in [([0, 0, 1], false), ([0, 1, 1], true)] {
        let (_, provider, tx) = unsigned(&order);
        // As ckb-sdk's own unlockers leave it, with no witness after their first input.
        let signed = WitnessArgs::new_builder()
            .lock(Some(Bytes::from("signature")))
            .build();
        let tx = tx.as_advanced_builder().witness(signed.as_bytes()).build();
        match sign(&tx, &order, 1, &provider) {
            result if is_safe => assert_eq!(result.unwrap().witnesses().len(), 3),
            result => assert_fails(result, "fill in all placeholders"),
        }
    }
}
