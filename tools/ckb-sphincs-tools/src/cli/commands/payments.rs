//! `cc-to-sphincsplus`, `cc-to-secp` and `transfer`.

use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::system::secp_lock;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_node::key_files;
use ckb_sphincs_wallet::orders::{CellOwner, Convert, Sweep, Transfer};
use ckb_sphincs_wallet::{Destination, Holder, Sources, Wallet};
use serde_json::json;

use crate::cli::args::{self, NewOwner, ToSecp, ToSphincs};
use crate::cli::context::Context;
use crate::cli::report::left_cells;
use crate::cli::secrets::{self, LockedKey};
use crate::cli::sender::Sender;

pub fn to_sphincs(context: &Context, args: &ToSphincs) -> Result<()> {
    let sender = Sender::new(context, &args.send)?;
    let holder = args.owner.read()?;
    let wallet = sender.wallet(args.fee.fees())?;
    holder.target(wallet.registry(), &args.owner.choice.choice())?;
    let key = secrets::secp_key(&context.ui, &args.secp)?;
    let to = rehearse(context, &wallet, &holder, &args.owner)?;
    let from = wallet.secp_account(key.lock_arg())?;
    let Some(cell) = args.cell.out_point() else {
        let from = Sources::of(vec![from]);
        return sweep(context, sender, &wallet, &Sweep { from, to }, &key);
    };
    let order = Convert {
        cell,
        from: CellOwner::Account(from),
        to,
        type_deps: args.type_deps.cell_dep.clone(),
    };
    sender.pay(&wallet, &order, &key)
}

/// The new owner's address, once its key, or stand-ins for a multisig's, can spend from there.
pub fn rehearse(
    context: &Context,
    wallet: &Wallet,
    holder: &Holder,
    args: &NewOwner,
) -> Result<Destination> {
    let deployment = holder.target(wallet.registry(), &args.choice.choice())?;
    let to = match holder {
        Holder::Multisig(multisig) => wallet.rehearse_shared(&multisig.config, &deployment)?,
        Holder::Key(_) => {
            let file = key_files::read(&args.key_file.clone().unwrap_or_default())?;
            wallet.rehearse(&secrets::unlock(&context.ui, &file)?, &deployment)?
        }
    };
    context.ui.note(
        "Rehearsal passed: the deployed code accepts a right signature and refuses wrong ones.",
    );
    Ok(to)
}

pub fn to_secp(context: &Context, args: &ToSecp) -> Result<()> {
    let sender = Sender::new(context, &args.send)?;
    let file = key_files::read(&args.key.key_file)?;
    let wallet = sender.wallet(args.fee.fees())?;
    let holder = Holder::Key(file.public_key().clone());
    let order = Convert {
        cell: args.cell.out_point().expect("clap requires the cell"),
        from: CellOwner::Holder(holder, args.code.out_point()),
        to: wallet.destination(secp_lock(args.lock_arg), false)?,
        type_deps: args.type_deps.cell_dep.clone(),
    };
    sender.pay(&wallet, &order, &LockedKey::new(&context.ui, &file))
}

pub fn transfer(context: &Context, args: &args::Transfer) -> Result<()> {
    let (sender, payment) = (Sender::new(context, &args.send)?, &args.payment);
    let file = key_files::read(&args.key.key_file)?;
    let wallet = sender.wallet(payment.fee.fees())?;
    let to = wallet.recipient(&payment.to, payment.allow_unknown_lock)?;
    let holder = Holder::Key(file.public_key().clone());
    let from = wallet.sources(&holder, &args.choice.choice())?;
    let key = secrets::unlock(&context.ui, &file)?;
    wallet.rehearse_if_own(&key, &to)?;
    match payment.amount.map(|amount| amount.0) {
        None => sweep(context, sender, &wallet, &Sweep { from, to }, &key),
        Some(amount) => sender.pay(&wallet, &Transfer { from, to, amount }, &key),
    }
}

fn sweep(
    context: &Context,
    sender: Sender,
    wallet: &Wallet,
    order: &Sweep,
    key: &dyn Signer,
) -> Result<()> {
    let payment = sender.begin(wallet, order)?;
    let plan = payment.plan();
    let (left_text, left) = left_cells(&plan.left, "Left ");
    if plan.drafts.is_empty() {
        let address = wallet.network().address(order.from.accounts()[0].lock())?;
        let message = format!("{address} has nothing to move\n{left_text}");
        ensure!(
            !payment.receipts().is_empty(),
            Funds,
            "{}",
            message.trim_end()
        );
    } else if !left.is_empty() {
        // Before the question: what stays under secp256k1 will stay under a published key.
        context.ui.note(&left_cells(&plan.left, "Leaving ").0);
    }
    sender
        .send(payment.sign(key)?)?
        .finish(&left_text, json!({ "left": left }))
}
