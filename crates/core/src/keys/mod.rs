//! Keys, and the forms in which people keep them.

pub mod keyfile;
pub mod phrase;
pub mod public_key;
pub mod signer;
