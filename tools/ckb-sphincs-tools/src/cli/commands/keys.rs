//! Commands about keys and signatures. None needs a node.

use std::path::Path;

use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sphincs::{ParamSet, PublicKey, SecretKey};
use ckb_sphincs_core::text::{key_to_text, parse_hex, to_hex};
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_node::{files, key_files};
use serde_json::{Value, json};

use crate::cli::args::{ChangePassphrase, GenKey, KeyArg, NewKeyFile, Recover, Signature, Verify};
use crate::cli::secrets::{self, NEW_PASSPHRASE, PASSPHRASE};
use crate::cli::ui::Ui;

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

pub fn generate(ui: &Ui, args: &GenKey) -> Result<()> {
    files::ensure_absent(&args.output.file)?;
    let phrase = Phrase::generate(args.set)?;
    let (mut text, mut report) = write_new(ui, &phrase.derive(args.set, 0)?, &args.output)?;
    let words = phrase.words();
    text += "\nWrite down the set's name and this recovery phrase. It is not shown again, and \
             anyone\nwho has it can spend the funds.\n\n";
    text += &format!("    {}\n\n", args.set);
    for line in words.split(' ').collect::<Vec<_>>().chunks(6) {
        text += &format!("    {}\n", line.join(" "));
    }
    report["phrase"] = words.as_str().into();
    ui.report(&text, &report).map_err(|cause| {
        let name = files::name(&args.output.file);
        cause.about(format!(
            "the recovery phrase was not shown, so delete {name} and start again"
        ))
    })
}

pub fn recover(ui: &Ui, args: &Recover) -> Result<()> {
    files::ensure_absent(&args.output.file)?;
    let phrase = secrets::phrase(ui, args.phrase_file.as_deref(), args.set)?;
    let (text, report) = write_new(ui, &phrase.derive(args.set, args.account)?, &args.output)?;
    ui.report(&text, &report)
}

fn write_new(ui: &Ui, key: &SecretKey, output: &NewKeyFile) -> Result<(String, Value)> {
    let file = secrets::protect(ui, key, output.plaintext, PASSPHRASE)?;
    key_files::create(&output.file, &file)?;
    Ok(written(&output.file, &file))
}

pub fn change_passphrase(ui: &Ui, args: &ChangePassphrase) -> Result<()> {
    let path = &args.key.key_file;
    let key = secrets::unlock(ui, &key_files::read(path)?)?;
    let file = secrets::protect(ui, &key, args.plaintext, NEW_PASSPHRASE)?;
    key_files::replace(path, &file)?;
    let (text, report) = written(path, &file);
    ui.report(&text, &report)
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
        Some(text) => parse_hex(&text).map_err(|cause| cause.about("--signature"))?,
        None => files::load(
            &args.signature_file.unwrap_or_default(),
            files::SMALL_FILE,
            parse_hex,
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
