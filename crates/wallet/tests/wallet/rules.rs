//! The rules about money that every front end gets from this crate.

use std::cell::Cell;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::cell::{smallest, total};
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::signer::{Identity, Signer};
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_core::system::{data_hash, permanent_lock};
use ckb_sphincs_core::{ErrorKind, Result, error};
use ckb_sphincs_testkit::assets::plain;
use ckb_sphincs_testkit::*;
use ckb_sphincs_wallet::orders::{Deploy, Keeper, Order, Payout, Sweep, TokenTransfer, Transfer};
use ckb_sphincs_wallet::payees::Options;
use ckb_sphincs_wallet::report::ledger::{self, Amount};
use ckb_sphincs_wallet::{Cause, Holder, LockChoice};
use ckb_types::H256;
use ckb_types::packed::Script;

use crate::Lab;

/// Counts its signatures, and can be made to spoil them.
struct Watched<'k> {
    key: &'k SecretKey,
    signatures: Cell<usize>,
    is_faulty: bool,
}

impl Signer for Watched<'_> {
    fn identity(&self) -> Identity {
        self.key.identity()
    }

    fn sign_message(&self, message: &[u8; 32]) -> Result<Vec<u8>> {
        self.signatures.update(|count| count + 1);
        let mut signature = self.key.sign_message(message)?;
        signature[100] ^= u8::from(self.is_faulty);
        Ok(signature)
    }
}

fn transfer(lab: &Lab, to: &Script) -> Transfer {
    Transfer {
        from: lab.sources(),
        to: lab.to(to),
        amount: 100 * CKB,
    }
}

fn payout(lab: &Lab, rows: &[(&Script, &str)]) -> Payout {
    let row = |(to, rest): &(&Script, &str)| {
        format!("{},{rest}\n", lab.wallet.network().address(to).unwrap())
    };
    let options = Options {
        allow_repeats: true,
        ..Options::default()
    };
    let from = lab.sources();
    let text = String::from_iter(rows.iter().map(row));
    Payout {
        payees: lab.wallet.payees_in_csv(&from, &text, &options).unwrap(),
        from,
        type_deps: Vec::new(),
    }
}

#[test]
fn a_payment_to_another_address_of_the_signer_is_rehearsed_with_that_key() {
    let lab = Lab::with("slh-dsa-sha2-128f", LockKind::AllInOne);
    lab.issue(plain(&lab.lock, 1000));
    let code = lab.wallet.registry().code_of(&lab.lock).unwrap();
    let own = code.lock(&lab.holder().owners(&code)[1]);
    let sign = |to: &Script, is_faulty| {
        let key = Watched {
            key: &lab.key,
            signatures: Cell::new(0),
            is_faulty,
        };
        let payment = lab.wallet.preview(&transfer(&lab, to)).unwrap();
        payment.sign(&key).map(|_| key.signatures.get())
    };
    assert_eq!(sign(&secp_lock(&[1; 20]), false).unwrap(), 1);
    assert_eq!(sign(&lab.lock, false).unwrap(), 1);
    assert!(sign(&own, false).unwrap() > 1);
    assert_fails(sign(&own, true), "the rehearsal failed");
}

#[test]
fn only_a_permanent_copy_with_no_record_is_adopted() {
    let mut lab = Lab::new();
    let code = embedded(LockKind::AllInOne);
    Deploy::check_is_needed(lab.wallet.codes(), &code, &Keeper::Nobody).unwrap();
    let permanent = permanent_lock();
    let cell = lab.issue(smallest(&permanent, None, code.binary.clone()));

    let refusal = Deploy::check_is_needed(lab.wallet.codes(), &code, &Keeper::Nobody).unwrap_err();
    let copy = Deploy::copy_to_adopt(&refusal).unwrap();
    assert_eq!(*copy, code.deployed_at(cell));

    lab.wallet.add_deployment(copy.clone()).unwrap();
    let refusal = Deploy::check_is_needed(lab.wallet.codes(), &code, &Keeper::Nobody).unwrap_err();
    assert!(matches!(
        refusal.cause(),
        Some(Cause::AlreadyDeployed { .. })
    ));
    assert_eq!(Deploy::copy_to_adopt(&refusal), None);
}

