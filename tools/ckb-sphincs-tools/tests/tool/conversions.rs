//! `cc_to_sphincsplus` and `cc_to_secp`, against a mock node.

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_testkit::constants::DAO_TYPE_HASH;
use ckb_types::bytes::Bytes;
use ckb_types::core::ScriptHashType;
use ckb_types::packed::OutPoint;
use serde_json::json;

use crate::support::mock_node::LAST_MATURE_BLOCK;
use crate::support::user::User;
use crate::support::world::{SECP_KEY, World};
use crate::support::*;

const SWEEP: &str = "cc_to_sphincsplus --all --key_file key.json --prikey-file secp.key --yes";

#[test]
fn the_2023_tools_commands_work_as_typed() {
    let (world, lock) = World::new();
    let cell = cell_flags("", &world.fund(&world.secp, 1000 * CKB));
    let url = &world.node.url;
    let line =
        format!("cc_to_sphincsplus {cell} --key_file key.json --prikey {SECP_KEY} --ckb_rpc {url}");
    world.refuses(&line, "pass --yes");
    let run = world.run(&format!("{line} --yes --json"));
    assert_has(&run.stderr, "shell's history");
    assert!(!run.stderr.contains(SECP_KEY) && !run.stdout.contains(SECP_KEY));
    let there = run.json();
    assert_eq!(world.held(&lock), [1000 * CKB - fee_of(&there)]);

    // On a machine with no records, in upper case and with hyphens.
    let (other, code) = (User::new(url), world.code_cell(embedded(SINGLE).binary));
    other.save_key("key.json", &world.key);
    let back = world.to_secp(&first_output(&there));
    other.refuses(
        &format!("{back} {}", cell_flags("sp_", &first_output(&there))),
        "does not hold the code",
    );
    let back = format!("{back} {}", cell_flags("sp_", &code));
    other.refuses(
        &format!("{back} --fee 10000"),
        "below the node's minimum of 17",
    );
    let hash = format!("{:#x}", code.tx_hash());
    other.json(
        &format!("{back} --fee 20000")
            .replace(&hash, &hash[2..].to_uppercase())
            .replace('_', "-"),
    );
    assert_eq!(
        world.held(&world.secp),
        [1000 * CKB - fee_of(&there) - 20_000]
    );
}

#[test]
fn a_hash_that_starts_with_zero_is_ordinary() {
    let (world, lock) = World::new();
    let cell = std::iter::repeat_with(|| world.fund(&world.secp, 100 * CKB))
        .find(|cell| cell.tx_hash().raw_data()[0] < 16)
        .unwrap();
    world.json(
        &world
            .to_sphincs(&cell)
            .replace("--tx_hash 0x", "--tx_hash ")
            .replace("index 0", "index 0x0"),
    );
    assert_eq!(world.held(&lock).len(), 1);
}

#[test]
fn a_token_cell_keeps_its_type_and_data_both_ways_and_pays_no_fee_for_others() {
    let (world, lock) = World::new();
    let program = program_exiting_with(0);
    let (token, code) = (script_of(&program, &[5; 32]), world.code_cell(program));
    let amount = Bytes::copy_from_slice(&1234u128.to_le_bytes());
    let gone = dep(&OutPoint::default());
    let cell = world.node.state().chain.issue(
        typed(&world.secp, 142 * CKB, &token),
        amount.clone(),
        &[gone, dep(&code)],
    );
    let rich = world.issue(typed(&world.secp, 9000 * CKB, &token), amount.clone());
    let note = world.issue(output(&world.secp, 9000 * CKB), "note".into());
    world.refuses(&world.to_sphincs(&cell), "CKB short");

    world.fund(&world.secp, 200 * CKB);
    let moved = first_output(&world.json(&world.to_sphincs(&cell)));
    let Cell { output, data, .. } = world.cell(&moved).unwrap();
    assert_eq!(
        (output, data),
        (typed(&lock, 154 * CKB, &token), amount.clone())
    );
    assert!(world.cell(&rich).is_some() && world.cell(&note).is_some());
    world.refuses(&world.transfer("--amount 61"), "no cells to pay");

    let report = world.json(&world.to_secp(&moved));
    let Cell { output, data, .. } = world.cell(&first_output(&report)).unwrap();
    assert_eq!(
        (output, data),
        (
            typed(&world.secp, 154 * CKB - fee_of(&report), &token),
            amount
        )
    );

    world.refuses(&world.to_sphincs(&rich), "--cell-dep");
    world.json(&format!(
        "{} --cell-dep {}",
        world.to_sphincs(&rich),
        cell_name(&code)
    ));
    let moved = first_output(&world.json(&world.to_sphincs(&note)));
    assert_eq!(world.cell(&moved).unwrap().data, "note");
}

