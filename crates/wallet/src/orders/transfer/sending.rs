//! One transaction that pays some shares, each in CKB or in a token.

use std::collections::BTreeMap;

use ckb_sphincs_core::asset::token::Label;
use ckb_sphincs_core::cell::{Output, plain_output};
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::{Error, Result, ensure, error};
use ckb_types::H256;
use ckb_types::bytes::Bytes;
use ckb_types::packed::{CellDep, Script};

use crate::checks::Destination;
use crate::funds::Sources;
use crate::orders::{Plan, Planner, terms};
use crate::payees::Payee;

/// Each has a cell of change, and the engine knows a payment again behind at most 64 of those.
const MAX_TOKENS: usize = 32;

pub(super) struct Sending<'a> {
    pub from: &'a Sources,
    /// Output number n is that of share number n.
    pub shares: Vec<Share<'a>>,
    pub type_deps: &'a [CellDep],
}

pub(super) struct Share<'a> {
    pub to: &'a Script,
    /// None for CKB.
    pub token: Option<&'a H256>,
    /// None for all of a token, which only a sole payee can get.
    pub amount: Option<u128>,
    memo: Option<&'a str>,
    /// The label that its amount was read with.
    symbol: Option<&'a Label>,
}

/// How much is paid of each token, or none for all of it.
pub(super) type Sums<'a> = BTreeMap<&'a H256, Option<u128>>;

impl<'a> Share<'a> {
    pub fn new(to: &'a Destination, token: Option<&'a H256>, amount: Option<u128>) -> Self {
        Self {
            to: &to.lock,
            token,
            amount,
            memo: None,
            symbol: None,
        }
    }

    pub fn of(payee: &'a Payee) -> Self {
        Self {
            memo: payee.memo.as_deref(),
            symbol: payee.symbol.as_ref(),
            ..Self::new(&payee.to, payee.token.as_ref(), Some(payee.amount))
        }
    }

    /// The cell for a share in CKB.
    pub fn plain_output(&self) -> Result<Output> {
        let amount = u64::try_from(self.amount.unwrap_or_default()).map_err(|_| too_much())?;
        Ok((plain_output(self.to, amount), Bytes::new()))
    }

    fn what(&self) -> String {
        terms::what(self.amount, self.token)
    }
}

impl<'a> Sending<'a> {
    pub fn names(&self) -> Vec<String> {
        if let [only] = &self.shares[..] {
            return terms::names(&only.what(), self.from, Some(only.to));
        }
        let list = data_hash(self.terms().as_bytes());
        terms::names(&format!("list {list:#x}"), self.from, None)
    }

    pub fn terms(&self) -> String {
        let line = |share: &Share| terms::line(&share.what(), share.to);
        terms::list(self.shares.iter().map(line).collect())
    }

    pub fn plan(self, planner: &Planner) -> Result<Plan> {
        ensure!(!self.shares.is_empty(), Input, "there is no recipient");
        let sums = self.token_sums()?;
        let mut draft = if sums.is_empty() {
            let outputs = self.shares.iter().map(Share::plain_output);
            planner.pay(self.from, &outputs.collect::<Result<Vec<_>>>()?, &[])?
        } else {
            let planner = &planner.spending(self.from)?;
            planner.when_funded(self.from, |holdings| {
                self.token_draft(planner, &sums, holdings)
            })?
        };
        let memos = (0..).zip(&self.shares);
        let memos = memos.filter_map(|(at, share)| Some((at, share.memo?.into())));
        draft.set_memos(memos.collect())?;

        let mut plan = Plan::from(draft);
        let symbol = |share: &Share| Some((share.token?.clone(), share.symbol?.clone()));
        plan.symbols = self.shares.iter().filter_map(symbol).collect();
        for (token, _) in sums.into_iter().filter(|(_, sum)| sum.is_none()) {
            let held_back = planner.held_back(self.from, &token.into())?;
            plan.notes.extend(held_back);
        }
        Ok(plan)
    }

    /// Fails if the amounts of any asset cannot be added up.
    fn token_sums(&self) -> Result<Sums<'a>> {
        let mut sums = Sums::new();
        let mut shannons = 0u128;
        for share in &self.shares {
            let add = |sum: u128, amount| sum.checked_add(amount).ok_or_else(too_much);
            match (share.token, share.amount) {
                (None, amount) => shannons = add(shannons, amount.unwrap_or_default())?,
                (Some(token), None) => _ = sums.insert(token, None),
                (Some(token), Some(amount)) => {
                    ensure!(amount > 0, Input, "the amount is zero");
                    let sum = sums.entry(token).or_default();
                    *sum = Some(add(sum.unwrap_or_default(), amount)?);
                }
            }
        }
        u64::try_from(shannons).map_err(|_| too_much())?;
        ensure!(
            sums.len() <= MAX_TOKENS,
            Input,
            "a payment has at most {MAX_TOKENS} different tokens: split the list"
        );
        Ok(sums)
    }
}

fn too_much() -> Error {
    error!(Input, "the amounts add up to more than there can be")
}
