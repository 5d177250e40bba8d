//! What was paid, begun or built with an earlier release arrives once.

use ckb_sphincs_wallet::chain::{CellState, Ledger, Pool};
use ckb_types::H256;
use serde_json::json;

use super::*;

const SECOND: Release = Release::SECOND;

#[track_caller]
fn assert_resumes(scene: &Scene, release: Release, name: &str) {
    let report = scene.json(&rerun(release, name));
    let transaction = &report["transactions"][0];
    let hash = H256::from(release.tx_hash(name));
    assert_eq!(transaction["tx_hash"], json!(hash), "{name}");
    assert_eq!(transaction["resumed"], true, "{name}");
    assert_eq!(scene.arrivals(name), 1, "{name}");
}

fn sign(scene: &Scene, name: &str) {
    scene.json(&format!(
        "tx sign {name}.json --key-file key.json --yes --out signed.json"
    ));
}

#[test]
fn a_note_makes_its_command_a_rerun_once() {
    for release in [Release::FIRST, SECOND] {
        let scene = Scene::left_by(release);
        assert_resumes(&scene, release, "unreported");
        scene.json(&rerun(release, "unreported"));
        assert_eq!(scene.arrivals("unreported"), 2);

        // That payment kept off the cell of the lost one, whose rerun spends it.
        scene.json(&rerun(release, "unsettled"));
        assert_eq!(scene.arrivals("unsettled"), 1);
    }
}

#[test]
fn an_id_stays_paid_and_keeps_its_terms() {
    let scene = Scene::left_by(SECOND);
    for name in ["final", "anew"] {
        let status = scene.json(&format!("tx status --id {name}"));
        assert_eq!(status["status"], "committed");
        assert_resumes(&scene, SECOND, name);
    }
    sign(&scene, "sent");
    assert_resumes(&scene, SECOND, "sent");
    for id in ["final", "sent", "filed", "parent"] {
        let other = format!("{} --id {id}", transfer("other", 100));
        scene.refuses(&other, "other recipients or amounts");
    }
    assert_eq!(scene.arrivals("other"), 0);
}

#[test]
fn the_outbox_is_sent_again_parents_first() {
    let scene = Scene::left_by(SECOND);
    scene.json(&transfer("next", 100));
    for name in ["parent", "child", "next"] {
        assert_eq!(scene.arrivals(name), 1, "{name}");
    }
    let child = scene
        .chain
        .transactions(&[SECOND.tx_hash("child")])
        .unwrap();
    assert!(child[0].is_some());
    assert_resumes(&scene, SECOND, "parent");
}

#[test]
fn open_files_keep_their_cells_and_can_be_sent() {
    let scene = Scene::left_by(SECOND);
    let to = payee("rest");
    scene.json(&format!(
        "transfer --key-file key.json --to {to} --all --yes"
    ));
    let states = scene.chain.cell_states(&scene.cells[4..6]).unwrap();
    assert_eq!(states, [CellState::Live; 2]);
    for name in ["filed", "open"] {
        sign(&scene, name);
        scene.json("tx send signed.json --yes");
        std::fs::remove_file(scene.path("signed.json")).unwrap();
        assert_eq!(scene.arrivals(name), 1);
    }
    scene.json(&format!("{} --id filed", transfer("filed", 100)));
    assert_eq!(scene.arrivals("filed"), 1);
}

#[test]
fn what_is_unfinished_is_listed() {
    let scene = Scene::left_by(SECOND);
    let list = scene.json("tx list")["payments"].take();
    let status = |name| {
        let hash = json!(H256::from(SECOND.tx_hash(name)));
        let mut payments = list.as_array().unwrap().iter();
        let payment = payments.find(|it| it["tx_hash"] == hash);
        payment.map(|it| it["status"].as_str().unwrap())
    };
    assert_eq!(["filed", "open"].map(status), [Some("built"); 2]);
    assert_eq!(
        ["unsettled", "parent", "child"].map(status),
        [Some("dropped"); 3]
    );
    assert_eq!(status("unreported"), Some("committed"));
    assert_eq!(["final", "plain", "anew"].map(status), [None; 3]);
}

#[test]
fn history_shows_the_memos() {
    let history = Scene::left_by(SECOND).text("history --key-file key.json");
    assert_has(&history, "memo of final");
    assert_has(&history, "memo of plain");
}
