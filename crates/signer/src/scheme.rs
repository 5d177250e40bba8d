//! Key generation, signing and verification over FORS and the hypertree (FIPS 205, 7 and 9).

use super::{
    Error,
    address::Address,
    fors::Fors,
    hash::{Hashes, Kernels},
    merkle::Tree,
    node::{self, Node},
    params::ParamSet,
    progress::{Meter, Watcher, Work},
    tasks, wipe,
    wots::{Leaf, Wots},
    xmss,
};

/// A message in two parts that are hashed in a row: the context prefix and the caller's bytes.
pub type Message<'a> = [&'a [u8]; 2];

/// A parameter set with its hash functions keyed by one PK.seed.
pub struct Scheme {
    set: ParamSet,
    hashes: Hashes,
}

/// What a message digest selects: leaves of a FORS key, and a leaf on every layer above it.
pub struct Route<'a> {
    pub fors: Fors<'a>,
    pub layers: Vec<Leaf>,
}

impl Scheme {
    pub fn new(set: ParamSet, pk_seed: &[u8], kernels: Kernels) -> Self {
        Self {
            set,
            hashes: Hashes::new(set, pk_seed, kernels),
        }
    }

    /// What a key keeps of the tree of the top layer. Its root is PK.root.
    pub fn top_tree(&self, sk_seed: &Node, watcher: &Watcher) -> Result<Tree, Error> {
        let shape = self.set.shape();
        if shape.kept_height == 0 {
            return Ok(self.top_subtree(sk_seed, 0, shape.tree_height));
        }
        let count = 1 << (shape.tree_height - shape.kept_height);
        let roots = Meter::new(self.set, watcher, Work::Key).map(count, |node| {
            self.top_subtree(sk_seed, node << shape.kept_height, shape.kept_height)
                .root()
        })?;
        Ok(self.top_tree_over(roots))
    }

    /// What a key keeps of its top tree, from the lowest level of that.
    pub fn top_tree_over(&self, nodes: Vec<Node>) -> Tree {
        let (address, height) = (xmss::nodes_of(self.top(0)), self.set.shape().kept_height);
        Tree::build(&self.hashes, address, height, 0, nodes)
    }

    /// The subtree of `height` that holds `leaf` in the top tree.
    pub fn top_subtree(&self, sk_seed: &Node, leaf: usize, height: usize) -> Tree {
        let (mut trees, _) = xmss::build(self.wots(), sk_seed, &[self.top(leaf)], height, false);
        trees.remove(0)
    }

    /// The randomizer R, with which a signature starts.
    pub fn randomizer(&self, sk_prf: &[u8], opt_rand: &[u8], message: Message) -> Vec<u8> {
        let mut randomizer = vec![0; self.set.n()];
        wipe::after(|| {
            self.hashes
                .family
                .randomizer(sk_prf, opt_rand, message, &mut randomizer)
        });
        randomizer
    }

    /// A signature that has passed verification under the root of `top`.
    pub fn sign(
        &self,
        sk_seed: &Node,
        top: &Tree,
        randomizer: &[u8],
        message: Message,
        watcher: &Watcher,
    ) -> Result<Vec<u8>, Error> {
        let (shape, wots) = (self.set.shape(), self.wots());
        let route = self.route(randomizer, top.root(), message);

        // A key with several layers keeps its top tree whole, and one with one layer its upper part.
        let (unbuilt, height) = match shape.kept_height {
            0 => (&route.layers[..shape.layers - 1], shape.tree_height),
            height => (&route.layers[..], height),
        };
        // No tree depends on what it signs, so all are built at once.
        let meter = Meter::new(self.set, watcher, Work::Signature);
        let ((trees, chains), fors) = tasks::join(
            || xmss::build(wots, sk_seed, unbuilt, height, true),
            || route.fors.sign(sk_seed, &meter),
        );
        let (mut nodes, fors_key) = fors?;

        let mut roots = vec![fors_key];
        for (layer, &leaf) in route.layers.iter().enumerate() {
            nodes.extend(match chains.get(layer) {
                Some(chains) => wots.sign(chains, roots[layer]),
                None => wots.sign_afresh(sk_seed, leaf, roots[layer]),
            });
            let (built, kept) = (trees.get(layer), (layer + 1 == shape.layers).then_some(top));
            nodes.extend(
                built
                    .into_iter()
                    .chain(kept)
                    .flat_map(|tree| tree.path(leaf.index)),
            );
            roots.extend(kept.or(built).map(Tree::root));
        }
        let signature = [randomizer, &node::to_bytes(&nodes, shape.n)].concat();
        match self.verify_with_roots(&roots, message, &signature) {
            true => Ok(signature),
            false => Err(Error::Fault),
        }
    }

