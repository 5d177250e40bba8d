//! Being polite to a server: few requests at once, and none while it has asked for a pause.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::lock;

pub(super) const MAX_AT_ONCE: usize = 4;

#[derive(Default)]
pub(super) struct Pace {
    under_way: Mutex<usize>,
    freed: Condvar,
    paused_until: Mutex<Option<Instant>>,
}

/// Leave to make one request.
pub(super) struct Turn<'a>(&'a Pace);

impl Pace {
    pub fn turn(&self) -> Turn<'_> {
        let is_full = |count: &mut usize| *count == MAX_AT_ONCE;
        let count = self.freed.wait_while(lock(&self.under_way), is_full);
        *count.unwrap_or_else(PoisonError::into_inner) += 1;
        let end = *lock(&self.paused_until);
        if let Some(end) = end {
            std::thread::sleep(end.saturating_duration_since(Instant::now()));
        }
        Turn(self)
    }

    /// Holds back the requests of every thread.
    pub fn pause(&self, pause: Duration) {
        let mut end = lock(&self.paused_until);
        *end = (*end).max(Instant::now().checked_add(pause));
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *lock(&self.0.under_way) -= 1;
        self.0.freed.notify_one();
    }
}

/// The results of two jobs, of which the first runs in a thread of its own.
pub(super) fn side_by_side<A: Send, B>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B,
) -> (A, B) {
    std::thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        let first = first.join();
        (
            first.unwrap_or_else(|it| std::panic::resume_unwind(it)),
            second,
        )
    })
}

/// The result of `job` for each item, in order. All run at once.
pub(super) fn all_at_once<I: Sync, T: Send>(
    items: &[I],
    job: &(impl Fn(&I) -> T + Sync),
) -> Vec<T> {
    match items {
        [] => Vec::new(),
        [only] => vec![job(only)],
        [rest @ .., last] => {
            let (last, mut results) = side_by_side(|| job(last), || all_at_once(rest, job));
            results.push(last);
            results
        }
    }
}
