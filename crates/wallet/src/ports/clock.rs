//! Time, for waiting.

use std::time::Duration;

/// Tells the time, and lets it pass.
pub trait Clock {
    /// The time since 1970. It must not go back while the program runs.
    fn now(&self) -> Duration;

    /// Returns once this much time has passed.
    fn sleep(&self, duration: Duration);
}
