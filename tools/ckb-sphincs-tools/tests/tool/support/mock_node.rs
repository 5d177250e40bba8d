//! A node on a loopback port: the embedded chain with a pool, an indexer and faults on request.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use ckb_chain_spec::ChainSpec;
use ckb_jsonrpc_types::{self as rpc, JsonBytes, Uint32, Uint64};
use ckb_resource::Resource;
use ckb_sphincs_tools::chain::{Chain, EmbeddedChain, TxStatus};
use ckb_sphincs_tools::tx::Cell;
use ckb_types::H256;
use ckb_types::core::{EpochNumberWithFraction, TransactionView};
use ckb_types::packed::{self, Byte32, OutPoint};
use ckb_types::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// The tip is block 1050, halfway through epoch 10, and rewards take 4 epochs to mature.
pub const LAST_MATURE_BLOCK: u64 = 650;
const TIP: u64 = 1050;
const EPOCH_LEN: u64 = 100;

static GENESIS: LazyLock<Value> = LazyLock::new(|| {
    let spec = ChainSpec::load_from(&Resource::bundled("specs/dev.toml".into())).unwrap();
    json!(JsonBytes::from_bytes(
        spec.build_genesis().unwrap().data().as_bytes()
    ))
});

/// What happens to a reply after the request has had its effect.
pub enum Fault {
    None,
    Hang,
    /// Sends the headers and half of the body, then nothing.
    Stall,
    Close,
    Body(Vec<u8>),
    Error(i64, String),
}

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
    hooks: HashMap<String, Hook>,
}

pub struct MockNode {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl MockNode {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                std::thread::spawn(move || serve(stream, &state));
            }
        });
        Self { url, state }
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
            state.chain.send(&tx).unwrap();
        }
    }
}

fn serve(mut stream: TcpStream, state: &Mutex<State>) -> std::io::Result<()> {
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream.try_clone()?);
    loop {
        let mut len = None;
        for line in reader.by_ref().lines() {
            let line = line?.to_lowercase();
            match line.strip_prefix("content-length: ") {
                Some(value) => len = value.parse().ok(),
                None if line.is_empty() => break,
                None => {}
            }
        }
        let Some(len) = len else { return Ok(()) };
        let mut body = vec![0; len];
        reader.read_exact(&mut body)?;
        let reply = state.lock().unwrap().reply(&serde_json::from_slice(&body)?);
        let body = match reply {
            Ok(reply) => serde_json::to_vec(&reply)?,
            Err(Fault::Body(body)) => body,
            Err(Fault::Close) => return Ok(()),
            Err(fault) => {
                if let Fault::Stall = fault {
                    stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{")?;
                }
                return reader.read_to_end(&mut body).map(drop);
            }
        };
        write!(
            stream,
            "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n",
            body.len()
        )?;
        stream.write_all(&body)?;
    }
}

fn parse<T: DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

fn number(value: u64) -> Uint64 {
    value.into()
}

