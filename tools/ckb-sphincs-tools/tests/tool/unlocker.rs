//! Signing through ckb-sdk.

use std::collections::HashMap;

use ckb_sdk::ScriptId;
use ckb_sdk::traits::OffchainTransactionDependencyProvider;
use ckb_sdk::tx_builder::{fill_placeholder_witnesses, unlock_tx};
use ckb_sdk::unlock::ScriptUnlocker;
use ckb_sphincs_tools::chain::{Chain, EmbeddedChain};
use ckb_sphincs_tools::lock::all_in_one::Config;
use ckb_sphincs_tools::tx::Owner;
use ckb_sphincs_tools::unlocker::SphincsUnlocker;
use ckb_sphincs_tools::wallet::LockKind;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellInput, Script, WitnessArgs};
use ckb_types::prelude::*;

use crate::support::*;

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
            provider.cells.insert(
                (cell.tx_hash().into(), 0),
                (output(&lock, 100 * CKB), data.clone()),
            );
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
    assert_fails(chain.send(&padded), "exits with code");
    let (signed, still_locked) = unlock_tx(padded.clone(), &provider, &unlockers).unwrap();
    assert!(still_locked.is_empty());
    assert_eq!(
        signed.data().as_slice().len(),
        padded.data().as_slice().len()
    );
    chain.send(&signed).unwrap();
}
