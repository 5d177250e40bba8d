//! What a wallet library needs on top of its own transaction builder: an address that is sure to
//! be spendable, placeholders of the final size, and signatures that several holders add in turn.
//! The JavaScript and Python packages are translations of this module.
//!
//! Whatever signs, or gives a message to sign, makes the [checks](crate::check) first.

mod code;
mod files;
mod group;
mod holders;
mod locate;
mod long_work;
mod spender;

pub use crate::check::{Evidence, Intent, Refusal, Wanted};
pub use code::{Code, parse_network};
pub use files::{
    MAX_TEXT, open_key_file, open_key_file_watched, read_key_file, read_multisig_file, read_phrase,
};
pub use holders::Holders;
pub use locate::{CodeFault, Located, Locator, read_payee};
pub use long_work::{watched_copy, work_name};
pub use spender::Spender;
