//! The transaction files that were built here and can still be sent, whose cells are avoided.

use std::collections::HashSet;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::format::Format;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::text::{out_point_to_text, parse_out_point, printable};
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_core::{ErrorKind, Result, error};
use ckb_types::H256;
use ckb_types::packed::OutPoint;
use serde::{Deserialize, Serialize};

use crate::chain::CellState;
use crate::orders::{Order, Plan, Rival};
use crate::payment::{self, PaymentId, Reservation};
use crate::store::{Shelf, Store, Turn};
use crate::{Planner, Wallet};

/// A file whose inputs are all unspent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpenFile {
    /// Its transaction's hash.
    pub tx_hash: H256,
    /// The name that it was written under.
    pub file: String,
    /// The cells that it spends.
    pub inputs: Vec<OutPoint>,
    terms: Option<H256>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    tx_hash: H256,
    file: String,
    inputs: Vec<String>,
    terms: Option<H256>,
}

impl Format for Stored {
    const NAME: &'static str = "ckb-sphincs-open-file";
}

impl Stored {
    fn parse(self) -> Result<OpenFile> {
        let inputs = self.inputs.iter().map(|it| parse_out_point(it));
        Ok(OpenFile {
            inputs: inputs.collect::<Result<_>>()?,
            tx_hash: self.tx_hash,
            file: self.file,
            terms: self.terms,
        })
    }
}

fn shelf(network: &Network) -> Shelf {
    Shelf::new(network, "files").with_long_records()
}

fn terms_of(order: &dyn Order) -> Option<H256> {
    let terms = |text: String| data_hash(&[order.payer(), text.into_bytes()].concat());
    order.terms().map(terms)
}

/// Frees the cells of a file, and returns whether it was open. It needs no node. A file that has
/// its signatures stays valid until one of its cells is spent.
pub fn abandon(store: &dyn Store, network: &Network, tx_hash: &H256) -> Result<bool> {
    let (shelf, name) = (shelf(network), tx_hash.to_string());
    let was_open = store.read(&shelf, &name)?.is_some();
    store.remove(&shelf, &name)?;
    Ok(was_open)
}

/// An order that is planned for a file. No other file is planned until this is dropped.
pub struct Build<'w> {
    /// What there is to do. The file is for the first draft.
    pub plan: Plan,
    /// The transaction that has already made the payment of this id. There are then no drafts.
    pub earlier: Option<H256>,
    wallet: &'w Wallet<'w>,
    terms: Option<H256>,
    reservation: Option<Reservation<'w>>,
    _turn: Option<Turn>,
}

impl Wallet<'_> {
    /// The open files. The record of one whose cell is spent is removed.
    pub fn open_files(&self) -> Result<Vec<OpenFile>> {
        let (shelf, mut files) = (shelf(self.network()), Vec::new());
        for name in self.store.list(&shelf)? {
            let stored: Option<Stored> = self.read_record(&shelf, &name)?;
            files.extend(stored.map(Stored::parse).transpose()?);
        }
        let inputs: Vec<OutPoint> = files.iter().flat_map(|it| it.inputs.clone()).collect();
        let states = inputs.iter().zip(self.chain.cell_states(&inputs)?);
        let gone: HashSet<_> =
            (states.filter(|it| it.1 == CellState::Gone).map(|it| it.0)).collect();
        for closed in files.extract_if(.., |it| it.inputs.iter().any(|cell| gone.contains(cell))) {
            // One that stays is only looked at again.
            let _ = self.store.remove(&shelf, &closed.tx_hash.to_string());
        }
        files.sort_by(|one, other| one.file.cmp(&other.file));
        Ok(files)
    }

    pub(crate) fn open_file(&self, tx_hash: &H256) -> Result<Option<OpenFile>> {
        let stored = self.read_record(&shelf(self.network()), &tx_hash.to_string())?;
        stored.map(Stored::parse).transpose()
    }

    /// Plans an order for a file, around the cells of open files. If it cannot, the plan's
    /// `conflicts` and notes say so. All files that are built under one `id` spend one cell, so
    /// that only one of them can commit.
    pub fn begin_file(&self, order: &dyn Order, id: Option<&PaymentId>) -> Result<Build<'_>> {
        let mut build = Build {
            plan: Plan::default(),
            earlier: None,
            wallet: self,
            terms: terms_of(order),
            reservation: None,
            // A store that cannot be written to is reported when the file is.
            _turn: self.brief_turn(&shelf(self.network()), "0").ok(),
        };
        let Some(id) = id else {
            let planner = self.planner(Rival::default());
            let plan = |planner| payment::plan_unclaimed(self, planner, order);
            build.plan = planner.with_best_coins(self, order, Vec::new(), plan)?;
            return Ok(build);
        };
        let reservation = Reservation::begin(self, order, id)?;
        (build.plan, build.earlier) = reservation.outcome();
        build.reservation = Some(reservation);
        Ok(build)
    }
}

