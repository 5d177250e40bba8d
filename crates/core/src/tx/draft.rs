//! A transaction on its way to being signed.

use std::collections::{BTreeMap, HashMap, HashSet};

use ckb_types::H256;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{self, Script, WitnessArgs};
use ckb_types::prelude::*;

use crate::asset::dao::{MAX_CLAIM_WITNESS, Needs};
use crate::asset::token::{Label, Source};
use crate::asset::top_up::{self, TopUp};
use crate::asset::{Facts, check_conservation, spore};
use crate::cell::Cell;
use crate::delegated;
use crate::memo::{self, Memos};
use crate::owner::Owner;
use crate::signer::{Identity, Signer};
use crate::text::out_point_to_text;
use crate::{Cause, Error, ErrorKind, Result, ensure, error};

/// A transaction with the cells that it spends and the signatures that it has so far.
///
/// A draft always balances, and keeps what the [asset](crate::asset) of each input asks it to.
#[derive(Clone, Debug)]
pub struct Draft {
    /// With a placeholder of full length for each group.
    tx: TransactionView,
    inputs: Vec<Cell>,
    facts: Facts,
    groups: Vec<Group>,
    delegated: Vec<delegated::Input>,
    /// The locks of those that the caller has not said it means to spend.
    unmeant: HashSet<Script>,
    /// The vaults among them whose heir and delay the caller has not given.
    unconfirmed: HashSet<Script>,
    top_ups: Vec<TopUp>,
    fee: u64,
    memos: Memos,
    labels: BTreeMap<H256, Label>,
}

/// The inputs under one lock script.
#[derive(Clone, Debug)]
pub struct Group {
    /// Who can sign for them.
    pub owner: Owner,
    /// One entry for each of the owner's keys.
    pub signatures: Vec<Option<Vec<u8>>>,
    /// Their positions in the transaction.
    pub indices: Vec<usize>,
}

impl Draft {
    /// `inputs` are the cells that `tx` spends, in order. The witnesses of `tx` are dropped.
    ///
    /// An input may be [delegated] to one of `owners`. It is then signed for only once it is
    /// [allowed](Self::allow_delegated).
    pub fn new(
        tx: &TransactionView,
        inputs: Vec<Cell>,
        owners: &[Owner],
        facts: &Facts,
    ) -> Result<Self> {
        let facts = facts.about(&inputs);
        let top_ups = top_up::find(tx, &inputs);
        let delegated = delegated::find(&inputs);
        let fee = check_conservation(tx, &inputs, owners, &facts)?;
        let unsigned = top_ups.iter().map(|it| it.input);
        let unsigned = unsigned.chain(delegated.iter().map(|it| it.index));
        let groups = groups_of(&inputs, owners, &unsigned.collect())?;
        for input in &delegated {
            // An asset account that is topped up needs no signature, and so opens for anyone.
            ensure!(
                groups.iter().any(|it| it.indices[0] == input.opener),
                Refused,
                "cell {} does not belong to the keys given",
                out_point_to_text(&inputs[input.index].out_point)
            );
        }
        delegated::check_owner_cells(tx, &inputs, &delegated)?;
        let lock = |it: &delegated::Input| inputs[it.index].output.lock();
        let named = delegated.iter();
        let named = named.filter(|it| !delegated::is_own_funds(&it.args));
        let vaults = delegated.iter();
        let vaults = vaults.filter(|it| delegated::has_other_heir(&it.args));
        let mut draft = Self {
            fee,
            groups,
            unmeant: named.map(lock).collect(),
            unconfirmed: vaults.map(lock).collect(),
            delegated,
            top_ups,
            tx: tx.clone(),
            memos: Memos::new(),
            labels: BTreeMap::new(),
            inputs,
            facts,
        };
        let placeholder = |group: &Group| Ok(group.owner.blank_lock_field());
        draft.tx = draft.with_lock_fields(placeholder)?;
        Ok(draft)
    }

    /// The transaction with placeholders for witnesses. Its hash is final.
    pub fn unsigned(&self) -> &TransactionView {
        &self.tx
    }

    /// The cells that it spends.
    pub fn inputs(&self) -> &[Cell] {
        &self.inputs
    }

