//! The well-known tokens, on a mock node that says it is of testnet.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::system::{TYPE_ID, script};
use ckb_types::core::ScriptHashType::Type;
use ckb_types::h256;

use crate::finding_code::lock_of;
use crate::support::assets::{code, issuance, sdk_binary, token, type_hash, unique_cell};
use crate::support::world::World;
use crate::support::{CKB, SINGLE, assert_has, dep, program_exiting_with, script_of};

#[test]
fn a_well_known_symbol_is_enough_until_another_token_claims_it() {
    let world = World::on(&Network::TESTNET, "sphincs-shake-128f-simple");
    world.deploy(SINGLE);
    let lock = lock_of(&world);
    world.fund(&lock, 2000 * CKB);
    // Testnet's USDI, with a stand-in for its code, which is neither sUDT's nor xUDT's.
    let id = h256!("0xf0bad0541211603bf14946e09ceac920dd7ed4f862f0ffd53d0d477d6e1d0f0b");
    let args = h256!("0x71fd1985b2971a9903e4d8ed0d59e6710166985217ca0681437883837b86162f");
    let type_id = script(&TYPE_ID, Type, id.as_bytes());
    let usdi = script(&type_id.calc_script_hash().into(), Type, args.as_bytes());
    let (output, data) = code(program_exiting_with(0), Some(&type_id));
    let deps = [dep(&world.issue(output, data))];
    let (output, data) = token(&lock, &usdi, 100_000_000, b"");
    world.node.state().chain.issue(output, data, &deps);
    let shown = format!("USDI (xUDT token {})", type_hash(&usdi));
    let dry_run = world.transfer("--amount 25.5USDI --dry-run");
    assert_has(&world.text(&dry_run), &format!("25.5 {shown}"));

    let binary = sdk_binary("simple_udt");
    let fake = script_of(&binary, &[1; 32]);
    let cells = [token(&lock, &fake, 9000, b""), unique_cell("USDI", 2)];
    let input = world.fund(&world.secp, 1000 * CKB);
    let tx = issuance(&input, &world.code_cell(binary), &cells);
    world.node.state().chain.insert(&tx);
    let both = format!(
        "{}, the well-known one\n  {}",
        type_hash(&usdi),
        type_hash(&fake)
    );
    world.refuses(&dry_run, &both);

    // Paying the other neither makes it trusted nor gives it the symbol.
    let pay = |token| world.transfer(&format!("--amount 1USDI --token {}", type_hash(token)));
    world.json(&pay(&fake));
    world.refuses(&dry_run, &both);
    world.json(&pay(&usdi));
    let balance = world.text("balance --key-file key.json");
    assert_has(&balance, "89 USDI (unverified name");
    assert_has(&balance, &format!("99 {shown}"));
}
