//! `deploy --owner`.

use std::path::Path;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::public_key::TypedKey;
use ckb_sphincs_wallet::orders::Keeper;
use ckb_sphincs_wallet::{Holder, LockCode, Wallet};
use ckb_types::packed::Script;

use super::holders::read_holder_file;

/// Before the first deployment a holder has no address, so a file or a public key will do too.
pub enum CodeOwner {
    Holder(Holder),
    Address(Script),
}

impl CodeOwner {
    pub fn read(wallet: &Wallet, text: &str) -> Result<Self> {
        let path = Path::new(text);
        let is_key = text.contains(':');
        if path.exists() || (!is_key && text.contains(['/', '.'])) {
            read_holder_file(path).map(Self::Holder)
        } else if is_key {
            let typed: TypedKey = text.parse()?;
            wallet.funds().check_key(&typed)?;
            Ok(Self::Holder(Holder::Key(typed.key)))
        } else {
            wallet.network().parse_address(text).map(Self::Address)
        }
    }

    /// The lock that this owner uses, if it is a SPHINCS+ one.
    pub fn usual_kind(&self, wallet: &Wallet) -> Option<LockKind> {
        match self {
            Self::Holder(holder) => Some(holder.usual_kind()),
            Self::Address(lock) => wallet.registry().code_of(lock).map(|it| it.kind()),
        }
    }

    pub fn keeper(self, wallet: &Wallet, code: &LockCode) -> Result<Keeper> {
        match self {
            Self::Holder(holder) => Keeper::holder(wallet.codes(), &holder, code),
            Self::Address(lock) => Ok(Keeper::Owner(lock)),
        }
    }
}
