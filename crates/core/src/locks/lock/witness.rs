//! A strict reader of the molecule table `WitnessArgs`.

use std::ops::Range;

use super::Error;

/// The total size and three offsets.
const HEADER_LEN: usize = 16;

pub(super) struct WitnessArgs<'a> {
    /// Where the content of the `lock` field lies in the witness.
    pub lock: Option<Range<usize>>,
    /// The raw `BytesOpt`: empty for none, and with its length prefix for some.
    pub input_type: &'a [u8],
    /// Likewise.
    pub output_type: &'a [u8],
}

impl<'a> WitnessArgs<'a> {
    pub fn parse(witness: &'a [u8]) -> Result<Self, Error> {
        let word = |index: usize| read_u32(witness, 4 * index).ok_or(Error::Witness);
        let total = word(0)?;
        let lock = word(1)?;
        let input_type = word(2)?;
        let output_type = word(3)?;
        if total != witness.len() || lock != HEADER_LEN {
            return Err(Error::Witness);
        }
        let has_lock = !bytes_opt(witness, lock..input_type)?.is_empty();
        Ok(Self {
            lock: has_lock.then_some(lock + 4..input_type),
            input_type: bytes_opt(witness, input_type..output_type)?,
            output_type: bytes_opt(witness, output_type..total)?,
        })
    }
}

fn bytes_opt(witness: &[u8], range: Range<usize>) -> Result<&[u8], Error> {
    let field = witness.get(range).ok_or(Error::Witness)?;
    let well_formed =
        field.is_empty() || read_u32(field, 0).is_some_and(|len| len == field.len() - 4);
    well_formed.then_some(field).ok_or(Error::Witness)
}

fn read_u32(bytes: &[u8], offset: usize) -> Option<usize> {
    let word = bytes.get(offset..)?.first_chunk()?;
    Some(u32::from_le_bytes(*word) as usize)
}
