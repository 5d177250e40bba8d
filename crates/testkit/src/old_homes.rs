//! Home folders in the formats of earlier releases.

use std::fs;
use std::path::{Path, PathBuf};

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_wallet::store::{Attempt, AttemptState, Record};
use ckb_types::H256;
use ckb_types::packed::{Byte32, OutPoint};
use ckb_types::prelude::*;
use serde_json::{Value, json};

use crate::read_json;

/// What a release left behind when `make old-homes` ran it. It is named by its commit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Release(pub &'static str);

impl Release {
    pub const FIRST: Self = Self("ffae296");
    pub const SECOND: Self = Self("5d56ba8");

    /// It has `home`, the transaction files that the release built, and `scenario.json`.
    pub fn folder(self) -> PathBuf {
        let crate_folder = Path::new(env!("CARGO_MANIFEST_DIR"));
        crate_folder.join("old-homes").join(self.0)
    }

    /// The `genesis_hash`, the `committed` transactions, and by name, the `payments`. Each of those
    /// has its `command` and its `tx_hash`.
    pub fn scenario(self) -> Value {
        read_json(self.folder().join("scenario.json"))
    }

    pub fn network(self) -> Network {
        Network(serde_json::from_value(self.scenario()["genesis_hash"].take()).unwrap())
    }

    /// The transaction of the payment with this name.
    pub fn tx_hash(self, name: &str) -> Byte32 {
        let hash = self.scenario()["payments"][name]["tx_hash"].take();
        serde_json::from_value::<H256>(hash).expect(name).into()
    }
}

/// Copies a folder over another, as `rsync` does: a folder takes the place of a file.
pub fn copy_over(from: &Path, to: &Path) {
    if !from.is_dir() {
        fs::copy(from, to).unwrap();
        return;
    }
    if to.is_file() {
        fs::remove_file(to).unwrap();
    }
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        copy_over(&entry.path(), &to.join(entry.file_name()));
    }
}

/// Writes records into one chain's folder as the second release did, for cases that are too rare
/// or too many to make with that release. Each call returns the file's path.
pub struct OldWriter(pub PathBuf);

impl OldWriter {
    fn write(&self, path: String, format: &str, mut content: Value) -> PathBuf {
        content["format"] = format!("ckb-sphincs-{format}").into();
        content["version"] = 1.into();
        let path = self.0.join(path);
        if path.parent().unwrap().is_file() {
            fs::remove_file(path.parent().unwrap()).unwrap();
        }
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, format!("{content:#}\n")).unwrap();
        path
    }

    fn write_large(&self, shelf: &str, name: &[u8], format: &str, content: Value) -> PathBuf {
        if self.0.join(shelf).is_file() {
            fs::remove_file(self.0.join(shelf)).unwrap();
        }
        let name = hex::encode(name);
        self.write(format!("{shelf}/{name:.3}/{name}.json"), format, content)
    }

    /// The file of a payment's id.
    pub fn id(&self, record: &Record) -> PathBuf {
        let id = record.id.as_ref().unwrap();
        let attempts = record.attempts.iter();
        let (void, live): (Vec<_>, Vec<_>) =
            attempts.partition(|it| it.state == AttemptState::Void);
        let anchor = (!live.is_empty()).then(|| out_point_to_text(&record.anchor));
        let payer = H256::from_slice(&record.payer).unwrap();
        let terms = record.terms.as_ref().unwrap();
        let covered = [
            id.clone(),
            hex::encode([payer.0, terms.0].concat()),
            anchor.clone().unwrap_or_default(),
            hex::encode(joined(&live)),
            hex::encode(joined(&void)),
        ];
        let content = json!({
            "id": id,
            "payer": payer,
            "terms": terms,
            "anchor": anchor,
            "attempts": hashes(&live),
            "void": hashes(&void),
            "checksum": checksum(covered.join("\n").as_bytes()),
        });
        self.write_large("ids", &data_hash(id.as_bytes()).0, "id", content)
    }

    /// The note of a payment, under its first key.
    pub fn note(&self, record: &Record) -> PathBuf {
        let name = record.keys[0].to_string();
        let attempts = Vec::from_iter(&record.attempts);
        let covered = [
            name.as_bytes(),
            record.anchor.as_slice(),
            &joined(&attempts),
        ];
        let content = json!({
            "anchor": out_point_to_text(&record.anchor),
            "attempts": hashes(&attempts),
            "checksum": checksum(&covered.concat()),
        });
        self.write(format!("pending/{name}.json"), "pending", content)
    }

    /// The trace of a payment's own transaction.
    pub fn trace(&self, attempt: &Attempt, id: Option<&str>) -> PathBuf {
        let content = json!({
            "claimed": true,
            "id": id,
            "inputs": texts(&attempt.inputs),
            "change": [1],
            "memos": attempt.memos,
        });
        self.write_large("traces", attempt.hash.as_slice(), "trace", content)
    }

    pub fn open_file(&self, attempt: &Attempt, name: &str) -> PathBuf {
        let hash = H256::from(&attempt.hash);
        let content = json!({
            "tx_hash": hash,
            "file": name,
            "inputs": texts(&attempt.inputs),
            "terms": null,
        });
        self.write(format!("files/{hash}.json"), "open-file", content)
    }
}

fn checksum(covered: &[u8]) -> String {
    format!("0x{}", hex::encode(&data_hash(covered).0[..8]))
}

fn hashes(attempts: &[&Attempt]) -> Vec<H256> {
    attempts.iter().map(|it| H256::from(&it.hash)).collect()
}

fn joined(attempts: &[&Attempt]) -> Vec<u8> {
    hashes(attempts).iter().flat_map(|it| it.0).collect()
}

fn texts(cells: &[OutPoint]) -> Vec<String> {
    cells.iter().map(out_point_to_text).collect()
}
