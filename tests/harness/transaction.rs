//! A transaction together with the cells that it refers to.

use ckb_mock_tx_types::{MockCellDep, MockInput, MockTransaction};
use ckb_testtool::builtin::ALWAYS_SUCCESS;
use ckb_testtool::bytes::Bytes;
use ckb_testtool::ckb_types::core::{ScriptHashType, TransactionBuilder};
use ckb_testtool::ckb_types::packed::{
    Byte32, CellDep, CellInput, CellOutput, OutPoint, Script, WitnessArgs,
};
use ckb_testtool::ckb_types::prelude::*;

use crate::seeded_bytes;

/// Where the lock field's content starts in a `WitnessArgs`.
pub const FIELD_START: usize = 20;

const CELL_CAPACITY: u64 = 1_000_000 * 100_000_000;

/// The first cell dep holds the lock under test.
#[derive(Clone)]
pub struct Spend(pub MockTransaction);

/// The type script of the code cell.
fn code_type() -> Script {
    Script::new_builder().args([1u8; 32].as_slice()).build()
}

fn script(code_hash: Byte32, hash_type: ScriptHashType, args: &[u8]) -> Script {
    Script::new_builder()
        .code_hash(code_hash)
        .hash_type(hash_type)
        .args(args)
        .build()
}

/// Names the code by type, so one signed transaction serves every build of a lock.
pub fn lock_by_type(args: &[u8]) -> Script {
    script(code_type().calc_script_hash(), ScriptHashType::Type, args)
}

pub fn lock_by_data(code: &[u8], hash_type: ScriptHashType, args: &[u8]) -> Script {
    script(CellOutput::calc_data_hash(code), hash_type, args)
}

/// Somebody else's lock, which always succeeds.
pub fn foreign_lock() -> Script {
    lock_by_data(&ALWAYS_SUCCESS, ScriptHashType::Data1, &[])
}

pub fn witness_args(
    lock: Option<&[u8]>,
    input_type: Option<&[u8]>,
    output_type: Option<&[u8]>,
) -> Vec<u8> {
    let field = |bytes: Option<&[u8]>| bytes.map(Bytes::copy_from_slice).pack();
    let witness = WitnessArgs::new_builder()
        .lock(field(lock))
        .input_type(field(input_type))
        .output_type(field(output_type));
    witness.build().as_slice().to_vec()
}

fn cell(lock: Script) -> CellOutput {
    CellOutput::new_builder()
        .capacity(CELL_CAPACITY)
        .lock(lock)
        .build()
}

impl Spend {
    /// An input for each of `locks`, with an empty witness, and two outputs.
    pub fn new(seed: u64, locks: &[Script]) -> Self {
        let source = Byte32::from_slice(&seeded_bytes(seed, 32)).expect("32 bytes");
        let mut out_points = (0..).map(|index| OutPoint::new(source.clone(), index));
        let mut mock = MockTransaction::default();

        let code_cell = cell(Script::default()).as_builder();
        let code_cells = [
            (code_cell.type_(Some(code_type())).build(), Bytes::new()),
            (cell(Script::default()), ALWAYS_SUCCESS.clone()),
        ];
        for ((output, data), out_point) in code_cells.into_iter().zip(&mut out_points) {
            mock.mock_info.cell_deps.push(MockCellDep {
                cell_dep: CellDep::new_builder().out_point(out_point).build(),
                output,
                data,
                header: None,
            });
        }
        for (lock, out_point) in locks.iter().zip(out_points) {
            mock.mock_info.inputs.push(MockInput {
                input: CellInput::new(out_point, 0),
                output: cell(lock.clone()),
                ..MockInput::default()
            });
        }

        let info = &mock.mock_info;
        mock.tx = TransactionBuilder::default()
            .cell_deps(info.cell_deps.iter().map(|dep| dep.cell_dep.clone()))
            .inputs(info.inputs.iter().map(|input| input.input.clone()))
            .outputs([cell(foreign_lock()), cell(locks[0].clone())])
            .outputs_data([Bytes::new().pack(), Bytes::new().pack()])
            .witnesses(locks.iter().map(|_| Bytes::new().pack()))
            .build()
            .data();
        Self(mock)
    }

    pub fn with_code(&self, code: &Bytes) -> Self {
        let mut spend = self.clone();
        spend.0.mock_info.cell_deps[0].data = code.clone();
        spend
    }

    /// With one more cell dep, which changes the transaction's hash.
    pub fn with_dep(&self, data: &Bytes) -> Self {
        let out_point = OutPoint::new(CellOutput::calc_data_hash(data), 0);
        let cell_dep = CellDep::new_builder().out_point(out_point).build();
        let mut spend = self.clone();
        let tx = spend.0.tx.as_advanced_builder().cell_dep(cell_dep.clone());
        spend.0.tx = tx.build().data();
        spend.0.mock_info.cell_deps.push(MockCellDep {
            cell_dep,
            output: cell(Script::default()),
            data: data.clone(),
            header: None,
        });
        spend
    }

    /// The bytes that it takes in a block.
    pub fn size(&self) -> usize {
        self.0.tx.serialized_size_in_block()
    }

    pub fn witnesses(&self) -> Vec<Vec<u8>> {
        let witnesses = self.0.tx.witnesses().into_iter();
        witnesses.map(|bytes| bytes.raw_data().to_vec()).collect()
    }

    pub fn edit_witnesses(&self, edit: impl FnOnce(&mut Vec<Vec<u8>>)) -> Self {
        let mut witnesses = self.witnesses();
        edit(&mut witnesses);
        let packed: Vec<_> = witnesses.iter().map(|bytes| bytes.pack()).collect();
        let mut spend = self.clone();
        spend.0.tx = spend.0.tx.as_builder().witnesses(packed).build();
        spend
    }

    /// The content of the `lock` field of a witness that has one.
    pub fn lock_field(&self, index: usize) -> Vec<u8> {
        let witness = WitnessArgs::from_slice(&self.witnesses()[index]).expect("a WitnessArgs");
        let field = witness.lock().to_opt().expect("a lock field");
        field.raw_data().to_vec()
    }

    /// Sets the `lock` field of a witness that is empty or a `WitnessArgs`.
    pub fn with_lock_field(&self, index: usize, field: &[u8]) -> Self {
        self.edit_witnesses(|witnesses| {
            let old = match witnesses[index].as_slice() {
                [] => WitnessArgs::default(),
                bytes => WitnessArgs::from_slice(bytes).expect("a WitnessArgs"),
            };
            let new = old.as_builder().lock(Some(field.pack())).build();
            witnesses[index] = new.as_slice().to_vec();
        })
    }

    /// The same transaction with the first output paid to somebody else.
    pub fn redirected(&self) -> Self {
        let view = self.0.core_transaction();
        let mut outputs: Vec<_> = view.outputs().into_iter().collect();
        outputs[0] = cell(lock_by_type(b"thief"));
        let mut spend = self.clone();
        let builder = view.as_advanced_builder();
        spend.0.tx = builder.set_outputs(outputs).build().data();
        spend
    }

    /// The indices of the inputs that have the same lock as `input`.
    pub fn group_of(&self, input: usize) -> Vec<usize> {
        let inputs = &self.0.mock_info.inputs;
        (0..inputs.len())
            .filter(|&other| inputs[other].output.lock() == inputs[input].output.lock())
            .collect()
    }
}
