//! The commands for signers who are apart.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::{
    CellArgs, CodeCellArgs, DaoFlags, FeeCap, HolderArgs, IdArg, KeyArg, PaymentArgs, SendArgs,
    TxAbandon, TxStatus, WaitArgs,
};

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
    /// Show where a payment or a transaction is, and how deep
    Status(TxStatus),
    /// Let `tx build` use the cells of a file that will not be sent
    Abandon(TxAbandon),
}

#[derive(Args)]
#[command(mut_group("how_much", |group| group.arg("tx_hash")))]
#[command(mut_arg("to", |arg| arg.required_unless_present("dao_step")))]
#[command(mut_arg("input", |arg| arg.conflicts_with_all(["tx_hash", "dao_step"])))]
#[command(mut_arg("id", |arg| arg.conflicts_with_all(["tx_hash", "dao_step"])))]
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
    #[command(flatten)]
    pub name: IdArg,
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
    /// Refuse a transaction that spends from anything but this multisig
    #[arg(long, value_name = "FILE")]
    pub multisig: Option<PathBuf>,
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
    pub name: IdArg,
    #[command(flatten)]
    pub send: SendArgs,
    #[command(flatten)]
    pub wait: WaitArgs,
}
