//! The tests that run the earlier releases themselves. `make old-homes` builds those.

use std::fs;
use std::path::{Path, PathBuf};

use ckb_jsonrpc_types as rpc;
use ckb_sphincs_wallet::chain::{Ledger, Pool, TxStatus};
use ckb_types::H256;
use ckb_types::core::TransactionView;
use serde_json::{Value, json};

use super::*;
use crate::support::old_homes::copy_over;

fn program(release: Release) -> PathBuf {
    let folder = std::env::var_os("OLD_PROGRAMS").expect("OLD_PROGRAMS is set");
    Path::new(&folder).join(release.0)
}

fn run_old(scene: &Scene, release: Release, line: &str) -> Run {
    let mut command = scene.spawnable(program(release));
    Run::of(command.args(line.split_whitespace()))
}

/// Runs a release, and notes what it pays.
struct Recorder {
    scene: Scene,
    release: Release,
    payments: Value,
    transactions: Vec<TransactionView>,
}

impl Recorder {
    fn new(release: Release) -> Self {
        let recorder = Self {
            scene: Scene::new(),
            release,
            payments: json!({}),
            transactions: Vec::new(),
        };
        let code = cell_flags("", &recorder.scene.code);
        recorder.run(&format!("deployment add {code}")).ok();
        recorder
    }

    fn run(&self, line: &str) -> Run {
        run_old(&self.scene, self.release, line)
    }

    fn input(&self, number: usize) -> String {
        format!("--input {}", cell_name(&self.scene.cells[number]))
    }

    /// Leaves the transaction in the pool. A run that waits for its block exits with 3.
    fn send(&mut self, name: &str, command: &str, flags: &str) {
        let chain = &self.scene.chain;
        chain.pause();
        let run = self.run(&format!("{command} {flags} --timeout 0"));
        let expected = if flags.contains("--no-wait") { 0 } else { 3 };
        assert_eq!(run.code, Some(expected), "{name}: {}", run.stderr);
        let hash = chain.pooled().unwrap().unwrap().pop().unwrap();
        let tx = chain.transactions(std::slice::from_ref(&hash)).unwrap();
        self.transactions.extend(tx.into_iter().flatten());
        self.payments[name] = json!({ "command": command, "tx_hash": H256::from(hash) });
    }

    /// The same, and then a rerun reports the commit.
    fn pay(&mut self, name: &str, command: &str, flags: &str) {
        self.send(name, command, flags);
        self.scene.chain.resume();
        self.run(command).ok();
    }

    fn build(&mut self, name: &str, terms: &str, input: usize) {
        let command = format!("tx build --key-file key.json {terms}");
        let file = format!("{name}.json");
        let input = self.input(input);
        self.run(&format!("{command} {input} --out {file}")).ok();
        let hash = read_json(self.scene.path(&file))["tx_hash"].take();
        self.payments[name] = json!({ "command": command, "tx_hash": hash });
    }

    /// A list with one payee and a memo.
    fn csv(&self, name: &str) -> String {
        let row = format!("{},100,memo of {name}\n", payee(name));
        self.scene.write(&format!("{name}.csv"), row);
        format!("--csv {name}.csv")
    }

    /// One that is committed and was never reported, and one that the node has lost.
    fn leave_notes(&mut self) {
        self.send("unreported", &transfer("unreported", 100), "");
        self.scene.chain.mine(1);
        self.send("unsettled", &transfer("unsettled", 100), "");
        self.scene.chain.clear_pool();
    }

    fn save(self) {
        let Self { scene, release, .. } = &self;
        let is_committed = |tx: &&TransactionView| {
            matches!(scene.chain.status(&tx.hash()), Ok(TxStatus::Committed(_)))
        };
        let unsigned = |tx: &TransactionView| rpc::Transaction {
            witnesses: Vec::new(),
            ..tx.data().into()
        };
        let committed = self.transactions.iter().filter(is_committed).map(unsigned);
        let scenario = json!({
            "genesis_hash": scene.network().0,
            "payments": self.payments,
            "committed": Vec::from_iter(committed),
        });
        scene.write("scenario.json", format!("{scenario:#}\n"));
        fs::remove_file(scene.path("key.json")).unwrap();
        let _ = fs::remove_dir_all(release.folder());
        copy_over(&scene.path(""), &release.folder());
    }
}

#[test]
#[ignore = "rewrites the fixtures: make old-homes"]
fn write_the_first_releases_home() {
    let mut old = Recorder::new(Release::FIRST);
    old.leave_notes();
    old.save();
}

