//! A user on a real node.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_wallet::chain::{Chain, Search};
use ckb_sphincs_wallet::secp::SecpKey;
use ckb_types::bytes::Bytes;
use ckb_types::core::{TransactionBuilder, TransactionView};
use ckb_types::packed::{CellInput, CellOutput, OutPoint, Script, WitnessArgs};
use ckb_types::prelude::*;
use serde_json::Value;

use super::dev_node::{DevNode, RICH_KEY};
use super::user::{PROGRAM, User};
use super::world::SECP_KEY;
use super::*;

/// Converts all that `secp.key` holds to `key.json`.
pub const SWEEP: &str =
    "cc_to_sphincsplus --all --key_file key.json --prikey-file secp.key --yes --json";

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A node, a user with `rich.key` and the empty `secp.key`, and a tap to fund the latter from.
pub struct Bench {
    pub node: DevNode,
    pub user: User,
    pub secp: Script,
}

impl Deref for Bench {
    type Target = User;

    fn deref(&self) -> &User {
        &self.user
    }
}

impl Bench {
    pub fn start() -> Self {
        Self::on(DevNode::start())
    }

    pub fn on(node: DevNode) -> Self {
        let user = User::new(&node.url);
        user.write("rich.key", RICH_KEY);
        user.write("secp.key", SECP_KEY);
        let secp = secp_lock(&SecpKey::parse(SECP_KEY).unwrap().lock_arg());
        Self { node, user, secp }
    }

    pub fn secp_address(&self) -> String {
        Network::TESTNET.address(&self.secp).unwrap()
    }

    pub fn secp_balance(&self) -> u64 {
        self.balance(&format!("--address {}", self.secp_address()))
    }

    /// Makes cells with the rich key, signing without the wallet, which only makes plain ones.
    pub fn issue(&self, cells: Vec<(CellOutput, Bytes)>, base: TransactionBuilder) -> OutPoint {
        let tx = paid_by_rich_key(&*self.node.chain, cells, base);
        self.node.commit(std::slice::from_ref(&tx));
        OutPoint::new(tx.hash(), 0)
    }

    pub fn fund(&self, lock: &Script, capacity: u64) -> OutPoint {
        self.issue(
            vec![(output(lock, capacity), Bytes::new())],
            TransactionBuilder::default(),
        )
    }

    /// A script that accepts everything, and its code cell.
    pub fn open_script(&self) -> (Script, OutPoint) {
        let program = program_exiting_with(0);
        let cell = (output(&Script::default(), 200 * CKB), program.clone());
        (
            script_of(&program, &[5; 32]),
            self.issue(vec![cell], TransactionBuilder::default()),
        )
    }

    pub fn convert(&self, cell: &OutPoint, key: &str) -> Value {
        let cell = cell_flags("", cell);
        self.json(&format!(
            "cc_to_sphincsplus {cell} --key_file {key} --prikey-file secp.key --yes"
        ))
    }

    pub fn convert_back(&self, cell: &OutPoint, key: &str, flags: &str) -> Value {
        let (cell, arg) = (
            cell_flags("", cell),
            hex::encode(self.secp.args().raw_data()),
        );
        self.json(&format!(
            "cc_to_secp {cell} --key_file {key} --lock_arg {arg} --yes {flags}"
        ))
    }

    /// Runs every `sh` block of a page in one shell.
    pub fn follow(&self, page: &str, variables: &[(&str, String)]) {
        let page = std::fs::read_to_string(repository().join("docs/guide").join(page)).unwrap();
        let blocks = page.split("```sh\n").skip(1);
        let commands: String = blocks
            .map(|block| block.split("```").next().unwrap())
            .collect();
        // With no terminal to answer on, every command that asks gets --yes.
        let agree = format!(
            "ckb-sphincs-tools() {{ case \"$1 $2\" in cc* | transfer* | migrate* | 'deploy '* | 'tx sign' | 'tx send' | \
             'dao deposit' | 'vault renew') \
             [[ \"$*\" = *--yes* ]] || set -- \"$@\" --yes;; esac; '{PROGRAM}' \"$@\"; }}\n"
        );
        let mut shell = self.spawnable("bash");
        shell
            .args(["-euxc", &(agree + &commands)])
            .envs(variables.iter().cloned());
        Run::of(
            shell
                .env("CKB_CLI_HOME", self.path("ckb-cli"))
                .env("CKB_SPHINCS_PASSPHRASE", "example"),
        )
        .ok();
    }
}

pub fn rich_lock() -> Script {
    secp_lock(&SecpKey::parse(RICH_KEY).unwrap().lock_arg())
}

/// A signed transaction that makes `cells` from the largest cell of the rich key.
pub fn paid_by_rich_key(
    chain: &dyn Chain,
    cells: Vec<(CellOutput, Bytes)>,
    base: TransactionBuilder,
) -> TransactionView {
    let rich = rich_lock();
    let held = chain.cells(&[Search::exact(&rich)]).unwrap().into_iter();
    let source = held.map(|it| it.cell).max_by_key(Cell::capacity).unwrap();
    let spent: u64 = cells.iter().map(|(it, _)| u64::from(it.capacity())).sum();
    let change = (output(&rich, source.capacity() - spent - CKB), Bytes::new());
    let mut tx = base
        .cell_dep(chain.secp_dep().unwrap())
        .input(CellInput::new(source.out_point, 0));
    for (output, data) in cells.into_iter().chain([change]) {
        tx = tx.output(output).output_data(data);
    }
    let witness = |lock: Vec<u8>| {
        WitnessArgs::new_builder()
            .lock(Some(Bytes::from(lock)))
            .build()
            .as_bytes()
    };
    let hash = tx.clone().build().hash();
    let group = ckb_sphincs_core::lock::Group {
        tx_hash: &hash.clone().into(),
        witnesses: &[&witness(vec![0; 65])],
        input_count: 1,
        inputs: &[0],
    };
    let message =
        secp256k1::Message::from_digest(ckb_sphincs_core::lock::single::message(&group).unwrap());
    let signature =
        secp256k1::SECP256K1.sign_ecdsa_recoverable(&message, &RICH_KEY.parse().unwrap());
    let (recovery_id, compact) = signature.serialize_compact();
    let signature = [&compact[..], &[i32::from(recovery_id) as u8]].concat();
    tx.witness(witness(signature)).build()
}
