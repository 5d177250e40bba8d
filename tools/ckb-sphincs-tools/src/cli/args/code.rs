//! The commands about the locks' code.

use std::path::PathBuf;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::{KindHint, LockCode};
use clap::{ArgGroup, Args, Subcommand};

use super::{CellArgs, FeeArgs, LockName, SecpArgs, SendArgs};

/// No transaction holds more.
const MAX_BINARY_LEN: u64 = 512_000;

#[derive(Subcommand)]
pub enum DeploymentCommand {
    /// Test a code cell and record it
    Add(DeploymentAdd),
    /// List this chain's deployments, and whether their code is live
    List,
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
