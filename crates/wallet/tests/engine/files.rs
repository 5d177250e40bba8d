//! Transaction files, beside each other and beside other payments.

use ckb_sphincs_wallet::abandon;
use ckb_sphincs_wallet::orders::{CellOwner, Convert};

use crate::world::*;

fn give_up(world: &World, file: &TxFile) -> bool {
    abandon(&world.rig, world.wallet.network(), &hash_of(file)).unwrap()
}

fn open(world: &World) -> Vec<H256> {
    let files = world.wallet.payments().open_files().unwrap();
    files.into_iter().map(|it| it.tx_hash).collect()
}

#[test]
fn every_order_keeps_off_an_open_file() {
    let world = World::new(&[5000]);
    let file = world.build("", &world.order(500), None).unwrap();
    assert_eq!(world.list(), [(State::Built, Next::SendFile, false)]);
    assert_eq!(world.status(&hash_of(&file)).state, State::Built);
    let convert = Convert {
        cell: world.cells[0].clone(),
        from: CellOwner::Sources(world.sources()),
        to: world.order(0).to,
        type_deps: Vec::new(),
    };
    let chosen = world.with_inputs(world.order(100), &[0]);
    for order in [
        &world.order(500) as &dyn Order,
        &world.order_to(2, 100),
        &convert,
        &chosen,
        &world.sweep(),
    ] {
        fails(
            world.run("", order, 0),
            ErrorKind::Funds,
            "held by the open file pay.json",
        );
    }
    fails(
        world.build("", &world.order_to(2, 100), None),
        ErrorKind::Funds,
        "the open file",
    );
    world.fund(1000);
    let transfer = world.submit("", 500);
    assert!(!transfer.is_resumed && transfer.remarks.is_empty());
    assert_ne!(world.send("", &file).unwrap().hash, transfer.hash);
    assert_eq!((world.paid(), open(&world)), (vec![500, 500], vec![]));
}

#[test]
fn an_abandoned_file_frees_its_cells_and_is_never_another_payment() {
    let mut world = World::new(&[5000]);
    let file = world.build("", &world.order(500), None).unwrap();
    assert_eq!(
        [give_up(&world, &file), give_up(&world, &file)],
        [true, false]
    );
    assert_eq!((world.list(), open(&world)), (vec![], vec![]));
    assert_eq!(world.status(&hash_of(&file)).state, State::Dropped);
    world.wallet.fees.exact = Some(file.draft.fee());
    fails(
        world.run("", &world.order(500), 0),
        ErrorKind::Refused,
        "the very transaction",
    );
    world.wallet.fees.exact = None;
    let second = world.build("", &world.order(500), None).unwrap();
    assert_eq!(second.draft.fee(), file.draft.fee() + 1);
    fails(
        world.send("", &file),
        ErrorKind::Refused,
        "held by the open file",
    );
    give_up(&world, &second);
    assert_eq!(
        world
            .build("", &world.order(500), None)
            .map(|it| (give_up(&world, &it), it.draft.fee()))
            .unwrap()
            .1,
        file.draft.fee() + 2
    );
    world.send("", &file).unwrap();
    assert!(!give_up(&world, &file));
    assert_eq!(world.list().len(), 1);
    assert!(!give_up(&world.elsewhere(), &file));
}

