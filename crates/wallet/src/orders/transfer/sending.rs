//! One transaction that pays some shares of one asset.

use ckb_sphincs_core::cell::plain_output;
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::{Error, Result, ensure, error};
use ckb_types::H256;
use ckb_types::bytes::Bytes;
use ckb_types::packed::{CellDep, Script};

use crate::checks::Destination;
use crate::funds::Sources;
use crate::orders::{Note, Plan, Planner, terms};
use crate::payees::Payee;

pub(super) struct Sending<'a> {
    pub from: &'a Sources,
    /// Output number n is that of share number n.
    pub shares: Vec<Share<'a>>,
    /// None for CKB.
    pub token: Option<&'a H256>,
    pub type_deps: &'a [CellDep],
    pub warning: Option<String>,
}

pub(super) struct Share<'a> {
    pub to: &'a Script,
    /// None for all of a token, which only a sole payee can get.
    pub amount: Option<u128>,
    memo: Option<&'a str>,
}

impl<'a> Share<'a> {
    pub fn new(to: &'a Destination, amount: Option<u128>) -> Self {
        Self {
            to: &to.lock,
            amount,
            memo: None,
        }
    }

    pub fn of(payee: &'a Payee) -> Self {
        Self {
            memo: payee.memo.as_deref(),
            ..Self::new(&payee.to, Some(payee.amount))
        }
    }
}

impl<'a> Sending<'a> {
    /// In CKB.
    pub fn new(from: &'a Sources, shares: Vec<Share<'a>>) -> Self {
        Self {
            from,
            shares,
            token: None,
            type_deps: &[],
            warning: None,
        }
    }

    pub fn names(&self) -> Vec<String> {
        if let [only] = &self.shares[..] {
            let what = terms::what(only.amount, self.token);
            return terms::names(&what, self.from, Some(only.to));
        }
        let list = data_hash(self.terms().as_bytes());
        terms::names(&format!("list {list:#x}"), self.from, None)
    }

    pub fn terms(&self) -> String {
        let line = |share: &Share| terms::line(&terms::what(share.amount, self.token), share.to);
        terms::list(self.shares.iter().map(line).collect())
    }

    pub fn plan(self, planner: &Planner) -> Result<Plan> {
        ensure!(!self.shares.is_empty(), Input, "there is no recipient");
        let sum = self.sum()?;
        let mut draft = match self.token {
            Some(token) => planner.when_funded(self.from, |holdings| {
                self.token_draft(planner, token, sum, holdings)
            })?,
            None => self.ckb_draft(planner, sum.unwrap_or_default())?,
        };
        let memos = (0..).zip(&self.shares);
        let memos = memos.filter_map(|(at, share)| Some((at, share.memo?.into())));
        draft.set_memos(memos.collect())?;

        let mut plan = Plan::from(draft);
        plan.notes.extend(self.warning.map(Note::Text));
        if let (Some(token), None) = (self.token, sum) {
            plan.notes
                .extend(planner.held_back(self.from, &token.into())?);
        }
        Ok(plan)
    }

    /// None for all that there is.
    fn sum(&self) -> Result<Option<u128>> {
        let mut sum = 0u128;
        for share in &self.shares {
            let Some(amount) = share.amount else {
                return Ok(None);
            };
            ensure!(
                amount > 0 || self.token.is_none(),
                Input,
                "the amount is zero"
            );
            sum = sum.checked_add(amount).ok_or_else(too_much)?;
        }
        Ok(Some(sum))
    }

    fn ckb_draft(&self, planner: &Planner, sum: u128) -> Result<Draft> {
        u64::try_from(sum).map_err(|_| too_much())?;
        let output = |share: &Share| {
            let amount = share.amount.unwrap_or_default() as u64;
            (plain_output(share.to, amount), Bytes::new())
        };
        let outputs: Vec<_> = self.shares.iter().map(output).collect();
        planner.pay(self.from, &outputs, &[])
    }
}

fn too_much() -> Error {
    error!(Input, "the amounts add up to more than there can be")
}
