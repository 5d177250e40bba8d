//! Which code new funds go under, when the store has no record that settles it.

use ckb_sphincs_core::cell::Cell;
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
    /// lock that is found on the chain. Unless `choice` or a multisig names the code, only a copy
    /// that is permanent or the holder's own will do. On mainnet, it must be quantum-safe.
    pub(crate) fn target(&self, holder: &Holder, choice: &LockChoice) -> Result<Deployment> {
        let [recorded, unrecorded] = holder.deployments(self.codes.registry, choice)?;
        let search = Receiver {
            name: holder.in_words(),
            has_named_code: choice.deployment.is_some() || holder.named_lock().is_some(),
            locks: &|code| holder.locks(code),
        };
        let code = match holder.target(self.codes.registry, choice) {
            Err(refusal) if recorded.iter().all(|it| it.is_existing()) => {
                holder.in_own_form(self.find_target(unrecorded, &search, refusal)?)
            }
            Ok(code) if !search.has_named_code && code.is_upgradable() => {
                // The kind of lock names Nervos's only where none of ours is to be had.
                let ours = self.on_chain(&unrecorded, &search)?.found;
                let fitting = ours.iter().chain([&code]).collect();
                choose(self.codes.registry, fitting, &search.name)?
            }
            Ok(code) if !search.has_named_code && self.outlives_its_records(&code, &search)? => {
                return Err(self.only_spendable(&code, &search));
            }
            settled => settled?,
        };
        self.codes.check_may_receive(&code, &holder.locks(&code))?;
        Ok(code)
    }

    /// Whether the recorded cells of `code` are gone, and the only copy is one that a stranger can
    /// spend.
    fn outlives_its_records(&self, code: &Deployment, receiver: &Receiver) -> Result<bool> {
        let keeping = self.codes.keeping(code, &(receiver.locks)(code))?;
        let Keeping::Spendable { owner, .. } = keeping else {
            return Ok(false);
        };
        let is_recorded = |cell: &Cell| {
            let mut recorded = self.codes.registry.deployments().iter();
            recorded.any(|it| *it.out_point() == cell.out_point)
        };
        Ok(!self.is_receiver(&owner, code, receiver)
            && self.codes.known_copy(code, &is_recorded)?.is_none())
    }

    fn is_receiver(&self, address: &str, code: &Deployment, receiver: &Receiver) -> bool {
        let lock = self.view.network().parse_address(address);
        lock.is_ok_and(|it| (receiver.locks)(code).contains(&it))
    }

    /// Where naming the code would not help, the refusal says so.
    fn only_spendable(&self, code: &Deployment, receiver: &Receiver) -> Error {
        let refusal = self.codes.check_may_receive(code, &(receiver.locks)(code));
        (refusal.err()).unwrap_or_else(|| Cause::OnlySpendableCopy(self.codes.remedy(code)).into())
    }

    /// The holder's addresses that have been used, and those under code that is recorded or on the
    /// chain. Only those that pass [`Holder::check_may_show`] are to be shown.
    pub fn addresses(&self, holder: &Holder) -> Result<Vec<Place>> {
        if let Holder::Vault(vault) = holder {
            holder.check_network(self.view.network())?;
            return Ok(vec![self.codes.place(vault.lock().clone())?]);
        }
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
        let Copies { found, spendable } = self.on_chain(&released, receiver)?;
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
            return Err(self.only_spendable(code, receiver));
        }
        let wanted = released.iter().find(|it| self.is_current(it));
        let Some(code) = wanted.or(released.first()) else {
            return Err(refusal);
        };
        let remedy = self.codes.remedy(code);
        Err(Cause::NoPermanentCopy { refusal, remedy }.into())
    }

    fn on_chain<'d>(&self, released: &[&'d Deployment], receiver: &Receiver) -> Result<Copies<'d>> {
        let mut found = Vec::new();
        let mut spendable = None;
        for &code in released {
            match self.codes.keeping(code, &(receiver.locks)(code))? {
                Keeping::Permanent(cell) => found.push(code.at(cell)),
                Keeping::Spendable { cell, owner, .. }
                    if receiver.has_named_code || self.is_receiver(&owner, code, receiver) =>
                {
                    found.push(code.at(cell));
                }
                Keeping::Spendable { .. } => spendable = spendable.or(Some(code)),
                _ => {}
            }
        }
        Ok(Copies { found, spendable })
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
        let cells = self.view.cells(&searches)?;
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

/// What the chain has of some released locks.
struct Copies<'d> {
    /// Those that a receiver can use.
    found: Vec<Deployment>,
    /// The first one that is only in a stranger's cell.
    spendable: Option<&'d Deployment>,
}

/// Who is to receive.
pub(crate) struct Receiver<'a> {
    /// In words.
    pub name: String,
    pub has_named_code: bool,
    /// Their addresses under some code.
    pub locks: &'a dyn Fn(&Deployment) -> Vec<Script>,
}
