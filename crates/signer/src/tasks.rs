//! Independent pieces of work: on rayon's threads with the `threads` feature, else in turn.

/// `task(0)` to `task(count - 1)`, in that order.
pub fn map<T: Send>(count: usize, task: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
    #[cfg(feature = "threads")]
    {
        use rayon::prelude::*;
        (0..count)
            .into_par_iter()
            .with_max_len(1)
            .map(task)
            .collect()
    }
    #[cfg(not(feature = "threads"))]
    (0..count).map(task).collect()
}

/// How many tasks run at once.
pub fn threads() -> usize {
    #[cfg(feature = "threads")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "threads"))]
    1
}

/// The results of both tasks.
pub fn join<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    #[cfg(feature = "threads")]
    return rayon::join(a, b);
    #[cfg(not(feature = "threads"))]
    (a(), b())
}

/// Moves `work` onto the pool, so that the threads are woken once for all its tasks.
pub fn enter<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    #[cfg(feature = "threads")]
    return match forked::is_child() {
        false => rayon::scope(|_| work()),
        true => forked::pool().install(work),
    };
    #[cfg(not(feature = "threads"))]
    work()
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
