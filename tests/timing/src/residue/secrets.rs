//! Every secret that making a key and signing one message can compute.

use std::collections::HashSet;

use super::model::{Address, Model};
use crate::{
    sets,
    uses::{Input, MESSAGE},
};

const WOTS_CHAIN: u32 = 0;
const WOTS_SECRET: u32 = 5;
const FORS_SECRET: u32 = 6;

/// Values of which each gives away those that follow it.
pub struct Chain {
    pub kind: &'static str,
    pub values: Vec<Vec<u8>>,
}

impl Chain {
    fn single(kind: &'static str, value: &[u8]) -> Self {
        Self {
            kind,
            values: vec![value.to_vec()],
        }
    }

    /// Whether anyone can compute the value at `step` from the nodes that were `shown`.
    pub fn is_public(&self, step: usize, shown: &HashSet<&[u8]>) -> bool {
        let earlier = &self.values[..=step];
        earlier.iter().any(|value| shown.contains(&value[..]))
    }
}

pub fn of(input: &Input) -> Vec<Chain> {
    let (n, shape) = (input.set.n(), sets::shape(input.set));
    let [sk_seed, sk_prf, pk_seed, pk_root] = [0, 1, 2, 3].map(|i| &input.key[i * n..][..n]);
    let model = Model::new(input.set, pk_seed);
    let context: &[u8] = if input.set.is_slh_dsa() { &[0, 0] } else { &[] };
    let message = [context, MESSAGE].concat();
    let (r, states) = model.prf_msg(sk_prf, &[&input.opt_rand[..], &message].concat());

    let seeds = [sk_seed, sk_prf, &input.opt_rand].map(|seed| Chain::single("a seed", seed));
    let mut chains = Vec::from(seeds);
    let keyed = |state: &Vec<u8>| Chain::single("a keyed state", state);
    chains.extend(states.iter().map(keyed));

    let digest = model.h_msg(&r, pk_root, &message);
    let mut indices = &digest[(shape.fors_trees * shape.fors_height).div_ceil(8)..];
    let mut tree = take_bits(&mut indices, (shape.layers - 1) * shape.tree_height);
    let leaf = take_bits(&mut indices, shape.tree_height) as u32;
    for index in 0..(shape.fors_trees as u32) << shape.fors_height {
        let secret = model.prf(address(0, tree, [FORS_SECRET, leaf, 0, index]), sk_seed);
        chains.push(Chain::single("a FORS secret", &secret));
    }
    for layer in 0..shape.layers as u32 {
        for leaf in 0..1 << shape.tree_height {
            for chain in 0..shape.chains() as u32 {
                let at = |kind, step| address(layer, tree, [kind, leaf, chain, step]);
                let mut values = vec![model.prf(at(WOTS_SECRET, 0), sk_seed)];
                // The end of a chain is public.
                for step in 0..shape.steps() - 1 {
                    values.push(model.f(at(WOTS_CHAIN, step as u32), &values[step]));
                }
                let kind = "a chain value";
                chains.push(Chain { kind, values });
            }
        }
        tree >>= shape.tree_height;
    }
    chains
}

/// The model is right only if a real signature shows its values: one of each FORS tree, and on
/// each layer one of every chain that is not shown at its end.
pub fn assert_shown_in(signature: &HashSet<&[u8]>, chains: &[Chain], input: &Input) {
    let shape = sets::shape(input.set);
    let shown = |kind| {
        let of_kind = chains.iter().filter(|chain| chain.kind == kind);
        let values = of_kind.flat_map(|chain| &chain.values);
        values.filter(|it| signature.contains(&it[..])).count()
    };
    assert_eq!(shown("a FORS secret"), shape.fors_trees, "{}", input.set);
    let most = shape.layers * shape.chains() * (shape.steps() - 1) / (shape.steps() + 1);
    assert!(shown("a chain value") > most, "{}", input.set);
}

fn address(layer: u32, tree: u64, [kind, leaf, row, index]: [u32; 4]) -> Address {
    let (high, low) = ((tree >> 32) as u32, tree as u32);
    [layer, 0, high, low, kind, leaf, row, index]
}

/// Takes whole bytes, and keeps the last `bits` of them.
fn take_bits(bytes: &mut &[u8], bits: usize) -> u64 {
    let taken = bytes.split_off(..bits.div_ceil(8)).unwrap();
    let number = taken.iter().fold(0, |sum, &it| sum << 8 | u128::from(it));
    (number % (1 << bits)) as u64
}
