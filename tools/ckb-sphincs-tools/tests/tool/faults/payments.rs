//! The commands that send: run until one exits with 0, each pays exactly once.

use ckb_sphincs_wallet::secp::SecpKey;
use ckb_types::packed::{OutPoint, Script};

use super::trial::Trial;
use super::*;
use crate::support::assets::plain;
use crate::support::scene::{Scene, payee, transfer};
use crate::support::world::SECP_KEY;
use crate::support::*;

/// `count` is that of [`faults`].
fn pays_once(scene: &Scene, line: &str, count: usize) {
    let trial = Trial::new(scene, line, &[]);
    assert_ne!(trial.before, trial.after, "{line}");
    let mut chosen = faults(&trial.calls, count);
    // The disk's answer to a commit is where a failed call can have done its work.
    let syncs = trial.calls.windows(2).filter(|it| it[0].commits());
    chosen.extend(
        strided(syncs.map(|it| &it[1]), 3)
            .into_iter()
            .map(|it| (it, ERROR)),
    );
    recover_from(&trial, chosen);
}

fn recover_from(trial: &Trial, faults: Vec<(&Call, &str)>) {
    trial.run(faults, |run, context| {
        // Exit 1 says that nothing was sent, unless the run tells what was.
        let words = [
            "committed",
            "the code is in cell",
            "as the node has lost it",
        ];
        let is_told = words.iter().any(|it| run.stderr.contains(it));
        assert!(
            run.code != Some(1) || !trial.has_sent() || is_told,
            "{context}"
        );
        // A kill between the report and the exit leaves the user with the report.
        let is_reported = run.code.is_none() && !run.stdout.is_empty();
        if run.code != Some(0) && !(is_reported && trial.outcome() == trial.after) {
            trial.rerun(context);
        }
    });
}

fn fund(scene: &Scene, lock: &Script, ckb: u64) -> OutPoint {
    let (output, data) = plain(lock, ckb);
    scene.chain.issue(output, data, &[])
}

/// Also writes `secp.key`.
fn fund_secp(scene: &Scene, ckb: u64) -> OutPoint {
    scene.write("secp.key", SECP_KEY);
    let arg = SecpKey::parse(SECP_KEY).unwrap().lock_arg();
    fund(scene, &secp_lock(&arg), ckb)
}

/// Leaves a payment that the node has lost.
pub fn lose(scene: &Scene, line: &str) {
    scene.chain.pause();
    scene.json(&format!("{line} --no-wait"));
    scene.chain.clear_pool();
    scene.chain.resume();
}

#[test]
#[ignore = "needs strace"]
fn a_transfer_pays_once() {
    pays_once(&Scene::recorded(), &transfer("ann", 100), 8);
}

#[test]
#[ignore = "needs strace"]
fn so_does_one_with_an_id() {
    pays_once(&Scene::recorded(), &(transfer("ann", 100) + " --id w"), 3);
}

#[test]
#[ignore = "needs strace"]
fn so_does_one_that_first_sends_a_lost_payment_again() {
    let scene = Scene::recorded();
    lose(&scene, &transfer("bob", 100));
    // A rerun could otherwise choose the change of that one.
    let input = cell_name(&scene.cells[0]);
    pays_once(
        &scene,
        &format!("{} --input {input}", transfer("ann", 100)),
        2,
    );
}

#[test]
#[ignore = "needs strace"]
fn a_full_disk_is_named_and_nothing_is_sent() {
    let scene = Scene::recorded();
    let line = transfer("ann", 100);
    let (run, _) = traced(&scene, &line, &["pwrite64:error=ENOSPC"]);
    run.fails(1, "records.sqlite cannot be written, as the disk is full");
    assert_eq!(scene.arrivals("ann"), 0);
    scene.json(&line);
    assert_eq!(scene.arrivals("ann"), 1);
}

