//! A chain in memory that verifies as a node does and commits at once.

mod blocks;
mod verify;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use ckb_chain_spec::ChainSpec;
use ckb_resource::Resource;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::fee::Replacement;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_wallet::chain::{Admission, CellState, ChainInfo, TxStatus};
use ckb_sphincs_wallet::chain::{Index, Ledger, ListedCell, Mention, Pool, Search};
use ckb_types::bytes::Bytes;
use ckb_types::core::{BlockView, HeaderView, TransactionView};
use ckb_types::packed::{Byte32, CellDep, CellInput, CellOutput, OutPoint, Script};

use self::blocks::{Block, Blocks};
use crate::genesis::SystemDeps;

/// The genesis block of a dev chain, which holds the real system scripts.
static GENESIS: LazyLock<BlockView> = LazyLock::new(|| {
    ChainSpec::load_from(&Resource::bundled("specs/dev.toml".into()))
        .and_then(|spec| spec.build_genesis())
        .expect("ckb bundles a valid dev spec")
});

/// A dev chain in memory, for demos and tests. It keeps live cells, enforces capacity, size and
/// fee, and runs every script in the node's verifier. It has no pool, and of time locks it knows
/// only the DAO's. A clone is a separate chain.
pub struct EmbeddedChain(Mutex<Blocks>);

impl Default for EmbeddedChain {
    fn default() -> Self {
        let mut blocks = Blocks::default();
        GENESIS
            .transactions()
            .iter()
            .for_each(|tx| blocks.commit(tx));
        Self(Mutex::new(blocks))
    }
}

impl Clone for EmbeddedChain {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.blocks().clone()))
    }
}

impl EmbeddedChain {
    /// A chain with only its genesis block.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes a cell out of nothing, as if a transaction with the cell deps `deps` had made it.
    pub fn issue(&self, output: CellOutput, data: Bytes, deps: &[CellDep]) -> OutPoint {
        let mut blocks = self.blocks();
        let unique = OutPoint::new(Byte32::zero(), blocks.all.len() as u32);
        let tx = TransactionView::new_advanced_builder()
            .input(CellInput::new(unique, 0))
            .cell_deps(deps.to_vec())
            .output(output)
            .output_data(data)
            .build();
        blocks.commit(&tx);
        OutPoint::new(tx.hash(), 0)
    }

    /// Lets time pass, and makes a block with nothing in it.
    pub fn skip_epochs(&self, epochs: u16) {
        let mut blocks = self.blocks();
        blocks.skip_epochs(epochs.into());
        let unique = CellInput::new_cellbase_input(blocks.all.len() as u64);
        blocks.commit(
            &TransactionView::new_advanced_builder()
                .input(unique)
                .build(),
        );
    }

    fn blocks(&self) -> MutexGuard<'_, Blocks> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn system_deps() -> SystemDeps {
    SystemDeps::of(&GENESIS).expect("the dev spec has dep groups")
}

impl Ledger for EmbeddedChain {
    fn info(&self) -> Result<ChainInfo> {
        Ok(ChainInfo::new(Network(GENESIS.hash().into())))
    }

    fn secp_dep(&self) -> Result<CellDep> {
        Ok(system_deps().secp)
    }

    fn dao_dep(&self) -> Result<CellDep> {
        Ok(system_deps().dao)
    }

    fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>> {
        Ok(self.blocks().live.get(out_point).cloned())
    }

    fn transactions(&self, hashes: &[Byte32]) -> Result<Vec<Option<TransactionView>>> {
        let blocks = self.blocks();
        let find = |hash| blocks.find(hash).map(|block| block.tx.clone());
        Ok(hashes.iter().map(find).collect())
    }

    fn tip(&self) -> Result<HeaderView> {
        Ok(self.blocks().tip().clone())
    }

    fn headers(&self, numbers: &[u64]) -> Result<Vec<HeaderView>> {
        let blocks = self.blocks();
        let header = |number: &u64| Some(blocks.all.get(*number as usize)?.header.clone());
        let headers = numbers.iter().map(header).collect::<Option<_>>();
        headers.ok_or_else(|| error!(Node, "the chain has no such block"))
    }

    fn inclusion(&self, tx_hash: &Byte32) -> Result<Inclusion> {
        let inclusion = self.blocks().inclusion(tx_hash);
        inclusion.ok_or_else(|| error!(Node, "transaction {tx_hash:#x} is in no block"))
    }
}

impl Index for EmbeddedChain {
    fn cells(&self, searches: &[Search]) -> Result<Vec<ListedCell>> {
        let (blocks, mut listed) = (self.blocks(), Vec::new());
        for search in searches {
            let found = blocks
                .live
                .values()
                .filter(|it| search.matches(&it.output.lock()));
            listed.extend(found.cloned().map(|cell| ListedCell {
                cell,
                reward_block: None,
            }));
        }
        Ok(listed)
    }

    fn are_used(&self, searches: &[Search]) -> Result<Vec<bool>> {
        let blocks = self.blocks();
        let locks = || blocks.all.iter().flat_map(|block| &block.locks);
        Ok(searches
            .iter()
            .map(|it| locks().any(|lock| it.matches(lock)))
            .collect())
    }

    fn history(&self, lock: &Script, limit: usize) -> Result<Vec<Mention>> {
        let mention = |block: &Block| Mention {
            block: block.header.number(),
            position: 0,
            tx_hash: block.tx.hash(),
        };
        let blocks = self.blocks();
        let found = blocks.all.iter().rev().filter(|it| it.locks.contains(lock));
        Ok(found.take(limit).map(mention).collect())
    }
}

impl Pool for EmbeddedChain {
    fn cell_states(&self, out_points: &[OutPoint]) -> Result<Vec<CellState>> {
        let blocks = self.blocks();
        let state = |out_point| match blocks.live.contains_key(out_point) {
            true => CellState::Live,
            false => CellState::Gone,
        };
        Ok(out_points.iter().map(state).collect())
    }

    fn send(&self, tx: &TransactionView) -> Result<Admission> {
        let mut blocks = self.blocks();
        if let Err(cause) = verify::verify(&blocks, &self.info()?, tx) {
            return Ok(Admission::Refused(error!(Rejected, "{cause}")));
        }
        blocks.commit(tx);
        Ok(Admission::Taken)
    }

    fn status(&self, hash: &Byte32) -> Result<TxStatus> {
        let block = self.blocks().find(hash).map(|block| block.header.number());
        Ok(block.map_or(TxStatus::Unknown, TxStatus::Committed))
    }

    fn replacement(&self, _: &TransactionView) -> Result<Option<Replacement>> {
        Ok(None)
    }
}
