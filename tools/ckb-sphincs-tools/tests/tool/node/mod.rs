//! The program on a real node. `make test-node` provides `ckb`, `ckb-cli` and the built locks.

mod addresses;
mod conflicts;
mod guides;
mod limits;
mod payments;
mod printed;
mod staleness;
mod sweeps;
