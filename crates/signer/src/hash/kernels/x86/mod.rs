//! Kernels for x86-64.

mod aes;
mod avx2;
mod avx512;
mod sha_ni;

use self::{
    aes::{AesNi, Vaes256, Vaes512},
    avx2::Avx2,
    avx512::Avx512,
    sha_ni::ShaNi,
};
use super::{
    HarakaKernel, Kernel, Kernels, improve, keccak::KeccakRounds, keccak_sliced::KeccakSliced,
    sha2_rounds::Sha2Rounds, sha256_streams::Sha256Streams,
};

/// Whether the CPU has all these features, and no benchmark has switched one off.
macro_rules! has {
    ($($feature:tt),*) => {
        $(is_x86_feature_detected!($feature) && is_allowed($feature))&&*
    };
}

#[cfg(feature = "bench")]
use crate::bench::is_allowed;
#[cfg(not(feature = "bench"))]
fn is_allowed(_: &str) -> bool {
    true
}

/// Adds faster kernels for each extension that this CPU has. Every `unsafe` block in this module's
/// files relies on the checks here.
pub fn detect(found: &mut Vec<Kernels>) {
    // One message is quickest in the `sha2` crate, which finds SHA-NI by itself.
    let Kernels { sha256, sha512, .. } = Kernels::PORTABLE;
    if has!("aes") {
        improve(found, |it| {
            it.haraka = HarakaKernel::paired::<AesNi>("AES-NI")
        });
    }
    if has!("avx2") {
        improve(found, |it| {
            let words = Kernel::shake::<KeccakRounds<Avx2<64>>>("AVX2");
            it.shake = Kernel::shake::<KeccakSliced<Avx2<64>>>("AVX2").or_up_to(8, words);
            it.sha256 = Kernel::sha2::<Sha2Rounds<Avx2<32>, 4>>("AVX2").or_up_to(1, sha256);
            it.sha512 = Kernel::sha2::<Sha2Rounds<Avx2<64>, 0>>("AVX2").or_up_to(1, sha512);
        });
    }
    if has!("avx2", "aes", "vaes") {
        improve(found, |it| {
            it.haraka = HarakaKernel::paired::<Vaes256>("VAES-256")
        });
    }
    // SHA-NI is faster than the 8 lanes of AVX2, and slower than the 16 of AVX-512.
    if has!("sha", "ssse3") {
        let streams = Kernel::sha2::<Sha256Streams<ShaNi>>("SHA-NI");
        improve(found, |it| it.sha256 = streams.or_up_to(1, sha256));
    }
    if has!("avx512f") {
        improve(found, |it| {
            it.shake = Kernel::shake::<KeccakRounds<Avx512<64>>>("AVX-512");
            it.sha256 = Kernel::sha2::<Sha2Rounds<Avx512<32>, 4>>("AVX-512").or_up_to(1, sha256);
            it.sha512 = Kernel::sha2::<Sha2Rounds<Avx512<64>, 0>>("AVX-512").or_up_to(1, sha512);
        });
    }
    if has!("avx512f", "aes", "vaes") {
        improve(found, |it| {
            it.haraka = HarakaKernel::paired::<Vaes512>("VAES-512")
        });
    }
}
