//! Who can spend a cell, and what their witness looks like.

use std::fmt;

use ckb_sdk::constants::{SECP_SIGNATURE_SIZE, SIGHASH_TYPE_HASH};
use ckb_types::bytes::Bytes;
use ckb_types::core::{ScriptHashType, TransactionView};
use ckb_types::packed::{CellDep, Script, WitnessArgs};
use ckb_types::prelude::*;

use super::Cell;
use crate::Result;
use crate::error::{ensure, error};
use crate::lock::all_in_one::{self, Config, InputCell};
use crate::lock::{Group, single};
use crate::sphincs::PublicKey;

/// The keys behind a lock's args.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Owner {
    /// The default secp256k1 lock with these args.
    Secp([u8; 20]),
    /// One key under the single-key lock.
    Single(PublicKey),
    /// One or more keys under the all-in-one lock.
    AllInOne(Config),
}

impl Owner {
    /// Every way in which one key alone can own a cell.
    pub fn forms_of(key: &PublicKey) -> Vec<Self> {
        let all_in_one = Config::single_key_forms(key).into_iter().flatten();
        let single = std::iter::once(Self::Single(key.clone()));
        single.chain(all_in_one.map(Self::AllInOne)).collect()
    }

    /// The lock's args.
    pub fn args(&self) -> Bytes {
        match self {
            Self::Secp(args) => Bytes::copy_from_slice(args),
            Self::Single(key) => Bytes::copy_from_slice(&single::args(key)),
            Self::AllInOne(config) => Bytes::copy_from_slice(&config.args()),
        }
    }

    /// The SPHINCS+ keys that may sign.
    pub fn keys(&self) -> &[PublicKey] {
        match self {
            Self::Secp(_) => &[],
            Self::Single(key) => std::slice::from_ref(key),
            Self::AllInOne(config) => config.keys(),
        }
    }

    /// Exact, unless signers with signatures of different lengths can stand in for each other.
    pub(crate) fn max_lock_field_len(&self) -> usize {
        match self {
            Self::Secp(_) => SECP_SIGNATURE_SIZE,
            Self::Single(key) => single::lock_field_len(key.set()),
            Self::AllInOne(config) => config.max_lock_field_len(),
        }
    }

    /// The message for the inputs at `indices`, whose first witness has its placeholder.
    /// Only the all-in-one lock reads `cells`.
    pub(crate) fn message(
        &self,
        tx: &TransactionView,
        indices: &[usize],
        cells: &[Cell],
    ) -> Result<[u8; 32]> {
        let witnesses: Vec<Bytes> = tx.witnesses().into_iter().map(|w| w.raw_data()).collect();
        let witnesses: Vec<&[u8]> = witnesses.iter().map(AsRef::as_ref).collect();
        let group = Group {
            tx_hash: &tx.hash().into(),
            witnesses: &witnesses,
            input_count: tx.inputs().len(),
            inputs: indices,
        };
        let Self::AllInOne(_) = self else {
            return Ok(single::message(&group)?);
        };
        let cells = cells.iter().map(|cell| InputCell {
            output: cell.output.as_slice(),
            data: &cell.data,
        });
        Ok(all_in_one::message(&group, &cells.collect::<Vec<_>>())?)
    }

    /// The `lock` field from what each key has signed. Of more signatures than the threshold, the
    /// shortest are used.
    pub(crate) fn lock_field(&self, mut signatures: Vec<Option<&[u8]>>) -> Result<Vec<u8>> {
        let only = signatures.first().copied().flatten();
        let only = only.ok_or_else(|| error!(Input, "the transaction is not signed"));
        let config = match self {
            Self::Secp(_) => return Ok(only?.to_vec()),
            Self::Single(key) => return Ok(single::lock_field(key, only?)?),
            Self::AllInOne(config) => config,
        };
        let (required, threshold) = (config.required(), config.threshold());
        let signed = signatures.iter().flatten().count();
        ensure!(
            signed >= threshold,
            Input,
            "the transaction has {signed} of the {threshold} signatures that it needs"
        );
        if let Some(index) = signatures[..required].iter().position(Option::is_none) {
            return Err(error!(
                Input,
                "key {} is required and has not signed",
                index + 1
            ));
        }
        let optional = signatures[required..].iter_mut();
        let mut optional: Vec<_> = optional.filter(|signature| signature.is_some()).collect();
        optional.sort_by_key(|signature| signature.map(<[u8]>::len));
        for surplus in optional.into_iter().skip(threshold - required) {
            *surplus = None;
        }
        Ok(config.lock_field(&signatures)?)
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let config = match self {
            Self::Secp(_) => return formatter.write_str("default secp256k1 lock"),
            Self::Single(key) => return write!(formatter, "single-key lock, {}", key.set()),
            Self::AllInOne(config) => config,
        };
        let (required, threshold) = (config.required(), config.threshold());
        formatter.write_str("all-in-one lock, ")?;
        match config.keys() {
            [key] => write!(formatter, "{}, header 80 0{required} 01 01", key.set()),
            keys if required == 0 => write!(formatter, "{threshold} of {}", keys.len()),
            keys => write!(
                formatter,
                "{threshold} of {}, first {required} required",
                keys.len()
            ),
        }
    }
}

/// An address that can be spent from: its owner, its lock script, and where the lock's code is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    pub(crate) owner: Owner,
    pub(crate) lock: Script,
    pub(crate) code: CellDep,
}

impl Account {
    /// Who can spend.
    pub fn owner(&self) -> &Owner {
        &self.owner
    }

    /// The lock script.
    pub fn lock(&self) -> &Script {
        &self.lock
    }
}

pub(crate) fn secp_lock(args: [u8; 20]) -> Script {
    Script::new_builder()
        .code_hash(SIGHASH_TYPE_HASH)
        .hash_type(ScriptHashType::Type)
        .args(Bytes::copy_from_slice(&args))
        .build()
}

pub(crate) fn witness_with_lock(field: Vec<u8>) -> Bytes {
    let witness = WitnessArgs::new_builder().lock(Some(Bytes::from(field)));
    witness.build().as_bytes()
}
