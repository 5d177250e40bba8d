//! Spending cells that are delegated to a key.

use ckb_sphincs_core::ErrorKind;
use ckb_sphincs_core::asset::dao;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::lock::delegate::{Args, Heir, NotBefore, lock_hash};
use ckb_sphincs_core::since::SECONDS_PER_EPOCH;
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_testkit::assets::{amounts, plain, token};
use ckb_sphincs_wallet::chain::Ledger;
use ckb_sphincs_wallet::orders::{Claim, Sweep, TokenTransfer, Transfer, Which, WithInputs};
use ckb_sphincs_wallet::payment::{self, PaymentId, State};
use ckb_sphincs_wallet::{Cause, Whose};
use ckb_types::prelude::*;

use super::*;

impl Lab {
    pub fn delegating() -> Self {
        let mut lab = Self::new();
        lab.deploy(&embedded(LockKind::Delegate));
        lab
    }

    pub fn delegate(&self, args: Args) -> Script {
        let code = self.wallet.registry().delegate_code();
        code.lock_with_args(&args.to_bytes())
    }

    fn deposit_address(&self, tag: u32) -> Script {
        self.delegate(Args::deposit(lock_hash(&self.lock), tag))
    }

    fn at(&self, locks: &[Script]) -> Sources {
        let funds = self.wallet.funds();
        let sources = funds.delegated_sources(&self.sources(), locks.to_vec());
        sources.unwrap()
    }

    pub fn capacities(&self, lock: &Script) -> Vec<u64> {
        let mut capacities = Vec::from_iter(self.cells(lock).iter().map(Cell::capacity));
        capacities.sort();
        capacities
    }

    /// Lets the chain's median time pass so many epochs.
    pub fn let_pass(&self, epochs: u16) {
        self.chain.skip_epochs(epochs);
        self.chain.mine(37);
    }

    fn pay_from(&self, from: &Script, ckb: u64) -> Transfer {
        Transfer {
            from: self.at(std::slice::from_ref(from)),
            to: self.to(&payee()),
            amount: ckb * CKB,
        }
    }

    fn locked_for(&self, epochs: u64) -> Script {
        self.delegate(Args {
            not_before: NotBefore::new(epochs * SECONDS_PER_EPOCH),
            ..Args::deposit(lock_hash(&self.lock), 0)
        })
    }

    fn sweep_all(&self) -> Sweep {
        Sweep {
            from: self.sources(),
            to: self.to(&payee()),
        }
    }
}

fn payee() -> Script {
    secp_lock(&[4; 20])
}

#[test]
fn many_addresses_take_one_signature_and_leave_the_owner_their_cell() {
    let lab = Lab::delegating();
    let locks = Vec::from_iter((0..60).map(|tag| lab.deposit_address(tag)));
    for lock in &locks {
        lab.issue(plain(lock, 100));
    }
    let sweep = Sweep {
        from: lab.at(&locks),
        to: lab.to(&payee()),
    };
    let missing = lab.pay(&sweep).unwrap_err();
    assert!(matches!(missing.cause(), Some(Cause::NoOwnerCell { .. })));
    assert_eq!(missing.kind(), ErrorKind::Funds);

    lab.issue(plain(&lab.lock, 5000));
    let smallest = lab.issue(plain(&lab.lock, 73));
    let reviews = lab.pay(&sweep).unwrap();
    assert_eq!(reviews.len(), 1);
    assert_eq!(reviews[0].inputs[0].cell.out_point, smallest);
    assert_eq!(lab.capacities(&payee()), [6000 * CKB - fees(&reviews)]);
    assert_eq!(lab.capacities(&lab.lock), [73 * CKB, 5000 * CKB]);

    // More deposits can come, so the owner keeps a cell for them.
    lab.pay(&lab.sweep_all()).unwrap();
    assert_eq!(lab.capacities(&lab.lock), [75 * CKB]);
    assert!(lab.pay(&lab.sweep_all()).unwrap().is_empty());
}

#[test]
fn change_goes_to_the_owner_and_not_to_the_delegate_address() {
    let lab = Lab::delegating();
    let (address, (script, code)) = (lab.deposit_address(0), lab.sudt(1));
    lab.issue(plain(&lab.lock, 80));
    lab.issue(plain(&address, 1000));
    lab.issue_with(token(&address, &script, 50, b""), &code);
    let reviews = lab.pay(&TokenTransfer {
        from: lab.at(std::slice::from_ref(&address)),
        to: lab.to(&payee()),
        token: script.calc_script_hash().into(),
        amount: Some(20),
        type_deps: Vec::new(),
    });
    assert_eq!(reviews.unwrap().len(), 1);
    assert_eq!(lab.cells(&address), []);
    assert_eq!(amounts(&lab.cells(&lab.lock), &script), [(30, vec![])]);
}

