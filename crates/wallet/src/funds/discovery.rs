//! Finding the addresses that a secp256k1 wallet has used.

use std::collections::HashSet;
use std::fmt;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::system::secp_lock;
use ckb_sphincs_core::{Error, ErrorKind, Result, ensure};
use ckb_types::packed::{CellDep, OutPoint};

use super::{Funds, SecpLocks, Sources, cheque_name, cheque_parties};
use crate::chain::Search;
use crate::secp::{MAX_GAP, Reach, SealedKeys, SecpAccount, SecpKey, SecpKeys, SecpRoot};
use crate::view::View;

const MAX_USED: usize = 100_000;
/// The search ends after one unused account in a row for so many addresses of the gap.
const GAP_PER_ACCOUNT: usize = 5;
/// An account that follows an unused one is judged by so many addresses of each list.
const SAMPLE: usize = 10;
/// How many accounts are sampled in one go.
const SAMPLED_AT_ONCE: usize = 32;
/// A long list is read ahead by as many addresses as it has had, up to so many.
const MAX_READ_AHEAD: usize = 190;

/// No address of a wallet has ever had a cell. It is the [cause](Error::cause) of the refusal to
/// use such a wallet, as it is most likely not the one that was meant.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NeverUsed {
    /// The chain that was searched.
    pub network: Network,
    /// The newest block that the node has.
    pub tip: u64,
    /// The wallet's first address, for the user to compare.
    pub first_address: String,
    /// How far the search went.
    pub reach: Reach,
}

impl fmt::Display for NeverUsed {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            network,
            tip,
            first_address,
            reach,
        } = self;
        writeln!(
            out,
            "this wallet has never been used on {network}, so its funds were not found."
        )?;
        writeln!(
            out,
            "Its first address is {first_address}, and {reach}. Likely causes:"
        )?;
        if reach.accounts == 0 {
            writeln!(
                out,
                "  the key is another wallet's, or the funds are under another of its wallet's keys"
            )?;
        } else {
            writeln!(
                out,
                "  the BIP-39 passphrase is wrong or missing, which opens another wallet"
            )?;
            writeln!(
                out,
                "  a word of the phrase is mistyped or out of order, or it is another wallet's phrase or keystore"
            )?;
            writeln!(
                out,
                "  the wallet skipped more addresses or accounts than the gap allows for"
            )?;
        }
        writeln!(out, "  the node is on the wrong network")?;
        write!(
            out,
            "  the node is still syncing, or the first payment is in no block yet: its newest block is {tip}"
        )
    }
}

impl std::error::Error for NeverUsed {}

/// The addresses of a secp256k1 wallet, which are all that a plan needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SecpAddresses {
    /// Those that have been used, the master's first.
    pub lock_args: Vec<[u8; 20]>,
    /// A change address that has not. A wallet of one key has none.
    pub unused: Option<[u8; 20]>,
    /// How far the search for them went.
    pub reach: Reach,
}

