//! Payments that a node loses, from its pool or in a reorganisation.

use ckb_sphincs_wallet::chain::TxStatus;
use ckb_types::packed::Byte32;

use super::orders::{Order, Payment};
use super::stage::{KEY, Stage, hash_of, payee};
use crate::support::*;

/// Asserts that `tx list` and `balance` both show a reported payment as undone.
#[track_caller]
fn assert_shown_as_undone(stage: &Stage, order: &Order, hash: &Byte32) {
    let row = stage.listed(hash);
    assert_eq!(row["status"], "dropped");
    assert_eq!(row["undone"], true);
    assert_eq!(row["next"], "resend");
    let balance = format!("balance {}", order.holder);
    assert_eq!(stage.json(&balance)["lost"], serde_json::json!([row]));
    for text in [stage.text(&balance), stage.text("tx list")] {
        assert_has(&text, &format!("{hash:#x}"));
        assert_has(&text.to_lowercase(), "undone");
    }
}

scenario!(the_next_payment_brings_back_one_that_the_pool_lost: ckb, token, list, multisig);
fn the_next_payment_brings_back_one_that_the_pool_lost(stage: &Stage, order: &Order) {
    let lost = stage.submit(&order.payment.line);
    stage.node.lose_pool();
    let next = stage.mined(&order.other.line).ok();
    assert_has(&next.stderr, &format!("{lost:#x}"));
    order.other.assert_arrives(stage, 1);
    assert_eq!(order.payment.arrivals(stage), [lost]);
}

scenario!(a_lost_payment_that_was_never_reported_is_not_voided: ckb, dao, migrate);
fn a_lost_payment_that_was_never_reported_is_not_voided(stage: &Stage, order: &Order) {
    let lost = stage.time_out(&order.payment.line);
    stage.node.lose_pool();
    stage.mined(&order.other.line).ok();
    order.other.assert_arrives(stage, 1);
    stage.node.mine(26);
    stage.mined(&order.payment.line).resumes(&lost);
    order.payment.assert_arrives(stage, 1);
}

scenario!(a_lost_chain_of_payments_comes_back_whole: ckb);
fn a_lost_chain_of_payments_comes_back_whole(stage: &Stage, order: &Order) {
    let built = order.build(stage, &order.payment.terms, "pay.json");
    assert_eq!(stage.submit("tx send pay.json --yes"), built);
    let named = Payment::transfer(KEY, payee(2), "--amount 100");
    let plain = Payment::transfer(KEY, payee(3), "--amount 100");
    stage.submit(&named.with("--id a"));
    stage.submit(&plain.line);
    stage.submit(&named.with("--id b"));
    stage.node.lose_pool();

    // A dry run and a refusal send nothing.
    stage.attempt(&order.other.with("--dry-run"));
    stage.attempt(&order.other.line.replace(" --yes", ""));
    assert_eq!(stage.node.pool(), []);
    stage.mined(&order.other.line).ok();
    for (payment, times) in [
        (&order.payment, 1),
        (&named, 2),
        (&plain, 1),
        (&order.other, 1),
    ] {
        payment.assert_arrives(stage, times);
    }
}

scenario!(a_file_keeps_off_the_cell_of_a_lost_payment: ckb);
fn a_file_keeps_off_the_cell_of_a_lost_payment(stage: &Stage, order: &Order) {
    let lost = stage.submit(&order.payment.line);
    stage.node.lose_pool();
    let build = order.build_line(&order.other.terms, "pay.json");
    let refused = stage.attempt(&build).refused(&format!("{lost:#x}"));
    assert_eq!(refused.json["error"]["kind"], "funds");
}

scenario!(repeating_a_payment_that_the_pool_lost_pays_once: ckb, all, token, list, sweep);
fn repeating_a_payment_that_the_pool_lost_pays_once(stage: &Stage, order: &Order) {
    let lost = stage.submit(&order.payment.line);
    stage.node.lose_pool();
    let again = stage.attempt(&order.payment.with("--no-wait")).ok();
    assert_eq!(again.hash(), lost);
    order.payment.assert_arrives(stage, 1);
}

scenario!(repeating_it_after_another_run_has_brought_it_back_pays_once: ckb);
fn repeating_it_after_another_run_has_brought_it_back_pays_once(stage: &Stage, order: &Order) {
    let lost = stage.submit(&order.payment.line);
    stage.node.lose_pool();
    stage.mined(&order.other.line).ok();
    stage.mined(&order.payment.line).resumes(&lost);
    order.payment.assert_arrives(stage, 1);
}

scenario!(adding_an_id_to_an_unsettled_payment_is_refused: ckb, token, list);
fn adding_an_id_to_an_unsettled_payment_is_refused(stage: &Stage, order: &Order) {
    let unsettled = stage.time_out(&order.payment.line);
    let name = format!("{unsettled:#x}");
    let with_id = order.payment.with("--id w --no-wait");
    stage.attempt(&with_id).refused(&name);
    stage.node.settle();
    stage.attempt(&with_id).refused(&name);
    stage.mined(&order.payment.line).resumes(&unsettled);
    order.payment.assert_arrives(stage, 1);
}

