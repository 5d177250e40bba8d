//! A statement on a node whose pool is too large to read.

use std::sync::Arc;

use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_testkit::{CKB, ChainExt, OpenLock, memory_wallet};
use ckb_sphincs_wallet::Whose;
use ckb_types::bytes::Bytes;

#[test]
fn a_statement_reads_only_so_much_of_the_pool_and_says_so() {
    let chain = Arc::new(EmbeddedChain::new());
    let open = OpenLock::deploy(&chain);
    chain.pause();
    let give = |padding: usize| {
        let cell = open.fund(&chain, 0, 101 * CKB);
        let tx = open.spend(&[cell], &[(1, 100 * CKB)]).as_advanced_builder();
        chain
            .submit(&tx.witness(Bytes::from(vec![0; padding])).build())
            .unwrap();
    };
    let wallet = memory_wallet(chain.clone());
    let statement = || wallet.statement(Whose::Address(&open.lock(1))).unwrap();

    give(0);
    assert!(statement().is_pool_whole);
    assert_eq!(statement().expected, 100 * CKB);

    for _ in 0..200 {
        give(400_000);
    }
    let partial = statement();
    assert!(!partial.is_pool_whole);
    assert_eq!(partial.pending.transactions.len(), 200);
    assert_eq!(partial.pending.incoming, 200 * 100 * CKB);
}
