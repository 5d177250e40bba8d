//! Deployment records on disk, and ckb-cli's migration files.

use std::io;
use std::path::{Path, PathBuf};

use ckb_types::H256;
use ckb_types::packed::OutPoint;
use serde::{Deserialize, Serialize};

use super::registry::Registry;
use super::{Deployment, LockKind};
use crate::Result;
use crate::error::{ensure, error};
use crate::files::{self, Format};
use crate::text::{out_point_to_text, parse_hex_array, parse_out_point, printable};
use crate::tx::Network;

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

pub(super) fn folder(home: &Path, network: &Network, name: &str) -> PathBuf {
    home.join(format!("{:#x}", network.0)).join(name)
}

pub fn save(home: &Path, network: &Network, deployment: &Deployment) -> Result<PathBuf> {
    let record = Record {
        genesis_hash: network.0.clone(),
        lock: deployment.kind.name().into(),
        set: deployment.kind.set().map(|set| set.to_string()),
        data_hash: deployment.data_hash.clone(),
        out_point: out_point_to_text(&deployment.out_point),
    };
    let folder = folder(home, network, "deployments");
    std::fs::create_dir_all(&folder).map_err(|cause| files::io_error(&folder, cause))?;
    let path = folder.join(format!("{}.json", record.out_point.replace(':', "-")));
    files::replace(&path, &record.to_text())?;
    Ok(path)
}

pub fn load(home: &Path, network: &Network) -> Result<Registry> {
    let folder = folder(home, network, "deployments");
    let paths = std::fs::read_dir(&folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = match paths {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
        listed => listed.map_err(|cause| files::io_error(&folder, cause))?,
    };
    paths.retain(|path| path.extension().is_some_and(|it| it == "json"));
    paths.sort();
    let read = |path: &PathBuf| files::load(path, files::SMALL_FILE, |text| parse(text, network));
    let deployments = paths.iter().map(read).collect::<Result<_>>()?;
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
pub fn read_migration(path: &Path, name: Option<&str>) -> Result<(OutPoint, H256)> {
    files::load(path, files::SMALL_FILE, |text| {
        let recipes = files::parse_json::<Migration>(text)?.cell_recipes;
        let is_meant = |recipe: &&Recipe| name.is_none_or(|name| name.trim() == recipe.name);
        let [recipe] = recipes.iter().filter(is_meant).collect::<Vec<_>>()[..] else {
            let names: Vec<&str> = recipes.iter().map(|recipe| recipe.name.as_str()).collect();
            let names = printable(names.join(", "));
            return Err(error!(
                Input,
                "choose one of its cells with --name: [{names}]"
            ));
        };
        let hash = |text, field| parse_hex_array::<32>(text).map_err(|cause| cause.about(field));
        let out_point = OutPoint::new(hash(&recipe.tx_hash, "tx_hash")?.into(), recipe.index);
        Ok((out_point, H256(hash(&recipe.data_hash, "data_hash")?)))
    })
}
