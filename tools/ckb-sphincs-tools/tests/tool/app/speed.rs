//! How long the app's pages take with a long history, on a real node.

use std::time::{Duration, Instant};

use ckb_sphincs_app::Folder;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::text::count;
use ckb_sphincs_node::key_files;
use ckb_types::bytes::Bytes;
use ckb_types::core::{TransactionBuilder, TransactionView};
use ckb_types::packed::{CellInput, OutPoint, Script};

use super::App;
use crate::support::assets::plain;
use crate::support::bench::Bench;
use crate::support::browser::Page;
use crate::support::relay::Relay;
use crate::support::user::PROGRAM;
use crate::support::*;

const TRANSACTIONS: usize = 5000;
const PER_BLOCK: usize = 500;
const RUNS: usize = 9;
const PAGES: [&str; 8] = [
    "",
    "receive",
    "pay",
    "history",
    "history?page=250",
    "dao",
    "vaults",
    "cosign",
];
/// The app has read ahead once it has asked for no transaction for so long.
const QUIET: Duration = Duration::from_secs(2);

/// Pays one lock 100 CKB in each transaction.
struct Payer<'b> {
    bench: &'b Bench,
    to: Script,
    open: Script,
    code: OutPoint,
}

impl Payer<'_> {
    fn payments(&self, count: usize) -> Vec<TransactionView> {
        let sources = vec![plain(&self.open, 101); count];
        let sources = self.bench.issue(sources, TransactionBuilder::default());
        let payment = |index| -> TransactionView {
            TransactionBuilder::default()
                .cell_dep(dep(&self.code))
                .input(CellInput::new(OutPoint::new(sources.tx_hash(), index), 0))
                .output(output(&self.to, 100 * CKB))
                .output_data(Bytes::new())
                .build()
        };
        (0..count as u32).map(payment).collect()
    }
}

/// The page, and the milliseconds until it was current.
fn load(app: &App, path: &str) -> (Page, u128) {
    let start = Instant::now();
    let page = app.browser.open(path);
    let time = start.elapsed().as_millis();
    page.lacks("Try again");
    (page, time)
}

/// Starts the app, and waits until it has read ahead.
fn start(bench: &Bench, relay: &Relay) -> App {
    let program = std::env::var("BENCHED_PROGRAM").unwrap_or(PROGRAM.into());
    let mut program = bench.spawnable(program);
    program.env("CKB_SPHINCS_RPC", &relay.url);
    let start = Instant::now();
    let app = App::start(program);
    println!("The first overview takes {} ms.", load(&app, "").1);
    let mut last = Instant::now();
    while last.elapsed() < QUIET {
        std::thread::sleep(Duration::from_millis(100));
        if !relay.take_traffic().params_of("get_transaction").is_empty() {
            last = Instant::now();
        }
    }
    println!("It has read ahead after {} ms.", (last - start).as_millis());
    app
}

/// Each page is loaded just after a block with a payment to the key, as if nobody else had looked.
fn measure(app: &App, payer: &Payer, relay: &Relay) {
    let mut payments = payer.payments(PAGES.len() * RUNS);
    println!("| Page | Median | Slowest | Calls |\n|---|---:|---:|---:|");
    for path in PAGES {
        let mut times = Vec::new();
        let mut calls = Vec::new();
        for payment in payments.split_off(payments.len() - RUNS) {
            payer.bench.node.commit_unchecked(&payment);
            relay.take_traffic();
            let (page, time) = load(app, path);
            let traffic = relay.take_traffic();
            if ["", "history"].contains(&path) {
                page.has(&format!("{:#x}", payment.hash()));
            }
            if times.len() == 1 && std::env::var_os("TRACE").is_some() {
                print!("{traffic}");
            }
            times.push(time);
            calls.push(traffic.calls());
        }
        times.sort_unstable();
        calls.sort_unstable();
        let (median, slowest, calls) = (times[RUNS / 2], times[RUNS - 1], calls[RUNS / 2]);
        println!("| /{path} | {median} ms | {slowest} ms | {calls} |");
    }
    let total = payer.bench.balance("--key-file key.json");
    let total = count(total / CKB);
    load(app, "").0.has(&format!("Balance {total}"));
}

#[test]
#[ignore = "needs a node: make bench-app"]
fn benchmark_pages() {
    let bench = Bench::start();
    let set = "slh-dsa-sha2-128s";
    bench.save_key("key.json", &key(set, 1));
    bench.json(&format!(
        "deploy --permanent --set {set} --prikey-file rich.key --yes"
    ));
    let address = bench.address("--key-file key.json");
    let (open, code) = bench.open_script();
    let payer = Payer {
        bench: &bench,
        to: Network::TESTNET.parse_address(&address).unwrap(),
        open,
        code,
    };
    for _ in 0..TRANSACTIONS / PER_BLOCK {
        bench.node.commit_all_unchecked(&payer.payments(PER_BLOCK));
    }
    let file = key_files::read(&bench.path("key.json")).unwrap();
    let folder = Folder::new(&bench.path("home"));
    folder.add_key("Savings", &file).unwrap();
    let relay = Relay::to(&bench.node.url);

    println!("{TRANSACTIONS} payments received, and none of them spent:");
    let app = start(&bench, &relay);
    measure(&app, &payer, &relay);

    bench.json(&format!(
        "transfer --key-file key.json --all --to {address} --yes"
    ));
    println!("Just after the command line has merged them:");
    for path in ["", "history"] {
        println!("/{path} takes {} ms.", load(&app, path).1);
    }
    drop(app);
    println!("Started again, with the merge as the newest transaction:");
    start(&bench, &relay);
}
