//! The file that describes a k-of-n address. Without its keys in their order, nobody can spend.

use ckb_types::H256;
use ckb_types::core::{ScriptHashType, TransactionView};
use ckb_types::packed::Script;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::address::Network;
use crate::deployment::LockKind;
use crate::format::Format;
use crate::lock::all_in_one::Config;
use crate::owner::Owner;
use crate::registry::{Recognised, Registry};
use crate::spend::witness_args;
use crate::text::{key_to_text, parse_public_key};
use crate::tx_file::TxFile;
use crate::{Result, ensure, error};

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
        let network = Network(stored.genesis_hash);
        let config = stored.config.parse()?;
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

    /// The multisig that a transaction file spends from.
    pub fn of_file(file: &TxFile) -> Result<Self> {
        let group = &file.draft.groups()[0];
        let Owner::AllInOne(config) = &group.owner else {
            let owner = &group.owner;
            return Err(error!(Input, "it spends from no multisig: {owner}"));
        };
        Ok(Self {
            network: file.network.clone(),
            lock: file.draft.inputs()[group.indices[0]].output.lock(),
            config: config.clone(),
        })
    }

    /// The multisig at `lock`, if a witness of `tx` lists keys that give its args.
    pub fn spent_in(
        tx: &TransactionView,
        lock: &Script,
        network: &Network,
    ) -> Result<Option<Self>> {
        let witnesses = tx.witnesses().into_iter();
        let fields = witnesses.filter_map(|it| witness_args(&it)?.lock().to_opt());
        let mut configs =
            fields.filter_map(|it| Some(Config::from_lock_field(&it.raw_data()).ok()?.0));
        let Some(found) = configs.find(|it| lock.args().raw_data() == it.args()[..]) else {
            return Ok(None);
        };
        Ok(Some(Self {
            network: network.clone(),
            lock: lock.clone(),
            // A file could not hold a key twice.
            config: Config::new(found.required(), found.threshold(), found.keys().to_vec())?,
        }))
    }

    /// Refuses a lock that is known not to be a multisig's, or to strand funds.
    pub fn check_lock(lock: &Script, registry: &Registry) -> Result<()> {
        let can_be = match registry.recognise(lock)? {
            Recognised::Deployed(it) | Recognised::Unrecorded(it) => {
                it.kind() == LockKind::AllInOne
            }
            Recognised::System(..) | Recognised::Delegate(_) => false,
            Recognised::Unknown => true,
        };
        let found = registry.describe(lock);
        ensure!(
            can_be,
            Refused,
            "the address is no SPHINCS+ multisig: {found}"
        );
        Ok(())
    }

    /// Refuses a transaction file that spends from anything but this multisig.
    pub fn check_spends(&self, file: &TxFile) -> Result<()> {
        let ours = &self.network;
        let theirs = &file.network;
        ensure!(
            ours == theirs,
            Refused,
            "the multisig is for {ours}, and the transaction for {theirs}"
        );
        let owner = Owner::AllInOne(self.config.clone());
        for group in file.draft.groups() {
            let lock = file.draft.inputs()[group.indices[0]].output.lock();
            let is_by_type = |lock: &Script| lock.hash_type() == ScriptHashType::Type.into();
            let is_same_code = lock.code_hash() == self.lock.code_hash()
                && is_by_type(&lock) == is_by_type(&self.lock);
            ensure!(
                group.owner == owner && is_same_code,
                Refused,
                "the transaction is of another policy: it spends from {} ({}), and the multisig \
                 is {} ({owner})",
                ours.address(&lock)?,
                group.owner,
                ours.address(&self.lock)?
            );
        }
        Ok(())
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
