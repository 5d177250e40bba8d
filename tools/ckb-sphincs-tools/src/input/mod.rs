//! What the user gives: the flags that commands share, secrets, and the files that they name.

pub mod cells;
pub mod code;
pub mod code_owner;
pub mod double_click;
pub mod holders;
pub mod old_owner;
pub mod payer;
pub mod phrases;
pub mod recipients;
pub mod secp_wallet;
pub mod secrets;
pub mod sending;
pub mod usage;
