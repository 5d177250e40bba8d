//! The rules for several chains, and for several users at once.

use std::sync::Barrier;
use std::thread;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_wallet::store::{Applied, Query, Record};

use super::payments::{everything, has, has_nothing};
use super::samples::{hash, record, saved, saving};
use super::{Subject, same};

const THREADS: usize = 4;
const WRITES: usize = 10;

/// Runs `work` on several threads that start together.
fn at_once<T: Send>(work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    let start = Barrier::new(THREADS);
    let run = |number| {
        start.wait();
        work(number)
    };
    thread::scope(|scope| {
        let run = &run;
        let threads = Vec::from_iter((0..THREADS).map(|it| scope.spawn(move || run(it))));
        let panicked = |_| Err(error!(Verification, "the store panicked"));
        let results = threads
            .into_iter()
            .map(|it| it.join().unwrap_or_else(panicked));
        Vec::from_iter(results).into_iter().collect()
    })
}

pub fn separates_chains(subject: &Subject) -> Result<()> {
    let other = Subject {
        open: subject.open,
        network: Network(hash("another chain")),
    };
    subject.apply(&everything())?;
    has_nothing(&other)?;
    other.finds(Query::Watched, &[])?;
    other.apply(&everything())?;
    has(subject, &saved(&record("new")))?;

    let store = subject.store();
    let _held = store.try_lock(&subject.network, "payer")?;
    let is_free = store.try_lock(&other.network, "payer")?.is_some();
    ensure!(is_free, Verification, "two chains share a lock");
    Ok(())
}

pub fn locks(subject: &Subject) -> Result<()> {
    let network = &subject.network;
    let (store, other) = (subject.store(), subject.store());
    // Names that differ only at one end, as a store might shorten them.
    let middle = hash("name").to_string();
    let names = (0..50).flat_map(|it| [format!("{it}-{middle}"), format!("{middle}-{it}")]);
    let names = Vec::from_iter(names);
    let mut held = Vec::new();
    for name in &names {
        let lock = store.try_lock(network, name)?;
        held.push(lock.ok_or_else(|| error!(Verification, "the new name {name} is taken"))?);
    }
    for name in &names {
        for handle in [&store, &other] {
            let is_held = handle.try_lock(network, name)?.is_none();
            ensure!(is_held, Verification, "the lock {name} was given out twice");
        }
    }
    // A lock is no database transaction.
    has(subject, &subject.save(&record("under a lock"))?)?;
    held.remove(0);
    let is_free = other.try_lock(network, &names[0])?.is_some();
    ensure!(is_free, Verification, "a lock that was dropped is held");
    let is_held = other.try_lock(network, &names[1])?.is_none();
    ensure!(is_held, Verification, "dropping one lock freed another");
    Ok(())
}

/// Each write raises the revisions of two payments together.
pub fn serialises_writes(subject: &Subject) -> Result<()> {
    subject.apply(&saving([&record("one"), &record("other")]))?;
    let pair = || {
        let pair = subject.find(Query::Watched)?;
        let is_whole = matches!(&pair[..], [one, other] if one.revision == other.revision);
        ensure!(is_whole, Verification, "a read saw half of a change set");
        Ok(pair)
    };
    let done = at_once(|_| {
        let mut done = 0;
        for _ in 0..WRITES {
            let applied = subject.store().apply(&subject.network, &saving(&pair()?))?;
            done += u64::from(applied == Applied::Done);
        }
        Ok(done)
    })?;
    let done: u64 = done.iter().sum();
    // A write can only fail for another's success.
    ensure!(
        done >= WRITES as u64,
        Verification,
        "writes conflict for no cause"
    );
    same("the revision", &pair()?[0].revision, &(done + 1))
}

pub fn gives_an_id_once(subject: &Subject) -> Result<()> {
    let applied = at_once(|number| {
        let record = Record {
            id: Some("wanted".into()),
            ..record(number)
        };
        subject.store().apply(&subject.network, &saving([&record]))
    })?;
    let winners = applied.iter().filter(|it| **it == Applied::Done).count();
    same("the number of winners", &winners, &1)?;
    same("the payments", &subject.find(Query::Watched)?.len(), &1)
}
