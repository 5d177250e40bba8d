//! Where every genesis block has its system scripts.

use ckb_types::core::{BlockView, DepType};
use ckb_types::packed::{Byte32, CellDep, OutPoint};
use ckb_types::prelude::*;

#[derive(Clone)]
pub(crate) struct SystemDeps {
    pub secp: CellDep,
    pub dao: CellDep,
}

impl SystemDeps {
    pub fn of(genesis: &BlockView) -> Option<Self> {
        let hash = |at: usize| Some(genesis.transaction(at)?.hash());
        Some(Self::in_transactions(hash(0)?, hash(1)?))
    }

    /// From the hashes of the block's two transactions.
    pub fn in_transactions(first: Byte32, second: Byte32) -> Self {
        let dep = |tx: Byte32, output: u32, dep_type: DepType| {
            let dep = CellDep::new_builder().out_point(OutPoint::new(tx, output));
            dep.dep_type(dep_type).build()
        };
        Self {
            secp: dep(second, 0, DepType::DepGroup),
            dao: dep(first, 2, DepType::Code),
        }
    }
}
