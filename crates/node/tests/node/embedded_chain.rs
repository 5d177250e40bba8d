//! The chain in memory.

use std::sync::Arc;

use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_testkit::*;
use ckb_sphincs_wallet::Sources;
use ckb_sphincs_wallet::chain::{Pool, TxStatus};
use ckb_sphincs_wallet::orders::Transfer;
use ckb_sphincs_wallet::secp::SecpKey;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellInput, Script};

#[test]
fn it_enforces_liveness_capacity_fee_size_and_scripts() {
    let chain = EmbeddedChain::new();
    let [open, shut] = [0, 7].map(program_exiting_with);
    let deps = [&open, &shut]
        .map(|code| dep(&chain.issue(output(&Script::default(), 999 * CKB), code.clone(), &[])));
    let lock = script_of(&open, &[]);
    let cell = chain.issue(output(&lock, 100 * CKB), Bytes::new(), &[]);
    let spend = |cell: &_, capacity| {
        TransactionView::new_advanced_builder()
            .cell_deps(deps.clone())
            .input(CellInput::new(Clone::clone(cell), 0))
            .output(output(&lock, capacity))
            .output_data(Bytes::new())
    };
    let fee = spend(&cell, 0).build().data().serialized_size_in_block() as u64;

    assert_fails(
        chain.submit(&spend(&cell, 100 * CKB + 1).build()),
        "more than the inputs",
    );
    assert_fails(
        chain.submit(&spend(&cell, 100 * CKB - fee + 1).build()),
        "below the node's minimum",
    );
    assert_fails(
        chain.submit(&spend(&cell, 41 * CKB - 1).build()),
        "InsufficientCellCapacity",
    );
    assert_fails(
        chain.submit(
            &spend(&cell, 99 * CKB)
                .witness(Bytes::from(vec![0; 512_000]))
                .build(),
        ),
        "too many",
    );
    assert_fails(
        chain.submit(
            &spend(&cell, 199 * CKB)
                .input(CellInput::new(cell.clone(), 0))
                .build(),
        ),
        "not live",
    );
    assert_fails(
        chain.submit(&spend(&cell, 99 * CKB).set_cell_deps(Vec::new()).build()),
        "ScriptNotFound",
    );
    let locked = chain.issue(output(&script_of(&shut, &[]), 100 * CKB), Bytes::new(), &[]);
    assert_fails(
        chain.submit(&spend(&locked, 99 * CKB).build()),
        "exits with code 7",
    );

    let good = spend(&cell, 100 * CKB - fee).build();
    assert_eq!(chain.status(&good.hash()).unwrap(), TxStatus::Unknown);
    chain.submit(&good).unwrap();
    assert!(matches!(
        chain.status(&good.hash()).unwrap(),
        TxStatus::Committed(_)
    ));
    assert_fails(chain.submit(&spend(&cell, 99 * CKB).build()), "not live");
}

#[test]
fn it_runs_the_real_secp256k1_script() {
    let chain = Arc::new(EmbeddedChain::new());
    let key = SecpKey::generate().unwrap();
    let wallet = memory_wallet(chain.clone());
    let from = wallet.funds().secp_account(key.lock_arg()).unwrap();
    chain.issue(output(from.lock(), 1000 * CKB), Bytes::new(), &[]);
    let to = wallet.destination(secp_lock(&[1; 20]), false).unwrap();
    let from = Sources::of(vec![from]);
    let amount = 100 * CKB;
    let planned = wallet.preview(&Transfer { from, to, amount }).unwrap();
    let mut draft = planned.plan().drafts[0].clone();
    assert_fails(
        draft.sign(&SecpKey::generate().unwrap()),
        "owns none of the inputs",
    );
    assert_fails(draft.finish(), "not signed");
    draft.sign(&key).unwrap();

    let signed = draft.finish().unwrap();
    let stolen = vec![
        output(&secp_lock(&[2; 20]), 100 * CKB),
        signed.output(1).unwrap(),
    ];
    let stolen = signed.as_advanced_builder().set_outputs(stolen).build();
    assert_fails(chain.submit(&stolen), "exits with code -31");
    chain.submit(&signed).unwrap();
}
