//! Exact values for fees and coin selection.
//!
//! `make mutate-rust` runs these once for each mutant, so they need no VM and stay quick.

mod fees;
mod holdings;
mod ledger;
mod payments;
mod secp_keys;
mod sweeps;
