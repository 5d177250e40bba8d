//! The args of the delegate lock, which opens when an input is under the lock that they name.
//!
//! It reads no witness. The owner's signature covers the whole transaction, and so every input
//! that is delegated to it.

use std::fmt;

use ckb_types::core::HeaderView;
use ckb_types::packed::Script;

use super::Error;
use crate::delay::Delay;
use crate::since::{SECONDS_PER_EPOCH, Since};
use crate::text::{counted, to_hex};

const DATE_LEN: usize = 5;

/// Which optional parts the args have. It is their first byte, so each form can be listed apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// Only an owner.
    Deposit = 0,
    /// An owner and an heir.
    Vault = 1,
    /// An owner and a date.
    TimeLocked = 2,
    /// An owner, an heir and a date.
    TimeLockedVault = 3,
}

impl Form {
    /// How all args of this form start.
    pub fn prefix(self) -> [u8; 1] {
        [self as u8]
    }

    /// How they start for one owner. Anyone can make a cell with that start and any tail.
    pub fn prefix_of(self, owner: &[u8; 32]) -> Vec<u8> {
        [&self.prefix()[..], owner].concat()
    }
}

/// Who can spend a cell under the delegate lock, and when.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Args {
    /// The [hash](lock_hash) of the owner's lock.
    pub owner: [u8; 32],
    /// It only tells an owner's addresses apart.
    pub tag: u32,
    /// Who else can spend a cell that has not moved for long.
    pub heir: Option<Heir>,
    /// Until then nobody can spend.
    pub not_before: Option<NotBefore>,
}

/// A second owner, who has to wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Heir {
    /// The [hash](lock_hash) of the heir's lock.
    pub lock_hash: [u8; 32],
    /// In epochs, from the block of each cell.
    pub delay: u16,
}

/// A date that args can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NotBefore(u64);

/// The name that args have for a lock.
pub fn lock_hash(lock: &Script) -> [u8; 32] {
    lock.calc_script_hash().into()
}

impl Args {
    /// A deposit address, which has no heir and no date.
    pub fn deposit(owner: [u8; 32], tag: u32) -> Self {
        Self {
            owner,
            tag,
            heir: None,
            not_before: None,
        }
    }

    /// Fails for exactly those args that the lock calls malformed, under which nobody can spend.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        Self::read(bytes).ok_or(Error::DelegateArgs)
    }

    fn read(mut rest: &[u8]) -> Option<Self> {
        let [flags @ 0..=3] = take(&mut rest)? else {
            return None;
        };
        let mut args = Self::deposit(take(&mut rest)?, u32::from_le_bytes(take(&mut rest)?));
        if flags & Form::Vault as u8 != 0 {
            args.heir = Some(Heir {
                lock_hash: take(&mut rest)?,
                delay: u16::from_le_bytes(take(&mut rest)?),
            });
        }
        if flags & Form::TimeLocked as u8 != 0 {
            let mut seconds = [0; 8];
            seconds[..DATE_LEN].copy_from_slice(&take::<DATE_LEN>(&mut rest)?);
            args.not_before = Some(NotBefore(u64::from_le_bytes(seconds)));
        }
        rest.is_empty().then_some(args)
    }

    /// As a lock script has them.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = self.form().prefix_of(&self.owner);
        bytes.extend(self.tag.to_le_bytes());
        if let Some(heir) = self.heir {
            bytes.extend(heir.lock_hash);
            bytes.extend(heir.delay.to_le_bytes());
        }
        if let Some(date) = self.not_before {
            bytes.extend(&date.0.to_le_bytes()[..DATE_LEN]);
        }
        bytes
    }

    /// Which optional parts they have.
    pub fn form(&self) -> Form {
        match (self.heir, self.not_before) {
            (None, None) => Form::Deposit,
            (Some(_), None) => Form::Vault,
            (None, Some(_)) => Form::TimeLocked,
            (Some(_), Some(_)) => Form::TimeLockedVault,
        }
    }
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    let (first, after) = rest.split_first_chunk()?;
    *rest = after;
    Some(*first)
}

impl Heir {
    /// The `since` of each input that the heir spends, unless that is a claim from the Nervos DAO.
    pub fn since(&self) -> Since {
        Delay(self.delay).since()
    }

    /// When the heir's path opens for a cell made in `block`. It serves as that input's `since` if
    /// `block` is a header dep, and so does any later epoch, such as the one that a claim needs.
    pub fn since_from(&self, block: &HeaderView) -> Since {
        self.since().counted_from(block)
    }
}

impl NotBefore {
    /// So many seconds after 1970 began, if that is fewer than 2^40.
    pub fn new(seconds: u64) -> Option<Self> {
        (seconds >> (8 * DATE_LEN) == 0).then_some(Self(seconds))
    }

    /// Since 1970.
    pub fn seconds(self) -> u64 {
        self.0
    }

    /// The `since` of every input under the lock, unless a header dep [shows](Self::is_shown_by)
    /// the date.
    pub fn since(self) -> Since {
        Since::at_time(self.0)
    }

    /// Whether `block`, as a header dep, shows that the date has come. That leaves each `since` free
    /// for an heir's delay, or for a claim from the Nervos DAO.
    pub fn is_shown_by(self, block: &HeaderView) -> bool {
        block.timestamp() / 1000 >= self.0
    }
}

impl fmt::Display for Args {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let owner = to_hex(self.owner);
        match (self.heir, self.not_before) {
            (None, None) => write!(out, "deposit address {} of lock hash {owner}", self.tag)?,
            (None, Some(_)) => write!(out, "for lock hash {owner}")?,
            (Some(heir), _) => write!(
                out,
                "vault of lock hash {owner}, whose heir {} can spend a cell after {} (about {})",
                to_hex(heir.lock_hash),
                counted(heir.delay.into(), "epoch"),
                about(heir.delay)
            )?,
        }
        match self.not_before {
            Some(date) => write!(out, ", TIME-LOCKED: cannot be spent until {}", date.since()),
            None => Ok(()),
        }
    }
}

fn about(epochs: u16) -> String {
    let hours = usize::from(epochs) * (SECONDS_PER_EPOCH / 3600) as usize;
    if hours < 48 {
        counted(hours, "hour")
    } else {
        counted(hours / 24, "day")
    }
}
