//! What the pool is bringing to some addresses, and taking from them.

use std::collections::{BTreeMap, HashMap, HashSet};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::asset::Facts;
use ckb_sphincs_core::asset::token::Token;
use ckb_sphincs_core::cell::{Cell, is_well_formed, total};
use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint, Script};

use super::history::token_changes;
use crate::chain::TxStatus;
use crate::view::View;

/// How many transactions are read, and how many bytes of them. Anyone can fill a pool.
const MAX_TRANSACTIONS: usize = 5000;
const MAX_BYTES: usize = 64 << 20;
const TRANSACTIONS_PER_REQUEST: usize = 100;

/// What transactions in the pool do to some addresses. None of it is certain before its block.
///
/// A transaction counts once, by the difference between the cells that it makes there and spends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pending {
    /// The shannons that they bring.
    pub incoming: u64,
    /// The shannons that they take, fees included.
    pub outgoing: u64,
    /// The shannons in the cells that they give back, and that none of them spends again.
    pub change: u64,
    /// The same for each token whose amount changes.
    pub tokens: Vec<PendingToken>,
    /// Their hashes.
    pub transactions: Vec<H256>,
}

/// How much of one token the pool brings and takes, in base units.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PendingToken {
    /// The token, with an amount of 0.
    pub token: Token,
    /// What comes in.
    pub incoming: u128,
    /// What goes out.
    pub outgoing: u128,
}

/// The side of some addresses in one transaction of the pool.
#[derive(Clone)]
pub(crate) struct Move {
    pub tx_hash: Byte32,
    pub spent: Vec<Cell>,
    pub made: Vec<Cell>,
}

impl Move {
    /// The same, for each address apart.
    pub fn by_lock(&self) -> HashMap<Script, Move> {
        let empty = || Move {
            tx_hash: self.tx_hash.clone(),
            spent: Vec::new(),
            made: Vec::new(),
        };
        let mut parts = HashMap::new();
        for cell in &self.spent {
            let part = parts.entry(cell.output.lock()).or_insert_with(empty);
            part.spent.push(cell.clone());
        }
        for cell in &self.made {
            let part = parts.entry(cell.output.lock()).or_insert_with(empty);
            part.made.push(cell.clone());
        }
        parts
    }
}

impl Pending {
    pub(crate) fn of(moves: &[Move], facts: &Facts) -> Self {
        let spent = spent_by(moves);
        let mut pending = Self::default();
        let mut tokens = BTreeMap::new();
        for it in moves {
            let before = total(&it.spent);
            let after = total(&it.made);
            pending.incoming = pending
                .incoming
                .saturating_add(after.saturating_sub(before));
            pending.outgoing = pending
                .outgoing
                .saturating_add(before.saturating_sub(after));
            if !it.spent.is_empty() {
                let left = it.made.iter().filter(|it| !spent.contains(&it.out_point));
                // What is over that is counted as incoming.
                pending.change = pending.change.saturating_add(total(left).min(before));
            }
            for change in token_changes(&it.spent, &it.made, facts) {
                let token = tokens.entry(change.token.type_hash());
                let token = token.or_insert(PendingToken {
                    token: change.token.with_amount(0),
                    incoming: 0,
                    outgoing: 0,
                });
                if change.is_outgoing {
                    token.outgoing = token.outgoing.saturating_add(change.token.amount);
                } else {
                    token.incoming = token.incoming.saturating_add(change.token.amount);
                }
            }
            pending.transactions.push(it.tx_hash.clone().into());
        }
        pending.tokens = tokens.into_values().collect();
        pending
    }
}

pub(crate) fn spent_by(moves: &[Move]) -> HashSet<&OutPoint> {
    let spent = moves.iter().flat_map(|it| &it.spent);
    spent.map(|cell| &cell.out_point).collect()
}

/// A transaction, with only those outputs that go to the addresses.
struct Outline {
    hash: Byte32,
    inputs: Vec<OutPoint>,
    made: Vec<Cell>,
}

/// Looks through the pool for some addresses, whose live cells have been listed.
pub(crate) struct PoolReader<'w> {
    view: View<'w>,
    is_theirs: &'w dyn Fn(&Script) -> bool,
    /// Their cells: the listed ones, and those that the transactions read so far make.
    cells: HashMap<OutPoint, Cell>,
    transactions_left: usize,
    bytes_left: usize,
    /// Whether the node has shown all of its pool, and that was within the limits.
    pub is_whole: bool,
}

