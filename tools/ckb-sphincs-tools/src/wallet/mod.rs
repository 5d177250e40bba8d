//! Moving funds on a chain, with the checks that keep them from being lost or stranded.
//!
//! A [`Wallet`] plans a [`Draft`](crate::tx::Draft), the caller signs it, [`Wallet::check`] runs
//! it locally, and [`Wallet::submit`] sends it and waits for its block. Funds can only be sent to
//! a [`Destination`], and each way of getting one checks it.

mod cells;
pub(crate) mod deployment;
pub(crate) mod journal;
pub(crate) mod multisig;
mod plan;
pub(crate) mod records;
pub(crate) mod registry;
mod rehearsal;
mod submit;

use std::time::Duration;

use ckb_types::packed::{CellDep, OutPoint, Script};
use ckb_types::prelude::*;

pub use self::cells::{Holdings, Reason};
pub use self::deployment::{Deployment, LockCode, LockKind};
pub use self::plan::Sweep;
pub use self::submit::Checked;

use self::registry::{Recognised, Registry};
use crate::Result;
use crate::chain::{CellState, Chain, ChainInfo};
use crate::error::{ensure, error};
use crate::text::out_point_to_text;
use crate::tx::{Account, Cell, Fees, Network, Owner, secp_lock};

/// Plans, checks and sends transactions on one chain. It holds no keys.
pub struct Wallet<'c> {
    /// How fees are chosen.
    pub fees: Fees,
    /// How long to wait for a block. The default is 10 minutes.
    pub patience: Duration,
    pub(crate) chain: &'c dyn Chain,
    pub(crate) registry: Registry,
    /// A cell that an unsettled attempt at the same payment spends. Spending it again makes sure
    /// that at most one of the attempts commits.
    pub(crate) anchor: Option<OutPoint>,
    info: ChainInfo,
}

/// A lock that has passed the wallet's checks, so that funds may move under it.
#[derive(Clone, Debug)]
pub struct Destination {
    lock: Script,
    /// Whether the caller has proved that it holds the key.
    is_own: bool,
}

impl Destination {
    /// The lock script.
    pub fn lock(&self) -> &Script {
        &self.lock
    }
}

impl<'c> Wallet<'c> {
    /// Asks the chain who it is. On mainnet and testnet, Nervos's deployment is known from the
    /// start.
    pub fn new(chain: &'c dyn Chain) -> Result<Self> {
        let info = chain.info()?;
        Ok(Self {
            fees: Fees::default(),
            patience: Duration::from_secs(600),
            chain,
            registry: Registry::new(info.network.clone(), Vec::new()),
            anchor: None,
            info,
        })
    }

    /// The chain's identity.
    pub fn network(&self) -> &Network {
        &self.info.network
    }

    /// Makes a deployment known, once its code is live and has passed a rehearsal with a
    /// throwaway key.
    pub fn add_deployment(&mut self, deployment: Deployment) -> Result<()> {
        let cell = self.chain.live_cell(&deployment.out_point)?;
        let name = out_point_to_text(&deployment.out_point);
        let cell = cell.ok_or_else(|| {
            error!(
                Refused,
                "cell {name} is spent, not committed yet, or on another chain"
            )
        })?;
        let matches = deployment.is_held_by(&cell);
        ensure!(
            matches,
            Refused,
            "cell {name} does not have the expected data hash"
        );
        self.probe(&deployment, cell)?;
        self.registry.deployments.insert(0, deployment);
        Ok(())
    }

    /// The account of a secp256k1 key, from its [`lock_arg`](crate::keyfile::SecpKey::lock_arg).
    pub fn secp_account(&self, lock_arg: [u8; 20]) -> Result<Account> {
        Ok(Account {
            owner: Owner::Secp(lock_arg),
            lock: secp_lock(lock_arg),
            code: self.chain.secp_dep()?,
        })
    }

    /// The account of `owner` under a deployment whose code is live.
    pub fn account(&self, owner: Owner, deployment: &Deployment) -> Result<Account> {
        check_fit(&owner, deployment)?;
        Ok(Account {
            lock: deployment.lock(&owner),
            code: code_dep(&self.code(deployment)?),
            owner,
        })
    }

