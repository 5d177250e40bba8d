//! PyCryptodome, the one peer that has the limited-use sets, in a process of its own.

use std::{
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use ckb_sphincs_signer::{ParamSet, Work};
use serde::Deserialize;

use crate::{MESSAGE, Options, timing::Time};

pub const NAME: &str = "PyCryptodome";

pub struct Job<'a> {
    pub work: Work,
    pub set: ParamSet,
    pub secret_key: &'a [u8],
    /// The public key or the deterministic signature that the signer gave.
    pub expected: &'a [u8],
    pub threads: usize,
    pub runs: usize,
}

#[derive(Deserialize)]
struct Answer {
    time: Time,
    hex: String,
}

impl Job<'_> {
    /// The best time of the runs, or none if they were stopped after `limit_ms`.
    pub fn time(&self, options: &Options, limit_ms: f64) -> Result<Option<Time>> {
        let mut child = Command::new(&options.python)
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/pycryptodome.py"))
            .arg(if self.work == Work::Key {
                "key"
            } else {
                "signature"
            })
            .args([
                self.set.name(),
                hex::encode(self.secret_key),
                hex::encode(MESSAGE),
            ])
            .args([self.threads.to_string(), self.runs.to_string()])
            .args(
                options
                    .without
                    .contains(&"sha".into())
                    .then_some("--no-sha-ni"),
            )
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("starting {}", options.python.display()))?;
        // A large signature fills the pipe, so it is read while the time runs.
        let pipe = child.stdout.take().context("no pipe")?;
        let reader = std::thread::spawn(|| std::io::read_to_string(pipe));
        let start = Instant::now();
        while !reader.is_finished() {
            if start.elapsed().as_secs_f64() * 1e3 > limit_ms {
                child.kill()?;
                child.wait()?;
                return Ok(None);
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        ensure!(child.wait()?.success(), "{NAME} failed");
        let answer: Answer = serde_json::from_str(&reader.join().expect("it only reads")?)?;
        ensure!(
            answer.hex == hex::encode(self.expected),
            "{NAME} gave other bytes than the signer"
        );
        Ok(Some(answer.time))
    }
}
