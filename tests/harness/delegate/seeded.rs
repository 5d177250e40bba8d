//! Random cases, most of which lie next to a bound of the rule.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::{ABSOLUTE_EPOCH, ABSOLUTE_TIME, Block, Case, Input, Party, RELATIVE_EPOCH, epoch};
use crate::seeded_rng;

pub fn case(seed: u64) -> Case {
    let rng = &mut seeded_rng(seed);
    let delay = pick(rng, &[0, 1, 255, 256, 1080, u16::MAX]);
    let date = pick(rng, &[0, 1, 1_893_456_000, 1 << 32, (1 << 40) - 1]);
    let mut case = Case::new(
        rng.random_bool(0.7).then_some(delay),
        rng.random_bool(0.4).then_some(date),
        &[],
    );
    case.header_deps = (0..rng.random_range(0..4))
        .map(|_| block(rng, date))
        .collect();

    let mut parties = vec![Party::Group; rng.random_range(1..4)];
    for (party, odds) in [
        (Party::Owner, 0.3),
        (Party::Heir, 0.8),
        (Party::Stranger, 0.5),
    ] {
        parties.extend(rng.random_bool(odds).then_some(party));
    }
    parties.shuffle(rng);
    let is_by_date = rng.random_bool(0.25);
    for party in parties {
        let block = rng.random_range(0..4);
        let made = case.header_deps.get(block).map(|it| it.epoch);
        let mut since = match made {
            _ if is_by_date => ABSOLUTE_TIME | near(rng, date),
            Some(made) => ABSOLUTE_EPOCH | epoch_near(rng, made, delay),
            None => {
                pick(rng, &[RELATIVE_EPOCH, RELATIVE_EPOCH, ABSOLUTE_EPOCH])
                    | epoch_near(rng, 0, delay)
            }
        };
        if rng.random_bool(0.1) {
            since ^= 1 << rng.random_range(0..64);
        }
        let block = made.map(|_| block);
        case.inputs.push(Input {
            party,
            since,
            block,
        });
    }
    damage(rng, &mut case.args);
    case
}

fn pick<T: Copy>(rng: &mut impl Rng, choices: &[T]) -> T {
    *choices.choose(rng).expect("a choice")
}

fn near(rng: &mut impl Rng, value: u64) -> u64 {
    value.saturating_add_signed(pick(rng, &[-1, 0, 0, 0, 1]))
}

fn block(rng: &mut impl Rng, date: u64) -> Block {
    let length = pick(rng, &[1, 3, 1800, 65_535]);
    let number = pick(rng, &[0, 12_000, 0xff_0000, 0xff_ffff]);
    let usual = epoch(number, rng.random_range(0..length), length);
    Block {
        milliseconds: (date * 1000).saturating_add_signed(pick(rng, &[-1000, -1, -1, 0, 999])),
        // That of a genesis block can be all zeros.
        epoch: if rng.random_bool(0.1) { 0 } else { usual },
    }
}

/// About `delay` after `start`, often with a fraction of another length.
fn epoch_near(rng: &mut impl Rng, start: u64, delay: u16) -> u64 {
    let (index, length) = (start >> 24 & 0xffff, start >> 40);
    let number = near(rng, (start & 0xff_ffff) + u64::from(delay));
    let new_length = pick(rng, &[length, length, 0, 1, 1000, 65_535]);
    let new_index = near(rng, (index * new_length).div_ceil(length.max(1)));
    epoch(number & 0xff_ffff, new_index & 0xffff, new_length)
}

fn damage(rng: &mut impl Rng, args: &mut Vec<u8>) {
    match rng.random_range(0..20) {
        0 => args.resize(rng.random_range(0..100), 0),
        1 => args[0] = rng.random_range(0..8),
        2 | 3 => {
            let at = rng.random_range(0..args.len());
            args[at] ^= 1 << rng.random_range(0..8);
        }
        _ => {}
    }
}
