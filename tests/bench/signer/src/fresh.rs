//! A key and a signature from a process that does nothing else, for its peak memory.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use ckb_sphincs_signer::{ParamSet, SecretKey, Watcher};
use serde::{Deserialize, Serialize};

use crate::{
    MESSAGE, Options,
    timing::{Time, time},
};

pub const FLAG: &str = "--fresh";

#[derive(Serialize, Deserialize)]
pub struct Fresh {
    pub keygen: Time,
    /// Loading the key with its stored tree, and signing.
    pub sign: Time,
    /// Linux only.
    pub peak_memory_mb: Option<f64>,
    pub secret_key: Vec<u8>,
    pub signature: Vec<u8>,
}

pub fn measure(set: ParamSet, options: &Options) -> Result<Fresh> {
    let child = Command::new(std::env::current_exe()?)
        .args([FLAG, &set.name(), &options.without.join(" ")])
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(child.status.success(), "the fresh process failed");
    Ok(serde_json::from_slice(&child.stdout)?)
}

/// What the fresh process runs.
pub fn print(set: ParamSet) -> Result<()> {
    let (keygen, key) = time(|| SecretKey::from_seed(set, &Vec::from_iter(0..3 * set.n() as u8)));
    let key = key?;
    let (bytes, tree) = (key.to_bytes(), key.stored_tree());
    let (sign, signature) = time(|| {
        SecretKey::from_stored(set, &bytes, tree.as_deref(), &Watcher::default())?
            .sign_deterministic(MESSAGE)
    });
    let fresh = Fresh {
        keygen,
        sign,
        peak_memory_mb: cfg!(target_os = "linux").then(peak_memory_mb).transpose()?,
        secret_key: bytes.to_vec(),
        signature: signature?,
    };
    println!("{}", serde_json::to_string(&fresh)?);
    Ok(())
}

fn peak_memory_mb() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    let kib: f64 = peak
        .context("the kernel reports no peak memory")?
        .trim()
        .parse()?;
    Ok(kib * 1024.0 / 1e6)
}

pub fn memory_cell(mb: Option<f64>) -> String {
    mb.map_or("not measured".into(), |mb| format!("{mb:.1}"))
}