    /// `signature` has the set's length.
    pub fn verify(&self, pk_root: Node, message: Message, signature: &[u8]) -> bool {
        let (route, nodes) = self.parse(pk_root, message, signature);
        let shape = self.set.shape();
        let (fors, layers) = nodes.split_at(shape.fors_nodes());
        let layers = route.layers.iter().zip(layers.chunks(shape.layer_nodes()));
        let root = layers.fold(route.fors.recover(fors), |signed, (&leaf, nodes)| {
            xmss::recover(self.wots(), &[leaf], &[signed], nodes)[0]
        });
        root == pk_root
    }

    /// Verification for one who knows what every part should give: the FORS key, then the root of
    /// each layer up to PK.root. It makes the same hash calls, but the parts need not wait in turn.
    fn verify_with_roots(&self, roots: &[Node], message: Message, signature: &[u8]) -> bool {
        let shape = self.set.shape();
        let (route, nodes) = self.parse(roots[shape.layers], message, signature);
        let (fors, layers) = nodes.split_at(shape.fors_nodes());
        let (share, size) = (shape.layers.div_ceil(tasks::threads()), shape.layer_nodes());
        let recover = |task: usize| {
            let (start, end) = (task * share, shape.layers.min((task + 1) * share));
            let nodes = &layers[start * size..end * size];
            xmss::recover(
                self.wots(),
                &route.layers[start..end],
                &roots[start..end],
                nodes,
            )
        };
        let (above, fors_key) = tasks::join(
            || tasks::map(shape.layers.div_ceil(share), recover),
            || route.fors.recover(fors),
        );
        fors_key == roots[0] && above.concat() == roots[1..]
    }

    fn parse(&self, pk_root: Node, message: Message, signature: &[u8]) -> (Route<'_>, Vec<Node>) {
        let (randomizer, rest) = signature.split_at(self.set.n());
        let nodes = node::from_bytes(rest, self.set.n());
        (self.route(randomizer, pk_root, message), nodes)
    }

    pub fn route(&self, randomizer: &[u8], pk_root: Node, message: Message) -> Route<'_> {
        let shape = self.set.shape();
        let leaf_bits = shape.tree_height;
        let tree_bits = leaf_bits * (shape.layers - 1);
        let fors_len = (shape.fors_trees * shape.fors_height).div_ceil(8);
        let mut digest = vec![0; fors_len + tree_bits.div_ceil(8) + leaf_bits.div_ceil(8)];
        self.hashes.family.digest(
            randomizer,
            &pk_root.to_bytes()[..shape.n],
            message,
            &mut digest,
        );
        let (fors_digest, indices) = digest.split_at(fors_len);
        let (tree, leaf) = indices.split_at(tree_bits.div_ceil(8));

        let (mut tree, mut leaf) = (
            low_bits(tree, tree_bits),
            low_bits(leaf, leaf_bits) as usize,
        );
        let mut layers = Vec::with_capacity(shape.layers);
        for layer in 0..shape.layers {
            layers.push(Leaf {
                tree: Address::new(layer, tree),
                index: leaf,
            });
            (tree, leaf) = (tree >> leaf_bits, (tree % (1 << leaf_bits)) as usize);
        }
        let fors = Fors::new(self.set, &self.hashes, layers[0], fors_digest);
        Route { fors, layers }
    }

    /// A leaf of the top layer.
    pub fn top(&self, index: usize) -> Leaf {
        let tree = Address::new(self.set.shape().layers - 1, 0);
        Leaf { tree, index }
    }

    pub fn wots(&self) -> Wots<'_> {
        Wots {
            shape: self.set.shape(),
            hashes: &self.hashes,
        }
    }
}

/// The last `bits` bits, 0 to 64, of a big-endian number.
fn low_bits(bytes: &[u8], bits: usize) -> u64 {
    let number = bytes
        .iter()
        .fold(0, |number, &byte| number << 8 | u64::from(byte));
    number & u64::MAX.unbounded_shr(64 - bits as u32)
}
