//! A home folder that is restored from a backup, or lost.

use ckb_types::packed::Byte32;

use super::orders::{Order, Payment};
use super::stage::{KEY, Outcome, Stage, hashes_of, payee};
use crate::support::*;

/// Asserts that the run stopped for these spends. Returns the command that it gives for them.
#[track_caller]
fn in_doubt(outcome: Outcome, unknown: &[&Byte32], matching: &[&Byte32]) -> String {
    let outcome = outcome.exits(3);
    for (field, expected) in [("unknown_spends", unknown), ("matching", matching)] {
        let mut named = hashes_of(&outcome.json["error"][field]);
        let mut expected = Vec::from_iter(expected.iter().copied().cloned());
        named.sort();
        expected.sort();
        assert_eq!(named, expected, "{field}: {}", outcome.stderr);
        for hash in named {
            assert_has(outcome.message(), &format!("{hash:#x}"));
        }
    }
    let quoted = outcome.message().split('`').skip(1).step_by(2);
    let commands = Vec::from_iter(quoted.filter_map(|it| it.strip_prefix("ckb-sphincs-tools ")));
    assert_eq!(commands.len(), 1, "{}", outcome.message());
    assert!(commands[0].starts_with("tx account"));
    commands[0].into()
}

scenario!(a_backup_from_before_a_higher_fee_pays_once: ckb, token, list, multisig);
fn a_backup_from_before_a_higher_fee_pays_once(stage: &Stage, order: &Order) {
    let line = order.payment.with("--id w");
    let first = stage.submit(&line);
    stage.back_up();
    let dearer = stage.submit(&format!("{line} --fee-rate 5000"));
    assert_ne!(dearer, first);
    stage.node.settle();
    stage.node.mine(26);

    stage.restore();
    stage.mined(&line).resumes(&dearer);
    order.payment.assert_arrives(stage, 1);
    let status = stage.json("tx status --id w");
    assert_eq!(status["status"], "committed");
    assert_eq!(status["tx_hash"], format!("{dearer:#x}"));
}

scenario!(a_backup_pays_once_while_the_higher_fee_is_young: ckb);
fn a_backup_pays_once_while_the_higher_fee_is_young(stage: &Stage, order: &Order) {
    let line = order.payment.with("--id w");
    stage.submit(&line);
    stage.back_up();
    stage.submit(&format!("{line} --fee-rate 5000"));
    // First it is in the pool, and then in a block.
    for _ in 0..2 {
        stage.restore();
        let rerun = stage.attempt(&format!("{line} --no-wait --timeout 0"));
        assert!(matches!(rerun.code, Some(0 | 3)), "{rerun:?}");
        order.payment.assert_arrives(stage, 1);
    }
    stage.node.mine(26);
    stage.mined(&line).ok();
    order.payment.assert_arrives(stage, 1);
}

scenario!(a_backup_from_before_a_higher_fee_with_no_id_pays_once: ckb, dao, migrate);
fn a_backup_from_before_a_higher_fee_with_no_id_pays_once(stage: &Stage, order: &Order) {
    stage.time_out(&order.payment.line);
    stage.back_up();
    let dearer = stage.mined(&order.payment.with("--fee-rate 5000")).ok();
    stage.node.mine(26);

    stage.restore();
    stage.mined(&order.payment.line).resumes(&dearer.hash());
    order.payment.assert_arrives(stage, 1);
}

scenario!(an_id_is_in_doubt_after_the_home_folder_is_lost: ckb, token, list, multisig);
fn an_id_is_in_doubt_after_the_home_folder_is_lost(stage: &Stage, order: &Order) {
    let line = order.payment.with("--id w");
    let paid = stage.mined(&line).ok().hash();
    stage.node.mine(26);
    stage.lose_home();

    let command = in_doubt(stage.mined(&line), &[&paid], &[&paid]);
    let status = stage.attempt("tx status --id w").exits(3);
    assert_eq!(status.json["status"], "in_doubt");
    in_doubt(
        stage.attempt(&format!("{line} --dry-run")),
        &[&paid],
        &[&paid],
    );
    let build = order.build_line(&order.payment.terms, "pay.json --id w");
    in_doubt(stage.attempt(&build), &[&paid], &[&paid]);
    assert!(!stage.path("pay.json").exists());

    stage.attempt(&command).ok();
    stage.mined(&line).resumes(&paid);
    order.payment.assert_arrives(stage, 1);
}