#[test]
fn a_ledger_gives_each_payee_and_memo_a_row_and_adds_up_to_the_balance() {
    let lab = Lab::new();
    lab.issue(plain(&lab.lock, 1000));
    let [ann, bob] = [1, 2].map(|byte| secp_lock(&[byte; 20]));
    let rows = [
        (&ann, "100,\"=1, \"\"a\"\"\""),
        (&bob, "200"),
        (&lab.lock, "150,kept"),
    ];
    let fee = lab.pay(&payout(&lab, &rows)).unwrap()[0].fee;

    let events = lab.wallet.history(std::slice::from_ref(&lab.lock)).unwrap();
    let entries = Vec::from_iter(events.iter().flat_map(ledger::entries));
    let ckb = i128::from(CKB);
    let expected = [1000 * ckb, -100 * ckb, -200 * ckb, 0, -i128::from(fee)];
    assert!(
        entries
            .iter()
            .map(|it| it.amount.clone())
            .eq(expected.map(Amount::Ckb))
    );
    assert_eq!(entries[2].to, [bob]);
    assert_eq!(entries[4].fee, Some(fee));
    let held = total(&lab.cells(&lab.lock));
    assert_eq!(expected.iter().sum::<i128>(), held.into());

    let text = ledger::to_csv(lab.wallet.network(), &events, Default::default());
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let rows: Vec<_> = reader.records().map(|row| row.unwrap()).collect();
    assert_eq!(&rows[1][5], "-100.00000000");
    assert_eq!(&rows[1][8], "'=1, \"a\"");
    assert_eq!(&rows[3][5], "0.00000000");
}

#[test]
fn only_a_multisig_has_an_address_when_the_node_is_missing() {
    let lab = Lab::with("slh-dsa-sha2-128f", LockKind::AllInOne);
    let any = LockChoice::default();
    let keys = [2, 3].map(|seed| key("slh-dsa-sha2-128f", seed).public_key().clone());
    let config = Config::new(0, 2, keys.into()).unwrap();
    let shared = Holder::Multisig(lab.wallet.funds().new_multisig(config, &any).unwrap());

    let no_node = error!(Node, "it did not answer");
    assert_eq!(shared.network_despite(&no_node), Some(lab.wallet.network()));
    assert_eq!(
        shared.network_despite(&error!(File, "the store is damaged")),
        None
    );
    assert_eq!(lab.holder().network_despite(&no_node), None);

    for holder in [&shared, &lab.holder()] {
        let checked = lab.wallet.funds().receiving(holder, &any).unwrap();
        let unchecked = holder
            .receiving_unchecked(lab.wallet.registry(), &any)
            .unwrap();
        assert_eq!(checked.place.address, unchecked.place.address);
    }
    let elsewhere = Registry::new(Network::MAINNET, Vec::new());
    let refusal = shared.receiving_unchecked(&elsewhere, &any).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Refused);
}

/// Stores hold hashes of these texts, so a change would let a rerun pay again.
#[test]
fn the_names_and_terms_of_transfers_never_change() {
    let lab = Lab::new();
    let payee = secp_lock(&[1; 20]);
    let from = format!("{:#x}", lab.lock.calc_script_hash());
    let to = format!("{:#x}", payee.calc_script_hash());
    let token = H256([7; 32]);
    let in_token = |amount| TokenTransfer {
        from: lab.sources(),
        to: lab.to(&payee),
        token: token.clone(),
        amount,
        type_deps: Vec::new(),
    };
    let sweep = Sweep {
        from: lab.sources(),
        to: lab.to(&payee),
    };
    let orders: [(&dyn Order, &str); _] = [
        (&transfer(&lab, &payee), "10000000000"),
        (&payout(&lab, &[(&payee, "100,a memo")]), "10000000000"),
        (&in_token(Some(5)), &format!("5 of {token:#x}")),
        (&in_token(None), &format!("all of {token:#x}")),
        (&sweep, "all"),
    ];
    for (order, what) in orders {
        assert_eq!(order.terms().unwrap(), format!("{what} to {to}"));
        assert_eq!(order.names()[0], format!("{what} from {from} to {to}"));
    }

    let list = payout(&lab, &[(&payee, "200"), (&payee, "100")]);
    let terms = format!("10000000000 to {to}\n20000000000 to {to}");
    let hash = data_hash(terms.as_bytes());
    assert_eq!(list.terms().unwrap(), terms);
    assert_eq!(list.names()[0], format!("list {hash:#x} from {from}"));
}
