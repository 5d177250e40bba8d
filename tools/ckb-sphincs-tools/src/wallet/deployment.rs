//! Lock binaries, and the cells that hold them.

use std::fmt;

use ckb_types::bytes::Bytes;
use ckb_types::core::ScriptHashType;
use ckb_types::packed::{CellOutput, OutPoint, Script};
use ckb_types::prelude::*;
use ckb_types::{H256, h256};

use crate::sphincs::ParamSet;
use crate::tx::{Cell, Network, Owner};

/// Which lock a binary is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LockKind {
    /// The single-key lock for this set.
    Single(ParamSet),
    /// The all-in-one lock.
    AllInOne,
}

impl LockKind {
    /// The lock that `owner` needs, unless that is the secp256k1 lock.
    pub(crate) fn of(owner: &Owner) -> Option<Self> {
        match owner {
            Owner::Secp(_) => None,
            Owner::Single(key) => Some(Self::Single(key.set())),
            Owner::AllInOne(_) => Some(Self::AllInOne),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Single(_) => "single",
            Self::AllInOne => "all-in-one",
        }
    }

    pub(crate) fn set(self) -> Option<ParamSet> {
        match self {
            Self::Single(set) => Some(set),
            Self::AllInOne => None,
        }
    }
}

impl fmt::Display for LockKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Single(set) => write!(formatter, "single-key lock, {set}"),
            Self::AllInOne => formatter.write_str("all-in-one lock"),
        }
    }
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
    /// The released binaries inside this crate: the default set's lock, and the all-in-one lock.
    pub fn embedded() -> impl Iterator<Item = Self> {
        let binaries: [(_, &'static [u8]); _] = [
            (
                LockKind::Single(ParamSet::DEFAULT),
                include_bytes!("../../locks/sphincsplus_lock"),
            ),
            (
                LockKind::AllInOne,
                include_bytes!("../../locks/all_in_one_lock"),
            ),
        ];
        binaries.into_iter().map(|(kind, binary)| Self {
            kind,
            binary: Bytes::from_static(binary),
        })
    }

    /// This code, as it is once it lies at `out_point`.
    pub fn deployed_at(&self, out_point: OutPoint) -> Deployment {
        Deployment::new(self.kind, data_hash(&self.binary), out_point)
    }
}

pub(crate) fn data_hash(data: &[u8]) -> H256 {
    CellOutput::calc_data_hash(data).into()
}

/// A cell that holds a lock's code, and how lock scripts name that code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deployment {
    pub(crate) kind: LockKind,
    pub(crate) data_hash: H256,
    pub(crate) out_point: OutPoint,
    pub(crate) code_hash: H256,
    pub(crate) hash_type: ScriptHashType,
}

const MAINNET_CODE: H256 =
    h256!("0x49417a0ed39196e8d90d0088ca98bf6b881966ba1c2ea12160ca42141787565e");
const TESTNET_CODE: H256 =
    h256!("0x147ecbb5c5127d982ee1362d2c2bb4267803da2eb006d150e88af6caaa0a7eaf");

impl Deployment {
    /// Code that is named by its data hash, so that no key can swap it.
    ///
    /// The hash type is `data1`: `data` selects a VM without the instructions that the locks use.
    pub fn new(kind: LockKind, data_hash: H256, out_point: OutPoint) -> Self {
        Self {
            kind,
            code_hash: data_hash.clone(),
            data_hash,
            out_point,
            hash_type: ScriptHashType::Data1,
        }
    }

    /// Nervos's own lock of the all-in-one format, on mainnet and testnet.
    pub fn existing(network: &Network) -> Option<Self> {
        let at = |data_hash, tx_hash: H256| {
            Self::new(
                LockKind::AllInOne,
                data_hash,
                OutPoint::new(tx_hash.into(), 0),
            )
        };
        if *network == Network::TESTNET {
            let tx = h256!("0x631d9a6049fb1fc3790e89d9daf35abe535b5e754cd8c3404319319710f0b106");
            return Some(at(TESTNET_CODE, tx));
        }
        let tx = h256!("0x4598d00df2f3dc8bc40eee38689a539c94f6cc3720b7a2a6746736daa60f500a");
        (*network == Network::MAINNET).then(|| Self {
            code_hash: h256!("0x302d35982f865ebcbedb9a9360e40530ed32adb8e10b42fbbe70d8312ff7cedf"),
            hash_type: ScriptHashType::Type,
            ..at(MAINNET_CODE, tx)
        })
    }

    /// Which lock this is.
    pub fn kind(&self) -> LockKind {
        self.kind
    }

    /// The code cell.
    pub fn out_point(&self) -> &OutPoint {
        &self.out_point
    }

    /// Whether someone holds keys that can replace the code under existing cells.
    pub fn is_upgradable(&self) -> bool {
        self.hash_type == ScriptHashType::Type
    }

    /// The lock script of `owner` under this code.
    pub fn lock(&self, owner: &Owner) -> Script {
        self.lock_with_args(owner.args())
    }

    pub(crate) fn lock_with_args(&self, args: Bytes) -> Script {
        Script::new_builder()
            .code_hash(self.code_hash.clone())
            .hash_type(self.hash_type)
            .args(args)
            .build()
    }

    /// Whether `lock` runs this code.
    pub(crate) fn runs(&self, lock: &Script) -> bool {
        self.lock_with_args(lock.args().raw_data()) == *lock
    }

    /// Whether `cell` can stand in for the code cell.
    pub(crate) fn is_held_by(&self, cell: &Cell) -> bool {
        data_hash(&cell.data) == self.data_hash
            && provides(cell, &self.lock_with_args(Bytes::new()))
    }

    /// Whether the binary is Nervos's and not this project's.
    pub(crate) fn is_existing(&self) -> bool {
        [MAINNET_CODE, TESTNET_CODE].contains(&self.data_hash)
    }

    /// Nervos's binary spawns a process for each set, which `data1` cannot do.
    pub(crate) fn can_mix_sets(&self) -> bool {
        !self.is_existing() || self.hash_type != ScriptHashType::Data1
    }

    /// Where the code comes from and who can change it, for the user.
    pub(crate) fn origin(&self) -> String {
        let code = format!("code 0x{}", hex::encode(&self.code_hash.0[..4]));
        if self.is_upgradable() {
            format!("Nervos's {code}, UPGRADABLE: a 3-of-5 secp256k1 multisig can replace it")
        } else if self.is_existing() {
            format!("Nervos's {code}")
        } else {
            code
        }
    }
}

/// Whether `cell` holds the code that `script` names.
pub(crate) fn provides(cell: &Cell, script: &Script) -> bool {
    let name = match script.hash_type() == ScriptHashType::Type.into() {
        true => cell.output.type_().to_opt().map(|t| t.calc_script_hash()),
        false => Some(CellOutput::calc_data_hash(&cell.data)),
    };
    name == Some(script.code_hash())
}

/// No code has a hash of zero, so a cell under this lock stays for ever.
pub(crate) fn permanent_lock() -> Script {
    Script::default()
}
