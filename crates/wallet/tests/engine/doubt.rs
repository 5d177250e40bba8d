//! Stores that are lost, or restored from a backup.

use crate::world::*;

#[track_caller]
fn doubt<T>(result: Result<T>) -> Doubt {
    let error = fails(result, ErrorKind::Unsettled, "is in doubt");
    let Some(Problem::InDoubt(doubt)) = error.cause() else {
        panic!("{error}");
    };
    for hash in doubt.unknown.iter().chain(&doubt.matching) {
        assert_has(&error.to_string(), &hex(hash));
    }
    doubt.clone()
}

fn account(world: &World) -> Vec<H256> {
    world
        .wallet
        .payments()
        .find_spends(&[world.lock()])
        .unwrap()
}

#[test]
fn a_replacement_that_a_backup_lacks_is_the_payment() {
    for (name, is_accounted) in [("w", false), ("w", true), ("", false)] {
        let mut world = World::new(&[5000, 4000]);
        world.crash(name, &world.order(500));
        let backup = world.rig.store().backup();
        world.wallet.fees.rate = Some(9000);
        let replacement = world.submit(name, 500).hash;
        world.wallet.fees.rate = None;
        world.rig.store.replace(backup);
        if is_accounted {
            assert_eq!(account(&world), std::slice::from_ref(&replacement));
        }
        world.mine(27);
        let rerun = world.submit(name, 500);
        assert_eq!((&rerun.hash, rerun.is_resumed), (&replacement, true));
        assert_eq!(world.record(&replacement).attempts.len(), 2);
        assert!(!world.submit("next", 500).is_resumed);
        assert_eq!(world.paid(), [500, 500]);
    }
}

#[test]
fn another_payments_transaction_is_never_taken_for_this_one() {
    let world = World::new(&[5000]);
    let file = world.build("a", &world.order(500), None).unwrap();
    ckb_sphincs_wallet::abandon(&world.rig, world.wallet.network(), &hash_of(&file)).unwrap();
    world.submit("b", 500);
    world.mine(25);
    assert_eq!(world.state_of("a"), Some(State::Void));
    assert!(!world.submit("a", 500).is_resumed);
}

#[test]
fn a_parents_replacement_is_not_taken_for_its_equal_child() {
    let mut world = World::new(&[5000]);
    world.submit("a", 500);
    world.submit("b", 500);
    world.lose_pool();
    let mut other = world.elsewhere();
    other.wallet.fees.rate = Some(9000);
    other.submit("", 500);
    world.mine(25);
    world.wallet.fees.rate = None;
    assert_eq!(world.state_of("b"), Some(State::Void));
    assert_eq!(world.state_of("a"), Some(State::Committed));
}

#[test]
fn an_unknown_id_is_in_doubt_until_every_spend_is_accounted_for() {
    for is_mined in [false, true] {
        let before = World::new(&[5000]);
        let [w, v] = [("w", 500), ("v", 600)].map(|(name, ckb)| before.submit(name, ckb).hash);
        before.mine(30 * u64::from(is_mined));
        let world = before.elsewhere();
        world.fund(4000);
        assert_eq!(
            doubt(world.preview("w", &world.order(500))).matching,
            std::slice::from_ref(&w)
        );
        assert!(doubt(world.wallet.status_of(&id("w"))).knows_no_payer);
        let found = doubt(world.run("new", &world.order(700), 0));
        assert_eq!(
            (found.unknown, found.matching),
            (vec![w.clone(), v.clone()], vec![])
        );
        assert_eq!(
            found.addresses,
            [world.wallet.network().address(&world.lock()).unwrap()]
        );
        assert_eq!(doubt(world.wallet.status_of(&id("w"))).unknown.len(), 2);
        doubt(world.build("new", &world.order(700), None));

        assert_eq!(account(&world), [w.clone(), v.clone()]);
        assert_eq!((account(&world), world.list()), (vec![], vec![]));
        world.submit("new", 700);
        let found = doubt(world.run("w", &world.order(500), 0));
        assert_eq!((found.unknown, found.matching), (vec![], vec![w.clone()]));
        let payments = world.wallet.payments();
        payments.tie(&w, &id("w")).unwrap();
        payments.tie(&w, &id("w")).unwrap();
        fails(
            payments.tie(&w, &id("x")),
            ErrorKind::Refused,
            "already another payment's",
        );
        fails(
            payments.tie(&v, &id("w")),
            ErrorKind::Refused,
            "already names another",
        );
        assert_eq!(
            doubt(world.wallet.status_of(&id("v"))).unknown,
            std::slice::from_ref(&v)
        );
        world.mine(30);
        for _ in 0..2 {
            assert_eq!(world.submit("w", 500).hash, w);
            fails(
                world.run("w", &world.order(501), 0),
                ErrorKind::Refused,
                "other recipients",
            );
        }
        assert_eq!(
            payments.dismiss(Some(std::slice::from_ref(&w))).unwrap(),
            []
        );
        fails(
            payments.dismiss(Some(&[H256::default()])),
            ErrorKind::Input,
            "not in the records",
        );
        assert_eq!(payments.dismiss(None).unwrap(), [v]);
        assert_eq!(world.state_of("v"), None);
        world.submit("v", 600);
        assert_eq!(world.paid(), [500, 600, 600, 700]);
    }
}

