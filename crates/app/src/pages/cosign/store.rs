//! The app's copies of transaction files, each under its transaction's hash.

use std::cmp::Reverse;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use ckb_sphincs_core::text::parse_hex_array;
use ckb_sphincs_core::tx_file::{MAX_FILE_LEN, TxFile};
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_node::files::{self, Update};
use ckb_types::H256;
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::folder::{io_error, json_files, read_json, to_json};
use crate::request::Request;

const MAX_FILES: usize = 200;

pub struct Store {
    files: PathBuf,
    labels: PathBuf,
}

/// What is known of a file that was prepared here. It does not travel with the file.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    pub title: Option<String>,
    /// How many transactions of its plan come after it.
    pub later_steps: usize,
    /// The plan's warnings.
    pub notes: Vec<String>,
    pub cancelled_by: Option<H256>,
}

pub fn hash_of(file: &TxFile) -> H256 {
    file.draft.unsigned().hash().into()
}

pub fn hash_in(request: &Request) -> Result<H256> {
    let hash = parse_hex_array(request.param("hash")).map(H256);
    hash.map_err(|_| error!(Input, "there is no such payment"))
}

/// The path of a payment's page.
pub fn path_of(hash: &H256) -> String {
    format!("cosign/{hash}")
}

impl Store {
    pub fn of(app: &App) -> Result<Self> {
        Ok(Self {
            files: app.folder.subfolder("cosign")?,
            labels: app.folder.subfolder("cosign/labels")?,
        })
    }

    /// The last changed first.
    pub fn hashes(&self) -> Result<Vec<H256>> {
        let mut paths = json_files(&self.files)?;
        paths.sort_by_cached_key(|it| Reverse(it.metadata().and_then(|it| it.modified()).ok()));
        let hash = |path: &PathBuf| parse_hex_array(path.file_stem()?.to_str()?).ok();
        Ok(paths.iter().filter_map(hash).map(H256).collect())
    }

    pub fn file_of(&self, hash: &H256) -> PathBuf {
        self.files.join(format!("{hash}.json"))
    }

    pub fn has(&self, hash: &H256) -> bool {
        self.file_of(hash).exists()
    }

    /// Only ever the transaction with this hash. So what a page has shown is what its form signs.
    pub fn load(&self, hash: &H256) -> Result<TxFile> {
        ensure!(self.has(hash), Input, "that payment is no longer here");
        files::load(&self.file_of(hash), MAX_FILE_LEN, |text| {
            let file = TxFile::parse(text)?;
            ensure!(hash_of(&file) == *hash, File, "now holds another payment");
            Ok(file)
        })
    }

    /// Stores a file, or adds its signatures to the copy that is here. It replaces a damaged one.
    pub fn add(&self, file: &TxFile) -> Result<H256> {
        let hash = hash_of(file);
        let update = Update::begin(&self.file_of(&hash))?;
        ensure!(
            self.has(&hash) || self.hashes()?.len() < MAX_FILES,
            Refused,
            "the app keeps at most {MAX_FILES} payment files: remove some that are done"
        );
        let text = match self.load(&hash) {
            Ok(mut own) => own.merge(file).and_then(|()| own.to_text())?,
            Err(_) => file.to_text()?,
        };
        update.replace(&text)?.durable()?;
        Ok(hash)
    }

    pub fn label(&self, hash: &H256) -> Label {
        let label = read_json(&self.label_of(hash));
        label.ok().flatten().unwrap_or_default()
    }

    pub fn set_label(&self, hash: &H256, label: &Label) -> Result<()> {
        files::replace(&self.label_of(hash), &to_json(label))
    }

    pub fn remove(&self, hash: &H256) -> Result<()> {
        for path in [self.file_of(hash), self.label_of(hash)] {
            if let Err(cause) = fs::remove_file(&path)
                && cause.kind() != ErrorKind::NotFound
            {
                return Err(io_error(&path, cause));
            }
        }
        Ok(())
    }

    fn label_of(&self, hash: &H256) -> PathBuf {
        self.labels.join(format!("{hash}.json"))
    }
}
