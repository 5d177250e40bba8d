//! What a node has shown of its limits: how long a batch may be, and which methods it keeps to
//! itself.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::call::Call;

pub(super) const MAX_BATCH_LEN: usize = 200;
/// A method that was refused is not asked for again for so long.
const REFUSAL_LIFE: Duration = Duration::from_secs(60);
/// After so many requests have passed, a limit that may have been a fault is doubled.
const FIRST_PROBATION: u32 = 8;

pub(super) struct Limits {
    /// At 1, calls go alone.
    pub batch_len: usize,
    /// The longest batch that was not turned down for certain.
    ceiling: usize,
    passes: u32,
    probation: u32,
    refused: HashMap<&'static str, Instant>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            batch_len: MAX_BATCH_LEN,
            ceiling: MAX_BATCH_LEN,
            passes: 0,
            probation: FIRST_PROBATION / 2,
            refused: HashMap::new(),
        }
    }
}

impl Limits {
    /// A batch of `len` was turned down: for certain, or with a failure that a busy server has too.
    pub fn turned_down(&mut self, len: usize, is_certain: bool) {
        self.batch_len = self.batch_len.min(len / 2).max(1);
        self.passes = 0;
        if is_certain {
            self.ceiling = self.batch_len;
        } else {
            self.probation = self.probation.saturating_mul(2);
        }
    }

    pub fn passed(&mut self) {
        self.passes += 1;
        if self.passes >= self.probation {
            self.batch_len = (self.batch_len * 2).min(self.ceiling);
            self.passes = 0;
        }
    }

    pub fn refuse(&mut self, call: &Call) {
        self.refused.insert(call.method, Instant::now());
    }

    pub fn is_refused(&self, call: &Call) -> bool {
        let refusal = self.refused.get(call.method);
        call.is_optional && refusal.is_some_and(|it| it.elapsed() < REFUSAL_LIFE)
    }
}
