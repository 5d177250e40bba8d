//! Kernels for WebAssembly's 128-bit vectors. A module has no way to ask for them at run time, so
//! they are chosen when it is compiled, by `-C target-feature=+simd128`.

mod aes;
mod vector;

use self::vector::{Block, Simd};
use super::{HarakaKernel, Kernel, Kernels, keccak::KeccakRounds, sha2_rounds::Sha2Rounds};

pub const KERNELS: Kernels = Kernels {
    shake: Kernel::shake::<KeccakRounds<Simd<64>>>("SIMD128"),
    sha256: Kernel::sha2::<Sha2Rounds<Simd<32>, 0>>("SIMD128")
        .or_up_to(1, Kernels::PORTABLE.sha256),
    sha512: Kernel::sha2::<Sha2Rounds<Simd<64>, 0>>("SIMD128")
        .or_up_to(1, Kernels::PORTABLE.sha512),
    haraka: HarakaKernel::new::<Block>("SIMD128"),
};
