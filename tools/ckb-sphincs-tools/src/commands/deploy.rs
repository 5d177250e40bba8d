//! `deploy`.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::text::{count, out_point_to_text};
use ckb_sphincs_core::{Error, Result};
use ckb_sphincs_wallet::Wallet;
use ckb_sphincs_wallet::orders::Deploy;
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
    let ui = &context.ui;
    let sender = Sender::new(context, &args.send)?;
    let code = args.code.read()?;
    ui.note_choice_of(code.kind.set());
    let fate = if args.permanent {
        "for ever"
    } else {
        "until the paying key spends the code cell"
    };
    let cost = Ckb(Deploy::cost(&code, args.permanent));
    let size = count(code.binary.len() as u64);
    ui.note(&format!(
        "The {} has {size} bytes. Deploying it locks up {cost} {fate}.",
        code.name()
    ));

    let wallet = sender.wallet(args.fee.fees())?;
    // Nobody should type a phrase only to be refused. With a key at hand, the copy may turn out to
    // be an earlier run's own, which is then reported as that run's.
    if !args.again
        && !args.secp.is_given()
        && let Err(refusal) = Deploy::check_is_needed(wallet.codes(), &code, args.permanent)
    {
        return adopt(context, &wallet, refusal, args.send.dry_run);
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
    let payment = match sender.begin(&wallet, &order) {
        Ok(payment) => payment,
        Err(refusal) => return adopt(context, &wallet, refusal, args.send.dry_run),
    };
    let outcome = sender.send(payment.sign_with(&keys.signers())?)?;
    let Some(receipt) = outcome.receipts().pop() else {
        return outcome.finish("", json!({}));
    };
    let deployment = order.made_by(&receipt.tx_hash);
    // A rerun that found the commit has not rehearsed the code as what it is now said to be.
    let recorded = record(context, &wallet, &deployment);
    let (text, report) = recorded.map_err(|cause| {
        cause.about(format!(
            "the code is in cell {}, but not recorded (run this again, or to deploy another copy \
             first run `tx abandon --force --tx-hash {:#x}`)",
            out_point_to_text(deployment.out_point()),
            receipt.tx_hash
        ))
    })?;
    outcome.finish(&text, report)
}

/// Records a permanent copy that someone has paid for already, if `refusal` is about one.
fn adopt(context: &Context, wallet: &Wallet, refusal: Error, is_dry: bool) -> Result<()> {
    let Some(copy) = Deploy::copy_to_adopt(&refusal) else {
        return Err(refusal);
    };
    let (text, mut report) = if is_dry {
        describe(wallet, copy).map(|(text, row)| (text, json!({ "deployment": row })))?
    } else {
        record(context, wallet, copy)?
    };
    report["status"] = "already_deployed".into();
    report["transactions"] = json!([]);
    let text = format!(
        "This code is already on the chain for ever, so nothing was sent. To pay for another \
         copy, pass --again.\n{text}"
    );
    context.ui.report_written(&text, &report);
    Ok(())
}
