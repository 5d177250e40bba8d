//! Runs a transaction in the node's own verifier.

use std::sync::{Arc, LazyLock};

use ckb_chain_spec::consensus::{Consensus, ConsensusBuilder};
use ckb_script::{
    ScriptError, ScriptGroupType, TransactionScriptError, TransactionScriptsVerifier, TxVerifyEnv,
};
use ckb_sphincs_core::asset::Facts;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::system::DAO;
use ckb_sphincs_core::text::{out_point_to_text, printable};
use ckb_sphincs_core::{Error, Result, ensure, error};
use ckb_traits::{CellDataProvider, ExtensionProvider, HeaderProvider};
use ckb_types::bytes::Bytes;
use ckb_types::core::cell::{CellMeta, CellMetaBuilder, ResolvedTransaction};
use ckb_types::core::hardfork::HardForks;
use ckb_types::core::{DepType, HeaderView, TransactionInfo, TransactionView};
use ckb_types::packed::{self, Byte32, CellDep, OutPoint, OutPointVec, Script};
use ckb_types::prelude::*;
use ckb_verification::{CapacityVerifier, NonContextualTransactionVerifier};

/// The node's limit on the cells that a transaction's deps expand to.
const MAX_DEP_CELLS: usize = 2048;

/// Every hard fork is active, as on mainnet and testnet.
static CONSENSUS: LazyLock<Arc<Consensus>> = LazyLock::new(|| {
    let builder = ConsensusBuilder::default().hardfork_switch(HardForks::new_dev());
    Arc::new(builder.build())
});

/// The cells that `deps` stand for, with dep groups expanded.
pub fn resolve_deps(
    deps: impl IntoIterator<Item = CellDep>,
    live_cell: impl Fn(&OutPoint) -> Result<Option<Cell>>,
) -> Result<Vec<Cell>> {
    let fetch = |out_point: &OutPoint| {
        live_cell(out_point)?.ok_or_else(|| {
            let cell = out_point_to_text(out_point);
            error!(
                Refused,
                "code cell {cell} has been spent, or is not on this chain"
            )
        })
    };
    let mut cells = Vec::new();
    for dep in deps {
        let cell = fetch(&dep.out_point())?;
        if dep.dep_type() != DepType::DepGroup.into() {
            cells.push(cell);
            continue;
        }
        let members = OutPointVec::from_slice(&cell.data).map_err(|_| {
            let cell = out_point_to_text(&cell.out_point);
            error!(Refused, "cell {cell} is not a dep group")
        })?;
        let fits = cells.len() + members.len() <= MAX_DEP_CELLS;
        ensure!(
            fits,
            Refused,
            "the cell deps are over {MAX_DEP_CELLS} cells"
        );
        for member in members {
            cells.push(fetch(&member)?);
        }
    }
    Ok(cells)
}

/// Checks the transaction's structure and capacities, runs every script, and returns the cycles.
/// The scripts see only the blocks that `facts` has.
pub fn run(
    tx: &TransactionView,
    inputs: &[Cell],
    deps: &[Cell],
    facts: &Facts,
    max_cycles: u64,
) -> Result<u64> {
    let resolved = resolve(tx, inputs, deps, facts);
    NonContextualTransactionVerifier::new(tx, &CONSENSUS)
        .verify()
        .and_then(|()| CapacityVerifier::new(resolved.clone(), DAO.into()).verify())
        .and_then(|()| verifier(resolved, facts).verify(max_cycles))
        .map_err(
            |cause| match cause.downcast_ref::<TransactionScriptError>() {
                Some(failure) => script_error(failure),
                None => error!(Verification, "{}", printable(cause)),
            },
        )
}

/// Whether one script accepts the transaction, whatever the others say.
pub(crate) fn accepts(
    role: ScriptGroupType,
    script: &Script,
    tx: &TransactionView,
    inputs: &[Cell],
    deps: &[Cell],
    max_cycles: u64,
) -> bool {
    let facts = Facts::default();
    let verifier = verifier(resolve(tx, inputs, deps, &facts), &facts);
    let verdict = verifier.verify_single(role, &script.calc_script_hash(), max_cycles);
    verdict.is_ok()
}

/// Runs each type script alone, whatever the locks say, and returns its cycles or its failure.
pub(crate) fn run_types(
    tx: &TransactionView,
    inputs: &[Cell],
    deps: &[Cell],
    max_cycles: u64,
) -> Vec<(Script, Result<u64>)> {
    let facts = Facts::default();
    let verifier = verifier(resolve(tx, inputs, deps, &facts), &facts);
    let groups = verifier.groups_with_type();
    let types = groups.filter(|(role, ..)| *role == ScriptGroupType::Type);
    let failure = |cause| match cause {
        ScriptError::ValidationFailure(_, code) => {
            error!(Verification, "its type script exits with code {code}")
        }
        other => error!(Verification, "its type script fails: {}", printable(other)),
    };
    types
        .map(|(role, hash, group)| {
            let verdict = verifier.verify_single(role, hash, max_cycles);
            (group.script.clone(), verdict.map_err(failure))
        })
        .collect()
}

fn resolve(
    tx: &TransactionView,
    inputs: &[Cell],
    deps: &[Cell],
    facts: &Facts,
) -> Arc<ResolvedTransaction> {
    let meta = |cell| meta(cell, facts);
    Arc::new(ResolvedTransaction {
        transaction: tx.clone(),
        resolved_inputs: inputs.iter().map(meta).collect(),
        resolved_cell_deps: deps.iter().map(meta).collect(),
        resolved_dep_groups: Vec::new(),
    })
}

fn verifier(
    resolved: Arc<ResolvedTransaction>,
    facts: &Facts,
) -> TransactionScriptsVerifier<Headers> {
    let env = Arc::new(TxVerifyEnv::new_commit(&CONSENSUS.genesis_block().header()));
    let headers = Headers(facts.headers().cloned().collect());
    TransactionScriptsVerifier::new(resolved, headers, CONSENSUS.clone(), env)
}

fn script_error(failure: &TransactionScriptError) -> Error {
    let script = failure.originating_script();
    match failure.script_error() {
        ScriptError::ValidationFailure(_, code) => {
            error!(Verification, "script {script} exits with code {code}")
        }
        other => error!(Verification, "script {script} fails: {}", printable(other)),
    }
}

fn meta(cell: &Cell, facts: &Facts) -> CellMeta {
    let mut meta = CellMetaBuilder::from_cell_output(cell.output.clone(), cell.data.clone())
        .out_point(cell.out_point.clone())
        .build();
    // Scripts cannot see the position in the block, and 0 would be a mining reward's.
    let made_in =
        |block: &HeaderView| TransactionInfo::new(block.number(), block.epoch(), block.hash(), 1);
    meta.transaction_info = facts.block_of(cell).ok().map(made_in);
    meta
}

/// All that scripts can load from the chain. Cells carry their own data.
#[derive(Clone)]
struct Headers(Arc<[HeaderView]>);

impl CellDataProvider for Headers {
    fn get_cell_data(&self, _: &OutPoint) -> Option<Bytes> {
        None
    }

    fn get_cell_data_hash(&self, _: &OutPoint) -> Option<Byte32> {
        None
    }
}

impl HeaderProvider for Headers {
    fn get_header(&self, hash: &Byte32) -> Option<HeaderView> {
        self.0.iter().find(|header| header.hash() == *hash).cloned()
    }
}

impl ExtensionProvider for Headers {
    fn get_block_extension(&self, _: &Byte32) -> Option<packed::Bytes> {
        None
    }
}
