//! The app's own files, in `app` in the home folder.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder};
use std::io;
use std::path::{Path, PathBuf};

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::multisig::Multisig;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::text::{is_inert, key_to_text, printable, to_hex};
use ckb_sphincs_core::vault::Vault;
use ckb_sphincs_core::{Error, Result, ensure, error};
use ckb_sphincs_node::files::{self, SMALL_FILE, Update};
use ckb_sphincs_node::{Home, key_files};
use ckb_sphincs_wallet::{Holder, Receiving, Wallet};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const SETTINGS: &str = "settings.json";
const ACCOUNTS: &str = "accounts";
const MAX_NAME_CHARS: usize = 60;

/// The app's keys, multisigs and settings.
#[derive(Clone, Debug)]
pub struct Folder {
    home: PathBuf,
}

/// What the user has chosen.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The user's own nodes. With none, the home folder's choice of network holds.
    pub nodes: Vec<String>,
    /// The id of the account that the pages are about.
    pub account: Option<String>,
    /// What each account is called, by its id.
    pub names: BTreeMap<String, String>,
    /// The people whom the user pays.
    pub contacts: Vec<Contact>,
    /// What co-signers are called, by their public keys.
    pub signers: BTreeMap<String, String>,
    /// What a later release has stored, and this one keeps.
    #[serde(flatten)]
    others: BTreeMap<String, serde_json::Value>,
}

/// A name for an address.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contact {
    /// The name.
    pub name: String,
    /// The address, in its full form.
    pub address: String,
}

/// A key, a multisig or a vault, which the pages call a wallet.
#[derive(Clone)]
pub struct Account {
    /// The name of its file, without `.json`.
    pub id: String,
    /// What the user calls it.
    pub name: String,
    /// Its public side.
    pub holder: Holder,
    /// Its key file, unless it is a multisig or a vault.
    pub key: Option<KeyFile>,
}

impl Account {
    /// The vault that it is, if any.
    pub fn vault(&self) -> Option<&Vault> {
        match &self.holder {
            Holder::Vault(vault) => Some(vault),
            _ => None,
        }
    }

    /// Whether it is this key or this multisig.
    pub fn is(&self, owner: &Owner) -> bool {
        match &self.holder {
            Holder::Key(key) => Owner::forms_of(key).contains(owner),
            Holder::Multisig(it) => matches!(owner, Owner::AllInOne(own) if *own == it.config),
            Holder::Vault(_) => false,
        }
    }

    /// The address that it hands out, once that has passed its checks.
    pub fn receiving(&self, wallet: &Wallet) -> Result<Receiving> {
        wallet.funds().usual_receiving(&self.holder)
    }
}

impl Folder {
    /// Nothing is made until something is written.
    pub fn new(home: &Path) -> Self {
        Self { home: home.into() }
    }

    /// The folder itself, which only its user can enter. It is made if it is not there.
    pub fn path(&self) -> Result<PathBuf> {
        make_private(self.home.join("app"))
    }

    /// The same for a folder in it.
    pub fn subfolder(&self, name: &str) -> Result<PathBuf> {
        make_private(self.path()?.join(name))
    }

    /// The settings, or the defaults if none are stored.
    pub fn settings(&self) -> Result<Settings> {
        Ok(read_json(&self.path()?.join(SETTINGS))?.unwrap_or_default())
    }

    /// Changes them, in turn with every other request and process.
    pub fn change_settings(&self, change: impl FnOnce(&mut Settings)) -> Result<()> {
        let update = Update::begin(&self.path()?.join(SETTINGS))?;
        let mut settings = self.settings()?;
        change(&mut settings);
        let text = to_json(&settings);
        let fits = text.len() as u64 <= SMALL_FILE;
        ensure!(fits, Input, "the settings are full: remove some contacts");
        update.replace(&text)?.durable()
    }

    /// All accounts whose files can be read, by name.
    pub fn accounts(&self) -> Result<Vec<Account>> {
        let mut accounts = Vec::from_iter(self.read_accounts()?.into_iter().flatten());
        accounts.sort_by_key(|it| (it.name.to_lowercase(), it.id.clone()));
        Ok(accounts)
    }

    /// Those that can be used on this chain. A key can on any.
    pub fn accounts_on(&self, network: &Network) -> Result<Vec<Account>> {
        let mut accounts = self.accounts()?;
        accounts.retain(|it| it.holder.check_network(network).is_ok());
        Ok(accounts)
    }

    /// The one with this id.
    pub fn account(&self, id: &str) -> Result<Account> {
        let found = self.accounts()?.into_iter().find(|it| it.id == id);
        found.ok_or_else(|| error!(Input, "that wallet is no longer here"))
    }

    /// The key or the multisig that owns a vault, if it is here.
    pub fn owner_of(&self, vault: &Vault) -> Result<Option<Account>> {
        let mut accounts = self.accounts_on(vault.network())?.into_iter();
        Ok(accounts.find(|it| it.is(vault.owner())))
    }

    /// The key that signs alone for an account, if it is here.
    pub fn signer_of(&self, account: &Account) -> Result<Option<Account>> {
        let signer = match account.vault() {
            Some(vault) => self.owner_of(vault)?,
            None => Some(account.clone()),
        };
        Ok(signer.filter(|it| it.key.is_some()))
    }