#[test]
fn payments_chain_on_the_owners_cell_and_can_be_cancelled() {
    let lab = Lab::delegating();
    let [first, second] = [0, 1].map(|tag| lab.deposit_address(tag));
    lab.issue(plain(&lab.lock, 75));
    lab.issue(plain(&first, 1000));
    let chosen = lab.issue(plain(&second, 1000));
    lab.chain.pause();
    let send = |order: &dyn Order, id: &PaymentId| {
        let planned = lab.wallet.begin_shared(order, Some(id)).unwrap();
        let checked = planned.sign(&lab.key).unwrap().check().unwrap();
        checked.send().unwrap().follow(0).unwrap().close().unwrap();
    };
    let ids: [PaymentId; 2] = ["a", "b"].map(|it| it.parse().unwrap());
    send(&lab.pay_from(&first, 100), &ids[0]);
    let order = WithInputs {
        order: Box::new(lab.pay_from(&second, 200)),
        inputs: vec![chosen],
    };
    send(&order, &ids[1]);

    let which = payment::Which::Id(ids[1].clone());
    lab.chain.clear_pool();
    let from = lab.sources();
    let cancellation = lab
        .wallet
        .payments()
        .begin_cancellation(&which, Some(&from));
    let checked = cancellation.unwrap().sign(&lab.key).unwrap().check();
    let sent = checked.unwrap().send().unwrap();
    lab.chain.resume();
    sent.wait().unwrap().close().unwrap();
    let state = |id| lab.wallet.status_of(id).unwrap().unwrap().state;
    assert_eq!(state(&ids[0]), State::Committed);
    assert_eq!(state(&ids[1]), State::Cancelled);
    assert_eq!(lab.capacities(&payee()), [100 * CKB]);
}

#[test]
fn an_id_that_the_store_has_lost_is_known_again_by_its_terms() {
    let lab = Lab::delegating();
    let address = lab.deposit_address(0);
    lab.issue(plain(&lab.lock, 90));
    lab.issue(plain(&address, 1000));
    let order = lab.pay_from(&address, 100);
    let hash = lab.pay(&order).unwrap()[0].tx_hash.clone();

    let mut restored = memory_wallet(lab.chain.clone());
    *restored.registry_mut() = lab.wallet.registry().clone();
    let doubt = restored.begin_shared(&order, Some(&"a".parse().unwrap()));
    assert_fails(doubt, &format!("amounts are paid by {hash:#x}"));
}

#[test]
fn a_file_is_signed_only_for_the_delegated_inputs_that_are_meant() {
    let lab = Lab::delegating();
    let address = lab.deposit_address(0);
    lab.issue(plain(&lab.lock, 90));
    lab.issue(plain(&address, 1000));
    let text = lab.export(&lab.pay_from(&address, 100)).unwrap();
    assert_has(&text, "\"version\": 4");
    let miscounted = text.replace("\"delegated\": 1", "\"delegated\": 2");
    assert_fails(TxFile::parse(&miscounted), "not as many as it says");

    let mut file = TxFile::parse(&text).unwrap();
    let review = Review::of(&file.draft, lab.wallet.registry()).unwrap();
    assert_has(&review.to_string(), "from    1000 CKB in 1 cell");
    let other = lab.deposit_address(1);
    file.draft.allow_delegated(|lock| *lock == other);
    assert_fails(file.draft.sign(&lab.key), "also spend 1 cell delegated");
    file.draft.allow_delegated(|lock| *lock == address);
    file.draft.sign(&lab.key).unwrap();
    let signed = lab.wallet.payments().import("tx.json", &file, None, false);
    let sent = signed.unwrap().check().unwrap().send().unwrap();
    sent.wait().unwrap().close().unwrap();
    assert_eq!(lab.capacities(&payee()), [100 * CKB]);
}

