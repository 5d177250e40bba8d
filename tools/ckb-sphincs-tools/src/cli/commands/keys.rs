//! Commands about keys and signatures. None needs a node.

use std::io::{self, IsTerminal};
use std::path::Path;

use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sphincs::{ParamSet, PublicKey, SecretKey};
use ckb_sphincs_core::text::{key_to_text, parse_signature, to_hex};
use ckb_sphincs_core::{Error, Result, ensure, error};
use ckb_sphincs_node::files::NewFile;
use ckb_sphincs_node::{files, key_files};
use serde_json::{Value, json};

use crate::cli::args::{ChangePassphrase, GenKey, KeyArg, NewKeyFile, Recover, Signature, Verify};
use crate::cli::secrets::{self, NEW_PASSPHRASE, PASSPHRASE};
use crate::cli::ui::Ui;
use crate::cli::{phrases, stdout};

pub fn sets(ui: &Ui) -> Result<()> {
    let mut text = format!(
        "{:28}{:>10}{:>11}  locks\n",
        "set", "public key", "signature"
    );
    let mut rows = Vec::new();
    for set in ParamSet::all() {
        let (name, key, signature) = (set.to_string(), set.public_key_len(), set.signature_len());
        let locks = &["single", "all-in-one"][..1 + usize::from(set.is_fips205())];
        let is_default = set == ParamSet::DEFAULT;
        let mark = if is_default { " (the default set)" } else { "" };
        text += &format!(
            "{name:28}{key:>10}{signature:>11}  {}{mark}\n",
            locks.join(", ")
        );
        rows.push(json!({
            "name": name,
            "public_key_bytes": key,
            "signature_bytes": signature,
            "fips205": set.is_fips205(),
            "locks": locks,
            "default": is_default,
        }));
    }
    ui.report(&text, &json!({ "sets": rows }))
}

/// The key file gets its name last, so that no key exists whose phrase was not shown.
pub fn generate(ui: &Ui, args: &GenKey) -> Result<()> {
    let path = &args.output.file;
    let no_key = |why: &str, cause: Error| cause.about(format!("no key was made, as {why}"));
    let not_shown = |cause| no_key("the recovery phrase was not shown", cause);
    files::ensure_absent(path)?;
    if stdout::was_closed() {
        return Err(not_shown(error!(File, "standard output is closed")));
    }
    let phrase = Phrase::generate(args.set)?;
    let file = protect_new(ui, &phrase.derive(args.set, 0)?, &args.output)?;
    let (content, words) = (file.to_text(), phrase.words());
    let new_file = NewFile::prepare(path, &content)?;
    let ((text, mut report), sheet) = (written(path, &file), phrases::sheet(args.set, &words));

    let is_watched = !ui.json && io::stdin().is_terminal() && io::stdout().is_terminal();
    if is_watched {
        ui.print(sheet.trim_end()).map_err(not_shown)?;
        phrases::ask_back(ui, &words).map_err(|it| no_key("the phrase was not confirmed", it))?;
    } else {
        report["phrase"] = words.as_str().into();
        ui.report(&format!("{text}\n{sheet}"), &report)
            .map_err(not_shown)?;
    }
    new_file.publish().map_err(|cause| {
        cause.about("the key file was NOT written after all (`recover` makes it from the phrase)")
    })?;
    if is_watched {
        ui.report_written(&text, &report);
    } else if stdout::is_discarded() {
        ui.warn("the recovery phrase went to /dev/null, so the file is the key's only copy");
    }
    Ok(())
}

pub fn recover(ui: &Ui, args: &Recover) -> Result<()> {
    let path = &args.output.file;
    files::ensure_absent(path)?;
    let (phrase, set) = phrases::read(ui, args.phrase_file.as_deref(), args.set)?;
    let phrase = phrases::with_seed_passphrase(ui, phrase, &args.seed)?;
    let file = protect_new(ui, &phrase.derive(set, args.account)?, &args.output)?;
    key_files::create(path, &file)?;
    let (text, report) = written(path, &file);
    ui.report_written(&text, &report);
    Ok(())
}

fn protect_new(ui: &Ui, key: &SecretKey, output: &NewKeyFile) -> Result<KeyFile> {
    secrets::protect(ui, key, output.plaintext, PASSPHRASE)
}

pub fn change_passphrase(ui: &Ui, args: &ChangePassphrase) -> Result<()> {
    let path = &args.key.key_file;
    let old = key_files::read(path)?;
    let new = secrets::protect(
        ui,
        &secrets::unlock(ui, &old)?,
        args.plaintext,
        NEW_PASSPHRASE,
    )?;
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
    let (name, key) = (files::name(path), file.public_key());
    let text = format!(
        "Wrote {name} ({state}).\nPublic key: {}\n",
        key_to_text(key)
    );
    let mut report = key_report(key);
    report["file"] = name.into();
    report["encrypted"] = file.is_encrypted().into();
    (text, report)
}

fn key_report(key: &PublicKey) -> Value {
    json!({ "set": key.set().to_string(), "public_key": key_to_text(key) })
}

pub fn public_key(ui: &Ui, args: &KeyArg) -> Result<()> {
    let file = key_files::read(&args.key_file)?;
    ui.report(
        &key_to_text(file.public_key()),
        &key_report(file.public_key()),
    )
}

pub fn sign(ui: &Ui, args: &Signature) -> Result<()> {
    let key = secrets::unlock(ui, &key_files::read(&args.key.key_file)?)?;
    ui.progress("Signing");
    let signature = to_hex(match args.deterministic {
        true => key.sign_deterministic(&args.message)?,
        false => key.sign(&args.message)?,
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
    let (set, found) = (key.set(), signature.len());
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
