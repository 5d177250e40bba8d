//! Fetching what the checks need through ckb-sdk.

use ckb_sdk::traits::TransactionDependencyProvider as Provider;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::check::{Checker, Evidence};
use ckb_types::core::TransactionView;
use ckb_types::packed::OutPoint;

use crate::Unlocking;

pub(crate) async fn fetch(
    checker: &Checker,
    tx: &TransactionView,
    provider: &dyn Provider,
) -> Unlocking<Evidence> {
    let cells = input_cells(tx, provider).await?;
    let wanted = checker.wanted(tx, &cells);
    let mut evidence = Evidence::new(cells);
    for hash in &wanted.parents {
        evidence.add_parent(provider.get_transaction_async(hash).await?.data().raw());
    }
    for hash in &wanted.headers {
        evidence.add_header(provider.get_header_async(hash).await?.data());
    }
    for out_point in wanted.code {
        evidence.add_code(&cell(out_point, provider).await?);
    }
    Ok(evidence)
}

pub(crate) async fn input_cells(
    tx: &TransactionView,
    provider: &dyn Provider,
) -> Unlocking<Vec<Cell>> {
    let mut cells = Vec::new();
    for out_point in tx.input_pts_iter().collect::<Vec<_>>() {
        cells.push(cell(out_point, provider).await?);
    }
    Ok(cells)
}

/// Mainnet or testnet, if the provider has its genesis block.
pub(crate) async fn network(provider: &dyn Provider) -> Option<Network> {
    for network in [Network::MAINNET, Network::TESTNET] {
        let genesis = network.0.clone().into();
        if provider.get_header_async(&genesis).await.is_ok() {
            return Some(network);
        }
    }
    None
}

async fn cell(out_point: OutPoint, provider: &dyn Provider) -> Unlocking<Cell> {
    Ok(Cell {
        output: provider.get_cell_async(&out_point).await?,
        data: provider.get_cell_data_async(&out_point).await?,
        out_point,
    })
}
