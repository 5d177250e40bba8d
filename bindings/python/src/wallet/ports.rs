//! The system's clock and the home folder, for a call that Ctrl-C can stop.

use std::time::Duration;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::token::Label;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_node::{Home, SystemClock};
use ckb_sphincs_wallet::clock::Clock;
use ckb_sphincs_wallet::store::{Applied, ChangeSet, Checkpoint, Lock, Query, Record, Store};
use ckb_types::H256;
use ckb_types::packed::{Byte32, OutPoint};

use super::run::Caller;

pub struct Stoppable<T>(pub T, pub Caller);

impl Clock for Stoppable<SystemClock> {
    fn now(&self) -> Duration {
        self.0.now()
    }

    fn sleep(&self, duration: Duration) {
        self.1.sleep(duration);
    }
}

#[deny(clippy::missing_trait_methods)]
impl Store for Stoppable<Home> {
    /// A transaction is written down before it is sent. So once the caller has its exception,
    /// `status` knows every transaction that this call can still send.
    fn apply(&self, network: &Network, changes: &ChangeSet) -> Result<Applied> {
        self.1.while_there(|| self.0.apply(network, changes))
    }

    fn payments(&self, network: &Network, query: Query) -> Result<Vec<Record>> {
        self.0.payments(network, query)
    }

    fn inputs_of(&self, network: &Network, tx_hash: &Byte32) -> Result<Vec<OutPoint>> {
        self.0.inputs_of(network, tx_hash)
    }

    fn checkpoints(&self, network: &Network) -> Result<Vec<Checkpoint>> {
        self.0.checkpoints(network)
    }

    fn deployments(&self, network: &Network) -> Result<Vec<Deployment>> {
        self.0.deployments(network)
    }

    fn tokens(&self, network: &Network) -> Result<Vec<(H256, Label)>> {
        self.0.tokens(network)
    }

    fn safe_cells(&self, network: &Network) -> Result<Vec<OutPoint>> {
        self.0.safe_cells(network)
    }

    fn try_lock(&self, network: &Network, name: &str) -> Result<Option<Lock>> {
        self.0.try_lock(network, name)
    }

    fn place(&self, network: &Network) -> String {
        self.0.place(network)
    }
}
