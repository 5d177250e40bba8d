//! The command line's grammar. Doc comments here are the help text.

use std::ffi::OsString;
use std::path::PathBuf;

use ckb_types::core::DepType;
use ckb_types::packed::{CellDep, OutPoint};
use ckb_types::prelude::*;
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};

use crate::Result;
use crate::error::ensure;
use crate::sphincs::{ParamSet, PublicKey};
use crate::text::{parse_hex_array, parse_index, parse_out_point, parse_public_key};
use crate::tx::{Ckb, Fees};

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
    /// Where deployment records and unsettled payments are kept [default: ~/.ckb-sphincs-tools]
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
    /// Print a key's set and public key, for co-signers
    #[command(alias = "public_key")]
    PublicKey(KeyArg),
    /// Sign 32 bytes
    Signature(Signature),
    /// Check a signature
    Verify(Verify),
    /// Show the address of a key or a multisig
    Address(Address),
    /// Show what a key, a multisig or an address holds
    Balance(Balance),
    /// Move cells from the default secp256k1 lock under a SPHINCS+ lock
    #[command(visible_alias = "cc_to_sphincsplus")]
    CcToSphincsplus(ToSphincs),
    /// Move a cell from a SPHINCS+ lock under the default secp256k1 lock
    #[command(visible_alias = "cc_to_secp")]
    CcToSecp(ToSecp),
    /// Send CKB from a SPHINCS+ key
    Transfer(Transfer),
    /// Put a lock's code on the chain and record it
    Deploy(Deploy),
    /// Record and list code that is on the chain
    #[command(subcommand)]
    Deployment(DeploymentCommand),
    /// Make k-of-n addresses
    #[command(subcommand)]
    Multisig(MultisigCommand),
    /// Build, sign and send a transaction in separate steps
    #[command(subcommand)]
    Tx(TxCommand),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum DeploymentCommand {
    /// Test a code cell and record it
    Add(DeploymentAdd),
    /// List this chain's deployments, and whether their code is live
    List,
}

#[derive(Subcommand)]
pub enum MultisigCommand {
    /// Make an address from public keys, and the file that describes it
    Create(MultisigCreate),
}

#[derive(Subcommand)]
pub enum TxCommand {
    /// Write an unsigned payment to a file; needs no secret key
    Build(Box<TxBuild>),
    /// Check a file and show what it does; needs no node
    Show { file: PathBuf },
    /// Add a signature to a file; needs no node
    Sign(TxSign),
    /// Merge the signatures of several copies; needs no node
    Combine(TxCombine),
    /// Send a signed file and wait for its block
    Send(TxSend),
}

#[derive(Args)]
pub struct KeyArg {
    /// The SPHINCS+ key file
    #[arg(long, value_name = "FILE")]
    pub key_file: PathBuf,
}

#[derive(Args)]
pub struct NewKeyFile {
    /// The key file to write; it must not exist
    pub file: PathBuf,
    /// Do not encrypt the file
    #[arg(long)]
    pub plaintext: bool,
}

#[derive(Args)]
pub struct GenKey {
    #[command(flatten)]
    pub output: NewKeyFile,
    /// The parameter set; see `sets`
    #[arg(long, value_name = "NAME", default_value_t = ParamSet::DEFAULT)]
    pub set: ParamSet,
}

#[derive(Args)]
pub struct Recover {
    #[command(flatten)]
    pub output: NewKeyFile,
    /// The key's parameter set, which the phrase does not record
    #[arg(long, value_name = "NAME")]
    pub set: ParamSet,
    /// The account's number, for a wallet that made several keys from one phrase
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub account: u32,
    /// Read the phrase from this file and not from a prompt or standard input
    #[arg(long, value_name = "FILE")]
    pub phrase_file: Option<PathBuf>,
}

#[derive(Args)]
pub struct ChangePassphrase {
    #[command(flatten)]
    pub key: KeyArg,
    /// Remove the encryption
    #[arg(long)]
    pub plaintext: bool,
}

#[derive(Args)]
pub struct Signature {
    #[command(flatten)]
    pub key: KeyArg,
    /// 32 bytes of hex
    #[arg(long, value_name = "HEX", value_parser = parse_hex_array::<32>)]
    pub message: [u8; 32],
    /// Use no randomness, so that a message always has the same signature
    #[arg(long)]
    pub deterministic: bool,
}

