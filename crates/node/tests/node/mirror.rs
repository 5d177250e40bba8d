//! A mirror answers as its node does, whatever the chain does, and asks little.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_node::{EmbeddedChain, Mirror};
use ckb_sphincs_testkit::relay::Traffic;
use ckb_sphincs_testkit::server::Fault;
use ckb_sphincs_testkit::{CKB, ChainExt, assert_fails, memory_wallet, output};
use ckb_sphincs_wallet::Whose;
use ckb_sphincs_wallet::chain::{CellState, Chain, Index, Ledger, Pool, Search};
use ckb_types::packed::{OutPoint, Script};
use ckb_types::prelude::*;
use serde_json::json;

use crate::endpoints::Scene;

const OWNERS: [u8; 3] = [1, 2, 3];

/// All that a chain says of the owners, and of everyone under their lock.
fn answers(scene: &Scene, chain: &dyn Chain) -> Vec<String> {
    chain.info().unwrap();
    let locks = OWNERS.map(|owner| scene.open.lock(owner));
    let anyone: Script = locks[0].clone().as_builder().args([0u8; 0].pack()).build();
    let mut searches = Vec::from_iter(locks.iter().map(Search::exact));
    searches.push(Search::prefix(&anyone));
    let mut cells = chain.cells(&searches).unwrap();
    cells.sort_by_key(|it| it.cell.out_point.clone());
    let mut out_points = Vec::from_iter(cells.iter().map(|it| it.cell.out_point.clone()));
    out_points.extend(scene.cells.clone());
    let mut answers = vec![
        format!("{cells:?}"),
        format!("{:?}", chain.cell_states(&out_points).unwrap()),
        format!("{:?}", chain.are_used(&searches).unwrap()),
        format!("{:?}", chain.pooled().unwrap()),
    ];
    let histories = locks.iter().map(|it| chain.history(it, 4).unwrap());
    for mentions in histories.chain([chain.history_under(&anyone, 1000).unwrap()]) {
        let places = Vec::from_iter(mentions.iter().map(|it| (it.block, &it.tx_hash)));
        answers.push(format!("{places:?}"));
    }
    let mut hashes = Vec::from_iter(out_points.iter().map(OutPoint::tx_hash));
    hashes.push(scene.payment().hash());
    let found = chain.transactions(&hashes).unwrap().into_iter();
    let found = Vec::from_iter(found.map(|tx| tx.map(|tx| tx.hash())));
    answers.push(format!("{found:?}"));
    answers
}

/// Returns what that took.
#[track_caller]
fn assert_current(scene: &Scene, mirror: &Mirror) -> Traffic {
    scene.relay.take_traffic();
    assert_eq!(answers(scene, mirror), answers(scene, &*scene.chain));
    scene.relay.take_traffic()
}

fn lists_cells(traffic: &Traffic) -> bool {
    !traffic.params_of("get_cells").is_empty()
}

fn filled() -> (Scene, Mirror) {
    let scene = Scene::new();
    let mirror = Mirror::new(scene.connect());
    assert!(lists_cells(&assert_current(&scene, &mirror)));
    (scene, mirror)
}

/// Runs `event` just before each of the next `count` listings of owner 1, and `after` just after.
fn around_listings(
    scene: &Scene,
    count: usize,
    event: impl Fn(&EmbeddedChain) + Send + Sync + 'static,
    after: impl Fn(&EmbeddedChain) + Send + Sync + 'static,
) {
    let (chain, seen) = (scene.chain.clone(), AtomicUsize::new(0));
    scene.relay.on("get_cells", move |call| {
        let is_first_page = call.params[0]["script"]["args"] == "0x01" && call.params[3].is_null();
        if !is_first_page || seen.fetch_add(1, SeqCst) >= count {
            return call.forward();
        }
        event(&chain);
        let page = call.forward();
        after(&chain);
        page
    });
}

