//! A payer with some cells, and what the tests do with it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

pub use ckb_sphincs_core::tx_file::TxFile;
pub use ckb_sphincs_core::{Error, ErrorKind, Result, error};
use ckb_sphincs_testkit::assets::plain;
pub use ckb_sphincs_testkit::{CKB, assert_has, secp_lock};
pub use ckb_sphincs_wallet::chain::{Admission, Ledger, Pool, SyncState};
use ckb_sphincs_wallet::orders::Payout;
pub use ckb_sphincs_wallet::orders::{Order, Sweep, Transfer, WithInputs};
use ckb_sphincs_wallet::payees::Options;
pub use ckb_sphincs_wallet::payment::*;
use ckb_sphincs_wallet::secp::SecpKey;
pub use ckb_sphincs_wallet::store::{Applied, ChangeSet, Query, Record, Stage, Store};
use ckb_sphincs_wallet::{Sources, Wallet};
pub use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::{OutPoint, Script};

pub use crate::rig::Rig;

pub struct World {
    pub rig: Rig,
    pub wallet: Wallet<'static>,
    pub key: SecpKey,
    pub cells: Vec<OutPoint>,
    pub progress: Rc<RefCell<String>>,
}

/// What a run reported.
#[derive(Debug)]
pub struct Report {
    pub hash: H256,
    pub status: Status,
    pub is_resumed: bool,
    pub transactions: usize,
    pub remarks: String,
    pub asked: bool,
}

pub fn id(text: &str) -> PaymentId {
    text.parse().unwrap()
}

pub fn payee(number: u8) -> Script {
    secp_lock(&[number; 20])
}

/// Asserts the kind of an error, and a part of its message.
#[track_caller]
pub fn fails<T>(result: Result<T>, kind: ErrorKind, part: &str) -> Error {
    let error = result.err().expect("it succeeded");
    assert_has(&error.to_string(), part);
    assert_eq!(error.kind(), kind, "{error}");
    error
}

pub fn hex(hash: &H256) -> String {
    format!("{hash:#x}")
}

pub fn said(remarks: &[Remark]) -> String {
    remarks.iter().map(|it| format!("{it}\n")).collect()
}

impl World {
    /// With cells of so many CKB, on a chain whose transactions wait for a block.
    pub fn new(cells: &[u64]) -> Self {
        let mut world = Self::on(Rig::default(), 1);
        world.rig.chain().pause();
        world.cells = cells.iter().map(|ckb| world.fund(*ckb)).collect();
        world
    }

    /// A run with key number `key`.
    pub fn on(rig: Rig, key: u8) -> Self {
        #[expect(clippy::arc_with_non_send_sync, reason = "a wallet takes its chain so")]
        let mut wallet = Wallet::new(Arc::new(rig.clone()), rig.clone(), rig.clone()).unwrap();
        wallet.patience = Duration::from_secs(20);
        let progress = Rc::new(RefCell::new(String::new()));
        let log = progress.clone();
        wallet.on_progress = Box::new(move |step| *log.borrow_mut() += &format!("{step}\n"));
        Self {
            key: SecpKey::parse(&format!("{key:02x}").repeat(32)).unwrap(),
            cells: Vec::new(),
            rig,
            wallet,
            progress,
        }
    }

    /// The same key and chain, with an empty store.
    pub fn elsewhere(&self) -> Self {
        let rig = Rig::default();
        rig.chain.replace(self.rig.chain());
        Self::on(rig, 1)
    }

    pub fn lock(&self) -> Script {
        secp_lock(&self.key.lock_arg())
    }

    pub fn fund(&self, ckb: u64) -> OutPoint {
        let (output, data) = plain(&self.lock(), ckb);
        self.rig.chain().issue(output, data, &[])
    }

    pub fn sources(&self) -> Sources {
        self.wallet.secp_sources(&[self.key.lock_arg()]).unwrap()
    }

    pub fn order_to(&self, number: u8, ckb: u64) -> Transfer {
        Transfer {
            from: self.sources(),
            to: self.wallet.destination(payee(number), false).unwrap(),
            amount: ckb * CKB,
        }
    }

    pub fn order(&self, ckb: u64) -> Transfer {
        self.order_to(1, ckb)
    }

    pub fn payout(&self, csv: &str, options: &Options) -> Payout {
        let from = self.sources();
        Payout {
            payees: self.wallet.payees_in_csv(&from, csv, options).unwrap(),
            from,
            type_deps: Vec::new(),
        }
    }

    pub fn sweep(&self) -> Sweep {
        let Transfer { from, to, .. } = self.order(0);
        Sweep { from, to }
    }

    pub fn with_inputs(&self, order: impl Order + 'static, cells: &[usize]) -> WithInputs {
        WithInputs {
            order: Box::new(order),
            inputs: cells.iter().map(|at| self.cells[*at].clone()).collect(),
        }
    }

