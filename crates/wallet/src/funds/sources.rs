//! The addresses that a payer spends from.

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::delegated;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::lock::delegate::Form;
use ckb_sphincs_core::owner::{Account, Owner};
use ckb_sphincs_core::system::secp_lock;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{ErrorKind, Result, ensure, error};
use ckb_types::packed::{OutPoint, Script};

use super::{Due, Funds, Holder};
use crate::cause::Cause;
use crate::checks::check_fit;
use crate::code::{LockChoice, is_permanent, none_fits};

/// All addresses of one payer, under every lock that a choice allows.
#[derive(Clone, Debug)]
pub struct Sources {
    /// Those whose code is live.
    pub(crate) accounts: Vec<Account>,
    /// Those whose code is not at hand.
    pub(crate) out_of_reach: Vec<Script>,
    /// The usual address under each deployment. The journal knows a payment under any of them, so
    /// that a new release or record does not make a rerun a new payment.
    pub(crate) aliases: Vec<Script>,
    /// Every address of the payer, whether or not the choice allows it.
    pub(crate) every_lock: Vec<Script>,
    /// Those whose code was found only in a cell that someone can spend. A gift is all it takes for
    /// a stranger to add one.
    precarious: Vec<Script>,
    /// An address under released code that is permanent, or that the user has recorded.
    refuge: Option<Script>,
    /// The payer's time-locked addresses that have cells and are not due.
    pub(crate) not_due: Vec<(Script, Due)>,
    /// Those of its addresses that some live cell is delegated to.
    pub(crate) delegators: Vec<Script>,
}

impl Sources {
    /// Exactly these accounts.
    pub fn of(accounts: Vec<Account>) -> Self {
        Self {
            aliases: accounts
                .iter()
                .take(1)
                .map(|it| it.lock().clone())
                .collect(),
            every_lock: accounts.iter().map(|it| it.lock().clone()).collect(),
            out_of_reach: Vec::new(),
            precarious: Vec::new(),
            refuge: None,
            not_due: Vec::new(),
            delegators: Vec::new(),
            accounts,
        }
    }

    /// The addresses that can be spent from now.
    pub fn accounts(&self) -> &[Account] {
        &self.accounts
    }

    pub(crate) fn locks(&self) -> impl Iterator<Item = &Script> {
        self.accounts.iter().map(Account::lock)
    }

    /// The accounts whose cells open the delegated ones, each once.
    pub(crate) fn openers(&self) -> Vec<&Account> {
        let mut openers = Vec::<&Account>::new();
        for opener in self.accounts.iter().filter_map(Account::opener) {
            if openers.iter().all(|it| it.lock() != opener.lock()) {
                openers.push(opener);
            }
        }
        openers
    }

    /// The addresses that show every spend of the payer, and that can get its change.
    pub(crate) fn watched_locks(&self) -> Vec<Script> {
        let openers = self.openers().into_iter().map(|it| it.lock().clone());
        let openers = openers.filter(|lock| !self.every_lock.contains(lock));
        self.every_lock.iter().cloned().chain(openers).collect()
    }

    /// The same, with the cells of the openers among the funds.
    pub(crate) fn with_openers(&self) -> Self {
        let mut sources = self.clone();
        let openers = self.openers().into_iter();
        let others = openers.filter(|opener| self.locks().all(|lock| lock != opener.lock()));
        sources.accounts.extend(others.cloned());
        sources
    }

    /// Where the change of a cell under `lock` goes.
    pub(crate) fn change_lock<'a>(&'a self, lock: &'a Script) -> &'a Script {
        let account = self.accounts.iter().find(|it| it.lock() == lock);
        account.map_or(lock, Account::change_lock)
    }

    /// The lock args of those that are a secp256k1 key's.
    pub(crate) fn secp_keys(&self) -> Vec<[u8; 20]> {
        let keys = self.accounts.iter().map(|it| it.owner().secp_key());
        keys.flatten().collect()
    }

    /// Where funds stay that would stay at `usual`, and that can be more than was there.
    pub(crate) fn keeper<'a>(&'a self, usual: &'a Script) -> &'a Script {
        let usual = self.change_lock(usual);
        let refuge = self.refuge.as_ref();
        (refuge.filter(|_| self.precarious.contains(usual))).unwrap_or(usual)
    }

    fn add(&mut self, places: Vec<(Owner, Deployment)>, code: Option<&Cell>, is_recorded: bool) {
        self.aliases.push(places[0].1.lock(&places[0].0));
        for (owner, form) in places {
            let lock = form.lock(&owner);
            let Some(code) = code else {
                self.out_of_reach.push(lock);
                continue;
            };
            if !is_recorded && !is_permanent(code) {
                self.precarious.push(lock.clone());
            }
            self.accounts.push(Account::new(owner, lock, code.as_dep()));
        }
    }

    pub(crate) fn payer(&self) -> Vec<u8> {
        let first = self.accounts.first();
        first.map(|it| payer_of(it.owner())).unwrap_or_default()
    }
}

/// What all forms of one holder have in common.
pub(crate) fn payer_of(owner: &Owner) -> Vec<u8> {
    match owner.keys() {
        [key] => key.as_bytes().to_vec(),
        _ => owner.args().to_vec(),
    }
}

