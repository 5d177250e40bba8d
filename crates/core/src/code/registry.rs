//! The locks that are known on one chain. Nothing here needs a node.

use ckb_types::H256;
use ckb_types::core::ScriptHashType;
use ckb_types::packed::{OutPoint, Script};

use crate::address::Network;
use crate::chain::wallet_locks::WalletLock;
use crate::deployment::{Deployment, LockKind};
use crate::lock::delegate;
use crate::provenance::{Build, Keeping, Provenance};
use crate::releases::{Releases, Standing};
use crate::since::Since;
use crate::system::{self, Family, SYSTEM_LOCKS, hash_type_name, name_of, permanent_lock};
use crate::text::to_hex;
use crate::{Result, ensure, error};

/// The deployments on one chain, and the released locks whether or not they are deployed.
#[derive(Clone, Debug)]
pub struct Registry {
    network: Network,
    deployments: Vec<Deployment>,
    /// Those of them whose cells were seen to be permanent, or to have a quantum-safe owner.
    safe: Vec<Deployment>,
    releases: Releases,
    /// The releases, each with no code cell.
    released: Vec<Deployment>,
}

/// What a lock that is not known to strand funds turns out to be.
#[derive(Debug)]
#[non_exhaustive]
pub enum Recognised {
    /// A lock of the system or of another wallet, by its name, and when its cells can first be
    /// spent if that is not at once.
    System(&'static str, Option<Since>),
    /// A SPHINCS+ lock whose code cell is known.
    Deployed(Deployment),
    /// A released SPHINCS+ lock of which this chain has no record.
    Unrecorded(Deployment),
    /// The delegate lock, whether or not it is recorded.
    Delegate(Delegated),
    /// Anything else.
    Unknown,
}

/// An address under the delegate lock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delegated {
    /// The code, as the address names it. With no record of it, its out point is null.
    pub code: Deployment,
    /// Who can spend, and when.
    pub args: delegate::Args,
}

impl Registry {
    /// The `recorded` deployments, Nervos's if this chain has one, and this project's releases.
    pub fn new(network: Network, recorded: Vec<Deployment>) -> Self {
        let mut deployments = recorded;
        deployments.extend(Deployment::existing(&network));
        let mut registry = Self {
            network,
            deployments,
            safe: Vec::new(),
            releases: Releases::default(),
            released: Vec::new(),
        };
        registry.set_releases(Releases::default());
        registry
    }

    /// Replaces the list of released locks.
    pub fn set_releases(&mut self, releases: Releases) {
        let released = releases.iter();
        let released =
            released.map(|it| Deployment::new(it.kind, it.code_hash.clone(), OutPoint::null()));
        self.released = released.collect();
        self.releases = releases;
    }

    /// Puts a deployment before all others. It is taken on trust.
    pub fn insert(&mut self, deployment: Deployment) {
        self.remove(&deployment);
        self.deployments.insert(0, deployment);
    }

    /// Forgets a deployment.
    pub fn remove(&mut self, deployment: &Deployment) {
        self.deployments.retain(|known| known != deployment);
        self.safe.retain(|known| known != deployment);
    }

    /// Notes that the deployment in `cell` is permanent, or has a quantum-safe owner.
    pub fn mark_safe(&mut self, cell: &OutPoint) {
        let marked = self.deployments.iter().filter(|it| it.out_point == *cell);
        self.safe.extend(marked.cloned());
    }

    /// Whether any cell with this code is [marked as safe](Self::mark_safe).
    pub fn has_safe_copy(&self, code: &Deployment) -> bool {
        self.safe.iter().any(|it| it.data_hash == code.data_hash)
    }

    /// Whether only SPHINCS+ keys can ever spend a cell under `lock`. The delegate lock does not
    /// show that, as it names its owner by a hash.
    ///
    /// It does not matter who holds the code of such a lock: it is named by its hash, so taking it
    /// away stops every spend and allows none.
    pub fn is_quantum_safe(&self, lock: &Script) -> bool {
        self.code_of(lock).is_some_and(|code| {
            !code.is_upgradable() && self.provenance(&code).build != Build::Unreleased
        })
    }

