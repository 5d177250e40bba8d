//! `sign-message` and `verify-message`. Neither needs a node or a record.

use std::path::PathBuf;

use ckb_sphincs_core::message::{MAX_MESSAGE_LEN, MAX_PROOF_LEN, Proof};
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::text::bare;
use ckb_sphincs_core::{Result, public_key};
use ckb_sphincs_node::{files, key_files};
use ckb_sphincs_wallet::Holder;
use clap::Args;
use serde_json::json;

use crate::input::holders::read_shared;
use crate::input::secrets;
use crate::output::ui::Ui;

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct MessageArgs {
    /// The message, as its UTF-8 with no line ending
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub message: Option<String>,
    /// A file with the message, of which every byte counts
    #[arg(long, value_name = "FILE")]
    pub message_file: Option<PathBuf>,
}

#[derive(Args)]
pub struct SignMessage {
    /// The SPHINCS+ key file; with --multisig, repeat it for each signer at hand
    #[arg(long, value_name = "FILE", required = true)]
    pub key_file: Vec<PathBuf>,
    /// Sign for this multisig, and not for the key's own addresses
    #[arg(long, value_name = "FILE")]
    pub multisig: Option<PathBuf>,
    /// Sign as the owner of this vault
    #[arg(long, value_name = "FILE", conflicts_with = "multisig")]
    pub vault: Option<PathBuf>,
    #[command(flatten)]
    pub message: MessageArgs,
}

#[derive(Args)]
pub struct VerifyMessage {
    /// The address that is said to have signed
    #[arg(long, value_name = "ADDRESS")]
    pub address: String,
    #[command(flatten)]
    pub message: MessageArgs,
    /// What `sign-message` printed; for a multisig, repeat it for each signer's
    #[arg(long, value_name = "FILE", required = true)]
    pub signature_file: Vec<PathBuf>,
    /// Check only the args of an address whose code is neither released nor Nervos's
    #[arg(long)]
    pub allow_unknown_lock: bool,
}

fn read(args: &MessageArgs) -> Result<Vec<u8>> {
    match &args.message_file {
        Some(path) => Ok(files::read(path, MAX_MESSAGE_LEN as u64)?.to_vec()),
        None => Ok(args.message.clone().unwrap_or_default().into_bytes()),
    }
}

fn merged(mut proofs: impl Iterator<Item = Result<Proof>>) -> Result<Proof> {
    let mut all = proofs.next().expect("clap requires one")?;
    proofs.try_for_each(|proof| all.merge(proof?))?;
    Ok(all)
}

pub fn sign(ui: &Ui, args: &SignMessage) -> Result<()> {
    let message = read(&args.message)?;
    let config = match read_shared(&args.multisig, &args.vault)? {
        Some(Holder::Multisig(multisig)) => Some(multisig.config),
        Some(Holder::Vault(vault)) => match vault.owner() {
            Owner::AllInOne(config) => Some(config.clone()),
            _ => None,
        },
        _ => None,
    };
    let proofs = args.key_file.iter().map(|path| {
        let key = secrets::unlock(ui, &key_files::read(path)?)?;
        ui.progress("Signing");
        Proof::sign(&key, &message, config.as_ref())
    });
    // The proof is JSON with or without --json.
    ui.print(merged(proofs)?.to_text().trim_end())
}

pub fn verify(ui: &Ui, args: &VerifyMessage) -> Result<()> {
    let paths = args.signature_file.iter();
    let proof = merged(paths.map(|it| files::load(it, MAX_PROOF_LEN as u64, Proof::parse)))?;
    let signed = proof.verify(
        &args.address,
        &read(&args.message)?,
        args.allow_unknown_lock,
    )?;
    if !signed.is_known_lock {
        ui.warn("the address has these keys' args, but its code is unknown and may not obey them");
    }
    let address = bare(&args.address);
    let owner = &signed.owner;
    let signers: Vec<String> = signed.signers.iter().map(public_key::encode).collect();
    let lines = String::from_iter(signers.iter().map(|key| format!("  signed by {key}\n")));
    let report = json!({
        "valid": true,
        "address": address,
        "description": owner.to_string(),
        "known_lock": signed.is_known_lock,
        "signers": signers,
    });
    ui.report(
        &format!("The proof is valid for {address}\n  {owner}\n{lines}"),
        &report,
    )
}
