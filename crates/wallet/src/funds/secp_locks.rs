//! The locks beside the default one under which a secp256k1 key can have cells.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::system::{
    ANYONE_CAN_PAY_CODE, MAINNET_ANYONE_CAN_PAY, MULTISIG, MULTISIG_V2, SECP,
    TESTNET_ANYONE_CAN_PAY, data_hash, script, secp_lock,
};
use ckb_types::bytes::Bytes;
use ckb_types::core::{DepType, ScriptHashType};
use ckb_types::packed::{CellDep, OutPoint, Script};
use ckb_types::prelude::*;
use ckb_types::{H256, h256};

use crate::chain::Search;
use crate::checks::scripts::resolve_deps;
use crate::view::View;

/// What a lock's args mean, and so how a key opens it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    /// The key, and up to two bytes.
    AnyoneCanPay,
    /// The hash of [a multisig of one key](one_of_one), and perhaps a lock time.
    Multisig,
    /// The same, in the second version.
    MultisigV2,
    /// The [names](cheque_name) of the receiver and the sender.
    Cheque,
}

impl Family {
    /// The 20 bytes that stand for `key` in the args.
    pub fn name(self, key: [u8; 20]) -> [u8; 20] {
        match self {
            Self::AnyoneCanPay => key,
            Self::Multisig | Self::MultisigV2 => blake160(&one_of_one(key)),
            Self::Cheque => cheque_name(&secp_lock(key)),
        }
    }
}

struct Code {
    family: Family,
    /// These name it on any chain.
    data_hashes: &'static [H256],
    /// Each is a Type ID, which no other chain can have.
    type_hashes: &'static [H256],
    /// The transactions of mainnet and testnet whose first output is its dep group.
    groups: &'static [H256],
}

const CODES: [Code; 5] = [
    Code {
        family: Family::AnyoneCanPay,
        data_hashes: &[ANYONE_CAN_PAY_CODE],
        type_hashes: &[MAINNET_ANYONE_CAN_PAY, TESTNET_ANYONE_CAN_PAY],
        // Every search for a lock's code tries these.
        groups: &[],
    },
    // The legacy version.
    Code {
        family: Family::AnyoneCanPay,
        data_hashes: &[h256!(
            "0x0fb343953ee78c9986b091defb6252154e0bb51044fd2879fde5b27314506111"
        )],
        type_hashes: &[h256!(
            "0x86a1c6987a4acbe1a887cca4c9dd2ac9fcb07405bbeda51b861b18bbf7492c4b"
        )],
        groups: &[
            h256!("0xa05f28c9b867f8c5682039c10d8e864cf661685252aa74a008d255c33813bb81"),
            h256!("0x4f32b3e39bd1b6350d326fdfafdfe05e5221865c3098ae323096f0bfc69e0a8c"),
        ],
    },
    Code {
        family: Family::Multisig,
        data_hashes: &[h256!(
            "0x43400de165f0821abf63dcac299bbdf7fd73898675ee4ddb099b0a0d8db63bfb"
        )],
        type_hashes: &[MULTISIG],
        // It is in every genesis block.
        groups: &[],
    },
    Code {
        family: Family::MultisigV2,
        data_hashes: &[MULTISIG_V2],
        type_hashes: &[],
        groups: &[
            h256!("0x6888aa39ab30c570c2c30d9d5684d3769bf77265a7973211a3c087fe8efbf738"),
            h256!("0x2eefdeb21f3a3edf697c28a52601b4419806ed60bb427420455cc29a090b26d5"),
        ],
    },
    Code {
        family: Family::Cheque,
        data_hashes: &[h256!(
            "0x28f25f0e9dc4ca642b8055ab17b21d38e4d9a4d2e95a18201e7515699ba35ec1"
        )],
        type_hashes: &[
            h256!("0xe4d4ecc6e5f9a059bf2f7a82cca292083aebc0c421566a52484fe2ec51a9fb0c"),
            h256!("0x60d5f39efce409c587cb9ea359cefdead650ca128f0bd9cb3855348f98c70d5b"),
        ],
        groups: &[
            h256!("0x04632cc459459cf5c9d384b43dee3e36f542a464bdd4127be7d6618ac6f8d268"),
            h256!("0x7f96858be0a9d584b4a9ea190e0420835156a6010a5fde15ffcdc9d9c721ccab"),
        ],
    },
];

/// The ways of naming those locks that anyone has used on this chain, with empty args.
pub(crate) struct SecpLocks<'w> {
    view: View<'w>,
    in_use: Vec<(Script, &'static Code)>,
}

