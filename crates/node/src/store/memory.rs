//! Records in memory.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::token::Label;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_wallet::store::{Applied, ChangeSet, Checkpoint, Lock, Query, Record, Store};
use ckb_types::H256;
use ckb_types::packed::{Byte32, OutPoint};

/// Records that end with the process, for demos and tests. Clones share them.
///
/// It cannot keep a program that is restarted from paying twice. Use [`Home`](super::Home).
#[derive(Clone, Debug, Default)]
pub struct MemoryStore(Arc<Mutex<Contents>>);

#[derive(Debug, Default)]
struct Contents {
    chains: HashMap<H256, Records>,
    locks: HashSet<(H256, String)>,
}

#[derive(Clone, Debug, Default)]
struct Records {
    /// By their numbers, which count up as they are first saved.
    payments: BTreeMap<u64, Record>,
    next_number: u64,
    index: BTreeSet<(Term, u64)>,
    ancestors: HashMap<Byte32, Vec<OutPoint>>,
    checkpoints: Vec<Checkpoint>,
    deployments: BTreeMap<(H256, u32), Deployment>,
    tokens: BTreeMap<H256, Label>,
    safe_cells: HashSet<OutPoint>,
}

/// What a payment is found by.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Uid([u8; 16]),
    Watched,
    Id(String),
    Key(H256),
    Attempt(H256),
}

impl Term {
    fn all_of(record: &Record) -> Vec<Self> {
        let mut terms = vec![Self::Uid(record.uid)];
        terms.extend(record.is_watched.then_some(Self::Watched));
        terms.extend(record.id.clone().map(Self::Id));
        terms.extend(record.keys.iter().cloned().map(Self::Key));
        let hashes = record.attempts.iter().map(|it| H256::from(&it.hash));
        terms.extend(hashes.map(Self::Attempt));
        terms
    }

    fn is_unique(&self) -> bool {
        !matches!(self, Self::Watched | Self::Key(_))
    }
}

impl Records {
    fn numbers(&self, term: Term) -> impl Iterator<Item = u64> {
        let range = (term.clone(), 0)..=(term, u64::MAX);
        self.index.range(range).map(|it| it.1)
    }

    fn find(&self, term: Term) -> impl Iterator<Item = &Record> {
        self.numbers(term).map(|number| &self.payments[&number])
    }

    fn revision(&self, record: &Record) -> u64 {
        let stored = self.find(Term::Uid(record.uid)).next();
        stored.map_or(0, |it| it.revision)
    }

    fn accepts(&self, changes: &ChangeSet) -> bool {
        let mut replaced = HashSet::new();
        for record in changes.removed.iter().chain(&changes.saved) {
            let is_removed = !replaced.insert(record.uid);
            let stored = if is_removed { 0 } else { self.revision(record) };
            if record.revision != stored {
                return false;
            }
        }
        let mut taken = BTreeSet::new();
        let terms = changes.saved.iter().flat_map(Term::all_of);
        terms.filter(Term::is_unique).all(|term| {
            let mut owners = self.find(term.clone());
            owners.all(|it| replaced.contains(&it.uid)) && taken.insert(term)
        })
    }

    /// Returns the number that it had.
    fn remove(&mut self, record: &Record) -> Option<u64> {
        let number = self.numbers(Term::Uid(record.uid)).next()?;
        for term in Term::all_of(&self.payments.remove(&number)?) {
            self.index.remove(&(term, number));
        }
        Some(number)
    }

    fn save(&mut self, record: &Record) {
        let number = self.remove(record).unwrap_or(self.next_number);
        self.next_number += 1;
        let terms = Term::all_of(record).into_iter();
        self.index.extend(terms.map(|term| (term, number)));
        let mut record = record.clone();
        record.revision += 1;
        self.payments.insert(number, record);
    }

