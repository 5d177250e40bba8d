//! The commands about keys and signatures.

use std::path::PathBuf;

use ckb_sphincs_core::sphincs::{ParamSet, PublicKey};
use ckb_sphincs_core::text::{parse_hex_array, parse_public_key};
use clap::{ArgGroup, Args};

#[derive(Args)]
pub struct KeyArg {
    /// The SPHINCS+ key file
    #[arg(long, value_name = "FILE")]
    pub key_file: PathBuf,
}

#[derive(Args)]
pub struct ShowPublicKey {
    #[command(flatten)]
    pub key: KeyArg,
    /// Print the form with a checksum, in which a typo is noticed
    #[arg(long, alias = "checksummed")]
    pub checksum: bool,
}

#[derive(Args)]
pub struct NewKeyFile {
    /// The key file to write; it must not exist
    pub file: PathBuf,
    /// Do not encrypt the file
    #[arg(long)]
    pub plaintext: bool,
}

#[derive(Args)]
pub struct GenKey {
    #[command(flatten)]
    pub output: NewKeyFile,
    /// The parameter set; see `sets`
    #[arg(long, value_name = "NAME", default_value_t = ParamSet::DEFAULT)]
    pub set: ParamSet,
}

#[derive(Args)]
pub struct Recover {
    #[command(flatten)]
    pub output: NewKeyFile,
    /// The key's parameter set, which the words do not record [default: the one named beside them]
    #[arg(long, value_name = "NAME")]
    pub set: Option<ParamSet>,
    /// The account's number, for a wallet that made several keys from one phrase [default: 0]
    #[arg(long, value_name = "N")]
    pub account: Option<u32>,
    /// The key to restore, from a backup sheet. It gives the set, and its account is looked for
    #[arg(long, value_name = "KEY", value_parser = parse_public_key)]
    pub public_key: Option<PublicKey>,
    /// Read the phrase from this file and not from a prompt or standard input
    #[arg(long, value_name = "FILE")]
    pub phrase_file: Option<PathBuf>,
    #[command(flatten)]
    pub seed: SeedArgs,
}

#[derive(Args)]
pub struct SeedArgs {
    /// Ask for Quantum Purse's seed passphrase, unless CKB_SPHINCS_SEED_PASSPHRASE holds it
    #[arg(long)]
    pub seed_passphrase: bool,
}

#[derive(Args)]
pub struct Scan {
    /// Read the phrase from this file and not from a prompt or standard input
    #[arg(long, value_name = "FILE")]
    pub phrase_file: Option<PathBuf>,
    #[command(flatten)]
    pub seed: SeedArgs,
    /// Try only this set; may be repeated [default: those that take the phrase, but for the slow
    /// limited-use sets]
    #[arg(long, value_name = "NAME")]
    pub set: Vec<ParamSet>,
    /// Stop after this many unused accounts in a row [default: 20, or 2 for a limited-use set]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub gap: Option<u32>,
}

#[derive(Args)]
pub struct ChangePassphrase {
    #[command(flatten)]
    pub key: KeyArg,
    /// Remove the encryption
    #[arg(long)]
    pub plaintext: bool,
}

#[derive(Args)]
pub struct Signature {
    #[command(flatten)]
    pub key: KeyArg,
    /// 32 bytes of hex
    #[arg(long, value_name = "HEX", value_parser = parse_hex_array::<32>)]
    pub message: [u8; 32],
    /// Use no randomness, so that a message always has the same signature
    #[arg(long)]
    pub deterministic: bool,
}

#[derive(Args)]
#[command(group(ArgGroup::new("signer").required(true).args(["key_file", "public_key"])))]
#[command(group(ArgGroup::new("signed").required(true).args(["signature", "signature_file"])))]
pub struct Verify {
    /// The signer's key file; no passphrase is needed
    #[arg(long, value_name = "FILE")]
    pub key_file: Option<PathBuf>,
    /// The signer's public key
    #[arg(long, value_name = "KEY", value_parser = parse_public_key)]
    pub public_key: Option<PublicKey>,
    /// 32 bytes of hex
    #[arg(long, value_name = "HEX", value_parser = parse_hex_array::<32>)]
    pub message: [u8; 32],
    /// The signature
    #[arg(long, value_name = "HEX")]
    pub signature: Option<String>,
    /// A file with the signature in hex, or with what `signature --json` printed
    #[arg(long, value_name = "FILE")]
    pub signature_file: Option<PathBuf>,
}
