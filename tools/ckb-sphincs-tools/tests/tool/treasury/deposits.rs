//! `deposits`: what is credited, once, and what a poll costs.

use std::time::UNIX_EPOCH;

use ckb_sphincs_core::asset::token::Label;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_node::Home;
use ckb_sphincs_wallet::chain::Ledger;
use ckb_sphincs_wallet::store::{Applied, ChangeSet, Store};
use ckb_types::core::EpochNumberWithFraction;
use ckb_types::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::support::assets::{token, type_hash};
use crate::support::relay::Relay;

const POLL: &str = "deposits --accounts list.json";

fn after(report: &Value) -> String {
    format!("{POLL} --after {}", report["cursor"].as_str().unwrap())
}

/// The account and the CKB of each row.
fn in_ckb(rows: &Value) -> Vec<(u64, u64)> {
    let row = |it: &Value| {
        (
            it["account"].as_u64().unwrap(),
            shannons(&it["amount"]) / CKB,
        )
    };
    rows.as_array().unwrap().iter().map(row).collect()
}

/// A relay to the office's node, and the flag that names it.
fn relay(office: &Office) -> (Relay, String) {
    let relay = Relay::to(&embedded_node::serve(office.chain.clone()));
    let flag = format!("--ckb-rpc {}", relay.url);
    (relay, flag)
}

#[test]
fn each_deposit_is_given_once_and_only_when_it_is_24_blocks_deep() {
    let office = Office::with_list(10);
    let locks = office.locks("list.json");
    let cell = office.issue(plain(&locks[3], 100));
    office.issue(plain(&locks[9], 200));
    office.chain.mine(21);
    let early = office.json(POLL);
    assert_eq!(in_ckb(&early["deposits"]), []);

    office.chain.mine(1);
    let first = office.json(&after(&early));
    assert_eq!(in_ckb(&first["deposits"]), [(3, 100)]);
    let deposit = &first["deposits"][0];
    assert_eq!(deposit["out_point"], cell_name(&cell));
    assert_eq!(deposit["address"], address_of(&locks[3]));
    assert_eq!(deposit["asset"], "CKB");
    assert_eq!(first["tip"], deposit["block"].as_u64().unwrap() + 23);
    assert_eq!(office.json(&after(&early)), first);
    let idle = office.json(&after(&first));
    assert_eq!(in_ckb(&idle["deposits"]), []);
    assert_eq!(idle["cursor"], first["cursor"]);
    let sooner = office.json(&format!("{} --confirmations 1", after(&first)));
    assert_eq!(in_ckb(&sooner["deposits"]), [(9, 200)]);
    assert_eq!(office.json(&after(&sooner))["cursor"], sooner["cursor"]);

    office.chain.mine(30);
    assert_eq!(in_ckb(&office.json(&after(&first))["deposits"]), [(9, 200)]);
    assert_eq!(in_ckb(&office.json(POLL)["deposits"]), [(3, 100), (9, 200)]);
    let second_block = deposit["block"].as_u64().unwrap() + 1;
    let text = office.text(&format!("{POLL} --from-block {second_block}"));
    assert!(text.starts_with(&format!(
        "account 9: 200 CKB in block {second_block}, cell 0x"
    )));
    assert_has(&text, "\n1 new deposit up to block");
    office.refuses(
        &format!("{POLL} --from-block 9999"),
        "cannot start that late",
    );
}

#[test]
fn only_plain_ckb_and_listed_tokens_at_exactly_an_address_of_the_list_are_credited() {
    let office = Office::with_list(4);
    let locks = office.locks("list.json");
    let [listed, unlisted] = [1, 2].map(|it| script_of(b"a token", &[it; 32]));
    let mut cells = vec![
        plain(&locks[0], 100),
        plain(&locks[0], 100),
        token(&locks[1], &listed, 7, b""),
        token(&locks[1], &unlisted, 8, b""),
        token(&locks[2], &listed, 0, b""),
        (typed(&locks[2], 500 * CKB, &listed), Default::default()),
        (
            output(&locks[3], 600 * CKB),
            "a note of over 16 bytes".into(),
        ),
    ];
    cells.extend(lookalikes(&locks[0]).iter().map(|it| plain(it, 1000)));
    office.json("accounts --key-file key.json --first 4 --count 1 --out next.json");
    cells.push(plain(&office.locks("next.json")[0], 1000));
    office.issue_all(&cells, &OutPoint::null());
    office.chain.mine(23);

    let poll = format!("{POLL} --token {}", type_hash(&listed));
    let found = office.json(&poll);
    let rows = |name: &str| {
        let rows = found[name].as_array().unwrap().iter();
        Value::from_iter(
            rows.map(|it| json!([it["account"], it["asset"], it["amount"], it["reason"]])),
        )
    };
    assert_eq!(
        rows("deposits"),
        json!([
            [0, "CKB", "10000000000", null],
            [0, "CKB", "10000000000", null],
            [1, type_hash(&listed), "7", null],
        ])
    );
    assert_eq!(
        rows("ignored"),
        json!([
            [1, type_hash(&unlisted), "8", "unlisted_token"],
            [2, "CKB-held", "15900000000", "held"],
            [2, "CKB-held", "50000000000", "held"],
            [3, "CKB-held", "60000000000", "held"],
        ])
    );
    assert_has(
        &office.text(&poll),
        "not credited: account 1: 8 base units of token 0x",
    );
    office.refuses(&format!("{POLL} --token USDI"), "it takes a type hash");
}

