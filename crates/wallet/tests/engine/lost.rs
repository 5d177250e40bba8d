//! Lost pools, reorganisations, rivals and nodes that lag.

use std::rc::Rc;

use ckb_types::prelude::*;

use crate::world::*;

#[test]
fn the_next_payment_shows_a_lost_one_and_sends_it_again_after_consent() {
    for cells in [&[5000][..], &[5000, 4000]] {
        let world = World::new(cells);
        let lost = ["", "a"].map(|name| world.submit(name, 3000 / (name.len() as u64 + 2)).hash);
        world.lose_pool();
        assert_eq!(world.list(), [(State::Dropped, Next::Resend, true); 2]);
        let checked = world.begin("", &world.order(100)).unwrap().check().unwrap();
        assert_eq!(world.sends(), 2);
        for hash in &lost {
            assert_has(
                &said(checked.remarks()),
                &format!("lost the payment {hash:#x}"),
            );
        }
        checked.send().unwrap().follow(0).unwrap().close().unwrap();
        assert_eq!(world.list(), [(State::Submitted, Next::Wait, false); 3]);
        assert_eq!(world.paid(), [100, 1000, 1500]);
    }
}

#[test]
fn an_equal_order_is_the_rerun_of_a_payment_that_was_undone() {
    let world = World::new(&[5000, 4000]);
    let fork = world.tip();
    let first = world.submit("", 500).hash;
    world.mine(23);
    world.submit("", 100);
    world.rig.chain().truncate(fork);
    let rerun = world.submit("", 500);
    assert_eq!(
        (&rerun.hash, rerun.is_resumed, rerun.asked),
        (&first, true, true)
    );
    // The other was sent again beside it, and is still its order's to claim.
    assert!(world.submit("", 100).is_resumed);
    assert!(!world.submit("", 500).is_resumed);
    assert_eq!(world.paid(), [100, 500, 500]);
}

#[test]
fn two_equal_lost_payments_have_a_rerun_each_until_they_are_final() {
    let world = World::new(&[5000]);
    let hashes = [(); 3].map(|()| world.submit("", 500).hash);
    world.lose_pool();
    for hash in &hashes[..2] {
        let rerun = world.submit("", 500);
        assert_eq!((&rerun.hash, rerun.transactions), (hash, 1));
    }
    world.mine(24);
    assert!(!world.submit("", 500).is_resumed);
    assert_eq!(world.record(&hashes[2]).stage, Stage::Reported);
}

#[test]
fn only_its_own_payer_sends_a_payment_again_or_marks_it() {
    let world = World::new(&[5000]);
    let hash = world.submit("", 500).hash;
    world.lose_pool();
    let other = World::on(world.rig.clone(), 2);
    other.fund(1000);
    let report = other.submit("", 500);
    assert!(!report.is_resumed && report.remarks.is_empty());
    assert_eq!(world.record(&hash).stage, Stage::Reported);
    assert_eq!(world.paid(), [500]);
    world.submit("", 500);
    world.mine(24);
    other.submit("", 100);
    assert!(!world.record(&hash).is_watched);
}

#[test]
fn a_lost_payment_is_made_with_a_higher_fee_unless_another_builds_on_it() {
    let mut world = World::new(&[5000]);
    let parent = world.submit("a", 500).hash;
    let child = world.submit("b", 600).hash;
    world.lose_pool();
    world.fund(9000);
    world.wallet.fees.rate = Some(2000);
    let kept = world.preview("a", &world.order(500)).unwrap();
    assert_eq!(kept.earlier().unwrap().tx_hash, parent);
    assert_has(&said(kept.remarks()), "later payments spend its change");
    let dearer = world.submit("b", 600);
    assert_ne!(dearer.hash, child);
    assert_eq!(
        world.last_sent().input_pts_iter().next().unwrap().tx_hash(),
        (&parent).into()
    );
    assert_eq!(world.sends(), 4);
    assert_eq!(world.paid(), [500, 600]);
}

