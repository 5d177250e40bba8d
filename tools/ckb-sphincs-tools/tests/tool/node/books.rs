//! What `history` and `balance` say, on a real node.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sphincs::ParamSet;
use serde_json::json;

use crate::support::bench::{Bench, rich_lock};
use crate::support::*;

#[test]
#[ignore = "needs a node: make test-node"]
fn both_sides_of_a_payment_are_booked() {
    let bench = Bench::start();
    let set = "--set sphincs-shake-128f-simple";
    let phrase = Phrase::generate(ParamSet::DEFAULT).unwrap();
    bench.write("phrase.txt", &*phrase.words());
    bench.json(&format!(
        "recover key.json --phrase-file phrase.txt {set} --plaintext"
    ));
    bench.json(&format!(
        "deploy {set} --permanent --prikey-file rich.key --yes"
    ));
    bench.json(&format!(
        "accounts --phrase-file phrase.txt {set} --count 2 --out list.json"
    ));
    let list = read_json(bench.path("list.json"));
    let [first, second] = [0, 1].map(|at| list["accounts"][at]["address"].as_str().unwrap());
    bench.fund(&Network::TESTNET.parse_address(first).unwrap(), 1000 * CKB);

    let outsider = bench.secp_address();
    bench.write("pay.csv", format!("{second},200,Zoë\n{outsider},100\n"));
    let fee = fee_of(&bench.json("transfer --key-file key.json --csv pay.csv --yes"));
    let rich = Network::TESTNET.address(&rich_lock()).unwrap();
    let csv = bench.text("history --key-file key.json --csv --from 2020");
    assert!(csv.starts_with('\u{feff}'));
    assert_eq!(
        columns(&csv, "kind amount from to memo"),
        [
            format!("received|1000.00000000|{rich}||"),
            format!("sent|-200.00000000||{second}|Zoë"),
            format!("sent|-100.00000000||{outsider}|"),
            format!("sent|-0.{fee:08}|||"),
        ]
    );
    assert_eq!(
        columns(
            &bench.text("history --accounts list.json --csv"),
            "account kind amount from from_accounts"
        ),
        [
            format!("0|received|1000.00000000|{rich}|"),
            format!("0|sent|-300.{fee:08}||"),
            format!("1|received|200.00000000|{first}|#0"),
        ]
    );
    let before = bench.json("history --key-file key.json --to 31.12.2019");
    assert_eq!(before["history"], json!([]));

    let miner = Network::TESTNET.address(&secp_lock(&[0xee; 20])).unwrap();
    let rewards = bench.json(&format!("history --address {miner}"));
    assert_eq!(rewards["history"][0]["from"], json!([]));
}

#[test]
#[ignore = "needs a node: make test-node"]
fn funds_are_spendable_only_once_their_code_is_on_the_chain() {
    let bench = Bench::start();
    let key = key("sphincs-shake-128f-simple", 1);
    bench.save_key("key.json", &key);
    let code = embedded(SINGLE).deployed_at(Default::default());
    bench.fund(
        &code.lock(&Owner::Single(key.public_key().clone())),
        1000 * CKB,
    );
    let amounts = || {
        let report = bench.json("balance --key-file key.json");
        ["spendable", "frozen"].map(|it| shannons(&report[it]) / CKB)
    };
    assert_eq!(amounts(), [0, 1000]);
    bench.json("deploy --permanent --set sphincs-shake-128f-simple --prikey-file rich.key --yes");
    assert_eq!(amounts(), [1000, 0]);
}
