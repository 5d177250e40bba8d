//! Moving all plain CKB.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::owner::Owner;
use ckb_types::packed::Script;

use super::{Order, Plan, Planner, linking_warning, terms};
use crate::checks::Destination;
use crate::funds::{Holdings, Reason, Sources};

/// Moves all plain CKB, in as many transactions as the size limit needs.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// The payer.
    pub from: Sources,
    /// The payee.
    pub to: Destination,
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
        let Holdings {
            spendable,
            mut left,
        } = planner.holdings(self.from.locks())?;
        planner.view.verify_inputs(&spendable, |_| ())?;
        let drafter = planner.drafter(&self.from.accounts, &[]);
        let (drafts, too_small) = drafter.sweep(&spendable, &self.to.lock, &[])?;
        left.extend(too_small.into_iter().map(|cell| (cell, Reason::TooSmall)));
        let out_of_reach = planner.out_of_reach(&self.from)?.into_iter();
        left.extend(out_of_reach.map(|cell| (cell, Reason::NoCode)));
        Ok(Plan {
            notes: linking_warning(&drafts, 2).into_iter().collect(),
            drafts,
            left,
            ..Plan::default()
        })
    }
}