    /// The payer's among those, which are all but the asset accounts that it tops up.
    pub fn own_inputs(&self) -> impl Iterator<Item = &Cell> {
        let indices = self.groups.iter().flat_map(|group| &group.indices);
        let indices = indices.chain(self.delegated.iter().map(|it| &it.index));
        indices.map(|at| &self.inputs[*at])
    }

    /// The inputs that need no signature of their own, as a cell of a signer opens them.
    pub fn delegated(&self) -> &[delegated::Input] {
        &self.delegated
    }

    /// Says which delegate addresses the caller means to spend from. A time-locked payment needs
    /// no such word, as it is among its payee's [own funds](delegated::is_own_funds).
    pub fn allow_delegated(&mut self, is_meant: impl Fn(&Script) -> bool) {
        self.unmeant.retain(|lock| !is_meant(lock));
    }

    /// Says that the caller has given the heir and the delay of this vault, so that funds may
    /// return to it.
    pub fn confirm_vault(&mut self, lock: &Script) {
        self.unconfirmed.remove(lock);
    }

    /// Whether `lock` is a vault among its inputs that is not [confirmed](Self::confirm_vault).
    pub fn is_unconfirmed(&self, lock: &Script) -> bool {
        self.unconfirmed.contains(lock)
    }

    /// Refuses a delegated input that is not allowed, and an output to a vault that is not
    /// confirmed. Anyone can plant a vault with themselves as heir, and pass it off as the signer's.
    pub fn check_meant(&self) -> Result<()> {
        let is_unmeant = |cell: &&Cell| self.unmeant.contains(&cell.output.lock());
        let mut outputs = self.tx.outputs().into_iter();
        let cause = match self.inputs.iter().filter(is_unmeant).count() {
            0 if outputs.any(|it| self.is_unconfirmed(&it.lock())) => Cause::UnconfirmedVault,
            0 => return Ok(()),
            count => Cause::DelegatedNotMeant(count),
        };
        Err(Error::caused_by(ErrorKind::Refused, cause))
    }

    /// The payees' asset accounts that it adds to. Nobody signs for those.
    pub fn top_ups(&self) -> &[TopUp] {
        &self.top_ups
    }

    /// What its tokens and DAO steps rest on.
    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    /// The cells whose content its balance depends on: the inputs, and the code of their tokens.
    pub fn relied_on(&self) -> impl Iterator<Item = &Cell> {
        self.inputs.iter().chain(self.facts.token_code())
    }

    /// The inputs that are signed for, by lock script and in the order of their first cells.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// Its fee in shannons.
    pub fn fee(&self) -> u64 {
        self.fee
    }

    /// The notes on its outputs.
    pub fn memos(&self) -> &Memos {
        &self.memos
    }

    /// Replaces those notes.
    pub fn set_memos(&mut self, memos: Memos) -> Result<()> {
        for (index, text) in &memos {
            let has_output = (*index as usize) < self.tx.outputs().len();
            ensure!(has_output, Input, "a memo belongs to none of the outputs");
            memo::check(text)?;
        }
        self.memos = memos;
        Ok(())
    }

    /// What its builder calls its tokens, by their type hashes. No signature covers that.
    pub fn labels(&self) -> &BTreeMap<H256, Label> {
        &self.labels
    }

    /// Notes what a token is called, for signers who have no node.
    pub fn add_label(&mut self, type_hash: H256, label: Label) {
        self.labels.insert(type_hash, label.by(Source::File));
    }

    /// Its size in a block once it is signed. For k-of-n over sets with signatures of different
    /// lengths, this is the most that it can be.
    pub fn size(&self) -> usize {
        self.tx.data().serialized_size_in_block()
    }

    /// Each group and position in it where a key may sign. Fails if there is none.
    pub fn slots_of(&self, signer: &Identity) -> Result<Vec<(usize, usize)>> {
        let mut slots = Vec::new();
        for (index, group) in self.groups.iter().enumerate() {
            let own = group.owner.slots_of(signer).into_iter();
            slots.extend(own.map(|slot| (index, slot)));
        }
        match signer {
            _ if !slots.is_empty() => Ok(slots),
            Identity::Secp(_) => Err(error!(Input, "this key owns none of the inputs")),
            Identity::Sphincs(_) => Err(error!(Input, "this key is not one of the signers")),
        }
    }

