//! Lists that mix assets, and payments that top up a payee's asset account, are made once too.

use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_testkit::assets::{amounts, code, plain, sdk_binary, token, type_hash};
use ckb_sphincs_testkit::{dep, script_of};
use ckb_sphincs_wallet::orders::Payout;
use ckb_sphincs_wallet::payees::Options;
use ckb_types::packed::Script;

use crate::world::*;

fn account() -> Script {
    script_of(&sdk_binary("anyone_can_pay"), &[7; 20])
}

fn script(number: u8) -> Script {
    script_of(&sdk_binary("simple_udt"), &[number; 32])
}

/// Keys 1 and 2 have 900 of tokens 1 and 2. The account has 5,000 of token 1, in the largest cell.
fn world() -> World {
    let world = World::new(&[]);
    let chain = world.rig.chain();
    let deps = ["simple_udt", "anyone_can_pay"].map(|name| {
        let (output, data) = code(sdk_binary(name), None);
        dep(&chain.issue(output, data, &[]))
    });
    let issue = |(output, data)| chain.issue(output, data, &deps);
    for lock in [world.lock(), stranger(&world).lock()] {
        issue(plain(&lock, 5000));
        issue(token(&lock, &script(1), 900, b""));
        issue(token(&lock, &script(2), 900, b""));
    }
    issue(token(&account(), &script(1), 5000, &[0; 100]));
    world
}

fn stranger(world: &World) -> World {
    World::on(world.elsewhere().rig, 2)
}

/// Rows of a payee, an amount, and a token or 0 for CKB.
fn list(world: &World, rows: &[(&Script, u64, u8)]) -> Payout {
    let line = |(to, amount, asset): &(&Script, u64, u8)| {
        let to = world.wallet.network().address(to).unwrap();
        match asset {
            0 => format!("{to},{amount},CKB\n"),
            _ => format!("{to},{amount},{}\n", type_hash(&script(*asset))),
        }
    };
    let options = Options {
        in_base_units: true,
        allow_unknown_lock: true,
        ..Options::default()
    };
    world.payout(&String::from_iter(rows.iter().map(line)), &options)
}

fn top_up(world: &World, amount: u64) -> Payout {
    list(world, &[(&account(), amount, 1)])
}

fn cells(world: &World, lock: &Script) -> Vec<Cell> {
    world.mine(1);
    let holdings = world.wallet.holdings([lock]).unwrap();
    holdings.cells().cloned().collect()
}

fn held(world: &World, lock: &Script, token: u8) -> Vec<u128> {
    let held = amounts(&cells(world, lock), &script(token));
    held.into_iter().map(|it| it.0).collect()
}

fn matches_found(world: &World, order: &dyn Order) -> bool {
    let error = world.elsewhere().preview("a", order).err().unwrap();
    let Some(Problem::InDoubt(doubt)) = error.cause() else {
        panic!("{error}");
    };
    !doubt.matching.is_empty()
}

#[test]
fn a_mixed_list_is_paid_once_through_a_crash_a_lost_pool_and_a_higher_fee() {
    let mut world = world();
    let [ann, bob, account] = [payee(1), payee(2), account()];
    let mut rows = [(&ann, 30, 2), (&account, 40, 1), (&bob, 100, 0)];
    let first = world.crash("", &list(&world, &rows));
    world.lose_pool();
    rows.reverse();
    assert_eq!(world.crash("", &list(&world, &rows)), first);
    world.wallet.fees.rate = Some(9000);
    assert_ne!(world.run("", &list(&world, &rows), 0).unwrap().hash, first);

    assert_eq!(held(&world, &ann, 2), [30]);
    assert_eq!(held(&world, &account, 1), [5040]);
    assert_eq!(total(&cells(&world, &bob)), 100 * CKB);
    assert!(matches_found(&world, &list(&world, &rows)));
    rows[2].2 = 1;
    assert!(!matches_found(&world, &list(&world, &rows)));
}

