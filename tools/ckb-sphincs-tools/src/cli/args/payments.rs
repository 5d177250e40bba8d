//! The commands that move funds.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::text::parse_hex_array;
use clap::{ArgGroup, Args};

use super::{
    CellArgs, CodeCellArgs, FeeArgs, KeyArg, LockChoice, NewOwner, SecpArgs, SendArgs, TypeDeps,
};

#[derive(Args)]
#[command(group(ArgGroup::new("cells").required(true).args(["tx_hash", "all"])))]
pub struct ToSphincs {
    #[command(flatten)]
    pub cell: CellArgs,
    /// Move all plain CKB of the secp256k1 key, and list the cells that stay
    #[arg(long, conflicts_with = "cell_dep")]
    pub all: bool,
    #[command(flatten)]
    pub owner: NewOwner,
    #[command(flatten)]
    pub secp: SecpArgs,
    #[command(flatten)]
    pub type_deps: TypeDeps,
    #[command(flatten)]
    pub fee: FeeArgs,
    #[command(flatten)]
    pub send: SendArgs,
}

#[derive(Args)]
#[command(mut_arg("tx_hash", |arg| arg.required(true)))]
pub struct ToSecp {
    #[command(flatten)]
    pub cell: CellArgs,
    #[command(flatten)]
    pub key: KeyArg,
    /// The args of the secp256k1 lock that will own the cell
    #[arg(long, value_name = "HEX", value_parser = parse_hex_array::<20>)]
    pub lock_arg: [u8; 20],
    #[command(flatten)]
    pub code: CodeCellArgs,
    #[command(flatten)]
    pub type_deps: TypeDeps,
    #[command(flatten)]
    pub fee: FeeArgs,
    #[command(flatten)]
    pub send: SendArgs,
}

#[derive(Args)]
#[command(group(ArgGroup::new("how_much").required(true).args(["amount", "all"])))]
pub struct PaymentArgs {
    /// The recipient
    #[arg(long, value_name = "ADDRESS")]
    pub to: String,
    /// The amount, with up to 8 decimals
    #[arg(long, value_name = "CKB")]
    pub amount: Option<Ckb>,
    /// Send all plain CKB, less the fee
    #[arg(long)]
    pub all: bool,
    /// Send to a lock that the tool cannot check
    #[arg(long)]
    pub allow_unknown_lock: bool,
    #[command(flatten)]
    pub fee: FeeArgs,
}

#[derive(Args)]
pub struct Transfer {
    #[command(flatten)]
    pub key: KeyArg,
    #[command(flatten)]
    pub choice: LockChoice,
    #[command(flatten)]
    pub payment: PaymentArgs,
    #[command(flatten)]
    pub send: SendArgs,
}
