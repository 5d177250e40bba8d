//! `cc-to-sphincsplus`, `cc-to-secp` and `transfer`.

use serde_json::json;

use super::args::{PaymentArgs, ToSecp, ToSphincs, Transfer};
use super::context::Context;
use super::holder::Holder;
use super::review::left_cells;
use super::secrets;
use super::sender::Sender;
use crate::error::ensure;
use crate::keyfile::KeyFile;
use crate::sphincs::SecretKey;
use crate::text::{out_point_to_text, to_hex};
use crate::tx::{Account, Draft, secp_lock};
use crate::wallet::multisig::Multisig;
use crate::wallet::{Deployment, Destination, Sweep, Wallet};
use crate::{Error, Result};

pub fn to_sphincs(context: &Context, args: &ToSphincs) -> Result<()> {
    let (ui, mut sender) = (&context.ui, Sender::new(context, &args.send)?);
    let key_file = args.key_file.as_deref().map(KeyFile::read).transpose()?;
    let holder = match &key_file {
        Some(file) => Holder::Key(file.public_key().clone()),
        None => Holder::Multisig(Multisig::read(&args.multisig.clone().unwrap_or_default())?),
    };
    let node = context.node()?;
    let mut wallet = context.wallet(&node)?;
    wallet.fees = args.fee.fees();
    let deployment = holder.target(&wallet.registry, &args.choice)?;
    let secp_key = secrets::secp_key(ui, &args.secp)?;
    let key = key_file
        .map(|file| secrets::unlock(ui, &file))
        .transpose()?;

    ui.progress("Rehearsing a spend with the deployed code");
    let to = match (&key, &holder) {
        (_, Holder::Multisig(multisig)) => wallet.rehearse_shared(&multisig.config, &deployment)?,
        (Some(key), _) => wallet.rehearse(key, &deployment)?,
        (None, Holder::Key(_)) => unreachable!("a key comes from a key file"),
    };
    ui.note(
        "Rehearsal passed: the deployed code accepts a right signature and refuses wrong ones.",
    );

    let (cell, from) = (
        args.cell.out_point(),
        wallet.secp_account(secp_key.lock_arg())?,
    );
    let what = cell.as_ref().map_or("all".into(), out_point_to_text);
    sender.settle(&mut wallet, &secp_key.lock_arg(), &payment(&what, &to))?;
    let sign = |draft: &mut Draft| draft.sign_secp(&secp_key);
    match cell {
        None => sweep(context, sender, &wallet, &[from], &to, sign),
        Some(cell) => {
            let plan = || wallet.convert(&cell, &from, &to, &args.type_deps.cell_dep);
            pay_once(context, sender, &wallet, plan, sign)
        }
    }
}

pub fn to_secp(context: &Context, args: &ToSecp) -> Result<()> {
    let mut sender = Sender::new(context, &args.send)?;
    let file = KeyFile::read(&args.key.key_file)?;
    let cell = args.cell.out_point().expect("clap requires the cell");
    let node = context.node()?;
    let mut wallet = context.wallet(&node)?;
    wallet.fees = args.fee.fees();
    let to = wallet.destination(secp_lock(args.lock_arg), false)?;
    let what = payment(&out_point_to_text(&cell), &to);
    sender.settle(&mut wallet, file.public_key().as_bytes(), &what)?;

    let plan = || {
        let from = Holder::Key(file.public_key().clone()).account_of(&wallet, &cell, &args.code)?;
        wallet.convert(&cell, &from, &to, &args.type_deps.cell_dep)
    };
    let sign = |draft: &mut Draft| draft.sign(&unlock_to_sign(context, &file)?);
    pay_once(context, sender, &wallet, plan, sign)
}

