//! What the global options stand for: the terminal, the node and the home folder.

use std::path::PathBuf;
use std::time::Duration;

use super::args::Global;
use super::ui::Ui;
use crate::Result;
use crate::chain::RpcChain;
use crate::error::error;
use crate::tx::Network;
use crate::wallet::registry::Registry;
use crate::wallet::{Wallet, records};

pub struct Context {
    pub ui: Ui,
    global: Global,
}

impl Context {
    pub fn new(global: Global) -> Self {
        let ui = Ui::new(global.json);
        Self { ui, global }
    }

    pub fn home(&self) -> Result<PathBuf> {
        let default = || Some(std::env::home_dir()?.join(".ckb-sphincs-tools"));
        let home = self.global.home.clone().or_else(default);
        home.ok_or_else(|| error!(Input, "there is no home folder: pass --home"))
    }

    pub fn registry(&self, network: &Network) -> Result<Registry> {
        records::load(&self.home()?, network)
    }

    pub fn node(&self) -> Result<RpcChain> {
        RpcChain::new(
            &self.global.ckb_rpc,
            Duration::from_secs(self.global.rpc_timeout),
        )
    }

    /// A wallet that knows the deployments recorded for the node's chain.
    pub fn wallet<'c>(&self, node: &'c RpcChain) -> Result<Wallet<'c>> {
        let mut wallet = Wallet::new(node)?;
        wallet.registry = self.registry(wallet.network())?;
        Ok(wallet)
    }
}
