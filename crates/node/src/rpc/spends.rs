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
use super::pages::{IndexedTransaction, Page, Paging, SearchKey};

const FIRST_PAGE_LEN: u32 = 32;
/// Anyone can pay a lock, so those transactions have a far higher limit than its spends.
const MAX_TRANSACTIONS: usize = 50_000_000;

/// A search that has not ended.
struct Open<'k> {
    key: &'k SearchKey,
    first_block: u64,
    paging: Paging,
    oldest: Option<Mention>,
}

impl RpcChain {
    /// Each round asks for the next page of every search that has not ended.
    pub(super) fn list_spends(&self, searches: &[(Script, u64)]) -> Result<Vec<Mention>> {
        let method = "get_transactions";
        let mut keys = Vec::new();
        for (lock, first_block) in searches {
            keys.push((SearchKey::transactions_of(lock)?, *first_block));
        }
        let open = keys.iter().map(|(key, first_block)| Open {
            key,
            first_block: *first_block,
            paging: Paging::starting_with(FIRST_PAGE_LEN),
            oldest: None,
        });
        let mut open = Vec::from_iter(open);
        let mut spends = BTreeSet::new();
        let mut read = 0;

        self.wait_for_indexer()?;
        while !open.is_empty() {
            let round = std::mem::take(&mut open);
            self.node.each_outcome(
                method,
                &round,
                |search| search.paging.params(search.key, "desc"),
                |search, outcome| {
                    if let Some(paging) = search.paging.shortened(&outcome) {
                        let oldest = search.oldest.clone();
                        open.push(Open {
                            paging,
                            oldest,
                            ..*search
                        });
                        return Ok(());
                    }
                    let page: Page<_> = self.node.expect(method, outcome)?;
                    read += page.objects.len();
                    ensure!(
                        read <= MAX_TRANSACTIONS,
                        Refused,
                        "these addresses have over {MAX_TRANSACTIONS} transactions"
                    );
                    open.extend(self.take_spends(search, page, &mut spends)?);
                    ensure_few_spends(spends.len())
                },
            )?;
        }
        Ok(spends.into_iter().collect())
    }

    /// Returns the rest of the search, unless it has ended.
    fn take_spends<'k>(
        &self,
        search: &Open<'k>,
        page: Page<IndexedTransaction>,
        spends: &mut BTreeSet<Mention>,
    ) -> Result<Option<Open<'k>>> {
        if page.objects.is_empty() {
            return Ok(None);
        }
        let mut oldest = search.oldest.clone();
        for found in &page.objects {
            let mention = self.mention_before(found, oldest.as_ref())?;
            if mention.block < search.first_block {
                return Ok(None);
            }
            if found.may_spend() {
                spends.insert(mention.clone());
            }
            oldest = Some(mention);
        }
        Ok(Some(Open {
            paging: search.paging.after(page.last_cursor, true),
            oldest,
            ..*search
        }))
    }
}
