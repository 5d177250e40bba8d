//! The seeds of `tests/fuzz/c/delegate.c`.

use ckb_sphincs_tests::delegate::{Case, Party, seeded};

const CASES: u64 = 1000;
/// More than most cases make.
const SYSCALLS: u64 = 16;

fn encode(case: &Case, failing_syscall: u8) -> Vec<u8> {
    let mut bytes = vec![failing_syscall, case.args.len() as u8];
    bytes.extend(&case.args);
    bytes.push(case.header_deps.len() as u8);
    for block in &case.header_deps {
        bytes.extend(block.milliseconds.to_le_bytes());
        bytes.extend(block.epoch.to_le_bytes());
    }
    for input in &case.inputs {
        bytes.push(match input.party {
            Party::Group => 0,
            Party::Owner => 1,
            Party::Heir => 2,
            Party::Stranger => 3,
        });
        bytes.push(input.block.map_or(u8::MAX, |at| at as u8));
        bytes.extend(input.since.to_le_bytes());
    }
    bytes
}

/// Each case as it is, and with one syscall that fails.
pub fn seeds() -> impl Iterator<Item = Vec<u8>> {
    (0..CASES).flat_map(|seed| {
        let case = seeded::case(seed);
        [0, 1 + seed % SYSCALLS].map(|failing| encode(&case, failing as u8))
    })
}
