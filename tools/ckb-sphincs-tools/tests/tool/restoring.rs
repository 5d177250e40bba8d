//! Backup sheets, checksummed keys, and checking and restoring a multisig.

use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::public_key;
use ckb_sphincs_core::text::key_to_text;
use serde_json::json;

use crate::shared_signing::{SETS, key_flag, team};
use crate::support::server;
use crate::support::user::User;
use crate::support::world::World;
use crate::support::*;

/// A machine whose node does not answer.
fn air_gapped() -> User {
    User::new(&server::start(|_| Err(server::Fault::Close)))
}

#[test]
fn a_sheet_has_no_secret_and_its_commands_restore_any_account() {
    let world = World::bare("sphincs-shake-128f-simple");
    let cell = cell_name(&world.code_cell(embedded(SINGLE).binary));
    let printed = world.text("gen-key first.json --plaintext");
    world.write("phrase.txt", &printed);
    let made = world.json("recover third.json --account 31 --phrase-file phrase.txt --plaintext");
    let change = "change-passphrase --key-file third.json";
    Run::of(
        world
            .command(change)
            .env("CKB_SPHINCS_NEW_PASSPHRASE", "horse"),
    )
    .ok();

    let (sheet, address) = (
        world.text("backup --key-file third.json"),
        world.address("--key-file third.json"),
    );
    for fact in ["account    31", &address, &cell, "permanent"] {
        assert_has(&sheet, fact);
    }
    let secret = read_json(world.path("first.json"))["secret_key"].to_string();
    assert!(
        !world
            .text("backup --key-file first.json")
            .contains(&secret[3..35])
    );

    let command = world.json("backup --key-file third.json")["commands"][0].clone();
    let command = command.as_str().unwrap().replace("ckb-sphincs-tools", "");
    let rest = "--phrase-file phrase.txt --plaintext";
    for (name, line) in [("a", &command), ("b", &command.replace("--account 31", ""))] {
        let restored = world.json(&format!("{} {rest}", line.replace("key.json", name)));
        assert_eq!(restored["public_key"], made["public_key"]);
        assert_eq!(restored["account"], 31);
    }
    let line = format!("{} {rest}", command.replace("key.json", "c"));
    world.refuses(
        &line.replace("--account 31", "--account 3"),
        "does not give this public key",
    );
    world.refuses(&line.replacen("simple", "robust", 1), "different sets");
}

#[test]
fn a_sheet_never_states_an_account_that_the_file_does_not_vouch_for() {
    let user = air_gapped();
    user.json("gen-key key.json --plaintext");
    assert_eq!(read_json(user.path("key.json"))["version"], 1);
    let sheet = user.json("backup --key-file key.json");
    assert_eq!(
        (&sheet["account"], &sheet["addresses"]),
        (&json!(0), &json!([]))
    );
    let good = user.read("key.json");
    for damage in ["\"account\": 7", "\"account\": \"x\"", "\"acount\": 0"] {
        user.write("key.json", good.replace("\"account\": 0", damage));
        assert_eq!(
            user.json("backup --key-file key.json")["account"],
            json!(null)
        );
        user.text(&format!(
            "signature --key-file key.json --message {}",
            "11".repeat(32)
        ));
    }
    let offline = user.text("backup --key-file key.json --offline testnet");
    for fact in [
        "not recorded in this file",
        "\nckt1",
        "`deploy --permanent --set sphincs-shake-128f-simple`",
    ] {
        assert_has(&offline, fact);
    }
}

#[test]
fn a_seed_passphrase_is_on_the_sheet_as_a_flag() {
    let user = air_gapped();
    user.write("phrase.txt", user.text("gen-key first.json --plaintext"));
    let line = "recover key.json --phrase-file phrase.txt --plaintext --seed-passphrase";
    Run::of(
        user.command(line)
            .env("CKB_SPHINCS_SEED_PASSPHRASE", "hidden"),
    )
    .ok();
    let sheet = user.text("backup --key-file key.json");
    assert!(sheet.contains("--account 0 --seed-passphrase") && !sheet.contains("hidden"));
}

#[test]
fn a_mistyped_key_makes_no_address_and_one_with_no_checksum_needs_a_past() {
    let world = World::bare(SETS[0]);
    world.code_cell(embedded(LockKind::AllInOne).binary);
    world.fund(&world.secp, 2000 * CKB);
    let checked = world.text("public-key --key-file key.json");
    let (bare, other) = (
        key_to_text(world.key.public_key()),
        public_key::encode(key(SETS[1], 2).public_key()),
    );
    assert_eq!(
        world.json("public-key --key-file key.json")["checksummed_key"],
        checked
    );
    let last = if checked.ends_with('q') { 'p' } else { 'q' };
    let typo = format!("{}{last}", &checked[..checked.len() - 1]);
    for (line, depends) in [
        (
            &*format!("multisig create --threshold 2 --out team.json --public-key {other}"),
            true,
        ),
        ("address", true),
        ("migrate --dry-run --prikey-file secp.key", true),
        (
            "cc_to_sphincsplus --amount 100 --yes --prikey-file secp.key",
            true,
        ),
        ("balance", false),
    ] {
        let run = |key: &str| {
            let _ = std::fs::remove_file(world.path("team.json"));
            world.run(&format!("{line} --public-key {key}"))
        };
        run(&typo).fails(2, "mistyped");
        if depends {
            let said = run(&bare).fails(1, "no checksum").stderr;
            assert!(!said.contains(&checked) && !world.path("team.json").exists());
        } else {
            run(&bare).ok();
        }
    }
    world.assert_nothing_sent();
    // Once the key has received, the chain vouches for it.
    let convert = "cc_to_sphincsplus --amount 100 --yes --prikey-file secp.key --public-key";
    for key in [&checked, &bare] {
        world.json(&format!("{convert} {key}"));
    }
    let address = world.address(&format!("--public-key {checked}"));
    assert_eq!(world.address(&format!("--public-key {bare}")), address);
    let offline = format!("address --offline testnet --lock all-in-one --public-key {bare}");
    world.refuses(&offline, "no checksum");
    assert_eq!(world.balance("--key-file key.json"), 200 * CKB);
    let line = format!("migrate --public-key {checked} --prikey-file secp.key --yes");
    assert_has(
        &world.run(&line).ok().stderr,
        "cannot tell that you can sign",
    );
    assert!(world.held(&world.secp).is_empty());
    world
        .run(&format!("{line} --amount 100 --dao"))
        .fails(2, "cannot be used with");
}

