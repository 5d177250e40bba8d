//! The deployments that Nervos has on mainnet and testnet, against a mock node.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_wallet::secp::SecpKey;
use serde_json::json;

use crate::support::mock_node::Fault;
use crate::support::user::User;
use crate::support::world::{SECP_KEY, World};
use crate::support::*;

#[test]
fn mainnets_deployment_is_called_upgradable_and_used_only_on_request() {
    let user = User::offline();
    user.save_key("key.json", &key("slh-dsa-sha2-128f", 1));
    let line = "address --key-file key.json --offline mainnet";
    user.refuses(line, "UPGRADABLE");
    assert_has(
        &user.text(&format!("{line} --lock all-in-one")),
        "UPGRADABLE: a 3-of-5 secp256k1 multisig",
    );
    let report = user.json(&format!("{line} --lock all-in-one"));
    assert!(
        report["address"].as_str().unwrap().starts_with("ckb1") && report["upgradable"] == true
    );
    assert_eq!(
        report["script"]["code_hash"],
        "0x302d35982f865ebcbedb9a9360e40530ed32adb8e10b42fbbe70d8312ff7cedf"
    );
    assert_eq!(report["script"]["hash_type"], "type");

    let report = user.json("address --key-file key.json --offline testnet --lock all-in-one");
    assert_eq!(
        report["script"]["code_hash"],
        "0x147ecbb5c5127d982ee1362d2c2bb4267803da2eb006d150e88af6caaa0a7eaf"
    );
    assert!(report["script"]["hash_type"] == "data1" && report["upgradable"] == false);
}

#[test]
fn existing_deployments_are_checked_on_chain_before_use() {
    for network in [Network::MAINNET, Network::TESTNET] {
        let world = World::on(&network, "slh-dsa-sha2-128f");
        let existing = Deployment::existing(&network).unwrap();
        let purse = Owner::forms_of(world.key.public_key()).pop().unwrap();
        world.fund(&existing.lock(&purse), 1000 * CKB);
        assert_eq!(world.balance("--key-file key.json"), 1000 * CKB);

        let convert = world.to_sphincs(&world.fund(&world.secp, 1000 * CKB)) + " --lock all-in-one";
        world.refuses(&convert, "has been spent, or is not on this chain");
        // A working lock of the same format, but not the binary that the tool knows.
        let other = format!("0x{}", hex::encode(embedded(LockKind::AllInOne).binary));
        let lock = ckb_jsonrpc_types::Script::from(secp_lock(
            &SecpKey::parse(SECP_KEY).unwrap().lock_arg(),
        ));
        let code_cell = json!(ckb_jsonrpc_types::OutPoint::from(
            existing.out_point().clone()
        ));
        world.node.on("get_live_cell", move |params, reply| {
            if params[0] != code_cell {
                return Fault::None;
            }
            let data = json!({ "content": other, "hash": format!("0x{}", "00".repeat(32)) });
            *reply = json!({ "status": "live", "cell": { "output": { "capacity": "0x0", "lock": lock }, "data": data } });
            Fault::None
        });
        world.refuses(&convert, "does not have the expected data hash");
        assert_eq!(
            world.json("deployment list")["deployments"][0]["status"],
            "mismatch"
        );
        world.assert_nothing_sent();
    }
}
