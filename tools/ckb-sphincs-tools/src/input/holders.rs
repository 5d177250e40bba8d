//! Whose funds are meant, and under which lock.

use std::path::{Path, PathBuf};

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::any_list::AnyList;
use ckb_sphincs_core::deposit_list::DepositList;
use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::multisig::Multisig;
use ckb_sphincs_core::public_key::TypedKey;
use ckb_sphincs_core::vault::Vault;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_node::{files, key_files, lists};
use ckb_sphincs_wallet as wallet;
use ckb_sphincs_wallet::Holder;
use clap::{ArgGroup, Args, ValueEnum};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum LockName {
    #[value(alias = "single-key", alias = "single_key")]
    Single,
    #[value(alias = "all_in_one")]
    AllInOne,
}

impl From<LockName> for wallet::LockName {
    fn from(name: LockName) -> Self {
        match name {
            LockName::Single => Self::Single,
            LockName::AllInOne => Self::AllInOne,
        }
    }
}

#[derive(Args)]
pub struct LockChoice {
    /// Which lock, where the key could use both
    #[arg(long, ignore_case = true)]
    pub lock: Option<LockName>,
    /// Which deployment, where there are several: the start of its code hash
    #[arg(long, value_name = "HEX", value_parser = wallet::LockChoice::parse_deployment)]
    pub deployment: Option<String>,
}

impl LockChoice {
    pub fn choice(&self) -> wallet::LockChoice {
        wallet::LockChoice {
            lock: self.lock.map(Into::into),
            deployment: self.deployment.clone(),
        }
    }
}

/// A SPHINCS+ holder, by public information alone.
#[derive(Args)]
#[group(skip)]
#[command(group(ArgGroup::new("holder").required(true).args(["key_file", "public_key", "multisig", "vault"])))]
pub struct HolderArgs {
    /// A key file; no passphrase is needed
    #[arg(long, value_name = "FILE")]
    pub key_file: Option<PathBuf>,
    /// A public key, as `public-key` prints it
    #[arg(long, value_name = "KEY")]
    pub public_key: Option<TypedKey>,
    /// A file from `multisig create`
    #[arg(long, value_name = "FILE")]
    pub multisig: Option<PathBuf>,
    /// A file from `vault create`
    #[arg(long, value_name = "FILE")]
    pub vault: Option<PathBuf>,
    #[command(flatten)]
    pub choice: LockChoice,
}

impl HolderArgs {
    pub fn is_given(&self) -> bool {
        self.key_file.is_some()
            || self.public_key.is_some()
            || self.multisig.is_some()
            || self.vault.is_some()
    }

    pub fn read(&self) -> Result<Holder> {
        let shared = read_shared(&self.multisig, &self.vault)?;
        read_holder(&self.key_file, &self.public_key, shared)
    }
}

/// Whose the funds are to be.
#[derive(Args)]
#[group(skip)]
#[command(group(ArgGroup::new("owner").required(true).args(["key_file", "public_key", "multisig", "vault"])))]
pub struct NewOwner {
    /// The SPHINCS+ key that will own the funds
    #[arg(long, value_name = "FILE")]
    pub key_file: Option<PathBuf>,
    /// Its public key, so that its secret key can stay on another machine
    #[arg(long, value_name = "KEY")]
    pub public_key: Option<TypedKey>,
    /// The multisig that will own the funds
    #[arg(long, value_name = "FILE")]
    pub multisig: Option<PathBuf>,
    /// The vault that will hold the funds
    #[arg(long, value_name = "FILE")]
    pub vault: Option<PathBuf>,
    #[command(flatten)]
    pub choice: LockChoice,
}

impl NewOwner {
    pub fn read(&self) -> Result<Holder> {
        let shared = read_shared(&self.multisig, &self.vault)?;
        read_holder(&self.key_file, &self.public_key, shared)
    }
}

/// A holder whose keys are at hand.
#[derive(Args)]
pub struct Spender {
    /// The SPHINCS+ key file; with --multisig, repeat it for each signer
    #[arg(long, value_name = "FILE", required = true)]
    pub key_file: Vec<PathBuf>,
    /// Spend from this multisig; if its keys are apart, use `tx build`
    #[arg(long, value_name = "FILE")]
    pub multisig: Option<PathBuf>,
    /// Spend from this vault, with its owner's keys
    #[arg(long, value_name = "FILE", conflicts_with = "multisig")]
    pub vault: Option<PathBuf>,
    #[command(flatten)]
    pub choice: LockChoice,
}

