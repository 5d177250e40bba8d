//! Lock binaries, and finding the cells that hold them.

mod binary;
mod choice;
pub mod deployments;
mod lookup;
mod permanence;
mod safety;
mod search;
mod token_code;

use std::cell::RefCell;

use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::registry::Registry;
pub(crate) use ckb_sphincs_core::search::is_permanent;

pub use self::binary::{KindHint, LockCode, recommended_set};
pub use self::choice::{LockChoice, LockName};
pub(crate) use self::choice::{choose, none_fits};
pub use self::permanence::CodeStatus;
pub(crate) use self::safety::{check_is_trusted, check_may_receive, prefer_trusted};
pub(crate) use self::token_code::{CodeFinder, token_facts};
use crate::view::View;

/// The locks that a wallet knows, and what its chain says of their code.
#[derive(Clone, Copy)]
pub struct Codes<'w> {
    pub(crate) view: View<'w>,
    pub(crate) registry: &'w Registry,
    /// Cells with no record that may hold a lock's code, so that it is searched for only once.
    pub(crate) leads: &'w RefCell<Vec<Deployment>>,
}
