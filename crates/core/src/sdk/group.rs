//! One script group, and the signatures that it has so far.
//!
//! They travel in the witness. A `lock` field with no signature is all zeros, and one that lacks
//! some has zeros in their places, so that a transaction has its final size from the start.

use ckb_types::core::TransactionView;

use crate::asset::dao::MAX_CLAIM_WITNESS;
use crate::asset::{Asset, dao};
use crate::cell::Cell;
use crate::lock::all_in_one::Config;
use crate::owner::Owner;
use crate::spend::{with_lock_field, witness_args};
use crate::{Result, ensure};

pub(super) struct Group<'a> {
    owner: &'a Owner,
    expected: &'a [usize],
    pub indices: Vec<usize>,
    /// For each key, its signature if that has been verified.
    signatures: Vec<Option<Vec<u8>>>,
}

impl<'a> Group<'a> {
    pub fn unsigned(owner: &'a Owner, expected: &'a [usize], indices: Vec<usize>) -> Self {
        Self {
            owner,
            expected,
            indices,
            signatures: vec![None; owner.slot_count()],
        }
    }

    pub fn message(&self, tx: &TransactionView, cells: &[Cell]) -> Result<[u8; 32]> {
        self.owner.message(tx, &self.indices, cells)
    }

    /// What stands in the places of signatures in `tx` and is not zeros, with each key's position.
    pub fn claimed(&self, tx: &TransactionView) -> Vec<(usize, Vec<u8>)> {
        let witness = tx.witnesses().get(self.indices[0]);
        let field = witness.and_then(|it| witness_args(&it)?.lock().to_opt());
        let field = field.map(|it| it.raw_data()).unwrap_or_default();
        let signatures = match self.owner {
            Owner::Single(key) => vec![field.strip_prefix(key.as_bytes())],
            _ => Config::from_lock_field(&field).map_or(Vec::new(), |(_, found)| found),
        };
        let signatures = signatures.into_iter().enumerate();
        signatures
            .filter_map(|(slot, signature)| Some((slot, signature?.to_vec())))
            .filter(|(_, signature)| signature.iter().any(|byte| *byte != 0))
            .collect()
    }

    /// Keeps a signature by the key at `slot`, if it is valid.
    pub fn add(&mut self, slot: usize, message: &[u8; 32], signature: Vec<u8>) -> Result<()> {
        let key = self.owner.keys().get(slot);
        ensure!(
            key.is_some_and(|key| key.verify(message, &signature).is_ok()),
            Verification,
            "the signature of key {} is not one of this transaction",
            slot + 1
        );
        self.signatures[slot] = Some(signature);
        Ok(())
    }

    /// The positions of keys whose signatures would complete the group.
    pub fn awaited(&self) -> Vec<usize> {
        let (required, threshold) = match self.owner {
            Owner::AllInOne(config) => (config.required(), config.threshold()),
            _ => (1, 1),
        };
        let optional = self.signatures[required..].iter().flatten().count();
        let is_unsigned = |slot: &usize| self.signatures[*slot].is_none();
        let others = self.expected.iter().copied();
        let others = others.filter(|slot| *slot >= required && is_unsigned(slot));
        let others = others.take((threshold - required).saturating_sub(optional));
        (0..required).filter(is_unsigned).chain(others).collect()
    }

    pub fn lock_field(&self) -> Result<Vec<u8>> {
        let mut filled = self.signatures.clone();
        for slot in self.awaited() {
            filled[slot] = Some(vec![0; self.owner.signature_len(slot)]);
        }
        let filled = filled.iter().map(Option::as_deref).collect();
        let mut field = self.owner.lock_field(filled)?;
        if self.signatures.iter().all(Option::is_none) {
            field.fill(0);
        }
        Ok(field)
    }

    /// `tx` with this group's `lock` field.
    pub fn write(&self, tx: &TransactionView, cells: &[Cell]) -> Result<TransactionView> {
        let tx = with_lock_field(tx, &self.indices, self.lock_field()?)?;
        let first = self.indices[0];
        let len = tx.witnesses().get(first).map_or(0, |witness| witness.len());
        let asset = dao::asset_of(&cells[first]);
        ensure!(
            len <= MAX_CLAIM_WITNESS || !matches!(asset, Some(Asset::Withdrawal { .. })),
            Refused,
            "input {first} claims from the DAO, which reads a witness of at most \
             {MAX_CLAIM_WITNESS} bytes, and this one has {len}: put a plain cell of the same \
             address before it"
        );
        Ok(tx)
    }
}
