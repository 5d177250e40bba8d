//! `tx build`.

use std::path::{Path, PathBuf};

use ckb_sphincs_core::deposit_list::DepositList;
use ckb_sphincs_core::text::parse_hex_array;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::orders::{CellOwner, Claim, Convert, Deposit, Order, Request};
use ckb_sphincs_wallet::payment::{Build, Other, Remark};
use ckb_sphincs_wallet::{Holder, Wallet};
use ckb_types::H256;
use clap::Args;
use serde_json::{Value, json};

use super::cancel::{hash_of, read_file};
use super::signing::{describe, signers, wrote};
use crate::commands::dao::{self, DaoFlags};
use crate::commands::sweep;
use crate::context::Context;
use crate::input::cells::{CellArgs, CodeCellArgs};
use crate::input::holders::{HolderArgs, read_deposit_list};
use crate::input::recipients::PaymentArgs;
use crate::input::sending::{IdArg, NowArg};
use crate::output::payment::{status_line, warn_of_remarks};
use crate::output::report::left_cells;

#[derive(Args)]
#[command(mut_group("holder", |group| group.required(false)))]
#[command(mut_group("how_much", |group| group.args(["tx_hash", "accounts"])))]
#[command(mut_arg("to", |arg| arg.required_unless_present("dao_step")))]
#[command(mut_arg("input", |arg| arg.conflicts_with_all(["tx_hash", "dao_step"])))]
#[command(mut_arg("not_before", |arg| arg.conflicts_with_all(["tx_hash", "dao_step"])))]
#[command(mut_arg("id", |arg| arg.conflicts_with_all(["tx_hash", "dao_step"])))]
#[command(mut_arg("now", |arg| arg.requires("dao_request")))]
#[command(mut_arg("token", |arg| arg.conflicts_with("tx_hash")))]
#[command(mut_arg("base_units", |arg| arg.conflicts_with_all(["tx_hash", "dao_step"])))]
#[command(mut_arg("sp_tx_hash", |arg| arg.conflicts_with_all(["amount", "all"])))]
pub struct TxBuild {
    #[command(flatten)]
    pub holder: HolderArgs,
    /// Sweep the deposit addresses of this list, as `sweep` does. It names their owner.
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["input", "id", "base_units", "not_before", "sp_tx_hash"])]
    pub accounts: Option<PathBuf>,
    #[command(flatten)]
    pub payment: PaymentArgs,
    #[command(flatten)]
    pub cell: CellArgs,
    #[command(flatten)]
    pub code: CodeCellArgs,
    #[command(flatten)]
    pub dao: DaoFlags,
    #[command(flatten)]
    pub now: NowArg,
    #[command(flatten)]
    pub name: IdArg,
    /// The open file that this one corrects, or its hash. Only one of the two can commit.
    #[arg(long, value_name = "FILE")]
    pub replaces: Option<PathBuf>,
    /// The file to write; it must not exist
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
}

impl TxBuild {
    pub fn check(&self) -> Result<()> {
        ensure!(
            self.holder.is_given() || self.accounts.is_some(),
            Input,
            "say who pays, with --key-file, --public-key, --multisig or --vault"
        );
        self.payment.check()
    }
}

pub fn run(context: &Context, args: &TxBuild) -> Result<()> {
    files::ensure_absent(&args.out)?;
    let list = args
        .accounts
        .as_deref()
        .map(read_deposit_list)
        .transpose()?;
    let holder = match &list {
        Some(list) if !args.holder.is_given() => Holder::of_list(list),
        _ => args.holder.read()?,
    };
    let replaces = args.replaces.as_deref().map(replaced).transpose()?;
    let wallet = context.wallet_for_file(args.payment.fee.fees())?;
    let order = match list {
        Some(list) => sweep_order(&wallet, list, &holder, &args.payment)?,
        None => order(context, &wallet, holder, args)?,
    };
    let id = args.name.id.as_ref();
    let build = wallet
        .payments()
        .begin_file(&*order, id, replaces.as_ref())?;
    let Some(status) = build.earlier() else {
        return write_file(context, &wallet, build, &args.out);
    };
    warn_of_remarks(&context.ui, build.remarks());
    let name = id.map_or("this payment".into(), ToString::to_string);
    let text = format!(
        "{}That is {name}, so no file was written.",
        status_line(&status)
    );
    let mut fields = json!(status);
    fields["resumed"] = true.into();
    context.ui.report(&text, &fields)
}

