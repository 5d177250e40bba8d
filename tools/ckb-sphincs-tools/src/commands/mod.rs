//! The commands. Each module has its flags beside its code, and their doc comments are the help text.

mod accounts;
pub mod address;
mod app;
pub mod backup;
pub mod balance;
mod cells;
pub mod dao;
pub mod demo;
mod demo_migration;
pub mod deploy;
pub mod deployment;
mod deposits;
pub mod history;
pub mod keys;
pub mod messages;
pub mod migrate;
pub mod multisig;
pub mod payments;
mod reclaim;
pub mod scan;
pub mod sets;
mod sweep;
pub mod tx;
mod vault;

use ckb_sphincs_core::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::accounts::Accounts;
use self::address::Address;
use self::app::AppArgs;
use self::backup::Backup;
use self::balance::BalanceArgs;
use self::dao::{DaoCommand, DaoRequest};
use self::deploy::DeployArgs;
use self::deployment::DeploymentCommand;
use self::deposits::DepositsArgs;
use self::history::History;
use self::keys::{ChangePassphrase, GenKey, Recover, Signature, Verify};
use self::messages::{SignMessage, VerifyMessage};
use self::migrate::MigrateArgs;
use self::multisig::MultisigCommand;
use self::payments::{ToSecp, ToSphincs, TransferArgs};
use self::scan::Scan;
use self::sweep::SweepAccounts;
use self::tx::TxCommand;
use self::vault::VaultCommand;
use crate::context::{Context, Global};
use crate::input::code::CodeArgs;
use crate::input::holders::{KeyArg, check_key_count};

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

#[derive(Subcommand)]
pub enum Command {
    /// Open the wallet in a browser
    ///
    /// It serves its pages to this computer alone, until you quit it there or press Ctrl-C. If it is
    /// running already, this opens it again.
    App(AppArgs),
    /// Deploy, convert and spend on a chain in memory, with no node
    ///
    /// It also tries a forgery, and migrates a small wallet.
    Demo(CodeArgs),
    /// List the parameter sets
    Sets,
    /// Make a key file and its recovery phrase
    ///
    /// The phrase is shown only once. In a terminal, and without --json, the tool asks for three of
    /// its words back before it writes the file.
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
    /// Print a key's set and public key with a checksum, to give to others
    #[command(alias = "public_key")]
    PublicKey(KeyArg),
    /// Sign 32 bytes
    ///
    /// It prints only the signature. Never sign bytes that someone hands you: they can be a
    /// transaction's message. `sign-message` is safe with any message.
    Signature(Signature),
    /// Check a signature
    ///
    /// It exits with 0 only for a valid signature.
    Verify(Verify),
    /// Prove that an address is yours, by signing a message
    #[command(alias = "sign_message")]
    SignMessage(SignMessage),
    /// Check a proof from `sign-message`; needs no node
    ///
    /// It exits with 0 only for a valid proof.
    #[command(alias = "verify_message")]
    VerifyMessage(VerifyMessage),
    /// Show the address of a key, a multisig or a vault
    ///
    /// It first checks that the lock's code is live and passes a rehearsal. For a multisig, it only
    /// warns if no node answers.
    Address(Address),
    /// Show what a key, a multisig, a vault or an address holds
    ///
    /// It shows what can be spent under each lock, what is pending, the tokens and the DAO deposits.
    /// It lists every other cell with the reason why it cannot be spent as plain CKB.
    Balance(BalanceArgs),
    /// List what came to a key, a multisig, a vault or an address, and what went
    History(History),
    /// Find the keys of a recovery phrase that have been used
    Scan(Scan),
    /// Move all that a secp256k1 wallet, an old key or an old multisig holds to a new owner
    Migrate(MigrateArgs),
    /// Move cells from the default secp256k1 lock under a SPHINCS+ lock
    #[command(visible_alias = "cc_to_sphincsplus")]
    CcToSphincsplus(ToSphincs),
    /// Move a cell from a SPHINCS+ lock under the default secp256k1 lock
    #[command(visible_alias = "cc_to_secp")]
    CcToSecp(ToSecp),
    /// Send CKB or a token from a SPHINCS+ key, a multisig or a vault
    Transfer(Box<TransferArgs>),
    /// Write a list of deposit addresses, for all of which one key or multisig signs
    ///
    /// It needs no secret. With no owner named, it reads a recovery phrase and lists that phrase's
    /// keys, each of which signs for itself.
    Accounts(Accounts),
    /// Give each new deposit to a list's addresses exactly once
    ///
    /// Store its cursor together with the credits, and pass it to the next run.
    Deposits(DepositsArgs),
    /// Gather the CKB and tokens of a list's addresses at one address
    ///
    /// The owner of deposit addresses signs once for each transaction. A list of a phrase's keys
    /// needs that phrase, and only its CKB moves.
    Sweep(SweepAccounts),
    /// Deposit in the Nervos DAO, and withdraw
    #[command(subcommand)]
    Dao(DaoCommand),
    /// Put a lock's code on the chain and record it
    ///
    /// Choose who can spend the code cell, with --permanent, --owner or --trial. It shows the cost
    /// and tests the code before it asks. If the code is already deployed, it spends nothing.
    Deploy(Box<DeployArgs>),
    /// Record, list and verify code that is on the chain, or take its CKB back
    #[command(subcommand)]
    Deployment(DeploymentCommand),
    /// Make, check and restore k-of-n addresses
    #[command(subcommand)]
    Multisig(MultisigCommand),
    /// Make and renew an address with an heir, or claim as one
    #[command(subcommand)]
    Vault(Box<VaultCommand>),
    /// Build, sign and send a transaction in separate steps
    #[command(subcommand)]
    Tx(TxCommand),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// The rules between flags that clap cannot express.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Transfer(args) => args.spender.check().and(args.payment.check()),
            Self::Sweep(args) => args.check(),
            Self::Tx(command) => command.check(),
            Self::Deploy(args) => args.check(),
            Self::Deployment(DeploymentCommand::Reclaim(args)) => args.check(),
            Self::SignMessage(args) => check_key_count(&args.key_file, &args.multisig, &args.vault),
            Self::Dao(DaoCommand::Deposit(args)) => args.spender.check(),
            Self::Dao(
                DaoCommand::Request(DaoRequest { step: args, .. }) | DaoCommand::Claim(args),
            ) => args.spender.check(),
            _ => Ok(()),
        }
    }
}

