//! What came to a holder and went, transaction by transaction.

mod movement;

use std::collections::{BTreeSet, HashMap, HashSet};

use ckb_sphincs_core::asset::token::{Standard, Token};
use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_core::memo::Memos;
use ckb_sphincs_core::{Result, ensure};
use ckb_types::H256;
use ckb_types::packed::{Byte32, OutPoint, Script};

use self::movement::Movement;
pub(super) use self::movement::token_changes;
use super::{Funds, Holder, dao};
use crate::chain::{Mention, Search};
use crate::code::{LockChoice, token_facts};
use crate::view::detached;

const MAX_TRANSACTIONS: usize = 200_000;

/// Looks up the memos that are kept for a transaction.
type MemosOf<'a> = dyn Fn(&Byte32) -> Result<Memos> + 'a;

/// One transaction, as it concerns a holder.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    /// Its hash.
    pub tx_hash: H256,
    /// The number of its block.
    pub block: u64,
    /// That block's time, in seconds since 1970.
    pub time: u64,
    /// What it did, in a word.
    pub kind: EventKind,
    /// By how many shannons the holder's cells grew. The fee is included.
    pub change: i128,
    /// The same for each token whose amount changed.
    pub tokens: Vec<TokenChange>,
    /// Its fee, if the holder paid for all of it.
    pub fee: Option<u64>,
    /// If the holder spent, the other locks that it paid.
    pub payees: Vec<Script>,
    /// Those of them that got an output with no memo.
    pub payees_without_memo: Vec<Script>,
    /// The same changes, for each of the holder's addresses that it touches.
    pub addresses: Vec<AddressChange>,
    /// The outputs for which the store has a memo.
    pub memos: Vec<MemoLine>,
}

/// What a transaction did for one address.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AddressChange {
    /// The address.
    pub lock: Script,
    /// By how many shannons its plain cells grew.
    pub change: i128,
    /// The same for its cells with a type script or data. Such a script can forbid every spend.
    pub held: i128,
    /// The same for each token whose amount changed.
    pub tokens: Vec<TokenChange>,
}

/// An output that the holder paid for, and its memo.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MemoLine {
    /// The output.
    pub cell: Cell,
    /// The token in it.
    pub token: Option<Token>,
    /// Whether it went to one of the holder's own addresses.
    pub is_own: bool,
    /// The memo, as it was typed.
    pub text: String,
}

/// What a transaction did for a holder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// It spent none of the holder's cells.
    Received,
    /// It paid someone else.
    Sent,
    /// All stayed with the holder.
    Moved,
    /// It made a deposit in the Nervos DAO.
    DaoDeposit,
    /// It requested a withdrawal.
    DaoRequest,
    /// It claimed one.
    DaoClaim,
}

impl EventKind {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Received => "received",
            Self::Sent => "sent",
            Self::Moved => "moved",
            Self::DaoDeposit => "dao_deposit",
            Self::DaoRequest => "dao_request",
            Self::DaoClaim => "dao_claim",
        }
    }
}

/// How much of one token came or went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TokenChange {
    /// The token's type hash.
    pub type_hash: H256,
    /// Its standard.
    pub standard: Standard,
    /// In base units.
    pub amount: u128,
    /// Whether it went.
    pub is_outgoing: bool,
}

