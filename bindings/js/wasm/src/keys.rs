//! Keys, phrases and key files.

use std::ops::ControlFlow;

use ckb_sphincs_core::keyfile::{Derivation, KeyFile};
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sdk::{open_key_file_watched, read_key_file, read_phrase, work_name};
use ckb_sphincs_core::sphincs::{ParamSet, SecretKey, Watcher};
use ckb_sphincs_core::text::{key_to_text, parse_public_key};
use ckb_sphincs_core::{public_key, signer};
use wasm_bindgen::prelude::*;

use crate::{Result, whole_number};

#[wasm_bindgen(raw_module = "../progress.js")]
extern "C" {
    #[wasm_bindgen(js_name = reportProgress)]
    fn report_progress(work: &str, fraction: f64);
}

/// It never stops the work: a busy worker reads no message, so the caller ends the worker.
fn watcher() -> Watcher {
    Watcher::new(|it| {
        report_progress(work_name(it.work), it.done as f64 / it.total as f64);
        ControlFlow::Continue(())
    })
}

#[wasm_bindgen]
pub struct Key(pub(crate) SecretKey, Option<Derivation>);

#[wasm_bindgen]
impl Key {
    pub fn generate(set: &str) -> Result<Key> {
        Ok(Self(
            SecretKey::generate_watched(set.parse()?, &watcher())?,
            None,
        ))
    }

    #[wasm_bindgen(js_name = fromPhrase)]
    pub fn from_phrase(
        phrase: &str,
        set: &str,
        account: f64,
        seed_passphrase: Option<String>,
    ) -> Result<Key> {
        let account = whole_number("the account", account)?;
        let phrase = read_phrase(phrase, seed_passphrase.as_deref())?;
        let key = phrase.derive_watched(set.parse()?, account, &watcher())?;
        Ok(Self(key, Some(phrase.derivation(account))))
    }

    #[wasm_bindgen(js_name = fromKeyFile)]
    pub fn from_key_file(text: &str, passphrase: Option<String>) -> Result<Key> {
        let (key, derivation) = open_key_file_watched(text, passphrase.as_deref(), &watcher())?;
        Ok(Self(key, derivation))
    }

    #[wasm_bindgen(js_name = fromBytes)]
    pub fn from_bytes(bytes: &[u8], set: &str) -> Result<Key> {
        let key = SecretKey::from_stored(set.parse()?, bytes, None, &watcher())?;
        Ok(Self(key, None))
    }

    #[wasm_bindgen(js_name = toKeyFile)]
    pub fn to_key_file(&self, passphrase: Option<String>) -> Result<String> {
        let file = KeyFile::new(&self.0, passphrase.as_deref())?;
        Ok(file.with_derivation(self.1).to_text().as_str().into())
    }

    #[wasm_bindgen(js_name = toBytes)]
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes().to_vec()
    }

    #[wasm_bindgen(js_name = publicKey)]
    pub fn public_key(&self) -> String {
        key_to_text(self.0.public_key())
    }

    pub fn sign(&self, message: &[u8], deterministic: bool) -> Result<Vec<u8>> {
        Ok(if deterministic {
            self.0.sign_deterministic(message)?
        } else {
            self.0.sign(message)?
        })
    }
}

/// Overwrites what the last call left on the module's stack.
#[wasm_bindgen(js_name = wipeStack)]
pub fn wipe_stack() {
    zeroize::zeroize_stack::<{ 128 << 10 }>();
}

#[wasm_bindgen]
pub fn sets() -> Vec<String> {
    ParamSet::unlimited().map(ParamSet::name).collect()
}

#[wasm_bindgen(js_name = limitedUseSets)]
pub fn limited_use_sets() -> Vec<String> {
    ParamSet::limited_use().map(ParamSet::name).collect()
}

/// What to tell someone who chooses a limited-use set. Other sets have nothing.
#[wasm_bindgen]
pub fn caveat(set: &str) -> Result<Option<String>> {
    Ok(signer::caveat(set.parse()?))
}

#[wasm_bindgen]
pub fn checksummed(key: &str) -> Result<String> {
    Ok(public_key::encode(&parse_public_key(key)?))
}

#[wasm_bindgen(js_name = generatePhrase)]
pub fn generate_phrase(set: &str) -> Result<String> {
    Ok(Phrase::generate(set.parse()?)?.words().as_str().into())
}

#[wasm_bindgen(js_name = publicKeyOfFile)]
pub fn public_key_of_file(text: &str) -> Result<String> {
    Ok(key_to_text(read_key_file(text)?.public_key()))
}

/// The key as the tool writes it.
#[wasm_bindgen(js_name = checkPublicKey)]
pub fn check_public_key(text: &str) -> Result<String> {
    Ok(key_to_text(&parse_public_key(text)?))
}

#[wasm_bindgen]
pub fn verify(key: &str, message: &[u8], signature: &[u8]) -> Result<bool> {
    Ok(parse_public_key(key)?.verify(message, signature).is_ok())
}
