//! The SPHINCS+ locks for CKB as a ckb-sdk [`ScriptUnlocker`].

#![warn(missing_docs)]
#![forbid(unsafe_code)]

use ckb_sdk::ScriptGroup;
use ckb_sdk::traits::TransactionDependencyProvider;
use ckb_sdk::unlock::{ScriptUnlocker, UnlockError};
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_core::{Error, Result, spend};
use ckb_types::core::TransactionView;

type Unlocking<T> = std::result::Result<T, UnlockError>;

/// Signs for one address. Register it under the `ScriptId` of the lock's deployment.
///
/// It gives every input a witness, if only an empty one, so that groups can sign in any order.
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
        let owner = Owner::AllInOne(config);
        let unlocker = Self { owner, keys };
        spend::placeholder(&unlocker.owner, &unlocker.signers())?;
        Ok(unlocker)
    }

    fn signers(&self) -> Vec<&dyn Signer> {
        self.keys.iter().map(|key| key as _).collect()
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
    ) -> Unlocking<TransactionView> {
        let tx = self
            .fill_placeholder_witness_async(tx, group, provider)
            .await?;
        let cells = match self.owner {
            Owner::AllInOne(_) => input_cells(&tx, provider).await?,
            _ => Vec::new(),
        };
        let signed = spend::sign(
            &tx,
            &group.input_indices,
            &cells,
            &self.owner,
            &self.signers(),
        );
        signed.map_err(unlock_error)
    }

    async fn fill_placeholder_witness_async(
        &self,
        tx: &TransactionView,
        group: &ScriptGroup,
        provider: &dyn TransactionDependencyProvider,
    ) -> Unlocking<TransactionView> {
        let indices = &group.input_indices;
        if let Some(&first) = indices.first()
            && let Some(witness) = tx.witnesses().get(first)
        {
            spend::witness_args(&witness).ok_or(UnlockError::InvalidWitnessArgs(first))?;
        }
        if spend::padding_needs_check(tx, indices) {
            let cells = input_cells(tx, provider).await?;
            spend::check_padding(tx, indices, &cells).map_err(unlock_error)?;
        }
        let filled = spend::with_placeholder(tx, indices, &self.owner, &self.signers());
        filled.map_err(unlock_error)
    }
}

async fn input_cells(
    tx: &TransactionView,
    provider: &dyn TransactionDependencyProvider,
) -> Unlocking<Vec<Cell>> {
    let mut cells = Vec::new();
    for out_point in tx.input_pts_iter().collect::<Vec<_>>() {
        cells.push(Cell {
            output: provider.get_cell_async(&out_point).await?,
            data: provider.get_cell_data_async(&out_point).await?,
            out_point,
        });
    }
    Ok(cells)
}

fn unlock_error(error: Error) -> UnlockError {
    UnlockError::Other(error.into())
}

// Only this crate can reach every library that the page uses.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/reference/libraries.md")]
struct ExamplesInTheDocs;
