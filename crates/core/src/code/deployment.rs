//! Lock binaries, and the cells that hold them.

use std::fmt;

use ckb_types::core::ScriptHashType;
use ckb_types::packed::{OutPoint, Script};
use ckb_types::{H256, h256};

use crate::address::Network;
use crate::cell::Cell;
use crate::owner::Owner;
use crate::sphincs::ParamSet;
use crate::system::{data_hash, script};

/// Which lock a binary is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LockKind {
    /// The single-key lock for this set.
    Single(ParamSet),
    /// The all-in-one lock.
    AllInOne,
    /// The delegate lock, which has no key of its own.
    Delegate,
}

impl LockKind {
    /// The lock that `owner` needs, unless that is the secp256k1 lock.
    pub fn of(owner: &Owner) -> Option<Self> {
        match owner {
            Owner::Secp(_) | Owner::SecpOnTerms(_) => None,
            Owner::Single(key) => Some(Self::Single(key.set())),
            Owner::AllInOne(_) => Some(Self::AllInOne),
        }
    }

    /// As files and flags spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Single(_) => "single",
            Self::AllInOne => "all-in-one",
            Self::Delegate => "delegate",
        }
    }

    /// The set of a single-key lock.
    pub fn set(self) -> Option<ParamSet> {
        match self {
            Self::Single(set) => Some(set),
            Self::AllInOne | Self::Delegate => None,
        }
    }
}

impl fmt::Display for LockKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Single(set) => write!(formatter, "single-key lock, {set}"),
            Self::AllInOne => formatter.write_str("all-in-one lock"),
            Self::Delegate => formatter.write_str("delegate lock"),
        }
    }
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
    pub fn existing(network: impl Into<Network>) -> Option<Self> {
        let network = network.into();
        let at = |data_hash, tx_hash: H256| {
            Self::new(
                LockKind::AllInOne,
                data_hash,
                OutPoint::new(tx_hash.into(), 0),
            )
        };
        if network == Network::TESTNET {
            let tx = h256!("0x631d9a6049fb1fc3790e89d9daf35abe535b5e754cd8c3404319319710f0b106");
            return Some(at(TESTNET_CODE, tx));
        }
        let tx = h256!("0x4598d00df2f3dc8bc40eee38689a539c94f6cc3720b7a2a6746736daa60f500a");
        (network == Network::MAINNET).then(|| Self {
            code_hash: h256!("0x302d35982f865ebcbedb9a9360e40530ed32adb8e10b42fbbe70d8312ff7cedf"),
            hash_type: ScriptHashType::Type,
            ..at(MAINNET_CODE, tx)
        })
    }

    /// The same code in another cell.
    pub fn at(&self, out_point: OutPoint) -> Self {
        Self {
            out_point,
            ..self.clone()
        }
    }

    /// Which lock this is.
    pub fn kind(&self) -> LockKind {
        self.kind
    }

    /// The code cell.
    pub fn out_point(&self) -> &OutPoint {
        &self.out_point
    }

    /// The hash of the code's bytes.
    pub fn data_hash(&self) -> &H256 {
        &self.data_hash
    }

    /// The code hash of its lock scripts.
    pub fn code_hash(&self) -> &H256 {
        &self.code_hash
    }

    /// The hash type of the addresses that are made under it.
    pub fn hash_type(&self) -> ScriptHashType {
        self.hash_type
    }

    /// Each hash type under which the code runs. `data2` only selects a newer VM than `data1`.
    pub fn hash_types(&self) -> &'static [ScriptHashType] {
        match self.hash_type {
            ScriptHashType::Type => &[ScriptHashType::Type],
            _ => &[ScriptHashType::Data1, ScriptHashType::Data2],
        }
    }

    /// The same code as `lock` names it, if `lock` runs this code.
    pub fn as_named_by(&self, lock: &Script) -> Option<Self> {
        let mut forms = self.forms();
        forms.find(|form| form.lock_with_args(&lock.args().raw_data()) == *lock)
    }

    /// The same code under each of its [`hash_types`](Self::hash_types).
    pub fn forms(&self) -> impl Iterator<Item = Self> {
        self.hash_types().iter().map(|&hash_type| Self {
            hash_type,
            ..self.clone()
        })
    }

    /// Whether someone holds keys that can replace the code under existing cells.
    pub fn is_upgradable(&self) -> bool {
        self.hash_type == ScriptHashType::Type
    }

    /// The lock script of `owner` under this code.
    pub fn lock(&self, owner: &Owner) -> Script {
        self.lock_with_args(&owner.args())
    }

    /// The lock script with any args.
    pub fn lock_with_args(&self, args: &[u8]) -> Script {
        script(&self.code_hash, self.hash_type, args)
    }

    /// Whether `cell` can stand in for the code cell.
    pub fn is_held_by(&self, cell: &Cell) -> bool {
        data_hash(&cell.data) == self.data_hash && cell.provides(&self.lock_with_args(&[]))
    }

    /// Whether the binary is Nervos's and not this project's.
    pub fn is_existing(&self) -> bool {
        [MAINNET_CODE, TESTNET_CODE].contains(&self.data_hash)
    }

    /// Nervos's binary spawns a process for each set, which `data1` cannot do.
    pub fn can_mix_sets(&self) -> bool {
        !self.is_existing() || self.hash_type != ScriptHashType::Data1
    }

    pub(crate) fn short_hash(&self) -> String {
        format!("0x{}", hex::encode(&self.code_hash.0[..4]))
    }

    /// The code's short name, and whether it is Nervos's. A [`Provenance`] says more.
    ///
    /// [`Provenance`]: crate::provenance::Provenance
    pub fn origin(&self) -> String {
        let code = format!("code {}", self.short_hash());
        if self.is_upgradable() {
            format!("Nervos's {code}, UPGRADABLE: a 3-of-5 secp256k1 multisig can replace it")
        } else if self.is_existing() {
            format!("Nervos's {code}")
        } else {
            code
        }
    }
}
