//! One home folder on two nodes, of which one has not seen the block that funds a payment.

use super::nodes::Node;
use super::orders::{Order, Payment};
use super::stage::{Stage, hash_of, payee};

/// Gives the payer a cell of 20,000 CKB. Returns a node that lacks it, and a payment that needs it.
fn funded_since(stage: &Stage, order: &Order) -> (Node, Payment) {
    let behind = stage.node.twin_at(stage.node.tip());
    stage.fund(&order.lock, &[20_000]);
    let payment = Payment::transfer(&order.keys, payee(2), "--amount 15000");
    (behind, payment)
}

/// Runs each command that reads the records, on a node that may not be believed.
fn look_around(stage: &Stage, order: &Order, behind: &Node) {
    let on_it = format!("--ckb-rpc {}", behind.url());
    stage.json(&format!("balance {} --cells {on_it}", order.holder));
    stage.json(&format!("tx list {on_it}"));
    stage.attempt(&order.other.with(&format!("--dry-run {on_it}")));
}

scenario!(a_node_that_lags_erases_no_open_file: ckb, multisig);
fn a_node_that_lags_erases_no_open_file(stage: &Stage, order: &Order) {
    let (behind, payment) = funded_since(stage, order);
    let built = order.build(stage, &payment.terms, "pay.json");
    look_around(stage, order, &behind);
    let build = order.build_line(&order.other.terms, "other.json");
    stage.attempt(&format!("{build} --ckb-rpc {}", behind.url()));

    assert_eq!(stage.listed(&built)["status"], "built");
    let balance = stage.json(&format!("balance {} --cells", order.holder));
    let largest = &balance["addresses"][0]["cells"][0];
    assert_eq!(hash_of(&largest["open_file"]["tx_hash"]), built);
    let rival = Payment::transfer(&order.keys, payee(3), "--amount 15000");
    stage.mined(&rival.line).refused("pay.json");
    stage.mined("tx send pay.json --yes").ok();
    payment.assert_arrives(stage, 1);
}

scenario!(a_node_that_lags_erases_no_signed_payment: ckb);
fn a_node_that_lags_erases_no_signed_payment(stage: &Stage, order: &Order) {
    let (behind, payment) = funded_since(stage, order);
    let first = stage.submit(&payment.line);
    look_around(stage, order, &behind);
    let on_it = format!("--no-wait --timeout 0 --ckb-rpc {}", behind.url());
    let second = stage.attempt(&order.payment.with(&on_it));

    stage.node.lose_pool();
    stage.mined(&order.other.line).ok();
    stage.node.settle();
    assert_eq!(payment.arrivals(stage), [first]);
    match second.code {
        Some(0) => order.payment.assert_arrives(stage, 1),
        Some(1) => order.payment.assert_arrives(stage, 0),
        _ => panic!("{second:?}"),
    }
}

scenario!(a_rerun_on_a_node_that_lags_pays_nothing_more: ckb);
fn a_rerun_on_a_node_that_lags_pays_nothing_more(stage: &Stage, order: &Order) {
    let behind = stage.node.twin_at(stage.node.tip());
    stage.fund(&order.lock, &[20_000]);
    // The node that lags shows a cell that could pay it again.
    let line = order.payment.with("--id w");
    let paid = stage.mined(&line).ok().hash();
    stage.attempt(&format!(
        "{line} --no-wait --timeout 0 --ckb-rpc {}",
        behind.url()
    ));

    behind.follow(&stage.node, stage.node.tip());
    behind.settle();
    assert_eq!(behind.history(&order.payment.lock).len(), 1);
    stage.mined(&line).resumes(&paid);
}