#[test]
fn a_second_file_for_one_payee_must_say_which_it_is() {
    let world = World::new(&[5000, 4000, 3000, 2000]);
    let first = world.build("", &world.order(900), None).unwrap();
    fails(
        world.build("", &world.order(950), None),
        ErrorKind::Refused,
        "the open file pay.json",
    );
    let other_payee = world.build("", &world.order_to(2, 950), None).unwrap();
    let build = world
        .wallet
        .begin_file(&world.order(900), Some(&id("bonus")))
        .unwrap();
    assert_has(&said(build.remarks()), "both are paid");
    assert_eq!(build.plan().drafts.len(), 1);
    drop(build);
    let corrected = world.build("", &world.order(950), Some(&first)).unwrap();
    assert_eq!(open(&world), [hash_of(&other_payee), hash_of(&corrected)]);
    fails(world.send("", &first), ErrorKind::Refused, "held by");
    world.send("", &corrected).unwrap();
    fails(
        world.send("", &first),
        ErrorKind::Refused,
        "another transaction spends",
    );
    fails(
        world.build("", &world.order(990), Some(&corrected)),
        ErrorKind::Refused,
        "has been sent",
    );
    // Once it is sent and reported, a file for that payee is another payment.
    world.build("", &world.order(100), None).unwrap();
    assert_eq!(world.paid(), [950]);
    fails(
        world.elsewhere().build("", &world.order(1), Some(&first)),
        ErrorKind::Input,
        "not in the records",
    );
}

#[test]
fn another_payers_file_is_no_correction() {
    let world = World::new(&[5000]);
    world.build("", &world.order(900), None).unwrap();
    let other = World::on(world.rig.clone(), 2);
    other.fund(5000);
    other.build("", &other.order(900), None).unwrap();
}

#[test]
fn a_file_with_the_same_terms_replaces_one_as_another_attempt() {
    let mut world = World::new(&[5000, 4000]);
    let first = world.build("", &world.order(900), None).unwrap();
    world.wallet.fees.rate = Some(5000);
    let second = world.build("a", &world.order(900), Some(&first)).unwrap();
    assert_eq!(open(&world), [hash_of(&second)]);
    assert_eq!(world.status(&hash_of(&first)).state, State::Dropped);
    assert_eq!(world.state_of("a"), Some(State::Built));
    world.send("", &second).unwrap();
    let build =
        world
            .wallet
            .payments()
            .begin_file(&world.order(900), None, Some(&hash_of(&second)));
    assert_eq!(build.unwrap().earlier().unwrap().tx_hash, hash_of(&second));
    world.wallet.fees.rate = Some(9000);
    let third = world.build("", &world.order(900), Some(&second)).unwrap();
    world.send("a", &third).unwrap();
    assert_eq!(world.paid(), [900]);
    let late = world.send("", &first).unwrap();
    assert_eq!((late.hash, late.is_resumed), (hash_of(&third), true));
}

#[test]
fn a_correction_under_a_new_id_conflicts_with_the_old_file_in_every_attempt() {
    let world = World::new(&[5000, 4000]);
    let old = world
        .build("may", &world.with_inputs(world.order(900), &[1]), None)
        .unwrap();
    let both = world.with_inputs(world.order(900), &[0, 1]);
    let new = world.build("may-2", &both, Some(&old)).unwrap();
    assert_eq!(world.record(&hash_of(&new)).anchor, world.cells[1]);
    world.build("may-2", &world.order(900), Some(&old)).unwrap();
    let world = World::new(&[5000, 4000]);
    let [one, _] = ["a", "b"].map(|name| world.build(name, &world.order(900), None).unwrap());
    fails(
        world.build("b", &world.order(900), Some(&one)),
        ErrorKind::Unsettled,
        "spends other cells",
    );
}

#[test]
fn naming_an_open_files_cell_makes_two_files_of_which_one_commits() {
    let world = World::new(&[5000, 4000]);
    let first = world.build("", &world.order(900), None).unwrap();
    let build = world
        .wallet
        .begin_file(&world.with_inputs(world.order(950), &[0]), None)
        .unwrap();
    assert_has(&said(build.remarks()), "only one of them can commit");
    let second = world.write(build).unwrap();
    world.send("", &second).unwrap();
    assert_eq!(world.paid(), [950]);
    assert_eq!(open(&world), []);
    fails(world.send("", &first), ErrorKind::Refused, "is spent");
    world.mine(24);
    assert_eq!(
        (world.status(&hash_of(&first)).state, world.list()),
        (State::Void, vec![])
    );
}

