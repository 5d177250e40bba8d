//! Which deployment is meant, when several fit.

use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::releases::Standing;
use ckb_sphincs_core::{Error, Result, error};

/// One of the two locks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockName {
    /// The single-key lock.
    Single,
    /// The all-in-one lock.
    AllInOne,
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
    pub(crate) fn allows(&self, deployment: &Deployment) -> bool {
        let name = match deployment.kind().set() {
            Some(_) => LockName::Single,
            None => LockName::AllInOne,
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
        _ => Err(error!(
            Input,
            "several deployments fit {wanted}: choose with --lock, or --deployment <code>{}",
            list(registry, &fitting)
        )),
    }
}

pub(crate) fn none_fits(registry: &Registry, wanted: &str) -> Error {
    let (network, known) = (registry.network(), registry.distinct());
    let heading = if known.is_empty() {
        ""
    } else {
        ". These are known:"
    };
    error!(
        Refused,
        "no deployment on {network} fits {wanted} and the flags given: use `deploy`, or \
         `deployment add`{heading}{}",
        list(registry, &known)
    )
}

fn list(registry: &Registry, deployments: &[&Deployment]) -> String {
    let line = |it: &&Deployment| format!("\n  {}", registry.provenance(it).name());
    deployments.iter().map(line).collect()
}
