//! An amount means what the user meant: its unit is understood or refused.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_testkit::assets::{amounts, plain, type_hash};
use ckb_sphincs_wallet::orders::Payout;
use ckb_sphincs_wallet::payees::{Options, TokenName};
use ckb_types::H256;

use super::*;

fn hash(script: &Script) -> H256 {
    script.calc_script_hash().into()
}

fn naming(scripts: &[&Script]) -> Options {
    Options {
        tokens: scripts.iter().map(|it| TokenName::Hash(hash(it))).collect(),
        ..Options::default()
    }
}

/// `@1` stands for the address of payee 1, and so on.
fn payout(lab: &Lab, list: &str, options: &Options) -> Result<Payout> {
    let mut list = list.to_owned();
    for number in 1..=3 {
        let address = Network::TESTNET.address(&secp_lock(&[number; 20]))?;
        list = list.replace(&format!("@{number}"), &address);
    }
    let from = lab.sources();
    Ok(Payout {
        payees: lab.wallet.payees_in_csv(&from, &list, options)?,
        from,
        type_deps: Vec::new(),
    })
}

fn meaning(lab: &Lab, list: &str, options: &Options) -> Result<Vec<(Option<H256>, u128)>> {
    let payees = payout(lab, list, options)?.payees.into_iter();
    Ok(payees.map(|it| (it.token, it.amount)).collect())
}

#[test]
fn a_symbol_needs_its_hash_until_it_has_been_paid_and_then_means_that_token() {
    let lab = Lab::new();
    lab.issue(plain(&lab.lock, 2000));
    let real = lab.named_token(1, "USDI", 6, 100_000_000);
    let alone = || meaning(&lab, "@1,25.5 usdi", &Options::default());
    assert_fails(alone(), &format!("is meant:\n  {}", type_hash(&real)));

    let order = payout(&lab, "@1,25.5 USDI", &naming(&[&real])).unwrap();
    drop(lab.wallet.preview(&order).unwrap());
    drop(lab.wallet.begin(&order).unwrap());
    assert_fails(alone(), "anyone can call a token usdi");
    lab.pay(&order).unwrap();
    let paid = amounts(&lab.cells(&secp_lock(&[1; 20])), &real);
    assert_eq!(paid, [(25_500_000, vec![])]);

    let fake = lab.named_token(2, "USDI", 2, 100_000_000);
    assert_eq!(alone().unwrap(), [(Some(hash(&real)), 25_500_000)]);
    let rest = payout(&lab, "@1,74.5 USDI", &Options::default()).unwrap();
    assert_has(&lab.pay(&rest).unwrap()[0].to_string(), "74.5 USDI (sUDT");
    // With none left, a rerun must still be the same order.
    assert_eq!(alone().unwrap(), [(Some(hash(&real)), 25_500_000)]);

    let order = payout(&lab, "@1,1 USDI", &naming(&[&fake])).unwrap();
    assert_eq!(order.payees[0].amount, 100);
    lab.pay(&order).unwrap();
    for script in [real, fake] {
        assert_fails(alone(), &type_hash(&script));
    }
}

