//! What the assets' rules need to know beyond the cells. Each fact carries its own proof.

use std::collections::BTreeMap;

use ckb_types::core::HeaderView;
use ckb_types::packed::{Byte32, OutPoint, Script};
use ckb_types::utilities::{MerkleProof, merkle_root};

use super::token::{Label, Standard};
use crate::cell::Cell;
use crate::delegated;
use crate::lock::delegate::NotBefore;
use crate::text::{out_point_to_text, to_hex};
use crate::{Result, ensure, error};

/// No block has so many transactions, and the Merkle library overflows near `u32::MAX`.
const MAX_TREE_INDEX: u32 = 1 << 30;

/// The proof that a transaction is in a block, as the node's `get_transaction_proof` gives it.
#[derive(Clone, Debug)]
pub struct Inclusion {
    /// The transaction.
    pub tx_hash: Byte32,
    /// The block.
    pub header: HeaderView,
    /// The root of the block's other Merkle tree.
    pub witnesses_root: Byte32,
    /// The transaction's position among the nodes of its tree.
    pub index: u32,
    /// The siblings on its way to the root.
    pub lemmas: Vec<Byte32>,
}

impl Inclusion {
    /// Whether the path leads from the transaction to the root in the header.
    pub fn is_proof(&self) -> bool {
        let proof = MerkleProof::new(vec![self.index.min(MAX_TREE_INDEX)], self.lemmas.clone());
        let root = proof.root(std::slice::from_ref(&self.tx_hash));
        let root = root.map(|root| merkle_root(&[root, self.witnesses_root.clone()]));
        root == Some(self.header.transactions_root())
    }
}

/// The blocks that DAO cells come from, and the code that makes a type script a token's.
///
/// A header that is not on the chain only makes a transaction that no node takes.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    inclusions: BTreeMap<Byte32, Inclusion>,
    deposit_blocks: BTreeMap<u64, HeaderView>,
    token_code: Vec<(Cell, Standard)>,
    /// Only for showing amounts. They have no proof, so no draft and no file keeps them.
    labels: BTreeMap<Byte32, Label>,
    given_up: Vec<OutPoint>,
}

impl Facts {
    /// Learns which block a transaction is in, if the proof holds.
    pub fn add_inclusion(&mut self, mut inclusion: Inclusion) -> Result<()> {
        inclusion.header = rehashed(&inclusion.header);
        ensure!(
            inclusion.is_proof(),
            Verification,
            "the proof that transaction {} is in its block is wrong",
            to_hex(inclusion.tx_hash.raw_data())
        );
        self.inclusions.insert(inclusion.tx_hash.clone(), inclusion);
        Ok(())
    }

    /// Learns the block in which a deposit was made, or one that [shows a date](Self::block_showing).
    pub fn add_deposit_block(&mut self, header: &HeaderView) {
        self.deposit_blocks
            .insert(header.number(), rehashed(header));
    }

    /// Learns that the type scripts which `code` provides are tokens', if it is a standard's code.
    pub fn add_token_code(&mut self, code: &Cell) {
        let is_new = self.token_code().all(|known| known != code);
        let standard = Standard::of_code(&code.data).filter(|_| is_new);
        self.token_code
            .extend(standard.map(|it| (code.clone(), it)));
    }

    /// Learns what the token with this type script is called.
    pub fn add_label(&mut self, script: &Script, label: Label) {
        self.labels.insert(script.calc_script_hash(), label);
    }

    pub(super) fn label_of(&self, script: &Script) -> Option<Label> {
        if self.labels.is_empty() {
            return None;
        }
        self.labels.get(&script.calc_script_hash()).cloned()
    }

    /// Lets a transaction destroy the program in `cell`, to free its CKB. This is the owner's
    /// decision and has no proof, so it covers no other data, and a review warns of it.
    pub fn give_up_code(&mut self, cell: OutPoint) {
        self.given_up.push(cell);
    }

    /// Whether `cell` holds only a program, which [may be destroyed](Self::give_up_code).
    pub fn is_given_up(&self, cell: &Cell) -> bool {
        self.given_up.contains(&cell.out_point)
            && cell.output.type_().is_none()
            && cell.data.starts_with(b"\x7fELF")
    }

