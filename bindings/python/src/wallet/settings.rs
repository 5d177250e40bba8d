//! What a `Wallet` was made with, and opening the wallet of one call.

use std::path::{self, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_node::{Home, Nodes, SystemClock};
use ckb_sphincs_wallet::{LockChoice, LockName, Wallet};
use pyo3::prelude::*;
use serde::Serialize;

use super::ports::Stoppable;
use super::run::{Caller, run};
use crate::amounts::optional_shannons;
use crate::errors::raise;
use crate::json;

/// A year.
const MAX_SECONDS: f64 = 365.0 * 86_400.0;

#[pyclass(module = "ckb_sphincs._native", frozen)]
#[derive(Clone)]
pub struct Settings {
    nodes: Nodes,
    #[pyo3(get)]
    home: PathBuf,
    patience: Option<Duration>,
    max_fee: Option<u64>,
    allow_stale_node: bool,
    pub choice: LockChoice,
}

#[pymethods]
impl Settings {
    /// From the arguments of `Wallet`. `None` stands for the library's default.
    #[new]
    #[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        urls: Vec<String>,
        home: Option<PathBuf>,
        network: Option<&str>,
        timeout: Option<f64>,
        rpc_timeout: Option<f64>,
        #[pyo3(from_py_with = optional_shannons)] max_fee: Option<u64>,
        allow_stale_node: bool,
        lock: Option<&str>,
        deployment: Option<&str>,
    ) -> PyResult<Self> {
        let read = || -> Result<Self> {
            let mut nodes = Nodes::default();
            nodes.urls = urls;
            nodes.network = network.map(str::parse).transpose()?;
            nodes.timeout = seconds("rpc_timeout", rpc_timeout)?.unwrap_or(nodes.timeout);
            ensure!(!nodes.timeout.is_zero(), Input, "rpc_timeout cannot be 0");
            Ok(Self {
                nodes,
                home: home_folder(home)?,
                patience: seconds("timeout", timeout)?,
                max_fee,
                allow_stale_node,
                choice: LockChoice {
                    lock: lock.map(lock_name).transpose()?,
                    deployment: deployment.map(LockChoice::parse_deployment).transpose()?,
                },
            })
        };
        read().map_err(raise)
    }
}

impl Settings {
    pub fn open(&self, caller: &Caller) -> Result<Wallet<'static>> {
        let store = Stoppable(Home::new(&self.home), caller.clone());
        let clock = Stoppable(SystemClock::new(), caller.clone());
        let mut nodes = self.nodes.clone();
        nodes.on_failover = Arc::new(caller.warner());
        let mut wallet = nodes.open_with(&self.home, store, clock, |it| caller.warn(it))?;
        let listener = caller.clone();
        wallet.on_progress = Box::new(move |step| listener.inform(step));
        wallet.allow_stale_node = self.allow_stale_node;
        wallet.patience = self.patience.unwrap_or(wallet.patience);
        wallet.fees.max = self.max_fee.unwrap_or(wallet.fees.max);
        if let Some(staleness) = wallet.staleness()? {
            caller.warn(&format!("{staleness}. What it shows may be out of date"));
        }
        Ok(wallet)
    }

    /// Runs `work` with a wallet, and gives its report as text.
    pub fn report<T: Serialize>(
        &self,
        py: Python,
        work: impl FnOnce(&Wallet, &LockChoice, &Caller) -> Result<T> + Send + 'static,
    ) -> PyResult<String> {
        let settings = self.clone();
        run(py, move |caller| {
            let report = work(&settings.open(caller)?, &settings.choice, caller)?;
            Ok(json::to_text(report))
        })
    }
}

/// The path is made absolute, as a program that changed its folder would otherwise lose its ids.
fn home_folder(given: Option<PathBuf>) -> Result<PathBuf> {
    let named = || std::env::var_os(Home::VARIABLE).map(PathBuf::from);
    let home = given.or_else(named).or_else(Home::usual_folder);
    let home = home.ok_or_else(|| error!(Input, "there is no home folder: pass home"))?;
    // A shell would have done this for the tool, and the two must mean one folder.
    let home = match (home.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(user)) => user.join(rest),
        _ => home,
    };
    path::absolute(home).map_err(|cause| error!(Input, "home is not a folder's path: {cause}"))
}

fn seconds(name: &str, given: Option<f64>) -> Result<Option<Duration>> {
    let fits = given.is_none_or(|seconds| (0.0..=MAX_SECONDS).contains(&seconds));
    ensure!(fits, Input, "{name} is from 0 to {MAX_SECONDS} seconds");
    Ok(given.map(Duration::from_secs_f64))
}

fn lock_name(text: &str) -> Result<LockName> {
    match &*text.trim().to_ascii_lowercase().replace('_', "-") {
        "single" => Ok(LockName::Single),
        "all-in-one" => Ok(LockName::AllInOne),
        _ => Err(error!(Input, "the lock is \"single\" or \"all-in-one\"")),
    }
}
