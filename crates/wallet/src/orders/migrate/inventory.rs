//! What a secp256k1 wallet holds, sorted by what can be done with it.

use std::collections::{BTreeMap, HashMap};

use ckb_script::ScriptGroupType;
use ckb_sphincs_core::Result;
use ckb_sphincs_core::asset::Facts;
use ckb_sphincs_core::asset::token::{self, Token};
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::owner::{Account, Owner};
use ckb_sphincs_core::system::secp_lock;
use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellDep, CellInput, Script};

use super::Migrate;
use crate::checks::scripts;
use crate::code::CodeFinder;
use crate::funds::{Reason, Stake, secp_searches};
use crate::orders::Planner;
use crate::orders::batch::fits_a_transaction;

/// Far more than either standard takes for a chunk. It bounds what a stranger's token can cost.
const MAX_TOKEN_CYCLES: u64 = 50_000_000;
const MAX_TRIED_CELLS: usize = 16;

#[derive(Default)]
pub(super) struct Inventory {
    /// The addresses that have cells and can be spent from.
    pub accounts: Vec<Account>,
    pub facts: Facts,
    pub plain: Vec<Cell>,
    /// The token cells that can move, those of one token together.
    pub tokens: Vec<Cell>,
    /// The code of each token, by its type hash.
    pub token_deps: HashMap<H256, CellDep>,
    pub stakes: Vec<Stake>,
    pub left: Vec<(Cell, Reason)>,
}

impl Inventory {
    pub fn take(order: &Migrate, planner: &Planner) -> Result<Self> {
        let asset_locks = planner.funds.anyone_can_pay_in_use()?;
        let searches = order
            .keys
            .iter()
            .flat_map(|key| secp_searches(*key, &asset_locks));
        let holdings = planner.search(&searches.collect::<Vec<_>>())?;
        let mut inventory = Self::default();
        let mut finder = CodeFinder::new(planner.view, &order.code_deps);

        let mut obstacles = HashMap::new();
        let mut typed = Vec::new();
        let mut staked = Vec::new();
        let plain = holdings.spendable.into_iter().map(|cell| (cell, None));
        for (cell, reason) in plain.chain(holdings.left.into_iter().map(|it| (it.0, Some(it.1)))) {
            let lock = cell.output.lock();
            if !obstacles.contains_key(&lock) {
                let obstacle = inventory.add_account(planner, &mut finder, &lock)?;
                obstacles.insert(lock.clone(), obstacle);
            }
            match obstacles[&lock].or(reason) {
                None => inventory.plain.push(cell),
                Some(Reason::TypeScript) => typed.push(cell),
                Some(Reason::Dao) => staked.push(cell),
                Some(reason) => inventory.left.push((cell, reason)),
            }
        }

        planner.view.progress("Looking at tokens and DAO cells");
        inventory.facts = planner.funds.dao_facts(&staked)?;
        inventory.stakes = planner.funds.stakes_among(&staked, &inventory.facts)?;
        staked.retain(|cell| inventory.stakes.iter().all(|stake| stake.cell != *cell));
        inventory.leave(staked, Reason::Dao);
        let typed = planner.view.whole(typed)?;
        finder.recognise_tokens(&typed, &mut inventory.facts)?;
        let given = scripts::resolve_deps(order.code_deps.clone(), |it| {
            planner.view.chain.live_cell(it)
        })?;
        inventory.sort_tokens(&mut finder, typed, &given, &order.to.lock)?;
        Ok(inventory)
    }

    /// Returns why no cell under `lock` can be spent, if that is so.
    fn add_account(
        &mut self,
        planner: &Planner,
        finder: &mut CodeFinder,
        lock: &Script,
    ) -> Result<Option<Reason>> {
        let key = *lock
            .args()
            .raw_data()
            .first_chunk()
            .expect("it was found by these bytes");
        let owner = Owner::Secp(key);
        let code = if *lock == secp_lock(key) {
            Some(planner.view.chain.secp_dep()?)
        } else if owner.owns(lock) {
            finder.lock_code(lock)?.map(|code| code.as_dep())
        } else {
            return Ok(Some(Reason::BadArgs));
        };
        let obstacle = code.is_none().then_some(Reason::NoCode);
        self.accounts
            .extend(code.map(|code| Account::new(owner, lock.clone(), code)));
        Ok(obstacle)
    }

    fn sort_tokens(
        &mut self,
        finder: &mut CodeFinder,
        typed: Vec<Cell>,
        given: &[Cell],
        to: &Script,
    ) -> Result<()> {
        let mut by_token: BTreeMap<H256, Vec<(Cell, Token)>> = BTreeMap::new();
        for cell in typed {
            match Token::of(&cell, &self.facts).filter(|_| fits_a_transaction(&cell)) {
                Some(token) => by_token
                    .entry(token.type_hash())
                    .or_default()
                    .push((cell, token)),
                None => self.left.push((cell, Reason::TypeScript)),
            }
        }
        let mut found = Vec::new();
        for held in by_token.into_values() {
            let (cells, tokens): (Vec<Cell>, Vec<Token>) = held.into_iter().unzip();
            match finder.type_code(&tokens[0].script, &Vec::from_iter(&cells))? {
                None => self.leave(cells, Reason::NoCode),
                Some(code) => found.push((cells, tokens, code)),
            }
        }
        for (cells, tokens, code) in found {
            let deps = [std::slice::from_ref(&code), given].concat();
            if finder.is_ambiguous(&tokens[0].script) || !can_move(&cells, &tokens, &deps, to) {
                self.leave(cells, Reason::TypeScript);
                continue;
            }
            self.token_deps.insert(tokens[0].type_hash(), code.as_dep());
            self.tokens.extend(cells);
        }
        Ok(())
    }

    fn leave(&mut self, cells: Vec<Cell>, reason: Reason) {
        self.left
            .extend(cells.into_iter().map(|cell| (cell, reason)));
    }
}

/// An xUDT can have rules of its own. One that refuses the move must not hold up all the rest.
fn can_move(cells: &[Cell], tokens: &[Token], deps: &[Cell], to: &Script) -> bool {
    let tried = cells.len().min(MAX_TRIED_CELLS);
    let (Ok(_), Ok(outputs)) = (token::sum(tokens), token::merged(&tokens[..tried], to)) else {
        return false;
    };
    let inputs = cells[..tried]
        .iter()
        .map(|cell| CellInput::new(cell.out_point.clone(), 0));
    let tx = TransactionView::new_advanced_builder()
        .cell_deps(deps.iter().map(Cell::as_dep))
        .inputs(inputs)
        .outputs(outputs.iter().map(|(output, _)| output.clone()))
        .outputs_data(outputs.into_iter().map(|(_, data)| data.into()))
        .build();
    scripts::accepts(
        ScriptGroupType::Type,
        &tokens[0].script,
        &tx,
        &cells[..tried],
        deps,
        MAX_TOKEN_CYCLES,
    )
}
