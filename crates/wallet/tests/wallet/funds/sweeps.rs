//! How a sweep is split into transactions.

use ckb_sphincs_core::ErrorKind::{Funds, Refused};
use ckb_sphincs_core::Result;
use ckb_sphincs_testkit::{CKB, assert_fails_as};
use ckb_sphincs_wallet::Reason;
use ckb_sphincs_wallet::orders::Plan;

use super::ledger::{Ledger, capacities, script};
use super::payments::{FEE, INPUT};
use crate::plans::Plans;

/// The size of a transaction with one input and an output that needs 73 CKB.
const SIZE: u64 = FEE + 12;

fn sweep(max_tx_size: u64, cells: &[u64]) -> Result<Plan> {
    let mut ledger = Ledger::new();
    ledger.max_tx_size = max_tx_size as usize;
    let (wallet, [from], _) = ledger.payer(cells);
    let to = wallet.destination(script([9; 32], &[9; 32]), true).unwrap();
    // An account without cells takes no room.
    wallet.sweep(&[wallet.funds().secp_account([3; 20]).unwrap(), from], &to)
}

#[test]
fn a_sweep_has_as_few_parts_as_fit_and_they_are_even() {
    for (limit, count, expected) in [
        (SIZE, 0, &[][..]),
        (SIZE, 2, &[1, 1]),
        (SIZE + 3 * INPUT, 4, &[4]),
        (SIZE + 3 * INPUT - 1, 4, &[2, 2]),
        (SIZE + 3 * INPUT, 11, &[3, 4, 4]),
    ] {
        let cells: Vec<u64> = (100..100 + count).map(|ckb| ckb * CKB).collect();
        let Plan { drafts, left, .. } = sweep(limit, &cells).unwrap();
        let (inputs, outputs): (Vec<_>, Vec<_>) = drafts.iter().map(capacities).unzip();
        assert_eq!(inputs.iter().map(Vec::len).collect::<Vec<_>>(), expected);
        assert_eq!((inputs.concat(), left), (cells, vec![]));
        for (inputs, outputs) in inputs.iter().zip(outputs) {
            let fee = SIZE + (inputs.len() as u64 - 1) * INPUT;
            assert_eq!(outputs, [inputs.iter().sum::<u64>() - fee]);
        }
    }
}

#[test]
fn a_part_that_is_too_small_stays_behind_unless_it_is_the_only_one() {
    let enough = 73 * CKB + SIZE;
    let Plan { drafts, left, .. } = sweep(SIZE, &[enough - 1, enough]).unwrap();
    let drafts: Vec<_> = drafts.iter().map(capacities).collect();
    assert_eq!(drafts, [(vec![enough], vec![73 * CKB])]);
    let left: Vec<_> = left.iter().map(|(it, why)| (it.capacity(), *why)).collect();
    assert_eq!(left, [(enough - 1, Reason::TooSmall)]);
    assert_fails_as(sweep(SIZE, &[enough - 1]), Funds, "0.00000001 CKB short");
    assert_fails_as(sweep(SIZE - 1, &[enough; 2]), Refused, "the node's limit");
}

#[test]
fn a_sweep_leaves_room_for_the_witness_of_each_lock() {
    let witness = 28 + 65;
    for (locks, limit, parts) in [
        (1, FEE + INPUT, 1),
        (1, FEE + INPUT - 1, 2),
        (2, FEE + INPUT + witness, 1),
    ] {
        let mut ledger = Ledger::new();
        ledger.max_tx_size = limit as usize;
        let (wallet, _, to) = ledger.payer(&[]);
        let account = |byte| wallet.funds().secp_account([byte; 20]).unwrap();
        let from: Vec<_> = (0..locks).map(account).collect();
        for account in from.iter().cycle().take(2) {
            ledger.fund(account, 100 * CKB);
        }
        assert_eq!(wallet.sweep(&from, &to).unwrap().drafts.len(), parts);
    }
}
