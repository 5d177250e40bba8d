//! `deploy`.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::text::{count, out_point_to_text};
use ckb_sphincs_core::{ErrorKind, Result};
use ckb_sphincs_wallet::Wallet;
use ckb_sphincs_wallet::orders::Deploy;
use ckb_types::packed::OutPoint;
use clap::Args;
use serde_json::json;

use super::deployment::{describe, record};
use crate::context::Context;
use crate::input::code::CodeArgs;
use crate::input::secp_wallet::{self, SecpArgs};
use crate::input::sending::{FeeArgs, SendArgs};
use crate::sender::Sender;

#[derive(Args)]
pub struct DeployArgs {
    #[command(flatten)]
    pub code: CodeArgs,
    /// Make the code cell unspendable, so that it stays for ever and its CKB never comes back
    #[arg(long)]
    pub permanent: bool,
    /// Pay for another copy, although one is on the chain already
    #[arg(long)]
    pub again: bool,
    #[command(flatten)]
    pub secp: SecpArgs,
    #[command(flatten)]
    pub fee: FeeArgs,
    #[command(flatten)]
    pub send: SendArgs,
}

pub fn run(context: &Context, args: &DeployArgs) -> Result<()> {
    let (ui, sender) = (&context.ui, Sender::new(context, &args.send)?);
    let code = args.code.read()?;
    ui.note_choice_of(code.kind.set());
    let fate = match args.permanent {
        true => "for ever",
        false => "until the paying key spends the code cell",
    };
    let (cost, size) = (
        Ckb(Deploy::cost(&code, args.permanent)),
        count(code.binary.len() as u64),
    );
    ui.note(&format!(
        "The {} has {size} bytes. Deploying it locks up {cost} {fate}.",
        code.name()
    ));

    let wallet = sender.wallet(args.fee.fees())?;
    let found = (args.permanent && !args.again).then(|| wallet.codes().permanent_deployment(&code));
    let is_news = |copy: &Deployment| !wallet.registry().deployments().contains(copy);
    let found = found.transpose()?.flatten().filter(is_news);
    if let Some(copy) = found.as_ref().filter(|_| !args.secp.is_given()) {
        return adopt(context, &wallet, copy, args.send.dry_run);
    }
    if !args.again && !args.secp.is_given() {
        // Nobody should type a phrase only to be refused.
        Deploy::check_is_needed(wallet.codes(), &code, args.permanent)?;
    }
    let keys = wallet
        .funds()
        .discover(&secp_wallet::read(ui, &args.secp)?, args.secp.gap)?;
    let order = Deploy {
        payer: wallet.secp_sources(&keys.lock_args())?,
        code,
        permanent: args.permanent,
        again: args.again,
    };
    // The copy may be an earlier run's own, which is then reported as that run's.
    let payment = match (sender.begin(&wallet, &order), &found) {
        (Err(error), Some(copy)) if error.kind() == ErrorKind::Refused => {
            return adopt(context, &wallet, copy, args.send.dry_run);
        }
        (payment, _) => payment?,
    };
    let pending = payment.record().unwrap_or_default();
    let outcome = sender.send(payment.sign_with(&keys.signers())?)?;
    let Some(receipt) = outcome.receipts().last() else {
        return outcome.finish("", json!({}));
    };
    let cell = OutPoint::new(receipt.tx_hash.clone().into(), 0);
    // A rerun that found the commit has not rehearsed the code as what it is now said to be.
    let recorded = record(context, &wallet, &order.code.deployed_at(cell.clone()));
    let (text, report) = recorded.map_err(|cause| {
        cause.about(format!(
            "the code is in cell {}, but not recorded (run this again, or to deploy another copy \
             first delete {pending})",
            out_point_to_text(&cell)
        ))
    })?;
    outcome.finish(&text, report)
}

/// Records a permanent copy that someone has paid for already.
fn adopt(context: &Context, wallet: &Wallet, copy: &Deployment, is_dry: bool) -> Result<()> {
    let (text, mut report) = match is_dry {
        true => describe(wallet, copy).map(|(text, row)| (text, json!({ "deployment": row })))?,
        false => record(context, wallet, copy)?,
    };
    (report["status"], report["transactions"]) = ("already_deployed".into(), json!([]));
    let text = format!(
        "This code is already on the chain for ever, so nothing was sent. To pay for another \
         copy, pass --again.\n{text}"
    );
    context.ui.report_written(&text, &report);
    Ok(())
}
