//! Planning several transactions in a row, each of which may spend the change of those before it.

use std::collections::HashSet;

use ckb_sphincs_core::amount::SHANNONS_PER_CKB;
use ckb_sphincs_core::asset::{Facts, dao};
use ckb_sphincs_core::build::{Change, Drafter, MAX_LOCKS};
use ckb_sphincs_core::cell::{Cell, min_capacity, plain_output};
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::owner::Account;
use ckb_sphincs_core::{Result, error};
use ckb_types::bytes::Bytes;
use ckb_types::packed::{CellDep, Script};

use super::Planner;

/// Leaves room for the addresses that pay the fee.
const MAX_CHUNK_LOCKS: usize = MAX_LOCKS - 10;
const MAX_CHUNK_BYTES: usize = 200_000;
/// Leaves outputs for the change and for owners' cells. A claim's headers then also stay below
/// index 256.
pub(super) const MAX_DAO_CELLS: usize = dao::MAX_OUTPUTS - 4;

/// The drafts so far, and the plain cells that are left once they are committed.
pub(super) struct Batch<'p> {
    pub planner: &'p Planner<'p>,
    pub accounts: &'p [Account],
    pub facts: &'p Facts,
    pub plain: Vec<Cell>,
    pub drafts: Vec<Draft>,
    owner_cells: Vec<Cell>,
}

impl<'p> Batch<'p> {
    pub fn new(
        planner: &'p Planner<'p>,
        accounts: &'p [Account],
        facts: &'p Facts,
        plain: Vec<Cell>,
    ) -> Self {
        Self {
            planner,
            accounts,
            facts,
            plain,
            drafts: Vec::new(),
            owner_cells: planner.owner_cells.free.clone(),
        }
    }

    pub fn drafter<'a>(&'a self, deps: &'a [CellDep]) -> Drafter<'a> {
        let mut drafter = self.planner.drafter(self.accounts, deps);
        drafter.facts = self.facts;
        drafter.owner_cells = &self.owner_cells;
        drafter
            .limits
            .replacement
            .take_if(|_| !self.drafts.is_empty());
        drafter
    }

    pub fn push(&mut self, draft: Draft) {
        let spent: HashSet<_> = draft.inputs().iter().map(|cell| &cell.out_point).collect();
        self.plain.retain(|cell| !spent.contains(&cell.out_point));
        let is_ours = |cell: &Cell| self.account_of(cell).is_some() && cell.is_plain();
        let change: Vec<Cell> = Cell::outputs_of(draft.unsigned()).filter(is_ours).collect();
        self.plain.extend(change);
        self.owner_cells = self.drafter(&[]).owner_cells_after(&draft);
        self.drafts.push(draft);
    }