impl Funds<'_> {
    /// The addresses of sealed keys, with the change addresses that have been used since.
    pub fn sealed_addresses(&self, keys: &SealedKeys) -> Result<SecpAddresses> {
        let spare = Vec::from_iter(keys.spare.iter().copied().map(secp_lock));
        let used = self.view.used_among(spare, Search::exact)?;
        let is_used = |args: &[u8; 20]| used.contains(&secp_lock(*args));
        let (used, unused): (Vec<_>, Vec<_>) = keys.spare.iter().copied().partition(is_used);
        ensure!(
            keys.spare.is_empty() || !unused.is_empty(),
            Refused,
            "the wallet has used many new addresses since it was opened: open it again"
        );
        Ok(SecpAddresses {
            lock_args: [&keys.found[..], &used].concat(),
            unused: unused.first().copied(),
            reach: keys.reach,
        })
    }

    /// The master key, and every key of the wallet that has ever had a cell, under the default
    /// lock, anyone-can-pay, a lock time or a cheque.
    ///
    /// An account has its own key and two lists of addresses. A list ends after `gap` unused
    /// addresses in a row, and the accounts end after a fifth as many unused accounts.
    ///
    /// It fails with [`NeverUsed`] if no key has ever had a cell.
    pub fn discover(&self, root: &SecpRoot, gap: usize) -> Result<SecpKeys> {
        self.discover_with(root, gap, &[])
    }

    /// The same on a dev chain that has its own deployments of those locks, in `code_deps`.
    pub fn discover_with(
        &self,
        root: &SecpRoot,
        gap: usize,
        code_deps: &[CellDep],
    ) -> Result<SecpKeys> {
        ensure!(
            (1..=MAX_GAP).contains(&gap),
            Input,
            "a gap is from 1 to {MAX_GAP}"
        );
        let walk = Walk::new(self.view, code_deps, gap)?;
        let found = walk.through(root)?;
        if found.keys.len() > 1 || walk.are_used(&found.keys)? == [true] {
            return Ok(found);
        }
        // A node that is known to be behind explains it by itself.
        self.view.ensure_current()?;
        let network = self.view.network();
        let first = root.branch(0).next().filter(|_| root.has_own_chain_code());
        let first = first.unwrap_or_else(|| root.master().clone());
        let cause = NeverUsed {
            network: network.clone(),
            tip: self.tip()?,
            first_address: network.address(&secp_lock(first.lock_arg()))?,
            reach: found.reach,
        };
        Err(Error::caused_by(ErrorKind::Funds, cause))
    }

    /// The keys to convert `cell` with. If it is the master key's, that needs no search, and so no
    /// indexer.
    pub fn discover_for(&self, cell: &OutPoint, root: &SecpRoot, gap: usize) -> Result<SecpKeys> {
        let master = root.master();
        if self.view.proven_cell(cell)?.0.output.lock() == secp_lock(master.lock_arg()) {
            Ok(only(master))
        } else {
            self.discover(root, gap)
        }
    }

    /// The default locks of these keys, to pay from.
    pub(crate) fn secp_sources(&self, lock_args: &[[u8; 20]]) -> Result<Sources> {
        let accounts = lock_args.iter().map(|args| self.secp_account(*args));
        Ok(Sources::of(accounts.collect::<Result<_>>()?))
    }
}

fn only(key: &SecpKey) -> SecpKeys {
    SecpKeys {
        keys: vec![key.clone()],
        reach: Reach::default(),
    }
}

struct Walk<'w> {
    view: View<'w>,
    locks: SecpLocks<'w>,
    /// The names of the senders of all live cheques.
    senders: HashSet<[u8; 20]>,
    gap: usize,
}

impl<'w> Walk<'w> {
    fn new(view: View<'w>, code_deps: &[CellDep], gap: usize) -> Result<Self> {
        let locks = SecpLocks::in_use(view, code_deps)?;
        let cheques = locks.cheques()?;
        let parties = cheques.iter().filter_map(cheque_parties);
        Ok(Self {
            view,
            locks,
            senders: parties.map(|[_, sender]| sender).collect(),
            gap,
        })
    }

    fn through(&self, root: &SecpRoot) -> Result<SecpKeys> {
        let mut found = only(root.master());
        found.reach.gap = self.gap;
        let most_unused = self.gap.div_ceil(GAP_PER_ACCOUNT);
        let mut accounts = root.accounts();
        let mut unused = 0;
        while unused < most_unused {
            let next = accounts
                .by_ref()
                .take(SAMPLED_AT_ONCE.min(most_unused - unused));
            let next = Vec::from_iter(next);
            if next.is_empty() {
                break;
            }
            // The first account and the one after a used one are searched whatever their samples say.
            let is_searched = usize::from(unused == 0);
            let sampled = self.sample(&next[is_searched..])?;
            let sampled = std::iter::repeat_n(true, is_searched).chain(sampled);
            for (account, looks_used) in next.iter().zip(sampled) {
                let number = found.reach.accounts;
                let before = found.keys.len();
                if looks_used || unused == 0 {
                    self.search(account, number, &mut found.keys)?;
                }
                // The first account counts as used, so that the second is always searched.
                let is_used = number == 0 || found.keys.len() > before;
                unused = if is_used { 0 } else { unused + 1 };
                found.reach.accounts += 1;
            }
        }
        if found.keys.len() == 1 && !root.has_own_chain_code() {
            // A made-up chain code says nothing of the wallet that the key came from.
            found.reach = Reach::default();
        }
        Ok(found)
    }

