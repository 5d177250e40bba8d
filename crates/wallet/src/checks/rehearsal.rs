//! Proving in the embedded VM, with the deployed code, that a new cell could be spent by its
//! owner and by nobody else.

use std::collections::HashSet;

use ckb_sphincs_core::asset::Facts;
use ckb_sphincs_core::cell::{Cell, plain_output};
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::signer::{Identity, Signer};
use ckb_sphincs_core::spend::with_lock_field;
use ckb_sphincs_core::sphincs::{ParamSet, PublicKey, ThrowawayKey};
use ckb_sphincs_core::{Error, Result, ensure, error};
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellInput, OutPoint, Script};

use super::delegation::probe_delegate;
use super::{Destination, scripts};
use crate::code::Codes;

const CAPACITY: u64 = 1000 * 100_000_000;
/// More than a transaction with a few inputs and outputs needs beside its lock field.
const FRAME_LEN: usize = 1000;
/// Quick to sign with.
const PROBE_SET: &str = "slh-dsa-sha2-128f";

/// The lock of `key` under `deployment`, once the deployed code has accepted its signature
/// and refused wrong ones.
pub(crate) fn rehearse(
    codes: Codes,
    key: &dyn Signer,
    deployment: &Deployment,
) -> Result<Destination> {
    rehearse_in(codes, key, deployment, None)
}

/// The same with the code in `new_cell`, if there is one that is not on the chain yet.
fn rehearse_in(
    codes: Codes,
    key: &dyn Signer,
    deployment: &Deployment,
    new_cell: Option<Cell>,
) -> Result<Destination> {
    let Identity::Sphincs(public_key) = key.identity() else {
        return Err(error!(Input, "only a SPHINCS+ key can be rehearsed"));
    };
    let owner = sole_owner(public_key, deployment)?;
    codes.view.progress("Rehearsing a spend with this key");
    let code = match new_cell {
        Some(cell) => cell,
        None => codes.code_for(deployment, &[deployment.lock(&owner)])?,
    };
    stage(codes, deployment, code).rehearse(&owner, &[key], &[vec![0]])?;
    Ok(Destination {
        lock: deployment.lock(&owner),
        is_own: true,
        owner: None,
    })
}

/// Rehearses each output that goes to one of the signers' own addresses, with that very key: a
/// throwaway key cannot show that this one can spend there.
pub(crate) fn rehearse_own_outputs(
    codes: Codes,
    signers: &[&dyn Signer],
    drafts: &[Draft],
) -> Result<()> {
    // The transaction itself shows that the locks of its inputs can be spent.
    let inputs = drafts.iter().flat_map(Draft::inputs);
    let mut seen: HashSet<Script> = inputs.map(|cell| cell.output.lock()).collect();
    let outputs = drafts.iter().flat_map(|draft| draft.unsigned().outputs());
    let locks = outputs
        .map(|output| output.lock())
        .filter(|lock| seen.insert(lock.clone()));
    let payees: Vec<(Deployment, Script)> = locks
        .filter_map(|lock| Some((codes.registry.code_of(&lock)?, lock)))
        .collect();
    for &signer in signers {
        let Identity::Sphincs(key) = signer.identity() else {
            continue;
        };
        let forms = Owner::forms_of(&key);
        for (code, lock) in &payees {
            let owns = |owner: &Owner| LockKind::of(owner) == Some(code.kind()) && owner.owns(lock);
            if forms.iter().any(owns) {
                let mut made = drafts.iter().flat_map(|it| Cell::outputs_of(it.unsigned()));
                rehearse_in(codes, signer, code, made.find(|it| code.is_held_by(it)))?;
            }
        }
    }
    Ok(())
}

