//! A chain that only lists cells, with limits and faults that a test chooses.

use std::sync::{Arc, Mutex};

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::fee::Replacement;
use ckb_sphincs_core::owner::{Account, Owner};
use ckb_sphincs_core::{Error, ErrorKind, Result};
use ckb_sphincs_testkit::memory_wallet;
use ckb_sphincs_wallet::chain::{
    self, Admission, CellState, ChainInfo, Index, ListedCell, Mention, Pool, Search, TxStatus,
};
use ckb_sphincs_wallet::{Destination, LockCode, Wallet};
use ckb_types::bytes::Bytes;
use ckb_types::core::{HeaderView, TransactionView};
use ckb_types::packed::{Byte32, CellDep, CellInput, CellOutput, OutPoint, Script};
use ckb_types::prelude::*;

pub const LAST_MATURE_BLOCK: u64 = 100;

pub struct Ledger {
    pub min_fee_rate: u64,
    pub max_tx_size: usize,
    entries: Mutex<Vec<Entry>>,
}

pub struct Entry {
    pub listed: ListedCell,
    pub parent: Option<TransactionView>,
    pub state: CellState,
    /// After this many look-ups of its state, it is live again.
    pub busy_for: Option<u32>,
    /// Whether fetching it as code fails, as with a lost connection.
    pub is_unreachable: bool,
}

impl Ledger {
    pub fn new() -> Self {
        Self {
            min_fee_rate: 1000,
            max_tx_size: 512_000,
            entries: Mutex::default(),
        }
    }

    /// A wallet that never waits, a secp256k1 account with these cells, and a stranger's lock.
    pub fn payer(&self, cells: &[u64]) -> (Wallet<'_>, [Account; 1], Destination) {
        let wallet = memory_wallet(Arc::new(self));
        let from = wallet.funds().secp_account([1; 20]).unwrap();
        for capacity in cells {
            self.fund(&from, *capacity);
        }
        let stranger = wallet.funds().secp_account([2; 20]).unwrap();
        let to = wallet.destination(stranger.lock().clone(), false).unwrap();
        (wallet, [from], to)
    }

    /// An account under code that is never run.
    pub fn account(&self, owner: Owner) -> Account {
        let kind = match &owner {
            Owner::Single(key) => LockKind::Single(key.set()),
            _ => LockKind::AllInOne,
        };
        let binary = Bytes::from(kind.to_string());
        let cell = self.issue(CellOutput::default(), &binary, &[]);
        let deployment = LockCode { kind, binary }.deployed_at(cell);
        let wallet = memory_wallet(Arc::new(self));
        wallet.funds().account(owner, &deployment).unwrap()
    }

    pub fn fund(&self, account: &Account, capacity: u64) -> OutPoint {
        self.issue(output(account, capacity, None), b"", &[])
    }

    pub fn issue(&self, output: CellOutput, data: &[u8], deps: &[CellDep]) -> OutPoint {
        let unique = OutPoint::new(Byte32::zero(), self.entries.lock().unwrap().len() as u32);
        let tx = TransactionView::new_advanced_builder()
            .input(CellInput::new(unique, 0))
            .cell_deps(deps.to_vec())
            .output(output)
            .output_data(Bytes::copy_from_slice(data));
        self.commit(tx.build(), None)
    }

    pub fn reward(&self, account: &Account, capacity: u64, block: u64) -> OutPoint {
        let tx = TransactionView::new_advanced_builder()
            .input(CellInput::new_cellbase_input(block))
            .witness(Bytes::new())
            .output(output(account, capacity, None))
            .output_data(Bytes::new());
        self.commit(tx.build(), Some(block))
    }

    pub fn edit(&self, cell: &OutPoint, change: impl FnOnce(&mut Entry)) {
        self.with(cell, change).unwrap();
    }

    fn commit(&self, tx: TransactionView, reward_block: Option<u64>) -> OutPoint {
        let cell = Cell::of(&tx, 0).unwrap();
        let out_point = cell.out_point.clone();
        self.entries.lock().unwrap().push(Entry {
            listed: ListedCell { cell, reward_block },
            parent: Some(tx),
            state: CellState::Live,
            busy_for: None,
            is_unreachable: false,
        });
        out_point
    }

    fn with<T>(&self, cell: &OutPoint, action: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        let mut entries = self.entries.lock().unwrap();
        let is_it = |entry: &&mut Entry| entry.listed.cell.out_point == *cell;
        entries.iter_mut().find(is_it).map(action)
    }
}

