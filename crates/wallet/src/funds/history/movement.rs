//! The sums of what one transaction took from a holder and gave.

use std::collections::{BTreeMap, HashSet};

use ckb_sphincs_core::asset::token::{self, Standard, Token};
use ckb_sphincs_core::asset::{Asset, Facts};
use ckb_sphincs_core::cell::{Cell, total};
use ckb_types::H256;
use ckb_types::packed::{OutPoint, Script};

use super::{AddressChange, EventKind, MemoLine, TokenChange};

/// The holder's side of one transaction.
pub(super) struct Movement {
    pub spent: Vec<Cell>,
    pub made: Vec<Cell>,
    /// If the holder spent, the outputs that are not theirs.
    pub paid: Vec<(OutPoint, Script)>,
    /// The capacity of all outputs, if all inputs are the holder's.
    pub all_outputs: Option<u64>,
    pub memos: Vec<(Cell, String)>,
}

impl Movement {
    pub fn kind(&self, facts: &Facts) -> EventKind {
        let step = |cell: &Cell| match Asset::of(cell, facts) {
            Asset::Deposit => Some(EventKind::DaoRequest),
            Asset::Withdrawal { .. } => Some(EventKind::DaoClaim),
            _ => None,
        };
        let makes_deposit = self
            .made
            .iter()
            .any(|it| Asset::of(it, facts) == Asset::Deposit);
        if let Some(step) = self.spent.iter().find_map(step) {
            step
        } else if self.spent.is_empty() {
            EventKind::Received
        } else if makes_deposit {
            EventKind::DaoDeposit
        } else if self.paid.is_empty() {
            EventKind::Moved
        } else {
            EventKind::Sent
        }
    }

    pub fn addresses(&self, facts: &Facts) -> Vec<AddressChange> {
        let mut sides = BTreeMap::<Script, [Vec<Cell>; 2]>::new();
        for (side, cells) in [&self.spent, &self.made].into_iter().enumerate() {
            for cell in cells {
                sides.entry(cell.output.lock()).or_default()[side].push(cell.clone());
            }
        }
        let sum = |cells: &[Cell], plain: bool| {
            i128::from(total(cells.iter().filter(|it| it.is_plain() == plain)))
        };
        let changes = sides
            .into_iter()
            .map(|(lock, [spent, made])| AddressChange {
                lock,
                change: sum(&made, true) - sum(&spent, true),
                held: sum(&made, false) - sum(&spent, false),
                tokens: token_changes(&spent, &made, facts),
            });
        changes.collect()
    }

    pub fn payees(&self, is_meant: impl Fn(&OutPoint) -> bool) -> Vec<Script> {
        let paid = self.paid.iter().filter(|it| is_meant(&it.0));
        let mut payees = Vec::from_iter(paid.map(|it| it.1.clone()));
        payees.dedup();
        payees
    }

    pub fn payees_without_memo(&self) -> Vec<Script> {
        let noted: HashSet<&OutPoint> = self.memos.iter().map(|it| &it.0.out_point).collect();
        self.payees(|cell| !noted.contains(cell))
    }

    pub fn memo_lines(&self, facts: &Facts) -> Vec<MemoLine> {
        let own: HashSet<&OutPoint> = self.made.iter().map(|it| &it.out_point).collect();
        let line = |(cell, text): &(Cell, String)| MemoLine {
            token: Token::of(cell, facts),
            is_own: own.contains(&cell.out_point),
            cell: cell.clone(),
            text: text.clone(),
        };
        self.memos.iter().map(line).collect()
    }
}

pub fn token_changes(spent: &[Cell], made: &[Cell], facts: &Facts) -> Vec<TokenChange> {
    let mut sides = BTreeMap::<H256, (Standard, [u128; 2])>::new();
    for (side, cells) in [spent, made].into_iter().enumerate() {
        let assets: Vec<Asset> = cells.iter().map(|cell| Asset::of(cell, facts)).collect();
        for sum in token::totals(&assets) {
            sides
                .entry(sum.type_hash())
                .or_insert((sum.standard, [0; 2]))
                .1[side] = sum.amount;
        }
    }
    let changes = sides
        .into_iter()
        .map(|(type_hash, (standard, [spent, made]))| TokenChange {
            type_hash,
            standard,
            amount: spent.abs_diff(made),
            is_outgoing: spent > made,
        });
    changes.filter(|change| change.amount > 0).collect()
}
