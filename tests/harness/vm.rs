//! Runs scripts in the node's own verifier. A VM fault is a panic: no input may cause one.

use std::collections::HashSet;
use std::sync::Arc;

use ckb_mock_tx_types::Resource;
use ckb_testtool::bytes::Bytes;
use ckb_testtool::ckb_chain_spec::consensus::ConsensusBuilder;
use ckb_testtool::ckb_script::types::{Machine, SgData, VmContext, VmId};
use ckb_testtool::ckb_script::{
    ScriptError, ScriptGroupType, TransactionScriptError, TransactionScriptsVerifier, TxVerifyEnv,
    generate_ckb_syscalls,
};
use ckb_testtool::ckb_types::core::cell::resolve_transaction;
use ckb_testtool::ckb_types::core::hardfork::HardForks;
use ckb_testtool::ckb_types::core::{HeaderBuilder, ScriptHashType};
use ckb_testtool::context::Context;
use ckb_vm::registers::A0;
use ckb_vm::{DefaultMachineRunner, Register, SupportMachine, Syscalls};

use crate::transaction::{Spend, lock_by_data};

/// The cycles of a run that succeeded, or its exit code.
pub type Outcome = Result<u64, i8>;

/// What a block can hold.
const MAX_CYCLES: u64 = 3_500_000_000;

fn exit_code(error: &ScriptError) -> i8 {
    match error {
        ScriptError::ValidationFailure(_, code) => *code,
        fault => panic!("the script did not exit: {fault}"),
    }
}

fn verify_with_output(spend: &Spend) -> (Outcome, Vec<String>) {
    let mut context = Context::default();
    context.set_capture_debug(true);
    let info = &spend.0.mock_info;
    for dep in &info.cell_deps {
        let cell = (dep.output.clone(), dep.data.clone());
        context.cells.insert(dep.cell_dep.out_point(), cell);
    }
    for input in &info.inputs {
        let cell = (input.output.clone(), input.data.clone());
        context.cells.insert(input.input.previous_output(), cell);
    }
    let outcome = context
        .verify_tx(&spend.0.core_transaction(), MAX_CYCLES)
        .map_err(
            |error| match error.downcast_ref::<TransactionScriptError>() {
                Some(failure) => exit_code(failure.script_error()),
                None => panic!("the transaction is malformed: {error}"),
            },
        );
    let messages = context.captured_messages().into_iter();
    (outcome, messages.map(|line| line.message).collect())
}

/// Runs every script of the transaction on ckb-testtool.
pub fn verify(spend: &Spend) -> Outcome {
    verify_with_output(spend).0
}

/// Runs a test program as a lock, and returns what it printed too.
pub fn run_program(code: &Bytes, vm: ScriptHashType, input: &[&[u8]]) -> (Outcome, Vec<String>) {
    let spend = Spend::new(0, &[lock_by_data(code, vm, &[])])
        .with_code(code)
        .edit_witnesses(|witnesses| *witnesses = input.iter().map(|part| part.to_vec()).collect());
    verify_with_output(&spend)
}

/// Runs `tests/c/vm/verify-probe.c`: the verdict on a signature, and the cycles that it took.
pub fn probe(code: &Bytes, key: &[u8], message: &[u8], signature: &[u8]) -> (bool, u64) {
    let (outcome, output) = run_program(code, ScriptHashType::Data2, &[key, message, signature]);
    assert!(matches!(outcome, Ok(_) | Err(1)), "probe: {outcome:?}");
    let cycles = u64::from_str_radix(&output[0], 16).expect("a cycle count");
    (outcome.is_ok(), cycles)
}

/// Which syscalls fail, counted from 0.
#[derive(Clone, Copy, Debug)]
pub enum Failure {
    At(usize),
    From(usize),
    /// This one says that there is nothing at its index.
    OutOfBoundAt(usize),
}

struct FailingSyscalls {
    failure: Option<Failure>,
    made: usize,
}

impl<Core: SupportMachine> Syscalls<Core> for FailingSyscalls {
    fn initialize(&mut self, _: &mut Core) -> Result<(), ckb_vm::Error> {
        Ok(())
    }

    fn ecall(&mut self, machine: &mut Core) -> Result<bool, ckb_vm::Error> {
        const INDEX_OUT_OF_BOUND: u8 = 1;
        const ITEM_MISSING: u8 = 2;
        let number = self.made;
        self.made += 1;
        let code = match self.failure {
            Some(Failure::At(at)) if number == at => ITEM_MISSING,
            Some(Failure::From(first)) if number >= first => ITEM_MISSING,
            Some(Failure::OutOfBoundAt(at)) if number == at => INDEX_OUT_OF_BOUND,
            _ => return Ok(false),
        };
        machine.set_register(A0, Core::REG::from_u8(code));
        Ok(true)
    }
}

fn syscalls<Core: SupportMachine>(
    id: &VmId,
    data: &SgData<Resource>,
    context: &VmContext<Resource>,
    &failure: &Option<Failure>,
) -> Vec<Box<dyn Syscalls<Core>>> {
    let mut syscalls =
        generate_ckb_syscalls(id, data, context, &(Arc::new(|_: &_, _: &_| ()) as _));
    syscalls.insert(0, Box::new(FailingSyscalls { failure, made: 0 }));
    syscalls
}

/// Prepares the lock of one input to be run alone, any number of times.
pub fn lock_runner(
    spend: &Spend,
    input: usize,
    failure: Option<Failure>,
) -> impl Fn() -> Outcome + use<> {
    lock_runner_on::<Machine>(spend, input, failure)
}

/// The same on another interpreter than the node's.
pub fn lock_runner_on<M: DefaultMachineRunner>(
    spend: &Spend,
    input: usize,
    failure: Option<Failure>,
) -> impl Fn() -> Outcome + use<M> {
    runner::<M>(spend, input, failure, MAX_CYCLES)
}

/// Runs the lock of one input alone, and panics if that takes over `max_cycles`.
pub fn run_lock_within(
    spend: &Spend,
    input: usize,
    failure: Option<Failure>,
    max_cycles: u64,
) -> Outcome {
    runner::<Machine>(spend, input, failure, max_cycles)()
}

fn runner<M: DefaultMachineRunner>(
    spend: &Spend,
    input: usize,
    failure: Option<Failure>,
    max_cycles: u64,
) -> impl Fn() -> Outcome + use<M> {
    let cells = Resource::from_mock_tx(&spend.0).expect("every cell is given");
    let transaction = spend.0.core_transaction();
    let resolved = resolve_transaction(transaction, &mut HashSet::new(), &cells, &cells);
    let consensus = ConsensusBuilder::default().hardfork_switch(HardForks::new_dev());
    let verifier: TransactionScriptsVerifier<_, _, M> =
        TransactionScriptsVerifier::new_with_generator(
            Arc::new(resolved.expect("every cell is live")),
            cells,
            Arc::new(consensus.build()),
            Arc::new(TxVerifyEnv::new_submit(&HeaderBuilder::default().build())),
            syscalls,
            failure,
        );
    let lock = spend.0.mock_info.inputs[input].output.calc_lock_hash();
    move || {
        verifier
            .verify_single(ScriptGroupType::Lock, &lock, max_cycles)
            .map_err(|error| exit_code(&error))
    }
}
