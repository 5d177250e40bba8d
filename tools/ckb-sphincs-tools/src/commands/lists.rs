//! `accounts` and `sweep`: many keys of one phrase.

use std::path::{Path, PathBuf};

use ckb_sphincs_core::account_list::{AccountList, MAX_FILE_LEN};
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_core::text::{count, counted};
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::orders::Gather;
use ckb_sphincs_wallet::{Holder, Receiving, check_checksum};
use clap::Args;
use serde_json::json;

use super::address;
use crate::context::Context;
use crate::input::holders::{LockChoice, PublicNetwork};
use crate::input::phrases::PhraseArgs;
use crate::input::secrets;
use crate::input::sending::{FeeArgs, SendArgs, WaitArgs};
use crate::output::report::left_cells;
use crate::sender::Sender;

#[derive(Args)]
pub struct Accounts {
    #[command(flatten)]
    pub phrase: PhraseArgs,
    /// The keys' parameter set [default: the one named beside the words]
    #[arg(long, value_name = "NAME")]
    pub set: Option<ParamSet>,
    /// How many accounts: at most 100,000, or 10 of a limited-use set
    #[arg(long, value_name = "N", required_unless_present = "accounts")]
    pub count: Option<u32>,
    /// The number of the first
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub first: u32,
    /// Write no addresses, and so need no node
    #[arg(long, conflicts_with_all = ["offline", "lock", "deployment"])]
    pub keys_only: bool,
    /// Give addresses to the keys of this list, with no phrase
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["phrase_file", "seed_passphrase", "set", "count", "first", "keys_only"])]
    pub accounts: Option<PathBuf>,
    #[command(flatten)]
    pub choice: LockChoice,
    /// Use this network's records and no node, and so do not check that the code is live
    #[arg(long, value_name = "NETWORK", ignore_case = true)]
    pub offline: Option<PublicNetwork>,
    /// The file to write; it must not exist [default: standard output]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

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

pub fn read(path: &Path) -> Result<AccountList> {
    files::load(path, MAX_FILE_LEN, AccountList::parse)
}

pub fn write(context: &Context, args: &Accounts) -> Result<()> {
    let ui = &context.ui;
    args.out.as_deref().map(files::ensure_absent).transpose()?;
    let (mut list, receiving) = match &args.accounts {
        Some(path) => {
            let list = read(path)?;
            let receiving = first_address(context, args, &list)?;
            (list, receiving)
        }
        None => derive(context, args)?,
    };
    if let Some(receiving) = receiving {
        context.ui.warn_about(&receiving.place);
        receiving.give_addresses_to(&mut list);
    }
    let Some(path) = &args.out else {
        return ui.print(list.to_text()?.trim_end());
    };
    files::create(path, &list.to_text()?)?;
    let name = files::name(path);
    let len = list.accounts().len();
    let text = format!(
        "Wrote {} to {name}. It holds no secret.",
        counted(len, "account")
    );
    ui.report_written(&text, &json!({ "file": name, "accounts": len }));
    Ok(())
}

fn derive(context: &Context, args: &Accounts) -> Result<(AccountList, Option<Receiving>)> {
    let ui = &context.ui;
    let (phrase, set) = args.phrase.read_with_set(ui, args.set)?;
    let len = args.count.unwrap_or_default();
    AccountList::check_len(set, len)?;
    ui.note_choice_of(Some(set));
    ui.progress(&format!("Deriving {}", counted(len as usize, "account")));
    // The first key shows whether there is a lock for them all, before the long work.
    let mut list = AccountList::derive(&phrase, set, args.first, 1, &ui.watcher())?;
    let receiving = first_address(context, args, &list)?;
    list.extend(&phrase, len - 1, &ui.watcher())?;
    Ok((list, receiving))
}

/// The first account's address, checked as `address` checks it.
fn first_address(
    context: &Context,
    args: &Accounts,
    list: &AccountList,
) -> Result<Option<Receiving>> {
    if args.keys_only {
        return Ok(None);
    }
    let holder = Holder::Key(list.accounts()[0].key.clone());
    let choice = args.choice.choice();
    if let Some(network) = args.offline {
        check_checksum(list.accounts().iter().all(|it| it.is_checked))?;
        return address::unchecked(context, &holder, &choice, &network.into()).map(Some);
    }
    let wallet = context.wallet();
    let wallet = wallet.map_err(|it| it.about("addresses need a node, or pass --keys-only"))?;
    wallet.funds().check_keys_of(list)?;
    wallet.funds().receiving(&holder, &choice).map(Some)
}

pub fn sweep(context: &Context, args: &SweepAccounts) -> Result<()> {
    let ui = &context.ui;
    let sender = Sender::new(context, &args.send)?;
    let sender = sender.tracking(None, &args.wait);
    let list = read(&args.accounts)?;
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