    pub fn account_of(&self, cell: &Cell) -> Option<&'p Account> {
        let lock = cell.output.lock();
        self.accounts.iter().find(|account| *account.lock() == lock)
    }

    /// Requests the withdrawal of one chunk of deposits. Returns the cells that they become, which
    /// are under `to` where the DAO allows that.
    pub fn request(
        &mut self,
        deposits: &[Cell],
        to: Option<&Script>,
        deps: &[CellDep],
    ) -> Result<Vec<Cell>> {
        let outputs = deposits.iter().map(|cell| {
            let account = self.account_of(cell);
            let has_terms = account.is_some_and(|it| it.owner().terms().is_some());
            let fits = |lock: &&Script| lock.total_size() == cell.output.lock().total_size();
            let own = account.map(Account::lock_after_request);
            let lock = to.filter(|it| !has_terms && fits(it)).or(own.as_ref());
            dao::request(cell, lock, self.facts)
        });
        let outputs = outputs.collect::<Result<Vec<_>>>()?;
        let drafter = self.drafter(deps);
        let pay = |spare| drafter.pay(&outputs, deposits, spare, Change::default());
        // Change under the deposit's own lock can later carry the signature of its claim.
        let mut nearby = self.plain.clone();
        nearby.retain(|cell| cell.output.lock() == deposits[0].output.lock());
        let draft = pay(nearby).or_else(|_| pay(self.plain.clone()));
        let draft = draft.map_err(|cause| {
            cause.about("a deposit cannot pay for its own request, so a plain cell must")
        })?;
        let requested = Cell::outputs_of(draft.unsigned())
            .take(deposits.len())
            .collect();
        self.push(draft);
        Ok(requested)
    }

    /// Claims one chunk of withdrawals into `lock`, together with the plain cells in `others`. A plain
    /// cell that has to carry a signature goes there too, unless `keeps_carriers`.
    pub fn claim(
        &mut self,
        withdrawals: &[Cell],
        others: &[Cell],
        lock: &Script,
        keeps_carriers: bool,
        deps: &[CellDep],
    ) -> Result<()> {
        let mut leading = Vec::new();
        for account in withdrawals.iter().filter_map(|cell| self.account_of(cell)) {
            let is_its = |cell: &&Cell| cell.output.lock() == *account.lock();
            if !needs_carrier(account) || leading.iter().any(|it| is_its(&it)) {
                continue;
            }
            // An earlier attempt's carrier is its anchor.
            let anchor = self.planner.rival.anchor.as_ref();
            let carriers = self.plain.iter().filter(is_its);
            let carrier = carriers.min_by_key(|it| (Some(&it.out_point) != anchor, it.capacity()));
            let address = self.planner.view.network().address(account.lock())?;
            leading.push(carrier.cloned().ok_or_else(|| {
                error!(
                    Funds,
                    "this signature is too long for the DAO to read, so a plain cell under \
                     {address} must carry it: send 73 CKB there first"
                )
            })?);
        }
        let kept = leading.iter().filter(|_| keeps_carriers);
        let kept = Vec::from_iter(kept.map(|it| (it.output.clone(), Bytes::new())));
        let mut others = others.to_vec();
        others.retain(|cell| !leading.contains(cell));
        leading.extend_from_slice(withdrawals);
        let output = (plain_output(lock, 0), Bytes::new());
        let draft = self.drafter(deps).drain(&leading, &others, output, &kept)?;
        self.push(draft);
        Ok(())
    }

    /// The drafts, once every cell of theirs that is on the chain has been proved.
    pub fn into_drafts(self) -> Result<Vec<Draft>> {
        let planned: HashSet<_> = self.drafts.iter().map(|it| it.unsigned().hash()).collect();
        let inputs = self.drafts.iter().flat_map(Draft::relied_on);
        let on_chain = inputs.filter(|cell| !planned.contains(&cell.out_point.tx_hash()));
        self.planner
            .view
            .progress("Checking the cells against their transactions");
        self.planner.view.verify_inputs(on_chain, |_| ())?;
        Ok(self.drafts)
    }
}

/// Whether a claim of `account` needs a plain cell of its own to carry the signature. That of a
/// delegated one is with the owner's cell.
pub(super) fn needs_carrier(account: &Account) -> bool {
    account.opener().is_none() && !dao::can_read_witness_of(account.owner())
}

/// The smallest plain cell under `lock` that can go on paying fees: a thousand or so at the usual rate.
pub(super) fn fee_cell(lock: &Script) -> u64 {
    min_capacity(&plain_output(lock, 0), &[]) + SHANNONS_PER_CKB
}

pub(super) fn size_of(cell: &Cell) -> usize {
    cell.output.total_size() + cell.data.len()
}

/// Cuts `cells` into runs that each fit one transaction, with room for the cells that pay for it.
pub(super) fn chunks(cells: &[Cell], most: usize) -> Vec<&[Cell]> {
    let mut chunks = Vec::new();
    let mut start = 0;
    let mut locks = HashSet::new();
    let mut bytes = 0;
    for (at, cell) in cells.iter().enumerate() {
        let size = size_of(cell);
        locks.insert(cell.output.lock());
        bytes += size;
        let is_over =
            at - start == most || locks.len() > MAX_CHUNK_LOCKS || bytes > MAX_CHUNK_BYTES;
        if is_over && at > start {
            chunks.push(&cells[start..at]);
            start = at;
            locks = HashSet::from([cell.output.lock()]);
            bytes = size;
        }
    }
    chunks.extend(Some(&cells[start..]).filter(|rest| !rest.is_empty()));
    chunks
}
