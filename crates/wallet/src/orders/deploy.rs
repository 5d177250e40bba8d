//! Putting a lock's code on the chain.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::cell::{Cell, Output, smallest};
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::system::{data_hash, permanent_lock, secp_lock};
use ckb_sphincs_core::{Error, Result};
use ckb_types::H256;
use ckb_types::packed::{OutPoint, Script};

use super::{Order, Plan, Planner, exposure};
use crate::cause::Cause;
use crate::checks::{Destinations, probe};
use crate::code::{Codes, LockChoice, LockCode};
use crate::funds::{Funds, Holder, Sources};

/// Puts code into output 0, once it has passed a rehearsal with a throwaway key.
#[derive(Clone, Debug)]
pub struct Deploy {
    /// Who pays.
    pub payer: Sources,
    /// The lock args of a never-used address of a secp256k1 wallet that pays. It takes the change,
    /// as in a [`Trial`](super::Trial).
    pub unused: Option<[u8; 20]>,
    /// The code.
    pub code: LockCode,
    /// Who can spend the code cell.
    pub keeper: Keeper,
    /// Whether to go ahead although another cell already does the job.
    pub again: bool,
}

/// Who can spend a code cell, and so [take its CKB back](super::Reclaim) and freeze the funds under
/// its code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Keeper {
    /// The cell is permanent.
    Nobody,
    /// This address, which must be quantum-safe. It can be under the code that is being deployed.
    Owner(Script),
    /// The payer's first address, whatever its lock. That is refused on mainnet.
    Trial,
}

impl Keeper {
    /// A holder as the owner of `code`. Where the holder can have an address under that code, it is
    /// that one, so that the cell depends on no other. Otherwise it is the one that receives.
    pub fn holder(codes: Codes, holder: &Holder, code: &LockCode) -> Result<Self> {
        holder.check_network(codes.view.network())?;
        let itself = code.deployed_at(OutPoint::null());
        let fits = !holder.owners(&itself).is_empty();
        if fits && codes.registry.is_built_in(&itself) {
            return Ok(Self::Owner(holder.lock(&itself)));
        }
        let deployment = Funds::new(codes).target(holder, &LockChoice::default())?;
        Ok(Self::Owner(holder.lock(&deployment)))
    }

    /// Refuses a choice that leaves the code, or on mainnet the owner's CKB, to a secp256k1 key.
    pub fn check(&self, codes: Codes, code: &LockCode) -> Result<()> {
        match self {
            Self::Trial if *codes.view.network() == Network::MAINNET => {
                Err(Cause::TrialOnMainnet.into())
            }
            Self::Owner(lock) => check_owner(codes, lock, code),
            _ => Ok(()),
        }
    }

    fn cell(&self, code: &LockCode, payer: Option<&Sources>) -> Output {
        let lock = match self {
            Self::Nobody => permanent_lock(),
            Self::Owner(lock) => lock.clone(),
            Self::Trial => {
                let first = payer.and_then(|it| it.locks().next());
                first.cloned().unwrap_or_else(|| secp_lock([0; 20]))
            }
        };
        smallest(&lock, None, code.binary.clone())
    }
}

fn check_owner(codes: Codes, lock: &Script, code: &LockCode) -> Result<()> {
    let own_code = codes.registry.code_of(lock);
    let Some(own_code) = own_code.filter(|_| codes.registry.is_quantum_safe(lock)) else {
        return Err(Cause::OwnerNotQuantumSafe(codes.registry.describe(lock)).into());
    };
    if *own_code.data_hash() == data_hash(&code.binary) {
        return Ok(());
    }
    // The owner can take the CKB back only while the code of its own lock is on the chain.
    Destinations::new(codes, false)
        .check(lock.clone())
        .and_then(|to| codes.check_may_receive(&own_code, &[to.lock]))
        .map_err(|cause| cause.about("the owner"))
}

impl Deploy {
    /// The shannons that a code cell locks up. A `payer` that is not known yet is taken to be a
    /// secp256k1 wallet.
    pub fn cost(code: &LockCode, keeper: &Keeper, payer: Option<&Sources>) -> u64 {
        keeper.cell(code, payer).0.capacity().into()
    }

    /// Refuses code that is already in a cell which is at least as good as `keeper` would make it.
    pub fn check_is_needed(codes: Codes, code: &LockCode, keeper: &Keeper) -> Result<()> {
        let Some(copy) = Self::existing(codes, code, keeper)? else {
            return Ok(());
        };
        let is_recorded = codes.registry.deployments().contains(&copy);
        Err(Cause::AlreadyDeployed { copy, is_recorded }.into())
    }

    /// If `refusal` is about a permanent copy or the owner's own that has no record yet, that copy.
    /// Recording it gives all that the deploy would have given, for nothing.
    pub fn copy_to_adopt(refusal: &Error) -> Option<&Deployment> {
        match refusal.cause()? {
            Cause::AlreadyDeployed {
                copy,
                is_recorded: false,
            } => Some(copy),
            _ => None,
        }
    }

    /// The deployment that this order has made with a transaction.
    pub fn made_by(&self, tx_hash: &H256) -> Deployment {
        self.code.deployed_at(OutPoint::new(tx_hash.into(), 0))
    }

    fn existing(codes: Codes, code: &LockCode, keeper: &Keeper) -> Result<Option<Deployment>> {
        if *keeper != Keeper::Trial {
            let permanent = codes.permanent_deployment(code)?;
            if permanent.is_some() || *keeper == Keeper::Nobody {
                return Ok(permanent);
            }
        }
        let hash = data_hash(&code.binary);
        let known = codes.registry.deployments();
        for copy in known.iter().filter(|it| *it.code_hash() == hash) {
            let cell = codes.view.chain.live_cell(copy.out_point())?;
            let cell = cell.filter(|it| copy.is_held_by(it));
            if cell.is_some_and(|it| *keeper == Keeper::Trial || codes.is_safe(&it)) {
                return Ok(Some(copy.clone()));
            }
        }
        match keeper {
            Keeper::Owner(lock) => codes.deployment_under(lock, code),
            _ => Ok(None),
        }
    }
}

impl Order for Deploy {
    fn payer(&self) -> Vec<u8> {
        self.payer.payer()
    }

    fn names(&self) -> Vec<String> {
        let hash = data_hash(&self.code.binary);
        let keeper = match &self.keeper {
            Keeper::Nobody => "true".into(),
            Keeper::Trial => "false".into(),
            Keeper::Owner(lock) => format!("for {:#x}", lock.calc_script_hash()),
        };
        vec![format!("deploy {hash} {keeper}")]
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        self.keeper.check(planner.codes, &self.code)?;
        if !self.again {
            Self::check_is_needed(planner.codes, &self.code, &self.keeper)?;
        }
        let (output, data) = self.keeper.cell(&self.code, Some(&self.payer));
        let cell = Cell {
            out_point: OutPoint::default(),
            output: output.clone(),
            data: data.clone(),
        };
        let deployment = self.code.deployed_at(OutPoint::default());
        probe(planner.codes, &deployment, cell)?;
        // A trial's cell stays under a key of the payer in any case.
        if self.unused.is_some() && self.keeper != Keeper::Trial {
            return exposure::pay(planner, &self.payer, (output, data), self.unused);
        }
        Ok(planner.pay(&self.payer, &[(output, data)], &[])?.into())
    }
}
