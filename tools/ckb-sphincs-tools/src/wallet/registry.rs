//! The locks that the tool knows on one chain. Nothing here needs a node.

use ckb_sdk::ScriptId;
use ckb_sdk::constants::{
    ACP_TYPE_HASH_AGGRON, ACP_TYPE_HASH_LINA, DAO_TYPE_HASH, MultisigScript, SIGHASH_TYPE_HASH,
    TYPE_ID_CODE_HASH,
};
use ckb_types::H256;
use ckb_types::core::ScriptHashType;
use ckb_types::packed::{OutPoint, Script};

use super::deployment::{Deployment, LockCode, permanent_lock};
use crate::Result;
use crate::error::{ensure, error};
use crate::text::to_hex;
use crate::tx::Network;

pub struct Registry {
    pub network: Network,
    /// The recorded deployments, then Nervos's if this chain has one.
    pub deployments: Vec<Deployment>,
    /// The embedded locks, whether or not they are deployed.
    pub embedded: Vec<Deployment>,
}

/// What a lock that is not known to strand funds turns out to be.
pub enum Recognised<'a> {
    System(&'static str),
    Deployed(&'a Deployment),
    /// An embedded lock of which this chain has no record.
    Unrecorded(&'a Deployment),
    Unknown,
}

struct SystemLock {
    name: &'static str,
    id: ScriptId,
    args_lens: &'static [usize],
    /// Empty for a lock in every chain's genesis block.
    networks: &'static [Network],
}

const SYSTEM_LOCKS: [SystemLock; 5] = [
    SystemLock {
        name: "default secp256k1 lock",
        id: ScriptId::new_type(SIGHASH_TYPE_HASH),
        args_lens: &[20],
        networks: &[],
    },
    SystemLock {
        name: "secp256k1 multisig lock",
        id: MultisigScript::Legacy.script_id(),
        args_lens: &[20, 28],
        networks: &[],
    },
    SystemLock {
        name: "secp256k1 multisig lock, version 2",
        id: MultisigScript::V2.script_id(),
        args_lens: &[20, 28],
        networks: &[Network::MAINNET, Network::TESTNET],
    },
    SystemLock {
        name: "anyone-can-pay lock",
        id: ScriptId::new_type(ACP_TYPE_HASH_LINA),
        args_lens: &[20, 21, 22],
        networks: &[Network::MAINNET],
    },
    SystemLock {
        name: "anyone-can-pay lock",
        id: ScriptId::new_type(ACP_TYPE_HASH_AGGRON),
        args_lens: &[20, 21, 22],
        networks: &[Network::TESTNET],
    },
];

impl Registry {
    pub fn new(network: Network, mut deployments: Vec<Deployment>) -> Self {
        deployments.extend(Deployment::existing(&network));
        let embedded = LockCode::embedded().map(|code| code.deployed_at(OutPoint::null()));
        Self {
            network,
            deployments,
            embedded: embedded.collect(),
        }
    }

    /// One deployment for each way of naming code, however many cells hold that code.
    pub fn distinct(&self) -> Vec<&Deployment> {
        let mut distinct: Vec<&Deployment> = Vec::new();
        for deployment in &self.deployments {
            if !distinct
                .iter()
                .any(|seen| seen.code_hash == deployment.code_hash)
            {
                distinct.push(deployment);
            }
        }
        distinct
    }

    /// Fails for a lock under which funds are known to be stranded.
    pub fn recognise(&self, lock: &Script) -> Result<Recognised<'_>> {
        let code_hash: H256 = lock.code_hash().into();
        let has_this_code = |deployment: &&Deployment| deployment.code_hash == code_hash;
        let deployed = self.deployments.iter().find(has_this_code);
        if let Some(known) = deployed.or_else(|| self.embedded.iter().find(has_this_code)) {
            check_form(lock, &known.kind.to_string(), known.hash_type, &[32])?;
            return Ok(deployed.map_or(Recognised::Unrecorded(known), Recognised::Deployed));
        }
        if let Some(system) = SYSTEM_LOCKS.iter().find(|s| s.id.code_hash == code_hash) {
            let is_here = system.networks.is_empty() || system.networks.contains(&self.network);
            ensure!(
                is_here,
                Refused,
                "it names the {} of another network",
                system.name
            );
            check_form(lock, system.name, system.id.hash_type, system.args_lens)?;
            return Ok(Recognised::System(system.name));
        }
        for network in [Network::MAINNET, Network::TESTNET] {
            let existing = Deployment::existing(&network);
            ensure!(
                !existing.is_some_and(|it| it.code_hash == code_hash || it.data_hash == code_hash),
                Refused,
                "it names the all-in-one lock of {network} in a way that cannot be spent on {}",
                self.network
            );
        }
        let is_no_lock = [H256::default(), DAO_TYPE_HASH, TYPE_ID_CODE_HASH].contains(&code_hash);
        ensure!(!is_no_lock, Refused, "its code hash is not that of a lock");
        let has_vm = matches!(hash_type_name(lock), "type" | "data" | "data1" | "data2");
        ensure!(
            has_vm,
            Refused,
            "its hash type selects a VM that does not exist"
        );
        Ok(Recognised::Unknown)
    }

    /// What a lock is, in words.
    pub fn describe(&self, lock: &Script) -> String {
        match self.recognise(lock) {
            _ if *lock == permanent_lock() => "no key: this cell can never be spent".into(),
            Ok(Recognised::System(name)) => name.into(),
            Ok(Recognised::Deployed(known)) => format!("{} ({})", known.kind, known.origin()),
            Ok(Recognised::Unrecorded(known)) => {
                format!(
                    "{} ({}, no deployment recorded here)",
                    known.kind,
                    known.origin()
                )
            }
            Ok(Recognised::Unknown) => format!(
                "UNKNOWN lock (code hash {}, hash type {})",
                to_hex(lock.code_hash().raw_data()),
                hash_type_name(lock)
            ),
            Err(error) => format!("REFUSED, as it may be unspendable: {error}"),
        }
    }
}

fn check_form(lock: &Script, name: &str, hash_type: ScriptHashType, lens: &[usize]) -> Result<()> {
    if lock.hash_type() != hash_type.into() {
        let (found, right) = (hash_type_name(lock), name_of(hash_type));
        return Err(error!(
            Refused,
            "it names the {name} with hash type {found}, not {right}"
        ));
    }
    let found = lock.args().len();
    ensure!(
        lens.contains(&found),
        Refused,
        "it has {found} bytes of args, and the {name} takes {}",
        lens[0]
    );
    Ok(())
}

pub fn hash_type_name(lock: &Script) -> &'static str {
    ScriptHashType::try_from(lock.hash_type()).map_or("invalid", name_of)
}

pub fn name_of(hash_type: ScriptHashType) -> &'static str {
    match hash_type {
        ScriptHashType::Type => "type",
        ScriptHashType::Data => "data",
        ScriptHashType::Data1 => "data1",
        ScriptHashType::Data2 => "data2",
        _ => "invalid",
    }
}
