//! What is kept for ever about one transaction: whose it is, what it spends, and its memos.

use std::collections::HashSet;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::format::Format;
use ckb_sphincs_core::memo::Memos;
use ckb_sphincs_core::text::{out_point_to_text, parse_out_point};
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint};
use serde::{Deserialize, Serialize};

use super::PaymentId;
use crate::Wallet;
use crate::store::Shelf;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Trace {
    /// Whether it is one payment's own. Two payments to one address can come out as the very same
    /// transaction, and would then both be reported as paid.
    pub claimed: bool,
    /// That payment's id, if it has one.
    pub id: Option<String>,
    /// They show later whether it can still commit, when no node has the transaction itself.
    inputs: Vec<String>,
    /// The outputs that return to the payer.
    pub change: Vec<u32>,
    pub memos: Memos,
}

impl Format for Trace {
    const NAME: &'static str = "ckb-sphincs-trace";
}

fn shelf(wallet: &Wallet) -> Shelf {
    Shelf::large(wallet.network(), "traces")
}

impl Trace {
    pub fn of(tx: &TransactionView) -> Self {
        Self {
            inputs: (tx.input_pts_iter().map(|it| out_point_to_text(&it))).collect(),
            ..Self::default()
        }
    }

    pub fn inputs(&self) -> Result<Vec<OutPoint>> {
        self.inputs.iter().map(|it| parse_out_point(it)).collect()
    }

    pub fn read(wallet: &Wallet, hash: &Byte32) -> Result<Option<Self>> {
        wallet.read_record(&shelf(wallet), &format!("{hash:x}"))
    }

    pub fn write(&self, wallet: &Wallet, hash: &Byte32) -> Result<()> {
        let name = format!("{hash:x}");
        wallet.store.write(&shelf(wallet), &name, &self.to_text())
    }

    pub fn remove(wallet: &Wallet, hash: &Byte32) -> Result<()> {
        wallet.store.remove(&shelf(wallet), &format!("{hash:x}"))
    }
}

/// Keeps the memos of a draft, if it has any.
pub(crate) fn keep_memos(wallet: &Wallet, draft: &Draft) -> Result<()> {
    if draft.memos().is_empty() {
        return Ok(());
    }
    let tx = draft.unsigned();
    let mut trace = Trace::read(wallet, &tx.hash())?.unwrap_or_else(|| Trace::of(tx));
    trace.memos = draft.memos().clone();
    trace.write(wallet, &tx.hash())
}

/// Makes a draft one payment's own.
pub(super) fn claim(wallet: &Wallet, draft: &Draft, id: Option<&PaymentId>) -> Result<()> {
    let tx = draft.unsigned();
    let sources: HashSet<_> = draft.inputs().iter().map(|it| it.output.lock()).collect();
    let outputs = (0..).zip(tx.outputs());
    let trace = Trace {
        claimed: true,
        id: id.map(|id| id.as_str().into()),
        change: (outputs
            .filter(|it| sources.contains(&it.1.lock()))
            .map(|it| it.0))
        .collect(),
        memos: draft.memos().clone(),
        ..Trace::of(tx)
    };
    trace.write(wallet, &tx.hash())
}
