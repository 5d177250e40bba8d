//! Transaction files that someone has changed on their way to a signer.

use ckb_jsonrpc_types as rpc;
use ckb_sphincs_core::address::Network;
use ckb_types::prelude::*;
use serde_json::{Value, json};

use crate::shared_signing::{SETS, build, key_flag, team};
use crate::support::world::World;
use crate::support::*;

#[test]
fn an_edited_file_is_refused_with_the_reason() {
    let (world, lock) = World::new();
    world.fund(&lock, 1000 * CKB);
    let token = world.issue(
        typed(&lock, 1000 * CKB, &script_of(b"token", &[])),
        Default::default(),
    );
    let public_key = world.text("public-key --key-file key.json");
    build(
        &world,
        &format!("--public-key {public_key}"),
        100,
        "unsigned.json",
    );
    world.text("tx sign unsigned.json --key-file key.json --out signed.json --yes");
    let [unsigned, signed] =
        ["unsigned.json", "signed.json"].map(|name| read_json(world.path(name)));
    let edit = |file: &Value, pointer: &str, value: Value, resealed: bool| {
        let mut file = file.clone();
        *file.pointer_mut(pointer).unwrap() = value;
        if resealed {
            reseal(&mut file);
        }
        world.write("edited.json", file.to_string());
    };
    let sign = "tx sign edited.json --key-file key.json --yes";
    let (thief, payee) = (
        json!(format!("0x{}", "66".repeat(20))),
        "/transaction/outputs/0/lock/args",
    );
    let parent = signed["parents"][0].as_str().unwrap();
    let poorer = parent.replace(
        &hex::encode((1000 * CKB).to_le_bytes()),
        &hex::encode((999 * CKB).to_le_bytes()),
    );
    for (pointer, value, resealed, message) in [
        (payee, thief.clone(), false, "does not match its hash"),
        (
            payee,
            thief.clone(),
            true,
            "signature of key 1 is not valid",
        ),
        (
            "/genesis_hash",
            json!(Network::TESTNET.0),
            false,
            "do not match the checksum",
        ),
        (
            "/parents/0",
            json!(poorer),
            false,
            "no parent transaction proves input",
        ),
        ("/parents/0", json!("0x00"), false, "malformed"),
        (
            "/owners/0/key",
            json!(format!("sphincs-shake-128f-simple:{}", "00".repeat(32))),
            false,
            "does not belong",
        ),
        (
            "/signatures/0/signature",
            json!("00".repeat(17088)),
            false,
            "not valid",
        ),
        ("/signatures/0/key", json!(9), false, "none of the keys"),
        (
            "/transaction/inputs/0/since",
            json!("0x1"),
            true,
            "time lock",
        ),
        (
            "/version",
            json!(2),
            false,
            "its content is that of version 1",
        ),
        ("/version", json!(99), false, "update the tool"),
    ] {
        edit(&signed, pointer, value, resealed);
        for line in [
            sign,
            "tx send edited.json --yes",
            "tx combine signed.json edited.json --out out.json",
        ] {
            world.refuses(line, message);
        }
    }

    // With no signature yet, any transaction is well formed: it is judged and shown as it is.
    edit(
        &unsigned,
        "/transaction/outputs/1/capacity",
        json!(format!("{:#x}", 73 * CKB)),
        true,
    );
    world.refuses(sign, "a fee of 827 CKB is over the cap");
    edit(
        &unsigned,
        "/transaction/outputs/1/lock/hash_type",
        json!("data"),
        true,
    );
    world.refuses(sign, "output 1 is refused");
    let freezer = json!(rpc::Script::from(script_of(b"freezer", &[])));
    for (pointer, value) in [
        ("/transaction/outputs/1/type", freezer),
        ("/transaction/outputs_data/1", json!("0x00")),
    ] {
        edit(&unsigned, pointer, value, true);
        world.refuses(sign, "a type script or data that no input has");
    }
    let mut burning = unsigned.clone();
    let parent = ckb_sphincs_wallet::chain::Ledger::transactions(
        &world.node.state().chain,
        &[token.tx_hash()],
    );
    burning["parents"][0] = json!(hex::encode(
        parent.unwrap()[0].as_ref().unwrap().data().raw().as_slice()
    ));
    edit(
        &burning,
        "/transaction/inputs/0/previous_output",
        json!(rpc::OutPoint::from(token)),
        true,
    );
    world.refuses(sign, "would be destroyed");
    edit(&unsigned, payee, thief, true);
    assert_has(
        &world.text("tx show edited.json"),
        &world.address_of(&secp_lock(&[0x66; 20])),
    );
    world.refuses(
        "tx combine signed.json edited.json --out out.json",
        "holds another transaction",
    );

    world
        .node
        .set("get_consensus", "genesis_hash", json!(Network::TESTNET.0));
    world.refuses("tx send signed.json --yes", "the node is on testnet");
    world.assert_nothing_sent();
    world.node.behave();
    world.json("tx send signed.json --yes");
}

#[test]
fn a_cosigner_cannot_pass_off_a_cell_of_their_own_as_the_change() {
    let (world, signers, _) = team("--threshold 2");
    let keys: String = SETS.iter().map(|set| key_flag(set, 7)).collect();
    let weak = world.json(&format!(
        "multisig create --threshold 1 --out weak.json {keys}"
    ));
    let weak = Network::TESTNET
        .parse_address(weak["address"].as_str().unwrap())
        .unwrap();
    world.fund(&weak, 200 * CKB);
    build(&world, "--multisig team.json", 100, "team-pays.json");
    build(&world, "--multisig weak.json", 100, "weak-pays.json");

    let [mut file, theirs] =
        ["team-pays.json", "weak-pays.json"].map(|name| read_json(world.path(name)));
    for list in ["/transaction/inputs", "/owners", "/parents"] {
        let item = theirs.pointer(list).unwrap()[0].clone();
        file.pointer_mut(list)
            .unwrap()
            .as_array_mut()
            .unwrap()
            .push(item);
    }
    let change = &mut file["transaction"]["outputs"][1];
    change["lock"] = json!(rpc::Script::from(weak));
    change["capacity"] = json!(format!("{:#x}", 1100 * CKB - 100_000));
    reseal(&mut file);
    signers.write("pay.json", file.to_string());
    signers.refuses(
        "tx sign pay.json --key-file 0.key --yes",
        "more than one key or multisig",
    );
}
