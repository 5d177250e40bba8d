//! A user with `key.json`, on a node that has the default lock.

use std::fs::{self, File};
use std::ops::Deref;
use std::path::Path;
use std::time::Duration;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::cell::Output;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_node::EmbeddedChain;
use ckb_types::core::{TransactionBuilder, TransactionView};
use ckb_types::packed::{Byte32, OutPoint, Script};
use ckb_types::prelude::*;
use serde_json::Value;

use super::nodes::Node;
use crate::support::assets::{code, plain, sdk_binary, token};
use crate::support::bench::{paid_by_rich_key, rich_lock};
use crate::support::user::User;
use crate::support::*;

pub const SET: &str = "sphincs-shake-128f-simple";
pub const KEY: &str = "--key-file key.json";

pub struct Stage {
    pub node: Node,
    user: User,
    /// The lock of `key.json`.
    pub lock: Script,
}

impl Deref for Stage {
    type Target = User;

    fn deref(&self) -> &User {
        &self.user
    }
}

/// How a run with `--json` ended.
#[derive(Debug)]
pub struct Outcome {
    /// None if it was killed.
    pub code: Option<i32>,
    /// Null unless it printed a whole report.
    pub json: Value,
    pub stderr: String,
}

impl Stage {
    pub fn embedded() -> Self {
        Self::on(Node::embedded(EmbeddedChain::new()))
    }

    pub fn real() -> Self {
        Self::on(Node::real())
    }

    fn on(node: Node) -> Self {
        let mut stage = Self {
            user: User::new(node.url()),
            node,
            lock: Script::default(),
        };
        stage.issue(vec![code(embedded(SINGLE).binary, None)]);
        stage.lock = stage.new_key("key.json", 1);
        stage
    }

    /// Returns its lock.
    pub fn new_key(&self, name: &str, seed: u8) -> Script {
        let key = key(SET, seed);
        self.save_key(name, &key);
        let deployment = embedded(SINGLE).deployed_at(OutPoint::null());
        deployment.lock(&Owner::Single(key.public_key().clone()))
    }

    /// Someone else makes these cells, in a transaction that stays in the pool.
    pub fn give(&self, cells: Vec<Output>, base: TransactionBuilder) -> TransactionView {
        let tx = paid_by_rich_key(self.node.chain(), cells, base);
        self.node.chain().submit(&tx).unwrap();
        tx
    }

    /// The same, and commits it. Returns the first cell.
    pub fn issue(&self, cells: Vec<Output>) -> OutPoint {
        let tx = self.give(cells, TransactionBuilder::default());
        self.node.settle();
        OutPoint::new(tx.hash(), 0)
    }

    /// Gives `lock` a cell for each of these amounts of CKB.
    pub fn fund(&self, lock: &Script, cells: &[u64]) {
        self.issue(cells.iter().map(|ckb| plain(lock, *ckb)).collect());
    }

    /// Deploys the sUDT code. Returns a token, and the start of a transaction that mints it.
    pub fn new_token(&self) -> (Script, TransactionBuilder) {
        let binary = sdk_binary("simple_udt");
        let script = script_of(&binary, rich_lock().calc_script_hash().as_slice());
        let cell = self.issue(vec![code(binary, None)]);
        (script, TransactionBuilder::default().cell_dep(dep(&cell)))
    }

    /// Gives `key.json` a cell for each of these amounts of a new token.
    pub fn fund_with_token(&self, cells: &[u128]) -> Script {
        let (script, mint) = self.new_token();
        let cells = cells.iter().map(|it| token(&self.lock, &script, *it, b""));
        self.give(cells.collect(), mint);
        self.node.settle();
        script
    }