    fn apply(&mut self, changes: &ChangeSet) {
        for record in &changes.removed {
            self.remove(record);
        }
        for record in &changes.saved {
            self.save(record);
        }
        self.ancestors.extend(changes.ancestors.iter().cloned());
        for checkpoint in &changes.checkpoints {
            self.checkpoints.retain(|it| it.lock != checkpoint.lock);
            self.checkpoints.push(checkpoint.clone());
        }
        self.tokens.extend(changes.saved_tokens.iter().cloned());
        self.safe_cells.extend(changes.safe_cells.iter().cloned());
        let key = |cell: &OutPoint| (cell.tx_hash().into(), cell.index().into());
        for cell in &changes.removed_deployments {
            self.deployments.remove(&key(cell));
        }
        for it in &changes.saved_deployments {
            let stored = Deployment::new(it.kind(), it.data_hash().clone(), it.out_point().clone());
            self.deployments.insert(key(it.out_point()), stored);
        }
    }
}

struct MemoryLock {
    store: MemoryStore,
    name: (H256, String),
}

impl Drop for MemoryLock {
    fn drop(&mut self) {
        self.store.contents().locks.remove(&self.name);
    }
}

impl MemoryStore {
    /// A store with a copy of the records as they are now. It shares nothing with this one.
    pub fn backup(&self) -> Self {
        let contents = Contents {
            chains: self.contents().chains.clone(),
            locks: HashSet::new(),
        };
        Self(Arc::new(Mutex::new(contents)))
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with<T>(&self, network: &Network, work: impl FnOnce(&mut Records) -> T) -> Result<T> {
        let mut contents = self.contents();
        Ok(work(contents.chains.entry(network.0.clone()).or_default()))
    }
}

impl Store for MemoryStore {
    fn payments(&self, network: &Network, query: Query) -> Result<Vec<Record>> {
        let term = match query {
            Query::Watched => Term::Watched,
            Query::Id(id) => Term::Id(id.into()),
            Query::Key(key) => Term::Key(key.clone()),
            Query::Attempt(hash) => Term::Attempt(hash.into()),
        };
        self.with(network, |records| records.find(term).cloned().collect())
    }

    fn inputs_of(&self, network: &Network, tx_hash: &Byte32) -> Result<Vec<OutPoint>> {
        self.with(network, |records| {
            let owners = records.find(Term::Attempt(tx_hash.into()));
            let mut attempts = owners.flat_map(|it| &it.attempts);
            let attempt = attempts.find(|it| it.hash == *tx_hash && !it.inputs.is_empty());
            let ancestor = records.ancestors.get(tx_hash);
            let inputs = attempt.map(|it| &it.inputs).or(ancestor);
            inputs.cloned().unwrap_or_default()
        })
    }

    fn checkpoints(&self, network: &Network) -> Result<Vec<Checkpoint>> {
        self.with(network, |records| records.checkpoints.clone())
    }

    fn safe_cells(&self, network: &Network) -> Result<Vec<OutPoint>> {
        self.with(network, |it| it.safe_cells.iter().cloned().collect())
    }

    fn deployments(&self, network: &Network) -> Result<Vec<Deployment>> {
        self.with(network, |it| it.deployments.values().cloned().collect())
    }

    fn tokens(&self, network: &Network) -> Result<Vec<(H256, Label)>> {
        self.with(network, |it| it.tokens.clone().into_iter().collect())
    }

    fn apply(&self, network: &Network, changes: &ChangeSet) -> Result<Applied> {
        self.with(network, |records| {
            if !records.accepts(changes) {
                return Applied::Conflict;
            }
            records.apply(changes);
            Applied::Done
        })
    }

    fn try_lock(&self, network: &Network, name: &str) -> Result<Option<Lock>> {
        let name = (network.0.clone(), name.to_owned());
        if !self.contents().locks.insert(name.clone()) {
            return Ok(None);
        }
        let store = self.clone();
        Ok(Some(Box::new(MemoryLock { store, name })))
    }

    fn place(&self, _: &Network) -> String {
        "this program's memory".into()
    }
}
