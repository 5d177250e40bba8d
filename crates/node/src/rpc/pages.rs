//! How the indexer is asked for a page.

use std::ops::Range;

use ckb_jsonrpc_types::{self as json, JsonBytes, Uint32, Uint64};
use ckb_sphincs_core::cell::is_valid_script;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::chain::Search;
use ckb_types::H256;
use ckb_types::packed::{OutPoint, Script};
use serde::{Deserialize, Serialize};

use super::endpoint::Outcome;
use super::pager::{Anchor, Entry};

const MAX_PAGE_LEN: u32 = 200;
/// What a node says of a page that is longer than its `request_limit`.
const OVER_REQUEST_LIMIT: &str = "limit must be less than";

#[derive(Deserialize)]
pub(super) struct Page<T> {
    pub objects: Vec<T>,
    pub last_cursor: JsonBytes,
}

#[derive(Deserialize)]
pub(super) struct Indexed {
    pub out_point: json::OutPoint,
}

#[derive(Deserialize)]
pub(super) struct IndexedTransaction {
    pub tx_hash: H256,
    pub block_number: Uint64,
    pub tx_index: Uint32,
    /// Where the lock is in the transaction.
    cells: Option<Vec<(Side, Uint32)>>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Side {
    Input = 0,
    Output = 1,
}

impl Entry for Indexed {
    const METHOD: &str = "get_cells";

    fn anchor(&self) -> Anchor {
        Anchor::Cell(self.out_point.clone().into())
    }
}

impl Entry for IndexedTransaction {
    const METHOD: &str = "get_transactions";

    fn anchor(&self) -> Anchor {
        Anchor::Transaction(self.tx_hash.clone().into(), self.block_number.value())
    }
}

impl IndexedTransaction {
    /// Whether the lock is on an input, or the indexer does not say.
    pub fn may_spend(&self) -> bool {
        let has_input = |cells: &Vec<_>| cells.iter().any(|(side, _)| *side == Side::Input);
        self.cells.as_ref().is_none_or(has_input)
    }

    /// Whether it makes `cell`, and lists that output or does not say which.
    pub fn makes(&self, cell: &OutPoint) -> bool {
        let output = (Side::Output, u32::from(cell.index()).into());
        H256::from(cell.tx_hash()) == self.tx_hash
            && self.cells.as_ref().is_none_or(|it| it.contains(&output))
    }
}

#[derive(Serialize)]
pub(super) struct SearchKey {
    script: json::Script,
    script_type: &'static str,
    script_search_mode: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    group_by_transaction: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    filter: Option<Filter>,
    #[serde(skip_serializing_if = "Option::is_none")]
    with_data: Option<bool>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Filter {
    OutputDataLenRange([Uint64; 2]),
    BlockRange([Uint64; 2]),
}

impl SearchKey {
    pub fn new(search: &Search) -> Result<Self> {
        let is_valid = is_valid_script(&search.lock);
        ensure!(is_valid, Input, "a lock has an invalid hash type");
        Ok(Self {
            script: search.lock.clone().into(),
            script_type: "lock",
            script_search_mode: if search.is_prefix { "prefix" } else { "exact" },
            group_by_transaction: false,
            filter: None,
            with_data: None,
        })
    }

    /// One entry for each transaction that makes or spends a cell under exactly `lock`.
    pub fn transactions_of(lock: &Script) -> Result<Self> {
        Ok(Self {
            group_by_transaction: true,
            ..Self::new(&Search::exact(lock))?
        })
    }

    /// The same search for a type script in place of a lock.
    pub fn by_type(self) -> Self {
        Self {
            script_type: "type",
            ..self
        }
    }

    /// Only the cells whose data has one of these sizes, and without that data.
    pub fn by_size(mut self, sizes: Range<usize>) -> Self {
        let range = [sizes.start, sizes.end].map(|it| (it as u64).into());
        self.filter = Some(Filter::OutputDataLenRange(range));
        self.with_data = Some(false);
        self
    }

    pub fn with_data(mut self) -> Self {
        self.with_data = Some(true);
        self
    }

    /// Only the entries of one block.
    pub fn in_block(mut self, block: u64) -> Self {
        let range = [block, block.saturating_add(1)].map(Into::into);
        self.filter = Some(Filter::BlockRange(range));
        self
    }
}

/// Where a search stands, and how long its next page is to be.
#[derive(Clone)]
pub(super) struct Paging {
    cursor: Option<JsonBytes>,
    len: u32,
    max_len: u32,
}

impl Paging {
    pub fn new() -> Self {
        Self::of_at_most(usize::MAX)
    }

    pub fn of_at_most(len: usize) -> Self {
        let len = len.min(MAX_PAGE_LEN as usize) as u32;
        Self {
            cursor: None,
            len,
            max_len: len,
        }
    }

    /// A short first page, for a search that mostly ends there.
    pub fn starting_with(len: u32) -> Self {
        Self { len, ..Self::new() }
    }

    pub fn is_first(&self) -> bool {
        self.cursor.is_none()
    }

    pub fn is_filled_by(&self, entries: usize) -> bool {
        entries >= self.len as usize
    }

    pub fn params<'k>(&self, key: &'k SearchKey, order: &'k str) -> impl Serialize + use<'k> {
        (key, order, Uint32::from(self.len), self.cursor.clone())
    }

    /// The same page with fewer entries, if their number is why it did not come.
    pub fn shortened<T>(&self, outcome: &Outcome<T>) -> Option<Self> {
        let (len, max_len) = match outcome {
            _ if self.len == 1 => return None,
            Outcome::TooLong => (self.len.div_ceil(8), self.max_len),
            Outcome::Refused(it) if it.message.contains(OVER_REQUEST_LIMIT) => {
                (self.len / 2, self.len / 2)
            }
            _ => return None,
        };
        Some(Self {
            len,
            max_len,
            ..self.clone()
        })
    }

    /// The page after the one that ended at `cursor`.
    pub fn after(&self, cursor: JsonBytes, may_grow: bool) -> Self {
        let len = if may_grow { self.len * 2 } else { self.len };
        Self {
            cursor: Some(cursor),
            len: len.min(self.max_len),
            max_len: self.max_len,
        }
    }
}
