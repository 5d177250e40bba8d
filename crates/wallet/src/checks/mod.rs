//! What must hold before funds go under a lock, or a transaction goes to the node.

mod delegation;
mod deployment;
mod destination;
mod rehearsal;
pub mod scripts;

pub use self::delegation::check_principal_offline;
pub(crate) use self::deployment::{test_deployment, verify_deployment};
pub use self::destination::{Destination, MAX_LOCK_YEARS};
pub(crate) use self::destination::{Destinations, check_date};
pub(crate) use self::rehearsal::{
    check_fit, cycles_of, probe, rehearse, rehearse_own_outputs, rehearse_shared, sole_owner,
};
