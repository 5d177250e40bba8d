//! On mainnet, no funds come under our code while a secp256k1 key could take that code away, nor
//! by default under code that is not released.
//!
//! The rule is about giving out an address, and about moving one's own funds there. It never stops
//! a spend, its change, or a payment to someone else. Nervos's lock is outside it, as that lock is
//! only ever used on request.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::provenance::{Build, Keeping};
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::search::{is_ruled, is_safe};
use ckb_types::packed::Script;

use super::{Codes, LockChoice};
use crate::cause::{Cause, Remedy};
use crate::view::finish;

/// Refuses an address that may not be given out, by what is known of its code. Where no node was
/// asked, it takes the record of a safe cell.
pub(crate) fn check_may_receive(place: &Place, registry: &Registry) -> Result<()> {
    let code = place.code.as_ref();
    let Some(code) = code.filter(|it| is_ruled(registry, &it.deployment)) else {
        return Ok(());
    };
    let deployment = &code.deployment;
    let refusal = match code.keeping {
        Keeping::Spendable {
            is_quantum_safe: false,
            ..
        } => Cause::CodeNotQuantumSafe(Remedy::of(deployment, registry)),
        Keeping::Missing => Cause::NeverDeployed {
            network: registry.network().clone(),
            remedy: Remedy::of(deployment, registry),
        },
        Keeping::Unchecked if !registry.has_safe_copy(deployment) => {
            Cause::NoSafeRecord(registry.provenance(deployment))
        }
        _ => return Ok(()),
    };
    Err(refusal.into())
}

/// Refuses code that could have a back door, unless `choice` names it. A record is not enough, as
/// one is also needed just to spend from there.
pub(crate) fn check_is_trusted(
    registry: &Registry,
    code: &Deployment,
    choice: &LockChoice,
) -> Result<()> {
    let provenance = registry.provenance(code);
    let is_doubtful = is_ruled(registry, code) && provenance.build == Build::Unreleased;
    if is_doubtful && choice.deployment.is_none() {
        return Err(Cause::NotReleased(provenance).into());
    }
    Ok(())
}

/// Leaves out the code that [is not trusted](check_is_trusted), if other code of ours remains.
pub(crate) fn prefer_trusted(
    registry: &Registry,
    codes: &mut Vec<&Deployment>,
    choice: &LockChoice,
) {
    let is_trusted = |code: &&Deployment| check_is_trusted(registry, code, choice).is_ok();
    if codes.iter().any(|it| is_trusted(it) && !it.is_existing()) {
        codes.retain(is_trusted);
    }
}

impl Codes<'_> {
    /// Whether a code cell is out of a quantum attacker's reach.
    pub(crate) fn is_safe(&self, cell: &Cell) -> bool {
        is_safe(self.registry, cell)
    }

    /// Whether funds may come to depend on `cell` for this code.
    pub(crate) fn may_rely_on(&self, code: &Deployment, cell: &Cell) -> bool {
        !is_ruled(self.registry, code) || self.is_safe(cell)
    }

    /// Refuses code that is on the chain, but in no cell that funds may come to depend on. `users`
    /// are addresses under it.
    pub(crate) fn check_may_receive(&self, code: &Deployment, users: &[Script]) -> Result<()> {
        if is_ruled(self.registry, code)
            && let Some(cell) = self.find_code(code, users)?
            && !finish(self.search().may_receive(code, &cell))?
        {
            return Err(Cause::CodeNotQuantumSafe(self.remedy(code)).into());
        }
        Ok(())
    }

    /// A permanent copy of the code in `cell`, or else a safe one if `cell` is not.
    pub(super) fn safer_copy(&self, code: &Deployment, cell: &Cell) -> Result<Option<Cell>> {
        finish(self.search().safer_copy(code, cell))
    }

    /// A copy that keeps the funds under this code spendable once `cell` is gone.
    pub(crate) fn successor(&self, code: &Deployment, cell: &Cell) -> Result<Option<Cell>> {
        let is_fit = |it: &Cell| it.out_point != cell.out_point && self.may_rely_on(code, it);
        let found = match self.permanent_copy(code, cell.data.len())? {
            None => self.known_copy(code, &is_fit)?,
            permanent => permanent,
        };
        match found {
            None => finish(self.search().self_owned_copy(code, &is_fit)),
            found => Ok(found),
        }
    }
}
