//! The embedded chain's history, in which each transaction is a block of its own.

use std::collections::{BTreeMap, HashMap};

use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::cell::Cell;
use ckb_types::core::{BlockBuilder, EpochNumberWithFraction, HeaderView, TransactionView};
use ckb_types::packed::{Byte32, OutPoint, Script};
use ckb_types::prelude::*;

const BLOCKS_PER_EPOCH: u64 = 1000;
const MILLISECONDS_PER_EPOCH: u64 = 4 * 3600 * 1000;
/// The DAO's accumulated rate starts as on mainnet, and grows by about 2% in a year of epochs.
const FIRST_RATE: u64 = 10_000_000_000_000_000;
const RATE_PER_STEP: u64 = 100_000_000;

#[derive(Clone)]
pub(super) struct Block {
    pub header: HeaderView,
    pub tx: TransactionView,
    /// The locks of the cells that it spends and makes.
    pub locks: Vec<Script>,
}

#[derive(Clone, Default)]
pub(super) struct Blocks {
    pub live: BTreeMap<OutPoint, Cell>,
    pub all: Vec<Block>,
    numbers: HashMap<Byte32, usize>,
    /// The time, in thousandths of an epoch. A block takes one.
    steps: u64,
}

impl Blocks {
    pub fn commit(&mut self, tx: &TransactionView) {
        let spent = tx.input_pts_iter().filter_map(|it| self.live.remove(&it));
        let mut locks: Vec<Script> = spent.map(|cell| cell.output.lock()).collect();
        for cell in Cell::outputs_of(tx) {
            locks.push(cell.output.lock());
            self.live.insert(cell.out_point.clone(), cell);
        }
        let (epoch, index) = (self.steps / BLOCKS_PER_EPOCH, self.steps % BLOCKS_PER_EPOCH);
        let rate = FIRST_RATE + self.steps * RATE_PER_STEP;
        let dao = [0, rate, 0, 0].map(u64::to_le_bytes);
        let block = BlockBuilder::default()
            .number(self.all.len() as u64)
            .epoch(EpochNumberWithFraction::new(epoch, index, BLOCKS_PER_EPOCH))
            .timestamp(self.steps * (MILLISECONDS_PER_EPOCH / BLOCKS_PER_EPOCH))
            .dao(Byte32::from_slice(dao.as_flattened()).expect("four words are 32 bytes"))
            .transaction(tx.clone());
        self.numbers.insert(tx.hash(), self.all.len());
        self.all.push(Block {
            header: block.build().header(),
            tx: tx.clone(),
            locks,
        });
        self.steps += 1;
    }

    pub fn skip_epochs(&mut self, epochs: u64) {
        self.steps += epochs * BLOCKS_PER_EPOCH;
    }

    pub fn tip(&self) -> &HeaderView {
        &self.all.last().expect("there is a genesis block").header
    }

    pub fn find(&self, tx_hash: &Byte32) -> Option<&Block> {
        Some(&self.all[*self.numbers.get(tx_hash)?])
    }

    /// A tree of one transaction is its own root.
    pub fn inclusion(&self, tx_hash: &Byte32) -> Option<Inclusion> {
        let block = self.find(tx_hash)?;
        Some(Inclusion {
            tx_hash: tx_hash.clone(),
            header: block.header.clone(),
            witnesses_root: block.tx.witness_hash(),
            index: 0,
            lemmas: Vec::new(),
        })
    }
}
