//! Many processes pay from one key, while they are killed, the node loses its pool, blocks are
//! undone, a second node lags, and the home folder goes back to a backup.
//!
//! The seed fixes the payments and the order of the troubles, but not how the processes interleave.
//! `SPHINCS_SEED` picks another.

mod jobs;
mod operator;
mod weather;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, RwLock};
use std::time::Instant;

use ckb_types::packed::Script;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use self::jobs::{Due, Job, Kind};
use super::nodes::Node;
use super::orders::is_deposit;
use super::stage::Stage;
use crate::support::CKB;

const PROCESSES: usize = 8;

struct Size {
    /// The home folder is restored after each.
    rounds: usize,
    payments_in_a_round: usize,
    payments_between_troubles: usize,
}

struct Chaos {
    stage: Stage,
    /// A second node, a few blocks behind.
    twin: Node,
    token: Script,
    seed: u64,
    /// Each process reads it, and a backup writes it.
    home: RwLock<()>,
    /// Held for every change to a chain or a pool.
    chains: Mutex<()>,
    finished: AtomicUsize,
    /// Set once anything has panicked, so that the other threads stop.
    has_failed: AtomicBool,
    tally: Mutex<BTreeMap<String, usize>>,
}

struct StopOnPanic<'a>(&'a AtomicBool);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        self.0.fetch_or(std::thread::panicking(), SeqCst);
    }
}

impl Chaos {
    fn new(stage: Stage) -> Self {
        // Enough cells for files to reserve some, and so few that most payments spend change.
        stage.fund(&stage.lock, &[100_000; 10]);
        let seed = std::env::var("SPHINCS_SEED").map_or(22, |it| it.parse().unwrap());
        Self {
            token: stage.fund_with_token(&[100_000; 2]),
            twin: stage.node.twin_at(stage.node.tip()),
            stage,
            seed,
            home: RwLock::default(),
            chains: Mutex::default(),
            finished: AtomicUsize::new(0),
            has_failed: AtomicBool::new(false),
            tally: Mutex::default(),
        }
    }

    fn random(&self, stream: usize) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(stream as u64);
        random
    }

    fn count(&self, what: &str, times: usize) {
        *self.tally.lock().unwrap().entry(what.into()).or_default() += times;
    }

    /// Runs `jobs` in all processes, and backs the home folder up halfway. Returns them with what
    /// is due, and whether each was finished before the backup.
    fn round(&self, jobs: Vec<Job>, size: &Size, round: usize) -> Vec<(Job, bool)> {
        let halfway = self.finished.load(SeqCst) + jobs.len() / 2;
        let queue = Mutex::new(jobs.into_iter());
        let done = Mutex::new(Vec::new());
        let is_backed_up = AtomicBool::new(false);
        let work = || {
            let _guard = StopOnPanic(&self.has_failed);
            let next = || queue.lock().unwrap().next();
            while let Some(mut job) = next() {
                job.run(self);
                done.lock().unwrap().push((job, !is_backed_up.load(SeqCst)));
                if self.finished.fetch_add(1, SeqCst) + 1 == halfway {
                    let _no_process = self.home.write().unwrap();
                    is_backed_up.store(true, SeqCst);
                    self.stage.back_up();
                }
            }
        };
        std::thread::scope(|scope| {
            let _guard = StopOnPanic(&self.has_failed);
            let workers = [(); PROCESSES].map(|()| scope.spawn(work));
            let is_over = || workers.iter().all(|it| it.is_finished());
            self.make_weather(size.payments_between_troubles, round, is_over);
        });
        done.into_inner().unwrap()
    }

    /// Counts each payment in the chain's blocks.
    fn judge(&self, jobs: &[Job]) {
        let transactions = self.stage.node.history(&self.stage.lock);
        let outputs = Vec::from_iter(transactions.iter().flat_map(|tx| tx.outputs()));
        let arrivals = |job: &Job, lock: &Script| {
            let to_it = outputs.iter().filter(|it| it.lock() == *lock);
            if job.kind != Kind::Deposit {
                return to_it.count();
            }
            let deposits = to_it.filter(|it| is_deposit(it));
            let amount = job.amount() * CKB;
            deposits
                .filter(|it| u64::from(it.capacity()) == amount)
                .count()
        };
        let mut faults = Vec::new();
        for job in jobs {
            for lock in job.payees(self) {
                let alike = jobs.iter().filter(|it| it.pays_the_same_as(job)).count();
                let found = arrivals(job, &lock);
                let is_right = match job.due {
                    Due::Once => found == alike,
                    Due::Never => found == 0,
                    Due::AtMostOnce => found <= 1,
                };
                if !is_right {
                    faults.push(format!("{found} arrivals of {job:#?}"));
                }
            }
            self.count(&format!("payments: {:?}", job.kind), 1);
            self.count(&format!("payments due {:?}", job.due), 1);
        }
        self.count("payments", jobs.len());
        self.count("transactions of the key", transactions.len());
        self.count("blocks", self.stage.node.tip() as usize);
        println!("seed {}: {:#?}", self.seed, self.tally.lock().unwrap());
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}

fn run(stage: Stage, size: &Size) -> BTreeMap<String, usize> {
    let start = Instant::now();
    let chaos = Chaos::new(stage);
    let mut numbers = 0..;
    let mut all = Vec::new();
    for round in 0..size.rounds {
        let jobs = numbers.by_ref().take(size.payments_in_a_round);
        let jobs = jobs.map(|number| Job::drawn(&chaos, number)).collect();
        let mut newer = Vec::new();
        for (job, is_in_backup) in chaos.round(jobs, size, round) {
            if is_in_backup {
                all.push(job);
            } else {
                newer.push(job);
            }
        }
        all.extend(chaos.restore(newer, &mut numbers));
    }
    all.extend(chaos.drain(&mut numbers));
    chaos.count("seconds", start.elapsed().as_secs() as usize);
    chaos.judge(&all);

    let tally = chaos.tally.into_inner().unwrap();
    let troubles = [
        "kills",
        "lost pools",
        "reorganisations",
        "runs on the lagging node",
        "ids tied after a restore",
        "ids paid anew after a restore",
        "payments due Never",
    ];
    for trouble in troubles {
        assert!(tally.contains_key(trouble), "there were no {trouble}");
    }
    tally
}

mod embedded {
    use super::*;

    #[test]
    fn each_of_30_payments_arrives_once() {
        let size = Size {
            rounds: 1,
            payments_in_a_round: 30,
            payments_between_troubles: 4,
        };
        run(Stage::embedded(), &size);
    }
}

mod node {
    use super::*;

    #[test]
    #[ignore = "needs a node: make test-node"]
    fn each_of_300_payments_arrives_once() {
        let size = Size {
            rounds: 3,
            payments_in_a_round: 100,
            payments_between_troubles: 8,
        };
        let tally = run(Stage::real(), &size);
        assert!(tally["transactions undone"] >= 10 && tally["transactions lost"] >= 10);
    }
}
