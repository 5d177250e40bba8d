//! The formats of the locks, and who can open them.

pub mod lock;
pub mod owner;
mod secp_terms;
