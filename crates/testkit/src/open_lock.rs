//! A lock that anyone can spend from, for transactions that need no key.

use ckb_sphincs_node::EmbeddedChain;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellInput, OutPoint, Script};

use crate::{CKB, dep, output, program_exiting_with, script_of};

/// Its code cell. Its owners are numbers, and differ only in their locks' args.
pub struct OpenLock(pub OutPoint);

impl OpenLock {
    pub fn deploy(chain: &EmbeddedChain) -> Self {
        let cell = output(&Script::default(), 200 * CKB);
        Self(chain.issue(cell, program_exiting_with(0), &[]))
    }

    pub fn lock(&self, owner: u8) -> Script {
        script_of(&program_exiting_with(0), &[owner])
    }

    pub fn fund(&self, chain: &EmbeddedChain, owner: u8, capacity: u64) -> OutPoint {
        chain.issue(output(&self.lock(owner), capacity), Bytes::new(), &[])
    }

    /// Pays each owner so many shannons. The rest is the fee.
    pub fn spend(&self, inputs: &[OutPoint], outputs: &[(u8, u64)]) -> TransactionView {
        let inputs = inputs.iter().map(|it| CellInput::new(it.clone(), 0));
        let mut tx = TransactionView::new_advanced_builder()
            .cell_dep(dep(&self.0))
            .inputs(inputs);
        for (owner, capacity) in outputs {
            tx = tx
                .output(output(&self.lock(*owner), *capacity))
                .output_data(Bytes::new());
        }
        tx.build()
    }
}