#[test]
fn a_payment_with_no_id_or_a_generated_one_meets_no_hurdle() {
    let before = World::new(&[5000]);
    before.submit("w", 500);
    before.mine(1);
    let world = before.elsewhere();
    world.submit("", 500);
    doubt(world.run("w", &world.order(500), 0));
    let fresh = PaymentId::generate().unwrap();
    assert_ne!(fresh.as_str(), PaymentId::generate().unwrap().as_str());
    assert!(world.wallet.status_of(&fresh).unwrap().is_none());
    let planned = world
        .wallet
        .begin_shared(&world.order(500), Some(&fresh))
        .unwrap();
    let hash = finish(planned.sign(&world.key).unwrap(), 0).unwrap().hash;
    assert_eq!(world.submit(fresh.as_str(), 500).hash, hash);
}

#[test]
fn a_spend_in_a_hidden_pool_is_waited_for() {
    let world = World::new(&[5000]);
    world.submit("a", 100);
    let backup = world.rig.store().backup();
    world.rig.chain().set_pool_hidden(true);
    let hash = world.submit("w", 500).hash;
    world.rig.store.replace(backup);
    world.fund(4000);
    assert!(doubt(world.run("w", &world.order(500), 0)).is_in_hidden_pool);
    assert_has(
        &doubt(world.wallet.status_of(&id("w"))).to_string(),
        "The pool has a spend",
    );
    world.rig.at("sleep", 1, |rig| rig.chain().mine(1));
    assert_eq!(doubt(world.run("w", &world.order(500), 0)).matching, [hash]);
}

#[test]
fn the_payments_of_others_are_no_cause_for_doubt() {
    let world = World::new(&[5000]);
    let stranger = World::on(world.elsewhere().rig, 2);
    stranger.fund(9000);
    let mut gift = stranger.order(1000);
    gift.to = world.wallet.destination(world.lock(), false).unwrap();
    stranger.run("", &gift, 0).unwrap();
    world.submit("a", 500);
    let own = world.elsewhere();
    own.fund(700);
    let hash = own.submit("", 100).hash;
    assert_eq!(account(&world), [hash]);
    world.mine(1);
    world.submit("b", 500);
}

#[test]
fn an_id_that_was_made_anew_after_the_backup_is_not_made_again() {
    let world = World::new(&[5000]);
    world.submit("w", 500);
    let backup = world.rig.store().backup();
    world.lose_to_rival();
    world.mine(24);
    let anew = world.submit("w", 500).hash;
    world.mine(1);
    world.rig.store.replace(backup);
    let found = doubt(world.run("w", &world.order(500), 0));
    assert_eq!(found.matching, std::slice::from_ref(&anew));
    assert_eq!(
        doubt(world.wallet.status_of(&id("w"))).matching,
        found.matching
    );
    let rival = account(&world).remove(0);
    fails(
        world.wallet.payments().tie(&rival, &id("w")),
        ErrorKind::Refused,
        "already names",
    );
    world.wallet.payments().tie(&anew, &id("w")).unwrap();
    assert_eq!(world.submit("w", 500).hash, anew);
    assert_eq!(world.paid(), [500]);
}

#[test]
fn a_file_under_a_lost_id_is_in_doubt_too() {
    let before = World::new(&[5000, 4000]);
    let first = before.build("w", &before.order(500), None).unwrap();
    before.send("", &first).unwrap();
    before.mine(1);
    let second = before
        .elsewhere()
        .build("", &before.order(500), None)
        .unwrap();
    let world = before.elsewhere();
    assert_eq!(doubt(world.send("w", &second)).matching, [hash_of(&first)]);
    account(&world);
    assert!(world.send("w", &first).unwrap().is_resumed);
    assert_eq!(world.record(&hash_of(&first)).id.as_deref(), Some("w"));
}

