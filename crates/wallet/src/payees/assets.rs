//! Which asset an amount is in, and how much of it. A unit is understood or refused.

use std::cell::OnceCell;
use std::str::FromStr;

use ckb_sphincs_core::asset::Asset;
use ckb_sphincs_core::asset::token::{self, Label, Token};
use ckb_sphincs_core::text::{bare, parse_hex_array, printable};
use ckb_sphincs_core::{Error, Result, ensure, error};
use ckb_types::H256;

use super::Written;
use crate::cause::Cause;
use crate::code::{Codes, token_facts};
use crate::funds::{Funds, Sources};
use crate::store::Store;
use crate::tokens;

/// A token as the user names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TokenName {
    /// The hash of its type script.
    Hash(H256),
    /// Its symbol, in any case.
    Symbol(String),
}

impl FromStr for TokenName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = bare(text);
        match parse_hex_array::<32>(text) {
            Ok(hash) => Ok(Self::Hash(H256(hash))),
            Err(_) if Label::new(text, 0).is_some() => Ok(Self::Symbol(text.into())),
            Err(_) => Err(error!(
                Input,
                "\"{}\" is neither a token's symbol nor a type hash of 64 hex digits",
                printable(text)
            )),
        }
    }
}

/// An amount whose meaning is settled.
pub(super) struct Amount {
    /// None for CKB.
    pub token: Option<H256>,
    /// In shannons or base units.
    pub count: u128,
    /// The label that it was read with, if it was written with a symbol.
    pub label: Option<Label>,
}

/// The tokens that one payer can mean.
pub(crate) struct Assets<'w> {
    codes: Codes<'w>,
    from: &'w Sources,
    known: Vec<(H256, Label)>,
    remembered: Vec<(H256, Label)>,
    held: OnceCell<Result<Vec<Token>>>,
}

impl<'w> Assets<'w> {
    pub fn new(codes: Codes<'w>, store: &dyn Store, from: &'w Sources) -> Result<Self> {
        let network = codes.view.network();
        Ok(Self {
            known: tokens::well_known(network),
            remembered: store.tokens(network)?,
            held: OnceCell::new(),
            codes,
            from,
        })
    }

    /// Every symbol that could be meant.
    pub fn symbols(&self) -> Result<Vec<String>> {
        let held = self.held()?.iter().flat_map(|token| &token.label);
        let labels = self.at_hand().map(|(_, label)| label).chain(held);
        Ok(labels.map(|label| label.symbol().into()).collect())
    }

    pub fn hash_of(&self, name: &TokenName) -> Result<H256> {
        match name {
            TokenName::Hash(hash) => Ok(hash.clone()),
            TokenName::Symbol(symbol) => self.by_symbol(symbol),
        }
    }

    /// `named` are the tokens that the user has named beside the amounts.
    pub(super) fn read(
        &self,
        written: &Written,
        named: &[H256],
        in_base_units: bool,
    ) -> Result<Amount> {
        let is_of_token = written.units.is_empty() && (in_base_units || !named.is_empty());
        if let Some(ckb) = written.in_ckb().filter(|_| !is_of_token) {
            return Ok(Amount {
                token: None,
                count: ckb?.0.into(),
                label: None,
            });
        }
        let (hash, symbol) = names_in(written)?;
        let number = &written.number;
        let Some(symbol) = symbol else {
            let sole = named.first().filter(|_| named.len() == 1);
            let Some(hash) = hash.or(sole.cloned()) else {
                return Err(error!(Input, "{number} does not say which asset it is in"));
            };
            if !in_base_units {
                let label = self.label_of(&hash)?;
                let number = number.clone();
                return Err(Cause::BareNumber { number, label }.into());
            }
            return Ok(Amount {
                token: Some(hash),
                count: Token::parse_amount(number)?,
                label: None,
            });
        };
        ensure!(
            !in_base_units,
            Input,
            "\"{number} {symbol}\" counts whole tokens, and not base units"
        );
        let hash = match hash {
            Some(hash) => hash,
            None => self.among(named, &symbol)?,
        };
        let label = self.label_of(&hash)?.filter(|it| it.is_called(&symbol));
        let label = label.ok_or_else(|| error!(Input, "token {hash:#x} is not called {symbol}"))?;
        Ok(Amount {
            token: Some(hash),
            count: label.parse(number)?,
            label: Some(label),
        })
    }