#[test]
fn a_file_frees_its_cells_once_any_of_them_is_spent() {
    let world = World::new(&[1000, 900]);
    world.build("", &world.order(1500), None).unwrap();
    let other = world.elsewhere();
    other
        .run("", &world.with_inputs(other.order_to(9, 800), &[1]), 0)
        .unwrap();
    assert_eq!(open(&world).len(), 1);
    world.mine(1);
    assert_eq!(open(&world), []);
    world.build("", &world.order(900), None).unwrap();
}

#[test]
fn all_files_under_an_id_are_one_payment() {
    let mut world = World::new(&[5000, 4000]);
    let first = world.build("a", &world.order(500), None).unwrap();
    world.fund(9000);
    world.wallet.fees.rate = Some(5000);
    let second = world.build("a", &world.order(500), None).unwrap();
    assert_eq!(open(&world).len(), 2);
    assert!(give_up(&world, &second));
    assert_eq!(world.list(), [(State::Built, Next::SendFile, false)]);
    assert!(!world.submit("a", 500).is_resumed);
    world.mine(1);
    assert_eq!(open(&world), []);
    assert!(world.send("a", &first).unwrap().is_resumed);
    assert!(
        world
            .wallet
            .begin_file(&world.order(500), Some(&id("a")))
            .unwrap()
            .earlier()
            .is_some()
    );
    assert_eq!(world.paid(), [500]);
}

#[test]
fn building_a_sent_payment_again_keeps_its_signature() {
    let world = World::new(&[5000]);
    let hash = world.submit("a", 500).hash;
    world.lose_pool();
    assert_eq!(
        hash_of(&world.build("a", &world.order(500), None).unwrap()),
        hash
    );
    assert_eq!(world.sends(), 1);
    world.submit("b", 600);
    assert_eq!(world.paid(), [500, 600]);
}

#[test]
fn a_file_spends_only_committed_cells() {
    let mut world = World::new(&[5000]);
    world.submit("", 500);
    world.wallet.patience = Default::default();
    fails(
        world.build("", &world.order_to(2, 100), None),
        ErrorKind::Funds,
        "still being spent",
    );
    world.lose_pool();
    fails(
        world.build("", &world.order_to(2, 100), None),
        ErrorKind::Funds,
        "held by the payment",
    );
    let chosen = world.with_inputs(world.order_to(2, 100), &[0]);
    fails(
        world.build("", &chosen, None),
        ErrorKind::Funds,
        "held by the payment",
    );
    world.fund(1000);
    fails(
        world.build("", &world.order(600), None),
        ErrorKind::Refused,
        "a payee in common",
    );
}

#[test]
fn an_unsettled_file_is_not_taken_for_an_equal_order() {
    for is_foreign in [false, true] {
        let world = World::new(&[5000, 4000]);
        let other = world.elsewhere();
        let builder = if is_foreign { &other } else { &world };
        let file = builder.build("", &world.order(500), None).unwrap();
        drop(
            world
                .import("", &file)
                .unwrap()
                .check()
                .unwrap()
                .send()
                .unwrap(),
        );
        fails(
            world.run("", &world.order(500), 0),
            ErrorKind::Refused,
            "the payment in pay.json",
        );
        fails(
            world.build("", &world.order(600), None),
            ErrorKind::Refused,
            "a payee in common",
        );
        assert!(world.send("", &file).unwrap().is_resumed);
        world.lose_pool();
        assert_eq!(world.submit("", 500).hash, hash_of(&file));
        assert_eq!(world.paid(), [500]);
    }
}

#[test]
fn a_file_that_was_sent_elsewhere_is_kept_signed_once_it_is_sent_here() {
    let world = World::new(&[5000]);
    let fork = world.tip();
    let file = world.build("", &world.order(500), None).unwrap();
    world.elsewhere().send("", &file).unwrap();
    world.mine(1);
    assert_eq!(open(&world), []);
    let report = world.send("a", &file).unwrap();
    assert!(report.is_resumed && !report.asked);
    world.rig.chain().truncate(fork);
    assert_eq!(world.list(), [(State::Dropped, Next::Resend, true)]);
    world.submit("", 100);
    assert_eq!(world.state_of("a"), Some(State::Submitted));
}

