//! Which code new funds go under, when the store has no record that settles it.

use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::provenance::Keeping;
use ckb_sphincs_core::releases::Standing;
use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::{Error, Result};
use ckb_types::packed::Script;

use super::{Funds, Holder};
use crate::cause::Cause;
use crate::chain::Search;
use crate::code::{LockChoice, choose};

impl Funds<'_> {
    /// The deployment to receive under: [the recorded one](Holder::target), or else a released
    /// lock that is found on the chain. Unless `choice` or a multisig names the code, only a
    /// permanent copy will do.
    pub(crate) fn target(&self, holder: &Holder, choice: &LockChoice) -> Result<Deployment> {
        let [recorded, unrecorded] = holder.deployments(self.codes.registry, choice)?;
        let search = Receiver {
            name: holder.in_words(),
            has_named_code: choice.deployment.is_some() || matches!(holder, Holder::Multisig(_)),
            locks: &|code| holder.locks(code),
        };
        let refusal = match holder.target(self.codes.registry, choice) {
            Err(refusal) if recorded.iter().all(|it| it.is_existing()) => refusal,
            Ok(code) if !search.has_named_code && self.outlives_its_records(&code, holder)? => {
                return Err(Cause::OnlySpendableCopy(self.codes.remedy(&code)).into());
            }
            settled => return settled,
        };
        let found = self.find_target(unrecorded, &search, refusal)?;
        Ok(holder.in_own_form(found))
    }

    /// Whether the recorded cells of `code` are gone, and the only copy is one that can be spent.
    fn outlives_its_records(&self, code: &Deployment, holder: &Holder) -> Result<bool> {
        let Keeping::Spendable { cell, .. } = self.codes.keeping(code, &holder.locks(code))? else {
            return Ok(false);
        };
        let mut recorded = self.codes.registry.deployments().iter();
        Ok(!code.is_upgradable() && recorded.all(|it| *it.out_point() != cell))
    }

    /// The holder's addresses that have been used, and those under which it can receive.
    pub fn addresses(&self, holder: &Holder) -> Result<Vec<Place>> {
        let any = LockChoice::default();
        let mut locks = self.used_locks(holder, &any)?;
        let [recorded, unrecorded] = holder.deployments(self.codes.registry, &any)?;
        for code in recorded.iter().chain(&unrecorded) {
            let lock = holder.lock(code);
            let can_receive = if recorded.contains(code) {
                !code.is_existing()
            } else {
                self.is_current(code) && self.codes.find_code(code, &[])?.is_some()
            };
            if can_receive && !locks.contains(&lock) {
                locks.push(lock);
            }
        }
        if let Holder::Multisig(multisig) = holder
            && !locks.contains(&multisig.lock)
        {
            locks.push(multisig.lock.clone());
        }
        locks
            .into_iter()
            .map(|lock| self.codes.place(lock))
            .collect()
    }

    /// The one of some released locks that is on the chain. With none, `refusal` is explained.
    pub(crate) fn find_target(
        &self,
        released: Vec<&Deployment>,
        receiver: &Receiver,
        refusal: Error,
    ) -> Result<Deployment> {
        let mut found = Vec::new();
        let mut spendable = None;
        for &code in &released {
            match self.codes.keeping(code, &(receiver.locks)(code))? {
                Keeping::Permanent(cell) => found.push(code.at(cell)),
                Keeping::Spendable { cell, .. } if receiver.has_named_code => {
                    found.push(code.at(cell));
                }
                Keeping::Spendable { .. } => spendable = spendable.or(Some(code)),
                _ => {}
            }
        }
        if !found.is_empty() {
            // After a restore, the address that has the funds is the one that is meant.
            let mut fitting = Vec::from_iter(&found);
            if fitting.len() > 1 {
                let funded = self.funded_among(&fitting, receiver.locks)?;
                fitting.retain(|it| funded.is_empty() || funded.contains(it));
            }
            return choose(self.codes.registry, fitting, &receiver.name);
        }
        if let Some(code) = spendable {
            return Err(Cause::OnlySpendableCopy(self.codes.remedy(code)).into());
        }
        let wanted = released.iter().find(|it| self.is_current(it));
        let Some(code) = wanted.or(released.first()) else {
            return Err(refusal);
        };
        let remedy = self.codes.remedy(code);
        Err(Cause::NoPermanentCopy { refusal, remedy }.into())
    }

    /// Those of `codes` under which any of `locks` has a cell.
    pub(crate) fn funded_among<'d>(
        &self,
        codes: &[&'d Deployment],
        locks: &dyn Fn(&Deployment) -> Vec<Script>,
    ) -> Result<Vec<&'d Deployment>> {
        let locks = codes.iter().flat_map(|code| locks(code));
        let searches: Vec<Search> = locks.map(|lock| Search::exact(&lock)).collect();
        if searches.is_empty() {
            return Ok(Vec::new());
        }
        let cells = self.view.chain.cells(&searches)?;
        let is_funded = |code: &&Deployment| {
            let mut locks = cells.iter().map(|it| it.cell.output.lock());
            locks.any(|lock| code.as_named_by(&lock).is_some())
        };
        Ok(codes.iter().copied().filter(is_funded).collect())
    }

    pub(crate) fn is_current(&self, code: &Deployment) -> bool {
        self.codes.registry.standing(code) == Some(Standing::Current)
    }
}

/// Who is to receive.
pub(crate) struct Receiver<'a> {
    /// In words.
    pub name: String,
    pub has_named_code: bool,
    /// Their addresses under some code.
    pub locks: &'a dyn Fn(&Deployment) -> Vec<Script>,
}
