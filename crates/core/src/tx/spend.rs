//! Signing one script group of a transaction that other code has built.
//!
//! Call [`with_placeholder`] for each group, balance the fee, and then [`sign`] in any order.

use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{self, WitnessArgs};
use ckb_types::prelude::*;

use crate::cell::Cell;
use crate::check::{Checker, Evidence, Intent};
use crate::owner::Owner;
use crate::signer::Signer;
use crate::{Result, ensure, error};

/// Gives the first of the inputs at `indices` a `lock` field of the length that it has once
/// `signers` have signed.
pub fn with_placeholder(
    tx: &TransactionView,
    indices: &[usize],
    owner: &Owner,
    signers: &[&dyn Signer],
) -> Result<TransactionView> {
    with_lock_field(tx, indices, placeholder(owner, signers)?)
}

/// That field. Fails unless `signers` are keys of `owner`, and enough of them.
pub fn placeholder(owner: &Owner, signers: &[&dyn Signer]) -> Result<Vec<u8>> {
    lock_field(owner, signers, |_, len| Ok(vec![0; len]))
}

/// Signs the inputs at `indices` for the checker's owner, if `tx` passes its checks.
pub fn sign(
    tx: &TransactionView,
    indices: &[usize],
    checker: &Checker,
    signers: &[&dyn Signer],
    evidence: &Evidence,
    intent: &Intent,
) -> Result<TransactionView> {
    let owner = checker.owner();
    let tx = with_placeholder(tx, indices, owner, signers)?;
    checker.check(&tx, evidence, intent)?;
    let message = owner.message(&tx, indices, evidence.cells())?;
    let field = lock_field(owner, signers, |signer, _| signer.sign_message(&message))?;
    with_lock_field(&tx, indices, field)
}

/// Sets the `lock` field of a group's first witness, and keeps its other fields.
///
/// Every input gets a witness, if only an empty one. A group's message covers those of its
/// witnesses that exist, so one that appeared later would break its signature.
pub fn with_lock_field(
    tx: &TransactionView,
    indices: &[usize],
    field: Vec<u8>,
) -> Result<TransactionView> {
    let count = tx.inputs().len();
    let first = indices.first().filter(|first| **first < count);
    let index = *first.ok_or_else(|| error!(Input, "the script group has no inputs"))?;
    let mut witnesses: Vec<packed::Bytes> = tx.witnesses().into_iter().collect();
    witnesses.resize(witnesses.len().max(count), packed::Bytes::default());
    let witness = witness_args(&witnesses[index]);
    let witness = witness.ok_or_else(|| error!(Input, "witness {index} is not a WitnessArgs"))?;
    let witness = witness.as_builder().lock(Some(Bytes::from(field))).build();
    witnesses[index] = witness.as_bytes().into();
    Ok(tx.as_advanced_builder().set_witnesses(witnesses).build())
}

/// Whether an input outside the group is signed while some inputs have no witness yet. Only then
/// is [`check_padding`] needed.
pub fn padding_needs_check(tx: &TransactionView, indices: &[usize]) -> bool {
    tx.witnesses().len() < tx.inputs().len() && signed_others(tx, indices).next().is_some()
}

/// Refuses to add a witness that another lock's signature should have covered.
pub fn check_padding(tx: &TransactionView, indices: &[usize], cells: &[Cell]) -> Result<()> {
    let bare = cells.get(tx.witnesses().len()..).unwrap_or_default();
    for index in signed_others(tx, indices) {
        let lock = cells.get(index).map(|cell| cell.output.lock());
        ensure!(
            bare.iter().all(|cell| Some(cell.output.lock()) != lock),
            Input,
            "input {index} was signed before every input had a witness, and adding them would \
             break its signature: fill in all placeholders before the first signature"
        );
    }
    Ok(())
}

fn signed_others(tx: &TransactionView, indices: &[usize]) -> impl Iterator<Item = usize> {
    let is_signed = |witness: &packed::Bytes| {
        let field = witness_args(witness).and_then(|args| args.lock().to_opt());
        field.is_some_and(|field| field.raw_data().iter().any(|byte| *byte != 0))
    };
    let witnesses = tx.witnesses().into_iter().enumerate();
    let others = witnesses.filter(move |(at, witness)| !indices.contains(at) && is_signed(witness));
    others.map(|(at, _)| at)
}

/// Reads a witness. An empty one counts as a `WitnessArgs` with no fields.
pub fn witness_args(witness: &packed::Bytes) -> Option<WitnessArgs> {
    match &witness.raw_data()[..] {
        [] => Some(WitnessArgs::default()),
        bytes => WitnessArgs::from_slice(bytes).ok(),
    }
}

/// `sign` is given a signer and the length of its signatures.
fn lock_field(
    owner: &Owner,
    signers: &[&dyn Signer],
    sign: impl Fn(&dyn Signer, usize) -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    let mut signatures = vec![None; owner.slot_count()];
    for signer in signers {
        let slots = owner.slots_of(&signer.identity());
        ensure!(!slots.is_empty(), Input, "a key is not one of the signers");
        for slot in slots {
            signatures[slot] = Some(sign(*signer, owner.signature_len(slot))?);
        }
    }
    owner.lock_field(signatures.iter().map(Option::as_deref).collect())
}
