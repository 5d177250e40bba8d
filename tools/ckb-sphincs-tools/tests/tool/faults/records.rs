//! The commands that change the records and send nothing.

use ckb_sphincs_wallet::store::{Query, Store};
use ckb_types::packed::Byte32;

use super::payments::lose;
use super::trial::Trial;
use super::*;
use crate::support::scene::{Scene, payee, transfer};
use crate::support::*;

/// A run that fails has made all of its change or none. `count` is that of [`faults`].
fn changes_whole(scene: &Scene, line: &str, count: usize) {
    let trial = Trial::new(scene, line, &[]);
    assert_ne!(trial.before, trial.after, "{line}");
    trial.run(faults(&trial.calls, count), |run, context| {
        if run.code != Some(0) && trial.outcome() != trial.after {
            assert_eq!(trial.outcome(), trial.before, "{context}");
            trial.rerun(context);
        }
    });
}

fn build(name: &str) -> String {
    let terms = format!("--to {} --amount 100", payee(name));
    format!("tx build --key-file key.json {terms} --out tx.json")
}

#[test]
#[ignore = "needs strace"]
fn a_deployment_is_added_to_a_new_home_and_removed() {
    let scene = Scene::new();
    let cell = cell_name(&scene.code);
    changes_whole(&scene, &format!("deployment add --tx-hash {cell}"), 10);
    changes_whole(&scene, &format!("deployment remove --tx-hash {cell}"), 3);
}

#[test]
#[ignore = "needs strace"]
fn new_folders_and_the_database_are_synced() {
    let scene = Scene::new();
    let line = format!("deployment add --tx-hash {}", cell_name(&scene.code));
    let (run, calls) = traced(&scene, &line, &[]);
    run.ok();
    let journal = format!("home/{:#x}/records.sqlite-journal", scene.network().0);
    let journal = scene.path(&journal).canonicalize().unwrap();
    let is_synced = |calls: &[Call], path: &Path| {
        let named = format!("<{}>", path.display());
        let mut syncs = calls.iter().filter(|it| it.name.ends_with("sync"));
        syncs.any(|it| it.line.contains(&named))
    };
    let (before, after) = calls.split_at(calls.iter().position(Call::commits).unwrap());
    for path in journal.ancestors().take(4) {
        assert!(is_synced(before, path), "{path:?}");
    }
    assert!(is_synced(before, &journal.with_file_name("records.sqlite")));
    assert!(is_synced(after, &journal));
}

#[test]
#[ignore = "needs strace"]
fn no_file_exists_without_its_record() {
    let scene = Scene::recorded();
    lose(&scene, &(transfer("bob", 100) + " --id w"));
    let cancel = "tx cancel --id w --key-file key.json --out tx.json";
    for line in [&build("ann"), &(build("cho") + " --id c"), cancel] {
        let trial = Trial::new(&scene, line, &[]);
        trial.run(faults(&trial.calls, 2), |run, context| {
            if scene.path("tx.json").exists() {
                assert_ne!(run.code, Some(1), "{context}");
                return;
            }
            // A kill can leave the record of a file that was never written.
            if run.code.is_some() || trial.outcome() != trial.after {
                trial.rerun(context);
            }
        });
        fs::remove_file(scene.path("tx.json")).unwrap();
    }
}

#[test]
#[ignore = "needs strace"]
fn a_file_or_a_payment_is_abandoned() {
    let scene = Scene::recorded();
    scene.json(&build("ann"));
    changes_whole(&scene, "tx abandon tx.json", 3);
    lose(&scene, &(transfer("bob", 100) + " --id w"));
    changes_whole(&scene, "tx abandon --force --id w", 2);
}

#[test]
#[ignore = "needs strace"]
fn a_spend_is_accounted_for_and_its_id_never_looks_unused() {
    let scene = Scene::recorded();
    let pay = transfer("ann", 100) + " --id w";
    let hash: Byte32 = first_output(&scene.json(&pay)).tx_hash();
    fs::remove_dir_all(scene.path("home")).unwrap();
    assert_eq!(scene.run(&pay).code, Some(3));
    let line = format!("tx account --key-file key.json --id w --tx-hash {hash:#x}");
    let trial = Trial::new(&scene, &line, std::slice::from_ref(&hash));
    trial.run(faults(&trial.calls, 3), |run, context| {
        let is_tied = !scene
            .home()
            .payments(&scene.network(), Query::Id("w"))
            .unwrap()
            .is_empty();
        assert!(is_tied || run.code != Some(0), "{context}");
        if !is_tied {
            assert_eq!(scene.run("tx status --id w").code, Some(3), "{context}");
            trial.rerun(context);
        }
    });
    assert_eq!(scene.json(&pay)["transactions"][0]["resumed"], true);
}
