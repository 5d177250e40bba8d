//! The `deployment` commands.

use std::path::PathBuf;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::report::DeploymentReport;
use ckb_sphincs_wallet::{CodeStatus, LockChoice, Wallet, deployments};
use clap::{ArgGroup, Args, Subcommand};
use serde_json::{Value, json};

use super::reclaim::{self, ReclaimArgs};
use crate::context::Context;
use crate::input::cells::CellArgs;
use crate::input::code::KindArgs;
use crate::output::advice;

#[derive(Subcommand)]
pub enum DeploymentCommand {
    /// Test a code cell and record it
    Add(DeploymentAdd),
    /// List this chain's deployments, and whether their code is live
    List,
    /// Check that code is live, is a released build and passes a rehearsal; records nothing
    Verify(DeploymentVerify),
    /// Forget a code cell; the chain is not touched
    Remove(DeploymentRemove),
    /// Destroy a code cell of yours, and take its CKB back
    ///
    /// It refuses if that would freeze funds, as it does when no other cell has the code.
    Reclaim(Box<ReclaimArgs>),
}

#[derive(Args)]
#[command(group(ArgGroup::new("source").required(true).args(["tx_hash", "migration"])))]
pub struct DeploymentAdd {
    #[command(flatten)]
    pub code: CodeCell,
}

#[derive(Args)]
#[command(group(ArgGroup::new("source").args(["tx_hash", "migration", "deployment"])))]
pub struct DeploymentVerify {
    #[command(flatten)]
    pub code: CodeCell,
    /// The start of a code hash [default: all that are recorded, or else all that are permanent]
    #[arg(long, value_name = "HEX", value_parser = LockChoice::parse_deployment)]
    pub deployment: Option<String>,
    /// Fail too if someone can spend the code cell
    #[arg(long)]
    pub permanent: bool,
}