    /// The one of `named` that has this symbol, or else the token that the symbol alone means.
    fn among(&self, named: &[H256], symbol: &str) -> Result<H256> {
        let mut fitting = Vec::new();
        for hash in named {
            if self.label_of(hash)?.is_some_and(|it| it.is_called(symbol)) {
                fitting.push(hash.clone());
            }
        }
        match &fitting[..] {
            [] => self.by_symbol(symbol),
            [only] => Ok(only.clone()),
            _ => Err(error!(
                Input,
                "several of the tokens that are named are called {symbol}: pay them apart"
            )),
        }
    }

    /// A symbol alone means the one token that the user has paid by it. Before that it can only mean
    /// a well-known token, and only while the payer holds no other that claims it.
    fn by_symbol(&self, symbol: &str) -> Result<H256> {
        let called = |tokens: &[(H256, Label)]| {
            let called = tokens.iter().filter(|(_, label)| label.is_called(symbol));
            Vec::from_iter(called.map(|(hash, _)| hash.clone()))
        };
        let known = called(&self.known);
        let remembered = called(&self.remembered);
        if remembered.len() == 1 && (known.is_empty() || known == remembered) {
            return Ok(remembered[0].clone());
        }
        let claims = |token: &&Token| token.label.iter().any(|it| it.is_called(symbol));
        let held = self.held()?.iter().filter(claims).map(Token::type_hash);
        let mut candidates = known.clone();
        for hash in remembered.into_iter().chain(held) {
            if !candidates.contains(&hash) {
                candidates.push(hash);
            }
        }
        match &candidates[..] {
            [] => Err(Cause::NoSuchSymbol(symbol.into()).into()),
            [only] if known.contains(only) => Ok(only.clone()),
            _ => Err(Cause::UnsureSymbol {
                symbol: symbol.into(),
                well_known: known.first().cloned(),
                candidates,
            }
            .into()),
        }
    }

    fn at_hand(&self) -> impl Iterator<Item = &(H256, Label)> {
        self.known.iter().chain(&self.remembered)
    }

    fn label_of(&self, hash: &H256) -> Result<Option<Label>> {
        if let Some((_, label)) = self.at_hand().find(|it| it.0 == *hash) {
            return Ok(Some(label.clone()));
        }
        let token = self.held()?.iter().find(|it| it.type_hash() == *hash);
        let token =
            token.ok_or_else(|| error!(Funds, "there is none of token {hash:#x} to send"))?;
        tokens::read_label(self.codes.view, token)
    }

    /// The sum of each token that the payer has.
    fn held(&self) -> Result<&[Token]> {
        let list = || {
            let holdings = Funds::new(self.codes).holdings(self.from.locks())?;
            let facts = token_facts(self.codes.view, holdings.cells())?;
            let assets = Vec::from_iter(holdings.cells().map(|cell| Asset::of(cell, &facts)));
            let mut tokens = token::totals(&assets);
            tokens.retain(|token| token.amount > 0);
            Ok(tokens)
        };
        self.held.get_or_init(list).as_deref().map_err(Error::clone)
    }
}

/// The type hash and the symbol among an amount's units. It may have only one of each.
fn names_in(written: &Written) -> Result<(Option<H256>, Option<String>)> {
    let mut hash = None;
    let mut symbol = None;
    for unit in &written.units {
        let agrees = match unit.parse() {
            Ok(TokenName::Hash(it)) => *hash.get_or_insert(it.clone()) == it,
            Ok(TokenName::Symbol(it)) => symbol.get_or_insert(it.clone()).eq_ignore_ascii_case(&it),
            Err(_) if super::units::is_ckb(unit) => false,
            Err(_) => return Err(Cause::NoSuchSymbol(unit.clone()).into()),
        };
        if !agrees {
            return Err(written.units_differ());
        }
    }
    Ok((hash, symbol))
}
