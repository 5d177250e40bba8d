//! Kernels for WebAssembly's 128-bit vectors. A module has no way to ask for them at run time, so
//! they are chosen when it is compiled, by `-C target-feature=+simd128`.

mod aes;
mod haraka;
mod keccak;
mod sha256;

pub use sha256::compress as sha256;

use super::Kernels;

impl Kernels {
    pub const WASM: Self = Self {
        keccak: |state, lanes| *state = keccak::permute(state, lanes),
        keccak_head: keccak::permute,
        sha256_chains: Some(sha256::chains),
        haraka_permute: haraka::permute,
        haraka_chains: haraka::chains,
        ..Self::PORTABLE
    };
}
