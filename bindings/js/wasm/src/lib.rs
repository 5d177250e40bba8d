//! `ckb-sphincs-core` for JavaScript. The package's TypeScript is the only caller.
//!
//! A public key crosses as the text `<set>:<hex>`, and CKB's types as molecule in hex.

#![cfg(target_arch = "wasm32")]
#![forbid(unsafe_code)]

mod keys;
mod messages;
mod spender;

use std::alloc::System;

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
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error: Error = error.into();
        Self {
            kind: format!("{:?}", error.kind()).to_ascii_lowercase(),
            message: error.to_string(),
        }
    }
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
