//! `migrate`.

use std::path::{Path, PathBuf};

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::provenance::Build;
use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::text::parse_out_point;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_node::{files, key_files};
use ckb_sphincs_wallet::orders::{Migrate, Origin, Summary, Transfer, Trial};
use ckb_sphincs_wallet::report::MigrationReport;
use ckb_sphincs_wallet::secp::SecpRoot;
use ckb_sphincs_wallet::{Destination, Holder, LockChoice, Wallet};
use ckb_types::packed::OutPoint;
use clap::Args;
use serde_json::json;

use super::tx::write_file;
use crate::context::Context;
use crate::input::cells::TypeDeps;
use crate::input::holders::NewOwner;
use crate::input::old_owner::OldOwner;
use crate::input::secp_wallet::{self, SecpArgs};
use crate::input::secrets;
use crate::input::sending::{FeeArgs, NowArg, SendArgs};
use crate::output::migration::Migration;
use crate::output::ui::Ui;
use crate::sender::Sender;

const KEY_IS_ELSEWHERE: &str = "with a public key alone, the tool cannot tell that you can sign \
     for it: first move a little with --amount, and spend it with `tx build` and `tx sign`";

#[derive(Args)]
#[command(mut_arg("now", |arg| arg.requires("dao")))]
pub struct MigrateArgs {
    #[command(flatten)]
    pub owner: NewOwner,
    #[command(flatten)]
    pub secp: SecpArgs,
    #[command(flatten)]
    pub old: OldOwner,
    /// Move only this much plain CKB, as a trial
    #[arg(long, value_name = "CKB", conflicts_with_all = ["dao", "cell_dep", "leave", "out"])]
    pub amount: Option<Ckb>,
    /// Request the withdrawal of Nervos DAO deposits near their cycle's end, and claim those that are due
    #[arg(long)]
    pub dao: bool,
    #[command(flatten)]
    pub now: NowArg,
    /// Leave this cell where it is; may be repeated
    #[arg(long, value_name = "HASH:INDEX", value_parser = parse_out_point)]
    pub leave: Vec<OutPoint>,
    /// Write the next transaction to this file, for signers who are elsewhere
    #[arg(
        long,
        value_name = "FILE",
        requires = "old_owner",
        conflicts_with = "dry_run"
    )]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub code: TypeDeps,
    #[command(flatten)]
    pub fee: FeeArgs,
    #[command(flatten)]
    pub send: SendArgs,
}

impl MigrateArgs {
    fn order(&self, from: Origin, to: Destination) -> Migrate {
        Migrate {
            from,
            to,
            dao: self.dao.then(|| self.now.timing()),
            code_deps: self.code.cell_dep.clone(),
            leave: self.leave.clone(),
        }
    }
}

pub fn run(context: &Context, args: &MigrateArgs) -> Result<()> {
    let holder = args.owner.read()?;
    match (args.old.read()?, &args.out) {
        (None, _) => from_secp(context, args, &holder),
        (Some(old), None) => from_holder(context, args, &old, &holder),
        (Some(old), Some(path)) => to_file(context, args, &old, &holder, path),
    }
}

fn from_secp(context: &Context, args: &MigrateArgs, holder: &Holder) -> Result<()> {
    let sender = Sender::new(context, &args.send)?;
    let wallet = sender.wallet(args.fee.fees())?;
    let (root, to) = both_ends(&context.ui, &wallet, &args.secp, holder, &args.owner)?;
    let keys = wallet
        .funds()
        .discover_with(&root, args.secp.gap, &args.code.cell_dep)?;
    if let Some(Ckb(amount)) = args.amount {
        let from = wallet.secp_sources(&keys.lock_args())?;
        let trial = Trial {
            transfer: Transfer { from, to, amount },
            unused: keys.unused_change(&root),
        };
        return sender.pay(&wallet, &trial, &keys.signers());
    }
    let order = args.order(Origin::from(&keys), to);
    send(sender, &wallet, &order, &keys.signers(), args)
}

fn from_holder(context: &Context, args: &MigrateArgs, old: &Holder, new: &Holder) -> Result<()> {
    ensure!(
        !args.old.from_key_file.is_empty(),
        Input,
        "give each signer's key with --from-key-file, or pass --out FILE if they sign elsewhere"
    );
    let ui = &context.ui;
    let sender = Sender::new(context, &args.send)?;
    let wallet = sender.wallet(args.fee.fees())?;
    let deployment = wallet.target(new, &args.owner.choice.choice())?;
    let from = wallet.sources(old, &LockChoice::default())?;
    let to = rehearsed(ui, &wallet, new, &args.owner, &deployment)?;
    let unlock =
        |path: &PathBuf| secrets::unlock_old(ui, &key_files::read(path)?, &files::name(path));
    let keys = args.old.from_key_file.iter().map(unlock);
    let keys = keys.collect::<Result<Vec<_>>>()?;
    let signers = secrets::signers(&keys);
    if let Some(Ckb(amount)) = args.amount {
        return sender.pay(&wallet, &Transfer { from, to, amount }, &signers);
    }
    let order = args.order(Origin::Holder(from), to);
    send(sender, &wallet, &order, &signers, args)
}