    /// Signs every group that `signer` has a part in, over a message computed here.
    pub fn sign(&mut self, signer: &dyn Signer) -> Result<()> {
        self.check_meant()?;
        let identity = signer.identity();
        for (group, slot) in self.slots_of(&identity)? {
            let signature = signer.sign_message(&self.message(group)?)?;
            match identity {
                Identity::Sphincs(_) => self.add_signature(group, slot, signature)?,
                Identity::Secp(_) => self.groups[group].signatures[slot] = Some(signature),
            }
        }
        Ok(())
    }

    /// Keeps a SPHINCS+ signature only if it verifies.
    pub fn add_signature(&mut self, group: usize, slot: usize, bytes: Vec<u8>) -> Result<()> {
        let key = self.groups.get(group);
        let key = key.and_then(|group| group.owner.keys().get(slot));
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

    /// The signed transaction. Fails, saying what is missing, if there are too few signatures.
    pub fn finish(&self) -> Result<TransactionView> {
        self.with_lock_fields(|group| {
            let signatures = group.signatures.iter().map(Option::as_deref);
            group.owner.lock_field(signatures.collect())
        })
    }

    fn message(&self, group: usize) -> Result<[u8; 32]> {
        let Group { owner, indices, .. } = &self.groups[group];
        owner.message(&self.tx, indices, &self.inputs)
    }

    /// Each group's first input gets a witness, and so does each claim from the DAO. Inputs after
    /// the last of those need none, unless a Spore's witness comes after them.
    fn with_lock_fields(
        &self,
        lock_field: impl Fn(&Group) -> Result<Vec<u8>>,
    ) -> Result<TransactionView> {
        let mut needed: HashMap<usize, WitnessArgs> = HashMap::new();
        for group in &self.groups {
            let witness = WitnessArgs::new_builder().lock(Some(Bytes::from(lock_field(group)?)));
            needed.insert(group.indices[0], witness.build());
        }
        for claim in Needs::of(&self.inputs, &self.facts)?.claims {
            let witness = needed.entry(claim.input).or_default();
            let header = Bytes::copy_from_slice(&claim.header.to_le_bytes());
            *witness = witness
                .clone()
                .as_builder()
                .input_type(Some(header))
                .build();
            ensure!(
                witness.total_size() <= MAX_CLAIM_WITNESS,
                Refused,
                "the DAO cannot read a witness with this signature: a plain cell under the same \
                 lock must be spent before the claim"
            );
        }
        let cobuild = spore::witness(&self.inputs, &Vec::from_iter(self.tx.outputs()));
        let count = match cobuild {
            Some(_) => self.inputs.len(),
            None => needed.keys().max().map_or(0, |last| last + 1),
        };
        let witness = |at| needed.get(&at).map(|it| it.as_bytes()).unwrap_or_default();
        let witnesses = (0..count).map(witness).chain(cobuild);
        let witnesses = witnesses.map(packed::Bytes::from).collect();
        let tx = self.tx.as_advanced_builder().set_witnesses(witnesses);
        Ok(tx.build())
    }
}

fn groups_of(inputs: &[Cell], owners: &[Owner], unsigned: &HashSet<usize>) -> Result<Vec<Group>> {
    let mut groups = Vec::<Group>::new();
    let mut by_lock = HashMap::<_, usize>::new();
    for (index, cell) in inputs.iter().enumerate() {
        if unsigned.contains(&index) {
            continue;
        }
        let lock = cell.output.lock();
        if let Some(group) = by_lock.get(&lock) {
            groups[*group].indices.push(index);
            continue;
        }
        let owner = owners.iter().find(|owner| owner.owns(&lock));
        let owner = owner.ok_or_else(|| {
            let cell = out_point_to_text(&cell.out_point);
            error!(Refused, "cell {cell} does not belong to the keys given")
        })?;
        by_lock.insert(lock, groups.len());
        groups.push(Group {
            owner: owner.clone(),
            signatures: vec![None; owner.slot_count()],
            indices: vec![index],
        });
    }
    Ok(groups)
}
