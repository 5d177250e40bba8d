//! Code that the user names by its cell.

use ckb_types::core::ScriptHashType;
use ckb_types::packed::{OutPoint, OutPointVec, Script};
use ckb_types::prelude::*;

use crate::support::world::World;
use crate::support::*;

#[test]
fn a_type_script_named_by_type_is_found_in_a_dep_group() {
    let (world, lock) = World::new();
    let id = script_of(b"id", &[]);
    let holder = typed(&Script::default(), 500 * CKB, &id);
    let code = world.issue(holder, program_exiting_with(0));
    let members = OutPointVec::new_builder().push(code.clone()).build();
    let group = world.code_cell(members.as_bytes());
    let token = script(id.calc_script_hash(), ScriptHashType::Type, &[]);
    let cell = world.issue(typed(&world.secp, 500 * CKB, &token), "amount".into());

    let line = |dep: &OutPoint, suffix| {
        let (line, dep) = (world.to_sphincs(&cell), cell_name(dep));
        format!("{line} --cell-dep {dep}{suffix}")
    };
    world.refuses(&line(&group, ""), "type script was not found");
    world.refuses(&line(&code, ":group"), "type script was not found");
    let report = world.json(&line(&group, ":GROUP"));
    let moved = world.cell(&first_output(&report)).unwrap();
    let capacity = 500 * CKB - fee_of(&report);
    assert_eq!(moved.output, typed(&lock, capacity, &token));
}

#[test]
fn a_named_code_cell_must_be_live_and_hold_the_lock() {
    let (world, lock) = World::new();
    let line = world.to_secp(&world.fund(&lock, 500 * CKB));
    for (code, message) in [
        (
            OutPoint::default(),
            "has been spent, or is not on this chain",
        ),
        (world.code_cell("other".into()), "does not hold the code"),
    ] {
        world.refuses(&format!("{line} {}", cell_flags("sp_", &code)), message);
    }
    world.assert_nothing_sent();
}