/// The lock of a k-of-n configuration. As its keys are elsewhere, throwaway keys of the same
/// sets stand in for them, and every set that can sign does.
pub(crate) fn rehearse_shared(
    codes: Codes,
    config: &Config,
    deployment: &Deployment,
) -> Result<Destination> {
    let owner = Owner::AllInOne(config.clone());
    check_fit(&owner, deployment)?;
    let len = config.max_lock_field_len();
    let limit = codes.view.info.max_tx_size;
    ensure!(
        len + FRAME_LEN <= limit,
        Refused,
        "these keys and signatures take up to {len} bytes, which do not fit in a transaction \
         of at most {limit}: lower the threshold, or use sets with smaller signatures"
    );
    let sets: Vec<ParamSet> = config.keys().iter().map(|key| key.set()).collect();
    ensure!(
        deployment.can_mix_sets() || sets.iter().all(|set| *set == sets[0]),
        Refused,
        "this deployment cannot verify keys of different sets: use one set, or deploy this \
         tool's all-in-one lock"
    );
    codes
        .view
        .progress("Rehearsing a spend with the deployed code");
    let stage = stage(
        codes,
        deployment,
        codes.code_for(deployment, &[deployment.lock(&owner)])?,
    );

    let mut keys = Vec::<StandIn>::new();
    let mut public_keys = Vec::new();
    for set in &sets {
        let known = keys.iter().position(|key| key.0.set() == *set);
        if known.is_none() {
            keys.push(StandIn(ThrowawayKey::generate(*set)?));
        }
        public_keys.push(keys[known.unwrap_or(keys.len() - 1)].0.public_key().clone());
    }
    let stand_in = Config::allowing_duplicates(config.required(), config.threshold(), public_keys)?;
    let keys: Vec<&dyn Signer> = keys.iter().map(|key| key as _).collect();
    stage.rehearse(&Owner::AllInOne(stand_in), &keys, &quorums(config, &sets))?;
    Ok(Destination {
        lock: deployment.lock(&owner),
        is_own: false,
        owner: None,
    })
}

/// Tests with a throwaway key that `code` is the lock that it is said to be.
pub(crate) fn probe(codes: Codes, deployment: &Deployment, code: Cell) -> Result<()> {
    if deployment.kind() == LockKind::Delegate {
        return probe_delegate(codes, deployment, code);
    }
    let set = deployment.kind().set().unwrap_or(PROBE_SET.parse()?);
    let key = StandIn(ThrowawayKey::generate(set)?);
    let owner = sole_owner(key.0.public_key().clone(), deployment)?;
    stage(codes, deployment, code).rehearse(&owner, &[&key], &[vec![0]])
}

/// The cycles that `code` takes for one signature of `set`, made with a throwaway key.
pub(crate) fn cycles_of(
    codes: Codes,
    deployment: &Deployment,
    code: Cell,
    set: ParamSet,
) -> Result<u64> {
    let key = StandIn(ThrowawayKey::generate(set)?);
    let owner = sole_owner(key.0.public_key().clone(), deployment)?;
    let stage = stage(codes, deployment, code);
    let spend = stage.spend(&owner, owner.args(), &[&key], None)?;
    stage.run(&owner, &spend, &[0])?
}

fn stage<'a>(codes: Codes, deployment: &'a Deployment, code: Cell) -> Stage<'a> {
    Stage {
        deployment,
        code,
        max_cycles: codes.view.info.max_cycles,
    }
}

pub(crate) fn check_fit(owner: &Owner, deployment: &Deployment) -> Result<()> {
    ensure!(
        LockKind::of(owner) == Some(deployment.kind()),
        Refused,
        "the key needs the {owner}, and the deployment is the {}",
        deployment.kind()
    );
    Ok(())
}

/// Signs rehearsals only. It is quick to make even for a limited-use set.
struct StandIn(ThrowawayKey);

impl Signer for StandIn {
    fn identity(&self) -> Identity {
        Identity::Sphincs(self.0.public_key().clone())
    }

    fn sign_message(&self, message: &[u8; 32]) -> Result<Vec<u8>> {
        Ok(self.0.sign(message)?)
    }
}

/// The owner that one key is under `deployment`.
pub(crate) fn sole_owner(key: PublicKey, deployment: &Deployment) -> Result<Owner> {
    let owner = match deployment.kind().set() {
        Some(_) => Owner::Single(key),
        None => Owner::AllInOne(Config::new(1, 1, vec![key])?),
    };
    check_fit(&owner, deployment)?;
    Ok(owner)
}

/// The signers with the longest witness, and variants that bring in each set that those leave out.
fn quorums(config: &Config, sets: &[ParamSet]) -> Vec<Vec<usize>> {
    let mut quorums = vec![config.longest_signers()];
    if config.required() < config.threshold() {
        for (index, set) in sets.iter().enumerate() {
            if !quorums.iter().flatten().any(|signer| sets[*signer] == *set) {
                let mut variant = quorums[0].clone();
                variant[config.threshold() - 1] = index;
                quorums.push(variant);
            }
        }
    }
    quorums
}

struct Stage<'a> {
    deployment: &'a Deployment,
    code: Cell,
    max_cycles: u64,
}