#[test]
fn a_list_of_keys_credits_strangers_and_not_its_own_sweep() {
    let office = Office::new();
    office.write(
        "phrase.txt",
        &*Phrase::generate(ParamSet::DEFAULT).unwrap().words(),
    );
    let derive = "accounts --phrase-file phrase.txt --set sphincs-shake-128f-simple --count 3";
    office.json(&format!("{derive} --out list.json"));
    let [first, second] = [0, 1].map(|at| address_of(&office.locks("list.json")[at]));
    office.fund_key([1000]);
    office.json(&format!(
        "transfer --key-file key.json --to {second} --amount 300 --yes"
    ));
    office.json(&format!(
        "sweep --accounts list.json --phrase-file phrase.txt --to {first} --yes"
    ));
    office.chain.mine(23);
    let found = office.json(POLL);
    assert_eq!(in_ckb(&found["deposits"]), [(1, 300)]);
    assert_eq!(in_ckb(&found["ignored"]), [(0, 299)]);
    assert_eq!(found["ignored"][0]["reason"], "own");

    office.json(&format!("{derive} --keys-only --out keys.json"));
    office.refuses(
        "deposits --accounts keys.json",
        "`accounts --accounts FILE`",
    );
}

#[test]
fn a_cursor_on_an_undone_block_says_what_to_take_back() {
    let office = Office::with_list(3);
    let locks = office.locks("list.json");
    office.issue(plain(&locks[0], 100));
    let fork = office.chain.tip().unwrap().number();
    let undone = office.issue(plain(&locks[1], 200));
    office.chain.mine(25);
    let stored = office.json(POLL);
    assert_eq!(in_ckb(&stored["deposits"]), [(0, 100), (1, 200)]);

    office.chain.truncate(fork);
    office.refuses(&after(&stored), "let the node catch up");
    office.issue(plain(&locks[2], 300));
    let mut error = Value::Null;
    // The new chain is shorter than the cursor, then past it, and then past it by 24 blocks.
    for blocks in [0, 5, 30] {
        office.chain.mine(blocks);
        let line = format!("{} --json", after(&stored));
        let run = office.refuses(
            &line,
            &format!("Take back the 1 deposit after block {fork}:"),
        );
        assert_has(&run.stderr, &cell_name(&undone));
        error = serde_json::from_str::<Value>(&run.stdout).unwrap()["error"].take();
        assert_eq!(error["take_back"], json!([stored["deposits"][1]]));
    }
    assert_eq!(in_ckb(&office.json(&after(&error))["deposits"]), [(2, 300)]);

    let (node, forgetful) = relay(&office);
    node.edit("get_fork_block", |_, result| *result = Value::Null);
    let line = format!("{} {forgetful}", after(&stored));
    office.refuses(&line, "Try your earlier cursors, newest first");
}

#[test]
fn a_cursor_fits_a_longer_list_and_no_other_owner() {
    let office = Office::with_list(1);
    let cursor = office.json(POLL)["cursor"].as_str().unwrap().to_owned();
    office.json("accounts --key-file key.json --count 9 --out longer.json");
    let typed = format!("\"{}\",", cursor.to_uppercase());
    office.json(&format!("deposits --accounts longer.json --after {typed}"));

    office.save_key("thief.json", &key("sphincs-shake-128f-simple", 2));
    office.json("accounts --key-file thief.json --count 1 --out swapped.json");
    let swapped = format!("deposits --accounts swapped.json --after {cursor}");
    office.refuses(&swapped, "the cursor is not for this list");
    office.refuses(&format!("{POLL} --after 1{cursor}"), "it is mistyped");
    for cut in ["", "12", &cursor[..cursor.len() - 2]] {
        office
            .run(&format!("{POLL} --after={cut}"))
            .fails(2, "this is not a cursor");
    }
}

#[test]
fn after_a_long_pause_each_run_reads_at_most_2000_blocks() {
    let office = Office::with_list(1);
    let lock = office.locks("list.json").remove(0);
    office.chain.mine(30);
    let start = office.json(POLL);
    office.chain.mine(2000 - 24);
    for ckb in [100, 200] {
        office.issue(plain(&lock, ckb));
    }
    office.chain.mine(23);
    let first = office.json(&after(&start));
    assert_eq!(first["block"], start["block"].as_u64().unwrap() + 2000);
    assert_eq!(
        (in_ckb(&first["deposits"]), &first["more"]),
        (vec![(0, 100)], &json!(true))
    );
    let second = office.json(&after(&first));
    assert_eq!(
        (in_ckb(&second["deposits"]), &second["more"]),
        (vec![(0, 200)], &json!(false))
    );
}