#[test]
fn an_id_is_tied_to_one_files_payment() {
    let mut world = World::new(&[5000, 4000, 3000]);
    let one = world.build("", &world.order(500), None).unwrap();
    let two = world.build("b", &world.order(500), None).unwrap();
    fails(
        world.send("a", &two),
        ErrorKind::Refused,
        "already another payment's",
    );
    fails(
        world.send("b", &one),
        ErrorKind::Refused,
        "already another payment's",
    );
    let preview = world
        .wallet
        .payments()
        .previewing()
        .import("", &one, Some(&id("a")), false);
    drop(preview.unwrap());
    assert_eq!(world.state_of("a"), None);
    world.send("a", &one).unwrap();
    assert!(world.submit("a", 500).is_resumed);

    // Files from another machine count as attempts only if they spend the anchor.
    let other = world.elsewhere();
    let apart = other
        .build("", &world.with_inputs(world.order(500), &[2]), None)
        .unwrap();
    fails(
        world.send("b", &apart),
        ErrorKind::Refused,
        "other recipients or amounts",
    );
    world.wallet.fees.rate = Some(2000);
    let mut other = world.elsewhere();
    other.wallet.fees.rate = Some(2000);
    let joined = other
        .build("", &world.with_inputs(world.order(500), &[1]), None)
        .unwrap();
    world.send("b", &joined).unwrap();
    assert_eq!(world.status(&hash_of(&two)).state, State::Replaced);
}

#[test]
fn a_file_does_not_displace_an_attempt_that_others_build_on() {
    for is_lost in [false, true] {
        let mut world = World::new(&[5000]);
        let first = world.build("a", &world.order(500), None).unwrap();
        world.wallet.fees.rate = Some(9000);
        let dearer = world.build("a", &world.order(500), None).unwrap();
        world.wallet.fees.rate = None;
        world.send("", &first).unwrap();
        world.submit("b", 600);
        if is_lost {
            world.lose_pool();
        }
        assert_eq!(world.send("", &dearer).unwrap().hash, hash_of(&first));
        assert_eq!(world.paid(), [500, 600]);
    }
}

#[test]
fn a_file_that_is_refused_or_not_written_is_as_it_was() {
    let world = World::new(&[5000]);
    let build = world
        .wallet
        .begin_file(&world.order(500), Some(&id("a")))
        .unwrap();
    fails(
        build.finish("pay.json", |_| Err(error!(File, "full"))),
        ErrorKind::File,
        "full",
    );
    assert_eq!(world.state_of("a"), None);
    let file = world.build("", &world.order(500), None).unwrap();
    let refusal = || Ok(Admission::Refused(error!(Rejected, "full")));
    world.rig.answers.borrow_mut().push_back(refusal());
    fails(world.send("", &file), ErrorKind::Rejected, "full");
    assert_eq!(world.list(), [(State::Built, Next::SendFile, false)]);
    world.send("", &file).unwrap();
    world.lose_pool();
    let preview = world
        .wallet
        .payments()
        .previewing()
        .import("", &file, None, false);
    assert_eq!(preview.unwrap().earlier().unwrap().state, State::Dropped);
    (0..10).for_each(|_| world.rig.answers.borrow_mut().push_back(refusal()));
    fails(
        world.send("", &file),
        ErrorKind::Unsettled,
        "not taken (full)",
    );
    world.lose_to_rival();
    world.mine(24);
    fails(world.send("", &file), ErrorKind::Refused, "is spent");
}

#[test]
fn a_file_from_elsewhere_keeps_off_a_lost_payment_and_is_checked() {
    let world = World::new(&[5000]);
    let mut file = world
        .elsewhere()
        .build("", &world.order(600), None)
        .unwrap();
    world.submit("", 500);
    world.lose_pool();
    fails(
        world.send("", &file),
        ErrorKind::Refused,
        "held by the payment",
    );
    file.network = ckb_sphincs_core::address::Network::MAINNET;
    fails(world.send("", &file), ErrorKind::Refused, "the file is for");

    let mut order = world.order(600);
    order.to = world
        .wallet
        .destination(ckb_sphincs_testkit::script_of(b"odd", &[]), true)
        .unwrap();
    let other = world.elsewhere();
    let file = other.build("", &order, None).unwrap();
    fails(
        other.send("", &file),
        ErrorKind::Refused,
        "does not know its lock",
    );
}

