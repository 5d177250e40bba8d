//! The command line's grammar, and what its values stand for. Doc comments here are the help text.

mod apart;
mod cells;
mod code;
mod dao;
mod holders;
mod keys;
mod multisig;
mod payments;
mod secp;
mod sending;
mod treasury;

use std::ffi::OsString;
use std::path::PathBuf;

use ckb_sphincs_core::Result;
use clap::{Args, Parser, Subcommand};

pub use self::apart::*;
pub use self::cells::*;
pub use self::code::*;
pub use self::dao::*;
pub use self::holders::*;
pub use self::keys::*;
pub use self::multisig::*;
pub use self::payments::*;
pub use self::secp::*;
pub use self::sending::*;
pub use self::treasury::*;

/// Moves CKB under a quantum-resistant SPHINCS+ lock and back.
///
/// Commands and flags may be spelled with hyphens or with underscores.
#[derive(Parser)]
#[command(name = "ckb-sphincs-tools", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// Report in JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// The node's RPC address
    #[arg(
        long,
        global = true,
        value_name = "URL",
        env = "CKB_SPHINCS_RPC",
        hide_env_values = true
    )]
    #[arg(default_value = "http://127.0.0.1:8114")]
    pub ckb_rpc: String,
    /// How long the node may take to answer one request
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    pub rpc_timeout: u64,
    /// Send even if the node is syncing, or its newest block is over an hour old
    #[arg(long, global = true)]
    pub allow_stale_node: bool,
    /// Where deployment records, ids and unsettled payments are kept [default: ~/.ckb-sphincs-tools]
    #[arg(
        long,
        global = true,
        value_name = "DIR",
        env = "CKB_SPHINCS_HOME",
        hide_env_values = true
    )]
    pub home: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Deploy, convert and spend on a chain in memory, with no node
    Demo(CodeArgs),
    /// List the parameter sets
    Sets,
    /// Make a key file and its recovery phrase
    #[command(alias = "gen_key")]
    GenKey(GenKey),
    /// Rebuild a key file from a recovery phrase
    Recover(Recover),
    /// Encrypt a key file under a new passphrase
    #[command(alias = "change_passphrase")]
    ChangePassphrase(ChangePassphrase),
    /// Store a limited-use key's tree again, if it is missing or damaged
    #[command(alias = "repair_key")]
    RepairKey(KeyArg),
    /// Print a sheet to keep with the recovery phrase; it holds no secret
    Backup(Backup),
    /// Print a key's set and public key, for co-signers
    #[command(alias = "public_key")]
    PublicKey(ShowPublicKey),
    /// Sign 32 bytes
    Signature(Signature),
    /// Check a signature
    Verify(Verify),
    /// Prove that an address is yours, by signing a message
    #[command(alias = "sign_message")]
    SignMessage(SignMessage),
    /// Check such a proof; needs no node
    #[command(alias = "verify_message")]
    VerifyMessage(VerifyMessage),
    /// Show the address of a key or a multisig
    Address(Address),
    /// Show what a key, a multisig or an address holds
    Balance(BalanceWithCells),
    /// List what came to a key, a multisig or an address, and what went
    History(History),
    /// Find the keys of a recovery phrase that have been used
    Scan(Scan),
    /// Move all that a secp256k1 wallet holds under a SPHINCS+ lock
    Migrate(Migrate),
    /// Move cells from the default secp256k1 lock under a SPHINCS+ lock
    #[command(visible_alias = "cc_to_sphincsplus")]
    CcToSphincsplus(ToSphincs),
    /// Move a cell from a SPHINCS+ lock under the default secp256k1 lock
    #[command(visible_alias = "cc_to_secp")]
    CcToSecp(ToSecp),
    /// Send CKB or a token from a SPHINCS+ key
    Transfer(Box<Transfer>),
    /// Write a watch-only list of a recovery phrase's accounts
    Accounts(Accounts),
    /// Gather the CKB of a list's accounts at one address
    Sweep(SweepAccounts),
    /// Deposit in the Nervos DAO, and withdraw
    #[command(subcommand)]
    Dao(DaoCommand),
    /// Put a lock's code on the chain and record it
    Deploy(Deploy),
    /// Record, list and verify code that is on the chain
    #[command(subcommand)]
    Deployment(DeploymentCommand),
    /// Make, check and restore k-of-n addresses
    #[command(subcommand)]
    Multisig(MultisigCommand),
    /// Build, sign and send a transaction in separate steps
    #[command(subcommand)]
    Tx(TxCommand),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

impl Command {
    /// The rules between flags that clap cannot express.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Transfer(args) => args.spender.check().and(args.payment.check()),
            Self::Tx(TxCommand::Build(args)) => args.payment.check(),
            Self::SignMessage(args) => check_key_count(&args.key_file, &args.multisig),
            Self::Dao(DaoCommand::Deposit(args)) => args.spender.check(),
            Self::Dao(DaoCommand::Request(args) | DaoCommand::Claim(args)) => args.spender.check(),
            _ => Ok(()),
        }
    }
}

/// Turns `--key_file=a_b` into `--key-file=a_b`, for users of the 2023 tool.
pub fn with_hyphens(args: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let mut past_flags = false;
    args.map(move |arg| {
        past_flags |= arg == "--";
        match arg.to_str() {
            Some(flag) if flag.starts_with("--") && !past_flags => {
                let (name, value) = flag.split_at(flag.find('=').unwrap_or(flag.len()));
                (name.replace('_', "-") + value).into()
            }
            _ => arg,
        }
    })
}
