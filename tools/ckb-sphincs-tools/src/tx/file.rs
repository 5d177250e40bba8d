//! The transaction file, which carries a draft between signers who trust neither it nor a node.

use std::collections::{HashMap, HashSet};

use ckb_jsonrpc_types as json;
use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::{self, CellOutput, RawTransaction};
use ckb_types::prelude::*;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::{Cell, Draft, Network, Owner};
use crate::Result;
use crate::error::{ensure, error};
use crate::files::Format;
use crate::lock::all_in_one::Config;
use crate::text::{Hex, key_to_text, out_point_to_text, parse_public_key};

pub const MAX_FILE_LEN: u64 = 64 << 20;
/// No block holds a longer transaction.
const MAX_TX_LEN: usize = 597_000;
/// One owner, or both header forms of one key.
const MAX_OWNERS: usize = 2;

pub struct TxFile {
    pub network: Network,
    pub draft: Draft,
    /// The transactions that made the inputs. Their hashes prove what the inputs hold, which the
    /// single-key lock's message does not cover.
    pub parents: Vec<RawTransaction>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    genesis_hash: H256,
    tx_hash: H256,
    checksum: Hex,
    transaction: json::Transaction,
    owners: Vec<StoredOwner>,
    parents: Vec<Hex>,
    signatures: Vec<StoredSignature>,
}

impl Format for Stored {
    const NAME: &'static str = "ckb-sphincs-transaction";
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "lock", rename_all = "kebab-case")]
enum StoredOwner {
    Single { key: String },
    AllInOne(StoredConfig),
}

/// A [`Config`] as files hold it.
#[derive(Serialize, Deserialize)]
pub struct StoredConfig {
    required: usize,
    threshold: usize,
    keys: Vec<String>,
}

impl StoredConfig {
    pub fn new(config: &Config) -> Self {
        Self {
            required: config.required(),
            threshold: config.threshold(),
            keys: config.keys().iter().map(key_to_text).collect(),
        }
    }

    pub fn parse(&self) -> Result<Config> {
        let keys = self.keys.iter().map(|key| parse_public_key(key));
        let keys = keys.collect::<Result<_>>()?;
        Ok(Config::new(self.required, self.threshold, keys)?)
    }
}

#[derive(Serialize, Deserialize)]
struct StoredSignature {
    owner: usize,
    key: usize,
    signature: Hex,
}

