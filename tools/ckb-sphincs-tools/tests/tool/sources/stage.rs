//! A user with funds, who reaches one node through two relays.

use std::ops::Deref;
use std::sync::Arc;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_node::EmbeddedChain;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionBuilder;
use ckb_types::packed::{CellOutput, OutPoint, Script};

use crate::support::bench::Bench;
use crate::support::relay::Relay;
use crate::support::user::User;
use crate::support::world::SECP_KEY;
use crate::support::*;

/// Stands in each part of the liar's URL that can hold credentials.
const SECRET: &str = "sesame";

type Issue = Box<dyn Fn(CellOutput, Bytes) -> OutPoint>;

pub struct Stage {
    pub user: User,
    /// The node itself.
    pub url: String,
    /// The first source, which is also the first to be asked for what can be proved.
    pub liar: Relay,
    pub honest: Relay,
    /// The lock of `key.json`.
    pub lock: Script,
    pub code: OutPoint,
    /// Its cells, of 1,000 and 900 CKB.
    pub cells: [OutPoint; 2],
    issue: Issue,
}

impl Deref for Stage {
    type Target = User;

    fn deref(&self) -> &User {
        &self.user
    }
}

impl Stage {
    pub fn embedded() -> Self {
        let chain = Arc::new(EmbeddedChain::new());
        let url = embedded_node::serve(chain.clone());
        Self::on(
            url,
            Box::new(move |cell, data| chain.issue(cell, data, &[])),
        )
    }

    pub fn real() -> Self {
        let bench = Bench::start();
        let url = bench.node.url.clone();
        let issue =
            move |cell, data| bench.issue(vec![(cell, data)], TransactionBuilder::default());
        Self::on(url, Box::new(issue))
    }

    fn on(url: String, issue: Issue) -> Self {
        let (liar, honest) = (Relay::to(&url), Relay::to(&url));
        let with_secrets = liar.url.replace("//", &format!("//user:{SECRET}@"));
        let user = User::new(&format!("{with_secrets}/{SECRET}?{SECRET} {}", honest.url));
        let key = key("sphincs-shake-128f-simple", 1);
        user.save_key("key.json", &key);
        user.write("secp.key", SECP_KEY);

        let binary = embedded(SINGLE);
        let code = issue(
            output(&permanent_lock(), 100_000 * CKB),
            binary.binary.clone(),
        );
        let owner = Owner::Single(key.public_key().clone());
        let lock = binary.deployed_at(code.clone()).lock(&owner);
        let cells = [1000, 900].map(|ckb| issue(output(&lock, ckb * CKB), Bytes::new()));
        Self {
            user,
            url,
            liar,
            honest,
            lock,
            code,
            cells,
            issue,
        }
    }

    pub fn fund(&self, lock: &Script, capacity: u64) -> OutPoint {
        (self.issue)(output(lock, capacity), Bytes::new())
    }

    /// A payment of 100 CKB.
    pub fn transfer(&self, flags: &str) -> String {
        let to = payee();
        format!("transfer --key-file key.json --to {to} --amount 100 --yes {flags}")
    }

    /// How many of those payments the node itself shows.
    pub fn payments(&self) -> u64 {
        self.balance(&format!("--address {} --ckb-rpc {}", payee(), self.url)) / (100 * CKB)
    }

    /// Runs a command that must stop, and name both sources without their credentials.
    #[track_caller]
    pub fn stops(&self, line: &str, code: i32, message: &str) -> Run {
        let run = self.run(line).fails(code, message);
        assert_has(&run.stderr, &self.liar.url);
        assert_has(&run.stderr, &self.honest.url);
        assert!(!run.stderr.contains(SECRET) && !run.stdout.contains(SECRET));
        run
    }

    #[track_caller]
    pub fn assert_nothing_sent(&self) {
        for relay in [&self.liar, &self.honest] {
            assert!(
                relay
                    .take_traffic()
                    .params_of("send_transaction")
                    .is_empty()
            );
        }
    }

    pub fn behave(&self) {
        self.liar.behave();
        self.honest.behave();
    }
}

fn payee() -> String {
    Network::TESTNET.address(&secp_lock(&[4; 20])).unwrap()
}