#[test]
fn cells_that_cannot_move_are_refused_with_the_reason() {
    let (world, lock) = World::new();
    let dao = script(DAO_TYPE_HASH, ScriptHashType::Type, &[]);
    let deposit = world.issue(typed(&world.secp, 500 * CKB, &dao), vec![0; 8].into());
    world.refuses(&world.to_sphincs(&deposit), "Nervos DAO");

    let program = program_exiting_with(9);
    let frozen = world.issue(
        typed(&world.secp, 500 * CKB, &script_of(&program, &[])),
        Bytes::new(),
    );
    let line = format!(
        "{} --cell-dep {}",
        world.to_sphincs(&frozen),
        cell_name(&world.code_cell(program))
    );
    world.refuses(
        &line,
        "fails when it is run locally: script Inputs[0].Type exits with code 9",
    );

    let theirs = world.fund(&secp_lock(&[3; 20]), 500 * CKB);
    world.refuses(&world.to_sphincs(&theirs), "does not belong to this key");
    world.refuses(&world.to_secp(&theirs), "does not belong to this key");
    world.refuses(
        &world.to_sphincs(&OutPoint::new(theirs.tx_hash(), 1)),
        "has 1 outputs",
    );
    world.refuses(
        &world.to_sphincs(&OutPoint::new([1; 32].into(), 0)),
        "has no transaction",
    );
    let own = cell_flags("", &world.fund(&lock, 500 * CKB));
    let arg = "07".repeat(21);
    let line = format!("cc_to_secp {own} --key_file key.json --lock_arg 0x{arg} --yes");
    world.run(&line).fails(2, "expected 20 bytes");

    let code = world.issue(output(&world.secp, 500_000 * CKB), embedded(SINGLE).binary);
    world.json(&format!("deployment add {}", cell_flags("", &code)));
    world.refuses(&world.to_sphincs(&code), "recorded code cell");
    world.assert_nothing_sent();
}

#[test]
fn a_sweep_takes_as_many_transactions_as_needed_and_lists_what_it_left() {
    let (world, lock) = World::new();
    world
        .node
        .set("tx_pool_info", "tx_size_limit", json!("0x1388"));
    for _ in 0..250 {
        world.fund(&world.secp, 61 * CKB);
    }
    let [mature, young] = [0, 1].map(|age| {
        let reward = world.fund(&world.secp, 1000 * CKB);
        world
            .node
            .state()
            .reward_blocks
            .insert(reward.clone(), LAST_MATURE_BLOCK + age);
        reward
    });
    let dao = script(DAO_TYPE_HASH, ScriptHashType::Type, &[]);
    let mut expected = [
        (young, "immature"),
        (
            world.issue(typed(&world.secp, 500 * CKB, &dao), vec![0; 8].into()),
            "dao",
        ),
        (
            world.issue(
                typed(&world.secp, 500 * CKB, &script_of(b"token", &[])),
                Bytes::new(),
            ),
            "type_script",
        ),
        (
            world.issue(output(&world.secp, 500 * CKB), "code".into()),
            "data",
        ),
    ]
    .map(|(cell, reason)| format!("{} {reason}", cell_name(&cell)));

    let report = world.json(SWEEP);
    let transactions = report["transactions"].as_array().unwrap();
    assert_eq!(transactions.len(), 3);
    assert!(
        transactions
            .iter()
            .all(|tx| tx["size"].as_u64() <= Some(5000))
    );
    assert_eq!(
        world.held(&lock).iter().sum::<u64>(),
        (250 * 61 + 1000) * CKB - fee_of(&report)
    );
    assert!(world.cell(&mature).is_none());
    let left = report["left"].as_array().unwrap().iter();
    let mut left: Vec<_> = left
        .map(|it| format!("{} {}", it["out_point"], it["reason"]).replace('"', ""))
        .collect();
    left.sort();
    expected.sort();
    assert_eq!(left, expected);
    assert_has(
        &world.refuses(SWEEP, "has nothing to move").stderr,
        "not mature yet",
    );
}

#[test]
fn a_strangers_cell_with_longer_args_is_never_counted_or_spent() {
    let (world, lock) = World::new();
    let longer = secp_lock(&[&world.secp.args().raw_data()[..], &[0]].concat());
    let stray = world.cell(&world.fund(&longer, 9000 * CKB)).unwrap();
    world.node.state().strays.push(stray);
    world.fund(&world.secp, 100 * CKB);
    assert_eq!(
        world.balance(&format!("--address {}", world.address_of(&world.secp))),
        100 * CKB
    );
    let fee = fee_of(&world.json(SWEEP));
    assert_eq!(world.held(&lock), [100 * CKB - fee]);
}

#[test]
fn a_sweep_says_what_will_stay_behind_before_it_sends() {
    let (world, _) = World::new();
    world.fund(&world.secp, 500 * CKB);
    let staying = world.issue(output(&world.secp, 500 * CKB), vec![1].into());
    let line = "cc_to_sphincsplus --all --key-file key.json --prikey-file secp.key --yes";
    let said = world.run(line).ok().stderr;
    let (before, _) = said.split_once("Sending").unwrap();
    assert_has(before, &format!("Leaving {}", cell_name(&staying)));
}

#[test]
fn a_passphrase_for_a_key_that_needs_none_is_a_warning() {
    let (world, _) = World::new();
    let line = world.to_sphincs(&world.fund(&world.secp, 500 * CKB)) + " --dry-run";
    assert!(!world.run(&line).ok().stderr.contains("warning"));
    let run = Run::of(world.command(&line).env("CKB_SPHINCS_PASSPHRASE", "mine"));
    assert_has(&run.ok().stderr, "the key file is not encrypted");
}
