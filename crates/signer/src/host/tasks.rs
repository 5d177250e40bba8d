//! Independent pieces of work: on rayon's threads with the `threads` feature, else in turn.

use std::sync::Mutex;
#[cfg(feature = "threads")]
use std::{
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::{Duration, Instant},
};

use crate::{
    hash::{Group, ROOM, Room},
    wipe,
};

pub type Task<'a> = Box<dyn FnOnce(&mut Room) + Send + 'a>;

/// Runs every task. They start in their order, so the short ones belong at the end. Each thread
/// then wipes its stack, which holds its room.
pub fn run(tasks: Vec<Task>) {
    let helpers = threads().min(tasks.len()).saturating_sub(1);
    let waiting = Mutex::new(tasks.into_iter());
    let next = || waiting.lock().expect("no task runs under the lock").next();
    with_helpers(helpers, &|| {
        wipe::after(|| {
            let room = &mut [Group::ZERO; ROOM];
            while let Some(task) = next() {
                task(room);
            }
        });
    });
}

/// How many tasks run at once.
pub fn threads() -> usize {
    #[cfg(feature = "threads")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "threads"))]
    1
}

#[cfg(not(feature = "threads"))]
fn with_helpers(_: usize, work: &(dyn Fn() + Sync)) {
    work();
}

/// Runs `work` here and on `helpers` more threads. This one starts while they are still waking.
#[cfg(feature = "threads")]
fn with_helpers(helpers: usize, work: &(dyn Fn() + Sync)) {
    let (working, staying) = (AtomicUsize::new(1 + helpers), AtomicUsize::new(helpers));
    let take_part = || {
        work();
        working.fetch_sub(1, Relaxed);
        stay_awake_until_zero(&working);
    };
    let help = || {
        take_part();
        staying.fetch_sub(1, Relaxed);
    };
    in_place_scope(|scope| {
        for _ in 0..helpers {
            scope.spawn(|_| help());
        }
        take_part();
        stay_awake_until_zero(&staying);
    });
}

#[cfg(feature = "threads")]
fn in_place_scope<'a>(work: impl FnOnce(&rayon::Scope<'a>)) {
    match forked::is_child() {
        false => rayon::in_place_scope(work),
        true => forked::pool().in_place_scope(work),
    }
}

/// Waking a thread takes a good part of a quick signature, so a short wait is better spent awake.
#[cfg(feature = "threads")]
fn stay_awake_until_zero(count: &AtomicUsize) {
    let deadline = Instant::now() + Duration::from_micros(200);
    while count.load(Relaxed) > 0 && Instant::now() < deadline {
        std::thread::yield_now();
    }
}

/// A process made by `fork` inherits rayon's pool without its threads, and would wait for ever.
#[cfg(feature = "threads")]
mod forked {
    use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
    use std::sync::{Arc, Mutex};

    use rayon::{ThreadPool, ThreadPoolBuilder};

    /// Whether an ancestor of this process has used the pool.
    pub fn is_child() -> bool {
        static FIRST_USER: AtomicU32 = AtomicU32::new(0);
        let process = std::process::id();
        let first = FIRST_USER.compare_exchange(0, process, SeqCst, SeqCst);
        first.is_err_and(|first| first != process)
    }

    /// A pool whose threads are this process's own.
    pub fn pool() -> Arc<ThreadPool> {
        static KEPT: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
        let build = || Arc::new(ThreadPoolBuilder::new().build().expect("threads can start"));
        // The lock's holder may be a thread that the fork left behind, so nobody waits for it.
        let Ok(mut kept) = KEPT.try_lock() else {
            return build();
        };
        let process = std::process::id();
        // Dropping an ancestor's pool would take the locks of threads that are not here.
        std::mem::forget(kept.take_if(|(owner, _)| *owner != process));
        kept.get_or_insert_with(|| (process, build())).1.clone()
    }
}
