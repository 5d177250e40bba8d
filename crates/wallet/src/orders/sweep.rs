//! Moving all plain CKB.

use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::{ErrorKind, Result};
use ckb_types::packed::Script;

use super::{Order, Plan, Planner, linking_warning, reserve, terms};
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
        self.from.every_lock.clone()
    }

    fn takes_all(&self) -> bool {
        true
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let holdings = planner.holdings(self.from.locks())?;
        let (kept, note) = if self.empties_holder() && planner.coins.chosen.is_empty() {
            reserve::needed(planner.view, &self.from, &holdings)?.unzip()
        } else {
            (None, None)
        };
        let Holdings {
            spendable,
            mut left,
        } = holdings;
        planner.view.verify_inputs(&spendable, |_| ())?;
        let drafter = planner.drafter(&self.from.accounts, &[]);
        let (drafts, too_small) = match drafter.sweep(&spendable, &self.to.lock, kept.as_slice()) {
            Err(error) if error.kind() == ErrorKind::Funds && kept.is_some() => {
                left.extend(spendable.into_iter().map(|it| (it, Reason::KeptForAssets)));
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
        let note = note.filter(|_| !drafts.is_empty());
        Ok(Plan {
            notes: linking_warning(&drafts, 2)
                .into_iter()
                .chain(note)
                .collect(),
            drafts,
            left,
            ..Plan::default()
        })
    }
}
