//! Payments with ids that share one key, through kills, lost pools and reorganisations.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Duration;

use ckb_sphincs_core::ErrorKind;
use ckb_sphincs_testkit::assets::plain;
use ckb_sphincs_testkit::forking::{Link, Net};
use ckb_sphincs_wallet::orders::{Sweep, Transfer};
use ckb_sphincs_wallet::payment::{PaymentId, Problem, State, Status};

use super::*;

struct Exchange {
    lab: Lab,
    net: Rc<Net>,
}

fn id(text: &str) -> PaymentId {
    text.parse().unwrap()
}

impl Exchange {
    /// With cells of so many CKB.
    fn new(cells: &[u64]) -> Self {
        let (mut lab, net) = (Lab::new(), Rc::new(Net::default()));
        cells
            .iter()
            .for_each(|ckb| drop(lab.issue(plain(&lab.lock, *ckb))));
        net.rewind(&lab.chain);
        let link = Link(net.clone());
        #[expect(clippy::arc_with_non_send_sync, reason = "a wallet takes its chain so")]
        let mut wallet = Wallet::new(Arc::new(link.clone()), link.clone(), link).unwrap();
        *wallet.registry_mut() = lab.wallet.registry().clone();
        wallet.patience = Duration::from_secs(5);
        lab.wallet = wallet;
        Self { lab, net }
    }

    fn order(&self, ckb: u64) -> Transfer {
        Transfer {
            from: self.lab.sources(),
            to: self.lab.to(&secp_lock(&[1; 20])),
            amount: ckb * CKB,
        }
    }

    /// An empty name is no id. Also returns whether this run sent it.
    fn run(&self, name: &str, order: &dyn Order, depth: u64) -> Result<(Status, bool)> {
        let id = name.parse().ok();
        let planned = self.lab.wallet.begin_shared(order, id.as_ref())?;
        let followed = planned
            .sign(&self.lab.key)?
            .check()?
            .send()?
            .follow(depth)?;
        let (status, review) = followed.transactions().remove(0);
        let is_own = review.is_some();
        followed.close().map(|()| (status, is_own))
    }

    #[track_caller]
    fn submit(&self, name: &str, ckb: u64) -> Status {
        self.run(name, &self.order(ckb), 0).unwrap().0
    }

    /// With no id, and waiting for the block.
    fn pay_plainly(&self, ckb: u64) -> Result<()> {
        self.net
            .events
            .replace(vec![Box::new(Net::mine), Box::new(Net::mine)]);
        let planned = self.lab.wallet.begin(&self.order(ckb))?;
        let paid = planned
            .sign(&self.lab.key)?
            .check()?
            .send()?
            .wait()?
            .close();
        self.net.events.take();
        paid
    }

    fn state(&self, name: &str) -> State {
        self.lab.wallet.status_of(&id(name)).unwrap().unwrap().state
    }

    /// Mines, and returns the CKB in each of the payee's cells.
    fn paid(&self) -> Vec<u64> {
        self.net.mine();
        let cells = self.lab.cells(&secp_lock(&[1; 20]));
        let mut paid: Vec<u64> = cells.iter().map(|it| it.capacity() / CKB).collect();
        paid.sort();
        paid
    }
}

#[test]
fn equal_payments_with_ids_share_a_block_and_one_cell_and_each_is_made_once() {
    let it = Exchange::new(&[10_000]);
    let firsts = ["a", "b", "A"].map(|name| it.submit(name, 500));
    assert!(firsts.iter().all(|it| it.state == State::Submitted));
    assert_eq!(it.submit("a", 500).tx_hash, firsts[0].tx_hash);
    assert_eq!(it.paid(), [500; 3]);
    it.net.bury(30);
    it.submit("later", 100);
    let (again, was_sent) = it.run("b", &it.order(500), 24).unwrap();
    assert_eq!((&again.tx_hash, was_sent), (&firsts[1].tx_hash, false));
    let other = it.run("b", &it.order(501), 0).unwrap_err();
    assert_eq!(other.kind(), ErrorKind::Refused);
    assert_eq!(it.paid(), [100, 500, 500, 500]);
    let status = it.lab.wallet.status(&firsts[2].tx_hash).unwrap();
    assert_eq!((status.id.as_deref(), status.depth), (Some("A"), 32));
}

