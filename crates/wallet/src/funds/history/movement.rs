//! Who gave and who got in one transaction.

use std::collections::{BTreeMap, HashMap, HashSet};

use ckb_sphincs_core::asset::token::{self, Token};
use ckb_sphincs_core::asset::{Asset, Facts};
use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_core::memo::Memos;
use ckb_types::H256;
use ckb_types::packed::Script;

use super::reading::Touched;
use super::{Accounts, AddressChange, EventKind, Paid, TokenChange};

/// The cells that some addresses spend and make.
#[derive(Default)]
pub(super) struct Side {
    pub spent: Vec<Cell>,
    pub made: Vec<Cell>,
}

impl Side {
    pub fn change(&self) -> i128 {
        i128::from(total(&self.made)) - i128::from(total(&self.spent))
    }

    pub fn tokens(&self, facts: &Facts) -> Vec<TokenChange> {
        token_changes(&self.spent, &self.made, facts)
    }

    /// Whether any asset grew, and whether any shrank.
    fn gets_and_gives(&self, facts: &Facts) -> (bool, bool) {
        let (change, tokens) = (self.change(), self.tokens(facts));
        (
            change > 0 || tokens.iter().any(|it| !it.is_outgoing),
            change < 0 || tokens.iter().any(|it| it.is_outgoing),
        )
    }
}

/// One transaction, with each output set against what its own lock put in.
pub(super) struct Movement<'a> {
    tx: &'a Touched,
    accounts: &'a Accounts<'a>,
    facts: &'a Facts,
    /// What each output adds for its lock.
    gains: Vec<Paid>,
    givers: Vec<Script>,
    getters: Vec<Script>,
}

impl<'a> Movement<'a> {
    pub fn new(tx: &'a Touched, accounts: &'a Accounts<'a>, facts: &'a Facts) -> Self {
        let kind_of = |cell: &Cell| (cell.output.lock(), cell.output.type_().to_opt());
        let mut put_in = HashMap::<_, (u64, u128)>::new();
        for cell in &tx.inputs {
            let (shannons, units) = put_in.entry(kind_of(cell)).or_default();
            *shannons = shannons.saturating_add(cell.capacity());
            *units = units.saturating_add(Token::of(cell, facts).map_or(0, |it| it.amount));
        }

        let mut gains = Vec::new();
        for cell in &tx.outputs {
            let (shannons, units) = put_in.entry(kind_of(cell)).or_default();
            let returned = cell.capacity().min(*shannons);
            *shannons -= returned;
            let token = Token::of(cell, facts).map(|token| {
                let returned = token.amount.min(*units);
                *units -= returned;
                token.with_amount(token.amount - returned)
            });
            gains.push(Paid {
                index: cell.out_point.index().into(),
                lock: cell.output.lock(),
                shannons: cell.capacity() - returned,
                token: token.filter(|it| it.amount > 0),
                memo: None,
            });
        }

        let gives = |cell: &&Cell| !tx.has_all_inputs || put_in[&kind_of(cell)] != (0, 0);
        Self {
            givers: distinct(tx.inputs.iter().filter(gives).map(|it| it.output.lock())),
            getters: distinct(
                gains
                    .iter()
                    .filter(|it| costs(it))
                    .map(|it| it.lock.clone()),
            ),
            gains,
            tx,
            accounts,
            facts,
        }
    }

    fn is_own(&self, lock: &Script) -> bool {
        self.accounts.has(lock)
    }

    /// The holder's cells, by what `key` makes of their locks.
    fn sides<K: Ord>(&self, key: impl Fn(Script) -> K) -> BTreeMap<K, Side> {
        let mut sides = BTreeMap::<K, Side>::new();
        let is_own = |cell: &&Cell| self.is_own(&cell.output.lock());
        for cell in self.tx.inputs.iter().filter(is_own) {
            let side = sides.entry(key(cell.output.lock())).or_default();
            side.spent.push(cell.clone());
        }
        for cell in self.tx.outputs.iter().filter(is_own) {
            let side = sides.entry(key(cell.output.lock())).or_default();
            side.made.push(cell.clone());
        }
        sides
    }

    /// All of the holder's addresses together.
    pub fn side(&self) -> Side {
        self.sides(|_| ()).remove(&()).unwrap_or_default()
    }

    pub fn senders(&self) -> Vec<Script> {
        outside(&self.givers, |lock| self.is_own(lock))
    }

