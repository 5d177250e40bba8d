//! Who signs for a code cell: a SPHINCS+ holder, or else a secp256k1 wallet.

use std::path::PathBuf;

use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::Holder;
use clap::Args;

use super::holders::{check_key_count, read_key_files, read_shared};
use super::secp_wallet::SecpArgs;

#[derive(Args)]
pub struct PayerArgs {
    /// Sign with this SPHINCS+ key, and not with a secp256k1 wallet; with --multisig, repeat it for
    /// each signer
    #[arg(long, value_name = "FILE", conflicts_with = "secp")]
    key_file: Vec<PathBuf>,
    /// Spend from this multisig
    #[arg(long, value_name = "FILE", conflicts_with = "secp")]
    multisig: Option<PathBuf>,
    /// Spend from this vault, with its owner's keys
    #[arg(long, value_name = "FILE", conflicts_with_all = ["secp", "multisig"])]
    vault: Option<PathBuf>,
    #[command(flatten)]
    pub secp: SecpArgs,
}

impl PayerArgs {
    pub fn is_sphincs(&self) -> bool {
        !self.key_file.is_empty() || self.multisig.is_some() || self.vault.is_some()
    }

    /// Fails unless the flags are enough to sign.
    pub fn check(&self) -> Result<()> {
        if !self.is_sphincs() {
            return Ok(());
        }
        let has_keys = !self.key_file.is_empty();
        let flag = if self.vault.is_some() {
            "--vault"
        } else {
            "--multisig"
        };
        ensure!(has_keys, Input, "{flag} needs a --key-file for each signer");
        check_key_count(&self.key_file, &self.multisig, &self.vault)
    }

    /// The SPHINCS+ holder if there is one, and its key files.
    pub fn read(&self) -> Result<(Option<Holder>, Vec<KeyFile>)> {
        let files = read_key_files(&self.key_file)?;
        let sole = files.first().map(|it| Holder::Key(it.public_key().clone()));
        let holder = read_shared(&self.multisig, &self.vault)?.or(sole);
        Ok((holder, files))
    }
}
