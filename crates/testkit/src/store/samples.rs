//! Made-up records. Those from different seeds have nothing in common.

use std::fmt::Display;

use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::memo::Memos;
use ckb_sphincs_core::system::{data_hash, secp_lock};
use ckb_sphincs_wallet::store::{Attempt, AttemptState, ChangeSet, Checkpoint, Record, Stage};
use ckb_types::H256;
use ckb_types::packed::OutPoint;

/// A hash.
pub fn hash(seed: impl Display) -> H256 {
    data_hash(seed.to_string().as_bytes())
}

/// The first output of a transaction.
pub fn cell(seed: impl Display) -> OutPoint {
    OutPoint::new(hash(format!("cell {seed}")).into(), 0)
}

/// A sent attempt with two inputs, its bytes and a memo.
pub fn attempt(seed: impl Display) -> Attempt {
    Attempt {
        hash: hash(format!("attempt {seed}")).into(),
        inputs: vec![cell(&seed), cell(format!("beside {seed}"))],
        transaction: Some(format!("transaction {seed}").into()),
        file: None,
        memos: Memos::from([(0, format!("memo {seed}"))]),
        state: AttemptState::Sent,
        is_cancellation: false,
    }
}

/// A new, watched payment with one key and one attempt. Its id is the seed.
pub fn record(seed: impl Display) -> Record {
    let uid = hash(format!("uid {seed}")).0;
    Record {
        uid: std::array::from_fn(|at| uid[at]),
        revision: 0,
        id: Some(seed.to_string()),
        payer: hash(format!("payer {seed}")).0.to_vec(),
        terms: Some(hash(format!("terms {seed}"))),
        keys: vec![hash(format!("key {seed}"))],
        anchor: cell(&seed),
        attempts: vec![attempt(&seed)],
        stage: Stage::Open,
        is_watched: true,
        is_sealed: true,
    }
}

/// The checkpoint of an address.
pub fn checkpoint(seed: u8, next_block: u64) -> Checkpoint {
    let lock = secp_lock([seed; 20]);
    Checkpoint { lock, next_block }
}

/// An all-in-one lock in this output of the transaction whose hash is 32 times `byte`.
pub fn deployment(byte: u8, output: u32) -> Deployment {
    let out_point = OutPoint::new([byte; 32].into(), output);
    Deployment::new(LockKind::AllInOne, hash(byte), out_point)
}

/// The change that saves these payments.
pub fn saving<'a>(records: impl IntoIterator<Item = &'a Record>) -> ChangeSet {
    ChangeSet {
        saved: records.into_iter().cloned().collect(),
        ..ChangeSet::default()
    }
}

/// A payment as a store has it once it is saved.
pub fn saved(record: &Record) -> Record {
    Record {
        revision: record.revision + 1,
        ..record.clone()
    }
}
