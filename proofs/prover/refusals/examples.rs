//! Made-up transactions, and what `ckb-vm` itself does with a lock on them.

use ckb_vm::instructions::{extract_opcode, insts};
use ckb_vm::registers::{A0, A1, A2, A3, A4, A5, A7, RA, SP};
use ckb_vm::{CoreMachine, DefaultMachineBuilder, Memory, RISCV_MAX_MEMORY};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashMap;

use crate::envelope::term::Term;
use crate::lock::{Lock, Parts};
use crate::program::Program;
use crate::sets::Set;
use crate::spec::blake2b::digest;
use crate::spec::transaction::{ARGS_OFFSET, EXIT, List, requested};

const MAX_STEPS: usize = 10_000_000;
/// Around a block of BLAKE2b, and around what the locks load at a time.
const SIZES: [usize; 9] = [0, 1, 5, 37, 127, 128, 129, 300, 33_000];

/// An empty header stands for one that is no header dep.
#[derive(Default)]
pub struct Example(pub FxHashMap<List, Vec<Vec<u8>>>);

fn bytes(rng: &mut ChaCha8Rng, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    rng.fill_bytes(&mut bytes);
    bytes
}

fn below(rng: &mut ChaCha8Rng, end: usize) -> usize {
    rng.next_u32() as usize % end
}

fn pick<T: Clone>(rng: &mut ChaCha8Rng, options: &[T]) -> T {
    options[below(rng, options.len())].clone()
}

fn blobs(rng: &mut ChaCha8Rng, count: usize) -> Vec<Vec<u8>> {
    let sizes = Vec::from_iter((0..count).map(|_| pick(rng, &SIZES)));
    sizes.into_iter().map(|size| bytes(rng, size)).collect()
}

/// A molecule table, or a vector of items of any size.
pub fn table(fields: &[Vec<u8>]) -> Vec<u8> {
    let mut offsets = vec![4 + 4 * fields.len()];
    for field in fields {
        offsets.push(offsets[offsets.len() - 1] + field.len());
    }
    offsets.rotate_right(1);
    let header = offsets.iter().flat_map(|&it| (it as u32).to_le_bytes());
    header.chain(fields.concat()).collect()
}

/// A molecule vector of items of one size.
pub fn counted(count: usize, items: &[u8]) -> Vec<u8> {
    [&(count as u32).to_le_bytes(), items].concat()
}

/// The args and the lock field. A signature is random: see `Example::run`.
fn keys(rng: &mut ChaCha8Rng, sets: &[Set]) -> (Vec<u8>, Vec<u8>) {
    if let [set] = sets {
        let key = bytes(rng, set.key_size());
        let args = digest(32, b"ckb-default-hash", &key);
        return (args, [key, bytes(rng, set.signature_size())].concat());
    }
    let signed = Vec::from_iter((0..=below(rng, 3)).map(|_| pick(rng, &[0, 1, 1, 1])));
    let signers = signed.iter().sum::<u8>() + pick(rng, &[0, 0, 0, 1]);
    let header = vec![0x80, pick(rng, &[0, 1]), signers, signed.len() as u8];
    let (mut hashed, mut field) = (header.clone(), header);
    for is_signed in signed {
        let set = pick(rng, sets);
        let (id, key) = (set.id.unwrap_or_default(), bytes(rng, set.key_size()));
        let signature = bytes(rng, set.signature_size() * usize::from(is_signed));
        hashed.extend([&[id << 1], &key[..]].concat());
        field.extend([&[id << 1 | is_signed], &key[..], &signature].concat());
    }
    (digest(32, b"ckb-sphincs+-sct", &hashed), field)
}

impl Example {
    fn signed(rng: &mut ChaCha8Rng, sets: &[Set]) -> (Vec<u8>, Self) {
        let (args, field) = keys(rng, sets);
        let mut fields = blobs(rng, 3);
        fields[0] = field;
        for field in &mut fields {
            *field = match below(rng, 6) {
                0 => Vec::new(),
                _ => counted(field.len(), field),
            };
        }
        let mut first = table(&fields);
        if below(rng, 4) == 0 {
            let at = below(rng, first.len().min(26));
            first[at] ^= 1 << below(rng, 8);
        }
        let inputs = 1 + below(rng, 7);
        let (others, past) = (below(rng, inputs.min(3)), below(rng, 3));
        let lists = [
            (List::TxHash, vec![bytes(rng, 32)]),
            (List::Inputs, vec![vec![0; 44]; inputs]),
            (List::Cells, blobs(rng, inputs)),
            (List::CellData, blobs(rng, inputs)),
            (
                List::GroupWitnesses,
                [vec![first], blobs(rng, others)].concat(),
            ),
            (List::Witnesses, blobs(rng, inputs + past)),
        ];
        (args, Self(lists.into_iter().collect()))
    }

