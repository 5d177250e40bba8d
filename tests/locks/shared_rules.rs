//! What both SPHINCS+ locks must do alike, on both back ends: args, witnesses and streaming.

use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::artifacts::BACKENDS;
use ckb_sphincs_tests::multisig::Multisig;
use ckb_sphincs_tests::transaction::{
    Spend, foreign_lock, lock_by_data, lock_by_type, witness_args,
};
use ckb_sphincs_tests::vm::Failure;
use ckb_sphincs_tests::{CHUNK, named_set, seeded_bytes, seeded_key, single_key, vm};
use ckb_testtool::bytes::Bytes;
use ckb_testtool::ckb_types::core::ScriptHashType;
use ckb_testtool::ckb_types::packed::Script;

use crate::{FIELD_START, exit};

type Signer = Box<dyn Fn(&Spend, usize) -> Spend>;

struct Owner {
    name: String,
    code: Bytes,
    args: [u8; 32],
    sign: Signer,
}

fn owners() -> impl Iterator<Item = Owner> {
    BACKENDS.into_iter().flat_map(|build| {
        let key = seeded_key(ParamSet::DEFAULT, 0);
        let multisig = Multisig::new(1, 1, &[named_set("slh-dsa-sha2-128f")]);
        [
            Owner {
                name: format!("single key, {build:?}"),
                code: build.lock(ParamSet::DEFAULT),
                args: single_key::args(&key),
                sign: Box::new(move |spend, first| single_key::sign(spend, first, &key)),
            },
            Owner {
                name: format!("all-in-one, {build:?}"),
                code: build.all_in_one(),
                args: multisig.args(),
                sign: Box::new(move |spend, first| multisig.sign(spend, first, &[0])),
            },
        ]
    })
}

impl Owner {
    fn lock(&self) -> Script {
        lock_by_type(&self.args)
    }

    fn signed(&self, locks: &[Script], witnesses: &[Vec<u8>], first: usize) -> Spend {
        let spend = Spend::new(0, locks).edit_witnesses(|old| *old = witnesses.to_vec());
        (self.sign)(&spend, first)
    }

    fn simple_spend(&self) -> Spend {
        self.signed(&[self.lock()], &[vec![]], 0)
    }

    #[track_caller]
    fn expect(&self, spend: &Spend, code: i8, case: impl std::fmt::Debug) {
        let outcome = vm::verify(&spend.with_code(&self.code));
        assert_eq!(outcome.err().unwrap_or(0), code, "{}: {case:?}", self.name);
    }
}

fn flip_last_byte(spend: &Spend, index: usize) -> Spend {
    spend.edit_witnesses(|witnesses| *witnesses[index].last_mut().unwrap() ^= 1)
}

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[test]
fn runs_under_vm_1_and_vm_2() {
    for owner in owners() {
        for version in [ScriptHashType::Data1, ScriptHashType::Data2] {
            let lock = lock_by_data(&owner.code, version, &owner.args);
            let spend = owner.signed(&[lock], &[vec![]], 0);
            owner.expect(&spend, 0, version);
            owner.expect(&spend.redirected(), exit::SIGNATURE, version);
        }
    }
}

#[test]
fn args_are_exactly_the_hash() {
    for owner in owners() {
        let expect = |args: &[u8], code| {
            let spend = owner.signed(&[lock_by_type(args)], &[vec![]], 0);
            owner.expect(&spend, code, args.len());
        };
        for size in [0, 20, 31, 33, 100_000] {
            let mut args = owner.args.to_vec();
            args.resize(size, 0);
            expect(&args, exit::ARGS_SIZE);
        }
        for index in [0, 31] {
            let mut args = owner.args;
            args[index] ^= 1;
            expect(&args, exit::KEY_MISMATCH);
        }
    }
}

#[test]
fn each_fault_of_the_first_witness_has_its_code() {
    const MAX: u32 = u32::MAX;
    let malformed: &[&[u32]] = &[
        &[],
        &[4],
        &[12, 12, 12],
        // The total size, then each offset, is wrong.
        &[17, 16, 16, 16],
        &[16, 16, 16, 16, 0],
        &[MAX, 16, 16, 16],
        &[16, 12, 16, 16],
        &[20, 16, 12, 20, 0],
        &[20, 16, 20, 16, 0],
        &[20, 16, 20, 21, 0],
        &[20, 16, MAX, MAX, 0],
        // A fourth field.
        &[24, 20, 24, 24, 24, 0],
        // A field is too short for a length.
        &[20, 16, 19, 20, 0],
        &[24, 16, 20, 21, 0, 0],
        // A length is wrong, in each field.
        &[20, 16, 20, 20, 1],
        &[20, 16, 20, 20, MAX],
        &[24, 16, 24, 24, 3, 0],
        &[24, 16, 20, 24, 0, 1],
        &[24, 16, 20, 20, 0, MAX],
        &[28, 16, 20, 20, 0, 0, 0],
    ];
    for owner in owners() {
        let good = owner.simple_spend();
        let expect = |witness: Vec<u8>, code| {
            let start = witness[..witness.len().min(28)].to_vec();
            let spend = good.edit_witnesses(|witnesses| witnesses[0] = witness);
            owner.expect(&spend, code, start);
        };
        owner.expect(&good.edit_witnesses(Vec::clear), exit::WITNESS_MISSING, ());
        for witness in malformed {
            expect(words(witness), exit::WITNESS_MALFORMED);
        }
        expect(witness_args(None, None, None), exit::FIELD_MISSING);
        expect(witness_args(None, Some(b"in"), None), exit::FIELD_MISSING);

        let whole = good.witnesses().remove(0);
        expect(whole[..whole.len() - 1].to_vec(), exit::WITNESS_MALFORMED);
        expect([&whole[..], &[0]].concat(), exit::WITNESS_MALFORMED);
        for index in 0..FIELD_START {
            let mut changed = whole.clone();
            changed[index] ^= 1;
            expect(changed, exit::WITNESS_MALFORMED);
        }

        let mut field = whole[FIELD_START..].to_vec();
        for size in [field.len() + 1, field.len() - 1, 20, 4, 3, 0] {
            field.resize(size, 0);
            expect(witness_args(Some(&field), None, None), exit::FIELD_SIZE);
        }
    }
}