#[test]
fn a_signer_with_no_node_checks_the_address_and_the_policy() {
    let ((world, _, lock), signer) = (team("--threshold 2 --required 1"), air_gapped());
    signer.write("team.json", world.read("team.json"));
    signer.save_key("mine.json", &key(SETS[1], 7));
    signer.save_key("other.json", &key(SETS[1], 8));
    let address = world.address_of(&lock);
    assert_eq!(signer.address("--multisig team.json"), address);
    signer.refuses(
        "address --multisig team.json --offline mainnet",
        "not mainnet",
    );
    let shown = signer.json("multisig show team.json --key-file mine.json");
    assert_eq!(
        (&shown["address"], &shown["own_key"]),
        (&json!(address), &json!(2))
    );
    assert_eq!(shown["code"]["cell"], "unchecked");
    assert_has(
        &signer.text("multisig show --multisig team.json"),
        " (required)\n  key 2",
    );
    signer.refuses(
        "multisig show team.json --key-file other.json",
        "is NOT a key",
    );
    assert_has(
        &signer.text("backup --multisig team.json"),
        "--threshold 2 --required 1",
    );

    // The same keys, of which one is enough.
    let keys: String = SETS.iter().map(|set| key_flag(set, 7)).collect();
    world.json(&format!(
        "multisig create --threshold 1 --out loose.json {keys}"
    ));
    world.fund(&world.secp, 1000 * CKB);
    world.json("cc_to_sphincsplus --all --multisig loose.json --prikey-file secp.key --yes");
    for name in ["team", "loose"] {
        world.json(&format!(
            "tx build --multisig {name}.json --to {address} --amount 100 --out {name}.tx"
        ));
        signer.write(&format!("{name}.tx"), world.read(&format!("{name}.tx")));
    }
    let sign = "--key-file mine.json --multisig team.json --yes";
    signer.refuses(&format!("tx sign loose.tx {sign}"), "another policy");
    assert_eq!(signer.read("loose.tx"), world.read("loose.tx"));
    signer.json(&format!("tx sign team.tx {sign}"));

    // The same policy under other code, and on another chain.
    let edited = |address: &str| {
        world
            .read("team.json")
            .replace(&world.address_of(&lock), address)
    };
    signer.write(
        "team.json",
        edited(&world.address_of(&script_of(b"x", &lock.args().raw_data()))),
    );
    signer.refuses(&format!("tx sign team.tx {sign}"), "another policy");
    let unknown = signer.run("multisig show team.json").ok();
    assert_has(&unknown.stdout, "UNKNOWN lock");
    assert_has(&unknown.stderr, "may let its author take the funds");
    world.write("unknown.json", signer.read("team.json"));
    assert_has(
        &world.text("backup --multisig unknown.json"),
        "a restore starts with `deployment add`",
    );
    let single = script_of(&embedded(SINGLE).binary, &lock.args().raw_data());
    signer.write("team.json", edited(&world.address_of(&single)));
    signer.refuses("multisig show team.json", "no SPHINCS+ multisig");
    let mut moved = read_json(world.path("team.json"));
    moved["genesis_hash"] = format!("0x{}", "11".repeat(32)).into();
    signer.write("team.json", moved.to_string());
    signer.refuses(
        &format!("tx sign team.tx {sign}"),
        "the multisig is for chain 0x11111111",
    );
}

#[test]
fn a_lost_multisig_file_is_rebuilt_from_a_transaction_or_the_chain() {
    let (world, signers, lock) = team("--threshold 1");
    let (address, payee) = (world.address_of(&lock), world.address_of(&world.secp));
    let import = format!("multisig import --address {address} --out chain.json --home empty");
    world.refuses(&import, "no spend from this address");
    world.refuses(&import.replace(&address, &payee), "no SPHINCS+ multisig");
    world.json(&format!(
        "tx build --multisig team.json --to {payee} --amount 100 --out pay.json"
    ));
    signers.write("pay.json", world.read("pay.json"));
    signers.json("multisig import pay.json --out file.json");
    assert_eq!(signers.read("file.json"), world.read("team.json"));

    signers.json("tx sign pay.json --key-file 2.key --yes");
    world.write("signed.json", signers.read("pay.json"));
    world.json("tx send signed.json --yes");
    world.json(&import);
    assert_eq!(world.read("chain.json"), world.read("team.json"));
    world.refuses(&import, "is not overwritten");
}
