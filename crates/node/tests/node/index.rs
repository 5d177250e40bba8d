//! Listings that are whole, or fail.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use ckb_sphincs_node::{EmbeddedChain, RpcChain};
use ckb_sphincs_testkit::dev_node::Caller;
use ckb_sphincs_testkit::{
    CKB, ChainExt, OpenLock, assert_fails, embedded_node, memory_wallet, server,
};
use ckb_sphincs_wallet::chain::{Index, Ledger, Pool, Search, TxStatus};
use ckb_types::packed::OutPoint;
use serde_json::{Value, json};

/// A client of `chain`. `edit` sees each request with its reply.
fn connect(
    chain: &Arc<EmbeddedChain>,
    edit: impl Fn(&Value, &mut Value) + Send + Sync + 'static,
) -> RpcChain {
    let node = Caller::new(&embedded_node::serve(chain.clone()));
    let answer = move |request: &Value| {
        let mut reply = node.post(request);
        edit(request, &mut reply["result"]);
        reply
    };
    let url = server::start(move |request| match request.as_array() {
        Some(batch) => Ok(batch.iter().map(&answer).collect()),
        None => Ok(answer(request)),
    });
    RpcChain::new(&url, Duration::from_secs(300)).unwrap()
}

/// A client whose indexer lacks the transactions of some blocks.
fn lacking(
    chain: &Arc<EmbeddedChain>,
    is_left_out: impl Fn(u64) -> bool + Send + Sync + 'static,
) -> RpcChain {
    connect(chain, move |request, result| {
        if request["method"] == "get_transactions" {
            result["objects"].as_array_mut().unwrap().retain(|it| {
                let block = &it["block_number"].as_str().unwrap()[2..];
                !is_left_out(u64::from_str_radix(block, 16).unwrap())
            });
        }
    })
}

/// A chain with one cell in each of its blocks.
fn chain_with(cells: usize) -> (Arc<EmbeddedChain>, OpenLock, Vec<OutPoint>) {
    let chain = Arc::new(EmbeddedChain::new());
    let open = OpenLock::deploy(&chain);
    let cells = (0..cells)
        .map(|_| open.fund(&chain, 1, 100 * CKB))
        .collect();
    (chain, open, cells)
}

#[test]
fn no_listing_comes_from_an_indexer_that_lacks_blocks() {
    let (chain, open, _) = chain_with(160);
    let (lock, tip) = (open.lock(2), chain.tip().unwrap().number());
    let gaps = [0..1, 0..100, 62..83, tip..tip + 1];
    for gap in gaps {
        let rpc = lacking(&chain, move |block| gap.contains(&block));
        assert_fails(rpc.cells_of(&lock), "leaves cells out: it lacks cell 0x");
        assert_fails(rpc.cells_by_size(&lock, 0..1), "leaves cells out");
        assert_fails(rpc.are_used(&[Search::exact(&lock)]), "leaves cells out");
        assert_fails(rpc.history(&lock, 1), "leaves cells out");
        assert_fails(rpc.spends(&[(lock.clone(), 0)]), "leaves cells out");
    }
    assert_eq!(lacking(&chain, |_| false).cells_of(&lock).unwrap(), []);
}

#[test]
fn the_indexer_is_tested_once_and_in_a_few_requests() {
    let (chain, open, cells) = chain_with(160);
    let node = Caller::new(&embedded_node::serve(chain));
    let requests = Arc::new(AtomicUsize::new(0));
    let counter = requests.clone();
    let url = server::start(move |request| {
        counter.fetch_add(1, SeqCst);
        Ok(node.post(request))
    });
    let rpc = RpcChain::new(&url, Duration::from_secs(300)).unwrap();
    rpc.info().unwrap();
    rpc.expect(&cells[..3]);
    let [first, second] = [(); 2].map(|()| {
        requests.store(0, SeqCst);
        rpc.are_used(&[Search::exact(&open.lock(1))]).unwrap();
        requests.load(SeqCst)
    });
    assert_eq!((first - second, second), (2, 1));
}

