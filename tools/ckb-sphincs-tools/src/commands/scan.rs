//! `scan`.

use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_core::text::key_to_text;
use ckb_sphincs_core::{Result, public_key};
use ckb_sphincs_wallet::Find;
use ckb_sphincs_wallet::report::VaultReport;
use clap::Args;
use serde_json::{Value, json};

use super::balance::describe;
use crate::context::Context;
use crate::input::phrases::PhraseArgs;
use crate::output::vault;

const NOTHING_FOUND: &str = "No key of this phrase has been used on this chain. That can mean:
  - another chain, or a lock that is neither released nor recorded here (`deployment add`);
  - a seed passphrase of Quantum Purse that is missing (--seed-passphrase) or mistyped;
  - a phrase from Quantum Purse before its key vault 0.3.0, which derives other keys: open it in
    that version of the wallet;
  - a limited-use set, which is slow and so is tried only if --set names it;
  - funds in a multisig, whose address takes the other signers' keys too.";

#[derive(Args)]
pub struct Scan {
    #[command(flatten)]
    pub phrase: PhraseArgs,
    /// Try only this set; may be repeated [default: those that take the phrase, but for the slow
    /// limited-use sets]
    #[arg(long, value_name = "NAME")]
    pub set: Vec<ParamSet>,
    /// Stop after this many unused accounts in a row [default: 20, or 2 for a limited-use set]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub gap: Option<u32>,
}

pub fn run(context: &Context, args: &Scan) -> Result<()> {
    let ui = &context.ui;
    let wallet = context.wallet()?;
    let phrase = args.phrase.read(ui, args.set.first().copied())?;
    let sets = if args.set.is_empty() {
        phrase.sets()
    } else {
        args.set.clone()
    };
    let finds = wallet
        .funds()
        .scan(&phrase.unnamed(), &sets, args.gap, &ui.watcher())?;
    let (mut text, rows): (String, Vec<Value>) = finds.iter().map(|it| report(it, args)).unzip();
    if finds.is_empty() {
        text = NOTHING_FOUND.into();
    }
    let report = json!({
        "genesis_hash": wallet.network().0,
        "finds": rows,
        "hint": finds.is_empty().then_some(NOTHING_FOUND),
    });
    ui.report(&text, &report)
}

fn report(find: &Find, args: &Scan) -> (String, Value) {
    let set = find.public_key.set();
    let account = find.account;
    let mut command =
        format!("ckb-sphincs-tools recover {set}-{account}.json --set {set} --account {account}");
    if let Some(path) = &args.phrase.phrase_file {
        let path = ckb_sphincs_node::files::name(path).replace('\'', r"'\''");
        command += &format!(" --phrase-file '{path}'");
    }
    if args.phrase.seed_passphrase {
        command += " --seed-passphrase";
    }
    let (mut text, addresses): (String, Vec<Value>) = find.balances.iter().map(describe).unzip();
    text += &vault::statuses(&find.vaults);
    let row = json!({
        "set": set.to_string(),
        "account": account,
        "public_key": key_to_text(&find.public_key),
        "checksummed_key": public_key::encode(&find.public_key),
        "addresses": addresses,
        "vaults": Vec::from_iter(find.vaults.iter().map(VaultReport::from)),
        "recover": command,
    });
    (
        format!("{set}, account {account}\n{text}To restore its key:\n  {command}\n\n"),
        row,
    )
}
