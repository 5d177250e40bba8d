//! Transactions under the delegate lock, and a model of its rule.

use ckb_testtool::builtin::ALWAYS_SUCCESS;
use ckb_testtool::bytes::Bytes;
use ckb_testtool::ckb_types::core::{EpochNumberWithFraction, HeaderView, ScriptHashType};
use ckb_testtool::ckb_types::packed::{CellInput, Header, RawHeader, Script};
use ckb_testtool::ckb_types::prelude::*;
use ckb_testtool::ckb_verification::{Since, SinceMetric};

use crate::artifacts::TUNED;
use crate::exit;
use crate::transaction::{Spend, lock_by_data, lock_by_type};
use crate::vm::{self, Failure, Outcome};

pub mod seeded;

/// The flags of a `since`.
pub const ABSOLUTE_EPOCH: u64 = 0x20 << 56;
pub const ABSOLUTE_TIME: u64 = 0x40 << 56;
pub const RELATIVE_EPOCH: u64 = 0xa0 << 56;

/// Far more than any case takes. It soon stops a mutant that loops.
const MAX_CYCLES: u64 = 1_000_000;

pub fn code() -> Bytes {
    TUNED.lock("delegate")
}

/// As a header or a `since` has it. Nothing is checked.
pub const fn epoch(number: u64, index: u64, length: u64) -> u64 {
    length << 40 | index << 24 | number
}

pub fn args(owner: &Script, tag: u32, heir: Option<(&Script, u16)>, date: Option<u64>) -> Vec<u8> {
    let mut args = vec![u8::from(heir.is_some()) + 2 * u8::from(date.is_some())];
    args.extend(owner.calc_script_hash().as_slice());
    args.extend(tag.to_le_bytes());
    if let Some((heir, delay)) = heir {
        args.extend(heir.calc_script_hash().as_slice());
        args.extend(delay.to_le_bytes());
    }
    if let Some(date) = date {
        args.extend(&date.to_le_bytes()[..5]);
    }
    args
}

/// One cell of `owner`, which is unsigned, and one of each of so many of its deposit addresses.
/// Only the owner's has a witness.
pub fn sweep(owner: &Script, addresses: u32) -> Spend {
    let code = code();
    let address = |tag| lock_by_data(&code, ScriptHashType::Data1, &args(owner, tag, None, None));
    let mut locks = vec![owner.clone()];
    locks.extend((0..addresses).map(address));
    Spend::new(0, &locks)
        .with_dep(&code)
        .edit_witnesses(|witnesses| witnesses.truncate(1))
}

/// Whose an input is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    /// It is under the delegate lock that is being tested.
    Group,
    Owner,
    Heir,
    Stranger,
}

