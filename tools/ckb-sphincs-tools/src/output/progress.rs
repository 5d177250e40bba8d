//! The line on standard error that shows that work is going on.

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ckb_sphincs_core::sphincs::{Progress, Watcher, Work};
use ckb_sphincs_core::text::printable;
use indicatif::{ProgressBar, ProgressStyle};

/// Without a terminal, long work is logged in steps of so many per cent.
const LOGGED_STEP: u64 = 20;

#[derive(Clone, Default)]
pub struct Spinner(Arc<Mutex<Option<ProgressBar>>>);

impl Spinner {
    fn slot(&self) -> MutexGuard<'_, Option<ProgressBar>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn start(&self, step: &str) {
        self.stop();
        let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})");
        let spinner = ProgressBar::new_spinner()
            .with_style(style.expect("the template is valid"))
            .with_message(printable(step));
        spinner.enable_steady_tick(Duration::from_millis(100));
        *self.slot() = Some(spinner);
    }

    pub fn stop(&self) {
        if let Some(spinner) = self.slot().take() {
            spinner.finish_and_clear();
        }
    }

    /// It never stops the work. Ctrl-C does, as nothing is written or sent meanwhile.
    pub fn watcher(&self) -> Watcher {
        let spinner = self.clone();
        let logged = AtomicU64::new(u64::MAX);
        let is_terminal = io::stderr().is_terminal();
        Watcher::new(move |progress: Progress| {
            let percent = 100 * progress.done / progress.total;
            let line = match progress.work {
                Work::Key => format!("Building the key's tree: {percent}%"),
                Work::Signature => format!("Making a signature: {percent}%"),
            };
            if is_terminal {
                spinner.show(&line);
            } else if logged.swap(percent / LOGGED_STEP, Ordering::Relaxed) != percent / LOGGED_STEP
            {
                // There is nowhere left to report that standard error is closed.
                let _ = writeln!(io::stderr(), "{line}");
            }
            ControlFlow::Continue(())
        })
    }

    fn show(&self, line: &str) {
        let running = self.slot().clone();
        match running {
            Some(spinner) => spinner.set_message(line.to_owned()),
            None => self.start(line),
        }
    }
}
