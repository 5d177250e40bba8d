//! Amounts of CKB as exact decimals.

use std::fmt;
use std::str::FromStr;

use crate::text::bare;
use crate::{Error, Result};
use crate::{ensure, error};

/// The shannons in one CKB.
pub const SHANNONS_PER_CKB: u64 = 100_000_000;
const DECIMALS: usize = 8;

/// A number of shannons that is read and shown in CKB, never through floating point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ckb(pub u64);

impl FromStr for Ckb {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = bare(text).to_ascii_lowercase();
        if let Some(number) = without_shannons(&text) {
            return whole_shannons(number).map(Self);
        }
        let number = text.strip_suffix("ckb").unwrap_or(&text).trim_end();
        ensure!(
            !number.contains(','),
            Input,
            "a comma in an amount is ambiguous: write 1234.5, with a point and no grouping"
        );
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits = format!("{whole}{fraction}");
        let is_decimal = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        ensure!(is_decimal, Input, "an amount is a number such as 1234.5");
        let fraction = fraction.trim_end_matches('0');
        ensure!(
            fraction.len() <= DECIMALS,
            Input,
            "an amount has at most {DECIMALS} decimals, as a shannon is 0.00000001 CKB"
        );
        let shannons = format!("{whole}{fraction:0<DECIMALS$}").parse();
        shannons
            .map(Self)
            .map_err(|_| error!(Input, "the amount is more CKB than there can be"))
    }
}

/// Reads an amount that is in shannons unless it says `CKB`, as a fee is.
pub fn parse_shannons(text: &str) -> Result<u64> {
    let text = bare(text).to_ascii_lowercase();
    if text.ends_with("ckb") {
        text.parse().map(|Ckb(shannons)| shannons)
    } else {
        whole_shannons(without_shannons(&text).unwrap_or(&text))
    }
}

fn without_shannons(text: &str) -> Option<&str> {
    text.strip_suffix("shannons")
        .or_else(|| text.strip_suffix("shannon"))
}

fn whole_shannons(number: &str) -> Result<u64> {
    number.trim().parse().map_err(|_| {
        error!(
            Input,
            "give a whole number of shannons with no grouping, or name the unit, as in 0.001 CKB"
        )
    })
}

impl fmt::Display for Ckb {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let whole = self.0 / SHANNONS_PER_CKB;
        let fraction = self.0 % SHANNONS_PER_CKB;
        let decimals = format!(".{fraction:0DECIMALS$}");
        let decimals = decimals.trim_end_matches('0').trim_end_matches('.');
        formatter.pad(&format!("{whole}{decimals} CKB"))
    }
}
