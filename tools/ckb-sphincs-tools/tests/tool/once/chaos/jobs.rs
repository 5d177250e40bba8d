//! One payment, made as a script would: by running its command until it is reported.

use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use ckb_types::packed::Script;
use rand::Rng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use super::Chaos;
use crate::once::stage::{KEY, Outcome, address, payee};
use crate::support::assets::type_hash;

const MAX_RUNS: usize = 40;
const KILL_CHANCE: f64 = 0.25;
const LAGGING_CHANCE: f64 = 0.15;
/// So few that the payments of [`Kind::Equal`] differ mostly in their ids.
const SHARED_PAYEES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// With no id and no flag about waiting.
    Plain,
    /// With no id and `--no-wait`.
    NoWait,
    Named,
    /// Named, with the recipient and the amount of others.
    Equal,
    Confirmed,
    List,
    Token,
    Deposit,
    File,
    NamedFile,
    /// Named, and run again with a higher fee.
    Dearer,
    Cancelled,
    CancelledFile,
}

/// Each 15 payments in a row are these, shuffled.
const MIX: [Kind; 15] = {
    use Kind::*;
    [
        Plain,
        NoWait,
        NoWait,
        Named,
        Equal,
        Equal,
        Confirmed,
        List,
        Token,
        Deposit,
        File,
        NamedFile,
        Dearer,
        Cancelled,
        CancelledFile,
    ]
};

/// How often a payment may arrive, by what its runs have reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Due {
    Once,
    Never,
    /// It won against its cancellation, which a reorganisation may yet turn round.
    AtMostOnce,
}

#[derive(Debug)]
pub struct Job {
    pub number: usize,
    pub kind: Kind,
    pub due: Due,
    /// The transaction that was last reported.
    pub reported: Value,
    /// Each run, and how it ended.
    log: Vec<String>,
}

impl Job {
    pub fn new(number: usize, kind: Kind) -> Self {
        Self {
            number,
            kind,
            due: Due::Once,
            reported: Value::Null,
            log: Vec::new(),
        }
    }

    pub fn drawn(chaos: &Chaos, number: usize) -> Self {
        let mut mix = MIX;
        mix.shuffle(&mut chaos.random(usize::MAX / 2 + number / MIX.len()));
        Self::new(number, mix[number % MIX.len()])
    }

    pub fn id(&self) -> Option<String> {
        let is_named = match self.kind {
            Kind::Plain | Kind::NoWait | Kind::Deposit | Kind::File | Kind::CancelledFile => false,
            Kind::List | Kind::Token | Kind::Confirmed => self.number.is_multiple_of(2),
            _ => true,
        };
        is_named.then(|| format!("w-{}", self.number))
    }

    /// In CKB, or a token's base units.
    pub fn amount(&self) -> u64 {
        match self.kind {
            Kind::Deposit => 200 + self.number as u64,
            _ => 100,
        }
    }

    pub fn payees(&self, chaos: &Chaos) -> Vec<Script> {
        let first = SHARED_PAYEES + 3 * self.number;
        match self.kind {
            Kind::Deposit => vec![chaos.stage.lock.clone()],
            Kind::Equal => vec![payee(self.number % SHARED_PAYEES)],
            Kind::List => (first..first + 3).map(payee).collect(),
            _ => vec![payee(first)],
        }
    }

    pub fn pays_the_same_as(&self, other: &Self) -> bool {
        if self.kind == Kind::Equal && other.kind == Kind::Equal {
            return self.number % SHARED_PAYEES == other.number % SHARED_PAYEES;
        }
        self.number == other.number
    }

