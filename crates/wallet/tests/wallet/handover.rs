//! Migrating from one SPHINCS+ holder to another.

use ckb_sphincs_core::asset::dao::deposit;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_testkit::assets::{amounts, plain, token};
use ckb_sphincs_wallet::Reason;
use ckb_sphincs_wallet::orders::{Claim, Migrate, Origin, Summary, Timing, Which};
use ckb_types::prelude::*;

use super::migration::{left, order};
use super::*;

impl Lab {
    fn sources_of(&self, holder: &Holder) -> Sources {
        self.wallet.sources(holder, &LockChoice::default()).unwrap()
    }

    fn handover(&self, from: &Holder, to: &Script, dao: Option<Timing>) -> Migrate {
        let from = Origin::Holder(self.sources_of(from));
        Migrate {
            dao,
            ..order(from, self.to(to))
        }
    }

    /// Gives `lock` 1,000 plain CKB, a token, a Spore and a deposit of 5,000 CKB.
    fn endow(&self, lock: &Script) -> Script {
        let (script, sudt) = self.sudt(1);
        self.issue(plain(lock, 1000));
        self.issue_with(token(lock, &script, 42, b""), &sudt);
        self.spore(lock);
        self.issue(deposit(lock, 5000 * CKB));
        script
    }
}

#[test]
fn a_key_hands_everything_to_a_key_of_another_set_which_claims_the_deposit() {
    let mut lab = Lab::new();
    let all_in_one = lab.deploy(&embedded(LockKind::AllInOne));
    let new_key = key("slh-dsa-sha2-192f", 2);
    let heir = Holder::Key(new_key.public_key().clone());
    let new = all_in_one.lock(&heir.owners(&all_in_one)[0]);
    let script = lab.endow(&lab.lock);
    let before = total(&lab.cells(&lab.lock));

    let order = lab.handover(&lab.holder(), &new, Some(Timing::NearCycleEnd));
    let plan = lab.wallet.plan(&order).unwrap();
    assert_eq!(left(&plan), [(74, Reason::KeptBack), (5000, Reason::Dao)]);
    let mut reviews = lab.pay(&order).unwrap();
    assert_eq!(amounts(&lab.cells(&new), &script), [(42, vec![])]);
    assert_eq!(Summary::of(&reviews, &new).whole.len(), 1);

    lab.chain.skip_epochs(170);
    let plan = lab.wallet.plan(&order).unwrap();
    assert_eq!((left(&plan), plan.aftermath.handed_over.len()), (vec![], 1));
    reviews.extend(lab.pay(&order).unwrap());
    assert_eq!(lab.cells(&lab.lock), []);
    assert_eq!(total(&lab.cells(&new)), before - fees(&reviews));
    assert!(lab.pay(&order).unwrap().is_empty());

    lab.chain.skip_epochs(11);
    let claim = Claim {
        from: lab.sources_of(&heir),
        which: Which::All,
    };
    let claimed = lab.pay_with(&claim, &[&new_key]).unwrap();
    assert!(Summary::of(&claimed, &new).earned > 8 * CKB);
}

#[test]
fn one_key_moves_to_its_address_under_another_lock_and_leaves_that_alone() {
    let mut lab = Lab::with("slh-dsa-sha2-128f", LockKind::AllInOne);
    let old = lab.lock.clone();
    // The same program, with another hash.
    let mut release = embedded(LockKind::AllInOne);
    release.binary = [&release.binary[..], &[0]].concat().into();
    let release = lab.deploy(&release);
    let new = release.lock(&lab.holder().owners(&release)[0]);
    assert_ne!(new, old);
    lab.endow(&old);
    let already_there = lab.issue(plain(&new, 100));

    let order = lab.handover(&lab.holder(), &new, Some(Timing::Now));
    let notes = lab.wallet.plan(&order).unwrap().notes;
    assert_has(&notes[0].to_string(), "the same keys go on guarding");
    lab.pay(&order).unwrap();
    assert_eq!(lab.cells(&old), []);
    assert!(
        lab.cells(&new)
            .iter()
            .any(|it| it.out_point == already_there)
    );
}

#[test]
fn a_signature_too_long_for_the_dao_keeps_a_cell_to_carry_it() {
    let lab = Lab::with("slh-dsa-sha2-192f", LockKind::AllInOne);
    let new = lab
        .lock
        .clone()
        .as_builder()
        .args([9; 32].as_slice())
        .build();
    lab.issue(plain(&lab.lock, 1000));
    for _ in 0..2 {
        lab.issue(deposit(&lab.lock, 5000 * CKB));
        lab.pay(&super::dao::request(&lab)).unwrap();
        lab.chain.skip_epochs(100);
    }
    let order = lab.handover(&lab.holder(), &new, Some(Timing::NearCycleEnd));
    let plan = lab.wallet.plan(&order).unwrap();
    assert_eq!(left(&plan), [(74, Reason::KeptBack), (5000, Reason::Dao)]);
    assert_eq!(
        Summary::of(&lab.pay(&order).unwrap(), &new).claimed.len(),
        1
    );
    lab.chain.skip_epochs(81);
    assert_eq!(lab.pay(&order).unwrap().len(), 1);
    assert_eq!(lab.cells(&lab.lock), []);
}

#[test]
fn a_multisig_changes_a_signer_through_files() {
    let lab = Lab::with("slh-dsa-sha2-128f", LockKind::AllInOne);
    let keys = [1, 2, 3, 4].map(|seed| key("slh-dsa-sha2-128f", seed));
    let [old, new] = [[0, 1, 2], [0, 1, 3]].map(|signers| {
        let config = Config::new(0, 2, signers.map(|at| keys[at].public_key().clone()).into());
        let funds = lab.wallet.funds();
        funds
            .new_multisig(config.unwrap(), &LockChoice::default())
            .unwrap()
    });
    let script = lab.endow(&old.lock);
    let before = total(&lab.cells(&old.lock));
    let order = lab.handover(&Holder::Multisig(old.clone()), &new.lock, Some(Timing::Now));

    let mut reviews = Vec::new();
    while !lab.cells(&old.lock).is_empty() {
        let mut file = TxFile::parse(&lab.export(&order).unwrap()).unwrap();
        for key in &keys[..2] {
            file.draft.sign(key).unwrap();
            file = TxFile::parse(&file.to_text().unwrap()).unwrap();
        }
        let payment = lab.wallet.payments().import("tx.json", &file, None, false);
        let payment = payment.unwrap().requesting(Timing::Now).check().unwrap();
        reviews.extend(payment.reviews().cloned());
        payment.send().unwrap().wait().unwrap().close().unwrap();
    }
    assert_eq!(reviews.len(), 2);
    assert_has(
        &reviews[0].warnings().concat(),
        "the deposit of 5000 CKB changes its owner",
    );
    assert_eq!(total(&lab.cells(&new.lock)), before - fees(&reviews));
    assert_eq!(amounts(&lab.cells(&new.lock), &script), [(42, vec![])]);
}

#[test]
fn a_holder_that_was_never_used_or_moves_to_itself_is_no_all_clear() {
    let lab = Lab::new();
    let order = lab.handover(&lab.holder(), &secp_lock(&[1; 20]), None);
    assert_fails(lab.wallet.plan(&order), "has never had a cell");
    lab.issue(plain(&lab.lock, 100));
    let to_itself = lab.handover(&lab.holder(), &lab.lock, None);
    assert_fails(lab.wallet.plan(&to_itself), "it has used no other");
}
