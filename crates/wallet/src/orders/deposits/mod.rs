//! Sweeping deposit addresses, with one signature of their owner for each transaction.
//!
//! Anyone can send anything to such an address. So nothing that a stranger chooses may fail the
//! order, cost more than it brings, or keep the CKB from moving.

mod packing;
mod tokens;

use std::collections::{HashMap, HashSet};

use ckb_sphincs_core::asset::token::{self, Token};
use ckb_sphincs_core::build::Change;
use ckb_sphincs_core::cell::{Cell, plain_output};
use ckb_sphincs_core::deposit_list::DepositList;
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::{ErrorKind, Result, ensure};
use ckb_types::H256;
use ckb_types::bytes::Bytes;
use ckb_types::packed::{CellDep, Script};

use self::packing::{Lot, pack};
use self::tokens::Tokens;
use super::batch::Batch;
use super::{Order, Plan, Planner, terms};
use crate::chain::Search;
use crate::checks::{Destination, scripts};
use crate::funds::{Funds, Holder, Holdings, Reason, Sources};

/// Far more than a token takes among the most inputs. It bounds what a stranger's can cost.
const MAX_TOKEN_CYCLES: u64 = 50_000_000;
/// More than a transaction takes beside its deposits, its signature and its payee's args.
const FRAME_LEN: usize = 1000;

/// Moves the CKB and the tokens at a list's deposit addresses to one address. Each transaction
/// spends a cell of the owner, and makes it again. Cells at the payee's address stay.
#[derive(Clone, Debug)]
pub struct SweepDeposits {
    list: DepositList,
    owner: Sources,
    to: Destination,
    tokens: Option<Vec<H256>>,
    /// Where to look first for the tokens' code.
    pub type_deps: Vec<CellDep>,
}

impl SweepDeposits {
    /// Refuses a `holder` that is not the list's owner. With `tokens`, no others move.
    pub fn new(
        funds: &Funds,
        list: DepositList,
        holder: &Holder,
        to: Destination,
        tokens: Option<Vec<H256>>,
    ) -> Result<Self> {
        let owner = funds.owner_of(&list)?;
        ensure!(
            holder.forms().contains(list.owner()),
            Refused,
            "these are the deposit addresses of another owner: {} ({})",
            list.network().address(list.owner_lock())?,
            list.owner()
        );
        Ok(Self {
            owner: Sources::of(vec![owner]),
            list,
            to,
            tokens,
            type_deps: Vec::new(),
        })
    }

    fn holdings(&self, planner: &Planner) -> Result<Holdings> {
        let mut holdings = planner.search(&[Search::prefix(&self.list.prefix())])?;
        let is_swept = |cell: &Cell| {
            let lock = cell.output.lock();
            lock != self.to.lock && self.list.account_of(&lock).is_some()
        };
        holdings.spendable.retain(is_swept);
        holdings.left.retain(|(cell, _)| is_swept(cell));
        Ok(holdings)
    }

    /// The transaction for some cells, less those that go to `left` as they cannot move.
    fn draft(
        &self,
        batch: &Batch,
        tokens: &Tokens,
        mut cells: Vec<Cell>,
        left: &mut Vec<(Cell, Reason)>,
    ) -> Result<Option<Draft>> {
        while !cells.is_empty() {
            let draft = match self.build(batch, tokens, &cells) {
                Err(error) if error.kind() == ErrorKind::Funds => break,
                draft => draft?,
            };
            let code = tokens.code_for(&cells);
            let verdicts =
                scripts::run_types(draft.unsigned(), draft.inputs(), &code, MAX_TOKEN_CYCLES);
            let failed = verdicts.into_iter().filter(|(_, verdict)| verdict.is_err());
            let failed: HashSet<Script> = failed.map(|(script, _)| script).collect();
            if failed.is_empty() {
                return Ok(Some(draft));
            }
            let has_failed = |cell: &mut Cell| {
                let script = cell.output.type_().to_opt();
                script.is_some_and(|it| failed.contains(&it))
            };
            let refused = cells.extract_if(.., has_failed);
            left.extend(refused.map(|cell| (cell, Reason::Refused)));
        }
        left.extend(cells.into_iter().map(|cell| (cell, Reason::TooSmall)));
        Ok(None)
    }

    fn build(&self, batch: &Batch, tokens: &Tokens, cells: &[Cell]) -> Result<Draft> {
        let to = &self.to.lock;
        let mut amounts = Vec::from_iter(cells.iter().filter_map(|it| Token::of(it, batch.facts)));
        amounts.sort_by_cached_key(Token::type_hash);
        let mut merged = Vec::new();
        for same in amounts.chunk_by(|one, other| one.script == other.script) {
            merged.extend(token::merged(same, to)?);
        }
        let deps = Vec::from_iter(tokens.code_for(cells).iter().map(Cell::as_dep));
        let drafter = batch.drafter(&deps);
        match drafter.drain(&[], cells, (plain_output(to, 0), Bytes::new()), &merged) {
            // CKB that is too little for a cell of its own goes along in a token's.
            Err(error) if error.kind() == ErrorKind::Funds && !merged.is_empty() => {
                let change = Change {
                    lock: Some(to),
                    may_join_output: true,
                };
                drafter.pay(&merged, cells, Vec::new(), change)
            }
            draft => draft,
        }
    }
}

impl Order for SweepDeposits {
    fn payer(&self) -> Vec<u8> {
        self.owner.payer()
    }

    fn names(&self) -> Vec<String> {
        let (first, last) = self.list.accounts().into_inner();
        let what = format!("all of accounts {first} to {last}");
        terms::names(&what, &self.owner, Some(&self.to.lock))
    }

    fn locks(&self) -> Vec<Script> {
        vec![self.list.owner_lock().clone()]
    }

    fn takes_all(&self) -> bool {
        true
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let Holdings {
            spendable,
            mut left,
        } = self.holdings(planner)?;
        let named = self.tokens.as_deref();
        let mut tokens = Tokens::take(planner.view, &mut left, named, &self.type_deps)?;
        let mut lots = Vec::from_iter(spendable.into_iter().map(Lot::plain));
        lots.append(&mut tokens.lots);
        if lots.is_empty() {
            return Ok(Plan {
                left,
                ..Plan::default()
            });
        }

        let locks: HashSet<Script> = lots.iter().map(|it| it.cell.output.lock()).collect();
        let from = planner.funds.delegated_sources(&self.owner, locks)?;
        let planner = &planner.spending(&from)?;
        planner
            .view
            .progress("Checking the cells against their transactions");
        let cells = lots.iter().map(|it| &it.cell);
        let relied_on = cells
            .chain(&planner.owner_cells.free)
            .chain(tokens.facts.token_code());
        let mut parent_lens = HashMap::new();
        planner.view.verify_inputs(relied_on, |parent| {
            parent_lens.insert(parent.hash(), parent.data().raw().total_size());
        })?;

        let args_len = self.to.lock.args().len();
        let frame = FRAME_LEN + self.list.owner().max_lock_field_len() + args_len;
        let room = planner.view.info.max_tx_size.saturating_sub(frame);
        let mut batch = Batch::new(planner, from.accounts(), &tokens.facts, Vec::new());
        for cells in pack(lots, room, args_len, &parent_lens, &mut left) {
            if let Some(draft) = self.draft(&batch, &tokens, cells, &mut left)? {
                batch.push(draft);
            }
        }
        Ok(Plan {
            drafts: batch.drafts,
            left,
            ..Plan::default()
        })
    }
}
