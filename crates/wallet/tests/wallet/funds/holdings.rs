//! Which cells may be spent, and the proof that they are what the node says.

use ckb_sphincs_core::ErrorKind::{self, Input, Node, Refused};
use ckb_sphincs_testkit::constants::{DAO_TYPE_HASH, TYPE_ID_CODE_HASH};
use ckb_sphincs_testkit::{CKB, assert_fails_as};
use ckb_sphincs_wallet::Reason;
use ckb_sphincs_wallet::chain::CellState;
use ckb_types::core::TransactionView;
use ckb_types::packed::OutPoint;
use ckb_types::prelude::*;

use super::ledger::{Entry, LAST_MATURE_BLOCK, Ledger, output, script};
use crate::plans::Plans;

#[test]
fn each_cell_is_spendable_or_left_for_its_reason() {
    let ledger = Ledger::new();
    let (wallet, [from], to) = ledger.payer(&[]);
    let cell = |type_script, data| ledger.issue(output(&from, 200 * CKB, type_script), data, &[]);
    let reward = |block| ledger.reward(&from, 200 * CKB, block);
    let (busy, gone) = (cell(None, b""), cell(None, b""));
    ledger.edit(&busy, |it| it.state = CellState::SpentInPool);
    ledger.edit(&gone, |it| it.state = CellState::Gone);
    let [token, dao] = [TYPE_ID_CODE_HASH, DAO_TYPE_HASH].map(|code| Some(script(code, b"")));
    // With why a payment leaves it, and why it cannot be converted either.
    let cases = [
        (busy, Some(Reason::BeingSpent), Some("is spending it")),
        (gone, Some(Reason::BeingSpent), Some("already spent")),
        (cell(None, b""), None, None),
        (cell(None, b"data"), Some(Reason::Data), None),
        (cell(token, b""), Some(Reason::TypeScript), None),
        (cell(dao, b""), Some(Reason::Dao), Some("Nervos DAO")),
        (reward(LAST_MATURE_BLOCK), None, None),
        (
            reward(LAST_MATURE_BLOCK + 1),
            Some(Reason::Immature),
            Some("not mature"),
        ),
    ];
    let holdings = wallet.holdings([from.lock()]).unwrap();
    assert_eq!((holdings.spendable.len(), holdings.left.len()), (2, 6));
    for (cell, reason, refusal) in cases {
        let left = holdings.left.iter().find(|(it, _)| it.out_point == cell);
        assert_eq!(left.map(|(_, reason)| *reason), reason);
        let converted = wallet.convert(&cell, &from, &to, &[]);
        match refusal {
            Some(refusal) => assert_fails_as(converted, Refused, refusal),
            None => assert_eq!(converted.unwrap().inputs()[0].out_point, cell),
        }
        let second = OutPoint::new(cell.tx_hash(), 1);
        assert_fails_as(wallet.convert(&second, &from, &to, &[]), Input, "1 outputs");
    }
    let plain: Vec<bool> = holdings.left.iter().map(|(it, _)| it.is_plain()).collect();
    assert_eq!(plain, [true, true, false, false, false, true]);
}

#[test]
fn no_plan_spends_a_cell_that_its_transaction_does_not_prove() {
    let check = |lie: fn(&mut Entry), kind: ErrorKind, message| {
        let ledger = Ledger::new();
        let (wallet, from, to) = ledger.payer(&[]);
        let small = ledger.fund(&from[0], 61 * CKB);
        ledger.edit(&ledger.fund(&from[0], 500 * CKB), lie);
        assert_fails_as(wallet.transfer(&from, &to, 100 * CKB), kind, message);
        assert_fails_as(wallet.sweep(&from, &to), kind, message);
        assert_fails_as(wallet.convert(&small, &from[0], &to, &[]), kind, message);
    };
    check(
        |it| {
            let output = it.listed.cell.output.clone().as_builder();
            it.listed.cell.output = output.capacity(400 * CKB).build();
        },
        Node,
        "the node returned a cell",
    );
    check(
        |it| it.parent = Some(TransactionView::new_advanced_builder().build()),
        Node,
        "the node returned a transaction",
    );
    check(|it| it.parent = None, Input, "has no transaction");
}