impl<'w> SecpLocks<'w> {
    /// A cell in `code_deps` that holds such a lock's code also names it by its own type script, as
    /// a deployment on a dev chain does.
    pub fn in_use(view: View<'w>, code_deps: &[CellDep]) -> Result<Self> {
        use ScriptHashType::{Data, Data1, Data2, Type};
        let given = resolve_deps(code_deps.to_vec(), |it| view.chain.live_cell(it))?;
        let given = Vec::from_iter(given.iter().filter_map(|cell| {
            let name = cell.output.type_().to_opt()?.calc_script_hash();
            Some((data_hash(&cell.data), H256::from(name)))
        }));
        let mut names = Vec::new();
        for code in &CODES {
            let own = given.iter().filter(|it| code.data_hashes.contains(&it.0));
            let by_type = code.type_hashes.iter().chain(own.map(|it| &it.1));
            let by_data = code.data_hashes.iter();
            let by_data = by_data.flat_map(|hash| [Data, Data1, Data2].map(|it| (hash, it)));
            for (hash, hash_type) in by_type.map(|hash| (hash, Type)).chain(by_data) {
                let lock = script(hash, hash_type, &[]);
                if names.iter().all(|(named, _)| *named != lock) {
                    names.push((lock, code));
                }
            }
        }
        let searches = Vec::from_iter(names.iter().map(|(lock, _)| Search::prefix(lock)));
        let names = names.into_iter().zip(view.chain.are_used(&searches)?);
        let in_use = names.filter_map(|(name, is_used)| is_used.then_some(name));
        Ok(Self {
            view,
            in_use: in_use.collect(),
        })
    }

    /// A search under each lock for the cells of a key. Of cheques it finds those to the key.
    pub fn searches(&self, key: [u8; 20]) -> impl Iterator<Item = (Family, Search)> {
        self.in_use.iter().map(move |(lock, code)| {
            let start = code.family.name(key);
            let lock = lock.clone().as_builder();
            let lock = lock.args(Bytes::copy_from_slice(&start)).build();
            (code.family, Search::prefix(&lock))
        })
    }

    /// The lock of every live cheque on the chain. An index finds args only by their start, and the
    /// sender is at their end.
    pub fn cheques(&self) -> Result<Vec<Script>> {
        let names = self
            .in_use
            .iter()
            .filter(|it| it.1.family == Family::Cheque);
        let searches = Vec::from_iter(names.map(|(lock, _)| Search::prefix(lock)));
        if searches.is_empty() {
            return Ok(Vec::new());
        }
        self.view.progress("Looking for cheques");
        let cells = self.view.chain.cells(&searches)?;
        Ok(cells.iter().map(|it| it.cell.output.lock()).collect())
    }

    /// The family of each.
    pub fn families(&self) -> impl Iterator<Item = Family> {
        self.in_use.iter().map(|(_, code)| code.family)
    }

    /// The family of `lock`, if it is one of these.
    pub fn family_of(&self, lock: &Script) -> Option<Family> {
        self.code_of(lock).map(|code| code.family)
    }

    /// Where the code of `lock` is on mainnet and testnet, or on every chain.
    pub fn known_deps(&self, lock: &Script) -> Result<Vec<CellDep>> {
        let Some(code) = self.code_of(lock) else {
            return Ok(Vec::new());
        };
        let mut groups = Vec::from_iter(code.groups.iter().map(|tx| OutPoint::new(tx.into(), 0)));
        if code.family == Family::Multisig {
            let default_group = self.view.chain.secp_dep()?.out_point();
            groups.push(OutPoint::new(default_group.tx_hash(), 1));
        }
        let group = CellDep::new_builder().dep_type(DepType::DepGroup);
        let dep = |cell| group.clone().out_point(cell).build();
        Ok(groups.into_iter().map(dep).collect())
    }

    fn code_of(&self, lock: &Script) -> Option<&'static Code> {
        let mut names = self.in_use.iter();
        let name = names.find(|(name, _)| Search::prefix(name).matches(lock));
        name.map(|(_, code)| *code)
    }
}

/// Whether a secp256k1 key opens `lock`: it is the default lock, or has a well-known name of another.
pub fn is_secp_lock(lock: &Script) -> bool {
    let hash = H256::from(lock.code_hash());
    let has_it = |code: &Code| code.data_hashes.contains(&hash) || code.type_hashes.contains(&hash);
    hash == SECP || CODES.iter().any(has_it)
}

/// The first 20 bytes of CKB's hash.
fn blake160(bytes: &[u8]) -> [u8; 20] {
    let hash = data_hash(bytes).0;
    *hash.first_chunk().expect("a hash has 32 bytes")
}

/// The multisig that only `key` signs for. A payment with a lock time goes there.
pub(crate) fn one_of_one(key: [u8; 20]) -> Vec<u8> {
    [&[0, 0, 1, 1][..], &key].concat()
}

/// How a cheque names its receiver or its sender.
pub(crate) fn cheque_name(lock: &Script) -> [u8; 20] {
    blake160(lock.as_slice())
}

/// The names of a cheque's receiver and sender, unless its args are malformed.
pub(crate) fn cheque_parties(lock: &Script) -> Option<[[u8; 20]; 2]> {
    match lock.args().raw_data().as_chunks() {
        ([receiver, sender], []) => Some([*receiver, *sender]),
        _ => None,
    }
}