    /// Its recipients, amounts and id, as flags.
    fn terms(&self, chaos: &Chaos) -> String {
        let payees = self.payees(chaos);
        let amount = self.amount();
        let one = format!("--to {} --amount {amount}", address(&payees[0]));
        let terms = match self.kind {
            Kind::List => {
                let name = format!("{}.csv", self.number);
                let rows = payees
                    .iter()
                    .map(|it| format!("{},{amount}\n", address(it)));
                chaos.stage.write(&name, rows.collect::<String>());
                format!("--csv {name}")
            }
            Kind::Token => format!("{one} --base-units --token {}", type_hash(&chaos.token)),
            _ => one,
        };
        match self.id() {
            Some(id) => format!("{terms} --id {id}"),
            None => terms,
        }
    }

    pub fn transfer(&self, chaos: &Chaos) -> String {
        format!("transfer {KEY} {} --yes", self.terms(chaos))
    }

    pub fn run(&mut self, chaos: &Chaos) {
        let random = &mut chaos.random(self.number);
        let transfer = self.transfer(chaos);
        let any_wait = ["", "--no-wait"][random.random_range(0..2)];
        match self.kind {
            Kind::Plain => self.pay(chaos, random, &transfer),
            Kind::NoWait => self.pay(chaos, random, &format!("{transfer} --no-wait")),
            Kind::Named | Kind::Equal | Kind::List | Kind::Token => {
                self.pay(chaos, random, &format!("{transfer} {any_wait}"));
            }
            Kind::Confirmed => self.pay(chaos, random, &format!("{transfer} --confirmations 4")),
            Kind::Deposit => {
                let line = format!("dao deposit {KEY} --amount {} --yes", self.amount());
                self.pay(chaos, random, &line);
            }
            Kind::File | Kind::NamedFile => {
                let file = self.build(chaos, random);
                self.pay(chaos, random, &format!("tx send {file} --yes {any_wait}"));
            }
            Kind::Dearer => {
                let first =
                    self.submit_before(chaos, random, &format!("{transfer} --fee-rate 4000"));
                self.pay(
                    chaos,
                    random,
                    &format!("{transfer} --fee-rate 4000 --no-wait"),
                );
                if self.reported != first {
                    chaos.count("payments replaced for a higher fee", 1);
                }
            }
            Kind::Cancelled => {
                let cancel = format!("tx cancel --id {} {KEY} --yes", self.id().unwrap());
                self.submit_before(chaos, random, &cancel);
                self.cancel(chaos, random, &cancel);
            }
            Kind::CancelledFile => {
                let file = self.build(chaos, random);
                self.cancel(chaos, random, &format!("tx cancel {file} {KEY} --yes"));
            }
        }
    }

    fn pay(&mut self, chaos: &Chaos, random: &mut ChaCha8Rng, line: &str) {
        let is_reported = |it: &Outcome| it.json["transactions"].is_array();
        let mut report = self.insist(chaos, random, line, is_reported).json;
        self.reported = report["transactions"][0]["tx_hash"].take();
    }

    /// Submits the payment, and starts `next` while it is sure to be in the pool. On a busy machine
    /// it would else be in a block by then.
    fn submit_before(&mut self, chaos: &Chaos, random: &mut ChaCha8Rng, next: &str) -> Value {
        let line = format!("{} --no-wait", self.transfer(chaos));
        if random.random_bool(0.5) {
            self.pay(chaos, random, &line);
            return self.reported.clone();
        }
        let first = {
            let _no_other_process = chaos.home.write().unwrap();
            let _no_block = chaos.chains.lock().unwrap();
            let mut first = self.note(chaos.stage.attempt(&format!("{line} --timeout 0")));
            if first.code == Some(0) {
                self.note(
                    chaos
                        .stage
                        .attempt(&format!("{next} --no-wait --timeout 0")),
                );
            }
            first.json["transactions"][0]["tx_hash"].take()
        };
        if first.is_null() {
            self.pay(chaos, random, &line);
            return self.reported.clone();
        }
        first
    }

