//! Both locks as a ckb-sdk [`ScriptUnlocker`].

use ckb_sdk::ScriptGroup;
use ckb_sdk::traits::TransactionDependencyProvider;
use ckb_sdk::unlock::{ScriptUnlocker, UnlockError};
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{self, WitnessArgs};
use ckb_types::prelude::*;

use crate::error::{ensure, error};
use crate::lock::all_in_one::Config;
use crate::sphincs::SecretKey;
use crate::tx::{Cell, Owner};
use crate::{Error, Result};

type Unlocked = std::result::Result<TransactionView, UnlockError>;

/// Signs for one address. Register it under the `ScriptId` of the lock's deployment.
pub struct SphincsUnlocker {
    owner: Owner,
    keys: Vec<SecretKey>,
}

impl SphincsUnlocker {
    /// For the single-key lock of the key's set.
    pub fn single(key: SecretKey) -> Self {
        Self {
            owner: Owner::Single(key.public_key().clone()),
            keys: vec![key],
        }
    }

    /// For the all-in-one lock. `keys` must be enough to spend, and all be in `config`.
    pub fn all_in_one(config: Config, keys: Vec<SecretKey>) -> Result<Self> {
        let is_listed = |key: &SecretKey| config.keys().contains(key.public_key());
        ensure!(
            keys.iter().all(is_listed),
            Input,
            "a key is not one of the signers"
        );
        let unlocker = Self {
            owner: Owner::AllInOne(config),
            keys,
        };
        unlocker.placeholder()?;
        Ok(unlocker)
    }

    fn lock_field(&self, sign: impl Fn(&SecretKey) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let signatures = self.owner.keys().iter().map(|public_key| {
            let key = self.keys.iter().find(|key| key.public_key() == public_key);
            key.map(&sign).transpose()
        });
        let signatures = signatures.collect::<Result<Vec<_>>>()?;
        self.owner
            .lock_field(signatures.iter().map(Option::as_deref).collect())
    }

    fn placeholder(&self) -> Result<Vec<u8>> {
        self.lock_field(|key| Ok(vec![0; key.set().signature_len()]))
    }
}

#[async_trait::async_trait]
impl ScriptUnlocker for SphincsUnlocker {
    fn match_args(&self, args: &[u8]) -> bool {
        self.owner.args() == args
    }

    async fn unlock_async(
        &self,
        tx: &TransactionView,
        group: &ScriptGroup,
        provider: &dyn TransactionDependencyProvider,
    ) -> Unlocked {
        let mut cells = Vec::new();
        if let Owner::AllInOne(_) = self.owner {
            for out_point in tx.input_pts_iter().collect::<Vec<_>>() {
                cells.push(Cell {
                    output: provider.get_cell_async(&out_point).await?,
                    data: provider.get_cell_data_async(&out_point).await?,
                    out_point,
                });
            }
        }
        let tx = set_lock_field(tx, group, self.placeholder()?)?;
        let message = self.owner.message(&tx, &group.input_indices, &cells)?;
        set_lock_field(&tx, group, self.lock_field(|key| Ok(key.sign(&message)?))?)
    }

    async fn fill_placeholder_witness_async(
        &self,
        tx: &TransactionView,
        group: &ScriptGroup,
        _: &dyn TransactionDependencyProvider,
    ) -> Unlocked {
        set_lock_field(tx, group, self.placeholder()?)
    }
}

/// Unlike ckb-sdk's `fill_witness_lock`, this replaces a field that is already there.
fn set_lock_field(tx: &TransactionView, group: &ScriptGroup, field: Vec<u8>) -> Unlocked {
    let first = group.input_indices.first();
    let index = *first.ok_or_else(|| error!(Input, "the script group has no inputs"))?;
    let mut witnesses: Vec<packed::Bytes> = tx.witnesses().into_iter().collect();
    witnesses.resize(witnesses.len().max(index + 1), packed::Bytes::default());
    let witness = match &witnesses[index].raw_data()[..] {
        [] => WitnessArgs::default(),
        bytes => WitnessArgs::from_slice(bytes).or(Err(UnlockError::InvalidWitnessArgs(index)))?,
    };
    let witness = witness.as_builder().lock(Some(Bytes::from(field))).build();
    witnesses[index] = witness.as_bytes().into();
    Ok(tx.as_advanced_builder().set_witnesses(witnesses).build())
}

impl From<Error> for UnlockError {
    fn from(error: Error) -> Self {
        Self::Other(error.into())
    }
}
