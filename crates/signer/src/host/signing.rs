//! Signing with all trees at once (FIPS 205, 9.2). No tree depends on what it signs.

use std::sync::{Mutex, OnceLock};

use super::{
    fors_tasks::ForsTrees,
    leaf_tasks::{Chains, Leaves},
    progress::{Meter, Watcher, Work},
    tasks::{self, Task},
    top::{self, TopTree},
};
use crate::{
    Error,
    hash::{Group, Hashes, LANES, ROOM},
    merkle,
    node::Node,
    published,
    route::{Message, Route},
    verify, wipe,
    wots::{Leaf, Signed},
    xmss,
};

/// The parts of a key that sign.
#[derive(Clone, Copy)]
pub struct Signer<'a> {
    pub hashes: &'a Hashes,
    pub sk_seed: &'a Node,
    pub top: &'a TopTree,
}

/// What is known of a signature once its trees are built. It lacks the one-time signatures.
struct Built {
    /// What each layer signs, from the FORS key up, and then PK.root.
    roots: Vec<Node>,
    chains: Vec<Chains>,
}

impl Signer<'_> {
    /// A signature that has passed verification under the root of the top tree.
    pub fn sign(
        self,
        randomizer: &[u8],
        message: Message,
        watcher: &Watcher,
    ) -> Result<Vec<u8>, Error> {
        // A signature that is withheld shows secrets that no other one does.
        let mut signature = wipe::Buffer(vec![0; self.hashes.set.signature_len()]);
        let (start, rest) = signature.split_at_mut(randomizer.len());
        let (fors, layers) = rest.split_at_mut(self.hashes.shape().fors_len());
        let route = |randomizer| Route::new(self.hashes, randomizer, self.top.root, message);

        start.copy_from_slice(randomizer);
        let built = self.build(&route(randomizer), fors, layers, watcher)?;
        match self.complete_and_verify(&route(start), built, fors, layers) {
            true => Ok(std::mem::take(&mut signature.0)),
            false => Err(Error::Fault),
        }
    }

    /// Builds every tree, and writes the FORS signature and the path of each layer.
    fn build(
        self,
        route: &Route,
        fors: &mut [u8],
        layers: &mut [u8],
        watcher: &Watcher,
    ) -> Result<Built, Error> {
        let Self {
            hashes, sk_seed, ..
        } = self;
        let around = Vec::from_iter(route.leaves());
        let chains = Vec::from_iter(around.iter().map(|_| OnceLock::new()));
        let leaves = Leaves {
            hashes,
            sk_seed,
            around: &around,
            last_height: hashes.shape().kept_height,
            chains: &chains,
        };
        let trees = ForsTrees {
            hashes,
            fors: &route.fors,
            sk_seed,
            signature: Mutex::new(fors),
        };

        let mut keys = vec![Node::default(); leaves.count()];
        let mut fors_nodes = vec![Node::default(); trees.count()];
        let mut tasks = leaves.tasks(&mut keys);
        tasks.extend(trees.tasks(&mut fors_nodes));
        Meter::new(hashes.set, watcher, Work::Signature).run(tasks)?;

        let mut roots = vec![trees.finish(&mut fors_nodes, &mut [Group::ZERO; ROOM])];
        roots.extend(self.write_paths(&around, keys, layers));
        let chains = chains
            .into_iter()
            .filter_map(OnceLock::into_inner)
            .collect();
        Ok(Built { roots, chains })
    }

    /// Writes the path of each of `leaves` from the `keys` around them, and returns their roots.
    fn write_paths(self, leaves: &[Leaf], mut keys: Vec<Node>, layers: &mut [u8]) -> Vec<Node> {
        let (hashes, shape) = (self.hashes, self.hashes.shape());
        let layers = layers.chunks_mut(shape.layer_len());
        let mut paths = Vec::from_iter(layers.map(|layer| xmss::split(shape, layer).1));
        let mut keep = |layer: usize, level: merkle::Level| {
            xmss::keep_path(shape, leaves[layer], level, paths[layer])
        };

        let last = shape.layers - 1;
        let top_keys = keys.split_off(last << shape.tree_height);
        top::root_over(
            hashes,
            leaves[last],
            0..shape.kept_height,
            top_keys,
            &mut |level| keep(last, level),
        );
        self.top.climb(hashes, &mut |level| keep(last, level));
        if last > 0 {
            let starts = leaves[..last]
                .iter()
                .map(|&leaf| xmss::place(leaf).first_below(shape.tree_height));
            merkle::reduce(
                hashes,
                &Vec::from_iter(starts),
                0..shape.tree_height,
                &mut keys,
                &mut keep,
            );
        }
        keys.truncate(last);
        keys.push(self.top.root);
        keys
    }

    /// Writes the one-time signatures, and verifies the whole. It makes a verifier's hash calls,
    /// but knows what every part should give, so the parts need not wait in turn.
    fn complete_and_verify(
        self,
        route: &Route,
        built: Built,
        fors: &[u8],
        layers: &mut [u8],
    ) -> bool {
        let (hashes, shape) = (self.hashes, self.hashes.shape());
        let (leaves, roots) = (Vec::from_iter(route.leaves()), &built.roots);
        let count = shape.layers.div_ceil(LANES).max(tasks::threads());
        let share = shape.layers.div_ceil(count);

        let mut recovered = vec![Node::default(); roots.len()];
        let (fors_key, above) = recovered.split_at_mut(1);
        let mut chains = built.chains.into_iter();
        let mut tasks = Vec::<Task>::new();
        let parts = layers
            .chunks_mut(share * shape.layer_len())
            .zip(above.chunks_mut(share));
        for (first, (layers, above)) in (0..).step_by(share).zip(parts) {
            let (leaves, chains) = (&leaves, Vec::from_iter(chains.by_ref().take(share)));
            tasks.push(Box::new(move |room| {
                let layers = (first..).zip(layers.chunks_mut(shape.layer_len()));
                let signed = layers.zip(chains).map(|((layer, signature), chains)| {
                    let (leaf, message) = (leaves[layer], roots[layer]);
                    chains.sign(shape, message, signature);
                    Signed {
                        leaf,
                        message,
                        signature,
                    }
                });
                xmss::recover(hashes, &Vec::from_iter(signed), room, above);
            }));
        }
        tasks.push(Box::new(|room| {
            let key = verify::fors_key(hashes, &route.fors, room, &mut verify::reader(fors));
            fors_key[0] = key.expect("the signature has all its trees");
        }));
        tasks::run(tasks);
        let mut pairs = recovered.into_iter().zip(roots);
        pairs.all(|(found, &expected)| published::check_passes(found, expected))
    }
}