impl<'w> PoolReader<'w> {
    pub fn new<'c>(
        view: View<'w>,
        is_theirs: &'w dyn Fn(&Script) -> bool,
        listed: impl Iterator<Item = &'c Cell>,
    ) -> Self {
        let listed = listed.map(|cell| (cell.out_point.clone(), cell.clone()));
        Self {
            view,
            is_theirs,
            cells: listed.collect(),
            transactions_left: MAX_TRANSACTIONS,
            bytes_left: MAX_BYTES,
            is_whole: true,
        }
    }

    /// `own` are the wallet's recent transactions, which a node shows even if it hides its pool.
    pub fn moves(&mut self, own: &[Byte32]) -> Result<Vec<Move>> {
        let hashes = self.pooled(own)?;
        let found = self.fetch(&hashes)?;
        let mut known = HashSet::new();
        let mut touching = Vec::new();
        for tx in found.into_iter().flat_map(|(_, tx)| tx) {
            known.insert(tx.hash.clone());
            self.learn(&tx);
            touching.push(tx);
        }
        touching.retain(|tx| {
            !tx.made.is_empty() || tx.inputs.iter().any(|it| self.cells.contains_key(it))
        });

        let lost = self.lost_parents(&touching, &known)?;
        let moves = without_descendants_of(lost, touching).into_iter();
        let moves = moves.map(|tx| {
            let spent = tx.inputs.iter().filter_map(|it| self.cells.get(it));
            Move {
                spent: spent.cloned().collect(),
                tx_hash: tx.hash,
                made: tx.made,
            }
        });
        Ok(moves.collect())
    }

    /// The wallet's own come first, so that no limit leaves them out.
    fn pooled(&mut self, own: &[Byte32]) -> Result<Vec<Byte32>> {
        let statuses = own.iter().zip(self.view.chain.statuses(own)?);
        let own = statuses.filter(|(_, status)| *status == TxStatus::Pending);
        let mut hashes = Vec::from_iter(own.map(|(hash, _)| hash.clone()));
        match self.view.chain.pooled()? {
            Some(pooled) => hashes.extend(pooled),
            None => self.is_whole = false,
        }
        // A pool hears of a block a moment after the chain has it.
        let mut seen = HashSet::<Byte32>::from_iter(self.cells.keys().map(OutPoint::tx_hash));
        hashes.retain(|hash| seen.insert(hash.clone()));
        Ok(hashes)
    }

    /// A reorganisation can leave a transaction in the pool without its parent. Its change would
    /// look like a gift, as its input is nowhere to be seen.
    fn lost_parents(
        &mut self,
        touching: &[Outline],
        known: &HashSet<Byte32>,
    ) -> Result<HashSet<Byte32>> {
        let inputs = touching.iter().flat_map(|tx| &tx.inputs);
        let unknown = inputs.filter(|it| !self.cells.contains_key(it));
        let mut parents = HashSet::<Byte32>::from_iter(unknown.map(OutPoint::tx_hash));
        parents.retain(|hash| !known.contains(hash));
        let mut lost = HashSet::new();
        for (hash, parent) in self.fetch(&Vec::from_iter(parents))? {
            match parent {
                // It may be newer than the listing, and have made a cell of these addresses.
                Some(parent) => self.learn(&parent),
                None => _ = lost.insert(hash),
            }
        }
        Ok(lost)
    }

    fn learn(&mut self, tx: &Outline) {
        for cell in &tx.made {
            self.cells.insert(cell.out_point.clone(), cell.clone());
        }
    }

    /// Each transaction that is within the limits, with nothing where the node does not have it.
    fn fetch(&mut self, hashes: &[Byte32]) -> Result<Vec<(Byte32, Option<Outline>)>> {
        let mut found = Vec::new();
        for hashes in hashes.chunks(TRANSACTIONS_PER_REQUEST) {
            if self.transactions_left == 0 || self.bytes_left == 0 {
                self.is_whole = false;
                break;
            }
            self.transactions_left = self.transactions_left.saturating_sub(hashes.len());
            for (hash, tx) in hashes.iter().zip(self.view.chain.transactions(hashes)?) {
                let tx = tx.filter(|tx| tx.hash() == *hash && is_well_formed(tx));
                found.push((hash.clone(), tx.map(|tx| self.outline(&tx))));
            }
        }
        Ok(found)
    }

    fn outline(&mut self, tx: &TransactionView) -> Outline {
        self.bytes_left = self.bytes_left.saturating_sub(tx.data().total_size());
        let made = Cell::outputs_of(tx).filter(|it| (self.is_theirs)(&it.output.lock()));
        Outline {
            hash: tx.hash(),
            inputs: tx.input_pts_iter().collect(),
            made: made.map(|it| it.detached()).collect(),
        }
    }
}

fn without_descendants_of(mut lost: HashSet<Byte32>, mut all: Vec<Outline>) -> Vec<Outline> {
    loop {
        let count = all.len();
        all.retain(|tx| {
            let is_stranded = tx.inputs.iter().any(|it| lost.contains(&it.tx_hash()));
            if is_stranded {
                lost.insert(tx.hash.clone());
            }
            !is_stranded
        });
        if all.len() == count {
            return all;
        }
    }
}
