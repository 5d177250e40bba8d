//! Best-of-many wall-clock times.

use std::time::{Duration, Instant};

/// Rounds go on until there are this many and they have taken this long.
const MIN_ROUNDS: usize = 3;
const MIN_TIME: Duration = Duration::from_millis(500);

/// The best time of each job in milliseconds. The jobs take turns, so that a busy spell of the
/// machine falls on all alike.
pub fn best_ms(jobs: &[&dyn Fn()]) -> Vec<f64> {
    let mut best = vec![f64::INFINITY; jobs.len()];
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < MIN_ROUNDS || start.elapsed() < MIN_TIME {
        for (job, best) in jobs.iter().zip(&mut best) {
            *best = best.min(once_ms(job).0);
        }
        rounds += 1;
    }
    best
}

/// The time of one run in milliseconds, and its result.
pub fn once_ms<T>(job: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = job();
    (start.elapsed().as_secs_f64() * 1e3, result)
}
