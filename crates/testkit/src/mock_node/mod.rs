//! A node on a loopback port: the embedded chain with a pool, an indexer and faults on request.

pub mod honest;
mod methods;
mod pool;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_node::EmbeddedChain;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint, Script};
use serde_json::{Value, json};

use super::server;
pub use super::server::Fault;

/// The tip is block 1050, halfway through epoch 10, and rewards take 4 epochs to mature.
pub const LAST_MATURE_BLOCK: u64 = 650;
const TIP: u64 = 1050;
const EPOCH_LEN: u64 = 100;

type Hook = Box<dyn FnMut(&Value, &mut Value) -> Fault + Send>;

#[derive(Default)]
pub struct State {
    pub chain: EmbeddedChain,
    pub pool: Vec<TransactionView>,
    /// Transactions stay in the pool until `mine`.
    pub paused: bool,
    /// Hashes of the transactions that were offered, in order.
    pub offered: Vec<Byte32>,
    /// So many offers vanish on the way, with their connection.
    pub offers_to_lose: usize,
    pub dropped: HashMap<Byte32, String>,
    pub reward_blocks: HashMap<OutPoint, u64>,
    /// Cells that every search returns, as a search by prefix might.
    pub strays: Vec<Cell>,
    /// As with `index_tx_pool = true`.
    pub hides_pool_inputs: bool,
    /// As with a `min_rbf_rate` that is not above `min_fee_rate`.
    pub never_replaces: bool,
    /// The longest batch, and what happens to a longer one.
    pub batch_limit: Option<(usize, fn() -> Fault)>,
    /// The time of the tip, since 1970.
    pub tip_time: Duration,
    /// How many requests have come, a batch counting as one.
    pub requests: usize,
    /// What came through the pool: each transaction, and the locks that it touches.
    history: Vec<(Byte32, Vec<Script>)>,
    hooks: HashMap<String, Hook>,
}

pub struct MockNode {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl MockNode {
    pub fn start() -> Self {
        let state = Arc::new(Mutex::new(State::default()));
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
        let mut state = self.state();
        for tx in std::mem::take(&mut state.pool) {
            state.commit(&tx);
        }
    }
}

impl State {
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
        match answer {
            Ok(result) => Ok(json!({ "id": request["id"], "result": result })),
            Err(Fault::Error(code, message)) => {
                Ok(json!({ "id": request["id"], "error": { "code": code, "message": message } }))
            }
            Err(fault) => Err(fault),
        }
    }
}