impl chain::Ledger for &Ledger {
    fn info(&self) -> Result<ChainInfo> {
        let mut info = ChainInfo::new(Network::TESTNET);
        info.min_fee_rate = self.min_fee_rate;
        info.max_tx_size = self.max_tx_size;
        info.last_mature_block = LAST_MATURE_BLOCK;
        Ok(info)
    }

    fn secp_dep(&self) -> Result<CellDep> {
        Ok(CellDep::default())
    }

    fn live_cell(&self, cell: &OutPoint) -> Result<Option<Cell>> {
        let fetch = |entry: &mut Entry| match entry.is_unreachable {
            true => Err(Error::new(ErrorKind::Node, "connection lost")),
            false => Ok(entry.listed.cell.clone()),
        };
        self.with(cell, fetch).transpose()
    }

    fn transactions(&self, hashes: &[Byte32]) -> Result<Vec<Option<TransactionView>>> {
        let find = |hash| self.with(&OutPoint::new(hash, 0), |entry| entry.parent.clone())?;
        Ok(hashes.iter().cloned().map(find).collect())
    }

    fn dao_dep(&self) -> Result<CellDep> {
        unreachable!("no order here uses the DAO")
    }

    fn tip(&self) -> Result<HeaderView> {
        Ok(HeaderView::new_advanced_builder().build())
    }

    fn headers(&self, _: &[u64]) -> Result<Vec<HeaderView>> {
        unreachable!("no order here uses the DAO")
    }

    fn inclusion(&self, _: &Byte32) -> Result<Inclusion> {
        unreachable!("no order here uses the DAO")
    }
}

impl Index for &Ledger {
    fn cells(&self, searches: &[Search]) -> Result<Vec<ListedCell>> {
        let entries = self.entries.lock().unwrap();
        let mut cells = Vec::new();
        for search in searches {
            let listed = entries.iter().map(|entry| entry.listed.clone());
            cells.extend(listed.filter(|it| search.matches(&it.cell.output.lock())));
        }
        Ok(cells)
    }

    fn are_used(&self, searches: &[Search]) -> Result<Vec<bool>> {
        let is_used = |search| Ok(!self.cells(std::slice::from_ref(search))?.is_empty());
        searches.iter().map(is_used).collect()
    }

    fn history(&self, _: &Script, _: usize) -> Result<Vec<Mention>> {
        Ok(Vec::new())
    }
}

impl Pool for &Ledger {
    fn cell_states(&self, cells: &[OutPoint]) -> Result<Vec<CellState>> {
        let look_up = |entry: &mut Entry| {
            entry.busy_for = entry.busy_for.and_then(|count| count.checked_sub(1));
            let busy = entry.busy_for.map(|_| CellState::SpentInPool);
            busy.unwrap_or(entry.state)
        };
        let state = |cell| self.with(cell, look_up).unwrap_or(CellState::Gone);
        Ok(cells.iter().map(state).collect())
    }

    fn send(&self, _: &TransactionView) -> Result<Admission> {
        unreachable!("planning sends nothing")
    }

    fn status(&self, hash: &Byte32) -> Result<TxStatus> {
        let block = |entry: &mut Entry| entry.listed.reward_block.unwrap_or(u64::MAX);
        let block = self.with(&OutPoint::new(hash.clone(), 0), block);
        Ok(block.map_or(TxStatus::Unknown, TxStatus::Committed))
    }

    fn replacement(&self, _: &TransactionView) -> Result<Option<Replacement>> {
        Ok(None)
    }
}

pub fn output(account: &Account, capacity: u64, type_script: Option<Script>) -> CellOutput {
    let output = CellOutput::new_builder().lock(account.lock().clone());
    output.capacity(capacity).type_(type_script).build()
}

pub fn script(code_hash: impl Into<Byte32>, args: &[u8]) -> Script {
    let script = Script::new_builder().code_hash(code_hash);
    script.args(Bytes::copy_from_slice(args)).build()
}

/// The capacities of a draft's inputs and of its outputs.
pub fn capacities(draft: &Draft) -> (Vec<u64>, Vec<u64>) {
    let outputs = draft.unsigned().outputs().into_iter();
    (
        draft.inputs().iter().map(Cell::capacity).collect(),
        outputs.map(|it| it.capacity().into()).collect(),
    )
}