#[test]
fn of_two_attempts_the_newest_is_sent_again_unless_a_payment_builds_on_the_other() {
    for has_child in [false, true] {
        let mut world = World::new(&[5000]);
        let first = world.submit("a", 500).hash;
        let contested = Admission::Contested(error!(Rejected, "no"));
        world.rig.answers.borrow_mut().push_back(Ok(contested));
        world.wallet.fees.rate = Some(9000);
        assert_eq!(world.submit("a", 500).hash, first);
        let second = world.last_sent().hash().into();
        world.wallet.fees.rate = None;
        if has_child {
            world.submit("b", 600);
        }
        world.lose_pool();
        let listed = world.wallet.payments().unfinished().unwrap().remove(0);
        let resent = world.submit("a", 500).hash;
        assert_eq!(resent, if has_child { first } else { second });
        assert_eq!(listed.transaction.unwrap().hash(), resent.into());
        assert_eq!(listed.inputs, world.cells);
    }
}

#[test]
fn a_payment_that_lost_another_cell_than_its_anchor_is_made_anew_on_the_anchor() {
    let world = World::new(&[1000, 900, 800]);
    let first = world.submit("a", 1500).hash;
    world.lose_pool();
    let other = world.elsewhere();
    other
        .run("", &world.with_inputs(other.order_to(9, 800), &[1]), 0)
        .unwrap();
    world.mine(1);
    assert_eq!(world.list(), [(State::Dropped, Next::Rerun, true)]);
    let error = fails(
        world.run("", &world.order(900), 0),
        ErrorKind::Funds,
        &hex(&first),
    );
    assert_has(&error.to_string(), "with id \"a\"");
    assert_has(
        &said(world.preview("", &world.order(100)).unwrap().remarks()),
        "cannot be sent again",
    );
    fails(
        world.run("a", &world.with_inputs(world.order(1500), &[2]), 0),
        ErrorKind::Unsettled,
        "must include",
    );
    assert_ne!(world.submit("a", 1500).hash, first);
    assert_eq!(
        world.last_sent().input_pts_iter().next(),
        Some(world.cells[0].clone())
    );
    assert_eq!(world.paid(), [1500]);
}

#[test]
fn a_payment_is_made_anew_only_once_24_blocks_follow_a_signed_rival() {
    for name in ["", "a"] {
        let world = World::new(&[5000]);
        let hash = world.submit(name, 500).hash;
        world.lose_pool();
        let other = world.elsewhere();
        let rival = other.run("", &other.order_to(9, 70), 0).unwrap().hash;
        let rerun = || world.run(name, &world.order(500), 0);
        fails(
            rerun(),
            ErrorKind::Unsettled,
            "another transaction is spending",
        );
        assert_eq!(world.list(), [(State::Dropped, Next::Wait, true)]);
        world.mine(24);
        let error = fails(rerun(), ErrorKind::Unsettled, "has just spent its cell");
        assert_eq!(error.tx_hash(), Some(&hash));
        world.mine(1);
        world.set_stale(true);
        fails(rerun(), ErrorKind::Unsettled, "still syncing");
        assert_eq!(world.status(&hash).state, State::Dropped);
        world.set_stale(false);
        world.submit("", 100);
        let status = world.status(&hash);
        assert_eq!((status.state, status.rival), (State::Void, Some(rival)));
        assert_eq!(world.list()[0], (State::Void, Next::Rerun, true));
        let anew = rerun().unwrap();
        assert_has(&anew.remarks, "makes the payment anew");
        assert_eq!(world.status(&hash).state, State::Replaced);
        world.lose_pool();
        assert_eq!(world.status(&hash).state, State::Void);
        assert_eq!(rerun().unwrap().hash, anew.hash);
        assert_eq!(world.paid(), [100, 500]);
    }
}

#[test]
fn any_equal_order_makes_good_a_void_payment_that_has_no_id() {
    for way in ["plain", "id", "file"] {
        let world = World::new(&[1000]);
        world.submit("", 900);
        world.lose_to_rival();
        world.mine(24);
        fails(
            world.run("", &world.order(900), 0),
            ErrorKind::Funds,
            "short",
        );
        world.fund(5000);
        world
            .wallet
            .payments()
            .find_spends(&[world.lock()])
            .unwrap();
        let expected = match way {
            "file" => world
                .build("", &world.order(900), None)
                .map(|_| State::Built),
            _ => Ok(world
                .submit(way.trim_start_matches("plain"), 900)
                .status
                .state),
        };
        let searches = world.rig.count("spends");
        assert_eq!(
            Vec::from_iter(world.list().iter().map(|it| it.0)),
            [expected.unwrap()]
        );
        assert_eq!(world.rig.count("spends"), searches);
    }
    let world = World::new(&[5000]);
    world.submit("a", 900);
    world.lose_to_rival();
    world.mine(24);
    fails(
        world.run("", &world.order(900), 0),
        ErrorKind::Refused,
        "with id \"a\"",
    );
    // Once it is known to be void, only a question about itself looks for its rival.
    let searches = world.rig.count("spends");
    world.submit("", 100);
    assert_eq!(world.rig.count("spends"), searches);
}

