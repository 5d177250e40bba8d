//! One command's report as the next one's arguments.

use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionBuilder;
use serde_json::Value;

use crate::support::bench::Bench;
use crate::support::*;

#[test]
#[ignore = "needs a node: make test-node"]
fn cells_and_amounts_go_back_in_as_they_came_out() {
    let (bench, text) = (Bench::start(), |it: &Value| it.as_str().unwrap().to_owned());
    let deployed = bench.json("deploy --trial --prikey-file rich.key --yes");
    let code = text(&deployed["deployment"]["out_point"]);
    bench.json(&format!("deployment add --tx-hash {code}"));
    bench.json("gen-key key.json --plaintext");
    let cells = vec![(output(&bench.secp, 500 * CKB), Bytes::new())];
    let cell = cell_name(&bench.issue(cells, TransactionBuilder::default()));
    let moved = bench.json(&format!(
        "cc-to-sphincsplus --tx-hash {cell} --key-file key.json --prikey-file secp.key --yes --fee 0.001 CKB"
    ));
    let cell = text(&moved["transactions"][0]["outputs"][0]["out_point"]);
    let arg = hex::encode(bench.secp.args().raw_data());
    bench.json(&format!(
        "cc-to-secp --tx-hash {cell} --sp-tx-hash {code} --key-file key.json --lock-arg {arg} --yes --fee 0.001 CKB"
    ));
    assert_eq!(bench.secp_balance(), 500 * CKB - 200_000);
}