/// A signed spend of a cell that does not exist, so that its signatures are worth nothing.
#[derive(Clone)]
struct Spend {
    cell: Cell,
    tx: TransactionView,
    message: [u8; 32],
    /// By the index of the owner's key.
    signatures: Vec<Option<Vec<u8>>>,
}

impl Stage<'_> {
    fn rehearse(&self, owner: &Owner, keys: &[&dyn Signer], quorums: &[Vec<usize>]) -> Result<()> {
        let failed = |cause: Error| {
            let kind = self.deployment.kind();
            error!(
                Refused,
                "the rehearsal failed: the code is not a working {kind}: {cause}"
            )
        };
        let honest = self.spend(owner, owner.args(), keys, None)?;
        for quorum in quorums {
            let accepted = self.run(owner, &honest, quorum)?;
            accepted.map_err(|cause| failed(cause.about("it refuses the owner's signature")))?;
        }

        let quorum = &quorums[0];
        let mut forgeries = Vec::new();
        for signer in [quorum.first(), quorum[1..].last()].into_iter().flatten() {
            let mut forged = honest.clone();
            if let Some(signature) = &mut forged.signatures[*signer] {
                let middle = signature.len() / 2;
                signature[middle] ^= 1;
            }
            forgeries.push(("a wrong signature", forged));
        }
        let mut redirected = honest.clone();
        redirected.tx = self.transaction(owner, &honest.cell, CAPACITY / 2);
        forgeries.push(("the signature of another transaction", redirected));
        let mut other_args = owner.args().to_vec();
        other_args[31] ^= 1;
        forgeries.push((
            "a stranger's key",
            self.spend(owner, other_args.into(), keys, Some(&honest))?,
        ));

        let mut accepted = Vec::new();
        for (what, forged) in forgeries {
            accepted.extend(self.run(owner, &forged, quorum)?.ok().map(|_| what));
        }
        accepted.dedup();
        if accepted.is_empty() {
            Ok(())
        } else {
            Err(failed(error!(
                Refused,
                "it accepts {}",
                accepted.join(", ")
            )))
        }
    }

    /// The single-key lock signs no input's args, so a slow key need not sign `earlier` again.
    fn spend(
        &self,
        owner: &Owner,
        args: Bytes,
        keys: &[&dyn Signer],
        earlier: Option<&Spend>,
    ) -> Result<Spend> {
        let cell = Cell {
            // No transaction hashes to this.
            out_point: OutPoint::new([0xff; 32].into(), 0),
            output: plain_output(&self.deployment.lock_with_args(&args), CAPACITY),
            data: Bytes::new(),
        };
        let tx = self.transaction(owner, &cell, CAPACITY);
        let unsigned = with_lock_field(&tx, &[0], vec![0; owner.max_lock_field_len()])?;
        let message = owner.message(&unsigned, &[0], std::slice::from_ref(&cell))?;
        if let Some(same) = earlier.filter(|it| it.message == message) {
            return Ok(Spend {
                cell,
                ..same.clone()
            });
        }
        let mut signatures = vec![None; owner.keys().len()];
        for key in keys {
            let signature = key.sign_message(&message)?;
            for slot in owner.slots_of(&key.identity()) {
                signatures[slot] = Some(signature.clone());
            }
        }
        Ok(Spend {
            cell,
            tx,
            message,
            signatures,
        })
    }

    fn transaction(&self, owner: &Owner, cell: &Cell, paid: u64) -> TransactionView {
        TransactionView::new_advanced_builder()
            .cell_dep(self.code.as_dep())
            .input(CellInput::new(cell.out_point.clone(), 0))
            .output(plain_output(&self.deployment.lock(owner), paid))
            .output_data(Bytes::new())
            .build()
    }

    /// The inner result is the VM's verdict.
    fn run(&self, owner: &Owner, spend: &Spend, quorum: &[usize]) -> Result<Result<u64>> {
        let signatures = spend.signatures.iter().enumerate();
        let signatures = signatures.map(|(at, it)| it.as_deref().filter(|_| quorum.contains(&at)));
        let tx = with_lock_field(&spend.tx, &[0], owner.lock_field(signatures.collect())?)?;
        let inputs = [spend.cell.clone()];
        let deps = [self.code.clone()];
        Ok(scripts::run(
            &tx,
            &inputs,
            &deps,
            &Facts::default(),
            self.max_cycles,
        ))
    }
}
