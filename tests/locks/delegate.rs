//! The delegate lock's rule. The locks of its owner and heir here accept everything.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ckb_sphincs_tests::delegate::Party::{Group, Heir, Owner, Stranger};
use ckb_sphincs_tests::delegate::{
    self, ABSOLUTE_EPOCH, ABSOLUTE_TIME, Block, Case, Input, Party, RELATIVE_EPOCH, epoch, seeded,
};
use ckb_sphincs_tests::elf::Program;
use ckb_sphincs_tests::transaction::{lock_by_data, lock_by_type};
use ckb_sphincs_tests::vm::{self, Failure};
use ckb_testtool::bytes::Bytes;
use ckb_testtool::ckb_types::core::ScriptHashType;
use ckb_testtool::ckb_types::prelude::*;
use rayon::prelude::*;

use crate::exit::{ARGS_MALFORMED, BEFORE_DATE, HEIR_EARLY, NO_OWNER, SYSCALL};

static CODE: LazyLock<Bytes> = LazyLock::new(delegate::code);

const OPENS: i8 = 0;
const DELAY: u16 = 1080;
const DATE: u64 = 1_893_456_000;
const DUE: u64 = RELATIVE_EPOCH | DELAY as u64;
const ON_THE_DATE: u64 = ABSOLUTE_TIME | DATE;
/// Each form of args, by its delay and its date.
const FORMS: [(Option<u16>, Option<u64>); 4] = [
    (None, None),
    (Some(DELAY), None),
    (None, Some(DATE)),
    (Some(DELAY), Some(DATE)),
];

/// The lock and the model must both give `expected`.
#[track_caller]
fn assert_exit(case: &Case, expected: i8) {
    let exits = [case.run(&CODE, None).err(), case.model().err()];
    assert_eq!(
        exits.map(|it| it.unwrap_or(OPENS)),
        [expected; 2],
        "{case:x?}"
    );
}

fn opens_if(is_due: bool, otherwise: i8) -> i8 {
    if is_due { OPENS } else { otherwise }
}

/// An input of `spender`, and then one of the group with each `since`.
fn inputs(spender: Party, sinces: &[u64]) -> Vec<Input> {
    let group = sinces.iter().map(|since| Input::of(Group, *since));
    [Input::of(spender, 0)].into_iter().chain(group).collect()
}

fn by_heir(sinces: &[u64]) -> Case {
    Case::new(Some(DELAY), None, &inputs(Heir, sinces))
}

fn dated(sinces: &[u64]) -> Case {
    Case::new(None, Some(DATE), &inputs(Owner, sinces))
}

fn with_headers(mut case: Case, times: &[u64]) -> Case {
    for &milliseconds in times {
        let epoch = epoch(1, 0, 1800);
        case.header_deps.push(Block {
            milliseconds,
            epoch,
        });
    }
    case
}

/// The heir's claim of cells, each with the epoch of its block and the epoch of its `since`.
fn claim(cells: &[(u64, u64)]) -> Case {
    let mut case = by_heir(&[]);
    for (block, &(made, until)) in cells.iter().enumerate() {
        case.header_deps.push(Block {
            milliseconds: DATE * 1000,
            epoch: made,
        });
        case.inputs.push(Input {
            block: Some(block),
            ..Input::of(Group, ABSOLUTE_EPOCH | until)
        });
    }
    case
}

#[test]
fn the_owner_opens_it_from_any_input_and_whatever_the_since() {
    for delay in [None, Some(DELAY)] {
        for at in 0..=4 {
            let mut inputs = [Stranger, Group, Heir, Group]
                .map(|it| Input::of(it, 0))
                .to_vec();
            let without = Case::new(delay, None, &inputs);
            assert_exit(&without, delay.map_or(NO_OWNER, |_| HEIR_EARLY));
            inputs.insert(at, Input::of(Owner, 0));
            assert_exit(&Case::new(delay, None, &inputs), OPENS);
        }
        assert_exit(&Case::new(delay, None, &inputs(Owner, &[u64::MAX])), OPENS);
    }
}

#[test]
fn a_stranger_is_refused_whatever_the_since() {
    for (delay, date) in FORMS {
        for flags in 0..=255 {
            let inputs = inputs(Stranger, &[flags << 56 | DATE]);
            let case = with_headers(Case::new(delay, date, &inputs), &[DATE * 1000]);
            assert_exit(&case, NO_OWNER);
        }
    }
}

#[test]
fn every_byte_of_a_lock_hash_counts_and_none_of_the_tag() {
    for (spender, hash) in [(Owner, 1..33), (Heir, 37..69)] {
        for at in 1..69 {
            let mut case = Case::new(Some(DELAY), None, &inputs(spender, &[DUE]));
            case.args[at] ^= 1 << (at % 8);
            assert_exit(&case, opens_if(!hash.contains(&at), NO_OWNER));
        }
    }
}

