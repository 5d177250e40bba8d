//! The `vault` commands.

use std::path::{Path, PathBuf};

use ckb_sphincs_core::delay::Delay;
use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::public_key::TypedKey;
use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_core::vault::Vault;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::orders::{Inherit, Order, Plan, Renew};
use ckb_sphincs_wallet::report::{VaultReport, VaultTerms};
use ckb_sphincs_wallet::{Holder, LockChoice, Phase, Wallet};
use clap::{ArgGroup, Args, Subcommand};
use serde_json::{Value, json};

use super::dao;
use super::tx::write_file;
use crate::context::Context;
use crate::input::cells::TypeDeps;
use crate::input::holders::{self, HolderArgs, read_key_files, read_vault};
use crate::input::secrets::{self, LockedKey};
use crate::input::sending::{FeeArgs, NowArg, SendArgs};
use crate::output::{report, vault};
use crate::sender::{Outcome, Sender};

#[derive(Subcommand)]
pub enum VaultCommand {
    /// Make an address that its owner can always spend, and an heir once a cell has not moved
    ///
    /// It needs no secret key, and sends nothing. The same owner, heir and delay always give the same
    /// address, so this also restores a lost file.
    Create(VaultCreate),
    /// Start the heir's wait again, by moving every cell back into the vault
    ///
    /// A DAO deposit is withdrawn once half of its time is used up, and a later run deposits it again.
    Renew(VaultRenew),
    /// Find the vaults that name you as their heir, and take all that is due
    Claim(VaultClaim),
    /// List the vaults that name a holder as their owner or their heir
    Find(VaultFind),
}

#[derive(Args)]
#[command(mut_arg("vault", |arg| arg.hide(true)))]
pub struct VaultCreate {
    #[command(flatten)]
    owner: HolderArgs,
    /// The heir's own SPHINCS+ address
    #[arg(long, value_name = "ADDRESS")]
    heir: String,
    /// How long a cell must lie first, such as 180d or "2 years": from 4 hours to 25 years
    #[arg(long, value_name = "DURATION")]
    after: Delay,
    /// The file to write; it must not exist
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

/// Who signs, or else the file for them.
#[derive(Args)]
#[group(skip)]
#[command(group(ArgGroup::new("signers").required(true).multiple(true).args(["key_file", "out"])))]
struct Signing {
    /// The SPHINCS+ key file; for a multisig, repeat it for each signer
    #[arg(long, value_name = "FILE")]
    key_file: Vec<PathBuf>,
    /// Write the next transaction to this file, for signers who are elsewhere
    #[arg(long, value_name = "FILE", conflicts_with = "dry_run")]
    out: Option<PathBuf>,
    #[command(flatten)]
    code: TypeDeps,
    #[command(flatten)]
    fee: FeeArgs,
    #[command(flatten)]
    send: SendArgs,
}

#[derive(Args)]
#[command(mut_arg("now", |arg| arg.help("Request the withdrawal of every DAO deposit, however young")))]
pub struct VaultRenew {
    /// A file from `vault create`
    #[arg(long, value_name = "FILE")]
    vault: PathBuf,
    #[command(flatten)]
    now: NowArg,
    #[command(flatten)]
    signing: Signing,
}

#[derive(Args)]
pub struct VaultClaim {
    /// The heir's multisig
    #[arg(long, value_name = "FILE")]
    multisig: Option<PathBuf>,
    /// The heir's public key, for --out
    #[arg(long, value_name = "KEY", requires = "out")]
    #[arg(conflicts_with_all = ["key_file", "multisig"])]
    public_key: Option<TypedKey>,
    #[command(flatten)]
    signing: Signing,
}

#[derive(Args)]
pub struct VaultFind {
    #[command(flatten)]
    holder: HolderArgs,
    /// Write a file with which the owner can empty the vault; it receives nothing
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Which vault to write, where there are several: the start of its id
    #[arg(long, value_name = "HEX", requires = "out")]
    id: Option<String>,
}

pub fn run(context: &Context, command: &VaultCommand) -> Result<()> {
    match command {
        VaultCommand::Create(args) => create(context, args),
        VaultCommand::Renew(args) => renew(context, args),
        VaultCommand::Claim(args) => claim(context, args),
        VaultCommand::Find(args) => find(context, args),
    }
}

fn create(context: &Context, args: &VaultCreate) -> Result<()> {
    files::ensure_absent(&args.out)?;
    let owner = args.owner.read()?;
    let wallet = context.wallet()?;
    let funds = wallet.funds();
    let typed = args.owner.public_key.as_ref();
    typed.map(|it| funds.check_key(it)).transpose()?;
    let heir = wallet.network().parse_address(&args.heir);
    let heir = heir.map_err(|cause| cause.about("--heir"))?;
    let choice = args.owner.choice.choice();
    let vault = funds.new_vault(&owner, &choice, heir, args.after)?;
    let receiving = funds.receiving(&vault.clone().into(), &choice)?;
    let missing = funds.missing_cells(&vault)?;

    context.ui.warn_about(&receiving.place);
    for cell in &missing {
        context.ui.warn(&cell.to_string());
    }
    let (text, mut report) = report::address(&receiving);
    report["missing_cells"] = json!(missing);
    let advice = "Run `vault renew` at least twice within each such time.";
    write(context, &vault, &args.out, (text, report), advice)
}

fn find(context: &Context, args: &VaultFind) -> Result<()> {
    args.out.as_deref().map(files::ensure_absent).transpose()?;
    let holder = args.holder.read()?;
    let wallet = context.wallet()?;
    if let Some(path) = &args.out {
        let vault = wallet.funds().find_vault(&holder, args.id.as_deref())?;
        let heading = "A vault that was only found\n".into();
        let advice = "It can be emptied with --vault, and receives nothing.";
        return write(context, &vault, path, (heading, json!({})), advice);
    }
    let vaults = wallet.funds().vaults(&holder)?;
    let mut text = vault::statuses(&vaults);
    if vaults.is_empty() {
        let network = wallet.network();
        text = format!("No vault with a cell on {network} names this holder.");
    }
    let rows = Vec::from_iter(vaults.iter().map(VaultReport::from));
    let report = json!({ "genesis_hash": wallet.network().0, "vaults": rows });
    context.ui.report(&text, &report)
}

fn write(
    context: &Context,
    vault: &Vault,
    path: &Path,
    (heading, mut report): (String, Value),
    advice: &str,
) -> Result<()> {
    let terms = VaultTerms::new(vault)?;
    files::create(path, &vault.to_text()?)?;
    let name = files::name(path);
    let text = format!("{heading}{}Wrote {name}. {advice}", vault::terms(&terms));
    report["vault"] = json!(terms);
    report["file"] = name.into();
    context.ui.report_written(&text, &report);
    Ok(())
}

fn renew(context: &Context, args: &VaultRenew) -> Result<()> {
    let vault = read_vault(&args.vault)?;
    let keys = read_key_files(&args.signing.key_file)?;
    let wallet = args.signing.wallet(context)?;
    let mut order = Renew::new(&wallet.funds(), &vault)?;
    order.timing = args.now.timing();
    order.code_deps = args.signing.code.cell_dep.clone();
    let run = args
        .signing
        .carry_out(context, &wallet, &order, &keys, "renew");
    let Some((outcome, mut text, mut report)) = run? else {
        return Ok(());
    };
    // The payment is made, and is to be reported whether or not the dates can be read.
    if let (false, Ok(status)) = (
        args.signing.send.dry_run,
        wallet.funds().vault_status(&vault),
    ) {
        text += &vault::status(&status);
        report["vault"] = json!(VaultReport::from(&status));
    }
    outcome.finish(&text, report)
}

fn claim(context: &Context, args: &VaultClaim) -> Result<()> {
    let signing = &args.signing;
    let keys = read_key_files(&signing.key_file)?;
    let holder = match (&args.multisig, &args.public_key, &keys[..]) {
        (Some(path), ..) => Holder::Multisig(holders::read_multisig(path)?),
        (_, Some(typed), _) => Holder::Key(typed.key.clone()),
        (.., [only]) => Holder::Key(only.public_key().clone()),
        _ => {
            let flags = "one --key-file, --public-key or --multisig";
            return Err(error!(Input, "name the heir with {flags}"));
        }
    };
    let wallet = signing.wallet(context)?;
    let order = Inherit {
        heir: wallet.sources(&holder, &LockChoice::default())?,
        code_deps: signing.code.cell_dep.clone(),
    };
    match signing.carry_out(context, &wallet, &order, &keys, "claim")? {
        Some((outcome, text, report)) => outcome.finish(&text, report),
        None => Ok(()),
    }
}

impl Signing {
    fn wallet<'a>(&'a self, context: &'a Context) -> Result<Wallet<'a>> {
        match &self.out {
            Some(path) => {
                files::ensure_absent(path)?;
                context.wallet_for_file(self.fee.fees())
            }
            None => Sender::new(context, &self.send)?.wallet(self.fee.fees()),
        }
    }

