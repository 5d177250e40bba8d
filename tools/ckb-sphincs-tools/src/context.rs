//! What the global options stand for: the terminal, the node and the home folder.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use ckb_sphincs_app::{Computer, Folder};
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::fee::Fees;
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_node::{Home, NetworkChoice, Nodes};
use ckb_sphincs_wallet::{Staleness, Wallet, deployments};
use clap::Args;
use serde_json::json;

use crate::output::ui::Ui;

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// Report in JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// A node's RPC address. Repeat it for several nodes, which must then agree [default: the
    /// remembered --network, or else http://127.0.0.1:8114]
    #[arg(
        long,
        global = true,
        value_name = "URL",
        env = "CKB_SPHINCS_RPC",
        hide_env_values = true
    )]
    pub ckb_rpc: Vec<String>,
    /// Use the public endpoints of `mainnet` or `testnet`, now and from now on. `local` forgets that
    #[arg(long, global = true, value_name = "NETWORK")]
    pub network: Option<NetworkChoice>,
    /// How long a node may take to answer one request, or to catch up
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    pub rpc_timeout: u64,
    /// Send and show funds even if the node is syncing, or its newest block is over an hour old
    #[arg(long, global = true)]
    pub allow_stale_node: bool,
    /// Where deployment records, ids and unsettled payments are kept [default: ~/.ckb-sphincs-tools]
    #[arg(
        long,
        global = true,
        value_name = "DIR",
        env = Home::VARIABLE,
        hide_env_values = true
    )]
    pub home: Option<PathBuf>,
}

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
        let home = self.global.home.clone().or_else(Home::usual_folder);
        home.ok_or_else(|| error!(Input, "there is no home folder: pass --home"))
    }

    pub fn store(&self) -> Result<Home> {
        Ok(Home::new(&self.home()?))
    }

    /// What is known about a chain with no node.
    pub fn registry(&self, network: &Network) -> Result<Registry> {
        deployments::load(&Home::new(&self.home()?), network)
    }

    fn nodes(&self) -> Nodes {
        let mut nodes = Nodes::default();
        // The variable holds several URLs with spaces between them. A blank one stays, and is refused.
        for urls in &self.global.ckb_rpc {
            let is_blank = urls.trim().is_empty();
            let urls = urls.split_whitespace().chain(is_blank.then_some(""));
            nodes.urls.extend(urls.map(Into::into));
        }
        nodes.network = self.global.network;
        nodes.timeout = Duration::from_secs(self.global.rpc_timeout);
        nodes.on_failover = Arc::new(self.ui.warner());
        nodes
    }

    /// The same home folder and nodes, for the app.
    pub fn computer(&self) -> Result<Computer> {
        let mut nodes = self.nodes();
        // A network alone is remembered already, and the app's pages may choose another.
        nodes.network = nodes.network.filter(|_| !nodes.urls.is_empty());
        let home = self.home()?;
        if self.global.network.is_some() {
            Folder::new(&home).change_settings(|it| it.nodes.clear())?;
        }
        Ok(Computer::new(home, nodes, self.global.allow_stale_node))
    }

    /// Any command takes the choice, even one that needs no node.
    pub fn remember_network(&self) -> Result<()> {
        let Some(network) = self.global.network else {
            return Ok(());
        };
        self.nodes().remember(&self.home()?, |notice| {
            self.ui.note(notice);
            if network != NetworkChoice::Local {
                self.ui.note("hint: --network local forgets it");
            }
        })
    }

    pub fn wallet(&self) -> Result<Wallet<'_>> {
        let mut wallet: Wallet = self.nodes().open(&self.home()?, |it| self.ui.note(it))?;
        wallet.on_progress = Box::new(|step| self.ui.progress(step));
        wallet.allow_stale_node = self.global.allow_stale_node;
        if let Some(staleness) = wallet.staleness()? {
            self.report_stale(staleness);
        }
        Ok(wallet)
    }

    /// The wallet of a command that writes a transaction file, and so waits for no block.
    pub fn wallet_for_file(&self, fees: Fees) -> Result<Wallet<'_>> {
        let mut wallet = self.wallet()?;
        wallet.fees = fees;
        wallet.patience = Duration::ZERO;
        Ok(wallet)
    }

    fn report_stale(&self, staleness: Staleness) {
        let warning = format!("{staleness}. What it shows may be out of date");
        if self.global.allow_stale_node {
            self.ui.warn(&warning);
        } else {
            self.ui.warn_of_staleness_later(warning);
        }
        let Staleness(state) = staleness;
        let details = json!({
            "syncing": state.is_syncing,
            "tip_block": state.tip_block,
            "tip_time": date_to_text(state.tip_time.as_secs()),
        });
        self.ui.add_to_report("stale_node", details);
    }
}
