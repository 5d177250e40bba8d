//! `sign-message` and `verify-message`. Neither needs a node or a record.

use ckb_sphincs_core::message::{MAX_MESSAGE_LEN, MAX_PROOF_LEN, Proof};
use ckb_sphincs_core::text::bare;
use ckb_sphincs_core::{Result, public_key};
use ckb_sphincs_node::{files, key_files};
use serde_json::json;

use crate::cli::args::{MessageArgs, SignMessage, VerifyMessage, read_multisig};
use crate::cli::secrets;
use crate::cli::ui::Ui;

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
    let (message, path) = (read(&args.message)?, args.multisig.as_deref());
    let multisig = path.map(read_multisig);
    let config = multisig.transpose()?.map(|it| it.config);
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
    let (address, owner) = (bare(&args.address), &signed.owner);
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
