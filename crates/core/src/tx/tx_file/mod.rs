//! The transaction file, which carries a draft between signers who trust neither it nor a node.

mod rules;
mod stored;

use std::collections::HashMap;

use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::{self, Byte32, OutPoint, RawTransaction};
use ckb_types::prelude::*;
use zeroize::Zeroizing;

pub(crate) use self::stored::StoredOwner;
use self::stored::{Stored, StoredFacts, StoredLabel, StoredSignature};
use crate::address::Network;
use crate::asset::Facts;
use crate::cell::Cell;
use crate::draft::Draft;
use crate::format::Format;
use crate::registry::Registry;
use crate::system::data_hash;
use crate::text::{Hex, out_point_to_text, parse_out_point};
use crate::{Result, ensure, error};

/// The most bytes in a file.
pub const MAX_FILE_LEN: u64 = 64 << 20;
/// No block holds a longer transaction.
const MAX_TX_LEN: usize = 597_000;
/// Every form of one key under several releases.
const MAX_OWNERS: usize = 64;

/// A draft with all that is needed to check it.
#[derive(Clone, Debug)]
pub struct TxFile {
    /// The chain that it claims to be for.
    pub network: Network,
    /// The transaction and its signatures.
    pub draft: Draft,
    /// The transactions that made the inputs and the tokens' code. Their hashes prove what those
    /// cells hold, which the single-key lock's message does not cover.
    pub parents: Vec<RawTransaction>,
}

impl TxFile {
    /// The file's text, in the oldest version that can hold it.
    pub fn to_text(&self) -> Result<Zeroizing<String>> {
        let mut owners = Vec::new();
        let mut signatures = Vec::new();
        for (owner, group) in self.draft.groups().iter().enumerate() {
            owners.push(StoredOwner::new(&group.owner)?);
            for (key, signature) in group.signatures.iter().enumerate() {
                signatures.extend(signature.iter().map(|bytes| StoredSignature {
                    owner,
                    key,
                    signature: Hex::new(bytes),
                }));
            }
        }
        let tx = self.draft.unsigned();
        let parents = self.parents.iter();
        let is_sound = crate::cell::is_well_formed(tx);
        ensure!(is_sound, Input, "the transaction is malformed");
        let is_new = !rules::fits_version_1(&self.draft);
        let labels = self.draft.labels().iter();
        let tokens = labels.map(|(hash, label)| (hash.clone(), StoredLabel::new(label)));
        let stored = Stored {
            genesis_hash: self.network.0.clone(),
            tx_hash: tx.hash().into(),
            checksum: checksum(&self.network.0, tx),
            transaction: without_witnesses(tx.data().raw()).data().into(),
            owners,
            parents: parents.map(|tx| Hex::new(tx.as_slice())).collect(),
            facts: is_new.then(|| StoredFacts::new(self.draft.facts())),
            delegated: delegated_count(&self.draft),
            memos: self.draft.memos().clone(),
            tokens: tokens.collect(),
            signatures,
        };
        let text = stored.to_text();
        // Leaves room for signatures, so that a file that was written can be signed and read.
        let room = if stored.signatures.is_empty() { 2 } else { 1 };
        ensure!(
            text.len() as u64 <= MAX_FILE_LEN / room,
            Refused,
            "the transaction file would be too large: send a smaller amount at a time"
        );
        Ok(text)
    }

    /// Checks all that the file alone can show, signatures included. Before it is shown to a
    /// signer, it must pass [`check_locks`](Self::check_locks) too.
    pub fn parse(text: &str) -> Result<Self> {
        let stored = Stored::from_text(text)?;
        let tx = sealed_transaction(&stored)?;
        let parents = stored.parents.iter().map(|bytes| {
            RawTransaction::from_slice(&bytes.0)
                .map_err(|_| error!(File, "was edited: a parent transaction is malformed"))
        });
        let parents = parents.collect::<Result<Vec<_>>>()?;
        let proven = Proven::by(&parents);
        let inputs = tx.input_pts_iter().map(|cell| proven.cell(&cell, "input"));
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        let owners = stored.owners.iter().map(StoredOwner::parse);
        let owners = owners.collect::<Result<Vec<_>>>()?;
        let facts = stored.facts.as_ref().map(|it| proven.facts(it, &tx));
        let mut draft = Draft::new(
            &tx,
            inputs,
            &owners,
            &facts.transpose()?.unwrap_or_default(),
        )?;

        ensure!(
            draft.groups().len() == owners.len(),
            File,
            "was edited: its owners are not those of its inputs"
        );
        ensure!(
            stored.delegated == delegated_count(&draft),
            File,
            "was edited: its delegated inputs are not as many as it says"
        );
        draft.set_memos(stored.memos)?;
        for (type_hash, label) in stored.tokens {
            draft.add_label(type_hash, label.parse()?);
        }
        rules::check(&draft)?;
        if stored.facts.is_none() {
            ensure!(
                rules::has_one_code(&draft),
                File,
                "was edited: its inputs belong to more than one key or multisig"
            );
            ensure!(
                rules::fits_version_1(&draft),
                File,
                "was edited: an output has a type script or data that no input has"
            );
        }
        for entry in stored.signatures {
            let group = draft.groups().get(entry.owner);
            let slot = group.and_then(|group| group.signatures.get(entry.key));
            let is_repeat = slot.is_some_and(Option::is_some);
            ensure!(!is_repeat, File, "was edited: a key has two signatures");
            draft.add_signature(entry.owner, entry.key, entry.signature.0.to_vec())?;
        }
        Ok(Self {
            network: Network(stored.genesis_hash),
            draft,
            parents,
        })
    }

