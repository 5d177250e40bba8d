//! The wallet itself: its chain, its store, its settings and what it knows.

mod deployments;
mod deposits;
mod payees;
mod payments;
mod statement;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::account_list::AccountList;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::fee::Fees;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::signer::Signer;
use ckb_types::packed::{Byte32, Script};

pub use self::statement::{Statement, StatementRow, Whose};
use crate::chain::{Chain, ChainInfo};
use crate::checks::{self, Destination, Destinations};
use crate::clock::Clock;
use crate::code::{self, Codes, LockChoice};
use crate::funds::{AccountEvent, Balance, Event, Funds, Holder, Holdings, Period, Sources};
use crate::store::Store;
use crate::tokens::{self, Labels};
use crate::view::{Rehearsed, Staleness, View};

/// Plans, checks and sends transactions on one chain. It holds no keys.
pub struct Wallet<'a> {
    /// How fees are chosen.
    pub fees: Fees,
    /// How long to wait for a block, or for another run. The default is 10 minutes.
    pub patience: Duration,
    /// Whether to plan, send and read funds on a node that is [behind](Self::staleness). The
    /// default is no.
    pub allow_stale_node: bool,
    /// Is told, in words for the user, of each step that can take a while.
    pub on_progress: Box<dyn Fn(&str) + 'a>,
    /// The code that need not be rehearsed again for a destination. Wallets can share it.
    pub rehearsed: Rehearsed,
    pub(crate) chain: Arc<dyn Chain + 'a>,
    pub(crate) store: Box<dyn Store + 'a>,
    pub(crate) clock: Box<dyn Clock + 'a>,
    pub(crate) registry: Registry,
    pub(crate) info: ChainInfo,
    leads: RefCell<Vec<Deployment>>,
    labels: Labels,
}

impl<'a> Wallet<'a> {
    /// Asks the chain who it is, and reads the deployments that `store` has for it.
    pub fn new(
        chain: Arc<dyn Chain + 'a>,
        store: impl Store + 'a,
        clock: impl Clock + 'a,
    ) -> Result<Self> {
        let info = chain.info()?;
        let registry = code::deployments::load(&store, &info.network)?;
        let code_cells = registry
            .deployments()
            .iter()
            .map(|it| it.out_point().clone());
        chain.expect(&Vec::from_iter(code_cells));
        Ok(Self {
            fees: Fees::default(),
            patience: Duration::from_secs(600),
            allow_stale_node: false,
            on_progress: Box::new(|_| ()),
            rehearsed: Rehearsed::default(),
            registry,
            labels: tokens::load(&store, &info.network)?,
            store: Box::new(store),
            clock: Box::new(clock),
            leads: RefCell::default(),
            chain,
            info,
        })
    }

    /// The chain's identity.
    pub fn network(&self) -> &Network {
        &self.info.network
    }

    /// The locks that the wallet knows.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The same, to give it a newer list of releases, or deployments that are kept elsewhere.
    pub fn registry_mut(&mut self) -> &mut Registry {
        &mut self.registry
    }