#[test]
fn a_draft_neither_uses_up_the_owners_cell_nor_returns_funds_to_a_planted_vault() {
    let lab = Lab::delegating();
    let planted = lab.delegate(Args {
        heir: Some(Heir {
            lock_hash: lock_hash(&payee()),
            delay: 0,
        }),
        ..Args::deposit(lock_hash(&lab.lock), 0)
    });
    lab.issue(plain(&lab.lock, 5000));
    lab.issue(plain(&planted, 300));
    let honest = lab.wallet.plan(&lab.pay_from(&planted, 100)).unwrap();
    let honest = &honest.drafts[0];
    let with = |cells: &[Output]| {
        let tx = honest.unsigned().as_advanced_builder();
        let tx = tx.set_outputs(cells.iter().map(|it| it.0.clone()).collect());
        let tx = tx.set_outputs_data(cells.iter().map(|it| it.1.pack()).collect());
        let owners = [honest.groups()[0].owner.clone()];
        Draft::new(&tx.build(), honest.inputs().into(), &owners, honest.facts())
    };
    assert_fails(with(&[plain(&payee(), 5299)]), "owner's cell again");

    let mut theft = with(&[plain(&planted, 5200), plain(&lab.lock, 99)]).unwrap();
    let review = Review::of(&theft, lab.wallet.registry()).unwrap();
    assert!(!review.outputs[0].is_change && review.outputs[1].is_change);
    theft.allow_delegated(|_| true);
    assert_fails(theft.sign(&lab.key), "would return to a vault");
}

#[test]
fn a_time_locked_payment_joins_its_payees_funds_once_it_is_due() {
    let lab = Lab::delegating();
    let locked = lab.locked_for(10);
    lab.issue(plain(&lab.lock, 500));
    lab.issue(plain(&locked, 1000));
    let pay = |ckb: u64| {
        lab.pay(&Transfer {
            from: lab.sources(),
            to: lab.to(&payee()),
            amount: ckb * CKB,
        })
    };
    assert_fails(pay(1200), "short");
    let plan = lab.wallet.plan(&lab.sweep_all()).unwrap();
    assert_eq!(plan.left[0].1.due().unwrap().about, 10 * SECONDS_PER_EPOCH);
    assert_has(&plan.notes[0].to_string(), "75 CKB stays at");

    lab.let_pass(10);
    assert_fails(pay(1499), "short");
    let reviews = pay(1200).unwrap();
    assert_eq!(lab.cells(&locked), []);
    assert_eq!(lab.capacities(&lab.lock), [300 * CKB - fees(&reviews)]);
}

#[test]
fn a_strangers_time_locked_gift_does_not_stop_a_claim() {
    let lab = Lab::delegating();
    let deposit = lab.issue(dao::deposit(&lab.lock, 1000 * CKB));
    let block = lab.chain.inclusion(&deposit.tx_hash()).unwrap().header;
    let (output, _) = dao::deposit(&lab.lock, 1000 * CKB);
    let request = (output, block.number().to_le_bytes().to_vec().into());
    lab.chain
        .insert(&assets::issuance(&deposit, &deposit, &[request]));
    lab.issue(plain(&lab.locked_for(1), 83));
    lab.let_pass(190);
    let (from, which) = (lab.sources(), Which::All);
    assert_eq!(lab.pay(&Claim { from, which }).unwrap().len(), 1);
}

#[test]
fn the_balance_of_a_time_locked_address_is_spendable_only_from_its_date() {
    let lab = Lab::delegating();
    let locked = lab.locked_for(10);
    lab.issue(plain(&locked, 1000));
    let statement = || lab.wallet.statement(Whose::Address(&locked)).unwrap();
    assert_eq!(
        (statement().spendable(), statement().total()),
        (0, 1000 * CKB)
    );
    lab.let_pass(10);
    assert_eq!(statement().spendable(), 1000 * CKB);
}

#[test]
fn a_withdrawal_that_was_requested_before_its_date_is_not_stranded() {
    let lab = Lab::delegating();
    let (early, locked) = (lab.locked_for(0), lab.locked_for(200));
    lab.issue(plain(&lab.lock, 500));
    let deposit = lab.issue(dao::deposit(&early, 1000 * CKB));
    let block = lab.chain.inclusion(&deposit.tx_hash()).unwrap().header;
    let (output, _) = dao::deposit(&locked, 1000 * CKB);
    let request = (output, block.number().to_le_bytes().to_vec().into());
    lab.chain
        .insert(&assets::issuance(&deposit, &deposit, &[request]));
    let claim = || {
        lab.pay(&Claim {
            from: lab.sources(),
            which: Which::All,
        })
    };
    lab.let_pass(190);
    assert!(claim().unwrap().is_empty());
    lab.let_pass(10);
    assert_eq!(claim().unwrap().len(), 1);
    assert!(total(&lab.cells(&lab.lock)) > 1499 * CKB);
}
