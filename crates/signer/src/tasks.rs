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
    return rayon::scope(|_| work());
    #[cfg(not(feature = "threads"))]
    work()
}
