//! The files of earlier releases, each read with all the checks that those made.
//!
//! A function that returns an `Option` gives none for a file whose name those releases never
//! looked for, such as a copy that the user made.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::cell::is_well_formed;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::format::Format;
use ckb_sphincs_core::memo::Memos;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::text::{Hex, parse_hex_array, parse_out_point};
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint, Transaction};
use ckb_types::prelude::*;
use serde::{Deserialize, Serialize};

use crate::files;
use crate::store::error::{At, Problem, unless_absent};

const MAX_LEN: u64 = 32 << 20;

/// Parses a file, and has `check` make its value.
fn load<F: Format, T>(path: &Path, check: impl FnOnce(F) -> Result<T>) -> Result<T> {
    let vanished = || Problem::Unusable("it was there a moment ago".into()).at(path);
    let file = unless_absent(path, File::open(path))?.ok_or_else(vanished)?;
    let mut bytes = Vec::with_capacity(4 << 10);
    file.take(MAX_LEN).read_to_end(&mut bytes).at(path)?;
    let text = files::decode(&bytes).map_err(|_| error!(File, "is damaged: it is not text"));
    let value = text.and_then(|text| F::from_text(&text)).and_then(check);
    value.map_err(|cause| {
        let cause = cause.to_string();
        let is_sentence = ["is ", "has ", "was "]
            .iter()
            .any(|it| cause.starts_with(it));
        let start = if is_sentence { "" } else { "is damaged: " };
        Problem::OldRecord(format!("{start}{cause}")).at(path)
    })
}

fn stem(path: &Path) -> Option<&str> {
    path.file_stem()?.to_str()
}

/// The hash that a file is named by.
pub fn named_hash(path: &Path) -> Option<H256> {
    stem(path)?.parse().ok()
}

fn hashes(hashes: &[H256]) -> Vec<Byte32> {
    hashes.iter().map(Into::into).collect()
}

fn out_points(texts: &[String]) -> Result<Vec<OutPoint>> {
    texts.iter().map(|it| parse_out_point(it)).collect()
}

fn verify(covered: &[u8], checksum: &Hex) -> Result<()> {
    let is_intact = *checksum == Hex::new(&data_hash(covered).0[..8]);
    ensure!(is_intact, File, "is damaged: its checksum does not match");
    Ok(())
}

#[derive(Serialize, Deserialize)]
struct StoredDeployment {
    genesis_hash: H256,
    lock: String,
    set: Option<String>,
    data_hash: H256,
    out_point: String,
}

impl Format for StoredDeployment {
    const NAME: &'static str = "ckb-sphincs-deployment";
}

pub fn deployment(path: &Path, network: &Network) -> Result<Deployment> {
    load(path, |stored: StoredDeployment| {
        let is_ours = stored.genesis_hash == network.0;
        ensure!(is_ours, File, "is the record of another chain");
        let kind = match (stored.lock.as_str(), stored.set) {
            ("single", Some(set)) => LockKind::Single(set.parse()?),
            ("all-in-one", None) => LockKind::AllInOne,
            _ => return Err(error!(File, "is damaged: it names no known lock")),
        };
        let out_point = parse_out_point(&stored.out_point)?;
        Ok(Deployment::new(kind, stored.data_hash, out_point))
    })
}