#[derive(Args)]
#[command(group(ArgGroup::new("signer").required(true).args(["key_file", "public_key"])))]
#[command(group(ArgGroup::new("signed").required(true).args(["signature", "signature_file"])))]
pub struct Verify {
    /// The signer's key file; no passphrase is needed
    #[arg(long, value_name = "FILE")]
    pub key_file: Option<PathBuf>,
    /// The signer's public key
    #[arg(long, value_name = "SET:HEX", value_parser = parse_public_key)]
    pub public_key: Option<PublicKey>,
    /// 32 bytes of hex
    #[arg(long, value_name = "HEX", value_parser = parse_hex_array::<32>)]
    pub message: [u8; 32],
    /// The signature
    #[arg(long, value_name = "HEX")]
    pub signature: Option<String>,
    /// A file with the signature in hex
    #[arg(long, value_name = "FILE")]
    pub signature_file: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum LockName {
    #[value(alias = "single-key", alias = "single_key")]
    Single,
    #[value(alias = "all_in_one")]
    AllInOne,
}

#[derive(Args, Default)]
pub struct LockChoice {
    /// Which lock, where the key could use both
    #[arg(long, ignore_case = true)]
    pub lock: Option<LockName>,
    /// Which deployment, where there are several: the start of its code hash
    #[arg(long, value_name = "HEX", value_parser = parse_hash_start)]
    pub deployment: Option<String>,
}

/// A SPHINCS+ holder, by public information alone.
#[derive(Args)]
#[group(skip)]
#[command(group(ArgGroup::new("holder").required(true).args(["key_file", "public_key", "multisig"])))]
pub struct HolderArgs {
    /// A key file; no passphrase is needed
    #[arg(long, value_name = "FILE")]
    pub key_file: Option<PathBuf>,
    /// A public key, as `public-key` prints it
    #[arg(long, value_name = "SET:HEX", value_parser = parse_public_key)]
    pub public_key: Option<PublicKey>,
    /// A file from `multisig create`
    #[arg(long, value_name = "FILE")]
    pub multisig: Option<PathBuf>,
    #[command(flatten)]
    pub choice: LockChoice,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PublicNetwork {
    Mainnet,
    Testnet,
}

#[derive(Args)]
pub struct Address {
    #[command(flatten)]
    pub holder: HolderArgs,
    /// Use this network's records and no node, and so do not check that the code is live
    #[arg(long, value_name = "NETWORK", ignore_case = true)]
    pub offline: Option<PublicNetwork>,
}

#[derive(Args)]
pub struct Balance {
    #[command(flatten)]
    pub holder: HolderArgs,
    /// Any address
    #[arg(long, group = "holder")]
    pub address: Option<String>,
}

#[derive(Args)]
pub struct SecpArgs {
    /// The secp256k1 key in hex; it stays in the shell's history [default: a prompt]
    #[arg(long, value_name = "HEX", conflicts_with = "prikey_file")]
    pub prikey: Option<String>,
    /// A file with the secp256k1 key, as `ckb-cli account export` writes it
    #[arg(long, value_name = "FILE", alias = "privkey-path")]
    pub prikey_file: Option<PathBuf>,
}

#[derive(Args)]
pub struct FeeCap {
    /// Refuse a fee above this
    #[arg(long, value_name = "SHANNONS", default_value_t = Fees::default().max)]
    pub max_fee: u64,
}

#[derive(Args)]
pub struct FeeArgs {
    /// Pay exactly this for each transaction
    #[arg(long, value_name = "SHANNONS", conflicts_with = "fee_rate")]
    pub fee: Option<u64>,
    /// Pay this for 1,000 bytes [default: the node's minimum, and at least 1000]
    #[arg(long, value_name = "SHANNONS")]
    pub fee_rate: Option<u64>,
    #[command(flatten)]
    pub cap: FeeCap,
}

impl FeeArgs {
    pub fn fees(&self) -> Fees {
        Fees {
            exact: self.fee,
            rate: self.fee_rate,
            max: self.cap.max_fee,
        }
    }
}

#[derive(Args)]
pub struct SendArgs {
    /// Do not ask before sending; required without a terminal
    #[arg(long, short)]
    pub yes: bool,
    /// Do everything but send
    #[arg(long)]
    pub dry_run: bool,
    /// How long to wait for the commit
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    pub timeout: u64,
}

#[derive(Args)]
#[group(skip)]
pub struct CellArgs {
    /// The transaction that made the cell
    #[arg(long, value_name = "HASH", requires = "tx_index", value_parser = parse_hex_array::<32>)]
    pub tx_hash: Option<[u8; 32]>,
    /// The cell's index among that transaction's outputs
    #[arg(long, value_name = "N", requires = "tx_hash", value_parser = parse_index)]
    pub tx_index: Option<u32>,
}

impl CellArgs {
    pub fn out_point(&self) -> Option<OutPoint> {
        Some(OutPoint::new(self.tx_hash?.into(), self.tx_index?))
    }
}

#[derive(Args)]
#[group(skip)]
pub struct CodeCellArgs {
    /// The transaction that made the lock's code cell [default: a recorded deployment]
    #[arg(long, value_name = "HASH", requires_all = ["sp_tx_index", "tx_hash"], value_parser = parse_hex_array::<32>)]
    pub sp_tx_hash: Option<[u8; 32]>,
    /// The code cell's index among that transaction's outputs
    #[arg(long, value_name = "N", requires = "sp_tx_hash", value_parser = parse_index)]
    pub sp_tx_index: Option<u32>,
}

impl CodeCellArgs {
    pub fn out_point(&self) -> Option<OutPoint> {
        Some(OutPoint::new(self.sp_tx_hash?.into(), self.sp_tx_index?))
    }
}

#[derive(Args)]
pub struct TypeDeps {
    /// Code that the cell's type script needs, if the tool does not find it; may be repeated
    #[arg(long, value_name = "HASH:INDEX[:group]", value_parser = parse_cell_dep)]
    pub cell_dep: Vec<CellDep>,
}

/// An unset shell variable must not pass for the choice of a deployment.
fn parse_hash_start(text: &str) -> Result<String> {
    let text = text.trim().to_ascii_lowercase();
    let digits = text.strip_prefix("0x").unwrap_or(&text);
    let is_hex = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    ensure!(is_hex, Input, "give the first hex digits of the code hash");
    Ok(digits.into())
}

fn parse_cell_dep(text: &str) -> Result<CellDep> {
    let text = text.trim().to_ascii_lowercase();
    let (cell, dep_type) = match text.strip_suffix(":group") {
        Some(cell) => (cell, DepType::DepGroup),
        None => (&*text, DepType::Code),
    };
    let dep = CellDep::new_builder().out_point(parse_out_point(cell)?);
    Ok(dep.dep_type(dep_type).build())
}

#[derive(Args)]
#[command(group(ArgGroup::new("cells").required(true).args(["tx_hash", "all"])))]
#[command(group(ArgGroup::new("owner").required(true).args(["key_file", "multisig"])))]
pub struct ToSphincs {
    #[command(flatten)]
    pub cell: CellArgs,
    /// Move all plain CKB of the secp256k1 key, and list the cells that stay
    #[arg(long, conflicts_with = "cell_dep")]
    pub all: bool,
    /// The SPHINCS+ key that will own the funds
    #[arg(long, value_name = "FILE")]
    pub key_file: Option<PathBuf>,
    /// The multisig that will own the funds
    #[arg(long, value_name = "FILE")]
    pub multisig: Option<PathBuf>,
    #[command(flatten)]
    pub choice: LockChoice,
    #[command(flatten)]
    pub secp: SecpArgs,
    #[command(flatten)]
    pub type_deps: TypeDeps,
    #[command(flatten)]
    pub fee: FeeArgs,
    #[command(flatten)]
    pub send: SendArgs,
}

#[derive(Args)]
#[command(mut_arg("tx_hash", |arg| arg.required(true)))]
pub struct ToSecp {
    #[command(flatten)]
    pub cell: CellArgs,
    #[command(flatten)]
    pub key: KeyArg,
    /// The args of the secp256k1 lock that will own the cell
    #[arg(long, value_name = "HEX", value_parser = parse_hex_array::<20>)]
    pub lock_arg: [u8; 20],
    #[command(flatten)]
    pub code: CodeCellArgs,
    #[command(flatten)]
    pub type_deps: TypeDeps,
    #[command(flatten)]
    pub fee: FeeArgs,
    #[command(flatten)]
    pub send: SendArgs,
}

#[derive(Args)]
#[command(group(ArgGroup::new("how_much").required(true).args(["amount", "all"])))]
pub struct PaymentArgs {
    /// The recipient
    #[arg(long, value_name = "ADDRESS")]
    pub to: String,
    /// The amount, with up to 8 decimals
    #[arg(long, value_name = "CKB")]
    pub amount: Option<Ckb>,
    /// Send all plain CKB, less the fee
    #[arg(long)]
    pub all: bool,
    /// Send to a lock that the tool cannot check
    #[arg(long)]
    pub allow_unknown_lock: bool,
    #[command(flatten)]
    pub fee: FeeArgs,
}

#[derive(Args)]
pub struct Transfer {
    #[command(flatten)]
    pub key: KeyArg,
    #[command(flatten)]
    pub choice: LockChoice,
    #[command(flatten)]
    pub payment: PaymentArgs,
    #[command(flatten)]
    pub send: SendArgs,
}

#[derive(Args)]
pub struct KindArgs {
    /// The set that a single-key binary was built for [default: sphincs-shake-128f-simple]
    #[arg(long, value_name = "NAME")]
    pub set: Option<ParamSet>,
    /// Which lock the binary is [default: single]
    #[arg(long, ignore_case = true)]
    pub lock: Option<LockName>,
}

#[derive(Args)]
pub struct CodeArgs {
    /// A lock binary [default: the embedded one]
    #[arg(long, value_name = "FILE")]
    pub bin: Option<PathBuf>,
    #[command(flatten)]
    pub kind: KindArgs,
}

#[derive(Args)]
pub struct Deploy {
    #[command(flatten)]
    pub code: CodeArgs,
    /// Make the code cell unspendable, so that it stays for ever and its CKB never comes back
    #[arg(long)]
    pub permanent: bool,
    #[command(flatten)]
    pub secp: SecpArgs,
    #[command(flatten)]
    pub fee: FeeArgs,
    #[command(flatten)]
    pub send: SendArgs,
}

#[derive(Args)]
#[command(group(ArgGroup::new("source").required(true).args(["tx_hash", "migration"])))]
pub struct DeploymentAdd {
    #[command(flatten)]
    pub cell: CellArgs,
    /// A migration file from `ckb-cli deploy apply-txs`
    #[arg(long, value_name = "FILE")]
    pub migration: Option<PathBuf>,
    /// The cell's name, if the migration file has several
    #[arg(long, requires = "migration")]
    pub name: Option<String>,
    #[command(flatten)]
    pub kind: KindArgs,
}

#[derive(Args)]
pub struct MultisigCreate {
    /// How many keys must sign
    #[arg(long, value_name = "M")]
    pub threshold: usize,
    /// How many of the first keys must be among them
    #[arg(long, value_name = "R", default_value_t = 0)]
    pub required: usize,
    /// A public key; repeat it for each, in the order that is to be part of the address
    #[arg(long, value_name = "SET:HEX", required = true, value_parser = parse_public_key)]
    pub public_key: Vec<PublicKey>,
    /// Which deployment, where there are several: the start of its code hash
    #[arg(long, value_name = "HEX", value_parser = parse_hash_start)]
    pub deployment: Option<String>,
    /// The file to write; it must not exist
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
}

#[derive(Args)]
#[command(mut_group("how_much", |group| group.arg("tx_hash")))]
#[command(mut_arg("cell_dep", |arg| arg.conflicts_with_all(["amount", "all"])))]
#[command(mut_arg("sp_tx_hash", |arg| arg.conflicts_with_all(["amount", "all"])))]
pub struct TxBuild {
    #[command(flatten)]
    pub holder: HolderArgs,
    #[command(flatten)]
    pub payment: PaymentArgs,
    #[command(flatten)]
    pub cell: CellArgs,
    #[command(flatten)]
    pub code: CodeCellArgs,
    #[command(flatten)]
    pub type_deps: TypeDeps,
    /// The file to write; it must not exist
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
}

#[derive(Args)]
pub struct TxSign {
    /// A file from `tx build`
    pub file: PathBuf,
    #[command(flatten)]
    pub key: KeyArg,
    /// Write a new file and leave this one as it is
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Do not ask before signing; required without a terminal
    #[arg(long, short)]
    pub yes: bool,
    #[command(flatten)]
    pub cap: FeeCap,
}

#[derive(Args)]
pub struct TxCombine {
    /// Signed copies of one transaction
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// The file to write; it must not exist
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
}

#[derive(Args)]
pub struct TxSend {
    /// A file with enough signatures
    pub file: PathBuf,
    /// Send to a lock that the tool cannot check
    #[arg(long)]
    pub allow_unknown_lock: bool,
    #[command(flatten)]
    pub cap: FeeCap,
    #[command(flatten)]
    pub send: SendArgs,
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
