//! The symbol and decimals that a token's issuer has put on the chain.

use std::collections::HashSet;

use ckb_sphincs_core::asset::token::{Label, Standard, Token};
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::system::script;
use ckb_sphincs_core::{ErrorKind, Result};
use ckb_types::core::{ScriptHashType, TransactionView};
use ckb_types::packed::Script;
use ckb_types::{H256, h256};

use crate::view::View;

/// The type of xUDT's unique cell, on mainnet and on testnet.
const UNIQUE_CELL: [(H256, ScriptHashType); 2] = [
    (
        h256!("0x2c8c11c985da60b0a330c61a85507416d6382c130ba67f0c47ab071e00aec628"),
        ScriptHashType::Data1,
    ),
    (
        h256!("0x8e341bcfec6393dcd41e635733ff2dca00a6af546949f70c57a706c0f344df8b"),
        ScriptHashType::Type,
    ),
];
/// The type of sUDT's info cell, which has the token's args.
const INFO_CELL: H256 = h256!("0x72f3d72944f29511eedf806d4b12d77ca0a5cfbb2000d059d8898d283971b579");
/// How many transactions or cells are looked at for one token.
const MAX_CANDIDATES: usize = 16;

pub(super) fn read(view: View, token: &Token) -> Result<Option<Label>> {
    if token.standard == Standard::Sudt
        && let Some(label) = in_info_cell(view, &token.script)?
    {
        return Ok(Some(label));
    }
    in_first_transaction(view, &token.script)
}

/// A unique cell does not name its token, and any holder can put one beside it later. Anyone can
/// make an empty cell of a token before it is issued, so those transactions do not count.
fn in_first_transaction(view: View, token: &Script) -> Result<Option<Label>> {
    let has_some = |cell: &Cell| {
        let amount = Token::amount_in(&cell.data);
        type_of(cell).as_ref() == Some(token) && amount > Some(0)
    };
    for hash in view.chain.first_of_type(token, MAX_CANDIDATES)? {
        let tx = view.transaction(&hash)?;
        let outputs = Vec::from_iter(Cell::outputs_of(&tx));
        if !outputs.iter().any(has_some) {
            continue;
        }
        let [unique] = Vec::from_iter(outputs.iter().filter(|it| is_unique_cell(it)))[..] else {
            return Ok(None);
        };
        // An index that has missed the first transaction would offer a holder's in its place.
        let Some(inputs) = inputs_of(view, &tx)?.filter(|it| !it.iter().any(has_some)) else {
            return Ok(None);
        };
        let older: HashSet<Script> = inputs.iter().filter_map(type_of).collect();
        let is_issued_too = |other: Script| {
            let is_token =
                other.code_hash() == token.code_hash() || Standard::of_script(&other).is_some();
            is_token && other != *token && !older.contains(&other)
        };
        let is_alone = !outputs.iter().filter_map(type_of).any(is_issued_too);
        return Ok(parse_unique_cell(&unique.data).filter(|_| is_alone));
    }
    Ok(None)
}

/// A token's args start with the hash of its issuer's lock. The info cells that were made by
/// spending from that lock must all agree.
fn in_info_cell(view: View, token: &Script) -> Result<Option<Label>> {
    let args = token.args().raw_data();
    let is_issuers = |cell: &Cell| args.starts_with(&cell.output.calc_lock_hash().raw_data());
    let info = script(&INFO_CELL, ScriptHashType::Type, &args);
    let mut labels = Vec::new();
    for out_point in view.chain.cells_of_type(&info, MAX_CANDIDATES)? {
        let (cell, tx) = view.proven_cell(&out_point)?;
        let is_its = type_of(&cell).as_ref() == Some(&info);
        if is_its && inputs_of(view, &tx)?.iter().flatten().any(is_issuers) {
            labels.push(parse_info_cell(&cell.data));
        }
    }
    labels.dedup();
    Ok(labels.pop().flatten().filter(|_| labels.is_empty()))
}

/// None if the chain does not have them all, as for a cell of the genesis block.
fn inputs_of(view: View, tx: &TransactionView) -> Result<Option<Vec<Cell>>> {
    match view.proven_cells(&Vec::from_iter(tx.input_pts_iter())) {
        Err(error) if error.kind() == ErrorKind::Input => Ok(None),
        inputs => inputs.map(Some),
    }
}

fn type_of(cell: &Cell) -> Option<Script> {
    cell.output.type_().to_opt()
}

fn is_unique_cell(cell: &Cell) -> bool {
    type_of(cell).is_some_and(|it| {
        let args = it.args().raw_data();
        (UNIQUE_CELL.iter()).any(|(code, hash_type)| it == script(code, *hash_type, &args))
    })
}

/// The decimals, and then the name and the symbol, each after a byte with its length.
fn parse_unique_cell(data: &[u8]) -> Option<Label> {
    let (&[decimals, name_len], rest) = data.split_first_chunk()?;
    let (symbol_len, rest) = rest.get(name_len.into()..)?.split_first()?;
    label(rest.get(..usize::from(*symbol_len))?, decimals)
}

/// The decimals, the name and the symbol, with line feeds between. The first can be one itself.
fn parse_info_cell(data: &[u8]) -> Option<Label> {
    let (decimals, rest) = data.split_first()?;
    let mut lines = rest.strip_prefix(b"\n")?.split(|byte| *byte == b'\n');
    label(lines.nth(1)?, *decimals)
}

fn label(symbol: &[u8], decimals: u8) -> Option<Label> {
    Label::new(
        str::from_utf8(symbol).ok()?.trim_matches([' ', '\0']),
        decimals,
    )
}
