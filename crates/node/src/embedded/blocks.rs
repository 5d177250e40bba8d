//! The embedded chain's blocks, and the cells that are live after them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_wallet::chain::Mention;
use ckb_types::core::{
    BlockBuilder, BlockView, EpochNumberWithFraction, HeaderView, TransactionView,
};
use ckb_types::packed::{Byte32, OutPoint, Script};
use ckb_types::prelude::*;
use ckb_types::utilities::{CBMT, merkle_root};

const BLOCKS_PER_EPOCH: u64 = 1000;
const MILLISECONDS_PER_EPOCH: u64 = 4 * 3600 * 1000;
/// The DAO's accumulated rate starts as on mainnet, and grows by about 2% in a year of epochs.
const FIRST_RATE: u64 = 10_000_000_000_000_000;
const RATE_PER_STEP: u64 = 100_000_000;

pub(super) struct Block {
    pub header: HeaderView,
    pub transactions: Vec<Committed>,
    /// Its time, in thousandths of an epoch.
    step: u64,
}

impl Block {
    pub fn view(&self) -> BlockView {
        let transactions = self.transactions.iter().map(|it| it.tx.clone());
        let builder = BlockView::new_advanced_builder().header(self.header.clone());
        builder.transactions(Vec::from_iter(transactions)).build()
    }
}

pub(super) struct Committed {
    pub tx: TransactionView,
    pub spent: Vec<Cell>,
}

impl Committed {
    pub fn input_locks(&self) -> impl Iterator<Item = Script> {
        self.spent.iter().map(|cell| cell.output.lock())
    }

    /// The locks of the cells that it spends and makes.
    pub fn locks(&self) -> impl Iterator<Item = Script> {
        let output_locks = self.tx.outputs().into_iter().map(|output| output.lock());
        self.input_locks().chain(output_locks)
    }
}

#[derive(Clone, Default)]
pub(super) struct Blocks {
    pub live: BTreeMap<OutPoint, Cell>,
    pub all: Vec<Arc<Block>>,
    /// In milliseconds since 1970.
    pub first_timestamp: u64,
    /// The block and position of each transaction.
    places: HashMap<Byte32, (usize, usize)>,
    /// How many blocks have been undone. As the nonce, it gives the blocks of a fork other hashes.
    undone: u64,
    /// Those blocks, which a node keeps.
    pub forks: HashMap<Byte32, Arc<Block>>,
}

impl Blocks {
    /// Adds a block, `epochs` later than it is due. Parents come before their children.
    pub fn push(&mut self, transactions: &[TransactionView], epochs: u64) {
        let number = self.all.len();
        let parent = self.all.last();
        let parent_hash = parent.map(|it| it.header.hash()).unwrap_or_default();
        let step = parent.map_or(0, |it| it.step + 1) + epochs * BLOCKS_PER_EPOCH;
        let epoch = EpochNumberWithFraction::new(
            step / BLOCKS_PER_EPOCH,
            step % BLOCKS_PER_EPOCH,
            BLOCKS_PER_EPOCH,
        );
        let dao = [0, FIRST_RATE + step * RATE_PER_STEP, 0, 0].map(u64::to_le_bytes);
        let block = BlockBuilder::default()
            .number(number as u64)
            .parent_hash(parent_hash)
            .nonce(u128::from(self.undone))
            .epoch(epoch)
            .timestamp(self.first_timestamp + step * (MILLISECONDS_PER_EPOCH / BLOCKS_PER_EPOCH))
            .dao(Byte32::from_slice(dao.as_flattened()).expect("four words are 32 bytes"))
            .transactions(transactions.to_vec());

        let mut committed = Vec::new();
        for (position, tx) in transactions.iter().enumerate() {
            let spent = tx.input_pts_iter().filter_map(|it| self.live.remove(&it));
            committed.push(Committed {
                tx: tx.clone(),
                spent: spent.collect(),
            });
            for cell in Cell::outputs_of(tx) {
                self.live.insert(cell.out_point.clone(), cell);
            }
            self.places.insert(tx.hash(), (number, position));
        }
        self.all.push(Arc::new(Block {
            header: block.build().header(),
            transactions: committed,
            step,
        }));
    }

    /// Undoes the blocks after `tip`.
    pub fn truncate(&mut self, tip: u64) {
        let len = self.all.len().min(tip.saturating_add(1) as usize);
        for block in self.all.split_off(len).iter().rev() {
            for Committed { tx, spent } in block.transactions.iter().rev() {
                for out_point in tx.output_pts_iter() {
                    self.live.remove(&out_point);
                }
                for cell in spent {
                    self.live.insert(cell.out_point.clone(), cell.clone());
                }
                self.places.remove(&tx.hash());
            }
            self.undone += 1;
            self.forks.insert(block.header.hash(), block.clone());
        }
    }

    pub fn tip(&self) -> &HeaderView {
        &self.all.last().expect("there is a genesis block").header
    }

    pub fn has_header(&self, hash: &Byte32) -> bool {
        self.all.iter().any(|block| block.header.hash() == *hash)
    }

    /// A transaction, and the number of its block.
    pub fn find(&self, tx_hash: &Byte32) -> Option<(&TransactionView, u64)> {
        let (number, position) = *self.places.get(tx_hash)?;
        Some((&self.all[number].transactions[position].tx, number as u64))
    }

    /// The transactions from block `first` on, oldest first.
    pub fn since(&self, first: u64) -> impl DoubleEndedIterator<Item = (Mention, &Committed)> {
        let blocks = self.all.get(first as usize..).unwrap_or_default();
        blocks.iter().flat_map(|block| {
            block.transactions.iter().enumerate().map(|(at, it)| {
                let mention = Mention {
                    block: block.header.number(),
                    position: at as u32,
                    tx_hash: it.tx.hash(),
                };
                (mention, it)
            })
        })
    }

    pub fn inclusion(&self, tx_hash: &Byte32) -> Option<Inclusion> {
        let (number, position) = *self.places.get(tx_hash)?;
        let block = &self.all[number];
        let transactions = block.transactions.iter().map(|it| &it.tx);
        let hashes = Vec::from_iter(transactions.clone().map(TransactionView::hash));
        let witness_hashes = Vec::from_iter(transactions.map(TransactionView::witness_hash));
        let proof = CBMT::build_merkle_proof(&hashes, &[position as u32])?;
        Some(Inclusion {
            tx_hash: tx_hash.clone(),
            header: block.header.clone(),
            witnesses_root: merkle_root(&witness_hashes),
            index: *proof.indices().first()?,
            lemmas: proof.lemmas().to_vec(),
        })
    }
}
