//! Lock times, cheques and later accounts on a real node, which judges each `since` itself.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::dao::deposit;
use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_wallet::chain::{Ledger, Pool};
use ckb_sphincs_wallet::secp::SecpKey;
use ckb_types::packed::{OutPoint, Script};
use serde_json::{Value, json};

use super::mint::Mint;
use crate::support::assets::*;
use crate::support::bench::{Bench, rich_lock};
use crate::support::secp_locks::*;
use crate::support::*;

fn cells(bench: &Bench, lock: &Script) -> Vec<Cell> {
    let listed = bench.node.chain.cells_of(lock).unwrap();
    listed.into_iter().map(|it| it.cell).collect()
}

/// The capacity in CKB of each cell that is left for `reason`.
fn left_for(report: &Value, reason: &str) -> Vec<u64> {
    let left = report["left"].as_array().unwrap().iter();
    let left = left.filter(|it| it["reason"] == reason);
    let mut left = Vec::from_iter(left.map(|it| shannons(&it["capacity"]) / CKB));
    left.sort();
    left
}

#[test]
#[ignore = "needs a node: make test-node"]
fn lock_times_cheques_and_accounts_move_when_the_node_agrees_that_they_are_due() {
    let bench = Bench::start();
    let mint = Mint::start(&bench);
    bench.json("deploy --permanent --prikey-file rich.key --yes");
    bench.json("gen-key key.json --plaintext");
    bench.write("phrase.txt", PHRASE);
    let binaries = [multisig_v2(), sdk_binary("ckb-cheque-script")];
    let v2 = mint.issue(binaries.map(|it| code(it, None)).into());
    let [v2, cheques] = [0, 1].map(|it| cell_name(&OutPoint::new(v2.tx_hash(), it)));
    let line = format!(
        "migrate --key-file key.json --secp-phrase-file phrase.txt --dao --now --yes \
         --cell-dep {v2} --cell-dep {cheques}"
    );
    bench.run(&line).fails(1, "has never been used");

    let owner = derived(0, 0);
    let tip = bench.node.chain.tip().unwrap();
    let now = tip.timestamp() / 1000;
    // An index past its length is malformed, and opens with the next epoch.
    let passed = [
        1,
        epochs(0, 1, 2),
        epochs(0, 7, 3),
        SECONDS | (now - 86_400),
    ];
    let short = [3, epochs(0, 1, 3), SECONDS | 1].map(|it| RELATIVE | it);
    let soon = [
        tip.number() + 1500,
        epochs(150, 1, 2),
        RELATIVE | 1500,
        RELATIVE | epochs(150, 2, 3),
    ];
    let far = [SECONDS | (now + 86_400), RELATIVE | SECONDS | 86_400];
    let mut made = vec![plain(&owner, 1000)];
    for version in VERSIONS {
        for (sinces, ckb) in [
            (&passed[..], 100),
            (&short, 100),
            (&soon, 200),
            (&far, 9000),
        ] {
            let locks = sinces
                .iter()
                .map(|it| lock_time(version, &owner, Some(*it)));
            made.extend(locks.map(|lock| plain(&lock, ckb)));
        }
    }
    made.push(plain(&lock_time(VERSIONS[0], &owner, Some(u64::MAX)), 88));
    let later = root().accounts().nth(7).unwrap();
    let keys = [
        root().accounts().next().unwrap().key(),
        later.key(),
        later.branch(1).nth(60).unwrap(),
    ];
    made.extend(
        keys.iter()
            .map(SecpKey::lock_arg)
            .map(|it| plain(&secp_lock(&it), 100)),
    );
    let sudt = &mint.tokens[0];
    made.extend([
        token(
            &lock_time(VERSIONS[1], &derived(1, 5), Some(RELATIVE | 3)),
            sudt,
            1,
            b"",
        ),
        token(&cheque(&derived(0, 90), &rich_lock()), sudt, 20, b""),
        plain(&legacy_anyone_can_pay(&derived(1, 80)), 77),
    ]);
    mint.issue(made);
    let timed = VERSIONS.map(|it| lock_time(it, &owner, Some(RELATIVE | 2)));
    let locks = timed
        .into_iter()
        .chain([lock_time(VERSIONS[0], &owner, None)]);
    mint.issue(locks.map(|lock| deposit(&lock, 1000 * CKB)).collect());
    // The median time passes the short spans once half of its blocks are a second later.
    std::thread::sleep(std::time::Duration::from_secs(2));
    {
        let _no_other_miner = bench.node.mining.lock().unwrap();
        bench.node.call("generate_epochs", json!(["0x2"]));
    }
    let senders = total(&cells(&bench, &rich_lock()));

    let report = bench.json(&line);
    let waiting = [&[200; 8][..], &[9000; 4]].concat();
    assert_eq!(left_for(&report, "not_due"), waiting);
    assert_eq!(left_for(&report, "dao"), [1000; 3]);
    assert_eq!(
        shannons(&report["remaining"]),
        (waiting.iter().sum::<u64>() + 77 + 88 + 3000) * CKB
    );
    assert_eq!(left_for(&report, "bad_args"), [88]);
    assert_eq!(left_for(&report, "no_code"), [77]);
    assert_eq!(total(&cells(&bench, &rich_lock())), senders + 162 * CKB);
    let dates = Vec::from_iter(
        report["left"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| &it["due"]["from"]),
    );
    assert!(dates.contains(&&json!("epoch 150+1/2")), "{dates:?}");

    let sent = cheque(&rich_lock(), &derived(0, 180));
    mint.issue(vec![token(&sent, sudt, 300, b"")]);
    {
        let _no_block_meanwhile = bench.node.mining.lock().unwrap();
        let plan = bench.json(&format!("{line} --dry-run"));
        assert_eq!(left_for(&plan, "not_due")[0], 162);
    }
    mint.finish_cycle();
    let text = bench.text(&line);
    assert_has(&text, ", by the chain's median time");
    assert_has(&text, "Still under secp256k1: 36165 CKB in 6 cells");

    let new = Network::TESTNET.parse_address(&bench.address("--key-file key.json"));
    let arrived = cells(&bench, &new.unwrap());
    let tokens: u128 = amounts(&arrived, sudt).iter().map(|it| it.0).sum();
    assert_eq!(tokens, 321);
    let given = 1000 + 1400 + 1600 + 300 + 150 + 162 + 3000;
    assert!((given - 1..given + 100).contains(&(total(&arrived) / CKB)));
}

