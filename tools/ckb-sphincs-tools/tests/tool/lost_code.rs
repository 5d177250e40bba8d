//! When the recorded code cell is gone, or the node cannot search for another.

use ckb_sphincs_core::deployment::LockKind;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::CellInput;
use serde_json::Value;

use crate::finding_code::{ADDRESS, add, lock_of, strangers_cell};
use crate::support::mock_node::Fault;
use crate::support::world::World;
use crate::support::*;

fn stop_searches_by_size(world: &World) {
    world
        .node
        .on("get_cells", |params, _| match params[0]["filter"] {
            Value::Null => Fault::None,
            _ => Fault::Error(-32602, "Indexer request timeout".into()),
        });
}

#[test]
fn dust_under_other_code_stops_no_payment_when_the_search_fails() {
    let world = World::funded();
    let releases = ckb_sphincs_core::releases::Releases::default();
    let lock = lock_of(&world);
    let mut builds = releases.iter().filter(|it| it.kind == SINGLE);
    let other = builds.find(|it| it.code_hash != lock.code_hash().into());
    let hash = other.unwrap().code_hash.clone();
    let data1 = ckb_types::core::ScriptHashType::Data1;
    world.fund(&script(hash, data1, &lock.args().raw_data()), 73 * CKB);
    stop_searches_by_size(&world);
    world.json(&world.transfer("--amount 100"));
}

#[test]
fn a_past_spend_still_leads_to_the_code_when_the_search_fails() {
    let world = World::funded();
    world.json(&world.transfer("--amount 100"));
    stop_searches_by_size(&world);
    world.json(&world.transfer("--amount 200 --home empty"));
}

#[test]
fn a_spent_record_does_not_choose_a_strangers_copy_for_receiving() {
    let world = World::bare("sphincs-shake-128f-simple");
    let theirs = strangers_cell(&world, embedded(SINGLE).binary);
    world.fund(&lock_of(&world), 1000 * CKB);
    add(&world, &theirs);
    world.json(&world.transfer("--amount 100"));
    world.json(&format!(
        "deployment remove --tx-hash {}",
        cell_name(&theirs)
    ));

    let open = program_exiting_with(0);
    let own = output(&script_of(&open, &[]), 500_000 * CKB);
    let own = world.issue(own, embedded(SINGLE).binary);
    add(&world, &own);
    world.json(ADDRESS);
    let spend = TransactionView::new_advanced_builder()
        .cell_dep(dep(&world.code_cell(open)))
        .input(CellInput::new(own, 0))
        .output(output(&world.secp, 499_999 * CKB))
        .output_data(Bytes::new());
    world.node.state().chain.commit(&spend.build()).unwrap();
    world.refuses(ADDRESS, "only in a cell that can be spent");
}

#[test]
fn a_sheet_made_with_no_node_records_code_that_is_not_released() {
    let world = World::bare("slh-dsa-sha2-128f");
    let code = [&embedded(LockKind::AllInOne).binary[..], &[0]].concat();
    let cell = cell_name(&world.code_cell(code.into()));
    world.json(&format!(
        "deployment add --tx-hash {cell} --lock all-in-one"
    ));
    let key = world.text("public-key --key-file key.json");
    world.json(&format!(
        "multisig create --threshold 1 --out team.json --public-key {key}"
    ));
    let silent = server::start(|_| Err(server::Fault::Close));
    let sheet = world.text(&format!("backup --multisig team.json --ckb-rpc {silent}"));
    assert_has(&sheet, "not checked");
    assert_has(&sheet, &format!("deployment add --tx-hash {cell}"));
}
