//! Moving all that a secp256k1 wallet or a SPHINCS+ holder has.
//!
//! Each transaction leaves a state from which a new plan can start, so a run can stop anywhere.

mod cells;
mod deposits;
mod inventory;
mod minting;
mod steps;
mod summary;
mod trial;
mod warnings;

use std::collections::HashMap;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::system::secp_lock;
use ckb_types::packed::{CellDep, OutPoint, Script};

pub use self::minting::Mintable;
pub use self::summary::Summary;
pub use self::trial::Trial;

pub(super) use self::inventory::Inventory;
pub(super) use self::steps::Steps;
use super::{Order, Plan, Planner, Timing, terms};
use crate::checks::Destination;
use crate::funds::{Sources, Stake};
use crate::secp::{Reach, SecpKeys};

/// Moves plain CKB, tokens and every other cell whose scripts allow it, and lists what stays.
#[derive(Clone, Debug)]
pub struct Migrate {
    /// Who has it now.
    pub from: Origin,
    /// The address that is to hold it all.
    pub to: Destination,
    /// When to request the withdrawal of deposits. With none, no DAO cell is touched. Otherwise
    /// those that are due are claimed too.
    pub dao: Option<Timing>,
    /// Where to look first for the code of type scripts, and of a secp256k1 key's other locks.
    pub code_deps: Vec<CellDep>,
    /// Cells that are to stay.
    pub leave: Vec<OutPoint>,
}

/// Whose cells a migration moves.
#[derive(Clone, Debug)]
pub enum Origin {
    /// A secp256k1 wallet, by its keys' lock args, the master's first, and how far the search for
    /// them went.
    Secp(Vec<[u8; 20]>, Reach),
    /// A SPHINCS+ holder. The new address may be one of its own, and then only the others are
    /// emptied.
    Holder(Sources),
}

/// What a migration's plan knows beside its transactions and the cells that stay.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Aftermath {
    /// For each cell that its scripts or its size keep from moving, what was wrong.
    pub refusals: HashMap<OutPoint, String>,
    /// The tokens that the old keys can mint, which no transaction changes.
    pub mintable: Vec<Mintable>,
    /// The withdrawals that are requested under the new lock, and so are the new owner's to claim.
    pub handed_over: Vec<Stake>,
}

impl From<&SecpKeys> for Origin {
    fn from(keys: &SecpKeys) -> Self {
        Self::Secp(keys.lock_args(), keys.reach())
    }
}

impl Origin {
    /// Where the funds are, to complete "still under".
    pub fn name(&self) -> &'static str {
        match self {
            Self::Secp(..) => "secp256k1",
            Self::Holder(_) => "the old lock",
        }
    }

    /// What a migration does not look at, and so cannot vouch for.
    pub fn blind_spots(&self) -> Vec<String> {
        let mut spots = match self {
            Self::Secp(..) => vec![
                "multisigs shared with other keys",
                "other locks that take these keys, such as Omnilock or a dApp's",
            ],
            Self::Holder(_) => vec![
                "other accounts of the same phrase",
                "other multisigs with these keys",
                "their other vaults and deposit addresses",
                "locks whose code is neither released nor recorded",
            ],
        };
        spots.push("payments that were in no block when this run began");
        let beyond = match self {
            Self::Secp(_, reach) => Some(reach.beyond()),
            Self::Holder(_) => None,
        };
        beyond
            .into_iter()
            .chain(spots.into_iter().map(Into::into))
            .collect()
    }

    /// The addresses that it may have used, whether or not they hold anything now.
    fn usual_locks(&self) -> Vec<Script> {
        match self {
            Self::Secp(keys, _) => keys.iter().copied().map(secp_lock).collect(),
            Self::Holder(sources) => sources.every_lock.clone(),
        }
    }
}

impl Order for Migrate {
    fn payer(&self) -> Vec<u8> {
        match &self.from {
            Origin::Secp(keys, _) => keys.first().map(|key| key.to_vec()).unwrap_or_default(),
            Origin::Holder(sources) => sources.payer(),
        }
    }

    fn names(&self) -> Vec<String> {
        vec![terms::line("migrate", &self.to.lock)]
    }

    fn takes_all(&self) -> bool {
        true
    }

    fn needs_blocks(&self) -> bool {
        true
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let planner = &match &self.from {
            Origin::Holder(sources) => planner.spending(sources)?,
            Origin::Secp(..) => planner.clone(),
        };
        let inventory = Inventory::take(self, planner)?;
        planner.view.progress("Planning");
        let mut steps = Steps::new(self, &inventory, planner)?;
        steps.keep_cells_for_owners()?;
        // A request must be in a block before its cycle ends, so it waits for nothing else.
        steps.withdraw_from_dao()?;
        // These cells need capacity that the plain ones would take with them.
        steps.move_tokens_and_whole_cells()?;
        steps.move_plain()?;
        steps.finish()
    }
}
