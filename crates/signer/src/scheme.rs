//! Key generation, signing and verification over FORS and the hypertree (FIPS 205, 7 and 9).

use super::{
    Error,
    address::Address,
    fors::Fors,
    hash::{self, Hashes, Kernels},
    merkle::Tree,
    node::{self, Node},
    params::ParamSet,
    progress::{Meter, Watcher, Work},
    tasks, wipe,
    wots::Wots,
    xmss,
};

/// A message in two parts that are hashed in a row: the context prefix and the caller's bytes.
pub type Message<'a> = [&'a [u8]; 2];

/// A parameter set with its hash functions keyed by one PK.seed.
pub struct Scheme {
    set: ParamSet,
    hashes: Box<dyn Hashes>,
}

/// What a message digest selects: leaves of a FORS key, and a leaf on every layer above it.
pub struct Route<'a> {
    pub fors: Fors<'a>,
    pub layers: Vec<(Wots<'a>, usize)>,
}

impl Scheme {
    pub fn new(set: ParamSet, pk_seed: &[u8], kernels: Kernels) -> Self {
        Self {
            set,
            hashes: hash::keyed(set, pk_seed, kernels),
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
        xmss::over(self.top(), self.set.shape().kept_height, 0, nodes)
    }

    /// The subtree of `height` that holds `leaf` in the top tree.
    pub fn top_subtree(&self, sk_seed: &Node, leaf: usize, height: usize) -> Tree {
        xmss::build(self.top(), sk_seed, xmss::around(leaf, height), None).0
    }

    /// The randomizer R, with which a signature starts.
    pub fn randomizer(&self, sk_prf: &[u8], opt_rand: &[u8], message: Message) -> Vec<u8> {
        let mut randomizer = vec![0; self.set.n()];
        wipe::after(|| {
            self.hashes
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
        let shape = self.set.shape();
        let route = self.route(randomizer, top.root(), message);

        // No tree depends on what it signs, so all are built at once.
        let build_layer = |layer: usize| {
            let (wots, leaf) = route.layers[layer];
            let height = match layer + 1 == shape.layers {
                true => shape.kept_height,
                false => shape.tree_height,
            };
            if height == 0 {
                return (None, xmss::chains(wots, sk_seed, leaf));
            }
            let (tree, chains) = xmss::build(wots, sk_seed, xmss::around(leaf, height), Some(leaf));
            (Some(tree), chains)
        };
        let meter = Meter::new(self.set, watcher, Work::Signature);
        let (layers, fors) = tasks::join(
            || tasks::map(shape.layers, build_layer),
            || route.fors.sign(sk_seed, &meter),
        );
        let (mut nodes, fors_key) = fors?;

        let mut roots = vec![fors_key];
        for (layer, (tree, chains)) in layers.iter().enumerate() {
            let (wots, leaf) = route.layers[layer];
            nodes.extend(wots.sign(chains.as_ref().ok_or(Error::Fault)?, roots[layer]));
            let kept = (layer + 1 == shape.layers).then_some(top);
            nodes.extend(tree.iter().chain(kept).flat_map(|tree| tree.path(leaf)));
            roots.extend(kept.or(tree.as_ref()).map(Tree::root));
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
        let root = (0..=route.layers.len()).fold(Node::default(), |signed, part| {
            self.recover(&route, &nodes, part, signed)
        });
        root == pk_root
    }

    /// Verification for one who knows what every part should give: the FORS key, then the root of
    /// each layer up to PK.root. It makes the same hash calls, but the parts need not wait in turn.
    fn verify_with_roots(&self, roots: &[Node], message: Message, signature: &[u8]) -> bool {
        let (route, nodes) = self.parse(roots[self.set.shape().layers], message, signature);
        let recover =
            |part: usize| self.recover(&route, &nodes, part, roots[part.saturating_sub(1)]);
        tasks::map(roots.len(), recover) == roots
    }

    /// The key that one part of a signature leads to. Part 0 is FORS, which signs the digest.
    /// The layers follow, and sign `signed`.
    fn recover(&self, route: &Route, nodes: &[Node], part: usize, signed: Node) -> Node {
        let shape = self.set.shape();
        let (fors, layers) = nodes.split_at(shape.fors_nodes());
        let Some(layer) = part.checked_sub(1) else {
            return route.fors.recover(fors);
        };
        let (wots, leaf) = route.layers[layer];
        xmss::recover(
            wots,
            leaf,
            signed,
            &layers[layer * shape.layer_nodes()..][..shape.layer_nodes()],
        )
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
        self.hashes.digest(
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
        let fors = Fors::new(
            self.set,
            &*self.hashes,
            Address::new(0, tree),
            leaf,
            fors_digest,
        );
        let mut layers = Vec::with_capacity(shape.layers);
        for layer in 0..shape.layers {
            layers.push((self.wots(layer, tree), leaf));
            (tree, leaf) = (tree >> leaf_bits, (tree % (1 << leaf_bits)) as usize);
        }
        Route { fors, layers }
    }

    /// The one-time keys of the top layer.
    pub fn top(&self) -> Wots<'_> {
        self.wots(self.set.shape().layers - 1, 0)
    }

    fn wots(&self, layer: usize, tree: u64) -> Wots<'_> {
        Wots {
            shape: self.set.shape(),
            hashes: &*self.hashes,
            tree: Address::new(layer, tree),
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
