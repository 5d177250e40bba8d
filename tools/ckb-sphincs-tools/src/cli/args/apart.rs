//! The commands for signers who are apart.

use std::path::PathBuf;

use ckb_sphincs_core::sphincs::PublicKey;
use ckb_sphincs_core::text::parse_public_key;
use clap::{Args, Subcommand};

use super::{
    CellArgs, CodeCellArgs, DaoFlags, FeeCap, HolderArgs, KeyArg, PaymentArgs, SendArgs,
    parse_hash_start,
};

#[derive(Subcommand)]
pub enum MultisigCommand {
    /// Make an address from public keys, and the file that describes it
    Create(MultisigCreate),
}

#[derive(Subcommand)]
pub enum TxCommand {
    /// Write an unsigned payment to a file; needs no secret key
    Build(Box<TxBuild>),
    /// Check a file and show what it does; needs no node
    Show { file: PathBuf },
    /// Add a signature to a file; needs no node
    Sign(TxSign),
    /// Merge the signatures of several copies; needs no node
    Combine(TxCombine),
    /// Send a signed file and wait for its block
    Send(TxSend),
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
    #[arg(long, value_name = "SET:HEX", required = true, value_parser = parse_public_key)]
    pub public_key: Vec<PublicKey>,
    /// Which deployment, where there are several: the start of its code hash
    #[arg(long, value_name = "HEX", value_parser = parse_hash_start)]
    pub deployment: Option<String>,
    /// The file to write; it must not exist
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
}

#[derive(Args)]
#[command(mut_group("how_much", |group| group.arg("tx_hash")))]
#[command(mut_arg("to", |arg| arg.required(false).required_unless_present("dao_step")))]
#[command(mut_arg("token", |arg| arg.conflicts_with("tx_hash")))]
#[command(mut_arg("sp_tx_hash", |arg| arg.conflicts_with_all(["amount", "all"])))]
pub struct TxBuild {
    #[command(flatten)]
    pub holder: HolderArgs,
    #[command(flatten)]
    pub payment: PaymentArgs,
    #[command(flatten)]
    pub cell: CellArgs,
    #[command(flatten)]
    pub code: CodeCellArgs,
    #[command(flatten)]
    pub dao: DaoFlags,
    /// The file to write; it must not exist
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
}

#[derive(Args)]
pub struct TxSign {
    /// A file from `tx build`
    pub file: PathBuf,
    #[command(flatten)]
    pub key: KeyArg,
    /// Write a new file and leave this one as it is
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Do not ask before signing; required without a terminal
    #[arg(long, short)]
    pub yes: bool,
    #[command(flatten)]
    pub cap: FeeCap,
}

#[derive(Args)]
pub struct TxCombine {
    /// Signed copies of one transaction
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// The file to write; it must not exist
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
}

#[derive(Args)]
pub struct TxSend {
    /// A file with enough signatures
    pub file: PathBuf,
    /// Send to a lock that the tool cannot check
    #[arg(long)]
    pub allow_unknown_lock: bool,
    #[command(flatten)]
    pub cap: FeeCap,
    #[command(flatten)]
    pub send: SendArgs,
}
