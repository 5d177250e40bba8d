//! The secp256k1 wallet that funds come from.

use std::path::PathBuf;

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_wallet::secp::{DEFAULT_GAP, MAX_GAP};
use clap::builder::RangedU64ValueParser;
use clap::{ArgGroup, Args};

use super::{FeeArgs, NewOwner, SendArgs, TypeDeps};

#[derive(Args)]
#[command(group(ArgGroup::new("secp").args(["prikey", "prikey_file", "keystore", "secp_phrase_file"])))]
pub struct SecpArgs {
    /// The keystore file of Neuron or ckb-cli [default: a prompt for a phrase or a key]
    #[arg(long, value_name = "FILE")]
    pub keystore: Option<PathBuf>,
    /// A file with the wallet's phrase of 12 to 24 words
    #[arg(long, value_name = "FILE")]
    pub secp_phrase_file: Option<PathBuf>,
    /// Ask for that phrase's BIP-39 passphrase, unless CKB_SPHINCS_SECP_PASSPHRASE holds it
    #[arg(long, conflicts_with_all = ["prikey", "prikey_file", "keystore"])]
    pub secp_passphrase: bool,
    /// A file with the secp256k1 key, as `ckb-cli account export` writes it
    #[arg(long, value_name = "FILE", alias = "privkey-path")]
    pub prikey_file: Option<PathBuf>,
    /// The secp256k1 key in hex; it stays in the shell's history
    #[arg(long, value_name = "HEX")]
    pub prikey: Option<String>,
    /// Stop looking for the wallet's addresses after this many unused ones in a row
    #[arg(long, value_name = "N", default_value_t = DEFAULT_GAP)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_GAP as u64))]
    pub gap: usize,
}

impl SecpArgs {
    /// Whether the wallet can be had without a prompt for its phrase or key.
    pub fn is_given(&self) -> bool {
        let files = [&self.keystore, &self.secp_phrase_file, &self.prikey_file];
        files.iter().any(|it| it.is_some()) || self.prikey.is_some()
    }
}

#[derive(Args)]
pub struct Migrate {
    #[command(flatten)]
    pub owner: NewOwner,
    #[command(flatten)]
    pub secp: SecpArgs,
    /// Move only this much plain CKB, as a trial
    #[arg(long, value_name = "CKB", conflicts_with_all = ["dao", "cell_dep"])]
    pub amount: Option<Ckb>,
    /// Request the withdrawal of Nervos DAO deposits, and claim those that are due
    #[arg(long)]
    pub dao: bool,
    #[command(flatten)]
    pub code: TypeDeps,
    #[command(flatten)]
    pub fee: FeeArgs,
    #[command(flatten)]
    pub send: SendArgs,
}
