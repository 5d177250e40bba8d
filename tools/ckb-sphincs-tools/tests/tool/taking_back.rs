//! What the program prints, it takes back; what it is given, it never prints raw.

use ckb_sphincs_core::amount::{Ckb, parse_shannons};
use ckb_sphincs_core::text::printable;

use crate::support::user::User;
use crate::support::world::World;
use crate::support::*;

#[test]
fn a_cell_is_taken_as_it_is_printed_by_every_flag() {
    let world = World::bare("sphincs-shake-128f-simple");
    let code = cell_name(&world.code_cell(embedded(SINGLE).binary));
    let added = world.json(&format!("deployment add --tx-hash {code}"));
    assert_eq!(added["deployment"]["out_point"], code);
    let cell = cell_name(&world.fund(&world.secp, 500 * CKB));
    let moved = world.json(&format!(
        "cc-to-sphincsplus --tx-hash {cell}: --key-file key.json --prikey-file secp.key --yes"
    ));
    let cell = moved["transactions"][0]["outputs"][0]["out_point"]
        .as_str()
        .unwrap();
    let (hash, index) = cell.split_once(':').unwrap();
    let back = format!(
        "cc-to-secp --key-file key.json --lock-arg {} --dry-run",
        hex::encode(world.secp.args().raw_data())
    );
    for flags in [
        format!("--tx-hash {cell} --sp-tx-hash {code}"),
        format!("--tx-hash \"{cell}\", --tx-index {index}"),
        format!("--tx-hash {hash}-{index} --cell-dep {code},"),
    ] {
        let shown = world.json(&format!("{back} {flags}"));
        assert_eq!(shown["transactions"][0]["inputs"][0]["out_point"], cell);
    }
    for (flags, message) in [
        (format!("--tx-hash {hash}"), "--tx-index is required"),
        (
            format!("--tx-hash {cell} --sp-tx-hash {hash}"),
            "--sp-tx-index is required",
        ),
        (
            format!("--tx-hash {cell} --tx-index 7"),
            "name different outputs",
        ),
        (format!("--tx-hash {hash}:x"), "an index is a whole number"),
    ] {
        world.run(&format!("{back} {flags}")).fails(2, message);
    }
    let to = world.address_of(&world.secp);
    world.text(&format!(
        "tx build --key-file key.json --to {to} --tx-hash {cell} --out pay.json"
    ));
}

#[test]
fn amounts_and_fees_are_taken_with_their_units() {
    let world = World::funded();
    for flags in [
        "--amount 100 CKB --fee 0.001 CKB --max-fee 1 ckb",
        "--amount 10000000000 shannons --fee 100000 shannons",
    ] {
        let shown = world.json(&world.transfer(&format!("{flags} --dry-run")));
        assert_eq!(
            shannons(&shown["transactions"][0]["outputs"][0]["capacity"]),
            100 * CKB
        );
        assert_eq!(fee_of(&shown), 100_000);
    }
    for amount in [0, 1, 17_410, u64::MAX] {
        assert_eq!(parse_shannons(&Ckb(amount).to_string()).unwrap(), amount);
        assert_eq!(parse_shannons(&amount.to_string()).unwrap(), amount);
    }
    for unclear in ["0.001", "1,000", "-1", ""] {
        assert_fails(parse_shannons(unclear), "a whole number of shannons");
    }
}

#[test]
fn keys_and_code_hashes_are_taken_with_their_labels() {
    let user = User::offline();
    let printed = user.text("gen-key key.json --plaintext --set slh-dsa-sha2-128f");
    let line = "address --offline mainnet";
    let expected = user.text(&format!("{line} --key-file key.json --lock all-in-one"));
    let (_, code_hash) = expected
        .lines()
        .find_map(|it| it.split_once("code hash"))
        .unwrap();
    let report = user.text("public-key --key-file key.json --json");
    for key in [
        printed.lines().nth(1).unwrap(),
        report
            .lines()
            .find(|it| it.contains("checksummed_key"))
            .unwrap(),
    ] {
        let run =
            Run::of(
                user.command(line)
                    .args(["--public-key", key, "--deployment", code_hash]),
            );
        assert_eq!(run.ok().stdout.trim(), expected);
    }
}

#[test]
fn a_signature_is_taken_as_it_was_saved_and_raw_bytes_are_named() {
    let user = User::offline();
    user.save_key("key.json", &key("slh-dsa-sha2-128f", 1));
    let flags = format!("--key-file key.json --message {}", "07".repeat(32));
    let verify = format!("verify {flags} --signature-file saved");
    let report = user.json(&format!("signature {flags}"));
    let hex = report["signature"].as_str().unwrap();
    for saved in [
        format!("{report:#}"),
        format!("Signing...\n{report}"),
        format!("Signing...\r\n{hex}\r\n"),
        report["signature"].to_string(),
    ] {
        user.write("saved", saved);
        user.text(&verify);
    }
    user.write("saved", unhex(&report["signature"]));
    user.refuses(&verify, "saved: holds raw bytes");
}

#[test]
fn nothing_that_a_user_types_reaches_the_terminal_raw() {
    const HOSTILE: [char; 5] = ['\u{9b}', '\u{202e}', '\u{1b}', '\r', '\u{7}'];
    let world = World::funded();
    let text = format!("x{}2J", String::from_iter(HOSTILE));
    let send = world.transfer("--dry-run");
    for line in [
        "@",
        "--@",
        "-@",
        "sets @",
        "tx @",
        "help @",
        "completions @",
        "sets --json=@",
        "sets --rpc-timeout @",
        "tx show @",
        "tx show --@",
        "tx show @ --json",
        "gen-key @ --plaintext --json",
        "gen-key @ --plaintext",
        "gen-key k --set @",
        "balance --address @",
        "balance --public-key @",
        "balance --key-file key.json --lock @",
        "balance --key-file key.json --home key.json/@",
        "deployment add --migration @",
        "deployment add --tx-hash @",
        &format!("{send} --amount @"),
        &format!("{send} --all --fee @"),
    ] {
        let words = line.split_whitespace().map(|word| word.replace('@', &text));
        let run = Run::of(world.command("").args(words));
        let shown = run.stdout + &run.stderr;
        assert!(
            !shown.is_empty() && !shown.contains(HOSTILE),
            "{line}: {shown:?}"
        );
    }
    assert_has(
        &Run::of(world.command(&send).args(["--amount", &text])).stderr,
        "x\\u{9b}\\u{202e}",
    );
}

#[test]
fn a_name_in_any_script_is_printed_as_it_is() {
    for name in ["cle\u{301}.json", "कुंजी.json", "密钥.json", "it's \"a\\b\""] {
        assert_eq!(printable(name), name);
    }
}
