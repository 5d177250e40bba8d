//! `cc-to-sphincsplus`, `cc-to-secp` and `transfer`.

use std::path::PathBuf;

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::text::parse_hex_array;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_node::key_files;
use ckb_sphincs_wallet::orders::{CellOwner, Convert, Order, Sweep, Transfer, Trial};
use ckb_sphincs_wallet::{Holder, Wallet};
use ckb_types::packed::Script;
use clap::{ArgGroup, Args};
use serde_json::json;

use super::migrate::both_ends;
use crate::context::Context;
use crate::input::cells::{CellArgs, CodeCellArgs, TypeDeps};
use crate::input::holders::{KeyArg, NewOwner, Spender, read_vault};
use crate::input::recipients::PaymentArgs;
use crate::input::secp_wallet::SecpArgs;
use crate::input::secrets::{self, LockedKey};
use crate::input::sending::{FeeArgs, IdArg, SendArgs, WaitArgs};
use crate::output::report::left_cells;
use crate::sender::Sender;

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
#[command(group(ArgGroup::new("receiver").required(true).args(["lock_arg", "to"])))]
pub struct ToSecp {
    #[command(flatten)]
    pub cell: CellArgs,
    #[command(flatten)]
    pub key: KeyArg,
    /// The vault that the cell is in
    #[arg(long, value_name = "FILE")]
    pub vault: Option<PathBuf>,
    /// The args of the secp256k1 lock that will own the cell, if that lock has been used
    #[arg(long, value_name = "HEX", value_parser = parse_hex_array::<20>)]
    pub lock_arg: Option<[u8; 20]>,
    /// The address that will own the cell
    #[arg(long, value_name = "ADDRESS")]
    pub to: Option<String>,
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
pub struct TransferArgs {
    #[command(flatten)]
    pub spender: Spender,
    #[command(flatten)]
    pub payment: PaymentArgs,
    #[command(flatten)]
    pub name: IdArg,
    #[command(flatten)]
    pub send: SendArgs,
    #[command(flatten)]
    pub wait: WaitArgs,
}

pub fn to_sphincs(context: &Context, args: &ToSphincs) -> Result<()> {
    let sender = Sender::new(context, &args.send)?;
    let holder = args.owner.read()?;
    let wallet = sender.wallet(args.fee.fees())?;
    let (root, to) = both_ends(&context.ui, &wallet, &args.secp, &holder, &args.owner)?;
    let keys = match args.cell.out_point() {
        Some(cell) => wallet.funds().discover_for(&cell, &root, args.secp.gap)?,
        None => wallet.funds().discover(&root, args.secp.gap)?,
    };
    let from = wallet.secp_sources(&keys.lock_args())?;
    if let Some(Ckb(amount)) = args.amount {
        let trial = Trial {
            transfer: Transfer { from, to, amount },
            unused: keys.unused_change(&root),
        };
        return sender.pay(&wallet, &trial, &keys.signers());
    }
    let Some(cell) = args.cell.out_point() else {
        let source = from.accounts()[0].lock().clone();
        let order = Sweep { from, to };
        return pay(context, sender, &wallet, &order, &source, &keys.signers());
    };
    let order = Convert {
        cell,
        from: CellOwner::Sources(from),
        to,
        type_deps: args.type_deps.cell_dep.clone(),
    };
    sender.pay(&wallet, &order, &keys.signers())
}

pub fn to_secp(context: &Context, args: &ToSecp) -> Result<()> {
    let sender = Sender::new(context, &args.send)?;
    let file = key_files::read(&args.key.key_file)?;
    let wallet = sender.wallet(args.fee.fees())?;
    let holder = match &args.vault {
        Some(path) => read_vault(path)?.into(),
        None => Holder::Key(file.public_key().clone()),
    };
    let to = match args.lock_arg {
        Some(lock_arg) => wallet.funds().secp_destination(lock_arg)?,
        None => wallet.recipient(args.to.as_ref().expect("clap requires one"), false)?,
    };
    let order = Convert {
        cell: args.cell.out_point().expect("clap requires the cell"),
        from: CellOwner::Holder(holder, args.code.out_point()),
        to,
        type_deps: args.type_deps.cell_dep.clone(),
    };
    sender.pay(&wallet, &order, &[&LockedKey::new(&context.ui, &file)])
}

pub fn transfer(context: &Context, args: &TransferArgs) -> Result<()> {
    let payment = &args.payment;
    let sender = Sender::new(context, &args.send)?;
    let sender = sender.tracking(args.name.id.as_ref(), &args.wait);
    let (holder, files) = args.spender.read()?;
    let wallet = sender.wallet(payment.fee.fees())?;
    let from = wallet.sources(&holder, &args.spender.choice.choice())?;
    let source = from.accounts()[0].lock().clone();
    let order = payment.order(&context.ui, &wallet, from)?;
    let keys = files.iter().map(|file| secrets::unlock(&context.ui, file));
    let keys = keys.collect::<Result<Vec<_>>>()?;
    let signers = secrets::signers(&keys);
    pay(context, sender, &wallet, &*order, &source, &signers)
}

/// An order that takes all also reports what it leaves at `source` and the payer's other addresses.
fn pay(
    context: &Context,
    sender: Sender,
    wallet: &Wallet,
    order: &dyn Order,
    source: &Script,
    keys: &[&dyn Signer],
) -> Result<()> {
    if !order.takes_all() {
        return sender.pay(wallet, order, keys);
    }
    let payment = sender.begin(wallet, order)?;
    let plan = payment.plan();
    let (left_text, left) = left_cells(&plan.left, "Left ");
    if plan.drafts.is_empty() {
        let address = wallet.network().address(source)?;
        let message = format!("{address} has nothing to move\n{left_text}");
        ensure!(payment.earlier().is_some(), Funds, "{}", message.trim_end());
    } else if !left.is_empty() {
        // Before the question: what stays under secp256k1 will stay under a published key.
        context.ui.note(&left_cells(&plan.left, "Leaving ").0);
    }
    sender
        .send(payment.sign_with(keys)?)?
        .finish(&left_text, json!({ "left": left }))
}
