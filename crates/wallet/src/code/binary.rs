//! Lock binaries.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::releases::Releases;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_core::system::data_hash;
use ckb_types::H256;
use ckb_types::bytes::Bytes;
use ckb_types::packed::OutPoint;

use super::LockName;
use crate::cause::Cause;

/// The set for a new key: `slh-dsa-sha2-128s`. It is in FIPS 205, where no set has a shorter
/// signature or takes fewer cycles, and it works under both locks.
pub fn recommended_set() -> ParamSet {
    "slh-dsa-sha2-128s".parse().expect("it is a set")
}

/// A lock binary and what it is said to be. The wallet tests the claim before relying on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LockCode {
    /// Which lock it is.
    pub kind: LockKind,
    /// The RISC-V program.
    pub binary: Bytes,
}

impl LockCode {
    /// The released binaries inside this crate: the all-in-one lock, the delegate lock, and the
    /// single-key locks of the default set, the [recommended](recommended_set) one and
    /// `slh-dsa-sha2-128-24`.
    pub fn embedded() -> impl Iterator<Item = Self> {
        let limited_use = "slh-dsa-sha2-128-24".parse().expect("it is a set");
        let binaries: [(_, &'static [u8]); _] = [
            (
                LockKind::Single(ParamSet::DEFAULT),
                include_bytes!("../../locks/sphincsplus_lock"),
            ),
            (
                LockKind::AllInOne,
                include_bytes!("../../locks/all_in_one_lock"),
            ),
            (
                LockKind::Single(recommended_set()),
                include_bytes!("../../locks/standard_lock"),
            ),
            (
                LockKind::Single(limited_use),
                include_bytes!("../../locks/limited_use_lock"),
            ),
            (
                LockKind::Delegate,
                include_bytes!("../../locks/delegate_lock"),
            ),
        ];
        binaries.into_iter().map(|(kind, binary)| Self {
            kind,
            binary: Bytes::from_static(binary),
        })
    }

    /// The embedded lock for a key of this set: its own, or else the all-in-one lock.
    pub fn for_set(set: ParamSet) -> Result<Self> {
        let embedded = |kind| Self::embedded().find(|code| code.kind == kind);
        let is_shared = set.is_fips205() && !set.is_limited_use();
        let shared = || embedded(LockKind::AllInOne).filter(|_| is_shared);
        let code = embedded(LockKind::Single(set)).or_else(shared);
        code.ok_or_else(|| Cause::NotEmbedded(LockKind::Single(set)).into())
    }

    /// What it is, in words, and whether it is a released build.
    pub fn name(&self) -> String {
        let registry = Registry::new(Network(H256::default()), Vec::new());
        (registry.provenance(&self.deployed_at(OutPoint::null()))).name()
    }

    /// This code, as it is once it lies at `out_point`.
    pub fn deployed_at(&self, out_point: OutPoint) -> Deployment {
        Deployment::new(self.kind, data_hash(&self.binary), out_point)
    }
}

/// What the user says a binary is.
#[derive(Clone, Copy, Debug, Default)]
pub struct KindHint {
    /// Which lock.
    pub lock: Option<LockName>,
    /// The set of a single-key lock.
    pub set: Option<ParamSet>,
}

impl KindHint {
    /// The binary as what it is said or known to be, or without one, the embedded lock that fits.
    pub fn code(self, binary: Option<Bytes>) -> Result<LockCode> {
        if let Some(binary) = binary {
            let known = Releases::default()
                .find(&data_hash(&binary))
                .map(|it| it.kind);
            let kind = self.kind_or(known)?;
            return Ok(LockCode { kind, binary });
        }
        let kind = self.kind_or(None)?;
        let embedded = LockCode::embedded().find(|code| code.kind == kind);
        embedded.ok_or_else(|| Cause::NotEmbedded(kind).into())
    }

    /// What is said, else what is known, else the default lock.
    pub(super) fn kind_or(self, known: Option<LockKind>) -> Result<LockKind> {
        let default = LockKind::Single(ParamSet::DEFAULT);
        match (self.lock, self.set) {
            (Some(LockName::AllInOne), None) => Ok(LockKind::AllInOne),
            (Some(LockName::AllInOne), Some(_)) => Err(Cause::SetForAllInOne.into()),
            (Some(LockName::Delegate), None) => Ok(LockKind::Delegate),
            (Some(LockName::Delegate), Some(_)) => Err(Cause::SetForDelegate.into()),
            (_, Some(set)) => Ok(LockKind::Single(set)),
            (Some(LockName::Single), None) => {
                Ok(known.filter(|it| it.set().is_some()).unwrap_or(default))
            }
            (None, None) => Ok(known.unwrap_or(default)),
        }
    }
}
