//! `ckb-sphincs-core` for JavaScript. The package's TypeScript is the only caller.
//!
//! A public key crosses as the text `<set>:<hex>`, and CKB's types as molecule in hex.

#![cfg(target_arch = "wasm32")]
#![forbid(unsafe_code)]

mod checks;
mod index;
mod keys;
mod locator;
mod messages;
mod molecule;
mod spender;

use std::alloc::System;

use ckb_sphincs_core::sdk::{CodeFault, Refusal};
use ckb_sphincs_core::{Error, ensure};
use wasm_bindgen::prelude::*;
use zeroizing_alloc::ZeroAlloc;

/// The glue frees the buffers that carry phrases and passphrases, and knows nothing of secrets.
#[global_allocator]
static WIPES_ON_FREE: ZeroAlloc<System> = ZeroAlloc(System);

/// What a call throws.
#[wasm_bindgen(getter_with_clone)]
pub struct Failure {
    pub kind: String,
    pub message: String,
    /// The typed cause, as JSON.
    pub details: Option<String>,
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error: Error = error.into();
        let refusal = error.cause::<Refusal>().map(to_json);
        Self {
            kind: format!("{:?}", error.kind()).to_ascii_lowercase(),
            message: error.to_string(),
            details: refusal.or_else(|| error.cause::<CodeFault>().map(to_json)),
        }
    }
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("reports and causes have no maps")
}

type Result<T> = std::result::Result<T, Failure>;

/// An argument of type `u32` would wrap around or drop its fraction, and so name another key.
fn whole_number(name: &str, number: f64) -> ckb_sphincs_core::Result<u32> {
    let whole = number as u32;
    let max = u32::MAX;
    let is_exact = f64::from(whole) == number;
    ensure!(is_exact, Input, "{name} is a whole number from 0 to {max}");
    Ok(whole)
}
