//! Paying plain CKB.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::plain_output;
use ckb_sphincs_core::owner::Owner;
use ckb_types::bytes::Bytes;
use ckb_types::packed::Script;

use super::{Order, Plan, Planner, linking_warning, name_of, terms};
use crate::checks::Destination;
use crate::funds::{Holdings, Reason, Sources};

/// Pays an amount from plain cells, largest first. Change returns to the largest one's address.
#[derive(Clone, Debug)]
pub struct Transfer {
    /// The payer.
    pub from: Sources,
    /// The payee.
    pub to: Destination,
    /// In shannons.
    pub amount: u64,
}

impl Order for Transfer {
    fn payer(&self) -> Vec<u8> {
        self.from.payer()
    }

    fn names(&self) -> Vec<String> {
        names(&self.amount.to_string(), &self.from, &self.to)
    }

    fn terms(&self) -> Option<String> {
        Some(terms::line(&self.amount.to_string(), &self.to.lock))
    }

    fn locks(&self) -> Vec<Script> {
        self.from.every_lock.clone()
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let output = (plain_output(&self.to.lock, self.amount), Bytes::new());
        Ok(planner.pay(&self.from, &[output], &[])?.into())
    }
}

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
            Some(Owner::Secp(_)) => vec![format!("all to {}", name_of(&self.to.lock))],
            _ => names("all", &self.from, &self.to),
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

pub(super) fn names(what: &str, from: &Sources, to: &Destination) -> Vec<String> {
    let name = |source| format!("{what} from {} to {}", name_of(source), name_of(&to.lock));
    from.aliases.iter().map(name).collect()
}
