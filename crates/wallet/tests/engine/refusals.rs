//! A node that refuses or does not answer, and a store that fails.

use crate::world::*;

fn answer(world: &World, answer: Result<Admission>) {
    world.rig.answers.borrow_mut().push_back(answer);
}

fn refused() -> Result<Admission> {
    Ok(Admission::Refused(error!(Rejected, "full")))
}

#[test]
fn a_refused_first_send_is_final_and_frees_its_id() {
    let world = World::new(&[5000]);
    answer(&world, refused());
    let error = fails(
        world.run("a", &world.order(500), 0),
        ErrorKind::Rejected,
        "full",
    );
    assert_eq!((error.tx_hash(), world.state_of("a")), (None, None));
    world.submit("a", 700);
    assert_eq!(world.paid(), [700]);
}

#[test]
fn a_refusal_is_looked_up_before_it_is_believed() {
    let world = World::new(&[5000, 4000]);
    answer(&world, refused());
    world.rig.at("sent", 1, |rig| {
        drop(rig.chain().send(&rig.sent.borrow()[0]))
    });
    assert!(!world.submit("a", 500).is_resumed);
    assert!(!world.progress.borrow().contains("not replaced"));

    answer(&world, refused());
    world
        .rig
        .at("sent", 1, |rig| rig.fail("status", error!(Node, "down")));
    fails(
        world.run("b", &world.order(600), 0),
        ErrorKind::Unsettled,
        "not taken (full)",
    );
    world.rig.behave();
    assert_eq!(world.state_of("b"), Some(State::Dropped));
}

#[test]
fn a_refused_replacement_is_withdrawn_and_the_earlier_attempt_stands() {
    let mut world = World::new(&[5000]);
    let first = world.submit("a", 500).hash;
    world.wallet.fees.rate = Some(9000);
    answer(&world, refused());
    assert_eq!(world.submit("a", 500).hash, first);
    assert_has(&world.progress.borrow(), "which was not replaced (full)");
    assert_eq!(world.record(&first).attempts.len(), 1);
    world.lose_pool();
    answer(&world, refused());
    let error = fails(
        world.run("a", &world.order(500), 0),
        ErrorKind::Unsettled,
        "may still commit: full",
    );
    assert_eq!(error.tx_hash(), Some(&first));
    assert_eq!(world.record(&first).attempts.len(), 1);
}

#[test]
fn a_contested_or_unanswered_send_is_unsettled() {
    let world = World::new(&[5000]);
    answer(
        &world,
        Ok(Admission::Contested(error!(Rejected, "conflict"))),
    );
    let error = fails(
        world.run("", &world.order(500), 0),
        ErrorKind::Unsettled,
        "can take such a",
    );
    let hash = error.tx_hash().unwrap();
    assert_eq!(world.list(), [(State::Dropped, Next::Resend, false)]);
    assert_eq!(world.submit("", 500).hash, *hash);

    answer(&world, Err(error!(Node, "no answer")));
    assert!(!world.submit("", 600).is_resumed);
    (0..20).for_each(|_| answer(&world, Err(error!(Node, "no answer"))));
    fails(
        world.run("", &world.order(700), 0),
        ErrorKind::Unsettled,
        "not taken (no answer)",
    );
    assert_eq!(world.paid(), [500, 600]);
}

#[test]
fn a_refusal_of_a_second_send_is_not_final() {
    let world = World::new(&[5000]);
    let hash = world.submit("a", 500).hash;
    world.lose_pool();
    answer(&world, refused());
    fails(
        world.run("b", &world.order(600), 0),
        ErrorKind::Refused,
        &format!("change of {}", hex(&hash)),
    );
    assert_eq!(world.state_of("b"), None);
    (0..10).for_each(|_| answer(&world, refused()));
    fails(
        world.run("a", &world.order(500), 0),
        ErrorKind::Unsettled,
        "not taken (full)",
    );
    // A payment from other cells goes ahead.
    world.fund(4000);
    answer(&world, refused());
    world.submit("b", 600);
    assert_eq!(world.state_of("a"), Some(State::Dropped));
}

