//! `tx status` and `tx list`, which only look.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::text::parse_hex_array;
use ckb_sphincs_core::{Error, Result};
use ckb_sphincs_wallet::Wallet;
use ckb_sphincs_wallet::payment::{PaymentId, Problem, Status, Unfinished};
use clap::{ArgGroup, Args};
use serde_json::json;

use crate::context::Context;
use crate::output::payment::{status_lines, unfinished_lines};

#[derive(Args)]
#[command(group(ArgGroup::new("which").required(true).args(["id", "tx_hash"])))]
pub struct TxStatus {
    /// The id that a payment was given
    #[arg(long, value_name = "TEXT")]
    pub id: Option<PaymentId>,
    /// Any transaction
    #[arg(long, value_name = "HASH", value_parser = parse_hex_array::<32>)]
    pub tx_hash: Option<[u8; 32]>,
}

pub fn show(context: &Context, args: &TxStatus) -> Result<()> {
    let wallet = context.wallet()?;
    let status = match &args.id {
        Some(id) => status_of(context, &wallet, id)?,
        None => wallet.status(&args.tx_hash.unwrap_or_default().into())?,
    };
    context.ui.report(&status_lines(&status), &json!(status))
}

/// A script must be able to tell an id with no payment from any other failure.
fn status_of(context: &Context, wallet: &Wallet, id: &PaymentId) -> Result<Status> {
    let (status, error): (_, Error) = match wallet.status_of(id) {
        Ok(Some(status)) => return Ok(status),
        Ok(None) => ("unused", Problem::UnknownId(id.to_string()).into()),
        Err(error) if matches!(error.cause(), Some(Problem::InDoubt(_))) => ("in_doubt", error),
        Err(error) => return Err(error),
    };
    context.ui.add_to_report("status", status.into());
    Err(error)
}

pub fn list(context: &Context) -> Result<()> {
    let wallet = context.wallet()?;
    let payments = wallet.payments().unfinished()?;
    let mut text = String::new();
    for payment in &payments {
        text += &unfinished_lines(payment);
        text += &first_output(&wallet, payment)?;
    }
    if payments.is_empty() {
        text = format!("Every payment on {} is final.", wallet.network());
    }
    context.ui.report(&text, &json!({ "payments": payments }))
}

/// The first output is a payee's, and so tells the user which payment this is.
fn first_output(wallet: &Wallet, payment: &Unfinished) -> Result<String> {
    let tx = payment.transaction.as_ref();
    let Some((tx, cell)) = tx.and_then(|tx| Some((tx, Cell::of(tx, 0)?))) else {
        return Ok(String::new());
    };
    // The node may have lost what the payment builds on.
    let content = match wallet.first_token_paid(tx) {
        Ok(Some(token)) => token.to_string(),
        _ if cell.is_plain() => Ckb(cell.capacity()).to_string(),
        _ => "a token or another asset".into(),
    };
    let address = wallet.network().address(&cell.output.lock())?;
    Ok(format!("  Its first output is {content}, for {address}\n"))
}
