//! The same order again, and other orders beside it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ckb_sphincs_wallet::Planner;
use ckb_sphincs_wallet::orders::{Plan, Trial};

use crate::world::*;

#[test]
fn a_run_that_is_killed_before_any_call_pays_once() {
    for name in ["", "a"] {
        for calls in 1.. {
            let world = World::new(&[1000, 900]);
            let order = world.order(500);
            let mut left = calls;
            world.rig.hook(move |_, call| {
                left -= usize::from(["apply", "applied", "send", "sent"].contains(&call));
                if left == 0 {
                    resume_unwind(Box::new("killed"));
                }
                Ok(())
            });
            let run = || {
                world
                    .begin(name, &order)
                    .unwrap()
                    .check()
                    .unwrap()
                    .send()
                    .map(drop)
            };
            let has_ended = catch_unwind(AssertUnwindSafe(run)).is_ok();
            world.rig.behave();
            world.submit("", 100);
            world.mine(30);
            world.submit(name, 500);
            assert_eq!(world.paid(), [100, 500], "{name:?} at call {calls}");
            if has_ended {
                assert!(calls > 4);
                break;
            }
        }
    }
}

#[test]
fn an_equal_order_is_a_rerun_until_the_payment_is_reported() {
    let world = World::new(&[5000]);
    let first = world.crash("", &world.order(500));
    assert_eq!(world.list(), [(State::Submitted, Next::Wait, false)]);
    world.mine(30);
    world.submit("", 100);
    let record = world.record(&first);
    assert!(!record.is_watched && record.attempts[0].transaction.is_none());
    let rerun = world.submit("", 500);
    assert_eq!(
        (&rerun.hash, rerun.is_resumed, rerun.asked),
        (&first, true, false)
    );
    assert_eq!(
        (rerun.status.block, rerun.status.depth),
        (Some(world.tip() - 29), 30)
    );
    assert_eq!(world.record(&first).keys, []);
    let new = world.submit("", 500);
    assert!(!new.is_resumed && new.asked);
    assert!(!world.submit("", 500).is_resumed);
    assert_eq!(world.paid(), [100, 500, 500, 500]);
}

#[test]
fn a_payment_is_listed_until_it_is_24_deep_on_a_current_node() {
    let world = World::new(&[5000]);
    let hash = world.submit("a", 500).hash;
    world.mine(23);
    assert_eq!(world.list(), [(State::Committed, Next::Wait, false)]);
    world.mine(1);
    assert_eq!(world.list(), []);
    world.set_stale(true);
    assert_eq!(world.list().len(), 1);
    assert_eq!(world.submit("a", 500).hash, hash);
    assert!(world.record(&hash).is_watched);
    fails(
        world.run("b", &world.order(1), 0),
        ErrorKind::Refused,
        "still syncing",
    );
    world.set_stale(false);
    world.submit("a", 500);
    assert!(!world.record(&hash).is_watched);
}

#[test]
fn an_id_is_for_ever_for_every_key_and_for_no_other_terms() {
    let world = World::new(&[5000]);
    let hash = world.submit("a", 500).hash;
    assert_ne!(world.submit("b", 500).hash, hash);
    assert_eq!(world.status(&hash).id.as_deref(), Some("a"));
    let error = fails(
        world.run("a", &world.order(501), 0),
        ErrorKind::Refused,
        "id \"a\" names",
    );
    assert_eq!(error.tx_hash(), None);
    let mut other = World::on(world.rig.clone(), 2);
    other.wallet.fees.rate = Some(9000);
    assert_eq!(other.submit("a", 500).hash, hash);
    world.lose_pool();
    let error = fails(
        other.run("a", &other.order(500), 0),
        ErrorKind::Unsettled,
        "another key",
    );
    assert_eq!(error.tx_hash(), Some(&hash));
    assert_eq!(world.submit("a", 500).hash, hash);
    assert_eq!(world.paid(), [500, 500]);
    assert_eq!(world.state_of("c"), None);
    let trial = Trial {
        transfer: world.order(500),
        unused: None,
    };
    fails(
        world.run("c", &trial, 0),
        ErrorKind::Input,
        "only a transfer",
    );
}

