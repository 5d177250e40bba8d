//! The benchmarks of a store with many ids. `make bench-store` runs them.

use std::process::Stdio;
use std::time::{Duration, Instant};

use ckb_sphincs_wallet::store::{Applied, ChangeSet, Query, Record, Store};
use serde_json::Value;

use crate::support::old_homes::OldWriter;
use crate::support::scene::{Scene, transfer};
use crate::support::store::samples;
use crate::support::*;

const STORED: usize = 1_000_000;
const BATCH: usize = 50_000;
const PAYMENTS: usize = 60;
const IMPORTED: usize = 100_000;

fn program() -> String {
    std::env::var("BENCHED_PROGRAM").expect("BENCHED_PROGRAM is set")
}

struct Cost {
    /// User and system time, in seconds.
    cpu: f64,
    peak_mb: f64,
}

/// Bash gives the time to a millisecond, and GNU time the memory.
fn measure(scene: &Scene, line: &str) -> (Value, Cost) {
    let script = "TIMEFORMAT='%3U %3S'; \
                  { time command time -o peak.txt -f %M \"$@\" --json 2>&3; } 3>&2 2>cpu.txt";
    let mut shell = scene.spawnable("bash");
    shell.args(["-c", script, "bash", &program()]);
    let report = Run::of(shell.args(line.split(' ')).env("LC_ALL", "C")).json();
    let sum = |name| -> f64 {
        let text = scene.read(name);
        text.split_whitespace()
            .map(|it| it.parse::<f64>().unwrap())
            .sum()
    };
    let cost = Cost {
        cpu: sum("cpu.txt"),
        peak_mb: sum("peak.txt") * 1024.0 / 1e6,
    };
    (report, cost)
}

fn pay(scene: &Scene, id: &str) -> Cost {
    let (_, cost) = measure(scene, &format!("{} --id {id}", transfer(id, 100)));
    assert_eq!(scene.arrivals(id), 1);
    scene.chain.mine(30);
    cost
}

/// The record that the program leaves of a payment that is final.
fn final_record(scene: &Scene) -> Record {
    pay(scene, "first");
    pay(scene, "second");
    let found = scene.home().payments(&scene.network(), Query::Id("first"));
    let record = found.unwrap().remove(0);
    assert!(!record.is_watched);
    record
}

fn id(number: usize) -> String {
    format!("withdrawal-{:.24}", samples::hash(number).to_string())
}

/// Another payment like it.
fn like(template: &Record, number: usize) -> Record {
    let hash = samples::hash(number);
    let mut record = template.clone();
    record.uid.copy_from_slice(&hash.0[16..]);
    record.revision = 0;
    record.id = Some(id(number));
    record.terms = Some(samples::hash(format!("terms {number}")));
    record.anchor = samples::cell(number);
    record.attempts[0].hash = hash.into();
    record.attempts[0].inputs = vec![record.anchor.clone()];
    record
}

fn database_mb(scene: &Scene) -> f64 {
    let path = scene.path(&format!("home/{:#x}/records.sqlite", scene.network().0));
    path.metadata().unwrap().len() as f64 / 1e6
}

#[test]
#[ignore = "a benchmark: make bench-store"]
fn benchmark_a_payment_among_a_million_ids() {
    let empty = Scene::recorded();
    let full = Scene::recorded();
    final_record(&empty);
    let template = final_record(&full);
    for start in (0..STORED).step_by(BATCH) {
        let changes = ChangeSet {
            saved: (start..start + BATCH)
                .map(|it| like(&template, it))
                .collect(),
            ..ChangeSet::default()
        };
        let applied = full.home().apply(&full.network(), &changes);
        assert_eq!(applied.unwrap(), Applied::Done);
    }
    println!("{STORED} ids take {:.0} MB of disk", database_mb(&full));

    // In turns, so that a change in the machine's load falls on both.
    let round = |number| [&empty, &full].map(|scene| pay(scene, &format!("new-{number}")));
    let rounds = Vec::from_iter((0..PAYMENTS).map(round));
    let mean = |at: usize| rounds.iter().map(|it| it[at].cpu).sum::<f64>() / PAYMENTS as f64;
    let peak = |at: usize| rounds.iter().map(|it| it[at].peak_mb).fold(0.0, f64::max);
    for (at, ids) in [0, STORED].into_iter().enumerate() {
        let ms = mean(at) * 1e3;
        println!(
            "a payment after {ids} ids: {ms:.1} ms of CPU, {:.0} MB peak",
            peak(at)
        );
    }
    println!(
        "the ratio of the means of {PAYMENTS}: {:.3}",
        mean(1) / mean(0)
    );
    assert!(mean(1) <= mean(0) * 1.1 && peak(1) <= 100.0);
}

#[test]
#[ignore = "a benchmark: make bench-store"]
fn benchmark_an_import_after_a_kill() {
    let template = final_record(&Scene::recorded());
    let scene = Scene::new();
    let folder = scene.path(&format!("home/{:#x}", scene.network().0));
    let old = OldWriter(folder.clone());
    for record in (0..IMPORTED).map(|number| like(&template, number)) {
        old.id(&record);
        old.trace(&record.attempts[0], record.id.as_deref());
    }

    // It is killed once it has written a part of its transaction into the database.
    let line = format!("tx status --id {}", id(0));
    let mut command = scene.spawnable(program());
    let command = command.args(line.split(' ')).stdout(Stdio::null());
    let mut killed = command.spawn().unwrap();
    while !folder.join("records.sqlite").exists() || database_mb(&scene) < 1.0 {
        assert!(killed.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(2));
    }
    killed.kill().unwrap();
    killed.wait().unwrap();
    assert!(
        folder
            .join("records.sqlite-journal")
            .metadata()
            .unwrap()
            .len()
            > 0
    );

    let start = Instant::now();
    let (_, cost) = measure(&scene, "tx list");
    println!(
        "importing {IMPORTED} ids and their traces: {:.1} s of CPU, {:.1} s in all, {:.0} MB peak",
        cost.cpu,
        start.elapsed().as_secs_f64(),
        cost.peak_mb
    );
    assert!(cost.cpu < 60.0);
    for number in (0..IMPORTED).step_by(49) {
        let found = scene
            .home()
            .payments(&scene.network(), Query::Id(&id(number)));
        let found = found.unwrap().pop().unwrap();
        let expected = Record {
            uid: found.uid,
            ..samples::saved(&like(&template, number))
        };
        assert_eq!(found, expected);
    }
}
