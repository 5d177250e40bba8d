//! Kernels for 64-bit ARM.

mod aes;
mod neon;
mod sha2;

use std::arch::is_aarch64_feature_detected as has;

use self::{
    aes::Aes,
    neon::{Neon32, Neon64, Sha2Neon, Sha3Neon},
    sha2::Sha512Streams,
};
use super::{
    HarakaKernel, Kernel, Kernels, improve, keccak::KeccakRounds, sha2_rounds::Sha2Rounds,
    sha256_streams::Sha256Streams,
};

/// Adds faster kernels for each extension that this CPU has. Every `unsafe` block in this module's
/// files relies on the checks here.
pub fn detect(found: &mut Vec<Kernels>) {
    if !has!("neon") {
        return;
    }
    let portable = Kernels::PORTABLE;
    improve(found, |it| {
        it.shake = Kernel::shake::<KeccakRounds<Neon64>>("NEON").or_up_to(1, portable.shake);
        it.sha256 = Kernel::sha2::<Sha2Rounds<Neon32, 1>>("NEON").or_up_to(1, portable.sha256);
        it.sha512 = Kernel::sha2::<Sha2Rounds<Neon64, 0>>("NEON").or_up_to(1, portable.sha512);
    });
    if has!("aes") {
        improve(found, |it| it.haraka = HarakaKernel::new::<Aes>("ARM AES"));
    }
    if has!("sha2") {
        improve(found, |it| {
            it.sha256 = Kernel::sha2::<Sha256Streams<Sha2Neon>>("ARM SHA-256")
        });
    }
    // Rust's `sha3` stands for the instructions of SHA-512 too.
    if has!("sha3") {
        improve(found, |it| {
            it.shake = Kernel::shake::<KeccakRounds<Sha3Neon>>("ARM SHA-3");
            it.sha512 = Kernel::sha2::<Sha512Streams>("ARM SHA-512");
        });
    }
}
