//! The past of deposit addresses, and the tokens that count there.

use ckb_sphincs_core::asset::token::Label;
use ckb_sphincs_core::deposit_list::DepositList;
use ckb_sphincs_core::text::printable;
use ckb_sphincs_core::{Result, error};
use ckb_types::H256;
use ckb_types::packed::Byte32;

use super::Wallet;
use crate::funds::{AccountEvent, Accounts, Period};
use crate::payees::TokenName;

impl Wallet<'_> {
    /// The committed transactions of a list's deposit addresses in a period, from old to new, with
    /// what each address got or lost.
    pub fn deposit_history(&self, list: &DepositList, period: Period) -> Result<Vec<AccountEvent>> {
        list.check(&self.registry)?;
        let memos_of = |hash: &Byte32| self.payments().memos(hash);
        let funds = self.funds();
        funds.account_history(&Accounts::Deposits(list), funds.tip()?, period, &memos_of)
    }

    /// The type hashes of tokens that are to be credited or swept. Anyone can send a token with any
    /// symbol, so a symbol names only a token that is well known or remembered.
    pub fn listed_tokens(&self, names: &[TokenName]) -> Result<Vec<H256>> {
        let hash_of = |name: &TokenName| match name {
            TokenName::Hash(hash) => Ok(hash.clone()),
            TokenName::Symbol(symbol) => self.trusted_token(symbol),
        };
        names.iter().map(hash_of).collect()
    }

    fn trusted_token(&self, symbol: &str) -> Result<H256> {
        let is_meant = |label: &Label| label.is_trusted() && label.is_called(symbol);
        let labels = self.labels.borrow();
        let meant = labels
            .iter()
            .filter(|(_, it)| matches!(it, Ok(Some(it)) if is_meant(it)));
        match Vec::from_iter(meant)[..] {
            [(hash, _)] => Ok(hash.clone()),
            _ => Err(error!(
                Input,
                "anyone can call a token {}, so it takes a type hash to say which is meant",
                printable(symbol)
            )),
        }
    }
}
