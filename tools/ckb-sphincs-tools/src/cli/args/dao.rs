//! The commands about the Nervos DAO.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::text::parse_out_point;
use ckb_sphincs_wallet::orders::Which;
use clap::{ArgGroup, Args, Subcommand};

use super::{Balance, CellArgs, FeeArgs, SendArgs, Spender};

#[derive(Subcommand)]
pub enum DaoCommand {
    /// Deposit CKB
    Deposit(DaoDeposit),
    /// Show each deposit, what it has earned and when it can be claimed
    List(Balance),
    /// Request the withdrawal of deposits, which stops their earnings
    Request(DaoStep),
    /// Claim requested withdrawals whose cycle is over
    Claim(DaoStep),
}

#[derive(Args)]
pub struct DaoDeposit {
    #[command(flatten)]
    pub spender: Spender,
    /// The amount, with up to 8 decimals
    #[arg(long, value_name = "CKB")]
    pub amount: Ckb,
    #[command(flatten)]
    pub fee: FeeArgs,
    #[command(flatten)]
    pub send: SendArgs,
}

#[derive(Args)]
#[command(group(ArgGroup::new("cells").required(true).args(["tx_hash", "all"])))]
#[command(mut_arg("tx_hash", |arg| arg.visible_alias("cell")))]
pub struct DaoStep {
    #[command(flatten)]
    pub spender: Spender,
    #[command(flatten)]
    cell: CellArgs,
    /// Every cell that is ready for this step
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    pub fee: FeeArgs,
    #[command(flatten)]
    pub send: SendArgs,
}

impl DaoStep {
    pub fn which(&self) -> Which {
        self.cell.out_point().map_or(Which::All, Which::One)
    }
}

/// The same steps, for `tx build`.
#[derive(Args)]
#[group(id = "dao_step", multiple = false, conflicts_with_all = ["to", "token"])]
pub struct DaoFlags {
    /// Deposit this amount in the Nervos DAO
    #[arg(long, value_name = "CKB", group = "how_much")]
    pub dao_deposit: Option<Ckb>,
    /// Request the withdrawal of one deposit, or of all
    #[arg(long, value_name = "HASH:INDEX|all", group = "how_much", value_parser = parse_which)]
    pub dao_request: Option<Which>,
    /// Claim one withdrawal, or all that are due
    #[arg(long, value_name = "HASH:INDEX|all", group = "how_much", value_parser = parse_which)]
    pub dao_claim: Option<Which>,
}

fn parse_which(text: &str) -> Result<Which> {
    match text.trim().eq_ignore_ascii_case("all") {
        true => Ok(Which::All),
        false => parse_out_point(text).map(Which::One),
    }
}
