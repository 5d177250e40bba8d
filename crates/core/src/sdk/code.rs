//! The code that a caller names, and whether an address under it can be spent.

use ckb_types::H256;
use ckb_types::core::ScriptHashType;
use ckb_types::packed::{CellDep, Script};
use ckb_types::prelude::*;

use crate::address::Network;
use crate::check::check_fit;
use crate::deployment::{Deployment, LockKind};
use crate::owner::Owner;
use crate::registry::{Recognised, Registry};
use crate::system::{name_of, script};
use crate::text::parse_hex_array;
use crate::{Result, ensure, error};

/// Reads `mainnet`, `testnet`, or `dev` for any other chain.
pub fn parse_network(name: &str) -> Result<Network> {
    match &*name.trim().to_ascii_lowercase() {
        "mainnet" => Ok(Network::MAINNET),
        "testnet" => Ok(Network::TESTNET),
        "dev" => Ok(Network(H256::default())),
        _ => Err(error!(
            Input,
            "the network is \"mainnet\", \"testnet\" or \"dev\""
        )),
    }
}

/// How lock scripts name a lock's code, and where a transaction finds it.
#[derive(Clone, Debug)]
pub struct Code {
    hash: H256,
    hash_type: ScriptHashType,
    /// The cell dep that holds the code.
    pub dep: CellDep,
    /// Whether the caller vouches for code that is neither a released lock nor Nervos's.
    pub trusted: bool,
}

impl Code {
    /// Code that is not trusted, from its hash in hex and the name of its hash type.
    pub fn parse(hash: &str, hash_type: &str, dep: CellDep) -> Result<Self> {
        use ScriptHashType::{Data, Data1, Data2, Type};
        let is_named = |it: &ScriptHashType| name_of(*it).eq_ignore_ascii_case(hash_type.trim());
        let hash_type = [Type, Data, Data1, Data2].into_iter().find(is_named);
        Ok(Self {
            hash: H256(parse_hex_array(hash).map_err(|cause| cause.about("the code hash"))?),
            hash_type: hash_type.ok_or_else(|| {
                error!(Input, "the hash type is \"data1\", \"data2\" or \"type\"")
            })?,
            dep,
            trusted: false,
        })
    }

    /// Nervos's own lock of the all-in-one format.
    pub fn nervos(network: &Network) -> Result<Self> {
        let deployment = Deployment::existing(network)
            .ok_or_else(|| error!(Input, "Nervos's lock is on mainnet and testnet only"))?;
        let dep = CellDep::new_builder().out_point(deployment.out_point().clone());
        Ok(Self {
            hash: deployment.code_hash().clone(),
            hash_type: deployment.hash_type(),
            dep: dep.build(),
            trusted: false,
        })
    }

    /// The locks of a chain. Code that only the caller vouches for is among them, as a build of
    /// the lock that `owner` needs.
    pub(super) fn registry(&self, owner: &Owner, network: &Network) -> Registry {
        let mut registry = Registry::new(network.clone(), Vec::new());
        let lock = script(&self.hash, self.hash_type, &owner.args());
        if self.hash_type != ScriptHashType::Type
            && registry.code_of(&lock).is_none()
            && let Some(kind) = LockKind::of(owner)
        {
            registry.insert(Deployment::new(
                kind,
                self.hash.clone(),
                self.dep.out_point(),
            ));
        }
        registry
    }

    /// The lock of `owner` as this code is named, then under the code's other hash types.
    ///
    /// Trust lets unknown code pass, and never code that is known to strand the funds.
    pub(super) fn locks(&self, owner: &Owner, network: &Network) -> Result<Vec<Script>> {
        ensure!(
            self.hash_type != ScriptHashType::Data,
            Refused,
            "hash type \"data\" selects a VM that cannot run the lock: use \"data1\""
        );
        let lock = script(&self.hash, self.hash_type, &owner.args());
        let recognised = Registry::new(network.clone(), Vec::new()).recognise(&lock)?;
        let (Recognised::Deployed(known) | Recognised::Unrecorded(known)) = recognised else {
            ensure!(
                self.trusted,
                Refused,
                "its code is neither a released lock nor Nervos's; if you have checked the code \
                 yourself, say that it is trusted"
            );
            return Ok(vec![lock]);
        };
        check_fit(&known, owner)?;
        let can_run = |form: &Deployment| check_fit(form, owner).is_ok();
        let others = known.forms().filter(|form| *form != known && can_run(form));
        let others = others.map(|form| form.lock(owner));
        Ok(std::iter::once(lock).chain(others).collect())
    }
}
