//! What the wallet needs from a chain. It checks cells, code and headers against their hashes, and
//! does not take an implementation's word for them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::fee::Replacement;
use ckb_sphincs_core::{Error, Result, ensure, error};
use ckb_types::core::{BlockView, HeaderView, TransactionView};
use ckb_types::packed::{Byte32, CellDep, OutPoint, Script};

/// An [`Index`] lists a cell of up to this many bytes whole, and cuts no other shorter.
pub const ALWAYS_WHOLE: usize = 1024;

/// [`Index::spends`] fails rather than list more than this many.
pub const MAX_SPENDS: usize = 5_000_000;

/// A CKB chain: its blocks, an index of them, and a pool.
pub trait Chain: Ledger + Index + Pool {}

impl<T: Ledger + Index + Pool> Chain for T {}

/// What is committed.
pub trait Ledger {
    /// The chain's identity and limits.
    fn info(&self) -> Result<ChainInfo>;

    /// How far the node has come, unless the chain makes its blocks on demand and so is never
    /// behind.
    fn sync_state(&self) -> Result<Option<SyncState>> {
        Ok(None)
    }

    /// The dep group of the default secp256k1 lock.
    fn secp_dep(&self) -> Result<CellDep>;

    /// The code of the Nervos DAO.
    fn dao_dep(&self) -> Result<CellDep>;

    /// A cell, if it is committed and live, whatever the pool holds.
    fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>>;

    /// Each transaction, in order, if it is committed or in the pool.
    fn transactions(&self, hashes: &[Byte32]) -> Result<Vec<Option<TransactionView>>>;

    /// The newest block.
    fn tip(&self) -> Result<HeaderView>;

    /// The block with each of these numbers, in order.
    fn headers(&self, numbers: &[u64]) -> Result<Vec<HeaderView>>;

    /// The whole blocks with these numbers, in order. Without them, no deposits can be read.
    fn blocks(&self, _numbers: Range<u64>) -> Result<Vec<BlockView>> {
        Err(error!(Node, "this chain gives no whole blocks"))
    }

    /// A block that a reorganisation has undone, if it is still to be had.
    fn undone_block(&self, _hash: &Byte32) -> Result<Option<BlockView>> {
        Ok(None)
    }

    /// The proof that a committed transaction is in its block.
    fn inclusion(&self, tx_hash: &Byte32) -> Result<Inclusion>;

    /// Fails unless each of these transactions, which the index has listed, is proved to be in its
    /// block. A chain that is trusted has nothing to prove.
    fn confirm(&self, _mentions: &[Mention]) -> Result<()> {
        Ok(())
    }
}

/// What is committed, by lock script and up to the tip.
///
/// The wallet takes what is not listed for absent. So an index that finds itself incomplete must
/// fail, with [`Cause::PartialIndex`](crate::Cause::PartialIndex).
pub trait Index {
    /// The live cells that the searches find, whether or not the pool is spending them.
    ///
    /// Anyone can send huge cells. To bound its memory, an index may cut the data and args of
    /// those short. They keep their capacity, and fail the proof that comes before any spend.
    fn cells(&self, searches: &[Search]) -> Result<Vec<ListedCell>>;

    /// The live cells under exactly `lock` whose data has one of these sizes. It may list others
    /// too. An index that can filter should, as anyone can put cells under any lock.
    fn cells_by_size(&self, lock: &Script, sizes: Range<usize>) -> Result<Vec<OutPoint>> {
        let cells = self.cells(&[Search::exact(lock)])?.into_iter();
        let may_fit = |len| sizes.contains(&len) || (ALWAYS_WHOLE..sizes.start).contains(&len);
        let cells = cells.filter(|it| may_fit(it.cell.data.len()));
        Ok(cells.map(|it| it.cell.out_point).collect())
    }

    /// Up to `limit` live cells with exactly this type script. With an index that cannot search by
    /// type, tokens have no names, and code that was made again is not followed.
    fn cells_of_type(&self, _script: &Script, _limit: usize) -> Result<Vec<OutPoint>> {
        Ok(Vec::new())
    }

    /// The oldest `limit` transactions that made or spent such a cell, oldest first.
    fn first_of_type(&self, _script: &Script, _limit: usize) -> Result<Vec<Byte32>> {
        Ok(Vec::new())
    }

    /// For each of these type scripts, any one live cell whose type script has the same code, and
    /// args that start with the same bytes. An index that cannot search by type finds none.
    fn one_of_each_type(&self, prefixes: &[Script]) -> Result<Vec<Option<OutPoint>>> {
        Ok(vec![None; prefixes.len()])
    }

    /// For each search, whether any cell has ever matched its lock.
    fn are_used(&self, searches: &[Search]) -> Result<Vec<bool>>;

    /// The newest `limit` transactions that made or spent a cell under `lock`, newest first.
    fn history(&self, lock: &Script, limit: usize) -> Result<Vec<Mention>>;

    /// The transactions that made or spent a cell whose lock starts as `prefix` does, oldest first
    /// and each once. It may list others too. Once it has found `limit`, it may stop anywhere.
    fn history_under(&self, _prefix: &Script, _limit: usize) -> Result<Vec<Mention>> {
        Err(error!(Node, "this index gives no history by a prefix"))
    }

    /// The transactions that made or spent a cell under any of `locks`, oldest first and each once.
    /// It may stop once it has `limit` of them.
    fn histories(&self, locks: &[Script], limit: usize) -> Result<Vec<Mention>> {
        let mut mentions = BTreeSet::new();
        for lock in locks {
            if mentions.len() < limit {
                mentions.extend(self.history(lock, limit)?);
            }
        }
        Ok(mentions.into_iter().collect())
    }

