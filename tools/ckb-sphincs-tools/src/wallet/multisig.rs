//! The file that describes a k-of-n address. Without its keys in their order, nobody can spend.

use std::path::Path;

use ckb_types::H256;
use ckb_types::packed::Script;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::ensure;
use crate::files::{self, Format};
use crate::lock::all_in_one::Config;
use crate::tx::Network;
use crate::tx::file::StoredConfig;

pub struct Multisig {
    pub network: Network,
    pub lock: Script,
    pub config: Config,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    genesis_hash: H256,
    address: String,
    #[serde(flatten)]
    config: StoredConfig,
}

impl Format for Stored {
    const NAME: &'static str = "ckb-sphincs-multisig";
}

impl Multisig {
    pub fn create(&self, path: &Path) -> Result<()> {
        let stored = Stored {
            genesis_hash: self.network.0.clone(),
            address: self.network.address(&self.lock)?,
            config: StoredConfig::new(&self.config),
        };
        files::create(path, &stored.to_text())
    }

    pub fn read(path: &Path) -> Result<Self> {
        files::load(path, files::SMALL_FILE, |text| {
            let stored = Stored::from_text(text)?;
            let (network, config) = (Network(stored.genesis_hash), stored.config.parse()?);
            let lock = network.parse_address(&stored.address)?;
            ensure!(
                lock.args().raw_data() == config.args()[..],
                File,
                "was edited: its keys and threshold do not give its address"
            );
            Ok(Self {
                network,
                lock,
                config,
            })
        })
    }
}