#[test]
fn a_top_up_whose_record_is_lost_is_known_by_what_it_added() {
    let world = world();
    world.run("a", &top_up(&world, 40), 0).unwrap();
    for _in_the_pool_and_in_a_block in 0..2 {
        assert!(matches_found(&world, &top_up(&world, 40)));
        assert!(!matches_found(&world, &top_up(&world, 5040)));
        world.mine(1);
    }
}

#[test]
fn a_top_up_that_another_payer_overtakes_is_made_again_on_its_own_anchor() {
    let world = world();
    let first = world.crash("a", &top_up(&world, 40));
    world.lose_pool();
    let other = stranger(&world);
    other.run("", &top_up(&other, 1), 0).unwrap();
    let busy = world.run("a", &top_up(&world, 40), 0);
    fails(busy, ErrorKind::Unsettled, "its asset account is not free");
    world.mine(1);
    let second = world.run("a", &top_up(&world, 40), 0).unwrap().hash;
    assert_ne!(first, second);
    assert_eq!(world.record(&first).uid, world.record(&second).uid);
    assert_eq!(held(&world, &account(), 1), [5041]);
}

#[test]
fn two_quick_top_ups_of_one_account_both_land() {
    let world = world();
    world.run("a", &top_up(&world, 40), 0).unwrap();
    world.run("b", &top_up(&world, 2), 0).unwrap();
    assert_eq!(held(&world, &account(), 1), [5042]);
}

#[test]
fn a_cancellation_spends_the_payers_cell_and_not_the_account() {
    let world = world();
    let hash = world.crash("", &top_up(&world, 900));
    world.cancel(&hash, 0).unwrap();
    assert_eq!(held(&world, &account(), 1), [5000]);
    assert_eq!(held(&world, &world.lock(), 1), [900]);
}

#[test]
fn the_payees_other_spends_put_no_id_of_a_file_in_doubt() {
    let world = world();
    let other = stranger(&world);
    other.run("", &top_up(&other, 1), 0).unwrap();
    world.mine(1);
    let file = world.build("", &top_up(&world, 40), None).unwrap();
    let sender = world.elsewhere();
    let id = id("a");
    let payments = sender.wallet.payments();
    let unchecked = payments.import("pay.json", &file, Some(&id), false);
    fails(unchecked, ErrorKind::Refused, "does not know its lock");
    finish(
        payments.import("pay.json", &file, Some(&id), true).unwrap(),
        0,
    )
    .unwrap();
    assert_eq!(held(&world, &account(), 1), [5041]);
}

#[test]
fn a_file_whose_account_was_used_meanwhile_is_built_again_on_its_anchor() {
    for name in ["", "a"] {
        let world = world();
        let old = world.build(name, &top_up(&world, 40), None).unwrap();
        let other = stranger(&world);
        other.run("", &top_up(&other, 1), 0).unwrap();
        world.mine(1);
        let replaces = name.is_empty().then_some(&old);
        let new = world.build(name, &top_up(&world, 40), replaces).unwrap();
        assert_eq!(new.draft.inputs()[0], old.draft.inputs()[0]);
        let payments = world.wallet.payments();
        finish(payments.import("new.json", &new, None, true).unwrap(), 0).unwrap();
        assert_eq!(held(&world, &account(), 1), [5041]);
    }
}

#[test]
fn a_top_up_that_a_node_could_invent_makes_no_payment_void() {
    let world = world();
    world.run("a", &top_up(&world, 40), 0).unwrap();
    let child = world.run("b", &top_up(&world, 2), 0).unwrap().hash;
    world.lose_pool();
    let other = stranger(&world);
    other.run("", &top_up(&other, 1), 0).unwrap();
    world.mine(30);
    assert_eq!(world.status(&child).state, State::Dropped);

    world.run("a", &top_up(&world, 40), 0).unwrap();
    world.mine(30);
    assert_eq!(world.status(&child).state, State::Void);
    world.run("b", &top_up(&world, 2), 0).unwrap();
    assert_eq!(held(&world, &account(), 1), [5043]);
}
