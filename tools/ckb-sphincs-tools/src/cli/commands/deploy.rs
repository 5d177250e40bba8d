//! `deploy`, `deployment add` and `deployment list`.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::system::name_of;
use ckb_sphincs_core::text::{count, out_point_to_text};
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::orders::Deploy;
use ckb_sphincs_wallet::{CodeStatus, Wallet, records};
use ckb_types::packed::OutPoint;
use serde_json::{Value, json};

use crate::cli::args::{self, DeploymentAdd};
use crate::cli::context::Context;
use crate::cli::secp_wallet;
use crate::cli::sender::Sender;

pub fn deploy(context: &Context, args: &args::Deploy) -> Result<()> {
    let (ui, sender) = (&context.ui, Sender::new(context, &args.send)?);
    let code = args.code.read()?;
    let fate = match args.permanent {
        true => "for ever",
        false => "until the paying key spends the code cell",
    };
    let cost = Ckb(Deploy::cost(&code, args.permanent));
    let (kind, size) = (code.kind, count(code.binary.len() as u64));
    ui.note(&format!(
        "The {kind} has {size} bytes. Deploying it locks up {cost} {fate}."
    ));

    let wallet = sender.wallet(args.fee.fees())?;
    let keys = wallet.discover(&secp_wallet::read(ui, &args.secp)?, args.secp.gap)?;
    let order = Deploy {
        payer: wallet.secp_sources(&keys.lock_args())?,
        code,
        permanent: args.permanent,
        again: false,
    };
    let payment = sender.begin(&wallet, &order)?;
    let pending = payment.record().unwrap_or_default();
    let outcome = sender.send(payment.sign_with(&keys.signers())?)?;
    let Some(receipt) = outcome.receipts().last() else {
        return outcome.finish("", json!({}));
    };
    let cell = OutPoint::new(receipt.tx_hash.clone().into(), 0);
    // A rerun that found the commit has not rehearsed the code as what it is now said to be.
    let (text, report) =
        record(&wallet, &order.code.deployed_at(cell.clone())).map_err(|cause| {
            cause.about(format!(
            "the code is in cell {}, but not recorded (run this again, or to deploy another copy \
             first delete {pending})",
            out_point_to_text(&cell)
        ))
        })?;
    outcome.finish(&text, report)
}

pub fn add(context: &Context, args: &DeploymentAdd) -> Result<()> {
    let (out_point, stated_hash) = match (&args.migration, args.cell.out_point()) {
        (Some(path), _) => {
            let parse = |text: &str| records::parse_migration(text, args.name.as_deref());
            let (out_point, hash) = files::load(path, files::SMALL_FILE, parse)?;
            (out_point, Some(hash))
        }
        (None, out_point) => (out_point.expect("clap requires one of the two"), None),
    };
    let wallet = context.wallet()?;
    let deployment = wallet.deployment_at(out_point, stated_hash, args.kind.hint())?;
    let (text, report) = record(&wallet, &deployment)?;
    context.ui.report_written(&text, &report);
    Ok(())
}

pub fn list(context: &Context) -> Result<()> {
    let wallet = context.wallet()?;
    let described = wallet
        .registry()
        .deployments()
        .iter()
        .map(|it| describe(&wallet, it));
    let (mut text, rows): (String, Vec<Value>) = described.collect::<Result<_>>()?;
    if rows.is_empty() {
        text = format!("No deployment is recorded on {}.", wallet.network());
    }
    let report = json!({ "genesis_hash": wallet.network().0, "deployments": rows });
    context.ui.report(&text, &report)
}

fn record(wallet: &Wallet, deployment: &Deployment) -> Result<(String, Value)> {
    let (text, row) = describe(wallet, deployment)?;
    let path = wallet.record_deployment(deployment)?;
    let text = format!("{text}Recorded in {path}\n");
    Ok((text, json!({ "deployment": row, "record": path })))
}

fn describe(wallet: &Wallet, deployment: &Deployment) -> Result<(String, Value)> {
    let (kind, code_hash) = (deployment.kind(), deployment.code_hash());
    let cell = out_point_to_text(deployment.out_point());
    let (hash_type, status) = (
        name_of(deployment.hash_type()),
        wallet.code_status(deployment)?,
    );
    let state = match status {
        CodeStatus::Permanent => "live, and can never be spent",
        CodeStatus::Live => "live",
        CodeStatus::Spent => "SPENT, or not on this chain",
        CodeStatus::Mismatch => "holds OTHER CODE than expected",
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
        "data_hash": deployment.data_hash(),
        "out_point": cell,
        "upgradable": deployment.is_upgradable(),
        "release": wallet.registry().standing(deployment),
        "status": status,
    });
    Ok((text, row))
}
