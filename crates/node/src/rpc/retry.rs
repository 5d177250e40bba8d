//! Trying a request again after a failure that may pass.

use std::time::Duration;

use reqwest::StatusCode;

use super::http::{Failure, Http};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const BRIEF_TRIES: u32 = 3;
const TRIES_AFTER_RESETS: u32 = 4;
/// The pauses between so many add up to about 3 seconds.
const TRIES_AFTER_SERVER_ERRORS: u32 = 6;
const TRIES_AFTER_TIMEOUTS: u32 = 2;

/// How long to go on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    Once,
    /// For a request that has another way to go.
    Brief,
    Full,
}

impl Failure {
    /// Whether the same request may well succeed later.
    pub fn may_pass(&self) -> bool {
        match self {
            Self::Reset(_) | Self::Timeout => true,
            Self::Status(StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT, _) => true,
            Self::Status(status, _) => status.is_server_error(),
            _ => false,
        }
    }

    /// A server that says that it is busy is waited for until the timeout.
    fn most_tries(&self) -> u32 {
        match self {
            Self::Status(StatusCode::TOO_MANY_REQUESTS, _) | Self::Status(_, Some(_)) => u32::MAX,
            Self::Reset(_) => TRIES_AFTER_RESETS,
            _ => TRIES_AFTER_SERVER_ERRORS,
        }
    }
}

impl Http {
    /// Repeats `attempt` with growing pauses, which add up to no more than the timeout.
    pub fn retry<T>(
        &self,
        effort: Effort,
        mut attempt: impl FnMut() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut tries = 0;
        let mut timeouts = 0;
        let mut backoff = FIRST_PAUSE;
        let mut time_left = self.timeout;
        loop {
            let failure = match attempt() {
                Err(failure) if failure.may_pass() => failure,
                outcome => return outcome,
            };
            tries += 1;
            timeouts += u32::from(matches!(failure, Failure::Timeout));
            let most_tries = match effort {
                Effort::Once => 1,
                Effort::Brief => BRIEF_TRIES,
                Effort::Full => failure.most_tries(),
            };
            let pause = match failure {
                Failure::Status(_, Some(wait)) => wait.max(backoff),
                _ => with_jitter(backoff),
            };
            let is_over = tries >= most_tries || timeouts == TRIES_AFTER_TIMEOUTS;
            if pause > time_left {
                return Err(failure);
            }
            // The server's wish also holds for whatever is asked next.
            if !is_over || matches!(failure, Failure::Status(_, Some(_))) {
                self.pace.pause(pause);
            }
            if is_over {
                return Err(failure);
            }
            time_left -= pause;
            backoff = (backoff * 2).min(LONGEST_PAUSE);
        }
    }
}

/// Up to a quarter less, so that clients that failed together do not come back together.
fn with_jitter(pause: Duration) -> Duration {
    pause - pause * (getrandom::u32().unwrap_or(0) % 256) / 1024
}
