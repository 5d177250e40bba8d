//! A made-up transaction for the trial run. All is in order but the signature, so the lock hashes
//! all that it would for a good one.

use ckb_vm::registers::{A0, A1, A2, A3, A4, A7};
use ckb_vm::{CoreMachine, Error, Memory, Syscalls};

use crate::contracts::Kernel;
use crate::program::Core;
use crate::sets::Set;
use crate::spec::blake2b::{BLOCK_SIZE, digest};

const LOAD_SCRIPT: u64 = 2052;
const LOAD_TX_HASH: u64 = 2061;
const LOAD_CELL: u64 = 2071;
const LOAD_INPUT: u64 = 2073;
const LOAD_WITNESS: u64 = 2074;
const LOAD_CELL_DATA: u64 = 2092;
const SOURCE_INPUT: u64 = 1;
const INDEX_OUT_OF_BOUND: u64 = 1;

/// The input, its cell, its data and a witness past the inputs. It takes several blocks to hash.
const ITEM: [u8; 500] = [7; 500];
/// What comes before the args in a Script, and before the lock field in a WitnessArgs.
const SCRIPT_HEAD: usize = 53;
const WITNESS_HEAD: usize = 20;

pub struct Spend {
    pub seed: Vec<u8>,
    /// How often the lock must call each kernel.
    pub calls: Vec<(Kernel, usize)>,
    script: Vec<u8>,
    witness: Vec<u8>,
}

impl Spend {
    pub fn new(set: Set) -> Self {
        let key = Vec::from_iter(1..=set.key_size() as u8);
        let (head, args) = match set.id {
            None => (Vec::new(), digest(32, b"ckb-default-hash", &key)),
            Some(id) => {
                let one_of_one = |signed| vec![0x80, 0, 1, 1, id << 1 | signed];
                let configuration = [one_of_one(0), key.clone()].concat();
                (
                    one_of_one(1),
                    digest(32, b"ckb-sphincs+-sct", &configuration),
                )
            }
        };
        let field = [head, key.clone(), vec![7; set.signature_size()]].concat();
        let size = WITNESS_HEAD + field.len();
        let table = [size, 16, size, size, field.len()].map(|number| (number as u32).to_le_bytes());

        // The two messages are described at the top of the locks' sources.
        let (message, zero_blocks) = match set.id {
            None => {
                let (start, end) = (32 + 8 + WITNESS_HEAD, 32 + 8 + size);
                let between = (end - 1) / BLOCK_SIZE - start.div_ceil(BLOCK_SIZE);
                (end + 8 + ITEM.len(), between)
            }
            Some(_) => (32 + 3 * ITEM.len() + 4 * 4, 0),
        };
        let mut calls = set.calls();
        calls.push((
            Kernel::Blake2b,
            1 + message.div_ceil(BLOCK_SIZE) - zero_blocks,
        ));
        calls.extend(
            set.id
                .is_none()
                .then_some((Kernel::Blake2bZeros, zero_blocks)),
        );
        Self {
            seed: key[..set.parameters.hash.n].to_vec(),
            calls,
            script: [vec![0; SCRIPT_HEAD], args].concat(),
            witness: [table.concat(), field].concat(),
        }
    }
}

impl Syscalls<Core> for Spend {
    fn initialize(&mut self, _: &mut Core) -> Result<(), Error> {
        Ok(())
    }

    fn ecall(&mut self, core: &mut Core) -> Result<bool, Error> {
        let [out, size_at, offset, index, source, number] =
            [A0, A1, A2, A3, A4, A7].map(|register| core.registers()[register]);
        let item: &[u8] = match (number, index, source) {
            (LOAD_SCRIPT, ..) => &self.script,
            (LOAD_TX_HASH, ..) => &ITEM[..32],
            (LOAD_WITNESS, 0, _) => &self.witness,
            (LOAD_WITNESS, 1, SOURCE_INPUT) | (LOAD_CELL | LOAD_INPUT | LOAD_CELL_DATA, 0, _) => {
                &ITEM
            }
            (LOAD_WITNESS | LOAD_CELL | LOAD_INPUT | LOAD_CELL_DATA, ..) => {
                core.set_register(A0, INDEX_OUT_OF_BOUND);
                return Ok(true);
            }
            _ => return Ok(false),
        };
        let rest = &item[item.len().min(offset as usize)..];
        let memory = core.memory_mut();
        let room = memory.load64(&size_at)? as usize;
        memory.store64(&size_at, &(rest.len() as u64))?;
        memory.store_bytes(out, &rest[..rest.len().min(room)])?;
        core.set_register(A0, 0);
        Ok(true)
    }
}