/// A file that is lost can be named by its hash.
fn replaced(path: &Path) -> Result<H256> {
    match parse_hex_array::<32>(&path.to_string_lossy()) {
        Ok(hash) if !path.exists() => Ok(H256(hash)),
        _ => Ok(hash_of(&read_file(path)?)),
    }
}

pub fn write_file(context: &Context, wallet: &Wallet, build: Build, path: &Path) -> Result<()> {
    let ui = &context.ui;
    let plan = build.plan();
    if !plan.left.is_empty() {
        ui.note(&left_cells(&plan.left, "Left ").0);
    }
    ui.warn_of_notes(&plan.notes);
    warn_of_remarks(ui, build.remarks());
    if let parts @ 2.. = plan.drafts.len() {
        ui.warn(&format!(
            "this is the first of {parts} transactions: build again once it is committed"
        ));
    }
    if plan.drafts.is_empty() {
        let waiting = dao::describe(&plan.waiting).0;
        let message = format!("there is nothing to move\n{waiting}");
        return Err(error!(Funds, "{}", message.trim_end()));
    }
    let mut conflicts = Vec::new();
    let mut repeats = Vec::new();
    let row = |other: &Other| json!({ "file": other.file, "tx_hash": other.tx_hash });
    for remark in build.remarks() {
        match remark {
            Remark::Conflicts(other) => conflicts.push(row(other)),
            Remark::Repeats(other) => repeats.push(row(other)),
            _ => {}
        }
    }
    let mut text = String::new();
    let mut fields = Value::Null;
    build.finish(&files::name(path), |file| {
        (text, fields) = describe(&wallet.codes().review_of(&file.draft)?);
        text += &signers(file, &mut fields);
        files::create(path, &file.to_text()?)
    })?;
    fields["conflicts"] = conflicts.into();
    fields["repeats"] = repeats.into();
    ui.report_written(&(text + &wrote(path, &mut fields)), &fields);
    Ok(())
}

fn sweep_order(
    wallet: &Wallet,
    list: DepositList,
    owner: &Holder,
    payment: &PaymentArgs,
) -> Result<Box<dyn Order>> {
    let to = wallet.recipient(&payment.to[0], payment.allow_unknown_lock)?;
    let order = sweep::order(wallet, list, owner, to, &payment.token, &payment.type_deps)?;
    Ok(Box::new(order))
}

fn order(
    context: &Context,
    wallet: &Wallet,
    holder: Holder,
    args: &TxBuild,
) -> Result<Box<dyn Order>> {
    let (payment, steps) = (&args.payment, &args.dao);
    let sources = || wallet.sources(&holder, &args.holder.choice.choice());
    if payment.to.is_empty() && payment.csv.is_none() {
        let from = sources()?;
        return Ok(match (steps.dao_request.clone(), steps.dao_claim.clone()) {
            (Some(which), _) => Box::new(Request {
                from,
                which,
                timing: args.now.timing(),
            }),
            (_, Some(which)) => Box::new(Claim { from, which }),
            _ => {
                let amount = steps
                    .dao_deposit
                    .expect("clap requires a payee or a step")
                    .0;
                Box::new(Deposit { from, amount })
            }
        });
    }
    let Some(cell) = args.cell.out_point() else {
        return payment.order(&context.ui, wallet, sources()?);
    };
    let to = wallet.recipient(&payment.to[0], payment.allow_unknown_lock)?;
    Ok(Box::new(Convert {
        cell,
        from: CellOwner::Holder(holder, args.code.out_point()),
        to,
        type_deps: payment.type_deps.cell_dep.clone(),
    }))
}
