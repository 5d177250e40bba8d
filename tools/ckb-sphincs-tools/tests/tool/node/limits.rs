//! A node with tight limits, and an address that strangers have filled.

use std::time::Duration;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::Facts;
use ckb_sphincs_node::RpcChain;
use ckb_sphincs_wallet::chain::{Admission, Index, Ledger, Pool, Search, TxStatus};
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionBuilder;
use ckb_types::packed::{CellInput, OutPoint};

use crate::support::bench::{Bench, SWEEP};
use crate::support::dev_node::DevNode;
use crate::support::*;

/// So many make a page that is over the limit for one reply.
const HUGE_CELLS: u32 = 28;

fn connect(bench: &Bench) -> RpcChain {
    RpcChain::new(&bench.node.url, Duration::from_secs(600)).unwrap()
}

#[test]
#[ignore = "needs a node: make test-node"]
fn a_node_with_short_batches_and_pages_answers_everything() {
    let bench = Bench::on(DevNode::start_with(&[
        ("# rpc_batch_limit = 2000", "rpc_batch_limit = 3"),
        ("# [indexer_v2]\n", "[indexer_v2]\nrequest_limit = 1\n"),
    ]));
    let longer = secp_lock(&[&bench.secp.args().raw_data()[..], &[1]].concat());
    let mut cells = vec![(output(&bench.secp, 100 * CKB), Bytes::new()); 20];
    cells.push((output(&longer, 100 * CKB), Bytes::new()));
    let funding = bench.issue(cells, TransactionBuilder::default()).tx_hash();
    bench.json("deploy --trial --prikey-file rich.key --yes");
    bench.json("gen-key key.json --plaintext");

    let chain = connect(&bench);
    let unused = Search::exact(&secp_lock(&[9; 20]));
    let searches = [
        Search::exact(&bench.secp),
        unused,
        Search::prefix(&bench.secp),
    ];
    assert_eq!(chain.cells(&searches).unwrap().len(), 20 + 21);
    let swept = bench.run(SWEEP).json();
    assert_eq!(
        bench.balance("--key-file key.json"),
        2000 * CKB - fee_of(&swept)
    );
    assert_eq!(chain.are_used(&searches).unwrap(), [true, false, true]);

    let history = chain.history(&bench.secp, 10).unwrap();
    let hashes = Vec::from_iter(history.iter().map(|it| it.tx_hash.clone()));
    assert_eq!(hashes, [first_output(&swept).tx_hash(), funding]);
    assert_eq!(chain.history(&bench.secp, 1).unwrap(), history[..1]);
    for mention in history {
        let inclusion = chain.inclusion(&mention.tx_hash).unwrap();
        let headers = chain.headers(&[0, 1, 2, 3, mention.block]).unwrap();
        assert_eq!(inclusion.header.hash(), headers[4].hash());
        assert_eq!(
            Network(headers[0].hash().into()).0,
            chain.info().unwrap().network.0
        );
        assert!(chain.tip().unwrap().number() >= mention.block);
        let status = chain.status(&mention.tx_hash).unwrap();
        assert_eq!(status, TxStatus::Committed(mention.block));
        Facts::default().add_inclusion(inclusion).unwrap();
    }

    let oversized = TransactionBuilder::default().witness(Bytes::from(vec![0; 6 << 20]));
    // The node hangs up during the upload, and that can overtake its answer.
    let oversized = oversized.build();
    match (0..20).find_map(|_| chain.send(&oversized).ok()).unwrap() {
        Admission::Refused(error) => assert_has(&error.to_string(), "HTTP 413"),
        other => panic!("{other:?}"),
    }
}

#[test]
#[ignore = "needs a node: make test-node"]
fn huge_cells_do_not_block_plain_funds() {
    let bench = Bench::start();
    bench.json("deploy --trial --prikey-file rich.key --yes");
    bench.json("gen-key key.json --plaintext");
    let lock = Network::TESTNET.parse_address(&bench.address("--key-file key.json"));
    let (lock, (open, code)) = (lock.unwrap(), bench.open_script());
    let mut cells = vec![(output(&open, 171_001 * CKB), Bytes::new()); HUGE_CELLS as usize];
    cells.push((output(&lock, 1000 * CKB), Bytes::new()));
    let seeds = bench.issue(cells, TransactionBuilder::default()).tx_hash();

    let bulk = Bytes::from(vec![1; 170_000]);
    let gifts = (0..HUGE_CELLS).map(|index| {
        let type_script = script_of(&program_exiting_with(0), &bulk);
        let (cell, data) = match index % 2 {
            0 => (output(&lock, 171_000 * CKB), bulk.clone()),
            _ => (typed(&lock, 171_000 * CKB, &type_script), Bytes::new()),
        };
        let input = CellInput::new(OutPoint::new(seeds.clone(), index), 0);
        let tx = TransactionBuilder::default()
            .cell_dep(dep(&code))
            .input(input);
        tx.output(cell).output_data(data).build()
    });
    bench.node.commit(&Vec::from_iter(gifts));

    let report = bench.json("balance --key-file key.json --rpc-timeout 600");
    assert_eq!(shannons(&report["spendable"]), 1000 * CKB);
    assert_eq!(
        shannons(&report["total"]),
        (u64::from(HUGE_CELLS) * 171_000 + 1000) * CKB
    );
    let to = bench.secp_address();
    bench.json(&format!(
        "transfer --key-file key.json --to {to} --amount 100 --yes --rpc-timeout 600"
    ));
    assert_eq!(bench.secp_balance(), 100 * CKB);
}
