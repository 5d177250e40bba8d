//! What a transaction pays.

use crate::Result;
use crate::ensure;
use crate::{Cause, Error, ErrorKind};

/// How fees are chosen and bounded. All amounts are in shannons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fees {
    /// Pay exactly this for each transaction, whatever its size.
    pub exact: Option<u64>,
    /// Otherwise pay this for 1,000 bytes. The default is the node's minimum, and at least 1,000.
    pub rate: Option<u64>,
    /// Refuse to pay more than this for one transaction. The default is 1 CKB.
    pub max: u64,
}

impl Default for Fees {
    fn default() -> Self {
        Self {
            exact: None,
            rate: None,
            max: 100_000_000,
        }
    }
}

impl Fees {
    /// The fee of a transaction of `size` bytes, on a node whose lowest rate is `min_rate`.
    pub fn for_size(&self, size: usize, min_rate: u64) -> Result<u64> {
        let rate = self.rate.unwrap_or(min_rate.max(1000));
        let fee = self.exact.unwrap_or(at_rate(size, rate));
        self.check_cap(fee)?;
        Ok(fee)
    }

    /// Refuses a fee that the node would not take, or that is over the cap.
    pub fn check(&self, fee: u64, size: usize, min_rate: u64) -> Result<()> {
        let minimum = at_rate(size, min_rate);
        ensure!(
            fee >= minimum,
            Refused,
            "a fee of {fee} shannons is below the node's minimum of {minimum} shannons for this \
             transaction ({size} bytes at {min_rate} shannons per 1,000)"
        );
        self.check_cap(fee)
    }

    /// Refuses a fee that is over the cap.
    pub fn check_cap(&self, fee: u64) -> Result<()> {
        if fee > self.max {
            let cause = Cause::FeeOverCap { fee, cap: self.max };
            return Err(Error::caused_by(ErrorKind::Refused, cause));
        }
        Ok(())
    }
}

/// What a pool asks of a transaction that replaces others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Replacement {
    /// The fees of all that it pushes out.
    pub replaced_fees: u64,
    /// What it pays on top of those, for 1,000 bytes.
    pub extra_rate: u64,
}

impl Replacement {
    /// The least fee of a replacement of `size` bytes.
    pub fn min_fee(&self, size: usize) -> u64 {
        let extra = at_rate(size, self.extra_rate);
        self.replaced_fees.saturating_add(extra)
    }
}

fn at_rate(size: usize, rate: u64) -> u64 {
    let fee = (size as u128 * u128::from(rate)).div_ceil(1000);
    fee.try_into().unwrap_or(u64::MAX)
}
