//! What the operator does between the rounds, while no other process runs.

use std::ops::RangeFrom;

use serde_json::Value;

use super::Chaos;
use super::jobs::{Due, Job, Kind};
use crate::once::stage::KEY;

impl Chaos {
    /// Makes more payments until the node has all earlier ones, and mines them. No command of an
    /// earlier one is run again.
    pub fn drain(&self, numbers: &mut RangeFrom<usize>) -> Vec<Job> {
        let mut made = Vec::new();
        for number in numbers.take(5) {
            let mut job = Job::new(number, Kind::Plain);
            job.note(self.stage.mined(&job.transfer(self))).ok();
            self.stage.node.settle();
            made.push(job);
            if self.stage.list().iter().all(|it| it["next"] != "resend") {
                return made;
            }
        }
        panic!("payments stay lost: {:#?}", self.stage.list());
    }

    /// Goes back to the backup, and runs each id among the `newer` payments again. Returns those,
    /// and the payments that it makes itself.
    pub fn restore(&self, mut newer: Vec<Job>, numbers: &mut RangeFrom<usize>) -> Vec<Job> {
        // A payment with no id would be gone for good, if both the backup and the node lacked it.
        newer.extend(self.drain(numbers));
        self.level_twin();
        // With an id it is not. Each of these is newer than its backup: the first is lost with the
        // pool, and the second stays there.
        for is_lost in [true, false] {
            let mut job = Job::new(numbers.next().unwrap(), Kind::Named);
            let line = format!("{} --no-wait", job.transfer(self));
            let mut report = job.note(self.stage.attempt(&line)).ok().json;
            job.reported = report["transactions"][0]["tx_hash"].take();
            if is_lost {
                self.lose_pool();
            }
            self.stage.restore();
            self.count("restores", 1);
            if is_lost {
                self.rerun_ids(&mut newer);
            }
            self.rerun(&mut job);
            self.stage.node.settle();
            newer.push(job);
            self.stage.back_up();
        }
        self.level_twin();
        newer
    }

    fn rerun_ids(&self, jobs: &mut [Job]) {
        for job in jobs {
            if job.id().is_some() && job.due == Due::Once {
                self.rerun(job);
            }
        }
    }

    /// Runs a payment's command, and accounts for the spends that put it in doubt.
    fn rerun(&self, job: &mut Job) {
        let line = format!("{} --no-wait --timeout 0", job.transfer(self));
        let mut outcome = job.note(self.stage.attempt(&line));
        if let Some(matching) = outcome.json["error"]["matching"].as_array() {
            // Only the reported hash tells equal payments apart. Others may have been replaced.
            let is_reported = |it: &&Value| **it == job.reported;
            let only = matching.first().filter(|_| job.kind != Kind::Equal);
            let mut account = format!("tx account {KEY}");
            if let Some(hash) = matching.iter().find(is_reported).or(only) {
                let id = job.id().unwrap();
                account += &format!(" --id {id} --tx-hash {}", hash.as_str().unwrap());
                self.count("ids tied after a restore", 1);
            }
            job.note(self.stage.attempt(&account)).ok();
            outcome = job.note(self.stage.attempt(&line));
        }
        if outcome.ok().json["transactions"][0]["resumed"] == false {
            self.count("ids paid anew after a restore", 1);
        }
    }
}