#[test]
fn a_gap_between_the_samples_shows_by_a_cell_that_the_wallet_knows() {
    let (chain, open, cells) = chain_with(160);
    let TxStatus::Committed(block) = chain.status(&cells[72].tx_hash()).unwrap() else {
        panic!("it is committed");
    };
    let rpc = lacking(&chain, move |it| it == block);
    rpc.expect(&[cells[71].clone(), OutPoint::null()]);
    assert_eq!(rpc.cells_of(&open.lock(2)).unwrap(), []);
    rpc.expect(&cells[72..73]);
    for _ in 0..2 {
        assert_fails(rpc.cells_of(&open.lock(2)), &format!("of block {block}"));
    }
}

#[test]
fn a_history_fails_when_it_meets_the_spend_of_a_cell_that_was_never_listed() {
    let (chain, open, cells) = chain_with(160);
    let TxStatus::Committed(block) = chain.status(&cells[72].tx_hash()).unwrap() else {
        panic!("it is committed");
    };
    let wallet = memory_wallet(Arc::new(lacking(&chain, move |it| it == block)));
    assert_eq!(wallet.history(&[open.lock(1)]).unwrap().len(), 159);
    chain
        .submit(&open.spend(&cells[72..73], &[(2, 99 * CKB)]))
        .unwrap();
    let lacked = format!("it lacks cell {:#x}:0", cells[72].tx_hash());
    assert_fails(wallet.history(&[open.lock(1)]), &lacked);
}

#[test]
fn an_indexer_that_is_still_on_another_fork_is_not_called_partial() {
    let (chain, open, _) = chain_with(20);
    let fork = Arc::new(chain.behind(5));
    fork.mine(10);
    let indexer = Caller::new(&embedded_node::serve(fork));
    let rpc = connect(&chain, move |request, result| {
        if request["method"] == "get_transactions" || request["method"] == "get_indexer_tip" {
            *result = indexer.post(request)["result"].take();
        }
    });
    assert_eq!(rpc.cells_of(&open.lock(2)).unwrap(), []);
}

#[test]
fn a_spent_cell_that_stays_listed_shows_a_partial_indexer() {
    let (chain, open, cells) = chain_with(1);
    let earlier = Caller::new(&embedded_node::serve(Arc::new((*chain).clone())));
    chain.submit(&open.spend(&cells, &[(2, 99 * CKB)])).unwrap();
    let rpc = connect(&chain, move |request, result| {
        if request["method"] == "get_cells" {
            *result = earlier.post(request)["result"].take();
        }
    });
    assert_fails(rpc.cells_of(&open.lock(1)), "which is spent");
}

#[test]
fn no_cell_is_skipped_when_the_last_of_a_page_is_spent() {
    for is_by_size in [false, true] {
        let (chain, open, _) = chain_with(205);
        let lock = open.lock(1);
        let (spender, spends) = (chain.clone(), AtomicUsize::new(0));
        let rpc = connect(&chain, move |request, result| {
            let is_first_page =
                request["method"] == "get_cells" && request["params"][3] == json!(null);
            if is_first_page && spends.fetch_add(1, SeqCst) < 2 {
                let last = result["objects"][199]["out_point"].clone();
                let last: ckb_jsonrpc_types::OutPoint = serde_json::from_value(last).unwrap();
                let tx = open.spend(&[last.into()], &[(2, 99 * CKB)]);
                spender.submit(&tx).unwrap();
            }
        });
        let out_points = |chain: &dyn Index| {
            let cells = chain.cells(&[Search::exact(&lock)]).unwrap().into_iter();
            Vec::from_iter(cells.map(|it| it.cell.out_point))
        };
        let mut listed = match is_by_size {
            true => rpc.cells_by_size(&lock, 0..1).unwrap(),
            false => out_points(&rpc),
        };
        listed.sort();
        assert_eq!(listed.len(), 203);
        assert_eq!(listed, out_points(&*chain));
    }
}
