//! The `dao` commands.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::text::parse_out_point;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_wallet::orders::{Claim, Deposit, Order, Request, Which};
use ckb_sphincs_wallet::report::{DaoReport, StakeReport};
use ckb_sphincs_wallet::{Sources, Stake};
use clap::{ArgGroup, Args, Subcommand};
use serde_json::json;

use super::balance::balances;
use crate::context::Context;
use crate::input::cells::CellArgs;
use crate::input::holders::{HolderOrAddress, Spender};
use crate::input::secrets::{self, LockedKey};
use crate::input::sending::{FeeArgs, NowArg, SendArgs};
use crate::sender::Sender;

#[derive(Subcommand)]
pub enum DaoCommand {
    /// Deposit CKB
    Deposit(DaoDeposit),
    /// Show each deposit, what it has earned and when it can be claimed
    List(HolderOrAddress),
    /// Request the withdrawal of deposits near their cycle's end, which stops their earnings
    Request(DaoRequest),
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

#[derive(Args)]
pub struct DaoRequest {
    #[command(flatten)]
    pub step: DaoStep,
    #[command(flatten)]
    pub now: NowArg,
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
    if text.trim().eq_ignore_ascii_case("all") {
        Ok(Which::All)
    } else {
        parse_out_point(text).map(Which::One)
    }
}

pub fn run(context: &Context, command: &DaoCommand) -> Result<()> {
    match command {
        DaoCommand::List(args) => list(context, args),
        DaoCommand::Deposit(args) => {
            let amount = args.amount.0;
            let sender = Sender::new(context, &args.send)?;
            step(context, sender, &args.spender, &args.fee, |from| Deposit {
                from,
                amount,
            })
        }
        DaoCommand::Request(DaoRequest { step: args, now }) => {
            let which = args.which();
            let timing = now.timing();
            let sender = Sender::new(context, &args.send)?;
            step(context, sender, &args.spender, &args.fee, |from| Request {
                from,
                which,
                timing,
            })
        }
        DaoCommand::Claim(args) => {
            let which = args.which();
            let sender = Sender::new(context, &args.send)?;
            step(context, sender, &args.spender, &args.fee, |from| Claim {
                from,
                which,
            })
        }
    }
}

fn step<O: Order>(
    context: &Context,
    sender: Sender,
    spender: &Spender,
    fee: &FeeArgs,
    order: impl FnOnce(Sources) -> O,
) -> Result<()> {
    let (holder, files) = spender.read()?;
    let wallet = sender.wallet(fee.fees())?;
    let payment = sender.begin(
        &wallet,
        &order(wallet.sources(&holder, &spender.choice.choice())?),
    )?;
    let (text, rows) = describe(&payment.plan().waiting);
    let message = format!("no DAO cell is ready for this step\n{text}");
    if payment.is_idle() {
        context.ui.warn_of_notes(&payment.plan().notes);
        return Err(error!(Funds, "{}", message.trim_end()));
    }
    let keys: Vec<_> = files
        .iter()
        .map(|file| LockedKey::new(&context.ui, file))
        .collect();
    let signed = payment.sign_with(&secrets::signers(&keys))?;
    sender.send(signed)?.finish(&text, json!({ "dao": rows }))
}

fn list(context: &Context, args: &HolderOrAddress) -> Result<()> {
    let wallet = context.wallet()?;
    let mut stakes = Vec::new();
    for balance in balances(&wallet, args)? {
        stakes.extend(wallet.funds().stakes(&balance.holdings)?);
    }
    let network = wallet.network();
    let report = DaoReport::new(network, &stakes);
    let text = format!(
        "{}In the Nervos DAO on {network}: {}, and {} earned",
        describe(&stakes).0,
        Ckb(report.total.0),
        Ckb(report.earned.0)
    );
    context.ui.report(&text, &json!(report))
}

pub fn describe(stakes: &[Stake]) -> (String, Vec<StakeReport>) {
    let describe = |stake: &Stake| (format!("{stake}\n"), StakeReport::from(stake));
    stakes.iter().map(describe).unzip()
}
