//! The other locks of a secp256k1 key, built from their formats alone.

use ckb_types::core::{EpochNumberWithFraction, ScriptHashType};
use ckb_types::h256;
use ckb_types::packed::Script;
use ckb_types::prelude::*;

use crate::assets::sdk_binary;
use crate::{blake2b, script, script_of};

/// The flags of a `since`.
pub const RELATIVE: u64 = 0x80 << 56;
pub const EPOCH: u64 = 0x20 << 56;
pub const SECONDS: u64 = 0x40 << 56;

/// The code hash and hash type of a multisig lock.
pub type Version = ([u8; 32], ScriptHashType);

pub const VERSIONS: [Version; 2] = [
    (
        h256!("0x5c5069eb0857efc65e1bca0c07df34c31663b3622fd3876c876320fc9634e2a8").0,
        ScriptHashType::Type,
    ),
    (
        h256!("0x36c971b8d41fbd94aabca77dc75e826729ac98447b46f91e00796155dddb0d29").0,
        ScriptHashType::Data1,
    ),
];

/// The `since` of `number + index / length` epochs.
pub fn epochs(number: u64, index: u64, length: u64) -> u64 {
    EPOCH | EpochNumberWithFraction::new_unchecked(number, index, length).full_value()
}

/// The multisig of the one key whose default lock is `owner`, with a lock time if there is one.
pub fn lock_time(version: Version, owner: &Script, since: Option<u64>) -> Script {
    let config = [&[0, 0, 1, 1], &owner.args().raw_data()[..]].concat();
    let mut args = blake2b("ckb-default-hash", &config)[..20].to_vec();
    args.extend(since.into_iter().flat_map(u64::to_le_bytes));
    script(version.0, version.1, &args)
}

/// A cheque that names its code by the data hash.
pub fn cheque(receiver: &Script, sender: &Script) -> Script {
    let names = [receiver, sender].map(|it| it.calc_script_hash().as_slice()[..20].to_vec());
    script_of(&sdk_binary("ckb-cheque-script"), &names.concat())
}

/// Mainnet's first anyone-can-pay lock for the key whose default lock is `owner`. No crate ships its
/// code.
pub fn legacy_anyone_can_pay(owner: &Script) -> Script {
    let code = h256!("0x0fb343953ee78c9986b091defb6252154e0bb51044fd2879fde5b27314506111");
    script(code, ScriptHashType::Data, &owner.args().raw_data())
}
