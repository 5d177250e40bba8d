//! Finding the recent spends of many locks at once.
//!
//! The indexer's `block_range` filters and does not seek: with it, each request would read a lock's
//! whole history, and time out on a long one. So each lock is read from its newest transaction
//! down to the first that is too old.

use std::collections::BTreeSet;

use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::chain::{Mention, ensure_few_spends};
use ckb_types::packed::Script;

use super::RpcChain;
use super::pages::{IndexedTransaction, Paging, SearchKey};

const FIRST_PAGE_LEN: u32 = 32;
/// Anyone can pay a lock, so those transactions have a far higher limit than its spends.
const MAX_TRANSACTIONS: usize = 50_000_000;

impl RpcChain {
    pub(super) fn list_spends(&self, searches: &[(Script, u64)]) -> Result<Vec<Mention>> {
        let keys = searches.iter().map(|it| SearchKey::transactions_of(&it.0));
        let keys = keys.collect::<Result<Vec<_>>>()?;
        let mut oldest = vec![None; keys.len()];
        let mut spends = BTreeSet::new();
        let mut read = 0;

        let first = Paging::starting_with(FIRST_PAGE_LEN);
        self.page_through::<IndexedTransaction>(&keys, "desc", first, |portion| {
            read += portion.entries.len();
            ensure!(
                read <= MAX_TRANSACTIONS,
                Refused,
                "these addresses have over {MAX_TRANSACTIONS} transactions"
            );
            let oldest = &mut oldest[portion.at];
            if portion.is_first {
                *oldest = None;
            }
            for found in &portion.entries {
                let mention = self.mention_before(found, oldest.as_ref())?;
                if mention.block < searches[portion.at].1 {
                    return Ok(false);
                }
                if found.may_spend() {
                    spends.insert(mention.clone());
                    ensure_few_spends(spends.len())?;
                }
                *oldest = Some(mention);
            }
            Ok(true)
        })?;
        Ok(spends.into_iter().collect())
    }
}