#[test]
fn nothing_is_sent_over_another_payment_that_came_during_the_question() {
    for is_mined in [false, true] {
        let world = World::new(&[5000]);
        let checked = world
            .begin("a", &world.order(500))
            .unwrap()
            .check()
            .unwrap();
        world.elsewhere().submit("", 100);
        world.mine(is_mined.into());
        let message = if is_mined {
            "look it up in an explorer"
        } else {
            "another transaction spends"
        };
        fails(checked.send(), ErrorKind::Refused, message);
        assert_eq!((world.sends(), world.list()), (0, vec![]));
    }
}

#[test]
fn a_replacement_pushes_only_its_own_attempt_out() {
    let mut world = World::new(&[1000]);
    world.crash("", &world.sweep());
    world.cells.push(world.fund(500));
    world.wallet.fees.rate = Some(9000);
    let checked = world.begin("", &world.sweep()).unwrap().check().unwrap();
    let other = world.elsewhere();
    other
        .run("", &world.with_inputs(other.order_to(9, 70), &[1]), 0)
        .unwrap();
    fails(
        checked.send(),
        ErrorKind::Unsettled,
        "another transaction spends",
    );
    assert_eq!(world.sends(), 1);
}

#[test]
fn what_came_back_during_the_question_is_not_sent_again() {
    for is_mined in [false, true] {
        let world = World::new(&[5000]);
        world.submit("a", 500);
        let lost = world.last_sent();
        world.lose_pool();
        let checked = world
            .begin("b", &world.order(600))
            .unwrap()
            .check()
            .unwrap();
        world.rig.chain().send(&lost).unwrap();
        world.mine(is_mined.into());
        checked.send().unwrap().follow(0).unwrap().close().unwrap();
        assert_eq!((world.sends(), world.paid()), (2, vec![500, 600]));
    }
}

#[test]
fn a_node_that_falls_behind_during_the_question_is_sent_nothing() {
    for has_lost in [false, true] {
        let world = World::new(&[5000]);
        world.submit("", 500);
        if has_lost {
            world.lose_pool();
        }
        let checked = world.begin("", &world.order(600)).unwrap().check().unwrap();
        world.set_stale(true);
        fails(checked.send(), ErrorKind::Refused, "still syncing");
        assert_eq!(world.sends(), 1);
    }
}

#[test]
fn every_error_is_unsettled_while_an_attempt_can_commit() {
    for name in ["", "a"] {
        let world = World::new(&[5000]);
        world.rig.fail("cells", error!(Node, "down"));
        fails(
            world.run(name, &world.order(500), 0),
            ErrorKind::Node,
            "down",
        );
        world.rig.behave();
        let hash = world.crash(name, &world.order(500));
        world.rig.fail("status", error!(Node, "down"));
        let error = fails(
            world.run(name, &world.order(500), 0),
            ErrorKind::Unsettled,
            "cannot be looked up: down",
        );
        assert_eq!(error.tx_hash(), Some(&hash));
        let error = fails(world.run("", &world.order(600), 0), ErrorKind::Node, "down");
        assert!(!error.to_string().contains("looked up"));

        world.rig.behave();
        let payment = world.begin(name, &world.order(500)).unwrap();
        assert_eq!(
            payment.explain(error!(Refused, "no")).kind(),
            ErrorKind::Unsettled
        );
        let sent = payment.check().unwrap().send().unwrap();
        world.rig.fail("status", error!(Node, "down"));
        fails(
            sent.follow(0),
            ErrorKind::Unsettled,
            "cannot be looked up (down)",
        );
    }
}

