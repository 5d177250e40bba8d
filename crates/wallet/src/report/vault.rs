//! Vaults, and when their cells fall to the heir.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_core::vault::{self, Vault};
use ckb_types::H256;
use serde::Serialize;

use super::{CellReport, Decimal, DueReport};
use crate::funds::{Role, VaultCell, VaultStatus};

/// What a vault's file says.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct VaultTerms {
    pub id: String,
    pub owner: String,
    /// None if the vault was only found.
    pub heir: Option<String>,
    pub delay_epochs: u16,
}

/// What a vault holds, and what its heir can take.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct VaultReport {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found_as: Option<Role>,
    pub heir_lock_hash: H256,
    pub delay_epochs: u16,
    pub total: Decimal,
    pub open_to_heir: Decimal,
    /// About when the next cell opens.
    pub heir_opens: Option<String>,
    pub cells: Vec<VaultCellReport>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct VaultCellReport {
    #[serde(flatten)]
    pub cell: CellReport,
    pub in_dao: bool,
    /// None once the heir can spend it.
    pub heir_opens: Option<DueReport>,
}

impl VaultTerms {
    pub fn new(vault: &Vault) -> Result<Self> {
        let address = |lock| vault.network().address(lock);
        Ok(Self {
            id: vault::id_of(vault.lock()),
            owner: address(vault.owner_lock())?,
            heir: vault.heir_lock().map(address).transpose()?,
            delay_epochs: vault.delay().0,
        })
    }
}

impl From<&VaultStatus> for VaultReport {
    fn from(status: &VaultStatus) -> Self {
        let cell = |it: &VaultCell| VaultCellReport {
            cell: (&it.cell).into(),
            in_dao: it.is_in_dao(),
            heir_opens: it.opens.map(Into::into),
        };
        Self {
            id: status.id.clone(),
            found_as: status.role,
            heir_lock_hash: H256(status.heir),
            delay_epochs: status.delay.0,
            total: Decimal(status.total()),
            open_to_heir: Decimal(status.open_to_heir()),
            heir_opens: status.next_opening().map(|due| date_to_text(due.about)),
            cells: status.cells.iter().map(cell).collect(),
        }
    }
}