    /// Runs a command. `meanwhile` is called as long as it lives, and returns true to kill it.
    pub fn watch(&self, line: &str, mut meanwhile: impl FnMut() -> bool) -> Outcome {
        let folder = tempfile::tempdir().unwrap();
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| folder.path().join(name));
        let mut command = self.command(&format!("{line} --json"));
        command.stdout(File::create(&stdout).unwrap());
        command.stderr(File::create(&stderr).unwrap());
        let mut process = command.spawn().unwrap();
        while process.try_wait().unwrap().is_none() {
            if meanwhile() {
                process.kill().unwrap();
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Outcome {
            code: process.wait().unwrap().code(),
            json: serde_json::from_slice(&fs::read(stdout).unwrap()).unwrap_or_default(),
            stderr: format!("{line}\n{}", fs::read_to_string(stderr).unwrap()),
        }
    }

    /// Runs a command while no block is made.
    pub fn attempt(&self, line: &str) -> Outcome {
        self.watch(line, || false)
    }

    /// Runs a command, and mines whatever it sends. What was in the pool waits until then.
    pub fn mined(&self, line: &str) -> Outcome {
        let before = self.node.pool();
        let mut has_sent = false;
        self.watch(line, || {
            let pool = self.node.pool();
            has_sent |= pool.iter().any(|hash| !before.contains(hash));
            if has_sent && !pool.is_empty() {
                self.node.mine(1);
            }
            false
        })
    }

    /// Runs a command that returns once the node has its transaction.
    #[track_caller]
    pub fn submit(&self, line: &str) -> Byte32 {
        let outcome = self.attempt(&format!("{line} --no-wait")).ok();
        assert_eq!(outcome.json["status"], "submitted", "{outcome:?}");
        outcome.hash()
    }

    /// Runs a command that gives up waiting for its block.
    #[track_caller]
    pub fn time_out(&self, line: &str) -> Byte32 {
        let outcome = self.attempt(&format!("{line} --timeout 0")).exits(3);
        let hash = hash_of(&outcome.json["error"]["tx_hash"]);
        assert!(self.node.pool().contains(&hash), "{outcome:?}");
        hash
    }

    /// What `tx status` says of a transaction.
    #[track_caller]
    pub fn status(&self, hash: &Byte32) -> Value {
        self.json(&format!("tx status --tx-hash {hash:#x}"))["status"].take()
    }

    /// The rows of `tx list`.
    #[track_caller]
    pub fn list(&self) -> Vec<Value> {
        serde_json::from_value(self.json("tx list")["payments"].take()).unwrap()
    }

    /// The row of `tx list` for a transaction.
    #[track_caller]
    pub fn listed(&self, hash: &Byte32) -> Value {
        let list = self.list();
        let row = list.iter().find(|it| hash_of(&it["tx_hash"]) == *hash);
        row.unwrap_or_else(|| panic!("{hash:#x} is not in {list:#?}"))
            .clone()
    }

    pub fn back_up(&self) {
        copy_folder(&self.path("home"), &self.path("backup"));
    }

    pub fn restore(&self) {
        copy_folder(&self.path("backup"), &self.path("home"));
    }

    pub fn lose_home(&self) {
        fs::remove_dir_all(self.path("home")).unwrap();
    }
}

impl Outcome {
    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{:#}\n{}", self.json, self.stderr);
        self
    }

    /// Exits with 1, and its message has `text`.
    #[track_caller]
    pub fn refused(self, text: &str) -> Self {
        let outcome = self.exits(1);
        assert_has(outcome.message(), text);
        outcome
    }

    pub fn message(&self) -> &str {
        self.json["error"]["message"].as_str().unwrap_or_default()
    }

    /// Its first transaction.
    #[track_caller]
    pub fn hash(&self) -> Byte32 {
        hash_of(&self.json["transactions"][0]["tx_hash"])
    }

    /// Succeeds with `hash`, as an earlier run's payment.
    #[track_caller]
    pub fn resumes(self, hash: &Byte32) {
        let outcome = self.ok();
        assert_eq!(outcome.hash(), *hash, "{}", outcome.stderr);
        assert_eq!(outcome.json["transactions"][0]["resumed"], true);
    }
}

#[track_caller]
pub fn hash_of(value: &Value) -> Byte32 {
    assert!(value.is_string(), "{value} is not a hash");
    Byte32::from_slice(&unhex(value)).unwrap()
}

#[track_caller]
pub fn hashes_of(value: &Value) -> Vec<Byte32> {
    value.as_array().unwrap().iter().map(hash_of).collect()
}

pub fn address(lock: &Script) -> String {
    Network::TESTNET.address(lock).unwrap()
}

/// Someone who has never been paid.
pub fn payee(number: usize) -> Script {
    let mut args = [0x77; 20];
    args[..8].copy_from_slice(&(number as u64).to_le_bytes());
    secp_lock(&args)
}

/// Puts a copy of `from` in place of `to`.
fn copy_folder(from: &Path, to: &Path) {
    if to.exists() {
        fs::remove_dir_all(to).unwrap();
    }
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let copy = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &copy);
        } else {
            fs::copy(entry.path(), copy).unwrap();
        }
    }
}