impl Funds<'_> {
    /// Every address of a holder that has ever had a cell, under any known lock.
    pub fn used_locks(&self, holder: &Holder, choice: &LockChoice) -> Result<Vec<Script>> {
        let locks = self.possible_locks(holder, choice)?;
        self.view.used_among(locks, Search::exact)
    }

    /// Every address of a holder, used or not.
    pub fn possible_locks(&self, holder: &Holder, choice: &LockChoice) -> Result<Vec<Script>> {
        let deployments = holder.deployments(self.codes.registry, choice)?.concat();
        let locks = deployments.into_iter().flat_map(|it| holder.locks(it));
        Ok(locks.collect())
    }

    /// The committed transactions of some addresses, taken together, from old to new.
    pub(crate) fn history(&self, locks: &[Script], memos_of: &MemosOf<'_>) -> Result<Vec<Event>> {
        self.view.ensure_current()?;
        self.view.progress("Reading the history");
        let mut mentions = BTreeSet::<Mention>::new();
        for lock in locks {
            mentions.extend(self.view.chain.history(lock, MAX_TRANSACTIONS + 1)?);
            let is_bounded = mentions.len() <= MAX_TRANSACTIONS;
            ensure!(
                is_bounded,
                Refused,
                "there are over {MAX_TRANSACTIONS} transactions"
            );
        }
        let hashes: Vec<Byte32> = mentions.iter().map(|it| it.tx_hash.clone()).collect();
        let movements = self.movements(&hashes, locks, memos_of)?;
        let noted = movements.iter().flat_map(|it| &it.memos).map(|it| &it.0);
        let facts = token_facts(
            self.view,
            movements.iter().flat_map(|it| &it.made).chain(noted),
        )?;
        let blocks: Vec<u64> = mentions.iter().map(|it| it.block).collect();
        let headers = self.view.chain.headers(&blocks)?;
        let events = mentions.into_iter().zip(headers).zip(movements);
        let events = events.map(|((mention, header), movement)| {
            Ok(Event {
                tx_hash: mention.tx_hash.into(),
                block: mention.block,
                time: header.timestamp() / 1000,
                kind: movement.kind(&facts),
                change: i128::from(total(&movement.made)) - i128::from(total(&movement.spent)),
                tokens: token_changes(&movement.spent, &movement.made, &facts),
                addresses: movement.addresses(&facts),
                memos: movement.memo_lines(&facts),
                fee: self.fee_of(&movement)?,
                payees: movement.payees(|_| true),
                payees_without_memo: movement.payees_without_memo(),
            })
        });
        events.collect()
    }

    /// From old to new, each cell of the holder is seen being made before it is spent.
    fn movements(
        &self,
        hashes: &[Byte32],
        locks: &[Script],
        memos_of: &MemosOf<'_>,
    ) -> Result<Vec<Movement>> {
        let mut movements = Vec::new();
        let mut held = HashMap::<OutPoint, Cell>::new();
        let locks: HashSet<&Script> = locks.iter().collect();
        self.view.each_transaction(hashes, |tx| {
            let spent: Vec<Cell> = tx
                .input_pts_iter()
                .filter_map(|it| held.remove(&it))
                .collect();
            let outputs: Vec<Cell> = Cell::outputs_of(&tx).map(detached).collect();
            let all_outputs = (spent.len() == tx.inputs().len()).then(|| total(&outputs));
            let memos = if spent.is_empty() {
                Memos::new()
            } else {
                memos_of(&tx.hash())?
            };
            let memos = memos
                .into_iter()
                .filter_map(|(at, text)| Some((outputs.get(at as usize)?.clone(), text)));
            let memos = memos.collect();
            let is_own = |cell: &Cell| locks.contains(&cell.output.lock());
            let (made, others): (Vec<Cell>, Vec<Cell>) = outputs.into_iter().partition(is_own);
            held.extend(
                made.iter()
                    .map(|cell| (cell.out_point.clone(), cell.clone())),
            );
            let paid = if spent.is_empty() { Vec::new() } else { others };
            let paid = paid
                .into_iter()
                .map(|it| (it.out_point, it.output.lock()))
                .collect();
            movements.push(Movement {
                spent,
                made,
                paid,
                all_outputs,
                memos,
            });
            Ok(())
        })?;
        Ok(movements)
    }

    fn fee_of(&self, movement: &Movement) -> Result<Option<u64>> {
        let Some(outputs) = movement.all_outputs else {
            return Ok(None);
        };
        let earned = dao::earnings(&movement.spent, &self.dao_facts(&movement.spent)?)?;
        Ok(total(&movement.spent)
            .saturating_add(earned)
            .checked_sub(outputs))
    }
}
