//! The commands about the locks' code.

use std::path::PathBuf;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::{KindHint, LockCode};
use clap::{ArgGroup, Args, Subcommand};

use super::{CellArgs, FeeArgs, LockName, SecpArgs, SendArgs, parse_hash_start};

/// No transaction holds more.
const MAX_BINARY_LEN: u64 = 512_000;

#[derive(Subcommand)]
pub enum DeploymentCommand {
    /// Test a code cell and record it
    Add(DeploymentAdd),
    /// List this chain's deployments, and whether their code is live
    List,
    /// Check that code is live, is a released build and passes a rehearsal; records nothing
    Verify(DeploymentVerify),
    /// Forget a code cell; the chain is not touched
    Remove(DeploymentRemove),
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

impl KindArgs {
    pub fn hint(&self) -> KindHint {
        let (lock, set) = (self.lock.map(Into::into), self.set);
        KindHint { lock, set }
    }
}

#[derive(Args)]
pub struct CodeArgs {
    /// A lock binary [default: the embedded one]
    #[arg(long, value_name = "FILE")]
    pub bin: Option<PathBuf>,
    #[command(flatten)]
    pub kind: KindArgs,
}

impl CodeArgs {
    pub fn read(&self) -> Result<LockCode> {
        let bytes = self
            .bin
            .as_ref()
            .map(|path| files::read(path, MAX_BINARY_LEN));
        self.kind
            .hint()
            .code(bytes.transpose()?.map(|it| it.to_vec().into()))
    }
}

#[derive(Args)]
pub struct Deploy {
    #[command(flatten)]
    pub code: CodeArgs,
    /// Make the code cell unspendable, so that it stays for ever and its CKB never comes back
    #[arg(long)]
    pub permanent: bool,
    /// Pay for another copy, although one is on the chain already
    #[arg(long)]
    pub again: bool,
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
    pub code: CodeCell,
}

#[derive(Args)]
#[command(group(ArgGroup::new("source").args(["tx_hash", "migration", "deployment"])))]
pub struct DeploymentVerify {
    #[command(flatten)]
    pub code: CodeCell,
    /// The start of a code hash [default: all that are recorded, or else all that are permanent]
    #[arg(long, value_name = "HEX", value_parser = parse_hash_start)]
    pub deployment: Option<String>,
    /// Fail too if someone can spend the code cell
    #[arg(long)]
    pub permanent: bool,
}

#[derive(Args)]
#[command(group(ArgGroup::new("record").required(true).args(["tx_hash", "deployment"])))]
pub struct DeploymentRemove {
    #[command(flatten)]
    pub cell: CellArgs,
    /// Every record of the code whose hash starts like this
    #[arg(long, value_name = "HEX", value_parser = parse_hash_start)]
    pub deployment: Option<String>,
    /// Remove even the last record of code that is not released, which hides the funds under it
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct CodeCell {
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
