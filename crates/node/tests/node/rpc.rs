//! How the library reads the rarer replies of a node.

use std::time::Duration;

use ckb_sphincs_core::ErrorKind;
use ckb_sphincs_node::RpcChain;
use ckb_sphincs_testkit::mock_node::{Fault, MockNode};
use ckb_sphincs_testkit::*;
use ckb_sphincs_wallet::chain::{Ledger, Pool, TxStatus};
use ckb_types::bytes::Bytes;
use ckb_types::core::{EpochNumberWithFraction, TransactionView};
use ckb_types::packed::{Byte32, CellInput, OutPoint};
use serde_json::{Value, json};

fn connect() -> (MockNode, RpcChain) {
    let node = MockNode::start();
    let chain = RpcChain::new(&node.url, Duration::from_secs(60)).unwrap();
    (node, chain)
}

#[test]
fn rewards_are_all_mature_without_a_wait_and_none_is_on_a_younger_chain() {
    let (node, chain) = connect();
    for (epochs, last_mature_block) in [(0, u64::MAX), (10, 50), (11, 0)] {
        let wait = EpochNumberWithFraction::new(epochs, 0, 1).full_value();
        let wait = json!(format!("{wait:#x}"));
        node.set("get_consensus", "cellbase_maturity", wait);
        assert_eq!(chain.info().unwrap().last_mature_block, last_mature_block);
    }
}

#[test]
fn only_a_verdict_on_the_transaction_is_a_rejection() {
    let (node, chain) = connect();
    let tx = TransactionView::new_advanced_builder().build();
    assert_eq!(chain.submit(&tx).unwrap_err().kind(), ErrorKind::Rejected);

    // Anyone can spend this cell, so that the node takes the transaction before it fails.
    let program = program_exiting_with(0);
    let lock = script_of(&program, &[]);
    let cell = node
        .state()
        .chain
        .issue(output(&lock, 500 * CKB), program, &[]);
    let tx = TransactionView::new_advanced_builder()
        .cell_dep(dep(&cell))
        .input(CellInput::new(cell, 0))
        .output(output(&lock, 499 * CKB))
        .output_data(Bytes::new());
    node.on("send_transaction", |_, _| {
        Fault::Error(-32603, "Internal error".into())
    });
    assert_eq!(
        chain.submit(&tx.build()).unwrap_err().kind(),
        ErrorKind::Node
    );
}

#[test]
fn no_reply_is_an_unknown_transaction_and_a_commit_needs_its_block() {
    let (node, chain) = connect();
    let committed = json!({ "status": "committed" });
    node.set("get_transaction", "tx_status", committed);
    assert_fails(chain.status(&Byte32::zero()), "committed, but in no block");
    node.on("get_transaction", |_, reply| {
        *reply = Value::Null;
        Fault::None
    });
    assert_eq!(chain.status(&Byte32::zero()).unwrap(), TxStatus::Unknown);
}

#[test]
fn a_batch_with_replies_missing_is_refused() {
    let (node, chain) = connect();
    node.on("get_live_cell", |_, _| Fault::Body("[]".into()));
    let cells = [OutPoint::default(), OutPoint::null()];
    assert_fails(chain.cell_states(&cells), "invalid reply to get_live_cell");
}
