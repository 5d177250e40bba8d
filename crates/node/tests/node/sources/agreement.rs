//! Sources that are honest, and differ all the same. And failing over.

use std::slice::from_ref;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ckb_jsonrpc_types as rpc;
use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_testkit::relay::{EVERY_METHOD, Relay};
use ckb_sphincs_testkit::server::Fault;
use ckb_sphincs_testkit::{CKB, ChainExt, OpenLock, assert_fails, output, typed};
use ckb_sphincs_wallet::chain::{Admission, CellState, Index, Ledger, Pool, Search, TxStatus};
use ckb_types::bytes::Bytes;
use ckb_types::packed::OutPoint;
use serde_json::json;

use super::{connect, connect_within, funded, relay_to};

/// Makes `behind` take the blocks of `ahead` when it is asked for its tip for the third time.
fn catch_up_late(relay: &Relay, behind: &Arc<EmbeddedChain>, ahead: &Arc<EmbeddedChain>) {
    let (behind, ahead, asked) = (behind.clone(), ahead.clone(), AtomicU64::new(0));
    relay.on("get_tip_header", move |call| {
        if asked.fetch_add(1, Relaxed) == 2 {
            behind.catch_up(&ahead);
        }
        call.forward()
    });
}

#[test]
fn every_question_has_the_nodes_own_answer() {
    let (node, open, cell) = funded();
    let (lock, kind) = (open.lock(1), open.lock(9));
    node.issue(typed(&lock, 200 * CKB, &kind), Bytes::new(), &[]);
    let tx = open.spend(from_ref(&cell), &[(2, 999 * CKB)]);
    node.submit(&tx).unwrap();
    let chain = connect(&[relay_to(&node), relay_to(&node)]);
    let searches = [Search::exact(&lock), Search::exact(&open.lock(3))];
    let hashes = [tx.hash(), Default::default()];
    let cells = [cell, OutPoint::new(tx.hash(), 0)];

    macro_rules! compare {
        ($($method:ident($($argument:expr),*);)*) => {
            $(assert_eq!(
                chain.$method($($argument),*).unwrap(),
                node.$method($($argument),*).unwrap()
            );)*
        };
    }
    compare! {
        sync_state();
        secp_dep();
        dao_dep();
        live_cell(&cells[1]);
        transactions(&hashes);
        tip();
        headers(&[2, 1]);
        blocks(1..4);
        cells(&searches);
        cells_by_size(&lock, 0..1);
        cells_of_type(&kind, 5);
        first_of_type(&kind, 5);
        one_of_each_type(&[kind.clone(), lock.clone()]);
        are_used(&searches);
        cell_states(&cells);
        statuses(&hashes);
        replacement(&tx);
        pooled();
    }
    let inclusion = chain.inclusion(&tx.hash()).unwrap();
    assert_eq!(inclusion.header, node.tip().unwrap());
    assert_eq!(chain.history(&lock, 9).unwrap().len(), 3);
    assert_eq!(chain.spends(&[(lock, 0)]).unwrap()[0].tx_hash, tx.hash());
    let undone = node.tip().unwrap().hash();
    node.reorganise(1);
    assert_eq!(chain.undone_block(&undone).unwrap().unwrap().hash(), undone);
}

#[test]
fn a_source_that_lags_is_waited_for() {
    let (ahead, open, cell) = funded();
    let tx = open.spend(from_ref(&cell), &[(2, 999 * CKB)]);
    ahead.submit(&tx).unwrap();
    let lagging = || {
        let behind = Arc::new(ahead.behind(1));
        let relays = [relay_to(&behind), relay_to(&ahead)];
        let chain = connect(&relays);
        chain.info().unwrap();
        catch_up_late(&relays[0], &behind, &ahead);
        chain
    };
    let tip = ahead.tip().unwrap();
    assert_eq!(lagging().tip().unwrap(), tip);
    let status = lagging().status(&tx.hash()).unwrap();
    assert_eq!(status, TxStatus::Committed(tip.number()));
    assert_eq!(lagging().cell_states(&[cell]).unwrap(), [CellState::Gone]);
    assert_eq!(lagging().cells_of(&open.lock(2)).unwrap().len(), 1);
    assert_eq!(lagging().history(&open.lock(2), 5).unwrap().len(), 1);
    let is_used = lagging().are_used(&[Search::exact(&open.lock(2))]);
    assert_eq!(is_used.unwrap(), [true]);
}

