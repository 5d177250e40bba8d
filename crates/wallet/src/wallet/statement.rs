//! All that some addresses hold, and what the pool is doing to it.

use std::collections::{HashMap, HashSet};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::account_list::AccountList;
use ckb_sphincs_core::asset::token::{self, Token};
use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_core::deposit_list::DepositList;
use ckb_sphincs_core::review::Place;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint, Script};

use super::Wallet;
use crate::code::{LockChoice, token_facts};
use crate::funds::{
    Balance, Holder, Holdings, MissingCell, Move, Overview, Pending, PoolReader, Reason,
    VaultStatus, spent_by,
};
use crate::payment::{Next, State, Unfinished};

/// Whose addresses a [`Statement`] is of.
#[derive(Clone, Copy)]
pub enum Whose<'a> {
    /// Those of a key or a multisig.
    Holder(&'a Holder, &'a LockChoice),
    /// Those of all accounts in a list.
    Accounts(&'a AccountList, &'a LockChoice),
    /// All deposit addresses of a list.
    Deposits(&'a DepositList),
    /// Just this one.
    Address(&'a Script),
}

/// The funds of some addresses.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Statement {
    /// Each address that has cells, or is to get some, and a holder's usual ones.
    pub rows: Vec<StatementRow>,
    /// What the pool does to all of them together. A move between them costs only its fee.
    pub pending: Pending,
    /// The shannons that they hold once that is committed.
    pub expected: u64,
    /// Whether all of the pool was read. If not, only the wallet's own payments are sure to count.
    pub is_pool_whole: bool,
    /// The wallet's payments from or to them that were sent, and that the node does not have. They
    /// count in none of the amounts.
    pub lost: Vec<Unfinished>,
    /// The dates of the vault that it is of, or else the vaults that name its holder as their owner.
    /// Those count in none of the amounts.
    pub vaults: Vec<VaultStatus>,
    /// Who lacks the plain cell that opens these funds.
    pub missing_cells: Vec<MissingCell>,
}

/// One address of a [`Statement`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StatementRow {
    /// The number of its account, if it is from a list.
    pub account: Option<u32>,
    /// What is committed.
    pub balance: Balance,
    /// What the pool does to it.
    pub pending: Pending,
}

impl Statement {
    /// The shannons in all committed cells.
    pub fn total(&self) -> u64 {
        total(self.balances().flat_map(|it| it.holdings.cells()))
    }

    /// The shannons in those that a payment can spend now.
    pub fn spendable(&self) -> u64 {
        total(self.balances().flat_map(|it| &it.holdings.spendable))
    }

    /// The shannons under locks whose code is not on the chain.
    pub fn frozen(&self) -> u64 {
        total(self.balances().flat_map(Balance::frozen))
    }

    /// The shannons in the Nervos DAO, without what they have earned.
    pub fn in_dao(&self) -> u64 {
        total(self.balances().flat_map(Balance::in_dao))
    }

    /// The sum of each token in all committed cells.
    pub fn tokens(&self) -> Vec<Token> {
        token::totals(self.balances().flat_map(|it| &it.assets))
    }

    /// Leaves out the addresses that hold nothing and are to get nothing, as those of a key that
    /// may be mistyped must not be copied.
    pub fn hide_idle_addresses(&mut self) {
        let is_idle = |row: &StatementRow| {
            row.balance.holdings.is_empty() && row.pending == Pending::default()
        };
        self.rows.retain(|row| !is_idle(row));
    }

    /// What each address has committed.
    pub fn balances(&self) -> impl Iterator<Item = &Balance> {
        self.rows.iter().map(|row| &row.balance)
    }
}