    pub fn payees(&self) -> Vec<Script> {
        outside(&self.getters, |lock| self.is_own(lock))
    }

    /// Whether nobody but the holder gave anything.
    pub fn is_sole_payer(&self) -> bool {
        self.tx.has_all_inputs && self.givers.iter().all(|lock| self.is_own(lock))
    }

    pub fn kind(&self, side: &Side) -> EventKind {
        self.kind_for(side, |lock| self.is_own(lock))
    }

    fn kind_for(&self, side: &Side, is_inside: impl Fn(&Script) -> bool) -> EventKind {
        if side.spent.is_empty() {
            return EventKind::Received;
        }
        let step = |cell: &Cell| match Asset::of(cell, self.facts) {
            Asset::Deposit => Some(EventKind::DaoRequest),
            Asset::Withdrawal { .. } => Some(EventKind::DaoClaim),
            _ => None,
        };
        let is_deposit = |cell: &Cell| Asset::of(cell, self.facts) == Asset::Deposit;
        let (gets, gives) = side.gets_and_gives(self.facts);
        if let Some(step) = side.spent.iter().find_map(step) {
            step
        } else if side.made.iter().any(is_deposit) {
            EventKind::DaoDeposit
        } else if gets && !gives {
            EventKind::Received
        } else if gives && !self.getters.iter().all(is_inside) {
            EventKind::Sent
        } else {
            EventKind::Moved
        }
    }

    pub fn payments(&self, mut memos: Memos) -> Vec<Paid> {
        let is_sole_payer = self.is_sole_payer();
        let paid = self.gains.iter().map(|gain| {
            let mut paid = gain.clone();
            paid.memo = memos.remove(&paid.index);
            if !is_sole_payer || self.is_own(&paid.lock) {
                (paid.shannons, paid.token) = (0, None);
            }
            paid
        });
        paid.filter(|it| costs(it) || it.memo.is_some()).collect()
    }

    pub fn addresses(&self) -> Vec<AddressChange> {
        let is_in = |account: Option<u32>| move |lock: &Script| self.accounts.of(lock) == account;
        let accounts = self.sides(|lock| self.accounts.of(&lock)).into_iter();
        let kinds = accounts.map(|(account, side)| (account, self.kind_for(&side, is_in(account))));
        let kinds = BTreeMap::from_iter(kinds);

        let sum = |cells: &[Cell], plain: bool| {
            i128::from(total(cells.iter().filter(|it| it.is_plain() == plain)))
        };
        let change = |(lock, side): (Script, Side)| {
            let account = self.accounts.of(&lock);
            let (gets, gives) = side.gets_and_gives(self.facts);
            let others = |locks, are_meant: bool| {
                let others = are_meant.then(|| outside(locks, is_in(account)));
                others.unwrap_or_default()
            };
            AddressChange {
                lock,
                kind: kinds[&account],
                change: sum(&side.made, true) - sum(&side.spent, true),
                held: sum(&side.made, false) - sum(&side.spent, false),
                tokens: side.tokens(self.facts),
                senders: others(&self.givers, gets),
                payees: others(&self.getters, gives),
            }
        };
        self.sides(|lock| lock).into_iter().map(change).collect()
    }
}

fn costs(paid: &Paid) -> bool {
    paid.shannons > 0 || paid.token.is_some()
}

fn distinct(locks: impl Iterator<Item = Script>) -> Vec<Script> {
    let mut seen = HashSet::new();
    locks.filter(|lock| seen.insert(lock.clone())).collect()
}

fn outside(locks: &[Script], is_inside: impl Fn(&Script) -> bool) -> Vec<Script> {
    locks.iter().filter(|it| !is_inside(it)).cloned().collect()
}

pub fn token_changes(spent: &[Cell], made: &[Cell], facts: &Facts) -> Vec<TokenChange> {
    let mut sides = BTreeMap::<H256, (Token, [u128; 2])>::new();
    for (side, cells) in [spent, made].into_iter().enumerate() {
        let assets: Vec<Asset> = cells.iter().map(|cell| Asset::of(cell, facts)).collect();
        for sum in token::totals(&assets) {
            let amount = sum.amount;
            sides.entry(sum.type_hash()).or_insert((sum, [0; 2])).1[side] = amount;
        }
    }
    let changes = sides
        .into_values()
        .map(|(token, [spent, made])| TokenChange {
            token: token.with_amount(spent.abs_diff(made)),
            is_outgoing: spent > made,
        });
    changes.filter(|change| change.token.amount > 0).collect()
}
