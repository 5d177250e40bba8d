//! Finding the locks under which some keys can spend and receive, for a caller with no records.

use std::cell::RefCell;
use std::slice;

use ckb_types::core::tx_pool::TRANSACTION_SIZE_LIMIT;
use ckb_types::core::{DepType, TransactionView};
use ckb_types::packed::{CellDep, Script};

use super::{Code, Holders, Spender};
use crate::address::Network;
use crate::cell::Cell;
use crate::deployment::{Deployment, LockKind};
use crate::provenance::Keeping;
use crate::registry::{Recognised, Registry};
use crate::releases::{Releases, Standing};
use crate::review::Review;
use crate::search::{self, CodeIndex, CodeSearch, MAX_DEPS_PER_TRANSACTION, is_permanent};
use crate::system::data_hash;
use crate::text::out_point_to_text;
use crate::{Error, ErrorKind, Result};

/// Why funds are not to go to an address. It is the [cause](Error::cause) of an error of kind `Refused`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum CodeFault {
    #[error("no live cell with the code of the {lock} was found, so funds could not be spent")]
    CodeMissing { lock: String },
    #[error("its lock is not known, and so neither is whether it can be spent")]
    UnknownLock,
    #[error("the chain has no cell {cell}")]
    NoSuchCodeCell { cell: String },
    #[error("cell {cell} does not hold the code of the {lock}")]
    WrongCodeCell { cell: String, lock: String },
    #[error("the code is only in cell {cell}, whose owner can spend it and so freeze the funds")]
    CodeNotPermanent { cell: String },
    #[error(
        "the code is only in cell {cell}, which a quantum attacker could spend, and so on mainnet \
         it gets no address"
    )]
    CodeNotQuantumSafe { cell: String },
}

impl From<CodeFault> for Error {
    fn from(fault: CodeFault) -> Self {
        Self::caused_by(ErrorKind::Refused, fault)
    }
}

/// The locks that may be meant, and what the caller has said of their code.
#[derive(Clone, Debug)]
pub struct Locator {
    /// In the order in which they are preferred.
    candidates: Vec<Candidate>,
    is_named: bool,
    dep: Option<CellDep>,
}

/// A lock whose code is in a live cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Located {
    /// Spends with that cell.
    pub spender: Spender,
    /// The cell.
    pub dep: CellDep,
    /// Who can spend it.
    pub keeping: Keeping,
    /// Whether the keys had cells under the lock.
    pub is_funded: bool,
    /// Why its address must not be given out. That never stops a spend, or its change.
    pub fault: Option<CodeFault>,
    candidate: Candidate,
    network: Network,
}

#[derive(Clone, Debug)]
struct Candidate {
    holders: Holders,
    code: Code,
}

impl Candidate {
    fn kind(&self) -> LockKind {
        LockKind::of(&self.holders.forms[0]).expect("holders have SPHINCS+ keys")
    }

    fn spender(&self, dep: CellDep, network: &Network) -> Result<Spender> {
        let mut code = self.code.clone();
        code.dep = dep;
        Spender::new(self.holders.clone(), code, network.clone())
    }

    fn locks(&self, network: &Network) -> Result<Vec<Script>> {
        let spender = self.spender(CellDep::default(), network)?;
        Ok(spender.locks().cloned().collect())
    }
}

impl Locator {
    /// Any released lock of one of `holders`, which are the same keys under different locks. Of
    /// those that have no funds, it prefers a current release, and then the first of `holders`.
    pub fn released(holders: &[Holders], dep: Option<CellDep>) -> Result<Self> {
        let releases = Releases::default();
        let mut candidates = Vec::new();
        for is_current in [true, false] {
            for holders in holders {
                let kind = LockKind::of(&holders.forms[0]);
                for release in releases.iter().filter(|it| Some(it.kind) == kind) {
                    if (release.standing == Standing::Current) == is_current {
                        let hash = format!("{:#x}", release.code_hash);
                        let code = Code::parse(&hash, "data1", CellDep::default())?;
                        let holders = holders.clone();
                        candidates.push(Candidate { holders, code });
                    }
                }
            }
        }
        Ok(Self {
            candidates,
            is_named: false,
            dep,
        })
    }