impl Funds<'_> {
    /// The holder's addresses. A cell is spent under whatever lock it is, and the code of a released
    /// lock needs no record.
    pub(crate) fn sources(&self, holder: &Holder, choice: &LockChoice) -> Result<Sources> {
        if let Holder::Vault(vault) = holder {
            return self.vault_sources(vault, &self.signing_sources(holder, choice)?);
        }
        let [_, unrecorded] = holder.deployments(self.codes.registry, choice)?;
        let unrecorded = Vec::from_iter(unrecorded.into_iter().flat_map(|it| holder.locks(it)));
        let listed =
            self.list_with_delegated(&unrecorded, &self.possible_locks(holder, choice)?)?;
        let funds = self.knowing(&listed);
        let mut sources = funds.signing_sources(holder, choice)?;
        funds.add_own_delegated(&mut sources)?;
        Ok(sources)
    }

    /// Those of them that need no other cell to open them.
    pub(crate) fn signing_sources(&self, holder: &Holder, choice: &LockChoice) -> Result<Sources> {
        let [recorded, unrecorded] = holder.deployments(self.codes.registry, choice)?;
        let funded = self.funded_among(&unrecorded, &|code| holder.locks(code))?;
        let likely = [funded, recorded.clone()].concat();
        let mut sources = Sources::of(Vec::new());
        let every_code = holder.deployments(self.codes.registry, &LockChoice::default())?;
        let every_code = every_code.into_iter().flatten();
        sources.every_lock = every_code.flat_map(|code| holder.locks(code)).collect();
        let mut failure = None;
        for deployment in recorded.iter().chain(&unrecorded) {
            let is_recorded = recorded.contains(deployment);
            let is_likely = likely.is_empty() || likely.contains(deployment);
            let found =
                is_likely.then(|| self.codes.find_code(deployment, &holder.locks(deployment)));
            let code = match found.transpose() {
                Err(error) if Cause::is_discord(&error) => return Err(error),
                // A stranger's dust under other code must not stop a payment.
                Err(error) if !is_recorded && error.kind() == ErrorKind::Node => {
                    failure = Some(error);
                    None
                }
                found => found?.flatten(),
            };
            let is_safe = code.iter().any(|it| is_recorded || is_permanent(it));
            if is_safe && self.codes.registry.standing(deployment).is_some() {
                sources
                    .refuge
                    .get_or_insert_with(|| holder.lock(deployment));
            }
            sources.add(holder.places(deployment), code.as_ref(), is_recorded);
        }
        if let Some(error) = failure
            && self.holdings(sources.locks())?.cells().next().is_none()
        {
            return Err(error);
        }
        match (sources.accounts.is_empty(), likely.first()) {
            (false, _) => Ok(sources),
            (true, Some(missing)) => Err(self.codes.nowhere(missing)?),
            (true, None) => Err(none_fits(self.codes.registry, &holder.in_words())),
        }
    }

    /// The account of a secp256k1 key, from its [`lock_arg`](crate::secp::SecpKey::lock_arg).
    pub fn secp_account(&self, lock_arg: [u8; 20]) -> Result<Account> {
        let owner = Owner::Secp(lock_arg);
        let lock = secp_lock(lock_arg);
        Ok(Account::new(owner, lock, self.view.chain.secp_dep()?))
    }

    /// The account of `owner` under a deployment whose code is live.
    pub fn account(&self, owner: Owner, deployment: &Deployment) -> Result<Account> {
        check_fit(&owner, deployment)?;
        let lock = deployment.lock(&owner);
        let code = self
            .codes
            .code_for(deployment, std::slice::from_ref(&lock))?;
        Ok(Account::new(owner, lock, code.as_dep()))
    }

    /// The account that spends `cell`, which itself says what lock and header form it uses. With
    /// `code_cell`, its code needs no record.
    pub(crate) fn account_of(
        &self,
        holder: &Holder,
        cell: &Cell,
        code_cell: Option<&OutPoint>,
    ) -> Result<Account> {
        holder.check_network(self.view.network())?;
        let name = out_point_to_text(&cell.out_point);
        let lock = cell.output.lock();
        let form = delegated::args_of(&lock).map(|args| args.form());
        let is_vault = matches!(holder, Holder::Vault(_));
        if form.is_some() || is_vault {
            let mut sources = self.sources(holder, &LockChoice::default())?;
            // Deposit addresses are no part of a holder's funds until they are named.
            if form == Some(Form::Deposit) && !is_vault {
                sources = self.delegated_sources(&sources, [lock.clone()])?;
            }
            let mut accounts = sources.accounts;
            accounts.retain(|it| *it.lock() == lock);
            let refusal = || error!(Refused, "cell {name} is not this holder's to spend now");
            return accounts.pop().ok_or_else(refusal);
        }
        let owner = holder.forms().into_iter().find(|owner| owner.owns(&lock));
        let owner =
            owner.ok_or_else(|| error!(Refused, "cell {name} does not belong to this key"))?;
        if let Some(code_cell) = code_cell {
            let code = self.named_code(code_cell, &lock)?;
            return Ok(Account::new(owner, lock, code.as_dep()));
        }
        let deployment = self
            .codes
            .registry
            .code_of(&lock)
            .ok_or_else(|| Cause::UnrecordedLock(cell.out_point.clone()))?;
        self.account(owner, &deployment)
            .map_err(|cause| match cause.kind() {
                ErrorKind::Refused => Cause::NoCodeForCell(cause).into(),
                _ => cause,
            })
    }

    fn named_code(&self, code_cell: &OutPoint, lock: &Script) -> Result<Cell> {
        let name = out_point_to_text(code_cell);
        let code = self.view.chain.live_cell(code_cell)?.ok_or_else(|| {
            error!(
                Refused,
                "code cell {name} has been spent, or is not on this chain: name another cell \
                 with the same data hash"
            )
        })?;
        ensure!(
            code.provides(lock),
            Refused,
            "cell {name} does not hold the code of this cell's lock"
        );
        Ok(code)
    }
}