/// Whatever comes between the kill and the rerun asks for the very same transaction.
#[test]
fn a_run_that_is_killed_at_any_step_pays_once_and_swallows_no_equal_payment() {
    for (name, between) in [("a", "b"), ("a", ""), ("a", "plain"), ("", "b")] {
        for steps in 0.. {
            let it = Exchange::new(&[10_000]);
            it.net.steps_left.set(Some(steps));
            if catch_unwind(AssertUnwindSafe(|| it.submit(name, 500))).is_ok() {
                assert!(steps >= 4);
                break;
            }
            let pay_equal = || match between {
                "plain" => it.pay_plainly(500),
                other => it.run(other, &it.order(500), 0).map(drop),
            };
            let early = pay_equal();
            it.net.bury(24);
            it.submit(name, 500);
            // With an id on only one side, it could be the rerun, and so has to come after that.
            if let Err(refusal) = early {
                assert!(matches!(refusal.cause(), Some(Problem::EqualUnsettled(_))));
                assert_ne!((name, between), ("a", "b"));
                pay_equal().unwrap();
            }
            assert_eq!(it.paid(), [500; 2], "{name}, {between}, step {steps}");
        }
    }
}

#[test]
fn a_rerun_with_no_id_finds_the_payment_with_or_without_the_flags() {
    let it = Exchange::new(&[10_000]);
    let (wallet, key) = (&it.lab.wallet, &it.lab.key);
    let shared = wallet.begin_shared(&it.order(500), None).unwrap();
    let alive = shared.sign(key).unwrap().check().unwrap().send().unwrap();
    // The key is free for others, but an equal command must not take this run's note for its own.
    it.submit("", 400);
    assert_fails(it.pay_plainly(500), "another run");
    assert_fails(it.run("", &it.order(500), 0), "another run");
    drop(alive);
    it.pay_plainly(500).unwrap();
    assert_eq!(it.paid(), [400, 500]);

    let plain = wallet.begin(&it.order(300)).unwrap().sign(key).unwrap();
    drop(plain.check().unwrap().send().unwrap());
    it.net.clear_pool();
    assert_fails(
        it.run("a", &it.order(300), 0),
        "an equal payment is not settled",
    );
    it.net.bury(24);
    it.submit("", 300);
    it.submit("a", 300);
    assert_eq!(it.paid(), [300, 300, 400, 500]);
}

#[test]
fn the_next_run_sends_again_all_that_a_reorganisation_undid() {
    let it = Exchange::new(&[10_000]);
    let fork = it.net.snapshot();
    let hashes = ["a", "b", "c"].map(|name| it.submit(name, 500).tx_hash);
    it.net.bury(5);
    it.net.rewind(&fork);
    assert_eq!(it.state("b"), State::Dropped);
    it.submit("d", 600);
    assert_eq!(it.paid(), [500, 500, 500, 600]);
    assert_eq!(it.submit("c", 500).tx_hash, hashes[2]);
}

#[test]
fn confirmations_start_anew_after_a_reorganisation() {
    let it = Exchange::new(&[10_000]);
    let fork = it.net.snapshot();
    it.net.events.replace(vec![
        Box::new(|net| net.bury(1)),
        Box::new(|net| net.bury(1)),
        Box::new(move |net| net.rewind(&fork)),
        Box::new(|net| net.bury(1)),
    ]);
    let planned = it.lab.wallet.begin_shared(&it.order(500), Some(&id("a")));
    let sent = planned
        .unwrap()
        .sign(&it.lab.key)
        .unwrap()
        .check()
        .unwrap()
        .send();
    let followed = sent.unwrap().follow(3).unwrap();
    assert_eq!(
        (
            followed.reorganisations(),
            followed.transactions()[0].0.depth
        ),
        (1, 3)
    );
    let error = it.run("a", &it.order(500), 4).unwrap_err();
    assert_has(&error.to_string(), "has 3 of 4 confirmations");
    assert_eq!(error.tx_hash(), Some(&followed.transactions()[0].0.tx_hash));
    assert_eq!(it.paid(), [500]);
}

