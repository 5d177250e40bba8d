use std::time::{Duration, Instant, UNIX_EPOCH};

use ckb_sphincs_wallet::clock::Clock;

/// The system's time. It is read once, so that setting the clock does not cut a wait short.
#[derive(Clone, Copy, Debug)]
pub struct SystemClock {
    date: Duration,
    read_at: Instant,
}

impl SystemClock {
    /// Reads the time.
    pub fn new() -> Self {
        Self {
            date: UNIX_EPOCH.elapsed().unwrap_or_default(),
            read_at: Instant::now(),
        }
    }
}

impl Default for SystemClock {
    fn default() -> Self {
        Self::new()
    }
}

impl Clock for SystemClock {
    fn now(&self) -> Duration {
        self.date + self.read_at.elapsed()
    }

    fn sleep(&self, duration: Duration) {
        std::thread::sleep(duration);
    }
}
