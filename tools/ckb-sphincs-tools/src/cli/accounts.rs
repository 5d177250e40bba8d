//! `address` and `balance`. Neither needs a passphrase.

use ckb_types::packed::Script;
use serde_json::{Value, json};

use super::args::{Address, Balance, PublicNetwork};
use super::context::Context;
use super::holder::Holder;
use super::review;
use super::ui::shannons;
use crate::Result;
use crate::error::ensure;
use crate::text::to_hex;
use crate::tx::{Ckb, Network, Owner, total};
use crate::wallet::registry::{Registry, hash_type_name};
use crate::wallet::{Deployment, Holdings};

pub fn address(context: &Context, args: &Address) -> Result<()> {
    let (holder, choice) = (Holder::from_args(&args.holder)?, &args.holder.choice);
    let (network, deployment) = match args.offline {
        None => {
            let node = context.node()?;
            let wallet = context.wallet(&node)?;
            let deployment = holder.target(&wallet.registry, choice)?;
            wallet.destination(deployment.lock(&holder.owners(&deployment)[0]), false)?;
            (wallet.network().clone(), deployment)
        }
        Some(network) => {
            let network = match network {
                PublicNetwork::Mainnet => Network::MAINNET,
                PublicNetwork::Testnet => Network::TESTNET,
            };
            let deployment = holder.target(&context.registry(&network)?, choice)?;
            context
                .ui
                .warn("with no node, it is not checked that the lock's code is live");
            (network, deployment)
        }
    };
    let (text, report) = address_report(&network, &deployment, &holder.owners(&deployment)[0])?;
    context.ui.report(&text, &report)
}

pub fn address_report(
    network: &Network,
    deployment: &Deployment,
    owner: &Owner,
) -> Result<(String, Value)> {
    let lock = deployment.lock(owner);
    let (address, description) = (network.address(&lock)?, describe(deployment, owner));
    let (code_hash, args) = (to_hex(lock.code_hash().raw_data()), to_hex(owner.args()));
    let hash_type = hash_type_name(&lock);
    let text = format!(
        "{address}\n  network    {network}\n  lock       {description}\n  code hash  {code_hash} \
         ({hash_type})\n  args       {args}\n"
    );
    let report = json!({
        "address": address,
        "genesis_hash": network.0,
        "lock": deployment.kind.name(),
        "description": description,
        "upgradable": deployment.is_upgradable(),
        "script": { "code_hash": code_hash, "hash_type": hash_type, "args": args },
    });
    Ok((text, report))
}

fn describe(deployment: &Deployment, owner: &Owner) -> String {
    format!("{owner} ({})", deployment.origin())
}

/// A place to look for funds.
struct Place {
    lock: Script,
    description: String,
    /// Places that most users never fund are shown only if they hold something.
    is_usual: bool,
}

pub fn balance(context: &Context, args: &Balance) -> Result<()> {
    let node = context.node()?;
    let wallet = context.wallet(&node)?;
    let (network, registry) = (wallet.network(), &wallet.registry);
    let places = match &args.address {
        None => places(&Holder::from_args(&args.holder)?, args, registry)?,
        Some(address) => {
            let lock = network.parse_address(address)?;
            vec![Place {
                description: registry.describe(&lock),
                lock,
                is_usual: true,
            }]
        }
    };

    let (mut text, mut rows, mut all_spendable, mut all_held) =
        (String::new(), Vec::new(), 0u64, 0u64);
    for Place {
        lock,
        description,
        is_usual,
    } in places
    {
        let Holdings { spendable, left } = wallet.holdings([&lock])?;
        if !is_usual && spendable.is_empty() && left.is_empty() {
            continue;
        }
        let (address, cells, free) = (network.address(&lock)?, spendable.len(), total(&spendable));
        let held = free.saturating_add(total(left.iter().map(|(cell, _)| cell)));
        let (left_text, left) = review::left_cells(&left, "  not spendable: ");
        text += &format!(
            "{address}\n  {description}\n  spendable: {} in {}\n",
            Ckb(free),
            review::cells(cells)
        );
        text += &left_text;
        rows.push(json!({
            "address": address,
            "description": description,
            "spendable": shannons(free),
            "spendable_cells": cells,
            "total": shannons(held),
            "left": left,
        }));
        all_spendable = all_spendable.saturating_add(free);
        all_held = all_held.saturating_add(held);
    }
    ensure!(
        !rows.is_empty(),
        Refused,
        "no deployment on {network} fits, so there is no address to look at: use `deployment add`"
    );
    text += &format!(
        "Spendable on {network}: {} of {}",
        Ckb(all_spendable),
        Ckb(all_held)
    );
    let report = json!({
        "genesis_hash": network.0,
        "spendable": shannons(all_spendable),
        "total": shannons(all_held),
        "addresses": rows,
    });
    context.ui.report(&text, &report)
}

/// Includes the embedded locks without a record, so that losing the records hides no funds.
fn places(holder: &Holder, args: &Balance, registry: &Registry) -> Result<Vec<Place>> {
    holder.check_network(&registry.network)?;
    let recorded = registry.distinct();
    let is_recorded = |it: &Deployment| recorded.iter().any(|r| r.code_hash == it.code_hash);
    let unrecorded = registry.embedded.iter().filter(|it| !is_recorded(it));
    let deployments = recorded.iter().copied().chain(unrecorded);
    let mut places = Vec::new();
    for deployment in deployments.filter(|it| args.holder.choice.allows(it)) {
        let hint = match is_recorded(deployment) {
            true => "",
            false => ", not recorded here: use `deployment add` or `deploy` to spend",
        };
        for (form, owner) in holder.owners(deployment).iter().enumerate() {
            places.push(Place {
                lock: deployment.lock(owner),
                description: describe(deployment, owner) + hint,
                is_usual: form == 0 && is_recorded(deployment),
            });
        }
    }
    Ok(places)
}
