//! A chain in memory that verifies as a node does and commits at once.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

use ckb_chain_spec::ChainSpec;
use ckb_resource::Resource;
use ckb_types::bytes::Bytes;
use ckb_types::core::{BlockView, TransactionView};
use ckb_types::packed::{Byte32, CellDep, CellInput, CellOutput, OutPoint, Script};

use super::{CellState, Chain, ChainInfo, ListedCell, TxStatus, secp_dep_of, vm};
use crate::error::{ensure, error};
use crate::text::out_point_to_text;
use crate::tx::{Cell, Fees, Network, total};
use crate::{Error, ErrorKind, Result};

const MIN_FEE_RATE: u64 = 1000;
const MAX_TX_SIZE: usize = 512_000;
const MAX_CYCLES: u64 = 3_500_000_000;

/// The genesis block of a dev chain, which holds the real system scripts.
static GENESIS: LazyLock<BlockView> = LazyLock::new(|| {
    ChainSpec::load_from(&Resource::bundled("specs/dev.toml".into()))
        .and_then(|spec| spec.build_genesis())
        .expect("ckb bundles a valid dev spec")
});

/// A dev chain in memory, for demos and tests. It keeps live cells, enforces capacity, size and
/// fee, and runs every script in the node's verifier. It has no pool, headers or time locks.
#[derive(Clone)]
pub struct EmbeddedChain(RefCell<Ledger>);

#[derive(Clone, Default)]
struct Ledger {
    live: BTreeMap<OutPoint, Cell>,
    /// Each transaction is a block of its own.
    committed: HashMap<Byte32, (TransactionView, u64)>,
}

impl Ledger {
    fn commit(&mut self, tx: &TransactionView) {
        for spent in tx.input_pts_iter() {
            self.live.remove(&spent);
        }
        let made = (0..).map_while(|index| Cell::of(tx, index));
        self.live
            .extend(made.map(|cell| (cell.out_point.clone(), cell)));
        let block = self.committed.len() as u64;
        self.committed.insert(tx.hash(), (tx.clone(), block));
    }
}

impl Default for EmbeddedChain {
    fn default() -> Self {
        let mut ledger = Ledger::default();
        GENESIS
            .transactions()
            .iter()
            .for_each(|tx| ledger.commit(tx));
        Self(RefCell::new(ledger))
    }
}

impl EmbeddedChain {
    /// A chain with only its genesis block.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes a cell out of nothing, as if a transaction with the cell deps `deps` had made it.
    pub fn issue(&self, output: CellOutput, data: Bytes, deps: &[CellDep]) -> OutPoint {
        let mut ledger = self.0.borrow_mut();
        let unique = OutPoint::new(Byte32::zero(), ledger.committed.len() as u32);
        let tx = TransactionView::new_advanced_builder()
            .input(CellInput::new(unique, 0))
            .cell_deps(deps.to_vec())
            .output(output)
            .output_data(data)
            .build();
        ledger.commit(&tx);
        OutPoint::new(tx.hash(), 0)
    }

    fn verify(&self, tx: &TransactionView) -> Result<()> {
        let size = tx.data().serialized_size_in_block();
        ensure!(size <= MAX_TX_SIZE, Rejected, "{size} bytes are too many");
        let mut seen = HashSet::new();
        let mut inputs = Vec::new();
        for out_point in tx.input_pts_iter() {
            let is_first_use = seen.insert(out_point.clone());
            let cell = self.live_cell(&out_point)?.filter(|_| is_first_use);
            inputs.push(cell.ok_or_else(|| {
                error!(
                    Rejected,
                    "cell {} is not live",
                    out_point_to_text(&out_point)
                )
            })?);
        }
        let outputs: Vec<Cell> = (0..).map_while(|index| Cell::of(tx, index)).collect();
        let fee = total(&inputs).checked_sub(total(&outputs));
        let fee = fee.ok_or_else(|| error!(Rejected, "the outputs hold more than the inputs"))?;
        let uncapped = Fees {
            max: u64::MAX,
            ..Fees::default()
        };
        uncapped.check(fee, size, MIN_FEE_RATE)?;
        let deps = vm::resolve_deps(tx.cell_deps(), |out_point| self.live_cell(out_point))?;
        vm::run(tx, &inputs, &deps, MAX_CYCLES).map(drop)
    }
}

impl Chain for EmbeddedChain {
    fn info(&self) -> Result<ChainInfo> {
        Ok(ChainInfo {
            network: Network(GENESIS.hash().into()),
            min_fee_rate: MIN_FEE_RATE,
            max_tx_size: MAX_TX_SIZE,
            max_cycles: MAX_CYCLES,
            last_mature_block: u64::MAX,
        })
    }

    fn secp_dep(&self) -> Result<CellDep> {
        Ok(secp_dep_of(&GENESIS).expect("the dev spec has dep groups"))
    }

    fn cells(&self, lock: &Script) -> Result<Vec<ListedCell>> {
        let ledger = self.0.borrow();
        let owned = ledger.live.values().filter(|c| c.output.lock() == *lock);
        let listed = owned.cloned().map(|cell| ListedCell {
            cell,
            reward_block: None,
        });
        Ok(listed.collect())
    }

    fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>> {
        Ok(self.0.borrow().live.get(out_point).cloned())
    }

    fn cell_states(&self, out_points: &[OutPoint]) -> Result<Vec<CellState>> {
        let ledger = self.0.borrow();
        let state = |out_point| match ledger.live.contains_key(out_point) {
            true => CellState::Live,
            false => CellState::Gone,
        };
        Ok(out_points.iter().map(state).collect())
    }

    fn transactions(&self, hashes: &[Byte32]) -> Result<Vec<Option<TransactionView>>> {
        let ledger = self.0.borrow();
        let find = |hash| ledger.committed.get(hash).map(|(tx, _)| tx.clone());
        Ok(hashes.iter().map(find).collect())
    }

    fn send(&self, tx: &TransactionView) -> Result<()> {
        self.verify(tx)
            .map_err(|cause| Error::new(ErrorKind::Rejected, cause.to_string()))?;
        self.0.borrow_mut().commit(tx);
        Ok(())
    }

    fn status(&self, hash: &Byte32) -> Result<TxStatus> {
        let ledger = self.0.borrow();
        let block = ledger.committed.get(hash).map(|(_, block)| *block);
        Ok(block.map_or(TxStatus::Unknown, TxStatus::Committed))
    }
}
