//! Time, for waiting.

use std::time::Duration;

/// Tells the time, and lets it pass.
pub trait Clock {
    /// The time since 1970. It must not go back while the program runs.
    fn now(&self) -> Duration;

    /// Returns once this much time has passed.
    fn sleep(&self, duration: Duration);
}

/// Paces a polling loop, quickly at first, until the patience is used up.
pub(crate) struct Patience<'a> {
    clock: &'a dyn Clock,
    deadline: Duration,
    pause: Duration,
    longest_pause: Duration,
}

impl<'a> Patience<'a> {
    pub fn start(clock: &'a dyn Clock, patience: Duration) -> Self {
        Self {
            clock,
            deadline: clock.now().saturating_add(patience),
            pause: Duration::from_millis(50),
            longest_pause: Duration::from_secs(2),
        }
    }

    /// For a turn, which passes within moments and costs no request to ask for.
    pub fn brisk(mut self) -> Self {
        (self.pause, self.longest_pause) = (Duration::from_millis(10), Duration::from_millis(25));
        self
    }

    /// Sleeps and returns true, unless the time is up.
    pub fn tick(&mut self) -> bool {
        let left = self.deadline.saturating_sub(self.clock.now());
        self.clock.sleep(self.pause.min(left));
        self.pause = (self.pause * 3 / 2).min(self.longest_pause);
        !left.is_zero()
    }
}
