//! The library and the program, in one test binary as each binary links slowly.

mod amounts;
mod bad_node;
mod building;
mod conversions;
mod deployments;
mod embedded_chain;
mod formats;
mod keys;
mod node;
mod reruns;
mod shared_signing;
mod support;
mod transfers;
mod unlocker;

#[path = "../../examples/wallet.rs"]
mod example;

#[test]
fn the_example_runs() {
    example::main().unwrap();
}
