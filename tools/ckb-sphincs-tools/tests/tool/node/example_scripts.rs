//! The scripts in examples/scripts, on a real node.

use std::slice;

use crate::example_scripts::run_all;
use crate::support::dev_node::DevNode;

#[test]
#[ignore = "needs a node: make test-node"]
fn a_node_runs_them() {
    let node = DevNode::start();
    run_all(
        &*node.chain,
        &|tx| node.commit(slice::from_ref(tx)),
        &|tx| node.commit_unchecked(tx),
    );
}