/// No error in reading the earlier attempt may pass for its absence.
#[test]
#[ignore = "needs strace"]
fn a_rerun_after_a_commit_never_pays_again() {
    let scene = Scene::recorded();
    let line = transfer("ann", 100) + " --timeout 0";
    scene.chain.pause();
    assert_eq!(scene.run(&line).code, Some(3));
    scene.chain.resume();
    let trial = Trial::new(&scene, &line, &[]);
    let mut chosen = faults(&trial.calls, 8);
    let is_on_database = |it: &&Call| it.line.contains("records.sqlite\"") && it.is_on_the_store();
    for call in strided(trial.calls.iter().filter(is_on_database), 6) {
        chosen.extend(["error=ENOENT", "error=ESTALE", "error=EACCES"].map(|it| (call, it)));
    }
    recover_from(&trial, chosen);
    assert_eq!(scene.arrivals("ann"), 1);
}

#[test]
#[ignore = "needs strace"]
fn a_conversion_is_made_once() {
    let scene = Scene::recorded();
    let cell = cell_flags("", &scene.cells[0]);
    let to = payee("converted");
    let line = format!("cc_to_secp {cell} --key_file key.json --to {to} --yes");
    pays_once(&scene, &line, 2);
    let cell = cell_flags("", &fund_secp(&scene, 500));
    let line = format!("cc_to_sphincsplus {cell} --key_file key.json --prikey-file secp.key --yes");
    pays_once(&scene, &line, 2);
}

#[test]
#[ignore = "needs strace"]
fn a_migration_moves_its_amount_once() {
    let scene = Scene::recorded();
    fund_secp(&scene, 5000);
    let line = "migrate --amount 500 --key-file key.json --prikey-file secp.key --yes";
    pays_once(&scene, line, 2);
    pays_once(
        &scene,
        "migrate --key-file key.json --prikey-file secp.key --yes",
        2,
    );
}

#[test]
#[ignore = "needs strace"]
fn each_step_of_the_dao_is_taken_once() {
    let scene = Scene::recorded();
    for step in ["deposit --amount 500", "request --all --now", "claim --all"] {
        pays_once(&scene, &format!("dao {step} --key-file key.json --yes"), 1);
        scene.chain.skip_epochs(200);
    }
}

#[test]
#[ignore = "needs strace"]
fn a_sweep_is_made_once() {
    let scene = Scene::recorded();
    scene.write(
        "phrase.txt",
        format!("{}about ", "abandon ".repeat(11)).repeat(3),
    );
    let set = "--set sphincs-shake-128f-simple";
    scene.json(&format!(
        "accounts --phrase-file phrase.txt {set} --count 2 --out list.json"
    ));
    for account in read_json(scene.path("list.json"))["accounts"]
        .as_array()
        .unwrap()
    {
        let lock = scene
            .network()
            .parse_address(account["address"].as_str().unwrap());
        fund(&scene, &lock.unwrap(), 500);
    }
    let to = payee("cold");
    let line = format!("sweep --accounts list.json --phrase-file phrase.txt --to {to} --yes");
    pays_once(&scene, &line, 2);
}

/// It is the first write, so this also makes the database.
#[test]
#[ignore = "needs strace"]
fn a_deploy_is_paid_for_once_and_ends_up_recorded() {
    let scene = Scene::new();
    fund_secp(&scene, 1_000_000);
    pays_once(
        &scene,
        "deploy --trial --lock all-in-one --prikey-file secp.key --yes",
        4,
    );
}

#[test]
#[ignore = "needs strace"]
fn a_file_is_sent_once() {
    let scene = Scene::recorded();
    let terms = format!("--to {} --amount 100", payee("ann"));
    scene.json(&format!(
        "tx build --key-file key.json {terms} --out tx.json"
    ));
    scene.json("tx sign tx.json --key-file key.json --yes");
    pays_once(&scene, "tx send tx.json --id w --yes", 2);
}

#[test]
#[ignore = "needs strace"]
fn a_cancelled_payment_never_arrives() {
    let scene = Scene::recorded();
    lose(&scene, &(transfer("ann", 100) + " --id w"));
    pays_once(&scene, "tx cancel --id w --key-file key.json --yes", 2);
    assert_eq!(scene.arrivals("ann"), 0);
}
