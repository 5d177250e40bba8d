//! Ending a payment.

use ckb_sphincs_testkit::assets::{code, sdk_binary, token};
use ckb_sphincs_testkit::{dep, script_of};
use ckb_sphincs_wallet::orders::{Deposit, Request, Timing, TokenTransfer};

use crate::world::*;

fn which(hash: &H256) -> Which {
    Which::Transaction(hash.clone())
}

#[test]
fn a_cancellation_beats_a_payment_in_the_pool_a_lost_one_and_a_file() {
    for fate in ["pooled", "lost", "file"] {
        let world = World::new(&[5000]);
        let file = world.build("a", &world.order(500), None).unwrap();
        let hash = hash_of(&file);
        if fate != "file" {
            world.send("", &file).unwrap();
        }
        if fate == "lost" {
            world.lose_pool();
        }
        let report = world.cancel(&hash, 0).unwrap();
        assert_eq!(
            (report.status.state, report.is_resumed),
            (State::Cancelling, false)
        );
        assert_eq!(world.status(&hash).state, State::Cancelling);
        fails(
            world.run("a", &world.order(500), 0),
            ErrorKind::Unsettled,
            "is being cancelled",
        );
        let again = world.cancel(&hash, 0).unwrap();
        assert_eq!((&again.hash, again.is_resumed), (&report.hash, true));
        assert_eq!(world.paid().len(), 0);
        assert_eq!(
            world.cancel(&hash, 1).unwrap().status.state,
            State::Cancelled
        );
        assert_eq!(world.status(&hash).tx_hash, report.hash);
        for _ in 0..2 {
            fails(
                world.run("a", &world.order(500), 0),
                ErrorKind::Refused,
                &format!("{}, was cancelled", hex(&hash)),
            );
            fails(world.send("", &file), ErrorKind::Refused, "was cancelled");
            world.mine(24);
            world.submit("", 100);
        }
        assert_eq!(world.state_of("a"), Some(State::Cancelled));
    }
}

#[test]
fn a_cancellation_that_is_undone_is_sent_again_and_the_payment_never() {
    let mut world = World::new(&[5000]);
    let hash = world.submit("a", 500).hash;
    let cancellation = world.cancel(&hash, 0).unwrap().hash;
    world.lose_pool();
    assert_eq!(world.list(), [(State::Cancelling, Next::Resend, false)]);
    fails(
        world.run("a", &world.order(500), 0),
        ErrorKind::Unsettled,
        "is being cancelled",
    );
    assert_eq!(world.cancel(&hash, 0).unwrap().hash, cancellation);
    world.wallet.fees.rate = Some(9000);
    assert_ne!(world.cancel(&hash, 0).unwrap().hash, cancellation);
    world.lose_pool();
    world.submit("", 100);
    assert_eq!(world.paid(), [100]);
}

#[test]
fn an_equal_order_waits_until_a_cancellation_is_final() {
    let world = World::new(&[5000]);
    let hash = world.submit("", 500).hash;
    world.cancel(&hash, 0).unwrap();
    world.mine(23);
    fails(
        world.run("", &world.order(500), 0),
        ErrorKind::Unsettled,
        "it is being cancelled",
    );
    world.submit("a", 500);
    world.mine(1);
    assert!(!world.submit("", 500).is_resumed);

    // A sweep cannot be made twice.
    let hash = world.run("", &world.sweep(), 0).unwrap().hash;
    world.cancel(&hash, 0).unwrap();
    world.mine(1);
    world.run("", &world.sweep(), 0).unwrap();
}

#[test]
fn the_payment_can_win_and_is_then_kept_like_any_other() {
    for when in ["before", "send", "sent"] {
        let world = World::new(&[5000]);
        let fork = world.tip();
        let hash = world.crash("", &world.order(500));
        let tx = world.last_sent();
        match when {
            "before" => world.mine(1),
            call => world
                .rig
                .at(call, 1, move |rig| rig.chain().commit(&tx).unwrap()),
        }
        let report = world.cancel(&hash, 1).unwrap();
        assert_eq!(
            (&report.hash, report.status.state),
            (&hash, State::Committed)
        );
        assert_eq!(report.asked, when != "before");
        world.rig.chain().truncate(fork);
        world.submit("", 100);
        assert_eq!(world.paid(), [100, 500], "{when}");
    }
}