#[test]
fn a_file_from_elsewhere_is_not_taken_for_an_orders_own_transaction() {
    let world = World::new(&[5000]);
    let file = world
        .elsewhere()
        .build("", &world.order(500), None)
        .unwrap();
    assert_eq!(world.submit("", 500).hash, hash_of(&file));
    fails(
        world.send("", &file),
        ErrorKind::Refused,
        "already another payment's",
    );
}

#[test]
fn a_lost_file_that_a_payment_builds_on_can_be_sent() {
    let world = World::new(&[5000]);
    let fork = world.tip();
    let file = world.build("", &world.order(500), None).unwrap();
    world.elsewhere().send("", &file).unwrap();
    world.mine(1);
    world.submit("b", 600);
    world.rig.chain().truncate(fork);
    world.send("", &file).unwrap();
    world.submit("b", 600);
    assert_eq!(world.paid(), [500, 600]);
}

#[test]
fn a_correction_spends_the_old_files_anchor_and_no_sent_payment_has_one() {
    let world = World::new(&[5000, 4000]);
    let old = world
        .build("", &world.with_inputs(world.order(900), &[1]), None)
        .unwrap();
    let new = world.build("", &world.order(950), Some(&old)).unwrap();
    assert_eq!(new.draft.inputs()[0].out_point, world.cells[1]);
    world.send("", &new).unwrap();
    world.lose_pool();
    fails(
        world.build("", &world.order(990), Some(&new)),
        ErrorKind::Refused,
        "has been sent",
    );
}

#[test]
fn a_file_that_is_built_twice_is_still_only_built() {
    let world = World::new(&[5000]);
    let [first, second] = [(); 2].map(|()| world.build("a", &world.order(500), None).unwrap());
    assert_eq!(
        (hash_of(&second), open(&world)),
        (hash_of(&first), vec![hash_of(&first)])
    );
}

#[test]
fn a_run_that_follows_a_file_sent_elsewhere_is_alive_and_names_the_file() {
    let world = World::new(&[5000, 4000]);
    let other = world.elsewhere();
    let file = other.build("", &world.order(500), None).unwrap();
    other.send("", &file).unwrap();
    let alive = world.import("", &file).unwrap().check().unwrap().send();
    fails(
        world.run("", &world.order(500), 0),
        ErrorKind::Refused,
        "still making",
    );
    drop(alive);
    fails(
        world.run("", &world.order(500), 0),
        ErrorKind::Refused,
        "the payment in pay.json",
    );
}

#[test]
fn a_payment_with_a_file_and_a_sent_attempt_is_named_by_the_one_that_counts() {
    let mut world = World::new(&[5000]);
    let first = world.build("a", &world.order(500), None).unwrap();
    world.wallet.fees.rate = Some(2000);
    let second = world.build("a", &world.order(500), None).unwrap();
    give_up(&world, &second);
    let holder = || {
        world
            .run("", &world.order_to(2, 100), 0)
            .unwrap_err()
            .to_string()
    };
    assert_has(
        &holder(),
        &format!("the open file pay.json ({})", hex(&hash_of(&first))),
    );
    let mut other = World::on(world.rig.clone(), 1);
    other.wallet.fees.rate = Some(3000);
    let sent = other.submit("a", 500).hash;
    assert_eq!(world.status(&hash_of(&first)).id.as_deref(), Some("a"));
    world.lose_pool();
    assert_eq!(world.state_of("a"), Some(State::Dropped));
    let preview = world.preview("", &world.order_to(2, 100)).unwrap();
    assert_has(
        &said(preview.remarks()),
        &format!("the payment {}", hex(&sent)),
    );
}
