//! Who is to be paid what, from the words that a user has for it.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::asset::token::Token;
use ckb_sphincs_core::cell::Cell;
use ckb_types::H256;
use ckb_types::core::TransactionView;

use super::Wallet;
use crate::code::token_facts;
use crate::funds::Sources;
use crate::payees::{self, Assets, Options, Payee, Row, TokenName};

impl Wallet<'_> {
    /// Checks every row's address as [`recipient`](Self::recipient) does, and settles its asset and
    /// amount. The error names all rows that are at fault.
    pub fn payees(&self, from: &Sources, rows: &[Row], options: &Options) -> Result<Vec<Payee>> {
        payees::check(self.codes(), &self.assets(from)?, from, rows, options)
    }

    /// The same for the text of a list.
    pub fn payees_in_csv(
        &self,
        from: &Sources,
        text: &str,
        options: &Options,
    ) -> Result<Vec<Payee>> {
        let assets = self.assets(from)?;
        let rows = payees::read_csv(text, &assets.symbols()?)?;
        payees::check(self.codes(), &assets, from, &rows, options)
    }

    /// The type hash of the token that a payer means by `name`.
    pub fn token_named(&self, from: &Sources, name: &TokenName) -> Result<H256> {
        self.assets(from)?.hash_of(name)
    }

    /// How much of a token the first payee of `tx` gets, if that is a token. The node need not
    /// have `tx`.
    pub fn first_token_paid(&self, tx: &TransactionView) -> Result<Option<Token>> {
        let view = self.view().knowing(std::slice::from_ref(tx));
        let net = view.net_of_top_ups(tx)?;
        let Some((mut cell, paid)) = Cell::of(tx, 0).zip(Cell::of(&net, 0)) else {
            return Ok(None);
        };
        cell.data = paid.data;
        Ok(Token::of(&cell, &token_facts(view, [&cell])?))
    }

    fn assets<'w>(&'w self, from: &'w Sources) -> Result<Assets<'w>> {
        Assets::new(self.codes(), &*self.store, from)
    }
}