#[test]
fn a_refused_cancellation_leaves_the_payment_as_it_was() {
    let world = World::new(&[5000]);
    let hash = world.submit("a", 500).hash;
    let answer = |it| world.rig.answers.borrow_mut().push_back(Ok(it));
    answer(Admission::Refused(error!(Rejected, "full")));
    fails(world.cancel(&hash, 0), ErrorKind::Rejected, "full");
    assert_eq!(world.record(&hash).stage, Stage::Reported);
    answer(Admission::Contested(error!(Rejected, "too cheap")));
    fails(world.cancel(&hash, 0), ErrorKind::Unsettled, "too cheap");
    assert_eq!(world.state_of("a"), Some(State::Submitted));
    world.rig.chain().set_replacement(false);
    fails(
        world.cancel(&hash, 0),
        ErrorKind::Refused,
        "does not replace it",
    );
    fails(
        world.cancel(&H256::default(), 0),
        ErrorKind::Input,
        "not in the records",
    );
    let unknown = world.wallet.payments().cell_to_cancel(&Which::Id(id("b")));
    fails(unknown, ErrorKind::Input, "no payment has id \"b\"");
}

#[test]
fn a_waiting_run_learns_that_it_was_cancelled() {
    let world = World::new(&[5000]);
    let sent = world
        .begin("", &world.order(500))
        .unwrap()
        .check()
        .unwrap()
        .send();
    world.cancel(&world.last_sent().hash().into(), 0).unwrap();
    world.rig.at("sleep", 2, |rig| rig.chain().mine(1));
    let error = fails(sent.unwrap().follow(0), ErrorKind::Refused, "was cancelled");
    assert_eq!((error.tx_hash(), world.rig.count("sleep")), (None, 2));
}

#[test]
fn a_cancellation_minds_the_payments_around_it() {
    let world = World::new(&[5000]);
    let [first, second, third] = [500, 600, 700].map(|ckb| world.submit("", ckb).hash);
    fails(
        world.cancel(&second, 0),
        ErrorKind::Refused,
        "later payments spend its change",
    );
    world.fund(1000);
    let apart = world.submit("", 100).hash;
    world.lose_pool();
    assert_has(
        &world.cancel(&second, 0).unwrap().remarks,
        &format!("{} spends this one's change", hex(&third)),
    );
    assert_eq!(world.status(&first).state, State::Submitted);
    assert_eq!(world.status(&apart).state, State::Dropped);

    // The third has no cell left to spend.
    assert!(
        world
            .wallet
            .payments()
            .cell_to_cancel(&which(&third))
            .unwrap()
            .is_none()
    );
    fails(
        world.cancel(&third, 1),
        ErrorKind::Unsettled,
        "still may be",
    );
    assert_eq!(world.status(&third).state, State::Cancelling);
    assert_eq!(
        world.list()[2],
        (State::Cancelling, Next::CancelAgain, false)
    );
    world.mine(25);
    assert_eq!(world.list().len(), 1);
    assert_eq!(world.paid(), [500]);
}

#[test]
fn cancelling_a_void_payment_takes_it_off_the_list() {
    let world = World::new(&[5000]);
    let hash = world.submit("a", 500).hash;
    world.lose_to_rival();
    world.mine(24);
    let report = world.cancel(&hash, 1).unwrap();
    assert_eq!(
        (report.status.state, report.asked, world.sends()),
        (State::Void, true, 1)
    );
    assert!(!world.record(&hash).is_watched);
    fails(
        world.run("a", &world.order(500), 0),
        ErrorKind::Refused,
        "was cancelled",
    );
}

