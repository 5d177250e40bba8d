//! The one judgement of what has become of a payment. It asks nothing and changes nothing.

use ckb_types::core::TransactionView;
use ckb_types::packed::Byte32;

use crate::chain::{CellState, TxStatus};
use crate::funds::depth_of;
use crate::store::Record;

/// A transaction that is this many blocks deep is taken to be beyond any reorganisation.
pub const FINAL_DEPTH: u64 = 24;

/// What a node shows of one payment.
#[derive(Clone)]
pub(super) struct Sighting {
    /// The status of each attempt.
    pub attempts: Vec<TxStatus>,
    /// The worst state among the cells that it needs, read before the attempts were.
    pub cells: CellState,
    /// Why one of those is gone.
    pub obstacle: Obstacle,
    /// The newest block.
    pub tip: u64,
    /// A node that is behind may be on a fork.
    pub is_current: bool,
}

/// Why a cell that a payment needs is not there.
#[derive(Clone)]
pub(super) enum Obstacle {
    /// The node shows no reason.
    Unclear,
    /// The node has no block with the transaction that made it, and the store does not know that.
    Unmade,
    /// It is made and spent in the pool.
    Contested,
    /// It is an output of this transaction, which the node has lost too.
    Orphaned(Byte32),
    /// A signed transaction that is no attempt has spent it, or a cell that its maker needs.
    Spent(Rival),
    /// One that no payment has on record has spent the anchor, and pays the same. It is an attempt
    /// that the store has lost, as to a restored backup.
    Fulfilled(TransactionView, u64),
}

/// A committed transaction that conflicts with a payment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Rival {
    pub hash: Byte32,
    pub block: u64,
}

/// What has become of a payment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    /// This attempt is in a block.
    Committed {
        hash: Byte32,
        block: u64,
        depth: u64,
        is_final: bool,
    },
    /// This attempt is in the pool.
    Pooled(Byte32),
    /// The node has no attempt, and nothing has spent the anchor.
    Missing,
    /// It builds on this transaction, which the node has lost too.
    Orphaned(Byte32),
    /// Another transaction in the pool spends a cell that it needs.
    Contested,
    /// One in a block does, which a reorganisation could still undo.
    Beaten(Byte32),
    /// No attempt can commit. The rival is named if it is still known.
    Void(Option<Byte32>),
    /// Its anchor is an output of a transaction that is in no block now.
    Unmade,
    /// Its anchor is spent, and the node does not show by what.
    Unclear,
}

impl Fate {
    /// The attempt that the node has.
    pub fn at_node(&self) -> Option<&Byte32> {
        match self {
            Self::Committed { hash, .. } | Self::Pooled(hash) => Some(hash),
            _ => None,
        }
    }

    pub fn is_final(&self) -> bool {
        matches!(self, Self::Committed { is_final: true, .. })
    }
}

