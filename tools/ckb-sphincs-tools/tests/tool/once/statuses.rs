//! `tx status`, `tx list`, a dry run and the real run say the same of a payment.

use ckb_types::packed::Byte32;

use super::orders::Order;
use super::stage::{Stage, hash_of};

#[track_caller]
fn assert_all_say(stage: &Stage, line: &str, hash: &Byte32, status: &str) {
    let pool = stage.node.pool();
    assert_eq!(stage.status(hash), status);
    assert_eq!(stage.listed(hash)["status"], status);
    let dry = stage.attempt(&format!("{line} --dry-run")).ok();
    assert_eq!(hash_of(&dry.json["earlier"]), *hash, "{dry:?}");
    assert_eq!(dry.json["earlier_status"], status);
    assert_eq!(stage.node.pool(), pool);
}

scenario!(all_agree_on_an_unsettled_payment: ckb, all, token, list, dao, sweep, migrate);
fn all_agree_on_an_unsettled_payment(stage: &Stage, order: &Order) {
    let line = &order.payment.line;
    let hash = stage.time_out(line);
    assert_all_say(stage, line, &hash, "submitted");
    stage.node.lose_pool();
    assert_all_say(stage, line, &hash, "dropped");
    assert_eq!(stage.time_out(line), hash);
    stage.node.settle();
    assert_all_say(stage, line, &hash, "committed");
    stage.mined(line).resumes(&hash);
    order.payment.assert_arrives(stage, 1);
}

scenario!(all_agree_on_a_file_whose_send_is_unsettled: multisig);
fn all_agree_on_a_file_whose_send_is_unsettled(stage: &Stage, order: &Order) {
    let line = "tx send pay.json --yes";
    let hash = order.build(stage, &order.payment.terms, "pay.json");
    assert_eq!(stage.time_out(line), hash);
    stage.node.lose_pool();
    assert_all_say(stage, line, &hash, "dropped");
    stage.time_out(line);
    stage.node.settle();
    assert_all_say(stage, line, &hash, "committed");
    stage.mined(line).resumes(&hash);
}

scenario!(a_payment_is_listed_until_it_is_24_deep: ckb);
fn a_payment_is_listed_until_it_is_24_deep(stage: &Stage, order: &Order) {
    assert_eq!(stage.list().len(), 0);
    let line = order.payment.with("--id w");
    let hash = stage.submit(&line);
    assert_all_say(stage, &line, &hash, "submitted");
    let row = stage.listed(&hash);
    assert_eq!(row["id"], "w");
    assert_eq!(row["next"], "wait");
    assert!(row["block"].is_null());

    stage.node.settle();
    let depth = stage.listed(&hash)["depth"].as_u64().unwrap();
    stage.node.mine(23 - depth);
    assert_eq!(stage.listed(&hash)["depth"], 23);
    stage.node.mine(1);
    assert_eq!(stage.list().len(), 0);
    assert_eq!(stage.json("tx status --id w")["depth"], 24);
}

scenario!(a_dry_run_after_a_reported_payment_shows_a_new_one: ckb);
fn a_dry_run_after_a_reported_payment_shows_a_new_one(stage: &Stage, order: &Order) {
    let first = stage.mined(&order.payment.line).ok().hash();
    let dry = stage.attempt(&order.payment.with("--dry-run")).ok();
    assert!(dry.json["earlier"].is_null());
    assert_ne!(dry.hash(), first);
    assert_eq!(stage.mined(&order.payment.line).ok().hash(), dry.hash());
    order.payment.assert_arrives(stage, 2);
}
