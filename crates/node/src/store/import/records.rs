//! Joining the old files into payments.
//!
//! An id, a note, an outbox entry, an open file and a trace can all be about one transaction. It
//! goes to the first of these that names it. There can be millions of ids and traces, so only
//! the unfinished payments are held in memory.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_wallet::store::{Attempt, AttemptState, ChangeSet, Query, Record, Stage};
use ckb_types::packed::{Byte32, OutPoint};
use ckb_types::prelude::*;

use super::formats::{self, Named, Note, OpenFile, Outgoing, Trace};
use super::merge;
use super::shelves::{FILES, IDS, OUTBOX, PENDING, Source, TRACES};
use crate::store::database::Transaction;

pub fn copy(source: &Source, network: &Network, database: &Transaction) -> Result<()> {
    for path in &source.deployments {
        let changes = ChangeSet {
            saved_deployments: vec![formats::deployment(path, network)?],
            ..ChangeSet::default()
        };
        merge::apply(database, &changes, path)?;
    }
    let mut joiner = Joiner::new(source)?;
    source.visit(IDS, |path| joiner.add_id(path, database))?;
    joiner.add_notes()?;
    joiner.add_the_rest()?;
    for (record, path) in joiner.parents_first() {
        merge::add(database, record, &path)?;
    }
    let mut lost_ids = HashSet::new();
    source.visit(TRACES, |path| add_trace(path, database, &mut lost_ids))
}

struct Joiner<'a> {
    traces: Option<&'a Path>,
    notes: Vec<(Note, PathBuf)>,
    outbox: HashMap<Byte32, (Outgoing, PathBuf)>,
    files: HashMap<Byte32, (OpenFile, PathBuf)>,
    /// The payments that those three name, each with the file that it is from.
    unfinished: Vec<(Record, PathBuf)>,
}

impl<'a> Joiner<'a> {
    fn new(source: &'a Source) -> Result<Self> {
        let mut joiner = Self {
            traces: source.shelf(TRACES),
            notes: Vec::new(),
            outbox: HashMap::new(),
            files: HashMap::new(),
            unfinished: Vec::new(),
        };
        for path in source.files(PENDING)? {
            joiner
                .notes
                .extend(formats::note(&path)?.map(|it| (it, path)));
        }
        for path in source.files(OUTBOX)? {
            if let Some(entry) = formats::outgoing(&path)? {
                joiner
                    .outbox
                    .insert(entry.transaction.hash(), (entry, path));
            }
        }
        for path in source.files(FILES)? {
            let file = formats::open_file(&path)?;
            joiner.files.insert(file.tx_hash.clone(), (file, path));
        }
        Ok(joiner)
    }

    /// An attempt with all that is known of it. It is `Sent`, unless it is only in an open file.
    fn attempt(&self, hash: &Byte32) -> Result<Attempt> {
        let trace = self.traces.map(|shelf| formats::trace_of(shelf, hash));
        let mut attempt = traced(hash, trace.transpose()?.flatten().unwrap_or_default());
        if let Some((file, _)) = self.files.get(hash) {
            attempt.inputs = file.inputs.clone();
            attempt.file = Some(file.name.clone());
            attempt.state = AttemptState::Built;
        }
        if let Some((entry, _)) = self.outbox.get(hash) {
            attempt.inputs = entry.transaction.input_pts_iter().collect();
            attempt.transaction = Some(entry.transaction.data().as_bytes());
            attempt.state = AttemptState::Sent;
        }
        Ok(attempt)
    }

    /// The start of the payer's hash if the outbox has it, or else nothing.
    fn payer(&self, hashes: &[Byte32]) -> Vec<u8> {
        let entry = hashes.iter().find_map(|hash| self.outbox.get(hash));
        entry.map_or(Vec::new(), |it| it.0.payer.to_vec())
    }

    fn owner(&mut self, hash: &Byte32) -> Option<&mut Record> {
        let mut records = self.unfinished.iter_mut().map(|it| &mut it.0);
        records.find(|it| it.attempts.iter().any(|attempt| attempt.hash == *hash))
    }

    fn add_id(&mut self, path: &Path, database: &Transaction) -> Result<()> {
        let Some(named) = formats::named(path)? else {
            return Ok(());
        };
        let record = self.named_record(named)?;
        let is_named_elsewhere = record.attempts.iter().any(|Attempt { hash, .. }| {
            self.outbox.contains_key(hash)
                || self.files.contains_key(hash)
                || self.notes.iter().any(|it| it.0.attempts.contains(hash))
        });
        if !is_named_elsewhere {
            return merge::add(database, record, path);
        }
        self.unfinished.push((record, path.to_owned()));
        Ok(())
    }

    fn named_record(&self, named: Named) -> Result<Record> {
        let mut record = merge::new_record(named.anchor.unwrap_or_else(OutPoint::null))?;
        // A reorganisation can bring a void transaction back, and it is then in both lists.
        let void = named.void.iter().filter(|it| !named.attempts.contains(it));
        let mut seen = HashSet::new();
        for hash in void.filter(|it| seen.insert(*it)) {
            record.attempts.push(Attempt {
                transaction: None,
                state: AttemptState::Void,
                ..self.attempt(hash)?
            });
        }
        let mut is_only_built = !named.attempts.is_empty();
        for hash in &named.attempts {
            let mut attempt = self.attempt(hash)?;
            // Such an id was given to a file as it was sent.
            if named.payer.is_none() {
                attempt.state = AttemptState::Sent;
            }
            is_only_built &= attempt.state == AttemptState::Built;
            record.is_watched |= attempt.transaction.is_some() || attempt.file.is_some();
            record.attempts.push(attempt);
        }
        if is_only_built {
            record.stage = Stage::Built;
        }
        record.id = Some(named.id);
        record.payer = named.payer.map_or(Vec::new(), |it| it.0.to_vec());
        record.terms = Some(named.terms);
        Ok(record)
    }

