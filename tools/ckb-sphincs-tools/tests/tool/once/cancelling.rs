//! `tx cancel`.

use ckb_sphincs_wallet::chain::TxStatus;
use ckb_types::packed::Byte32;

use super::orders::Order;
use super::stage::{Stage, hash_of};
use crate::support::*;

fn cancel(order: &Order, hash: &Byte32) -> String {
    format!("tx cancel --tx-hash {hash:#x} {} --yes", order.keys)
}

/// Cancels, and asserts that the cancellation wins.
#[track_caller]
fn assert_cancels(stage: &Stage, line: &str) {
    assert_eq!(stage.mined(line).ok().json["winner"], "cancellation");
}

scenario!(a_payment_in_the_pool_is_cancelled: ckb, all, token, dao, multisig, sweep, migrate);
fn a_payment_in_the_pool_is_cancelled(stage: &Stage, order: &Order) {
    let balance = format!("balance {}", order.holder);
    let before = stage.json(&balance);
    let hash = stage.time_out(&order.payment.line);
    let signed = stage.node.transaction(&hash);
    assert_cancels(stage, &cancel(order, &hash));

    assert_eq!(stage.status(&hash), "cancelled");
    assert!(stage.node.chain().submit(&signed).is_err());
    order.payment.assert_arrives(stage, 0);
    let after = stage.json(&balance);
    let cost = shannons(&before["total"]) - shannons(&after["total"]);
    assert!(0 < cost && cost < CKB / 100, "{cost}");
    assert_eq!(
        after["addresses"][0]["tokens"],
        before["addresses"][0]["tokens"]
    );
    assert_eq!(after["lost"], serde_json::json!([]));
}

scenario!(a_lost_payment_is_cancelled_and_its_id_is_refused_for_ever: ckb);
fn a_lost_payment_is_cancelled_and_its_id_is_refused_for_ever(stage: &Stage, order: &Order) {
    let line = order.payment.with("--id w");
    stage.submit(&line);
    stage.node.lose_pool();
    let cancel = format!("tx cancel --id w {} --yes", order.keys);
    let submitted = stage.attempt(&format!("{cancel} --no-wait")).ok();
    assert!(submitted.json["winner"].is_null());
    assert_eq!(stage.json("tx status --id w")["status"], "cancelling");
    // The payment can still win, so this is not yet a refusal.
    stage.mined(&line).exits(3);

    stage.node.settle();
    assert_cancels(stage, &cancel);
    stage.node.mine(26);
    stage.mined(&order.other.line).ok();
    assert_eq!(stage.json("tx status --id w")["status"], "cancelled");
    stage.mined(&line).refused("cancelled");
    order.payment.assert_arrives(stage, 0);
}

scenario!(after_a_cancellation_an_equal_command_is_a_new_payment: ckb);
fn after_a_cancellation_an_equal_command_is_a_new_payment(stage: &Stage, order: &Order) {
    let hash = stage.time_out(&order.payment.line);
    assert_cancels(stage, &cancel(order, &hash));
    // Until that is final, the first payment could still win.
    let early = stage.attempt(&order.payment.with("--no-wait --timeout 0"));
    assert_ne!(early.code, Some(0));
    assert_eq!(stage.node.pool(), []);
    stage.node.mine(24);
    assert_ne!(stage.mined(&order.payment.line).ok().hash(), hash);
    order.payment.assert_arrives(stage, 1);
}

scenario!(a_signed_file_is_cancelled: ckb, multisig);
fn a_signed_file_is_cancelled(stage: &Stage, order: &Order) {
    order.build(stage, &order.payment.terms, "pay.json");
    assert_cancels(stage, &format!("tx cancel pay.json {} --yes", order.keys));
    for home in ["home", "elsewhere"] {
        let sent = stage.mined(&format!("tx send pay.json --yes --timeout 0 --home {home}"));
        assert_ne!(sent.code, Some(0), "{sent:?}");
    }
    stage.mined(&order.other.line).ok();
    order.payment.assert_arrives(stage, 0);
}

scenario!(signers_who_are_offline_cancel_with_a_file: multisig);
fn signers_who_are_offline_cancel_with_a_file(stage: &Stage, order: &Order) {
    let hash = stage.submit(&order.payment.line);
    let holder = &order.holder;
    stage.json(&format!(
        "tx cancel --tx-hash {hash:#x} {holder} --out stop.json"
    ));
    assert_eq!(stage.node.pool(), std::slice::from_ref(&hash));
    order.sign(stage, "stop.json");
    stage.mined("tx send stop.json --yes").ok();
    assert_eq!(stage.status(&hash), "cancelled");
    order.payment.assert_arrives(stage, 0);
}

scenario!(a_payment_is_not_sent_again_while_its_cancellation_is_being_signed: ckb);
fn a_payment_is_not_sent_again_while_its_cancellation_is_being_signed(
    stage: &Stage,
    order: &Order,
) {
    let hash = stage.submit(&order.payment.line);
    stage.node.lose_pool();
    let key = stage.json("public-key --key-file key.json")["public_key"].take();
    let key = key.as_str().unwrap();
    stage.json(&format!(
        "tx cancel --tx-hash {hash:#x} --public-key {key} --out stop.json"
    ));
    stage.fund(&order.lock, &[1000]);
    stage.mined(&order.other.line).ok();
    order.sign(stage, "stop.json");
    stage.mined("tx send stop.json --yes").ok();
    order.payment.assert_arrives(stage, 0);
}