#[test]
fn a_payment_that_is_made_is_reported_while_another_run_has_the_key() {
    let world = World::new(&[5000]);
    world.submit("a", 500);
    let _other = world.begin("", &world.order(100)).unwrap();
    assert!(world.submit("a", 500).is_resumed);
    world.mine(1);
    assert!(world.submit("a", 500).is_resumed);
    fails(
        world.run("b", &world.order(500), 0),
        ErrorKind::Refused,
        "still using this key",
    );
    assert_has(&world.progress.borrow(), "Waiting for another run");
    assert!(world.preview("b", &world.order(500)).is_ok());
    let other_key = World::on(world.rig.clone(), 2);
    other_key.fund(1000);
    assert!(!other_key.submit("", 100).is_resumed);
}

#[test]
fn an_equal_order_waits_for_a_living_run_and_is_then_a_payment_of_its_own() {
    for (first, second) in [("", ""), ("", "a"), ("a", "")] {
        let world = World::new(&[5000]);
        let send = |name| world.begin(name, &world.order(500))?.check()?.send();
        let refused = || {
            fails(
                send(second),
                ErrorKind::Refused,
                "still making an equal payment",
            )
        };
        let alive = send(first).unwrap();
        refused();
        assert_eq!(
            world
                .progress
                .borrow()
                .matches("Waiting (another run")
                .count(),
            1
        );
        drop(alive);
        // A rerun is alive too, and a preview is not.
        let preview = world.preview(first, &world.order(500)).unwrap();
        world.lose_pool();
        let rerun = send(first).unwrap();
        refused();
        rerun.follow(0).unwrap().close().unwrap();
        assert!(!world.submit(second, 500).is_resumed);
        assert_eq!(
            (world.paid(), preview.plan().drafts.len()),
            (vec![500; 2], 0)
        );
    }
}

#[test]
fn a_run_that_ends_just_as_an_equal_one_begins_is_not_its_earlier_attempt() {
    for name in ["", "a"] {
        let world = World::new(&[5000]);
        let first = world.crash("", &world.order(500));
        let mut reported = world.record(&first);
        reported.stage = Stage::Reported;
        let network = world.wallet.network().clone();
        world.rig.at("lock", 2, move |rig| {
            let changes = ckb_sphincs_wallet::store::ChangeSet {
                saved: vec![reported],
                ..Default::default()
            };
            let _ = rig.store().apply(&network, &changes).unwrap();
        });
        assert!(!world.submit(name, 500).is_resumed);
    }
}

#[test]
fn adding_or_dropping_an_id_does_not_pay_twice() {
    for (first, second) in [("", "a"), ("a", "")] {
        for is_lost in [false, true] {
            let world = World::new(&[5000, 4000]);
            let hash = world.crash(first, &world.order(500));
            if is_lost {
                world.lose_pool();
            }
            let error = fails(
                world.run(second, &world.order(500), 0),
                ErrorKind::Refused,
                &hex(&hash),
            );
            assert!(matches!(error.cause(), Some(Problem::EqualUnsettled(it)) if it.is_sent));
            assert!(!world.submit(second, 501).is_resumed);
            assert!(world.submit(first, 500).is_resumed);
            assert_eq!(world.paid(), [500, 501]);
        }
    }
    let world = World::new(&[5000]);
    world.crash("a", &world.order(500));
    assert!(!world.submit("b", 500).is_resumed);
}

