//! When the heir's path opens for each cell of a vault, and who lacks a cell to open it with.

use std::fmt;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::asset::{Asset, Facts};
use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_core::delay::Delay;
use ckb_sphincs_core::delegated::OWNER_CELL;
use ckb_sphincs_core::lock::delegate::Heir;
use ckb_sphincs_core::vault::{self, Vault};
use ckb_types::packed::Script;

use super::delegation::Delegation;
use super::{Due, Funds};

/// What a holder is to some delegated cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Their owner.
    Owner,
    /// Their heir.
    Heir,
}

/// A vault's cells, with their dates.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VaultStatus {
    /// Its [short name](vault::id_of).
    pub id: String,
    /// What the holder is to it, if it was found by a holder. Anyone may then have made it.
    pub role: Option<Role>,
    /// The hash of its heir's lock.
    pub heir: [u8; 32],
    /// How long a cell must lie before the heir can spend it.
    pub delay: Delay,
    /// Its cells, those that open first at the front.
    pub cells: Vec<VaultCell>,
}

/// One cell of a vault.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VaultCell {
    /// The cell.
    pub cell: Cell,
    /// When the heir can spend it, unless that is now.
    pub opens: Option<Due>,
}

/// An owner or an heir who has no plain cell, and so cannot open what is delegated to them.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct MissingCell {
    /// Which of the two it is.
    pub role: Role,
    /// Their own address.
    pub address: String,
}

impl VaultStatus {
    /// The shannons in all its cells.
    pub fn total(&self) -> u64 {
        total(self.cells.iter().map(|it| &it.cell))
    }

    /// The shannons in those that the heir can spend now.
    pub fn open_to_heir(&self) -> u64 {
        let open = self.cells.iter().filter(|it| it.opens.is_none());
        total(open.map(|it| &it.cell))
    }

    /// When the next of the others opens.
    pub fn next_opening(&self) -> Option<Due> {
        self.cells.iter().find_map(|it| it.opens)
    }

    /// About when the heir can spend the first cell, in seconds since 1970. It is 0 if they can now.
    pub fn first_opening(&self) -> Option<u64> {
        let first = self.cells.first()?;
        Some(first.opens.map_or(0, |due| due.about))
    }

    /// When that cell has used up half of the delay. A vault is best renewed by then.
    pub fn renew_by(&self) -> Option<u64> {
        Some(halfway(self.first_opening()?, self.delay))
    }
}

/// The middle of a delay that ends at `opens`.
pub(crate) fn halfway(opens: u64, delay: Delay) -> u64 {
    opens.saturating_sub(delay.seconds() / 2)
}

impl VaultCell {
    /// Whether it is in the Nervos DAO, where it cannot simply be moved.
    pub fn is_in_dao(&self) -> bool {
        let asset = Asset::of(&self.cell, &Facts::default());
        matches!(asset, Asset::Deposit | Asset::Withdrawal { .. })
    }
}

impl fmt::Display for MissingCell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let who = match self.role {
            Role::Owner => "owner",
            Role::Heir => "heir",
        };
        write!(
            out,
            "the {who} has no plain cell at their own address, and can spend these funds only \
             beside one. Anyone can send {} to {}",
            Ckb(OWNER_CELL),
            self.address
        )
    }
}

impl Funds<'_> {
    /// The cells of a vault, and when each falls to its heir.
    pub fn vault_status(&self, vault: &Vault) -> Result<VaultStatus> {
        let cells = self.holdings([vault.lock()])?.cells().cloned().collect();
        let found = Delegation::of(vault.lock().clone(), cells).expect("a vault is delegated");
        Ok(self.vault_statuses(&[(&found, None)])?.remove(0))
    }

    /// The owner and the heir of a vault, as far as they have no plain cell.
    pub fn missing_cells(&self, vault: &Vault) -> Result<Vec<MissingCell>> {
        let heir = vault.heir_lock().map(|lock| (Role::Heir, lock));
        let both = [(Role::Owner, vault.owner_lock())].into_iter().chain(heir);
        self.without_cells(&Vec::from_iter(both))
    }

    pub(crate) fn without_cells(&self, who: &[(Role, &Script)]) -> Result<Vec<MissingCell>> {
        let holdings = self.holdings(who.iter().map(|(_, lock)| *lock))?;
        let mut missing = Vec::new();
        for &(role, lock) in who {
            let mut plain = holdings.cells().filter(|cell| cell.is_plain());
            if plain.all(|cell| cell.output.lock() != *lock) {
                let address = self.view.network().address(lock)?;
                missing.push(MissingCell { role, address });
            }
        }
        Ok(missing)
    }

    /// The status of each of these addresses that has an heir.
    pub(crate) fn vault_statuses(
        &self,
        found: &[(&Delegation, Option<Role>)],
    ) -> Result<Vec<VaultStatus>> {
        let vaults = found.iter();
        let vaults = vaults.filter_map(|&(it, role)| Some((it, it.args.heir?, role)));
        let vaults: Vec<(&Delegation, Heir, Option<Role>)> = vaults.collect();
        let mut locked = Vec::new();
        for (vault, heir, _) in &vaults {
            for cell in &vault.cells {
                locked.push((cell, heir.since()));
                locked.extend(vault.args.not_before.map(|date| (cell, date.since())));
            }
        }
        let mut waits = self.waits(&locked)?.into_iter();
        let mut statuses = Vec::new();
        for (vault, heir, role) in vaults {
            let count = 1 + usize::from(vault.args.not_before.is_some());
            let mut cells = Vec::new();
            for cell in vault.cells.iter().cloned() {
                let own = waits.by_ref().take(count).flatten();
                let opens = own.max_by_key(|due| due.about);
                cells.push(VaultCell { cell, opens });
            }
            cells.sort_by_key(|it| it.opens.map(|due| due.about));
            statuses.push(VaultStatus {
                id: vault::id_of(&vault.lock),
                role,
                heir: heir.lock_hash,
                delay: Delay(heir.delay),
                cells,
            });
        }
        Ok(statuses)
    }
}
