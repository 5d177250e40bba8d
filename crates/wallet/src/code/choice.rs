//! Which deployment is meant, when several fit.

use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::provenance::Provenance;
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::releases::Standing;
use ckb_sphincs_core::text::bare;
use ckb_sphincs_core::{Error, Result, ensure};

use crate::cause::Cause;

/// One of the locks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockName {
    /// The single-key lock.
    Single,
    /// The all-in-one lock.
    AllInOne,
    /// The delegate lock.
    Delegate,
}

/// Narrows down the deployments. The default allows all.
#[derive(Clone, Debug, Default)]
pub struct LockChoice {
    /// Only this lock.
    pub lock: Option<LockName>,
    /// Only code whose hash starts with these lower-case hex digits.
    pub deployment: Option<String>,
}

impl LockChoice {
    /// Reads the start of a code hash. An unset variable must not pass for the choice of one.
    pub fn parse_deployment(text: &str) -> Result<String> {
        // Reports put the hash type in brackets after the hash.
        let text = bare(text.split_once('(').map_or(text, |(hash, _)| hash)).to_ascii_lowercase();
        let digits = text.strip_prefix("0x").unwrap_or(&text);
        let is_hex = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        ensure!(is_hex, Input, "give the first hex digits of the code hash");
        Ok(digits.into())
    }

    pub(crate) fn allows(&self, deployment: &Deployment) -> bool {
        let name = match deployment.kind() {
            LockKind::Single(_) => LockName::Single,
            LockKind::Delegate => LockName::Delegate,
            _ => LockName::AllInOne,
        };
        let start = self.deployment.as_deref().unwrap_or("");
        self.lock.is_none_or(|lock| lock == name)
            && format!("{:x}", deployment.code_hash()).starts_with(start)
    }
}

/// The only one of `fitting` that is left once each current release has pushed out the other
/// releases of its lock. If several are, the user has to say which.
pub(crate) fn choose(
    registry: &Registry,
    mut fitting: Vec<&Deployment>,
    wanted: &str,
) -> Result<Deployment> {
    let is_current = |it: &Deployment| registry.standing(it) == Some(Standing::Current);
    let current = fitting.iter().filter(|it| is_current(it));
    let current: Vec<LockKind> = current.map(|it| it.kind()).collect();
    fitting.retain(|it| {
        is_current(it) || registry.standing(it).is_none() || !current.contains(&it.kind())
    });
    match fitting[..] {
        [only] => Ok(only.clone()),
        [] => Err(none_fits(registry, wanted)),
        _ => Err(Cause::SeveralDeployments {
            wanted: wanted.into(),
            fitting: provenances(registry, &fitting),
        }
        .into()),
    }
}

pub(crate) fn none_fits(registry: &Registry, wanted: &str) -> Error {
    Error::from(Cause::NoDeployment {
        network: registry.network().clone(),
        wanted: wanted.into(),
        known: provenances(registry, &registry.distinct()),
    })
}

fn provenances(registry: &Registry, deployments: &[&Deployment]) -> Vec<Provenance> {
    deployments
        .iter()
        .map(|it| registry.provenance(it))
        .collect()
}
