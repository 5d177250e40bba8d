//! The program on a real node. `make test-node` provides `ckb`, `ckb-cli` and the built locks.

mod addresses;
mod assets;
mod books;
mod code_owners;
mod conflicts;
mod delegate_lock;
mod deposits;
mod example_scripts;
mod exchange;
mod guides;
mod handover;
mod indexers;
mod limits;
mod migration;
pub mod mint;
mod payments;
mod printed;
mod remote;
mod restoring;
mod secp_locks;
mod sources;
mod staleness;
mod sweeps;
mod tokens;
mod treasury;
mod vaults;
