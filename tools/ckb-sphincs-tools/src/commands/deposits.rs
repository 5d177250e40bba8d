//! `deposits`.

use std::path::PathBuf;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::text::counted;
use ckb_sphincs_node::lists;
use ckb_sphincs_wallet::deposits::{Cursor, DEFAULT_DEPTH, Deposits, Poll, Start};
use ckb_sphincs_wallet::payees::TokenName;
use ckb_sphincs_wallet::report::DepositsReport;
use clap::Args;
use serde_json::json;

use crate::context::Context;

#[derive(Args)]
pub struct DepositsArgs {
    /// A list from `accounts`
    #[arg(long, value_name = "FILE")]
    accounts: PathBuf,
    /// The cursor that the last run gave [default: start at the list's first deposit]
    #[arg(long, value_name = "CURSOR")]
    after: Option<Cursor>,
    /// Start with this block, in a first run
    #[arg(long, value_name = "NUMBER", conflicts_with = "after")]
    from_block: Option<u64>,
    /// How many blocks must hold or follow a deposit
    #[arg(long, value_name = "N", default_value_t = DEFAULT_DEPTH, alias = "depth")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=100_000))]
    confirmations: u64,
    /// Credit this token too, by its type hash or a symbol that the tool is sure of; may be repeated
    #[arg(long, value_name = "TYPE_HASH")]
    token: Vec<TokenName>,
}

pub fn run(context: &Context, args: &DepositsArgs) -> Result<()> {
    let list = lists::read(&args.accounts)?;
    let wallet = context.wallet()?;
    let start = match (&args.after, args.from_block) {
        (Some(cursor), _) => Start::After(cursor.clone()),
        (_, Some(block)) => Start::Block(block),
        _ => Start::First,
    };
    let poll = Poll {
        start,
        depth: args.confirmations,
        tokens: wallet.listed_tokens(&args.token)?,
    };
    let deposits = wallet.funds().deposits(&list, &poll)?;
    let report = DepositsReport::new(wallet.network(), &deposits);
    context.ui.report(&describe(&deposits), &json!(report))
}

fn describe(deposits: &Deposits) -> String {
    let mut text = String::new();
    for deposit in &deposits.credits {
        text += &format!("{deposit}\n");
    }
    for cell in &deposits.ignored {
        text.extend(
            cell.ignored
                .map(|why| format!("not credited: {cell}: {why}\n")),
        );
    }
    let new = counted(deposits.credits.len(), "new deposit");
    text += &format!("{new} up to block {}.", deposits.cursor.block());
    if deposits.has_more {
        text += " More blocks are ready, so run again at once.";
    }
    format!("{text}\nCursor: {}", deposits.cursor)
}
