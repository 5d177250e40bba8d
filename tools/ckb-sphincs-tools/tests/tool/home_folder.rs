//! Records in the home folder that are damaged, old, missing or not the tool's.

use std::fs;
use std::path::PathBuf;

use ckb_sphincs_core::deployment::LockKind;

use crate::support::mock_node::Fault;
use crate::support::world::World;
use crate::support::*;

pub fn shelf(world: &World, name: &str) -> PathBuf {
    let chain = world.path("home").read_dir().unwrap().next().unwrap();
    chain.unwrap().path().join(name)
}

pub fn records(world: &World, name: &str) -> Vec<PathBuf> {
    let paths = shelf(world, name)
        .read_dir()
        .into_iter()
        .flatten()
        .map(|it| it.unwrap().path());
    paths
        .filter(|it| it.extension().unwrap() == "json")
        .collect()
}

/// A payment that ended with exit 3, and its record.
fn unsettled(world: &World) -> (String, PathBuf) {
    let line = world.transfer("--amount 100 --timeout 0");
    world.node.state().paused = true;
    world.run(&line).fails(3, "still may be");
    world.node.state().paused = false;
    (line, records(world, "pending").remove(0))
}

#[track_caller]
fn assert_resumes(world: &World, line: &str) {
    assert_eq!(world.json(line)["transactions"][0]["resumed"], true);
    assert_eq!(world.held(&world.secp), [100 * CKB]);
    assert_eq!(world.node.state().offered.len(), 1);
}

#[test]
fn a_damaged_record_stops_the_payment() {
    let world = World::funded();
    let (line, record) = unsettled(&world);
    // The first attempt is still on its way, and is relayed late.
    let late = world.node.state().take_pooled();
    let good = fs::read_to_string(&record).unwrap();
    let attempt = format!("{:#x}", late.hash());
    for damaged in [
        good.replace(":0\"", ":1\""),
        good.replace(&attempt, &format!("0x{}", "07".repeat(32))),
        good.replace(&format!("\"{attempt}\""), ""),
        good.replace("\"version\": 1", "\"version\": 9"),
        good[..good.len() / 2].into(),
        "\0".repeat(good.len()),
        String::new(),
    ] {
        assert_ne!(damaged, good);
        fs::write(&record, damaged).unwrap();
        world.run(&line).fails(3, "cannot be ruled out");
    }
    fs::write(&record, good).unwrap();
    world.node.state().chain.commit(&late).unwrap();
    assert_resumes(&world, &line);
}

#[cfg(unix)]
#[test]
fn so_does_one_that_cannot_be_read() {
    let world = World::funded();
    let (line, record) = unsettled(&world);
    world.node.mine();
    fs::rename(&record, world.path("away")).unwrap();
    fs::create_dir(&record).unwrap();
    world.run(&line).fails(3, "cannot be ruled out");
    fs::remove_dir(&record).unwrap();

    std::os::unix::fs::symlink(world.path("mount"), &record).unwrap();
    world.run(&line).fails(3, "a link that leads nowhere");
    fs::rename(world.path("away"), world.path("mount")).unwrap();
    assert_resumes(&world, &line);
}

#[test]
fn a_record_that_cannot_be_struck_out_is_reported() {
    let world = World::funded();
    let (line, record) = unsettled(&world);
    world.node.mine();
    let (text, path) = (fs::read(&record).unwrap(), record.clone());
    world.node.on("get_transaction", move |_, _| {
        let _ = fs::remove_file(&path).and_then(|()| fs::create_dir(&path));
        Fault::None
    });
    let run = world.run(&line);
    assert_eq!(run.code, Some(3));
    assert_has(&run.stdout, "Committed");
    assert_has(&run.stderr, "its record cannot be removed");

    world.node.behave();
    fs::remove_dir(&record)
        .and_then(|()| fs::write(&record, text))
        .unwrap();
    assert_resumes(&world, &line);
}

/// The name and the text are those that version 0.1.0 wrote for this payment.
#[test]
fn a_record_of_the_first_release_is_honoured() {
    const NAME: &str = "c772f5fe5541fcf876c98bfd767993081d58f9ee798ba292862f02f52b50a07e.json";
    let world = World::funded();
    let (line, record) = unsettled(&world);
    fs::remove_file(&record).unwrap();
    let (record, released) = (
        record.with_file_name(NAME),
        include_str!("released/pending.json"),
    );
    fs::write(&record, released).unwrap();
    world.run(&line).fails(3, "still may be");

    // It has no checksum, so an anchor that is not live proves nothing.
    let late = world.node.state().take_pooled();
    fs::write(&record, released.replace(":0\"", ":1\"")).unwrap();
    world.run(&line).fails(3, "does not know the attempt");
    fs::write(&record, released).unwrap();
    world.node.state().chain.commit(&late).unwrap();
    assert_resumes(&world, &line);
    assert!(!record.exists());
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
    let (line, _) = unsettled(&world);
    world.node.mine();
    let deployment = records(&world, "deployments").remove(0);
    fs::remove_file(deployment).unwrap();
    assert_eq!(world.json(&line)["transactions"][0]["resumed"], true);
    assert_eq!(world.held(&world.secp), [100 * CKB, 500 * CKB]);
}

#[test]
fn what_other_programs_leave_among_the_records_is_passed_over() {
    let world = World::funded();
    let record = records(&world, "deployments").remove(0);
    let name = record.file_name().unwrap().to_str().unwrap();
    for stray in [
        &format!("._{name}"),
        "._x.json",
        ".DS_Store",
        "Thumbs.db",
        &format!("{name}.unfinished-a1B2c3"),
    ] {
        fs::write(
            record.with_file_name(stray),
            b"\0\x05\x16\x07\0\x02\0\0Mac OS X",
        )
        .unwrap();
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