    /// The date is 2 seconds, and the delay 2 epochs.
    fn delegated(rng: &mut ChaCha8Rng) -> (Vec<u8>, Self) {
        let flags = pick(rng, &[0, 1, 1, 1, 2, 3, 3, 4]);
        let mut args = [&[flags][..], &[1; 32], &[0; 4]].concat();
        if flags & 1 != 0 {
            args.extend([&[2; 32][..], &[2, 0]].concat());
        }
        if flags & 2 != 0 {
            args.extend([2, 0, 0, 0, 0]);
        }
        let epoch = |rng: &mut ChaCha8Rng, number: u64| {
            number | pick(rng, &[0, 1, 2]) << 24 | pick(rng, &[0, 3, 4]) << 40
        };
        let mut example = Self::default();
        for _ in 0..=below(rng, 2) {
            let (until, made) = (pick(rng, &[1, 2, 3, 3, 4]), epoch(rng, 1));
            let since = match pick(rng, &[0, 0x20, 0x20, 0x20, 0x40, 0xa0]) {
                0x40 => 0x40 << 56 | pick(rng, &[1, 2, 1 << 40]),
                kind => kind << 56 | epoch(rng, until),
            };
            let mut header = vec![0; 208];
            header[8..16].copy_from_slice(&pick(rng, &[1999u64, 2000]).to_le_bytes());
            header[24..32].copy_from_slice(&made.to_le_bytes());
            let items = [
                (List::GroupSinces, since.to_le_bytes().to_vec()),
                (
                    List::GroupHeaders,
                    header[..pick(rng, &[0, 208, 208])].to_vec(),
                ),
                (List::HeaderDeps, header),
                (List::LockHashes, vec![pick(rng, &[1, 2, 2, 2, 3]); 32]),
                (List::Inputs, vec![0; 44]),
            ];
            for (list, item) in items {
                example.0.entry(list).or_default().push(item);
            }
        }
        (args, example)
    }

    /// Some are well formed, and some have one fault.
    pub fn random(sets: &[Set], seed: u64) -> Self {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (mut args, mut example) = match sets {
            [] => Self::delegated(rng),
            _ => Self::signed(rng, sets),
        };
        match below(rng, 20) {
            0 => args.push(0),
            1 => args[below(rng, 32)] ^= 1,
            2 => drop(example.0.remove(&List::GroupWitnesses)),
            _ => {}
        }
        let script = [vec![0; ARGS_OFFSET as usize], args].concat();
        example.0.insert(List::Script, vec![script]);
        example
    }

    pub fn items(&self, list: List) -> &[Vec<u8>] {
        self.0.get(&list).map_or(&[], Vec::as_slice)
    }

    /// The exit code, and each message that went to a verifier. That is not run: a signature counts
    /// as valid unless its first byte is a multiple of 4.
    pub fn run(&self, lock: &Lock, parts: &Parts) -> Option<(u8, Vec<Vec<u8>>)> {
        let mut program = Program::load(&lock.file, parts.version).ok()?;
        let mut machine = DefaultMachineBuilder::new(program.core).build();
        machine.set_register(SP, RISCV_MAX_MEMORY as u64 - 16);
        let mut messages = Vec::new();
        for _ in 0..MAX_STEPS {
            let [a0, a1, a2, a3, a4, a5, a7, ra] =
                [A0, A1, A2, A3, A4, A5, A7, RA].map(|it| machine.registers()[it]);
            let pc = *machine.pc();
            let memory = machine.memory_mut();
            let (result, next) = if parts.verifiers.iter().any(|it| it.entry == pc) {
                messages.push(memory.load_bytes(a1, 32).ok()?.to_vec());
                (u64::from(memory.load8(&a2).ok()? % 4 != 0), ra)
            } else if extract_opcode(program.decoder.decode(memory, pc).ok()?) != insts::OP_ECALL {
                machine.step(&mut program.decoder).ok()?;
                continue;
            } else if a7 == EXIT {
                return Some((a0 as u8, messages));
            } else {
                let list = requested(a7, Some(a4), Some(a5), Term::ZERO)?.list;
                let status = match self.items(list).get(a3 as usize) {
                    None => 1,
                    Some(item) if item.is_empty() && list == List::GroupHeaders => 2,
                    Some(item) => {
                        let rest = &item[item.len().min(a2 as usize)..];
                        let room = memory.load64(&a1).ok()? as usize;
                        memory.store64(&a1, &(rest.len() as u64)).ok()?;
                        memory.store_bytes(a0, &rest[..rest.len().min(room)]).ok()?;
                        0
                    }
                };
                (status, pc + 4)
            };
            machine.set_register(A0, result);
            machine.update_pc(next);
            machine.commit_pc();
        }
        None
    }
}
