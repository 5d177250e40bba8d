//! Where every genesis block has its system scripts.

use ckb_types::core::{BlockView, DepType};
use ckb_types::packed::{CellDep, OutPoint};
use ckb_types::prelude::*;

#[derive(Clone)]
pub(crate) struct SystemDeps {
    pub secp: CellDep,
    pub dao: CellDep,
}

impl SystemDeps {
    pub fn of(genesis: &BlockView) -> Option<Self> {
        let dep = |tx: usize, output: u32, dep_type: DepType| {
            let cell = OutPoint::new(genesis.transaction(tx)?.hash(), output);
            Some(
                CellDep::new_builder()
                    .out_point(cell)
                    .dep_type(dep_type)
                    .build(),
            )
        };
        Some(Self {
            secp: dep(1, 0, DepType::DepGroup)?,
            dao: dep(0, 2, DepType::Code)?,
        })
    }
}
