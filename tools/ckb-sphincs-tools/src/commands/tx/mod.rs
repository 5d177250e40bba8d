//! The `tx` commands: payments in files, and what has become of any payment.

mod account;
pub mod build;
mod cancel;
mod send;
mod signing;
mod status;

use std::path::PathBuf;

use ckb_sphincs_core::Result;
use clap::Subcommand;

pub use self::build::write_file;
use crate::context::Context;

#[derive(Subcommand)]
pub enum TxCommand {
    /// Write an unsigned payment to a file; needs no secret key
    Build(Box<build::TxBuild>),
    /// Check a file and show what it does; needs no node
    Show {
        /// A file from `tx build`
        file: PathBuf,
    },
    /// Add a signature to a file; needs no node
    Sign(signing::TxSign),
    /// Merge the signatures of several copies; needs no node
    Combine(signing::TxCombine),
    /// Send a signed file and wait for its block
    Send(send::TxSend),
    /// Show where a payment or a transaction is, and how deep
    Status(status::TxStatus),
    /// Show every payment that is not final, and what to do about each
    List,
    /// End a payment by spending one of its cells back to the payer, and say which of the two won
    Cancel(Box<cancel::TxCancel>),
    /// Free the cells of a file that will not be sent. A signed copy stays valid.
    Abandon(cancel::TxAbandon),
    /// Record the payer's spends that the home folder does not know, as after a restore
    Account(Box<account::TxAccount>),
}

impl TxCommand {
    /// The rules for flags that clap cannot state.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Build(args) => args.check(),
            Self::Cancel(args) => args.check(),
            _ => Ok(()),
        }
    }
}

pub fn run(context: &Context, command: &TxCommand) -> Result<()> {
    match command {
        TxCommand::Build(args) => build::run(context, args),
        TxCommand::Show { file } => signing::show(context, file),
        TxCommand::Sign(args) => signing::sign(context, args),
        TxCommand::Combine(args) => signing::combine(context, args),
        TxCommand::Send(args) => send::run(context, args),
        TxCommand::Status(args) => status::show(context, args),
        TxCommand::List => status::list(context),
        TxCommand::Cancel(args) => cancel::cancel(context, args),
        TxCommand::Abandon(args) => cancel::abandon(context, args),
        TxCommand::Account(args) => account::run(context, args),
    }
}
