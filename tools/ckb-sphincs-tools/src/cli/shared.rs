//! `multisig create`, and the `tx` commands for signing offline or with others.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::accounts::address_report;
use super::args::{LockChoice, MultisigCreate, TxBuild, TxCombine, TxSend, TxSign};
use super::context::Context;
use super::holder::{Holder, choose};
use super::payments::{recipient, unlock_to_sign};
use super::review::{left_cells, review};
use super::sender::Sender;
use crate::chain::TxStatus;
use crate::error::{ensure, error};
use crate::keyfile::KeyFile;
use crate::lock::all_in_one::Config;
use crate::text::key_to_text;
use crate::tx::file::{MAX_FILE_LEN, TxFile};
use crate::tx::{Fees, Owner};
use crate::wallet::multisig::Multisig;
use crate::wallet::registry::Registry;
use crate::wallet::{LockKind, Sweep};
use crate::{Result, files};

pub fn create_multisig(context: &Context, args: MultisigCreate) -> Result<()> {
    files::ensure_absent(&args.out)?;
    let config = Config::new(args.required, args.threshold, args.public_key)?;
    let node = context.node()?;
    let wallet = context.wallet(&node)?;
    let choice = LockChoice {
        deployment: args.deployment,
        lock: None,
    };
    let deployment = choose(&wallet.registry, &choice, "a multisig", |it| {
        it.kind == LockKind::AllInOne
    })?;
    ensure!(
        choice.deployment.is_some() || !deployment.is_upgradable(),
        Input,
        "the only all-in-one lock here is {}: name it with --deployment to use it, or deploy another",
        deployment.origin()
    );
    context
        .ui
        .progress("Rehearsing a spend with the deployed code");
    let multisig = Multisig {
        network: wallet.network().clone(),
        lock: wallet.rehearse_shared(&config, &deployment)?.lock().clone(),
        config,
    };
    multisig.create(&args.out)?;
    let owner = Owner::AllInOne(multisig.config);
    let (text, mut report) = address_report(wallet.network(), &deployment, &owner)?;
    let name = files::name(&args.out);
    report["file"] = name.as_str().into();
    let text = format!(
        "{text}Wrote {name}. Give every signer a copy: spending needs all its keys in their order."
    );
    context.ui.report(&text, &report)
}

pub fn build(context: &Context, args: &TxBuild) -> Result<()> {
    files::ensure_absent(&args.out)?;
    let holder = Holder::from_args(&args.holder)?;
    let node = context.node()?;
    let mut wallet = context.wallet(&node)?;
    wallet.fees = args.payment.fee.fees();
    wallet.patience = Duration::ZERO;
    let to = recipient(context, &wallet, &args.payment)?;
    let accounts = || holder.accounts(&wallet, &args.holder.choice);

    context.ui.progress("Collecting cells");
    let draft = match (args.cell.out_point(), args.payment.amount) {
        (Some(cell), _) => {
            let from = holder.account_of(&wallet, &cell, &args.code)?;
            wallet.convert(&cell, &from, &to, &args.type_deps.cell_dep)?
        }
        (None, Some(amount)) => wallet.transfer(&accounts()?, &to, amount.0)?,
        (None, None) => {
            let Sweep { drafts, left } = wallet.sweep(&accounts()?, &to)?;
            if !left.is_empty() {
                context.ui.note(&left_cells(&left, "Left ").0);
            }
            if let parts @ 2.. = drafts.len() {
                context.ui.warn(&format!(
                    "this is the first of {parts} transactions: build again once it is committed"
                ));
            }
            let first = drafts.into_iter().next();
            first.ok_or_else(|| error!(Funds, "there is nothing to move"))?
        }
    };
    let mut parents = Vec::new();
    wallet.prove(draft.inputs(), |parent| parents.push(parent.data().raw()))?;
    let file = TxFile {
        network: wallet.network().clone(),
        draft,
        parents,
    };
    files::create(&args.out, &file.to_text()?)?;
    report(context, &wallet.registry, &file, Some(&args.out))
}

pub fn show(context: &Context, path: &Path) -> Result<()> {
    let (file, registry) = open(context, path)?;
    report(context, &registry, &file, None)
}

