//! The `dao` commands.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::orders::{Claim, Deposit, Order, Request};
use ckb_sphincs_wallet::{Sources, Stake};
use serde_json::{Value, json};

use super::accounts::balances;
use crate::cli::args::{Balance, DaoCommand, FeeArgs, SendArgs, Spender};
use crate::cli::context::Context;
use crate::cli::report::{self, shannons};
use crate::cli::secrets::{self, LockedKey};
use crate::cli::sender::Sender;

pub fn run(context: &Context, command: &DaoCommand) -> Result<()> {
    match command {
        DaoCommand::List(args) => list(context, args),
        DaoCommand::Deposit(args) => {
            let amount = args.amount.0;
            step(context, &args.spender, &args.fee, &args.send, |from| {
                Deposit { from, amount }
            })
        }
        DaoCommand::Request(args) => {
            let which = args.which();
            step(context, &args.spender, &args.fee, &args.send, |from| {
                Request { from, which }
            })
        }
        DaoCommand::Claim(args) => {
            let which = args.which();
            step(context, &args.spender, &args.fee, &args.send, |from| {
                Claim { from, which }
            })
        }
    }
}

fn step<O: Order>(
    context: &Context,
    spender: &Spender,
    fee: &FeeArgs,
    send: &SendArgs,
    order: impl FnOnce(Sources) -> O,
) -> Result<()> {
    let (sender, (holder, files)) = (Sender::new(context, send)?, spender.read()?);
    let wallet = sender.wallet(fee.fees())?;
    let payment = sender.begin(
        &wallet,
        &order(wallet.sources(&holder, &spender.choice.choice())?),
    )?;
    let (text, rows) = describe(&payment.plan().waiting);
    let is_idle = payment.plan().drafts.is_empty() && payment.receipts().is_empty();
    let message = format!("no DAO cell is ready for this step\n{text}");
    ensure!(!is_idle, Funds, "{}", message.trim_end());
    let keys: Vec<_> = files
        .iter()
        .map(|file| LockedKey::new(&context.ui, file))
        .collect();
    let signed = payment.sign_with(&secrets::signers(&keys))?;
    sender.send(signed)?.finish(&text, json!({ "dao": rows }))
}

fn list(context: &Context, args: &Balance) -> Result<()> {
    let (wallet, mut stakes) = (context.wallet()?, Vec::new());
    for balance in balances(&wallet, args)? {
        stakes.extend(wallet.stakes(&balance.holdings)?);
    }
    let held = total(stakes.iter().map(|stake| &stake.cell));
    let earned = stakes
        .iter()
        .map(|it| it.terms.earned)
        .fold(0, u64::saturating_add);
    let (network, (text, rows)) = (wallet.network(), describe(&stakes));
    let text = format!(
        "{text}In the Nervos DAO on {network}: {}, and {} earned",
        Ckb(held),
        Ckb(earned)
    );
    let report = json!({
        "genesis_hash": network.0,
        "dao": rows,
        "total": shannons(held),
        "earned": shannons(earned),
    });
    context.ui.report(&text, &report)
}

pub fn describe(stakes: &[Stake]) -> (String, Vec<Value>) {
    stakes
        .iter()
        .map(|stake| (format!("{stake}\n"), report::stake(stake)))
        .unzip()
}
