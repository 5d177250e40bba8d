//! Records in the home folder that are damaged, old, missing or not the tool's.

use std::fs;

use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_wallet::store::{ChangeSet, Store};
use ckb_types::prelude::*;

use crate::support::mock_node::Fault;
use crate::support::world::World;
use crate::support::*;

/// The command of a payment that ended with exit 3.
fn unsettled(world: &World) -> String {
    let line = world.transfer("--amount 100 --timeout 0");
    world.node.state().paused = true;
    world.run(&line).fails(3, "still may be");
    world.node.state().paused = false;
    line
}

/// A file with one bit flipped in each copy of `value`.
pub fn flipped(file: &[u8], value: &[u8]) -> Vec<u8> {
    let mut damaged = file.to_vec();
    for (at, window) in file.windows(value.len()).enumerate() {
        damaged[at] ^= u8::from(window == value);
    }
    assert!(damaged != file);
    damaged
}

#[track_caller]
fn assert_resumes(world: &World, line: &str) {
    assert_eq!(world.json(line)["transactions"][0]["resumed"], true);
    assert_eq!(world.held(&world.secp), [100 * CKB]);
    assert_eq!(world.node.state().offered.len(), 1);
}

#[test]
fn a_damaged_record_stops_the_payment() {
    /// Where SQLite keeps the schema's version.
    const VERSION_BYTE: usize = 63;
    let world = World::funded();
    let line = unsettled(&world);
    // The first attempt is still on its way, and is relayed late.
    let late = world.node.state().take_pooled();
    let anchor = late.input_pts_iter().next().unwrap();
    let good = fs::read(world.database()).unwrap();
    let mut newer = good.clone();
    newer[VERSION_BYTE] = 9;
    for damaged in [
        flipped(&good, anchor.as_slice()),
        flipped(&good, late.hash().as_slice()),
        newer,
        good[..good.len() / 2].into(),
        vec![0; good.len()],
        Vec::new(),
    ] {
        fs::write(world.database(), damaged).unwrap();
        world.run(&line).fails(3, "cannot be ruled out");
    }
    fs::write(world.database(), good).unwrap();
    world.node.state().chain.commit(&late).unwrap();
    assert_resumes(&world, &line);
}

#[cfg(unix)]
#[test]
fn so_does_one_that_cannot_be_read() {
    let world = World::funded();
    let line = unsettled(&world);
    world.node.mine();
    let database = world.database();
    fs::rename(&database, world.path("away")).unwrap();
    world.run(&line).fails(3, "is missing");
    fs::create_dir(&database).unwrap();
    world.run(&line).fails(3, "cannot be ruled out");
    fs::remove_dir(&database).unwrap();

    std::os::unix::fs::symlink(world.path("mount"), &database).unwrap();
    world.run(&line).fails(3, "a link that leads nowhere");
    fs::rename(world.path("away"), world.path("mount")).unwrap();
    assert_resumes(&world, &line);
}

#[test]
fn a_payment_that_cannot_be_closed_is_reported() {
    let world = World::funded();
    let line = world.transfer("--amount 100 --timeout 0");
    let database = world.database();
    let away = world.path("away");
    world.node.on("send_transaction", move |_, _| {
        fs::rename(&database, &away).unwrap();
        Fault::None
    });
    let run = world.run(&line);
    assert_eq!(run.code, Some(3));
    assert_has(&run.stdout, "Committed");
    assert_has(&run.stderr, "that cannot be written down");

    world.node.behave();
    fs::rename(world.path("away"), world.database()).unwrap();
    assert_resumes(&world, &line);
}

/// The name and the text are those that version 0.1.0 wrote for this payment.
#[test]
fn a_record_of_the_first_release_is_honoured() {
    const NAME: &str = "c772f5fe5541fcf876c98bfd767993081d58f9ee798ba292862f02f52b50a07e.json";
    let world = World::funded();
    let line = unsettled(&world);
    let shelf = world.database().with_file_name("pending");
    let start_with = |record: &str| {
        fs::remove_dir_all(world.path("home")).unwrap();
        fs::create_dir_all(&shelf).unwrap();
        fs::write(shelf.join(NAME), record).unwrap();
    };
    let released = include_str!("released/pending.json");
    start_with(released);
    world.run(&line).fails(3, "still may be");

    // It has no checksum, so an anchor that is not live proves nothing.
    let late = world.node.state().take_pooled();
    start_with(&released.replace(":0\"", ":1\""));
    world.run(&line).fails(3, "does not know the attempt");
    start_with(released);
    world.node.state().chain.commit(&late).unwrap();
    assert_resumes(&world, &line);
    assert_eq!(world.json(&line)["transactions"][0]["resumed"], false);
}

#[test]
fn a_lost_deployment_record_does_not_lose_the_payment() {
    let world = World::bare("slh-dsa-sha2-128f");
    world.fund(&world.secp, 500 * CKB);
    world.deploy(LockKind::AllInOne);
    let lock = |address: String| {
        ckb_sphincs_core::address::Network::TESTNET
            .parse_address(&address)
            .unwrap()
    };
    world.fund(&lock(world.address("--key-file key.json")), 1000 * CKB);
    let line = unsettled(&world);
    world.node.mine();
    let recorded = world.home().deployments(&world.network()).unwrap();
    world.change_records(&ChangeSet {
        removed_deployments: vec![recorded[0].out_point().clone()],
        ..ChangeSet::default()
    });
    assert_eq!(world.json(&line)["transactions"][0]["resumed"], true);
    assert_eq!(world.held(&world.secp), [100 * CKB, 500 * CKB]);
}

#[test]
fn what_other_programs_leave_among_the_records_is_passed_over() {
    let world = World::funded();
    for stray in [
        "._records.sqlite",
        "records.sqlite.unfinished-a1B2c3",
        ".DS_Store",
        "deployments/._x.json",
        "deployments/Thumbs.db",
        "deployments/x.json.unfinished-a1B2c3",
    ] {
        let path = world.database().with_file_name(stray);
        fs::write(path, b"\0\x05\x16\x07\0\x02\0\0Mac OS X").unwrap();
    }
    assert_eq!(world.balance("--key-file key.json"), 1900 * CKB);
}

#[cfg(unix)]
#[test]
fn a_home_on_a_disk_that_is_not_mounted_is_not_taken_as_empty() {
    let world = World::funded();
    fs::rename(world.path("home"), world.path("away")).unwrap();
    std::os::unix::fs::symlink("mount", world.path("home")).unwrap();
    world.refuses("deployment list", "home is a link that leads nowhere");
    fs::rename(world.path("away"), world.path("mount")).unwrap();
    assert_eq!(world.balance("--key-file key.json"), 1900 * CKB);
}
