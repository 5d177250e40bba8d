//! The SPHINCS+ holder that a migration empties.

use std::path::PathBuf;

use ckb_sphincs_core::public_key::TypedKey;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_node::key_files;
use ckb_sphincs_wallet::Holder;
use clap::{ArgGroup, Args};

use super::holders::read_multisig;

/// A SPHINCS+ holder to move from, in place of a secp256k1 wallet.
#[derive(Args)]
#[group(skip)]
#[command(group(
    ArgGroup::new("old_owner")
        .multiple(true)
        .args(["from_key_file", "from_public_key", "from_multisig"])
        .conflicts_with_all(["secp", "secp_passphrase", "gap"])
))]
pub struct OldOwner {
    /// Move from this SPHINCS+ key; with --from-multisig, repeat it for each signer
    #[arg(long, value_name = "FILE")]
    pub from_key_file: Vec<PathBuf>,
    /// Move from this SPHINCS+ key, whose secret key is on another machine
    #[arg(long, value_name = "KEY", requires = "out")]
    #[arg(conflicts_with_all = ["from_key_file", "from_multisig"])]
    from_public_key: Option<TypedKey>,
    /// Move from this multisig
    #[arg(long, value_name = "FILE")]
    from_multisig: Option<PathBuf>,
}

impl OldOwner {
    pub fn read(&self) -> Result<Option<Holder>> {
        if let Some(path) = &self.from_multisig {
            return Ok(Some(Holder::Multisig(read_multisig(path)?)));
        }
        ensure!(
            self.from_key_file.len() <= 1,
            Input,
            "--from-key-file can be repeated only with --from-multisig"
        );
        let key = match self.from_key_file.first() {
            Some(path) => Some(key_files::read(path)?.public_key().clone()),
            None => self.from_public_key.as_ref().map(|typed| typed.key.clone()),
        };
        Ok(key.map(Holder::Key))
    }
}
