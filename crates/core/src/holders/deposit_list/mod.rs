//! Deposit addresses: numbered addresses under the delegate lock, which one owner opens. They are
//! computed from the owner's address, so a list of any length takes no memory and holds no secret.

mod addresses;
mod file;

use std::ops::RangeInclusive;

use ckb_types::packed::Script;
use ckb_types::prelude::*;

pub(crate) use self::file::{FORMAT, reformatted};
use crate::address::Network;
use crate::deployment::{Deployment, LockKind};
use crate::lock::delegate::{Args, Form, lock_hash};
use crate::owner::Owner;
use crate::registry::Registry;
use crate::text::count;
use crate::{Result, ensure, error};

/// The most addresses in a list.
pub const MAX_ADDRESSES: u32 = 10_000_000;

/// A run of one owner's deposit addresses. An account's number is the tag in its args.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DepositList {
    network: Network,
    owner: Owner,
    owner_lock: Script,
    owner_hash: [u8; 32],
    /// The delegate lock, with no args.
    code: Script,
    accounts: RangeInclusive<u32>,
}

impl DepositList {
    /// The numbers of `len` accounts from `first` on, if a list can have them.
    pub fn numbers(first: u32, len: u32) -> Result<RangeInclusive<u32>> {
        ensure!(
            (1..=MAX_ADDRESSES).contains(&len),
            Input,
            "a list has from 1 to {} deposit addresses",
            count(MAX_ADDRESSES.into())
        );
        let last = first.checked_add(len - 1);
        Ok(first..=last.ok_or_else(|| error!(Input, "the last account is {}", u32::MAX))?)
    }

    /// The caller vouches that `delegate` and `owner_lock` are safe to receive under.
    pub fn new(
        network: Network,
        delegate: &Deployment,
        (owner, owner_lock): (Owner, Script),
        first: u32,
        len: u32,
    ) -> Result<Self> {
        let code = delegate.lock_with_args(&[]);
        Self::under(
            network,
            code,
            (owner, owner_lock),
            Self::numbers(first, len)?,
        )
    }

    fn under(
        network: Network,
        code: Script,
        (owner, owner_lock): (Owner, Script),
        accounts: RangeInclusive<u32>,
    ) -> Result<Self> {
        ensure!(
            !owner.keys().is_empty() && owner.owns(&owner_lock),
            Input,
            "the owner's SPHINCS+ keys do not give its address"
        );
        Ok(Self {
            owner_hash: lock_hash(&owner_lock),
            network,
            owner,
            owner_lock,
            code,
            accounts,
        })
    }

    /// The chain that its addresses are for.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The keys that open every address.
    pub fn owner(&self) -> &Owner {
        &self.owner
    }

    /// The owner's own address, under which each sweep spends a cell.
    pub fn owner_lock(&self) -> &Script {
        &self.owner_lock
    }

    /// The numbers of its accounts. There is at least one.
    pub fn accounts(&self) -> RangeInclusive<u32> {
        self.accounts.clone()
    }

    /// How many addresses it has.
    pub fn count(&self) -> u32 {
        self.accounts.end() - self.accounts.start() + 1
    }

    /// The owner's deposit address with this number.
    pub fn lock(&self, account: u32) -> Script {
        self.with_args(Args::deposit(self.owner_hash, account).to_bytes())
    }

    /// What the locks of all the owner's deposit addresses start with. Anyone can make a cell whose
    /// lock starts so and goes on in any way.
    pub fn prefix(&self) -> Script {
        self.with_args(Form::Deposit.prefix_of(&self.owner_hash))
    }

    /// The account whose address is exactly `lock`, if the list has it.
    pub fn account_of(&self, lock: &Script) -> Option<u32> {
        self.number_of(lock).filter(|it| self.accounts.contains(it))
    }

    /// The same among all the owner's deposit addresses, whichever list has them.
    pub fn number_of(&self, lock: &Script) -> Option<u32> {
        if lock.code_hash() != self.code.code_hash() || lock.hash_type() != self.code.hash_type() {
            return None;
        }
        let args = Args::parse(&lock.args().raw_data()).ok()?;
        (args == Args::deposit(self.owner_hash, args.tag)).then_some(args.tag)
    }

    /// Refuses a list of another chain, or one that names code which is not released. Under a
    /// thief's code, the right args would protect nothing.
    pub fn check(&self, registry: &Registry) -> Result<()> {
        let (theirs, ours) = (&self.network, registry.network());
        ensure!(
            theirs == ours,
            Refused,
            "the list is for {theirs}, not {ours}"
        );
        let is_released = |code: &Deployment| registry.standing(code).is_some();
        let delegated = registry.delegated(&self.lock(*self.accounts.start()));
        ensure!(
            delegated.is_some_and(|it| is_released(&it.code)),
            Refused,
            "the list's addresses are not under a released delegate lock: do not hand them out"
        );
        let fits =
            |code: Deployment| is_released(&code) && LockKind::of(&self.owner) == Some(code.kind());
        ensure!(
            registry.code_of(&self.owner_lock).is_some_and(fits),
            Refused,
            "the list's owner is not under a released SPHINCS+ lock: do not hand its addresses out"
        );
        Ok(())
    }

    fn with_args(&self, args: Vec<u8>) -> Script {
        let args = ckb_types::bytes::Bytes::from(args);
        self.code.clone().as_builder().args(args).build()
    }
}
