//! Making, reading and watching lists of deposit addresses.

use ckb_types::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::support::world::World;

#[test]
fn a_public_key_gives_addresses_whose_args_are_its_lock_hash_and_their_number() {
    let office = Office::with_list(3);
    let typed = office.json("public-key --key-file key.json")["checksummed_key"].take();
    let accounts = format!("accounts --public-key {}", typed.as_str().unwrap());
    assert_eq!(
        office.text(&format!("{accounts} --count 3")),
        office.read("list.json").trim()
    );
    let owner = office.address("--key-file key.json");
    let owner_hash = Network::TESTNET.parse_address(&owner).unwrap();
    let owner_hash = owner_hash.calc_script_hash();
    for first in [65_400, 0x7fff_ff80, 0xa5c3_9600, u32::MAX - 299] {
        let name = format!("{first}.json");
        let made = office.json(&format!(
            "{accounts} --first {first} --count 300 --out {name}"
        ));
        assert_eq!(
            (&made["accounts"], &made["owner"]),
            (&json!(300), &json!(owner))
        );
        let expected = (first..=first + 299).map(|tag: u32| {
            let args = [&[0], owner_hash.as_slice(), &tag.to_le_bytes()].concat();
            script_of(&embedded(LockKind::Delegate).binary, &args)
        });
        assert_eq!(office.locks(&name), Vec::from_iter(expected));
    }

    office.refuses(&format!("{accounts} --count 0"), "from 1 to 10,000,000");
    office.refuses(
        &format!("{accounts} --count 10000001"),
        "from 1 to 10,000,000",
    );
    office.refuses(
        &format!("{accounts} --count 2 --first 4294967295"),
        "the last account is",
    );
    office.refuses(
        &format!("{accounts} --count 2 --out list.json"),
        "not overwritten",
    );
    office.refuses("accounts --accounts list.json", "has its addresses already");
    let both = office.run(&format!("{accounts} --count 2 --phrase-file phrase.txt"));
    both.fails(2, "cannot be used with");
}

#[test]
fn there_are_no_addresses_until_the_delegate_lock_is_on_the_chain() {
    let office = Office::new();
    let accounts = "accounts --key-file key.json --count 1 --out list.json";
    office.refuses(accounts, "--lock delegate");
    assert!(!office.path("list.json").exists());
}

#[test]
fn a_list_that_is_changed_in_any_way_is_refused() {
    let office = Office::with_list(3);
    let locks = office.locks("list.json");
    let text = office.read("list.json");
    let file = read_json(office.path("list.json"));
    let refuses = |edited: String, message: &str| {
        assert_ne!(edited, text);
        office.write("edited.json", edited);
        for command in ["deposits", "balance", "history"] {
            office.refuses(&format!("{command} --accounts edited.json"), message);
        }
    };
    let second = address_of(&locks[1]);
    refuses(
        text.replace(&second, &payee(1)),
        "the line of account 1 is not",
    );
    refuses(
        text.replace("\"account\": 2", "\"account\": 1"),
        "account 2 is not",
    );
    refuses(
        text.replace("\"count\": 3", "\"count\": 2"),
        "account 1 is not",
    );
    refuses(
        text.replace("\"count\": 3", "\"count\": 0"),
        "was edited: a list has",
    );
    refuses(
        text.replace("\"first\"", "\"x\": [],\n  \"first\""),
        "was edited",
    );
    let owner = file["owner_address"].as_str().unwrap();
    refuses(
        text.replace(owner, &payee(1)),
        "keys do not give its address",
    );
    refuses(text[..text.len() - 6].into(), "cut short");
    refuses(format!("{text}{{}}"), "goes on after its end");
    refuses(file.to_string(), "was edited or reformatted");
    let sorted = text.replacen('{', &format!("{{{}", " ".repeat(300)), 1);
    refuses(sorted, "was edited or reformatted");

    // Every line fits this head, whose code is a thief's.
    let mut forged = text.clone();
    for lock in &locks {
        let stolen = script_of(b"a thief's", &lock.args().raw_data());
        let hashes = [lock, &stolen].map(|it| format!("{:#x}", it.code_hash()));
        forged = forged.replace(&hashes[0], &hashes[1]);
        forged = forged.replace(&address_of(lock), &address_of(&stolen));
    }
    refuses(forged, "not under a released delegate lock");

    office.write(
        "windows.json",
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
    );
    assert_eq!(office.balance("--accounts windows.json"), 0);
}

#[test]
fn balance_and_history_show_exactly_the_addresses_of_the_list() {
    let office = Office::with_list(5);
    office.json("accounts --key-file key.json --first 5 --count 1 --out next.json");
    let locks = office.locks("list.json");
    for (account, ckb) in [(4, 100), (1, 200), (4, 300)] {
        office.issue(plain(&locks[account], ckb));
    }
    for other in lookalikes(&locks[1])
        .iter()
        .chain(&office.locks("next.json"))
    {
        office.issue(plain(other, 1000));
    }
    office.fund_key([500]);
    office.chain.pause();
    let to = address_of(&locks[2]);
    office.json(&format!(
        "transfer --key-file key.json --to {to} --amount 90 --no-wait --yes"
    ));

    let balance = office.json("balance --accounts list.json");
    let rows = balance["addresses"].as_array().unwrap().iter();
    let ckb = |value: &Value| shannons(value) / CKB;
    let rows = rows.map(|it| {
        json!([
            it["account"],
            ckb(&it["total"]),
            ckb(&it["pending"]["incoming"])
        ])
    });
    assert_eq!(
        Value::from_iter(rows),
        json!([[1, 200, 0], [2, 0, 90], [4, 400, 0]])
    );
    let history = office.text("history --accounts list.json --csv");
    assert_eq!(
        columns(&history, "kind amount account"),
        [
            "received|100.00000000|4",
            "received|200.00000000|1",
            "received|300.00000000|4"
        ]
    );
    let events = office.json("history --accounts list.json")["history"].take();
    assert_eq!(events.as_array().unwrap().len(), 3);
}

#[test]
fn with_no_node_the_records_give_the_addresses_and_mainnet_needs_safe_ones() {
    let world = World::on(&Network::TESTNET, "sphincs-shake-128f-simple");
    world.deploy(SINGLE);
    world.deploy(LockKind::Delegate);
    let accounts = "accounts --key-file key.json --count 2";
    let offline = world
        .run(&format!("{accounts} --offline testnet --ckb-rpc offline"))
        .ok();
    assert_has(&offline.stderr, "it is not checked");
    assert_eq!(offline.stdout.trim(), world.text(accounts));
    world
        .run(&format!("{accounts} --offline mainnet --ckb-rpc offline"))
        .fails(1, "on mainnet");

    let office = Office::new();
    office.write("list.json", offline.stdout);
    office.refuses("deposits --accounts list.json", "the list is for testnet");
}
