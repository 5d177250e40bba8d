//! `deploy`, `deployment add` and `deployment list`.

use ckb_types::bytes::Bytes;
use ckb_types::packed::OutPoint;
use serde_json::{Value, json};

use super::args::{CodeArgs, Deploy, DeploymentAdd, KindArgs, LockName};
use super::context::Context;
use super::secrets;
use super::sender::Sender;
use super::ui::count;
use crate::chain::TxStatus;
use crate::error::{ensure, error};
use crate::sphincs::ParamSet;
use crate::text::out_point_to_text;
use crate::tx::{Cell, Ckb, min_capacity, plain_output, secp_lock};
use crate::wallet::deployment::{data_hash, permanent_lock};
use crate::wallet::registry::name_of;
use crate::wallet::{Deployment, LockCode, LockKind, Wallet, records};
use crate::{Result, files};

/// No transaction holds more.
const MAX_BINARY_LEN: u64 = 512_000;

impl KindArgs {
    fn kind(&self) -> Result<Option<LockKind>> {
        match (self.lock, self.set) {
            (Some(LockName::AllInOne), None) => Ok(Some(LockKind::AllInOne)),
            (Some(LockName::AllInOne), Some(_)) => Err(error!(
                Input,
                "the all-in-one lock serves 12 sets, so it takes no --set"
            )),
            (_, set) => Ok(set.map(LockKind::Single)),
        }
    }

    /// What the flags say, else what this binary is known to be, else the default lock.
    /// A rehearsal tests the answer before it is relied on.
    fn kind_or(&self, known: Option<LockKind>) -> Result<LockKind> {
        let known = known.filter(|kind| self.lock.is_none() || kind.set().is_some());
        Ok(self
            .kind()?
            .or(known)
            .unwrap_or(LockKind::Single(ParamSet::DEFAULT)))
    }
}

pub fn lock_code(args: &CodeArgs) -> Result<LockCode> {
    let Some(path) = &args.bin else {
        let kind = args.kind.kind_or(None)?;
        return LockCode::embedded()
            .find(|code| code.kind == kind)
            .ok_or_else(|| {
                error!(
                    Input,
                    "the {kind} is not embedded: build it with `make lock SET=...` and pass --bin"
                )
            });
    };
    let binary = Bytes::copy_from_slice(&files::read(path, MAX_BINARY_LEN)?);
    let known = LockCode::embedded().find(|code| code.binary == binary);
    let kind = args.kind.kind_or(known.map(|code| code.kind))?;
    Ok(LockCode { kind, binary })
}

pub fn deploy(context: &Context, args: &Deploy) -> Result<()> {
    let (ui, mut sender) = (&context.ui, Sender::new(context, &args.send)?);
    let code = lock_code(&args.code)?;
    let hash = data_hash(&code.binary);
    let (lock, fate) = match args.permanent {
        true => (permanent_lock(), "for ever"),
        false => (
            secp_lock([0; 20]),
            "until the paying key spends the code cell",
        ),
    };
    let cost = Ckb(min_capacity(&plain_output(&lock, 0), &code.binary));
    let (kind, size) = (code.kind, count(code.binary.len() as u64));
    ui.note(&format!(
        "The {kind} has {size} bytes. Deploying it locks up {cost} {fate}."
    ));

    let node = context.node()?;
    let mut wallet = context.wallet(&node)?;
    wallet.fees = args.fee.fees();
    let key = secrets::secp_key(ui, &args.secp)?;
    sender.settle(
        &mut wallet,
        &key.lock_arg(),
        &format!("deploy {hash} {}", args.permanent),
    )?;
    if sender.committed.is_none() {
        for known in wallet
            .registry
            .deployments
            .iter()
            .filter(|it| it.code_hash == hash)
        {
            let cell = wallet.chain.live_cell(&known.out_point)?;
            ensure!(
                !cell.is_some_and(|cell| is_permanent(&cell) || !args.permanent),
                Refused,
                "this code is already deployed in cell {}: nothing was sent",
                out_point_to_text(&known.out_point)
            );
        }
        ui.progress("Rehearsing the code and collecting cells");
        let mut draft =
            wallet.deploy(&wallet.secp_account(key.lock_arg())?, &code, args.permanent)?;
        draft.sign_secp(&key)?;
        sender.send(&wallet, &[draft])?;
    }
    let Some(tx_hash) = sender.committed.clone() else {
        return sender.finish("", json!({}));
    };
    let deployment = code.deployed_at(OutPoint::new(tx_hash.into(), 0));
    let status = if args.permanent {
        Status::Permanent
    } else {
        Status::Live
    };
    // A rerun that found the commit has not rehearsed the code as what it is now said to be.
    let recorded = wallet
        .add_deployment(deployment.clone())
        .and_then(|()| record(context, &wallet, &deployment, status));
    let (text, report) = recorded.map_err(|cause| {
        let cell = out_point_to_text(&deployment.out_point);
        let pending = sender.pending_file().map(files::name).unwrap_or_default();
        cause.about(format!(
            "the code is in cell {cell}, but not recorded (run this again, or to deploy another \
             copy first delete {pending})"
        ))
    })?;
    sender.finish(&text, report)
}

