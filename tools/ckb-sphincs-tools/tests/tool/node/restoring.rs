//! A lost laptop: nothing is left but the phrases, and for a multisig its sheet.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_node::RpcChain;
use ckb_sphincs_wallet::chain::Index;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionBuilder;

use crate::support::bench::Bench;
use crate::support::user::{PROGRAM, User};
use crate::support::*;

const SECP: &str = "--prikey-file secp.key --yes";

fn payee(number: u8) -> String {
    Network::TESTNET.address(&secp_lock(&[number; 20])).unwrap()
}

/// 5,000 other cells under the permanent lock, and some of nearly or just the default lock's size.
fn litter(bench: &Bench) {
    let size = embedded(SINGLE).binary.len();
    let cell = |len: usize| {
        let output = output(&permanent_lock(), (41 + len as u64) * CKB);
        (output, Bytes::from(vec![7; len]))
    };
    let small = || (0..2500).map(|at| cell(at % 40));
    let near = [size - 1, size, size + 1].map(cell);
    bench.issue(small().collect(), TransactionBuilder::default());
    bench.issue(small().chain(near).collect(), TransactionBuilder::default());
}

#[test]
#[ignore = "needs a node: make test-node"]
fn the_phrase_alone_brings_a_single_key_back_under_each_lock() {
    let bench = Bench::start();
    litter(&bench);
    for (number, set, lock) in [
        (1, "sphincs-shake-128f-simple", "single"),
        (2, "slh-dsa-sha2-128f", "all-in-one"),
    ] {
        let (old, new) = (User::new(&bench.node.url), User::new(&bench.node.url));
        old.write("secp.key", bench.read("secp.key"));
        bench.fund(&bench.secp, 200_000 * CKB);
        let made = old.json(&format!("gen-key key.json --plaintext --set {set}"));
        old.json(&format!("deploy --permanent --lock {lock} {SECP}"));
        let public_key = made["checksummed_key"].as_str().unwrap();
        old.json(&format!(
            "migrate --amount 200 --public-key {public_key} {SECP}"
        ));
        old.json(&format!("migrate --key-file key.json {SECP}"));
        let (address, held) = (
            old.address("--key-file key.json"),
            old.balance("--key-file key.json"),
        );
        drop(old);

        new.write("phrase.txt", made["phrase"].as_str().unwrap());
        let finds = new.json("scan --phrase-file phrase.txt --gap 1")["finds"].take();
        let recover = finds[0]["recover"].as_str().unwrap().replace('\'', "");
        let restored = new.json(&(recover.replace("ckb-sphincs-tools", "") + " --plaintext"));
        let key = format!("--key-file {}", restored["file"].as_str().unwrap());
        assert_eq!(new.address(&key), address);
        let to = payee(number);
        let sent = new.json(&format!("transfer {key} --all --to {to} --yes"));
        assert_eq!(
            new.balance(&format!("--address {to}")),
            held - fee_of(&sent)
        );

        let copy = new.json(&format!("deploy --permanent --lock {lock} --yes"));
        assert_eq!(copy["status"], "already_deployed");
    }

    // The node itself does the filtering: only the lock and the one cell of its size are listed.
    let size = embedded(SINGLE).binary.len();
    let chain = RpcChain::new(&bench.node.url, std::time::Duration::from_secs(60)).unwrap();
    let listed = chain.cells_by_size(&permanent_lock(), size..size + 1);
    assert_eq!(listed.unwrap().len(), 2);
}

#[test]
#[ignore = "needs a node: make test-node"]
fn two_phrases_and_the_sheet_bring_a_two_of_three_back() {
    let bench = Bench::start();
    let (old, new) = (User::new(&bench.node.url), User::new(&bench.node.url));
    old.write("secp.key", bench.read("secp.key"));
    bench.fund(&bench.secp, 50_000 * CKB);
    // A stranger's cell that can be spent, which only the sheet and the spends lead to.
    let code = bench.json("deploy --trial --lock all-in-one --prikey-file rich.key --yes");
    let cell = code["deployment"]["out_point"].as_str().unwrap();
    old.json(&format!("deployment add --tx-hash {cell}"));
    let mut create = "multisig create --threshold 2 --out team.json".to_owned();
    for (at, set) in (1..).zip(crate::shared_signing::SETS) {
        let phrase = old.text(&format!("gen-key unused-{at}.json --plaintext --set {set}"));
        old.write("phrase.txt", &phrase);
        let made = old.json(&format!(
            "recover {at}.json --plaintext --phrase-file phrase.txt --account {at}"
        ));
        create += &format!(
            " --public-key {}",
            made["checksummed_key"].as_str().unwrap()
        );
        if at != 2 {
            new.write(&format!("phrase-{at}.txt"), phrase);
        }
    }
    let address = old.json(&create)["address"].as_str().unwrap().to_owned();
    old.json(&format!("migrate --multisig team.json {SECP}"));
    let (sheet, file) = (
        old.text("backup --multisig team.json"),
        old.read("team.json"),
    );
    drop(old);

    let lines = sheet.split_once("with a node:\n").unwrap().1.lines();
    let lines = lines.filter(|line| !line.contains("key-2.json"));
    let script = lines.map(|line| match line.split_once("recover key-") {
        Some((_, rest)) => format!("{line} --plaintext < phrase-{}.txt\n", &rest[..1]),
        None => format!("{line}\n"),
    });
    let script = String::from_iter(script).replace("ckb-sphincs-tools", &format!("'{PROGRAM}'"));
    Run::of(new.spawnable("bash").args(["-euxc", &script])).ok();
    assert_eq!(new.read("multisig.json"), file);
    let (to, signers) = (payee(3), "--key-file key-1.json --key-file key-3.json");
    new.json(&format!(
        "transfer --multisig multisig.json {signers} --to {to} --amount 100 --yes"
    ));

    // Once it has spent, its address leads to its keys and its code.
    std::fs::remove_dir_all(new.path("home")).unwrap();
    new.json(&format!(
        "multisig import --address {address} --out again.json"
    ));
    assert_eq!(new.read("again.json"), file);
    new.json(&format!(
        "transfer --multisig again.json {signers} --to {to} --all --yes"
    ));
    let lost = 50_000 * CKB - new.balance(&format!("--address {to}"));
    assert!((1..CKB / 100).contains(&lost));
}
