//! Addresses under `data2`, and those with a time lock.

use crate::support::forms::{data2_cells_are_received_shown_and_spent, time_locked};
use crate::support::world::World;
use crate::support::*;

#[test]
fn the_lock_works_under_data2() {
    let (world, lock) = World::new();
    world.fund(&lock, 1000 * CKB);
    data2_cells_are_received_shown_and_spent(&world, &world.address_of(&world.secp));
}

#[test]
fn the_review_says_until_when_a_payee_cannot_spend() {
    let world = World::funded();
    let build = |since| {
        let to = time_locked(since);
        format!("tx build --key-file key.json --to {to} --amount 100 --out {since}.json")
    };
    let moments = [
        (12_345, "block 12345"),
        (0x2007_0801_2c00_1770, "epoch 6000+300/1800"),
        (0x4000_0000_7000_0000, "2029-07-18T05:49:52Z"),
        (0x8000_0000_0000_0064, "100 blocks after the cell is made"),
    ];
    for (since, moment) in moments {
        world.text(&build(since));
        let review = world.text(&format!("tx show {since}.json"));
        assert_has(
            &review,
            &format!("TIME-LOCKED: cannot be spent until {moment}"),
        );
        world.text(&format!("tx abandon {since}.json"));
    }
    world.text(&build(0));
    assert!(!world.text("tx show 0.json").contains("TIME-LOCKED"));
    world.refuses(&build(0x6000_0000_0000_0001), "never opens");
}
