//! The inputs from deposit addresses, summed. A sweep has thousands, and nobody could read each.

use std::fmt;
use std::ops::RangeInclusive;

use ckb_types::packed::Script;

use super::{Item, Review};
use crate::amount::Ckb;
use crate::asset::Asset;
use crate::asset::token::{self, Token};
use crate::cell::total;
use crate::delegated::args_of;
use crate::lock::delegate::Form;
use crate::text::{count, counted, out_point_to_text};

/// What a transaction takes from its signer's deposit addresses.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DepositSum<'a> {
    /// The inputs.
    pub items: Vec<&'a Item>,
    /// How many addresses they are at.
    pub addresses: usize,
    /// The lowest and the highest of their accounts.
    pub accounts: RangeInclusive<u32>,
    /// Their shannons.
    pub capacity: u64,
    /// The sum of each token.
    pub tokens: Vec<Token>,
}

/// The number of a deposit address. A vault or a time-locked address has none.
pub(super) fn account_of(lock: &Script) -> Option<u32> {
    let args = args_of(lock).filter(|it| it.form() == Form::Deposit)?;
    Some(args.tag)
}

impl Review {
    /// The sum of the inputs from the signer's deposit addresses, if there are any.
    pub fn deposits(&self) -> Option<DepositSum<'_>> {
        let accounts = || self.sources.iter().filter_map(|it| account_of(&it.lock));
        let (first, last) = accounts().min().zip(accounts().max())?;
        let is_deposit = |item: &&Item| {
            let lock = item.cell.output.lock();
            account_of(&lock).is_some() && self.others.iter().all(|it| it.lock != lock)
        };
        let items = Vec::from_iter(self.inputs.iter().filter(is_deposit));
        Some(DepositSum {
            addresses: accounts().count(),
            accounts: first..=last,
            capacity: total(items.iter().map(|item| &item.cell)),
            tokens: token::totals(items.iter().map(|item| &item.asset)),
            items,
        })
    }
}

impl fmt::Display for DepositSum<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let cells = counted(self.items.len(), "cell");
        writeln!(out, "  from    {} in {cells}", Ckb(self.capacity))?;
        let (first, last) = (self.accounts.start(), self.accounts.end());
        match self.addresses {
            1 => writeln!(out, "          at the deposit address of account {first}")?,
            len => writeln!(
                out,
                "          at {} deposit addresses, of accounts from {first} to {last}",
                count(len as u64)
            )?,
        }
        for token in &self.tokens {
            writeln!(out, "          with {token}")?;
        }
        // No sum says what these are.
        let is_summed = |item: &Item| matches!(item.asset, Asset::Plain | Asset::Token(_));
        for item in self.items.iter().filter(|item| !is_summed(item)) {
            let cell = out_point_to_text(&item.cell.out_point);
            writeln!(out, "          {cell} {item}")?;
        }
        Ok(())
    }
}
