//! One call of the wallet, on a thread of its own, as only the caller's can take Python's signals.
//!
//! Ctrl-C unwinds that thread at its next step. To the payment engine that is a crash, which it is
//! made to survive, and its locks are freed on the way.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{process, thread};

use ckb_sphincs_core::{Result, error};
use pyo3::prelude::*;

use crate::errors::raise;

/// How often the caller's thread looks for signals.
const PAUSE: Duration = Duration::from_millis(50);
/// How long a stopped call is waited for. One that hangs in a request is then left to end alone.
const GRACE: Duration = Duration::from_millis(500);
/// As much as the tool's main thread has.
const STACK_LEN: usize = 8 << 20;

enum Event {
    /// The name of a logger's method, and the message.
    Log(&'static str, String),
    /// Is answered if no signal has come.
    MayGoOn(Sender<()>),
}

#[derive(Default)]
struct Stop {
    is_set: Mutex<bool>,
    was_set: Condvar,
}

impl Stop {
    fn lock(&self) -> MutexGuard<'_, bool> {
        self.is_set.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The working thread's link to its caller. Any method may unwind, once the caller has gone.
#[derive(Clone)]
pub struct Caller {
    events: Arc<Sender<Event>>,
    stop: Arc<Stop>,
}

impl Caller {
    pub fn inform(&self, message: &str) {
        self.send(Event::Log("info", message.into()));
    }

    pub fn warn(&self, message: &str) {
        self.send(Event::Log("warning", message.into()));
    }

    /// Warns from any thread, and never unwinds. The call can end while this lives.
    pub fn warner(&self) -> impl Fn(&str) + Send + Sync + 'static {
        let events = Arc::downgrade(&self.events);
        move |message| {
            if let Some(events) = events.upgrade() {
                events.send(Event::Log("warning", message.into())).ok();
            }
        }
    }

    /// Says whether the caller has gone, on any thread, and never unwinds.
    pub fn gone_test(&self) -> impl Fn() -> bool + Send + Sync + 'static {
        let stop = self.stop.clone();
        move || *stop.lock()
    }

    pub fn sleep(&self, duration: Duration) {
        let stop = &self.stop;
        let waited = (stop.was_set).wait_timeout_while(stop.lock(), duration, |is_set| !*is_set);
        drop(waited);
        unwind_if(self.has_gone());
    }

    /// Does `work` wholly before the caller raises its exception, or not at all.
    pub fn while_there<T>(&self, work: impl FnOnce() -> T) -> T {
        let (answer, answered) = mpsc::channel();
        self.send(Event::MayGoOn(answer));
        unwind_if(answered.recv().is_err());
        let has_gone = self.stop.lock();
        unwind_if(*has_gone);
        work()
    }

    fn has_gone(&self) -> bool {
        *self.stop.lock()
    }

    fn send(&self, event: Event) {
        unwind_if(self.has_gone() || self.events.send(event).is_err());
    }
}

/// This prints nothing, as a panic would.
fn unwind_if(has_gone: bool) {
    if has_gone && !thread::panicking() {
        resume_unwind(Box::new("the caller has gone"));
    }
}

/// Runs `work` without the GIL. An exception from a signal or from logging stops it, and is raised.
pub fn run<T: Send + 'static>(
    py: Python,
    work: impl FnOnce(&Caller) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let logger = (py.import("logging")?).call_method1("getLogger", ("ckb_sphincs",))?;
    let running = Running::start().map_err(raise)?;
    let (events, mut inbox) = mpsc::channel();
    let stop = Arc::<Stop>::default();
    let caller = Caller {
        events: Arc::new(events),
        stop: stop.clone(),
    };
    let worker = thread::Builder::new().stack_size(STACK_LEN);
    let worker = worker.spawn(move || {
        let _running = running;
        work(&caller)
    })?;

    let Err(exception) = attend(&logger, &mut inbox) else {
        let result = py.detach(|| worker.join());
        let result = result.unwrap_or_else(|panic| resume_unwind(panic));
        return result.map_err(raise);
    };
    py.detach(move || {
        *stop.lock() = true;
        stop.was_set.notify_all();
        if has_ended(&inbox) {
            drop(worker.join());
        }
    });
    Err(exception)
}

/// Returns once the work has ended, which closes the channel.
fn attend(logger: &Bound<PyAny>, inbox: &mut Receiver<Event>) -> PyResult<()> {
    let py = logger.py();
    loop {
        let inbox = &mut *inbox;
        let event = py.detach(move || inbox.recv_timeout(PAUSE));
        py.check_signals()?;
        match event {
            Ok(Event::Log(level, message)) => drop(logger.call_method1(level, ("%s", message))?),
            Ok(Event::MayGoOn(answer)) => answer.send(()).unwrap_or_default(),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}

fn has_ended(inbox: &Receiver<Event>) -> bool {
    let end = Instant::now() + GRACE;
    loop {
        if let Err(cause) = inbox.recv_timeout(end.saturating_duration_since(Instant::now())) {
            return cause == RecvTimeoutError::Disconnected;
        }
    }
}

/// A process's id in the upper half, and how many calls it is running in the lower.
static RUNNING: AtomicU64 = AtomicU64::new(0);

/// A child of `fork` inherits SQLite's locks from the calls that ran then, but not the threads that
/// would free them.
struct Running;

impl Running {
    fn start() -> Result<Self> {
        let process = u64::from(process::id()) << 32;
        let counted = RUNNING.fetch_update(SeqCst, SeqCst, |running| {
            let calls = running & u64::from(u32::MAX);
            (calls == 0 || running - calls == process).then_some(process + calls + 1)
        });
        counted.map(|_| Self).map_err(|_| {
            error!(
                Refused,
                "this process was forked while another thread was in a call of a Wallet, so it \
                 cannot use one: fork before threads start, or use multiprocessing's \"spawn\""
            )
        })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, SeqCst);
    }
}
