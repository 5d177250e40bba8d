//! Deploying, converting and paying.

use ckb_sphincs_wallet::chain::Ledger;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionBuilder;
use ckb_types::packed::OutPoint;

use crate::support::bench::{Bench, SWEEP, repository};
use crate::support::*;

/// The default set, and one of each other hash family and of FIPS 205. mk/tool.mk builds them.
const SETS: [&str; 4] = [
    "sphincs-shake-128f-simple",
    "sphincs-sha2-192f-robust",
    "sphincs-haraka-128s-simple",
    "slh-dsa-shake-256f",
];

#[test]
#[ignore = "needs a node: make test-node"]
fn each_family_deploys_converts_transfers_and_converts_back_to_the_shannon() {
    let bench = Bench::start();
    for set in SETS {
        let binary = repository().join(format!("build/tuned/{set}/sphincsplus_lock"));
        std::fs::copy(binary, bench.path("lock")).unwrap();
        let deployed = bench.json(&format!(
            "deploy --bin lock --set {set} --permanent --prikey-file rich.key --yes"
        ));
        let [own, friend] = ["own", "friend"].map(|name| format!("{name}-{set}.json"));
        for name in [&own, &friend] {
            bench.json(&format!("gen-key {name} --set {set} --plaintext"));
        }
        let before = bench.secp_balance();
        let there = bench.convert(&bench.fund(&bench.secp, 1000 * CKB), &own);
        let to = bench.address(&format!("--key-file {friend}"));
        let paid = bench.json(&format!(
            "transfer --key-file {own} --to {to} --amount 100.00000003 --yes"
        ));
        assert_eq!(paid["transactions"][0]["size"], fee_of(&paid));
        assert_eq!(
            bench.balance(&format!("--key-file {friend}")),
            100 * CKB + 3
        );
        let rest = 900 * CKB - 3 - fee_of(&there) - fee_of(&paid);
        assert_eq!(bench.balance(&format!("--key-file {own}")), rest);

        let change = OutPoint::new(first_output(&paid).tx_hash(), 1);
        bench.convert_back(
            &change,
            &own,
            &format!(
                "{} --fee 60000",
                cell_flags("sp_", &first_output(&deployed))
            ),
        );
        assert_eq!(bench.balance(&format!("--key-file {own}")), 0);
        assert_eq!(bench.secp_balance(), before + rest - 60_000);
    }

    // With both locks deployed, a FIPS 205 key has two addresses and must be told which.
    bench.json("deploy --trial --lock all-in-one --prikey-file rich.key --yes");
    let key = format!("own-{}.json", SETS[3]);
    bench.refuses(&format!("address --key-file {key}"), "several deployments");
    let there = bench.convert(
        &bench.fund(&bench.secp, 500 * CKB),
        &format!("{key} --lock all-in-one"),
    );
    assert_eq!(
        bench.balance(&format!("--key-file {key} --lock all-in-one")),
        500 * CKB - fee_of(&there)
    );
    assert_eq!(bench.balance(&format!("--key-file {key} --lock single")), 0);
    bench.convert_back(&first_output(&there), &key, "");
}

#[test]
#[ignore = "needs a node: make test-node"]
fn a_token_is_carried_through_and_quick_transfers_all_land() {
    let bench = Bench::start();
    bench.json("deploy --trial --prikey-file rich.key --yes");
    bench.json("gen-key key.json --plaintext");
    let ((token, code), amount) = (
        bench.open_script(),
        Bytes::copy_from_slice(&1234u128.to_le_bytes()),
    );
    let cells = vec![
        (typed(&bench.secp, 142 * CKB, &token), amount.clone()),
        (output(&bench.secp, 2000 * CKB), Bytes::new()),
    ];
    let mut cell = bench.issue(cells, TransactionBuilder::default().cell_dep(dep(&code)));
    cell = first_output(&bench.convert(&cell, "key.json"));
    let swept = bench.run(SWEEP).json();

    let pay = |flags: &str| {
        format!(
            "transfer --key-file key.json --to {} --yes {flags}",
            bench.secp_address()
        )
    };
    let pause = bench.node.mining.lock().unwrap();
    bench
        .run(&pay("--amount 100 --timeout 0"))
        .fails(3, "still may be");
    drop(pause);
    let fees: u64 = std::thread::scope(|scope| {
        let user = &bench.user;
        let lines = [
            pay("--amount 200 --fee-rate 9000"),
            pay("--amount 300 --fee-rate 20000"),
        ];
        let runs = lines.map(|line| scope.spawn(move || fee_of(&user.json(&line))));
        runs.map(|run| run.join().unwrap()).iter().sum()
    });
    assert_eq!(
        bench.json(&pay("--amount 100"))["transactions"][0]["resumed"],
        true
    );
    assert_eq!(bench.secp_balance(), 600 * CKB);
    let plain = shannons(&swept["transactions"][0]["outputs"][0]["capacity"]);
    assert_eq!(
        bench.balance("--key-file key.json"),
        154 * CKB + plain - 600 * CKB - fees - 17_531
    );

    let back = bench.convert_back(&cell, "key.json", "");
    let cell = bench
        .node
        .chain
        .live_cell(&first_output(&back))
        .unwrap()
        .unwrap();
    assert_eq!(
        (cell.output, cell.data),
        (
            typed(&bench.secp, 154 * CKB - fee_of(&back), &token),
            amount
        )
    );
}