#[test]
fn only_blocks_that_cannot_be_undone_are_looked_at_once() {
    let world = World::new(&[5000]);
    let next_block = || {
        let checkpoints = world.rig.store().checkpoints(world.wallet.network());
        checkpoints.unwrap()[0].next_block
    };
    world.mine(40);
    world.submit("a", 500);
    assert_eq!(next_block(), world.tip() - 24);
    let writes = world.rig.count("apply");
    world.submit("b", 500);
    assert_eq!(
        world.rig.count("apply") - writes,
        2,
        "the attempt and its report"
    );
    assert_eq!(world.rig.count("pooled"), 0);
    let kept = next_block();
    world.mine(1);
    world.elsewhere().submit("", 100);
    world.mine(40);
    doubt(world.run("c", &world.order(500), 0));
    assert_eq!(next_block(), kept);
}

#[test]
fn a_long_list_of_spends_is_cut_short() {
    let world = World::new(&[5000]);
    let other = world.elsewhere();
    (0..12).for_each(|_| drop(other.submit("", 100)));
    let error = fails(
        world.run("a", &world.order(500), 0),
        ErrorKind::Unsettled,
        "by 12 transactions",
    );
    assert_has(&error.to_string(), " and 2 more");
    assert!(!error.to_string().contains("same recipients"));
}

#[test]
fn a_file_that_is_sent_with_no_id_may_have_had_one() {
    for was_sent in [false, true] {
        let before = World::new(&[5000, 4000]);
        let file = before.build("may", &before.order(500), None).unwrap();
        let hash = hash_of(&file);
        if was_sent {
            before.send("", &file).unwrap();
        }
        let world = before.elsewhere();
        world.send("", &file).unwrap();
        world.mine(30);
        world.submit("other", 100);
        let backup = world.rig.store().backup();
        assert_eq!(
            doubt(world.run("may", &world.order(500), 0)).matching,
            std::slice::from_ref(&hash)
        );
        world.wallet.payments().tie(&hash, &id("may")).unwrap();
        assert!(world.submit("may", 500).is_resumed);
        world.rig.store.replace(backup);
        world.wallet.payments().dismiss(None).unwrap();
        assert!(!world.submit("june", 500).is_resumed);
    }
    // It does not stand in its own way.
    let world = World::new(&[5000]);
    let file = world
        .elsewhere()
        .build("", &world.order(500), None)
        .unwrap();
    world.send("", &file).unwrap();
    world.lose_pool();
    world.send("may", &file).unwrap();
    assert_eq!(
        (world.state_of("may"), world.state_of("june")),
        (Some(State::Submitted), None)
    );
}

#[test]
fn a_lost_id_is_not_paid_again_with_another_key() {
    let world = World::new(&[5000]);
    world.submit("a", 100);
    let backup = world.rig.store().backup();
    let hash = world.submit("w", 500).hash;
    world.mine(30);
    world.rig.store.replace(backup);
    let other = World::on(world.rig.clone(), 2);
    other.fund(5000);
    other.submit("v", 600);
    let found = doubt(other.run("w", &other.order(500), 0));
    assert_eq!(
        (found.matching, found.unknown),
        (vec![hash.clone()], vec![hash])
    );
    assert_eq!(
        found.addresses,
        [world.wallet.network().address(&world.lock()).unwrap()]
    );
}

#[test]
fn accounting_tells_the_store_where_to_look_from_then_on() {
    let world = World::new(&[5000]);
    let other = world.elsewhere();
    let hash = other.submit("", 100).hash;
    account(&world);
    let found = ckb_sphincs_core::system::data_hash(b"found");
    assert!(world.record(&hash).keys.contains(&found));
    world.wallet.payments().dismiss(None).unwrap();
    assert_eq!(world.record(&hash).stage, Stage::Reported);
    assert_eq!(world.state_of("w"), None);
    other.submit("", 500);
    doubt(world.wallet.status_of(&id("w")));
}

#[test]
fn an_index_may_list_a_deposit_among_the_spends() {
    let world = World::new(&[5000]);
    let stranger = World::on(world.elsewhere().rig, 2);
    stranger.fund(9000);
    stranger.submit("", 100);
    world.mine(1);
    stranger.submit("", 100);
    world.submit("a", 500);
    world.mine(1);
    world.rig.invented.replace(Some(stranger.last_sent()));
    world.submit("b", 500);
}

#[test]
fn a_store_that_knows_no_payer_calls_no_id_unused() {
    let before = World::new(&[5000]);
    before.submit("w", 500);
    before.mine(1);
    let world = before.elsewhere();
    assert!(doubt(world.wallet.status_of(&id("w"))).knows_no_payer);

    let unfunded = World::new(&[]);
    let refused = unfunded.run("w", &unfunded.order(500), 0).unwrap_err();
    assert_eq!(refused.kind(), ErrorKind::Funds);
    assert_eq!(unfunded.state_of("w"), None);
}
