//! A real `ckb` dev chain on loopback ports, with a miner.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use ckb_jsonrpc_types::BlockTemplate;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_node::RpcChain;
use ckb_sphincs_wallet::chain::{Ledger, Pool, TxStatus};
use ckb_types::core::TransactionView;
use ckb_types::packed::Block;
use ckb_types::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::server::{self, Fault};
use crate::relay::Relay;
use crate::{ChainExt, Run};

/// Funded by the dev chain's genesis block.
pub const RICH_KEY: &str = "d00c06bfd800d27397002dca6fb0993d5ba6399b4238b2f29ee9deb97593d2bc";
const SPEC: &str = "specs/dev.toml";
const LOG: &str = "run.log";
const PATIENCE: Duration = Duration::from_secs(600);

pub struct DevNode {
    pub url: String,
    pub chain: Arc<RpcChain>,
    /// No block is mined while this is held.
    pub mining: Arc<Mutex<()>>,
    caller: Caller,
    process: Child,
    miner: Option<JoinHandle<()>>,
    stopped: Arc<AtomicBool>,
    folder: TempDir,
}

impl DevNode {
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    /// Each edit replaces a text in `ckb.toml` or in the chain's spec.
    pub fn start_with(edits: &[(&str, &str)]) -> Self {
        let mut node = Self::without_miner(edits);
        node.start_miner();
        node
    }

    pub fn without_miner(edits: &[(&str, &str)]) -> Self {
        Self::launch(edits, None)
    }

    /// Another node with the same genesis block. It has no miner, and no link to this one.
    pub fn twin(&self) -> Self {
        Self::launch(&[], Some(self.folder.path().join(SPEC)))
    }

    fn launch(edits: &[(&str, &str)], spec: Option<PathBuf>) -> Self {
        let folder = TempDir::new().unwrap();
        let [rpc, p2p] = [(); 2].map(|()| free_port().to_string());
        let ckb = || {
            let mut command = Command::new("ckb");
            command.current_dir(folder.path());
            command
        };
        let miner_arg = format!("0x{}", "ee".repeat(20));
        let init = [
            "init",
            "-c",
            "dev",
            "--rpc-port",
            &rpc,
            "--p2p-port",
            &p2p,
            "--ba-arg",
            &miner_arg,
        ];
        Run::of(ckb().args(init)).ok();
        if let Some(spec) = spec {
            fs::copy(spec, folder.path().join(SPEC)).unwrap();
        }
        let usual = [
            ("/ip4/0.0.0.0/", "/ip4/127.0.0.1/"),
            ("\nmodules = [", "\nmodules = [\"IntegrationTest\", "),
        ];
        for (old, new) in usual.iter().chain(edits) {
            let files = ["ckb.toml", SPEC].map(|name| folder.path().join(name));
            let mut files = files.iter().map(|it| (it, fs::read_to_string(it).unwrap()));
            let (file, text) = files.find(|(_, text)| text.contains(old)).expect(old);
            fs::write(file, text.replace(old, new)).unwrap();
        }

        let url = format!("http://127.0.0.1:{rpc}");
        let mut node = Self {
            chain: Arc::new(RpcChain::new(&url, PATIENCE).unwrap()),
            caller: Caller::new(&url),
            url,
            process: run(folder.path(), "--indexer"),
            mining: Arc::default(),
            miner: None,
            stopped: Arc::default(),
            folder,
        };
        node.wait_for_start();
        node
    }

    fn wait_for_start(&mut self) {
        wait_until("the node answers", || {
            let has_exited = self.process.try_wait().unwrap().is_some();
            let log = || fs::read_to_string(self.folder.path().join(LOG)).unwrap();
            assert!(!has_exited, "{}", log());
            self.chain.info().is_ok()
        });
    }

    /// Starts it again on the same chain, with this flag for its indexer, and these lines as that
    /// indexer's settings. The index is kept, unless `is_rebuilt`.
    pub fn restart(&mut self, indexer: &str, settings: &str, is_rebuilt: bool) {
        let mining = self.mining.clone();
        let _turn = mining.lock().unwrap();
        self.process.kill().unwrap();
        self.process.wait().unwrap();
        let folder = self.folder.path();
        let config = fs::read_to_string(folder.join("ckb.toml")).unwrap();
        let section = "\n[indexer_v2]\n";
        let rest = config.split(section).next().unwrap();
        fs::write(folder.join("ckb.toml"), [rest, section, settings].concat()).unwrap();
        if is_rebuilt {
            let _ = fs::remove_dir_all(folder.join("data/indexer"));
        }
        self.process = run(folder, indexer);
        self.chain = Arc::new(RpcChain::new(&self.url, PATIENCE).unwrap());
        self.wait_for_start();
    }