    /// The account that spends `cell` with the code at `code_cell`, which needs no record.
    pub(crate) fn account_with_code(
        &self,
        owner: Owner,
        cell: &Cell,
        code_cell: &OutPoint,
    ) -> Result<Account> {
        let (lock, name) = (cell.output.lock(), out_point_to_text(code_cell));
        let code = self.chain.live_cell(code_cell)?.ok_or_else(|| {
            error!(
                Refused,
                "code cell {name} has been spent, or is not on this chain: name another cell \
                 with the same data hash"
            )
        })?;
        let is_right = deployment::provides(&code, &lock);
        ensure!(
            is_right,
            Refused,
            "cell {name} does not hold the code of this cell's lock"
        );
        let code = code_dep(&code);
        Ok(Account { owner, lock, code })
    }

    /// Someone's lock as a destination. Refuses a known lock in a form that cannot be spent, a
    /// SPHINCS+ lock whose code is not live or fails a rehearsal with a throwaway key, and unless
    /// `allow_unknown`, any other lock.
    pub fn destination(&self, lock: Script, allow_unknown: bool) -> Result<Destination> {
        let check = || match self.registry.recognise(&lock)? {
            Recognised::System(_) => Ok(()),
            Recognised::Deployed(deployment) => self.probe(deployment, self.code(deployment)?),
            Recognised::Unknown if allow_unknown => Ok(()),
            Recognised::Unknown => Err(error!(
                Refused,
                "the tool does not know its lock, and cannot tell whether it can be spent: if \
                 it is a SPHINCS+ lock, use `deployment add`; otherwise --allow-unknown-lock"
            )),
            Recognised::Unrecorded(known) => Err(self.not_deployed(known.kind)),
        };
        check().map_err(|cause| cause.about("the destination is refused"))?;
        let is_own = false;
        Ok(Destination { lock, is_own })
    }

    pub(crate) fn not_deployed(&self, kind: LockKind) -> crate::Error {
        error!(
            Refused,
            "no deployment of the {kind} is recorded on {}: use `deploy`, or `deployment add`",
            self.network()
        )
    }

    /// A live cell with the deployment's code: its own, or any other recorded one.
    pub(crate) fn code(&self, deployment: &Deployment) -> Result<Cell> {
        let known = self.registry.deployments.iter();
        let copies = known.filter(|it| it.data_hash == deployment.data_hash && *it != deployment);
        let mut problem = "has been spent, or is not on this chain";
        for copy in std::iter::once(deployment).chain(copies) {
            let Some(cell) = self.chain.live_cell(&copy.out_point)? else {
                continue;
            };
            if !deployment.is_held_by(&cell) {
                problem = "does not have the expected data hash";
            } else if self.state(&copy.out_point)? == CellState::Live {
                return Ok(cell);
            }
        }
        let remedy = match deployment.is_upgradable() {
            true => "the lock may have been upgraded, and this release does not know the new code",
            false => {
                "`deployment add` another cell with the same data hash, or `deploy` the same \
                      binary again, and every address stays as it is"
            }
        };
        let cell = out_point_to_text(&deployment.out_point);
        Err(error!(
            Refused,
            "code cell {cell} of the {} {problem}: {remedy}", deployment.kind
        ))
    }

    fn state(&self, out_point: &OutPoint) -> Result<CellState> {
        let states = self.chain.cell_states(std::slice::from_ref(out_point))?;
        Ok(states.first().copied().unwrap_or(CellState::Gone))
    }
}

fn check_fit(owner: &Owner, deployment: &Deployment) -> Result<()> {
    ensure!(
        LockKind::of(owner) == Some(deployment.kind),
        Refused,
        "the key needs the {owner}, and the deployment is the {}",
        deployment.kind
    );
    Ok(())
}

fn code_dep(cell: &Cell) -> CellDep {
    CellDep::new_builder()
        .out_point(cell.out_point.clone())
        .build()
}
