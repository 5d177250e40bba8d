//! The program as treasurers and exchanges use it, on the mock nodes.

mod accounts;
mod files;
mod ids;
mod messages;
mod units;

use std::sync::Arc;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_node::EmbeddedChain;
use ckb_types::packed::OutPoint;

use crate::support::assets::{code, plain};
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
