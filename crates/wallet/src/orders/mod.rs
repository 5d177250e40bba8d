//! What a user can ask for.

mod batch;
mod coins;
mod convert;
mod dao;
mod deploy;
mod deposits;
mod exposure;
mod gather;
mod migrate;
mod note;
mod owner_cells;
mod planner;
mod reclaim;
mod reserve;
mod secp;
mod sweep;
pub(crate) mod terms;
mod time_lock;
mod transfer;
mod vault;

use std::collections::HashSet;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::asset::token::{Label, Token};
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::owner::Owner;
use ckb_types::H256;
use ckb_types::packed::Script;

pub use self::coins::WithInputs;
pub use self::convert::{CellOwner, Convert};
pub use self::dao::{Claim, Deposit, Request, Timing, Which};
pub use self::deploy::{Deploy, Keeper};
pub use self::deposits::SweepDeposits;
pub use self::gather::{AccountKey, Gather};
pub use self::migrate::{Aftermath, Migrate, Mintable, Origin, Summary, Trial};
pub use self::note::Note;
pub use self::planner::Planner;
pub(crate) use self::planner::{Rival, not_settled};
pub use self::reclaim::Reclaim;
pub(crate) use self::reserve::may_be_kept;
pub use self::sweep::Sweep;
pub use self::time_lock::{TimeLock, TimeLocked};
pub use self::transfer::{Payout, TokenTransfer, Transfer};
pub use self::vault::{Inherit, Renew};

use crate::funds::{Reason, Stake};

/// Something to be done once, which can be planned anew as often as it takes.
pub trait Order {
    /// Whose cells it spends. Orders of one payer take turns.
    fn payer(&self) -> Vec<u8>;

    /// What makes another order of the same payer a repeat of this one: a name in common. The fee
    /// is no part of a name, so that a rerun may raise it. Stored records depend on these texts.
    fn names(&self) -> Vec<String>;

    /// Whether it asks for all that there is. Such an order cannot be carried out twice, and after
    /// an earlier run's commit it goes on with what is left.
    fn takes_all(&self) -> bool {
        false
    }

    /// Who is paid what, in words that depend on nothing else. An id stays tied to them, so they
    /// never change. An order without them can have no id.
    fn terms(&self) -> Option<String> {
        None
    }

    /// Every address that it could be paid from. An order that names none can have no id, as a
    /// payment whose record is lost could not be found again.
    fn locks(&self) -> Vec<Script> {
        Vec::new()
    }

    /// Whether it can be planned only once an earlier run's transactions are all in blocks.
    fn needs_blocks(&self) -> bool {
        false
    }

    /// The transactions that carry it out now.
    fn plan(&self, planner: &Planner) -> Result<Plan>;
}

/// The transactions for an order, and what the user should know before agreeing to them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plan {
    /// In the order in which they must be sent.
    pub drafts: Vec<Draft>,
    /// For an order that takes all, the cells that stay.
    pub left: Vec<(Cell, Reason)>,
    /// For a migration, the sum of each token in those cells.
    pub left_tokens: Vec<Token>,
    /// For a migration, what else there is to know afterwards.
    pub aftermath: Aftermath,
    /// The DAO cells that have to wait, as they are once the plan is carried out.
    pub waiting: Vec<Stake>,
    /// Warnings.
    pub notes: Vec<Note>,
    /// When its requests of withdrawals may be sent.
    pub(crate) timing: Timing,
    /// The tokens that are paid by their symbols, which then stand for them.
    pub(crate) symbols: Vec<(H256, Label)>,
}

impl Plan {
    /// About when the first thing that has to wait can take its next step, in seconds since 1970.
    pub fn come_back(&self) -> Option<u64> {
        let due = self.left.iter().filter_map(|(_, why)| why.due());
        let next_steps = self.waiting.iter().filter_map(Stake::next_step);
        next_steps.chain(due.map(|due| due.about)).min()
    }
}

impl From<Draft> for Plan {
    fn from(draft: Draft) -> Self {
        Self {
            drafts: vec![draft],
            ..Self::default()
        }
    }
}

/// A warning, if `drafts` spend with at least so many secp256k1 keys.
fn linking_warning(drafts: &[Draft], at_least: usize) -> Option<Note> {
    let owners = drafts
        .iter()
        .flat_map(Draft::groups)
        .map(|group| &group.owner);
    let keys = owners.filter_map(Owner::secp_key);
    let keys = keys.collect::<HashSet<_>>().len();
    (keys >= at_least).then(|| {
        format!(
            "this run links the wallet's addresses on chain: it spends from {keys} of them, and \
             anyone can see that the new address has the same owner. It also publishes their public \
             keys"
        )
        .into()
    })
}
