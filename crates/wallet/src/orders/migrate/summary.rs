//! A migration's plan in a few figures, all of them read from its transactions.

use ckb_sphincs_core::asset::Asset;
use ckb_sphincs_core::asset::token::{self, Token};
use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_core::review::{Item, Review};
use ckb_types::packed::Script;

/// What some transactions bring to one address, and what they cost.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// The shannons that arrive as plain CKB.
    pub plain: u64,
    /// The shannons that arrive as the capacity of token cells.
    pub in_token_cells: u64,
    /// The sum of each token that arrives.
    pub tokens: Vec<Token>,
    /// The other cells that arrive, with their type script and data.
    pub whole: Vec<Cell>,
    /// The deposits whose withdrawal is requested.
    pub requested: Vec<Cell>,
    /// The withdrawals that are claimed.
    pub claimed: Vec<Cell>,
    /// The shannons that those have earned.
    pub earned: u64,
    /// All fees, in shannons.
    pub fees: u64,
}

impl Summary {
    /// What `reviews` do for `lock`.
    pub fn of<'r>(reviews: impl IntoIterator<Item = &'r Review>, lock: &Script) -> Self {
        let reviews: Vec<&Review> = reviews.into_iter().collect();
        let inputs = || reviews.iter().flat_map(|review| &review.inputs);
        let outputs = reviews.iter().flat_map(|review| &review.outputs);
        let arriving = outputs
            .filter(|it| it.place.lock == *lock)
            .map(|it| &it.item);
        let arriving = |is_meant: fn(&Asset) -> bool| {
            arriving.clone().filter(move |item| is_meant(&item.asset))
        };
        let tokens = || arriving(|it| matches!(it, Asset::Token(_)));
        let cell = |item: &Item| item.cell.clone();
        Self {
            plain: total(arriving(|it| *it == Asset::Plain).map(|item| &item.cell)),
            in_token_cells: total(tokens().map(|item| &item.cell)),
            tokens: token::totals(tokens().map(|item| &item.asset)),
            whole: arriving(|it| *it == Asset::Unknown).map(cell).collect(),
            requested: inputs()
                .filter(|it| it.asset == Asset::Deposit)
                .map(cell)
                .collect(),
            claimed: inputs().filter(|it| it.terms.is_some()).map(cell).collect(),
            earned: inputs()
                .filter_map(|it| it.terms)
                .map(|it| it.earned)
                .fold(0, u64::saturating_add),
            fees: reviews.iter().map(|it| it.fee).fold(0, u64::saturating_add),
        }
    }
}
