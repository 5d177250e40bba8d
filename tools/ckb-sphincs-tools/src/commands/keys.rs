//! Commands about keys and signatures. None needs a node.

use std::path::{Path, PathBuf};

use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::phrase::{MAX_ACCOUNTS, Phrase};
use ckb_sphincs_core::sphincs::{ParamSet, PublicKey, SecretKey};
use ckb_sphincs_core::text::{
    key_to_text, parse_hex_array, parse_public_key, parse_signature, to_hex,
};
use ckb_sphincs_core::{Error, Result, ensure, error, public_key};
use ckb_sphincs_node::files::{self, NewFile};
use ckb_sphincs_node::key_files;
use clap::{ArgGroup, Args};
use serde_json::{Value, json};

use crate::context::Context;
use crate::input::code::default_set;
use crate::input::holders::KeyArg;
use crate::input::phrases::{self, PhraseArgs};
use crate::input::secrets::{self, NEW_PASSPHRASE, PASSPHRASE};
use crate::output::stdout;
use crate::output::ui::Ui;

#[derive(Args)]
pub struct NewKeyFile {
    /// The key file to write; it must not exist
    pub file: PathBuf,
    /// Do not encrypt the file
    #[arg(long)]
    pub plaintext: bool,
}

#[derive(Args)]
pub struct GenKey {
    #[command(flatten)]
    pub output: NewKeyFile,
    /// The parameter set; see `sets` [default: slh-dsa-sha2-128s in a terminal, and
    /// sphincs-shake-128f-simple in a script]
    #[arg(long, value_name = "NAME")]
    pub set: Option<ParamSet>,
}

#[derive(Args)]
pub struct Recover {
    #[command(flatten)]
    pub output: NewKeyFile,
    /// The key's parameter set, which the words do not record [default: the one named beside them]
    #[arg(long, value_name = "NAME")]
    pub set: Option<ParamSet>,
    /// The account's number, for a wallet that made several keys from one phrase [default: 0]
    #[arg(long, value_name = "N")]
    pub account: Option<u32>,
    /// The key to restore, from a backup sheet. It gives the set, and its account is looked for
    #[arg(long, value_name = "KEY", value_parser = parse_public_key)]
    pub public_key: Option<PublicKey>,
    #[command(flatten)]
    pub phrase: PhraseArgs,
}

#[derive(Args)]
pub struct ChangePassphrase {
    #[command(flatten)]
    pub key: KeyArg,
    /// Remove the encryption
    #[arg(long)]
    pub plaintext: bool,
}

#[derive(Args)]
pub struct Signature {
    #[command(flatten)]
    pub key: KeyArg,
    /// 32 bytes of hex
    #[arg(long, value_name = "HEX", value_parser = parse_hex_array::<32>)]
    pub message: [u8; 32],
    /// Use no randomness, so that a message always has the same signature
    #[arg(long)]
    pub deterministic: bool,
}

#[derive(Args)]
#[command(group(ArgGroup::new("signer").required(true).args(["key_file", "public_key"])))]
#[command(group(ArgGroup::new("signed").required(true).args(["signature", "signature_file"])))]
pub struct Verify {
    /// The signer's key file; no passphrase is needed
    #[arg(long, value_name = "FILE")]
    pub key_file: Option<PathBuf>,
    /// The signer's public key
    #[arg(long, value_name = "KEY", value_parser = parse_public_key)]
    pub public_key: Option<PublicKey>,
    /// 32 bytes of hex
    #[arg(long, value_name = "HEX", value_parser = parse_hex_array::<32>)]
    pub message: [u8; 32],
    /// The signature
    #[arg(long, value_name = "HEX")]
    pub signature: Option<String>,
    /// A file with the signature in hex, or with what `signature --json` printed
    #[arg(long, value_name = "FILE")]
    pub signature_file: Option<PathBuf>,
}

