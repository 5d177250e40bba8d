//! Deployment records, and ckb-cli's migration files.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::format::parse_json;
use ckb_sphincs_core::provenance::{Build, Keeping, Provenance};
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::text::parse_hex_array;
use ckb_types::H256;
use ckb_types::packed::OutPoint;
use serde::Deserialize;

use crate::cause::Cause;
use crate::store::{ChangeSet, Store};

/// Returns where the record is.
pub(crate) fn save(
    store: &dyn Store,
    network: &Network,
    deployment: &Deployment,
    is_safe: bool,
) -> Result<String> {
    let changes = ChangeSet {
        safe_cells: Vec::from_iter(is_safe.then(|| deployment.out_point().clone())),
        saved_deployments: vec![deployment.clone()],
        ..ChangeSet::default()
    };
    // Only payments can conflict.
    let _ = store.apply(network, &changes)?;
    Ok(store.place(network))
}

pub(crate) fn remove(store: &dyn Store, network: &Network, deployment: &Deployment) -> Result<()> {
    let changes = ChangeSet {
        removed_deployments: vec![deployment.out_point().clone()],
        ..ChangeSet::default()
    };
    store.apply(network, &changes).map(drop)
}

/// The locks that are known on a chain, with the deployments that `store` has for it.
pub fn load(store: &dyn Store, network: &Network) -> Result<Registry> {
    let mut registry = Registry::new(network.clone(), store.deployments(network)?);
    // Only there does a rule depend on them.
    if *network == Network::MAINNET {
        for cell in store.safe_cells(network)? {
            registry.mark_safe(&cell);
        }
    }
    Ok(registry)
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

/// The cell that a restore must record to find this code again. A released lock in a permanent cell
/// is found without help.
pub fn cell_to_record<'c>(code: &'c Provenance, registry: &Registry) -> Option<&'c OutPoint> {
    let is_kept = matches!(code.keeping, Keeping::Permanent(_)) || code.build == Build::Nervos;
    if is_kept && registry.is_built_in(&code.deployment) {
        return None;
    }
    let recorded = code.deployment.out_point();
    let may_hold_it = code.keeping == Keeping::Unchecked && !recorded.is_null();
    code.cell().or(may_hold_it.then_some(recorded))
}
