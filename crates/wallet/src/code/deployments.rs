//! Deployment records, and ckb-cli's migration files.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::format::{Format, parse_json};
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::text::{out_point_to_text, parse_hex_array, parse_out_point};
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::H256;
use ckb_types::packed::OutPoint;
use serde::{Deserialize, Serialize};

use crate::cause::Cause;
use crate::store::{Shelf, Store};

const SHELF: &str = "deployments";

/// One file for each code cell, so that runs never have to share one.
#[derive(Serialize, Deserialize)]
struct Record {
    genesis_hash: H256,
    lock: String,
    set: Option<String>,
    data_hash: H256,
    out_point: String,
}

impl Format for Record {
    const NAME: &'static str = "ckb-sphincs-deployment";
}

pub(crate) fn save(
    store: &dyn Store,
    network: &Network,
    deployment: &Deployment,
) -> Result<String> {
    let record = Record {
        genesis_hash: network.0.clone(),
        lock: deployment.kind().name().into(),
        set: deployment.kind().set().map(|set| set.to_string()),
        data_hash: deployment.data_hash().clone(),
        out_point: out_point_to_text(deployment.out_point()),
    };
    let (shelf, name) = (
        Shelf::new(network, SHELF),
        record.out_point.replace(':', "-"),
    );
    store.write(&shelf, &name, &record.to_text())?;
    Ok(store.place(&shelf, &name))
}

/// Goes by what each record says, as a file that was copied may have any name.
pub(crate) fn remove(store: &dyn Store, network: &Network, deployment: &Deployment) -> Result<()> {
    let shelf = Shelf::new(network, SHELF);
    for name in store.list(&shelf)? {
        let text = store.read(&shelf, &name)?;
        if text.is_some_and(|text| parse(&text, network).is_ok_and(|it| it == *deployment)) {
            store.remove(&shelf, &name)?;
        }
    }
    Ok(())
}

/// The locks that are known on a chain, with the deployments that `store` has for it.
pub fn load(store: &dyn Store, network: &Network) -> Result<Registry> {
    let shelf = Shelf::new(network, SHELF);
    let mut names = store.list(&shelf)?;
    names.sort();
    let mut deployments = Vec::new();
    for name in names {
        // Going on without it would hide funds, or choose another lock.
        let vanished = || error!(File, "was there a moment ago and is gone: try again");
        let text = store.read(&shelf, &name)?.ok_or_else(vanished);
        let parsed = text.and_then(|text| parse(&text, network));
        let about = |cause: ckb_sphincs_core::Error| cause.about(store.place(&shelf, &name));
        deployments.push(parsed.map_err(about)?);
    }
    Ok(Registry::new(network.clone(), deployments))
}

fn parse(text: &str, network: &Network) -> Result<Deployment> {
    let record = Record::from_text(text)?;
    ensure!(
        record.genesis_hash == network.0,
        File,
        "is the record of another chain"
    );
    let kind = match (record.lock.as_str(), record.set) {
        ("single", Some(set)) => LockKind::Single(set.parse()?),
        ("all-in-one", None) => LockKind::AllInOne,
        _ => return Err(error!(File, "is damaged: it names no known lock")),
    };
    let out_point = parse_out_point(&record.out_point)?;
    Ok(Deployment::new(kind, record.data_hash, out_point))
}

#[derive(Deserialize)]
struct Migration {
    cell_recipes: Vec<Recipe>,
}

#[derive(Deserialize)]
struct Recipe {
    name: String,
    tx_hash: String,
    index: u32,
    data_hash: String,
}

/// The out point and data hash of the cell called `name` in a migration file, or of its only cell.
pub fn parse_migration(text: &str, name: Option<&str>) -> Result<(OutPoint, H256)> {
    let recipes = parse_json::<Migration>(text)?.cell_recipes;
    let is_meant = |recipe: &&Recipe| name.is_none_or(|name| name.trim() == recipe.name);
    let [recipe] = recipes.iter().filter(is_meant).collect::<Vec<_>>()[..] else {
        let names = recipes.iter().map(|recipe| recipe.name.clone());
        return Err(Cause::WhichMigrationCell(names.collect()).into());
    };
    let hash = |text, field| parse_hex_array::<32>(text).map_err(|cause| cause.about(field));
    let out_point = OutPoint::new(hash(&recipe.tx_hash, "tx_hash")?.into(), recipe.index);
    Ok((out_point, H256(hash(&recipe.data_hash, "data_hash")?)))
}