#[test]
fn only_the_lock_of_an_input_counts() {
    let case = Case::new(Some(DELAY), None, &inputs(Stranger, &[DUE]));
    for named in [Owner.lock(), Heir.lock()] {
        let mut spend = case.spend_under(&lock_by_type(&case.args), &CODE);
        let info = &mut spend.0.mock_info;
        let dep = info.cell_deps[1].output.clone().as_builder();
        info.cell_deps[1].output = dep.lock(named.clone()).build();
        let input = info.inputs[0].output.clone().as_builder();
        info.inputs[0].output = input.type_(Some(named.clone())).build();
        info.inputs[0].data = named.calc_script_hash().as_bytes();
        let output = info.cell_deps[1].output.clone();
        let tx = spend.0.tx.as_advanced_builder().output(output);
        spend.0.tx = tx.output_data(Bytes::new()).build().data();
        assert_eq!(case.run_in(&spend, None), Err(NO_OWNER));
    }
}

#[test]
fn args_of_any_other_flags_or_length_are_malformed() {
    let lengths = (0..=110).chain([255, 256 + 37, 65_536 + 37]);
    let by_length = lengths.flat_map(|length| (0..=4).map(move |flags| (flags, length)));
    let by_flags = (5..=255).flat_map(|flags| [37, 42, 71, 76].map(|length| (flags, length)));
    for (flags, length) in by_length.chain(by_flags) {
        let mut case = with_headers(Case::new(None, None, &inputs(Owner, &[0])), &[0]);
        case.args[0] = flags;
        case.args.resize(length, 0);
        let is_sound = [(0, 37), (1, 71), (2, 42), (3, 76)].contains(&(flags, length));
        assert_exit(&case, opens_if(is_sound, ARGS_MALFORMED));
    }
}

#[test]
fn the_heir_waits_the_whole_delay() {
    for delay in [0, 1, 255, 256, DELAY, u16::MAX] {
        let case = |since| Case::new(Some(delay), None, &inputs(Heir, &[since]));
        let number = u64::from(delay);
        for due in [number, epoch(number, 0, 1), number + 1, 1 << 16, 0xff_ffff] {
            assert_exit(&case(RELATIVE_EPOCH | due), OPENS);
        }
        assert_exit(&case(0), HEIR_EARLY);
        let Some(last) = number.checked_sub(1) else {
            continue;
        };
        // As plain numbers, all but the first are greater than the delay.
        for (index, length) in [(0, 0), (0, 1), (65_534, 65_535), (65_535, 0)] {
            let early = RELATIVE_EPOCH | epoch(last, index, length);
            assert_exit(&case(early), HEIR_EARLY);
        }
    }
}

#[test]
fn the_heir_waits_in_epochs_and_with_no_reserved_flag() {
    for flags in 0..=255 {
        let since = flags << 56 | 0xff_ffff;
        assert_exit(&by_heir(&[since]), opens_if(flags == 0xa0, HEIR_EARLY));
        let mut with_block = claim(&[(0, 0)]);
        with_block.inputs[1].since = since;
        assert_exit(&with_block, opens_if(flags & 0x7f == 0x20, HEIR_EARLY));
    }
}

#[test]
fn every_input_of_the_group_waits_and_no_other() {
    assert_exit(&by_heir(&[DUE; 3]), OPENS);
    assert_exit(&dated(&[ON_THE_DATE; 3]), OPENS);
    for at in 1..=3 {
        for (mut case, code) in [
            (by_heir(&[DUE; 3]), HEIR_EARLY),
            (dated(&[ON_THE_DATE; 3]), BEFORE_DATE),
        ] {
            case.inputs[0].since = case.inputs[at].since;
            case.inputs[at].since -= 1;
            assert_exit(&case, code);
        }
    }
}

#[test]
fn a_claim_from_the_dao_counts_from_the_block_of_its_cell() {
    let due = 100 + u64::from(DELAY);
    let made = epoch(100, 600, 1800);
    for (made, until, is_due) in [
        (made, epoch(due, 600, 1800), true),
        (made, epoch(due, 599, 1800), false),
        (made, epoch(due, 1, 3), true),
        (made, epoch(due, 333, 1000), false),
        (made, epoch(due, 334, 1000), true),
        (made, epoch(due, 0, 0), false),
        (made, epoch(due, 65_535, 0), false),
        (made, epoch(due + 1, 0, 0), true),
        (made, epoch(due - 1, 1799, 1800), false),
        (epoch(100, 0, 1800), epoch(due, 0, 0), true),
        (0, DELAY.into(), true),
        (0, u64::from(DELAY) - 1, false),
        // The sum does not fit in an epoch's 24 bits, and must not wrap around.
        (epoch(0xff_ffff, 0, 1), epoch(0xff_ffff, 0, 1), false),
    ] {
        assert_exit(&claim(&[(made, until)]), opens_if(is_due, HEIR_EARLY));
    }

    let old = (epoch(100, 0, 1), due);
    assert_exit(&claim(&[old, (epoch(101, 0, 1), due + 1)]), OPENS);
    assert_exit(&claim(&[old, (epoch(101, 0, 1), due)]), HEIR_EARLY);
    // An old header says nothing of a cell that it did not make.
    let mut borrowed = claim(&[old, old]);
    borrowed.inputs[0].block = borrowed.inputs[2].block.take();
    assert_exit(&borrowed, HEIR_EARLY);
    let mut mixed = claim(&[old]);
    mixed.inputs.push(Input::of(Group, DUE));
    assert_exit(&mixed, OPENS);
}

