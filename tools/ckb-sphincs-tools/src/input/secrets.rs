//! Getting secrets from the user: by prompt, environment or file.

use std::cell::OnceCell;
use std::env::VarError;
use std::io::{self, IsTerminal};

use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::signer::{Identity, Signer};
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_node::key_files;
use zeroize::Zeroizing;

use crate::output::ui::Ui;

pub const PASSPHRASE: &str = "CKB_SPHINCS_PASSPHRASE";
const FROM_PASSPHRASE: &str = "CKB_SPHINCS_FROM_PASSPHRASE";
pub const NEW_PASSPHRASE: &str = "CKB_SPHINCS_NEW_PASSPHRASE";

pub type Secret = Zeroizing<String>;

pub fn unlock(ui: &Ui, file: &KeyFile) -> Result<SecretKey> {
    if file.lacks_tree() {
        ui.warn(
            "the key file's stored tree is missing or damaged, so it is built again. The key is \
             unharmed, and `repair-key` stores the tree",
        );
    }
    unlock_as_it_is(ui, file)
}

/// The same, for a command that writes the file anew.
pub fn unlock_as_it_is(ui: &Ui, file: &KeyFile) -> Result<SecretKey> {
    if !file.is_encrypted() {
        // Whoever can write to the file could have put a key of their own there.
        if std::env::var_os(PASSPHRASE).is_some() {
            ui.warn(&format!(
                "{PASSPHRASE} is set, but the key file is not encrypted: check that it is yours"
            ));
        }
        return file.unlock_watched(None, &ui.watcher());
    }
    file.unlock_watched(Some(&secret(ui, "Passphrase", PASSPHRASE)?), &ui.watcher())
}

/// The same for a key that funds leave, whose passphrase need not be that of the key they go to.
pub fn unlock_old(ui: &Ui, file: &KeyFile, name: &str) -> Result<SecretKey> {
    if !file.is_encrypted() {
        return file.unlock_watched(None, &ui.watcher());
    }
    let passphrase = match from_environment(FROM_PASSPHRASE)? {
        Some(passphrase) => passphrase,
        None => secret(ui, &format!("Passphrase of {name}"), PASSPHRASE)?,
    };
    let key = file.unlock_watched(Some(&passphrase), &ui.watcher());
    key.map_err(|cause| cause.about(name))
}

/// A key file whose passphrase is asked for only once there is something to sign.
pub struct LockedKey<'a> {
    ui: &'a Ui,
    file: &'a KeyFile,
    key: OnceCell<Result<SecretKey>>,
}

impl<'a> LockedKey<'a> {
    pub fn new(ui: &'a Ui, file: &'a KeyFile) -> Self {
        let key = OnceCell::new();
        Self { ui, file, key }
    }
}

impl Signer for LockedKey<'_> {
    fn identity(&self) -> Identity {
        Identity::Sphincs(self.file.public_key().clone())
    }

    fn sign_message(&self, message: &[u8; 32]) -> Result<Vec<u8>> {
        let key = self.key.get_or_init(|| unlock(self.ui, self.file));
        key.as_ref().map_err(Clone::clone)?.sign_message(message)
    }
}

/// A passphrase for a key file, from `variable` or typed twice, unless it is to have none.
pub fn new_passphrase(ui: &Ui, plaintext: bool, variable: &str) -> Result<Option<Secret>> {
    if plaintext {
        return Ok(None);
    }
    if let Some(passphrase) = from_environment(variable)? {
        check_new(ui, &passphrase)?;
        return Ok(Some(passphrase));
    }
    let otherwise = format!("set {variable}, or pass --plaintext");
    let passphrase = prompt(ui, "New passphrase", &otherwise)?;
    check_new(ui, &passphrase)?;
    let same = passphrase == prompt(ui, "The same again", &otherwise)?;
    ensure!(same, Passphrase, "the two passphrases differ");
    Ok(Some(passphrase))
}

/// Before the key is made, which can take minutes.
fn check_new(ui: &Ui, passphrase: &str) -> Result<()> {
    KeyFile::check_passphrase(passphrase)?;
    warn_if_weak(ui, passphrase);
    Ok(())
}

fn warn_if_weak(ui: &Ui, passphrase: &str) {
    if key_files::is_weak(passphrase) {
        ui.warn(
            "this passphrase is weak: whoever copies the key file can soon guess it. Five or more \
             random words make a good one, and `change-passphrase` sets it",
        );
    }
}

pub fn signers(keys: &[impl Signer]) -> Vec<&dyn Signer> {
    keys.iter().map(|key| key as _).collect()
}

/// The value of `variable`, or else what is typed at a hidden prompt.
pub fn secret(ui: &Ui, label: &str, variable: &str) -> Result<Secret> {
    from_environment(variable)?.map_or_else(|| prompt(ui, label, &format!("set {variable}")), Ok)
}

pub fn from_environment(variable: &str) -> Result<Option<Secret>> {
    match std::env::var(variable) {
        // A file of settings saved on Windows leaves a CR, which nobody could type at the prompt.
        Ok(value) => Ok(Some(Secret::new(
            Secret::new(value).trim_end_matches(['\r', '\n']).into(),
        ))),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => Err(error!(Input, "{variable} is not valid UTF-8")),
    }
}

pub fn prompt(ui: &Ui, label: &str, otherwise: &str) -> Result<Secret> {
    let has_terminal = io::stdin().is_terminal() || io::stderr().is_terminal();
    ensure!(
        has_terminal,
        Input,
        "there is no terminal to ask on: {otherwise}"
    );
    ui.stop_progress();
    rpassword::prompt_password(format!("{label}: "))
        .map(Secret::new)
        .map_err(|cause| {
            error!(
                Input,
                "cannot read from the terminal ({cause}): {otherwise}"
            )
        })
}
