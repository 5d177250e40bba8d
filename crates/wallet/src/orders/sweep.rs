//! Moving all plain CKB.

use ckb_sphincs_core::cell::Output;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::{ErrorKind, Result};
use ckb_types::packed::Script;

use super::{Note, Order, Plan, Planner, linking_warning, reserve, terms};
use crate::checks::Destination;
use crate::funds::{Holdings, Reason, Sources};

/// Moves all plain CKB, in as many transactions as the size limit needs. A SPHINCS+ holder with
/// tokens or DAO deposits keeps the one cell that those need, unless the inputs are chosen.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// The payer.
    pub from: Sources,
    /// The payee.
    pub to: Destination,
}

impl Sweep {
    /// Whether it takes the CKB away from SPHINCS+ keys. No cell is kept under a secp256k1 key, which
    /// the sweep publishes.
    fn empties_holder(&self) -> bool {
        let mut owners = self.from.accounts.iter().map(|it| it.owner());
        owners.any(|it| !it.keys().is_empty()) && !self.from.every_lock.contains(&self.to.lock)
    }

    /// The plain cells that do not go to the payee, and why.
    fn kept(&self, planner: &Planner, holdings: &Holdings) -> Result<Vec<(Output, Note)>> {
        if !planner.coins.chosen.is_empty() {
            return Ok(Vec::new());
        }
        let mut kept = Vec::new();
        if self.empties_holder() {
            kept.extend(reserve::needed(planner.view, &self.from, holdings)?);
        }
        let mut for_owners =
            planner.cells_for_owners(&self.from.accounts, &self.from.delegators, &self.to)?;
        for_owners
            .retain(|((cell, _), _)| kept.iter().all(|((it, _), _)| it.lock() != cell.lock()));
        kept.extend(for_owners);
        Ok(kept)
    }
}

impl Order for Sweep {
    fn payer(&self) -> Vec<u8> {
        self.from.payer()
    }

    fn names(&self) -> Vec<String> {
        match self.from.accounts.first().map(|it| it.owner()) {
            Some(Owner::Secp(_)) => vec![terms::line("all", &self.to.lock)],
            _ => terms::names("all", &self.from, Some(&self.to.lock)),
        }
    }

    fn terms(&self) -> Option<String> {
        Some(terms::line("all", &self.to.lock))
    }

    fn locks(&self) -> Vec<Script> {
        self.from.watched_locks()
    }

    fn takes_all(&self) -> bool {
        true
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let planner = planner.spending(&self.from)?;
        let holdings = planner.holdings(self.from.locks())?;
        let kept = self.kept(&planner, &holdings)?;
        let reason = match kept.first() {
            Some((_, Note::OwnerCell { .. })) => Reason::KeptAsOwner,
            _ => Reason::KeptForAssets,
        };
        let (kept, mut notes): (Vec<Output>, Vec<Note>) = kept.into_iter().unzip();
        let Holdings {
            spendable,
            mut left,
        } = holdings;
        let lendable = &planner.owner_cells.free;
        (planner.view).verify_inputs(spendable.iter().chain(lendable), |_| ())?;
        let drafter = planner.drafter(&self.from.accounts, &[]);
        let (drafts, too_small) = match drafter.sweep(&spendable, &self.to.lock, &kept) {
            Err(error) if error.kind() == ErrorKind::Funds && !kept.is_empty() => {
                left.extend(spendable.into_iter().map(|it| (it, reason)));
                Default::default()
            }
            swept => swept?,
        };
        left.extend(too_small.into_iter().map(|cell| (cell, Reason::TooSmall)));
        let out_of_reach = planner.out_of_reach(&self.from)?.into_iter();
        left.extend(out_of_reach.map(|cell| (cell, Reason::NoCode)));
        let elsewhere = planner.funds.beside_default(&self.from.secp_keys())?;
        let elsewhere = elsewhere.into_iter().map(|(cell, _)| cell);
        left.extend(elsewhere.map(|cell| (cell, Reason::OtherLock)));
        left.extend(planner.not_due(&self.from)?);
        notes.retain(|_| !drafts.is_empty());
        Ok(Plan {
            notes: linking_warning(&drafts, 2)
                .into_iter()
                .chain(notes)
                .collect(),
            drafts,
            left,
            ..Plan::default()
        })
    }
}
