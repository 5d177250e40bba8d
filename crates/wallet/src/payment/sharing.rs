//! Beginning a payment that shares its key with others.
//!
//! Such a run has the payer's turn only while it chooses cells and sends. Whenever it has to wait,
//! it gives the turn up and later starts over. Under the turn it writes, in this order:
//!
//! 1. the transaction's trace, so that no other payment can come out as the same transaction;
//! 2. the attempt, in the journal or under the id, so that every later attempt conflicts with it;
//! 3. the signed transaction, in the outbox, so that any run can send it again.
//!
//! A run that is killed after any of these leaves nothing that a rerun could pay twice.

use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_core::{Error, ErrorKind, Result, ensure, error};
use ckb_types::H256;
use ckb_types::packed::Byte32;

use super::earlier::{self, Finding, Verdict};
use super::entry::Entry;
use super::id::{Named, Terms};
use super::journal::Journal;
use super::planning::plan_against;
use super::run::{Run, receipt};
use super::status::State;
use super::trace::{self, Trace};
use super::{Payment, PaymentId, Planned, Signed};
use crate::Wallet;
use crate::orders::Order;
use crate::orders::Rival;

/// What a run is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Send,
    /// It writes and sends nothing.
    Preview,
    /// It makes a transaction file, whose inputs must be committed.
    File,
}

impl Wallet<'_> {
    /// Like [`begin`](Self::begin), for a payment that lets others use the key while it waits for
    /// its block. It can spend their change, so many payments share a block.
    ///
    /// With an `id`, the payment is made once however late it is begun again, and other orders
    /// are refused under that id.
    pub fn begin_shared(
        &self,
        order: &dyn Order,
        id: Option<&PaymentId>,
    ) -> Result<Payment<'_, Planned>> {
        Ok(begin(self, order, id, Purpose::Send)?.at(Planned(())))
    }

    /// The same for a dry run. It has no drafts if the id is [already paid](Payment::earlier).
    pub fn preview_shared(
        &self,
        order: &dyn Order,
        id: Option<&PaymentId>,
    ) -> Result<Payment<'_, Planned>> {
        Ok(begin(self, order, id, Purpose::Preview)?.at(Planned(())))
    }

    /// Like [`import`](Self::import), and ties `id` to the file's transaction as it is sent. That
    /// fails if either has another already.
    pub fn import_under(
        &self,
        id: &PaymentId,
        file: TxFile,
        allow_unknown_lock: bool,
    ) -> Result<Payment<'_, Signed>> {
        let naming = (id.clone(), file.draft.clone());
        let mut payment = self.import(file, allow_unknown_lock)?;
        payment.run.naming = Some(naming);
        Ok(payment)
    }

    pub(super) fn name_transaction(&self, id: &PaymentId, draft: &Draft) -> Result<()> {
        let (tx, mut named) = (draft.unsigned(), Named::read(self, id)?);
        if named
            .entry
            .iter()
            .any(|it| it.attempts.contains(&tx.hash()))
        {
            return Ok(());
        }
        let terms = Terms::new(&[], &format!("transaction {:#x}", tx.hash()));
        named.check_payees(&terms)?;
        let trace = Trace::read(self, &tx.hash())?.unwrap_or_default();
        ensure!(
            !trace.claimed || trace.id.as_deref() == Some(id.as_str()),
            Refused,
            "this transaction is already another payment's: see `tx status --tx-hash {:#x}`",
            tx.hash()
        );
        trace::claim(self, draft, Some(id))?;
        named.entry = Some(Entry {
            anchor: draft.inputs()[0].out_point.clone(),
            attempts: vec![tx.hash()],
            is_sealed: true,
        });
        named.save(self, &terms)
    }
}

pub(super) fn begin<'w>(
    wallet: &'w Wallet<'w>,
    order: &dyn Order,
    id: Option<&PaymentId>,
    purpose: Purpose,
) -> Result<Run<'w>> {
    let mut run = Run::unrecorded(wallet, Default::default(), None);
    run.is_preview = purpose == Purpose::Preview;
    run.takes_all = order.takes_all() && id.is_none();
    let mut patience = wallet.view().start_waiting();
    loop {
        let wait = match take_step(&mut run, order, id, purpose) {
            Ok(None) => return Ok(run),
            Ok(Some(wait)) => wait,
            Err(error) => return Err(run.explain(error)),
        };
        (run.journal, run.receipts) = (None, Vec::new());
        if !patience.tick() {
            return Err(run.explain(wait));
        }
    }
}