scenario!(a_committed_payment_has_won: ckb);
fn a_committed_payment_has_won(stage: &Stage, order: &Order) {
    let line = order.payment.with("--id w");
    let hash = stage.mined(&line).ok().hash();
    let late = stage.mined(&cancel(order, &hash)).exits(1);
    assert_eq!(late.json["winner"], "payment");
    assert_eq!(stage.status(&hash), "committed");
    stage.mined(&line).resumes(&hash);
}

scenario!(a_payment_that_another_miner_has_wins_the_race: ckb);
fn a_payment_that_another_miner_has_wins_the_race(stage: &Stage, order: &Order) {
    let hash = stage.submit(&order.payment.with("--id w"));
    let signed = stage.node.transaction(&hash);
    let raced = stage.watch(&cancel(order, &hash), || {
        if matches!(stage.node.status(&hash), TxStatus::Rejected(_)) {
            stage.node.commit_alone(&signed);
        }
        false
    });
    // The run may send its cancellation again before the block comes.
    let status = stage.json("tx status --id w");
    if order.payment.arrivals(stage).is_empty() {
        assert_eq!(raced.ok().json["winner"], "cancellation");
        assert_eq!(status["status"], "cancelled");
    } else {
        assert_eq!(raced.exits(1).json["winner"], "payment");
        assert_eq!(status["status"], "committed");
    }
}

scenario!(a_payment_that_overtakes_its_cancellation_is_reported: ckb);
fn a_payment_that_overtakes_its_cancellation_is_reported(stage: &Stage, order: &Order) {
    let hash = stage.submit(&order.payment.with("--id w"));
    let signed = stage.node.transaction(&hash);
    stage
        .attempt(&format!("{} --no-wait", cancel(order, &hash)))
        .ok();
    stage.node.commit_alone(&signed);

    let status = stage.json("tx status --id w");
    assert_eq!(status["status"], "committed");
    assert_eq!(hash_of(&status["tx_hash"]), hash);
    let rerun = stage.mined(&cancel(order, &hash)).exits(1);
    assert_eq!(rerun.json["winner"], "payment");
    order.payment.assert_arrives(stage, 1);
}

scenario!(a_reorganisation_does_not_bring_a_cancelled_payment_back: ckb);
fn a_reorganisation_does_not_bring_a_cancelled_payment_back(stage: &Stage, order: &Order) {
    let fork = stage.node.tip();
    let hash = stage.submit(&order.payment.line);
    assert_cancels(stage, &cancel(order, &hash));
    stage.node.undo_after(fork);
    assert_eq!(stage.status(&hash), "cancelling");
    assert_ne!(stage.list()[0]["next"], "wait");

    stage.mined(&order.other.line).ok();
    order.other.assert_arrives(stage, 1);
    order.payment.assert_arrives(stage, 0);
    assert_eq!(stage.status(&hash), "cancelled");
}

scenario!(an_undone_payment_that_is_cancelled_is_not_sent_again: ckb);
fn an_undone_payment_that_is_cancelled_is_not_sent_again(stage: &Stage, order: &Order) {
    let fork = stage.node.tip();
    let hash = stage.mined(&order.payment.line).ok().hash();
    stage.node.undo_after(fork);
    assert_cancels(stage, &cancel(order, &hash));
    stage.mined(&order.other.line).ok();
    order.payment.assert_arrives(stage, 0);
}

scenario!(a_payment_whose_change_is_spent_is_not_cancelled: ckb);
fn a_payment_whose_change_is_spent_is_not_cancelled(stage: &Stage, order: &Order) {
    let first = stage.submit(&order.payment.line);
    let second = stage.submit(&order.other.line);
    stage
        .mined(&cancel(order, &first))
        .refused(&format!("{second:#x}"));
    assert_eq!(stage.status(&first), "submitted");
    assert_cancels(stage, &cancel(order, &second));
    order.payment.assert_arrives(stage, 1);
    order.other.assert_arrives(stage, 0);
}

scenario!(a_void_payment_is_taken_off_the_list: ckb);
fn a_void_payment_is_taken_off_the_list(stage: &Stage, order: &Order) {
    let hash = stage.submit(&order.payment.line);
    stage.node.lose_pool();
    stage.mined(&order.other.with("--home elsewhere")).ok();
    stage.node.mine(26);
    assert_eq!(stage.listed(&hash)["status"], "void");
    stage.attempt(&cancel(order, &hash)).ok();
    assert_eq!(stage.node.pool(), []);
    assert_eq!(stage.list().len(), 0);
}

scenario!(another_key_cancels_nothing: ckb);
fn another_key_cancels_nothing(stage: &Stage, order: &Order) {
    let hash = stage.submit(&order.payment.line);
    stage.new_key("other.json", 2);
    let line = format!("tx cancel --tx-hash {hash:#x} --key-file other.json --yes");
    stage.mined(&line).exits(1);
    stage.node.lose_pool();
    stage.mined(&order.other.line).ok();
    order.payment.assert_arrives(stage, 1);
}
