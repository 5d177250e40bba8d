//! The SPHINCS+ locks for CKB as a ckb-sdk [`ScriptUnlocker`].

#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod evidence;

use ckb_sdk::ScriptGroup;
use ckb_sdk::traits::TransactionDependencyProvider;
use ckb_sdk::unlock::{ScriptUnlocker, UnlockError};
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::check::{Checker, Evidence, Intent, Refusal};
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_core::{Error, Result, spend};
use ckb_types::core::TransactionView;

use self::evidence::input_cells;

type Unlocking<T> = std::result::Result<T, UnlockError>;

/// Signs for one address. Register it under the `ScriptId` of the lock's deployment.
///
/// Before it signs, it makes [core's checks](ckb_sphincs_core::check). [`refusal`] finds their
/// cause in an error.
///
/// It gives every input a witness, if only an empty one, so that groups can sign in any order.
pub struct SphincsUnlocker {
    owner: Owner,
    keys: Vec<SecretKey>,
    network: Option<Network>,
    intent: Intent,
    proofs: Vec<Inclusion>,
}

impl SphincsUnlocker {
    /// For the single-key lock of the key's set.
    pub fn single(key: SecretKey) -> Self {
        Self::new(Owner::Single(key.public_key().clone()), vec![key])
    }

    /// For the all-in-one lock. `keys` must be enough to spend, and all be in `config`.
    pub fn all_in_one(config: Config, keys: Vec<SecretKey>) -> Result<Self> {
        let unlocker = Self::new(Owner::AllInOne(config), keys);
        spend::placeholder(&unlocker.owner, &unlocker.signers())?;
        Ok(unlocker)
    }

    /// Names the chain. Otherwise the provider is asked for it, where it matters.
    pub fn on(self, network: Network) -> Self {
        let network = Some(network);
        Self { network, ..self }
    }

    /// Allows what the checks refuse by default.
    pub fn allowing(self, intent: Intent) -> Self {
        Self { intent, ..self }
    }

    /// Gives the blocks in which withdrawals from the DAO were requested, which no provider can.
    /// Only a transaction that claims from several blocks needs them.
    pub fn with_proofs(self, proofs: Vec<Inclusion>) -> Self {
        Self { proofs, ..self }
    }

    /// What `tx` does. What the checks refuse by default is in its warnings.
    pub fn review(
        &self,
        tx: &TransactionView,
        provider: &dyn TransactionDependencyProvider,
    ) -> Unlocking<Review> {
        let run = || {
            let mut runtime = tokio::runtime::Builder::new_current_thread();
            let runtime = runtime.enable_all().build();
            let runtime = runtime.map_err(|cause| UnlockError::Other(cause.into()))?;
            runtime.block_on(self.review_async(tx, provider))
        };
        // The caller's thread may be in a runtime, and could then start no other.
        let ended = std::thread::scope(|scope| scope.spawn(run).join());
        ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// The same without blocking.
    pub async fn review_async(
        &self,
        tx: &TransactionView,
        provider: &dyn TransactionDependencyProvider,
    ) -> Unlocking<Review> {
        let checker = self.checker(provider).await;
        let evidence = self.evidence(&checker, tx, provider).await?;
        checker.review(tx, &evidence).map_err(unlock_error)
    }

    fn new(owner: Owner, keys: Vec<SecretKey>) -> Self {
        Self {
            owner,
            keys,
            network: None,
            intent: Intent::default(),
            proofs: Vec::new(),
        }
    }

    async fn checker(&self, provider: &dyn TransactionDependencyProvider) -> Checker {
        let network = match &self.network {
            Some(network) => Some(network.clone()),
            None => evidence::network(provider).await,
        };
        match network {
            Some(network) => Checker::new(self.owner.clone(), network),
            None => Checker::on_any_chain(self.owner.clone()),
        }
    }

    async fn evidence(
        &self,
        checker: &Checker,
        tx: &TransactionView,
        provider: &dyn TransactionDependencyProvider,
    ) -> Unlocking<Evidence> {
        let mut evidence = evidence::fetch(checker, tx, provider).await?;
        for proof in &self.proofs {
            evidence.add_proof(proof.clone()).map_err(unlock_error)?;
        }
        Ok(evidence)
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
        let mut checker = Checker::on_any_chain(self.owner.clone());
        if checker.depends_on_chain(&tx) {
            checker = self.checker(provider).await;
        }
        let evidence = self.evidence(&checker, &tx, provider).await?;
        let (indices, signers) = (&group.input_indices, self.signers());
        let signed = spend::sign(&tx, indices, &checker, &signers, &evidence, &self.intent);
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

/// Why the unlocker did not sign, if one of its checks failed.
pub fn refusal(error: &UnlockError) -> Option<&Refusal> {
    match error {
        UnlockError::Other(other) => other.downcast_ref::<Error>()?.cause(),
        _ => None,
    }
}

fn unlock_error(error: Error) -> UnlockError {
    UnlockError::Other(error.into())
}

// Only this crate can reach every library that the page uses.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/reference/libraries.md")]
struct ExamplesInTheDocs;