    /// What is wrong with the others. One damaged file does not keep the user from the rest.
    pub fn damaged_accounts(&self) -> Result<Vec<Error>> {
        let accounts = self.read_accounts()?.into_iter();
        Ok(accounts.filter_map(Result::err).collect())
    }

    fn read_accounts(&self) -> Result<Vec<Result<Account>>> {
        let names = self.settings()?.names;
        let read = |path: PathBuf| {
            let id = path.file_stem().unwrap_or_default().to_string_lossy();
            let (holder, key) = files::load(&path, SMALL_FILE, parse_account)?;
            Ok(Account {
                name: names.get(&*id).cloned().unwrap_or_else(|| printable(&id)),
                id: id.into(),
                holder,
                key,
            })
        };
        let paths = json_files(&self.subfolder(ACCOUNTS)?)?;
        Ok(paths.into_iter().map(read).collect())
    }

    /// The file of an account, which the command line takes too.
    pub fn file_of(&self, id: &str) -> Result<PathBuf> {
        Ok(self.subfolder(ACCOUNTS)?.join(format!("{id}.json")))
    }

    /// Stores a key, and chooses it. If it is there already, it gets this name and passphrase.
    pub fn add_key(&self, name: &str, file: &KeyFile) -> Result<Account> {
        let name = check_name(name)?;
        let id = id_of(&key_to_text(file.public_key()));
        let path = self.file_of(&id)?;
        match key_files::read(&path) {
            Ok(old) => key_files::change(&path, &old, file)?.durable()?,
            Err(_) => files::replace(&path, &file.to_text())?,
        }
        Home::new(&self.home).note_key_set(file.public_key().set())?;
        self.choose(Account {
            id,
            name,
            holder: Holder::Key(file.public_key().clone()),
            key: Some(file.clone()),
        })
    }

    /// Stores a multisig, and chooses it.
    pub fn add_multisig(&self, name: &str, multisig: &Multisig) -> Result<Account> {
        let name = check_name(name)?;
        let id = id_of(&format!("{:#x} {}", multisig.network.0, multisig.lock));
        files::replace(&self.file_of(&id)?, &multisig.to_text()?)?;
        self.choose(Account {
            id,
            name,
            holder: Holder::Multisig(multisig.clone()),
            key: None,
        })
    }

    /// Stores a vault. The choice of account stays as it is.
    pub fn add_vault(&self, name: &str, vault: &Vault) -> Result<Account> {
        let name = check_name(name)?;
        let id = id_of(&format!("{:#x} {}", vault.network().0, vault.lock()));
        files::replace(&self.file_of(&id)?, &vault.to_text()?)?;
        self.change_settings(|it| drop(it.names.insert(id.clone(), name)))?;
        self.account(&id)
    }

    fn choose(&self, account: Account) -> Result<Account> {
        self.change_settings(|it| {
            it.names.insert(account.id.clone(), account.name.clone());
            it.account = Some(account.id.clone());
        })?;
        Ok(account)
    }
}

/// A name as it is kept: on one line, with single spaces, and with nothing unseen in it.
pub fn check_name(name: &str) -> Result<String> {
    let name = Vec::from_iter(name.split_whitespace()).join(" ");
    ensure!(!name.is_empty(), Input, "type a name");
    ensure!(
        name.chars().count() <= MAX_NAME_CHARS,
        Input,
        "a name has at most {MAX_NAME_CHARS} characters"
    );
    ensure!(
        name.chars().all(is_inert),
        Input,
        "the name has an invisible character: type it anew"
    );
    Ok(name)
}

fn parse_account(text: &str) -> Result<(Holder, Option<KeyFile>)> {
    if text.contains("\"ckb-sphincs-multisig\"") {
        return Ok((Holder::Multisig(Multisig::parse(text)?), None));
    }
    if text.contains("\"ckb-sphincs-vault\"") {
        return Ok((Vault::parse(text)?.into(), None));
    }
    let file = KeyFile::parse(text)?;
    Ok((Holder::Key(file.public_key().clone()), Some(file)))
}

fn id_of(identity: &str) -> String {
    to_hex(&data_hash(identity.as_bytes()).0[..8]).split_off(2)
}

fn make_private(path: PathBuf) -> Result<PathBuf> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let made = builder.recursive(true).create(&path);
    made.map_err(|cause| io_error(&path, cause))?;
    Ok(path)
}

pub fn io_error(path: &Path, cause: io::Error) -> Error {
    error!(File, "{}: {}", files::name(path), printable(cause))
}

/// The paths in a folder that end in `.json`, sorted.
pub fn json_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = entries.map_err(|cause| io_error(folder, cause))?;
    let mut paths = Vec::from_iter(entries.iter().map(fs::DirEntry::path));
    paths.retain(|path| path.extension().is_some_and(|it| it == "json"));
    paths.sort();
    Ok(paths)
}

/// A file's value, unless there is no such file.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    if !path.try_exists().map_err(|cause| io_error(path, cause))? {
        return Ok(None);
    }
    let damaged = |cause| error!(File, "is damaged: {}", printable(cause));
    files::load(path, SMALL_FILE, |text| {
        serde_json::from_str(text).map(Some).map_err(damaged)
    })
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("its keys are strings") + "\n"
}
