//! What tokens are called. Anyone can issue any symbol, so only a type hash names a token.

mod claims;
mod known;

use std::cell::RefCell;
use std::collections::HashMap;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::token::{Label, Token};
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::review::Review;
use ckb_types::H256;

pub(crate) use self::known::on as well_known;
use crate::store::{ChangeSet, Store};
use crate::view::View;

/// Anyone can send tokens. Past so many, those that are not trusted are shown in base units.
const MAX_LABELS: usize = 500;

/// The tokens whose labels need no node: the well-known ones of a chain, and then those that the
/// user has paid by their symbols. One that has taken a well-known symbol is still not trusted.
fn at_hand(store: &dyn Store, network: &Network) -> Result<HashMap<H256, Label>> {
    let known = known::on(network);
    let mut labels = HashMap::new();
    for (hash, label) in store.tokens(network)? {
        let is_taken = known.iter().any(|it| it.1.is_called(label.symbol()));
        labels.insert(hash, if is_taken { label } else { label.trusted() });
    }
    labels.extend(known);
    Ok(labels)
}

/// Labels the tokens of a review that are well known or remembered, with no node.
pub fn label_offline(review: &mut Review, store: &dyn Store) -> Result<()> {
    let labels = at_hand(store, &review.network)?;
    review.label_tokens(|token| labels.get(&token.type_hash()).cloned());
    Ok(())
}

/// What came of each look for a token's label, by its type hash.
pub(crate) type Labels = RefCell<HashMap<H256, Result<Option<Label>>>>;

pub(crate) fn load(store: &dyn Store, network: &Network) -> Result<Labels> {
    let labels = at_hand(store, network)?.into_iter();
    let labels = labels.map(|(hash, label)| (hash, Ok(Some(label))));
    Ok(RefCell::new(labels.collect()))
}

/// A token's label, if it has one.
pub(crate) fn read_label(view: View, token: &Token) -> Result<Option<Label>> {
    let mut labels = view.labels.borrow_mut();
    let entry = labels.entry(token.type_hash());
    entry.or_insert_with(|| claims::read(view, token)).clone()
}

/// The label to show a token with. Base units are true too, so a failure to read it is no error.
pub(crate) fn label_of(view: View, token: &Token) -> Option<Label> {
    let labels = view.labels.borrow();
    let is_affordable = labels.len() < MAX_LABELS || labels.contains_key(&token.type_hash());
    drop(labels);
    is_affordable.then(|| read_label(view, token).ok()?)?
}

/// Notes in a draft what its tokens are called.
pub(crate) fn label_draft(view: View, draft: &mut Draft) {
    let cells = draft.inputs().iter();
    for token in Vec::from_iter(cells.filter_map(|cell| Token::of(cell, draft.facts()))) {
        if let Some(label) = label_of(view, &token) {
            draft.add_label(token.type_hash(), label);
        }
    }
}

/// Stores the labels of tokens that are paid by their symbols. One that is stored stays as it is, so
/// that an issuer cannot move the point in a later amount.
pub(crate) fn remember(view: View, store: &dyn Store, tokens: &[(H256, Label)]) -> Result<()> {
    if tokens.is_empty() {
        return Ok(());
    }
    let network = view.network();
    let mut new = HashMap::<_, _>::from_iter(tokens.iter().cloned());
    for (hash, _) in store.tokens(network)? {
        new.remove(&hash);
    }
    if !new.is_empty() {
        let changes = ChangeSet {
            saved_tokens: new.into_iter().collect(),
            ..ChangeSet::default()
        };
        // Only payments can conflict.
        let _ = store.apply(network, &changes)?;
        let labels = load(store, network)?.into_inner();
        view.labels.borrow_mut().extend(labels);
    }
    Ok(())
}
