//! The file that describes a k-of-n address. Without its keys in their order, nobody can spend.

use ckb_types::H256;
use ckb_types::packed::Script;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::address::Network;
use crate::format::Format;
use crate::lock::all_in_one::Config;
use crate::text::{key_to_text, parse_public_key};
use crate::{Result, ensure};

/// A k-of-n address and the keys behind it.
#[derive(Clone, Debug)]
pub struct Multisig {
    /// The chain that it is on.
    pub network: Network,
    /// Its lock script.
    pub lock: Script,
    /// Its keys and threshold.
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
    /// The file's text.
    pub fn to_text(&self) -> Result<Zeroizing<String>> {
        let stored = Stored {
            genesis_hash: self.network.0.clone(),
            address: self.network.address(&self.lock)?,
            config: StoredConfig::new(&self.config),
        };
        Ok(stored.to_text())
    }

    /// Reads a file, and checks that its keys give its address.
    pub fn parse(text: &str) -> Result<Self> {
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
    }
}

/// A [`Config`] as files hold it.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredConfig {
    required: usize,
    threshold: usize,
    keys: Vec<String>,
}

impl StoredConfig {
    pub fn new(config: &Config) -> Self {
        Self {
            required: config.required(),
            threshold: config.threshold(),
            keys: config.keys().iter().map(key_to_text).collect(),
        }
    }

    pub fn parse(&self) -> Result<Config> {
        let keys = self.keys.iter().map(|key| parse_public_key(key));
        let keys = keys.collect::<Result<_>>()?;
        Ok(Config::new(self.required, self.threshold, keys)?)
    }
}