    /// For each account, whether its own key or the start of either list has been used.
    fn sample(&self, accounts: &[SecpAccount]) -> Result<Vec<bool>> {
        self.view.progress("Looking for accounts");
        let len = SAMPLE.min(self.gap);
        let keys = accounts.iter().flat_map(|account| {
            let lists = [0, 1].map(|branch| account.branch(branch).take(len));
            lists.into_iter().flatten().chain([account.key()])
        });
        let used = self.are_used(&Vec::from_iter(keys))?;
        Ok(used
            .chunks(2 * len + 1)
            .map(|it| it.contains(&true))
            .collect())
    }

    fn search(&self, account: &SecpAccount, number: usize, found: &mut Vec<SecpKey>) -> Result<()> {
        let own = [account.key()];
        if self.are_used(&own)? == [true] {
            found.extend(own);
        }
        for (branch, name) in [(0, "receiving"), (1, "change")] {
            let mut keys = account.branch(branch);
            let mut unused = 0;
            let mut read = 0;
            while unused < self.gap {
                // The master key is kept whether or not it is used.
                self.view.progress(&format!(
                    "Looking for {name} addresses in account {number} ({} found)",
                    found.len() - 1
                ));
                let len = (self.gap - unused).max(MAX_READ_AHEAD.min(read - unused));
                let batch = Vec::from_iter(keys.by_ref().take(len));
                read += len;
                let used = self.are_used(&batch)?;
                for (key, is_used) in batch.into_iter().zip(used) {
                    // What lies beyond the gap must not count by luck.
                    if unused == self.gap {
                        break;
                    }
                    unused += 1;
                    if is_used {
                        found.push(key);
                        unused = 0;
                    }
                }
                ensure!(
                    found.len() <= MAX_USED,
                    Refused,
                    "the wallet has over {MAX_USED} addresses"
                );
            }
        }
        Ok(())
    }

    /// For each key, whether it has ever had a cell. Most that have show it under the default lock,
    /// so only the rest are looked for under the others.
    fn are_used(&self, keys: &[SecpKey]) -> Result<Vec<bool>> {
        let keys = Vec::from_iter(keys.iter().map(SecpKey::lock_arg));
        let defaults = Vec::from_iter(keys.iter().map(|key| Search::exact(&secp_lock(*key))));
        let mut used = self.ask(&defaults)?;
        let mut owners = Vec::new();
        let mut others = Vec::new();
        for (at, key) in keys.into_iter().enumerate() {
            used[at] |= self.senders.contains(&cheque_name(&defaults[at].lock));
            if !used[at] {
                others.extend(self.locks.searches(key).map(|(_, search)| search));
                owners.resize(others.len(), at);
            }
        }
        for (at, is_used) in owners.into_iter().zip(self.ask(&others)?) {
            used[at] |= is_used;
        }
        Ok(used)
    }

    fn ask(&self, searches: &[Search]) -> Result<Vec<bool>> {
        if searches.is_empty() {
            return Ok(Vec::new());
        }
        let used = self.view.chain.are_used(searches)?;
        ensure!(
            used.len() == searches.len(),
            Node,
            "the node left a search unanswered"
        );
        Ok(used)
    }
}