#[test]
fn the_calls_for_a_page_do_not_grow_with_the_history() {
    let calls_with = |payments: usize| {
        let scene = Scene::new();
        let lock = scene.open.lock(1);
        let pay = || {
            let source = scene.open.fund(&scene.chain, 2, 101 * CKB);
            scene
                .chain
                .insert(&scene.open.spend(&[source], &[(1, 100 * CKB)]));
        };
        (0..payments).for_each(|_| pay());
        let mirror = Arc::new(Mirror::new(scene.connect()));
        let page = |start: usize| {
            scene.relay.take_traffic();
            let wallet = memory_wallet(mirror.clone());
            let total = wallet.statement(Whose::Address(&lock)).unwrap().total();
            let locks = std::slice::from_ref(&lock);
            let events = wallet.recent_history(locks, start..start + 1).unwrap();
            assert_eq!(events[0].change, i128::from(100 * CKB));
            (total / CKB / 100, scene.relay.take_traffic().calls())
        };
        let count = payments as u64 + 3;
        assert_eq!(page(0).0, count);
        mirror.read_ahead().unwrap();
        let (again, oldest) = (page(0), page(payments - 1));
        mirror.read_ahead().unwrap();
        pay();
        let after_payment = page(0);
        assert_eq!(
            [again.0, oldest.0, after_payment.0],
            [count, count, count + 1]
        );
        mirror.read_ahead().unwrap();
        scene.relay.take_traffic();
        mirror.read_ahead().unwrap();
        assert_eq!(scene.relay.take_traffic().calls(), 0);
        [again.1, oldest.1, after_payment.1]
    };
    let calls = calls_with(5);
    assert_eq!(calls, [9, 9, 16]);
    assert_eq!(calls_with(60), calls);
}

#[test]
fn the_pool_and_new_blocks_show_at_once_with_no_new_listing() {
    let (scene, mirror) = filled();
    let (chain, payment) = (&scene.chain, scene.payment());
    let rival = scene.open.spend(&scene.cells[..1], &[(3, 98 * CKB)]);
    let onward = (scene.open).spend(&[OutPoint::new(rival.hash(), 0)], &[(2, 97 * CKB)]);
    chain.pause();
    let events: [&dyn Fn(); 7] = [
        &|| chain.submit(&payment).unwrap(),
        &|| chain.remove(&payment.hash()),
        &|| chain.submit(&payment).unwrap(),
        &|| chain.submit(&rival).unwrap(),
        &|| chain.submit(&onward).unwrap(),
        &|| chain.mine(3),
        &|| _ = scene.open.fund(chain, 3, 100 * CKB),
    ];
    for event in events {
        event();
        assert!(!lists_cells(&assert_current(&scene, &mirror)));
    }
    assert_fails(mirror.send(&payment), "only shows funds");
}

#[test]
fn the_search_for_permanent_code_is_repeated_only_when_a_block_changes_its_answer() {
    let (scene, mirror) = filled();
    let lock = permanent_lock();
    let deploy = |len| (scene.chain).issue(output(&lock, 5000 * CKB), vec![7; len].into(), &[]);
    let search = || {
        mirror.info().unwrap();
        scene.relay.take_traffic();
        let found = mirror.cells_by_size(&lock, 1234..1235).unwrap();
        (found, lists_cells(&scene.relay.take_traffic()))
    };
    assert_eq!(search(), (vec![], true));
    deploy(1235);
    assert_eq!(search(), (vec![], false));
    let code = deploy(1234);
    assert_eq!(search(), (vec![code.clone()], true));
    assert_eq!(search(), (vec![code], false));
    scene.chain.reorganise(1);
    assert_eq!(search(), (vec![], true));
}

#[test]
fn a_reorganisation_costs_a_listing_only_if_it_undoes_a_change() {
    let (scene, mirror) = filled();
    let chain = &scene.chain;
    chain.submit(&scene.payment()).unwrap();
    chain.mine(2);
    assert_current(&scene, &mirror);
    chain.reorganise(2);
    assert!(!lists_cells(&assert_current(&scene, &mirror)));

    // The payment goes back to the pool, and is then lost.
    chain.reorganise(4);
    assert!(lists_cells(&assert_current(&scene, &mirror)));
    assert_eq!(
        mirror.cell_states(&scene.cells).unwrap()[0],
        CellState::SpentInPool
    );
    chain.clear_pool();
    assert!(!lists_cells(&assert_current(&scene, &mirror)));
    assert_eq!(
        mirror.cell_states(&scene.cells).unwrap()[0],
        CellState::Live
    );
}