#[test]
fn payments_that_lose_their_cell_to_a_fork_are_made_anew_once_that_is_deep() {
    let it = Exchange::new(&[10_000]);
    let fork = it.net.snapshot();
    it.pay_plainly(100).unwrap();
    it.submit("a", 500);
    let lost = it.submit("b", 600).tx_hash;
    it.net.rewind(&fork);
    // With these records, a run would first send the lost payments again.
    #[expect(clippy::arc_with_non_send_sync, reason = "a wallet takes its chain so")]
    let mut elsewhere = memory_wallet(Arc::new(Link(it.net.clone())));
    *elsewhere.registry_mut() = it.lab.wallet.registry().clone();
    let rival = elsewhere.begin(&it.order(200)).unwrap().sign(&it.lab.key);
    drop(rival.unwrap().check().unwrap().send().unwrap());
    it.net.mine();

    it.net.bury(23);
    let early = it.run("b", &it.order(600), 0).unwrap_err();
    assert_eq!(
        (early.kind(), early.tx_hash()),
        (ErrorKind::Unsettled, Some(&lost))
    );
    assert_eq!(it.state("b"), State::Dropped);
    it.net.bury(1);
    assert_eq!(it.state("b"), State::Void);
    for (name, ckb) in [("b", 600), ("a", 500), ("b", 600), ("a", 500)] {
        it.submit(name, ckb);
    }
    assert_eq!(it.paid(), [200, 500, 600]);
    assert_eq!(it.lab.wallet.status(&lost).unwrap().state, State::Replaced);
}

#[test]
fn a_refused_payment_frees_its_id_and_is_never_sent_by_a_later_run() {
    let it = Exchange::new(&[10_000]);
    it.net.refuses.set(true);
    let error = it.run("a", &it.order(500), 0).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Rejected);
    it.net.refuses.set(false);
    assert!(it.lab.wallet.status_of(&id("a")).unwrap().is_none());
    it.submit("a", 700);
    assert_eq!(it.paid(), [700]);
}

#[test]
fn a_payment_whose_change_is_spent_is_not_replaced() {
    let mut it = Exchange::new(&[10_000]);
    let first = it.submit("a", 500).tx_hash;
    it.submit("b", 600);
    it.lab.wallet.fees.rate = Some(9000);
    assert_eq!(it.submit("a", 500).tx_hash, first);
    // The last one can be, although its input is not committed.
    let replacement = it.lab.wallet.begin_shared(&it.order(600), Some(&id("b")));
    let replacement = replacement.unwrap();
    assert_eq!(
        replacement.plan().drafts[0].inputs()[0].out_point.tx_hash(),
        first.into()
    );
}

#[test]
fn an_id_holds_for_every_key_and_for_a_sweep() {
    let mut it = Exchange::new(&[1000, 900]);
    let Transfer { from, to, .. } = it.order(0);
    let all = Sweep { from, to };
    it.submit("a", 500);
    it.run("all", &all, 0).unwrap();
    assert_eq!(it.paid(), [500, 1399]);
    let chain = it.net.snapshot();
    chain.issue(output(&it.lab.lock, 800 * CKB), Default::default(), &[]);
    it.net.rewind(&chain);
    assert!(!it.run("all", &all, 1).unwrap().1);

    it.submit("lost", 100);
    it.net.clear_pool();
    it.lab.key = key("sphincs-shake-128f-simple", 2);
    assert_eq!(it.submit("a", 500).state, State::Committed);
    assert_fails(it.run("lost", &it.order(100), 0), "another key");
    assert_eq!(it.paid(), [500, 1399]);
}