    /// Returns the name of the signed file.
    fn build(&mut self, chaos: &Chaos, random: &mut ChaCha8Rng) -> String {
        let terms = self.terms(chaos);
        for _ in 0..MAX_RUNS {
            let file = format!("{}-{}.json", self.number, self.log.len());
            let line = format!("tx build {KEY} {terms} --out {file}");
            // With no id, a build that is killed leaves a question for its user.
            let may_kill = self.id().is_some();
            if self.once(chaos, random, &line, may_kill).code == Some(0) {
                let sign = format!("tx sign {file} {KEY} --yes");
                self.once(chaos, random, &sign, false).ok();
                return file;
            }
        }
        panic!("never built: {self:#?}");
    }

    fn cancel(&mut self, chaos: &Chaos, random: &mut ChaCha8Rng, line: &str) {
        // It is refused while a later payment in the pool spends its change, which a block ends.
        let is_decided = |it: &Outcome| it.json["winner"].is_string();
        let winner = self.insist(chaos, random, line, is_decided).json["winner"].take();
        self.due = if winner == "cancellation" {
            Due::Never
        } else {
            Due::AtMostOnce
        };
    }

    /// A run that is killed once its report is out has still reported.
    fn insist(
        &mut self,
        chaos: &Chaos,
        random: &mut ChaCha8Rng,
        line: &str,
        is_done: impl Fn(&Outcome) -> bool,
    ) -> Outcome {
        for _ in 0..MAX_RUNS {
            let flags = if random.random_bool(LAGGING_CHANCE) {
                chaos.count("runs on the lagging node", 1);
                // No block comes there, but the key's lock may take a while.
                let timeout = if line.contains("--no-wait") { 30 } else { 3 };
                format!("--timeout {timeout} --ckb-rpc {}", chaos.twin.url())
            } else {
                "--timeout 30".into()
            };
            let outcome = self.once(chaos, random, &format!("{line} {flags}"), true);
            if is_done(&outcome) {
                return outcome;
            }
        }
        panic!("never reported: {self:#?}");
    }

    fn once(
        &mut self,
        chaos: &Chaos,
        random: &mut ChaCha8Rng,
        line: &str,
        may_kill: bool,
    ) -> Outcome {
        assert!(!chaos.has_failed.load(SeqCst), "another thread has failed");
        let _running = chaos.home.read().unwrap();
        let life = chaos.typical_run().mul_f64(1.2 * random.random::<f64>());
        let is_doomed = random.random_bool(KILL_CHANCE) && may_kill;
        let start = Instant::now();
        let is_over = || is_doomed && start.elapsed() > life || chaos.has_failed.load(SeqCst);
        let outcome = self.note(chaos.stage.watch(line, is_over));

        chaos.count("runs", 1);
        match outcome.code {
            None => chaos.count("kills", 1),
            Some(0) => {
                chaos.count("runs that succeeded", 1);
                chaos.count("their milliseconds", start.elapsed().as_millis() as usize);
            }
            Some(code @ (1 | 3)) => {
                let kind = outcome.json["error"]["kind"].as_str().unwrap_or("none");
                chaos.count(&format!("runs that exit with {code}: {kind}"), 1);
                std::thread::sleep(Duration::from_millis(300));
            }
            Some(_) => panic!("{outcome:#?}"),
        }
        outcome
    }

    pub fn note(&mut self, outcome: Outcome) -> Outcome {
        let line = outcome.stderr.lines().next().unwrap();
        let hash = &outcome.json["transactions"][0]["tx_hash"];
        let Outcome { code, .. } = outcome;
        let entry = format!("{line}: exit {code:?} {hash} {}", outcome.message());
        println!("{}: {entry}", self.number);
        self.log.push(entry);
        outcome
    }
}

impl Chaos {
    /// So that kills fall on every step, however fast the machine is.
    fn typical_run(&self) -> Duration {
        let tally = self.tally.lock().unwrap();
        let total = tally.get("their milliseconds").unwrap_or(&1000);
        let runs = tally.get("runs that succeeded").unwrap_or(&1);
        Duration::from_millis((total / runs) as u64)
    }
}
