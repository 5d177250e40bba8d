//! What all requests share.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_node::NetworkChoice;
use ckb_sphincs_wallet::{Rehearsed, Wallet};
use tokio::sync::Notify;

use crate::work::Loads;
use crate::{Folder, World, lock};

#[derive(Clone)]
pub struct App {
    pub world: Arc<dyn World>,
    pub folder: Folder,
    /// Ends the server.
    pub stop: Arc<Notify>,
    memory: Arc<Mutex<HashMap<TypeId, Shared>>>,
}

type Shared = Arc<dyn Any + Send + Sync>;

/// The chain that a wallet was last opened on.
#[derive(Default)]
struct LastNetwork(Option<Network>);

impl App {
    pub fn new(world: impl World) -> Self {
        Self {
            folder: Folder::new(world.home()),
            world: Arc::new(world),
            stop: Arc::default(),
            memory: Arc::default(),
        }
    }

    /// The world, if it is a `T`.
    pub fn world<T: World>(&self) -> Option<&T> {
        let world: &dyn Any = &*self.world;
        world.downcast_ref()
    }

    /// The one value of this type, which lasts until the app ends.
    pub fn memory<T: Default + Send + 'static>(&self) -> Arc<Mutex<T>> {
        let mut memory = lock(&self.memory);
        let value = memory
            .entry(TypeId::of::<T>())
            .or_insert_with(|| Arc::new(Mutex::new(T::default())));
        value.clone().downcast().expect("it is kept by its type")
    }

    pub fn wallet(&self) -> Result<Wallet<'static>> {
        let wallet = self.world.wallet(&self.folder.settings()?)?;
        self.note_network(&wallet);
        Ok(wallet)
    }

    /// A wallet that only shows funds, and builds on what earlier ones have read and rehearsed.
    pub fn viewer(&self) -> Result<Wallet<'static>> {
        let mut wallet = self.world.viewer(&self.folder.settings()?)?;
        wallet.rehearsed = lock(&self.memory::<Rehearsed>()).clone();
        Ok(wallet)
    }

    pub fn note_network(&self, wallet: &Wallet) {
        lock(&self.memory::<LastNetwork>()).0 = Some(wallet.network().clone());
    }

    /// The chain, once a node has answered.
    pub fn network(&self) -> Option<Network> {
        lock(&self.memory::<LastNetwork>()).0.clone()
    }

    /// Stores a choice of nodes, and returns what the user must be told about it.
    pub fn choose_nodes(&self, network: NetworkChoice, urls: Vec<String>) -> Result<Vec<String>> {
        let notices = self.world.choose(network)?;
        self.folder.change_settings(|it| it.nodes = urls)?;
        lock(&self.memory::<LastNetwork>()).0 = None;
        self.forget_pages();
        Ok(notices)
    }

    /// Keeps pages from showing what was true before a change.
    pub fn forget_pages(&self) {
        *lock(&self.memory::<Loads>()) = Loads::default();
    }
}
