//! Times the signing checks of a transaction with 100 inputs, and fails if they take over 5 ms.
//!
//! Each input has a parent of its own. A time covers all from the node's replies to the verdict.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::token::Standard;
use ckb_sphincs_core::cell::{Cell, Output, plain_output};
use ckb_sphincs_core::check::{Checker, Evidence, Intent};
use ckb_sphincs_core::lock::delegate::{Args, lock_hash};
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::sphincs::{ParamSet, SecretKey};
use ckb_types::bytes::Bytes;
use ckb_types::core::{TransactionBuilder, TransactionView};
use ckb_types::packed::{CellInput, OutPoint, Script};
use ckb_types::prelude::*;

const INPUTS: u32 = 100;
const ROUNDS: usize = 101;
const LIMIT: Duration = Duration::from_millis(5);

fn main() -> Result<ExitCode> {
    let key = SecretKey::generate(ParamSet::DEFAULT)?;
    let owner = Owner::Single(key.public_key().clone());
    let registry = Registry::new(Network::MAINNET, Vec::new());
    let mut released = registry.unrecorded();
    let code = released.find(|it| it.kind().set() == Some(key.set()));
    let lock = code.expect("the default set is released").lock(&owner);
    let checker = Checker::new(owner, Network::MAINNET);

    let plain = |lock: &Script| (plain_output(lock, 1 << 40), Bytes::new());
    let token = |_| {
        let output = plain(&lock).0.as_builder();
        let output = output.type_(Standard::scripts().next()).build();
        (output, Bytes::copy_from_slice(&7u128.to_le_bytes()))
    };
    let deposit = |tag| {
        let args = Args::deposit(lock_hash(&lock), tag).to_bytes();
        plain(&registry.delegate_code().lock_with_args(&args))
    };
    let deposits = (1..INPUTS).map(deposit);
    let shapes: [(&str, Vec<Output>); 3] = [
        ("CKB", (0..INPUTS).map(|_| plain(&lock)).collect()),
        ("tokens", (0..INPUTS).map(token).collect()),
        (
            "deposits",
            [plain(&lock)].into_iter().chain(deposits).collect(),
        ),
    ];

    println!("| 100 inputs and 100 outputs | Median, ms |\n|---|--:|");
    let mut slowest = Duration::ZERO;
    for (name, cells) in shapes {
        let time = median_time(&checker, &cells)?;
        println!("| {name} | {:.2} |", time.as_secs_f64() * 1000.0);
        slowest = slowest.max(time);
    }
    Ok(ExitCode::from(u8::from(slowest > LIMIT)))
}

fn median_time(checker: &Checker, outputs: &[Output]) -> Result<Duration> {
    let parent = |(output, index): (&Output, u32)| {
        let input = OutPoint::new(Default::default(), index);
        transaction(vec![input], &[output.clone(), output.clone()])
    };
    let parents = Vec::from_iter(outputs.iter().zip(0..).map(parent));
    let cells = Vec::from_iter(parents.iter().filter_map(|it| Cell::of(it, 0)));
    let mut intent = Intent::default();
    intent.delegated = cells.iter().map(|it| it.out_point.clone()).collect();
    let tx = transaction(intent.delegated.clone(), outputs);

    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let start = Instant::now();
        assert_eq!(checker.wanted(&tx, &cells).parents.len(), parents.len());
        let mut evidence = Evidence::new(cells.clone());
        for parent in &parents {
            evidence.add_parent(parent.data().raw());
        }
        checker.check(&tx, &evidence, &intent)?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[ROUNDS / 2])
}

fn transaction(inputs: Vec<OutPoint>, outputs: &[Output]) -> TransactionView {
    TransactionBuilder::default()
        .inputs(inputs.into_iter().map(|it| CellInput::new(it, 0)))
        .outputs(outputs.iter().map(|it| it.0.clone()))
        .outputs_data(outputs.iter().map(|it| it.1.clone().into()))
        .build()
}