#[test]
fn a_node_that_is_behind_marks_no_payment_as_undone() {
    let world = World::new(&[5000]);
    world.submit("", 500);
    world.mine(1);
    let ahead = world
        .rig
        .chain
        .replace(Rc::new(world.rig.chain().behind(1)));
    world.set_stale(true);
    fails(
        world.run("", &world.order(100), 0),
        ErrorKind::Refused,
        "still syncing",
    );
    world.rig.chain.replace(ahead);
    assert!(!world.submit("", 500).is_resumed);
}

#[test]
fn payments_that_build_on_a_beaten_one_are_void_too() {
    let world = World::new(&[5000]);
    // Another store's payment is their first parent.
    let fork = world.tip();
    world.elsewhere().submit("", 100);
    world.mine(23);
    let hashes = [500, 600, 700].map(|ckb| world.submit("", ckb).hash);
    world.rig.chain().truncate(fork);
    fails(
        world.run("", &world.order(700), 0),
        ErrorKind::Unsettled,
        &format!("output of {}, which the node has lost", hex(&hashes[1])),
    );
    let rival = world.lose_to_rival();
    world.mine(24);
    let searches = world.rig.count("spends");
    assert_eq!(world.list(), [(State::Void, Next::Rerun, true); 3]);
    assert_eq!(
        world.rig.count("spends") - searches,
        1,
        "a chain is walked once"
    );
    assert_eq!(world.status(&hashes[2]).rival, Some(rival));
    world.submit("", 700);
    assert_eq!(world.paid(), [700]);
}

#[test]
fn a_payment_whose_parent_is_contested_or_unknown_waits() {
    let world = World::new(&[5000]);
    let other = world.elsewhere();
    let fork = world.tip();
    other.submit("", 100);
    let parent = other.last_sent();
    world.mine(24);
    world.submit("", 500);
    world.rig.chain().truncate(fork);
    let rerun = || world.run("", &world.order(500), 0);
    fails(rerun(), ErrorKind::Unsettled, "which is in no block now");
    world.rig.chain().send(&parent).unwrap();
    other.submit("", 200);
    fails(
        rerun(),
        ErrorKind::Unsettled,
        "another transaction is spending",
    );
}

#[test]
fn a_node_cannot_void_a_payment_by_hiding_it_or_by_inventing_a_rival() {
    let world = World::new(&[5000]);
    let hash = world.submit("a", 500).hash;
    let tx = world.last_sent();
    world.mine(30);
    world.rig.hidden.borrow_mut().insert((&hash).into());
    let rerun = || world.run("a", &world.order(500), 0);
    fails(rerun(), ErrorKind::Unsettled, "does not know the attempt");
    assert_eq!(world.rig.count("sleep"), 0);
    let invented = tx.as_advanced_builder().output(tx.output(0).unwrap());
    world
        .rig
        .invented
        .replace(Some(invented.output_data([0u8; 0].pack()).build()));
    fails(rerun(), ErrorKind::Unsettled, "does not know the attempt");
    assert_eq!(world.paid(), [500]);
}

#[test]
fn a_node_that_hides_a_parent_does_not_make_it_its_childs_rival() {
    let world = World::new(&[5000]);
    let hashes = ["a", "b"].map(|name| world.submit(name, 500).hash);
    world.mine(30);
    world
        .rig
        .hidden
        .borrow_mut()
        .extend(hashes.iter().map(Into::into));
    assert_eq!(world.state_of("b"), Some(State::Dropped));
}

#[test]
fn a_node_that_lags_erases_nothing() {
    let world = World::new(&[5000]);
    let file = world.build("", &world.order_to(2, 100), None).unwrap();
    world.fund(4000);
    world.submit("", 500);
    let ahead = world
        .rig
        .chain
        .replace(Rc::new(world.rig.chain().behind(2)));
    world.fund(300);
    world.mine(30);
    world.submit("", 100);
    assert_eq!(
        world.wallet.payments().open_files().unwrap()[0].tx_hash,
        hash_of(&file)
    );
    world.rig.chain.replace(ahead);
    world.lose_pool();
    assert!(world.submit("", 500).is_resumed);
    assert_eq!(world.paid(), [500]);
}

