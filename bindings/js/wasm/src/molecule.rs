//! Reading and writing the values that cross as text.

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::sphincs::PublicKey;
use ckb_sphincs_core::text::{parse_public_key, to_hex};
use ckb_sphincs_core::{Result, error};
use ckb_types::core::TransactionView;
use ckb_types::packed::Transaction;
use ckb_types::prelude::*;

pub fn each<T>(texts: &[String], parse: fn(&str) -> Result<T>) -> Result<Vec<T>> {
    texts.iter().map(|text| parse(text)).collect()
}

pub fn public_keys(texts: &[String]) -> Result<Vec<PublicKey>> {
    each(texts, parse_public_key)
}

/// No person has typed this, and it is no secret, so it is read the quick way.
pub fn bytes(hex: &str) -> Result<Vec<u8>> {
    let digits = hex.strip_prefix("0x").unwrap_or(hex);
    let mut bytes = vec![0; digits.len() / 2];
    hex::decode_to_slice(digits, &mut bytes).map_err(|_| error!(Input, "a value is not hex"))?;
    Ok(bytes)
}

pub fn entity<T: Entity>(hex: &str) -> Result<T> {
    T::from_slice(&bytes(hex)?).map_err(|_| error!(Input, "a {} is malformed", T::NAME))
}

pub fn transaction(hex: &str) -> Result<TransactionView> {
    Ok(entity::<Transaction>(hex)?.into_view())
}

pub fn cell(out_point: &str, output: &str, data: &str) -> Result<Cell> {
    Ok(Cell {
        out_point: entity(out_point)?,
        output: entity(output)?,
        data: bytes(data)?.into(),
    })
}

pub fn hex_of(entity: &impl Entity) -> String {
    to_hex(entity.as_slice())
}
