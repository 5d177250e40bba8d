//! `tx send`.

use std::path::PathBuf;

use ckb_sphincs_core::Result;
use ckb_sphincs_node::files;
use clap::Args;
use serde_json::json;

use super::cancel::report_winner;
use super::signing::open;
use crate::context::Context;
use crate::input::sending::{FeeCap, IdArg, NowArg, SendArgs, WaitArgs};
use crate::sender::Sender;

#[derive(Args)]
pub struct TxSend {
    /// A file with enough signatures
    pub file: PathBuf,
    /// Send to a lock that the tool cannot check
    #[arg(long)]
    pub allow_unknown_lock: bool,
    #[command(flatten)]
    pub now: NowArg,
    #[command(flatten)]
    pub cap: FeeCap,
    #[command(flatten)]
    pub name: IdArg,
    #[command(flatten)]
    pub send: SendArgs,
    #[command(flatten)]
    pub wait: WaitArgs,
}

pub fn run(context: &Context, args: &TxSend) -> Result<()> {
    let id = args.name.id.as_ref();
    let sender = Sender::new(context, &args.send)?.tracking(id, &args.wait);
    let (file, _) = open(context, &args.file)?;
    file.draft.finish()?;
    let wallet = sender.wallet(args.cap.fees())?;
    let engine = sender.engine(&wallet);
    let payment = engine.import(&files::name(&args.file), &file, id, args.allow_unknown_lock)?;
    let payment = payment.requesting(args.now.timing());
    if payment.is_cancellation() {
        return report_winner(sender.send(payment)?);
    }
    sender.send(payment)?.finish("", json!({}))
}