impl Build<'_> {
    /// Has `write` store the file under `name`, and notes it as open. Returns a warning if only
    /// the note could not be written.
    pub fn finish(
        mut self,
        name: &str,
        write: impl FnOnce(&TxFile) -> Result<()>,
    ) -> Result<Option<String>> {
        let (wallet, first) = (self.wallet, self.plan.drafts.first().cloned());
        let file =
            wallet.export(first.ok_or_else(|| error!(Funds, "there is nothing to move"))?)?;
        let tx = file.draft.unsigned();
        match &mut self.reservation {
            Some(reservation) => reservation.record(&file.draft)?,
            None => payment::keep_memos(wallet, &file.draft)?,
        }
        write(&file)?;
        let stored = Stored {
            tx_hash: tx.hash().into(),
            file: name.into(),
            inputs: (tx.input_pts_iter().map(|it| out_point_to_text(&it))).collect(),
            terms: self.terms,
        };
        let (shelf, record) = (shelf(wallet.network()), stored.tx_hash.to_string());
        let noted = wallet.store.write(&shelf, &record, &stored.to_text());
        let warning = |cause| format!("the next file may spend the same cells as this: {cause}");
        Ok(noted.err().map(warning))
    }
}

impl Plan {
    /// Warns of the open files that this plan rules out, and of those that it repeats.
    pub(crate) fn note_open_files(&mut self, files: &[OpenFile], order: &dyn Order) {
        let inputs = self.drafts.iter().flat_map(|draft| draft.inputs());
        let inputs: HashSet<_> = inputs.map(|cell| &cell.out_point).collect();
        let terms = terms_of(order);
        for file in files {
            if file.inputs.iter().any(|cell| inputs.contains(cell)) {
                self.conflicts.push(file.clone());
            } else if terms.is_some() && file.terms == terms && !inputs.is_empty() {
                self.repeats.push(file.clone());
            }
        }
        if !self.conflicts.is_empty() {
            self.notes.push(format!(
                "this spends a cell that is also in {}, so only one of them can commit. To have \
                 both, send that first and then build this again, or put all recipients in one \
                 file. `tx abandon` frees a file's cells",
                names(&self.conflicts)
            ).into());
        }
        if !self.repeats.is_empty() {
            self.notes.push(format!(
                "the same recipients and amounts are in {}, which spends other cells: if both are \
                 sent, both are paid. To replace that file, spend one of its cells with --input",
                names(&self.repeats)
            ).into());
        }
    }
}

fn names(files: &[OpenFile]) -> String {
    let name = |it: &OpenFile| format!("{} ({:#x})", printable(&it.file), it.tx_hash);
    match files {
        [only] => format!("the open file {}", name(only)),
        _ => format!(
            "the open file {} and {} more",
            name(&files[0]),
            files.len() - 1
        ),
    }
}

impl Planner<'_> {
    /// Plans with committed cells if it can, then with the `pooled` change too, and only then with
    /// the cells of open files, of which it warns.
    pub(crate) fn with_best_coins(
        &self,
        wallet: &Wallet,
        order: &dyn Order,
        pooled: Vec<Cell>,
        plan: impl Fn(Self) -> Result<Plan>,
    ) -> Result<Plan> {
        let files = wallet.open_files()?;
        let reserved: HashSet<_> = files.iter().flat_map(|it| it.inputs.clone()).collect();
        let attempt = |pooled: &[Cell], reserved: &HashSet<OutPoint>| {
            let mut planner = self.clone();
            planner.coins.was_busy.set(false);
            (planner.coins.pooled, planner.coins.reserved) = (pooled.to_vec(), reserved.clone());
            plan(planner)
        };
        let is_short = |outcome: &Result<Plan>| match outcome {
            Ok(plan) => plan.drafts.is_empty(),
            Err(error) => error.kind() == ErrorKind::Funds,
        };
        let mut outcome = attempt(if order.takes_all() { &pooled } else { &[] }, &reserved);
        if is_short(&outcome) && !pooled.is_empty() && !order.takes_all() {
            outcome = attempt(&pooled, &reserved);
        }
        let can_wait = self.coins.is_hasty && self.coins.was_busy.get();
        if is_short(&outcome) && !reserved.is_empty() && !can_wait {
            outcome = attempt(&pooled, &HashSet::new());
        }
        let mut plan = outcome?;
        plan.note_open_files(&files, order);
        Ok(plan)
    }
}