impl Party {
    /// The lock of one who is not the group. It always succeeds.
    pub fn lock(self) -> Script {
        lock_by_data(&ALWAYS_SUCCESS, ScriptHashType::Data1, &[self as u8])
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub party: Party,
    pub since: u64,
    /// Which header dep made the cell, if one did.
    pub block: Option<usize>,
}

impl Input {
    pub fn of(party: Party, since: u64) -> Self {
        Self {
            party,
            since,
            block: None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub milliseconds: u64,
    pub epoch: u64,
}

impl Block {
    fn header(&self, number: u64) -> HeaderView {
        let raw = RawHeader::new_builder()
            .number(number)
            .timestamp(self.milliseconds)
            .epoch(self.epoch);
        Header::new_builder().raw(raw.build()).build().into_view()
    }
}

/// All of a transaction that the lock can see. At least one input is the group's.
#[derive(Clone, Debug)]
pub struct Case {
    pub args: Vec<u8>,
    pub inputs: Vec<Input>,
    pub header_deps: Vec<Block>,
}

impl Case {
    /// With the owner and the heir of [`Party`], and no header dep.
    pub fn new(delay: Option<u16>, date: Option<u64>, inputs: &[Input]) -> Self {
        let heir = Party::Heir.lock();
        Self {
            args: args(&Party::Owner.lock(), 7, delay.map(|it| (&heir, it)), date),
            inputs: inputs.to_vec(),
            header_deps: Vec::new(),
        }
    }

    /// The transaction in which the group is under `lock`.
    pub fn spend_under(&self, lock: &Script, code: &Bytes) -> Spend {
        let lock_of = |input: &Input| match input.party {
            Party::Group => lock.clone(),
            other => other.lock(),
        };
        let mut spend = Spend::new(0, &Vec::from_iter(self.inputs.iter().map(lock_of)));
        let info = &mut spend.0.mock_info;
        let blocks = self.header_deps.iter().zip(1..);
        info.header_deps = blocks.map(|(it, number)| it.header(number)).collect();
        for (mock, input) in info.inputs.iter_mut().zip(&self.inputs) {
            mock.input = CellInput::new(mock.input.previous_output(), input.since);
            mock.header = input.block.map(|at| info.header_deps[at].hash());
        }
        let tx = spend.0.tx.as_advanced_builder();
        spend.0.tx = tx
            .set_inputs(info.inputs.iter().map(|it| it.input.clone()).collect())
            .header_deps(info.header_deps.iter().map(HeaderView::hash))
            .build()
            .data();
        spend.with_code(code)
    }

    /// Runs the group's lock alone. No `since` is compared with a chain.
    pub fn run(&self, code: &Bytes, failure: Option<Failure>) -> Outcome {
        self.run_in(&self.spend_under(&lock_by_type(&self.args), code), failure)
    }

    /// The same in a transaction that was made from this case.
    pub fn run_in(&self, spend: &Spend, failure: Option<Failure>) -> Outcome {
        let first = self.inputs.iter().position(|it| it.party == Party::Group);
        vm::run_lock_within(spend, first.expect("a group"), failure, MAX_CYCLES)
    }

    /// What the lock should exit with. It reads each `since` with the node's code, and computes
    /// with the node's fractions.
    pub fn model(&self) -> Result<(), i8> {
        let args = &self.args[..];
        let (heir, date) = match (args.first(), args.len()) {
            (Some(0), 37) => (None, None),
            (Some(1), 71) => (Some(&args[37..]), None),
            (Some(2), 42) => (None, Some(&args[37..])),
            (Some(3), 76) => (Some(&args[37..71]), Some(&args[71..])),
            _ => return Err(exit::ARGS_MALFORMED),
        };
        if date.is_some_and(|date| !self.shows_date(number(date))) {
            return Err(exit::BEFORE_DATE);
        }
        if self.has_input_under(&args[1..33]) {
            return Ok(());
        }
        match heir.map(|it| it.split_at(32)) {
            Some((heir, delay)) if self.has_input_under(heir) => {
                let is_due = self.group().all(|it| self.has_waited(it, number(delay)));
                is_due.then_some(()).ok_or(exit::HEIR_EARLY)
            }
            _ => Err(exit::NO_OWNER),
        }
    }

    /// Whether an input of the group names an epoch with a fraction that no node accepts.
    pub fn has_malformed_fraction(&self) -> bool {
        self.group().any(|input| match metric(input.since) {
            Some(SinceMetric::EpochNumberWithFraction(it)) => !it.is_well_formed_increment(),
            _ => false,
        })
    }

    fn group(&self) -> impl Iterator<Item = &Input> {
        self.inputs.iter().filter(|it| it.party == Party::Group)
    }

    fn has_input_under(&self, hash: &[u8]) -> bool {
        let mut others = self.inputs.iter().filter(|it| it.party != Party::Group);
        others.any(|it| it.party.lock().calc_script_hash().as_slice() == hash)
    }

    fn shows_date(&self, seconds: u64) -> bool {
        let is_late = |input: &Input| match metric(input.since) {
            Some(SinceMetric::Timestamp(milliseconds)) if Since(input.since).is_absolute() => {
                (seconds..1 << 40).contains(&(milliseconds / 1000))
            }
            _ => false,
        };
        let mut blocks = self.header_deps.iter();
        blocks.any(|it| it.milliseconds / 1000 >= seconds) || self.group().all(is_late)
    }

    fn has_waited(&self, input: &Input, delay: u64) -> bool {
        let Some(SinceMetric::EpochNumberWithFraction(until)) = metric(input.since) else {
            return false;
        };
        let exact = |packed| EpochNumberWithFraction::from_full_value(packed).to_rational();
        let until = exact(until.full_value());
        if Since(input.since).is_relative() {
            return until >= exact(delay);
        }
        let made = input.block.map(|at| self.header_deps[at].epoch);
        made.is_some_and(|made| until >= exact(made) + exact(delay))
    }
}

fn metric(since: u64) -> Option<SinceMetric> {
    let since = Since(since);
    since.extract_metric().filter(|_| since.flags_is_valid())
}

fn number(little_endian: &[u8]) -> u64 {
    let mut bytes = [0; 8];
    bytes[..little_endian.len()].copy_from_slice(little_endian);
    u64::from_le_bytes(bytes)
}
