//! A released [`Chain`] as the wallet crate's traits.

use std::ops::Range;

use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::fee::Replacement;
use ckb_sphincs_core::{ErrorKind, Result, error};
use ckb_sphincs_wallet::chain::{Admission, CellState, ChainInfo, TxStatus};
use ckb_sphincs_wallet::chain::{Index, Ledger, ListedCell, Mention, Pool, Search};
use ckb_types::core::{HeaderView, TransactionView};
use ckb_types::packed::{Byte32, CellDep, OutPoint, Script};

use super::chain::{self, Chain};

pub(super) struct Bridge<'c> {
    pub chain: &'c dyn Chain,
    pub info: &'c chain::ChainInfo,
}

/// The released wallet has no order that asks for these.
fn not_offered<T>() -> Result<T> {
    Err(error!(Node, "this chain has no headers"))
}

impl Ledger for Bridge<'_> {
    fn info(&self) -> Result<ChainInfo> {
        let mut info = ChainInfo::new((&self.info.network).into());
        info.min_fee_rate = self.info.min_fee_rate;
        info.max_tx_size = self.info.max_tx_size;
        info.max_cycles = self.info.max_cycles;
        info.last_mature_block = self.info.last_mature_block;
        Ok(info)
    }

    fn secp_dep(&self) -> Result<CellDep> {
        Ok(self.chain.secp_dep()?)
    }

    fn dao_dep(&self) -> Result<CellDep> {
        not_offered()
    }

    fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>> {
        Ok(self.chain.live_cell(out_point)?)
    }

    fn transactions(&self, hashes: &[Byte32]) -> Result<Vec<Option<TransactionView>>> {
        Ok(self.chain.transactions(hashes)?)
    }

    fn tip(&self) -> Result<HeaderView> {
        not_offered()
    }

    fn headers(&self, _: &[u64]) -> Result<Vec<HeaderView>> {
        not_offered()
    }

    fn inclusion(&self, _: &Byte32) -> Result<Inclusion> {
        not_offered()
    }
}

impl Index for Bridge<'_> {
    fn cells(&self, searches: &[Search]) -> Result<Vec<ListedCell>> {
        let mut cells = Vec::new();
        for search in searches {
            cells.extend(self.chain.cells(&search.lock)?);
        }
        Ok(cells)
    }

    /// The released wallet looks for no code: it uses the deployments that it is given.
    fn cells_by_size(&self, _: &Script, _: Range<usize>) -> Result<Vec<OutPoint>> {
        Ok(Vec::new())
    }

    fn are_used(&self, _: &[Search]) -> Result<Vec<bool>> {
        not_offered()
    }

    fn history(&self, _: &Script, _: usize) -> Result<Vec<Mention>> {
        Ok(Vec::new())
    }
}

impl Pool for Bridge<'_> {
    fn cell_states(&self, out_points: &[OutPoint]) -> Result<Vec<CellState>> {
        Ok(self.chain.cell_states(out_points)?)
    }

    fn send(&self, tx: &TransactionView) -> Result<Admission> {
        match self.chain.send(tx) {
            Ok(()) => Ok(Admission::Taken),
            Err(error) if error.is_contested => Ok(Admission::Contested(error.into())),
            Err(error) if error.kind() == ErrorKind::Rejected => {
                Ok(Admission::Refused(error.into()))
            }
            Err(error) => Err(error.into()),
        }
    }

    fn status(&self, hash: &Byte32) -> Result<TxStatus> {
        Ok(self.chain.status(hash)?)
    }

    fn replacement(&self, _: &TransactionView) -> Result<Option<Replacement>> {
        Ok(None)
    }
}
