//! The node client, the embedded chain and the files.

mod embedded_chain;
mod embedded_pool;
mod endpoints;
mod index;
mod key_files;
mod mirror;
mod round_trips;
mod rpc;
mod sources;
mod spends;
mod store;
mod text_files;

#[path = "../../examples/wallet.rs"]
mod example;

#[test]
fn the_example_runs() {
    example::main().unwrap();
}
