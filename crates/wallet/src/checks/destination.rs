//! Where funds may go.

use std::collections::HashMap;

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::cell::{min_capacity, plain_output};
use ckb_sphincs_core::delay::{self, YEAR};
use ckb_sphincs_core::registry::{Delegated, Recognised};
use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_core::{Result, delegated, ensure};
use ckb_types::packed::{Byte, Byte32, Script};

use super::probe;
use crate::cause::Cause;
use crate::code::Codes;
use crate::view::View;

/// No time lock that is paid ends more than so many years from now.
pub const MAX_LOCK_YEARS: u64 = 10;

/// A lock that has passed the wallet's checks, so that funds may move under it.
#[derive(Clone, Debug)]
pub struct Destination {
    pub(crate) lock: Script,
    /// Whether the caller has proved that it holds the key.
    pub(crate) is_own: bool,
    /// The owner's lock, if it is a vault whose file is at hand.
    pub(crate) owner: Option<Script>,
}

impl Destination {
    /// Refuses an amount of shannons that is too small for a cell here.
    pub fn check_amount(&self, amount: u64) -> Result<()> {
        let least = min_capacity(&plain_output(&self.lock, 0), &[]);
        if amount < least {
            let (least, amount) = (Ckb(least), Ckb(amount));
            return Err(Cause::BelowMinimum { least, amount }.into());
        }
        Ok(())
    }

    /// A lock that the payer is spending from.
    pub(crate) fn own(lock: Script) -> Self {
        Self {
            lock,
            is_own: true,
            owner: None,
        }
    }

    /// The lock script.
    pub fn lock(&self) -> &Script {
        &self.lock
    }
}

/// Checks destinations, and rehearses the code of each lock only once.
pub(crate) struct Destinations<'w> {
    codes: Codes<'w>,
    allow_unknown: bool,
    verdicts: HashMap<(Byte32, Byte), Result<()>>,
}

impl<'w> Destinations<'w> {
    pub fn new(codes: Codes<'w>, allow_unknown: bool) -> Self {
        Self {
            codes,
            allow_unknown,
            verdicts: HashMap::new(),
        }
    }

    pub fn check(&mut self, lock: Script) -> Result<Destination> {
        let verdict = self.verdict(&lock);
        verdict.map_err(|cause| cause.about("the destination is refused"))?;
        Ok(Destination {
            lock,
            is_own: false,
            owner: None,
        })
    }

    pub(super) fn verdict(&mut self, lock: &Script) -> Result<()> {
        let codes = self.codes;
        if let Some(date) = delegated::args_of(lock).and_then(|args| args.not_before) {
            check_date(codes.view, date.seconds())?;
        }
        match codes.registry.recognise(lock)? {
            Recognised::System(..) => Ok(()),
            Recognised::Deployed(code)
            | Recognised::Unrecorded(code)
            | Recognised::Delegate(Delegated { code, .. }) => {
                let check_code = || {
                    let cell = codes.code_for(&code, std::slice::from_ref(lock))?;
                    let rehearse = || probe(codes, &code, cell.clone());
                    codes.view.rehearsed.once(&code, &cell, rehearse)
                };
                let known = self.verdicts.entry((lock.code_hash(), lock.hash_type()));
                known.or_insert_with(check_code).clone()
            }
            _ if self.allow_unknown => Ok(()),
            _ => Err(Cause::UnknownLock.into()),
        }
    }
}

/// Refuses a time lock's date that is so far ahead that its year is most likely mistyped.
pub(crate) fn check_date(view: View, date: u64) -> Result<()> {
    const LEAP_DAYS: u64 = 3 * 24 * 3600;
    let wait = date.saturating_sub(view.clock.now().as_secs());
    ensure!(
        wait <= MAX_LOCK_YEARS * YEAR + LEAP_DAYS,
        Refused,
        "{} is {} away, and a time lock cannot be undone, so it lasts at most {MAX_LOCK_YEARS} \
         years: check its year",
        date_to_text(date),
        delay::in_words(wait)
    );
    Ok(())
}