#[test]
fn a_node_can_neither_hide_a_deposit_nor_make_one_up() {
    let office = Office::with_list(1);
    let start = office.json(POLL);
    office.issue(plain(&office.locks("list.json")[0], 100));
    let paid = office.chain.tip().unwrap().number();
    office.chain.mine(30);
    let emptied = office.chain.block(paid).unwrap().data().as_builder();
    let emptied = emptied
        .transactions(ckb_types::packed::TransactionVec::default())
        .build();
    let with_new_header = emptied.clone().into_view().data();
    let another = office.chain.block(paid + 1).unwrap().data();
    for (block, message) in [
        (emptied, "do not match its header"),
        (with_new_header, "do not follow each other"),
        (another, "other blocks than those asked for"),
    ] {
        let (node, liar) = relay(&office);
        node.edit("get_block_by_number", move |params, result| {
            if params[0] == format!("{paid:#x}") {
                *result = json!(format!("0x{}", hex::encode(block.as_slice())));
            }
        });
        office.refuses(&format!("{} {liar}", after(&start)), message);
    }
}

/// A public chain costs more requests than a dev chain: its rewards mature, and it can be behind.
#[test]
fn a_poll_each_minute_takes_under_10_requests_and_looks_no_address_up() {
    let office = Office::with_list(2000);
    let locks = office.locks("list.json");
    office.chain.skip_epochs(10);
    office.chain.mine(30);
    let start = office.json(POLL);
    for cells in locks[..600].chunks(100) {
        let cells = Vec::from_iter(cells.iter().map(|lock| plain(lock, 100)));
        office.issue_all(&cells, &OutPoint::null());
    }
    office.chain.mine(23);

    let tip = office.chain.tip().unwrap();
    let now = UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    let recent = tip.as_advanced_builder().timestamp(now).build();
    let (node, public) = relay(&office);
    node.edit("get_consensus", |_, result| {
        let maturity = EpochNumberWithFraction::new(4, 0, 1).full_value();
        result["id"] = json!("ckb");
        result["cellbase_maturity"] = json!(format!("{maturity:#x}"));
    });
    node.on("get_epoch_by_number", |_| {
        Ok(json!({ "start_number": "0x1", "length": "0x1" }))
    });
    node.on("sync_state", |_| {
        Ok(json!({ "ibd": false, "best_known_block_number": "0x1" }))
    });
    let poll = format!("{} {public}", after(&start));
    office.refuses(&poll, "the node is behind");

    node.edit("get_tip_header", move |_, result| {
        if result.is_string() {
            *result = json!(format!("0x{}", hex::encode(recent.data().as_slice())));
        }
    });
    node.take_traffic();
    assert_eq!(in_ckb(&office.json(&poll)["deposits"]).len(), 600);
    let traffic = node.take_traffic();
    assert!(traffic.requests() < 10, "{traffic}");
    assert!(traffic.params_of("get_transaction").is_empty(), "{traffic}");
    let searches = ["get_cells", "get_transactions"].map(|it| traffic.params_of(it));
    let delegate = format!("{:#x}", locks[0].code_hash());
    assert!(
        !json!(searches).to_string().contains(&delegate),
        "{traffic}"
    );
}

#[test]
fn two_sources_give_the_same_deposits_and_one_cannot_invent_a_block() {
    let office = Office::with_list(1);
    let lock = office.locks("list.json").remove(0);
    let start = office.json(POLL);
    let forged = Arc::new((*office.chain).clone());
    office.issue(plain(&lock, 100));
    let (output, data) = plain(&lock, 9000);
    forged.issue(output, data, &[]);
    for chain in [&office.chain, &forged] {
        chain.mine(30);
    }
    let [first, second, liar] =
        [&office.chain, &office.chain, &forged].map(|it| embedded_node::serve(it.clone()));
    let poll = |other| {
        format!(
            "{} --rpc-timeout 1 --ckb-rpc {first} --ckb-rpc {other}",
            after(&start)
        )
    };
    assert_eq!(in_ckb(&office.json(&poll(&second))["deposits"]), [(0, 100)]);
    office.refuses(&poll(&liar), "disagree");
}

#[test]
fn a_token_that_was_paid_by_its_symbol_can_be_listed_by_it() {
    let office = Office::with_list(1);
    let coin = script_of(b"a token", &[1; 32]);
    let changes = ChangeSet {
        saved_tokens: vec![(
            coin.calc_script_hash().into(),
            Label::new("COIN", 2).unwrap(),
        )],
        ..ChangeSet::default()
    };
    let network = office.chain.info().unwrap().network;
    let saved = Home::new(&office.path("home")).apply(&network, &changes);
    assert_eq!(saved.unwrap(), Applied::Done);
    office.issue(token(&office.locks("list.json")[0], &coin, 1250, b""));
    let poll = format!("{POLL} --confirmations 1 --token coin");
    assert_has(&office.text(&poll), "account 0: 12.5 COIN in block");
    let deposit = office.json(&poll)["deposits"][0].take();
    assert_eq!(
        (&deposit["amount"], &deposit["decimal_amount"]),
        (&json!("1250"), &json!("12.5"))
    );
}
