//! The `tx` commands, for signing offline or with others.

use std::path::{Path, PathBuf};
use std::time::Duration;

use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::signer::Identity;
use ckb_sphincs_core::text::key_to_text;
use ckb_sphincs_core::tx_file::{MAX_FILE_LEN, TxFile};
use ckb_sphincs_core::{Result, error, public_key};
use ckb_sphincs_node::{files, key_files};
use ckb_sphincs_wallet::orders::{CellOwner, Claim, Convert, Deposit, Order, Request};
use ckb_sphincs_wallet::{Holder, OpenFile, Wallet};
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::dao::{self, DaoFlags};
use super::status::{self, TxAbandon, TxStatus};
use crate::context::Context;
use crate::input::cells::{CellArgs, CodeCellArgs};
use crate::input::holders::{HolderArgs, KeyArg, read_multisig};
use crate::input::recipients::{PaymentArgs, Recipients};
use crate::input::secrets;
use crate::input::sending::{FeeCap, IdArg, SendArgs, WaitArgs};
use crate::output::report::{left_cells, transaction};
use crate::sender::Sender;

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

pub fn build(context: &Context, args: &TxBuild) -> Result<()> {
    files::ensure_absent(&args.out)?;
    let holder = args.holder.read()?;
    let mut wallet = context.wallet()?;
    wallet.fees = args.payment.fee.fees();
    wallet.patience = Duration::ZERO;
    let (ui, order) = (&context.ui, order(context, &wallet, holder, args)?);
    let build = wallet.begin_file(&*order, args.name.id.as_ref())?;
    if let (Some(id), Some(hash)) = (&args.name.id, &build.earlier) {
        let (text, mut fields) = status::describe(&wallet.status(hash)?);
        (fields["id"], fields["resumed"]) = (id.as_str().into(), true.into());
        return ui.report(
            &format!("{text}That is {id}, so no file was written."),
            &fields,
        );
    }
    let plan = &build.plan;
    if !plan.left.is_empty() {
        ui.note(&left_cells(&plan.left, "Left ").0);
    }
    ui.warn_of_notes(&plan.notes);
    if let parts @ 2.. = plan.drafts.len() {
        ui.warn(&format!(
            "this is the first of {parts} transactions: build again once it is committed"
        ));
    }
    if plan.drafts.is_empty() {
        let waiting = dao::describe(&plan.waiting).0;
        let message = format!("there is nothing to move\n{waiting}");
        return Err(error!(Funds, "{}", message.trim_end()));
    }
    for (name, files) in [("conflicts", &plan.conflicts), ("repeats", &plan.repeats)] {
        let row = |it: &OpenFile| json!({ "file": it.file, "tx_hash": it.tx_hash });
        ui.add_to_report(name, files.iter().map(row).collect());
    }
    let mut described = (String::new(), Value::Null);
    let unnoted = build.finish(&files::name(&args.out), |file| {
        described = describe(&wallet.codes().review_of(&file.draft)?);
        described.0 += &signers(file, &mut described.1);
        files::create(&args.out, &file.to_text()?)
    })?;
    unnoted.iter().for_each(|warning| ui.warn(warning));
    let (text, mut fields) = described;
    ui.report_written(&(text + &wrote(&args.out, &mut fields)), &fields);
    Ok(())
}

fn order(
    context: &Context,
    wallet: &Wallet,
    holder: Holder,
    args: &TxBuild,
) -> Result<Box<dyn Order>> {
    let (payment, steps) = (&args.payment, &args.dao);
    let sources = || wallet.sources(&holder, &args.holder.choice.choice());
    if payment.to.is_empty() && payment.csv.is_none() {
        let from = sources()?;
        return Ok(match (steps.dao_request.clone(), steps.dao_claim.clone()) {
            (Some(which), _) => Box::new(Request { from, which }),
            (_, Some(which)) => Box::new(Claim { from, which }),
            _ => {
                let amount = steps
                    .dao_deposit
                    .expect("clap requires a payee or a step")
                    .0;
                Box::new(Deposit { from, amount })
            }
        });
    }
    let Some(cell) = args.cell.out_point() else {
        return Recipients::read(&context.ui, wallet, payment)?.order(sources()?, payment);
    };
    let to = wallet.recipient(&payment.to[0], payment.allow_unknown_lock)?;
    Ok(Box::new(Convert {
        cell,
        from: CellOwner::Holder(holder, args.code.out_point()),
        to,
        type_deps: payment.type_deps.cell_dep.clone(),
    }))
}