impl TxFile {
    pub fn to_text(&self) -> Result<Zeroizing<String>> {
        let (mut owners, mut signatures) = (Vec::new(), Vec::new());
        for (owner, group) in self.draft.groups().iter().enumerate() {
            owners.push(match &group.owner {
                Owner::Secp(_) => return Err(error!(Input, "a file holds no secp256k1 inputs")),
                Owner::Single(key) => StoredOwner::Single {
                    key: key_to_text(key),
                },
                Owner::AllInOne(config) => StoredOwner::AllInOne(StoredConfig::new(config)),
            });
            for (key, signature) in group.signatures.iter().enumerate() {
                signatures.extend(signature.iter().map(|bytes| StoredSignature {
                    owner,
                    key,
                    signature: Hex::new(bytes),
                }));
            }
        }
        let tx = self.draft.unsigned();
        let stored = Stored {
            genesis_hash: self.network.0.clone(),
            tx_hash: tx.hash().into(),
            checksum: checksum(&self.network.0, tx),
            transaction: without_witnesses(tx.data().raw()).data().into(),
            owners,
            parents: self
                .parents
                .iter()
                .map(|tx| Hex::new(tx.as_slice()))
                .collect(),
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

    /// Checks everything that can be checked without a node, signatures included.
    pub fn parse(text: &str) -> Result<Self> {
        let stored = Stored::from_text(text)?;
        let tx = packed::Transaction::from(stored.transaction).into_view();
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
        let has_since = tx.inputs().into_iter().any(|i| u64::from(i.since()) != 0);
        ensure!(
            tx.witnesses().is_empty() && tx.header_deps().is_empty() && !has_since,
            File,
            "was edited: it has witnesses, header deps or a time lock, which `tx build` never writes"
        );
        ensure!(
            tx.data().as_slice().len() <= MAX_TX_LEN && stored.owners.len() <= MAX_OWNERS,
            File,
            "is over the limits of {MAX_TX_LEN} transaction bytes and {MAX_OWNERS} owners"
        );

        let parents = stored.parents.iter().map(|bytes| {
            RawTransaction::from_slice(&bytes.0)
                .map_err(|_| error!(File, "was edited: a parent transaction is malformed"))
        });
        let parents = parents.collect::<Result<Vec<_>>>()?;
        let owners = stored.owners.iter().map(|owner| match owner {
            StoredOwner::Single { key } => parse_public_key(key).map(Owner::Single),
            StoredOwner::AllInOne(config) => config.parse().map(Owner::AllInOne),
        });
        let owners = owners.collect::<Result<Vec<_>>>()?;
        let inputs = proven_inputs(&tx, &parents)?;
        let locks: HashSet<_> = inputs.iter().map(|c| c.output.lock()).collect();
        let one_each = locks.len() == owners.len();
        ensure!(
            one_each,
            File,
            "was edited: its owners are not those of its inputs"
        );

        let mut draft = Draft::new(&tx, inputs, &owners)?;
        // Otherwise a thief could add a small cell, and have the rest shown as its "change".
        ensure!(
            has_one_holder(&draft),
            File,
            "was edited: its inputs belong to more than one key or multisig"
        );
        // A type script on the change could freeze it. Those of the inputs are all carried over.
        let outputs = (0..).map_while(|index| Cell::of(&tx, index));
        ensure!(
            outputs.filter(|cell| !cell.is_plain()).count()
                == draft
                    .inputs()
                    .iter()
                    .filter(|cell| !cell.is_plain())
                    .count(),
            File,
            "was edited: an output has a type script or data that no input has"
        );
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

/// Whether the same keys, under the same rules and code, control every input.
fn has_one_holder(draft: &Draft) -> bool {
    let code_of = |cell: &Cell| {
        (
            cell.output.lock().code_hash(),
            cell.output.lock().hash_type(),
        )
    };
    let (inputs, groups) = (draft.inputs(), draft.groups());
    let forms = match groups[0].owner.keys() {
        [key] => Owner::forms_of(key),
        _ => vec![groups[0].owner.clone()],
    };
    inputs
        .iter()
        .all(|cell| code_of(cell) == code_of(&inputs[0]))
        && groups.iter().all(|group| forms.contains(&group.owner))
}

fn without_witnesses(raw: RawTransaction) -> TransactionView {
    let tx = packed::Transaction::new_builder().raw(raw);
    tx.build().into_view()
}

fn proven_inputs(tx: &TransactionView, parents: &[RawTransaction]) -> Result<Vec<Cell>> {
    let parents = parents.iter().cloned().map(without_witnesses);
    let by_hash: HashMap<_, _> = parents.map(|parent| (parent.hash(), parent)).collect();
    let cells = tx.input_pts_iter().map(|out_point| {
        let parent = by_hash.get(&out_point.tx_hash());
        let cell = parent.and_then(|parent| Cell::of(parent, out_point.index().into()));
        cell.ok_or_else(|| {
            let cell = out_point_to_text(&out_point);
            error!(
                File,
                "was edited: no parent transaction proves input {cell}"
            )
        })
    });
    cells.collect()
}

fn checksum(genesis_hash: &H256, tx: &TransactionView) -> Hex {
    let covered = [genesis_hash.as_bytes(), tx.hash().as_slice()].concat();
    Hex::new(&CellOutput::calc_data_hash(&covered).as_slice()[..8])
}