    pub fn start_miner(&mut self) {
        let (stopped, mining) = (self.stopped.clone(), self.mining.clone());
        let caller = self.caller.clone();
        self.miner = Some(std::thread::spawn(move || {
            while !stopped.load(Ordering::Relaxed) {
                let turn = mining.lock().unwrap();
                caller.call("generate_block", json!([]));
                drop(turn);
                std::thread::sleep(Duration::from_millis(300));
            }
        }));
    }

    /// The URL of a relay to this node. `on_send` sees each transaction first, and may answer for
    /// the node with a fault.
    pub fn relay(
        &self,
        on_send: impl Fn(&Caller, &Value) -> Fault + Send + Sync + 'static,
    ) -> String {
        let caller = self.caller.clone();
        server::start(move |request| {
            let is_send = request["method"] == "send_transaction";
            match is_send.then(|| on_send(&caller, &request["params"][0])) {
                None | Some(Fault::None) => Ok(caller.post(request)),
                Some(fault) => Err(fault),
            }
        })
    }

    /// The URL of a relay that says this chain is `network`, for the rules that hold only there.
    pub fn posing_as(&self, network: &Network) -> String {
        let relay = Relay::to(&self.url);
        let genesis_hash = json!(network.0);
        relay.edit("get_consensus", move |_, consensus| {
            consensus["genesis_hash"] = genesis_hash.clone();
        });
        relay.url
    }

    /// The result of any method, which must succeed.
    pub fn call(&self, method: &str, params: Value) -> Value {
        self.caller.call(method, params)
    }

    /// Puts `tx` into a block that the node does not verify, as if it had the code of its scripts.
    pub fn commit_unchecked(&self, tx: &TransactionView) {
        self.commit_all_unchecked(std::slice::from_ref(tx));
    }

    /// The same for as many as fit in one block.
    pub fn commit_all_unchecked(&self, transactions: &[TransactionView]) {
        let _no_other_miner = self.mining.lock().unwrap();
        let tip = self.call("get_tip_header", json!([]))["hash"].take();
        let mut template = Value::Null;
        wait_until("the template follows the tip", || {
            template = self.call("get_block_template", json!([]));
            template["parent_hash"] == tip
        });
        let template: BlockTemplate = serde_json::from_value(template).unwrap();
        let block = Block::from(template).as_advanced_builder();
        let block = block.transactions(transactions.to_vec()).build().data();
        let block = ckb_jsonrpc_types::Block::from(block);
        self.call("process_block_without_verify", json!([block, false]));
        transactions.last().inspect(|tx| self.wait_for(tx));
    }

    pub fn commit(&self, transactions: &[TransactionView]) {
        for tx in transactions {
            self.chain.submit(tx).unwrap();
        }
        transactions.iter().for_each(|tx| self.wait_for(tx));
    }

    fn wait_for(&self, tx: &TransactionView) {
        wait_until("a transaction commits", || {
            let status = self.chain.status(&tx.hash()).unwrap();
            matches!(status, TxStatus::Committed(_))
        });
    }
}

fn run(folder: &Path, indexer: &str) -> Child {
    let log = File::create(folder.join(LOG)).unwrap();
    let mut command = Command::new("ckb");
    command.current_dir(folder).args(["run", indexer]);
    let command = command.stdout(log.try_clone().unwrap()).stderr(log);
    command.spawn().unwrap()
}

#[derive(Clone)]
pub struct Caller {
    client: reqwest::blocking::Client,
    url: String,
}

impl Caller {
    pub fn new(url: &str) -> Self {
        let client = reqwest::blocking::Client::builder().no_proxy();
        Self {
            client: client.timeout(PATIENCE).build().unwrap(),
            url: url.into(),
        }
    }

    pub fn post(&self, request: &Value) -> Value {
        self.try_post(request).expect("the node answers")
    }

    pub fn try_post(&self, request: &Value) -> Option<Value> {
        let response = self.client.post(&self.url).json(request).send();
        response.ok()?.json().ok()
    }

    pub fn call(&self, method: &str, params: Value) -> Value {
        let request = json!({ "jsonrpc": "2.0", "id": 0, "method": method, "params": params });
        let mut reply = self.post(&request);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }
}

impl Drop for DevNode {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::Relaxed);
        let _ = self.miner.take().map(JoinHandle::join);
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(200));
    }
}

/// A port that stays free until a node binds it. The system hands out those from 32,768 up by itself.
fn free_port() -> u16 {
    static TRIED: AtomicU32 = AtomicU32::new(0);
    // Each process starts elsewhere in the range.
    let start = std::process::id() % 200 * 100;
    let next = |_| (10_000 + (start + TRIED.fetch_add(1, Ordering::Relaxed)) % 20_000) as u16;
    let is_free = |port: &u16| TcpListener::bind(("127.0.0.1", *port)).is_ok();
    (0..20_000).map(next).find(is_free).expect("a free port")
}