#[test]
fn a_unit_is_understood_or_refused() {
    let lab = Lab::new();
    let usdi = lab.named_token(1, "USDI", 6, 1);
    let seal = lab.named_token(2, "SEAL", 8, 1);
    let (nameless, code_cell) = lab.sudt(3);
    lab.issue_with(assets::token(&lab.lock, &nameless, 1, b""), &code_cell);
    let with_hash = |list: &str| list.replace("HASH", &type_hash(&usdi));
    let in_base_units = |scripts| Options {
        in_base_units: true,
        ..naming(scripts)
    };
    let (none, named) = (Options::default(), naming(&[&usdi]));
    let only_usdi = [&usdi];

    for (list, options) in [
        ("@1,2500,USDI", &named),
        ("Recipient,Token,Amount\n@1,USDI,2500", &named),
        ("address,Amount (USDI)\n@1,2500", &named),
        ("@1 2500 USDI", &named),
        ("@1,2500 USDI,HASH", &none),
        ("@1,2500000000", &in_base_units(&only_usdi)),
        ("@1,2500000000,HASH", &in_base_units(&[])),
    ] {
        let read = meaning(&lab, &with_hash(list), options).unwrap();
        assert_eq!(read, [(Some(hash(&usdi)), 2_500_000_000)], "{list}");
    }

    for (list, options, fault) in [
        ("@1,25", &named, "25 could be USDI or its base units"),
        ("@1,25,HASH", &none, "25 could be USDI or its base units"),
        ("@1,25", &naming(&[&nameless]), "can only be base units"),
        ("@1,250", &naming(&[&usdi, &seal]), "does not say which"),
        ("@1,250", &in_base_units(&[]), "does not say which"),
        ("@1,25 USDI", &in_base_units(&only_usdi), "counts whole"),
        ("@1,2.5", &in_base_units(&only_usdi), "a whole number"),
        ("@1,0.0000001 USDI", &named, "at most 6 decimals"),
        ("@1,250 CKB", &named, "is named, but no amount is in it"),
        ("@1,250 SEAL,HASH", &none, "is not called SEAL"),
        ("@1,250 SEAL,USDI", &named, "units that differ"),
        ("@1,250 CKB,USDI", &named, "units that differ"),
        ("@1,250 shannons,CKB", &none, "units that differ"),
        ("@1,250 USD", &none, "\"USD\" is neither CKB nor"),
        ("@1,$250", &none, "\"$\" is neither CKB nor"),
        ("@1,250k", &none, "\"k\" is neither CKB nor"),
    ] {
        assert_fails(meaning(&lab, &with_hash(list), options), fault);
    }
}

#[test]
fn a_list_mixes_assets_in_one_transaction() {
    let lab = Lab::new();
    lab.issue(plain(&lab.lock, 2000));
    let usdi = lab.named_token(1, "USDI", 6, 100_000_000);
    let seal = lab.named_token(2, "SEAL", 0, 7);
    let list = "address,asset,amount\n@1,USDI,2.5\n@1,CKB,300\n@2,SEAL,7\n@3,USDI,1";
    let order = payout(&lab, list, &naming(&[&usdi, &seal])).unwrap();
    assert_eq!(lab.pay(&order).unwrap().len(), 1);
    let [ann, bob, cho] = [1, 2, 3].map(|it| lab.cells(&secp_lock(&[it; 20])));
    assert_eq!(amounts(&ann, &usdi), [(2_500_000, vec![])]);
    assert_eq!(ckb_sphincs_core::cell::total(&ann), (142 + 300) * CKB);
    assert_eq!(amounts(&bob, &seal), [(7, vec![])]);
    assert_eq!(amounts(&cho, &usdi), [(1_000_000, vec![])]);
    let own = lab.cells(&lab.lock);
    assert_eq!(amounts(&own, &usdi), [(96_500_000, vec![])]);
    assert_eq!(amounts(&own, &seal), []);
}

#[test]
fn an_address_is_paid_twice_only_if_the_user_says_so_or_owns_it() {
    let lab = Lab::new();
    let none = Options::default();
    let list = "@1,100\n@2,100\n@1,100\n@2,200";
    assert_fails(
        meaning(&lab, list, &none),
        "row 1, row 3: the same address and amount\n  row 2, row 4: the same address",
    );
    let allowed = Options {
        allow_repeats: true,
        ..Options::default()
    };
    assert_eq!(meaning(&lab, list, &allowed).unwrap().len(), 4);
    let own = Network::TESTNET.address(&lab.lock).unwrap();
    let split = format!("{own},100\n").repeat(2);
    assert_eq!(meaning(&lab, &split, &none).unwrap().len(), 2);
}
