//! Finding any script's code among cell deps.

use std::collections::{HashSet, VecDeque};

use ckb_types::core::DepType;
use ckb_types::packed::{Byte32, CellDep, OutPoint, OutPointVec, Script};
use ckb_types::prelude::*;

use super::CodeIndex;
use crate::cell::Cell;
use crate::{ErrorKind, Result};

/// Anyone can send a cell, and so choose what is looked up here. This bounds the work.
pub const MAX_DEPS_PER_TRANSACTION: usize = 32;

/// The code of `script`, from the first of some transactions that leads to a live cell with it.
pub async fn among_deps_of(
    index: &impl CodeIndex,
    hashes: &[Byte32],
    script: &Script,
) -> Result<Option<Cell>> {
    let mut tried = HashSet::new();
    for hash in hashes {
        let deps = index.transaction(hash).await?.cell_deps().into_iter();
        let deps = deps.filter(|dep| !tried.contains(dep));
        let deps = Vec::from_iter(deps.take(MAX_DEPS_PER_TRANSACTION));
        if let Some(code) = among(index, &deps, script, MAX_DEPS_PER_TRANSACTION).await? {
            return Ok(Some(code));
        }
        tried.extend(deps);
    }
    Ok(None)
}

/// A live cell with the code of `script` that `deps` lead to. It reads at most `limit` cells.
pub async fn among(
    index: &impl CodeIndex,
    deps: &[CellDep],
    script: &Script,
    limit: usize,
) -> Result<Option<Cell>> {
    let secp = index.secp_dep().await?;
    let mut queue = VecDeque::from_iter(deps.iter().filter(|dep| **dep != secp).cloned());
    for _ in 0..limit {
        let Some(dep) = queue.pop_front() else { break };
        let live = index.live_cell(&dep.out_point()).await?;
        let is_live = live.is_some();
        let cell = match live {
            None => made_at(index, &dep.out_point()).await?,
            live => live,
        };
        let Some(cell) = cell else { continue };
        if dep.dep_type() == DepType::DepGroup.into() {
            let members = OutPointVec::from_slice(&cell.data).into_iter().flatten();
            queue.extend(members.map(|it| CellDep::new_builder().out_point(it).build()));
        } else if is_live && cell.provides(script) {
            return Ok(Some(cell));
        } else if cell.provides(script)
            && let Some(heir) = heir_of(index, &cell).await?
            && heir.provides(script)
        {
            return Ok(Some(heir));
        }
    }
    Ok(None)
}

/// A cell, live or spent, as its transaction made it.
pub(crate) async fn made_at(index: &impl CodeIndex, out_point: &OutPoint) -> Result<Option<Cell>> {
    match index.transaction(&out_point.tx_hash()).await {
        Ok(parent) => Ok(Cell::of(&parent, out_point.index().into())),
        Err(error) if error.kind() == ErrorKind::Input => Ok(None),
        Err(error) => Err(error),
    }
}

/// The live cell that a spent one has become under its Type ID.
async fn heir_of(index: &impl CodeIndex, spent: &Cell) -> Result<Option<Cell>> {
    let Some(type_id) = spent.output.type_().to_opt() else {
        return Ok(None);
    };
    match index.cell_of_type(&type_id).await? {
        Some(heir) => index.live_cell(&heir).await,
        None => Ok(None),
    }
}
