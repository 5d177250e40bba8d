//! What the locks' ELF files may hold, and the memory that they take.

use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::artifacts::{BACKENDS, Build, TUNED, read_built};
use ckb_sphincs_tests::elf::Program;
use ckb_sphincs_tests::model::Lock;
use ckb_sphincs_tests::multisig::Multisig;
use ckb_sphincs_tests::{named_set, single_key, stack};
use ckb_vm::{DEFAULT_STACK_SIZE, RISCV_MAX_MEMORY, RISCV_PAGESIZE};

/// Upstream's functions that handle a secret key, and the thin layer's.
const SIGNING: [&str; 14] = [
    "ckb_sphincs_keygen",
    "ckb_sphincs_randombytes",
    "ckb_sphincs_sign",
    "crypto_sign",
    "crypto_sign_keypair",
    "crypto_sign_seed_keypair",
    "crypto_sign_signature",
    "fors_gen_leafx1",
    "fors_sign",
    "gen_message_random",
    "merkle_gen_root",
    "merkle_sign",
    "prf_addr",
    "wots_gen_leafx1",
];

fn every_lock() -> impl Iterator<Item = (Build<'static>, Lock)> {
    Lock::all().flat_map(|lock| BACKENDS.map(|build| (build, lock)))
}

fn signing_functions(file: &[u8]) -> Vec<&'static str> {
    let program = Program::parse(file);
    // The compiler adds suffixes such as `.part.0`.
    let has = |wanted: &&str| {
        let mut names = program.functions().map(|(name, _)| name.split('.').next());
        names.any(|name| name == Some(wanted))
    };
    SIGNING.into_iter().filter(has).collect()
}

#[test]
fn no_page_is_both_writable_and_executable() {
    for (build, lock) in every_lock() {
        let file = build.lock(lock);
        let mut next_free_page = 0;
        let mut kinds = Vec::new();
        for segment in Program::parse(&file).segments() {
            let memory = segment.vm_range();
            assert!(memory.start / RISCV_PAGESIZE >= next_free_page, "{lock}");
            next_free_page = memory.end.div_ceil(RISCV_PAGESIZE);
            kinds.push((segment.is_write(), segment.is_executable()));
        }
        assert_eq!(kinds, [(false, false), (false, true), (true, false)]);
        assert!(next_free_page * RISCV_PAGESIZE <= RISCV_MAX_MEMORY - DEFAULT_STACK_SIZE);
    }
}

#[test]
fn every_instruction_is_one_that_a_node_runs() {
    for (build, lock) in every_lock() {
        let file = build.lock(lock);
        let program = Program::parse(&file);
        let counts = program.code().map(|code| Ok(program.decode(code)?.len()));
        let count: Result<usize, u64> = counts.sum();
        assert!(matches!(count, Ok(1000..)), "{build:?} {lock}: {count:x?}");
    }
}

#[test]
fn an_atomic_or_floating_point_instruction_would_be_found() {
    let file = TUNED.lock(ParamSet::DEFAULT);
    let code = Program::parse(&file).code().next().unwrap();
    let instructions = Program::parse(&file).decode(code.clone()).unwrap();
    let last = instructions
        .iter()
        .rfind(|one| one.bytes.len() == 4)
        .unwrap();
    // amoadd.d, lr.w, fadd.d, fld, and c.fld before a c.nop.
    for word in [0x00b6352f, 0x1005a52f, 0x02b57553, 0x00053507, 0x00012108] {
        let mut changed = file.to_vec();
        changed[last.bytes.clone()].copy_from_slice(&u32::to_le_bytes(word));
        let refused = Program::parse(&changed).decode(code.clone()).err();
        assert_eq!(refused, Some(last.address), "{word:08x}");
    }
}

#[test]
fn no_lock_holds_signing_code() {
    let signer = read_built(format!("host/{}/layer-tool", ParamSet::DEFAULT));
    assert_eq!(signing_functions(&signer), SIGNING);

    for (build, lock) in every_lock() {
        let twin = build.program(lock, "sphincsplus_lock.debug");
        assert_eq!(signing_functions(&twin), [""; 0], "{build:?} {lock}");

        // The names count only if the twin has them, and has the lock's code.
        let has_names = Program::parse(&twin).functions().count() > 20;
        let code = |file: &[u8]| {
            let program = Program::parse(file);
            let segment = program.segments().find(|segment| segment.is_executable());
            file[segment.unwrap().file_range()].to_vec()
        };
        assert!(has_names && code(&twin) == code(&build.lock(lock)));
    }
}

#[test]
fn the_largest_cases_take_a_few_kilobytes_of_stack() {
    let single = ["shake", "sha2", "haraka"].map(|family| {
        let set = named_set(&format!("sphincs-{family}-256f-robust"));
        single_key::two_in_two_out(set, 0).with_code(&TUNED.lock(set))
    });
    let multisig = Multisig::new(0, 1, &[named_set("slh-dsa-sha2-256f")]).two_in_two_out(&[0]);
    for spend in single
        .iter()
        .chain([&multisig.with_code(&TUNED.all_in_one())])
    {
        // Upstream alone keeps a WOTS key of 67 nodes there.
        let peak = stack::peak(spend);
        assert!((67 * 32..16_384).contains(&peak), "{peak}");
    }
}
