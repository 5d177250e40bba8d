//! Telling the caller how far long work has come, and letting it stop the work.

use std::{
    fmt,
    ops::ControlFlow,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

use super::tasks::{self, Task};
use crate::{Error, ParamSet};

/// What takes long with a limited-use set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Work {
    /// Building a key's tree.
    Key,
    /// Signing.
    Signature,
}

/// `done` of `total` parts of some work are finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    pub work: Work,
    pub done: u64,
    pub total: u64,
}

type Callback = dyn Fn(Progress) -> ControlFlow<()> + Send + Sync;

/// Follows the long work of the limited-use sets. Other sets never call it, and the default one
/// does nothing.
#[derive(Clone, Default)]
pub struct Watcher(Option<Arc<Callback>>);

impl Watcher {
    /// `callback` is called at the start, at the end and up to 2,048 times between, from any
    /// thread. For one piece of work the calls do not overlap and `done` never falls. If it
    /// returns `Break`, the work ends with [`Error::Interrupted`].
    pub fn new(callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(callback)))
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher").finish_non_exhaustive()
    }
}

/// Runs the tasks of one piece of work under a watcher.
pub(super) struct Meter<'a> {
    callback: Option<&'a Callback>,
    work: Work,
}

impl<'a> Meter<'a> {
    pub fn new(set: ParamSet, watcher: &'a Watcher, work: Work) -> Self {
        let callback = watcher.0.as_deref().filter(|_| set.is_limited_use());
        Self { callback, work }
    }

    /// [`tasks::run`], unless the watcher stops it.
    pub fn run(&self, tasks: Vec<Task>) -> Result<(), Error> {
        let Some(callback) = self.callback else {
            tasks::run(tasks);
            return Ok(());
        };
        let (work, total) = (self.work, tasks.len() as u64);
        let (done, stopped, turn) = (AtomicU64::new(0), AtomicBool::new(false), Mutex::new(()));
        let report = || {
            // No thread waits for a slow watcher: the next report covers its task.
            if let Ok(_turn) = turn.try_lock()
                && !stopped.load(Relaxed)
            {
                let done = done.load(Relaxed);
                stopped.store(callback(Progress { work, done, total }).is_break(), Relaxed);
            }
        };
        report();
        let watched = tasks.into_iter().map(|task| -> Task {
            Box::new(|room| {
                if !stopped.load(Relaxed) {
                    task(room);
                    if done.fetch_add(1, Relaxed) + 1 < total {
                        report();
                    }
                }
            })
        });
        tasks::run(watched.collect());
        report();
        match stopped.into_inner() {
            true => Err(Error::Interrupted),
            false => Ok(()),
        }
    }
}
