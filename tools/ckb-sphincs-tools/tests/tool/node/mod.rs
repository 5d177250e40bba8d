//! The program on a real node. `make test-node` provides `ckb`, `ckb-cli` and the built locks.

mod guides;
mod payments;
mod sweeps;