#[test]
fn a_fork_is_waited_out_and_named_if_it_stays() {
    let (ours, open, _) = funded();
    let theirs = Arc::new(ours.behind(1));
    open.fund(&theirs, 5, 100 * CKB);
    let relays = [relay_to(&theirs), relay_to(&ours)];
    let impatient = connect_within(&relays, Duration::from_secs(3));
    assert_fails(impatient.tip(), "the sources disagree about block 3");

    let chain = connect(&relays);
    chain.info().unwrap();
    catch_up_late(&relays[0], &theirs, &ours);
    assert_eq!(chain.tip().unwrap(), ours.tip().unwrap());
}

/// Two sources whose every listing is followed by a block that changes the address of owner 1.
fn busy(node: &Arc<EmbeddedChain>, open: &OpenLock, cell: OutPoint, method: &str) -> [Relay; 2] {
    let newest = Arc::new(Mutex::new(cell));
    [(); 2].map(|()| {
        let relay = relay_to(node);
        let (node, newest, open) = (node.clone(), newest.clone(), OpenLock(open.0.clone()));
        relay.on(method, move |call| {
            let mut newest = newest.lock().unwrap();
            let page = call.forward();
            if call.params[3].is_null() {
                let tx = open.spend(from_ref(&*newest), &[(1, 1000 * CKB)]);
                node.insert(&tx);
                *newest = OutPoint::new(tx.hash(), 0);
            }
            page
        });
        relay
    })
}

#[test]
fn an_address_that_changes_during_every_listing_is_listed_at_one_block() {
    let (node, open, cell) = funded();
    let quiet = open.fund(&node, 1, 500 * CKB);
    let relays = busy(&node, &open, cell, "get_cells");
    let relays = relays.map(|inner| {
        let relay = Relay::to(&inner.url);
        let last = json!(rpc::OutPoint::from(quiet.clone()));
        // One page, whose last cell stays live, so that no source starts its listing again.
        relay.edit("get_cells", move |params, page| {
            let cells = page["objects"].as_array_mut().unwrap();
            cells.sort_by_key(|it| it["out_point"] == last);
            cells.retain(|_| params[3].is_null());
        });
        relay
    });
    let mut listed = connect(&relays).cells_of(&open.lock(1)).unwrap();
    listed.sort_by_key(|it| it.cell.out_point.clone());
    assert_eq!(listed, node.cells_of(&open.lock(1)).unwrap());
}

#[test]
fn a_history_that_grows_during_every_listing_is_cut_off_at_one_block() {
    let (node, open, cell) = funded();
    node.insert(&open.spend(&[], &[(1, 100 * CKB)]));
    let chain = connect(&busy(&node, &open, cell, "get_transactions"));
    let listed = chain.history(&open.lock(1), 2).unwrap();
    let whole = node.history(&open.lock(1), usize::MAX).unwrap();
    let blocks = Vec::from_iter(listed.iter().map(|it| it.block));
    assert_eq!(blocks, [blocks[0], blocks[0] - 1]);
    assert!(whole.iter().any(|it| it.tx_hash == listed[0].tx_hash));
}

