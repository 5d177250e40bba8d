//! `accounts`: an owner's deposit addresses, or many keys of one phrase.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use ckb_sphincs_core::account_list::AccountList;
use ckb_sphincs_core::any_list::AnyList;
use ckb_sphincs_core::deposit_list::DepositList;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_core::text::{count, counted};
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_node::{files, lists};
use ckb_sphincs_wallet::{Holder, Receiving, check_checksum};
use clap::Args;
use serde_json::json;

use super::address;
use crate::context::Context;
use crate::input::holders::{HolderArgs, PublicNetwork};
use crate::input::phrases::PhraseArgs;
use crate::output::ui::Ui;

const FOR_A_PHRASE: [&str; 5] = [
    "phrase_file",
    "seed_passphrase",
    "set",
    "keys_only",
    "accounts",
];

#[derive(Args)]
#[command(mut_group("holder", |group| group.required(false).conflicts_with_all(FOR_A_PHRASE)))]
pub struct Accounts {
    #[command(flatten)]
    pub owner: HolderArgs,
    /// How many: at most 10,000,000. Of a phrase's keys 100,000, or 10 of a limited-use set
    #[arg(long, value_name = "N", required_unless_present = "accounts")]
    pub count: Option<u32>,
    /// The number of the first
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub first: u32,
    /// Use this network's records and no node, and so do not check that the code is live
    #[arg(long, value_name = "NETWORK", ignore_case = true)]
    pub offline: Option<PublicNetwork>,
    /// The file to write; it must not exist [default: standard output]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub phrase: PhraseArgs,
    /// The parameter set of a phrase's keys [default: the one named beside the words]
    #[arg(long, value_name = "NAME")]
    pub set: Option<ParamSet>,
    /// Write a phrase's keys with no addresses, and so need no node
    #[arg(long, conflicts_with_all = ["offline", "lock", "deployment"])]
    pub keys_only: bool,
    /// Give addresses to the keys of this list, with no phrase
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["phrase_file", "seed_passphrase", "set", "count", "first", "keys_only"])]
    pub accounts: Option<PathBuf>,
}

pub fn run(context: &Context, args: &Accounts) -> Result<()> {
    args.out.as_deref().map(files::ensure_absent).transpose()?;
    if args.owner.is_given() {
        write_deposit_addresses(context, args)
    } else {
        write_keys(context, args)
    }
}

fn write_deposit_addresses(context: &Context, args: &Accounts) -> Result<()> {
    let ui = &context.ui;
    let list = deposit_list(context, args)?;
    let Some(path) = &args.out else {
        return list.write(BufWriter::new(Printer(ui)));
    };
    lists::create(path, &list)?;
    let name = files::name(path);
    let owner = list.network().address(list.owner_lock())?;
    let (first, last) = list.accounts().into_inner();
    let text = format!(
        "Wrote the deposit addresses of accounts {} to {} to {name}. It holds no secret.\n\
         Anyone can see that they all have one owner:\n  {owner}\n  {}\n\
         A sweep needs a cell at that address, and makes it again.",
        count(first.into()),
        count(last.into()),
        list.owner()
    );
    let report = json!({ "file": name, "accounts": list.count(), "owner": owner });
    ui.report_written(&text, &report);
    Ok(())
}

fn deposit_list(context: &Context, args: &Accounts) -> Result<DepositList> {
    let len = args.count.unwrap_or_default();
    DepositList::numbers(args.first, len)?;
    let holder = args.owner.read()?;
    let choice = args.owner.choice.choice();
    let typed = args.owner.public_key.as_ref();
    if let Some(network) = args.offline {
        check_checksum(typed.is_none_or(|it| it.has_checksum))?;
        let registry = context.registry(&network.into())?;
        let list = holder.deposit_list_unchecked(&registry, &choice, args.first, len)?;
        let warning = "with no node, it is not checked that the code of either lock is live";
        context.ui.warn(warning);
        return Ok(list);
    }
    let wallet = context.wallet()?;
    let funds = wallet.funds();
    typed.map(|it| funds.check_key(it)).transpose()?;
    let list = funds.deposit_list(&holder, &choice, args.first, len)?;
    for lock in [list.owner_lock().clone(), list.lock(args.first)] {
        context.ui.warn_about(&wallet.codes().place(lock)?);
    }
    Ok(list)
}

/// Standard output, for ASCII that is too long to hold.
struct Printer<'a>(&'a Ui);

impl Write for Printer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let printed = self.0.print_file(&String::from_utf8_lossy(bytes));
        printed.map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_keys(context: &Context, args: &Accounts) -> Result<()> {
    let ui = &context.ui;
    let (mut list, receiving) = match &args.accounts {
        Some(path) => {
            let AnyList::Keys(list) = lists::read(path)? else {
                let name = files::name(path);
                return Err(error!(Input, "{name} has its addresses already"));
            };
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
    let choice = args.owner.choice.choice();
    if let Some(network) = args.offline {
        check_checksum(list.accounts().iter().all(|it| it.is_checked))?;
        return address::unchecked(context, &holder, &choice, &network.into()).map(Some);
    }
    let wallet = context.wallet();
    let wallet = wallet.map_err(|it| it.about("addresses need a node, or pass --keys-only"))?;
    wallet.funds().check_keys_of(list)?;
    wallet.funds().receiving(&holder, &choice).map(Some)
}
