//! What `balance` shows of the pool.

use serde_json::{Value, json};

use super::orders::{Order, Payment};
use super::stage::{KEY, Stage, address, hashes_of, payee};
use crate::support::assets::{plain, token, type_hash};
use crate::support::*;

/// The shannons that come in, go out, and come back as change.
fn flows(report: &Value) -> [u64; 3] {
    ["incoming", "outgoing", "change"].map(|it| shannons(&report["pending"][it]))
}

/// Submits a payment, and returns its fee.
fn submit(stage: &Stage, payment: &Payment) -> u64 {
    fee_of(&stage.attempt(&payment.with("--no-wait")).ok().json)
}

scenario!(ones_own_payment_is_pending_with_its_change: ckb, multisig);
fn ones_own_payment_is_pending_with_its_change(stage: &Stage, order: &Order) {
    let outgoing = 500 * CKB + submit(stage, &order.payment);
    let change = 5000 * CKB - outgoing;
    for whose in [
        &order.holder,
        &format!("--address {}", address(&order.lock)),
    ] {
        let report = stage.json(&format!("balance {whose}"));
        assert_eq!(flows(&report), [0, outgoing, change]);
        assert_eq!(report["addresses"][0]["pending"], report["pending"]);
        assert_eq!(
            hashes_of(&report["pending"]["transactions"]),
            stage.node.pool()
        );
        assert_eq!(shannons(&report["total"]), 5000 * CKB);
        assert_eq!(shannons(&report["expected"]), change);
        assert_eq!(report["whole_pool"], true);
    }
    let text = stage.text(&format!("balance {}", order.holder));
    assert_has(&text, "pending: 500.00");
    assert_has(&text, "That will leave 4499.99");
    let theirs = stage.json(&format!("balance --address {}", address(&payee(1))));
    assert_eq!(flows(&theirs), [500 * CKB, 0, 0]);

    stage.node.settle();
    let report = stage.json(&format!("balance {}", order.holder));
    assert_eq!(flows(&report), [0; 3]);
    assert_eq!(shannons(&report["total"]), change);
    assert_eq!(report["expected"], report["total"]);
}

scenario!(a_chain_of_payments_and_a_gift_each_count_once: ckb);
fn a_chain_of_payments_and_a_gift_each_count_once(stage: &Stage, order: &Order) {
    let fees = submit(stage, &order.payment) + submit(stage, &order.other);
    stage.give(vec![plain(&order.lock, 80)], Default::default());
    let outgoing = 700 * CKB + fees;
    let change = 5000 * CKB - outgoing;
    let report = stage.json(&format!("balance {KEY}"));
    assert_eq!(flows(&report), [80 * CKB, outgoing, change]);
    assert_eq!(shannons(&report["expected"]), change + 80 * CKB);

    let hidden = format!("balance {KEY} --ckb-rpc {}", stage.node.url_without_pool());
    let report = stage.json(&hidden);
    assert_eq!(flows(&report), [0, outgoing, change]);
    assert_eq!(report["whole_pool"], false);
    assert_has(&stage.text(&hidden), "may be missing");

    // With no record of them, the pool tells the same.
    stage.lose_home();
    let report = stage.json(&format!("balance {KEY}"));
    assert_eq!(flows(&report), [80 * CKB, outgoing, change]);
}

scenario!(tokens_are_pending_both_ways);
fn tokens_are_pending_both_ways(stage: &Stage) {
    let (script, mint) = stage.new_token();
    let cells = vec![
        token(&stage.lock, &script, 1000, b""),
        plain(&stage.lock, 5000),
    ];
    stage.give(cells, mint.clone());
    stage.node.settle();
    let name = type_hash(&script);
    let amount = format!("--token {name} --amount 300 --base-units");
    submit(stage, &Payment::transfer(KEY, payee(1), &amount));
    stage.give(vec![token(&stage.lock, &script, 7, b"")], mint);

    assert_eq!(
        stage.json(&format!("balance {KEY}"))["pending"]["tokens"],
        json!([{ "type_hash": name, "standard": "sUDT", "incoming": "7", "outgoing": "300" }])
    );
    let text = stage.text(&format!("balance {KEY}"));
    assert_has(
        &text,
        &format!("300 of sUDT token {name} (base units) going out"),
    );
    assert_has(
        &text,
        &format!("7 of sUDT token {name} (base units) coming in"),
    );
}

scenario!(each_account_shows_its_own_and_a_move_between_them_costs_its_fee: sweep);
fn each_account_shows_its_own_and_a_move_between_them_costs_its_fee(stage: &Stage, order: &Order) {
    stage.json("accounts --phrase-file phrase.txt --set sphincs-shake-128f-simple --count 7 --out seven.json");
    let empty = &read_json(stage.path("seven.json"))["accounts"][6]["address"];
    let line = format!(
        "transfer --key-file first.json --to {} --amount 300 --yes --no-wait",
        empty.as_str().unwrap()
    );
    let fee = fee_of(&stage.attempt(&line).ok().json);

    let report = stage.json("balance --accounts seven.json");
    let rows = report["addresses"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|it| &it["account"])),
        [0, 1, 2, 3, 4, 6]
    );
    assert_eq!(rows[0]["address"], address(&order.lock));
    assert_eq!(flows(&rows[0]), [0, 300 * CKB + fee, 700 * CKB - fee]);
    assert_eq!(flows(&rows[1]), [0; 3]);
    assert_eq!(flows(&rows[5]), [300 * CKB, 0, 0]);
    assert_eq!(flows(&report), [0, fee, 1000 * CKB - fee]);
    assert_eq!(shannons(&report["expected"]), 5000 * CKB - fee);
}

scenario!(a_payment_whose_parent_is_lost_is_no_gift: sweep);
fn a_payment_whose_parent_is_lost_is_no_gift(stage: &Stage, order: &Order) {
    let twin = stage.node.twin_at(stage.node.tip());
    let sweep = format!("sweep {} --to {} --yes", order.keys, address(&stage.lock));
    let swept = stage.mined(&sweep).ok().hash();
    let payment = Payment::transfer(KEY, payee(2), "--amount 100");
    let child = stage.submit(&payment.line);
    stage.node.be_overtaken_by(&twin);
    assert_eq!(stage.node.pool(), [child]);

    let report = stage.json(&format!("balance {KEY}"));
    assert_eq!(flows(&report), [0; 3]);
    assert_eq!(shannons(&report["expected"]), 0);
    assert_eq!(report["lost"][0]["tx_hash"], format!("{swept:#x}"));
    let stranger = stage.json(&format!("balance --address {}", address(&payee(9))));
    assert_eq!(stranger["lost"], json!([]));

    stage.attempt(&format!("{sweep} --no-wait")).ok();
    payment.assert_arrives(stage, 1);
}
