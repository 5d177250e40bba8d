//! Paying so that the payee cannot spend until a date.

use std::collections::HashSet;

use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::lock::delegate::{Args, NotBefore, lock_hash};
use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::packed::{Byte, Byte32, Script};

use super::{Note, Order, Plan, Planner};
use crate::checks::{Destination, check_date};
use crate::code::Codes;
use crate::funds::Role;

/// Puts a date on the payees of one order: [lock](Self::lock) each of them, make the order with
/// what that gives, and [finish](Self::finish) it.
pub struct TimeLock<'w> {
    codes: Codes<'w>,
    code: Deployment,
    date: NotBefore,
    /// The code of the payees so far, each of which is rehearsed once.
    checked: HashSet<(Byte32, Byte)>,
    payees: Vec<Script>,
}

/// An order whose payees cannot spend until a date.
pub struct TimeLocked {
    order: Box<dyn Order>,
    date: NotBefore,
    payees: Vec<Script>,
}

impl<'w> TimeLock<'w> {
    /// `date` is in seconds since 1970. One that is too far ahead is refused.
    pub fn new(codes: Codes<'w>, date: u64) -> Result<Self> {
        check_date(codes.view, date)?;
        Ok(Self {
            date: NotBefore::new(date).ok_or_else(|| error!(Input, "no lock has such a date"))?,
            code: codes.delegate_target()?,
            codes,
            checked: HashSet::new(),
            payees: Vec::new(),
        })
    }

    /// The address that only `payee` can spend, from the date on. It must be a SPHINCS+ address.
    pub fn lock(&mut self, payee: &Destination) -> Result<Destination> {
        let own = payee.lock();
        let code = (own.code_hash(), own.hash_type());
        if !self.checked.contains(&code) {
            let verdict = self.codes.check_principal(own);
            verdict.map_err(|cause| cause.about("a time-locked payee"))?;
            self.checked.insert(code);
        }
        if !self.payees.contains(own) {
            self.payees.push(own.clone());
        }
        let args = Args {
            not_before: Some(self.date),
            ..Args::deposit(lock_hash(own), 0)
        };
        Ok(Destination {
            lock: self.code.lock_with_args(&args.to_bytes()),
            is_own: false,
            owner: None,
        })
    }

    /// The order that pays those addresses.
    pub fn finish(self, order: Box<dyn Order>) -> TimeLocked {
        TimeLocked {
            order,
            date: self.date,
            payees: self.payees,
        }
    }
}

impl Order for TimeLocked {
    fn payer(&self) -> Vec<u8> {
        self.order.payer()
    }

    fn names(&self) -> Vec<String> {
        self.order.names()
    }

    fn takes_all(&self) -> bool {
        self.order.takes_all()
    }

    fn terms(&self) -> Option<String> {
        self.order.terms()
    }

    fn locks(&self) -> Vec<Script> {
        self.order.locks()
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        // That is most likely a mistyped year. A rerun must go on, however late it comes.
        let date = self.date.seconds();
        ensure!(
            date > planner.view.clock.now().as_secs() || planner.rival.anchor.is_some(),
            Input,
            "{} has passed, so it would lock nothing: check its year",
            date_to_text(date)
        );
        let mut plan = self.order.plan(planner)?;
        let payees = Vec::from_iter(self.payees.iter().map(|lock| (Role::Owner, lock)));
        let missing = planner.funds.without_cells(&payees)?.into_iter();
        plan.notes.extend(missing.map(Note::PayeeHasNoCell));
        Ok(plan)
    }
}
