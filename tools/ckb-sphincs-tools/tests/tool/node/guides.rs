//! The guides in docs/guide/, command by command.

use ckb_sphincs_core::address::Network;

use crate::support::bench::Bench;
use crate::support::*;

#[test]
#[ignore = "needs a node: make test-node"]
fn the_deploy_guide_works_as_written() {
    let bench = Bench::start();
    bench.fund(&bench.secp, 100_000 * CKB);
    std::fs::create_dir(bench.path("build")).unwrap();
    bench.write("build/sphincsplus_lock", embedded(SINGLE).binary);
    let lock_arg = format!("0x{}", hex::encode(bench.secp.args().raw_data()));
    bench.follow(
        "deploy.md",
        &[("ADDRESS", bench.secp_address()), ("LOCK_ARG", lock_arg)],
    );

    assert_eq!(
        bench.json("deployment list")["deployments"][0]["status"],
        "live"
    );
    let (moved, stayed) = (bench.balance("--key-file key.json"), bench.secp_balance());
    let code_cell = (embedded(SINGLE).binary.len() as u64 + 61) * CKB;
    assert_eq!(stayed, code_cell + 100 * CKB);
    assert!((1..CKB / 100).contains(&(100_000 * CKB - moved - stayed)));
}

#[test]
#[ignore = "needs a node: make test-node"]
fn the_multisig_guide_works_as_written() {
    let bench = Bench::start();
    bench.fund(&bench.secp, 200_000 * CKB);
    let payee = Network::TESTNET.address(&secp_lock(&[4; 20])).unwrap();
    bench.follow("multisig.md", &[("PAYEE", payee.clone())]);
    assert_eq!(bench.balance(&format!("--address {payee}")), 250 * CKB);
    for restored in ["from-file.json", "from-chain.json"] {
        assert_eq!(bench.read(restored), bench.read("team.json"));
    }
    let spent = bench.json("tx show signed.json");
    let funds = shannons(&spent["inputs"][0]["capacity"]);
    assert_eq!(
        bench.balance("--multisig team.json"),
        funds - 250 * CKB - shannons(&spent["fee"])
    );
}

#[test]
#[ignore = "needs a node: make test-node"]
fn the_limited_use_guide_works_as_written() {
    let bench = Bench::start();
    bench.fund(&bench.secp, 100_000 * CKB);
    let payee = Network::TESTNET.address(&secp_lock(&[4; 20])).unwrap();
    bench.follow("start.md", &[("PAYEE", payee.clone())]);
    assert_eq!(bench.balance(&format!("--address {payee}")), 100 * CKB);
    assert!((899 * CKB..900 * CKB).contains(&bench.balance("--key-file key.json")));
}
