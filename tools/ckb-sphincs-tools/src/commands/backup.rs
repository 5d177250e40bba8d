//! `backup`: the sheet to keep with a recovery phrase. Nothing here unlocks a key.

use std::path::PathBuf;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::keyfile::Derivation;
use ckb_sphincs_core::multisig::Multisig;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::provenance::{Build, Keeping, Provenance};
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::sphincs::PublicKey;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::vault::Vault;
use ckb_sphincs_core::{ErrorKind, Result, public_key};
use ckb_sphincs_node::key_files;
use ckb_sphincs_wallet::report::{PlaceReport, VaultTerms};
use ckb_sphincs_wallet::{Cause, Holder, deployments};
use clap::{ArgGroup, Args};
use serde_json::{Value, json};

use super::multisig::key_lines;
use crate::context::Context;
use crate::input::holders::{PublicNetwork, read_shared};
use crate::output::report::PROGRAM;
use crate::output::{self, advice};

const HEADING: &str = "Backup sheet. Keep it with the recovery phrase. Nothing on it is secret, but \
                       it shows\nwhich funds are yours.\n\n";
const UNKNOWN_ACCOUNT: &str = "not recorded in this file. `recover` finds it, if the key came \
                               from a phrase.\n             A key of the 2023 tool did not: keep \
                               its file";

#[derive(Args)]
#[command(group(ArgGroup::new("holder").required(true).args(["key_file", "multisig", "vault"])))]
pub struct Backup {
    /// A key file; no passphrase is needed
    #[arg(long, value_name = "FILE")]
    pub key_file: Option<PathBuf>,
    /// A file from `multisig create`
    #[arg(long, value_name = "FILE")]
    pub multisig: Option<PathBuf>,
    /// A file from `vault create`
    #[arg(long, value_name = "FILE")]
    pub vault: Option<PathBuf>,
    /// Show this network's addresses, and use no node
    #[arg(long, value_name = "NETWORK", ignore_case = true)]
    pub offline: Option<PublicNetwork>,
}

pub fn run(context: &Context, args: &Backup) -> Result<()> {
    let file = args.key_file.as_deref().map(key_files::read).transpose()?;
    let holder = match &file {
        Some(file) => Holder::Key(file.public_key().clone()),
        None => read_shared(&args.multisig, &args.vault)?.expect("clap requires one"),
    };
    let (network, places) = addresses(context, &holder, args.offline.map(Network::from))?;
    let codes = Vec::from_iter(places.iter().filter_map(|it| it.code.as_ref()));
    let registry = network
        .as_ref()
        .map(|it| context.registry(it))
        .transpose()?;
    let add = |code: &&Provenance| add_command(code, registry.as_ref()?);
    let mut commands = Vec::from_iter(codes.iter().filter_map(add));
    commands.dedup();
    let (about, mut report) = match &holder {
        Holder::Key(key) => of_key(key, file.and_then(|it| it.derivation()), &mut commands),
        Holder::Multisig(multisig) => of_multisig(multisig, &mut commands),
        Holder::Vault(vault) => of_vault(vault, &mut commands)?,
    };

    let mut text = HEADING.to_owned() + &about;
    if let Some(network) = &network {
        text += &format!("  network    {network}\n");
    }
    text += "\n";
    let mut shown = Vec::new();
    let mut withheld = Vec::new();
    for place in &places {
        match registry
            .iter()
            .try_for_each(|it| holder.check_may_show(place, it))
        {
            Ok(()) => {
                text += &format!("{}\n", place.address);
                shown.push(PlaceReport::from(place));
            }
            Err(refusal) => {
                text += &format!("No address is shown, as {refusal}.\n");
                withheld.push(advice::message(&refusal));
            }
        }
        text += &lock_lines(place);
    }
    if places.is_empty() {
        text +=
            "No address is listed. The commands below find the funds under any released lock.\n";
    }
    text += "\nTo restore, on any machine with a node:\n";
    text.extend(commands.iter().map(|line| format!("  {line}\n")));
    report["genesis_hash"] = json!(network.map(|it| it.0));
    report["addresses"] = json!(shown);
    report["withheld"] = withheld.into();
    report["commands"] = commands.into();
    context.ui.report(&text, &report)
}

