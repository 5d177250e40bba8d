//! The outputs that could never be spent.

use ckb_types::core::TransactionView;
use ckb_types::packed::Script;

use super::{Checker, Intent, Refusal};
use crate::cell::Cell;
use crate::deployment::{Deployment, LockKind};
use crate::owner::Owner;
use crate::registry::{Recognised, Registry};
use crate::{Result, ensure};

impl Checker {
    /// Whether an output of `tx` could be spent on some of this checker's chains, and not on all.
    pub fn depends_on_chain(&self, tx: &TransactionView) -> bool {
        tx.outputs().into_iter().any(|output| {
            let faults = self.faults(output.lock()).flatten().count();
            faults != 0 && faults != self.registries.len()
        })
    }

    pub(super) fn unspendable(&self, outputs: &[Cell], intent: &Intent) -> Vec<Refusal> {
        let refusal = |(output, cell): (usize, &Cell)| {
            let faults: Vec<String> = self.faults(cell.output.lock()).collect::<Option<_>>()?;
            let why = faults.into_iter().next()?;
            Some(Refusal::UnspendableOutput { output, why })
        };
        let outputs = outputs.iter().enumerate();
        let outputs = outputs.filter(|(at, _)| !intent.unspendable.contains(at));
        outputs.filter_map(refusal).collect()
    }

    /// For each chain, what is wrong with `lock` there.
    fn faults(&self, lock: Script) -> impl Iterator<Item = Option<String>> {
        let verdicts = self.registries.iter();
        verdicts.map(move |it| self.check_lock(it, &lock).err().map(|it| it.to_string()))
    }

    fn check_lock(&self, registry: &Registry, lock: &Script) -> Result<()> {
        match (registry.recognise(lock)?, self.form_of(lock)) {
            (Recognised::Deployed(code) | Recognised::Unrecorded(code), Some(owner)) => {
                check_fit(&code, owner)
            }
            _ => Ok(()),
        }
    }
}

/// Refuses code that cannot verify the signatures of `owner`.
pub(crate) fn check_fit(code: &Deployment, owner: &Owner) -> Result<()> {
    let Some(needed) = LockKind::of(owner) else {
        return Ok(());
    };
    ensure!(
        code.kind() == needed,
        Refused,
        "its code is the {}, and the key needs the {needed}",
        code.kind()
    );
    let keys = owner.keys();
    ensure!(
        code.can_mix_sets() || keys.iter().all(|key| key.set() == keys[0].set()),
        Refused,
        "Nervos's lock cannot mix sets under hash type \"data1\""
    );
    Ok(())
}
