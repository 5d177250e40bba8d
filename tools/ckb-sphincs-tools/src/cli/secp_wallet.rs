//! Getting the user's secp256k1 wallet, in whatever form they have it.

use ckb_sphincs_core::Result;
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::secp::{Keystore, SecpRoot};

use super::args::SecpArgs;
use super::secrets::{Secret, from_environment, prompt, secret};
use super::ui::Ui;

const KEYSTORE_PASSWORD: &str = "CKB_SPHINCS_KEYSTORE_PASSWORD";
const PHRASE_PASSPHRASE: &str = "CKB_SPHINCS_SECP_PASSPHRASE";

pub fn read(ui: &Ui, args: &SecpArgs) -> Result<SecpRoot> {
    if let Some(path) = &args.keystore {
        let keystore = files::load(path, files::SMALL_FILE, Keystore::parse)?;
        return keystore.unlock(&secret(ui, "Keystore password", KEYSTORE_PASSWORD)?);
    }
    if let Some(path) = &args.secp_phrase_file {
        let passphrase = passphrase(ui, args.secp_passphrase)?;
        return files::load_secret(path, "phrase", |text| {
            SecpRoot::from_phrase(text, &passphrase)
        });
    }
    if let Some(path) = &args.prikey_file {
        return files::load_secret(path, "secp256k1 key", SecpRoot::parse_hex);
    }
    if let Some(key) = &args.prikey {
        ui.warn(
            "--prikey leaves the key in the shell's history and the process list: prefer \
             --prikey-file or the prompt",
        );
        return SecpRoot::parse_hex(key);
    }
    let label = "The wallet's phrase on one line, or its secp256k1 private key";
    let typed = prompt(
        ui,
        label,
        "pass --prikey-file, --keystore or --secp-phrase-file",
    )?;
    // Words have letters that hex has not.
    let is_hex = |it: char| it.is_ascii_hexdigit() || it.is_whitespace() || "xX".contains(it);
    match typed.chars().all(is_hex) || typed.split_whitespace().nth(1).is_none() {
        true => SecpRoot::parse_hex(&typed),
        false => SecpRoot::from_phrase(&typed, &passphrase(ui, true)?),
    }
}

fn passphrase(ui: &Ui, is_asked_for: bool) -> Result<Secret> {
    match is_asked_for {
        true => secret(
            ui,
            "The phrase's passphrase (most have none)",
            PHRASE_PASSPHRASE,
        ),
        false => Ok(from_environment(PHRASE_PASSPHRASE)?.unwrap_or_default()),
    }
}
