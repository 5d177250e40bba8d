//! The traits through which the wallet reaches the world.

pub mod chain;
pub mod clock;
pub mod store;