    pub(crate) fn view(&self) -> View<'_> {
        View {
            chain: &*self.chain,
            info: &self.info,
            clock: &*self.clock,
            allow_stale_node: self.allow_stale_node,
            patience: self.patience,
            on_progress: &*self.on_progress,
            unsent: &[],
            listed: None,
            labels: &self.labels,
            rehearsed: &self.rehearsed,
        }
    }

    /// What the chain says of the locks' code.
    pub fn codes(&self) -> Codes<'_> {
        Codes {
            view: self.view(),
            registry: &self.registry,
            leads: &self.leads,
        }
    }

    /// Balances, DAO cells, and the searches for a phrase's or a secp256k1 wallet's addresses.
    pub fn funds(&self) -> Funds<'_> {
        Funds::new(self.codes())
    }

    /// How the node is behind, if it is syncing or its newest block is over an hour old. A chain
    /// that makes blocks on demand never is.
    pub fn staleness(&self) -> Result<Option<Staleness>> {
        self.view().staleness()
    }

    /// The holder's addresses, to pay from. A cell is spent under whatever lock it is, and the code
    /// of a released lock needs no record.
    pub fn sources(&self, holder: &Holder, choice: &LockChoice) -> Result<Sources> {
        self.funds().sources(holder, choice)
    }

    /// The default locks of some secp256k1 keys, to pay from.
    pub fn secp_sources(&self, lock_args: &[[u8; 20]]) -> Result<Sources> {
        self.funds().secp_sources(lock_args)
    }

    /// The deployment to receive under: [the recorded one](Holder::target), or else a released
    /// lock that is found on the chain. Unless `choice` or a multisig names the code, only a copy
    /// that is permanent or the holder's own will do. On mainnet, it must be quantum-safe.
    pub fn target(&self, holder: &Holder, choice: &LockChoice) -> Result<Deployment> {
        self.funds().target(holder, choice)
    }

    /// The same for a front end that asks no question about locks. A key that could receive under
    /// either lock takes the single-key one.
    pub fn usual_target(&self, holder: &Holder) -> Result<Deployment> {
        holder.with_usual_choice(|choice| self.target(holder, choice))
    }

    /// Someone's lock as a destination. Refuses a known lock in a form that cannot be spent, a
    /// SPHINCS+ lock whose code is not found or fails a rehearsal with a throwaway key, and unless
    /// `allow_unknown`, any other lock.
    pub fn destination(&self, lock: Script, allow_unknown: bool) -> Result<Destination> {
        Destinations::new(self.codes(), allow_unknown).check(lock)
    }

    /// The same for an address.
    pub fn recipient(&self, address: &str, allow_unknown: bool) -> Result<Destination> {
        self.view().progress("Checking the destination");
        self.destination(self.network().parse_address(address)?, allow_unknown)
    }

    /// The lock of `key` under `deployment`, once the deployed code has accepted its signature
    /// and refused wrong ones.
    pub fn rehearse(&self, key: &dyn Signer, deployment: &Deployment) -> Result<Destination> {
        self.receiving_at(checks::rehearse(self.codes(), key, deployment)?, deployment)
    }

    /// The lock of a k-of-n configuration, once it has passed a rehearsal with throwaway keys.
    pub fn rehearse_shared(&self, config: &Config, deployment: &Deployment) -> Result<Destination> {
        let to = checks::rehearse_shared(self.codes(), config, deployment)?;
        self.receiving_at(to, deployment)
    }

    /// The address of a holder whose keys are elsewhere. Throwaway keys stand in for them, so this
    /// cannot show that the holder can sign: where the key is at hand, [`rehearse`](Self::rehearse).
    pub fn rehearse_absent(&self, holder: &Holder, deployment: &Deployment) -> Result<Destination> {
        match holder {
            Holder::Multisig(multisig) => self.rehearse_shared(&multisig.config, deployment),
            Holder::Vault(vault) => self.funds().vault_destination(vault),
            Holder::Key(key) => {
                let owner = checks::sole_owner(key.clone(), deployment)?;
                self.receiving_at(
                    self.destination(deployment.lock(&owner), false)?,
                    deployment,
                )
            }
        }
    }

    /// A holder's own address is held to the rule of [`target`](Self::target), however its
    /// deployment was chosen.
    fn receiving_at(&self, to: Destination, deployment: &Deployment) -> Result<Destination> {
        let users = std::slice::from_ref(to.lock());
        self.codes().check_may_receive(deployment, users)?;
        Ok(to)
    }

    /// The cells under these locks, as the node lists them.
    pub fn holdings<'l>(&self, locks: impl IntoIterator<Item = &'l Script>) -> Result<Holdings> {
        self.funds().holdings(locks)
    }

    /// Each address of a list that has cells, with the number of its account.
    pub fn list_balances(
        &self,
        list: &AccountList,
        choice: &LockChoice,
    ) -> Result<Vec<(u32, Balance)>> {
        self.funds().list_balances(list, choice)
    }

    /// The committed transactions of some addresses, taken together, from old to new.
    pub fn history(&self, locks: &[Script]) -> Result<Vec<Event>> {
        self.history_in(locks, Period::ALL)
    }

    /// Those of them whose blocks are from this period.
    pub fn history_in(&self, locks: &[Script], period: Period) -> Result<Vec<Event>> {
        let one_account = locks.iter().map(|lock| (lock.clone(), 0)).collect();
        let memos_of = |hash: &Byte32| self.payments().memos(hash);
        self.funds().history(&one_account, period, &memos_of)
    }

    /// Some of them from new to old, by their positions from the newest. The time that it takes does
    /// not grow with the older ones.
    pub fn recent_history(&self, locks: &[Script], positions: Range<usize>) -> Result<Vec<Event>> {
        let memos_of = |hash: &Byte32| self.payments().memos(hash);
        self.funds().recent_history(locks, positions, &memos_of)
    }

    /// The history of all accounts of a list in a period, with what each of them got or lost.
    pub fn list_history(
        &self,
        list: &AccountList,
        choice: &LockChoice,
        period: Period,
    ) -> Result<Vec<AccountEvent>> {
        let memos_of = |hash: &Byte32| self.payments().memos(hash);
        self.funds().list_history(list, choice, period, &memos_of)
    }
}
