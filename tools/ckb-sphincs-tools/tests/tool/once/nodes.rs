//! A real node or the embedded chain, which makes blocks only when it is told to.

use std::sync::Arc;

use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_wallet::chain::{Chain, TxStatus};
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, Script};
use serde_json::{Value, json};

use crate::support::dev_node::{Caller, DevNode, wait_until};
use crate::support::server::Fault;
use crate::support::*;

pub enum Node {
    Embedded(Arc<EmbeddedChain>, String),
    Real(DevNode),
}

impl Node {
    pub fn embedded(chain: EmbeddedChain) -> Self {
        chain.pause();
        let chain = Arc::new(chain);
        Self::Embedded(chain.clone(), embedded_node::serve(chain))
    }

    pub fn real() -> Self {
        Self::Real(DevNode::without_miner(&[]))
    }

    pub fn url(&self) -> &str {
        match self {
            Self::Embedded(_, url) => url,
            Self::Real(node) => &node.url,
        }
    }

    /// Its address behind a proxy that keeps the list of the pool to itself.
    pub fn url_without_pool(&self) -> String {
        let caller = Caller::new(self.url());
        server::start(move |request: &Value| {
            if ckb_sphincs_testkit::relay::has_call(request, "get_raw_tx_pool") {
                return Err(Fault::Status(403));
            }
            Ok(caller.post(request))
        })
    }

    pub fn chain(&self) -> &dyn Chain {
        match self {
            Self::Embedded(chain, _) => &**chain,
            Self::Real(node) => &*node.chain,
        }
    }

    pub fn tip(&self) -> u64 {
        self.chain().tip().unwrap().number()
    }

    pub fn pool(&self) -> Vec<Byte32> {
        self.chain().pooled().unwrap().unwrap()
    }

    pub fn status(&self, hash: &Byte32) -> TxStatus {
        self.chain().status(hash).unwrap()
    }

    pub fn transaction(&self, hash: &Byte32) -> TransactionView {
        let found = self.chain().transactions(std::slice::from_ref(hash));
        found.unwrap().remove(0).expect("the node has it")
    }

    /// The committed transactions that make or spend a cell under `lock`.
    pub fn history(&self, lock: &Script) -> Vec<TransactionView> {
        let mentions = self.chain().history(lock, usize::MAX).unwrap();
        let transactions = mentions.iter().map(|it| self.transaction(&it.tx_hash));
        transactions.collect()
    }

    pub fn mine(&self, blocks: u64) {
        match self {
            Self::Embedded(chain, _) => chain.mine(blocks),
            Self::Real(node) => {
                for _ in 0..blocks {
                    node.call("generate_block", json!([]));
                    catch_breath(node);
                }
            }
        }
    }

    /// Mines until the pool is empty.
    pub fn settle(&self) {
        for _ in 0..100 {
            if self.pool().is_empty() {
                return;
            }
            self.mine(1);
        }
        panic!("no block takes {:?}", self.pool());
    }

    /// Commits `tx`, as a miner would who has nothing else.
    pub fn commit_alone(&self, tx: &TransactionView) {
        self.lose_pool();
        self.chain().submit(tx).unwrap();
        self.settle();
    }

    pub fn lose_pool(&self) {
        match self {
            Self::Embedded(chain, _) => chain.clear_pool(),
            Self::Real(node) => {
                node.call("clear_tx_pool", json!([]));
                catch_breath(node);
            }
        }
    }

    /// Puts a longer chain of empty blocks in place of those after `fork`, and loses the pool.
    pub fn undo_after(&self, fork: u64) {
        let tip = self.tip();
        match self {
            Self::Embedded(chain, _) => chain.truncate(fork),
            Self::Real(node) => {
                let header = self.chain().headers(&[fork]).unwrap().remove(0);
                node.call("truncate", json!([format!("{:#x}", header.hash())]));
                catch_breath(node);
            }
        }
        self.mine(tip + 1 - fork);
    }

    /// A second node, which has the blocks up to `tip` and gets no more unless it is told to.
    pub fn twin_at(&self, tip: u64) -> Self {
        match self {
            Self::Embedded(chain, _) => Self::embedded(chain.behind(self.tip() - tip)),
            Self::Real(node) => {
                let twin = Self::Real(node.twin());
                twin.follow(self, tip);
                twin
            }
        }
    }

    /// Gets the blocks of `other` up to `tip`, if that is further than it has come.
    pub fn follow(&self, other: &Self, tip: u64) {
        let own_tip = self.tip();
        if tip <= own_tip {
            return;
        }
        match (self, other) {
            (Self::Embedded(chain, _), Self::Embedded(source, _)) => {
                chain.catch_up(&source.behind(other.tip() - tip));
            }
            (Self::Real(node), Self::Real(source)) => {
                let call = |node: &DevNode, method, number: u64| {
                    node.call(method, json!([format!("{number:#x}")]))
                };
                let is_shared = |number: &u64| {
                    call(node, "get_block_hash", *number) == call(source, "get_block_hash", *number)
                };
                let fork = (0..=own_tip).rfind(is_shared).unwrap();
                for number in fork + 1..=tip {
                    let view = call(source, "get_block_by_number", number);
                    let view: ckb_jsonrpc_types::BlockView = serde_json::from_value(view).unwrap();
                    let block = ckb_types::core::BlockView::from(view).data();
                    let block = ckb_jsonrpc_types::Block::from(block);
                    node.call("submit_block", json!(["", block]));
                }
                catch_breath(node);
            }
            _ => unreachable!("a twin is of the same kind"),
        }
    }

    /// Lets a twin that lags overtake this node. The pool takes back what it can.
    pub fn be_overtaken_by(&self, twin: &Self) {
        twin.mine(self.tip() + 1 - twin.tip());
        self.follow(twin, twin.tip());
    }
}

/// A node's pool and its next block learn of a change a moment after its chain does.
fn catch_breath(node: &DevNode) {
    let is_current = || {
        let tip = node.call("get_tip_header", json!([]))["hash"].take();
        let pool = node.call("tx_pool_info", json!([]));
        let template = node.call("get_block_template", json!([]));
        let is_pool_empty = pool["pending"] == "0x0" && pool["proposed"] == "0x0";
        let has_lost_ones = is_pool_empty && template["transactions"] != json!([]);
        pool["tip_hash"] == tip && template["parent_hash"] == tip && !has_lost_ones
    };
    // It mostly takes a few milliseconds.
    for _ in 0..20 {
        if is_current() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    wait_until("the pool has caught up with the chain", is_current);
}
