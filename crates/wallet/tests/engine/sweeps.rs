//! Orders that take all, in one transaction or several.

use std::rc::Rc;

use ckb_sphincs_wallet::Planner;
use ckb_sphincs_wallet::orders::Plan;

use crate::world::*;

/// A world in which a transaction has room for one input.
fn cramped(cells: &[u64]) -> World {
    let world = World::new(cells);
    world.rig.max_tx_size.set(Some(390));
    let cells = world.cells;
    World {
        cells,
        ..World::on(world.rig, 1)
    }
}

fn mine_while_waiting(world: &World) {
    world.rig.hook(|rig, call| {
        rig.chain().mine((call == "sleep").into());
        Ok(())
    });
}

#[test]
fn a_sweep_goes_on_with_what_is_left() {
    for fate in ["pooled", "lost", "committed"] {
        let world = World::new(&[1000]);
        let first = world.crash("", &world.sweep());
        match fate {
            "lost" => world.lose_pool(),
            "committed" => world.mine(1),
            _ => {}
        }
        world.fund(500);
        let payment = world.begin("", &world.sweep()).unwrap();
        assert_eq!(payment.earlier().unwrap().tx_hash, first);
        assert_eq!(payment.plan().left, []);
        assert_eq!(finish(payment, 0).unwrap().transactions, 2);
        assert_eq!(world.paid(), [499, 999]);
        assert!(world.begin("", &world.sweep()).unwrap().earlier().is_none());
    }
}

#[test]
fn a_sweep_takes_change_in_the_pool_and_with_an_id_is_made_once() {
    let world = World::new(&[1000, 900]);
    world.crash("", &world.order(500));
    let hash = world.run("all", &world.sweep(), 0).unwrap().hash;
    assert_eq!(world.paid(), [500, 1399]);
    world.fund(800);
    let rerun = world.run("all", &world.sweep(), 0).unwrap();
    assert_eq!((rerun.hash, rerun.transactions), (hash, 1));
    let world = cramped(&[1000, 900]);
    fails(
        world.run("all", &world.sweep(), 0),
        ErrorKind::Refused,
        "this needs 2",
    );
}

#[test]
fn an_unsettled_sweep_does_not_stop_one_with_an_id() {
    let world = World::new(&[1000]);
    world.crash("", &world.sweep());
    world.fund(500);
    assert!(!world.run("a", &world.sweep(), 0).unwrap().is_resumed);
}

#[test]
fn dust_does_not_keep_a_lost_sweep_from_being_sent_again() {
    let world = World::new(&[1000]);
    let first = world.crash("", &world.sweep());
    world.fund(61);
    world.lose_pool();
    assert_eq!(world.run("", &world.sweep(), 0).unwrap().hash, first);
    world.rig.chain().clear_pool();
    world.crash("", &world.sweep());
    world.mine(1);
    fails(
        world.run("", &world.sweep(), 0),
        ErrorKind::Funds,
        &format!("{} is committed", hex(&first)),
    );
}

#[test]
fn each_part_is_sent_once_the_one_before_is_committed() {
    let world = cramped(&[1000, 900, 800]);
    world.rig.at("sleep", 1, |rig| rig.chain().mine(1));
    let error = fails(
        world.run("", &world.sweep(), 1),
        ErrorKind::Unsettled,
        "1 of 3 transactions are committed",
    );
    assert_eq!(
        (world.sends(), error.tx_hash()),
        (2, Some(&world.last_sent().hash().into()))
    );
    world.lose_pool();
    mine_while_waiting(&world);
    assert_eq!(world.run("", &world.sweep(), 1).unwrap().transactions, 3);
    assert_eq!(world.paid(), [799, 899, 999]);
}

#[test]
fn a_part_that_is_lost_while_the_next_waits_is_sent_again() {
    let world = cramped(&[1000, 900]);
    world.rig.at("sleep", 1, |rig| {
        rig.chain().clear_pool();
        rig.chain().resume();
    });
    assert_eq!(world.run("", &world.sweep(), 1).unwrap().transactions, 2);
    assert_eq!(world.sends(), 3);
}

