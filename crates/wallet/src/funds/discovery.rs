//! Finding the addresses that a secp256k1 wallet has used.

use ckb_sphincs_core::system::{anyone_can_pay_locks, secp_lock};
use ckb_sphincs_core::{Result, ensure};
use ckb_types::bytes::Bytes;
use ckb_types::packed::{OutPoint, Script};
use ckb_types::prelude::*;

use super::{Funds, Sources};
use crate::chain::Search;
use crate::secp::{MAX_GAP, SecpKey, SecpKeys, SecpRoot};

const MAX_USED: usize = 100_000;

impl Funds<'_> {
    /// Walks the receiving and the change addresses until `gap` in a row have never had a cell. An
    /// emptied address counts as used.
    pub fn discover(&self, root: &SecpRoot, gap: usize) -> Result<SecpKeys> {
        ensure!(
            (1..=MAX_GAP).contains(&gap),
            Input,
            "a gap is from 1 to {MAX_GAP}"
        );
        let mut found = vec![root.master().clone()];
        if root.branch(0).next().is_none() {
            return Ok(SecpKeys(found));
        }
        let asset_locks = self.anyone_can_pay_in_use()?;
        for (branch, name) in [(0, "receiving"), (1, "change")] {
            let mut keys = root.branch(branch);
            let mut unused = 0;
            while unused < gap {
                self.view.progress(&format!(
                    "Looking for {name} addresses ({} found)",
                    found.len()
                ));
                let batch: Vec<SecpKey> = keys.by_ref().take(gap - unused).collect();
                let searches = batch
                    .iter()
                    .flat_map(|it| secp_searches(it.lock_arg(), &asset_locks));
                let used = self.view.chain.are_used(&searches.collect::<Vec<_>>())?;
                let mut used = used.chunks(1 + asset_locks.len());
                for key in batch {
                    unused += 1;
                    if used.next().is_some_and(|answers| answers.contains(&true)) {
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
        Ok(SecpKeys(found))
    }

    /// The keys to convert `cell` with. If it is the master key's, that needs no search, and so no
    /// indexer.
    pub fn discover_for(&self, cell: &OutPoint, root: &SecpRoot, gap: usize) -> Result<SecpKeys> {
        let master = root.master();
        if self.view.proven_cell(cell)?.0.output.lock() == secp_lock(master.lock_arg()) {
            Ok(SecpKeys(vec![master.clone()]))
        } else {
            self.discover(root, gap)
        }
    }

    /// The default locks of these keys, to pay from.
    pub(crate) fn secp_sources(&self, lock_args: &[[u8; 20]]) -> Result<Sources> {
        let accounts = lock_args.iter().map(|args| self.secp_account(*args));
        Ok(Sources::of(accounts.collect::<Result<_>>()?))
    }

    /// The ways of naming anyone-can-pay that anyone has used on this chain, with empty args.
    pub(crate) fn anyone_can_pay_in_use(&self) -> Result<Vec<Script>> {
        let locks = anyone_can_pay_locks(self.view.network(), &[]);
        self.view.used_among(locks, Search::prefix)
    }
}

/// A key's default lock, and its cells under each of `asset_locks`.
pub(crate) fn secp_searches(lock_arg: [u8; 20], asset_locks: &[Script]) -> Vec<Search> {
    let with_args = |lock: &Script| {
        let lock = lock
            .clone()
            .as_builder()
            .args(Bytes::copy_from_slice(&lock_arg));
        Search::prefix(&lock.build())
    };
    let default = Search::exact(&secp_lock(lock_arg));
    std::iter::once(default)
        .chain(asset_locks.iter().map(with_args))
        .collect()
}
