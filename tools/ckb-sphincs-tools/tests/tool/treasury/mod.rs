//! The program as treasurers and exchanges use it, on the mock nodes.

mod accounts;
mod deposit_lists;
mod deposit_sweeps;
mod deposits;
mod files;
mod ids;
mod messages;
mod units;

use std::sync::Arc;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::cell::Output;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_node::EmbeddedChain;
use ckb_types::core::ScriptHashType;
use ckb_types::packed::{OutPoint, Script};

use crate::support::assets::{code, issuance, plain};
use crate::support::user::User;
use crate::support::*;

fn payee(byte: u8) -> String {
    Network::TESTNET.address(&secp_lock(&[byte; 20])).unwrap()
}

/// A user with `key.json`, on a node that has a history and the default lock.
struct Office {
    user: User,
    chain: Arc<EmbeddedChain>,
}

impl std::ops::Deref for Office {
    type Target = User;

    fn deref(&self) -> &User {
        &self.user
    }
}

impl Office {
    fn new() -> Self {
        let chain = Arc::new(EmbeddedChain::new());
        let user = User::new(&embedded_node::serve(chain.clone()));
        user.save_key("key.json", &key("sphincs-shake-128f-simple", 1));
        let (output, data) = code(embedded(SINGLE).binary, None);
        let cell = cell_flags("", &chain.issue(output, data, &[]));
        user.json(&format!("deployment add {cell}"));
        Self { user, chain }
    }

    /// With the delegate lock, and so many deposit addresses of `key.json` in `list.json`.
    fn with_list(count: u32) -> Self {
        let office = Self::new();
        office.issue(code(embedded(LockKind::Delegate).binary, None));
        office.json(&format!(
            "accounts --key-file key.json --count {count} --out list.json"
        ));
        office
    }

    fn issue(&self, (output, data): Output) -> OutPoint {
        self.chain.issue(output, data, &[])
    }

    /// Makes these cells in one transaction, with no check, which depends on the cell `code`.
    fn issue_all(&self, cells: &[Output], code: &OutPoint) {
        let input = self.issue(plain(&secp_lock(&[9; 20]), 100));
        self.chain.insert(&issuance(&input, code, cells));
    }

    /// The lock of each address in a list's file.
    fn locks(&self, list: &str) -> Vec<Script> {
        let file = read_json(self.path(list));
        let rows = file["accounts"].as_array().unwrap().iter();
        let lock = |row: &serde_json::Value| {
            Network::TESTNET.parse_address(row["address"].as_str().unwrap())
        };
        rows.map(|row| lock(row).unwrap()).collect()
    }

    fn fund(&self, address: &str, ckb: u64) -> OutPoint {
        let (output, data) = plain(&Network::TESTNET.parse_address(address).unwrap(), ckb);
        self.chain.issue(output, data, &[])
    }

    fn fund_key<const N: usize>(&self, cells: [u64; N]) -> [String; N] {
        let address = self.address("--key-file key.json");
        cells.map(|ckb| cell_name(&self.fund(&address, ckb)))
    }

    fn ckb_of(&self, byte: u8) -> u64 {
        self.balance(&format!("--address {}", payee(byte))) / CKB
    }
}

fn address_of(lock: &Script) -> String {
    Network::TESTNET.address(lock).unwrap()
}

/// Locks that start as a deposit address does, and are not that address.
fn lookalikes(lock: &Script) -> Vec<Script> {
    let args = lock.args().raw_data();
    let with_flags = |flags: u8, more: &[u8]| [&[flags], &args[1..], more].concat();
    let others = [
        with_flags(0, &[0]),
        args[..36].to_vec(),
        with_flags(1, &[7; 34]),
        with_flags(2, &[7; 5]),
    ];
    let by = |hash_type, args: &[u8]| script(lock.code_hash(), hash_type, args);
    let others = others.iter().map(|args| by(ScriptHashType::Data1, args));
    let other_code = [
        by(ScriptHashType::Data2, &args),
        script_of(b"a thief's", &args),
    ];
    others.chain(other_code).collect()
}
