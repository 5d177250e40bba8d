//! The commands that move funds.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::asset::token::Token;
use ckb_sphincs_core::text::parse_hex_array;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::orders::{self, Order, Sweep, TokenTransfer};
use ckb_sphincs_wallet::{Destination, Sources};
use clap::{ArgGroup, Args};

use super::{
    CellArgs, CodeCellArgs, FeeArgs, KeyArg, NewOwner, SecpArgs, SendArgs, Spender, TypeDeps,
};

#[derive(Args)]
#[command(group(ArgGroup::new("cells").required(true).args(["tx_hash", "all", "amount"])))]
pub struct ToSphincs {
    #[command(flatten)]
    pub cell: CellArgs,
    /// Move all plain CKB of the secp256k1 wallet, and list the cells that stay
    #[arg(long, conflicts_with = "cell_dep")]
    pub all: bool,
    /// Move only this much plain CKB, as a trial
    #[arg(long, value_name = "CKB", conflicts_with = "cell_dep")]
    pub amount: Option<Ckb>,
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
    #[arg(long, value_name = "ADDRESS", required = true)]
    pub to: Option<String>,
    /// The amount: CKB with up to 8 decimals, or with --token, a number of its base units
    #[arg(long, value_name = "CKB", value_parser = Amount::parse)]
    amount: Option<Amount>,
    /// Send all plain CKB less the fee, or with --token, all of that token
    #[arg(long)]
    all: bool,
    /// Send this sUDT or xUDT, named by the hash of its type script as `balance` shows it
    #[arg(long, value_name = "TYPE_HASH", value_parser = parse_hex_array::<32>)]
    token: Option<[u8; 32]>,
    #[command(flatten)]
    pub type_deps: TypeDeps,
    /// Send to a lock that the tool cannot check
    #[arg(long)]
    pub allow_unknown_lock: bool,
    #[command(flatten)]
    pub fee: FeeArgs,
}

impl PaymentArgs {
    /// The rules that depend on `--token`.
    pub(super) fn check(&self) -> Result<()> {
        let read = self.amount.clone().map(|amount| match self.token {
            Some(_) => amount.units.map(drop),
            None => amount.ckb.map(drop),
        });
        read.transpose().map_err(|cause| cause.about("--amount"))?;
        let is_plain = self.token.is_none() && (self.amount.is_some() || self.all);
        let is_unused = is_plain && !self.type_deps.cell_dep.is_empty();
        ensure!(
            !is_unused,
            Input,
            "--cell-dep cannot be used with plain CKB"
        );
        Ok(())
    }

    pub fn order(&self, from: Sources, to: Destination) -> Result<Box<dyn Order>> {
        Ok(match (self.token, self.amount.clone()) {
            (None, None) => Box::new(Sweep { from, to }),
            (None, Some(amount)) => {
                let amount = amount.ckb?.0;
                Box::new(orders::Transfer { from, to, amount })
            }
            (Some(token), amount) => Box::new(TokenTransfer {
                from,
                to,
                token: token.into(),
                amount: amount.map(|amount| amount.units).transpose()?,
                type_deps: self.type_deps.cell_dep.clone(),
            }),
        })
    }
}

/// Which reading counts depends on `--token`.
#[derive(Clone)]
struct Amount {
    ckb: Result<Ckb>,
    units: Result<u128>,
}

impl Amount {
    fn parse(text: &str) -> Result<Self> {
        match (text.parse(), Token::parse_amount(text)) {
            (Err(error), Err(_)) => Err(error),
            (ckb, units) => Ok(Self { ckb, units }),
        }
    }
}

#[derive(Args)]
pub struct Transfer {
    #[command(flatten)]
    pub spender: Spender,
    #[command(flatten)]
    pub payment: PaymentArgs,
    #[command(flatten)]
    pub send: SendArgs,
}
