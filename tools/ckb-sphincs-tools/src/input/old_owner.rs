//! The SPHINCS+ holder that a migration empties.

use std::path::PathBuf;

use ckb_sphincs_core::public_key::TypedKey;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_node::key_files;
use ckb_sphincs_wallet::Holder;
use clap::{ArgGroup, Args};

use super::holders::read_shared;

/// A SPHINCS+ holder to move from, in place of a secp256k1 wallet.
#[derive(Args)]
#[group(skip)]
#[command(group(
    ArgGroup::new("old_owner")
        .multiple(true)
        .args(["from_key_file", "from_public_key", "from_multisig", "from_vault"])
        .conflicts_with_all(["secp", "secp_passphrase", "gap"])
))]
pub struct OldOwner {
    /// Move from this SPHINCS+ key; with --from-multisig, repeat it for each signer
    #[arg(long, value_name = "FILE")]
    pub from_key_file: Vec<PathBuf>,
    /// Move from this SPHINCS+ key, whose secret key is on another machine
    #[arg(long, value_name = "KEY", requires = "out")]
    #[arg(conflicts_with_all = ["from_key_file", "from_multisig", "from_vault"])]
    from_public_key: Option<TypedKey>,
    /// Move from this multisig
    #[arg(long, value_name = "FILE")]
    from_multisig: Option<PathBuf>,
    /// Move from this vault, with its owner's keys in --from-key-file
    #[arg(long, value_name = "FILE", conflicts_with = "from_multisig")]
    from_vault: Option<PathBuf>,
}

impl OldOwner {
    pub fn read(&self) -> Result<Option<Holder>> {
        if let Some(holder) = read_shared(&self.from_multisig, &self.from_vault)? {
            return Ok(Some(holder));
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
