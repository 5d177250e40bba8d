//! Scripts that others deployed: those of every genesis block, and the common ones beside them.

use ckb_types::bytes::Bytes;
use ckb_types::core::{DepType, ScriptHashType};
use ckb_types::packed::{CellDep, CellOutput, OutPoint, Script};
use ckb_types::prelude::*;
use ckb_types::{H256, h256};

use crate::address::Network;

/// The code hash of the default secp256k1 lock.
pub const SECP: H256 = h256!("0x9bd7e06f3ecf4be0f2fcd2188b23f1b9fcc88e5d4b65a8637b17723bbda3cce8");
/// The code hash of the Nervos DAO's type script.
pub const DAO: H256 = h256!("0x82d76d1b75fe2fd9a27dfbaa65a039221a380d76c926f378d3f81cf3e7e13f2e");
/// The code hash of the type ID script, which is built into the node.
pub const TYPE_ID: H256 = h256!("0x545950455f4944");

/// The code hash of the secp256k1 multisig lock in every genesis block.
pub const MULTISIG: H256 =
    h256!("0x5c5069eb0857efc65e1bca0c07df34c31663b3622fd3876c876320fc9634e2a8");
/// The data hash of its second version.
pub const MULTISIG_V2: H256 =
    h256!("0x36c971b8d41fbd94aabca77dc75e826729ac98447b46f91e00796155dddb0d29");
/// The code hash of the anyone-can-pay lock on mainnet.
pub const MAINNET_ANYONE_CAN_PAY: H256 =
    h256!("0xd369597ff47f29fbc0d47d2e3775370d1250b85140c670e4718af712983a2354");
/// The same on testnet.
pub const TESTNET_ANYONE_CAN_PAY: H256 =
    h256!("0x3419a1c09eb2567f6552ee7a8ecffd64155cffe0f1796e6e61ec088d740c1356");
/// The data hash of the anyone-can-pay lock's code, which names it on any chain.
pub const ANYONE_CAN_PAY_CODE: H256 =
    h256!("0xcd69ba816f7471e59110058aa37387c362ed9a240cd178f7bb1ecee386cb31e6");

/// Which family a [`SystemLock`] is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Default,
    Multisig,
    AnyoneCanPay,
}

pub(crate) struct SystemLock {
    pub name: &'static str,
    pub family: Family,
    pub code_hash: H256,
    pub hash_type: ScriptHashType,
    /// Empty for a lock in every chain's genesis block.
    networks: &'static [Network],
}

impl SystemLock {
    pub fn is_on(&self, network: &Network) -> bool {
        self.networks.is_empty() || self.networks.contains(network)
    }

    /// After the 20 bytes of a key come a time lock, or the least amounts to accept.
    pub fn args_lens(&self) -> &'static [usize] {
        match self.family {
            Family::Default => &[20],
            Family::Multisig => &[20, 28],
            Family::AnyoneCanPay => &[20, 21, 22],
        }
    }
}

pub(crate) const SYSTEM_LOCKS: [SystemLock; 5] = [
    SystemLock {
        name: "default secp256k1 lock",
        family: Family::Default,
        code_hash: SECP,
        hash_type: ScriptHashType::Type,
        networks: &[],
    },
    SystemLock {
        name: "secp256k1 multisig lock",
        family: Family::Multisig,
        code_hash: MULTISIG,
        hash_type: ScriptHashType::Type,
        networks: &[],
    },
    SystemLock {
        name: "secp256k1 multisig lock, version 2",
        family: Family::Multisig,
        code_hash: MULTISIG_V2,
        hash_type: ScriptHashType::Data1,
        networks: &[Network::MAINNET, Network::TESTNET],
    },
    SystemLock {
        name: "anyone-can-pay lock",
        family: Family::AnyoneCanPay,
        code_hash: MAINNET_ANYONE_CAN_PAY,
        hash_type: ScriptHashType::Type,
        networks: &[Network::MAINNET],
    },
    SystemLock {
        name: "anyone-can-pay lock",
        family: Family::AnyoneCanPay,
        code_hash: TESTNET_ANYONE_CAN_PAY,
        hash_type: ScriptHashType::Type,
        networks: &[Network::TESTNET],
    },
];