#[test]
fn pools_may_differ_and_an_indexer_may_hide_what_its_pool_spends() {
    let (with, open, cell) = funded();
    let without = Arc::new(with.behind(0));
    let tx = open.spend(from_ref(&cell), &[(2, 999 * CKB)]);
    with.pause();
    with.set_pool_hidden(true);
    with.submit(&tx).unwrap();
    let relays = [relay_to(&with), relay_to(&without)];
    relays[0].edit("get_cells", |_, page| page["objects"] = json!([]));

    let chain = connect(&relays);
    assert_eq!(chain.status(&tx.hash()).unwrap(), TxStatus::Pending);
    let states = chain.cell_states(&[cell, OutPoint::new(tx.hash(), 0)]);
    assert_eq!(states.unwrap(), [CellState::SpentInPool, CellState::Live]);
    let listed = chain.cells_of(&open.lock(1)).unwrap();
    assert_eq!(listed, without.cells_of(&open.lock(1)).unwrap());
    assert_eq!(chain.pooled().unwrap(), None);
}

#[test]
fn a_changed_cell_or_a_missing_transaction_is_a_disagreement() {
    let (node, open, cell) = funded();
    node.issue(output(&open.lock(2), 5000 * CKB), vec![7; 2000].into(), &[]);
    let relays = [relay_to(&node), relay_to(&node)];
    let chain = connect_within(&relays, Duration::from_secs(3));
    relays[0].edit("get_cells", |_, page| {
        for cell in page["objects"].as_array_mut().unwrap() {
            cell["output_data"] = json!(format!("0x{}00", "07".repeat(1999)));
        }
    });
    assert_fails(chain.cells_of(&open.lock(2)), "disagree about cell");

    let hidden = json!(format!("{:#x}", cell.tx_hash()));
    relays[0].edit("get_transactions", move |_, page| {
        let entries = page["objects"].as_array_mut().unwrap();
        entries.retain(|it| it["tx_hash"] != hidden);
    });
    assert_fails(chain.history(&open.lock(1), 9), "it is not in the listing");
}

#[test]
fn two_sources_go_on_without_a_third_and_one_does_not() {
    let (node, open, cell) = funded();
    let relays = [(); 3].map(|()| relay_to(&node));
    let fail = |relay: &Relay| relay.on(EVERY_METHOD, |_| Err(Fault::Status(403)));
    let chain = connect(&relays);
    let live = || chain.cell_states(from_ref(&cell));
    fail(&relays[0]);
    assert_eq!(live().unwrap(), [CellState::Live]);
    relays[0].take_traffic();
    assert_eq!(live().unwrap(), [CellState::Live]);
    assert_eq!(relays[0].take_traffic().requests(), 0);

    fail(&relays[1]);
    assert_fails(live(), &format!("only the node at {}", relays[2].url));
    assert_fails(chain.transactions(&[Default::default()]), "must agree");
    assert!(chain.transactions(&[cell.tx_hash()]).unwrap()[0].is_some());
    let tx = open.spend(from_ref(&cell), &[(2, 999 * CKB)]);
    assert!(matches!(chain.send(&tx), Ok(Admission::Taken)));

    relays[0].behave();
    assert_eq!(live().unwrap(), [CellState::Gone]);
}

#[test]
fn no_single_source_raises_the_fee_or_lowers_a_limit() {
    let (node, ..) = funded();
    let relays = [relay_to(&node), relay_to(&node)];
    relays[0].edit("tx_pool_info", |_, pool| {
        pool["min_fee_rate"] = json!("0xfffff");
        pool["tx_size_limit"] = json!("0x1");
    });
    let (agreed, own) = (connect(&relays).info().unwrap(), node.info().unwrap());
    assert_eq!(agreed.min_fee_rate, own.min_fee_rate);
    assert_eq!(agreed.max_tx_size, own.max_tx_size);

    relays[0].edit("get_consensus", |_, it| {
        it["genesis_hash"] = json!(format!("0x{}", "11".repeat(32)));
    });
    assert_fails(connect(&relays).info(), "is on chain 0x11111111");
}