    /// The block that made `cell`.
    pub fn block_of(&self, cell: &Cell) -> Result<&HeaderView> {
        let inclusion = self.inclusions.get(&cell.out_point.tx_hash());
        inclusion.map(|it| &it.header).ok_or_else(|| {
            let cell = out_point_to_text(&cell.out_point);
            error!(Refused, "the block that made DAO cell {cell} is not known")
        })
    }

    /// A block that [`add_deposit_block`](Self::add_deposit_block) was given.
    pub fn deposit_block(&self, number: u64) -> Result<&HeaderView> {
        let header = self.deposit_blocks.get(&number);
        header.ok_or_else(|| error!(Refused, "block {number} of a DAO deposit is not known"))
    }

    /// A known block that shows the date of `cell`'s lock to have come: its own, or else the oldest.
    pub fn block_showing(&self, cell: &Cell, date: NotBefore) -> Option<&HeaderView> {
        let own = super::dao::asset_of(cell).and_then(|_| self.block_of(cell).ok());
        let mut known = own.into_iter().chain(self.deposit_blocks.values());
        known.find(|block| date.is_shown_by(block))
    }

    /// Every block that is known.
    pub fn headers(&self) -> impl Iterator<Item = &HeaderView> {
        let made_in = self.inclusions.values().map(|it| &it.header);
        made_in.chain(self.deposit_blocks.values())
    }

    /// The cells with a token standard's code.
    pub fn token_code(&self) -> impl Iterator<Item = &Cell> {
        self.token_code.iter().map(|(cell, _)| cell)
    }

    /// Only what a transaction with these inputs needs.
    pub(crate) fn about(&self, inputs: &[Cell]) -> Self {
        let mut needed = Self::default();
        for cell in inputs {
            if self.is_given_up(cell) {
                needed.give_up_code(cell.out_point.clone());
            }
            let date = delegated::args_of(&cell.output.lock()).and_then(|args| args.not_before);
            if let Some(block) = date.and_then(|date| self.block_showing(cell, date))
                && self.deposit_blocks.contains_key(&block.number())
            {
                needed.add_deposit_block(block);
            }
            let Some(script) = cell.output.type_().to_opt() else {
                continue;
            };
            let hash = cell.out_point.tx_hash();
            let asset = super::dao::asset_of(cell);
            if let (Some(_), Some(inclusion)) = (&asset, self.inclusions.get(&hash)) {
                needed.inclusions.insert(hash, inclusion.clone());
            }
            if let Some(super::Asset::Withdrawal { deposit_block }) = asset {
                let header = self.deposit_blocks.get(&deposit_block).cloned();
                needed
                    .deposit_blocks
                    .extend(header.map(|it| (deposit_block, it)));
            }
            if Standard::of_script(&script)
                .or(needed.standard_of(&script))
                .is_none()
            {
                needed.token_code.extend(self.code_of(&script).cloned());
            }
        }
        needed
    }

    pub(crate) fn given_up(&self) -> &[OutPoint] {
        &self.given_up
    }

    pub(crate) fn inclusions(&self) -> impl Iterator<Item = &Inclusion> {
        self.inclusions.values()
    }

    pub(crate) fn deposit_blocks(&self) -> impl Iterator<Item = &HeaderView> {
        self.deposit_blocks.values()
    }

    pub(super) fn standard_of(&self, script: &Script) -> Option<Standard> {
        self.code_of(script).map(|(_, standard)| *standard)
    }

    fn code_of(&self, script: &Script) -> Option<&(Cell, Standard)> {
        // A script that names its code by the data hash is known without any cell.
        let is_by_type = script.hash_type() == ckb_types::core::ScriptHashType::Type.into();
        let mut known = self.token_code.iter();
        known.find(|(code, _)| is_by_type && code.provides(script))
    }
}

/// A view takes its hash on trust.
fn rehashed(header: &HeaderView) -> HeaderView {
    use ckb_types::prelude::IntoHeaderView;
    header.data().into_view()
}
