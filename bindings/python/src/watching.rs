//! Long work with a limited-use key: its progress, and Ctrl-C.

use std::ffi::CString;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::sdk::{watched_copy, work_name};
use ckb_sphincs_core::signer::caveat;
use ckb_sphincs_core::sphincs::{ParamSet, Progress, SecretKey, Watcher};
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;

use crate::errors::{detached, raise};

const PAUSE: Duration = Duration::from_millis(100);

/// Called with the name of the work, and the fraction of it that is done.
pub type OnProgress<'a, 'py> = Option<&'a Bound<'py, PyAny>>;

/// Reads the name of a set that the caller has chosen for a key.
pub fn chosen_set(py: Python, name: &str) -> PyResult<ParamSet> {
    let set = name.parse().map_err(raise)?;
    if let Some(caveat) = caveat(set) {
        PyErr::warn(
            py,
            &py.get_type::<PyUserWarning>(),
            &CString::new(caveat)?,
            1,
        )?;
    }
    Ok(set)
}

/// Runs `work` on a thread of its own, as only the caller's can take Python's signals. An
/// exception from a signal or from `on_progress` stops the work, and is raised.
pub fn watched<T: Send>(
    py: Python,
    on_progress: OnProgress,
    work: impl FnOnce(&Watcher) -> Result<T> + Send,
) -> PyResult<T> {
    let shared = Arc::new((Mutex::new(None::<Progress>), AtomicBool::new(false)));
    let latest = |it: &Mutex<_>, new| {
        std::mem::replace(&mut *it.lock().unwrap_or_else(PoisonError::into_inner), new)
    };
    let theirs = shared.clone();
    let watcher = Watcher::new(move |progress| {
        latest(&theirs.0, Some(progress));
        if theirs.1.load(Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    let report = || -> PyResult<()> {
        if let Some((call, it)) = on_progress.zip(latest(&shared.0, None)) {
            call.call1((work_name(it.work), it.done as f64 / it.total as f64))?;
        }
        py.check_signals()
    };
    std::thread::scope(|scope| {
        // The channel carries nothing: it closes when the work ends.
        let (running, mut ended) = mpsc::channel::<()>();
        let worker = scope.spawn(move || {
            let _running = running;
            work(&watcher)
        });
        let outcome = loop {
            let ended = &mut ended;
            let waited = py.detach(move || ended.recv_timeout(PAUSE));
            let reported = report();
            if reported.is_err() || waited != Err(mpsc::RecvTimeoutError::Timeout) {
                break reported;
            }
        };
        shared.1.store(outcome.is_err(), Relaxed);
        let result = py.detach(|| worker.join());
        let result = result.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        outcome.and(result.map_err(raise))
    })
}

/// Signs without the GIL, and with a slow key, as [`watched`] does.
pub fn signing<T: Send>(
    py: Python,
    key: &SecretKey,
    on_progress: OnProgress,
    sign: impl FnOnce(&SecretKey) -> Result<T> + Send,
) -> PyResult<T> {
    if key.set().is_limited_use() {
        watched(py, on_progress, |watcher| {
            sign(&watched_copy(key, watcher)?)
        })
    } else {
        detached(py, || sign(key))
    }
}