impl Spender {
    pub fn check(&self) -> Result<()> {
        check_key_count(&self.key_file, &self.multisig, &self.vault)
    }

    pub fn read(&self) -> Result<(Holder, Vec<KeyFile>)> {
        let files = read_key_files(&self.key_file)?;
        let shared = read_shared(&self.multisig, &self.vault)?;
        let holder = shared.unwrap_or_else(|| Holder::Key(files[0].public_key().clone()));
        Ok((holder, files))
    }
}

pub fn read_multisig(path: &Path) -> Result<Multisig> {
    files::load(path, files::SMALL_FILE, Multisig::parse)
}

pub fn read_deposit_list(path: &Path) -> Result<DepositList> {
    match lists::read(path)? {
        AnyList::Deposits(list) => Ok(*list),
        AnyList::Keys(_) => Err(error!(
            Input,
            "{} has the keys of a recovery phrase, and no deposit addresses: only `sweep` moves \
             their funds",
            files::name(path)
        )),
    }
}

pub fn read_vault(path: &Path) -> Result<Vault> {
    files::load(path, files::SMALL_FILE, Vault::parse)
}

pub fn read_key_files(paths: &[PathBuf]) -> Result<Vec<KeyFile>> {
    paths.iter().map(|path| key_files::read(path)).collect()
}

/// The holder that a file describes, if either is given.
pub fn read_shared(multisig: &Option<PathBuf>, vault: &Option<PathBuf>) -> Result<Option<Holder>> {
    Ok(match (multisig, vault) {
        (Some(path), _) => Some(Holder::Multisig(read_multisig(path)?)),
        (_, Some(path)) => Some(read_vault(path)?.into()),
        _ => None,
    })
}

/// A key file or a multisig file, whichever it is.
pub fn read_holder_file(path: &Path) -> Result<Holder> {
    let is_multisig = |text: &str| Ok(text.contains("\"ckb-sphincs-multisig\""));
    if files::load(path, files::SMALL_FILE, is_multisig).unwrap_or(false) {
        return read_multisig(path).map(Holder::Multisig);
    }
    Ok(Holder::Key(key_files::read(path)?.public_key().clone()))
}

pub fn check_key_count(
    key_files: &[PathBuf],
    multisig: &Option<PathBuf>,
    vault: &Option<PathBuf>,
) -> Result<()> {
    ensure!(
        key_files.len() == 1 || multisig.is_some() || vault.is_some(),
        Input,
        "--key-file can be repeated only with --multisig"
    );
    Ok(())
}

fn read_holder(
    key_file: &Option<PathBuf>,
    public_key: &Option<TypedKey>,
    shared: Option<Holder>,
) -> Result<Holder> {
    match (key_file, public_key, shared) {
        (Some(path), ..) => Ok(Holder::Key(key_files::read(path)?.public_key().clone())),
        (_, Some(typed), _) => Ok(Holder::Key(typed.key.clone())),
        (.., Some(holder)) => Ok(holder),
        _ => Err(error!(Input, "pass --key-file or --multisig")),
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PublicNetwork {
    Mainnet,
    Testnet,
}

impl From<PublicNetwork> for Network {
    fn from(network: PublicNetwork) -> Self {
        match network {
            PublicNetwork::Mainnet => Self::MAINNET,
            PublicNetwork::Testnet => Self::TESTNET,
        }
    }
}

#[derive(Args)]
pub struct HolderOrAddress {
    #[command(flatten)]
    pub holder: HolderArgs,
    /// Any address
    #[arg(long, group = "holder")]
    pub address: Option<String>,
}

#[derive(Args)]
pub struct KeyArg {
    /// The SPHINCS+ key file
    #[arg(long, value_name = "FILE")]
    pub key_file: PathBuf,
}

#[derive(Args)]
pub struct ListArg {
    /// All accounts of a list from `accounts`
    #[arg(long, value_name = "FILE", group = "holder")]
    pub accounts: Option<PathBuf>,
}