/// With no node, a key has addresses only if a network is named.
fn addresses(
    context: &Context,
    holder: &Holder,
    offline: Option<Network>,
) -> Result<(Option<Network>, Vec<Place>)> {
    let network = match offline {
        Some(network) => Some(network),
        None => match context.wallet() {
            Ok(wallet) => {
                let places = wallet.funds().addresses(holder)?;
                return Ok((Some(wallet.network().clone()), places));
            }
            Err(failure) if failure.kind() != ErrorKind::Node => return Err(failure),
            Err(failure) => {
                context
                    .ui
                    .warn(&format!("{failure}. The sheet names no code cell"));
                holder.network_despite(&failure).cloned()
            }
        },
    };
    let places = match &network {
        Some(network) => holder.usual_places(&context.registry(network)?)?,
        None => Vec::new(),
    };
    Ok((network, places))
}

fn of_key(
    key: &PublicKey,
    from: Option<Derivation>,
    commands: &mut Vec<String>,
) -> (String, Value) {
    let set = key.set();
    let written = public_key::encode(key);
    let account = from.map_or(UNKNOWN_ACCOUNT.into(), |it| it.account.to_string());
    let mut flags = from.map_or(String::new(), |it| format!(" --account {}", it.account));
    if from.is_some_and(|it| it.seed_passphrase) {
        flags += " --seed-passphrase";
    }
    commands.extend([
        format!("{PROGRAM} recover key.json --set {set}{flags} --public-key {written}"),
        format!("{PROGRAM} balance --key-file key.json"),
    ]);
    let text = format!("  set        {set}\n  account    {account}\n  public key {written}\n");
    let report = json!({
        "set": set.to_string(),
        "account": from.map(|it| it.account),
        "seed_passphrase": from.map(|it| it.seed_passphrase),
        "checksummed_key": written,
    });
    (text, report)
}

fn of_multisig(multisig: &Multisig, commands: &mut Vec<String>) -> (String, Value) {
    let config = &multisig.config;
    let keys = Vec::from_iter(config.keys().iter().map(public_key::encode));
    let threshold = config.threshold();
    let required = config.required();
    let listed = String::from_iter(
        keys.iter()
            .map(|key| format!(" \\\n    --public-key {key}")),
    );
    commands.extend([
        format!(
            "{PROGRAM} multisig create --out multisig.json --threshold {threshold} --required \
             {required} \\\n    --deployment {:#x}{listed}",
            multisig.lock.code_hash()
        ),
        format!("{PROGRAM} balance --multisig multisig.json"),
        "# Each signer runs only the line of their own key, with their own phrase:".into(),
    ]);
    let recover = |(key, at)| format!("{PROGRAM} recover key-{at}.json --public-key {key}");
    commands.extend(keys.iter().zip(1..).map(recover));
    let policy = Owner::AllInOne(config.clone());
    let text = format!("  policy     {policy}\n{}", key_lines(config));
    let report = json!({ "threshold": threshold, "required": required, "keys": keys });
    (text, report)
}

fn of_vault(vault: &Vault, commands: &mut Vec<String>) -> Result<(String, Value)> {
    let terms = VaultTerms::new(vault)?;
    let heir = terms.heir.as_ref().ok_or(Cause::VaultOnlyFound)?;
    let owner = match vault.owner().keys() {
        [key] => format!("--public-key {}", public_key::encode(key)),
        _ => "--multisig multisig.json".into(),
    };
    commands.extend([
        "# First restore the owner, by the owner's own sheet. The heir needs only `vault claim`."
            .into(),
        format!(
            "{PROGRAM} vault create --out vault.json {owner} \\\n    --deployment {:#x} \\\n    \
             --heir {heir} --after {}epochs",
            vault.owner_lock().code_hash(),
            terms.delay_epochs
        ),
        format!("{PROGRAM} balance --vault vault.json"),
    ]);
    Ok((output::vault::terms(&terms), json!({ "vault": terms })))
}

fn add_command(code: &Provenance, registry: &Registry) -> Option<String> {
    let cell = out_point_to_text(deployments::cell_to_record(code, registry)?);
    Some(advice::add_command(code.deployment.kind(), &cell))
}

fn lock_lines(place: &Place) -> String {
    let mut text = format!("  lock       {}\n", place.description);
    if place.is_unknown {
        text += "  This machine has no record of that code. Note its cell here: a restore starts \
                 with `deployment add`.\n";
    }
    if let Some(code) = &place.code {
        let hash = code.deployment.data_hash();
        text += &format!("  data hash  {hash:#x}\n  code cell  {code}\n");
        if code.build != Build::Nervos && !matches!(code.keeping, Keeping::Permanent(_)) {
            let again = advice::deploy_command(code);
            text += &format!("  If no cell has this code, anyone can put it back with {again}.\n");
        }
    }
    text
}
