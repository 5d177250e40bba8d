//! `tx show`, `tx sign` and `tx combine`, which need no node.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::signer::Identity;
use ckb_sphincs_core::text::key_to_text;
use ckb_sphincs_core::tx_file::{MAX_FILE_LEN, TxFile};
use ckb_sphincs_core::{Result, error, public_key};
use ckb_sphincs_node::{files, key_files};
use ckb_sphincs_wallet::tokens;
use clap::Args;
use serde_json::{Value, json};

use crate::context::Context;
use crate::input::holders::{KeyArg, read_deposit_list, read_multisig, read_vault};
use crate::input::secrets;
use crate::input::sending::FeeCap;
use crate::output::report::transaction;

#[derive(Args)]
pub struct TxSign {
    /// A file from `tx build`
    pub file: PathBuf,
    #[command(flatten)]
    pub key: KeyArg,
    /// Refuse a transaction that spends from anything but this multisig
    #[arg(long, value_name = "FILE")]
    pub multisig: Option<PathBuf>,
    /// Allow inputs from the deposit addresses of this list; may be repeated
    #[arg(long, value_name = "FILE")]
    pub accounts: Vec<PathBuf>,
    /// Allow inputs from this vault
    #[arg(long, value_name = "FILE")]
    pub vault: Option<PathBuf>,
    /// Allow inputs from any vault or deposit address of the signer
    #[arg(long)]
    pub delegated: bool,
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

pub fn show(context: &Context, path: &Path) -> Result<()> {
    let (file, registry) = open(context, path)?;
    report(context, &review(context, &file, &registry)?, &file, None)
}

pub fn sign(context: &Context, args: &TxSign) -> Result<()> {
    let ui = &context.ui;
    ui.ensure_can_ask(args.yes)?;
    args.out.as_deref().map(files::ensure_absent).transpose()?;
    let (mut file, registry) = open(context, &args.file)?;
    if let Some(path) = &args.multisig {
        read_multisig(path)?.check_spends(&file)?;
    }
    if let Some(path) = &args.vault {
        read_vault(path)?.allow_in(&mut file)?;
    }
    file.draft.allow_delegated(|_| args.delegated);
    for path in &args.accounts {
        let list = read_deposit_list(path)?;
        file.draft
            .allow_delegated(|lock| list.account_of(lock).is_some());
    }
    file.draft.check_meant()?;
    let key_file = key_files::read(&args.key.key_file)?;
    (file.draft).slots_of(&Identity::Sphincs(key_file.public_key().clone()))?;
    args.cap.fees().check_cap(file.draft.fee())?;
    let (text, mut fields) = describe(&review(context, &file, &registry)?);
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
        &review(context, &file, &registry)?,
        &file,
        Some(&args.out),
    )
}

pub fn open(context: &Context, path: &Path) -> Result<(TxFile, Registry)> {
    let file = files::load(path, MAX_FILE_LEN, TxFile::parse)?;
    let registry = context.registry(&file.network)?;
    file.check_locks(&registry)?;
    Ok((file, registry))
}

fn review(context: &Context, file: &TxFile, registry: &Registry) -> Result<Review> {
    let mut review = Review::of(&file.draft, registry)?;
    review.date(UNIX_EPOCH.elapsed().unwrap_or_default().as_secs());
    tokens::label_offline(&mut review, &context.store()?)?;
    Ok(review)
}

pub fn describe(review: &Review) -> (String, Value) {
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

pub fn wrote(path: &Path, fields: &mut Value) -> String {
    fields["file"] = files::name(path).into();
    format!("Wrote {}.\n", files::name(path))
}

/// Who has signed, as text, and added to `fields`.
pub fn signers(file: &TxFile, fields: &mut Value) -> String {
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