#[test]
fn a_waiting_run_sends_again_and_counts_anew() {
    let world = World::new(&[5000]);
    let fork = world.tip();
    let mut sleeps = 0;
    world.rig.hook(move |rig, call| {
        sleeps += u32::from(call == "sleep");
        match (call, sleeps % 4) {
            // More often than a run would miss it in a row.
            ("sleep", 2) if sleeps < 44 => rig.chain().truncate(fork),
            ("sleep", _) if sleeps >= 44 || sleeps % 4 == 1 => rig.chain().mine(1),
            _ => {}
        }
        Ok(())
    });
    let mut world = world;
    world.wallet.patience *= 10;
    let sent = world
        .begin("", &world.order(500))
        .unwrap()
        .check()
        .unwrap()
        .send();
    let settled = sent.unwrap().follow(3).unwrap();
    assert_eq!(
        (settled.reorganisations(), settled.transactions()[0].0.depth),
        (11, 3)
    );
    assert_has(&world.progress.borrow(), "Waiting for 3 confirmations");
    drop(settled);
    world.rig.behave();
    let error = fails(
        world.run("", &world.order(500), 4),
        ErrorKind::Unsettled,
        "has 3 of 4",
    );
    assert!(error.tx_hash().is_some());
    assert_eq!(world.paid(), [500]);
}

#[test]
fn a_waiting_run_gives_up_on_a_node_that_keeps_dropping_it() {
    let world = World::new(&[5000]);
    world.rig.hook(|rig, call| {
        if call == "sent" {
            rig.chain().evict(&rig.sent.borrow()[0].hash(), "full");
        }
        Ok(())
    });
    fails(
        world.run("", &world.order(500), 1),
        ErrorKind::Unsettled,
        "dropped it (full)",
    );
    assert_eq!(world.sends(), 10);
    world.rig.behave();
    fails(
        world.run("", &world.order(500), 1),
        ErrorKind::Unsettled,
        "in the pool, with 0 of 1",
    );
}

#[test]
fn a_waiting_run_leaves_sending_to_the_run_that_has_the_key() {
    let world = World::new(&[5000, 4000]);
    let sent = world
        .begin("", &world.order(500))
        .unwrap()
        .check()
        .unwrap()
        .send();
    let _other = world.begin("", &world.order(100)).unwrap();
    world.lose_pool();
    fails(
        sent.unwrap().follow(0),
        ErrorKind::Unsettled,
        "does not have it",
    );
    assert_eq!(world.sends(), 1);
    assert!(world.rig.now.get() >= world.wallet.patience);
}

#[test]
fn a_waiting_run_follows_another_runs_replacement() {
    let world = World::new(&[5000]);
    world.rig.at("sleep", 1, |rig| {
        let mut other = World::on(rig.clone(), 1);
        other.wallet.fees.rate = Some(9000);
        other.submit("a", 500);
        other.mine(1);
    });
    let report = world.run("a", &world.order(500), 1).unwrap();
    assert_eq!(
        (report.hash, report.is_resumed),
        (world.last_sent().hash().into(), true)
    );
    assert_eq!(
        world
            .record(&world.last_sent().hash().into())
            .attempts
            .len(),
        2
    );
}

#[test]
fn a_block_that_is_undone_while_it_is_looked_at_counts_for_nothing() {
    let world = World::new(&[5000]);
    let fork = world.tip();
    let hash = world.submit("", 500).hash;
    let tx = world.last_sent();
    world.mine(30);
    world.rig.at("status", 2, move |rig| {
        rig.chain().truncate(fork);
        rig.chain().mine(1);
        rig.chain().commit(&tx).unwrap();
    });
    assert_eq!(world.status(&hash).depth, 1);
    world
        .rig
        .at("status", 2, move |rig| rig.chain().truncate(fork));
    assert_eq!(world.status(&hash).state, State::Dropped);
}

#[test]
fn a_cell_is_not_taken_from_a_payment_that_is_lost_while_another_is_planned() {
    for is_committed in [false, true] {
        let world = World::new(&[5000]);
        let fork = world.tip();
        world.submit("", 500);
        world.mine(is_committed.into());
        world
            .rig
            .at("cells", 1, move |rig| rig.chain().truncate(fork));
        // Its change was on its way a moment ago, so this run may fail.
        let _ = world.run("", &world.order(600), 0);
        world.submit("", 100);
        assert!(world.paid().contains(&500));
    }
}