scenario!(dropping_the_id_of_an_unsettled_payment_is_refused: ckb);
fn dropping_the_id_of_an_unsettled_payment_is_refused(stage: &Stage, order: &Order) {
    let with_id = order.payment.with("--id w");
    let unsettled = stage.time_out(&with_id);
    let name = format!("{unsettled:#x}");
    let without = order.payment.with("--no-wait");
    stage.attempt(&without).refused(&name);
    stage.node.lose_pool();
    stage.attempt(&without).refused(&name);
    assert_eq!(stage.mined(&with_id).ok().hash(), unsettled);
    order.payment.assert_arrives(stage, 1);
}

scenario!(a_sweep_that_is_too_heavy_to_be_taken_back_is_shown_and_sent_again: sweep);
fn a_sweep_that_is_too_heavy_to_be_taken_back_is_shown_and_sent_again(
    stage: &Stage,
    order: &Order,
) {
    let twin = stage.node.twin_at(stage.node.tip());
    let swept = stage.mined(&order.payment.line).ok().hash();
    stage.node.be_overtaken_by(&twin);
    assert_eq!(stage.node.status(&swept), TxStatus::Unknown);

    assert_shown_as_undone(stage, order, &swept);
    assert_eq!(stage.mined(&order.payment.line).ok().hash(), swept);
    order.payment.assert_arrives(stage, 1);
}

scenario!(a_payment_by_one_account_does_not_void_an_undone_sweep: sweep);
fn a_payment_by_one_account_does_not_void_an_undone_sweep(stage: &Stage, order: &Order) {
    let fork = stage.node.tip();
    let swept = stage.mined(&order.payment.line).ok().hash();
    stage.node.undo_after(fork);
    stage.fund(&order.lock, &[500]);
    stage.mined(&order.other.line).ok();
    order.other.assert_arrives(stage, 1);
    // The rerun goes on with the change of that payment.
    assert_eq!(stage.mined(&order.payment.line).ok().hash(), swept);
    stage.node.settle();
    assert!(order.payment.arrivals(stage).contains(&swept));
}

scenario!(a_payment_that_the_pool_takes_back_needs_nothing: ckb);
fn a_payment_that_the_pool_takes_back_needs_nothing(stage: &Stage, order: &Order) {
    let twin = stage.node.twin_at(stage.node.tip());
    let paid = stage.mined(&order.payment.line).ok().hash();
    stage.node.be_overtaken_by(&twin);
    assert_eq!(stage.node.status(&paid), TxStatus::Pending);
    assert_eq!(stage.listed(&paid)["next"], "wait");
    stage.mined(&order.other.line).ok();
    order.payment.assert_arrives(stage, 1);
}

scenario!(the_next_payment_brings_back_one_that_was_undone: ckb, token, dao, multisig, migrate);
fn the_next_payment_brings_back_one_that_was_undone(stage: &Stage, order: &Order) {
    let fork = stage.node.tip();
    let paid = stage.mined(&order.payment.line).ok().hash();
    stage.node.mine(15);
    stage.node.undo_after(fork);
    assert_shown_as_undone(stage, order, &paid);

    let next = stage.mined(&order.other.line).ok();
    assert_has(&next.stderr, &format!("{paid:#x}"));
    order.other.assert_arrives(stage, 1);
    assert_eq!(order.payment.arrivals(stage), [paid]);
    let balance = stage.json(&format!("balance {}", order.holder));
    assert_eq!(balance["lost"], serde_json::json!([]));
}

scenario!(an_equal_command_is_the_rerun_of_an_undone_payment: ckb, list, dao, migrate);
fn an_equal_command_is_the_rerun_of_an_undone_payment(stage: &Stage, order: &Order) {
    let fork = stage.node.tip();
    let paid = stage.mined(&order.payment.line).ok().hash();
    stage.node.undo_after(fork);
    assert_eq!(stage.mined(&order.payment.line).ok().hash(), paid);
    order.payment.assert_arrives(stage, 1);

    // That run has reported it again.
    stage.node.mine(24);
    assert_eq!(stage.list().len(), 0);
    assert_ne!(stage.mined(&order.payment.line).ok().hash(), paid);
    order.payment.assert_arrives(stage, 2);
}

scenario!(two_equal_payments_that_were_undone_both_come_back: ckb);
fn two_equal_payments_that_were_undone_both_come_back(stage: &Stage, order: &Order) {
    let fork = stage.node.tip();
    stage.mined(&order.payment.line).ok();
    stage.mined(&order.payment.line).ok();
    stage.node.undo_after(fork);
    stage.mined(&order.other.line).ok();
    order.payment.assert_arrives(stage, 2);
}

scenario!(a_payment_that_another_machine_has_voided_stays_listed_until_its_rerun: ckb);
fn a_payment_that_another_machine_has_voided_stays_listed_until_its_rerun(
    stage: &Stage,
    order: &Order,
) {
    let lost = stage.submit(&order.payment.line);
    stage.node.lose_pool();
    let rival = stage
        .mined(&order.other.with("--home elsewhere"))
        .ok()
        .hash();
    stage.attempt(&order.payment.with("--timeout 0")).exits(3);
    order.payment.assert_arrives(stage, 0);

    stage.node.mine(26);
    let row = stage.listed(&lost);
    assert_eq!(row["status"], "void");
    assert_eq!(row["next"], "rerun");
    assert_eq!(hash_of(&row["rival"]), rival);
    assert_ne!(stage.mined(&order.payment.line).ok().hash(), lost);
    order.payment.assert_arrives(stage, 1);
    assert!(stage.list().iter().all(|it| it["next"] == "wait"));
}