#[test]
fn every_syscall_that_fails_stops_the_lock() {
    for owner in owners() {
        let large = seeded_bytes(0, CHUNK + 1);
        let first = witness_args(None, Some(b"in"), Some(b"out"));
        let locks = [owner.lock(), owner.lock(), foreign_lock()];
        let spend = owner.signed(&locks, &[first, large.clone(), vec![], large], 0);
        let spend = spend.with_code(&owner.code);

        // Counted from the formats. The single-key lock makes 6 loads up to its message, then 1
        // for the hash, 1 for the first witness, 4 to count inputs and 6 for other witnesses. The
        // all-in-one lock makes 8, then 1, 7 for cells, 2 and 6, and 1 for the signature.
        let syscalls = if owner.name.starts_with("single") {
            18
        } else {
            25
        };
        let run = |failure| vm::lock_runner(&spend, 0, Some(failure))();
        for failure in (0..syscalls).flat_map(|at| [Failure::At(at), Failure::From(at)]) {
            assert_eq!(
                run(failure),
                Err(exit::SYSCALL),
                "{} {failure:?}",
                owner.name
            );
        }
        assert!(run(Failure::From(syscalls)).is_ok(), "{}", owner.name);
    }
}

#[test]
fn covers_the_groups_witnesses_and_those_past_the_inputs() {
    for owner in owners() {
        let locks = [foreign_lock(), owner.lock(), foreign_lock(), owner.lock()];
        let mut witnesses: Vec<_> = (0..6).map(|seed| seeded_bytes(seed, 9)).collect();
        witnesses[1] = witness_args(None, Some(b"in"), Some(b"out"));
        let spend = owner.signed(&locks, &witnesses, 1);
        owner.expect(&spend, 0, "as signed");

        for (index, covered) in [false, true, false, true, true, true]
            .into_iter()
            .enumerate()
        {
            let code = if covered { exit::SIGNATURE } else { 0 };
            owner.expect(&flip_last_byte(&spend, index), code, index);
        }
        let longer = spend.edit_witnesses(|witnesses| witnesses.push(vec![]));
        owner.expect(&longer, exit::SIGNATURE, "an empty witness added");
        let shorter = spend.edit_witnesses(|witnesses| witnesses.truncate(5));
        owner.expect(&shorter, exit::SIGNATURE, "a witness removed");
        let moved = spend.edit_witnesses(|witnesses| {
            let byte = witnesses[4].pop().unwrap();
            witnesses[5].insert(0, byte);
        });
        owner.expect(&moved, exit::SIGNATURE, "a byte moved between witnesses");

        owner.expect(
            &owner.signed(&locks, &witnesses[..2], 1),
            0,
            "few witnesses",
        );
        let none = spend.edit_witnesses(|witnesses| witnesses.truncate(1));
        owner.expect(&none, exit::WITNESS_MISSING, "only a foreign witness");
    }
}

#[test]
fn finds_the_end_of_the_inputs_for_any_count() {
    for owner in owners() {
        for count in [1, 2, 3, 4, 5, 7, 8, 9, 100] {
            let mut locks = vec![foreign_lock(); count];
            locks[0] = owner.lock();
            let mut witnesses = vec![vec![7]; count + 1];
            witnesses[0].clear();
            owner.expect(&owner.signed(&locks, &witnesses, 0), 0, count);
        }
    }
}

#[test]
fn streams_witnesses_at_the_edges_of_its_buffer() {
    let edges = [CHUNK, 2 * CHUNK].map(|edge| [edge - 1, edge, edge + 1]);
    for owner in owners() {
        for size in edges.concat().into_iter().chain([400_000]) {
            let data = seeded_bytes(0, size);
            // With its length, this field is `size` bytes too.
            let first = witness_args(None, None, Some(&data[4..]));
            let locks = [owner.lock(), owner.lock()];
            let spend = owner.signed(&locks, &[first, data.clone(), data], 0);
            owner.expect(&spend, 0, size);
            let index = size % 3;
            owner.expect(
                &flip_last_byte(&spend, index),
                exit::SIGNATURE,
                (size, index),
            );
        }
    }
}
