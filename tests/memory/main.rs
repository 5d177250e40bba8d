//! The memory that each tuned lock takes of CKB-VM's 4 MiB.

use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::artifacts::TUNED;
use ckb_sphincs_tests::elf::Program;
use ckb_sphincs_tests::model::Lock;
use ckb_sphincs_tests::multisig::Multisig;
use ckb_sphincs_tests::transaction::{Spend, lock_by_type};
use ckb_sphincs_tests::{named_set, seeded_bytes, single_key, stack};
use ckb_vm::RISCV_MAX_MEMORY;
use rayon::prelude::*;

/// 255 keys, of which one of each set signs, beside a large cell and a large witness.
fn largest_multisig() -> Spend {
    let mut sets: Vec<_> = ParamSet::all().filter(|set| set.is_fips205()).collect();
    let signers = Vec::from_iter(0..sets.len());
    sets.resize(255, named_set("slh-dsa-sha2-256f"));
    let multisig = Multisig::new(0, signers.len() as u8, &sets);
    let mut spend = Spend::new(0, &[lock_by_type(&multisig.args())])
        .edit_witnesses(|witnesses| witnesses.push(seeded_bytes(0, 150_000)));
    spend.0.mock_info.inputs[0].data = seeded_bytes(1, 500_000).into();
    multisig.sign(&spend, 0, &signers)
}

fn row(lock: Lock) -> String {
    let spend = match lock {
        Lock::SingleKey(set) => single_key::two_in_two_out(set, 0),
        Lock::AllInOne => largest_multisig(),
    };
    let code = TUNED.lock(lock);
    let stack = stack::peak(&spend.with_code(&code));
    let end = Program::parse(&code).end();
    let free = RISCV_MAX_MEMORY as u64 - stack - end;
    format!("{:28}{stack:>8}{end:>12}{free:>10}", lock.to_string())
}

fn main() {
    println!(
        "{:28}{:>8}{:>12}{:>10}",
        "Bytes", "Stack", "Data ends", "Between"
    );
    let locks: Vec<Lock> = Lock::all().collect();
    let rows: Vec<String> = locks.into_par_iter().map(row).collect();
    println!("{}", rows.join("\n"));
}
