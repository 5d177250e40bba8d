//! No secret stays behind once a key is dropped. Two checks look, each for what the other misses.
//!
//! The *search* knows the secrets, and looks for them on every thread's stack, in its registers and
//! in every buffer. The *comparison* needs to know no value or layout, so it also sees a hash that
//! is half computed: a thread that does all the work must be left the same by two keys.

pub mod heap;
mod model;
mod remains;
pub mod sabotage;
mod search;
mod secrets;

use std::collections::{BTreeSet, HashSet};

use ckb_sphincs_signer::ParamSet;

use self::{remains::Thread, search::Search};
use crate::uses::{Input, OTHERS, SIGNING, Use};

/// What went wrong with `set`. No other call may have the same `seed`.
pub fn check(set: ParamSet, seed: u64) -> Vec<String> {
    let mut faults = search(set, 3 * seed);
    faults.extend(compare(set, [3 * seed + 1, 3 * seed + 2]));
    faults
}

fn uses_of(set: ParamSet) -> impl Iterator<Item = &'static Use> {
    let uses = OTHERS.iter().chain(SIGNING);
    uses.filter(move |it| (it.applies_to)(set))
}

/// Runs the check's own work with secrets on a thread that it never looks at.
fn apart<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(work).join().unwrap())
}

fn search(set: ParamSet, seed: u64) -> Vec<String> {
    let input = apart(|| Input::new(set, seed, |_| ()));
    let search = apart(|| Search::new(secrets::of(&input)));
    let mut faults = Vec::new();
    for it in uses_of(set) {
        let remains = remains::of(&|| (it.run)(&input));
        let mut places = vec![
            ("in a buffer", remains.heap),
            ("on the caller's stack", remains.caller.stack),
            ("in the caller's registers", remains.caller.registers),
        ];
        for Thread { stack, registers } in remains::of_pool() {
            places.push(("on another thread's stack", stack));
            places.push(("in another thread's registers", registers));
        }
        apart(|| {
            let shown: HashSet<_> = remains.shown.chunks(set.n()).collect();
            if remains.shown.len() == set.signature_len() {
                secrets::assert_shown_in(&shown, &search.chains, &input);
            }
            for (place, memory) in &places {
                let found = search.find(memory, &shown).into_iter();
                faults.extend(found.map(|secret| format!("{}: {secret} {place}", it.name)));
            }
        });
    }
    faults.sort();
    faults.dedup();
    faults
}

/// Which of two keys each run takes. What follows the key does so in every order, unlike what
/// follows a heap address or the scheduler.
const ORDERS: [[usize; 4]; 3] = [[0, 1, 1, 0], [0, 1, 0, 1], [1, 1, 0, 0]];

fn compare(set: ParamSet, seeds: [u64; 2]) -> Vec<String> {
    // Each run of an order has its own copy of its key, so that no address stands for one key.
    let copies = || seeds.map(|seed| Input::new(set, seed, |_| ()));
    let inputs = apart(|| [copies(), copies()]);
    let mut faults = Vec::new();
    for it in uses_of(set) {
        let mut words = words_that_follow_the_key(it, &inputs, ORDERS[0]);
        for order in &ORDERS[1..] {
            if !words.is_empty() {
                words = &words & &words_that_follow_the_key(it, &inputs, *order);
            }
        }
        for place in [STACK, REGISTERS] {
            let here = words.iter().filter(|word| word.0 == place);
            let depths = Vec::from_iter(here.map(|word| word.1));
            if let (Some(near), Some(far)) = (depths.first(), depths.last()) {
                let (name, count) = (it.name, depths.len());
                faults.push(format!(
                    "{name}: {count} words {place} depend on the key, {near} to {far} bytes down"
                ));
            }
        }
    }
    faults
}

const STACK: &str = "on the stack";
const REGISTERS: &str = "in the registers";

/// The place and the depth of each word that has one value after the runs with one key, and another
/// after those with the other. `inputs` has two copies of both keys.
fn words_that_follow_the_key(
    it: &Use,
    inputs: &[[Input; 2]; 2],
    order: [usize; 4],
) -> BTreeSet<(&'static str, usize)> {
    let mut by_key = [Vec::new(), Vec::new()];
    on_one_thread(|| {
        for key in order {
            let input = &inputs[by_key[key].len()][key];
            by_key[key].push(remains::of(&|| (it.run)(input)).caller);
        }
    });
    let threads = [&by_key[0][0], &by_key[0][1], &by_key[1][0], &by_key[1][1]];
    let stacks = threads.map(|thread| thread.stack.as_chunks::<8>().0);
    let registers = threads.map(|thread| thread.registers.as_chunks::<8>().0);
    // A `SecretKey` holds PK.root, so a program that moves the key leaves copies of that.
    let Input { set, key, .. } = &inputs[0][0];
    let pk_root = key[3 * set.n()..].as_chunks().0;

    apart(|| {
        let mut words = BTreeSet::new();
        for (place, [a, a_again, b, b_again]) in [(STACK, stacks), (REGISTERS, registers)] {
            let follows = |&i: &usize| a[i] != b[i] && a[i] == a_again[i] && b[i] == b_again[i];
            for i in (0..a.len()).filter(follows) {
                if !pk_root.contains(&a[i]) {
                    words.insert((place, 8 * (a.len() - i)));
                }
            }
        }
        words
    })
}

/// Runs `work` where the signer has no other thread to turn to.
fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    #[cfg(feature = "host")]
    {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
        pool.unwrap().install(work)
    }
    #[cfg(not(feature = "host"))]
    work()
}
