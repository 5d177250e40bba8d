//! What the old owner holds, sorted by what can be done with it.

use std::collections::{BTreeMap, HashMap, HashSet};

use ckb_sphincs_core::asset::Facts;
use ckb_sphincs_core::asset::token::Token;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::owner::Account;
use ckb_sphincs_core::system::{SECP, TYPE_ID, secp_lock};
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Result, ensure};
use ckb_types::packed::{Byte32, CellDep, OutPoint, OutPointVec, Script};
use ckb_types::prelude::*;

use super::{Migrate, Origin};
use crate::cause::Cause;
use crate::chain::Search;
use crate::checks::scripts;
use crate::code::CodeFinder;
use crate::funds::{Holdings, Reason, Sources, Stake};
use crate::orders::secp::{self, Found};
use crate::orders::{Note, Planner};

#[derive(Default)]
pub(in crate::orders) struct Inventory {
    /// The addresses that can be spent from.
    pub accounts: Vec<Account>,
    /// One of them that the user's own wallet shows, if any has cells.
    pub home: Option<Script>,
    pub facts: Facts,
    pub plain: Vec<Cell>,
    /// The token cells whose code is at hand, those of one token together.
    pub tokens: Vec<Cell>,
    /// The other cells that are to move with their type script and data.
    pub whole: Vec<Cell>,
    /// The code of each of those cells' type scripts.
    pub type_deps: HashMap<Script, CellDep>,
    pub stakes: Vec<Stake>,
    pub left: Vec<(Cell, Reason)>,
    pub notes: Vec<Note>,
}

impl Inventory {
    pub fn take(order: &Migrate, planner: &Planner) -> Result<Self> {
        let mut finder = CodeFinder::new(planner.view, &order.code_deps);
        let found = match &order.from {
            Origin::Secp(keys, _) => secp::survey(keys, &order.code_deps, planner, &mut finder)?,
            Origin::Holder(sources) => holder_cells(planner, sources, &order.to.lock)?,
        };
        let home = home(order, &found.accounts, &found.holdings);
        Self::sort(order, planner, found, home, finder)
    }

    /// For exactly these cells, whose CKB waits at the new address between two transactions.
    pub fn of(
        order: &Migrate,
        planner: &Planner,
        accounts: Vec<Account>,
        holdings: Holdings,
    ) -> Result<Self> {
        let found = Found {
            accounts,
            holdings,
            notes: Vec::new(),
        };
        let finder = CodeFinder::new(planner.view, &order.code_deps);
        Self::sort(order, planner, found, None, finder)
    }

    fn sort(
        order: &Migrate,
        planner: &Planner,
        found: Found,
        home: Option<Script>,
        mut finder: CodeFinder,
    ) -> Result<Self> {
        let Found {
            accounts,
            holdings,
            notes,
        } = found;
        for cell in &order.leave {
            ensure!(
                holdings.cells().any(|it| it.out_point == *cell),
                Input,
                "cell {} cannot be left, as it is not among the old owner's",
                out_point_to_text(cell)
            );
        }
        let mut inventory = Self {
            home,
            accounts,
            notes,
            ..Self::default()
        };

        planner.view.progress("Looking at tokens and DAO cells");
        let (others, reasons): (Vec<Cell>, Vec<Reason>) = holdings.left.into_iter().unzip();
        let others = planner.view.whole(others)?.into_iter();
        let others = others.zip(reasons.into_iter().map(Some));
        let plain = holdings.spendable.into_iter().map(|cell| (cell, None));
        let named = named_cells(order, planner)?;
        let mut typed = Vec::new();
        let mut staked = Vec::new();
        for (cell, reason) in plain.chain(others) {
            let is_asked_for = order.leave.contains(&cell.out_point);
            match reason.or(is_asked_for.then_some(Reason::Asked)) {
                None => inventory.plain.push(cell),
                Some(_) if is_asked_for => inventory.left.push((cell, Reason::Asked)),
                Some(Reason::TypeScript | Reason::Data)
                    if is_code(&cell) || named.contains(&cell.out_point) =>
                {
                    inventory.left.push((cell, Reason::Code));
                }
                Some(Reason::TypeScript) => typed.push(cell),
                Some(Reason::Data) => inventory.whole.push(cell),
                Some(Reason::Dao) => staked.push(cell),
                Some(reason) => inventory.left.push((cell, reason)),
            }
        }

        inventory.facts = planner.funds.dao_facts(&staked)?;
        for cells in [&inventory.plain, &inventory.whole, &typed] {
            (planner.funds).add_blocks_for_dates(cells, &mut inventory.facts)?;
        }
        inventory.stakes = planner.funds.stakes_among(&staked, &inventory.facts)?;
        staked.retain(|cell| inventory.stakes.iter().all(|stake| stake.cell != *cell));
        inventory.leave(staked, Reason::Dao);
        let staying = inventory.left.iter().filter(|it| it.1 != Reason::Code);
        let staying = staying.map(|(cell, _)| cell);
        finder.recognise_tokens(typed.iter().chain(staying), &mut inventory.facts)?;
        inventory.sort_typed(&mut finder, typed)?;
        Ok(inventory)
    }