    /// Refuses a file that pays to a lock known to strand funds, or that could pass someone
    /// else's lock off as the signer's.
    pub fn check_locks(&self, registry: &Registry) -> Result<()> {
        for (index, output) in self.draft.unsigned().outputs().into_iter().enumerate() {
            let recognised = registry.recognise(&output.lock());
            recognised.map_err(|cause| cause.about(format!("output {index} is refused")))?;
        }
        rules::check_code(&self.draft, registry).map_err(|it| it.about("the file is refused"))
    }

    /// Adds the signatures of another copy of the same transaction.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        ensure!(
            self.network == other.network
                && self.draft.unsigned().hash() == other.draft.unsigned().hash(),
            Refused,
            "holds another transaction than the first file"
        );
        for (index, group) in other.draft.groups().iter().enumerate() {
            for (slot, signature) in group.signatures.iter().enumerate() {
                if let Some(signature) = signature {
                    self.draft.add_signature(index, slot, signature.clone())?;
                }
            }
        }
        Ok(())
    }
}

fn delegated_count(draft: &Draft) -> Option<usize> {
    Some(draft.delegated().len()).filter(|count| *count > 0)
}

/// The file's transaction, if it matches its hash and checksum and is within the limits.
fn sealed_transaction(stored: &Stored) -> Result<TransactionView> {
    let tx = packed::Transaction::from(stored.transaction.clone()).into_view();
    ensure!(
        H256::from(tx.hash()) == stored.tx_hash,
        File,
        "was edited: the transaction does not match its hash"
    );
    ensure!(
        checksum(&stored.genesis_hash, &tx) == stored.checksum,
        File,
        "was edited: the network and transaction do not match the checksum"
    );
    let has_since = tx.inputs().into_iter().any(|it| u64::from(it.since()) != 0);
    let has_dao_step = has_since || !tx.header_deps().is_empty();
    ensure!(
        tx.witnesses().is_empty() && (stored.facts.is_some() || !has_dao_step),
        File,
        "was edited: it has witnesses, header deps or a time lock, which such a file never has"
    );
    ensure!(
        tx.data().as_slice().len() <= MAX_TX_LEN && stored.owners.len() <= MAX_OWNERS,
        File,
        "is over the limits of {MAX_TX_LEN} transaction bytes and {MAX_OWNERS} owners"
    );
    Ok(tx)
}

/// Parent transactions by their hashes, which are computed here.
struct Proven(HashMap<Byte32, TransactionView>);

impl Proven {
    fn by(parents: &[RawTransaction]) -> Self {
        let parents = parents.iter().cloned().map(without_witnesses);
        Self(parents.map(|parent| (parent.hash(), parent)).collect())
    }

    fn cell(&self, out_point: &OutPoint, role: &str) -> Result<Cell> {
        let parent = self.0.get(&out_point.tx_hash());
        let cell = parent.and_then(|parent| Cell::of(parent, out_point.index().into()));
        cell.ok_or_else(|| {
            let cell = out_point_to_text(out_point);
            error!(
                File,
                "was edited: no parent transaction proves {role} {cell}"
            )
        })
    }

    fn facts(&self, stored: &StoredFacts, tx: &TransactionView) -> Result<Facts> {
        let mut facts = stored.blocks()?;
        let is_few = stored.token_code.len() <= MAX_OWNERS;
        ensure!(is_few, File, "names over {MAX_OWNERS} cells of token code");
        for name in &stored.token_code {
            let code = self.cell(&parse_out_point(name)?, "code cell")?;
            let is_used = tx.cell_deps_iter().any(|dep| dep == code.as_dep());
            ensure!(
                is_used,
                File,
                "was edited: a token's code is not a cell dep"
            );
            facts.add_token_code(&code);
        }
        let is_single = stored.removed_code.len() <= 1;
        ensure!(is_single, File, "was edited: it removes several code cells");
        for name in &stored.removed_code {
            facts.give_up_code(parse_out_point(name)?);
        }
        Ok(facts)
    }
}

fn without_witnesses(raw: RawTransaction) -> TransactionView {
    let tx = packed::Transaction::new_builder().raw(raw);
    tx.build().into_view()
}

fn checksum(genesis_hash: &H256, tx: &TransactionView) -> Hex {
    let covered = [genesis_hash.as_bytes(), tx.hash().as_slice()].concat();
    Hex::new(&data_hash(&covered).0[..8])
}
