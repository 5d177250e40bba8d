//! The parameter sets, and the kernels with which each lock must hash.

use crate::contracts::Kernel;
use crate::program::Result;
use crate::spec::parameters::Parameters;
use crate::spec::tweakable::Family;

const SIZES: [&str; 6] = ["128f", "128s", "192f", "192s", "256f", "256s"];
const FIRST_ID: u8 = 48;

/// A set as one lock has it.
#[derive(Clone, Copy)]
pub struct Set {
    pub parameters: Parameters,
    /// Its number in the all-in-one lock, if that is the lock.
    pub id: Option<u8>,
}

/// The sets that the lock of this name verifies.
pub fn sets_of(name: &str) -> Result<Vec<Set>> {
    let set = |name: &str, id| match Parameters::named(name) {
        Some(parameters) => Ok(Set { parameters, id }),
        None => Err(format!("unknown set {name:?}")),
    };
    if name == "delegate" {
        return Ok(Vec::new());
    }
    if name != "all-in-one" {
        return Ok(vec![set(name, None)?]);
    }
    let names =
        ["sha2", "shake"].map(|family| SIZES.map(|size| format!("slh-dsa-{family}-{size}")));
    let numbered = names.as_flattened().iter().zip(FIRST_ID..);
    numbered.map(|(name, id)| set(name, Some(id))).collect()
}

impl Set {
    fn is_limited_use(self) -> bool {
        self.parameters.hash.w == 4
    }

    pub fn key_size(self) -> usize {
        2 * self.parameters.hash.n
    }

    pub fn signature_size(self) -> usize {
        self.parameters.signature_size()
    }

    /// The kernels with which a lock of this set hashes, the transaction included.
    pub fn kernels(self) -> Vec<Kernel> {
        let (hash, is_single_key) = (self.parameters.hash, self.id.is_none());
        let mut kernels = vec![Kernel::Chains(hash)];
        kernels.extend(match hash.family {
            _ if self.is_limited_use() => Some(Kernel::Path(hash)),
            Family::Shake => Some(Kernel::Node(hash)),
            Family::Sha2 if !hash.robust && is_single_key => Some(Kernel::Node(hash)),
            _ => None,
        });
        kernels.extend(match hash.family {
            Family::Shake => vec![Kernel::Keccak],
            Family::Haraka => vec![Kernel::Haraka],
            Family::Sha2 if hash.n == 16 => vec![Kernel::Sha256],
            Family::Sha2 => vec![Kernel::Sha256, Kernel::Sha512],
        });
        kernels.push(Kernel::Blake2b);
        kernels.extend(is_single_key.then_some(Kernel::Blake2bZeros));
        kernels
    }
}
