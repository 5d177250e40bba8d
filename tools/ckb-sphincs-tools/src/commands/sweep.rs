//! `sweep`: of deposit addresses by their owner, or of a phrase's keys by each of them.

use std::path::PathBuf;

use ckb_sphincs_core::account_list::AccountList;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::any_list::AnyList;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::deposit_list::DepositList;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::text::{count, counted};
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_node::{files, lists};
use ckb_sphincs_wallet::orders::{Gather, SweepDeposits};
use ckb_sphincs_wallet::payees::TokenName;
use ckb_sphincs_wallet::payment::{Payment, Planned};
use ckb_sphincs_wallet::{Destination, Holder, Wallet};
use clap::Args;
use serde_json::{Value, json};

use crate::context::Context;
use crate::input::cells::TypeDeps;
use crate::input::holders::Spender;
use crate::input::phrases::PhraseArgs;
use crate::input::secrets;
use crate::input::sending::{FeeArgs, SendArgs, WaitArgs};
use crate::output::report::left_cells;
use crate::sender::Sender;

const FOR_AN_OWNER: [&str; 5] = ["key_file", "multisig", "vault", "token", "cell_dep"];

#[derive(Args)]
#[command(mut_arg("key_file", |arg| arg.required(false)))]
#[command(mut_arg("multisig", |arg| arg.requires("key_file")))]
#[command(mut_arg("phrase_file", |arg| arg.conflicts_with_all(FOR_AN_OWNER)))]
#[command(mut_arg("seed_passphrase", |arg| arg.conflicts_with_all(FOR_AN_OWNER)))]
pub struct SweepAccounts {
    /// A list from `accounts`
    #[arg(long, value_name = "FILE")]
    pub accounts: PathBuf,
    #[command(flatten)]
    pub owner: Spender,
    /// The recipient
    #[arg(long, value_name = "ADDRESS")]
    pub to: String,
    /// Move no other tokens than this, by its type hash or a symbol that the tool is sure of; may be
    /// repeated
    #[arg(long, value_name = "TYPE_HASH", requires = "key_file")]
    pub token: Vec<TokenName>,
    #[command(flatten)]
    pub type_deps: TypeDeps,
    /// Send to a lock that the tool cannot check
    #[arg(long)]
    pub allow_unknown_lock: bool,
    #[command(flatten)]
    pub phrase: PhraseArgs,
    #[command(flatten)]
    pub fee: FeeArgs,
    #[command(flatten)]
    pub send: SendArgs,
    #[command(flatten)]
    pub wait: WaitArgs,
}

impl SweepAccounts {
    pub fn check(&self) -> Result<()> {
        if self.owner.key_file.is_empty() {
            return Ok(());
        }
        self.owner.check()
    }
}

pub fn run(context: &Context, args: &SweepAccounts) -> Result<()> {
    let sender = Sender::new(context, &args.send)?;
    let sender = sender.tracking(None, &args.wait);
    let name = files::name(&args.accounts);
    match (lists::read(&args.accounts)?, args.owner.key_file.is_empty()) {
        (AnyList::Deposits(list), false) => sweep_deposits(context, sender, *list, args),
        (AnyList::Keys(list), true) => sweep_keys(context, sender, list, args),
        (AnyList::Deposits(_), true) => Err(error!(
            Input,
            "{name} has deposit addresses: pass their owner's --key-file, or use `tx build \
             --accounts` to sign elsewhere"
        )),
        (AnyList::Keys(_), false) => Err(error!(
            Input,
            "{name} has the keys of a recovery phrase: pass --phrase-file, and no --key-file"
        )),
    }
}

/// With no tokens named, it moves all that can move.
pub fn order(
    wallet: &Wallet,
    list: DepositList,
    owner: &Holder,
    to: Destination,
    tokens: &[TokenName],
    type_deps: &TypeDeps,
) -> Result<SweepDeposits> {
    let tokens = Some(wallet.listed_tokens(tokens)?).filter(|it| !it.is_empty());
    let mut order = SweepDeposits::new(&wallet.funds(), list, owner, to, tokens)?;
    order.type_deps.clone_from(&type_deps.cell_dep);
    Ok(order)
}

fn sweep_deposits(
    context: &Context,
    sender: Sender,
    list: DepositList,
    args: &SweepAccounts,
) -> Result<()> {
    let (owner, files) = args.owner.read()?;
    let wallet = sender.wallet(args.fee.fees())?;
    let to = wallet.recipient(&args.to, args.allow_unknown_lock)?;
    let order = order(&wallet, list, &owner, to, &args.token, &args.type_deps)?;
    let keys = files.iter().map(|file| secrets::unlock(&context.ui, file));
    let keys = keys.collect::<Result<Vec<_>>>()?;
    let payment = sender.begin(&wallet, &order)?;
    let (left_text, left) = what_stays(&payment)?;
    let outcome = sender.send(payment.sign_with(&secrets::signers(&keys))?)?;
    outcome.finish(&left_text, left)
}

/// Fails if that is all.
fn what_stays(payment: &Payment<Planned>) -> Result<(String, Value)> {
    let (text, left) = left_cells(&payment.plan().left, "Left ");
    let refusal = format!("the accounts have nothing to move\n{text}");
    ensure!(!payment.is_idle(), Funds, "{}", refusal.trim_end());
    Ok((text, json!({ "left": left })))
}

fn sweep_keys(
    context: &Context,
    sender: Sender,
    list: AccountList,
    args: &SweepAccounts,
) -> Result<()> {
    let ui = &context.ui;
    let wallet = sender.wallet(args.fee.fees())?;
    let to = wallet.recipient(&args.to, args.allow_unknown_lock)?;
    let set = list.accounts()[0].key.set();
    let phrase = args.phrase.read(ui, Some(set))?;
    let order = Gather {
        list: &list,
        phrase: &phrase,
        choice: args.owner.choice.choice(),
        to,
        watcher: ui.watcher(),
    };
    let payment = sender.begin(&wallet, &order)?;
    let (left_text, left) = what_stays(&payment)?;
    let payment = payment
        .sign_with(&secrets::signers(&order.keys()))?
        .check()?;
    let shown = summary(&Vec::from_iter(payment.reviews()));
    let outcome = sender.send_checked(payment, &shown)?;
    outcome.finish(&left_text, left)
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
