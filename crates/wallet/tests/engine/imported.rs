//! Records that earlier releases wrote, which know less of their payments.

use crate::world::*;

/// A note has hashes and an anchor, and nothing else.
fn as_note(record: &mut Record) {
    record.payer.clear();
    record.terms = None;
    record.keys.truncate(1);
    record.attempts[0].inputs.clear();
    record.attempts[0].transaction = None;
}

#[test]
fn a_note_keeps_its_anchor_and_its_rerun_spends_that() {
    let mut world = World::new(&[1000]);
    let hash = world.crash("", &world.order(500));
    edit(&world, &hash, as_note);
    world.lose_pool();
    assert_eq!(world.list(), [(State::Dropped, Next::Rerun, false)]);
    fails(
        world.run("", &world.order(100), 0),
        ErrorKind::Funds,
        &hex(&hash),
    );
    world.fund(5000);
    world.wallet.fees.rate = Some(2000);
    let rerun = world.submit("", 500).hash;
    let record = world.record(&rerun);
    assert_eq!(
        (
            record.attempts.len(),
            record.payer.len(),
            record.terms.is_some()
        ),
        (2, 32, true)
    );
    assert_eq!(
        Vec::from_iter(world.last_sent().input_pts_iter()),
        world.cells
    );
}

#[test]
fn a_note_on_a_lost_parent_is_made_once_that_is_sent_again() {
    let world = World::new(&[5000]);
    world.submit("a", 100);
    let hash = world.crash("", &world.order(500));
    edit(&world, &hash, as_note);
    world.lose_pool();
    world.submit("", 500);
    assert_eq!(world.paid(), [100, 500]);
}

#[test]
fn a_note_with_no_checksum_is_never_void() {
    let world = World::new(&[5000]);
    let hash = world.crash("", &world.order(500));
    edit(&world, &hash, |record| {
        as_note(record);
        record.is_sealed = false;
    });
    world.lose_to_rival();
    world.mine(30);
    fails(
        world.run("", &world.order(500), 0),
        ErrorKind::Unsettled,
        "does not know the attempt",
    );
    world
        .wallet
        .payments()
        .write_off(&Which::Transaction(hash))
        .unwrap();
    assert!(!world.submit("", 500).is_resumed);
}

#[test]
fn a_note_can_be_cancelled_and_one_with_a_wrong_anchor_is_not_replaced() {
    let mut world = World::new(&[5000, 4000]);
    let hash = world.crash("", &world.order(500));
    edit(&world, &hash, as_note);
    let busy = world.begin("", &world.order(100)).unwrap();
    fails(
        world.cancel(&hash, 0),
        ErrorKind::Refused,
        "still using this key",
    );
    drop(busy);
    let backup = world.rig.store().backup();
    edit(&world, &hash, |record| {
        record.anchor = world.cells[1].clone()
    });
    world.wallet.fees.rate = Some(9000);
    fails(
        world.run("", &world.order(500), 0),
        ErrorKind::Unsettled,
        "a cell that it does not spend",
    );
    world.rig.store.replace(backup);
    world.cancel(&hash, 0).unwrap();
    assert_eq!(world.paid().len(), 0);
}

#[test]
fn an_outbox_entry_is_sent_again_and_found_by_its_order() {
    let world = World::new(&[5000, 4000]);
    let hash = world.submit("", 500).hash;
    edit(&world, &hash, |record| {
        record.payer.truncate(8);
        record.terms = None;
        record.keys.clear();
    });
    world.lose_pool();
    assert_eq!(world.submit("", 500).hash, hash);
}

#[test]
fn an_id_that_is_not_watched_is_watched_again_by_its_rerun() {
    let world = World::new(&[5000]);
    let hash = world.submit("a", 500).hash;
    edit(&world, &hash, |record| {
        record.is_watched = false;
        record.terms = None;
        record.keys.clear();
        record.attempts[0].transaction = None;
    });
    assert_eq!(world.list(), []);
    assert!(world.submit("a", 500).is_resumed);
    assert_eq!(world.list().len(), 1);
}

#[test]
fn an_open_file_may_pay_anyone() {
    let world = World::new(&[5000, 4000]);
    let file = world.build("", &world.order(500), None).unwrap();
    edit(&world, &hash_of(&file), |record| {
        record.payer.clear();
        record.terms = None;
        record.keys.clear();
        record.attempts[0].transaction = None;
    });
    fails(
        world.build("", &world.order_to(2, 100), None),
        ErrorKind::Refused,
        "the open file",
    );
    let other = World::on(world.rig.clone(), 2);
    other.fund(1000);
    other.build("", &other.order(100), None).unwrap();
    world.send("", &file).unwrap();
    world.lose_pool();
    assert!(world.submit("", 500).is_resumed);
}

#[test]
fn a_note_knows_its_replacement_after_a_restore() {
    let mut world = World::new(&[5000]);
    let hash = world.crash("", &world.order(500));
    edit(&world, &hash, as_note);
    let backup = world.rig.store().backup();
    world.wallet.fees.rate = Some(9000);
    let replacement = world.submit("", 500).hash;
    world.mine(30);
    world.rig.store.replace(backup);
    assert_eq!(world.submit("", 500).hash, replacement);
}
