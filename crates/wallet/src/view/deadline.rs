//! Waiting for something, up to a deadline.

use std::time::Duration;

use crate::clock::Clock;

/// Paces a polling loop, quickly at first, until the time is up.
pub(crate) struct Deadline<'a> {
    clock: &'a dyn Clock,
    end: Duration,
    pause: Duration,
    longest_pause: Duration,
}

impl<'a> Deadline<'a> {
    pub fn start(clock: &'a dyn Clock, patience: Duration) -> Self {
        Self {
            clock,
            end: clock.now().saturating_add(patience),
            pause: Duration::from_millis(50),
            longest_pause: Duration::from_secs(2),
        }
    }

    /// For a lock, which passes within moments and costs no request to ask for.
    pub fn brisk(mut self) -> Self {
        self.pause = Duration::from_millis(10);
        self.longest_pause = Duration::from_millis(25);
        self
    }

    /// Sleeps and returns true, unless the time is up.
    pub fn tick(&mut self) -> bool {
        let left = self.end.saturating_sub(self.clock.now());
        self.clock.sleep(self.pause.min(left));
        self.pause = (self.pause * 3 / 2).min(self.longest_pause);
        !left.is_zero()
    }
}
