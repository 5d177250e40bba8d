//! The library and the program, in one test binary as each binary links slowly.

mod addresses;
mod amounts;
mod bad_node;
mod building;
mod cell_deps;
mod conversions;
mod deployments;
mod edited_files;
mod embedded_chain;
mod faults;
mod finding_code;
mod formats;
mod home_folder;
mod journeys;
mod keys;
mod library;
mod limited_use;
mod lost_code;
mod nervos_deployments;
mod node;
mod node_limits;
mod node_links;
mod node_replies;
mod node_states;
mod replacements;
mod reruns;
mod restoring;
mod rpc;
mod shared_signing;
mod support;
mod taking_back;
mod terminal;
mod transaction_files;
mod transfers;
mod treasury;
mod two_writers;
mod unlocker;

#[path = "../../examples/wallet.rs"]
mod example;

#[test]
fn the_example_runs() {
    example::main().unwrap();
}
