//! Both stores pass the conformance suite, and stores with a fault do not.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::asset::token::Label;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_node::MemoryStore;
use ckb_sphincs_testkit::store::{check, samples};
use ckb_sphincs_wallet::store::{Checkpoint, Lock};
use ckb_types::packed::{Byte32, OutPoint};

use super::*;

#[test]
fn the_home_folder_conforms() {
    let folder = Folder::new();
    check(|| folder.home()).unwrap();
}

#[test]
fn the_memory_store_conforms() {
    let store = MemoryStore::default();
    check(|| store.clone()).unwrap();
}

#[test]
fn a_backup_in_memory_shares_nothing() {
    let store = MemoryStore::default();
    let network = &Network::TESTNET;
    let save = |id| store.apply(network, &samples::saving([&samples::record(id)]));
    assert_eq!(save("before").unwrap(), Applied::Done);
    let _lock = store.try_lock(network, "payer").unwrap();
    let backup = store.backup();
    assert_eq!(save("after").unwrap(), Applied::Done);
    let watched = backup.payments(network, Query::Watched).unwrap();
    assert_eq!(watched, [samples::saved(&samples::record("before"))]);
    assert!(backup.try_lock(network, "payer").unwrap().is_some());
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    DropsMemos,
    IgnoresCase,
    SortsByUid,
    HidesConflicts,
    AppliesInParts,
    ForgetsRemovals,
    ForgetsAncestors,
    ForgetsCheckpoints,
    ReversesDeployments,
    MixesChains,
    NeverLocks,
    ShortensLockNames,
    NeverUnlocks,
}

struct Faulty(MemoryStore, Fault);

impl Store for Faulty {
    fn payments(&self, network: &Network, query: Query) -> Result<Vec<Record>> {
        let mut found = match query {
            Query::Id(id) if self.1 == Fault::IgnoresCase && id == "Pay" => {
                self.0.payments(network, Query::Id("pay"))?
            }
            _ => self.0.payments(network, query)?,
        };
        if self.1 == Fault::SortsByUid {
            found.sort_by_key(|it| it.uid);
        }
        Ok(found)
    }

    fn inputs_of(&self, network: &Network, tx_hash: &Byte32) -> Result<Vec<OutPoint>> {
        self.0.inputs_of(network, tx_hash)
    }

    fn checkpoints(&self, network: &Network) -> Result<Vec<Checkpoint>> {
        self.0.checkpoints(network)
    }

    fn deployments(&self, network: &Network) -> Result<Vec<Deployment>> {
        let mut deployments = self.0.deployments(network)?;
        if self.1 == Fault::ReversesDeployments {
            deployments.reverse();
        }
        Ok(deployments)
    }

    fn safe_cells(&self, network: &Network) -> Result<Vec<OutPoint>> {
        self.0.safe_cells(network)
    }

    fn tokens(&self, network: &Network) -> Result<Vec<(ckb_types::H256, Label)>> {
        self.0.tokens(network)
    }

    fn apply(&self, network: &Network, changes: &ChangeSet) -> Result<Applied> {
        let mut changes = changes.clone();
        match self.1 {
            Fault::DropsMemos => {
                let attempts = changes.saved.iter_mut().flat_map(|it| &mut it.attempts);
                attempts.for_each(|it| it.memos.clear());
            }
            Fault::ForgetsRemovals => changes.removed.clear(),
            Fault::ForgetsAncestors => changes.ancestors.clear(),
            Fault::ForgetsCheckpoints => changes.checkpoints.truncate(1),
            Fault::HidesConflicts => return self.0.apply(network, &changes).and(Ok(Applied::Done)),
            Fault::AppliesInParts => {
                let first = ChangeSet {
                    checkpoints: changes.checkpoints.clone(),
                    ..ChangeSet::default()
                };
                let _ = self.0.apply(network, &first)?;
            }
            _ => {}
        }
        self.0.apply(network, &changes)
    }

    fn try_lock(&self, network: &Network, name: &str) -> Result<Option<Lock>> {
        match self.1 {
            Fault::MixesChains => self.0.try_lock(&Network::TESTNET, name),
            Fault::NeverLocks => Ok(Some(Box::new(()))),
            Fault::ShortensLockNames => self.0.try_lock(network, &name[..3]),
            Fault::NeverUnlocks => {
                let lock = self.0.try_lock(network, name)?;
                Ok(lock.map(|it| Box::new(std::mem::ManuallyDrop::new(it)) as Lock))
            }
            _ => self.0.try_lock(network, name),
        }
    }

    fn place(&self, network: &Network) -> String {
        self.0.place(network)
    }
}

#[test]
fn the_suite_names_the_rule_that_a_faulty_store_breaks() {
    for (fault, rule) in [
        (Fault::DropsMemos, "every field is kept"),
        (Fault::IgnoresCase, "ids are compared exactly"),
        (Fault::SortsByUid, "payments keep their order"),
        (Fault::ForgetsRemovals, "payments keep their order"),
        (Fault::HidesConflicts, "another revision is a conflict"),
        (Fault::AppliesInParts, "a conflict changes nothing"),
        (Fault::ForgetsAncestors, "inputs are found by hash"),
        (Fault::ForgetsCheckpoints, "an address has one checkpoint"),
        (Fault::ReversesDeployments, "deployments are sorted"),
        (Fault::MixesChains, "chains share nothing"),
        (Fault::NeverLocks, "a lock has one holder"),
        (Fault::ShortensLockNames, "a lock has one holder"),
        (Fault::NeverUnlocks, "a lock has one holder"),
    ] {
        let store = MemoryStore::default();
        let violation = check(|| Faulty(store.clone(), fault)).unwrap_err();
        assert_eq!(violation.rule, rule, "{fault:?}: {violation}");
    }
    let forgetful = check(MemoryStore::default).unwrap_err();
    assert_eq!(forgetful.rule, "every field is kept");
}
