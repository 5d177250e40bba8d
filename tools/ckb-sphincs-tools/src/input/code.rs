//! The flags that name a lock's code.

use std::path::PathBuf;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::{KindHint, LockCode};
use clap::Args;

use super::holders::LockName;

/// No transaction holds more.
const MAX_BINARY_LEN: u64 = 512_000;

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
        let lock = self.lock.map(Into::into);
        let set = self.set;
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
