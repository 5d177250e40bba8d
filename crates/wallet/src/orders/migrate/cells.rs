//! Moving tokens, and other cells with a type script or data, as far as their scripts allow.

use std::collections::{HashMap, HashSet};

use ckb_sphincs_core::asset::token::{self, Token};
use ckb_sphincs_core::build::{Change, MAX_LOCKS};
use ckb_sphincs_core::cell::{Cell, Output, smallest, with_capacity};
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::{Error, ErrorKind, Result, error};
use ckb_types::packed::{CellDep, Script};

use super::inventory::{have_same_type, is_code};
use super::steps::Steps;
use crate::checks::scripts;
use crate::funds::Reason;
use crate::orders::batch::{chunks, size_of};
use crate::orders::secp::cheques;

/// The most that peers relay, unless their owners have raised it.
const RELAYED_CYCLES: u64 = 70_000_000;
/// A cheque's, which is the dearest of a secp256k1 key's locks.
const SECP_CYCLES: u64 = 2_100_000;
/// Far more than a token or an NFT takes. It bounds what a stranger's cell can cost.
const MAX_SCRIPT_CYCLES: u64 = 50_000_000;
const MAX_BORROWED_DEPS: usize = 32;
/// More than a whole cell adds to a transaction beside itself: its input, and a Spore's action.
const WHOLE_CELL_LEN: usize = 500;
/// More than a transaction takes beside its cells and signatures.
const FRAME_LEN: usize = 5000;

/// Why some cells do not move in one transaction.
enum Hitch {
    /// There is too little plain CKB.
    Funds(Error),
    /// These type scripts refuse.
    Scripts(HashMap<Script, Error>),
    /// They are too much at once.
    Size(Error),
}

type Attempt = std::result::Result<Draft, Hitch>;

/// The cells that each dep stands for, or none if it is gone.
type Resolved = HashMap<CellDep, Option<Vec<Cell>>>;

