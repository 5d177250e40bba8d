//! `chain`, with a program's own implementation of the trait.

use std::rc::Rc;
use std::time::Duration;

use ckb_sphincs_tools::chain::{CellState, Chain, ChainInfo, ListedCell, TxStatus};
use ckb_sphincs_tools::chain::{EmbeddedChain, RpcChain};
use ckb_sphincs_tools::keyfile::SecpKey;
use ckb_sphincs_tools::tx::{Cell, Network};
use ckb_sphincs_tools::wallet::Wallet;
use ckb_sphincs_tools::{Error, ErrorKind, Result};
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, CellDep, OutPoint, Script};

use crate::wallet::fund;
use crate::{CKB, is_value};

/// Neither `Send` nor `Sync`, with a fee rate of its own, and refuses every transaction.
struct Strict(Rc<EmbeddedChain>);

impl Chain for Strict {
    fn info(&self) -> Result<ChainInfo> {
        Ok(ChainInfo {
            network: Network::TESTNET,
            min_fee_rate: 3000,
            max_tx_size: 512_000,
            max_cycles: 70_000_000,
            last_mature_block: 0,
        })
    }

    fn secp_dep(&self) -> Result<CellDep> {
        self.0.secp_dep()
    }

    fn cells(&self, lock: &Script) -> Result<Vec<ListedCell>> {
        let copy = |ListedCell { cell, reward_block }| ListedCell { cell, reward_block };
        Ok(self.0.cells(lock)?.into_iter().map(copy).collect())
    }

    fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>> {
        self.0.live_cell(out_point)
    }

    fn cell_states(&self, out_points: &[OutPoint]) -> Result<Vec<CellState>> {
        self.0.cell_states(out_points)
    }

    fn transactions(&self, hashes: &[Byte32]) -> Result<Vec<Option<TransactionView>>> {
        self.0.transactions(hashes)
    }

    fn send(&self, _: &TransactionView) -> Result<()> {
        Err(Error::new(ErrorKind::Rejected, "not today"))
    }

    fn status(&self, hash: &Byte32) -> Result<TxStatus> {
        self.0.status(hash)
    }
}

#[test]
fn a_wallet_runs_on_a_programs_own_chain() -> Result<()> {
    let (chain, key) = (Strict(Rc::default()), SecpKey::generate()?);
    let wallet = Wallet::new(&chain)?;
    let from = wallet.secp_account(key.lock_arg())?;
    fund(&chain.0, from.lock(), 500 * CKB);
    let to = wallet.destination(from.lock().clone(), false)?;
    let mut draft = wallet.transfer(&[from], &to, 100 * CKB)?;
    draft.sign_secp(&key)?;
    assert_eq!(draft.fee(), 3 * draft.size() as u64);
    let refusal = wallet.submit(&wallet.check(&draft)?).unwrap_err();
    assert_eq!(
        (refusal.kind(), refusal.to_string()),
        (ErrorKind::Rejected, "not today".into())
    );
    // The wallet is still in scope, and its borrow has ended.
    drop(chain);
    Ok(())
}

#[test]
fn the_chains_of_that_release() {
    fn is_shareable<T: Chain + Send + Sync>(_: &Result<T>) {}
    let node = RpcChain::new("no URL", Duration::from_secs(1));
    is_shareable(&node);
    assert_eq!(node.err().map(|error| error.kind()), Some(ErrorKind::Input));

    let chain = EmbeddedChain::new();
    let (copy, cell) = (chain.clone(), fund(&chain, &Script::default(), 100 * CKB));
    let state = |chain: &EmbeddedChain| chain.cell_states(std::slice::from_ref(&cell)).unwrap();
    assert_eq!(
        [state(&chain), state(&copy)],
        [[CellState::Live], [CellState::Gone]]
    );
    assert_eq!(
        chain.status(&cell.tx_hash()).unwrap(),
        TxStatus::Committed(2)
    );
    assert_eq!(copy.status(&cell.tx_hash()).unwrap(), TxStatus::Unknown);
    is_value(&(
        CellState::SpentInPool,
        TxStatus::Pending,
        TxStatus::Rejected(String::new()),
    ));
    is_value(&chain.info().unwrap());
}