#[test]
fn a_pooled_payment_whose_parent_is_lost_has_it_sent_again() {
    let world = World::new(&[5000]);
    let parent = world.submit("a", 500).hash;
    let children = ["b", "c"].map(|name| world.submit(name, 600).hash);
    world.lose_pool();
    world
        .rig
        .stuck
        .borrow_mut()
        .extend(children.iter().map(Into::into));
    assert!(world.submit("c", 600).is_resumed);
    assert_eq!(world.sends(), 3);
    fails(
        world.run("c", &world.order(600), 1),
        ErrorKind::Unsettled,
        "in the pool",
    );
    assert_eq!(
        (world.sends(), world.status(&parent).state),
        (4, State::Submitted)
    );
}

#[test]
fn no_payment_builds_on_one_whose_parent_is_lost_for_good() {
    let world = World::new(&[5000]);
    world.submit("a", 100);
    let children = ["b", "c"].map(|name| world.submit(name, 100).hash);
    // The pool keeps all three, and the node says that it has lost the first.
    let parent = world.rig.sent.borrow()[0].hash();
    world.rig.hidden.borrow_mut().insert(parent);
    assert_eq!(world.status(&children[1]).state, State::Submitted);
    fails(
        world.run("", &world.order(200), 0),
        ErrorKind::Funds,
        "still being spent",
    );
}

#[test]
fn a_payment_waits_for_change_only_while_others_spend_the_cells() {
    let world = World::new(&[1000]);
    world.submit("", 500);
    fails(
        world.run("", &world.order(600), 0),
        ErrorKind::Funds,
        "short",
    );
    assert_eq!(world.rig.count("sleep"), 0);
    world.lose_pool();
    let error = fails(
        world.run("", &world.order(600), 0),
        ErrorKind::Funds,
        "short",
    );
    assert!(error.cause::<Problem>().is_none());

    let world = World::new(&[1000]);
    world.elsewhere().submit("", 500);
    fails(
        world.run("", &world.order(200), 0),
        ErrorKind::Funds,
        "still being spent",
    );
    world.rig.at("sleep", 2, |rig| rig.chain().mine(1));
    world.submit("", 200);
    assert_eq!(world.paid(), [200, 500]);
}

#[test]
fn committed_cells_are_spent_before_change_in_the_pool() {
    let world = World::new(&[5000, 1000]);
    world.submit("", 500);
    world.submit("", 100);
    assert_eq!(
        Vec::from_iter(world.last_sent().input_pts_iter()),
        world.cells[1..]
    );
    // Change that another store's payment spends is not free.
    let world = World::new(&[5000]);
    let backup = {
        world.submit("", 500);
        world.rig.store().backup()
    };
    world.submit("", 600);
    world.rig.store.replace(backup);
    fails(
        world.run("", &world.order(100), 0),
        ErrorKind::Funds,
        "still being spent",
    );
}

#[test]
fn a_preview_knows_a_reported_payment_that_is_lost() {
    let world = World::new(&[5000]);
    let hash = world.submit("", 500).hash;
    world.lose_pool();
    let preview = world.preview("", &world.order(500)).unwrap();
    assert_eq!(preview.earlier().unwrap().tx_hash, hash);
}

#[test]
fn what_another_payer_sends_is_not_spent_before_its_block() {
    let world = World::new(&[100]);
    let other = World::on(world.rig.clone(), 2);
    other.fund(5000);
    let mut gift = other.order(1000);
    gift.to = world.wallet.destination(world.lock(), false).unwrap();
    other.run("", &gift, 0).unwrap();
    fails(
        world.run("", &world.order(500), 0),
        ErrorKind::Funds,
        "short",
    );
}

#[test]
fn a_file_is_void_once_the_strangers_transaction_that_it_builds_on_is() {
    for is_built_here in [false, true] {
        let world = World::new(&[5000]);
        let other = world.elsewhere();
        other.submit("", 100);
        world.mine(1);
        let builder = if is_built_here { &world } else { &other };
        let file = builder.build("", &world.order(500), None).unwrap();
        world.rig.chain().reorganise(1);
        if !is_built_here {
            world.send("", &file).unwrap();
        }
        world.lose_to_rival();
        world.mine(24);
        assert_eq!(world.status(&hash_of(&file)).state, State::Void);
    }
}
