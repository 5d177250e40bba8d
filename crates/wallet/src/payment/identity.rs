//! What makes two orders, or an order and a transaction, one payment.
//!
//! Stored records hold these hashes, so their values never change.

use ckb_sphincs_core::asset::token::Token;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::system::data_hash;
use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::prelude::*;

use crate::orders::{Order, may_be_kept, terms};
use crate::store::Record;

/// The most cells of token change that are looked for after the payees.
const MAX_TOKEN_CHANGE: usize = 64;

/// Who pays what to whom, as hashes. The fee, the inputs and the memos are no part of it.
#[derive(Clone)]
pub(super) struct Identity {
    pub payer: Vec<u8>,
    pub terms: Option<H256>,
    /// An equal order has one of these too.
    pub keys: Vec<H256>,
    /// Whether its order is not known, so that the keys are the terms which that may have had.
    pub is_guessed: bool,
}

impl Identity {
    pub fn of(order: &dyn Order) -> Self {
        let payer = order.payer();
        let terms = order.terms().map(|text| data_hash(text.as_bytes()));
        let key = |name: &String| data_hash(&[&payer, name.as_bytes()].concat());
        Self {
            keys: order.names().iter().map(key).chain(terms.clone()).collect(),
            payer: payer_hash(&payer),
            terms,
            is_guessed: false,
        }
    }

    /// For a transaction whose order is not known. It must be net of its top-ups.
    pub fn of_transaction(payer: Vec<u8>, tx: &TransactionView) -> Self {
        Self {
            payer,
            terms: None,
            keys: possible_terms(tx),
            is_guessed: true,
        }
    }

    pub fn of_record(record: &Record) -> Self {
        Self {
            payer: record.payer.clone(),
            terms: record.terms.clone(),
            keys: record.keys.clone(),
            is_guessed: record.terms.is_none(),
        }
    }

    /// Whether a record is of an equal order.
    pub fn matches(&self, record: &Record) -> bool {
        let mut known_by = record.keys.iter().chain(&record.terms);
        record.is_of(&self.payer) && known_by.any(|key| self.keys.contains(key))
    }

    /// Whether a record has these payees and amounts, whoever its payer is.
    pub fn pays_as(&self, record: &Record) -> bool {
        let ours = terms_among(&self.terms, &self.keys);
        let theirs = terms_among(&record.terms, &record.keys);
        ours.iter().any(|terms| theirs.contains(terms))
    }

    /// The terms that it has, or may have.
    pub fn possible_terms(&self) -> &[H256] {
        terms_among(&self.terms, &self.keys)
    }
}

/// Where the terms are not known, the keys hold all that they can be.
fn terms_among<'a>(terms: &'a Option<H256>, keys: &'a [H256]) -> &'a [H256] {
    terms.as_ref().map_or(keys, std::slice::from_ref)
}

/// The key of each record that [may have had an id](Record::is_found).
pub(super) fn found_key() -> H256 {
    data_hash(b"found")
}

pub(super) fn payer_hash(payer: &[u8]) -> Vec<u8> {
    data_hash(payer).0.to_vec()
}

/// Whether a transaction, net of its top-ups, pays what a record's order asks for.
pub(super) fn fulfils(tx: &TransactionView, record: &Record) -> bool {
    let mut possible = possible_terms(tx);
    possible.extend(first_output_hash(tx));
    let wanted = terms_among(&record.terms, &record.keys);
    wanted.iter().any(|terms| possible.contains(terms))
}

/// Stands in for the terms of an order that has none. Its first output is what it is for.
pub(super) fn first_output_hash(tx: &TransactionView) -> Option<H256> {
    let (output, data) = tx.output_with_data(0)?;
    Some(data_hash(&[output.as_slice(), &data].concat()))
}

/// The terms of each order that could have been planned as this transaction. Every release puts the
/// payees first, then a token's change, and then the change in CKB.
pub(super) fn possible_terms(tx: &TransactionView) -> Vec<H256> {
    let outputs: Vec<Cell> = Cell::outputs_of(tx).collect();
    let Some((last, others)) = outputs.split_last() else {
        return Vec::new();
    };
    let mut lists = vec![&outputs[..]];
    let mut rest = &outputs[..];
    if last.is_plain() {
        rest = others;
        lists.push(rest);
    }
    let mut texts = Vec::new();
    if let Some(keeper) = rest.last().map(|cell| cell.output.lock()) {
        let is_change = |cell: &&Cell| !cell.is_plain() && cell.output.lock() == keeper;
        let change = rest.iter().rev().take_while(is_change).count();
        lists.extend((1..=change.min(MAX_TOKEN_CHANGE)).map(|count| &rest[..rest.len() - count]));
        if change == rest.len() {
            texts.extend(all_to(&rest[0], tx));
        }
    }
    if others.is_empty() && last.is_plain() {
        texts.extend(all_to(last, tx));
    }
    if let [swept] = others
        && swept.is_plain()
        && may_be_kept(last)
    {
        texts.extend(all_to(swept, tx));
    }
    texts.extend(lists.into_iter().filter_map(amounts_to));
    texts.iter().map(|it| data_hash(it.as_bytes())).collect()
}

fn token_of(cell: &Cell) -> Option<H256> {
    Some(cell.output.type_().to_opt()?.calc_script_hash().into())
}

fn amounts_to(cells: &[Cell]) -> Option<String> {
    let line = |cell: &Cell| {
        let token = token_of(cell);
        let amount = match token {
            Some(_) => Token::amount_in(&cell.data)?,
            None => cell.capacity().into(),
        };
        let what = terms::what(Some(amount), token.as_ref());
        Some(terms::line(&what, &cell.output.lock()))
    };
    let lines: Vec<String> = cells.iter().map(line).collect::<Option<_>>()?;
    (!lines.is_empty()).then(|| terms::list(lines))
}

fn all_to(cell: &Cell, tx: &TransactionView) -> [String; 2] {
    let what = terms::what(None, token_of(cell).as_ref());
    let line = terms::line(&what, &cell.output.lock());
    let inputs = Vec::from_iter(tx.input_pts_iter());
    [terms::from_cells(&line, &inputs), line]
}
