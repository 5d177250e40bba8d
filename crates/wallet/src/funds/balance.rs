//! What a holder or an address holds.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::asset::token::{self, Token};
use ckb_sphincs_core::asset::{Asset, Facts};
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::delegated;
use ckb_sphincs_core::provenance::Keeping;
use ckb_sphincs_core::registry::Recognised;
use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::system::hash_type_name;
use ckb_types::packed::Script;

use super::{Funds, Holder, Holdings, Reason};
use crate::cause::{Cause, Remedy};
use crate::code::{LockChoice, check_is_trusted, check_may_receive, token_facts};

/// The cells under one address.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Balance {
    /// The address.
    pub place: Place,
    /// Its cells.
    pub holdings: Holdings,
    /// The sum of each token in them.
    pub tokens: Vec<Token>,
    /// What each cell in `holdings.left` holds, in the same order.
    pub assets: Vec<Asset>,
    /// What must be done before they can be spent, if the lock's code is not on the chain.
    pub remedy: Option<Remedy>,
}

impl Balance {
    /// The cells that are in the Nervos DAO.
    pub fn in_dao(&self) -> impl Iterator<Item = &Cell> {
        let left = self.holdings.left.iter().zip(&self.assets);
        left.filter(|(_, asset)| matches!(asset, Asset::Deposit | Asset::Withdrawal { .. }))
            .map(|((cell, _), _)| cell)
    }

    /// The cells that cannot move until their lock's code is on the chain again.
    pub fn frozen(&self) -> impl Iterator<Item = &Cell> {
        self.holdings.cells().filter(|_| self.remedy.is_some())
    }
}

impl Funds<'_> {
    /// The cells under any lock.
    pub fn balance_of(&self, lock: Script) -> Result<Balance> {
        self.view.ensure_current()?;
        let mut holdings = self.holdings([&lock])?;
        if let Ok(Recognised::System(_, Some(since))) = self.codes.registry.recognise(&lock) {
            let plain = std::mem::take(&mut holdings.spendable);
            let waits = self.waits(&Vec::from_iter(plain.iter().map(|cell| (cell, since))))?;
            for (cell, wait) in plain.into_iter().zip(waits) {
                match wait {
                    Some(due) => holdings.left.push((cell, Reason::NotDue(due))),
                    None => holdings.spendable.push(cell),
                }
            }
        }
        let date = delegated::args_of(&lock).and_then(|args| args.not_before);
        let dated = holdings.cells().next().zip(date.map(|it| it.since()));
        if let Some(Some(due)) = self.waits(dated.as_slice())?.pop() {
            holdings.hold_back(Reason::NotDue(due));
        }
        self.balance_with(self.codes.place(lock)?, holdings)
    }

    pub(super) fn balance_with(&self, place: Place, holdings: Holdings) -> Result<Balance> {
        let facts = token_facts(self.view, holdings.left.iter().map(|(cell, _)| cell))?;
        Ok(self.balance_from(place, holdings, &facts))
    }

    pub(crate) fn balance_from(
        &self,
        place: Place,
        mut holdings: Holdings,
        facts: &Facts,
    ) -> Balance {
        let missing = place
            .code
            .as_ref()
            .filter(|it| it.keeping == Keeping::Missing);
        let is_stranded = self.codes.registry.recognise(&place.lock).is_err();
        let obstacle = missing.map(|_| Reason::NoCode);
        if let Some(reason) = obstacle.or(is_stranded.then_some(Reason::BadArgs)) {
            let plain = holdings.spendable.drain(..);
            holdings.left.extend(plain.map(|cell| (cell, reason)));
        }
        let left = holdings.left.iter();
        let assets: Vec<Asset> = left.map(|(cell, _)| Asset::of(cell, facts)).collect();
        Balance {
            tokens: token::totals(&assets),
            assets,
            holdings,
            remedy: missing.map(|code| self.codes.remedy(&code.deployment)),
            place,
        }
    }

    /// Those of a holder's [balances](Self::balances) that are not delegated.
    pub(super) fn signing_balances(
        &self,
        holder: &Holder,
        choice: &LockChoice,
    ) -> Result<Vec<Balance>> {
        let [recorded, unrecorded] = holder.deployments(self.codes.registry, choice)?;
        let is_named = choice.lock.is_some()
            || choice.deployment.is_some()
            || matches!(holder, Holder::Multisig(_));
        let locks = recorded.iter().chain(&unrecorded);
        let locks = Vec::from_iter(locks.flat_map(|it| holder.locks(it)));
        let mut held = self.holdings(&locks)?.by_lock();
        let mut balances = Vec::new();
        for deployment in recorded.iter().chain(&unrecorded) {
            let is_recorded = recorded.contains(deployment);
            for (at, (owner, form)) in holder.places(deployment).into_iter().enumerate() {
                let lock = form.lock(&owner);
                let holdings = held.remove(&lock).unwrap_or_default();
                let is_offered = is_recorded
                    && (is_named || !deployment.is_existing())
                    && check_is_trusted(self.codes.registry, deployment, choice).is_ok();
                if holdings.is_empty() && !(at == 0 && is_offered) {
                    continue;
                }
                let mut place = self.codes.place(lock)?;
                place.description = self.codes.registry.provenance(deployment).name_as(owner);
                if form != **deployment {
                    place.description += &format!(", as {}", hash_type_name(&place.lock));
                }
                balances.push(self.balance_with(place, holdings)?);
            }
        }
        if balances.is_empty() {
            for deployment in unrecorded {
                if self.codes.find_code(deployment, &[])?.is_some() {
                    let place = self.codes.place(holder.lock(deployment))?;
                    balances.push(self.balance_with(place, Holdings::default())?);
                }
            }
        }
        if balances.is_empty() && recorded.is_empty() {
            return Err(Cause::NoAddress(self.view.network().clone()).into());
        }
        let registry = self.codes.registry;
        balances
            .retain(|it| !it.holdings.is_empty() || check_may_receive(&it.place, registry).is_ok());
        Ok(balances)
    }
}
