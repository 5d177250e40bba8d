//! From the user's flags to a key or a multisig, and to the one deployment that is meant.

use std::path::Path;

use ckb_types::packed::OutPoint;

use super::args::{CodeCellArgs, HolderArgs, LockChoice, LockName};
use crate::Result;
use crate::error::{ensure, error};
use crate::keyfile::KeyFile;
use crate::sphincs::PublicKey;
use crate::text::out_point_to_text;
use crate::tx::{Account, Network, Owner};
use crate::wallet::multisig::Multisig;
use crate::wallet::registry::Registry;
use crate::wallet::{Deployment, LockKind, Wallet};

pub enum Holder {
    Key(PublicKey),
    Multisig(Multisig),
}

impl Holder {
    pub fn from_args(args: &HolderArgs) -> Result<Self> {
        match &args.public_key {
            Some(key) => Ok(Self::Key(key.clone())),
            None => Self::read(args.key_file.as_deref(), args.multisig.as_deref()),
        }
    }

    fn read(key_file: Option<&Path>, multisig: Option<&Path>) -> Result<Self> {
        match (key_file, multisig) {
            (Some(path), _) => Ok(Self::Key(KeyFile::read(path)?.public_key().clone())),
            (None, Some(path)) => Multisig::read(path).map(Self::Multisig),
            (None, None) => Err(error!(Input, "pass --key-file or --multisig")),
        }
    }

    /// How the holder can own cells under any code, the documented way first.
    fn forms(&self) -> Vec<Owner> {
        match self {
            Self::Key(key) => Owner::forms_of(key),
            Self::Multisig(it) => vec![Owner::AllInOne(it.config.clone())],
        }
    }

    /// The forms that fit `deployment`.
    pub fn owners(&self, deployment: &Deployment) -> Vec<Owner> {
        let is_other_code = matches!(self, Self::Multisig(it) if !deployment.runs(&it.lock));
        let mut owners = self.forms();
        owners.retain(|owner| !is_other_code && LockKind::of(owner) == Some(deployment.kind));
        owners
    }

    /// The account that spends `cell`, which itself says what lock and header form it uses.
    pub fn account_of(
        &self,
        wallet: &Wallet,
        cell: &OutPoint,
        code: &CodeCellArgs,
    ) -> Result<Account> {
        self.check_network(wallet.network())?;
        let (name, cell) = (out_point_to_text(cell), wallet.movable_cell(cell)?.0);
        let lock = cell.output.lock();
        let owner = self
            .forms()
            .into_iter()
            .find(|owner| owner.args() == lock.args().raw_data());
        let owner =
            owner.ok_or_else(|| error!(Refused, "cell {name} does not belong to this key"))?;
        if let Some(code_cell) = code.out_point() {
            return wallet.account_with_code(owner, &cell, &code_cell);
        }
        let deployment = wallet.registry.deployments.iter().find(|it| it.runs(&lock));
        let deployment = deployment.ok_or_else(|| {
            error!(
                Refused,
                "the code of the lock of cell {name} is not recorded: name its cell with \
                 --sp-tx-hash and --sp-tx-index, or use `deployment add`"
            )
        })?;
        wallet.account(owner, deployment)
    }

    pub fn check_network(&self, network: &Network) -> Result<()> {
        if let Self::Multisig(multisig) = self {
            let theirs = &multisig.network;
            ensure!(
                theirs == network,
                Refused,
                "the multisig is for {theirs}, not {network}"
            );
        }
        Ok(())
    }

    /// The deployment to spend from.
    pub fn source(&self, registry: &Registry, choice: &LockChoice) -> Result<Deployment> {
        self.check_network(&registry.network)?;
        let wanted = match self {
            Self::Key(key) => format!("a key of {}", key.set()),
            Self::Multisig(_) => "this multisig".into(),
        };
        choose(registry, choice, &wanted, |it| !self.owners(it).is_empty())
    }

    /// The deployment to receive under. Nervos's is used only if it was asked for.
    pub fn target(&self, registry: &Registry, choice: &LockChoice) -> Result<Deployment> {
        let deployment = self.source(registry, choice)?;
        let was_asked_for = choice.lock.is_some() || choice.deployment.is_some();
        ensure!(
            was_asked_for || !deployment.is_existing() || matches!(self, Self::Multisig(_)),
            Input,
            "the only deployment for this key is the all-in-one lock ({}): pass --lock \
             all-in-one to use it, or deploy another",
            deployment.origin()
        );
        Ok(deployment)
    }

    pub fn accounts(&self, wallet: &Wallet, choice: &LockChoice) -> Result<Vec<Account>> {
        let deployment = self.source(&wallet.registry, choice)?;
        let owners = self.owners(&deployment).into_iter();
        owners
            .map(|owner| wallet.account(owner, &deployment))
            .collect()
    }
}

impl LockChoice {
    pub fn allows(&self, deployment: &Deployment) -> bool {
        let name = match deployment.kind {
            LockKind::Single(_) => LockName::Single,
            LockKind::AllInOne => LockName::AllInOne,
        };
        let start = self.deployment.as_deref().unwrap_or("");
        self.lock.is_none_or(|lock| lock == name)
            && format!("{:x}", deployment.code_hash).starts_with(start)
    }
}

/// The only deployment that fits. With several, the user has to say which.
pub fn choose(
    registry: &Registry,
    choice: &LockChoice,
    wanted: &str,
    fits: impl Fn(&Deployment) -> bool,
) -> Result<Deployment> {
    let list = |deployments: &[&Deployment]| {
        let line = |it: &&Deployment| format!("\n  {} ({})", it.kind, it.origin());
        deployments.iter().map(line).collect::<String>()
    };
    let known = registry.distinct();
    let mut fitting = known.clone();
    fitting.retain(|deployment| fits(deployment) && choice.allows(deployment));
    let network = &registry.network;
    match fitting[..] {
        [only] => Ok(only.clone()),
        [] => Err(error!(
            Refused,
            "no deployment on {network} fits {wanted} and the flags given: use `deploy`, or \
             `deployment add`{}{}",
            if known.is_empty() {
                ""
            } else {
                ". These are known:"
            },
            list(&known)
        )),
        _ => Err(error!(
            Input,
            "several deployments fit {wanted}: choose with --lock, or --deployment <code>{}",
            list(&fitting)
        )),
    }
}