impl Wallet<'_> {
    /// What some addresses hold, what the pool is bringing them and taking from them, and which of
    /// their payments the node has lost.
    pub fn statement(&self, whose: Whose) -> Result<Statement> {
        let (mut own, unfinished) = match self.payments().pooled_if_none_is_lost()? {
            Some(pooled) => (pooled, Vec::new()),
            None => (Vec::new(), self.payments().unfinished()?),
        };
        let in_no_block = unfinished.iter().filter(|it| it.status.block.is_none());
        own.extend(in_no_block.map(|it| Byte32::from(&it.status.tx_hash)));
        let (mut rows, overview) = self.committed_rows(whose)?;
        let mut addresses = self.locks_of(whose)?;
        if let Whose::Holder(..) = whose {
            addresses.extend(rows.iter().map(|it| (None, it.balance.place.lock.clone())));
        }
        let locks = HashSet::<Script>::from_iter(addresses.iter().map(|(_, lock)| lock.clone()));
        let deposit_account = |lock: &Script| match whose {
            Whose::Deposits(list) => list.account_of(lock),
            _ => None,
        };
        let is_theirs = |lock: &Script| locks.contains(lock) || deposit_account(lock).is_some();
        let listed = rows.iter().flat_map(|row| row.balance.holdings.cells());
        let mut reader = PoolReader::new(self.view(), &is_theirs, listed);
        let moves = reader.moves(&own)?;
        let made = moves.iter().flat_map(|it| &it.made);
        let facts = token_facts(
            self.view(),
            made.chain(moves.iter().flat_map(|it| &it.spent)),
        )?;

        let mut parts = HashMap::<Script, Vec<Move>>::new();
        for (lock, part) in moves.iter().flat_map(Move::by_lock) {
            parts.entry(lock).or_default().push(part);
        }
        for row in &mut rows {
            let moves = parts.remove(&row.balance.place.lock).unwrap_or_default();
            row.pending = Pending::of(&moves, &facts);
        }
        for lock in parts.keys() {
            addresses.extend(deposit_account(lock).map(|it| (Some(it), lock.clone())));
        }
        let mut places = Vec::new();
        let mut awaited = Vec::new();
        for (account, lock) in addresses {
            if let Some(moves) = parts.remove(&lock) {
                places.push(Place::of(lock, &self.registry)?);
                awaited.push((account, Pending::of(&moves, &facts)));
            }
        }
        self.codes().locate(&mut places);
        for (place, (account, pending)) in places.into_iter().zip(awaited) {
            rows.push(StatementRow {
                account,
                balance: self
                    .funds()
                    .balance_from(place, Holdings::default(), &facts),
                pending,
            });
        }
        rows.sort_by_key(|row| row.account);

        Ok(Statement {
            pending: Pending::of(&moves, &facts),
            expected: expected(&rows, &moves),
            is_pool_whole: reader.is_whole,
            lost: self.lost_among(unfinished, &is_theirs)?,
            vaults: overview.vaults,
            missing_cells: overview.missing_cells,
            rows,
        })
    }

    fn lost_among(
        &self,
        mut payments: Vec<Unfinished>,
        is_their_lock: &dyn Fn(&Script) -> bool,
    ) -> Result<Vec<Unfinished>> {
        let kept = payments.iter().filter_map(|it| it.transaction.clone());
        let mut known: HashMap<Byte32, TransactionView> = kept.map(|tx| (tx.hash(), tx)).collect();
        payments.retain(|it| match it.status.state {
            State::Dropped | State::Void => true,
            State::Cancelling => it.next != Next::Wait,
            _ => false,
        });

        // Their inputs may be spent or undone, so only the transactions that made them can tell.
        let inputs = payments.iter().flat_map(|it| &it.inputs);
        let mut parents = HashSet::<Byte32>::from_iter(inputs.map(OutPoint::tx_hash));
        parents.retain(|hash| !known.contains_key(hash));
        let parents = self.chain.transactions(&Vec::from_iter(parents))?;
        known.extend(parents.into_iter().flatten().map(|tx| (tx.hash(), tx)));

        let is_theirs = |cell: &OutPoint| {
            let index = u32::from(cell.index()) as usize;
            let output = known.get(&cell.tx_hash()).and_then(|tx| tx.output(index));
            output.is_some_and(|it| is_their_lock(&it.lock()))
        };
        payments.retain(|it| {
            let mut outputs = it.transaction.iter().flat_map(|tx| tx.output_pts());
            it.inputs.iter().any(is_theirs) || outputs.any(|it| is_theirs(&it))
        });
        Ok(payments)
    }

    fn committed_rows(&self, whose: Whose) -> Result<(Vec<StatementRow>, Overview)> {
        let row = |account, balance| StatementRow {
            account,
            balance,
            pending: Pending::default(),
        };
        let mut overview = match whose {
            Whose::Holder(holder, choice) => self.funds().overview(holder, choice)?,
            Whose::Address(lock) => self.funds().overview_of(lock)?,
            _ => Overview::default(),
        };
        let rows = match whose {
            Whose::Accounts(list, choice) => {
                let balances = self.funds().list_balances(list, choice)?.into_iter();
                balances
                    .map(|(account, it)| row(Some(account), it))
                    .collect()
            }
            Whose::Deposits(list) => {
                let balances = self.funds().deposit_balances(list)?.into_iter();
                balances
                    .map(|(account, it)| row(Some(account), it))
                    .collect()
            }
            _ => overview
                .balances
                .drain(..)
                .map(|it| row(None, it))
                .collect(),
        };
        Ok((rows, overview))
    }

    /// Every address that counts, with the number of its account.
    fn locks_of(&self, whose: Whose) -> Result<Vec<(Option<u32>, Script)>> {
        Ok(match whose {
            // Its one row has its address.
            Whose::Holder(Holder::Vault(_), _) => Vec::new(),
            Whose::Holder(holder, choice) => {
                let deployments = holder.deployments(&self.registry, choice)?.concat();
                let locks = deployments.into_iter().flat_map(|it| holder.locks(it));
                locks.map(|lock| (None, lock)).collect()
            }
            Whose::Accounts(list, choice) => {
                let spots = self.funds().spots(list, choice)?.into_iter();
                let account = |at: usize| Some(list.accounts()[at].account);
                spots.map(|spot| (account(spot.at), spot.lock)).collect()
            }
            // They are told by their args.
            Whose::Deposits(_) => Vec::new(),
            Whose::Address(lock) => vec![(None, lock.clone())],
        })
    }
}

/// A cell that is being spent is left out, even if its spender was not seen.
fn expected(rows: &[StatementRow], moves: &[Move]) -> u64 {
    let mut cells: Vec<&Cell> = moves.iter().flat_map(|it| &it.made).collect();
    for row in rows {
        let holdings = &row.balance.holdings;
        let staying = holdings.left.iter().filter(|it| it.1 != Reason::BeingSpent);
        cells.extend(staying.map(|(cell, _)| cell));
        cells.extend(&holdings.spendable);
    }
    let spent = spent_by(moves);
    cells.retain(|cell| !spent.contains(&cell.out_point));
    total(cells)
}
