//! Whose funds they are, where they lie, and where they have been.

mod accounts;
mod address;
mod balance;
mod dao;
mod delegation;
mod deposit_list;
pub mod deposits;
mod discovery;
mod due;
mod history;
mod holder;
mod holdings;
mod key_locks;
mod multisig;
mod overview;
mod pending;
mod scan;
mod secp_locks;
mod sources;
mod target;
mod typed_keys;
mod vault_status;
mod vaults;
mod watch_only;

pub(crate) use self::accounts::Accounts;
pub use self::address::Receiving;
pub use self::balance::Balance;
pub use self::dao::Stake;
pub(crate) use self::dao::earnings;
pub(crate) use self::delegation::by_hash;
pub use self::discovery::{NeverUsed, SecpAddresses};
pub use self::due::Due;
pub(crate) use self::history::month_number;
pub use self::history::{AddressChange, Event, EventKind, Paid, Period, TokenChange};
pub use self::holder::Holder;
pub use self::holdings::{Holdings, Reason, depth_of};
pub(crate) use self::key_locks::KeyLocks;
pub(crate) use self::overview::Overview;
pub(crate) use self::pending::{Move, PoolReader, spent_by};
pub use self::pending::{Pending, PendingToken};
pub use self::scan::{DEFAULT_ACCOUNT_GAP, Find, LIMITED_USE_ACCOUNT_GAP};
pub use self::secp_locks::is_secp_lock;
pub(crate) use self::secp_locks::{Family, SecpLocks, cheque_name, cheque_parties, one_of_one};
pub use self::sources::Sources;
pub(crate) use self::sources::payer_of;
pub use self::typed_keys::check_checksum;
pub(crate) use self::vault_status::halfway;
pub use self::vault_status::{MissingCell, Role, VaultCell, VaultStatus};
pub use self::watch_only::AccountEvent;
pub(crate) use self::watch_only::Spot;
use crate::code::Codes;
use crate::view::{Listed, View};
pub use ckb_sphincs_core::asset::dao::Phase;

/// Reads what holders and addresses have on a wallet's chain.
#[derive(Clone, Copy)]
pub struct Funds<'w> {
    view: View<'w>,
    codes: Codes<'w>,
}

impl<'w> Funds<'w> {
    pub(crate) fn new(codes: Codes<'w>) -> Self {
        let view = codes.view;
        Self { view, codes }
    }

    /// The same, with no new listing for what this one covers.
    fn knowing(mut self, listed: &'w Listed) -> Self {
        self.view.listed = Some(listed);
        self
    }
}