pub fn sign(context: &Context, args: &TxSign) -> Result<()> {
    let ui = &context.ui;
    ui.ensure_can_ask(args.yes)?;
    args.out.as_deref().map(files::ensure_absent).transpose()?;
    let (mut file, registry) = open(context, &args.file)?;
    let key_file = KeyFile::read(&args.key.key_file)?;
    file.draft.slots_of(key_file.public_key())?;
    let fees = Fees {
        max: args.cap.max_fee,
        ..Fees::default()
    };
    fees.check_cap(file.draft.fee())?;
    let (text, mut fields) = review(&registry, &file.draft, None)?;
    ui.note(&(text + &signers(&file, &mut fields)));
    ui.note("The network is only the file's claim: a signature is valid wherever these cells are.");
    ui.confirm("Sign?", args.yes)?;

    file.draft.sign(&unlock_to_sign(context, &key_file)?)?;
    let path = args.out.as_ref().unwrap_or(&args.file);
    match args.out {
        Some(_) => files::create(path, &file.to_text()?)?,
        None => files::replace(path, &file.to_text()?)?,
    }
    let text = signers(&file, &mut fields) + &wrote(path, &mut fields);
    ui.report(&text, &fields)
}

pub fn combine(context: &Context, args: &TxCombine) -> Result<()> {
    files::ensure_absent(&args.out)?;
    let (mut file, registry) = open(context, &args.files[0])?;
    for path in &args.files[1..] {
        files::load(path, MAX_FILE_LEN, |text| file.merge(&TxFile::parse(text)?))?;
    }
    files::create(&args.out, &file.to_text()?)?;
    report(context, &registry, &file, Some(&args.out))
}

pub fn send(context: &Context, args: &TxSend) -> Result<()> {
    let mut sender = Sender::new(context, &args.send)?;
    let (file, _) = open(context, &args.file)?;
    let tx = file.draft.finish()?;
    let node = context.node()?;
    let mut wallet = context.wallet(&node)?;
    wallet.fees.max = args.cap.max_fee;
    wallet.patience = Duration::from_secs(args.send.timeout);
    let (theirs, ours) = (&file.network, wallet.network());
    ensure!(
        theirs == ours,
        Refused,
        "the file is for {theirs}, and the node is on {ours}"
    );

    // The hash is fixed, so sending twice cannot pay twice, and no journal is needed.
    if let TxStatus::Committed(block) = wallet.chain.status(&tx.hash())? {
        sender.found_committed(tx.hash().into(), block);
        return sender.finish("", json!({}));
    }
    for lock in tx.outputs().into_iter().map(|output| output.lock()) {
        // This very transaction shows that the lock of its inputs can be spent.
        if !file
            .draft
            .inputs()
            .iter()
            .any(|cell| cell.output.lock() == lock)
        {
            wallet.destination(lock, args.allow_unknown_lock)?;
        }
    }
    wallet.prove(file.draft.inputs(), |_| ())?;
    sender.send(&wallet, &[file.draft])?;
    sender.finish("", json!({}))
}

/// Reads and checks a file, and refuses one that pays to a lock known to strand funds.
fn open(context: &Context, path: &Path) -> Result<(TxFile, Registry)> {
    let file = files::load(path, MAX_FILE_LEN, TxFile::parse)?;
    let registry = context.registry(&file.network)?;
    let outputs = file.draft.unsigned().outputs().into_iter();
    for (index, output) in outputs.enumerate() {
        let recognised = registry.recognise(&output.lock());
        recognised.map_err(|cause| cause.about(format!("output {index} is refused")))?;
    }
    Ok((file, registry))
}

fn report(
    context: &Context,
    registry: &Registry,
    file: &TxFile,
    written: Option<&Path>,
) -> Result<()> {
    let (mut text, mut fields) = review(registry, &file.draft, None)?;
    text += &signers(file, &mut fields);
    if let Some(path) = written {
        text += &wrote(path, &mut fields);
    }
    context.ui.report(&text, &fields)
}

fn wrote(path: &Path, fields: &mut Value) -> String {
    fields["file"] = files::name(path).into();
    format!("Wrote {}.\n", files::name(path))
}

/// Who has signed, as text, and added to `fields`.
fn signers(file: &TxFile, fields: &mut Value) -> String {
    let (mut text, mut rows) = (String::new(), Vec::new());
    for group in file.draft.groups() {
        text += &format!("Signers ({})\n", group.owner);
        for (key, signature) in group.owner.keys().iter().zip(&group.signatures) {
            let (key, has_signed) = (key_to_text(key), signature.is_some());
            text += &format!(
                "  {:8}{key}\n",
                if has_signed { "signed" } else { "not yet" }
            );
            rows.push(json!({ "public_key": key, "signed": has_signed }));
        }
    }
    let finished = file.draft.finish();
    fields["genesis_hash"] = json!(file.network.0);
    fields["signers"] = rows.into();
    fields["complete"] = finished.is_ok().into();
    match finished {
        Ok(_) => text + "Ready for `tx send`.\n",
        Err(missing) => format!("{text}Not ready: {missing}.\n"),
    }
}
