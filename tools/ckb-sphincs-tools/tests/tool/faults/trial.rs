//! Running one command again and again from the same start, with one fault each time.

use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_wallet::chain::{Ledger, Pool, TxStatus};
use ckb_sphincs_wallet::store::{Query, Record, Stage, Store};
use ckb_types::packed::Byte32;

use super::*;
use crate::support::scene::Scene;

/// What a command has come to.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    /// The chain makes one for each transaction.
    blocks: u64,
    /// That of each attempt at the payments.
    statuses: Vec<TxStatus>,
    pool: Vec<Byte32>,
    payments: Vec<Record>,
    deployments: Vec<Deployment>,
}

pub struct Trial<'a> {
    pub scene: &'a Scene,
    line: &'a str,
    files: Snapshot,
    chain: EmbeddedChain,
    /// Transactions whose payments are compared, besides the watched ones.
    hashes: &'a [Byte32],
    pub calls: Vec<Call>,
    pub before: Outcome,
    /// With no fault.
    pub after: Outcome,
}

impl<'a> Trial<'a> {
    /// Runs the command once with no fault.
    pub fn new(scene: &'a Scene, line: &'a str, hashes: &'a [Byte32]) -> Self {
        let files = Snapshot::of(&scene.path(""));
        let chain = EmbeddedChain::clone(&scene.chain);
        let before = outcome(scene, hashes);
        files.restore(&scene.path(""));
        let (run, calls) = traced(scene, line, &[]);
        run.ok();
        Self {
            scene,
            line,
            files,
            chain,
            hashes,
            calls,
            before,
            after: outcome(scene, hashes),
        }
    }

    pub fn outcome(&self) -> Outcome {
        outcome(self.scene, self.hashes)
    }

    pub fn has_sent(&self) -> bool {
        let pool = self.scene.chain.pooled().unwrap().unwrap();
        self.scene.chain.tip().unwrap().number() != self.before.blocks || pool != self.before.pool
    }

    /// Tries the faults, and then a full disk and a mount that cannot sync. After each, `recover`
    /// does what a user would, and the outcome must be the same as with no fault.
    pub fn run(&self, faults: Vec<(&Call, &str)>, recover: impl Fn(&Run, &str)) {
        let try_one = |what: &str, run: &dyn Fn() -> Run| {
            self.files.restore(&self.scene.path(""));
            self.scene.chain.catch_up(&self.chain);
            self.scene.chain.clear_pool();
            let run = run();
            let context = format!("{}: {what}: exit {:?}: {}", self.line, run.code, run.stderr);
            recover(&run, &context);
            assert_eq!(self.outcome(), self.after, "{context}");
        };
        for (call, fault) in faults {
            let run = || with_fault(self.scene, self.line, call, fault);
            try_one(&format!("{fault} in {}", call.line), &run);
        }
        try_one("a full disk", &|| {
            let run = on_a_full_disk(self.scene, self.line);
            assert!(!self.has_sent(), "{}", self.line);
            run
        });
        let cannot_sync = || traced(self.scene, self.line, &PLAIN_MOUNT[..1]).0.ok();
        try_one("no syncs", &cannot_sync);
    }

    /// The command must succeed.
    pub fn rerun(&self, context: &str) {
        let run = self.scene.run(self.line);
        assert_eq!(run.code, Some(0), "{context}\nits rerun: {}", run.stderr);
    }
}

fn outcome(scene: &Scene, hashes: &[Byte32]) -> Outcome {
    let home = scene.home();
    let network = scene.network();
    let queries = hashes.iter().map(Query::Attempt).chain([Query::Watched]);
    let found = queries.flat_map(|query| home.payments(&network, query).unwrap());
    let payments = Vec::from_iter(found.map(essence));
    let attempts = payments.iter().flat_map(|it| &it.attempts);
    let attempts = Vec::from_iter(attempts.map(|it| it.hash.clone()));
    Outcome {
        blocks: scene.chain.tip().unwrap().number(),
        statuses: scene.chain.statuses(&attempts).unwrap(),
        pool: scene.chain.pooled().unwrap().unwrap(),
        payments,
        deployments: home.deployments(&network).unwrap(),
    }
}

/// Without what differs from run to run.
fn essence(mut record: Record) -> Record {
    record.uid = [0; 16];
    record.revision = 0;
    for attempt in &mut record.attempts {
        // Signatures are random.
        attempt.transaction = attempt.transaction.as_ref().map(|_| Default::default());
    }
    // No other order is taken for a payment with an id, so it need not be marked as reported.
    if record.id.is_some() && record.stage == Stage::Open {
        record.stage = Stage::Reported;
    }
    record
}
