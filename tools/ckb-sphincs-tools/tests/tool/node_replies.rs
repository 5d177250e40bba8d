//! No reply from a node may panic.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use ckb_sphincs_core::asset::Facts;
use ckb_sphincs_core::asset::dao::{Terms, cycle_end, has_reached};
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::since::epoch_to_text;
use ckb_sphincs_node::{Home, MemoryStore, RpcChain, SystemClock};
use ckb_sphincs_wallet::chain::{Admission, Index, Ledger, Pool, Search};
use ckb_sphincs_wallet::orders::Transfer;
use ckb_sphincs_wallet::store::Store;
use ckb_sphincs_wallet::{Holder, LockChoice, Wallet};
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte, Script};
use ckb_types::prelude::*;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::node_states::set_tip_age;
use crate::support::world::World;
use crate::support::*;

const MUTATIONS_PER_REQUEST: usize = 4;

fn with_hash_type_3(script: &Script) -> Script {
    script.clone().as_builder().hash_type(Byte::new(3)).build()
}

#[test]
fn a_parent_with_an_invalid_hash_type_or_dep_type_reaches_no_draft() {
    let (world, lock) = World::new();
    let program = program_exiting_with(0);
    let (token, code) = (script_of(&program, &[]), dep(&world.code_cell(program)));
    let odd_dep = code.clone().as_builder().dep_type(Byte::new(2)).build();
    for (token, code) in [(with_hash_type_3(&token), code), (token, odd_dep)] {
        let cell = typed(&lock, 500 * CKB, &token);
        let cell = world.node.state().chain.issue(cell, Bytes::new(), &[code]);
        let (flags, to) = (cell_flags("", &cell), world.address_of(&world.secp));
        let build = format!("tx build --key-file key.json {flags} --to {to} --out pay.json");
        for line in [world.to_secp(&cell), build] {
            world.refuses(&line, "malformed transaction");
        }
    }
}

#[test]
fn an_invalid_hash_type_is_never_put_into_a_request() {
    let (world, lock) = World::new();
    let chain = RpcChain::new(&world.node.url, Duration::from_secs(60)).unwrap();
    let lock = with_hash_type_3(&lock);
    assert_fails(chain.cells(&[Search::exact(&lock)]), "invalid hash type");
    assert_fails(chain.history(&lock, 1), "invalid hash type");
    let tx = TransactionView::new_advanced_builder().output(output(&lock, 0));
    let sent = chain.send(&tx.output_data(Bytes::new()).build());
    assert!(matches!(sent, Ok(Admission::Refused(_))));
}

/// Changes one value somewhere in `value`.
fn mutate(value: &mut Value, rng: &mut ChaCha8Rng) {
    let mut children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && rng.random_ratio(9, 10) {
        let at = rng.random_range(0..children.len());
        return mutate(children[at], rng);
    }
    let odd = json!([
        null,
        [],
        {},
        true,
        -1,
        "",
        "0x",
        "0x0",
        "0x1",
        "0xffffffff",
        "0xffffffffffffffff",
        "0xffffff0000ffffff",
        "0xffff000001",
        "0é",
        "data3",
        "data127",
        "committed",
        "live"
    ]);
    match value {
        Value::String(text) if text.len() > 2 && text.starts_with("0x") && rng.random() => {
            let at = rng.random_range(2..text.len());
            let digits = ["0", "2", "3", "f", "ffffffff", "é"].choose(rng).unwrap();
            text.replace_range(at..(at + digits.len()).min(text.len()), digits);
        }
        _ => *value = odd.as_array().unwrap().choose(rng).unwrap().clone(),
    }
}

/// Reads all that a node can be asked, and turns it into a review and a file.
fn read_everything(world: &World, url: &str, lock: &Script) -> ckb_sphincs_core::Result<()> {
    let chain = Arc::new(RpcChain::new(url, Duration::from_secs(2))?);
    let mut wallet = Wallet::new(chain.clone(), MemoryStore::default(), SystemClock::new())?;
    let home = Home::new(&world.path("home"));
    for deployment in home.deployments(wallet.network())? {
        wallet.registry_mut().insert(deployment);
    }
    (wallet.patience, wallet.allow_stale_node) = (Duration::ZERO, true);
    let _ = wallet.staleness()?.map(|it| it.to_string());
    let pending = world.node.state().pool()[0].clone();
    chain.status(&pending.hash())?;
    let _ = chain.replacement(&pending)?.map(|it| it.min_fee(1000));
    chain.send(&pending)?;
    let (headers, cell) = (chain.headers(&[1, 2])?, Cell::of(&pending, 0).unwrap());
    let _ = Terms::between(&cell, &headers[0], &headers[1]);
    let end = cycle_end(headers[0].epoch(), chain.tip()?.epoch());
    let _ = end.map(|end| (has_reached(headers[1].epoch(), end), epoch_to_text(end)));
    let _ = Facts::default().add_inclusion(chain.inclusion(&pending.hash())?);
    chain.are_used(&[Search::exact(lock)])?;
    chain.history(lock, 5)?;
    let holder = Holder::Key(world.key.public_key().clone());
    let order = Transfer {
        from: wallet.sources(&holder, &LockChoice::default())?,
        to: wallet.destination(world.secp.clone(), false)?,
        amount: 100 * CKB,
    };
    let build = wallet.begin_file(&order, None)?;
    Review::of(&build.plan().drafts[0], wallet.registry())?.to_string();
    build.finish("tx.json", |file| file.to_text().map(drop))
}

#[test]
fn replies_with_a_value_changed_never_panic() {
    let (world, lock) = World::new();
    for capacity in [1000, 950, 900] {
        world.fund(&lock, capacity * CKB);
    }
    world.issue(typed(&lock, 200 * CKB, &world.secp), vec![1; 16].into());
    world.json(&world.transfer("--amount 100"));
    world.node.state().paused = true;
    (world.run(&world.transfer("--amount 200 --timeout 0"))).fails(3, "still may be");
    world.node.state().hides_pool_inputs = true;
    set_tip_age(&world, 100);

    // The request whose reply is changed counts down to 0.
    let countdown = Arc::new(Mutex::new((i64::MAX, ChaCha8Rng::seed_from_u64(12))));
    let (handler, shared) = (world.node.handler(), countdown.clone());
    let url = server::start(move |request| {
        let (mut reply, (left, rng)) = (handler(request)?, &mut *shared.lock().unwrap());
        if *left == 0 {
            match reply.get_mut("result").filter(|_| rng.random_ratio(7, 8)) {
                Some(result) => mutate(result, rng),
                None => mutate(&mut reply, rng),
            }
        }
        *left -= 1;
        Ok(reply)
    });
    // A crowded machine can miss the short timeout, which ends the wait for a lagging indexer.
    let is_read = (0..20).any(|_| {
        countdown.lock().unwrap().0 = i64::MAX;
        read_everything(&world, &url, &lock).is_ok()
    });
    assert!(is_read);
    let (requests, mut refused) = (i64::MAX - countdown.lock().unwrap().0, 0);
    for request in (0..requests).flat_map(|it| [it; MUTATIONS_PER_REQUEST]) {
        countdown.lock().unwrap().0 = request;
        refused += i64::from(read_everything(&world, &url, &lock).is_err());
    }
    assert!(
        refused > requests,
        "{refused} of the changes to {requests} replies were noticed"
    );
}