#[derive(Args)]
#[command(group(ArgGroup::new("record").required(true).args(["tx_hash", "deployment"])))]
pub struct DeploymentRemove {
    #[command(flatten)]
    pub cell: CellArgs,
    /// Every record of the code whose hash starts like this
    #[arg(long, value_name = "HEX", value_parser = LockChoice::parse_deployment)]
    pub deployment: Option<String>,
    /// Remove even the last record of code that is not released, which hides the funds under it
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct CodeCell {
    #[command(flatten)]
    pub cell: CellArgs,
    /// A migration file from `ckb-cli deploy apply-txs`
    #[arg(long, value_name = "FILE")]
    pub migration: Option<PathBuf>,
    /// The cell's name, if the migration file has several
    #[arg(long, requires = "migration")]
    pub name: Option<String>,
    #[command(flatten)]
    pub kind: KindArgs,
}

pub fn run(context: &Context, command: &DeploymentCommand) -> Result<()> {
    match command {
        DeploymentCommand::Add(args) => add(context, &args.code),
        DeploymentCommand::List => list(context),
        DeploymentCommand::Verify(args) => verify(context, args),
        DeploymentCommand::Remove(args) => remove(context, args),
        DeploymentCommand::Reclaim(args) => reclaim::run(context, args),
    }
}

fn named(wallet: &Wallet, args: &CodeCell) -> Result<Option<Deployment>> {
    let (out_point, stated_hash) = match (&args.migration, args.cell.out_point()) {
        (Some(path), _) => {
            let parse = |text: &str| deployments::parse_migration(text, args.name.as_deref());
            let (out_point, hash) = files::load(path, files::SMALL_FILE, parse)?;
            (out_point, Some(hash))
        }
        (None, Some(out_point)) => (out_point, None),
        (None, None) => return Ok(None),
    };
    (wallet
        .codes()
        .deployment_at(out_point, stated_hash, args.kind.hint()))
    .map(Some)
}

fn add(context: &Context, args: &CodeCell) -> Result<()> {
    let wallet = context.wallet()?;
    let deployment = named(&wallet, args)?.expect("clap requires a cell");
    let (text, report) = record(context, &wallet, &deployment)?;
    context.ui.report_written(&text, &report);
    Ok(())
}

fn list(context: &Context) -> Result<()> {
    let wallet = context.wallet()?;
    let (mut text, rows) = describe_all(&wallet, wallet.registry().deployments())?;
    if rows.is_empty() {
        text = format!("No deployment is recorded on {}.", wallet.network());
    }
    let report = json!({ "genesis_hash": wallet.network().0, "deployments": rows });
    context.ui.report(&text, &report)
}

fn verify(context: &Context, args: &DeploymentVerify) -> Result<()> {
    let wallet = context.wallet()?;
    let deployments = match named(&wallet, &args.code)? {
        Some(deployment) => vec![deployment],
        None => wallet
            .codes()
            .deployments_of(args.code.kind.hint(), args.deployment.as_deref())?,
    };
    let mut text = String::new();
    let mut rows = Vec::new();
    let mut failure = None;
    for deployment in &deployments {
        let (described, mut row) = describe(&wallet, deployment)?;
        let outcome = wallet.verify_deployment(deployment, args.permanent);
        let problem = outcome.as_ref().err().map(advice::message);
        text += &described;
        text += &match &problem {
            None if deployment.kind() == LockKind::Delegate => {
                "  verified   it opens for an owner, and for an heir who is due, and no other\n"
                    .into()
            }
            None => "  verified   it accepts a right signature and refuses wrong ones\n".into(),
            Some(problem) => format!("  FAILED     {problem}\n"),
        };
        row["verified"] = outcome.is_ok().into();
        row["problem"] = problem.into();
        rows.push(row);
        failure = failure.or(outcome.err());
    }
    let report = json!({ "verified": failure.is_none(), "deployments": rows });
    context.ui.report(&text, &report)?;
    failure.map_or(Ok(()), Err)
}

fn remove(context: &Context, args: &DeploymentRemove) -> Result<()> {
    let mut wallet = context.wallet()?;
    let is_meant = |it: &Deployment| match &args.deployment {
        Some(start) => format!("{:x}", it.code_hash()).starts_with(start),
        None => args.cell.out_point().as_ref() == Some(it.out_point()),
    };
    let removed = wallet.remove_deployments(is_meant, args.force)?;
    let cells = removed.iter().map(|it| out_point_to_text(it.out_point()));
    let cells = Vec::from_iter(cells);
    let mut text = String::new();
    for (deployment, cell) in removed.iter().zip(&cells) {
        let name = wallet.registry().provenance(deployment).name();
        text += &format!(
            "Removed the record of the {name}.\nThe chain is as it was. To record the cell again: \
             {}\n",
            advice::add_command(deployment.kind(), cell)
        );
    }
    let report = json!({ "genesis_hash": wallet.network().0, "removed": cells });
    context.ui.report_written(&text, &report);
    Ok(())
}

pub fn record(
    context: &Context,
    wallet: &Wallet,
    deployment: &Deployment,
) -> Result<(String, Value)> {
    let (text, row) = describe(wallet, deployment)?;
    let warnings = wallet.codes().provenance(deployment)?.warnings();
    let path = wallet.record_deployment(deployment)?;
    warnings.iter().for_each(|it| context.ui.warn(it));
    let text = format!("{text}Recorded in {path}\n");
    Ok((text, json!({ "deployment": row, "record": path })))
}

fn describe_all(wallet: &Wallet, deployments: &[Deployment]) -> Result<(String, Vec<Value>)> {
    deployments.iter().map(|it| describe(wallet, it)).collect()
}

pub fn describe(wallet: &Wallet, deployment: &Deployment) -> Result<(String, Value)> {
    let row = DeploymentReport::new(wallet.codes(), deployment)?;
    let code = wallet.codes().provenance(deployment)?;
    let state = match row.status {
        CodeStatus::Spent => format!("{}: SPENT, or not on this chain", row.out_point),
        CodeStatus::Mismatch => format!("{}: holds OTHER CODE than expected", row.out_point),
        CodeStatus::Permanent | CodeStatus::Live => code.to_string(),
    };
    let text = format!(
        "{}\n  code hash  {:#x} ({})\n  code cell  {state}\n",
        code.name(),
        row.code_hash,
        row.hash_type
    );
    Ok((text, json!(row)))
}