    fn sort_typed(&mut self, finder: &mut CodeFinder, typed: Vec<Cell>) -> Result<()> {
        let script_of = |cell: &Cell| cell.output.type_().to_opt().unwrap_or_default();
        let mut by_code = BTreeMap::<(Byte32, u8), Vec<Cell>>::new();
        for cell in typed {
            let script = script_of(&cell);
            let name = (script.code_hash(), script.hash_type().into());
            by_code.entry(name).or_default().push(cell);
        }
        for mut cells in by_code.into_values() {
            cells.sort_by_cached_key(|cell| script_of(cell).calc_script_hash());
            // Each script gets its own search, so that a stranger's cells cannot use up another's.
            let mut code = None;
            for run in cells.chunk_by(have_same_type) {
                if code.is_none() {
                    code = finder.type_code(&script_of(&run[0]), &Vec::from_iter(run))?;
                }
            }
            let Some(code) = code else {
                self.leave(cells, Reason::NoCode);
                continue;
            };
            for cell in cells {
                self.type_deps.insert(script_of(&cell), code.as_dep());
                match Token::of(&cell, &self.facts) {
                    Some(_) => self.tokens.push(cell),
                    None => self.whole.push(cell),
                }
            }
        }
        Ok(())
    }

    fn leave(&mut self, cells: Vec<Cell>, reason: Reason) {
        self.left
            .extend(cells.into_iter().map(|cell| (cell, reason)));
    }
}

/// The cells of a SPHINCS+ holder that are not yet under `to`, and the accounts that spend them.
fn holder_cells(planner: &Planner, sources: &Sources, to: &Script) -> Result<Found> {
    let mut accounts = sources.accounts.clone();
    accounts.retain(|account| account.lock() != to);
    let mut holdings = planner.holdings(accounts.iter().map(Account::lock))?;
    let mut out_of_reach = planner.out_of_reach(sources)?;
    out_of_reach.retain(|cell| cell.output.lock() != *to);
    holdings
        .left
        .extend(out_of_reach.into_iter().map(|cell| (cell, Reason::NoCode)));
    holdings.left.extend(planner.not_due(sources)?);
    if holdings.is_empty() {
        let others = sources.every_lock.iter().filter(|lock| *lock != to);
        let searches = Vec::from_iter(others.map(Search::exact));
        if !planner.view.chain.are_used(&searches)?.contains(&true) {
            let network = planner.view.network();
            return Err(if sources.every_lock.contains(to) {
                Cause::SameAddress(network.address(to)?).into()
            } else {
                Cause::HolderNeverUsed(network.clone()).into()
            });
        }
    }
    Ok(Found {
        accounts,
        holdings,
        notes: Vec::new(),
    })
}

fn home(order: &Migrate, accounts: &[Account], holdings: &Holdings) -> Option<Script> {
    match &order.from {
        Origin::Secp(..) => {
            // Spending from a deposit's address would publish its key before its time.
            let deposits = holdings.left_for(Reason::Dao);
            let mut staked = HashSet::<Script>::from_iter(deposits.map(|it| it.output.lock()));
            // The same goes for a key that may guard a lock time.
            let terms = accounts.iter().filter_map(|it| it.owner().terms());
            staked.extend(terms.map(|it| secp_lock(it.key)));
            let locks = accounts.iter().map(Account::lock);
            let usual = locks.filter(|lock| lock.code_hash() == SECP.into());
            usual.min_by_key(|lock| staked.contains(*lock)).cloned()
        }
        Origin::Holder(sources) => {
            let largest = holdings.spendable.iter().max_by_key(|it| it.capacity())?;
            let own = largest.output.lock();
            // This run and later ones spend nothing from the new address.
            let keeper = Some(sources.keeper(&own)).filter(|it| **it != order.to.lock);
            // Nothing returns to a delegate address that keeps no change, nor is its owner's
            // address spent from.
            let home = keeper.unwrap_or(sources.change_lock(&own));
            accounts
                .iter()
                .map(Account::lock)
                .find(|it| *it == home)
                .cloned()
        }
    }
}

/// The cells that the user or a record names by their out points.
fn named_cells(order: &Migrate, planner: &Planner) -> Result<HashSet<OutPoint>> {
    let live_cell = |it: &OutPoint| planner.view.chain.live_cell(it);
    let given = scripts::resolve_deps(order.code_deps.clone(), live_cell)?;
    let recorded = planner.codes.registry.deployments().iter();
    let recorded = recorded.map(|it| it.out_point().clone());
    Ok(recorded
        .chain(given.into_iter().map(|cell| cell.out_point))
        .collect())
}

/// Whether other transactions are likely to name `cell` by its out point, which a move would change:
/// it holds a program or a dep group, or has a type ID, as deployed code and its settings do.
pub(super) fn is_code(cell: &Cell) -> bool {
    let has_type_id = |script: Script| script.code_hash() == TYPE_ID.into();
    cell.data.starts_with(b"\x7fELF")
        || OutPointVec::from_slice(&cell.data).is_ok_and(|group| !group.is_empty())
        || cell.output.type_().to_opt().is_some_and(has_type_id)
}

pub(super) fn have_same_type(one: &Cell, other: &Cell) -> bool {
    one.output.type_() == other.output.type_()
}
