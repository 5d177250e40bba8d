//! The chain in memory, and the demo on it.

use ckb_sphincs_tools::chain::{Chain, EmbeddedChain, TxStatus};
use ckb_sphincs_tools::keyfile::SecpKey;
use ckb_sphincs_tools::wallet::Wallet;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellInput, Script};

use crate::support::user::User;
use crate::support::*;

#[test]
fn it_enforces_liveness_capacity_fee_size_and_scripts() {
    let chain = EmbeddedChain::new();
    let [open, shut] = [0, 7].map(program_exiting_with);
    let deps = [&open, &shut]
        .map(|code| dep(&chain.issue(output(&Script::default(), 999 * CKB), code.clone(), &[])));
    let lock = script_of(&open, &[]);
    let cell = chain.issue(output(&lock, 100 * CKB), Bytes::new(), &[]);
    let spend = |cell: &_, capacity| {
        TransactionView::new_advanced_builder()
            .cell_deps(deps.clone())
            .input(CellInput::new(Clone::clone(cell), 0))
            .output(output(&lock, capacity))
            .output_data(Bytes::new())
    };
    let fee = spend(&cell, 0).build().data().serialized_size_in_block() as u64;

    assert_fails(
        chain.send(&spend(&cell, 100 * CKB + 1).build()),
        "more than the inputs",
    );
    assert_fails(
        chain.send(&spend(&cell, 100 * CKB - fee + 1).build()),
        "below the node's minimum",
    );
    assert_fails(
        chain.send(&spend(&cell, 41 * CKB - 1).build()),
        "InsufficientCellCapacity",
    );
    assert_fails(
        chain.send(
            &spend(&cell, 99 * CKB)
                .witness(Bytes::from(vec![0; 512_000]))
                .build(),
        ),
        "too many",
    );
    assert_fails(
        chain.send(
            &spend(&cell, 199 * CKB)
                .input(CellInput::new(cell.clone(), 0))
                .build(),
        ),
        "not live",
    );
    assert_fails(
        chain.send(&spend(&cell, 99 * CKB).set_cell_deps(Vec::new()).build()),
        "ScriptNotFound",
    );
    let locked = chain.issue(output(&script_of(&shut, &[]), 100 * CKB), Bytes::new(), &[]);
    assert_fails(
        chain.send(&spend(&locked, 99 * CKB).build()),
        "exits with code 7",
    );

    let good = spend(&cell, 100 * CKB - fee).build();
    assert_eq!(chain.status(&good.hash()).unwrap(), TxStatus::Unknown);
    chain.send(&good).unwrap();
    assert!(matches!(
        chain.status(&good.hash()).unwrap(),
        TxStatus::Committed(_)
    ));
    assert_fails(chain.send(&spend(&cell, 99 * CKB).build()), "not live");
}

#[test]
fn it_runs_the_real_secp256k1_script() {
    let (chain, key) = (EmbeddedChain::new(), SecpKey::generate().unwrap());
    let wallet = Wallet::new(&chain).unwrap();
    let from = wallet.secp_account(key.lock_arg()).unwrap();
    chain.issue(output(from.lock(), 1000 * CKB), Bytes::new(), &[]);
    let to = wallet.destination(secp_lock(&[1; 20]), false).unwrap();
    let mut draft = wallet.transfer(&[from], &to, 100 * CKB).unwrap();
    assert_fails(
        draft.sign_secp(&SecpKey::generate().unwrap()),
        "owns none of the inputs",
    );
    assert_fails(wallet.check(&draft), "not signed");
    draft.sign_secp(&key).unwrap();

    let signed = draft.finish().unwrap();
    let stolen = vec![
        output(&secp_lock(&[2; 20]), 100 * CKB),
        signed.output(1).unwrap(),
    ];
    let stolen = signed.as_advanced_builder().set_outputs(stolen).build();
    assert_fails(chain.send(&stolen), "exits with code -31");
    chain.send(&signed).unwrap();
}

#[test]
fn the_demo_shows_every_step_with_either_lock() {
    let user = User::offline();
    user.write("lock", embedded(SINGLE).binary);
    for flags in [
        "",
        "--lock all-in-one",
        "--bin lock --set sphincs-shake-128f-simple",
    ] {
        let report = user.json(&format!("demo {flags}"));
        let steps = report["steps"].as_array().unwrap();
        let names: Vec<_> = steps
            .iter()
            .map(|step| step["step"].as_str().unwrap())
            .collect();
        assert_eq!(
            names,
            [
                "key",
                "deploy",
                "rehearse",
                "convert",
                "tamper",
                "convert_back"
            ]
        );
        assert_has(
            steps[4]["rejected"].as_str().unwrap(),
            "Inputs[0].Lock exits with code",
        );
        let fees = shannons(&steps[3]["fee"]) + shannons(&steps[5]["fee"]);
        assert_eq!(shannons(&report["returned"]), 1000 * CKB - fees);
        assert_eq!(report["migration"][1]["step"], "migrate_claim");
        assert!(steps[5]["cycles"].as_u64() > steps[3]["cycles"].as_u64());
    }
    assert_has(
        &user.text("demo"),
        "6. Convert back with the SPHINCS+ signature\n   17,",
    );
    user.refuses(
        "demo --bin lock --set sphincs-sha2-128f-simple",
        "the rehearsal failed",
    );
    user.refuses("demo --set sphincs-sha2-128f-simple", "is not embedded");
}
