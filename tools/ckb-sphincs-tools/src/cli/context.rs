//! What the global options stand for: the terminal, the node and the home folder.

use std::path::PathBuf;
use std::time::Duration;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_node::Home;
use ckb_sphincs_wallet::{Wallet, records};

use super::args::Global;
use super::ui::Ui;

pub struct Context {
    pub ui: Ui,
    global: Global,
}

impl Context {
    pub fn new(global: Global) -> Self {
        let ui = Ui::new(global.json);
        Self { ui, global }
    }

    fn home(&self) -> Result<PathBuf> {
        let default = || Some(std::env::home_dir()?.join(".ckb-sphincs-tools"));
        let home = self.global.home.clone().or_else(default);
        home.ok_or_else(|| error!(Input, "there is no home folder: pass --home"))
    }

    /// What is known about a chain with no node.
    pub fn registry(&self, network: &Network) -> Result<Registry> {
        records::load(&Home::new(&self.home()?), network)
    }

    pub fn wallet(&self) -> Result<Wallet<'_>> {
        let timeout = Duration::from_secs(self.global.rpc_timeout);
        let mut wallet: Wallet =
            ckb_sphincs_node::open(&self.global.ckb_rpc, timeout, &self.home()?)?;
        wallet.on_progress = Box::new(|step| self.ui.progress(step));
        Ok(wallet)
    }
}