/// Plans, or finds that there is no need to. Otherwise it returns what has to be waited for.
fn take_step<'w>(
    run: &mut Run<'w>,
    order: &dyn Order,
    id: Option<&PaymentId>,
    purpose: Purpose,
) -> Result<Option<Error>> {
    let wallet = run.wallet;
    if let Some(id) = id {
        // A payment that is made needs no turn, and is reported to any key.
        let (named, terms) = (Named::read(wallet, id)?, Terms::of(order)?);
        named.check_payees(&terms)?;
        run.note_attempts(&named.hashes());
        if let Some(hash) = made(wallet, &named, &terms)? {
            run.journal = Some(Journal::without_turn(wallet, order, named, terms));
            run.adopt(hash);
            return Ok(None);
        }
    }
    let mut journal = Journal::open_shared(wallet, order, id, purpose)?;
    run.note_attempts(&journal.attempts());
    let pooled = match purpose {
        Purpose::Send => journal.outbox.tend()?,
        Purpose::Preview => journal.outbox.pooled()?,
        Purpose::File => Vec::new(),
    };
    let (mut rival, mut notes) = (Rival::default(), Vec::new());
    match earlier::judge(wallet, &journal)? {
        None => {}
        Some(Finding::Unsettled {
            pooled: Some(hash), ..
        }) if !run.takes_all => run.adopt(hash),
        Some(Finding::Unsettled { error, .. }) => return Ok(Some(error)),
        Some(Finding::Settled(Verdict::Committed(landing))) => {
            run.receipts.push(receipt(landing, None));
            run.has_open_attempt = false;
        }
        Some(Finding::Settled(Verdict::Void)) => {
            if !run.is_preview {
                journal.void()?;
            }
            run.note_attempts(&[]);
            notes.push(super::run::PAID_ANEW.into());
        }
        Some(Finding::Settled(Verdict::Open(open))) => rival = open,
    }
    if run.earlier().is_some() && !run.takes_all {
        journal.give_turn_up();
        run.journal = Some(journal);
        return Ok(None);
    }

    let mut planner = wallet.planner(rival);
    planner.coins.is_hasty = true;
    // A node takes no replacement that brings in another cell from the pool.
    let change = match planner.rival.replacement {
        None => journal.outbox.change(&pooled)?,
        Some(_) => Vec::new(),
    };
    let plan = planner.with_best_coins(wallet, order, change, |it| {
        plan_against(it, order, &|hash| journal.is_taken(hash), id.is_some())
    });
    run.plan = match plan {
        Err(error) if planner.coins.was_busy.get() && error.kind() == ErrorKind::Funds => {
            return Ok(Some(error));
        }
        plan => plan?,
    };
    ensure!(
        id.is_none() || run.plan.drafts.len() <= 1,
        Refused,
        "a payment with an id is one transaction, and this needs {}: merge the cells first",
        run.plan.drafts.len()
    );
    run.plan.notes.extend(notes);
    run.journal = Some(journal);
    Ok(None)
}

/// The attempt under an id that is committed, or that is in the pool and is not to be replaced.
fn made(wallet: &Wallet, named: &Named, terms: &Terms) -> Result<Option<Byte32>> {
    let Some(theirs) = &named.terms else {
        return Ok(None);
    };
    let status = wallet.sight(&named.hashes())?;
    let (hash, is_payer) = (Byte32::from(status.tx_hash), theirs.payer == terms.payer);
    let may_replace =
        is_payer && wallet.fees.exact.or(wallet.fees.rate).is_some() && !named.void.contains(&hash);
    match status.state {
        State::Committed => Ok(Some(hash)),
        State::Submitted if !may_replace => Ok(Some(hash)),
        _ if is_payer => Ok(None),
        _ => Err(error!(
            Unsettled,
            "{} was begun with another key, and only that key can settle it", named.id
        )),
    }
}

impl<State> Payment<'_, State> {
    /// An earlier run's transaction that makes this payment, and is committed or in the pool.
    pub fn earlier(&self) -> Option<H256> {
        self.run.earlier()
    }
}
