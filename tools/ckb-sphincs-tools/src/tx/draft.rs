//! A transaction on its way to being signed.

use std::collections::HashSet;

use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;

use super::{Cell, Ckb, Owner, min_capacity, total, witness_with_lock};
use crate::Result;
use crate::error::{ensure, error};
use crate::keyfile::SecpKey;
use crate::sphincs::{PublicKey, SecretKey};
use crate::text::out_point_to_text;

/// A transaction with the cells that it spends and the signatures that it has so far.
///
/// A draft always balances, and keeps every type script and all data of its inputs.
#[derive(Clone, Debug)]
pub struct Draft {
    /// With a placeholder of full length for each group.
    tx: TransactionView,
    inputs: Vec<Cell>,
    groups: Vec<Group>,
    fee: u64,
}

/// The inputs under one lock script.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub owner: Owner,
    /// One entry for each of the owner's keys.
    pub signatures: Vec<Option<Vec<u8>>>,
    indices: Vec<usize>,
}

impl Draft {
    /// `inputs` are the cells that `tx` spends, in order. The witnesses of `tx` are dropped.
    pub(crate) fn new(tx: &TransactionView, inputs: Vec<Cell>, owners: &[Owner]) -> Result<Self> {
        let fee = check_conservation(tx, &inputs)?;
        let mut groups: Vec<Group> = Vec::new();
        for (index, cell) in inputs.iter().enumerate() {
            let lock = cell.output.lock();
            let same_lock = |group: &&mut Group| inputs[group.indices[0]].output.lock() == lock;
            if let Some(group) = groups.iter_mut().find(same_lock) {
                group.indices.push(index);
                continue;
            }
            let args = lock.args().raw_data();
            let owner = owners.iter().find(|owner| owner.args() == args);
            let owner = owner.ok_or_else(|| {
                let cell = out_point_to_text(&cell.out_point);
                error!(Refused, "cell {cell} does not belong to the keys given")
            })?;
            groups.push(Group {
                owner: owner.clone(),
                signatures: vec![None; owner.keys().len().max(1)],
                indices: vec![index],
            });
        }
        let placeholder = |group: &Group| Ok(vec![0; group.owner.max_lock_field_len()]);
        Ok(Self {
            tx: with_lock_fields(tx, &groups, placeholder)?,
            inputs,
            groups,
            fee,
        })
    }

    /// The transaction with placeholders for witnesses. Its hash is final.
    pub fn unsigned(&self) -> &TransactionView {
        &self.tx
    }

    /// The cells that it spends.
    pub fn inputs(&self) -> &[Cell] {
        &self.inputs
    }

    /// Its fee in shannons.
    pub fn fee(&self) -> u64 {
        self.fee
    }

    /// Its size in a block once it is signed. For k-of-n over sets with signatures of different
    /// lengths, this is the most that it can be.
    pub fn size(&self) -> usize {
        self.tx.data().serialized_size_in_block()
    }

    /// Signs every group that `key` has a part in, over a message computed here.
    pub fn sign(&mut self, key: &SecretKey) -> Result<()> {
        for (group, slot) in self.slots_of(key.public_key())? {
            let signature = key.sign(&self.message(group)?)?;
            self.add_signature(group, slot, signature)?;
        }
        Ok(())
    }

    /// Signs the inputs under the default lock of `key`.
    pub fn sign_secp(&mut self, key: &SecpKey) -> Result<()> {
        let owner = Owner::Secp(key.lock_arg());
        let group = self.groups.iter().position(|group| group.owner == owner);
        let group = group.ok_or_else(|| error!(Input, "this key owns none of the inputs"))?;
        self.groups[group].signatures[0] = Some(key.sign(self.message(group)?));
        Ok(())
    }

    /// The signed transaction. Fails, saying what is missing, if there are too few signatures.
    pub fn finish(&self) -> Result<TransactionView> {
        with_lock_fields(&self.tx, &self.groups, |group| {
            let signatures = group.signatures.iter().map(Option::as_deref);
            group.owner.lock_field(signatures.collect())
        })
    }

    pub(crate) fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// Each group and position in it where `key` may sign.
    pub(crate) fn slots_of(&self, key: &PublicKey) -> Result<Vec<(usize, usize)>> {
        let mut slots = Vec::new();
        for (index, group) in self.groups.iter().enumerate() {
            let keys = group.owner.keys().iter().enumerate();
            slots.extend(keys.filter(|(_, k)| *k == key).map(|(at, _)| (index, at)));
        }
        let is_signer = !slots.is_empty();
        ensure!(is_signer, Input, "this key is not one of the signers");
        Ok(slots)
    }

    /// Keeps a signature only if it verifies.
    pub(crate) fn add_signature(
        &mut self,
        group: usize,
        slot: usize,
        bytes: Vec<u8>,
    ) -> Result<()> {
        let key = self
            .groups
            .get(group)
            .and_then(|g| g.owner.keys().get(slot));
        let key = key.ok_or_else(|| error!(Input, "a signature belongs to none of the keys"))?;
        ensure!(
            key.verify(&self.message(group)?, &bytes).is_ok(),
            Verification,
            "the signature of key {} is not valid for this transaction",
            slot + 1
        );
        self.groups[group].signatures[slot] = Some(bytes);
        Ok(())
    }

    fn message(&self, group: usize) -> Result<[u8; 32]> {
        let Group { owner, indices, .. } = &self.groups[group];
        owner.message(&self.tx, indices, &self.inputs)
    }
}

/// Gives each group's first input a witness. Inputs after the last of those need none.
fn with_lock_fields(
    tx: &TransactionView,
    groups: &[Group],
    lock_field: impl Fn(&Group) -> Result<Vec<u8>>,
) -> Result<TransactionView> {
    let mut witnesses = Vec::new();
    for group in groups {
        witnesses.resize(group.indices[0], Bytes::new());
        witnesses.push(witness_with_lock(lock_field(group)?));
    }
    let witnesses = witnesses.into_iter().map(Into::into).collect();
    Ok(tx.as_advanced_builder().set_witnesses(witnesses).build())
}

/// Returns the fee, having checked that nothing else is lost.
fn check_conservation(tx: &TransactionView, inputs: &[Cell]) -> Result<u64> {
    let distinct: HashSet<_> = tx.input_pts_iter().collect();
    ensure!(
        !inputs.is_empty() && distinct.len() == inputs.len(),
        Refused,
        "the transaction has no inputs, or spends a cell twice"
    );
    let has_data = tx.outputs().len() == tx.outputs_data().len();
    ensure!(has_data, Refused, "outputs and their data differ in number");
    let outputs = (0..).map_while(|index| Cell::of(tx, index));
    let mut outputs: Vec<Cell> = outputs.collect();
    for cell in &outputs {
        let minimum = min_capacity(&cell.output, &cell.data);
        ensure!(
            cell.capacity() >= minimum,
            Funds,
            "a cell under that lock must hold at least {}, and {} is less",
            Ckb(minimum),
            Ckb(cell.capacity())
        );
    }
    let fee = total(inputs).checked_sub(total(&outputs));
    for cell in inputs.iter().filter(|cell| !cell.is_plain()) {
        let carries =
            |out: &Cell| out.output.type_() == cell.output.type_() && out.data == cell.data;
        let carrier = outputs.iter().position(carries).ok_or_else(|| {
            let cell = out_point_to_text(&cell.out_point);
            error!(
                Refused,
                "the type script or data of cell {cell} would be destroyed"
            )
        })?;
        outputs.swap_remove(carrier);
    }
    fee.ok_or_else(|| error!(Funds, "the outputs hold more than the inputs"))
}