#[test]
fn a_higher_fee_replaces_only_ones_own_attempt() {
    let mut world = World::new(&[5000]);
    let first = world.submit("a", 500).hash;
    world.wallet.fees.rate = Some(1000);
    assert_eq!(world.submit("a", 500).hash, first);
    world.wallet.fees.rate = Some(1001);
    world.rig.chain().set_replacement(false);
    let barred = world.submit("a", 500);
    assert_eq!(barred.hash, first);
    assert_has(&barred.remarks, "does not replace it");
    world.rig.chain().set_replacement(true);
    let second = world.submit("a", 500);
    assert_has(&second.remarks, "replaces an earlier attempt");
    let status = world.status(&first);
    assert_eq!(
        (status.state, status.rival),
        (State::Replaced, Some(second.hash.clone()))
    );
    assert_eq!(world.status(&second.hash).state, State::Submitted);

    let child = world.submit("b", 600).hash;
    world.wallet.fees.rate = Some(9000);
    assert_has(
        &world.submit("a", 500).remarks,
        "later payments spend its change",
    );
    // The last one can be replaced, although its input is not committed.
    assert_ne!(world.submit("b", 600).hash, child);
    assert_eq!(world.paid(), [500, 600]);
}

#[test]
fn an_attempt_is_not_replaced_unless_a_fee_is_named() {
    let mut world = World::new(&[5000]);
    world.wallet.fees.exact = Some(500);
    let first = world.crash("", &world.order(500));
    world.wallet.fees.exact = None;
    assert_eq!(world.submit("", 500).hash, first);
}

#[test]
fn a_preview_agrees_with_the_status_and_writes_and_sends_nothing() {
    for name in ["", "a"] {
        let world = World::new(&[5000]);
        let order = world.order(500);
        let fresh = world.preview(name, &order).unwrap();
        assert!(fresh.earlier().is_none());
        let checked = fresh.sign(&world.key).unwrap().check().unwrap();
        assert_eq!(checked.reviews().count(), 1);
        fails(checked.send(), ErrorKind::Refused, "a preview");
        assert_eq!(world.rig.count("apply") + world.rig.count("lock"), 0);

        let hash = world.crash(name, &order);
        let tx = world.last_sent();
        let agrees = |state| {
            let writes = world.rig.count("apply");
            let preview = world.preview(name, &order).unwrap();
            let earlier = preview.earlier().unwrap();
            assert_eq!((&earlier.tx_hash, earlier.state), (&hash, state));
            assert_eq!(world.status(&hash).state, state);
            assert!(preview.plan().drafts.is_empty());
            assert_eq!((world.rig.count("apply"), world.sends()), (writes, 1));
        };
        agrees(State::Submitted);
        world.lose_pool();
        agrees(State::Dropped);
        world.rig.chain().commit(&tx).unwrap();
        world.mine(30);
        agrees(State::Committed);
    }
}

#[test]
fn the_receipt_has_the_block_and_only_this_runs_review() {
    let world = World::new(&[5000]);
    world.rig.chain().resume();
    let pay = || world.begin("a", &world.order(500))?.check()?.send()?.wait();
    let first = pay().unwrap();
    assert!(first.earlier().is_none() && !first.is_cancellation());
    let receipt = first.receipts().remove(0);
    let review = receipt.review.unwrap();
    assert_eq!(
        (receipt.block, &review.tx_hash),
        (world.tip(), &receipt.tx_hash)
    );
    assert_eq!(review.fee, review.size as u64);
    assert!(review.cycles > Some(1_000_000));
    assert!(pay().unwrap().receipts()[0].review.is_none());
    assert_has(
        &world.progress.borrow(),
        "Signing\nRunning the scripts locally\nSending 0x",
    );
    assert_has(&world.progress.borrow(), "Waiting for its block");
    assert_eq!(world.progress.borrow().matches("Signing").count(), 1);
}

