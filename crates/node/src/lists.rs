//! The files of account lists. One of deposit addresses can be huge, and is never held whole.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read};
use std::path::Path;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::account_list::MAX_FILE_LEN;
use ckb_sphincs_core::any_list::AnyList;
use ckb_sphincs_core::deposit_list::DepositList;

use crate::files::{self, io_error};

/// A file names its format within so many bytes.
const START_LEN: u64 = 256;
const BUFFER_LEN: usize = 256 << 10;

/// Reads a list of either kind, and checks each of its addresses.
pub fn read(path: &Path) -> Result<AnyList> {
    let file = File::open(path).map_err(|cause| io_error(path, cause))?;
    let mut start = Vec::new();
    let started = (&file).take(START_LEN).read_to_end(&mut start);
    started.map_err(|cause| io_error(path, cause))?;
    let whole = start.as_slice().chain(file);
    let list = if AnyList::is_of_deposits(&start) {
        DepositList::read(BufReader::with_capacity(BUFFER_LEN, whole)).map(AnyList::from)
    } else {
        let text = files::read_from(whole, MAX_FILE_LEN).and_then(|bytes| files::decode(&bytes));
        text.and_then(|text| AnyList::parse_keys(&text))
    };
    list.map_err(|cause| cause.about(files::name(path)))
}

/// Writes a new file, and never over another. After an error there is no new file.
pub fn create(path: &Path, list: &DepositList) -> Result<()> {
    files::create_with(path, |file| {
        list.write(BufWriter::with_capacity(BUFFER_LEN, file))
    })
}
