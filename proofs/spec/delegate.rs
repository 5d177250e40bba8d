//! The delegate lock's rule, from docs/reference/locks.md.

use super::locks::is_same_hash;
use super::transaction::{ARGS_OFFSET, Item, List, args};
use crate::envelope::definitions::Definitions;
use crate::envelope::term::{Cond, Term};

/// In args.
const OWNER_AT: u64 = 1;
const HEIR_AT: u64 = OWNER_AT + 32 + 4;
const DELAY_AT: u64 = HEIR_AT + 32;
/// In a header.
const TIMESTAMP_AT: u64 = 8;
const EPOCH_AT: u64 = 24;
/// The last byte of a `since`.
const ABSOLUTE_EPOCH: u64 = 0x20;
const ABSOLUTE_TIME: u64 = 0x40;
const RELATIVE_EPOCH: u64 = 0xa0;

/// The moment number + index / length. A fraction of length 0 counts as 0.
fn epoch(item: Item, at: u64) -> [Term; 3] {
    let (index, length) = (item.number(at + 3, 2), item.number(at + 5, 2));
    let is_whole = length.is(0);
    [
        item.number(at, 3),
        is_whole.choose(0, index),
        is_whole.choose(1, length),
    ]
}

/// Whether the `since` of the group's `i`th input shows that so many epochs have passed.
fn waits_for(delay: Term, i: Term) -> Cond {
    let (since, header) = (List::GroupSinces.at(i), List::GroupHeaders.at(i));
    let (kind, [number, index, length]) = (since.number(7, 1), epoch(since, 0));
    let [made, made_index, made_length] = epoch(header, EPOCH_AT);
    let is_as_far_in = (index * made_length).ge(made_index * length);
    let is_due = (made + delay).lt(number) | ((made + delay).is(number) & is_as_far_in);
    (kind.is(RELATIVE_EPOCH) & number.ge(delay))
        | (kind.is(ABSOLUTE_EPOCH) & !header.is_missing() & is_due)
}

/// The checks, and whether the args name an heir.
pub fn checks(define: &mut Definitions) -> (Vec<(Cond, u64)>, Cond) {
    let (script, size) = (args().item, args().size);
    let flags = script.number(ARGS_OFFSET, 1);
    let (has_heir, has_date) = (flags.bits(0, 1).is(1), flags.bits(1, 1).is(1));
    let date_at = has_heir.choose(DELAY_AT + 2, HEIR_AT);
    let is_well_formed = flags.le(3) & size.is(date_at + has_date.choose(5, 0));
    let date = script.number(date_at + ARGS_OFFSET, 5);
    let delay = script.number(ARGS_OFFSET + DELAY_AT, 2);

    let header_shows_date = define.any(List::HeaderDeps.count(), move |i| {
        (List::HeaderDeps.at(i).number(TIMESTAMP_AT, 8)).ge(date * 1000)
    });
    let all_wait_for_date = define.all(List::GroupSinces.count(), move |i| {
        let since = List::GroupSinces.at(i);
        let seconds = since.number(0, 7);
        since.number(7, 1).is(ABSOLUTE_TIME) & seconds.ge(date) & seconds.lt(1 << 40)
    });
    let [owner_spends, heir_spends] = [OWNER_AT, HEIR_AT].map(|at| {
        let named = (script, (ARGS_OFFSET + at).into());
        define.any(List::LockHashes.count(), move |i| {
            is_same_hash((List::LockHashes.at(i), Term::ZERO), named)
        })
    });
    let all_wait_for_delay = define.all(List::GroupSinces.count(), move |i| waits_for(delay, i));

    let checks = vec![
        (is_well_formed, 13),
        (has_date.implies(header_shows_date | all_wait_for_date), 16),
        (owner_spends | (has_heir & heir_spends), 14),
        (owner_spends | all_wait_for_delay, 15),
    ];
    (checks, has_heir)
}