pub fn transfer(context: &Context, args: &Transfer) -> Result<()> {
    let mut sender = Sender::new(context, &args.send)?;
    let file = KeyFile::read(&args.key.key_file)?;
    let node = context.node()?;
    let mut wallet = context.wallet(&node)?;
    wallet.fees = args.payment.fee.fees();
    let holder = Holder::Key(file.public_key().clone());
    let to = recipient(context, &wallet, &args.payment)?;
    let from = holder.accounts(&wallet, &args.choice)?;
    let key = secrets::unlock(&context.ui, &file)?;
    // A move to this key's address under another lock can be rehearsed with the key itself.
    let is_own = |deployment: &&Deployment| {
        let mut owners = holder.owners(deployment).into_iter();
        owners.any(|owner| deployment.lock(&owner) == *to.lock())
    };
    if let Some(deployment) = wallet.registry.deployments.iter().find(is_own) {
        context.ui.progress("Rehearsing a spend with this key");
        wallet.rehearse(&key, deployment)?;
    }

    let amount = args.payment.amount.map(|amount| amount.0);
    let source = to_hex(from[0].lock().calc_script_hash().raw_data());
    let what = format!(
        "{} from {source}",
        amount.map_or("all".into(), |it| it.to_string())
    );
    sender.settle(
        &mut wallet,
        file.public_key().as_bytes(),
        &payment(&what, &to),
    )?;
    let sign = |draft: &mut Draft| {
        context.ui.progress("Signing");
        draft.sign(&key)
    };
    match amount {
        None => sweep(context, sender, &wallet, &from, &to, sign),
        Some(amount) => pay_once(
            context,
            sender,
            &wallet,
            || wallet.transfer(&from, &to, amount),
            sign,
        ),
    }
}

pub fn recipient(context: &Context, wallet: &Wallet, args: &PaymentArgs) -> Result<Destination> {
    context.ui.progress("Checking the destination");
    let lock = wallet.network().parse_address(&args.to)?;
    wallet.destination(lock, args.allow_unknown_lock)
}

pub fn unlock_to_sign(context: &Context, file: &KeyFile) -> Result<SecretKey> {
    let key = secrets::unlock(&context.ui, file)?;
    context.ui.progress("Signing");
    Ok(key)
}

/// Names a payment in the journal. The fee is left out, so that a rerun may raise it.
fn payment(what: &str, to: &Destination) -> String {
    format!(
        "{what} to {}",
        to_hex(to.lock().calc_script_hash().raw_data())
    )
}

fn pay_once(
    context: &Context,
    mut sender: Sender,
    wallet: &Wallet,
    plan: impl FnOnce() -> Result<Draft>,
    sign: impl FnOnce(&mut Draft) -> Result<()>,
) -> Result<()> {
    if sender.committed.is_none() {
        context.ui.progress("Collecting cells");
        let mut draft = plan()?;
        sign(&mut draft)?;
        sender.send(wallet, &[draft])?;
    }
    sender.finish("", json!({}))
}

/// Goes on after an earlier run's transaction, which may have been one of several.
fn sweep(
    context: &Context,
    mut sender: Sender,
    wallet: &Wallet,
    from: &[Account],
    to: &Destination,
    sign: impl Fn(&mut Draft) -> Result<()>,
) -> Result<()> {
    let resumed = sender.committed.clone();
    let after_resumed = |error: Error| match &resumed {
        Some(hash) => error.about(format!("an earlier run's {hash:#x} is committed")),
        None => error,
    };
    context.ui.progress("Collecting cells");
    let Sweep { mut drafts, left } = wallet.sweep(from, to).map_err(after_resumed)?;
    let (staying, _) = left_cells(&left, "Leaving ");
    let (left_text, left) = left_cells(&left, "Left ");
    if drafts.is_empty() {
        let address = wallet.network().address(from[0].lock())?;
        let message = format!("{address} has nothing to move\n{left_text}");
        ensure!(sender.committed.is_some(), Funds, "{}", message.trim_end());
    } else {
        // Before the question: what stays under secp256k1 will stay under a published key.
        if !left.is_empty() {
            context.ui.note(&staying);
        }
        let signed = drafts.iter_mut().try_for_each(sign);
        let sent = signed.and_then(|()| sender.send(wallet, &drafts));
        sent.map_err(after_resumed)?;
    }
    sender.finish(&left_text, json!({ "left": left }))
}