#[test]
fn a_listing_does_not_outlive_the_block_that_it_was_read_at() {
    let scene = Scene::new();
    let mirror = Mirror::new(scene.connect());
    mirror.info().unwrap();
    scene.chain.submit(&scene.payment()).unwrap();
    assert_current(&scene, &mirror);
    scene.chain.reorganise(1);
    assert_current(&scene, &mirror);
}

#[test]
fn it_stays_right_through_a_long_run_of_payments_and_forks() {
    let (scene, mirror) = filled();
    let chain = &scene.chain;
    chain.mine(3);
    chain.pause();
    let floor = chain.tip().unwrap().number();
    let mut seed = 7u64;
    let mut pick = |count: u64| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) % count
    };
    for _ in 0..80 {
        let [from, to] = [(); 2].map(|()| OWNERS[pick(3) as usize]);
        match pick(8) {
            0..=2 => {
                if let Some(listed) = chain.cells_of(&scene.open.lock(from)).unwrap().pop() {
                    let output = (to, listed.cell.capacity() - CKB / 100 * (1 + pick(9)));
                    let payment = scene.open.spend(&[listed.cell.out_point], &[output]);
                    chain.send(&payment).unwrap();
                }
            }
            3 | 4 => chain.mine(1 + pick(2)),
            5 => _ = scene.open.fund(chain, to, 100 * CKB),
            6 => chain.reorganise((1 + pick(3)).min(chain.tip().unwrap().number() - floor)),
            _ => chain.clear_pool(),
        }
        if pick(3) > 0 {
            assert_current(&scene, &mirror);
            mirror.read_ahead().unwrap();
        }
    }
}

#[test]
fn a_block_that_comes_and_goes_during_a_listing_leaves_no_trace() {
    let scene = Scene::new();
    let (mirror, payment) = (Mirror::new(scene.connect()), scene.payment());
    let undo = |chain: &EmbeddedChain| {
        chain.reorganise(1);
        chain.clear_pool();
    };
    around_listings(&scene, 1, move |it| it.submit(&payment).unwrap(), undo);
    assert_current(&scene, &mirror);
    assert_current(&scene, &mirror);
}

#[test]
fn a_listing_is_kept_although_blocks_come_faster_than_it() {
    let scene = Scene::new();
    let (mirror, payment) = (Mirror::new(scene.connect()), scene.payment());
    let pay = move |chain: &EmbeddedChain| drop(chain.send(&payment));
    around_listings(&scene, usize::MAX, |it| it.mine(2), pay);
    assert_current(&scene, &mirror);
    assert!(!lists_cells(&assert_current(&scene, &mirror)));
}

#[test]
fn nothing_is_kept_from_an_indexer_on_another_fork_or_beside_a_hidden_pool() {
    let faults: [fn(&Scene); 2] = [
        |scene| {
            let edit = |_: &_, tip: &mut serde_json::Value| {
                tip["block_hash"] = json!(format!("0x{}", "11".repeat(32)));
            };
            scene.relay.edit("get_indexer_tip", edit);
        },
        |scene| scene.chain.set_pool_hidden(true),
    ];
    for fault in faults {
        let scene = Scene::new();
        let mirror = Mirror::new(scene.connect());
        fault(&scene);
        for _ in 0..2 {
            assert!(lists_cells(&assert_current(&scene, &mirror)));
        }
    }
}

#[test]
fn it_starts_again_after_a_long_gap_or_a_block_that_it_cannot_read() {
    let (scene, mirror) = filled();
    scene.chain.mine(201);
    let traffic = assert_current(&scene, &mirror);
    assert!(lists_cells(&traffic) && traffic.params_of("get_block_by_number").is_empty());

    (scene.relay).on("get_block_by_number", |_| {
        Err(Fault::Error(-1, "no".into()))
    });
    scene.chain.submit(&scene.payment()).unwrap();
    assert!(lists_cells(&assert_current(&scene, &mirror)));
}

#[test]
fn a_new_connection_takes_over_only_from_the_same_node() {
    let (scene, mirror) = filled();
    for (scene, is_same) in [(&scene, true), (&Scene::new(), false)] {
        let mut next = Mirror::new(scene.connect());
        next.take_over(&mirror);
        assert_eq!(lists_cells(&assert_current(scene, &next)), !is_same);
    }
}
