//! Proofs that an address is yours.

use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::message::Proof;
use ckb_sphincs_core::text::key_to_text;
use wasm_bindgen::prelude::*;

use crate::keys::Key;
use crate::molecule::public_keys;
use crate::{Result, whole_number};

#[wasm_bindgen(js_name = signMessage)]
pub fn sign_message(key: &Key, message: &[u8]) -> Result<String> {
    Ok(Proof::sign(&key.0, message, None)?.to_text())
}

#[wasm_bindgen(js_name = signMessageFor)]
pub fn sign_message_for(
    key: &Key,
    message: &[u8],
    required: f64,
    threshold: f64,
    keys: Vec<String>,
) -> Result<String> {
    let required = whole_number("the number of required keys", required)?;
    let threshold = whole_number("the threshold", threshold)?;
    let config = Config::new(required as usize, threshold as usize, public_keys(&keys)?)?;
    Ok(Proof::sign(&key.0, message, Some(&config))?.to_text())
}

/// The keys that have signed.
#[wasm_bindgen(js_name = verifyMessage)]
pub fn verify_message(
    address: &str,
    message: &[u8],
    proofs: Vec<String>,
    allow_unknown_lock: bool,
) -> Result<Vec<String>> {
    let signed = Proof::parse_all(proofs)?.verify(address, message, allow_unknown_lock)?;
    Ok(signed.signers.iter().map(key_to_text).collect())
}