    /// The transactions that spend a cell under exactly one of these locks, in the block given
    /// with that lock or a later one. They come oldest first, and each once. It may list others
    /// too, that only pay such a lock.
    fn spends(&self, searches: &[(Script, u64)]) -> Result<Vec<Mention>> {
        let mut spends = BTreeSet::new();
        for (lock, first_block) in searches {
            for limit in [16, 256, 4096, 65_536, MAX_SPENDS + 1] {
                let mut recent = self.history(lock, limit)?;
                recent.retain(|it| it.block >= *first_block);
                let is_whole = recent.len() < limit;
                spends.extend(recent);
                ensure_few_spends(spends.len())?;
                if is_whole {
                    break;
                }
            }
        }
        Ok(spends.into_iter().collect())
    }

    /// Names cells that the wallet knows of from its own records, and that may be live. An index
    /// can test itself on them before its next answer.
    fn expect(&self, _cells: &[OutPoint]) {}
}

/// Fails past [`MAX_SPENDS`].
pub fn ensure_few_spends(count: usize) -> Result<()> {
    ensure!(
        count <= MAX_SPENDS,
        Refused,
        "over {MAX_SPENDS} transactions of these addresses would have to be looked at"
    );
    Ok(())
}

/// What is on its way into a block.
pub trait Pool {
    /// The state of each cell, in order.
    fn cell_states(&self, out_points: &[OutPoint]) -> Result<Vec<CellState>>;

    /// Submits a transaction. After an error, it may or may not have arrived.
    fn send(&self, tx: &TransactionView) -> Result<Admission>;

    /// Where a transaction is.
    fn status(&self, hash: &Byte32) -> Result<TxStatus>;

    /// The same for many, in order.
    fn statuses(&self, hashes: &[Byte32]) -> Result<Vec<TxStatus>> {
        hashes.iter().map(|hash| self.status(hash)).collect()
    }

    /// The same with the tip, if this chain can show both as of one moment in one round trip. A
    /// commit may be reported only once it is [confirmed](Ledger::confirm).
    fn statuses_at_tip(&self, _hashes: &[Byte32]) -> Result<Option<(Vec<TxStatus>, HeaderView)>> {
        Ok(None)
    }

    /// What it takes to replace `tx`, if it is in a pool that allows that.
    fn replacement(&self, tx: &TransactionView) -> Result<Option<Replacement>>;

    /// The hashes of the transactions in the pool, in any order, unless the node keeps them to
    /// itself.
    fn pooled(&self) -> Result<Option<Vec<Byte32>>> {
        Ok(None)
    }
}

/// A chain's identity and limits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChainInfo {
    /// Which chain this is.
    pub network: Network,
    /// The pool's lowest fee, in shannons for 1,000 bytes.
    pub min_fee_rate: u64,
    /// The longest transaction that the pool takes.
    pub max_tx_size: usize,
    /// The most cycles that a transaction can use.
    pub max_cycles: u64,
    /// The last block whose mining reward can be spent now.
    pub last_mature_block: u64,
}

impl ChainInfo {
    /// A chain with mainnet's limits, on which every reward is mature.
    pub fn new(network: Network) -> Self {
        Self {
            network,
            min_fee_rate: 1000,
            max_tx_size: 512_000,
            max_cycles: 3_500_000_000,
            last_mature_block: u64::MAX,
        }
    }
}

/// How far a node has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SyncState {
    /// The number of its newest block.
    pub tip_block: u64,
    /// The time of that block, since 1970.
    pub tip_time: Duration,
    /// Whether the node itself says that it has blocks to catch up on.
    pub is_syncing: bool,
}

/// Which cells to list.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Search {
    /// Their lock.
    pub lock: Script,
    /// Whether their args may go on after those of `lock`.
    pub is_prefix: bool,
}

impl Search {
    /// The cells under exactly this lock.
    pub fn exact(lock: &Script) -> Self {
        Self {
            lock: lock.clone(),
            is_prefix: false,
        }
    }

    /// The cells under this code whose args start with those of `lock`.
    pub fn prefix(lock: &Script) -> Self {
        Self {
            is_prefix: true,
            ..Self::exact(lock)
        }
    }

    /// Whether a cell under `lock` is among those meant.
    pub fn matches(&self, lock: &Script) -> bool {
        if !self.is_prefix {
            return *lock == self.lock;
        }
        (lock.code_hash(), lock.hash_type()) == (self.lock.code_hash(), self.lock.hash_type())
            && lock
                .args()
                .raw_data()
                .starts_with(&self.lock.args().raw_data())
    }
}

/// A cell as an index lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedCell {
    /// The cell.
    pub cell: Cell,
    /// Its block, if it is a mining reward.
    pub reward_block: Option<u64>,
}

/// A transaction as an index lists it. They sort from old to new.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    /// The number of its block.
    pub block: u64,
    /// Its position in that block.
    pub position: u32,
    /// Its hash.
    pub tx_hash: Byte32,
}

/// Whether a cell can be spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CellState {
    /// Nothing spends it.
    Live,
    /// A transaction in the pool spends it.
    SpentInPool,
    /// It is spent, or never existed.
    Gone,
}

/// A pool's answer to a transaction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Admission {
    /// The pool has it.
    Taken,
    /// The pool will not have it, and has told no peer.
    Refused(Error),
    /// Another transaction spends one of its cells. A node keeps such a transaction aside, and
    /// puts it back in the pool if the other is replaced, so it can still commit.
    Contested(Error),
}

/// Where a transaction is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TxStatus {
    /// The node does not have it.
    Unknown,
    /// It is in the pool.
    Pending,
    /// It is in the block with this number.
    Committed(u64),
    /// The pool dropped it, for this reason.
    Rejected(String),
}
