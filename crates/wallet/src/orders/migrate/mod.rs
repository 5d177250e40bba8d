//! Moving all that a secp256k1 wallet holds.
//!
//! Each transaction leaves a state from which a new plan can start, so a run can stop anywhere.

mod inventory;
mod steps;
mod summary;
mod warnings;

use ckb_sphincs_core::Result;
use ckb_types::packed::CellDep;

pub use self::summary::Summary;

use self::inventory::Inventory;
use self::steps::Steps;
use super::batch::Batch;
use super::{Order, Plan, Planner, terms};
use crate::checks::Destination;

/// Moves the plain CKB, the tokens and the anyone-can-pay cells of some secp256k1 keys. Cells that
/// it does not understand are listed, and never touched.
#[derive(Clone, Debug)]
pub struct Migrate {
    /// The keys' lock args, the master's first.
    pub keys: Vec<[u8; 20]>,
    /// The address that is to hold it all.
    pub to: Destination,
    /// Whether to request the withdrawal of deposits, and to claim those that are due.
    pub dao: bool,
    /// Where to look first for the code of tokens and of anyone-can-pay.
    pub code_deps: Vec<CellDep>,
}

impl Order for Migrate {
    fn payer(&self) -> Vec<u8> {
        self.keys
            .first()
            .map(|key| key.to_vec())
            .unwrap_or_default()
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
        let inventory = Inventory::take(self, planner)?;
        planner.view.progress("Planning");
        let batch = Batch {
            planner,
            accounts: &inventory.accounts,
            facts: &inventory.facts,
            plain: inventory.plain.clone(),
            drafts: Vec::new(),
        };
        let mut steps = Steps::new(self, &inventory, batch)?;
        // Tokens go first: they need capacity that the plain cells take with them.
        steps.move_tokens()?;
        steps.withdraw_from_dao()?;
        steps.move_plain()?;
        steps.finish()
    }
}