/// The first lock of a family on a chain, with these args.
pub(crate) fn lock_of(family: Family, network: &Network, args: &[u8]) -> Option<Script> {
    let is_it = |lock: &&SystemLock| lock.family == family && lock.is_on(network);
    let lock = SYSTEM_LOCKS.iter().find(is_it)?;
    Some(script(&lock.code_hash, lock.hash_type, args))
}

/// A script from its three parts.
pub fn script(code_hash: &H256, hash_type: ScriptHashType, args: &[u8]) -> Script {
    Script::new_builder()
        .code_hash(code_hash.clone())
        .hash_type(hash_type)
        .args(Bytes::copy_from_slice(args))
        .build()
}

/// The default lock of the secp256k1 key with these args.
pub fn secp_lock(args: [u8; 20]) -> Script {
    script(&SECP, ScriptHashType::Type, &args)
}

/// Every way to name the anyone-can-pay lock on a chain, with these args.
pub fn anyone_can_pay_locks(network: &Network, args: &[u8]) -> Vec<Script> {
    use ScriptHashType::{Data, Data1, Data2};
    let by_data = [Data, Data1, Data2].map(|it| script(&ANYONE_CAN_PAY_CODE, it, args));
    let by_type = lock_of(Family::AnyoneCanPay, network, args);
    by_type.into_iter().chain(by_data).collect()
}

/// Whether `lock` is the anyone-can-pay lock of any chain, with args that it accepts.
pub fn is_anyone_can_pay(lock: &Script) -> bool {
    let args = lock.args().raw_data();
    let is_on = |network| anyone_can_pay_locks(network, &args).contains(lock);
    (20..=22).contains(&args.len()) && (is_on(&Network::MAINNET) || is_on(&Network::TESTNET))
}

/// The dep group of anyone-can-pay on mainnet and testnet. Making a cell does not run its lock, so
/// nothing on the chain need lead from such a cell to its code.
pub fn known_deps(network: &Network) -> Vec<CellDep> {
    let groups = [
        (
            Network::MAINNET,
            h256!("0x4153a2014952d7cac45f285ce9a7c5c0c0e1b21f2d378b82ac1433cb11c25c4d"),
        ),
        (
            Network::TESTNET,
            h256!("0xec26b0f85ed839ece5f11c4c4e837ec359f5adc4420410f6453b1f6b60fb96a6"),
        ),
    ];
    let here = groups.into_iter().filter(|(it, _)| it == network);
    let dep = |tx: H256| CellDep::new_builder().out_point(OutPoint::new(tx.into(), 0));
    here.map(|(_, tx)| dep(tx).dep_type(DepType::DepGroup).build())
        .collect()
}

/// No code has a hash of zero, so a cell under this lock stays for ever.
pub fn permanent_lock() -> Script {
    Script::default()
}

/// CKB's hash of some bytes, by which a script can name its code.
pub fn data_hash(data: &[u8]) -> H256 {
    CellOutput::calc_data_hash(data).into()
}

/// A script's hash type as the node's RPC spells it, or `invalid` if no VM goes with it.
pub fn hash_type_name(script: &Script) -> &'static str {
    ScriptHashType::try_from(script.hash_type()).map_or("invalid", name_of)
}

/// The same for a hash type alone.
pub fn name_of(hash_type: ScriptHashType) -> &'static str {
    match hash_type {
        ScriptHashType::Type => "type",
        ScriptHashType::Data => "data",
        ScriptHashType::Data1 => "data1",
        ScriptHashType::Data2 => "data2",
        _ => "invalid",
    }
}