scenario!(a_spend_in_the_pool_puts_an_id_in_doubt: ckb, all);
fn a_spend_in_the_pool_puts_an_id_in_doubt(stage: &Stage, order: &Order) {
    let line = order.payment.with("--id w");
    let paid = stage.submit(&line);
    // With this cell, a second payment would not conflict with the first.
    stage.give(vec![assets::plain(&order.lock, 5000)], Default::default());
    stage.lose_home();

    let rerun = stage.attempt(&format!("{line} --no-wait"));
    let command = in_doubt(rerun, &[&paid], &[&paid]);
    stage.attempt(&command).ok();
    stage.node.settle();
    stage.mined(&line).resumes(&paid);
    order.payment.assert_arrives(stage, 1);
}

scenario!(a_backup_that_lacks_an_id_puts_it_in_doubt: ckb);
fn a_backup_that_lacks_an_id_puts_it_in_doubt(stage: &Stage, order: &Order) {
    let known = stage.mined(&order.other.with("--id v")).ok().hash();
    stage.back_up();
    let line = order.payment.with("--id w");
    let paid = stage.mined(&line).ok().hash();
    stage.restore();

    stage.mined(&order.other.with("--id v")).resumes(&known);
    in_doubt(stage.mined(&line), &[&paid], &[&paid]);
    stage.json(&format!("tx account {KEY} --id w --tx-hash {paid:#x}"));
    stage.mined(&line).resumes(&paid);
    order.payment.assert_arrives(stage, 1);
}

scenario!(one_command_accounts_for_spends_that_pay_others: ckb);
fn one_command_accounts_for_spends_that_pay_others(stage: &Stage, order: &Order) {
    let first = stage.mined(&order.other.line).ok().hash();
    let second = stage.mined(&order.other.with("--id v")).ok().hash();
    stage.lose_home();

    let line = order.payment.with("--id w");
    let command = in_doubt(stage.mined(&line), &[&first, &second], &[]);
    order.payment.assert_arrives(stage, 0);
    stage.attempt(&command).ok();
    stage.mined(&line).ok();
    order.payment.assert_arrives(stage, 1);

    // They are accounted for, but either may still be the payment of a lost id.
    let lost = order.other.with("--id v");
    let stopped = stage.mined(&lost).exits(3);
    assert_eq!(hashes_of(&stopped.json["error"]["matching"]).len(), 2);
    stage.json(&format!("tx account {KEY} --id v --tx-hash {second:#x}"));
    stage.mined(&lost).resumes(&second);
    let new = order.other.with("--id u");
    stage.mined(&new).exits(3);
    order.other.assert_arrives(stage, 2);
    stage.json(&format!("tx account {KEY} --no-id --tx-hash {first:#x}"));
    stage.mined(&new).ok();
    order.other.assert_arrives(stage, 3);
}

scenario!(an_id_is_not_tied_to_a_transaction_with_other_terms: ckb);
fn an_id_is_not_tied_to_a_transaction_with_other_terms(stage: &Stage, order: &Order) {
    let other = stage.mined(&order.other.line).ok().hash();
    stage.lose_home();
    stage.attempt(&format!("tx account {KEY} --id w --tx-hash {other:#x}"));
    let rerun = stage.mined(&order.payment.with("--id w"));
    // A success would say that the payee has been paid.
    let paid = usize::from(rerun.code == Some(0));
    order.payment.assert_arrives(stage, paid);
}

scenario!(a_payment_with_no_id_meets_no_doubt: ckb);
fn a_payment_with_no_id_meets_no_doubt(stage: &Stage, order: &Order) {
    stage.mined(&order.payment.with("--id w")).ok();
    stage.lose_home();
    stage.mined(&order.payment.line).ok();
    order.payment.assert_arrives(stage, 2);
}

scenario!(gifts_and_ones_own_payments_raise_no_doubt: ckb);
fn gifts_and_ones_own_payments_raise_no_doubt(stage: &Stage, order: &Order) {
    stage.mined(&order.payment.line).ok();
    stage
        .mined(&format!("dao deposit {KEY} --amount 200 --yes"))
        .ok();
    order.build(stage, &order.other.terms, "pay.json");
    stage.mined("tx send pay.json --yes").ok();
    stage.fund(&order.lock, &[100]);
    // By then they are final, and a run with no id has tidied up.
    stage.node.mine(26);
    stage
        .mined(&Payment::transfer(KEY, payee(5), "--amount 100").line)
        .ok();

    let unused = stage.attempt("tx status --id w").exits(1);
    assert_eq!(unused.json["status"], "unused");
    stage.mined(&order.payment.with("--id w")).ok();
    order.payment.assert_arrives(stage, 2);
}
