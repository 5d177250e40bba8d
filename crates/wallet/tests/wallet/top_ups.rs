//! Paying tokens to anyone-can-pay addresses, under the real lock.

use ckb_sphincs_core::cell::{total, with_capacity};
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_testkit::assets::{amounts, plain, token, type_hash};
use ckb_sphincs_wallet::orders::{Payout, TokenTransfer, WithInputs};
use ckb_sphincs_wallet::payees::Options;

use super::*;

/// A payer with 100 base units in one cell, and no plain CKB.
struct Shop {
    lab: Lab,
    script: Script,
    code_cell: OutPoint,
    lock_code: OutPoint,
    held: OutPoint,
}

fn address(args: &[u8]) -> Script {
    script_of(&sdk_binary("anyone_can_pay"), args)
}

impl Shop {
    fn new(lab: Lab) -> Self {
        let (script, code_cell) = lab.sudt_by_type();
        let (cell, data) = token(&lab.lock, &script, 100, b"");
        Self {
            held: lab.issue_with((with_capacity(&cell, 155 * CKB), data), &code_cell),
            lock_code: lab.issue(code(sdk_binary("anyone_can_pay"), None)),
            lab,
            script,
            code_cell,
        }
    }

    fn open_account(&self, lock: &Script, amount: u128) {
        let (cell, data) = token(lock, &self.script, amount, b"");
        let deps = [dep(&self.code_cell), dep(&self.lock_code)];
        self.lab.chain.issue(cell, data, &deps);
    }

    fn order(&self, lock: &Script, amount: Option<u128>) -> TokenTransfer {
        TokenTransfer {
            to: self.lab.wallet.destination(lock.clone(), true).unwrap(),
            ..tokens::order(&self.lab, &self.script, amount)
        }
    }

    fn at(&self, lock: &Script) -> Vec<u128> {
        let held = amounts(&self.lab.cells(lock), &self.script);
        held.into_iter().map(|it| it.0).collect()
    }
}

#[test]
fn an_asset_account_is_topped_up_and_costs_the_payer_no_cell() {
    for lab in [
        Lab::new(),
        Lab::with("slh-dsa-sha2-128f", LockKind::AllInOne),
    ] {
        let shop = Shop::new(lab);
        let payee = address(&[1; 20]);
        shop.open_account(&payee, 1000);
        let order = WithInputs {
            order: Box::new(shop.order(&payee, Some(30))),
            inputs: vec![shop.held.clone()],
        };
        let name = type_hash(&shop.script);
        let line =
            format!("to      30 of sUDT token {name} (base units), added to an asset account");

        let file = TxFile::parse(&shop.lab.export(&order).unwrap()).unwrap();
        let offline = Review::of(&file.draft, shop.lab.wallet.registry()).unwrap();
        assert_has(&offline.to_string(), &line);
        assert_has(&shop.lab.pay(&order).unwrap()[0].to_string(), &line);
        assert_eq!(shop.at(&payee), [1030]);

        shop.lab.pay(&shop.order(&payee, None)).unwrap();
        assert_eq!(shop.at(&payee), [1100]);
        assert_eq!(total(&shop.lab.cells(&payee)), 142 * CKB);
        assert!(total(&shop.lab.cells(&shop.lab.lock)) > 154 * CKB);
    }
}

#[test]
fn with_no_account_the_new_cell_is_at_the_very_address_that_was_given() {
    let shop = Shop::new(Lab::new());
    shop.lab.issue(plain(&shop.lab.lock, 1000));
    let payee = address(&[1; 20]);
    let others = [address(&[1; 21]), secp_lock(&[1; 20])];
    others.iter().for_each(|lock| shop.open_account(lock, 5));
    shop.lab.pay(&shop.order(&payee, Some(30))).unwrap();
    assert_eq!(shop.at(&payee), [30]);
    assert_eq!(others.map(|lock| shop.at(&lock)), [[5], [5]]);
}

#[test]
fn what_the_lock_would_refuse_is_explained() {
    let shop = Shop::new(Lab::new());
    let lab = &shop.lab;
    lab.issue(plain(&lab.lock, 1000));
    let payee = address(&[&[1; 20][..], &[0, 1]].concat());
    shop.open_account(&payee, 0);
    assert_fails(
        lab.pay(&shop.order(&payee, Some(9))),
        "takes no less than 10 of",
    );
    let to = lab.wallet.network().address(&payee).unwrap();
    let name = type_hash(&shop.script);
    let options = Options {
        in_base_units: true,
        allow_unknown_lock: true,
        allow_repeats: true,
        ..Options::default()
    };
    for second in ["CKB", &name] {
        let list = format!("{to},10,{name}\n{to},70,{second}");
        let from = lab.sources();
        let order = Payout {
            payees: lab.wallet.payees_in_csv(&from, &list, &options).unwrap(),
            from,
            type_deps: Vec::new(),
        };
        assert_fails(lab.pay(&order), "pay its other rows apart");
    }
    lab.pay(&shop.order(&payee, Some(10))).unwrap();
    assert_eq!(shop.at(&payee), [10]);
}

#[test]
fn a_top_up_cannot_hide_ckb_that_goes_to_the_account() {
    let shop = Shop::new(Lab::new());
    let payee = address(&[1; 20]);
    shop.open_account(&payee, 1000);
    let text = shop.lab.export(&shop.order(&payee, Some(30))).unwrap();
    let draft = TxFile::parse(&text).unwrap().draft;
    let with_more = |shannons: u64| {
        let mut outputs = Vec::from_iter(draft.unsigned().outputs());
        outputs[0] = with_capacity(&outputs[0], 142 * CKB + shannons);
        let tx = draft.unsigned().as_advanced_builder().set_outputs(outputs);
        let owners = [draft.groups()[0].owner.clone()];
        Draft::new(&tx.build(), draft.inputs().into(), &owners, draft.facts())
    };
    with_more(0).unwrap();
    assert_fails(with_more(1), "does not belong to the keys given");
}