/// The key file gets its name last, so that no key exists whose phrase was not shown.
pub fn generate(context: &Context, args: &GenKey) -> Result<()> {
    let ui = &context.ui;
    let set = args.set.unwrap_or_else(|| default_set(ui));
    let path = &args.output.file;
    let no_key = |why: &str, cause: Error| cause.about(format!("no key was made, as {why}"));
    let not_shown = |cause| no_key("the recovery phrase was not shown", cause);
    files::ensure_absent(path)?;
    if stdout::was_closed() {
        return Err(not_shown(error!(File, "standard output is closed")));
    }
    ui.note_choice_of(Some(set));
    let phrase = Phrase::generate(set)?;
    let derive = || Ok((phrase.derive_watched(set, 0, &ui.watcher())?, 0));
    let file = new_file(ui, &phrase, derive, &args.output)?;
    let content = file.to_text();
    let words = phrase.words();
    let unnamed = NewFile::prepare(path, &content)?;
    let (text, mut report) = written(path, &file);
    let sheet = phrases::sheet(set, &words);

    let is_watched = ui.is_watched();
    if is_watched {
        ui.print(sheet.trim_end()).map_err(not_shown)?;
        phrases::ask_back(ui, &words).map_err(|it| no_key("the phrase was not confirmed", it))?;
    } else {
        report["phrase"] = words.as_str().into();
        ui.report(&format!("{text}\n{sheet}"), &report)
            .map_err(not_shown)?;
    }
    unnamed.publish().map_err(|cause| {
        cause.about("the key file was NOT written after all (`recover` makes it from the phrase)")
    })?;
    note_set(context, set);
    if is_watched {
        ui.report_written(&text, &report);
    } else if stdout::is_discarded() {
        ui.warn("the recovery phrase went to /dev/null, so the file is the key's only copy");
    }
    Ok(())
}

/// Lets a `deploy` that names no set know which lock the key needs.
fn note_set(context: &Context, set: ParamSet) {
    let noted = context.store().and_then(|home| home.note_key_set(set));
    // With no note, a script's `deploy` takes the default set.
    if let Err(cause) = noted
        && set != ParamSet::DEFAULT
    {
        let advice = format!("To deploy this key's lock, pass --set {set}");
        context.ui.warn(&format!("{cause}. {advice}"));
    }
}

pub fn recover(context: &Context, args: &Recover) -> Result<()> {
    let ui = &context.ui;
    let path = &args.output.file;
    files::ensure_absent(path)?;
    let keys_set = args.public_key.as_ref().map(PublicKey::set);
    let agree = keys_set
        .zip(args.set)
        .is_none_or(|(one, other)| one == other);
    ensure!(agree, Input, "--set and --public-key name different sets");
    let (phrase, set) = args.phrase.read_with_set(ui, args.set.or(keys_set))?;
    ui.note_choice_of(Some(set));
    let derive = || match (&args.public_key, args.account) {
        (Some(key), Some(account)) => phrase.find(key, [account], &ui.watcher()),
        (Some(key), None) => phrase.find(key, 0..MAX_ACCOUNTS, &ui.watcher()),
        (None, account) => {
            let account = account.unwrap_or(0);
            Ok((phrase.derive_watched(set, account, &ui.watcher())?, account))
        }
    };
    let file = new_file(ui, &phrase, derive, &args.output)?;
    key_files::create(path, &file)?;
    note_set(context, set);
    let (text, report) = written(path, &file);
    ui.report_written(&text, &report);
    Ok(())
}

/// The passphrase is asked for first, so that a slip there does not waste a slow key.
fn new_file(
    ui: &Ui,
    phrase: &Phrase,
    derive: impl FnOnce() -> Result<(SecretKey, u32)>,
    output: &NewKeyFile,
) -> Result<KeyFile> {
    let passphrase = secrets::new_passphrase(ui, output.plaintext, PASSPHRASE)?;
    let (key, account) = derive()?;
    let file = KeyFile::new(&key, passphrase.as_deref().map(String::as_str))?;
    Ok(file.with_derivation(Some(phrase.derivation(account))))
}

