//! `sweep`.

use std::path::PathBuf;

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::any_list::AnyList;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::text::{count, counted};
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_node::lists;
use ckb_sphincs_wallet::orders::Gather;
use clap::Args;
use serde_json::json;

use crate::context::Context;
use crate::input::holders::LockChoice;
use crate::input::phrases::PhraseArgs;
use crate::input::secrets;
use crate::input::sending::{FeeArgs, SendArgs, WaitArgs};
use crate::output::report::left_cells;
use crate::sender::Sender;

#[derive(Args)]
pub struct SweepAccounts {
    /// A list from `accounts`
    #[arg(long, value_name = "FILE")]
    pub accounts: PathBuf,
    #[command(flatten)]
    pub phrase: PhraseArgs,
    /// The recipient
    #[arg(long, value_name = "ADDRESS")]
    pub to: String,
    /// Send to a lock that the tool cannot check
    #[arg(long)]
    pub allow_unknown_lock: bool,
    #[command(flatten)]
    pub choice: LockChoice,
    #[command(flatten)]
    pub fee: FeeArgs,
    #[command(flatten)]
    pub send: SendArgs,
    #[command(flatten)]
    pub wait: WaitArgs,
}

pub fn run(context: &Context, args: &SweepAccounts) -> Result<()> {
    let ui = &context.ui;
    let sender = Sender::new(context, &args.send)?;
    let sender = sender.tracking(None, &args.wait);
    let AnyList::Keys(list) = lists::read(&args.accounts)? else {
        return Err(error!(Input, "a phrase sweeps only a list of its keys"));
    };
    let wallet = sender.wallet(args.fee.fees())?;
    let to = wallet.recipient(&args.to, args.allow_unknown_lock)?;
    let set = list.accounts()[0].key.set();
    let phrase = args.phrase.read(ui, Some(set))?;
    let order = Gather {
        list: &list,
        phrase: &phrase,
        choice: args.choice.choice(),
        to,
        watcher: ui.watcher(),
    };
    let payment = sender.begin(&wallet, &order)?;
    let (left_text, left) = left_cells(&payment.plan().left, "Left ");
    ensure!(
        !payment.plan().drafts.is_empty() || payment.earlier().is_some(),
        Funds,
        "{}",
        format!("the accounts have nothing to move\n{left_text}").trim_end()
    );
    let payment = payment
        .sign_with(&secrets::signers(&order.keys()))?
        .check()?;
    let shown = summary(&Vec::from_iter(payment.reviews()));
    let outcome = sender.send_checked(payment, &shown)?;
    outcome.finish(&left_text, json!({ "left": left }))
}

/// Every input is the user's own and every output has one address, so the sums are what counts.
fn summary(reviews: &[&Review]) -> String {
    let Some(first) = reviews.first() else {
        return String::new();
    };
    let mut text = format!("Sweep on {} to\n{}", first.network, first.outputs[0].place);
    let gathered = |review: &Review| total(review.outputs.iter().map(|it| &it.item.cell));
    for review in reviews {
        text += &format!(
            "  {:#x}\n          {} from {} at {} of the list's addresses\n          fee {} for {} \
             bytes, {} cycles\n",
            review.tx_hash,
            Ckb(gathered(review)),
            counted(review.inputs.len(), "cell"),
            count(review.sources.len() as u64),
            Ckb(review.fee),
            count(review.size as u64),
            count(review.cycles.unwrap_or_default()),
        );
    }
    text.extend(
        first
            .warnings()
            .iter()
            .map(|it| format!("  WARNING {it}\n")),
    );
    let sum = Ckb(reviews.iter().map(|it| gathered(it)).sum());
    text + &format!(
        "  total   {sum} in {}\n",
        counted(reviews.len(), "transaction")
    )
}
