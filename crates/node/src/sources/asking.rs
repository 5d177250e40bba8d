//! Which sources count, asking them side by side, and failing over.

use std::panic::resume_unwind;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use ckb_sphincs_core::{Error, ErrorKind, Result, error};
use ckb_sphincs_wallet::chain::{ChainInfo, Ledger, SyncState};
use ckb_sphincs_wallet::clock::Clock;
use ckb_sphincs_wallet::{Cause, Staleness};

use super::{AgreedChain, QUORUM, lock};
use crate::{RpcChain, SystemClock};

/// For so long, a source that has failed is asked only if the others are too few.
const REST: Duration = Duration::from_secs(300);
/// For so long, a source that was current is taken to be so still.
const FRESH: Duration = Duration::from_secs(10);

pub(super) struct Source {
    pub chain: RpcChain,
    pub name: String,
    standing: Mutex<Standing>,
}

#[derive(Clone, Copy)]
enum Standing {
    Unchecked,
    /// It is on the right chain, and was current at this time.
    Current(Instant, Option<SyncState>),
    Failed(Instant),
}

/// What one source says.
pub(super) struct Answer<'s, T> {
    pub node: &'s str,
    pub value: T,
}

impl Source {
    pub fn new(chain: RpcChain) -> Self {
        Self {
            name: chain.name(),
            chain,
            standing: Mutex::new(Standing::Unchecked),
        }
    }

    pub fn is_resting(&self) -> bool {
        matches!(*lock(&self.standing), Standing::Failed(at) if at.elapsed() < REST)
    }

    /// How far it has come. Fails unless it is current.
    pub fn current_state(&self) -> Result<Option<SyncState>> {
        if let Standing::Current(at, state) = *lock(&self.standing)
            && at.elapsed() < FRESH
        {
            return Ok(state);
        }
        let state = self.chain.sync_state()?;
        if let Some(staleness) = state.and_then(|it| Staleness::of(it, SystemClock::new().now())) {
            return Err(error!(Node, "{staleness}"));
        }
        *lock(&self.standing) = Standing::Current(Instant::now(), state);
        Ok(state)
    }

    /// Puts its name in an error that lacks it.
    pub fn blame(&self, failure: Error) -> Error {
        if failure.to_string().contains(&self.name) {
            return failure;
        }
        failure.about(&self.name)
    }
}

impl AgreedChain {
    /// Checks that a source is on the right chain, and current.
    pub(super) fn admit(&self, source: &Source) -> Result<ChainInfo> {
        let info = source.chain.info()?;
        let first = || (info.network.clone(), Some(source.name.clone()));
        let (expected, other) = self.network.get_or_init(first);
        if info.network != *expected {
            return Err(Error::from(Cause::WrongNetwork {
                node: source.name.clone(),
                found: info.network,
                expected: expected.clone(),
                other: other.clone(),
            }));
        }
        source.current_state()?;
        Ok(info)
    }

    /// Runs `question` on a source, after admitting that if need be.
    pub(super) fn admitted<T>(
        &self,
        source: &Source,
        question: impl FnOnce(&Source) -> Result<T>,
    ) -> Result<T> {
        let is_admitted = matches!(*lock(&source.standing), Standing::Current(..));
        if !is_admitted {
            self.admit(source)?;
        }
        question(source)
    }

    /// The answers of all current sources, of which there are at least two.
    pub(super) fn ask_all<T: Send>(
        &self,
        question: impl Fn(&RpcChain) -> Result<T> + Sync,
    ) -> Result<Vec<Answer<'_, T>>> {
        self.gather(|source| self.admitted(source, |it| question(&it.chain)))
    }

    /// The same, with admitting left to the question.
    pub(super) fn gather<T: Send>(
        &self,
        question: impl Fn(&Source) -> Result<T> + Sync,
    ) -> Result<Vec<Answer<'_, T>>> {
        let mut tally = Tally::default();
        let (mut resting, mut fit) = self.by_fitness();
        if fit.len() < QUORUM {
            fit.append(&mut resting);
        }
        for sources in [fit, resting] {
            for (source, outcome) in sources.iter().zip(side_by_side(&sources, &question)) {
                tally.add(source, outcome)?;
            }
            if tally.answers.len() >= QUORUM {
                break;
            }
        }
        tally.ensure_quorum()?;
        self.warn_of_failures(&tally);
        Ok(tally.answers)
    }

    /// The source that is left out may be the one that the user relies on.
    pub(super) fn warn_of_failures<T>(&self, tally: &Tally<T>) {
        for failure in &tally.failures {
            (self.on_failover)(&format!("{failure}. Going on with the other sources"));
        }
    }

    /// Every source, with those that have failed lately last.
    pub(super) fn in_turn(&self) -> Vec<&Source> {
        let (resting, fit) = self.by_fitness();
        [fit, resting].concat()
    }

    fn by_fitness(&self) -> (Vec<&Source>, Vec<&Source>) {
        self.sources.iter().partition(|it| it.is_resting())
    }
}

/// The outcomes of one question.
pub(super) struct Tally<'s, T> {
    pub answers: Vec<Answer<'s, T>>,
    failures: Vec<Error>,
}

impl<T> Default for Tally<'_, T> {
    fn default() -> Self {
        Self {
            answers: Vec::new(),
            failures: Vec::new(),
        }
    }
}

impl<'s, T> Tally<'s, T> {
    /// Fails only for an error that no other source can make good.
    pub fn add(&mut self, source: &'s Source, outcome: Result<T>) -> Result<()> {
        let node = &source.name;
        match outcome {
            Ok(value) => self.answers.push(Answer { node, value }),
            Err(failure) if failure.kind() == ErrorKind::Node => {
                *lock(&source.standing) = Standing::Failed(Instant::now());
                self.failures.push(source.blame(failure));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    pub fn ensure_quorum(&self) -> Result<()> {
        if self.answers.len() >= QUORUM {
            return Ok(());
        }
        Err(Error::from(Cause::TooFewSources {
            current: self.answers.first().map(|it| it.node.into()),
            failures: self.failures.clone(),
        }))
    }
}

pub(super) fn side_by_side<T: Send>(
    sources: &[&Source],
    question: &(impl Fn(&Source) -> T + Sync),
) -> Vec<T> {
    thread::scope(|scope| {
        let running = sources.iter().map(|it| scope.spawn(move || question(it)));
        Vec::from_iter(running).into_iter().map(join).collect()
    })
}

pub(super) fn join<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}
