//! Addresses under `data2`, and those with a time lock.

use crate::support::bench::{Bench, SWEEP};
use crate::support::forms::{data2_cells_are_received_shown_and_spent, time_locked};
use crate::support::*;

#[test]
#[ignore = "needs a node: make test-node"]
fn a_time_locked_payee_is_described_and_the_lock_works_under_data2() {
    let bench = Bench::start();
    bench.json("deploy --trial --prikey-file rich.key --yes");
    bench.json("gen-key key.json --plaintext");
    bench.fund(&bench.secp, 1101 * CKB);
    bench.run(SWEEP).ok();

    let to = time_locked(12_345);
    let run = bench.run(&format!(
        "transfer --key-file key.json --to {to} --amount 100 --yes"
    ));
    assert_has(&run.ok().stderr, "cannot be spent until block 12345");
    assert_eq!(bench.balance(&format!("--address {to}")), 100 * CKB);
    data2_cells_are_received_shown_and_spent(&bench, &bench.secp_address());
}