    fn add_notes(&mut self) -> Result<()> {
        for (note, path) in std::mem::take(&mut self.notes) {
            let mut record = Record {
                payer: self.payer(&note.attempts),
                keys: vec![note.key],
                stage: Stage::Open,
                is_watched: true,
                is_sealed: note.is_sealed,
                ..merge::new_record(note.anchor)?
            };
            let mut shared = Vec::new();
            for hash in &note.attempts {
                if self.owner(hash).is_some() {
                    shared.push(hash);
                } else if record.attempts.iter().all(|it| it.hash != *hash) {
                    record.attempts.push(Attempt {
                        state: AttemptState::Sent,
                        ..self.attempt(hash)?
                    });
                }
            }
            for hash in shared {
                if let Some(owner) = self.owner(hash) {
                    share(owner, &mut record, hash);
                }
            }
            if !record.attempts.is_empty() {
                self.unfinished.push((record, path));
            }
        }
        Ok(())
    }

    /// Makes a payment of each outbox entry and open file that has none.
    fn add_the_rest(&mut self) -> Result<()> {
        let outbox = self
            .outbox
            .iter()
            .map(|(hash, it)| (it.1.clone(), hash.clone()));
        let files = self
            .files
            .iter()
            .map(|(hash, it)| (it.1.clone(), hash.clone()));
        let mut rest: Vec<_> = outbox.chain(files).collect();
        rest.sort();
        for (path, hash) in rest {
            if self.owner(&hash).is_some() {
                continue;
            }
            let mut record = lone_record(self.attempt(&hash)?)?;
            record.payer = self.payer(std::slice::from_ref(&hash));
            record.is_watched = true;
            if !self.outbox.contains_key(&hash) {
                record.stage = Stage::Built;
                record.keys.extend(self.files[&hash].0.key.clone());
            }
            self.unfinished.push((record, path));
        }
        Ok(())
    }

    /// In the order of the outbox. Those that are not in it spend no change from the pool.
    fn parents_first(mut self) -> Vec<(Record, PathBuf)> {
        self.unfinished.sort_by_cached_key(|(record, _)| {
            let entries = record
                .attempts
                .iter()
                .filter_map(|it| self.outbox.get(&it.hash));
            entries.map(|it| it.0.number).min()
        });
        self.unfinished
    }
}

/// Two old payments came out as one transaction, which `owner` keeps. The note's rerun must find
/// it all the same, and would otherwise pay again.
fn share(owner: &mut Record, note: &mut Record, hash: &Byte32) {
    let attempt = owner.attempts.iter_mut().find(|it| it.hash == *hash);
    let Some(attempt) = attempt.filter(|it| it.state != AttemptState::Void) else {
        return;
    };
    attempt.state = AttemptState::Sent;
    if !owner.keys.contains(&note.keys[0]) {
        owner.keys.push(note.keys[0].clone());
    }
    owner.stage = Stage::Open;
    owner.is_watched = true;
    if owner.anchor == note.anchor {
        owner.attempts.append(&mut note.attempts);
        owner.is_sealed &= note.is_sealed;
    }
}

fn traced(hash: &Byte32, trace: Trace) -> Attempt {
    Attempt {
        hash: hash.clone(),
        inputs: trace.inputs,
        transaction: None,
        file: None,
        memos: trace.memos,
        state: AttemptState::Sent,
        is_cancellation: false,
    }
}

fn lone_record(attempt: Attempt) -> Result<Record> {
    let anchor = attempt.inputs.first().cloned();
    Ok(Record {
        attempts: vec![attempt],
        ..merge::new_record(anchor.unwrap_or_else(OutPoint::null))?
    })
}

/// `lost_ids` are those that only traces name.
fn add_trace(path: &Path, database: &Transaction, lost_ids: &mut HashSet<String>) -> Result<()> {
    let Some(hash) = formats::named_hash(path).map(Byte32::from) else {
        return Ok(());
    };
    if !database.payments(Query::Attempt(&hash))?.is_empty() {
        return Ok(());
    }
    let mut trace = formats::trace(path)?;
    if !trace.is_claimed && trace.memos.is_empty() {
        let changes = ChangeSet {
            ancestors: vec![(hash, trace.inputs)],
            ..ChangeSet::default()
        };
        return merge::apply(database, &changes, path);
    }
    let id = trace.id.take();
    let mut record = lone_record(traced(&hash, trace))?;
    // The id's own file was lost, or a run was killed before it wrote that. It may be paid.
    if let Some(id) = id
        && (lost_ids.contains(&id) || database.payments(Query::Id(&id))?.is_empty())
    {
        lost_ids.insert(id.clone());
        record.id = Some(id);
    }
    merge::add(database, record, path)
}
