//! The commands that pay: run until one exits 0, each pays exactly once.

use ckb_types::packed::Script;

use super::*;
use crate::home_folder::records;
use crate::support::world::World;
use crate::support::*;

/// Has `prepare` set up a payment to `payee` for each fault, and return its command line.
fn check_each_call(
    world: &World,
    payee: &Script,
    is_wanted: impl Fn(&Call) -> bool,
    faults: impl Fn(&Call) -> Vec<&'static str>,
    prepare: impl Fn() -> String,
) {
    let (run, calls) = traced(world, &prepare(), &[]);
    run.ok();
    let calls: Vec<_> = calls
        .iter()
        .filter(|it| it.can_be_aimed_at() && is_wanted(it))
        .collect();
    assert!(calls.iter().any(|it| it.name.starts_with("unlink")));
    for (call, fault) in calls
        .into_iter()
        .flat_map(|it| faults(it).into_iter().map(move |fault| (it, fault)))
    {
        let paid = world.held(payee).len();
        let line = prepare();
        let offered = world.node.state().offered.len();
        let run = with_fault(world, &line, call, fault);
        let context = format!(
            "{fault} in {}: exit {:?}: {}",
            call.line, run.code, run.stderr
        );
        let has_sent = world.node.state().offered.len() > offered;
        assert!(run.code != Some(1) || !has_sent, "{context}");
        let is_reported = run.stdout.contains("Committed");
        // A kill between the report and the exit leaves the user with the report.
        let is_over = run.code == Some(0)
            || run.code.is_none() && is_reported && records(world, "pending").is_empty();
        if !is_over {
            world.run(&line).ok();
        }
        assert_eq!(world.held(payee).len(), paid + 1, "{context}");
        assert!(records(world, "pending").is_empty(), "{context}");
    }
}

fn error_and_kill(call: &Call) -> Vec<&'static str> {
    let is_step =
        call.changes_the_disk() && (call.name != "fsync" || call.line.contains("/pending"));
    ["error=EIO", KILL][..1 + usize::from(is_step)].to_vec()
}

fn rich() -> World {
    let (world, lock) = World::new();
    world.fund(&lock, 100_000 * CKB);
    world.json(&world.transfer("--amount 100"));
    world
}

#[test]
#[ignore = "needs strace"]
fn a_transfer_pays_once() {
    let world = rich();
    let line = world.transfer("--amount 100");
    check_each_call(
        &world,
        &world.secp,
        |_| true,
        error_and_kill,
        || line.clone(),
    );

    let offered = world.node.state().offered.len();
    on_a_full_disk(&world, &line);
    assert_eq!(world.node.state().offered.len(), offered);
    traced(&world, &line, &PLAIN_MOUNT[..1]).0.ok();
}

#[test]
#[ignore = "needs strace"]
fn a_rerun_after_a_commit_never_pays_again() {
    let world = rich();
    let line = world.transfer("--amount 100 --timeout 0");
    let errors = |call: &Call| match call.name.starts_with("open") && call.line.contains(".json") {
        true => vec!["error=EIO", "error=ESTALE", "error=EACCES"],
        false => vec!["error=EIO"],
    };
    let is_journal = |call: &Call| call.line.contains("/pending");
    check_each_call(&world, &world.secp, is_journal, errors, || {
        world.node.state().paused = true;
        world.run(&line).fails(3, "still may be");
        world.node.state().paused = false;
        world.node.mine();
        line.clone()
    });
}

/// The conversions share the transfer's journal, so only its steps are tried again.
#[test]
#[ignore = "needs strace"]
fn a_conversion_is_made_once() {
    let (world, lock) = World::new();
    world.json(&world.to_secp(&world.fund(&lock, 500 * CKB)));
    world.json(&world.to_sphincs(&world.fund(&world.secp, 500 * CKB)));
    let is_step = |call: &Call| call.changes_the_disk() && call.line.contains(".json");
    let error = |_: &Call| vec!["error=EIO"];
    check_each_call(&world, &world.secp, is_step, error, || {
        world.to_secp(&world.fund(&lock, 500 * CKB))
    });
    check_each_call(&world, &lock, is_step, error, || {
        world.to_sphincs(&world.fund(&world.secp, 500 * CKB))
    });
}

#[test]
#[ignore = "needs strace"]
fn a_deploy_is_paid_for_once_and_ends_up_recorded() {
    let world = World::bare("sphincs-shake-128f-simple");
    world.fund(&world.secp, 100_000_000 * CKB);
    let line = "deploy --prikey-file secp.key --yes";
    let (run, calls) = traced(&world, line, &[]);
    run.ok();
    let is_step = |call: &&Call| {
        call.changes_the_disk() && call.can_be_aimed_at() && call.line.contains(".json")
    };
    for call in calls.iter().filter(is_step) {
        fs::remove_dir_all(world.path("home")).unwrap();
        let offered = world.node.state().offered.len();
        let run = with_fault(&world, line, call, "error=EIO");
        let context = format!("{}: exit {:?}: {}", call.line, run.code, run.stderr);
        if world.node.state().offered.len() > offered && run.code != Some(0) {
            assert!(
                run.stderr.contains("the code is in cell") || run.stdout.contains("Committed"),
                "{context}"
            );
        }
        if run.code != Some(0) {
            world.run(line).ok();
        }
        assert_eq!(world.node.state().offered.len(), offered + 1, "{context}");
        assert_eq!(records(&world, "deployments").len(), 1, "{context}");
    }
}
