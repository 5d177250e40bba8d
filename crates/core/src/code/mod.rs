//! The locks' binaries, and where they are deployed.

pub mod deployment;
pub mod provenance;
pub mod registry;
pub mod releases;
pub mod search;
