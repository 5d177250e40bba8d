//! A user with a secp256k1 key and a SPHINCS+ key, and a mock node.

use std::ops::Deref;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_node::Home;
use ckb_sphincs_testkit::ChainExt;
use ckb_sphincs_wallet::chain::Ledger;
use ckb_sphincs_wallet::secp::SecpKey;
use ckb_sphincs_wallet::store::{Applied, ChangeSet, Query, Store};
use ckb_types::bytes::Bytes;
use ckb_types::packed::{Byte32, CellOutput, OutPoint, Script};

use super::mock_node::MockNode;
use super::user::User;
use super::{CKB, SINGLE, cell_flags, embedded, key, output, secp_lock};

/// Starts with a zero, as one key in sixteen does.
pub const SECP_KEY: &str = "0a1b2c3d4e5f60718293a4b5c6d7e8f90a1b2c3d4e5f60718293a4b5c6d7e8f9";

pub struct World {
    pub node: MockNode,
    pub user: User,
    /// The lock of `secp.key`.
    pub secp: Script,
    /// In `key.json`.
    pub key: SecretKey,
}

impl Deref for World {
    type Target = User;

    fn deref(&self) -> &User {
        &self.user
    }
}

impl World {
    /// With nothing deployed.
    pub fn bare(set: &str) -> Self {
        let node = MockNode::start();
        let (user, key) = (User::new(&node.url), key(set, 1));
        user.write("secp.key", SECP_KEY);
        user.save_key("key.json", &key);
        let secp = secp_lock(&SecpKey::parse(SECP_KEY).unwrap().lock_arg());
        Self {
            node,
            user,
            secp,
            key,
        }
    }

    /// The same on a node that says it is of this network.
    pub fn on(network: &Network, set: &str) -> Self {
        let world = Self::bare(set);
        let genesis = serde_json::json!(network.0);
        world.node.set("get_consensus", "genesis_hash", genesis);
        world.node.state().tip_time = UNIX_EPOCH.elapsed().unwrap();
        world
    }

    /// With the default lock deployed and recorded. Also returns the lock script of `key.json`.
    pub fn new() -> (Self, Script) {
        let world = Self::bare("sphincs-shake-128f-simple");
        let lock = world
            .deploy(SINGLE)
            .lock(&Owner::Single(world.key.public_key().clone()));
        (world, lock)
    }

    /// The same, with cells of 1,000 and 900 CKB under that lock.
    pub fn funded() -> Self {
        let (world, lock) = Self::new();
        world.fund(&lock, 1000 * CKB);
        world.fund(&lock, 900 * CKB);
        world
    }

    /// Puts an embedded lock on the chain and records it.
    pub fn deploy(&self, kind: LockKind) -> Deployment {
        let code = embedded(kind);
        let cell = self.code_cell(code.binary.clone());
        self.json(&format!("deployment add {}", cell_flags("", &cell)));
        code.deployed_at(cell)
    }

    pub fn code_cell(&self, code: Bytes) -> OutPoint {
        self.issue(output(&Script::default(), 500_000 * CKB), code)
    }

    pub fn issue(&self, output: CellOutput, data: Bytes) -> OutPoint {
        self.node.state().chain.issue(output, data, &[])
    }

    pub fn fund(&self, lock: &Script, capacity: u64) -> OutPoint {
        self.issue(output(lock, capacity), Bytes::new())
    }

    pub fn cell(&self, out_point: &OutPoint) -> Option<Cell> {
        self.node.state().chain.live_cell(out_point).unwrap()
    }

    /// The capacities of the committed cells under `lock`, in ascending order.
    pub fn held(&self, lock: &Script) -> Vec<u64> {
        let cells = self.node.state().chain.cells_of(lock).unwrap();
        let mut capacities: Vec<u64> = cells.iter().map(|it| it.cell.capacity()).collect();
        capacities.sort();
        capacities
    }

    pub fn address_of(&self, lock: &Script) -> String {
        Network::TESTNET.address(lock).unwrap()
    }

    /// A transfer from `key.json` to the secp256k1 key.
    pub fn transfer(&self, flags: &str) -> String {
        format!(
            "transfer --key-file key.json --to {} --yes {flags}",
            self.address_of(&self.secp)
        )
    }

    pub fn to_sphincs(&self, cell: &OutPoint) -> String {
        let cell = cell_flags("", cell);
        format!("cc_to_sphincsplus {cell} --key_file key.json --prikey-file secp.key --yes")
    }

    pub fn to_secp(&self, cell: &OutPoint) -> String {
        let cell = cell_flags("", cell);
        let to = self.address_of(&self.secp);
        format!("cc_to_secp {cell} --key_file key.json --to {to} --yes")
    }

    pub fn network(&self) -> Network {
        self.node.state().chain.info().unwrap().network
    }

    pub fn home(&self) -> Home {
        Home::new(&self.path("home"))
    }

    pub fn database(&self) -> PathBuf {
        self.path(&format!("home/{:#x}/records.sqlite", self.network().0))
    }

    pub fn change_records(&self, changes: &ChangeSet) {
        let applied = self.home().apply(&self.network(), changes);
        assert_eq!(applied.unwrap(), Applied::Done);
    }

    /// Removes a payment's record, as if another machine had made it with the same key.
    pub fn forget(&self, tx_hash: &Byte32) {
        let found = self
            .home()
            .payments(&self.network(), Query::Attempt(tx_hash));
        let removed = found.unwrap();
        assert_eq!(removed.len(), 1);
        self.change_records(&ChangeSet {
            removed,
            ..ChangeSet::default()
        });
    }

    #[track_caller]
    pub fn assert_nothing_sent(&self) {
        assert_eq!(self.node.state().offered, []);
    }
}
