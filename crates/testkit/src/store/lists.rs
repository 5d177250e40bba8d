//! The rules for ancestors, checkpoints, deployments, safe cells and tokens.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::asset::token::Label;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_wallet::store::{ChangeSet, Query};
use ckb_types::H256;
use ckb_types::packed::{Byte32, OutPoint};

use super::samples::{attempt, cell, checkpoint, deployment, hash, record, saving};
use super::{Subject, same};

pub fn finds_inputs(subject: &Subject) -> Result<()> {
    let gives = |what, tx_hash: &Byte32, expected: &[OutPoint]| {
        let found = subject.store().inputs_of(&subject.network, tx_hash)?;
        same(what, &found[..], expected)
    };
    let mut payment = record("payment");
    payment.attempts.push(attempt("imported"));
    payment.attempts[1].inputs.clear();
    let own = payment.attempts[0].clone();
    let imported = payment.attempts[1].hash.clone();
    let ancestor = Byte32::from(hash("ancestor"));
    let cells: Vec<OutPoint> = (0..20).map(cell).collect();
    let ancestors = ChangeSet {
        ancestors: vec![
            (ancestor.clone(), cells.clone()),
            (imported.clone(), cells.clone()),
        ],
        ..ChangeSet::default()
    };
    // Two payments can build on one transaction, and an ancestor can become an attempt.
    subject.apply(&ancestors)?;
    subject.apply(&ancestors)?;
    let payment = subject.save(&payment)?;
    gives("an attempt", &own.hash, &own.inputs)?;
    gives("an ancestor", &ancestor, &cells)?;
    gives(
        "an ancestor that is an attempt with no inputs",
        &imported,
        &cells,
    )?;
    gives("an unknown hash", &hash("unknown").into(), &[])?;
    subject.finds(Query::Attempt(&ancestor), &[])?;

    subject.apply(&ChangeSet {
        removed: vec![payment],
        ..saving([])
    })?;
    gives("a removed attempt", &own.hash, &[])?;
    gives("an ancestor whose attempt is removed", &imported, &cells)
}

pub fn keeps_checkpoints(subject: &Subject) -> Result<()> {
    let save = |checkpoints| {
        subject.apply(&ChangeSet {
            checkpoints,
            ..ChangeSet::default()
        })
    };
    save(vec![
        checkpoint(1, 50),
        checkpoint(2, u64::MAX),
        checkpoint(3, 5),
    ])?;
    // One can go back, after a reorganisation.
    save(vec![checkpoint(1, 0), checkpoint(3, 9)])?;
    let mut found = subject.store().checkpoints(&subject.network)?;
    found.sort_by_key(|it| it.next_block);
    let expected = vec![checkpoint(1, 0), checkpoint(3, 9), checkpoint(2, u64::MAX)];
    same("the checkpoints", &found, &expected)
}

pub fn keeps_deployments(subject: &Subject) -> Result<()> {
    let change = |removed: &[Deployment], saved: &[Deployment]| {
        subject.apply(&ChangeSet {
            removed_deployments: removed.iter().map(|it| it.out_point().clone()).collect(),
            saved_deployments: saved.to_vec(),
            ..ChangeSet::default()
        })?;
        subject.store().deployments(&subject.network)
    };
    // By hash, then by the output's number, whose order is not that of its digits or its bytes.
    let sorted = [(1, 2), (1, 10), (1, 256), (200, 0)].map(|it| deployment(it.0, it.1));
    let shuffled = [3, 1, 2, 0].map(|at| sorted[at].clone());
    same("adding", &change(&[], &shuffled)?[..], &sorted)?;

    let kind = LockKind::Single("sphincs-shake-128f-simple".parse()?);
    let other = Deployment::new(kind, hash("other"), sorted[1].out_point().clone());
    let removed = [sorted[0].clone(), sorted[3].clone(), deployment(9, 9)];
    let found = change(&removed, &[other.clone(), sorted[3].clone()])?;
    let expected = [other, sorted[2].clone(), sorted[3].clone()];
    same("removing and replacing", &found[..], &expected)?;

    // Like the all-in-one lock, it has no set.
    let cell = sorted[3].out_point().clone();
    let delegate = Deployment::new(LockKind::Delegate, hash("delegate"), cell);
    let found = change(&expected, std::slice::from_ref(&delegate))?;
    same("adding the delegate lock", &found[..], &[delegate])
}

pub fn keeps_tokens(subject: &Subject) -> Result<()> {
    let token = |byte, symbol, decimals| {
        let label = Label::new(symbol, decimals).expect("the symbol is sound");
        (H256([byte; 32]), label)
    };
    let change = |saved_tokens| {
        subject.apply(&ChangeSet {
            saved_tokens,
            ..ChangeSet::default()
        })?;
        subject.store().tokens(&subject.network)
    };
    let [first, second] = [token(1, "币", 0), token(200, "wBTC", 38)];
    let found = change(vec![second.clone(), first.clone()])?;
    same("adding", &found, &vec![first.clone(), second])?;
    let renamed = token(200, "USDI", 6);
    let found = change(vec![renamed.clone()])?;
    same("replacing", &found, &vec![first, renamed])
}

pub fn keeps_safe_cells(subject: &Subject) -> Result<()> {
    let cells = [1, 2, 3].map(|byte| deployment(byte, 0).out_point().clone());
    for safe_cells in [&cells[..2], &cells[1..]] {
        subject.apply(&ChangeSet {
            safe_cells: safe_cells.to_vec(),
            ..ChangeSet::default()
        })?;
    }
    let mut found = subject.store().safe_cells(&subject.network)?;
    found.sort_by_key(|it| H256::from(it.tx_hash()));
    same("the safe cells", &found[..], &cells)
}
