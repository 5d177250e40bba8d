//! The tables that c/tuned/haraka.c fills at run time. A kernel's proof takes them as given, and the
//! verifier's proof compares every entry.

use std::array::from_fn;
use std::sync::LazyLock;

use crate::machine::Input;
use crate::program::{Result, Stretch};
use crate::spec::haraka::{KEYS_SIZE, mix_column, sub_byte};
use crate::word::{Word, join, split, unknown_bytes};

const ENTRIES: u64 = 1 << 16;
/// Of the two tables and the keys.
pub const SIZES: [usize; 3] = [8 * ENTRIES as usize, 8 * ENTRIES as usize, KEYS_SIZE];
/// The kernels keep the rows of a column in this order, and the columns of a round key too.
const ORDER: [usize; 4] = [0, 2, 1, 3];

pub static HARAKA_TABLES: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    let entry = |table, index: u64| entry(table, index.into()).known().expect("known");
    [0, 1].map(|table| Vec::from_iter((0..ENTRIES).flat_map(|i| entry(table, i).to_le_bytes())))
});

/// Swaps the middle two of every four items of `size` bytes.
fn reorder(bytes: &[Word], size: usize) -> Vec<Word> {
    let items = (bytes.chunks(4 * size)).flat_map(|four| ORDER.map(|i| &four[i * size..][..size]));
    items.flatten().copied().collect()
}

/// From the standard's order to the kernels', or back.
pub fn reorder_state(state: &[Word]) -> Vec<Word> {
    reorder(state, 1)
}

/// The same for the round keys.
pub fn reorder_keys(keys: &[Word]) -> Vec<Word> {
    reorder(&reorder(keys, 1), 4)
}

/// Table 0 is for rows 0 and 2, and table 1 for rows 1 and 3. The index has a byte for each row,
/// and the entry has the column that SubBytes and MixColumns make of each byte alone.
pub fn entry(table: usize, index: Word) -> Word {
    let column = |(byte, row): (Word, usize)| {
        mix_column(from_fn(
            |r| if r == row { sub_byte(byte) } else { Word::ZERO },
        ))
    };
    let columns = split(index, 2).into_iter().zip([table, table + 2]);
    join(&reorder_state(&Vec::from_iter(columns.flat_map(column))))
}

/// The addresses of the two tables and of the keys, in the order in which a kernel takes them.
pub fn addresses(stretch: &Stretch) -> Result<[u64; 3]> {
    let addresses = stretch.addresses[..].try_into();
    addresses.map_err(|_| "it does not take the addresses of three tables".into())
}

pub struct Tables {
    addresses: [u64; 3],
    /// Any round keys, in the kernels' order.
    keys: Vec<Word>,
}

impl Tables {
    pub fn of(stretch: &Stretch) -> Result<Self> {
        Ok(Self {
            addresses: addresses(stretch)?,
            keys: unknown_bytes(KEYS_SIZE),
        })
    }

    pub fn keys(&self) -> Input<'_> {
        (self.addresses[2].into(), &self.keys)
    }

    /// What is at `address`, if that is always an entry of the same table.
    pub fn entry(&self, address: Word) -> Option<Word> {
        (0..2).find_map(|table| {
            let offset = address - self.addresses[table].into();
            let inside = offset.support() & !(8 * (ENTRIES - 1)) == 0;
            inside.then(|| entry(table, offset.shift_right(3)))
        })
    }
}
