//! Hash functions as black boxes. All that is known of a sealed function is that the same input
//! gives the same output, so what is proved with it holds for the real one.

use super::store::{Atom, with_store};
use super::{Word, forget_all, to_bytes};

/// Empties the store, and seals the hash functions until it is next emptied.
pub fn seal_hashes() {
    forget_all();
    with_store(|store| store.is_sealed = true);
}

/// How many different calls of sealed functions there have been.
pub fn sealed_calls() -> usize {
    with_store(|store| store.calls.len())
}

/// The `size` bytes that the function of this name gives for these inputs. `size` is a multiple
/// of 8, and the inputs' joint length must tell where each ends.
pub fn black_box(name: &'static str, inputs: &[&[Word]], size: usize) -> Vec<Word> {
    let call = with_store(|store| {
        let next = store.calls.len();
        *store.calls.entry((name, inputs.concat())).or_insert(next)
    });
    let output = |place| Word::of_atom(Atom::Output(call, place), u64::MAX);
    to_bytes(&Vec::from_iter((0..size / 8).map(output)))
}

/// What `compute` gives, or a black box in its place once the hash functions are sealed.
pub fn sealable(
    name: &'static str,
    inputs: &[&[Word]],
    size: usize,
    compute: impl FnOnce() -> Vec<Word>,
) -> Vec<Word> {
    match with_store(|store| store.is_sealed) {
        true => black_box(name, inputs, size),
        false => compute(),
    }
}
