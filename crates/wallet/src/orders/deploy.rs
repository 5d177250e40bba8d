//! Putting a lock's code on the chain.

use ckb_sphincs_core::cell::{Cell, Output, smallest};
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::system::{data_hash, permanent_lock, secp_lock};
use ckb_sphincs_core::{Error, Result};
use ckb_types::H256;
use ckb_types::packed::{OutPoint, Script};

use super::{Order, Plan, Planner};
use crate::cause::Cause;
use crate::checks::probe;
use crate::code::{CodeStatus, Codes, LockCode};
use crate::funds::Sources;

/// Puts code into output 0, once it has passed a rehearsal with a throwaway key.
#[derive(Clone, Debug)]
pub struct Deploy {
    /// Who pays. Unless the cell is permanent, the first address owns it.
    pub payer: Sources,
    /// The code.
    pub code: LockCode,
    /// Whether the cell is to belong to nobody.
    pub permanent: bool,
    /// Whether to go ahead although a recorded or permanent cell already does the job.
    pub again: bool,
}

impl Deploy {
    /// The shannons that a code cell locks up, when a secp256k1 key pays for it.
    pub fn cost(code: &LockCode, permanent: bool) -> u64 {
        let (output, _) = code_cell(code, permanent, &secp_lock([0; 20]));
        output.capacity().into()
    }

    /// Refuses code that a recorded cell already holds, or for a `permanent` deploy any such cell.
    pub fn check_is_needed(codes: Codes, code: &LockCode, permanent: bool) -> Result<()> {
        let Some(copy) = Self::existing(codes, code, permanent)? else {
            return Ok(());
        };
        let is_recorded = codes.registry.deployments().contains(&copy);
        Err(Cause::AlreadyDeployed { copy, is_recorded }.into())
    }

    /// If `refusal` is about a permanent copy that has no record yet, that copy. Recording it gives
    /// all that the deploy would have given, for nothing.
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

    fn existing(codes: Codes, code: &LockCode, permanent: bool) -> Result<Option<Deployment>> {
        if permanent {
            return codes.permanent_deployment(code);
        }
        let hash = data_hash(&code.binary);
        let known = codes.registry.deployments();
        for copy in known.iter().filter(|it| *it.code_hash() == hash) {
            if let CodeStatus::Permanent | CodeStatus::Live = codes.code_status(copy)? {
                return Ok(Some(copy.clone()));
            }
        }
        Ok(None)
    }
}

fn code_cell(code: &LockCode, permanent: bool, payer: &Script) -> Output {
    let lock = if permanent { &permanent_lock() } else { payer };
    smallest(lock, None, code.binary.clone())
}

impl Order for Deploy {
    fn payer(&self) -> Vec<u8> {
        self.payer.payer()
    }

    fn names(&self) -> Vec<String> {
        let hash = data_hash(&self.code.binary);
        vec![format!("deploy {hash} {}", self.permanent)]
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        if !self.again {
            Self::check_is_needed(planner.codes, &self.code, self.permanent)?;
        }
        let owner = self.payer.locks().next().cloned().unwrap_or_default();
        let (output, data) = code_cell(&self.code, self.permanent, &owner);
        let cell = Cell {
            out_point: OutPoint::default(),
            output: output.clone(),
            data: data.clone(),
        };
        let deployment = self.code.deployed_at(OutPoint::default());
        probe(planner.codes, &deployment, cell)?;
        Ok(planner.pay(&self.payer, &[(output, data)], &[])?.into())
    }
}