/// A payment with no id that was not reported.
pub struct Note {
    pub key: H256,
    pub anchor: OutPoint,
    pub attempts: Vec<Byte32>,
    pub is_sealed: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredNote {
    anchor: String,
    attempts: Vec<H256>,
    /// The first release wrote none.
    checksum: Option<Hex>,
}

impl Format for StoredNote {
    const NAME: &'static str = "ckb-sphincs-pending";
}

pub fn note(path: &Path) -> Result<Option<Note>> {
    let Some(key) = named_hash(path) else {
        return Ok(None);
    };
    load(path, |stored: StoredNote| {
        let anchor = parse_out_point(&stored.anchor)?;
        if let Some(checksum) = &stored.checksum {
            let mut covered = [key.to_string().as_bytes(), anchor.as_slice()].concat();
            covered.extend(stored.attempts.iter().flat_map(|it| it.0));
            verify(&covered, checksum)?;
        }
        let has_attempt = !stored.attempts.is_empty();
        ensure!(has_attempt, File, "is damaged: it has no attempt");
        Ok(Some(Note {
            key,
            anchor,
            attempts: hashes(&stored.attempts),
            is_sealed: stored.checksum.is_some(),
        }))
    })
}

/// A payment with an id.
pub struct Named {
    pub id: String,
    /// None if the id was given to a finished transaction, as it was sent.
    pub payer: Option<H256>,
    pub terms: H256,
    /// None if all its attempts are void.
    pub anchor: Option<OutPoint>,
    pub attempts: Vec<Byte32>,
    pub void: Vec<Byte32>,
}

#[derive(Serialize, Deserialize)]
struct StoredId {
    id: String,
    payer: H256,
    terms: H256,
    anchor: Option<String>,
    attempts: Vec<H256>,
    void: Vec<H256>,
    checksum: Hex,
}

impl Format for StoredId {
    const NAME: &'static str = "ckb-sphincs-id";
}

pub fn named(path: &Path) -> Result<Option<Named>> {
    let Some(name) = named_hash(path) else {
        return Ok(None);
    };
    load(path, |stored: StoredId| {
        let hex = |hashes: &[H256]| String::from_iter(hashes.iter().map(|it| hex::encode(it.0)));
        let covered = [
            stored.id.clone(),
            hex(&[stored.payer.clone(), stored.terms.clone()]),
            stored.anchor.clone().unwrap_or_default(),
            hex(&stored.attempts),
            hex(&stored.void),
        ];
        verify(covered.join("\n").as_bytes(), &stored.checksum)?;
        let is_in_place = data_hash(stored.id.as_bytes()) == name;
        ensure!(
            is_in_place,
            File,
            "is damaged: it holds another id's record"
        );
        let has_attempt = !stored.attempts.is_empty() || !stored.void.is_empty();
        ensure!(has_attempt, File, "is damaged: it has no attempt");
        Ok(Some(Named {
            id: stored.id,
            payer: Some(stored.payer).filter(|it| *it != data_hash(&[])),
            terms: stored.terms,
            anchor: stored.anchor.as_deref().map(parse_out_point).transpose()?,
            attempts: hashes(&stored.attempts),
            void: hashes(&stored.void),
        }))
    })
}

/// What was kept about one transaction.
#[derive(Default)]
pub struct Trace {
    /// Whether it is a payment's own.
    pub is_claimed: bool,
    pub id: Option<String>,
    pub inputs: Vec<OutPoint>,
    pub memos: Memos,
}

#[derive(Serialize, Deserialize)]
struct StoredTrace {
    claimed: bool,
    id: Option<String>,
    inputs: Vec<String>,
    memos: Memos,
}

impl Format for StoredTrace {
    const NAME: &'static str = "ckb-sphincs-trace";
}

pub fn trace(path: &Path) -> Result<Trace> {
    load(path, |stored: StoredTrace| {
        Ok(Trace {
            is_claimed: stored.claimed,
            id: stored.id,
            inputs: out_points(&stored.inputs)?,
            memos: stored.memos,
        })
    })
}

/// The trace of a transaction on the shelf of traces, if it has one.
pub fn trace_of(shelf: &Path, tx_hash: &Byte32) -> Result<Option<Trace>> {
    let name = hex::encode(tx_hash.as_slice());
    let path = shelf.join(&name[..3]).join(name + ".json");
    let found = unless_absent(&path, path.metadata())?;
    found.map(|_| trace(&path)).transpose()
}

/// A signed transaction that was not yet deep in the chain.
pub struct Outgoing {
    /// The start of the payer's hash.
    pub payer: [u8; 8],
    /// Its place among that payer's. It comes after those whose change it spends.
    pub number: u64,
    pub transaction: TransactionView,
}

#[derive(Serialize, Deserialize)]
struct StoredOutgoing {
    transaction: Hex,
}

impl Format for StoredOutgoing {
    const NAME: &'static str = "ckb-sphincs-outgoing";
}

pub fn outgoing(path: &Path) -> Result<Option<Outgoing>> {
    let parse_name = || {
        let (payer, rest) = stem(path)?.split_once('-')?;
        let (number, hash) = rest.split_once('-')?;
        let hash: H256 = hash.parse().ok()?;
        Some((parse_hex_array(payer).ok()?, number.parse().ok()?, hash))
    };
    let Some((payer, number, hash)) = parse_name() else {
        return Ok(None);
    };
    load(path, |stored: StoredOutgoing| {
        let transaction = Transaction::from_slice(&stored.transaction.0)
            .ok()
            .map(IntoTransactionView::into_view)
            .filter(|it| H256::from(it.hash()) == hash && is_well_formed(it))
            .ok_or_else(|| error!(File, "is damaged: it does not hold its transaction"))?;
        Ok(Some(Outgoing {
            payer,
            number,
            transaction,
        }))
    })
}

/// A transaction file whose cells were kept for it.
pub struct OpenFile {
    pub tx_hash: Byte32,
    pub name: String,
    pub inputs: Vec<OutPoint>,
    /// The hash of its payer and its terms together.
    pub key: Option<H256>,
}

#[derive(Serialize, Deserialize)]
struct StoredOpenFile {
    tx_hash: H256,
    file: String,
    inputs: Vec<String>,
    terms: Option<H256>,
}

impl Format for StoredOpenFile {
    const NAME: &'static str = "ckb-sphincs-open-file";
}

pub fn open_file(path: &Path) -> Result<OpenFile> {
    load(path, |stored: StoredOpenFile| {
        let is_in_place = named_hash(path).is_none_or(|it| it == stored.tx_hash);
        ensure!(is_in_place, File, "is damaged: its hash is not its name");
        let has_input = !stored.inputs.is_empty();
        ensure!(has_input, File, "is damaged: it has no input");
        Ok(OpenFile {
            tx_hash: stored.tx_hash.into(),
            name: stored.file,
            inputs: out_points(&stored.inputs)?,
            key: stored.terms,
        })
    })
}
