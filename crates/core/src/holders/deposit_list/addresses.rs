//! Spelling many addresses of one list quickly.
//!
//! They differ only in their last letters, which hold the tag and the checksum. Both are linear:
//! flipping a bit of the tag always flips the same bits of those letters. So 33 addresses from the
//! real encoder give all the others.

use super::DepositList;
use crate::Result;

/// Bech32's letters, in the order of their values.
const LETTERS: &[u8; 32] = b"qpzry9x8gf2tvdw0s3jn54khce6mua7l";
/// A tag takes up to 8 letters, and the checksum 6.
const END_LEN: usize = size_of::<u128>();

pub(super) struct Speller {
    start: String,
    /// The values of the last letters of account 0, one in each byte.
    end: u128,
    /// What each bit of the tag flips in those.
    flips: Vec<u128>,
}

impl Speller {
    pub fn new(list: &DepositList) -> Result<Self> {
        let address = |account: u32| list.network.address(&list.lock(account));
        let mut start = address(0)?;
        let end = values_at_end(&start);
        start.truncate(start.len() - END_LEN);
        let flips = (0..u32::BITS).map(|bit| Ok(values_at_end(&address(1 << bit)?) ^ end));
        Ok(Self {
            flips: flips.collect::<Result<_>>()?,
            start,
            end,
        })
    }

    /// Adds an account's address to `text`.
    pub fn spell(&self, account: u32, text: &mut Vec<u8>) {
        let mut end = self.end;
        let mut bits = account;
        while bits != 0 {
            end ^= self.flips[bits.trailing_zeros() as usize];
            bits &= bits - 1;
        }
        text.extend_from_slice(self.start.as_bytes());
        text.extend_from_slice(&end.to_be_bytes().map(|value| LETTERS[usize::from(value)]));
    }
}

fn values_at_end(address: &str) -> u128 {
    let letters = address.as_bytes().last_chunk::<END_LEN>();
    let value = |letter| {
        let position = LETTERS.iter().position(|it| *it == letter);
        position.expect("an address ends with bech32's letters") as u8
    };
    u128::from_be_bytes(letters.expect("an address is longer than that").map(value))
}