#[test]
fn a_sweep_is_not_done_when_a_smaller_attempt_wins() {
    for is_smaller in [false, true] {
        let mut world = World::new(&[1000]);
        world.crash("", &world.sweep());
        let first = world.last_sent();
        if is_smaller {
            world.fund(500);
        }
        world.wallet.fees.rate = Some(9000);
        world
            .rig
            .at("sent", 1, move |rig| rig.chain().commit(&first).unwrap());
        let outcome = world.run("", &world.sweep(), 1);
        if is_smaller {
            fails(outcome, ErrorKind::Unsettled, "left cells behind");
            world.run("", &world.sweep(), 0).unwrap();
        } else {
            assert!(outcome.unwrap().is_resumed);
        }
        assert_eq!(world.paid().len(), 1 + usize::from(is_smaller));
    }
}

#[test]
fn a_higher_fee_replaces_one_part_and_follows_the_others() {
    let mut world = World::new(&[1000]);
    world.crash("", &world.sweep());
    world.fund(500);
    world.crash("", &world.sweep());
    world.wallet.fees.rate = Some(9000);
    let payment = world.begin("", &world.sweep()).unwrap();
    assert_eq!(
        (payment.transactions().len(), payment.plan().drafts.len()),
        (1, 1)
    );
    finish(payment, 0).unwrap();
    assert_eq!(world.paid(), [499, 999]);
}

#[test]
fn void_sweeps_leave_the_list_with_the_next() {
    let world = World::new(&[1000]);
    world.crash("", &world.sweep());
    world.fund(900);
    world.crash("", &world.sweep());
    world.lose_to_rival();
    world
        .elsewhere()
        .run("", &world.order_to(9, 1500), 0)
        .unwrap();
    world.mine(25);
    assert_eq!(world.list().len(), 2);
    world.run("", &world.sweep(), 0).unwrap();
    assert_eq!(world.list(), [(State::Submitted, Next::Wait, false)]);
}

/// As a migration does.
struct InSteps(Sweep, Rc<std::cell::Cell<u32>>);

impl Order for InSteps {
    fn payer(&self) -> Vec<u8> {
        self.0.payer()
    }
    fn names(&self) -> Vec<String> {
        self.0.names()
    }
    fn takes_all(&self) -> bool {
        true
    }
    fn needs_blocks(&self) -> bool {
        true
    }
    fn plan(&self, planner: &Planner) -> Result<Plan> {
        self.1.set(self.1.get() + 1);
        self.0.plan(planner)
    }
}

#[test]
fn an_order_that_needs_blocks_is_planned_once_the_earlier_run_is_committed() {
    let world = World::new(&[1000]);
    let order = InSteps(world.sweep(), Rc::default());
    let first = world.crash("", &order);
    world.lose_pool();
    world.fund(500);
    assert!(world.preview("", &order).is_ok());
    assert_eq!(world.sends(), 1);
    let plans = order.1.get();
    fails(world.run("", &order, 0), ErrorKind::Unsettled, &hex(&first));
    assert_eq!((order.1.get(), world.sends()), (plans, 2));
    mine_while_waiting(&world);
    assert_eq!(world.run("", &order, 0).unwrap().transactions, 2);
}

#[test]
fn a_sweep_lists_a_cell_that_another_payment_is_spending_unless_it_sends_that() {
    for is_lost in [false, true] {
        let world = World::new(&[1000]);
        world.submit("", 500);
        if is_lost {
            world.lose_pool();
        }
        let payment = world.begin("", &world.sweep()).unwrap();
        assert_eq!(payment.plan().left.len(), usize::from(!is_lost));
    }
}

#[test]
fn a_replacement_takes_no_change_from_the_pool() {
    let mut world = World::new(&[1000]);
    world.crash("", &world.sweep());
    world.fund(900);
    world.submit("", 500);
    world.wallet.fees.rate = Some(9000);
    let payment = world.begin("", &world.sweep()).unwrap();
    assert_eq!(payment.plan().drafts[0].inputs().len(), 1);
}
