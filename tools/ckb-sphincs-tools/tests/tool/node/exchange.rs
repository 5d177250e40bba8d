//! Withdrawals as an exchange makes them: many processes on one key, killed at random.

use std::collections::HashSet;
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use ckb_sphincs_core::address::Network;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::support::bench::Bench;
use crate::support::dev_node::{DevNode, wait_until};
use crate::support::*;

const PAYMENTS: usize = 200;
const PROCESSES: usize = 8;
/// So few that most payments differ only in their ids.
const PAYEES: usize = 4;
const UNDONE_BLOCKS: u64 = 8;
/// Long enough for several payments, even on a busy machine.
const BLOCK_TIME: Duration = Duration::from_millis(1500);

fn payee(number: usize) -> String {
    let lock = secp_lock(&[(number % PAYEES) as u8 + 1; 20]);
    Network::TESTNET.address(&lock).unwrap()
}

fn withdrawal(number: usize, flags: &str) -> String {
    let to = payee(number);
    format!(
        "transfer --key-file key.json --to {to} --amount 100 --id w-{number} --yes --json {flags}"
    )
}

/// With one cell, so that payments can share a block only by spending each other's change.
fn hot_wallet() -> Bench {
    let bench = Bench::start();
    bench.json("deploy --trial --prikey-file rich.key --yes");
    bench.json("gen-key key.json --plaintext");
    let lock = Network::TESTNET.parse_address(&bench.address("--key-file key.json"));
    bench.fund(&lock.unwrap(), 100_000 * CKB);
    bench
}

fn tip(node: &DevNode) -> u64 {
    let tip = node.call("get_tip_block_number", json!([]));
    u64::from_str_radix(&tip.as_str().unwrap()[2..], 16).unwrap()
}

/// Puts a longer chain in place of those after `fork`, and empties the pool.
/// Returns how many payments that undoes.
fn reorganise(node: &DevNode, fork: u64) -> usize {
    let (_pause, tip) = (node.mining.lock().unwrap(), tip(node));
    let block = |number: u64| node.call("get_block_by_number", json!([format!("{number:#x}")]));
    let payments = |number| block(number)["transactions"].as_array().unwrap().len() - 1;
    let (undone, old) = ((fork + 1..=tip).map(payments).sum(), block(fork + 1));
    let parent = &old["header"]["parent_hash"];
    node.call("truncate", json!([parent]));
    // A block from the old template would bring the old chain back.
    wait_until("the node builds on the fork", || {
        node.call("get_block_template", json!([]))["parent_hash"] == *parent
    });
    wait_until("the new chain is longer", || {
        node.call("generate_block", json!([]));
        self::tip(node) > tip
    });
    assert_ne!(block(fork + 1)["header"]["hash"], old["header"]["hash"]);
    undone
}

