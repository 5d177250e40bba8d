//! The parameter sets that the checks run on.

use ckb_sphincs_signer::{
    ParamSet,
    probe::{self, Definition, Shape},
};

pub fn shape(set: ParamSet) -> &'static Shape {
    &probe::definition(set).shape
}

/// `set` with few and low trees. A shape is data that the signer reads as it runs, so this takes
/// the same machine code as the real set. Its trees still fill all 16 lanes.
fn reduced(set: ParamSet) -> ParamSet {
    let (layers, tree_height, kept_height) = match set.is_limited_use() {
        true => (1, 5, 3),
        false => (3, 3, 0),
    };
    let real = probe::definition(set);
    probe::set(Box::leak(Box::new(Definition {
        name: format!("{set}-reduced").leak(),
        shape: Shape {
            layers,
            tree_height,
            kept_height,
            fors_trees: 5,
            fors_height: 8,
            ..real.shape
        },
        ..*real
    })))
}

/// The real set of that name, or each reduced set whose name holds `word`. There are 26 of those:
/// one for each family, variant and n.
pub fn matching(word: &str) -> Vec<ParamSet> {
    if let Some(set) = ParamSet::named(word) {
        return vec![set];
    }
    // An `s` set differs from its `f` set only in its trees.
    let sets = ParamSet::all().filter(|&set| !shape(set).label.ends_with('s'));
    let mut sets = Vec::from_iter(sets.map(reduced));
    sets.retain(|set| set.to_string().contains(word));
    assert!(!sets.is_empty(), "no set matches {word}");
    sets
}
