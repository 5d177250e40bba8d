//! Watch-only lists, and sweeping them.

use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sphincs::ParamSet;
use serde_json::{Value, json};

use super::*;
use crate::support::world::World;

const DERIVE: &str = "accounts --phrase-file phrase.txt --set sphincs-shake-128f-simple";

fn new_phrase(user: &User, name: &str) {
    user.write(name, &*Phrase::generate(ParamSet::DEFAULT).unwrap().words());
}

fn addresses(user: &User, list: &str) -> Vec<String> {
    let accounts = read_json(user.path(list))["accounts"].take();
    let accounts = accounts.as_array().unwrap().iter();
    accounts
        .map(|it| it["address"].as_str().unwrap().into())
        .collect()
}

#[test]
fn a_list_is_made_apart_watched_and_swept() {
    let office = Office::new();
    new_phrase(&office, "phrase.txt");
    office.json(&format!(
        "{DERIVE} --first 5 --count 4 --keys-only --out keys.json --ckb-rpc offline"
    ));
    office.json("accounts --accounts keys.json --out list.json");
    assert_eq!(
        office.text(&format!("{DERIVE} --first 5 --count 4")),
        office.read("list.json").trim()
    );
    let all = addresses(&office, "list.json");
    office.json("recover six.json --phrase-file phrase.txt --set sphincs-shake-128f-simple --account 6 --plaintext");
    assert_eq!(office.address("--key-file six.json"), all[1]);

    for (at, ckb) in [(1, 100), (3, 200), (1, 300), (0, 1000)] {
        office.fund(&all[at], ckb);
    }
    let balance = office.json("balance --accounts keys.json --cells");
    let rows = balance["addresses"].as_array().unwrap().iter();
    let rows = rows.map(|it| json!([it["account"], shannons(&it["total"]) / CKB]));
    assert_eq!(
        Value::from_iter(rows),
        json!([[5, 1000], [6, 400], [8, 200]])
    );

    new_phrase(&office, "other.txt");
    let sweep = format!(
        "sweep --accounts list.json --to {} --yes --phrase-file",
        all[0]
    );
    office.refuses(
        &format!("{sweep} other.txt"),
        "does not give the key of account 5",
    );
    let swept = office.json(&format!("{sweep} phrase.txt"));
    assert_eq!(
        swept["transactions"][0]["inputs"].as_array().unwrap().len(),
        3
    );
    assert_eq!(
        office.balance(&format!("--address {}", all[0])),
        1600 * CKB - fee_of(&swept)
    );
    office.refuses(&format!("{sweep} phrase.txt"), "nothing to move");

    let history = office.text("history --accounts list.json --csv");
    assert!(history.starts_with("time,block,tx_hash,kind,asset,amount,account,address,depth,"));
    let rows = columns(
        &history,
        "kind amount account address depth to from_accounts",
    );
    let swept = format!("599.{:08}", CKB - fee_of(&swept));
    assert_eq!(rows[1], format!("received|200.00000000|8|{}|4||", all[3]));
    assert_eq!(
        rows[4..],
        [
            format!("received|{swept}|5|{}|1||#6 #8", all[0]),
            format!("sent|-400.00000000|6|{}|1|{}|", all[1], all[0]),
            format!("sent|-200.00000000|8|{}|1|{}|", all[3], all[0]),
        ]
    );
    let text = office.text("history --accounts list.json");
    assert_has(&text, &format!("account 5: received {swept} CKB\n"));
    assert_has(&text, &format!("    from {} (account 6)\n", all[1]));
    assert_eq!(
        office.json("history --accounts list.json")["history"][0]["accounts"][0]["account"],
        6
    );
}

#[test]
fn a_sweep_fills_each_transaction_up_to_the_size_or_the_cycles() {
    let (world, _) = World::new();
    new_phrase(&world, "phrase.txt");
    world.json(&format!("{DERIVE} --count 5 --out list.json"));
    for address in addresses(&world, "list.json") {
        world.fund(
            &Network::TESTNET.parse_address(&address).unwrap(),
            100 * CKB,
        );
    }
    let sweep = format!(
        "sweep --accounts list.json --phrase-file phrase.txt --to {} --yes",
        payee(1)
    );
    let spread = |report: &Value| -> Vec<usize> {
        let transactions = report["transactions"].as_array().unwrap().iter();
        transactions
            .map(|it| it["inputs"].as_array().unwrap().len())
            .collect()
    };
    let whole = world.json(&format!("{sweep} --dry-run"));
    assert_eq!(spread(&whole), [5]);
    let [cycles, size] =
        ["cycles", "size"].map(|it| whole["transactions"][0][it].as_u64().unwrap());
    world.node.set(
        "get_consensus",
        "max_block_cycles",
        json!(format!("{:#x}", cycles * 8 / 10)),
    );
    assert_eq!(spread(&world.json(&format!("{sweep} --dry-run"))), [3, 2]);
    world.node.set(
        "tx_pool_info",
        "tx_size_limit",
        json!(format!("{:#x}", size / 2)),
    );
    let swept = world.json(&format!("{sweep} --confirmations 2"));
    assert_eq!(spread(&swept), [2, 2, 1]);
    assert_eq!(
        world.held(&secp_lock(&[1; 20])).iter().sum::<u64>(),
        500 * CKB - fee_of(&swept)
    );
}

#[test]
fn a_list_that_is_edited_or_too_long_is_refused() {
    let office = Office::new();
    new_phrase(&office, "phrase.txt");
    office.json(&format!("{DERIVE} --count 2 --out list.json"));
    let all = addresses(&office, "list.json");
    office.write(
        "swapped.json",
        office.read("list.json").replace(&all[0], &all[1]),
    );
    office.refuses("balance --accounts swapped.json", "account 0: was edited");
    office.refuses(&format!("{DERIVE} --count 100001"), "from 1 to 100,000");
    office.refuses(
        &format!("{DERIVE} --count 2 --first 4294967295"),
        "the last account is",
    );
    let limited = "accounts --phrase-file phrase.txt --set slh-dsa-sha2-128-24 --count 11";
    office.refuses(limited, "from 1 to 10 accounts");
}

#[test]
fn capacity_that_a_type_script_guards_is_not_shown_as_a_deposit_of_ckb() {
    let office = Office::new();
    new_phrase(&office, "phrase.txt");
    office.json(&format!("{DERIVE} --count 1 --out list.json"));
    let address = addresses(&office, "list.json").remove(0);
    let lock = Network::TESTNET.parse_address(&address).unwrap();
    let cell = typed(&lock, 5000 * CKB, &script_of(b"never", &[]));
    office.chain.issue(cell, Default::default(), &[]);
    let history = office.text("history --accounts list.json --csv");
    assert_has(&history, "received,CKB,0.00000000,0,");
    assert_has(&history, "received,CKB-held,5000.00000000,0,");
    let part = &office.json("history --accounts list.json")["history"][0]["accounts"][0];
    assert_eq!(
        (shannons(&part["change"]), shannons(&part["held"])),
        (0, 5000 * CKB)
    );
}
