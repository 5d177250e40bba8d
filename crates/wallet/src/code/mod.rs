//! Lock binaries, and the cells that hold them.

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::releases::Releases;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_core::system::{data_hash, permanent_lock};
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::H256;
use ckb_types::bytes::Bytes;
use ckb_types::packed::OutPoint;

use crate::chain::{CellState, TxStatus};
use crate::payment::Flight;
use crate::{LockName, Wallet, records};

/// A lock binary and what it is said to be. The wallet tests the claim before relying on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LockCode {
    /// Which lock it is.
    pub kind: LockKind,
    /// The RISC-V program.
    pub binary: Bytes,
}

impl LockCode {
    /// The released binaries inside this crate: the default set's lock, and the all-in-one lock.
    pub fn embedded() -> impl Iterator<Item = Self> {
        let binaries: [(_, &'static [u8]); _] = [
            (
                LockKind::Single(ParamSet::DEFAULT),
                include_bytes!("../locks/sphincsplus_lock"),
            ),
            (
                LockKind::AllInOne,
                include_bytes!("../locks/all_in_one_lock"),
            ),
        ];
        binaries.into_iter().map(|(kind, binary)| Self {
            kind,
            binary: Bytes::from_static(binary),
        })
    }

    /// This code, as it is once it lies at `out_point`.
    pub fn deployed_at(&self, out_point: OutPoint) -> Deployment {
        Deployment::new(self.kind, data_hash(&self.binary), out_point)
    }
}

/// What the user says a binary is.
#[derive(Clone, Copy, Debug, Default)]
pub struct KindHint {
    /// Which of the two locks.
    pub lock: Option<LockName>,
    /// The set of a single-key lock.
    pub set: Option<ParamSet>,
}

impl KindHint {
    /// The binary as what it is said or known to be, or without one, the embedded lock that fits.
    pub fn code(self, binary: Option<Bytes>) -> Result<LockCode> {
        if let Some(binary) = binary {
            let known = Releases::default()
                .find(&data_hash(&binary))
                .map(|it| it.kind);
            let kind = self.kind_or(known)?;
            return Ok(LockCode { kind, binary });
        }
        let kind = self.kind_or(None)?;
        let embedded = LockCode::embedded().find(|code| code.kind == kind);
        embedded.ok_or_else(|| {
            error!(
                Input,
                "the {kind} is not embedded: build it with `make lock SET=...` and pass --bin"
            )
        })
    }

    /// What is said, else what is known, else the default lock.
    fn kind_or(self, known: Option<LockKind>) -> Result<LockKind> {
        let default = LockKind::Single(ParamSet::DEFAULT);
        match (self.lock, self.set) {
            (Some(LockName::AllInOne), None) => Ok(LockKind::AllInOne),
            (Some(LockName::AllInOne), Some(_)) => Err(error!(
                Input,
                "the all-in-one lock serves 12 sets, so it takes no --set"
            )),
            (_, Some(set)) => Ok(LockKind::Single(set)),
            (Some(LockName::Single), None) => {
                Ok(known.filter(|it| it.set().is_some()).unwrap_or(default))
            }
            (None, None) => Ok(known.unwrap_or(default)),
        }
    }
}

/// What has become of a deployment's code cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CodeStatus {
    /// It is live, and nobody can spend it.
    Permanent,
    /// It is live, and its owner can spend it.
    Live,
    /// It is spent, or is not on this chain.
    Spent,
    /// It holds other code.
    Mismatch,
}

impl Wallet<'_> {
    /// Looks at a deployment's own code cell.
    pub fn code_status(&self, deployment: &Deployment) -> Result<CodeStatus> {
        let is_permanent =
            |cell: &Cell| cell.output.lock().code_hash() == permanent_lock().code_hash();
        Ok(match self.chain.live_cell(deployment.out_point())? {
            None => CodeStatus::Spent,
            Some(cell) if !deployment.is_held_by(&cell) => CodeStatus::Mismatch,
            Some(cell) if is_permanent(&cell) => CodeStatus::Permanent,
            Some(_) => CodeStatus::Live,
        })
    }

    /// The deployment that a cell is said or known to be, once its transaction is committed.
    /// Nothing is tested before it is [recorded](Self::record_deployment).
    pub fn deployment_at(
        &self,
        out_point: OutPoint,
        stated_hash: Option<H256>,
        hint: KindHint,
    ) -> Result<Deployment> {
        // ckb-cli returns as soon as it has sent.
        if self.chain.status(&out_point.tx_hash())? == TxStatus::Pending {
            self.progress("Waiting for the code cell's block");
            Flight::watch(self, out_point.tx_hash()).land()?;
        }
        let cell = self.chain.live_cell(&out_point)?;
        let found_hash = cell.map(|cell| data_hash(&cell.data));
        let hash = stated_hash.or(found_hash).unwrap_or_default();
        let mut known = (self.registry.deployments().iter()).chain(self.registry.unrecorded());
        let known = known.find(|it| *it.data_hash() == hash).map(|it| it.kind());
        Ok(Deployment::new(hint.kind_or(known)?, hash, out_point))
    }

    /// Writes a deployment to the store, once its code is live and has passed a rehearsal with a
    /// throwaway key. Returns where the record is.
    pub fn record_deployment(&self, deployment: &Deployment) -> Result<String> {
        let name = out_point_to_text(deployment.out_point());
        let cell = self
            .chain
            .live_cell(deployment.out_point())?
            .ok_or_else(|| {
                error!(
                    Refused,
                    "cell {name} is spent, not committed yet, or on another chain"
                )
            })?;
        ensure!(
            deployment.is_held_by(&cell),
            Refused,
            "cell {name} does not have the expected data hash"
        );
        self.progress("Rehearsing the code");
        self.probe(deployment, cell)?;
        if Deployment::existing(self.network()).as_ref() == Some(deployment) {
            return Ok("the tool itself".into());
        }
        records::save(&*self.store, self.network(), deployment)
    }

    /// Records a deployment, and uses it from now on.
    pub fn add_deployment(&mut self, deployment: Deployment) -> Result<()> {
        self.record_deployment(&deployment)?;
        self.registry.insert(deployment);
        Ok(())
    }

    /// A live cell with the deployment's code: its own, or any other recorded one.
    pub(crate) fn code(&self, deployment: &Deployment) -> Result<Cell> {
        let copies = self.registry.deployments().iter().filter(|it| {
            it.data_hash() == deployment.data_hash() && it.out_point() != deployment.out_point()
        });
        let mut problem = "has been spent, or is not on this chain";
        for copy in std::iter::once(deployment).chain(copies) {
            let Some(cell) = self.chain.live_cell(copy.out_point())? else {
                continue;
            };
            if !deployment.is_held_by(&cell) {
                problem = "does not have the expected data hash";
            } else if self.state(copy.out_point())? == CellState::Live {
                return Ok(cell);
            }
        }
        let remedy = match deployment.is_upgradable() {
            true => "the lock may have been upgraded, and this release does not know the new code",
            false => {
                "`deployment add` another cell with the same data hash, or `deploy` the same \
                 binary again, and every address stays as it is"
            }
        };
        let (cell, kind) = (out_point_to_text(deployment.out_point()), deployment.kind());
        Err(error!(
            Refused,
            "code cell {cell} of the {kind} {problem}: {remedy}"
        ))
    }
}