#[test]
#[ignore = "rewrites the fixtures: make old-homes"]
fn write_the_second_releases_home() {
    let mut old = Recorder::new(Release::SECOND);
    let chain = old.scene.chain.clone();
    let with_id = |name: &str, ckb| format!("{} --id {name}", transfer(name, ckb));
    let from_list = |list| format!("transfer --key-file key.json {list} --yes");

    let command = from_list(old.csv("final")) + " --id final";
    old.pay("final", &command, &old.input(0));

    // The plain payment takes the cell of the lost one, whose id is then paid anew.
    old.send("void", &with_id("anew", 100), &old.input(1));
    chain.clear_pool();
    old.pay("plain", &from_list(old.csv("plain")), &old.input(1));
    chain.mine(30);
    old.pay("anew", &with_id("anew", 100), &old.input(2));

    let terms = |name| format!("--to {} --amount 100", payee(name));
    old.build("sent", &terms("sent"), 3);
    let sign = "tx sign sent.json --key-file key.json --yes --out signed.json";
    old.run(sign).ok();
    old.pay("sent", "tx send signed.json --id sent --yes", "");
    fs::remove_file(old.scene.path("signed.json")).unwrap();
    chain.mine(30);

    old.build("filed", &(terms("filed") + " --id filed"), 4);
    old.build("open", &old.csv("open"), 5);

    old.send("unreported", &transfer("unreported", 100), &old.input(6));
    chain.mine(1);
    old.send("unsettled", &transfer("unsettled", 100), &old.input(7));
    chain.clear_pool();

    // Only the parent's change is enough for the child.
    let flags = old.input(10) + " --no-wait";
    old.send("parent", &with_id("parent", 100), &flags);
    old.send("child", &transfer("child", 20_000), "--no-wait");
    chain.clear_pool();
    old.save();
}

/// Neither release can pay, or say that an id is unused.
fn assert_kept_out(scene: &Scene) {
    let cell = cell_flags("", &scene.cells[9]);
    let arg = "07".repeat(20);
    let terms = format!("--key-file key.json --to {} --amount 100", payee("new"));
    let in_both = [
        transfer("new", 100),
        format!("cc_to_secp {cell} --key_file key.json --lock_arg 0x{arg} --yes"),
        format!(
            "cc_to_sphincsplus --all --key_file key.json --prikey {} --yes",
            "01".repeat(32)
        ),
        format!("deploy --prikey {} --yes", "01".repeat(32)),
        format!("tx build {terms} --out new.json"),
    ];
    let in_second = [
        "tx status --id final".to_owned(),
        "tx status --id new".to_owned(),
        transfer("new", 100) + " --id new",
        transfer("new", 100) + " --no-wait",
        format!("tx build {terms} --id new --out new.json"),
        "tx send signed.json --id new --yes".to_owned(),
        "tx send signed.json --yes".to_owned(),
        "dao deposit --key-file key.json --amount 200 --yes".to_owned(),
    ];
    let first = in_both.iter().map(|line| (Release::FIRST, line));
    let second = in_both
        .iter()
        .chain(&in_second)
        .map(|it| (Release::SECOND, it));
    for (release, line) in first.chain(second) {
        let run = run_old(scene, release, &format!("{line} --json"));
        let output = run.stdout + &run.stderr;
        assert_eq!(run.code, Some(1), "{release:?} {line}: {output}");
        assert_has(&output, "update the tool");
        assert!(!output.contains("unused"), "{output}");
    }
    assert_eq!(scene.arrivals("new"), 0);
}

#[test]
#[ignore = "needs the earlier releases: make old-homes"]
fn earlier_releases_fail_on_a_home_that_this_one_has_used() {
    let new = Scene::recorded();
    let imported = [Release::FIRST, Release::SECOND].map(Scene::left_by);
    for scene in imported.iter().chain([&new]) {
        scene.json("deployment list");
        copy_over(
            &Release::SECOND.folder().join("open.json"),
            &scene.path("file.json"),
        );
        scene.json("tx sign file.json --key-file key.json --yes --out signed.json");
        assert_kept_out(scene);
    }
}

/// A run that began before the import, or whose user deleted the file that asks for an update.
#[test]
#[ignore = "needs the earlier releases: make old-homes"]
fn earlier_releases_fail_behind_the_marker_too() {
    let scene = Scene::left_by(Release::SECOND);
    scene.json("deployment list");
    let folder = format!("home/{:#x}", Release::SECOND.network().0);
    let deployments = scene.path(&folder).join("deployments");
    fs::remove_dir_all(&deployments).unwrap();
    copy_over(
        &scene.path(&folder).join("old-records/deployments"),
        &deployments,
    );
    for (release, line) in [
        (Release::FIRST, transfer("new", 100)),
        (Release::SECOND, transfer("new", 100)),
        (Release::SECOND, transfer("new", 100) + " --id new"),
        (Release::SECOND, "tx status --id final".into()),
    ] {
        let run = run_old(&scene, release, &format!("{line} --json"));
        let output = run.stdout + &run.stderr;
        assert_ne!(run.code, Some(0), "{output}");
        assert_has(&output, &folder);
        assert!(!output.contains("unused"), "{output}");
    }
    assert_eq!(scene.arrivals("new"), 0);
}
