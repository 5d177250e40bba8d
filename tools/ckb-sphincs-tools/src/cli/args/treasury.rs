//! The flags and commands for scripts, lists of accounts and signed messages.

use std::path::PathBuf;

use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_core::text::parse_hex_array;
use ckb_sphincs_wallet::payment::PaymentId;
use clap::{ArgGroup, Args};

use super::{Balance, FeeArgs, LockChoice, PublicNetwork, SeedArgs, SendArgs};

#[derive(Args)]
pub struct IdArg {
    /// Name this payment for ever: the same id never pays twice, and gives the first result
    #[arg(long, value_name = "TEXT")]
    pub id: Option<PaymentId>,
}

#[derive(Args)]
pub struct WaitArgs {
    /// Return once the node has the transaction; ask later with `tx status`
    #[arg(long, conflicts_with = "confirmations")]
    no_wait: bool,
    /// Wait until this many blocks hold or follow the transaction, through reorganisations
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=100_000))]
    confirmations: Option<u64>,
}

impl WaitArgs {
    /// The depth to wait for, if one is asked for.
    pub fn depth(&self) -> Option<u64> {
        self.confirmations.or(self.no_wait.then_some(0))
    }
}

#[derive(Args)]
#[command(group(ArgGroup::new("which").required(true).args(["id", "tx_hash"])))]
pub struct TxStatus {
    /// The id that a payment was given
    #[arg(long, value_name = "TEXT")]
    pub id: Option<PaymentId>,
    /// Any transaction
    #[arg(long, value_name = "HASH", value_parser = parse_hex_array::<32>)]
    pub tx_hash: Option<[u8; 32]>,
}

#[derive(Args)]
#[command(group(ArgGroup::new("which").required(true).args(["file", "tx_hash"])))]
pub struct TxAbandon {
    /// A file from `tx build`; needs no node
    pub file: Option<PathBuf>,
    /// Its transaction, if the file is lost; `balance --cells` shows the hash
    #[arg(long, value_name = "HASH", value_parser = parse_hex_array::<32>)]
    pub tx_hash: Option<[u8; 32]>,
}

#[derive(Args)]
pub struct ListArg {
    /// All accounts of a list from `accounts`
    #[arg(long, value_name = "FILE", group = "holder")]
    pub accounts: Option<PathBuf>,
}

#[derive(Args)]
pub struct BalanceWithCells {
    #[command(flatten)]
    pub of: Balance,
    #[command(flatten)]
    pub list: ListArg,
    /// List each cell, with its depth
    #[arg(long)]
    pub cells: bool,
}

#[derive(Args)]
pub struct Accounts {
    /// Read the phrase from this file and not from a prompt or standard input
    #[arg(long, value_name = "FILE")]
    pub phrase_file: Option<PathBuf>,
    #[command(flatten)]
    pub seed: SeedArgs,
    /// The keys' parameter set [default: the one named beside the words]
    #[arg(long, value_name = "NAME")]
    pub set: Option<ParamSet>,
    /// How many accounts: at most 100,000, or 10 of a limited-use set
    #[arg(long, value_name = "N", required_unless_present = "accounts")]
    pub count: Option<u32>,
    /// The number of the first
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub first: u32,
    /// Write no addresses, and so need no node
    #[arg(long, conflicts_with_all = ["offline", "lock", "deployment"])]
    pub keys_only: bool,
    /// Give addresses to the keys of this list, with no phrase
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["phrase_file", "seed_passphrase", "set", "count", "first", "keys_only"])]
    pub accounts: Option<PathBuf>,
    #[command(flatten)]
    pub choice: LockChoice,
    /// Use this network's records and no node, and so do not check that the code is live
    #[arg(long, value_name = "NETWORK", ignore_case = true)]
    pub offline: Option<PublicNetwork>,
    /// The file to write; it must not exist [default: standard output]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

#[derive(Args)]
pub struct SweepAccounts {
    /// A list from `accounts`
    #[arg(long, value_name = "FILE")]
    pub accounts: PathBuf,
    /// Read the phrase from this file and not from a prompt or standard input
    #[arg(long, value_name = "FILE")]
    pub phrase_file: Option<PathBuf>,
    #[command(flatten)]
    pub seed: SeedArgs,
    /// The recipient
    #[arg(long, value_name = "ADDRESS")]
    pub to: String,
    /// Send to a lock that the tool cannot check
    #[arg(long)]
    pub allow_unknown_lock: bool,
    #[command(flatten)]
    pub choice: LockChoice,
    #[command(flatten)]
    pub fee: FeeArgs,
    #[command(flatten)]
    pub send: SendArgs,
    #[command(flatten)]
    pub wait: WaitArgs,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct MessageArgs {
    /// The message, as its UTF-8 with no line ending
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub message: Option<String>,
    /// A file with the message, of which every byte counts
    #[arg(long, value_name = "FILE")]
    pub message_file: Option<PathBuf>,
}

#[derive(Args)]
pub struct SignMessage {
    /// The SPHINCS+ key file; with --multisig, repeat it for each signer at hand
    #[arg(long, value_name = "FILE", required = true)]
    pub key_file: Vec<PathBuf>,
    /// Sign for this multisig, and not for the key's own addresses
    #[arg(long, value_name = "FILE")]
    pub multisig: Option<PathBuf>,
    #[command(flatten)]
    pub message: MessageArgs,
}

#[derive(Args)]
pub struct VerifyMessage {
    /// The address that is said to have signed
    #[arg(long, value_name = "ADDRESS")]
    pub address: String,
    #[command(flatten)]
    pub message: MessageArgs,
    /// What `sign-message` printed; for a multisig, repeat it for each signer's
    #[arg(long, value_name = "FILE", required = true)]
    pub signature_file: Vec<PathBuf>,
    /// Check only the args of an address whose code is neither released nor Nervos's
    #[arg(long)]
    pub allow_unknown_lock: bool,
}
