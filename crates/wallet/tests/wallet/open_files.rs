//! Tokens and DAO cells that are in an open transaction file.

use ckb_sphincs_core::asset::dao;
use ckb_sphincs_testkit::assets::{plain, token};
use ckb_sphincs_wallet::orders::{Plan, Request, Which};
use ckb_sphincs_wallet::payment::Remark;

use super::*;

fn build(lab: &Lab, order: &dyn Order) -> (Plan, Vec<Remark>) {
    let build = lab.wallet.begin_file(order, None).unwrap();
    let built = (build.plan().clone(), build.remarks().to_vec());
    build.finish("tx.json", |_| Ok(())).unwrap();
    built
}

#[test]
fn a_dao_cell_can_be_built_again_and_all_says_what_it_leaves() {
    let lab = Lab::new();
    let [first, _] = [500, 600].map(|ckb| {
        lab.issue(plain(&lab.lock, ckb));
        lab.issue(dao::deposit(&lab.lock, ckb * CKB))
    });
    let one = Request {
        from: lab.sources(),
        which: Which::One(first),
    };
    assert!(build(&lab, &one).1.is_empty());
    assert!(matches!(build(&lab, &one).1[..], [Remark::Conflicts(_)]));
    let (all, _) = build(&lab, &super::dao::request(&lab));
    assert_has(
        &all.notes
            .iter()
            .map(ToString::to_string)
            .collect::<String>(),
        "it leaves 1 cell to open files",
    );
}

#[test]
fn all_of_a_token_says_what_it_leaves() {
    let lab = Lab::new();
    let (script, code_cell) = lab.sudt(1);
    for amount in [900, 800] {
        lab.issue(plain(&lab.lock, amount));
        lab.issue_with(token(&lab.lock, &script, amount.into(), b""), &code_cell);
    }
    assert_eq!(
        build(&lab, &tokens::order(&lab, &script, Some(5)))
            .0
            .notes
            .len(),
        0
    );
    let (all, _) = build(&lab, &tokens::order(&lab, &script, None));
    assert_has(
        &all.notes
            .iter()
            .map(ToString::to_string)
            .collect::<String>(),
        "it leaves 1 cell to open files",
    );
}