#[test]
fn a_since_in_seconds_shows_the_date() {
    for date in [1, DATE, 1 << 32, (1 << 40) - 1] {
        for seconds in [0, date - 1, date, (1 << 40) - 1, 1 << 40, (1 << 56) - 1] {
            let case = Case::new(None, Some(date), &inputs(Owner, &[ABSOLUTE_TIME | seconds]));
            let is_due = (date..1 << 40).contains(&seconds);
            assert_exit(&case, opens_if(is_due, BEFORE_DATE));
        }
    }
    for flags in 0..=255 {
        let case = dated(&[flags << 56 | DATE]);
        assert_exit(&case, opens_if(flags == 0x40, BEFORE_DATE));
    }
}

#[test]
fn any_header_dep_shows_the_date_too() {
    let (early, due) = (DATE * 1000 - 1, DATE * 1000);
    assert_exit(&with_headers(dated(&[0]), &[DATE, early]), BEFORE_DATE);
    assert_exit(&with_headers(dated(&[ON_THE_DATE]), &[early]), OPENS);
    for times in [[due, early, 0], [0, early, due], [0, u64::MAX, 0]] {
        assert_exit(&with_headers(dated(&[ABSOLUTE_EPOCH]), &times), OPENS);
    }
}

#[test]
fn an_heir_needs_both_the_date_and_the_delay() {
    let case = |since, time| {
        let case = Case::new(Some(DELAY), Some(DATE), &inputs(Heir, &[since]));
        with_headers(case, &[time])
    };
    assert_exit(&case(DUE, DATE * 1000), OPENS);
    assert_exit(&case(DUE, DATE * 1000 - 1), BEFORE_DATE);
    assert_exit(&case(DUE - 1, DATE * 1000), HEIR_EARLY);
    assert_exit(&case(ON_THE_DATE, 0), HEIR_EARLY);
}

#[test]
fn a_failed_syscall_never_opens_it() {
    let made = epoch(100, 0, 1);
    let old = (made, made + u64::from(DELAY));
    let refused = [
        Case::new(None, None, &inputs(Stranger, &[0])),
        by_heir(&[DUE, DUE - 1]),
        claim(&[old, (made + 1, old.1)]),
        with_headers(dated(&[ON_THE_DATE, 0]), &[0]),
    ];
    for case in refused {
        assert_eq!(case.run(&CODE, Some(Failure::At(0))), Err(SYSCALL));
        for failure in (1..16).flat_map(|at| [Failure::At(at), Failure::From(at)]) {
            let outcome = case.run(&CODE, Some(failure));
            assert!(outcome.is_err(), "{failure:?} {case:x?}");
        }
    }
}

#[test]
fn seeded_cases_give_the_models_exit_code_under_both_vms() {
    let run = |seed| {
        let case = seeded::case(seed);
        let [first, second] = [ScriptHashType::Data1, ScriptHashType::Data2].map(|vm| {
            let lock = lock_by_data(&CODE, vm, &case.args);
            case.run_in(&case.spend_under(&lock, &CODE), None).map(drop)
        });
        // No block can hold such a `since`, so the lock is free to refuse it.
        let is_moot = case.has_malformed_fraction() && first == Err(HEIR_EARLY);
        assert!(first == case.model() || is_moot, "{first:?} {case:x?}");
        assert_eq!(first, second, "{case:x?}");
        first.err().unwrap_or(OPENS)
    };
    let mut counts = BTreeMap::new();
    for code in (0..3000).into_par_iter().map(run).collect::<Vec<_>>() {
        *counts.entry(code).or_insert(0) += 1;
    }
    let is_varied = counts.len() == 5 && counts.values().all(|count| *count > 150);
    assert!(is_varied, "{counts:?}");
}

#[test]
fn as_a_type_script_it_opens_no_lock() {
    // That script's group is empty and has no `since` to fail, so the heir passes it at once.
    let case = by_heir(&[0]);
    let lock = lock_by_type(&case.args);
    let mut spend = case.spend_under(&lock, &CODE);
    let output = spend.0.mock_info.inputs[0].output.clone().as_builder();
    let tx = spend.0.tx.as_advanced_builder();
    let tx = tx.output(output.type_(Some(lock)).build());
    spend.0.tx = tx.output_data(Bytes::new()).build().data();
    assert_eq!(vm::verify(&spend), Err(HEIR_EARLY));
}

#[test]
fn the_binary_is_one_segment_of_code_that_a_node_runs() {
    let program = Program::parse(&CODE);
    let kinds = program
        .segments()
        .map(|it| (it.is_write(), it.is_executable()));
    assert_eq!(Vec::from_iter(kinds), [(false, true)]);
    let counts = program.code().map(|code| Ok(program.decode(code)?.len()));
    let count: Result<usize, u64> = counts.sum();
    assert!(matches!(count, Ok(100..)), "{count:x?}");
}