fn send(
    sender: Sender,
    wallet: &Wallet,
    order: &Migrate,
    keys: &[&dyn Signer],
    args: &MigrateArgs,
) -> Result<()> {
    let payment = sender.begin(wallet, order)?.sign_with(keys)?.check()?;
    let plan = payment.plan();
    let place = wallet.codes().place(order.to.lock().clone())?;
    let summary = Summary::of(payment.reviews(), order.to.lock());
    let report = MigrationReport::new(order, plan, &summary, &place);
    let migration = Migration {
        order,
        plan,
        report: &report,
    };
    let shown = migration.plan(wallet.network(), &summary, &place);
    let last_lines = match (args.send.dry_run, plan.drafts.is_empty()) {
        (true, false) => shown.clone() + &migration.conclusion("Would be still"),
        // An earlier run's transactions may be in no block yet.
        (true, true) => migration.outcome("Would be still"),
        (false, _) => migration.outcome("Still"),
    };
    sender
        .send_checked(payment, &shown)?
        .finish(&last_lines, json!(report))
}

/// A file holds one transaction, so the whole plan takes as many runs as it has transactions.
fn to_file(
    context: &Context,
    args: &MigrateArgs,
    old: &Holder,
    new: &Holder,
    path: &Path,
) -> Result<()> {
    files::ensure_absent(path)?;
    let wallet = context.wallet_for_file(args.fee.fees())?;
    let deployment = wallet.target(new, &args.owner.choice.choice())?;
    let from = wallet.sources(old, &LockChoice::default())?;
    let to = rehearsed(&context.ui, &wallet, new, &args.owner, &deployment)?;
    let order = args.order(Origin::Holder(from), to);
    let build = wallet.payments().begin_file(&order, None, None)?;
    let plan = build.plan();
    let place = wallet.codes().place(order.to.lock().clone())?;
    let report = MigrationReport::new(&order, plan, &Summary::default(), &place);
    let migration = Migration {
        order: &order,
        plan,
        report: &report,
    };
    if plan.drafts.is_empty() {
        context.ui.warn_of_notes(&plan.notes);
        return context
            .ui
            .report(&migration.outcome("Still"), &json!(report));
    }
    let ui = &context.ui;
    let last_lines = migration.conclusion("After the last transaction, still");
    ui.add_to_report("transactions_to_follow", (plan.drafts.len() - 1).into());
    ui.add_to_report("afterwards", json!(report.remainder));
    write_file(context, &wallet, build, path)?;
    ui.note(&last_lines);
    Ok(())
}

/// The secp256k1 wallet to move from, and the new owner's address once it has passed a rehearsal.
pub fn both_ends(
    ui: &Ui,
    wallet: &Wallet,
    secp: &SecpArgs,
    holder: &Holder,
    owner: &NewOwner,
) -> Result<(SecpRoot, Destination)> {
    let deployment = wallet.target(holder, &owner.choice.choice())?;
    let root = secp_wallet::read(ui, secp)?;
    Ok((root, rehearsed(ui, wallet, holder, owner, &deployment)?))
}

/// The new owner's address, once it has passed a rehearsal.
fn rehearsed(
    ui: &Ui,
    wallet: &Wallet,
    holder: &Holder,
    owner: &NewOwner,
    deployment: &Deployment,
) -> Result<Destination> {
    if let Some(typed) = &owner.public_key {
        wallet.funds().check_key(typed)?;
        ui.warn(KEY_IS_ELSEWHERE);
    }
    let to = match &owner.key_file {
        Some(path) => {
            let key = secrets::unlock(ui, &key_files::read(path)?)?;
            wallet.rehearse(&key, deployment)?
        }
        None => wallet.rehearse_absent(holder, deployment)?,
    };
    ui.note(match wallet.registry().provenance(deployment).build {
        Build::Unreleased => {
            "The code accepts a right signature and refuses wrong ones. It is NOT A RELEASED \
             BUILD, so that proves little."
        }
        _ => {
            "Rehearsal passed: the deployed code accepts a right signature and refuses wrong ones."
        }
    });
    Ok(to)
}
