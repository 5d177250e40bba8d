//! Keys with no checksum, in multisigs, lists, deployments, balances and conversions.

use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::text::key_to_text;
use serde_json::json;

use crate::finding_code::lock_of;
use crate::shared_signing::{SETS, key_flag, team};
use crate::support::world::World;
use crate::support::*;

#[test]
fn a_multisig_that_is_in_use_is_made_again_from_keys_with_no_checksum() {
    let (world, _, lock) = team("--threshold 2");
    let bare = SETS.map(|set| format!(" --public-key {}", key_to_text(key(set, 7).public_key())));
    let create = |threshold, keys: &[String]| {
        format!(
            "multisig create --out again.json --threshold {threshold}{}",
            keys.concat()
        )
    };
    let mixed = [key_flag(SETS[0], 7), bare[1].clone()];
    world.refuses(
        &create(2, &mixed),
        "key 2: a key written SET:HEX has no checksum",
    );
    assert_eq!(
        world.json(&create(2, &bare))["address"],
        world.address_of(&lock)
    );
}

#[test]
fn a_list_and_a_code_cell_wait_until_such_a_key_is_in_use() {
    let (world, _) = World::new();
    world.fund(&world.secp, 200_000 * CKB);
    let bare = key_to_text(world.key.public_key());
    let accounts = json!([{ "account": 4, "public_key": bare }]);
    let list = json!({ "format": "ckb-sphincs-accounts", "version": 1, "accounts": accounts });
    world.write("keys.json", list.to_string());
    let give = "accounts --accounts keys.json";
    let deploy = format!("deploy --lock all-in-one --owner {bare} --prikey-file secp.key --yes");
    world.refuses(give, "account 4: a key written SET:HEX");
    world.refuses(&format!("{give} --offline testnet"), "no checksum");
    world.refuses(&deploy, "no checksum");
    assert_eq!(world.balance("--accounts keys.json"), 0);

    let lock = lock_of(&world);
    world.fund(&lock, 100 * CKB);
    assert_has(&world.text(give), &world.address_of(&lock));
    let cell = world.cell(&first_output(&world.json(&deploy))).unwrap();
    assert_eq!(
        (cell.output.lock(), cell.data),
        (lock, embedded(LockKind::AllInOne).binary)
    );
}

#[test]
fn a_balance_shows_no_address_of_such_a_key_until_it_is_in_use() {
    let (world, lock) = World::new();
    let line = format!(
        "balance --public-key {}",
        key_to_text(world.key.public_key())
    );
    assert_eq!(world.json(&line)["addresses"], json!([]));
    world.fund(&lock, 100 * CKB);
    let shown = world.json(&line);
    assert_eq!(shown["addresses"][0]["address"], world.address_of(&lock));
}

#[test]
fn a_cell_goes_back_to_a_lock_arg_only_if_that_has_been_used() {
    let (world, lock) = World::new();
    world.fund(&world.secp, 61 * CKB);
    let cell = cell_flags("", &world.fund(&lock, 500 * CKB));
    let back = |arg: &[u8]| {
        let arg = hex::encode(arg);
        format!("cc_to_secp {cell} --key_file key.json --lock_arg 0x{arg} --yes")
    };
    let right = world.secp.args().raw_data();
    let mut mistyped = right.to_vec();
    mistyped[19] ^= 1;
    world.refuses(&back(&mistyped), "give the address with --to");
    world.assert_nothing_sent();
    let fee = fee_of(&world.json(&back(&right)));
    assert_eq!(world.held(&world.secp), [61 * CKB, 500 * CKB - fee]);
}