impl Steps<'_> {
    pub fn move_tokens_and_whole_cells(&mut self) -> Result<()> {
        // Whole cells lead, so that each has the same index among the inputs and the outputs.
        let cells = [&self.inventory.whole[..], &self.inventory.tokens].concat();
        let queue = chunks(&cells, usize::MAX).into_iter().rev();
        let mut queue: Vec<Vec<Cell>> = queue.map(<[Cell]>::to_vec).collect();
        let mut resolved = Resolved::new();
        let mut shortfall = None;
        while let Some(chunk) = queue.pop() {
            let is_last = queue.is_empty();
            let has_one_script = chunk.chunk_by(have_same_type).count() == 1;
            let mut outcome = self.attempt(&chunk, &[], is_last, &mut resolved)?;
            if has_one_script && matches!(outcome, Err(Hitch::Scripts(_))) {
                let deps = self.deps_that_made(&chunk[0], &mut resolved)?;
                if let Ok(draft) = self.attempt(&chunk, &deps, is_last, &mut resolved)? {
                    outcome = Ok(draft);
                }
            }
            match outcome {
                Ok(draft) => self.batch.push(draft),
                // Those that refuse are tried alone and first, so that the rest knows what stays.
                Err(Hitch::Scripts(failed)) if !has_one_script => {
                    let refuses = |cell: &Cell| {
                        let script = cell.output.type_().to_opt();
                        script.is_some_and(|it| failed.contains_key(&it))
                    };
                    let (refusing, others): (Vec<_>, Vec<_>) = chunk.into_iter().partition(refuses);
                    queue.extend(Some(others).filter(|it| !it.is_empty()));
                    let alone = refusing.chunk_by(have_same_type).rev();
                    queue.extend(alone.map(<[Cell]>::to_vec));
                }
                Err(_) if chunk.len() > 1 => {
                    let (first, second) = chunk.split_at(chunk.len() / 2);
                    queue.extend([second.to_vec(), first.to_vec()]);
                }
                Err(Hitch::Funds(error)) => {
                    self.plan.left.push((chunk[0].clone(), Reason::TooSmall));
                    shortfall = Some(error);
                }
                Err(Hitch::Size(error)) => self.refuse(&chunk[0], Some(error)),
                Err(Hitch::Scripts(failed)) => self.refuse(&chunk[0], failed.into_values().next()),
            }
        }
        self.ask_for_funds("some tokens or other cells", shortfall)
    }

    fn refuse(&mut self, cell: &Cell, cause: Option<Error>) {
        self.plan.left.push((cell.clone(), Reason::Refused));
        let refusal = cause.map(|cause| (cell.out_point.clone(), cause.to_string()));
        self.plan.aftermath.refusals.extend(refusal);
    }

    /// The transaction that moves `cells`, once all its type scripts have accepted it.
    fn attempt(
        &self,
        cells: &[Cell],
        more_deps: &[CellDep],
        is_last: bool,
        resolved: &mut Resolved,
    ) -> Result<Attempt> {
        let facts = &self.inventory.facts;
        let tokens = Vec::from_iter(cells.iter().filter_map(|cell| Token::of(cell, facts)));
        let whole = &cells[..cells.len() - tokens.len()];
        if let Err(error) = self.check_size(cells, whole.len()) {
            return Ok(Err(Hitch::Size(error)));
        }
        let mut merged = Vec::new();
        for same in tokens.chunk_by(|a, b| a.script == b.script) {
            match token::merged(same, &self.order.to.lock) {
                Ok(outputs) => merged.extend(outputs),
                Err(error) => return Ok(Err(Hitch::Size(error))),
            }
        }
        let scripts = cells.iter().filter_map(|it| it.output.type_().to_opt());
        let code = scripts.map(|script| self.inventory.type_deps[&script].clone());
        let code = Vec::from_iter(code);
        let deps = [&self.deps[..], &self.order.code_deps, &code, more_deps].concat();

        // A whole cell keeps its capacity, unless nothing else can pay.
        let shrunk = |cell: &Cell| {
            let script = cell.output.type_().to_opt();
            smallest(&self.order.to.lock, script, cell.data.clone())
        };
        let kept = |cell: &Cell| {
            let (output, data) = shrunk(cell);
            let capacity = cell.capacity().max(output.capacity().into());
            (with_capacity(&output, capacity), data)
        };
        let pay = |moved: &dyn Fn(&Cell) -> Output| {
            let outputs = whole.iter().map(moved).chain(merged.iter().cloned());
            self.pay(&Vec::from_iter(outputs), cells, &deps, is_last)
        };
        let is_short = |error: &Error| error.kind() == ErrorKind::Funds;
        let draft = match pay(&kept) {
            Err(error) if is_short(&error) && !whole.is_empty() => pay(&shrunk),
            draft => draft,
        };
        match draft {
            Ok(draft) => self.run_type_scripts(draft, cells.len(), resolved),
            Err(error) if is_short(&error) => Ok(Err(Hitch::Funds(error))),
            Err(error) => Err(error),
        }
    }

    fn check_size(&self, cells: &[Cell], whole: usize) -> Result<()> {
        let accounts = self.inventory.accounts.iter();
        let paying = HashSet::<Script>::from_iter(cells.iter().map(|it| it.output.lock()));
        let signers = accounts.filter(|it| paying.contains(it.lock()) || *it.lock() == self.home);
        let signatures = signers.map(|it| it.owner().max_lock_field_len());
        let len = FRAME_LEN
            + signatures.take(MAX_LOCKS).sum::<usize>()
            + cells.iter().map(size_of).sum::<usize>()
            + whole * WHOLE_CELL_LEN;
        let limit = self.batch.planner.view.info.max_tx_size;
        if len > limit {
            return Err(error!(
                Refused,
                "with its signature it is over the node's limit of {limit} bytes"
            ));
        }
        Ok(())
    }

    fn pay(
        &self,
        outputs: &[Output],
        cells: &[Cell],
        deps: &[CellDep],
        is_last: bool,
    ) -> Result<Draft> {
        // If little else is left, this transaction takes it along, so that no dust stays behind.
        let takes_rest = is_last && self.batch.plain.len() <= 8 && self.kept_back().is_empty();
        let (forced, lock) = if takes_rest {
            ([cells, &self.batch.plain].concat(), &self.order.to.lock)
        } else {
            (cells.to_vec(), &self.home)
        };
        let change = Change {
            lock: Some(lock),
            may_join_output: !self.is_change_for_owner(),
        };
        let (drafter, spare) = (self.batch.drafter(deps), self.batch.plain.clone());
        cheques::pay(
            drafter,
            outputs,
            &forced,
            spare,
            change,
            &self.order.to.lock,
        )
    }

    fn run_type_scripts(
        &self,
        draft: Draft,
        cell_count: usize,
        resolved: &mut Resolved,
    ) -> Result<Attempt> {
        let mut deps = Vec::new();
        for dep in draft.unsigned().cell_deps() {
            deps.extend_from_slice(self.resolve(dep, resolved)?.unwrap_or_default());
        }
        let is_secp = |owner: &&Owner| owner.keys().is_empty();
        let owners = draft.groups().iter().map(|group| &group.owner);
        let mut cycles = owners.filter(is_secp).count() as u64 * SECP_CYCLES;
        cycles += cheques::claim_cycles(&draft);
        let mut failed = HashMap::new();
        let tx = draft.unsigned();
        for (script, verdict) in scripts::run_types(tx, draft.inputs(), &deps, MAX_SCRIPT_CYCLES) {
            match verdict {
                Ok(used) => cycles += used,
                Err(error) => drop(failed.insert(script, error)),
            }
        }
        Ok(if !failed.is_empty() {
            Err(Hitch::Scripts(failed))
        } else if cycles > RELAYED_CYCLES && cell_count > 1 {
            Err(Hitch::Size(error!(Refused, "it takes {cycles} cycles")))
        } else {
            Ok(draft)
        })
    }

    /// A script may need more than its own code, such as a library or a cell with its settings. The
    /// transaction that made `cell` had them. Cells that this run may spend are of no use.
    fn deps_that_made(&self, cell: &Cell, resolved: &mut Resolved) -> Result<Vec<CellDep>> {
        let view = self.batch.planner.view;
        let parent = view.transaction(&cell.out_point.tx_hash())?;
        let stays = |cell: &Cell| is_code(cell) || self.batch.account_of(cell).is_none();
        let mut usable = Vec::new();
        for dep in parent.cell_deps_iter().take(MAX_BORROWED_DEPS) {
            let cells = self.resolve(dep.clone(), resolved)?;
            if cells.is_some_and(|cells| cells.iter().all(stays)) {
                usable.push(dep);
            }
        }
        Ok(usable)
    }

    fn resolve<'r>(&self, dep: CellDep, resolved: &'r mut Resolved) -> Result<Option<&'r [Cell]>> {
        if !resolved.contains_key(&dep) {
            let chain = self.batch.planner.view.chain;
            let cells = match scripts::resolve_deps([dep.clone()], |it| chain.live_cell(it)) {
                Err(error) if error.kind() == ErrorKind::Refused => None,
                cells => Some(cells?),
            };
            resolved.insert(dep.clone(), cells);
        }
        Ok(resolved[&dep].as_deref())
    }
}
