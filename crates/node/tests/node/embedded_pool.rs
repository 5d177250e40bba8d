//! The embedded chain's pool and forks.

use ckb_sphincs_core::asset::Facts;
use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_testkit::{CKB, ChainExt, OpenLock, assert_fails};
use ckb_sphincs_wallet::chain::{Admission, CellState, Ledger, Pool, TxStatus};
use ckb_types::core::TransactionView;
use ckb_types::packed::OutPoint;

/// A paused chain, with cells of 1,000 CKB.
fn paused<const N: usize>() -> (EmbeddedChain, OpenLock, [OutPoint; N]) {
    let chain = EmbeddedChain::new();
    let open = OpenLock::deploy(&chain);
    let cells = [(); N].map(|()| open.fund(&chain, 0, 1000 * CKB));
    chain.pause();
    (chain, open, cells)
}

fn change(tx: &TransactionView) -> OutPoint {
    OutPoint::new(tx.hash(), 0)
}

fn status(chain: &EmbeddedChain, tx: &TransactionView) -> TxStatus {
    chain.status(&tx.hash()).unwrap()
}

/// A transaction and its child, both in the pool. Each pays 1 CKB.
fn family(chain: &EmbeddedChain, open: &OpenLock, cell: &OutPoint) -> [TransactionView; 2] {
    let parent = open.spend(std::slice::from_ref(cell), &[(1, 999 * CKB)]);
    let child = open.spend(&[change(&parent)], &[(2, 998 * CKB)]);
    assert!(matches!(chain.send(&child), Ok(Admission::Contested(_))));
    chain.submit(&parent).unwrap();
    chain.submit(&child).unwrap();
    [parent, child]
}

#[test]
fn a_chain_of_transactions_waits_in_the_pool_and_shares_a_block() {
    let (chain, open, [cell]) = paused();
    let [parent, child] = family(&chain, &open, &cell);
    assert_eq!(status(&chain, &child), TxStatus::Pending);
    assert_eq!(
        chain
            .cell_states(&[cell, change(&parent), change(&child)])
            .unwrap(),
        [CellState::SpentInPool, CellState::Gone, CellState::Live]
    );
    assert!(chain.live_cell(&change(&child)).unwrap().is_none());
    assert_eq!(chain.pooled().unwrap().unwrap().len(), 2);
    chain.set_pool_hidden(true);
    assert_eq!(chain.pooled().unwrap(), None);

    chain.resume();
    for tx in [parent, child] {
        let tip = chain.tip().unwrap().number();
        assert_eq!(status(&chain, &tx), TxStatus::Committed(tip));
        let inclusion = chain.inclusion(&tx.hash()).unwrap();
        Facts::default().add_inclusion(inclusion).unwrap();
    }
}

#[test]
fn a_replacement_pays_for_all_that_it_pushes_out() {
    let (chain, open, [cell]) = paused();
    let [parent, child] = family(&chain, &open, &cell);
    let rival = |fee| open.spend(std::slice::from_ref(&cell), &[(3, 1000 * CKB - fee)]);
    let terms = chain.replacement(&parent).unwrap().unwrap();
    assert_eq!(terms.replaced_fees, 2 * CKB);
    let size = rival(0).data().serialized_size_in_block() as u64;
    let least = 2 * CKB + size * 3 / 2;
    assert!(matches!(
        chain.send(&rival(least - 1)),
        Ok(Admission::Contested(_))
    ));

    chain.set_replacement(false);
    assert_eq!(chain.replacement(&parent).unwrap(), None);
    assert_fails(chain.submit(&rival(least)), "the pool is spending");
    chain.set_replacement(true);
    chain.submit(&rival(least)).unwrap();
    assert!(matches!(status(&chain, &child), TxStatus::Rejected(_)));
    assert_eq!(chain.pooled().unwrap().unwrap(), [rival(least).hash()]);
}

#[test]
fn a_replacement_adds_no_cell_from_the_pool() {
    let (chain, open, [first, second]) = paused();
    family(&chain, &open, &first);
    let [_, other] = family(&chain, &open, &second);
    let rival = open.spend(&[first, change(&other)], &[(3, 1900 * CKB)]);
    assert_fails(chain.submit(&rival), "not committed");
}

#[test]
fn a_contested_transaction_comes_back_when_its_rival_is_replaced() {
    let (chain, open, [first, second]) = paused();
    let both = open.spend(&[first.clone(), second.clone()], &[(1, 1998 * CKB)]);
    let contested = open.spend(&[first], &[(2, 999 * CKB)]);
    chain.submit(&both).unwrap();
    assert_fails(chain.submit(&contested), "must pay");
    chain
        .submit(&open.spend(&[second], &[(3, 990 * CKB)]))
        .unwrap();
    assert_eq!(status(&chain, &contested), TxStatus::Pending);
}

#[test]
fn another_miners_block_rejects_its_rivals() {
    let (chain, open, [cell]) = paused();
    let [_, child] = family(&chain, &open, &cell);
    assert_fails(chain.commit(&child), "not live");
    chain
        .commit(&open.spend(&[cell], &[(3, 1000 * CKB - 1000)]))
        .unwrap();
    assert!(matches!(status(&chain, &child), TxStatus::Rejected(_)));
    assert_eq!(chain.pooled().unwrap().unwrap(), []);
}

#[test]
fn a_transaction_leaves_the_pool_with_its_descendants() {
    let (chain, open, [first, second]) = paused();
    let [parent, child] = family(&chain, &open, &first);
    chain.evict(&parent.hash(), "the pool is full");
    assert_eq!(
        status(&chain, &child),
        TxStatus::Rejected("the pool is full".into())
    );
    let [parent, _] = family(&chain, &open, &second);
    chain.remove(&parent.hash());
    assert_eq!(status(&chain, &parent), TxStatus::Unknown);
    assert_eq!(chain.pooled().unwrap().unwrap(), []);
}

#[test]
fn a_reorganisation_gives_transactions_back_and_a_truncation_does_not() {
    let (chain, open, [cell]) = paused();
    let fork = chain.tip().unwrap().number();
    let [parent, child] = family(&chain, &open, &cell);
    chain.mine(2);
    let lagging = chain.behind(2);
    assert_eq!(status(&lagging, &parent), TxStatus::Unknown);
    lagging.submit(&parent).unwrap();
    lagging.catch_up(&chain);
    assert_eq!(status(&lagging, &child), TxStatus::Committed(fork + 1));
    assert_eq!(lagging.pooled().unwrap().unwrap(), []);

    chain.reorganise(2);
    assert_eq!(chain.tip().unwrap().number(), fork + 3);
    let [old, new] = [&lagging, &chain].map(|it| it.headers(&[fork + 2]).unwrap()[0].hash());
    assert_ne!(old, new);
    assert_eq!(
        chain.pooled().unwrap().unwrap(),
        [parent.hash(), child.hash()]
    );

    lagging.truncate(fork);
    assert_eq!(status(&lagging, &parent), TxStatus::Unknown);
    assert_eq!(
        lagging.cell_states(&[cell, change(&child)]).unwrap(),
        [CellState::Live, CellState::Gone]
    );
}