/// Runs the command until it exits with 0. Returns how often it was killed.
fn insist(bench: &Bench, number: usize, typical: &mut Duration) -> usize {
    let (mut random, mut kills) = (ChaCha8Rng::seed_from_u64(number as u64), 0);
    for _ in 0..50 {
        let flags = [
            "--no-wait",
            "--no-wait",
            "--no-wait",
            "",
            "--confirmations 3",
        ];
        let line = withdrawal(number, flags[random.random_range(0..flags.len())]);
        let (start, mut command) = (Instant::now(), bench.command(&line));
        let mut run = command
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let life = (random.random_bool(0.4)).then(|| typical.mul_f64(random.random()));
        while life.is_some() && run.try_wait().unwrap().is_none() {
            if Some(start.elapsed()) > life {
                run.kill().unwrap();
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        let output = run.wait_with_output().unwrap();
        match output.status.code() {
            Some(0) => {
                if line.contains("--no-wait") {
                    *typical = (*typical + start.elapsed()) / 2;
                }
                return kills;
            }
            None => kills += 1,
            Some(_) => println!(
                "{}",
                String::from_utf8_lossy(&output.stderr)
                    .lines()
                    .last()
                    .unwrap()
            ),
        }
    }
    panic!("withdrawal {number} is never made");
}

#[test]
#[ignore = "needs a node: make test-node"]
fn each_of_200_payments_is_made_once_through_kills_and_a_reorganisation() {
    let bench = hot_wallet();
    let [next, kills, undone] = [0; 3].map(AtomicUsize::new);
    let work = || {
        let mut typical = Duration::from_secs(1);
        while let number @ ..PAYMENTS = next.fetch_add(1, SeqCst) {
            if number == PAYMENTS / 2 {
                undone.store(
                    reorganise(&bench.node, tip(&bench.node) - UNDONE_BLOCKS),
                    SeqCst,
                );
            }
            kills.fetch_add(insist(&bench, number, &mut typical), SeqCst);
        }
    };
    std::thread::scope(|scope| {
        let workers = [(); PROCESSES].map(|()| scope.spawn(work));
        while !workers.iter().all(|it| it.is_finished()) {
            let pause = bench.node.mining.lock().unwrap();
            std::thread::sleep(BLOCK_TIME);
            drop(pause);
            std::thread::sleep(Duration::from_millis(50));
        }
    });

    // Nothing is run again here: what was reported as sent before the reorganisation must commit.
    let status = |number| bench.json(&format!("tx status --id w-{number}"));
    let committed = (0..PAYMENTS).map(|number| {
        let mut last = Value::Null;
        wait_until("a payment commits", || {
            last = status(number);
            assert_ne!(last["status"], "void");
            last["status"] == "committed"
        });
        last
    });
    let committed: Vec<Value> = committed.collect();
    let distinct =
        |field: &str| HashSet::<_>::from_iter(committed.iter().map(|it| &it[field])).len();
    let (kills, undone, blocks) = (kills.into_inner(), undone.into_inner(), distinct("block"));
    println!("{kills} kills, {undone} payments undone, {PAYMENTS} payments in {blocks} blocks");
    assert!(kills >= 20 && undone > 0 && blocks < PAYMENTS * 3 / 4);
    assert_eq!(distinct("tx_hash"), PAYMENTS);
    for number in (0..PAYMENTS).step_by(20) {
        let again = &bench.json(&withdrawal(number, "").replace("--json", ""))["transactions"][0];
        assert_eq!(
            (&again["tx_hash"], &again["resumed"]),
            (&committed[number]["tx_hash"], &json!(true))
        );
    }
    for number in 0..PAYEES {
        let balance = bench.balance(&format!("--address {}", payee(number)));
        assert_eq!(balance, (PAYMENTS / PAYEES) as u64 * 100 * CKB);
    }
}

#[test]
#[ignore = "needs a node: make test-node"]
fn payments_in_one_block_that_a_fork_rules_out_are_made_anew() {
    let bench = hot_wallet();
    let elsewhere = bench.other_machine();
    let run = |number, flags| Run::of(&mut bench.command(&withdrawal(number, flags))).json();
    let (pause, fork) = (bench.node.mining.lock().unwrap(), tip(&bench.node));
    let submitted = [0, 1, 2].map(|number| run(number, "--no-wait"));
    assert!(submitted.iter().all(|it| it["status"] == "submitted"));
    // Only the last can be replaced, as nothing spends its change.
    let hash = |report: &Value| report["transactions"][0]["tx_hash"].clone();
    assert_eq!(
        hash(&run(1, "--no-wait --fee-rate 9000")),
        hash(&submitted[1])
    );
    assert_ne!(
        hash(&run(2, "--no-wait --fee-rate 9000")),
        hash(&submitted[2])
    );
    drop(pause);
    let blocks = [0, 1].map(|number| run(number, "")["transactions"][0]["block"].take());
    assert_eq!(blocks[0], blocks[1]);

    assert!(reorganise(&bench.node, fork) >= 2);
    // With these records, a run would first send the undone payments again.
    let from_key = format!(
        "transfer --key-file key.json --to {} --amount 61 --yes {elsewhere}",
        payee(3)
    );
    bench.json(&from_key);
    assert_eq!(bench.json("tx status --id w-2")["status"], "dropped");
    for number in [2, 1, 0] {
        assert_ne!(hash(&run(number, "")), hash(&submitted[number]));
        assert_eq!(
            bench.balance(&format!("--address {}", payee(number))),
            100 * CKB
        );
    }
}