pub fn repair(ui: &Ui, args: &KeyArg) -> Result<()> {
    let path = &args.key_file;
    let old = key_files::read(&args.key_file)?;
    let mut text = format!("{} needs no repair.", files::name(path));
    if old.lacks_tree() {
        let new = old
            .clone()
            .with_tree_of(&secrets::unlock_as_it_is(ui, &old)?);
        let saved = key_files::change(path, &old, &new)?;
        saved.doubt.iter().for_each(|it| ui.warn(&it.to_string()));
        text = format!("Stored the key's tree in {} again.", files::name(path));
    }
    let mut report = key_report(old.public_key());
    report["repaired"] = old.lacks_tree().into();
    ui.report_written(&text, &report);
    Ok(())
}

pub fn change_passphrase(ui: &Ui, args: &ChangePassphrase) -> Result<()> {
    let path = &args.key.key_file;
    let old = key_files::read(path)?;
    let key = secrets::unlock_as_it_is(ui, &old)?;
    let passphrase = secrets::new_passphrase(ui, args.plaintext, NEW_PASSPHRASE)?;
    let new = KeyFile::new(&key, passphrase.as_deref().map(String::as_str))?;
    let new = new.with_derivation(old.derivation());
    let saved = key_files::change(path, &old, &new);
    let saved = saved.map_err(|cause| cause.about("this run did not change the passphrase"))?;
    let (mut text, report) = written(path, &new);
    if old.is_encrypted() {
        text += "The old passphrase is no longer this file's. Copies of the file still have it.\n";
    }
    if let Some(doubt) = saved.doubt {
        ui.warn(&format!("{doubt}. Remember the old passphrase too"));
    }
    ui.report_written(&text, &report);
    Ok(())
}

fn written(path: &Path, file: &KeyFile) -> (String, Value) {
    let state = if file.is_encrypted() {
        "encrypted"
    } else {
        "NOT encrypted"
    };
    let name = files::name(path);
    let key = file.public_key();
    let text = format!(
        "Wrote {name} ({state}).\nPublic key: {}\n",
        public_key::encode(key)
    );
    let mut report = key_report(key);
    report["file"] = name.into();
    report["account"] = file.derivation().map(|it| it.account).into();
    report["encrypted"] = file.is_encrypted().into();
    (text, report)
}

fn key_report(key: &PublicKey) -> Value {
    json!({ "set": key.set().to_string(), "public_key": key_to_text(key), "checksummed_key": public_key::encode(key) })
}

pub fn public_key(ui: &Ui, args: &KeyArg) -> Result<()> {
    let file = key_files::read(&args.key_file)?;
    let key = file.public_key();
    ui.report(&public_key::encode(key), &key_report(key))
}

pub fn sign(ui: &Ui, args: &Signature) -> Result<()> {
    let key = secrets::unlock(ui, &key_files::read(&args.key.key_file)?)?;
    ui.progress("Signing");
    let signature = to_hex(if args.deterministic {
        key.sign_deterministic(&args.message)?
    } else {
        key.sign(&args.message)?
    });
    let mut report = key_report(key.public_key());
    report["signature"] = signature.as_str().into();
    ui.report(&signature, &report)
}

pub fn verify(ui: &Ui, args: Verify) -> Result<()> {
    let key = match args.public_key {
        Some(key) => key,
        None => key_files::read(&args.key_file.unwrap_or_default())?
            .public_key()
            .clone(),
    };
    let signature = match args.signature {
        Some(text) => parse_signature(&text).map_err(|cause| cause.about("--signature"))?,
        None => files::load(
            &args.signature_file.unwrap_or_default(),
            files::SMALL_FILE,
            parse_signature,
        )?,
    };
    let set = key.set();
    let found = signature.len();
    ensure!(
        found == set.signature_len(),
        Verification,
        "the signature is not valid: it has {found} bytes, and one of {set} has {}",
        set.signature_len()
    );
    let is_valid = key.verify(&args.message, &signature).is_ok();
    ensure!(is_valid, Verification, "the signature is not valid");
    ui.report("The signature is valid.", &json!({ "valid": true }))
}
