//! A review, summed up for a picture.

use ckb_sphincs_core::asset::Asset;
use ckb_sphincs_core::asset::token::{self, Token};
use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::review::{Item, Made, Review};
use ckb_types::packed::Script;

/// What a transaction takes from its signer, and where that goes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outflow<'a> {
    /// The signer's inputs.
    pub spent: u64,
    pub spent_tokens: Vec<Token>,
    /// What those have earned in the Nervos DAO.
    pub earned: u64,
    /// The outputs to others.
    pub paid: Vec<&'a Made>,
    /// Those and the fee. Of an asset account, only what is added counts.
    pub leaving: u64,
    pub leaving_tokens: Vec<Token>,
    /// The outputs that stay the signer's and are no change, such as a deposit.
    pub kept: Vec<&'a Made>,
    pub change: u64,
    pub change_tokens: Vec<Token>,
}

impl<'a> Outflow<'a> {
    pub fn of(review: &'a Review) -> Self {
        let is_source = |lock: &Script| review.sources.iter().any(|it| it.lock == *lock);
        let is_own = |item: &&Item| is_source(&item.cell.output.lock());
        let spent = Vec::from_iter(review.inputs.iter().filter(is_own));
        let (change, rest): (Vec<&Made>, Vec<&Made>) =
            review.outputs.iter().partition(|it| it.is_change);
        // CKB or a token that returns to a source and is no change may be a stranger's to take.
        let (kept, paid): (Vec<&Made>, Vec<&Made>) = rest.into_iter().partition(|it| {
            is_source(&it.place.lock) && !matches!(it.item.asset, Asset::Plain | Asset::Token(_))
        });
        let new = paid.iter().filter(|it| it.added.is_none());
        let asset = |made: &&Made| made.top_up().map_or(made.item.asset.clone(), Asset::Token);
        let terms = spent.iter().filter_map(|it| it.terms);
        Self {
            spent: total(spent.iter().map(|it| &it.cell)),
            spent_tokens: token::totals(spent.iter().map(|it| &it.asset)),
            earned: terms.map(|it| it.earned).sum(),
            leaving: total(new.map(|it| &it.item.cell)).saturating_add(review.fee),
            leaving_tokens: token::totals(&Vec::from_iter(paid.iter().map(asset))),
            change: total(change.iter().map(|it| &it.item.cell)),
            change_tokens: token::totals(change.iter().map(|it| &it.item.asset)),
            paid,
            kept,
        }
    }
}