impl State {
    fn reply(&mut self, request: &Value) -> Result<Value, Fault> {
        if let Some(batch) = request.as_array() {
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

    fn answer(&mut self, method: &str, params: &Value) -> Result<Value, Fault> {
        let info = self.chain.info().unwrap();
        let epoch = |number, index, len| {
            self::number(EpochNumberWithFraction::new(number, index, len).full_value())
        };
        Ok(match method {
            "get_consensus" => json!({
                "genesis_hash": info.network.0,
                "cellbase_maturity": epoch(4, 0, 1),
                "max_block_cycles": number(info.max_cycles),
            }),
            "tx_pool_info" => json!({
                "min_fee_rate": number(info.min_fee_rate),
                "tx_size_limit": number(info.max_tx_size as u64),
            }),
            "get_tip_header" => json!({
                "number": number(TIP),
                "epoch": epoch(TIP / EPOCH_LEN, TIP % EPOCH_LEN, EPOCH_LEN),
            }),
            "get_epoch_by_number" => json!({
                "start_number": number(parse::<Uint64>(&params[0]).value() * EPOCH_LEN),
                "length": number(EPOCH_LEN),
            }),
            "get_indexer_tip" => json!({ "block_number": number(TIP) }),
            "get_block_by_number" => GENESIS.clone(),
            "get_cells" => self.page(params),
            "get_live_cell" => self.live_cell(params),
            "get_transaction" => self.transaction(params),
            "send_transaction" => self.offer(
                packed::Transaction::from(parse::<rpc::Transaction>(&params[0])).into_view(),
            )?,
            _ => return Err(Fault::Error(-32601, "Method not found".into())),
        })
    }

    fn page(&self, params: &Value) -> Value {
        assert_eq!(params[0]["script_search_mode"], "exact");
        let lock = parse::<rpc::Script>(&params[0]["script"]).into();
        let start = parse::<Option<JsonBytes>>(&params[3]).map_or(0, |cursor| {
            usize::from_le_bytes(cursor.as_bytes().try_into().unwrap())
        });
        let cells = self
            .chain
            .cells(&lock)
            .unwrap()
            .into_iter()
            .map(|listed| listed.cell);
        let page = cells.chain(self.strays.clone()).skip(start);
        let page = page
            .take(parse::<Uint32>(&params[2]).value() as usize)
            .map(|cell| {
                let reward_block = self.reward_blocks.get(&cell.out_point);
                json!({
                    "block_number": number(*reward_block.unwrap_or(&TIP)),
                    "tx_index": number(reward_block.is_none().into()),
                    "out_point": rpc::OutPoint::from(cell.out_point),
                    "output": rpc::CellOutput::from(cell.output),
                    "output_data": JsonBytes::from_bytes(cell.data),
                })
            });
        let objects: Vec<Value> = page.collect();
        let cursor = JsonBytes::from_vec((start + objects.len()).to_le_bytes().to_vec());
        json!({ "objects": objects, "last_cursor": cursor })
    }

    fn live_cell(&self, params: &Value) -> Value {
        let out_point: OutPoint = parse::<rpc::OutPoint>(&params[0]).into();
        let is_taken = self
            .pool
            .iter()
            .any(|tx| tx.input_pts_iter().any(|it| it == out_point));
        let cell = self.chain.live_cell(&out_point).unwrap();
        let Some(cell) = cell.filter(|_| !(is_taken && params[2] == true)) else {
            return json!({ "cell": null, "status": "unknown" });
        };
        let data = (params[1] == true).then(|| {
            let hash = H256::from(packed::CellOutput::calc_data_hash(&cell.data));
            json!({ "content": JsonBytes::from_bytes(cell.data), "hash": hash })
        });
        json!({ "cell": { "output": rpc::CellOutput::from(cell.output), "data": data }, "status": "live" })
    }

    fn transaction(&self, params: &Value) -> Value {
        let hash: Byte32 = parse::<H256>(&params[0]).into();
        let pending = self.pool.iter().find(|tx| tx.hash() == hash).cloned();
        let status = match (self.chain.status(&hash).unwrap(), self.dropped.get(&hash)) {
            (TxStatus::Committed(block), _) => {
                json!({ "status": "committed", "block_number": number(block) })
            }
            _ if pending.is_some() => json!({ "status": "pending" }),
            (_, Some(reason)) => json!({ "status": "rejected", "reason": reason }),
            (_, None) => json!({ "status": "unknown" }),
        };
        let tx = self
            .chain
            .transactions(&[hash])
            .unwrap()
            .remove(0)
            .or(pending);
        let tx = tx
            .filter(|_| params[1] == "0x0")
            .map(|tx| JsonBytes::from_bytes(tx.data().as_bytes()));
        json!({ "transaction": tx, "tx_status": status })
    }

    fn offer(&mut self, tx: TransactionView) -> Result<Value, Fault> {
        self.offered.push(tx.hash());
        if let Some(fewer) = self.offers_to_lose.checked_sub(1) {
            self.offers_to_lose = fewer;
            return Err(Fault::Close);
        }
        if self.pool.contains(&tx) {
            return Err(Fault::Error(
                -1107,
                "PoolRejectedDuplicatedTransaction".into(),
            ));
        }
        let after = self.chain.clone();
        after
            .send(&tx)
            .map_err(|error| Fault::Error(-302, error.to_string()))?;
        // As on a real node with enough fee, a conflicting transaction replaces the old one.
        let conflicts = |old: &mut TransactionView| {
            old.input_pts_iter()
                .any(|a| tx.input_pts_iter().any(|b| a == b))
        };
        for replaced in self.pool.extract_if(.., conflicts) {
            self.dropped.insert(replaced.hash(), "RBFRejected".into());
        }
        let hash = H256::from(tx.hash());
        match self.paused {
            true => self.pool.push(tx),
            false => self.chain = after,
        }
        Ok(json!(hash))
    }
}