pub(super) fn assess(record: &Record, sighting: &Sighting) -> Fate {
    let committed = |hash: Byte32, block: u64| {
        let depth = depth_of(block, sighting.tip);
        Fate::Committed {
            hash,
            block,
            depth,
            is_final: depth >= FINAL_DEPTH && sighting.is_current,
        }
    };
    let mut pooled = None;
    // Void attempts are looked at too, as a deep reorganisation can bring one back.
    for (attempt, status) in record.attempts.iter().zip(&sighting.attempts) {
        match status {
            TxStatus::Committed(block) => return committed(attempt.hash.clone(), *block),
            TxStatus::Pending => pooled = Some(attempt.hash.clone()),
            TxStatus::Unknown | TxStatus::Rejected(_) => {}
        }
    }
    if let Some(hash) = pooled {
        return Fate::Pooled(hash);
    }
    match (sighting.cells, &sighting.obstacle) {
        (_, Obstacle::Fulfilled(tx, block)) => committed(tx.hash(), *block),
        (_, Obstacle::Spent(rival)) if record.live().next().is_none() => {
            Fate::Void(Some(rival.hash.clone()))
        }
        _ if record.live().next().is_none() => Fate::Void(None),
        (CellState::Live, _) => Fate::Missing,
        (CellState::SpentInPool, _) | (_, Obstacle::Contested) => Fate::Contested,
        (_, Obstacle::Unclear) => Fate::Unclear,
        (_, Obstacle::Unmade) => Fate::Unmade,
        (_, Obstacle::Orphaned(parent)) => Fate::Orphaned(parent.clone()),
        // Its attempts may be damaged, so that the rival is really one of them.
        (_, Obstacle::Spent(_)) if !record.is_sealed => Fate::Unclear,
        (_, Obstacle::Spent(rival)) => {
            let following = sighting.tip.saturating_sub(rival.block);
            if following >= FINAL_DEPTH && sighting.is_current {
                Fate::Void(Some(rival.hash.clone()))
            } else {
                Fate::Beaten(rival.hash.clone())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ckb_types::packed::OutPoint;

    use super::*;
    use crate::payment::identity::Identity;
    use crate::store::Attempt;

    const TIP: u64 = 100;

    fn tx(number: u32) -> TransactionView {
        let input = ckb_types::packed::CellInput::new(OutPoint::null(), number.into());
        TransactionView::new_advanced_builder().input(input).build()
    }

    /// With the attempts `tx(0)` and `tx(1)`.
    fn record() -> Record {
        let identity = Identity::of_transaction(vec![1], &tx(0));
        let mut record = Record::new(&identity, None, Attempt::sent(&tx(0))).unwrap();
        record.add(Attempt::sent(&tx(1)));
        record
    }

    fn sighting(attempts: [TxStatus; 2], cells: CellState, obstacle: Obstacle) -> Sighting {
        Sighting {
            attempts: attempts.to_vec(),
            cells,
            obstacle,
            tip: TIP,
            is_current: true,
        }
    }

    fn missing(cells: CellState, obstacle: Obstacle) -> Sighting {
        let statuses = [TxStatus::Unknown, TxStatus::Rejected("full".into())];
        sighting(statuses, cells, obstacle)
    }

    fn spent(block: u64) -> Obstacle {
        let hash = tx(9).hash();
        Obstacle::Spent(Rival { hash, block })
    }

    fn committed(number: u32, depth: u64, is_final: bool) -> Fate {
        Fate::Committed {
            hash: tx(number).hash(),
            block: TIP + 1 - depth,
            depth,
            is_final,
        }
    }

    #[test]
    fn the_attempt_that_got_furthest_decides_whatever_its_cells_show() {
        use TxStatus::{Committed, Pending, Unknown};
        let table = [
            ([Committed(TIP), Unknown], committed(0, 1, false)),
            ([Pending, Committed(TIP - 22)], committed(1, 23, false)),
            ([Committed(TIP - 23), Pending], committed(0, 24, true)),
            ([Pending, Unknown], Fate::Pooled(tx(0).hash())),
            ([Unknown, Pending], Fate::Pooled(tx(1).hash())),
        ];
        let mut voided = record();
        voided.void();
        for (statuses, fate) in table {
            for cells in [CellState::Live, CellState::SpentInPool, CellState::Gone] {
                let sighting = sighting(statuses.clone(), cells, spent(0));
                assert_eq!(assess(&record(), &sighting), fate);
                assert_eq!(assess(&voided, &sighting), fate);
            }
        }
    }

    #[test]
    fn a_missing_payment_is_judged_by_its_cells() {
        use CellState::{Gone, Live, SpentInPool};
        let other = tx(9).hash();
        let table = [
            (Live, Obstacle::Unclear, Fate::Missing),
            (SpentInPool, Obstacle::Unclear, Fate::Contested),
            (Gone, Obstacle::Contested, Fate::Contested),
            (Gone, Obstacle::Unclear, Fate::Unclear),
            (Gone, Obstacle::Unmade, Fate::Unmade),
            (
                Gone,
                Obstacle::Orphaned(other.clone()),
                Fate::Orphaned(other.clone()),
            ),
            (Gone, spent(TIP + 1), Fate::Beaten(other.clone())),
            (Gone, spent(TIP - 23), Fate::Beaten(other.clone())),
            (Gone, spent(TIP - 24), Fate::Void(Some(other))),
            (
                Gone,
                Obstacle::Fulfilled(tx(9), TIP),
                committed(9, 1, false),
            ),
        ];
        for (cells, obstacle, fate) in table {
            assert_eq!(assess(&record(), &missing(cells, obstacle)), fate);
        }
    }

    #[test]
    fn a_node_that_is_behind_makes_nothing_final_or_void() {
        let mut beaten = missing(CellState::Gone, spent(0));
        beaten.is_current = false;
        assert_eq!(assess(&record(), &beaten), Fate::Beaten(tx(9).hash()));
        beaten.attempts[0] = TxStatus::Committed(1);
        assert_eq!(assess(&record(), &beaten), committed(0, TIP, false));
    }

    #[test]
    fn a_record_with_no_checksum_is_never_void_and_a_voided_one_stays_so() {
        let mut record = record();
        record.is_sealed = false;
        let beaten = missing(CellState::Gone, spent(0));
        assert_eq!(assess(&record, &beaten), Fate::Unclear);
        record.void();
        assert_eq!(assess(&record, &beaten), Fate::Void(Some(tx(9).hash())));
        let free = missing(CellState::Live, Obstacle::Unclear);
        assert_eq!(assess(&record, &free), Fate::Void(None));
    }
}