#[test]
fn a_transaction_that_the_store_does_not_know_is_judged_by_the_node() {
    let world = World::new(&[5000]);
    let other = world.elsewhere();
    let hash = other.submit("", 500).hash;
    assert_eq!(world.status(&hash).state, State::Submitted);
    world.rig.chain().evict(&(&hash).into(), "full");
    assert_eq!(world.status(&hash).state, State::Dropped);
    assert_eq!(world.status(&H256::default()).state, State::Unknown);
    other.submit("", 500);
    world.mine(3);
    let status = world.status(&hash);
    assert_eq!((status.block, status.depth), (Some(world.tip() - 2), 3));
}

#[test]
fn an_id_is_text_with_no_stray_character() {
    for text in ["", " a", "a\n", "a\u{7}b", "\u{feff}a", &"a".repeat(201)] {
        fails(text.parse::<PaymentId>(), ErrorKind::Input, "an id has");
    }
    assert_eq!(id(&"é".repeat(200)).as_str().chars().count(), 200);
}

/// An order of another program's, which names no address and always has one plan.
struct Fixed(Transfer, Plan);

impl Order for Fixed {
    fn payer(&self) -> Vec<u8> {
        self.0.payer()
    }
    fn names(&self) -> Vec<String> {
        self.0.names()
    }
    fn terms(&self) -> Option<String> {
        self.0.terms()
    }
    fn plan(&self, _: &Planner) -> Result<Plan> {
        Ok(self.1.clone())
    }
}

#[test]
fn no_order_can_get_round_the_anchor_or_take_anothers_transaction() {
    let mut world = World::new(&[5000, 4000]);
    let apart = world.with_inputs(world.order(500), &[1]);
    let fixed = Fixed(
        world.order(500),
        world.preview("", &apart).unwrap().plan().clone(),
    );
    fails(
        world.run("a", &fixed, 0),
        ErrorKind::Input,
        "only a transfer",
    );
    world.crash("", &world.order(500));
    world.lose_pool();
    world.wallet.fees.rate = Some(9000);
    fails(
        world.run("", &fixed, 0),
        ErrorKind::Unsettled,
        "is not settled",
    );
    world.submit("", 500);
    world.run("", &fixed, 0).unwrap();
    fails(
        world.run("", &fixed, 0),
        ErrorKind::Refused,
        "the very transaction",
    );
}

#[test]
fn a_run_waits_for_the_key_as_long_as_it_may() {
    let world = World::new(&[5000]);
    let _other = world.begin("", &world.order(100)).unwrap();
    fails(
        world.run("", &world.order(500), 0),
        ErrorKind::Refused,
        "still using this key",
    );
    assert_eq!(world.rig.now.get(), world.wallet.patience);
}

#[test]
fn a_final_id_is_found_by_nothing_else() {
    let world = World::new(&[5000]);
    let hash = world.submit("a", 500).hash;
    world.mine(24);
    world.submit("b", 500);
    assert_eq!(world.record(&hash).keys, []);
}

#[test]
fn a_key_that_has_no_part_is_an_error_only_if_it_is_alone() {
    let world = World::new(&[5000]);
    let stranger = World::on(world.rig.clone(), 2).key;
    let planned = || world.wallet.begin(&world.order(500)).unwrap();
    fails(planned().sign(&stranger), ErrorKind::Input, "owns none");
    assert!(planned().sign_with(&[&stranger, &world.key]).is_ok());
}

#[test]
fn a_run_says_that_it_waits_only_if_there_is_a_block_to_wait_for() {
    let world = World::new(&[]);
    let idle = world.begin("", &world.sweep()).unwrap().check().unwrap();
    idle.send().unwrap().wait().unwrap().close().unwrap();
    world.fund(5000);
    world.submit("", 500);
    assert!(!world.progress.borrow().contains("Waiting"));
    // A payment that is in a block takes no lock to be reported.
    world.mine(1);
    let sent = world
        .begin("", &world.order(100))
        .unwrap()
        .check()
        .unwrap()
        .send()
        .unwrap();
    world.mine(1);
    let locks = world.rig.count("lock");
    sent.wait().unwrap().close().unwrap();
    assert_eq!(world.rig.count("lock"), locks);
}
