//! Sweeping many cells.

use ckb_types::bytes::Bytes;
use ckb_types::core::{TransactionBuilder, TransactionView};
use ckb_types::packed::{CellInput, OutPoint};
use serde_json::Value;

use crate::support::bench::{Bench, SWEEP};
use crate::support::user::PROGRAM;
use crate::support::*;

const SWEPT_CELLS: u32 = 2000;

/// Sweeps cells that each come from a transaction of their own, which is the most work to prove.
fn sweep(run: impl FnOnce(&Bench) -> Value) {
    let bench = Bench::start();
    bench.json("deploy --trial --prikey-file rich.key --yes");
    bench.json("gen-key key.json --plaintext");
    let (open, code) = bench.open_script();
    let seeds = vec![(output(&open, 100 * CKB + 1000), Bytes::new()); SWEPT_CELLS as usize];
    let seeds = bench.issue(seeds, TransactionBuilder::default()).tx_hash();
    let parents = (0..SWEPT_CELLS).map(|index| {
        TransactionView::new_advanced_builder()
            .cell_dep(dep(&code))
            .input(CellInput::new(OutPoint::new(seeds.clone(), index), 0))
            .output(output(&bench.secp, 100 * CKB))
            .output_data(Bytes::new())
            .build()
    });
    bench.node.commit(&parents.collect::<Vec<_>>());

    let fee = fee_of(&run(&bench));
    assert_eq!(
        bench.balance("--key-file key.json"),
        u64::from(SWEPT_CELLS) * 100 * CKB - fee
    );
    assert_eq!(bench.secp_balance(), 0);
}

#[test]
#[ignore = "needs a node: make test-node"]
fn two_thousand_cells_are_swept() {
    sweep(|bench| bench.run(SWEEP).json());
}

#[test]
#[ignore = "a benchmark: make bench-sweep"]
fn benchmark_sweep() {
    sweep(|bench| {
        let timed = |label: &str, flags: &str| {
            let mut command = bench.spawnable("time");
            command.args([
                "-o",
                "time.txt",
                "-f",
                "%e s wall, %U s user, %S s system, %M KB peak",
                PROGRAM,
            ]);
            let report = Run::of(
                command
                    .args(SWEEP.split(' '))
                    .args(flags.split_whitespace()),
            )
            .json();
            println!(
                "{SWEPT_CELLS} cells, {label}: {}",
                bench.read("time.txt").trim()
            );
            report
        };
        timed("up to the send", "--dry-run");
        timed("until the commit", "")
    });
}
