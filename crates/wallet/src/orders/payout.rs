//! Paying many recipients in one transaction.

use ckb_sphincs_core::cell::plain_output;
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::{Result, error};
use ckb_types::H256;
use ckb_types::bytes::Bytes;
use ckb_types::packed::{CellDep, Script};

use super::{Note, Order, Plan, Planner, TokenTransfer, name_of, terms, transfer};
use crate::funds::Sources;
use crate::payees::{Payee, repeats};

/// Pays each payee CKB or one token. Output number n is that of payee number n.
///
/// With one payee it is the same payment as a [`Transfer`](super::Transfer) or a
/// [`TokenTransfer`]. Neither the order of the payees nor their memos make it another.
#[derive(Clone, Debug)]
pub struct Payout {
    /// The payer.
    pub from: Sources,
    /// From [`Wallet::payees`](crate::Wallet::payees).
    pub payees: Vec<Payee>,
    /// The hash of the token's type script, or none for CKB.
    pub token: Option<H256>,
    /// Where to look for the token's code first.
    pub type_deps: Vec<CellDep>,
}

impl Order for Payout {
    fn payer(&self) -> Vec<u8> {
        self.from.payer()
    }

    fn names(&self) -> Vec<String> {
        if let [only] = &self.payees[..] {
            return transfer::names(&self.what(only), &self.from, &only.to);
        }
        let list = data_hash(self.terms().unwrap_or_default().as_bytes());
        let name = |source| format!("list {list:#x} from {}", name_of(source));
        self.from.aliases.iter().map(name).collect()
    }

    fn terms(&self) -> Option<String> {
        let line = |payee: &Payee| terms::line(&self.what(payee), &payee.to.lock);
        Some(terms::list(self.payees.iter().map(line).collect()))
    }

    fn locks(&self) -> Vec<Script> {
        self.from.every_lock.clone()
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let mut draft = self.draft(planner)?;
        let memos = (0..).zip(&self.payees);
        draft.set_memos(
            memos
                .filter_map(|(at, it)| Some((at, it.memo.clone()?)))
                .collect(),
        )?;
        let mut plan = Plan::from(draft);
        plan.notes.extend(repeats(&self.payees).map(Note::Text));
        Ok(plan)
    }
}

impl Payout {
    fn what(&self, payee: &Payee) -> String {
        terms::what(Some(payee.amount), self.token.as_ref())
    }

    fn draft(&self, planner: &Planner) -> Result<Draft> {
        let first = (self.payees.first()).ok_or_else(|| error!(Input, "there is no recipient"))?;
        let too_much = || error!(Input, "the amounts add up to more than there can be");
        let sum = (self.payees.iter()).try_fold(0u128, |sum, it| sum.checked_add(it.amount));
        let sum = sum.ok_or_else(too_much)?;
        let Some(token) = &self.token else {
            u64::try_from(sum).map_err(|_| too_much())?;
            let output = |it: &Payee| (plain_output(&it.to.lock, it.amount as u64), Bytes::new());
            let outputs: Vec<_> = self.payees.iter().map(output).collect();
            return planner.pay(&self.from, &outputs, &[]);
        };
        let whole = TokenTransfer {
            from: self.from.clone(),
            to: first.to.clone(),
            token: token.clone(),
            amount: Some(sum),
            type_deps: self.type_deps.clone(),
        };
        let shares: Vec<_> = self
            .payees
            .iter()
            .map(|it| (&it.to.lock, it.amount))
            .collect();
        whole.shared_out(planner, &shares)
    }
}
