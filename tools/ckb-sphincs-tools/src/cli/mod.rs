//! The `ckb-sphincs-tools` program: arguments, prompts and printing. Not part of the library's API.

mod args;
mod commands;
mod context;
mod phrases;
mod progress;
mod recipients;
mod report;
mod secp_wallet;
mod secrets;
mod sender;
mod stdout;
mod ui;
mod usage;

use std::process::ExitCode;

use ckb_sphincs_core::{ErrorKind, Result};
use clap::CommandFactory;

use self::args::{Cli, Command, TxCommand};
use self::commands::{
    accounts, address, backup, dao, demo, deploy, deployment, history, keys, lists, messages,
    migrate, multisig, payments, scan, sets, status, tx,
};
use self::context::Context;
pub use self::stdout::note_if_closed;

/// The exit code when a transaction may still commit. Usage errors have clap's 2.
const UNSETTLED: u8 = 3;

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    let cli = usage::parse(std::env::args_os()).unwrap_or_else(|error| error.exit());
    let context = Context::new(cli.global);
    let Err(error) = run(&context, cli.command) else {
        return ExitCode::SUCCESS;
    };
    context.ui.fail(&error);
    match error.kind() {
        ErrorKind::Unsettled => ExitCode::from(UNSETTLED),
        _ => ExitCode::FAILURE,
    }
}

fn run(context: &Context, command: Command) -> Result<()> {
    let ui = &context.ui;
    match command {
        Command::Demo(args) => demo::run(ui, &args),
        Command::Sets => sets::run(ui),
        Command::GenKey(args) => keys::generate(ui, &args),
        Command::Recover(args) => keys::recover(ui, &args),
        Command::ChangePassphrase(args) => keys::change_passphrase(ui, &args),
        Command::RepairKey(args) => keys::repair(ui, &args),
        Command::Backup(args) => backup::run(context, &args),
        Command::PublicKey(args) => keys::public_key(ui, &args),
        Command::Signature(args) => keys::sign(ui, &args),
        Command::Verify(args) => keys::verify(ui, args),
        Command::SignMessage(args) => messages::sign(ui, &args),
        Command::VerifyMessage(args) => messages::verify(ui, &args),
        Command::Address(args) => address::run(context, &args),
        Command::Balance(args) => accounts::balance(context, &args),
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
        Command::Accounts(args) => lists::write(context, &args),
        Command::Sweep(args) => lists::sweep(context, &args),
        Command::Tx(TxCommand::Build(args)) => tx::build(context, &args),
        Command::Tx(TxCommand::Show { file }) => tx::show(context, &file),
        Command::Tx(TxCommand::Sign(args)) => tx::sign(context, &args),
        Command::Tx(TxCommand::Combine(args)) => tx::combine(context, &args),
        Command::Tx(TxCommand::Send(args)) => tx::send(context, &args),
        Command::Tx(TxCommand::Status(args)) => status::show(context, &args),
        Command::Tx(TxCommand::Abandon(args)) => status::abandon(context, &args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "ckb-sphincs-tools", &mut script);
            ui.print(String::from_utf8_lossy(&script).trim_end())
        }
    }
}