    /// The chain.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The released locks.
    pub fn releases(&self) -> &Releases {
        &self.releases
    }

    /// Every known code cell.
    pub fn deployments(&self) -> &[Deployment] {
        &self.deployments
    }

    /// One deployment for each way of naming code, however many cells hold that code.
    pub fn distinct(&self) -> Vec<&Deployment> {
        let mut distinct: Vec<&Deployment> = Vec::new();
        for deployment in &self.deployments {
            if distinct
                .iter()
                .all(|it| it.code_hash != deployment.code_hash)
            {
                distinct.push(deployment);
            }
        }
        distinct
    }

    /// The released locks that have no known code cell here. Funds can still lie under them.
    pub fn unrecorded(&self) -> impl Iterator<Item = &Deployment> {
        let is_recorded = |released: &Deployment| {
            let mut recorded = self.deployments.iter();
            recorded.any(|it| it.code_hash == released.code_hash)
        };
        self.released.iter().filter(move |it| !is_recorded(it))
    }

    /// Where a deployment's code stands among the releases, if it is one.
    pub fn standing(&self, deployment: &Deployment) -> Option<Standing> {
        Some(self.releases.find(&deployment.data_hash)?.standing)
    }

    /// Whether addresses under this code are recognised with no record of it.
    pub fn is_built_in(&self, deployment: &Deployment) -> bool {
        let existing = Deployment::existing(&self.network);
        let mut built_in = self.released.iter().chain(&existing);
        built_in.any(|it| (&it.code_hash, it.kind) == (&deployment.code_hash, deployment.kind))
    }

    /// What is known of a deployment's code with no node.
    pub fn provenance(&self, deployment: &Deployment) -> Provenance {
        let release = self.releases.find(&deployment.data_hash);
        let build = match release.filter(|it| it.kind == deployment.kind) {
            Some(release) => Build::Released(release.standing),
            None if deployment.is_existing() => Build::Nervos,
            None => Build::Unreleased,
        };
        Provenance {
            deployment: deployment.clone(),
            build,
            keeping: Keeping::Unchecked,
        }
    }

    /// The code of a SPHINCS+ lock that is recorded or released.
    pub fn code_of(&self, lock: &Script) -> Option<Deployment> {
        match self.recognise(lock) {
            Ok(Recognised::Deployed(known) | Recognised::Unrecorded(known)) => Some(known),
            _ => None,
        }
    }

    /// The same, or the code of the delegate lock.
    pub fn any_code_of(&self, lock: &Script) -> Option<Deployment> {
        match self.recognise(lock) {
            Ok(Recognised::Deployed(known) | Recognised::Unrecorded(known)) => Some(known),
            Ok(Recognised::Delegate(delegated)) => Some(delegated.code),
            _ => None,
        }
    }

    /// What `lock` says, if it is the delegate lock in a form that can be spent.
    pub fn delegated(&self, lock: &Script) -> Option<Delegated> {
        match self.recognise(lock) {
            Ok(Recognised::Delegate(delegated)) => Some(delegated),
            _ => None,
        }
    }

    /// The current release of the delegate lock, with a recorded cell if there is one.
    pub fn delegate_code(&self) -> Deployment {
        let built_in = Releases::default();
        let release = built_in
            .iter()
            .find(|it| it.kind == LockKind::Delegate && it.standing == Standing::Current);
        let hash = &release.expect("the list is tested").code_hash;
        let recorded = self.deployments.iter().find(|it| it.code_hash == *hash);
        let cell = recorded.map_or_else(OutPoint::null, |it| it.out_point.clone());
        Deployment::new(LockKind::Delegate, hash.clone(), cell)
    }

