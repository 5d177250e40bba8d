//! `tx status` and `tx abandon`.

use std::path::PathBuf;

use ckb_sphincs_core::text::{count, parse_hex_array, printable};
use ckb_sphincs_core::tx_file::{MAX_FILE_LEN, TxFile};
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::payment::{PaymentId, State, Status};
use ckb_types::H256;
use clap::{ArgGroup, Args};
use serde_json::{Value, json};

use crate::context::Context;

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

#[derive(Args)]
#[command(group(ArgGroup::new("which").required(true).args(["file", "tx_hash"])))]
pub struct TxAbandon {
    /// A file from `tx build`; needs no node
    pub file: Option<PathBuf>,
    /// Its transaction, if the file is lost; `balance --cells` shows the hash
    #[arg(long, value_name = "HASH", value_parser = parse_hex_array::<32>)]
    pub tx_hash: Option<[u8; 32]>,
}

pub fn show(context: &Context, args: &TxStatus) -> Result<()> {
    let wallet = context.wallet()?;
    let status = match (&args.id, args.tx_hash) {
        (Some(id), _) => wallet.status_of(id)?.ok_or_else(|| {
            // A script must be able to tell this from any other failure.
            context.ui.add_to_report("status", "unused".into());
            let network = wallet.network();
            error!(
                Input,
                "no payment has {id} in this home folder, on {network}"
            )
        })?,
        (None, hash) => wallet.status(&hash.unwrap_or_default().into())?,
    };
    let (mut text, mut report) = describe(&status);
    report["id"] = json!(status.id);
    if let Some(rival) = &status.rival {
        text += &format!("  in its place is {rival:#x}\n");
        report["rival"] = json!(rival);
    }
    text.extend(status.id.map(|id| format!("  id \"{}\"\n", printable(id))));
    context.ui.report(&text, &report)
}

pub fn describe(status: &Status) -> (String, Value) {
    let (hash, block) = (&status.tx_hash, count(status.block.unwrap_or_default()));
    let text = match status.state {
        State::Committed => {
            let depth = count(status.depth);
            format!("Committed {hash:#x} in block {block}, at depth {depth}")
        }
        State::Submitted => format!("Submitted {hash:#x}: it is in the node's pool"),
        State::Built => format!("Built {hash:#x}: it is in a file, and the node does not have it"),
        State::Dropped => format!(
            "Dropped {hash:#x}: the node does not have it, and it may still commit. If it has an \
             id, run its command again"
        ),
        State::Replaced => format!("Replaced {hash:#x}: another attempt makes its payment"),
        State::Void => format!("Void {hash:#x}: it can never commit"),
        _ => format!("Unknown {hash:#x}: neither the node nor the home folder has it"),
    };
    let report = json!({
        "status": status.state,
        "tx_hash": hash,
        "block": status.block,
        "depth": status.depth,
    });
    (text + "\n", report)
}

pub fn abandon(context: &Context, args: &TxAbandon) -> Result<()> {
    let (network, hash): (_, H256) = match &args.file {
        Some(path) => {
            let file = files::load(path, MAX_FILE_LEN, TxFile::parse)?;
            (file.network, file.draft.unsigned().hash().into())
        }
        None => {
            let network = context.wallet()?.network().clone();
            (network, args.tx_hash.unwrap_or_default().into())
        }
    };
    let was_open = ckb_sphincs_wallet::abandon(&context.store()?, &network, &hash)?;
    let text = match was_open {
        true => format!(
            "Abandoned {hash:#x}: `tx build` may use its cells again. A signed copy can still be \
             sent, until one of them is spent."
        ),
        false => format!("{hash:#x} is in no open file of this home folder."),
    };
    let report = json!({ "tx_hash": hash, "was_open": was_open });
    context.ui.report_written(&text, &report);
    Ok(())
}