    /// Sends the order of `vault COMMAND`, and says what it leaves. With a file there is no more to do.
    fn carry_out<'a>(
        &'a self,
        context: &'a Context,
        wallet: &'a Wallet,
        order: &dyn Order,
        files: &[KeyFile],
        command: &str,
    ) -> Result<Option<(Outcome<'a>, String, Value)>> {
        if let Some(path) = &self.out {
            write_file(context, wallet, wallet.begin_file(order, None)?, path)?;
            return Ok(None);
        }
        let sender = Sender::new(context, &self.send)?;
        let payment = sender.begin(wallet, order)?;
        let (text, report) = remainder(payment.plan(), command);
        if payment.is_idle() {
            context.ui.warn_of_notes(&payment.plan().notes);
            let why = if text.is_empty() {
                "no such vault has a cell"
            } else {
                text.trim_end()
            };
            return Err(error!(Funds, "there is nothing to {command} now:\n{why}"));
        }
        let keys = Vec::from_iter(files.iter().map(|it| LockedKey::new(&context.ui, it)));
        let outcome = sender.send(payment.sign_with(&secrets::signers(&keys))?)?;
        Ok(Some((outcome, text, report)))
    }
}

/// What a run of `vault COMMAND` leaves for a later one.
fn remainder(plan: &Plan, command: &str) -> (String, Value) {
    let (mut text, left) = report::left_cells(&plan.left, "Left ");
    let (stakes, rows) = dao::describe(&plan.waiting);
    text += &stakes;
    let requested = plan
        .waiting
        .iter()
        .filter(|it| it.phase == Phase::Requested);
    let due = plan.left.iter().filter_map(|(_, why)| why.due());
    let dates = requested
        .map(|it| it.cycle_ends)
        .chain(due.map(|it| it.about));
    let come_back = dates.min().map(date_to_text);
    if let Some(date) = &come_back {
        text += &format!("Come back from about {date}, and run `vault {command}` again.\n");
    }
    let report = json!({ "left": left, "dao": rows, "come_back": come_back });
    (text, report)
}
