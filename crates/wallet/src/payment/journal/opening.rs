//! Taking the payer's turn, and reading what is written down under it.

use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::{Result, ensure, error};

use super::{Journal, Page};
use crate::Wallet;
use crate::orders::Order;
use crate::payment::PaymentId;
use crate::payment::entry::Entry;
use crate::payment::id::{Named, Terms};
use crate::payment::outbox::Outbox;
use crate::payment::sharing::Purpose;
use crate::store::{BRIEF_PATIENCE, Shelf};
use crate::view::Deadline;

impl<'w> Journal<'w> {
    /// Waits for the payer's turn, and reads what is written down about this order.
    pub fn open(wallet: &'w Wallet<'w>, order: &dyn Order) -> Result<Self> {
        Self::new(wallet, order, false).with_turn(order, None, wallet.view().start_waiting())
    }

    /// The same for a run that gives the turn up once it has sent.
    pub fn open_shared(
        wallet: &'w Wallet<'w>,
        order: &dyn Order,
        id: Option<&PaymentId>,
        purpose: Purpose,
    ) -> Result<Self> {
        let patience = match purpose {
            Purpose::File => Deadline::start(&*wallet.clock, BRIEF_PATIENCE),
            _ => wallet.view().start_waiting(),
        };
        Self::new(wallet, order, true).with_turn(order, id, patience.brisk())
    }

    /// For an id that needs no new attempt.
    pub fn without_turn(
        wallet: &'w Wallet<'w>,
        order: &dyn Order,
        named: Named,
        terms: Terms,
    ) -> Self {
        Self {
            page: Page::Id(named, terms),
            ..Self::new(wallet, order, true)
        }
    }

    fn new(wallet: &'w Wallet<'w>, order: &dyn Order, is_shared: bool) -> Self {
        let payer = order.payer();
        Self {
            outbox: Outbox::of(wallet, &payer),
            shelf: Shelf::new(wallet.network(), "pending"),
            payer: data_hash(&payer).to_string(),
            page: Page::Note {
                name: String::new(),
                entry: None,
                _turn: None,
            },
            turn: None,
            is_shared,
            wallet,
        }
    }

    fn with_turn(
        mut self,
        order: &dyn Order,
        id: Option<&PaymentId>,
        mut patience: Deadline,
    ) -> Result<Self> {
        let mut has_waited = false;
        loop {
            if let Some(turn) = self.wallet.store.try_turn(&self.shelf, &self.payer)? {
                let page = match id {
                    Some(id) => Some(self.read_id(order, id)?),
                    None => self.read_note(order)?,
                };
                if let Some(page) = page {
                    (self.page, self.turn) = (page, Some(turn));
                    return Ok(self);
                }
            }
            if !std::mem::replace(&mut has_waited, true) {
                (self.wallet)
                    .view()
                    .progress("Waiting for another run that uses this key");
            }
            ensure!(
                patience.tick(),
                Refused,
                "another run is still using this key: nothing was sent"
            );
        }
    }

    fn read_id(&self, order: &dyn Order, id: &PaymentId) -> Result<Page> {
        let (named, terms) = (Named::read(self.wallet, id)?, Terms::of(order)?);
        ensure!(
            named.terms.as_ref().is_none_or(|theirs| *theirs == terms),
            Unsettled,
            "another run has just used {id}: run the same command again"
        );
        Ok(Page::Id(named, terms))
    }

    /// None while the note is another run's.
    fn read_note(&self, order: &dyn Order) -> Result<Option<Page>> {
        let payer = order.payer();
        let id = |name: &String| data_hash(&[&payer, name.as_bytes()].concat()).to_string();
        let names: Vec<String> = order.names().iter().map(id).collect();
        let first = names.first();
        let mut name = first.ok_or_else(|| error!(Input, "there is no address to pay from"))?;
        let mut entry = None;
        for other in &names {
            entry = self.read(other)?;
            if entry.is_some() {
                name = other;
                break;
            }
        }
        let mut _turn = None;
        if entry.is_some() || self.is_shared {
            // Few names share a turn, and there are never more than 4,096 of those.
            let shelf = Shelf::new(self.wallet.network(), "turns");
            let turn = self.wallet.store.try_turn(&shelf, &name[..3]);
            _turn = turn.map_err(|cause| match entry {
                Some(_) => error!(Unsettled, "an earlier attempt may still commit: {cause}"),
                None => cause,
            })?;
            if _turn.is_none() {
                return Ok(None);
            }
            // That run may have struck it out just before it ended.
            entry = self.read(name)?;
        }
        let name = name.clone();
        Ok(Some(Page::Note { name, entry, _turn }))
    }

    fn read(&self, name: &str) -> Result<Option<Entry>> {
        let place = self.wallet.store.place(&self.shelf, name);
        let parse = |text: String| Entry::parse(&text, name).map_err(|it| it.about(&place));
        let text = self.wallet.store.read(&self.shelf, name);
        text.and_then(|text| text.map(parse).transpose())
            .map_err(|cause| {
                error!(
                    Unsettled,
                    "nothing was sent, as an earlier attempt at this payment cannot be ruled out: \
                 {cause}. If the file is beyond repair, make sure that the payee was not paid, \
                 and delete it"
                )
            })
    }
}
