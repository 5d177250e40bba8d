//! What `tx build` puts in a file, and the balance that every file must keep.

use ckb_jsonrpc_types as rpc;
use ckb_types::bytes::Bytes;
use serde_json::{Value, json};

use crate::support::world::World;
use crate::support::*;

fn build(world: &World, flags: &str) -> String {
    let to = world.address_of(&world.secp);
    format!("tx build --key-file key.json --to {to} --out pay.json {flags}")
}

#[test]
fn a_file_for_all_funds_holds_the_first_part_and_names_what_is_left() {
    let (world, lock) = World::new();
    let note = world.issue(output(&lock, 500 * CKB), "note".into());
    world.refuses(&build(&world, "--all"), "there is nothing to move");

    for _ in 0..2 {
        world.fund(&lock, 100 * CKB);
    }
    // Room for one input.
    let size = 17_410;
    let limit = json!(format!("{size:#x}"));
    world.node.set("tx_pool_info", "tx_size_limit", limit);
    let said = world.run(&build(&world, "--all")).ok().stderr;
    assert_has(&said, &format!("Left {}", cell_name(&note)));
    assert_has(&said, "the first of 2 transactions");
    world.text("tx sign pay.json --key-file key.json --yes");
    world.text("tx send pay.json --yes");
    assert_eq!(world.held(&world.secp), [100 * CKB - size]);
    assert_eq!(world.held(&lock), [100 * CKB, 500 * CKB]);
}

#[test]
fn a_file_that_does_not_balance_or_alters_a_token_is_refused() {
    let (world, lock) = World::new();
    let program = program_exiting_with(0);
    let (token, code) = (script_of(&program, &[]), world.code_cell(program));
    let cell = world.issue(typed(&lock, 500 * CKB, &token), Bytes::from("amount"));
    let flags = format!("{} --cell-dep {}", cell_flags("", &cell), cell_name(&code));
    world.text(&build(&world, &flags));
    let file = read_json(world.path("pay.json"));

    let input = &file["transaction"]["inputs"][0];
    let capacity = |shannons: u64| json!(format!("{shannons:#x}"));
    let other = json!(rpc::Script::from(script_of(b"other", &[])));
    let edit = |pointer: &str, value: Value| {
        let mut file = file.clone();
        *file["transaction"].pointer_mut(pointer).unwrap() = value;
        reseal(&mut file);
        world.write("edited.json", file.to_string());
    };
    let (held, least) = ("/outputs/0/capacity", (61 + 33 + 6) * CKB);
    for (pointer, value, message) in [
        ("/inputs", json!([input, input]), "spends a cell twice"),
        ("/outputs_data", json!([]), "differ in number"),
        (held, capacity(least - 1), "at least 100 CKB"),
        (held, capacity(500 * CKB + 1), "more than the inputs"),
        ("/outputs/0/type", other, "would be destroyed"),
        ("/outputs_data/0", json!("0x00"), "would be destroyed"),
    ] {
        edit(pointer, value);
        world.refuses("tx show edited.json", message);
    }
    edit(held, capacity(least));
    assert_has(&world.text("tx show edited.json"), "400 CKB");
}

#[test]
fn the_builder_the_signer_and_the_sender_each_have_their_own_fee_cap() {
    let world = World::funded();
    for line in [
        &build(&world, &format!("--amount 100 --fee {}", 2 * CKB)),
        "tx sign pay.json --key-file key.json --yes",
        "tx send pay.json --yes",
    ] {
        world.refuses(line, "a fee of 2 CKB is over the cap of 1 CKB");
        world.text(&format!("{line} --max-fee {}", 2 * CKB));
    }
    // The embedded chain, like a node, has no cap.
    assert_eq!(world.held(&world.secp), [100 * CKB]);
}
