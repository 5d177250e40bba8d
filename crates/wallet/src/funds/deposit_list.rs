//! Making a list of deposit addresses, and reading what they hold by their owner's prefix.

use std::collections::BTreeMap;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::deposit_list::DepositList;
use ckb_sphincs_core::multisig::Multisig;
use ckb_sphincs_core::owner::{Account, Owner};
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::review::Place;

use super::{Balance, Funds, Holder, Holdings};
use crate::chain::Search;
use crate::check_principal_offline;
use crate::code::{LockChoice, check_may_receive, token_facts};

impl Holder {
    /// The owner that a list of deposit addresses names.
    pub fn of_list(list: &DepositList) -> Self {
        match list.owner() {
            Owner::AllInOne(config) => Self::Multisig(Multisig {
                network: list.network().clone(),
                lock: list.owner_lock().clone(),
                config: config.clone(),
            }),
            single => Self::Key(single.keys()[0].clone()),
        }
    }

    /// The holder's deposit addresses by the records alone. Nothing shows that any code is live.
    pub fn deposit_list_unchecked(
        &self,
        registry: &Registry,
        choice: &LockChoice,
        first: u32,
        count: u32,
    ) -> Result<DepositList> {
        let own = self.receiving_unchecked(registry, choice)?;
        check_principal_offline(registry, &own.place.lock).map_err(|it| it.about("the owner"))?;
        let owner = (own.owner, own.place.lock);
        let list = DepositList::new(own.network, &registry.delegate_code(), owner, first, count)?;
        check_may_receive(&Place::of(list.lock(first), registry)?, registry)?;
        Ok(list)
    }
}

impl Funds<'_> {
    /// `count` deposit addresses of a holder, from number `first` on, once the code of the holder's
    /// lock and of the delegate lock has been found and has passed a rehearsal.
    pub fn deposit_list(
        &self,
        holder: &Holder,
        choice: &LockChoice,
        first: u32,
        count: u32,
    ) -> Result<DepositList> {
        DepositList::numbers(first, count)?;
        let own = self.receiving(holder, choice)?;
        let checked = self.codes.check_principal(&own.place.lock);
        checked.map_err(|cause| cause.about("the owner"))?;
        let code = self.codes.delegate_target()?;
        DepositList::new(
            own.network,
            &code,
            (own.owner, own.place.lock),
            first,
            count,
        )
    }

    /// The account of a list's owner, whose code is live.
    pub(crate) fn owner_of(&self, list: &DepositList) -> Result<Account> {
        list.check(self.codes.registry)?;
        let code = self.codes.registry.code_of(list.owner_lock());
        self.account(list.owner().clone(), &code.expect("the list was checked"))
    }

    /// Each address of the list that has cells, with the number of its account.
    pub(crate) fn deposit_balances(&self, list: &DepositList) -> Result<Vec<(u32, Balance)>> {
        list.check(self.codes.registry)?;
        self.view.ensure_current()?;
        let all = self.search(&[Search::prefix(&list.prefix())], &[], &[])?;
        let mut held = BTreeMap::<u32, Holdings>::new();
        for cell in all.spendable {
            if let Some(account) = list.account_of(&cell.output.lock()) {
                held.entry(account).or_default().spendable.push(cell);
            }
        }
        for left in all.left {
            if let Some(account) = list.account_of(&left.0.output.lock()) {
                held.entry(account).or_default().left.push(left);
            }
        }

        let left = held.values().flat_map(|it| &it.left);
        let facts = token_facts(self.view, left.map(|(cell, _)| cell))?;
        let place = |account: &u32| Place::of(list.lock(*account), self.codes.registry);
        let mut places = held.keys().map(place).collect::<Result<Vec<_>>>()?;
        self.codes.locate(&mut places);
        let balance =
            |((account, holdings), place)| (account, self.balance_from(place, holdings, &facts));
        Ok(held.into_iter().zip(places).map(balance).collect())
    }
}