pub fn run(context: &Context, command: Command) -> Result<()> {
    let ui = &context.ui;
    // The app's demo leaves the home folder alone, whatever the flags say.
    if !matches!(&command, Command::App(args) if args.demo) {
        context.remember_network()?;
    }
    match command {
        Command::App(args) => app::run(context, &args),
        Command::Demo(args) => demo::run(ui, &args),
        Command::Sets => sets::run(ui),
        Command::GenKey(args) => keys::generate(context, &args),
        Command::Recover(args) => keys::recover(context, &args),
        Command::ChangePassphrase(args) => keys::change_passphrase(ui, &args),
        Command::RepairKey(args) => keys::repair(ui, &args),
        Command::Backup(args) => backup::run(context, &args),
        Command::PublicKey(args) => keys::public_key(ui, &args),
        Command::Signature(args) => keys::sign(ui, &args),
        Command::Verify(args) => keys::verify(ui, args),
        Command::SignMessage(args) => messages::sign(ui, &args),
        Command::VerifyMessage(args) => messages::verify(ui, &args),
        Command::Address(args) => address::run(context, &args),
        Command::Balance(args) => balance::run(context, &args),
        Command::History(args) => history::run(context, &args),
        Command::Scan(args) => scan::run(context, &args),
        Command::Migrate(args) => migrate::run(context, &args),
        Command::Dao(command) => dao::run(context, &command),
        Command::CcToSphincsplus(args) => payments::to_sphincs(context, &args),
        Command::CcToSecp(args) => payments::to_secp(context, &args),
        Command::Transfer(args) => payments::transfer(context, &args),
        Command::Deploy(args) => deploy::run(context, &args),
        Command::Deployment(command) => deployment::run(context, &command),
        Command::Multisig(command) => multisig::run(context, command),
        Command::Accounts(args) => accounts::run(context, &args),
        Command::Deposits(args) => deposits::run(context, &args),
        Command::Sweep(args) => sweep::run(context, &args),
        Command::Vault(command) => vault::run(context, &command),
        Command::Tx(command) => tx::run(context, &command),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "ckb-sphincs-tools", &mut script);
            ui.print(String::from_utf8_lossy(&script).trim_end())
        }
    }
}
