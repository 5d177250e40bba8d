//! How long the app's pages take with a long history, on a real node.

use std::time::{Duration, Instant};

use ckb_sphincs_app::Folder;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_node::key_files;
use ckb_types::bytes::Bytes;
use ckb_types::core::{TransactionBuilder, TransactionView};
use ckb_types::packed::{CellInput, OutPoint, Script};

use super::App;
use crate::support::assets::plain;
use crate::support::bench::Bench;
use crate::support::user::PROGRAM;
use crate::support::*;

const TRANSACTIONS: u32 = 5000;
const PER_BLOCK: u32 = 500;
const RUNS: usize = 9;

/// Pays `lock` in so many transactions.
fn fill_history(bench: &Bench, lock: &Script) {
    let (open, code) = bench.open_script();
    for _ in 0..TRANSACTIONS / PER_BLOCK {
        let sources = vec![plain(&open, 101); PER_BLOCK as usize];
        let sources = bench.issue(sources, TransactionBuilder::default());
        let payment = |index| -> TransactionView {
            TransactionBuilder::default()
                .cell_dep(dep(&code))
                .input(CellInput::new(OutPoint::new(sources.tx_hash(), index), 0))
                .output(output(lock, 100 * CKB))
                .output_data(Bytes::new())
                .build()
        };
        let payments = Vec::from_iter((0..PER_BLOCK).map(payment));
        bench.node.commit_all_unchecked(&payments);
    }
}

fn measure(app: &App) {
    println!("| Page | Slowest answer | Median until it is current |\n|---|---:|---:|");
    for path in ["", "receive", "pay", "history", "history?page=100"] {
        let mut slowest = Duration::ZERO;
        let mut times = Vec::new();
        for _ in 0..RUNS {
            let start = Instant::now();
            let page = app.browser.get(path);
            slowest = slowest.max(start.elapsed());
            let page = page.settle();
            times.push(start.elapsed());
            page.lacks("Try again");
        }
        times.sort();
        let [slowest, median] = [slowest, times[RUNS / 2]].map(|it| it.as_millis());
        println!("| /{path} | {slowest} ms | {median} ms |");
    }
}

#[test]
#[ignore = "needs a node: make bench-app"]
fn benchmark_pages() {
    let bench = Bench::start();
    let set = "sphincs-shake-128f-simple";
    bench.save_key("key.json", &key(set, 1));
    bench.json(&format!(
        "deploy --permanent --set {set} --prikey-file rich.key --yes"
    ));
    let address = bench.address("--key-file key.json");
    fill_history(&bench, &Network::TESTNET.parse_address(&address).unwrap());
    let file = key_files::read(&bench.path("key.json")).unwrap();
    let folder = Folder::new(&bench.path("home"));
    folder.add_key("Savings", &file).unwrap();

    let program = std::env::var("BENCHED_PROGRAM").unwrap_or(PROGRAM.into());
    let app = App::start(bench.spawnable(program));
    app.browser.open("").has("Balance 500,000 CKB");
    println!("{TRANSACTIONS} payments received, and none of them spent:");
    measure(&app);

    bench.json(&format!(
        "transfer --key-file key.json --all --to {address} --yes --confirmations 24"
    ));
    println!("The same, once they are merged:");
    measure(&app);
}
