//! The traits through which the wallet reaches the world.

pub mod store;
