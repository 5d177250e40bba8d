//! What `make bench-signer` needs from within. None of it is stable.

use std::sync::OnceLock;

use super::{
    ParamSet,
    address::Address,
    hash::{Along, Group, Hashes, Kernels, LANES},
};

static SWITCHED_OFF: OnceLock<Vec<String>> = OnceLock::new();

/// Keeps the kernels off the x86-64 features whose names start with one of these. Call it once.
pub fn switch_off(features: Vec<String>) {
    SWITCHED_OFF.set(features).expect("the first call");
}

#[cfg(target_arch = "x86_64")]
pub(crate) fn is_allowed(feature: &str) -> bool {
    let mut off = SWITCHED_OFF.get().into_iter().flatten();
    !off.any(|start| feature.starts_with(start))
}

/// The kernels that `set` runs on.
pub fn kernel_names(set: ParamSet) -> String {
    Kernels::fastest().names(set)
}

/// One of PRF, F, H and T, as a loop on its kernel with every lane in use and no other work.
pub struct BareCalls {
    /// How many such calls make a key, and how many a signature with that key, without its check.
    pub in_key: u64,
    pub in_signature: u64,
    /// How many one `run` makes.
    pub in_run: u64,
    pub run: Box<dyn Fn()>,
}

/// PRF, F, H and T of `set`. The one T of a FORS key is left out.
pub fn bare_calls(set: ParamSet) -> [BareCalls; 4] {
    let shape = set.shape();
    let (chains, steps) = (shape.chains() as u64, shape.steps() as u64);
    let key_leaves = 1 << shape.tree_height;
    let signature_leaves = match shape.kept_height {
        0 => (shape.layers as u64 - 1) * key_leaves,
        height => 1 << height,
    };
    let fors_leaves = (shape.fors_trees as u64) << shape.fors_height;
    // Nodes in the input, with 0 for PRF, and calls for each leaf of the hypertree and of FORS.
    let kinds = [
        (0, chains, 1),
        (1, chains * steps, 1),
        (2, 1, 1),
        (shape.chains(), 1, 0),
    ];
    kinds.map(|(share, per_leaf, per_fors_leaf)| {
        let hashes = Hashes::new(set, &vec![1; set.n()], Kernels::fastest());
        let (outputs, repeats) = if share > 2 { (1, 16) } else { (32, 32) };
        BareCalls {
            in_key: key_leaves * per_leaf,
            in_signature: signature_leaves * per_leaf + fors_leaves * per_fors_leaf,
            in_run: (LANES * outputs * repeats) as u64,
            run: Box::new(move || {
                let at = hashes.addresses(LANES, &|lane| Address::new(0, lane as u64));
                let inputs = vec![Group::ZERO; (share * outputs).max(1)];
                let mut out = vec![Group::ZERO; outputs];
                for _ in 0..repeats {
                    match share {
                        0 => hashes.secrets(&at, Along::LEVEL, &inputs[0], &mut out),
                        1 => hashes.step(&at, Along::LEVEL, &mut out),
                        _ => hashes.compress(&at, &inputs, &mut out),
                    }
                }
            }),
        }
    })
}
