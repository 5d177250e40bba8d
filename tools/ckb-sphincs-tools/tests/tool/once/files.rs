//! Transaction files beside other payments.

use ckb_sphincs_core::address::Network;

use super::orders::{Order, Payment};
use super::stage::{Stage, hash_of, payee};
use crate::support::*;

const SEND: &str = "tx send pay.json --yes";

scenario!(a_file_and_an_equal_command_are_two_payments_or_one_is_refused: ckb, token, list, dao);
fn a_file_and_an_equal_command_are_two_payments_or_one_is_refused(stage: &Stage, order: &Order) {
    stage.fund(&order.lock, &[5000]);
    let built = order.build(stage, &order.payment.terms, "pay.json");
    let command = stage.mined(&order.payment.line);
    assert_eq!(stage.mined(SEND).ok().hash(), built);
    if command.code == Some(0) {
        assert_ne!(command.hash(), built);
        order.payment.assert_arrives(stage, 2);
    } else {
        command.refused("pay.json");
        order.payment.assert_arrives(stage, 1);
    }
}

scenario!(a_command_that_needs_the_cell_of_a_file_names_it: ckb, all, token, list, dao, multisig);
fn a_command_that_needs_the_cell_of_a_file_names_it(stage: &Stage, order: &Order) {
    order.build(stage, &order.other.terms, "pay.json");
    let refused = stage.mined(&order.payment.line).refused("pay.json");
    assert_eq!(refused.json["error"]["kind"], "funds");
    stage.mined(SEND).ok();
    order.other.assert_arrives(stage, 1);
    order.payment.assert_arrives(stage, 0);
}

scenario!(a_command_keeps_off_the_cell_of_a_file: ckb, all, token, dao, multisig);
fn a_command_keeps_off_the_cell_of_a_file(stage: &Stage, order: &Order) {
    order.build(stage, &order.other.terms, "pay.json");
    // It is the smaller one, and so not the first choice.
    stage.fund(&order.lock, &[1000]);
    stage.mined(&order.payment.line).ok();
    stage.mined(SEND).ok();
    order.payment.assert_arrives(stage, 1);
    order.other.assert_arrives(stage, 1);
}

scenario!(a_sweep_keeps_off_the_file_of_one_account: sweep);
fn a_sweep_keeps_off_the_file_of_one_account(stage: &Stage, order: &Order) {
    let terms = &order.other.terms;
    stage.json(&format!(
        "tx build --key-file first.json {terms} --out pay.json"
    ));
    order.sign(stage, "pay.json");
    let swept = stage.mined(&order.payment.line).ok();
    assert_eq!(stage.node.transaction(&swept.hash()).inputs().len(), 4);
    stage.mined(SEND).ok();
    order.other.assert_arrives(stage, 1);
}

scenario!(a_conversion_keeps_off_the_cell_of_a_file: ckb);
fn a_conversion_keeps_off_the_cell_of_a_file(stage: &Stage, order: &Order) {
    order.build(stage, &order.payment.terms, "pay.json");
    let shown = stage.json("tx show pay.json");
    let cell = shown["inputs"][0]["out_point"].as_str().unwrap();
    let to = Network::TESTNET.address(&payee(11)).unwrap();
    let convert = format!("cc_to_secp --tx_hash {cell} --key_file key.json --to {to} --yes");
    stage.mined(&convert).refused("pay.json");
    stage.mined(SEND).ok();
}

scenario!(an_abandoned_file_frees_its_cell: ckb);
fn an_abandoned_file_frees_its_cell(stage: &Stage, order: &Order) {
    order.build(stage, &order.payment.terms, "pay.json");
    stage.json("tx abandon pay.json");
    assert_eq!(stage.list().len(), 0);

    // A signed copy must not push out the payment that has its cell now.
    stage.submit(&order.other.line);
    stage.node.lose_pool();
    stage.mined(SEND).exits(1);
    stage.mined(&order.other.line).ok();
    order.other.assert_arrives(stage, 1);
    order.payment.assert_arrives(stage, 0);
}

/// With a second free cell, the files of 900 CKB and of 950 to one payee. The first is built.
fn corrected(stage: &Stage, order: &Order) -> Payment {
    stage.fund(&order.lock, &[5000]);
    let wrong = Payment::transfer(&order.keys, payee(1), "--amount 900");
    order.build(stage, &wrong.terms, "pay.json");
    Payment::transfer(&order.keys, payee(1), "--amount 950")
}

scenario!(a_second_file_for_one_payee_must_say_what_it_is: ckb, token, list, multisig);
fn a_second_file_for_one_payee_must_say_what_it_is(stage: &Stage, order: &Order) {
    corrected(stage, order);
    let build = order.build_line(&order.payment.terms, "new.json");
    let refused = stage.attempt(&build).refused("--replaces pay.json");
    assert_has(refused.message(), "--id");
    assert!(!stage.path("new.json").exists());

    let terms = format!("{} --id second", order.payment.terms);
    order.build(stage, &terms, "new.json");
    stage.mined("tx send new.json --yes").ok();
    stage.mined(SEND).ok();
    order.payment.assert_arrives(stage, 2);
}

scenario!(only_one_of_a_file_and_its_correction_commits: ckb, multisig);
fn only_one_of_a_file_and_its_correction_commits(stage: &Stage, order: &Order) {
    let right = corrected(stage, order);
    let terms = format!("{} --replaces pay.json", right.terms);
    let built = order.build(stage, &terms, "new.json");
    let list = stage.list();
    assert_eq!(
        Vec::from_iter(list.iter().map(|it| &it["file"])),
        ["new.json"]
    );

    stage.mined(SEND).exits(1);
    stage.mined("tx send new.json --yes").ok();
    assert_ne!(stage.mined(&format!("{SEND} --timeout 0")).code, Some(0));
    stage.node.settle();
    assert_eq!(right.arrivals(stage), [built]);
}

scenario!(a_correction_cannot_commit_after_another_machine_has_sent_the_file: ckb);
fn a_correction_cannot_commit_after_another_machine_has_sent_the_file(
    stage: &Stage,
    order: &Order,
) {
    let right = corrected(stage, order);
    let terms = format!("{} --replaces pay.json", right.terms);
    order.build(stage, &terms, "new.json");
    let wrong = stage.mined(&format!("{SEND} --home elsewhere")).ok().hash();

    let late = stage.mined("tx send new.json --yes --timeout 0");
    let reports_the_first = late.code == Some(0) && late.hash() == wrong;
    assert!(late.code != Some(0) || reports_the_first, "{late:?}");
    stage.node.settle();
    assert_eq!(right.arrivals(stage), [wrong]);
}

scenario!(a_file_is_listed_until_it_is_final: ckb);
fn a_file_is_listed_until_it_is_final(stage: &Stage, order: &Order) {
    let built = order.build(stage, &order.payment.terms, "pay.json");
    let row = stage.listed(&built);
    assert_eq!(row["status"], "built");
    assert_eq!(row["file"], "pay.json");
    assert_eq!(row["next"], "send_file");
    let listed = stage.text("tx list");
    assert_has(&listed, "tx send");
    assert_has(&listed, "Its first output is ");
    let balance = stage.json(&format!("balance {} --cells", order.holder));
    let open_file = &balance["addresses"][0]["cells"][0]["open_file"];
    assert_eq!(hash_of(&open_file["tx_hash"]), built);

    stage.mined(SEND).ok();
    assert_eq!(stage.listed(&built)["next"], "wait");
    stage.mined(SEND).resumes(&built);
    stage.node.mine(24);
    assert_eq!(stage.list().len(), 0);
    order.payment.assert_arrives(stage, 1);
}
