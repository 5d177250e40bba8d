//! The commands that make, check and restore a k-of-n address.

use std::path::PathBuf;

use ckb_sphincs_core::public_key::TypedKey;
use clap::{ArgGroup, Args, Subcommand};

use super::parse_hash_start;

#[derive(Subcommand)]
pub enum MultisigCommand {
    /// Make an address from public keys, and the file that describes it
    Create(MultisigCreate),
    /// Check a file, and show its address and keys; needs no node
    Show(MultisigShow),
    /// Rebuild a lost file from a transaction file, or from an address that has spent
    Import(MultisigImport),
}

#[derive(Args)]
pub struct MultisigCreate {
    /// How many keys must sign
    #[arg(long, value_name = "M")]
    pub threshold: usize,
    /// How many of the first keys must be among them
    #[arg(long, value_name = "R", default_value_t = 0)]
    pub required: usize,
    /// A public key; repeat it for each, in the order that is to be part of the address
    #[arg(long, value_name = "KEY", required = true)]
    pub public_key: Vec<TypedKey>,
    /// Which deployment, where there are several: the start of its code hash
    #[arg(long, value_name = "HEX", value_parser = parse_hash_start)]
    pub deployment: Option<String>,
    /// The file to write; it must not exist
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
}

#[derive(Args)]
#[command(group(ArgGroup::new("shown").required(true).args(["file", "multisig"])))]
pub struct MultisigShow {
    /// A file from `multisig create`
    pub file: Option<PathBuf>,
    /// The same, as other commands name it
    #[arg(long, value_name = "FILE")]
    pub multisig: Option<PathBuf>,
    /// Fail unless this key is one of its keys; no passphrase is needed
    #[arg(long, value_name = "FILE")]
    pub key_file: Option<PathBuf>,
}

#[derive(Args)]
#[command(group(ArgGroup::new("source").required(true).args(["file", "tx_file", "address"])))]
pub struct MultisigImport {
    /// A file from `tx build`, signed or not; needs no node
    pub file: Option<PathBuf>,
    /// The same, by name
    #[arg(long, value_name = "FILE")]
    pub tx_file: Option<PathBuf>,
    /// The multisig's address, which must have spent
    #[arg(long)]
    pub address: Option<String>,
    /// The file to write; it must not exist
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
}
