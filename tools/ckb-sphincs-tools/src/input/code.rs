//! The flags that name a lock's code.

use std::path::PathBuf;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::{KindHint, LockCode, LockName, recommended_set};
use clap::{Args, ValueEnum};

use crate::output::ui::Ui;

/// No transaction holds more.
const MAX_BINARY_LEN: u64 = 512_000;

/// A person gets the standard's set. A script gets the one that its keys and its lock may have.
pub fn default_set(ui: &Ui) -> ParamSet {
    if ui.is_watched() {
        recommended_set()
    } else {
        ParamSet::DEFAULT
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CodeName {
    #[value(alias = "single-key", alias = "single_key")]
    Single,
    #[value(alias = "all_in_one")]
    AllInOne,
    Delegate,
}

impl From<CodeName> for LockName {
    fn from(name: CodeName) -> Self {
        match name {
            CodeName::Single => Self::Single,
            CodeName::AllInOne => Self::AllInOne,
            CodeName::Delegate => Self::Delegate,
        }
    }
}

#[derive(Args)]
pub struct KindArgs {
    /// The set of a single-key lock [default: that of a released binary; for `deploy`, that of your
    /// key; otherwise sphincs-shake-128f-simple]
    #[arg(long, value_name = "NAME")]
    pub set: Option<ParamSet>,
    /// Which lock the binary is [default: single]
    #[arg(long, ignore_case = true)]
    pub lock: Option<CodeName>,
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
    /// The code that the flags name, or if they name none, the lock that `unnamed` gives.
    pub fn read(&self, unnamed: impl FnOnce() -> Result<LockKind>) -> Result<LockCode> {
        let mut hint = self.kind.hint();
        let may_take_a_set = matches!(hint.lock, None | Some(LockName::Single));
        if self.bin.is_none() && hint.set.is_none() && may_take_a_set {
            match unnamed()?.set() {
                Some(set) => hint.set = Some(set),
                None => hint.lock = Some(LockName::AllInOne),
            }
        }
        let bytes = self
            .bin
            .as_ref()
            .map(|path| files::read(path, MAX_BINARY_LEN));
        hint.code(bytes.transpose()?.map(|it| it.to_vec().into()))
    }
}
