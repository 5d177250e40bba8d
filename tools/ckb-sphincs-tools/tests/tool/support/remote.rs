//! A user whose node is behind two relays, as two public endpoints are.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::time::{Duration, Instant};

use ckb_sphincs_core::public_key;
use ckb_sphincs_core::sphincs::{ParamSet, PublicKey};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::Run;
use super::relay::{Relay, Traffic};
use super::user::User;

pub struct Remote<'a> {
    user: &'a User,
    relays: [Relay; 2],
}

/// One run of the program.
pub struct Job {
    pub report: Value,
    pub stderr: String,
    pub time: Duration,
    pub traffic: [Traffic; 2],
}

impl<'a> Remote<'a> {
    pub fn new(user: &'a User, node: &str, delay: Duration) -> Self {
        let relays = [(); 2].map(|()| Relay::to(node));
        relays.iter().for_each(|it| it.delay(delay));
        Self { user, relays }
    }

    /// It must succeed, and fetch no header or transaction twice from a source.
    #[track_caller]
    pub fn run(&self, program: impl AsRef<OsStr>, line: &str) -> Job {
        let mut command = self.user.spawnable(program);
        command.args(line.split_whitespace()).arg("--json");
        for relay in &self.relays {
            command.args(["--ckb-rpc", &relay.url]);
        }
        let start = Instant::now();
        let run = Run::of(command.env("CKB_SPHINCS_PASSPHRASE", PASSPHRASE));
        let time = start.elapsed();
        let job = Job {
            time,
            stderr: run.stderr.clone(),
            report: run.json(),
            traffic: self.relays.each_ref().map(Relay::take_traffic),
        };
        for traffic in &job.traffic {
            for method in ["get_transaction", "get_header", "get_header_by_number"] {
                let mut fetched = HashSet::new();
                let bodies = traffic.params_of(method).into_iter();
                for params in bodies.filter(|it| it[1] == "0x0") {
                    assert!(fetched.insert(&params[0]), "{method} {params} came twice");
                }
            }
        }
        job
    }
}

pub const PASSPHRASE: &str = "five or more random words";

impl Job {
    /// A count, for the source with more.
    pub fn most(&self, count: fn(&Traffic) -> usize) -> usize {
        count(&self.traffic[0]).max(count(&self.traffic[1]))
    }
}

/// Gives the list in `name` so many accounts, whose keys are random and so quick to make.
pub fn fill_list(user: &User, name: &str, set: ParamSet, count: usize) -> Vec<PublicKey> {
    let mut rng = ChaCha8Rng::seed_from_u64(25);
    let random_key = |_| {
        let mut bytes = [0; 32];
        rng.fill_bytes(&mut bytes);
        PublicKey::from_bytes(set, &bytes).unwrap()
    };
    let keys = Vec::from_iter((0..count).map(random_key));
    let account = |(at, key)| json!({ "account": at, "public_key": public_key::encode(key) });
    let mut list = super::read_json(user.path(name));
    list["accounts"] = keys.iter().enumerate().map(account).collect();
    user.write(name, list.to_string());
    keys
}
