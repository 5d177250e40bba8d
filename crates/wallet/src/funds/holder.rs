//! Whose funds they are.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::multisig::Multisig;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::sphincs::PublicKey;
use ckb_sphincs_core::vault::Vault;
use ckb_sphincs_core::{Result, ensure};
use ckb_types::packed::Script;

use crate::cause::Cause;
use crate::code::{LockChoice, LockName, check_is_trusted, choose, prefer_trusted};

/// A SPHINCS+ holder, by public information alone.
#[derive(Clone, Debug)]
pub enum Holder {
    /// One key, which has an address under each lock that takes its set.
    Key(PublicKey),
    /// A k-of-n address.
    Multisig(Multisig),
    /// A vault, for which its owner signs. Its keys, its code and its forms are the owner's.
    Vault(Box<Vault>),
}

impl From<Vault> for Holder {
    fn from(vault: Vault) -> Self {
        Self::Vault(Box::new(vault))
    }
}

impl Holder {
    /// How the holder can own cells under any code, the documented way first.
    pub(crate) fn forms(&self) -> Vec<Owner> {
        match self {
            Self::Key(key) => Owner::forms_of(key),
            Self::Multisig(it) => vec![Owner::AllInOne(it.config.clone())],
            Self::Vault(it) => vec![it.owner().clone()],
        }
    }

    /// The lock that signs, and its chain, where a file names them.
    pub(crate) fn named_lock(&self) -> Option<(&Script, &Network)> {
        match self {
            Self::Key(_) => None,
            Self::Multisig(it) => Some((&it.lock, &it.network)),
            Self::Vault(it) => Some((it.owner_lock(), it.network())),
        }
    }

    /// The lock to deploy for this holder, where no other is asked for.
    pub fn usual_kind(&self) -> LockKind {
        match self {
            Self::Key(key) => LockKind::Single(key.set()),
            Self::Multisig(_) => LockKind::AllInOne,
            Self::Vault(it) => LockKind::of(it.owner()).unwrap_or(LockKind::AllInOne),
        }
    }

    /// The forms that fit `deployment`. Addresses are made from the first.
    pub fn owners(&self, deployment: &Deployment) -> Vec<Owner> {
        let named = self.named_lock();
        let is_other_code = named.is_some_and(|(lock, _)| deployment.as_named_by(lock).is_none());
        let mut owners = self.forms();
        owners.retain(|owner| !is_other_code && LockKind::of(owner) == Some(deployment.kind()));
        owners
    }

    /// Every form under every hash type of `deployment`, the usual address first.
    pub(crate) fn places(&self, deployment: &Deployment) -> Vec<(Owner, Deployment)> {
        let owners = self.owners(deployment);
        let under = |form: Deployment| owners.iter().map(move |it| (it.clone(), form.clone()));
        deployment.forms().flat_map(under).collect()
    }

    /// The lock scripts of those places.
    pub(crate) fn locks(&self, deployment: &Deployment) -> Vec<Script> {
        let places = self.places(deployment).into_iter();
        places.map(|(owner, form)| form.lock(&owner)).collect()
    }

    /// The usual address under a deployment that fits the holder.
    pub(crate) fn lock(&self, deployment: &Deployment) -> Script {
        match self.named_lock() {
            None => deployment.lock(&self.owners(deployment)[0]),
            Some((lock, _)) => lock.clone(),
        }
    }

    /// A multisig's file says under which hash type it receives.
    pub(crate) fn in_own_form(&self, deployment: Deployment) -> Deployment {
        let form = deployment.as_named_by(&self.lock(&deployment));
        form.unwrap_or(deployment)
    }

    /// The deployments that the holder can have cells under: the recorded ones, and then the
    /// released locks with no record, so that losing the records hides no funds.
    pub(crate) fn deployments<'r>(
        &self,
        registry: &'r Registry,
        choice: &LockChoice,
    ) -> Result<[Vec<&'r Deployment>; 2]> {
        self.check_network(registry.network())?;
        let mut found = [registry.distinct(), registry.unrecorded().collect()];
        for deployments in &mut found {
            deployments.retain(|it| choice.allows(it) && !self.owners(it).is_empty());
        }
        Ok(found)
    }

    /// Refuses a multisig or a vault of another chain.
    pub fn check_network(&self, network: &Network) -> Result<()> {
        if let Some((_, theirs)) = self.named_lock() {
            let name = if matches!(self, Self::Vault(_)) {
                "vault"
            } else {
                "multisig"
            };
            ensure!(
                theirs == network,
                Refused,
                "the {name} is for {theirs}, not {network}"
            );
        }
        Ok(())
    }

    /// The recorded deployment to receive under. Of several releases of one lock it is the current
    /// one. Nervos's is used only if it was asked for, and so on mainnet is code that is not
    /// released. [`Wallet::target`](crate::Wallet::target) also looks on the chain.
    pub fn target(&self, registry: &Registry, choice: &LockChoice) -> Result<Deployment> {
        let [mut recorded, _] = self.deployments(registry, choice)?;
        let was_asked_for = choice.lock.is_some() || choice.deployment.is_some();
        if !was_asked_for && recorded.iter().any(|it| !it.is_existing()) {
            recorded.retain(|it| !it.is_existing());
        }
        prefer_trusted(registry, &mut recorded, choice);
        let deployment = choose(registry, recorded, &self.in_words())?;
        check_is_trusted(registry, &deployment, choice)?;
        if self.named_lock().is_some() {
            return Ok(self.in_own_form(deployment));
        }
        if !was_asked_for && deployment.is_existing() {
            return Err(Cause::OnlyNervosLock(deployment).into());
        }
        Ok(deployment)
    }

    /// What `attempt` gives with no choice of lock. If that leaves a key with several, it is tried
    /// again with the single-key lock.
    pub(crate) fn with_usual_choice<T>(
        &self,
        attempt: impl Fn(&LockChoice) -> Result<T>,
    ) -> Result<T> {
        let mut choice = LockChoice::default();
        attempt(&choice).or_else(|refusal| {
            let is_open = matches!(refusal.cause(), Some(Cause::SeveralDeployments { .. }));
            if !is_open || !matches!(self, Self::Key(_)) {
                return Err(refusal);
            }
            choice.lock = Some(LockName::Single);
            attempt(&choice)
        })
    }

    pub(crate) fn in_words(&self) -> String {
        match self {
            Self::Key(key) => format!("a key of {}", key.set()),
            Self::Multisig(_) => "this multisig".into(),
            Self::Vault(_) => "this vault's owner".into(),
        }
    }
}