pub fn show(context: &Context, path: &Path) -> Result<()> {
    let (file, registry) = open(context, path)?;
    report(context, &Review::of(&file.draft, &registry)?, &file, None)
}

pub fn sign(context: &Context, args: &TxSign) -> Result<()> {
    let ui = &context.ui;
    ui.ensure_can_ask(args.yes)?;
    args.out.as_deref().map(files::ensure_absent).transpose()?;
    let (mut file, registry) = open(context, &args.file)?;
    if let Some(path) = &args.multisig {
        read_multisig(path)?.check_spends(&file)?;
    }
    let key_file = key_files::read(&args.key.key_file)?;
    (file.draft).slots_of(&Identity::Sphincs(key_file.public_key().clone()))?;
    args.cap.fees().check_cap(file.draft.fee())?;
    let (text, mut fields) = describe(&Review::of(&file.draft, &registry)?);
    ui.note(&(text + &signers(&file, &mut fields)));
    ui.note("The network is only the file's claim: a signature is valid wherever these cells are.");
    ui.confirm("Sign?", args.yes)?;

    let key = secrets::unlock(ui, &key_file)?;
    ui.progress("Signing");
    file.draft.sign(&key)?;
    let path = args.out.as_ref().unwrap_or(&args.file);
    match args.out {
        Some(_) => files::create(path, &file.to_text()?)?,
        None => file = add_in_place(context, path, &file)?,
    }
    let text = signers(&file, &mut fields) + &wrote(path, &mut fields);
    ui.report_written(&text, &fields);
    Ok(())
}

/// Adds the signatures to the file as it is now: another may have signed since it was read.
fn add_in_place(context: &Context, path: &Path, signed: &TxFile) -> Result<TxFile> {
    let update = files::Update::begin(path)?;
    let mut current = files::load(path, MAX_FILE_LEN, TxFile::parse)?;
    current.merge(signed).map_err(|_| {
        let name = files::name(path);
        error!(
            Refused,
            "{name} now holds another transaction than the one shown: it was not signed"
        )
    })?;
    if let Some(doubt) = update.replace(&current.to_text()?)?.doubt {
        context.ui.warn(&doubt.to_string());
    }
    Ok(current)
}

pub fn combine(context: &Context, args: &TxCombine) -> Result<()> {
    files::ensure_absent(&args.out)?;
    let (mut file, registry) = open(context, &args.files[0])?;
    for path in &args.files[1..] {
        files::load(path, MAX_FILE_LEN, |text| file.merge(&TxFile::parse(text)?))?;
    }
    report(
        context,
        &Review::of(&file.draft, &registry)?,
        &file,
        Some(&args.out),
    )
}

pub fn send(context: &Context, args: &TxSend) -> Result<()> {
    let sender = Sender::new(context, &args.send)?;
    let (file, _) = open(context, &args.file)?;
    file.draft.finish()?;
    let wallet = sender.wallet(args.cap.fees())?;
    let id = args.name.id.as_ref();
    let payment = match id.filter(|_| !args.send.dry_run) {
        Some(id) => wallet.import_under(id, file, args.allow_unknown_lock)?,
        None => wallet.import(file, args.allow_unknown_lock)?,
    };
    let sender = sender.tracking(id, &args.wait);
    sender.send(payment)?.finish("", json!({}))
}

fn open(context: &Context, path: &Path) -> Result<(TxFile, Registry)> {
    let file = files::load(path, MAX_FILE_LEN, TxFile::parse)?;
    let registry = context.registry(&file.network)?;
    file.check_locks(&registry)?;
    Ok((file, registry))
}

fn describe(review: &Review) -> (String, Value) {
    (review.to_string(), transaction(review))
}

/// Describes a transaction file, after writing it if `new_file` is given.
fn report(
    context: &Context,
    review: &Review,
    file: &TxFile,
    new_file: Option<&Path>,
) -> Result<()> {
    let (mut text, mut fields) = describe(review);
    text += &signers(file, &mut fields);
    let Some(path) = new_file else {
        return context.ui.report(&text, &fields);
    };
    files::create(path, &file.to_text()?)?;
    text += &wrote(path, &mut fields);
    context.ui.report_written(&text, &fields);
    Ok(())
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
            let (written, has_signed) = (public_key::encode(key), signature.is_some());
            let state = if has_signed { "signed" } else { "not yet" };
            text += &format!("  {state:8}{written}\n");
            rows.push(json!({
                "public_key": key_to_text(key),
                "checksummed_key": written,
                "signed": has_signed,
            }));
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
