//! The `multisig` commands.

use std::path::{Path, PathBuf};

use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::multisig::Multisig;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::public_key::{self, TypedKey};
use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::tx_file::{MAX_FILE_LEN, TxFile};
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_node::{files, key_files};
use ckb_sphincs_wallet::{Holder, LockChoice, Receiving};
use clap::{ArgGroup, Args, Subcommand};
use serde_json::{Value, json};

use crate::context::Context;
use crate::input::holders::read_multisig;
use crate::output::{advice, report};

#[derive(Subcommand)]
pub enum MultisigCommand {
    /// Make an address from public keys, and the file that describes it
    Create(MultisigCreate),
    /// Check a file, and show its address and keys; needs no node
    Show(MultisigShow),
    /// Rebuild a lost file from a transaction file, or from an address that has spent
    Import(MultisigImport),
}

#[derive(Args)]
pub struct MultisigCreate {
    /// How many keys must sign
    #[arg(long, value_name = "M")]
    pub threshold: usize,
    /// How many of the first keys must be among them
    #[arg(long, value_name = "R", default_value_t = 0)]
    pub required: usize,
    /// A public key; repeat it for each, in the order that is to be part of the address
    #[arg(long, value_name = "KEY", required = true)]
    pub public_key: Vec<TypedKey>,
    /// Which deployment, where there are several: the start of its code hash
    #[arg(long, value_name = "HEX", value_parser = LockChoice::parse_deployment)]
    pub deployment: Option<String>,
    /// The file to write; it must not exist
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
}

#[derive(Args)]
#[command(group(ArgGroup::new("shown").required(true).args(["file", "multisig"])))]
pub struct MultisigShow {
    /// A file from `multisig create`
    pub file: Option<PathBuf>,
    /// The same, as other commands name it
    #[arg(long, value_name = "FILE")]
    pub multisig: Option<PathBuf>,
    /// Fail unless this key is one of its keys; no passphrase is needed
    #[arg(long, value_name = "FILE")]
    pub key_file: Option<PathBuf>,
}

#[derive(Args)]
#[command(group(ArgGroup::new("source").required(true).args(["file", "tx_file", "address"])))]
pub struct MultisigImport {
    /// A file from `tx build`, signed or not; needs no node
    pub file: Option<PathBuf>,
    /// The same, by name
    #[arg(long, value_name = "FILE")]
    pub tx_file: Option<PathBuf>,
    /// The multisig's address, which must have spent
    #[arg(long)]
    pub address: Option<String>,
    /// The file to write; it must not exist
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
}

pub fn run(context: &Context, command: MultisigCommand) -> Result<()> {
    match command {
        MultisigCommand::Create(args) => create(context, args),
        MultisigCommand::Show(args) => show(context, &args),
        MultisigCommand::Import(args) => import(context, &args),
    }
}

fn create(context: &Context, args: MultisigCreate) -> Result<()> {
    files::ensure_absent(&args.out)?;
    let choice = LockChoice {
        deployment: args.deployment,
        lock: None,
    };
    let wallet = context.wallet()?;
    let funds = wallet.funds();
    let multisig =
        funds.new_multisig_of(args.required, args.threshold, &args.public_key, &choice)?;
    let place = wallet.codes().place(multisig.lock.clone())?;
    write(context, &multisig, &place, &args.out)
}

fn show(context: &Context, args: &MultisigShow) -> Result<()> {
    let path = args.file.as_ref().or(args.multisig.as_ref());
    let multisig = read_multisig(path.expect("clap requires the file"))?;
    let place = unchecked_place(&multisig, context)?;
    let (mut text, mut report) = describe(context, &multisig, &place)?;
    if let Some(path) = &args.key_file {
        let file = key_files::read(path)?;
        let name = files::name(path);
        let mut keys = multisig.config.keys().iter();
        let at = keys.position(|key| key == file.public_key());
        let at = at.ok_or_else(|| error!(Refused, "{name} is NOT a key of this multisig"))?;
        text += &format!("{name} is key {}.\n", at + 1);
        report["own_key"] = (at + 1).into();
    }
    context.ui.warn_about(&place);
    context.ui.report(&text, &report)
}

fn import(context: &Context, args: &MultisigImport) -> Result<()> {
    files::ensure_absent(&args.out)?;
    if let Some(address) = &args.address {
        let wallet = context.wallet()?;
        let multisig = wallet
            .funds()
            .multisig_at(&wallet.network().parse_address(address)?)?;
        let place = wallet.codes().place(multisig.lock.clone())?;
        return write(context, &multisig, &place, &args.out);
    }
    let path = args.file.as_ref().or(args.tx_file.as_ref());
    let parse = |text: &str| Multisig::of_file(&TxFile::parse(text)?);
    let multisig = files::load(path.expect("clap requires a source"), MAX_FILE_LEN, parse)?;
    let place = unchecked_place(&multisig, context)?;
    context
        .ui
        .warn("the file's maker chose these keys: compare the address with your own note");
    write(context, &multisig, &place, &args.out)
}

/// The multisig's address, as far as it can be judged with no node.
fn unchecked_place(multisig: &Multisig, context: &Context) -> Result<Place> {
    let registry = context.registry(&multisig.network)?;
    Multisig::check_lock(&multisig.lock, &registry)?;
    Place::of(multisig.lock.clone(), &registry)
}

fn write(context: &Context, multisig: &Multisig, place: &Place, path: &Path) -> Result<()> {
    let (text, mut report) = describe(context, multisig, place)?;
    context.ui.warn_about(place);
    files::create(path, &multisig.to_text()?)?;
    let name = files::name(path);
    report["file"] = name.as_str().into();
    let text = format!(
        "{text}Wrote {name}. Give every signer a copy: spending needs all its keys in their order."
    );
    context.ui.report_written(&text, &report);
    Ok(())
}

/// A file is needed to spend, so it is checked and written even where its address is not given.
fn describe(context: &Context, multisig: &Multisig, place: &Place) -> Result<(String, Value)> {
    let config = &multisig.config;
    let owner = Owner::AllInOne(config.clone());
    let registry = context.registry(&multisig.network)?;
    let verdict = Holder::Multisig(multisig.clone()).check_may_show(place, &registry);
    let (mut text, mut report) = match verdict {
        Ok(()) => report::address(&Receiving {
            network: multisig.network.clone(),
            owner,
            place: place.clone(),
        }),
        Err(refusal) => {
            let why = advice::message(&refusal);
            let text = format!("No address is shown: {why}.\n  policy     {owner}\n");
            (text, json!({ "address": null, "withheld": [why] }))
        }
    };
    text += &key_lines(config);
    report["threshold"] = config.threshold().into();
    report["required"] = config.required().into();
    report["keys"] = json!(Vec::from_iter(config.keys().iter().map(public_key::encode)));
    Ok((text, report))
}

pub fn key_lines(config: &Config) -> String {
    let line = |(at, key)| {
        let mark = if at < config.required() {
            " (required)"
        } else {
            ""
        };
        format!("  key {:<7}{}{mark}\n", at + 1, public_key::encode(key))
    };
    config.keys().iter().enumerate().map(line).collect()
}