    /// Fails for a lock under which funds are known to be stranded.
    pub fn recognise(&self, lock: &Script) -> Result<Recognised> {
        let code_hash: H256 = lock.code_hash().into();
        let has_this_code = |deployment: &&Deployment| deployment.code_hash == code_hash;
        let deployed = self.deployments.iter().find(has_this_code);
        if let Some(known) = deployed.or_else(|| self.released.iter().find(has_this_code)) {
            if known.kind == LockKind::Delegate {
                return recognise_delegate(lock, known);
            }
            check_form(lock, &known.kind.to_string(), known.hash_types(), &[32])?;
            let known = known.as_named_by(lock).expect("the form was checked");
            return Ok(match deployed {
                Some(_) => Recognised::Deployed(known),
                None => Recognised::Unrecorded(known),
            });
        }
        if let Some(system) = SYSTEM_LOCKS.iter().find(|it| it.code_hash == code_hash) {
            let name = system.name;
            let is_here = system.is_on(&self.network);
            ensure!(is_here, Refused, "it names the {name} of another network");
            check_form(lock, name, &[system.hash_type], system.args_lens())?;
            let since = <[u8; 8]>::try_from(&lock.args().raw_data()[20..]).ok();
            let since = since.map(|bytes| Since(u64::from_le_bytes(bytes)));
            return opening_at(name, since.filter(|_| system.family == Family::Multisig));
        }
        if let Some((wallet, network)) = WalletLock::find(&code_hash) {
            let (name, args) = (wallet.name(), lock.args().raw_data());
            let is_here = network == self.network;
            ensure!(is_here, Refused, "it names the {name} of another network");
            check_form(
                lock,
                name,
                &[ScriptHashType::Type],
                &[wallet.args_len(&args)],
            )?;
            if wallet.is_understood(&args)? {
                return opening_at(name, wallet.since(&args));
            }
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
        let is_no_lock = [H256::default(), system::DAO, system::TYPE_ID].contains(&code_hash);
        ensure!(!is_no_lock, Refused, "its code hash is not that of a lock");
        ensure!(
            hash_type_name(lock) != "invalid",
            Refused,
            "its hash type selects a VM that does not exist"
        );
        Ok(Recognised::Unknown)
    }

    /// What a lock is, in words.
    pub fn describe(&self, lock: &Script) -> String {
        match self.recognise(lock) {
            _ if *lock == permanent_lock() => "no key: this cell can never be spent".into(),
            Ok(Recognised::System(name, None)) => name.into(),
            Ok(Recognised::System(name, Some(since))) => {
                format!("{name}, TIME-LOCKED: cannot be spent until {since}")
            }
            Ok(Recognised::Deployed(known) | Recognised::Unrecorded(known)) => {
                self.provenance(&known).name()
            }
            Ok(Recognised::Delegate(Delegated { code, args })) => {
                format!("{}: {args}", self.provenance(&code).name())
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

fn recognise_delegate(lock: &Script, known: &Deployment) -> Result<Recognised> {
    check_hash_type(lock, &known.kind.to_string(), known.hash_types())?;
    let args = delegate::Args::parse(&lock.args().raw_data());
    Ok(Recognised::Delegate(Delegated {
        args: args.map_err(|cause| error!(Refused, "{cause}"))?,
        code: known.as_named_by(lock).expect("the hash type was checked"),
    }))
}

fn opening_at(name: &'static str, since: Option<Since>) -> Result<Recognised> {
    ensure!(
        since.is_none_or(Since::is_valid),
        Refused,
        "its time lock is invalid and never opens"
    );
    Ok(Recognised::System(name, since.filter(|it| it.0 != 0)))
}

fn check_hash_type(lock: &Script, name: &str, types: &[ScriptHashType]) -> Result<()> {
    if types.iter().all(|it| lock.hash_type() != (*it).into()) {
        let found = hash_type_name(lock);
        let right = name_of(types[0]);
        return Err(error!(
            Refused,
            "it names the {name} with hash type {found}, not {right}"
        ));
    }
    Ok(())
}

fn check_form(lock: &Script, name: &str, types: &[ScriptHashType], lens: &[usize]) -> Result<()> {
    check_hash_type(lock, name, types)?;
    let found = lock.args().len();
    ensure!(
        lens.contains(&found),
        Refused,
        "it has {found} bytes of args, and the {name} takes {}",
        lens[0]
    );
    Ok(())
}
