//! Which code cells are out of a quantum attacker's reach.

use super::{CodeIndex, CodeSearch};
use crate::Result;
use crate::address::Network;
use crate::cell::Cell;
use crate::deployment::Deployment;
use crate::provenance::Keeping;
use crate::registry::Registry;
use crate::system::permanent_lock;

/// Whether nobody can spend a cell.
pub fn is_permanent(cell: &Cell) -> bool {
    cell.output.lock().code_hash() == permanent_lock().code_hash()
}

/// Whether a code cell is out of a quantum attacker's reach.
pub fn is_safe(registry: &Registry, cell: &Cell) -> bool {
    is_permanent(cell) || registry.is_quantum_safe(&cell.output.lock())
}

/// Who can spend a live code cell.
pub fn keeping_of(registry: &Registry, cell: &Cell) -> Result<Keeping> {
    if is_permanent(cell) {
        return Ok(Keeping::Permanent(cell.out_point.clone()));
    }
    Ok(Keeping::Spendable {
        owner: registry.network().address(&cell.output.lock())?,
        owner_lock: registry.describe(&cell.output.lock()),
        is_quantum_safe: is_safe(registry, cell),
        cell: cell.out_point.clone(),
    })
}

/// Whether funds may come under `code` only while a [safe](is_safe) cell holds it.
pub fn is_ruled(registry: &Registry, code: &Deployment) -> bool {
    *registry.network() == Network::MAINNET && !code.is_existing()
}

impl<Index: CodeIndex> CodeSearch<'_, Index> {
    /// Whether funds may come under the code that `cell` holds.
    pub async fn may_receive(&self, code: &Deployment, cell: &Cell) -> Result<bool> {
        Ok(!is_ruled(self.registry, code)
            || is_safe(self.registry, cell)
            || self.safer_copy(code, cell).await?.is_some())
    }

    /// A permanent copy of the code in `cell`, or else a safe one if `cell` is not.
    pub async fn safer_copy(&self, code: &Deployment, cell: &Cell) -> Result<Option<Cell>> {
        if is_permanent(cell) {
            return Ok(None);
        }
        let is_safe = |cell: &Cell| is_safe(self.registry, cell);
        let permanent = self.permanent_copy(code, cell.data.len()).await?;
        if permanent.is_some() || is_safe(cell) {
            return Ok(permanent);
        }
        match self.known_copy(code, &is_safe).await? {
            // That search reads every cell under the code, so it is made only where it decides.
            None if is_ruled(self.registry, code) => self.self_owned_copy(code, &|_| true).await,
            known => Ok(known),
        }
    }
}
