//! The commonest orders, planned in one call.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::owner::Account;
use ckb_sphincs_wallet::orders::{CellOwner, Convert, Order, Plan, Sweep, Transfer};
use ckb_sphincs_wallet::{Destination, Sources, Wallet};
use ckb_types::packed::{CellDep, OutPoint};

pub trait Plans {
    fn plan(&self, order: &dyn Order) -> Result<Plan>;
    fn transfer(&self, from: &[Account], to: &Destination, amount: u64) -> Result<Draft>;
    fn sweep(&self, from: &[Account], to: &Destination) -> Result<Plan>;
    fn convert(
        &self,
        cell: &OutPoint,
        from: &Account,
        to: &Destination,
        type_deps: &[CellDep],
    ) -> Result<Draft>;
}

impl Plans for Wallet<'_> {
    fn plan(&self, order: &dyn Order) -> Result<Plan> {
        Ok(self.preview(order)?.plan().clone())
    }

    fn transfer(&self, from: &[Account], to: &Destination, amount: u64) -> Result<Draft> {
        let order = Transfer {
            from: Sources::of(from.to_vec()),
            to: to.clone(),
            amount,
        };
        Ok(self.plan(&order)?.drafts.remove(0))
    }

    fn sweep(&self, from: &[Account], to: &Destination) -> Result<Plan> {
        self.plan(&Sweep {
            from: Sources::of(from.to_vec()),
            to: to.clone(),
        })
    }

    fn convert(
        &self,
        cell: &OutPoint,
        from: &Account,
        to: &Destination,
        type_deps: &[CellDep],
    ) -> Result<Draft> {
        let order = Convert {
            cell: cell.clone(),
            from: CellOwner::Sources(Sources::of(vec![from.clone()])),
            to: to.clone(),
            type_deps: type_deps.to_vec(),
        };
        Ok(self.plan(&order)?.drafts.remove(0))
    }
}