#[test]
#[ignore = "needs a node: make test-node"]
fn a_lock_time_is_listed_by_a_sweep_converted_alone_and_not_locked_anew_by_a_cancellation() {
    let bench = Bench::start();
    bench.json("deploy --permanent --prikey-file rich.key --yes");
    bench.json("gen-key key.json --plaintext");
    bench.write("phrase.txt", PHRASE);
    let wallet = "--secp-phrase-file phrase.txt --yes";
    let convert = format!("cc_to_sphincsplus --key-file key.json {wallet}");
    let owner = derived(0, 0);
    let timed = |since| lock_time(VERSIONS[0], &owner, Some(since));
    bench.fund(&owner, 500 * CKB);
    let locked = bench.fund(&timed(epochs(9000, 0, 1)), 9000 * CKB);
    bench.fund(&timed(RELATIVE | 1), 700 * CKB);
    let due = bench.fund(&timed(1), 300 * CKB);

    let report = bench.json(&format!("{convert} --all"));
    assert_eq!(left_for(&report, "other_lock"), [300, 700, 9000]);
    let one = |cell| format!("{convert} {}", cell_flags("", cell));
    bench.refuses(&one(&locked), "locked until epoch 9000");
    bench.json(&one(&due));
    assert_eq!(cells(&bench, &timed(1)), []);

    let no_miner = bench.node.mining.lock().unwrap();
    let sent = bench.run(&format!("migrate --key-file key.json {wallet} --timeout 0"));
    assert_eq!(sent.code, Some(3), "{}", sent.stderr);
    let pooled = bench.node.chain.pooled().unwrap().unwrap().remove(0);
    let cancel = format!("tx cancel --tx-hash {pooled:#x} {wallet}");
    let sent = bench.run(&format!("{cancel} --timeout 0"));
    assert_eq!(sent.code, Some(3), "{}", sent.stderr);
    drop(no_miner);
    bench.json(&cancel);
    assert_eq!(total(&cells(&bench, &owner)).div_ceil(CKB), 700);
}