    /// The lock with this code. It is looked for in `dep` first, and `code.dep` is not read.
    pub fn named(holders: Holders, code: Code, dep: Option<CellDep>) -> Self {
        Self {
            candidates: vec![Candidate { holders, code }],
            is_named: true,
            dep,
        }
    }

    /// Every lock script that the keys may have cells under.
    pub fn locks(&self, network: &Network) -> Result<Vec<Script>> {
        let locks = self.candidates.iter().map(|it| it.locks(network));
        Ok(locks.collect::<Result<Vec<_>>>()?.concat())
    }

    /// The lock to receive under, and then any other that has funds and code. `funded` are those of
    /// the [`locks`](Self::locks) that have a live cell.
    pub async fn locate(
        &self,
        index: &impl CodeIndex,
        network: &Network,
        funded: &[Script],
    ) -> Result<Vec<Located>> {
        let registry = Registry::new(network.clone(), Vec::new());
        let leads = RefCell::default();
        let search = search_of(index, &registry, &leads);
        let candidates = self.in_named_cell(index, network).await?;
        let mut located: Vec<Located> = Vec::new();
        // After a restore, the address that has the funds is the one that is meant.
        for is_funded in [true, false] {
            for &candidate in &candidates {
                let locks = candidate.locks(network)?;
                let is_needed = is_funded || located.iter().all(|it| it.fault.is_some());
                if is_needed && locks.iter().any(|it| funded.contains(it)) == is_funded {
                    located.extend(self.find(&search, candidate, &locks, is_funded).await?);
                }
            }
        }
        if located.is_empty() {
            let lock = names(candidates);
            return Err(CodeFault::CodeMissing { lock }.into());
        }
        let first = located.iter().position(|it| it.fault.is_none());
        let first = located.remove(first.unwrap_or(0));
        located.retain(|it| it.is_funded);
        located.insert(0, first);
        Ok(located)
    }

    /// The candidates whose code the caller's cell holds or held. Any other cell is a mistake, and
    /// is not passed over.
    async fn in_named_cell(
        &self,
        index: &impl CodeIndex,
        network: &Network,
    ) -> Result<Vec<&Candidate>> {
        let Some(dep) = &self.dep else {
            return Ok(self.candidates.iter().collect());
        };
        let name = out_point_to_text(&dep.out_point());
        let Some(cell) = search::made_at(index, &dep.out_point()).await? else {
            return Err(CodeFault::NoSuchCodeCell { cell: name }.into());
        };
        let mut held = Vec::new();
        for candidate in &self.candidates {
            if is_group(dep) || cell.provides(&candidate.locks(network)?[0]) {
                held.push(candidate);
            }
        }
        if held.is_empty() {
            let lock = names(self.candidates.iter().collect());
            return Err(CodeFault::WrongCodeCell { cell: name, lock }.into());
        }
        Ok(held)
    }

