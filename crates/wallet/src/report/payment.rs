//! What a run of a payment has come to.

use ckb_sphincs_core::review::Review;
use ckb_types::H256;
use serde::Serialize;

use super::TransactionReport;
use crate::payment::{Checked, Payment, Settled, State, Status};

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PaymentReport {
    pub status: Progress,
    pub transactions: Vec<StepReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reorganisations: Option<u32>,
    /// In a dry run, the transaction that an earlier run has made for this payment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier: Option<H256>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_status: Option<State>,
}

/// How far a whole payment has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    DryRun,
    #[serde(untagged)]
    Sent(State),
}

/// One transaction of a payment.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StepReport {
    #[serde(flatten)]
    pub content: Content,
    /// None if a dry run has made it.
    #[serde(flatten)]
    pub whereabouts: Option<Whereabouts>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Content {
    Own(TransactionReport),
    Earlier { tx_hash: H256 },
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Whereabouts {
    pub status: State,
    pub block: Option<u64>,
    pub depth: u64,
    /// Whether an earlier run made it.
    pub resumed: bool,
}

impl PaymentReport {
    pub fn settled(payment: &Payment<Settled>) -> Self {
        let state = (payment.least_advanced()).map_or(State::Committed, |status| status.state);
        Self {
            status: Progress::Sent(state),
            transactions: payment.transactions().into_iter().map(step).collect(),
            reorganisations: Some(payment.reorganisations()),
            earlier: None,
            earlier_status: None,
        }
    }

    /// Of a dry run.
    pub fn preview(payment: &Payment<Checked>) -> Self {
        let sent = payment.transactions().into_iter().map(step);
        let unsent = payment.reviews().map(|review| StepReport {
            content: Content::Own(review.into()),
            whereabouts: None,
        });
        let earlier = payment.earlier();
        Self {
            status: Progress::DryRun,
            transactions: sent.chain(unsent).collect(),
            reorganisations: None,
            earlier_status: earlier.as_ref().map(|status| status.state),
            earlier: earlier.map(|status| status.tx_hash),
        }
    }
}

fn step((status, review): (Status, Option<&Review>)) -> StepReport {
    let tx_hash = status.tx_hash;
    StepReport {
        content: review.map_or(Content::Earlier { tx_hash }, |it| Content::Own(it.into())),
        whereabouts: Some(Whereabouts {
            status: status.state,
            block: status.block,
            depth: status.depth,
            resumed: review.is_none(),
        }),
    }
}
