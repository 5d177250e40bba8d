//! Getting the user's secp256k1 wallet, in whatever form they have it.

use std::path::PathBuf;

use ckb_sphincs_core::Result;
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::secp::{DEFAULT_GAP, Keystore, MAX_GAP, SecpRoot};
use clap::builder::RangedU64ValueParser;
use clap::{ArgGroup, Args};

use super::secrets::{Secret, from_environment, prompt, secret};
use crate::output::ui::Ui;

const KEYSTORE_PASSWORD: &str = "CKB_SPHINCS_KEYSTORE_PASSWORD";
const PHRASE_PASSPHRASE: &str = "CKB_SPHINCS_SECP_PASSPHRASE";

#[derive(Args)]
#[command(group(ArgGroup::new("secp").args(["prikey", "prikey_file", "keystore", "secp_phrase_file"])))]
pub struct SecpArgs {
    /// The keystore file of Neuron or ckb-cli [default: a prompt for a phrase or a key]
    #[arg(long, value_name = "FILE")]
    pub keystore: Option<PathBuf>,
    /// A file with the wallet's phrase of 12 to 24 words
    #[arg(long, value_name = "FILE")]
    pub secp_phrase_file: Option<PathBuf>,
    /// Ask for that phrase's BIP-39 passphrase, unless CKB_SPHINCS_SECP_PASSPHRASE holds it
    #[arg(long, conflicts_with_all = ["prikey", "prikey_file", "keystore"])]
    pub secp_passphrase: bool,
    /// A file with the secp256k1 key, as `ckb-cli account export` writes it
    #[arg(long, value_name = "FILE", alias = "privkey-path")]
    pub prikey_file: Option<PathBuf>,
    /// The secp256k1 key in hex; it stays in the shell's history
    #[arg(long, value_name = "HEX")]
    pub prikey: Option<String>,
    /// Stop looking for the wallet's addresses after this many unused ones in a row, and for its accounts after a fifth as many
    #[arg(long, value_name = "N", default_value_t = DEFAULT_GAP)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_GAP as u64))]
    pub gap: usize,
}

impl SecpArgs {
    /// Whether the wallet can be had without a prompt for its phrase or key.
    pub fn is_given(&self) -> bool {
        let files = [&self.keystore, &self.secp_phrase_file, &self.prikey_file];
        files.iter().any(|it| it.is_some()) || self.prikey.is_some()
    }
}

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
    let is_one_word = typed.trim().chars().all(|it| it.is_ascii_alphanumeric());
    if typed.chars().all(is_hex) || is_one_word {
        SecpRoot::parse_hex(&typed)
    } else {
        SecpRoot::from_phrase(&typed, &passphrase(ui, true)?)
    }
}

fn passphrase(ui: &Ui, is_asked_for: bool) -> Result<Secret> {
    if is_asked_for {
        secret(
            ui,
            "The phrase's passphrase (most have none)",
            PHRASE_PASSPHRASE,
        )
    } else {
        Ok(from_environment(PHRASE_PASSPHRASE)?.unwrap_or_default())
    }
}