    /// An empty name is no id.
    pub fn begin(&self, name: &str, order: &dyn Order) -> Result<Payment<'_, Signed>> {
        let id = name.parse().ok();
        self.wallet
            .begin_shared(order, id.as_ref())?
            .sign(&self.key)
    }

    pub fn run(&self, name: &str, order: &dyn Order, depth: u64) -> Result<Report> {
        finish(self.begin(name, order)?, depth)
    }

    /// Returns once the node has it.
    #[track_caller]
    pub fn submit(&self, name: &str, ckb: u64) -> Report {
        self.run(name, &self.order(ckb), 0).unwrap()
    }

    /// A run that is killed once it has sent.
    #[track_caller]
    pub fn crash(&self, name: &str, order: &dyn Order) -> H256 {
        let sent = self.begin(name, order).unwrap().check().unwrap().send();
        sent.unwrap().transactions().pop().unwrap().0.tx_hash
    }

    pub fn preview(&self, name: &str, order: &dyn Order) -> Result<Payment<'_, Planned>> {
        let id = name.parse().ok();
        self.wallet
            .payments()
            .previewing()
            .begin(order, id.as_ref())
    }

    pub fn build(
        &self,
        name: &str,
        order: &dyn Order,
        replaces: Option<&TxFile>,
    ) -> Result<TxFile> {
        let replaces = replaces.map(hash_of);
        let id = name.parse().ok();
        let payments = self.wallet.payments();
        self.write(payments.begin_file(order, id.as_ref(), replaces.as_ref())?)
    }

    /// Finishes a file, and signs it.
    pub fn write(&self, build: Build) -> Result<TxFile> {
        let mut written = None;
        build.finish("pay.json", |file| {
            written = Some(file.clone());
            Ok(())
        })?;
        let mut file = written.unwrap();
        file.draft.sign(&self.key)?;
        Ok(file)
    }

    pub fn import(&self, name: &str, file: &TxFile) -> Result<Payment<'_, Signed>> {
        let id = name.parse().ok();
        self.wallet
            .payments()
            .import("pay.json", file, id.as_ref(), false)
    }

    pub fn send(&self, name: &str, file: &TxFile) -> Result<Report> {
        finish(self.import(name, file)?, 0)
    }

    pub fn cancel(&self, hash: &H256, depth: u64) -> Result<Report> {
        let which = Which::Transaction(hash.clone());
        let planned = (self.wallet.payments()).begin_cancellation(&which, Some(&self.sources()))?;
        finish(planned.sign(&self.key)?, depth)
    }

    /// Another store's payment to payee 9 takes the largest free cell, and is committed.
    #[track_caller]
    pub fn lose_to_rival(&self) -> H256 {
        self.rig.chain().clear_pool();
        let other = self.elsewhere();
        let rival = other.run("", &other.order_to(9, 70), 0).unwrap().hash;
        self.mine(1);
        rival
    }

    pub fn mine(&self, blocks: u64) {
        self.rig.chain().mine(blocks);
    }

    pub fn tip(&self) -> u64 {
        self.rig.chain().tip().unwrap().number()
    }

    pub fn lose_pool(&self) {
        self.rig.chain().clear_pool();
    }

    pub fn set_stale(&self, is_stale: bool) {
        self.rig
            .chain()
            .set_sync_state(is_stale.then_some(SyncState {
                tip_block: 0,
                tip_time: self.rig.now.get(),
                is_syncing: true,
            }));
    }

    pub fn last_sent(&self) -> TransactionView {
        self.rig.sent.borrow().last().unwrap().clone()
    }

    pub fn sends(&self) -> usize {
        self.rig.sent.borrow().len()
    }

    /// Mines, and returns the CKB in each of payee 1's cells.
    pub fn paid(&self) -> Vec<u64> {
        self.mine(1);
        let cells = self.wallet.holdings([&payee(1)]).unwrap().spendable;
        let mut paid: Vec<u64> = cells.iter().map(|it| it.capacity() / CKB).collect();
        paid.sort();
        paid
    }

    pub fn status(&self, hash: &H256) -> Status {
        self.wallet.status(hash).unwrap()
    }

    pub fn state_of(&self, name: &str) -> Option<State> {
        Some(self.wallet.status_of(&id(name)).unwrap()?.state)
    }

    pub fn list(&self) -> Vec<(State, Next, bool)> {
        let payments = self.wallet.payments().unfinished().unwrap();
        let row = |it: &Unfinished| (it.status.state, it.next, it.undone);
        payments.iter().map(row).collect()
    }

    pub fn record(&self, hash: &H256) -> Record {
        let found =
            (self.rig.store()).payments(self.wallet.network(), Query::Attempt(&hash.into()));
        found.unwrap().remove(0)
    }
}

pub fn hash_of(file: &TxFile) -> H256 {
    file.draft.unsigned().hash().into()
}

pub fn finish(payment: Payment<Signed>, depth: u64) -> Result<Report> {
    let remarks = said(payment.remarks());
    let asked = payment.needs_consent();
    let settled = payment.check()?.send()?.follow(depth)?;
    let transactions = settled.transactions();
    let (status, review) = transactions.last().expect("it follows a transaction");
    let report = Report {
        hash: status.tx_hash.clone(),
        status: status.clone(),
        is_resumed: review.is_none(),
        transactions: transactions.len(),
        remarks,
        asked,
    };
    settled.close().map(|()| report)
}

pub fn edit(world: &World, hash: &H256, change: impl FnOnce(&mut Record)) {
    let mut record = world.record(hash);
    change(&mut record);
    let changes = ChangeSet {
        saved: vec![record],
        ..ChangeSet::default()
    };
    assert_eq!(
        world
            .rig
            .store()
            .apply(world.wallet.network(), &changes)
            .unwrap(),
        Applied::Done
    );
}
