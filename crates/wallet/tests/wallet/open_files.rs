//! Tokens and DAO cells that are in an open transaction file.

use ckb_sphincs_core::asset::dao;
use ckb_sphincs_testkit::assets::{plain, token};
use ckb_sphincs_wallet::orders::{Plan, Request, Which};
use ckb_types::H256;

use super::*;

/// An empty name is no id.
fn build(lab: &Lab, order: &dyn Order, name: &str, replaces: Option<&H256>) -> Result<Plan> {
    let id = name.parse().ok();
    let build = lab
        .wallet
        .payments()
        .begin_file(order, id.as_ref(), replaces)?;
    let plan = build.plan().clone();
    build.finish("tx.json", |_| Ok(()))?;
    Ok(plan)
}

fn notes(plan: &Plan) -> String {
    plan.notes.iter().map(ToString::to_string).collect()
}

#[test]
fn a_dao_cell_is_built_again_only_as_a_replacement_and_all_says_what_it_leaves() {
    let lab = Lab::new();
    let [first, _] = [500, 600].map(|ckb| {
        lab.issue(plain(&lab.lock, ckb));
        lab.issue(dao::deposit(&lab.lock, ckb * CKB))
    });
    let one = Request {
        which: Which::One(first.clone()),
        ..super::dao::request(&lab)
    };
    let hash = build(&lab, &one, "", None).unwrap().drafts[0]
        .unsigned()
        .hash();
    assert_fails(build(&lab, &one, "", None), "held by the open file tx.json");
    let again = build(&lab, &one, "", Some(&hash.into())).unwrap();
    assert_eq!(again.drafts[0].inputs()[0].out_point, first);
    let all = build(&lab, &super::dao::request(&lab), "", None).unwrap();
    assert_has(&notes(&all), "it leaves 1 cell to open files");
}

#[test]
fn all_of_a_token_says_what_it_leaves() {
    let lab = Lab::new();
    let (script, code_cell) = lab.sudt(1);
    for amount in [900, 800] {
        lab.issue(plain(&lab.lock, amount));
        lab.issue_with(token(&lab.lock, &script, amount.into(), b""), &code_cell);
    }
    let some = build(&lab, &tokens::order(&lab, &script, Some(5)), "", None);
    assert_eq!(notes(&some.unwrap()), "");
    let all = tokens::order(&lab, &script, None);
    assert_fails(build(&lab, &all, "", None), "a payee in common");
    let all = build(&lab, &all, "rest", None).unwrap();
    assert_has(&notes(&all), "it leaves 1 cell to open files");
}
