//! `tx account`.

use ckb_sphincs_core::text::{counted, parse_hex_array};
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::payment::PaymentId;
use ckb_types::H256;
use clap::{ArgGroup, Args};
use serde_json::json;

use crate::context::Context;
use crate::input::holders::HolderArgs;

#[derive(Args)]
#[command(mut_group("holder", |group| group.required(false)))]
#[command(group(ArgGroup::new("verdict").args(["id", "no_id"])))]
#[command(group(ArgGroup::new("task").required(true).multiple(true)
    .args(["key_file", "public_key", "multisig", "vault", "address", "id", "no_id"])))]
pub struct TxAccount {
    #[command(flatten)]
    holder: HolderArgs,
    /// An address of the payer. Repeat it for several.
    #[arg(long)]
    address: Vec<String>,
    /// Say that --tx-hash is the payment with this id
    #[arg(long, value_name = "TEXT", requires = "tx_hash")]
    id: Option<PaymentId>,
    /// Say that each --tx-hash had no id, or without one, that no found transaction had
    #[arg(long)]
    no_id: bool,
    /// A transaction that this command has found, now or earlier
    #[arg(long, value_name = "HASH", value_parser = parse_hex_array::<32>, requires = "verdict")]
    tx_hash: Vec<[u8; 32]>,
}

pub fn run(context: &Context, args: &TxAccount) -> Result<()> {
    let hashes: Vec<H256> = args.tx_hash.iter().copied().map(H256).collect();
    ensure!(
        args.id.is_none() || hashes.len() == 1,
        Input,
        "an id names one transaction: give one --tx-hash"
    );
    let wallet = context.wallet()?;
    let addresses = args.address.iter();
    let locks = addresses.map(|address| wallet.network().parse_address(address));
    let mut locks = locks.collect::<Result<Vec<_>>>()?;
    if args.holder.is_given() {
        let choice = args.holder.choice.choice();
        locks.extend(
            wallet
                .funds()
                .possible_locks(&args.holder.read()?, &choice)?,
        );
    }

    let payments = wallet.payments();
    let found = payments.find_spends(&locks)?;
    let count = counted(found.len(), "transaction");
    let mut text = format!("Found {count} that the home folder did not know.\n");
    text.extend(found.iter().map(|hash| format!("  {hash:#x}\n")));
    let mut report = json!({ "found": found });
    if let Some(id) = &args.id {
        payments.tie(&hashes[0], id)?;
        text += &format!("{:#x} is the payment with {id}.\n", hashes[0]);
        report["id"] = id.as_str().into();
        report["tx_hash"] = json!(hashes[0]);
    }
    if args.no_id {
        let dismissed = payments.dismiss(Some(&hashes[..]).filter(|it| !it.is_empty()))?;
        text += &format!("{} had no id.\n", counted(dismissed.len(), "transaction"));
        report["no_id"] = json!(dismissed);
    } else if !found.is_empty() {
        text += "A new id that pays the same as a found transaction still stops, and asks.\n";
    }
    context.ui.report_written(&text, &report);
    Ok(())
}
