//! What is known of the chain as of one block.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;

use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_wallet::chain::Search;
use ckb_types::core::{BlockView, HeaderView, TransactionView};
use ckb_types::packed::{Byte32, OutPoint};

use super::listings::Listings;

/// A reorganisation of so many blocks can be followed.
const MAX_TRAIL: usize = 24;
/// Past so many bytes of transactions, no more are kept.
const MAX_BYTES: usize = 128 << 20;
/// What a transaction takes beside its own bytes.
const ENTRY_LEN: usize = 512;

/// The permanent cells whose data has one of some sizes. This is how code is found.
pub(super) type BySize = HashMap<Range<usize>, Vec<OutPoint>>;

#[derive(Default)]
pub(super) struct Known {
    /// The last blocks, as of each of which all that follows is true. The newest comes last.
    pub trail: VecDeque<HeaderView>,
    pub listings: Listings,
    /// Whether any cell has ever matched each search.
    pub used: HashMap<Search, bool>,
    pub permanent: BySize,
    /// Transactions that are in blocks, with their content once it has been read.
    committed: HashMap<Byte32, Option<TransactionView>>,
    /// Those of them that are in a history. Their parents are kept too.
    in_history: HashSet<Byte32>,
    bytes: usize,
}

impl Known {
    /// Nothing, as of this block.
    pub fn at(tip: HeaderView) -> Self {
        Self {
            trail: [tip].into(),
            ..Self::default()
        }
    }

    /// Says that something has been added which is true only as of the newest block.
    pub fn cut_trail(&mut self) {
        self.trail.drain(..self.trail.len().saturating_sub(1));
    }

    /// Goes on to the next block.
    pub fn apply(&mut self, block: &BlockView) {
        let touching = self.listings.apply(block);
        let has_changed = note_use(&mut self.used, block) || !touching.is_empty();
        self.add_to_history(touching);
        drop_outdated(&mut self.permanent, block);
        self.trail.push_back(block.header());
        if has_changed {
            self.cut_trail();
        } else if self.trail.len() > MAX_TRAIL {
            self.trail.pop_front();
        }
    }

    pub fn add_to_history(&mut self, hashes: impl IntoIterator<Item = Byte32>) {
        for hash in hashes {
            let tx = self.committed.entry(hash.clone()).or_default().clone();
            if self.in_history.insert(hash) {
                tx.inspect(|tx| self.note_parents(tx));
            }
        }
    }

    pub fn is_committed(&self, hash: &Byte32) -> bool {
        self.committed.contains_key(hash)
    }

    pub fn transaction(&self, hash: &Byte32) -> Option<&TransactionView> {
        self.committed.get(hash)?.as_ref()
    }

    /// Keeps a transaction, if it is known to be in a block.
    pub fn offer(&mut self, tx: &TransactionView) {
        let (hash, is_full) = (tx.hash(), self.is_full());
        let Some(slot @ None) = self.committed.get_mut(&hash).filter(|_| !is_full) else {
            return;
        };
        *slot = Some(tx.clone());
        self.bytes += tx.data().total_size() + ENTRY_LEN;
        if self.in_history.contains(&hash) {
            self.note_parents(tx);
        }
    }

    pub fn is_full(&self) -> bool {
        self.bytes > MAX_BYTES
    }

    /// The transactions that would be kept.
    pub fn unread(&self) -> Vec<Byte32> {
        let unread = self.committed.iter().filter(|(_, tx)| tx.is_none());
        unread.map(|(hash, _)| hash.clone()).collect()
    }

    fn note_parents(&mut self, tx: &TransactionView) {
        // A mining reward's input names no transaction.
        let parents = tx.input_pts_iter().map(|it| it.tx_hash());
        for parent in parents.filter(|it| !it.is_zero()) {
            self.committed.entry(parent).or_default();
        }
    }
}

/// Drops each answer that a block changes.
pub(super) fn drop_outdated(by_size: &mut BySize, block: &BlockView) {
    let lock = permanent_lock();
    for tx in block.transactions() {
        for (_, data) in tx.outputs_with_data_iter().filter(|it| it.0.lock() == lock) {
            by_size.retain(|sizes, _| !sizes.contains(&data.len()));
        }
    }
}

/// Marks the searches that a block uses for the first time, and returns whether there were any.
pub(super) fn note_use(used: &mut HashMap<Search, bool>, block: &BlockView) -> bool {
    let codes = HashSet::<Byte32>::from_iter(used.keys().map(|it| it.lock.code_hash()));
    let outputs = block.transactions().into_iter().flat_map(|tx| tx.outputs());
    let locks = outputs.map(|it| it.lock());
    let locks = Vec::from_iter(locks.filter(|it| codes.contains(&it.code_hash())));
    let mut is_any_new = false;
    for (search, is_used) in used.iter_mut().filter(|it| !*it.1) {
        *is_used = locks.iter().any(|lock| search.matches(lock));
        is_any_new |= *is_used;
    }
    is_any_new
}
