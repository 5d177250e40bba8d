//! Key generation, signing and verification over FORS and the hypertree (FIPS 205, 7 and 9).

use super::{
    Error,
    address::Address,
    fors::Fors,
    hash::{self, Hashes, Kernels},
    merkle::Tree,
    node::Node,
    params::ParamSet,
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
struct Route<'a> {
    fors: Fors<'a>,
    layers: Vec<(Wots<'a>, usize)>,
}

impl Scheme {
    pub fn new(set: ParamSet, pk_seed: &[u8], kernels: Kernels) -> Self {
        Self {
            set,
            hashes: hash::keyed(set, pk_seed, kernels),
        }
    }

    /// The tree of the top layer. Its root is PK.root.
    pub fn top_tree(&self, sk_seed: &Node) -> Tree {
        xmss::build(self.wots(self.set.shape().layers - 1, 0), sk_seed, None).0
    }

    /// A signature that has passed verification under the root of `top`.
    pub fn sign(
        &self,
        sk_seed: &Node,
        sk_prf: &[u8],
        top: &Tree,
        opt_rand: &[u8],
        message: Message,
    ) -> Result<Vec<u8>, Error> {
        let n = self.set.n();
        let mut signature = Vec::with_capacity(self.set.signature_len());
        signature.resize(n, 0);
        wipe::after(|| {
            self.hashes
                .randomizer(sk_prf, opt_rand, message, &mut signature)
        });
        let route = self.route(&signature, top.root(), message);

        // No tree depends on what it signs, so all are built at once.
        let build_layer = |layer: usize| {
            let (wots, leaf) = route.layers[layer];
            if layer + 1 == route.layers.len() {
                return (None, xmss::chains(wots, sk_seed, leaf));
            }
            let (tree, chains) = xmss::build(wots, sk_seed, Some(leaf));
            (Some(tree), chains)
        };
        let (layers, (mut nodes, fors_key)) = tasks::join(
            || tasks::map(route.layers.len(), build_layer),
            || route.fors.sign(sk_seed),
        );

        let mut roots = vec![fors_key];
        for (layer, (tree, chains)) in layers.iter().enumerate() {
            let (wots, leaf) = route.layers[layer];
            let tree = tree.as_ref().unwrap_or(top);
            nodes.extend(wots.sign(chains.as_ref().ok_or(Error::Fault)?, roots[layer]));
            nodes.extend(tree.path(leaf));
            roots.push(tree.root());
        }
        for node in nodes {
            signature.extend_from_slice(&node.to_bytes()[..n]);
        }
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
        let nodes = rest.chunks(self.set.n()).map(Node::from_bytes).collect();
        (self.route(randomizer, pk_root, message), nodes)
    }

    fn route(&self, randomizer: &[u8], pk_root: Node, message: Message) -> Route<'_> {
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

    fn wots(&self, layer: usize, tree: u64) -> Wots<'_> {
        Wots {
            shape: self.set.shape(),
            hashes: &*self.hashes,
            tree: Address::new(layer, tree),
        }
    }
}

/// The last `bits` bits, 1 to 64, of a big-endian number.
fn low_bits(bytes: &[u8], bits: usize) -> u64 {
    let number = bytes
        .iter()
        .fold(0, |number, &byte| number << 8 | u64::from(byte));
    number & (u64::MAX >> (64 - bits))
}
