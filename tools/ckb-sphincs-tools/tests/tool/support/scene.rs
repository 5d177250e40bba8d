//! The user and the chain for which earlier releases wrote their home folders.

use std::ops::Deref;
use std::sync::Arc;

use ckb_jsonrpc_types as rpc;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::lock::{Group, single};
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_node::{EmbeddedChain, Home};
use ckb_sphincs_wallet::chain::Ledger;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{self, OutPoint, Script, WitnessArgs};
use ckb_types::prelude::*;

use super::assets::{code, plain};
use super::old_homes::{Release, copy_over};
use super::user::User;
use super::*;

/// A user with `key.json`, on a chain that always starts with the same cells.
pub struct Scene {
    user: User,
    pub chain: Arc<EmbeddedChain>,
    key: SecretKey,
    pub code: OutPoint,
    /// Ten of 1,000 CKB, and then one of 50,000.
    pub cells: Vec<OutPoint>,
}

impl Deref for Scene {
    type Target = User;

    fn deref(&self) -> &User {
        &self.user
    }
}

impl Scene {
    pub fn new() -> Self {
        let chain = Arc::new(EmbeddedChain::new());
        let user = User::new(&embedded_node::serve(chain.clone()));
        let key = key("sphincs-shake-128f-simple", 1);
        user.save_key("key.json", &key);
        let issue = |(output, data)| chain.issue(output, data, &[]);
        let code = issue(code(embedded(SINGLE).binary, None));
        let owner = Owner::Single(key.public_key().clone());
        let lock = embedded(SINGLE).deployed_at(code.clone()).lock(&owner);
        let amounts = [1000; 10].into_iter().chain([50_000]);
        let cells = amounts.map(|ckb| issue(plain(&lock, ckb))).collect();
        Self {
            user,
            chain,
            key,
            code,
            cells,
        }
    }

    /// With the lock's code recorded.
    pub fn recorded() -> Self {
        let scene = Self::new();
        scene.json(&format!("deployment add {}", cell_flags("", &scene.code)));
        scene
    }

    pub fn home(&self) -> Home {
        Home::new(&self.path("home"))
    }

    pub fn network(&self) -> Network {
        self.chain.info().unwrap().network
    }

    /// As a release left it. The node has lost its pool since.
    pub fn left_by(release: Release) -> Self {
        let scene = Self::new();
        copy_over(&release.folder(), &scene.path(""));
        for tx in release.scenario()["committed"].as_array().unwrap() {
            let tx: rpc::Transaction = serde_json::from_value(tx.clone()).unwrap();
            let tx = scene.signed(packed::Transaction::from(tx).into_view());
            scene.chain.commit(&tx).unwrap();
        }
        scene
    }

    /// The scenario leaves the signatures out, as they are large.
    fn signed(&self, tx: TransactionView) -> TransactionView {
        let witness = |lock: Vec<u8>| {
            let args = WitnessArgs::new_builder().lock(Some(Bytes::from(lock)));
            args.build().as_bytes()
        };
        let public_key = self.key.public_key();
        let group = Group {
            tx_hash: &tx.hash().into(),
            witnesses: &[&witness(vec![0; single::lock_field_len(public_key.set())])],
            input_count: tx.inputs().len(),
            inputs: &Vec::from_iter(0..tx.inputs().len()),
        };
        let signature = self.key.sign(&single::message(&group).unwrap()).unwrap();
        let lock = single::lock_field(public_key, &signature).unwrap();
        tx.as_advanced_builder().witness(witness(lock)).build()
    }

    /// How often the payment with this name has arrived.
    pub fn arrivals(&self, name: &str) -> usize {
        self.chain.cells_of(&payee_lock(name)).unwrap().len()
    }
}

/// Each payment has a payee of its own.
fn payee_lock(name: &str) -> Script {
    secp_lock(&blake2b("payee", name.as_bytes())[..20])
}

pub fn payee(name: &str) -> String {
    Network::TESTNET.address(&payee_lock(name)).unwrap()
}

pub fn transfer(name: &str, ckb: u64) -> String {
    let to = payee(name);
    format!("transfer --key-file key.json --to {to} --amount {ckb} --yes")
}

/// The command that makes one of a release's payments again.
pub fn rerun(release: Release, name: &str) -> String {
    let command = &release.scenario()["payments"][name]["command"];
    command.as_str().expect(name).into()
}
