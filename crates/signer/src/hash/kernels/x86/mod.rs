//! Kernels for x86-64. This file holds all of the signer's `unsafe`.

mod haraka;
mod keccak;
mod sha512;
mod vector;

use haraka::{aes_ni, vaes};

use super::Kernels;

/// Adds to `found` faster kernels than `kernels` for each extension that this CPU has.
#[allow(unsafe_code)]
pub fn detect(mut kernels: Kernels, found: &mut Vec<Kernels>) {
    // SAFETY: each function called here is safe code whose one requirement is the CPU features in
    // its `target_feature` attribute, and is handed out only once all of them have been detected.
    if !is_x86_feature_detected!("avx2") {
        return;
    }
    kernels.keccak = |state, _| *state = unsafe { keccak::permute(state) };
    kernels.keccak_head = |state, _| unsafe { keccak::permute(state) };
    kernels.sha512 = |states, blocks, stride| unsafe { sha512::compress(states, blocks, stride) };
    found.push(kernels);

    if !is_x86_feature_detected!("aes") {
        return;
    }
    kernels.haraka_permute = |keys, states| unsafe { aes_ni::permute(keys, states) };
    kernels.haraka_chains =
        |keys, walk, at, values| unsafe { aes_ni::chains(keys, walk, at, values) };
    found.push(kernels);

    if !is_x86_feature_detected!("vaes") {
        return;
    }
    kernels.haraka_permute = |keys, states| unsafe { vaes::permute(keys, states) };
    kernels.haraka_chains =
        |keys, walk, at, values| unsafe { vaes::chains(keys, walk, at, values) };
    found.push(kernels);
}
