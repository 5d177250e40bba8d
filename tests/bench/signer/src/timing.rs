//! Clocks, and the best of many runs.

use std::time::{Duration, Instant};

use rayon::ThreadPool;
use serde::{Deserialize, Serialize};

/// Rounds go on until there are this many and they have taken this long.
const MIN_ROUNDS: usize = 5;
const MIN_TIME: Duration = Duration::from_secs(2);

/// The least that each job returns. The jobs take turns, so that a busy spell of the machine
/// falls on all alike.
pub fn best(jobs: &[&dyn Fn() -> f64]) -> Vec<f64> {
    let mut best = vec![f64::INFINITY; jobs.len()];
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < MIN_ROUNDS || start.elapsed() < MIN_TIME {
        for (job, best) in jobs.iter().zip(&mut best) {
            *best = best.min(job());
        }
        rounds += 1;
    }
    best
}

/// The CPU time of a job that stays on this thread, which other programs hardly change.
pub fn thread_ms<T>(job: impl FnOnce() -> T) -> (f64, T) {
    let start = clock_ms(libc::CLOCK_THREAD_CPUTIME_ID);
    let result = std::hint::black_box(job());
    (clock_ms(libc::CLOCK_THREAD_CPUTIME_ID) - start, result)
}

/// [`thread_ms`] on the one thread of `pool`, which takes the caller's core. The peers run there,
/// and the cores of a virtual machine can differ by half for seconds.
pub fn pool_thread_ms<T>(pool: &ThreadPool, job: impl FnOnce() -> T + Send) -> f64 {
    // SAFETY: these calls read or write only `cores`, and any bits are a value of it.
    #[cfg(target_os = "linux")]
    unsafe {
        let mut cores: libc::cpu_set_t = std::mem::zeroed();
        libc::CPU_SET(libc::sched_getcpu() as usize, &mut cores);
        let pinned = pool.install(|| libc::sched_setaffinity(0, size_of_val(&cores), &cores));
        assert_eq!(pinned, 0);
    }
    pool.install(|| thread_ms(job).0)
}

/// How long a job took, by the wall clock and in CPU time of all threads.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Time {
    pub wall_ms: f64,
    pub cpu_ms: f64,
}

pub fn time<T>(job: impl FnOnce() -> T) -> (Time, T) {
    let (wall, cpu) = (Instant::now(), clock_ms(libc::CLOCK_PROCESS_CPUTIME_ID));
    let result = std::hint::black_box(job());
    let wall_ms = wall.elapsed().as_secs_f64() * 1e3;
    let cpu_ms = clock_ms(libc::CLOCK_PROCESS_CPUTIME_ID) - cpu;
    (Time { wall_ms, cpu_ms }, result)
}

fn clock_ms(clock: libc::clockid_t) -> f64 {
    let mut now = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the pointer is to a timespec that outlives the call.
    assert_eq!(unsafe { libc::clock_gettime(clock, &mut now) }, 0);
    now.tv_sec as f64 * 1e3 + now.tv_nsec as f64 / 1e6
}

/// Three significant digits, or two decimals.
pub fn figure(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 2.0);
    format!("{value:.*}", decimals as usize)
}