    async fn find<Index: CodeIndex>(
        &self,
        search: &CodeSearch<'_, Index>,
        candidate: &Candidate,
        locks: &[Script],
        is_funded: bool,
    ) -> Result<Option<Located>> {
        let known = search.registry.code_of(&locks[0]);
        // Code that is named by a type hash can be replaced.
        let has_its_bytes = |cell: &Cell| {
            candidate.code.trusted || known.as_ref().is_some_and(|it| it.is_held_by(cell))
        };
        let deps = self.dep.as_slice();
        let named = search::among(search.index, deps, &locks[0], MAX_DEPS_PER_TRANSACTION).await?;
        let named = match named.filter(has_its_bytes) {
            Some(cell) if search.index.is_unspent(&cell.out_point).await? => Some(cell),
            _ => None,
        };
        let group = self
            .dep
            .clone()
            .filter(|it| is_group(it) && named.is_some());
        let cell = match (named, &known) {
            (None, Some(known)) => search.find(known, locks).await?,
            (named, _) => named,
        };
        let Some(cell) = cell else {
            return Ok(None);
        };
        let code = known.unwrap_or_else(|| {
            let hash = data_hash(&cell.data);
            Deployment::new(candidate.kind(), hash, cell.out_point.clone())
        });
        let name = out_point_to_text(&cell.out_point);
        let is_chosen = self.is_named || self.dep.is_some();
        let fault = if !search.may_receive(&code, &cell).await? {
            Some(CodeFault::CodeNotQuantumSafe { cell: name })
        } else if is_chosen || is_permanent(&cell) || locks.contains(&cell.output.lock()) {
            None
        } else {
            Some(CodeFault::CodeNotPermanent { cell: name })
        };
        let network = search.registry.network().clone();
        let dep = group.unwrap_or_else(|| cell.as_dep());
        Ok(Some(Located {
            spender: candidate.spender(dep.clone(), &network)?,
            keeping: search::keeping_of(search.registry, &cell)?,
            candidate: candidate.clone(),
            dep,
            is_funded,
            fault,
            network,
        }))
    }
}

/// The lock of an address that a person has given. Beyond what signing refuses, it refuses a lock
/// that is not known, and one of ours whose code is not on the chain.
pub async fn read_payee(
    index: &impl CodeIndex,
    network: &Network,
    address: &str,
) -> Result<Script> {
    let lock = network.parse_address(address)?;
    let registry = Registry::new(network.clone(), Vec::new());
    let refused = |cause: Error| cause.about("the address is refused");
    if let Recognised::Unknown = registry.recognise(&lock).map_err(refused)? {
        return Err(refused(CodeFault::UnknownLock.into()));
    }
    if let Some(code) = registry.any_code_of(&lock) {
        let leads = RefCell::default();
        let search = search_of(index, &registry, &leads);
        if search.find(&code, slice::from_ref(&lock)).await?.is_none() {
            let lock = code.kind().to_string();
            return Err(refused(CodeFault::CodeMissing { lock }.into()));
        }
    }
    Ok(lock)
}

fn search_of<'a, Index>(
    index: &'a Index,
    registry: &'a Registry,
    leads: &'a RefCell<Vec<Deployment>>,
) -> CodeSearch<'a, Index> {
    CodeSearch {
        index,
        registry,
        leads,
        max_size: TRANSACTION_SIZE_LIMIT as usize,
    }
}

impl Located {
    /// Tells a review what keeps this lock's code on the chain.
    pub fn annotate(&self, review: &mut Review) {
        let outputs = review.outputs.iter_mut().map(|it| &mut it.place);
        for place in review.sources.iter_mut().chain(outputs) {
            if place.lock.code_hash() == self.spender.lock().code_hash()
                && let Some(code) = &mut place.code
            {
                code.keeping = self.keeping.clone();
            }
        }
    }

    /// The spender for `tx`. If that names another live copy of the code, it adds no cell dep,
    /// which would undo the signatures of whoever chose that copy.
    pub async fn spender_for(
        &self,
        index: &impl CodeIndex,
        tx: &TransactionView,
    ) -> Result<Spender> {
        let deps = Vec::from_iter(tx.cell_deps_iter().filter(|it| !is_group(it)));
        if !deps.contains(&self.dep) {
            let lock = self.spender.lock();
            let copy = search::among(index, &deps, lock, MAX_DEPS_PER_TRANSACTION).await?;
            if let Some(dep) = copy.map(|it| it.as_dep()).filter(|it| deps.contains(it)) {
                return self.candidate.spender(dep, &self.network);
            }
        }
        Ok(self.spender.clone())
    }
}

fn is_group(dep: &CellDep) -> bool {
    dep.dep_type() == DepType::DepGroup.into()
}

fn names(candidates: Vec<&Candidate>) -> String {
    let mut names = Vec::new();
    for name in candidates.iter().map(|it| it.kind().to_string()) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names.join(" or the ")
}
