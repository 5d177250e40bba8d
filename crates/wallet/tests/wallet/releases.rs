//! A second, made-up release of the default lock.

use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::releases::{Releases, Standing};
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_testkit::assets::plain;
use ckb_sphincs_wallet::Reason;
use ckb_sphincs_wallet::orders::{Sweep, Transfer};

use super::*;

/// Bytes after the program do not change what it does.
pub fn second_release() -> LockCode {
    let binary = [&embedded(SINGLE).binary[..], b"2"].concat().into();
    LockCode {
        kind: SINGLE,
        binary,
    }
}

fn both_releases() -> Releases {
    let [old, new] = [embedded(SINGLE), second_release()].map(|it| data_hash(&it.binary));
    let build = "tuned/sphincs-shake-128f-simple";
    Releases::parse(&format!(
        "{old:#x} {build} superseded\n{new:#x} {build} current\n"
    ))
    .unwrap()
}

/// With 1,000 CKB under the first release and 700 under the second, whose lock is returned.
fn upgraded() -> (Lab, Script) {
    let mut lab = Lab::new();
    let new = lab.deploy(&second_release());
    lab.wallet.registry_mut().set_releases(both_releases());
    let new_lock = new.lock(&lab.holder().owners(&new)[0]);
    lab.issue(plain(&lab.lock, 1000));
    lab.issue(plain(&new_lock, 700));
    (lab, new_lock)
}

#[test]
fn the_list_has_the_first_releases_locks_and_the_embedded_ones_are_current() {
    let releases = Releases::default();
    let current = releases
        .iter()
        .filter(|it| it.standing == Standing::Current);
    let mut kinds: Vec<String> = current.map(|it| it.kind.to_string()).collect();
    kinds.sort();
    kinds.dedup();
    assert!(releases.iter().count() >= 98 && kinds.len() >= 49);
    for code in LockCode::embedded() {
        let release = releases.find(&data_hash(&code.binary)).unwrap();
        assert_eq!(
            (release.kind, release.standing),
            (code.kind, Standing::Current)
        );
    }
    assert_fails(
        Releases::parse("# title\n0x00 tuned/all-in-one current"),
        "line 2",
    );
}

#[test]
fn receiving_prefers_the_current_release_and_asks_only_about_other_code() {
    let (mut lab, new_lock) = upgraded();
    let target = |lab: &Lab, start: Option<String>| {
        let choice = LockChoice {
            lock: None,
            deployment: start,
        };
        lab.holder()
            .target(lab.wallet.registry(), &choice)
            .map(|it| it.code_hash().clone())
    };
    assert_eq!(target(&lab, None).unwrap(), new_lock.code_hash().into());
    let old = format!("{:x}", lab.lock.code_hash());
    assert_eq!(
        target(&lab, Some(old)).unwrap(),
        lab.lock.code_hash().into()
    );
    lab.wallet.registry_mut().set_releases(Releases::default());
    assert_fails(target(&lab, None), "several deployments");
}

#[test]
fn one_payment_spends_under_both_releases_also_through_a_file() {
    let ((lab, new_lock), payee) = (upgraded(), secp_lock(&[1; 20]));
    let order = Transfer {
        from: lab.sources(),
        to: lab.to(&payee),
        amount: 1500 * CKB,
    };
    let text = lab.export(&order).unwrap();
    assert_has(&text, "\"version\": 2");
    let mut file = TxFile::parse(&text).unwrap();

    // A signer who does not know the second release could be shown a thief's lock as change.
    let unaware = memory_wallet(lab.chain.clone());
    assert_fails(
        file.check_locks(unaware.registry()),
        "neither released nor recorded",
    );
    file.draft.sign(&lab.key).unwrap();
    let payment = lab
        .wallet
        .payments()
        .import("tx.json", &file, None, false)
        .unwrap();
    payment
        .check()
        .unwrap()
        .send()
        .unwrap()
        .wait()
        .unwrap()
        .close()
        .unwrap();
    assert_eq!(total(&lab.cells(&payee)), 1500 * CKB);
    assert_eq!(
        (lab.cells(&lab.lock).len(), lab.cells(&new_lock).len()),
        (1, 0)
    );
}

#[test]
fn with_no_records_the_funds_under_every_release_are_found() {
    let (lab, new_lock) = upgraded();
    let mut wallet = memory_wallet(lab.chain.clone());
    wallet.registry_mut().set_releases(both_releases());
    let balances = wallet
        .funds()
        .balances(&lab.holder(), &LockChoice::default())
        .unwrap();
    let found: Vec<_> = balances
        .iter()
        .map(|it| (&it.place.lock, total(it.holdings.cells())))
        .collect();
    assert_eq!(found, [(&lab.lock, 1000 * CKB), (&new_lock, 700 * CKB)]);
    // The second is newer than this crate, which therefore does not know its size.
    assert!(balances.iter().all(|it| it.remedy.is_none()));
    let target = wallet.target(&lab.holder(), &LockChoice::default());
    assert_eq!(
        target.unwrap().lock_with_args(&new_lock.args().raw_data()),
        new_lock
    );
}

#[test]
fn of_two_permanent_releases_the_one_with_the_funds_is_meant() {
    let (mut lab, any) = (Lab::new(), LockChoice::default());
    lab.deploy(&second_release());
    let mut wallet = memory_wallet(lab.chain.clone());
    wallet.registry_mut().set_releases(both_releases());
    let target = || wallet.target(&lab.holder(), &any).unwrap();
    assert_eq!(*target().data_hash(), data_hash(&second_release().binary));
    lab.issue(plain(&lab.lock, 1000));
    assert!(target().as_named_by(&lab.lock).is_some());
}

#[test]
fn funds_under_a_release_with_no_code_cell_are_named_and_block_nothing() {
    let (mut lab, payee) = (Lab::new(), secp_lock(&[1; 20]));
    lab.wallet.registry_mut().set_releases(both_releases());
    let unrecorded = script_of(&second_release().binary, &lab.lock.args().raw_data());
    lab.issue(plain(&unrecorded, 700));
    lab.issue(plain(&lab.lock, 1000));
    let remedy = lab
        .wallet
        .funds()
        .balance_of(unrecorded.clone())
        .unwrap()
        .remedy
        .unwrap();
    assert!(remedy.code.deployment.as_named_by(&unrecorded).is_some());
    let (from, to) = (lab.sources(), lab.to(&payee));
    let sweep = Sweep {
        from: from.clone(),
        to: to.clone(),
    };
    assert_eq!(lab.wallet.plan(&sweep).unwrap().left[0].1, Reason::NoCode);
    assert_fails(
        lab.pay(&Transfer {
            from,
            to,
            amount: 1500 * CKB,
        }),
        "Another 700 CKB",
    );
}

#[test]
fn a_new_release_between_two_runs_does_not_make_a_second_payment() {
    let (mut lab, payee) = (Lab::new(), secp_lock(&[1; 20]));
    lab.issue(plain(&lab.lock, 1000));
    let order = |lab: &Lab| Transfer {
        from: lab.sources(),
        to: lab.to(&payee),
        amount: 100 * CKB,
    };
    let planned = lab.wallet.begin(&order(&lab)).unwrap();
    drop(
        planned
            .sign(&lab.key)
            .unwrap()
            .check()
            .unwrap()
            .send()
            .unwrap(),
    );

    lab.deploy(&second_release());
    lab.wallet.registry_mut().set_releases(both_releases());
    assert!(lab.pay(&order(&lab)).unwrap().is_empty());
    assert_eq!(total(&lab.cells(&payee)), 100 * CKB);
}