pub fn add(context: &Context, args: &DeploymentAdd) -> Result<()> {
    let (out_point, stated_hash) = match (&args.migration, args.cell.out_point()) {
        (Some(path), _) => {
            let (out_point, hash) = records::read_migration(path, args.name.as_deref())?;
            (out_point, Some(hash))
        }
        (None, out_point) => (out_point.expect("clap requires one of the two"), None),
    };
    let node = context.node()?;
    let mut wallet = context.wallet(&node)?;
    // ckb-cli returns as soon as it has sent.
    if wallet.chain.status(&out_point.tx_hash())? == TxStatus::Pending {
        context.ui.progress("Waiting for the code cell's block");
        wallet.follow(&out_point.tx_hash(), None)?;
    }
    let cell = wallet.chain.live_cell(&out_point)?;
    let found_hash = cell.as_ref().map(|cell| data_hash(&cell.data));
    let hash = stated_hash.or(found_hash).unwrap_or_default();
    let mut known = wallet
        .registry
        .deployments
        .iter()
        .chain(&wallet.registry.embedded);
    let known = known.find(|it| it.data_hash == hash).map(|it| it.kind);
    let deployment = Deployment::new(args.kind.kind_or(known)?, hash, out_point);

    context.ui.progress("Rehearsing the code");
    wallet.add_deployment(deployment.clone())?;
    let (text, report) = record(context, &wallet, &deployment, Status::of(&deployment, cell))?;
    context.ui.report(&text, &report)
}

pub fn list(context: &Context) -> Result<()> {
    let node = context.node()?;
    let wallet = context.wallet(&node)?;
    let (mut text, mut rows) = (String::new(), Vec::new());
    for deployment in &wallet.registry.deployments {
        let cell = wallet.chain.live_cell(&deployment.out_point)?;
        let (lines, row) = describe(deployment, Status::of(deployment, cell));
        text += &lines;
        rows.push(row);
    }
    if rows.is_empty() {
        text = format!("No deployment is recorded on {}.", wallet.network());
    }
    let report = json!({ "genesis_hash": wallet.network().0, "deployments": rows });
    context.ui.report(&text, &report)
}

#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Permanent,
    Live,
    Spent,
    Mismatch,
}

impl Status {
    fn of(deployment: &Deployment, cell: Option<Cell>) -> Self {
        match cell {
            None => Self::Spent,
            Some(cell) if !deployment.is_held_by(&cell) => Self::Mismatch,
            Some(cell) if is_permanent(&cell) => Self::Permanent,
            Some(_) => Self::Live,
        }
    }
}

fn is_permanent(cell: &Cell) -> bool {
    cell.output.lock().code_hash() == permanent_lock().code_hash()
}

fn record(
    context: &Context,
    wallet: &Wallet,
    deployment: &Deployment,
    status: Status,
) -> Result<(String, Value)> {
    let path = files::name(&records::save(
        &context.home()?,
        wallet.network(),
        deployment,
    )?);
    let (text, row) = describe(deployment, status);
    Ok((
        format!("{text}Recorded in {path}\n"),
        json!({ "deployment": row, "record": path }),
    ))
}

fn describe(deployment: &Deployment, status: Status) -> (String, Value) {
    let Deployment {
        kind,
        code_hash,
        data_hash,
        ..
    } = deployment;
    let (cell, hash_type) = (
        out_point_to_text(&deployment.out_point),
        name_of(deployment.hash_type),
    );
    let state = match status {
        Status::Permanent => "live, and can never be spent",
        Status::Live => "live",
        Status::Spent => "SPENT, or not on this chain",
        Status::Mismatch => "holds OTHER CODE than expected",
    };
    let text = format!(
        "{kind} ({})\n  code hash  {code_hash:#x} ({hash_type})\n  code cell  {cell}: {state}\n",
        deployment.origin()
    );
    let row = json!({
        "lock": kind.name(),
        "set": kind.set().map(|set| set.to_string()),
        "code_hash": code_hash,
        "hash_type": hash_type,
        "data_hash": data_hash,
        "out_point": cell,
        "upgradable": deployment.is_upgradable(),
        "status": status,
    });
    (text, row)
}
