//! Adding tokens to an *asset account*: a cell under the anyone-can-pay lock, which a payer may
//! spend with no signature if it comes back with more.

use std::collections::HashMap;

use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{self, CellOutput, Script};

use crate::cell::Cell;
use crate::system::is_anyone_can_pay;

/// An input that reappears with more of its token, and with nothing else changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TopUp {
    /// Its position among the inputs.
    pub input: usize,
    /// Its position among the outputs.
    pub output: usize,
    /// In base units.
    pub added: u128,
}

/// Whether a cell could be an asset account.
pub fn is_account(output: &CellOutput) -> bool {
    output.type_().is_some() && is_anyone_can_pay(&output.lock())
}

/// The fewest base units that an account under `lock` takes. Its args can end with a power of ten.
pub fn minimum(lock: &Script) -> u128 {
    let exponent = lock.args().raw_data().get(21).copied().unwrap_or(0);
    10u128.saturating_pow(exponent.into())
}

/// The top-ups of `tx`, which spends `inputs`. The first input is always the payer's own.
pub fn find(tx: &TransactionView, inputs: &[Cell]) -> Vec<TopUp> {
    let accounts = inputs.iter().enumerate().skip(1);
    let accounts = accounts.filter(|(_, cell)| is_account(&cell.output));
    let mut accounts: HashMap<&CellOutput, usize> =
        accounts.map(|(at, cell)| (&cell.output, at)).collect();
    let top_up = |(output, cell): (usize, Cell)| {
        let input = accounts.remove(&cell.output)?;
        let (before, extra) = split(&inputs[input].data)?;
        let (after, _) = split(&cell.data).filter(|it| it.1 == extra)?;
        let added = after.checked_sub(before).filter(|it| *it > 0)?;
        Some(TopUp {
            input,
            output,
            added,
        })
    };
    Cell::outputs_of(tx)
        .enumerate()
        .filter_map(top_up)
        .collect()
}

/// `tx` as if each account had been empty, so that its outputs say what each payee gets.
pub fn net(tx: &TransactionView, inputs: &[Cell]) -> TransactionView {
    let mut data: Vec<packed::Bytes> = tx.outputs_data().into_iter().collect();
    for top_up in find(tx, inputs) {
        data[top_up.output] = Bytes::copy_from_slice(&top_up.added.to_le_bytes()).into();
    }
    tx.as_advanced_builder().set_outputs_data(data).build()
}

fn split(data: &[u8]) -> Option<(u128, &[u8])> {
    let (amount, extra) = data.split_first_chunk()?;
    Some((u128::from_le_bytes(*amount), extra))
}