#[test]
fn a_cancellation_can_be_signed_elsewhere() {
    let world = World::new(&[5000]);
    let hash = world.submit("a", 500).hash;
    world.lose_pool();
    let payments = world.wallet.payments();
    let build = || payments.begin_cancellation_file(&Which::Id(id("a")), &world.sources());
    let file = world.write(build().unwrap()).unwrap();
    assert_eq!(world.list(), [(State::Cancelling, Next::SendFile, false)]);
    assert_eq!(world.status(&hash_of(&file)).state, State::Cancelling);
    world.fund(1000);
    let other = world.submit("", 100).hash;
    world.lose_pool();
    let payment = world.import("", &file).unwrap();
    assert!(payment.is_cancellation());
    finish(payment, 0).unwrap();
    assert_eq!(world.status(&other).state, State::Dropped);
    world.lose_pool();
    assert_eq!(build().unwrap().plan().drafts.len(), 1);
    world.send("", &file).unwrap();
    assert_eq!(
        (world.paid(), world.status(&hash).state),
        (vec![], State::Cancelled)
    );
    assert!(build().unwrap().earlier().is_some());
}

#[test]
fn a_cancellation_spends_the_cell_that_can_best_pay_for_it() {
    for (name, expected) in [("", 1), ("a", 0)] {
        let world = World::new(&[100, 5000]);
        let order = world.with_inputs(world.order(500), &[0, 1]);
        let hash = world.run(name, &order, 0).unwrap().hash;
        let cell = world
            .wallet
            .payments()
            .cell_to_cancel(&which(&hash))
            .unwrap();
        assert_eq!(cell.unwrap().out_point, world.cells[expected]);
        world.cancel(&hash, 0).unwrap();
        let mut dearer = World::on(world.rig.clone(), 1);
        dearer.wallet.fees.rate = Some(20_000);
        assert!(!dearer.cancel(&hash, 0).unwrap().is_resumed);
        assert_eq!((world.paid(), world.list().len()), (vec![], 1));
    }
}

#[test]
fn a_dao_request_is_cancelled_by_its_plain_cell_and_a_claim_not_at_all() {
    use ckb_sphincs_wallet::orders::{Claim, Which::All};
    let world = World::new(&[5000]);
    let from = || world.sources();
    world
        .run(
            "",
            &Deposit {
                from: from(),
                amount: 4000 * CKB,
            },
            0,
        )
        .unwrap();
    let request = Request {
        from: from(),
        which: All,
        timing: Timing::Now,
    };
    assert!(world.begin("", &request).unwrap().plan().drafts.is_empty());
    world.mine(1);
    let hash = world.run("", &request, 0).unwrap().hash;
    world.cancel(&hash, 0).unwrap();
    world.mine(1);
    world.run("", &request, 0).unwrap();
    world.mine(1);
    world.rig.chain().skip_epochs(181);
    let claim = Claim {
        from: from(),
        which: All,
    };
    let hash = world.crash("", &claim);
    fails(
        world.cancel(&hash, 0),
        ErrorKind::Refused,
        "only cells in the Nervos DAO",
    );
    // Its earnings count towards the fee that it pays.
    let mut rerun = World::on(world.rig.clone(), 1);
    rerun.wallet.fees.rate = Some(1000);
    assert_eq!(rerun.run("", &claim, 0).unwrap().hash, hash);
}

#[test]
fn a_payment_can_be_written_off_unless_the_node_has_it() {
    let world = World::new(&[5000]);
    let write_off = |hash| world.wallet.payments().write_off(&which(hash));
    let first = world.crash("", &world.order(500));
    fails(write_off(&first), ErrorKind::Refused, "in the node's pool");
    world.mine(1);
    assert_eq!(write_off(&first).unwrap().state, State::Committed);
    let second = world.submit("", 500);
    assert!(!second.is_resumed);
    world.lose_pool();
    assert_eq!(write_off(&second.hash).unwrap().state, State::Void);
    assert_eq!(world.list().len(), 1);

    let named = world.submit("a", 600).hash;
    world.cancel(&named, 0).unwrap();
    world.mine(1);
    assert_eq!(write_off(&named).unwrap().state, State::Cancelled);
    assert_eq!(world.record(&named).stage, Stage::Cancelled);
    world.rig.chain().truncate(world.tip() - 1);
    write_off(&named).unwrap();
    fails(
        world.run("a", &world.order(600), 0),
        ErrorKind::Refused,
        "was cancelled",
    );
}

