//! A node on a loopback port: the embedded chain under a made-up tip, with faults on request.

mod methods;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use crate::embedded_node::reply_to;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_wallet::chain::{Ledger, Pool};
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint};
use serde_json::Value;

use super::server;
pub use super::server::Fault;

/// The tip is block 1050, halfway through epoch 10, and rewards take 4 epochs to mature.
pub const LAST_MATURE_BLOCK: u64 = 650;
const TIP: u64 = 1050;
const EPOCH_LEN: u64 = 100;

type Hook = Box<dyn FnMut(&Value, &mut Value) -> Fault + Send>;

#[derive(Default)]
pub struct State {
    /// It is paused, so that only `paused` below decides when to commit.
    pub chain: EmbeddedChain,
    /// Transactions stay in the pool until `mine`.
    pub paused: bool,
    /// Hashes of the transactions that were offered, in order.
    pub offered: Vec<Byte32>,
    /// So many offers vanish on the way, with their connection.
    pub offers_to_lose: usize,
    pub reward_blocks: HashMap<OutPoint, u64>,
    /// Cells that every search returns, as a search by prefix might.
    pub strays: Vec<Cell>,
    /// As with `index_tx_pool = true`.
    pub hides_pool_inputs: bool,
    /// The longest batch, and what happens to a longer one.
    pub batch_limit: Option<(usize, fn() -> Fault)>,
    /// The time of the tip, since 1970.
    pub tip_time: Duration,
    /// How many requests have come, a batch counting as one.
    pub requests: usize,
    hooks: HashMap<String, Hook>,
}

pub struct MockNode {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl MockNode {
    pub fn start() -> Self {
        let state = State::default();
        state.chain.pause();
        let state = Arc::new(Mutex::new(state));
        let url = server::start(Self::replier(state.clone()));
        Self { url, state }
    }

    /// The same node, for a server of another kind.
    pub fn handler(&self) -> impl Fn(&Value) -> Result<Value, Fault> + use<> {
        Self::replier(self.state.clone())
    }

    fn replier(state: Arc<Mutex<State>>) -> impl Fn(&Value) -> Result<Value, Fault> {
        move |request| {
            let mut state = state.lock().unwrap();
            state.requests += 1;
            state.reply(request)
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// `hook` sees the parameters, and may edit the result or replace it with a fault.
    pub fn on(&self, method: &str, hook: impl FnMut(&Value, &mut Value) -> Fault + Send + 'static) {
        self.state().hooks.insert(method.into(), Box::new(hook));
    }

    pub fn set(&self, method: &str, field: &'static str, value: Value) {
        self.on(method, move |_, result| {
            result[field] = value.clone();
            Fault::None
        });
    }

    pub fn behave(&self) {
        self.state().hooks.clear();
    }

    pub fn mine(&self) {
        self.state().chain.mine(1);
    }
}

impl State {
    /// The transactions in the pool, in the order of their arrival.
    pub fn pool(&self) -> Vec<TransactionView> {
        let hashes = self.chain.pooled().unwrap().unwrap();
        let pool = self.chain.transactions(&hashes).unwrap();
        pool.into_iter().flatten().collect()
    }

    /// Takes the newest out of the pool, as if it had never arrived.
    pub fn take_pooled(&self) -> TransactionView {
        let tx = self.pool().pop().unwrap();
        self.chain.remove(&tx.hash());
        tx
    }

    fn reply(&mut self, request: &Value) -> Result<Value, Fault> {
        if let Some(batch) = request.as_array() {
            if let Some((_, fault)) = self.batch_limit.filter(|it| batch.len() > it.0) {
                return Err(fault());
            }
            // JSON-RPC lets a batch be answered in any order.
            return batch
                .iter()
                .rev()
                .map(|request| self.reply(request))
                .collect();
        }
        let (method, params) = (request["method"].as_str().unwrap(), &request["params"]);
        let answer = self.answer(method, params).and_then(|mut result| {
            match self
                .hooks
                .get_mut(method)
                .map(|hook| hook(params, &mut result))
            {
                None | Some(Fault::None) => Ok(result),
                Some(fault) => Err(fault),
            }
        });
        reply_to(request, answer)
    }
}