#[test]
fn a_store_that_cannot_be_read_is_never_taken_for_empty() {
    for name in ["", "a"] {
        for reads in 1..=3 {
            let world = World::new(&[5000]);
            world.rig.at("payments", reads, |rig| {
                rig.fail("payments", error!(File, "damaged"))
            });
            let error = world.run(name, &world.order(500), 0).unwrap_err();
            assert_has(&error.to_string(), "damaged");
            assert!(
                error.kind() == ErrorKind::Unsettled || reads == 3,
                "{error}"
            );
            assert_eq!(world.sends(), 0);
        }
    }
}

#[test]
fn an_attempt_that_cannot_be_written_down_is_not_sent() {
    for call in ["apply", "applied"] {
        let world = World::new(&[5000]);
        let mut failure = Some(error!(File, "full"));
        world
            .rig
            .hook(move |_, it| failure.take_if(|_| it == call).map_or(Ok(()), Err));
        fails(world.run("", &world.order(500), 0), ErrorKind::File, "full");
        assert_eq!((world.sends(), world.list()), (0, vec![]));
    }
    let world = World::new(&[5000]);
    answer(&world, refused());
    world.rig.at("sent", 1, |rig| {
        rig.fail("apply", error!(File, "full disk"))
    });
    let error = fails(
        world.run("", &world.order(500), 0),
        ErrorKind::Unsettled,
        "may still send it",
    );
    assert!(error.tx_hash().is_some());
}

#[test]
fn a_payment_that_cannot_be_closed_is_reported_again() {
    for name in ["", "a"] {
        let world = World::new(&[5000]);
        world.rig.chain().resume();
        world
            .rig
            .at("sent", 1, |rig| rig.fail("apply", error!(File, "full")));
        let outcome = world.run(name, &world.order(500), 1);
        if name.is_empty() {
            let error = fails(
                outcome,
                ErrorKind::Unsettled,
                "cannot be written down (full)",
            );
            assert_eq!(error.tx_hash(), Some(&world.last_sent().hash().into()));
        } else {
            outcome.unwrap();
        }
        world.rig.behave();
        assert!(world.submit(name, 500).is_resumed);
    }
}

#[test]
fn two_keys_that_begin_one_id_at_once_pay_it_once() {
    let world = World::new(&[5000]);
    let other = World::on(world.rig.clone(), 2);
    other.fund(5000);
    let checked = world
        .begin("a", &world.order(500))
        .unwrap()
        .check()
        .unwrap();
    other.submit("a", 500);
    fails(
        checked.send(),
        ErrorKind::Unsettled,
        "another run has just used this id",
    );
    assert_eq!(world.paid(), [500]);
}

#[test]
fn a_payment_that_was_reported_makes_no_later_error_unsettled() {
    let world = World::new(&[5000]);
    world.submit("", 500);
    world.rig.fail("status", error!(Node, "down"));
    fails(world.run("", &world.order(500), 0), ErrorKind::Node, "down");
}

#[test]
fn a_replacement_that_was_never_written_down_needs_no_taking_back() {
    let mut world = World::new(&[5000]);
    world.submit("a", 500);
    world.wallet.fees.rate = Some(9000);
    world.rig.fail("apply", error!(File, "full"));
    let error = fails(
        world.run("a", &world.order(500), 0),
        ErrorKind::Unsettled,
        "full",
    );
    assert!(error.cause::<Problem>().is_none(), "{error}");
}

#[test]
fn a_payment_that_is_closed_although_the_disk_failed_asks_for_no_rerun() {
    let world = World::new(&[5000]);
    world.rig.at("sent", 1, |rig| {
        rig.fail("applied", error!(File, "no sync"))
    });
    world.submit("", 500);
}

#[test]
fn an_error_counts_committed_transactions_only_of_several() {
    let world = World::new(&[5000]);
    world.rig.chain().resume();
    let error = world.run("", &world.order(500), 2).unwrap_err();
    assert!(error.to_string().starts_with("transaction 0x"), "{error}");
}