#[test]
fn a_payment_that_beats_its_cancellation_unseen_is_not_made_again() {
    for was_reported in [false, true] {
        let world = World::new(&[5000]);
        let hash = match was_reported {
            true => world.submit("", 500).hash,
            false => world.crash("", &world.order(500)),
        };
        let tx = world.last_sent();
        world.cancel(&hash, 0).unwrap();
        world.rig.chain().commit(&tx).unwrap();
        world.mine(30);
        world.submit("", 100);
        assert_eq!(world.submit("", 500).is_resumed, !was_reported);
    }
}

#[test]
fn a_chain_of_payments_is_cancelled_from_its_end() {
    let world = World::new(&[5000]);
    let [first, second] = [500, 600].map(|ckb| world.submit("", ckb).hash);
    world.cancel(&second, 0).unwrap();
    let third = world.submit("", 700).hash;
    fails(world.cancel(&first, 0), ErrorKind::Refused, &hex(&third));
    world.cancel(&third, 0).unwrap();
    world.cancel(&first, 0).unwrap();
    world.mine(25);
    assert_eq!((world.paid(), world.list()), (vec![], vec![]));
}

#[test]
fn a_lost_payment_is_cancelled_by_a_plain_cell_and_no_other_is_sent_again() {
    let world = World::new(&[200, 1000]);
    let binary = sdk_binary("simple_udt");
    let script = script_of(&binary, &[7; 32]);
    let (output, data) = code(binary, None);
    let deps = [dep(&world.rig.chain().issue(output, data, &[]))];
    let (output, data) = token(&world.lock(), &script, 900, b"");
    world.rig.chain().issue(output, data, &deps);
    let other = world.submit("", 900).hash;
    let order = TokenTransfer {
        from: world.sources(),
        to: world.order(0).to,
        token: script.calc_script_hash().into(),
        amount: Some(500),
        type_deps: Vec::new(),
    };
    world.fund(3000);
    let hash = world.run("", &order, 0).unwrap().hash;
    let cell = world
        .wallet
        .payments()
        .cell_to_cancel(&which(&hash))
        .unwrap();
    assert!(cell.unwrap().is_plain());
    for _ in 0..2 {
        world.lose_pool();
        world.cancel(&hash, 0).unwrap();
        assert_eq!(world.status(&other).state, State::Dropped);
    }
}

#[test]
fn a_cancellation_takes_the_lock_of_whoever_made_the_payment() {
    let world = World::new(&[5000, 4000]);
    let hash = world.submit("", 500).hash;
    // As the list of accounts is, in a sweep.
    edit(&world, &hash, |record| record.payer = vec![7; 32]);
    let _busy = world.begin("", &world.order(100)).unwrap();
    world.cancel(&hash, 0).unwrap();
}

#[test]
fn a_cancellation_looks_again_if_the_payment_leaves_the_pool_meanwhile() {
    let world = World::new(&[5000]);
    let hash = world.submit("", 500).hash;
    world.rig.at("transactions", 2, |rig| rig.chain().mine(1));
    assert_eq!(
        world.cancel(&hash, 0).unwrap().status.state,
        State::Committed
    );
    let hash = world.submit("", 500).hash;
    world.rig.chain().set_replacement(false);
    let sleeps = world.rig.count("sleep");
    fails(
        world.cancel(&hash, 0),
        ErrorKind::Refused,
        "does not replace it",
    );
    assert_eq!(world.rig.count("sleep"), sleeps);
}

#[test]
fn a_cancellation_that_was_sent_elsewhere_is_still_one() {
    let world = World::new(&[5000]);
    let hash = world.submit("", 500).hash;
    let build = world
        .wallet
        .payments()
        .begin_cancellation_file(&which(&hash), &world.sources());
    let file = world.write(build.unwrap()).unwrap();
    world
        .rig
        .chain()
        .commit(&file.draft.finish().unwrap())
        .unwrap();
    world.send("", &file).unwrap();
    assert_eq!(world.status(&hash).state, State::Cancelled);
}
