//! Keys for rehearsals and tests, which sign at full size without the work of a real key.

use std::fmt;

use sha3::{
    Shake256,
    digest::{ExtendableOutput, Update},
};

use super::{
    Error, ParamSet, PublicKey, SecretKey,
    hash::Kernels,
    keys::{check_length, random_bytes, with_context, with_sk_seed},
    merkle::{self, Tree},
    node::{self, Node},
    scheme::Scheme,
    wipe, xmss,
};

/// Height of the one real subtree. One more doubles the work of a key and halves that of signing.
const REAL_HEIGHT: usize = 8;

/// A key whose signatures verify like any other's, but which **must never guard funds**, and
/// cannot be exported.
///
/// For a limited-use set it is made, and signs a short message, in milliseconds. Only 256 of its
/// one-time keys exist, and it uses them again and again, so its signatures let others forge more.
/// For any other set it is the [`SecretKey`] of the same seed.
pub struct ThrowawayKey(Inner);

enum Inner {
    Whole(SecretKey),
    Hollow(Hollow),
}

/// One real subtree of a limited-use key, under made-up siblings.
struct Hollow {
    public: PublicKey,
    scheme: Scheme,
    /// Derived from the seed, so that a real key of that seed shares no one-time key with this.
    sk_seed: Vec<u8>,
    first_leaf: usize,
    subtree: Tree,
    siblings: Vec<Node>,
}

impl ThrowawayKey {
    /// Makes a key from the operating system's randomness.
    pub fn generate(set: ParamSet) -> Result<Self, Error> {
        Self::from_seed(set, &random_bytes(3 * set.n())?)
    }

    /// Derives a key from 3n bytes.
    pub fn from_seed(set: ParamSet, seed: &[u8]) -> Result<Self, Error> {
        Ok(Self(match set.is_limited_use() {
            true => Inner::Hollow(Hollow::new(set, seed)?),
            false => Inner::Whole(SecretKey::from_seed(set, seed)?),
        }))
    }

    /// The key's parameter set.
    pub fn set(&self) -> ParamSet {
        self.public_key().set()
    }

    /// The key that verifies this key's signatures.
    pub fn public_key(&self) -> &PublicKey {
        match &self.0 {
            Inner::Whole(key) => key.public_key(),
            Inner::Hollow(key) => &key.public,
        }
    }

    /// As [`SecretKey::sign`].
    pub fn sign(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        self.sign_with_randomness(message, &random_bytes(self.set().n())?)
    }

    /// As [`SecretKey::sign_deterministic`].
    pub fn sign_deterministic(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        self.sign_with_randomness(message, self.public_key().seed())
    }

    /// As [`SecretKey::sign_with_randomness`].
    pub fn sign_with_randomness(&self, message: &[u8], opt_rand: &[u8]) -> Result<Vec<u8>, Error> {
        match &self.0 {
            Inner::Whole(key) => key.sign_with_randomness(message, opt_rand),
            Inner::Hollow(key) => key.sign(message, opt_rand),
        }
    }
}

impl fmt::Debug for ThrowawayKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThrowawayKey")
            .field("public", self.public_key())
            .finish_non_exhaustive()
    }
}

impl Hollow {
    fn new(set: ParamSet, seed: &[u8]) -> Result<Self, Error> {
        check_length("seed", set, 3 * set.n(), seed)?;
        let (n, height) = (set.n(), set.shape().tree_height);
        let (sk_seed, pk_seed) = (expand("secret", seed, n), expand("public", seed, n));
        let place = Node::from_bytes(&expand("place", seed, 8)).0[0] % (1 << height);
        let first_leaf = place as usize >> REAL_HEIGHT << REAL_HEIGHT;
        let siblings = node::from_bytes(&expand("path", seed, (height - REAL_HEIGHT) * n), n);

        let scheme = Scheme::new(set, &pk_seed, Kernels::fastest());
        let subtree = with_sk_seed(&sk_seed, |sk_seed| {
            scheme.top_subtree(sk_seed, first_leaf, REAL_HEIGHT)
        });
        let (wots, mut root) = (scheme.wots(), subtree.root());
        for (height, &sibling) in (REAL_HEIGHT..).zip(&siblings) {
            let index = first_leaf >> height;
            let mut pair = [sibling; 2];
            pair[index % 2] = root;
            let address = xmss::nodes_of(scheme.top(first_leaf));
            root = merkle::parents(wots.hashes, address, height + 1, index / 2, &pair)[0];
        }
        Ok(Self {
            public: PublicKey::from_bytes(set, &[&pk_seed, &root.to_bytes()[..n]].concat())?,
            scheme,
            sk_seed,
            first_leaf,
            subtree,
            siblings,
        })
    }

    fn sign(&self, message: &[u8], opt_rand: &[u8]) -> Result<Vec<u8>, Error> {
        let set = self.public.set();
        check_length("randomness", set, set.n(), opt_rand)?;
        let (n, parts) = (set.n(), with_context(set, message));

        // One randomizer in 2^14 picks a leaf that exists.
        let mut randomizer =
            Node::from_bytes(&self.scheme.randomizer(&self.sk_seed, opt_rand, parts));
        let (fors, leaf) = loop {
            let bytes = &randomizer.to_bytes()[..n];
            let route = self.scheme.route(bytes, self.public.root(), parts);
            let leaf = route.layers[0];
            if leaf.index >> REAL_HEIGHT == self.first_leaf >> REAL_HEIGHT {
                break (route.fors, leaf);
            }
            randomizer.0[0] = randomizer.0[0].wrapping_add(1);
        };

        // Any bytes are a FORS signature under some key, which the one-time key then signs.
        let filler = expand("fors", &randomizer.to_bytes(), set.shape().fors_nodes() * n);
        let mut nodes = vec![randomizer];
        nodes.extend(node::from_bytes(&filler, n));
        let (sk_seed, fors_key) = (Node::from_bytes(&self.sk_seed), fors.recover(&nodes[1..]));
        nodes.extend(self.scheme.wots().sign_afresh(&sk_seed, leaf, fors_key));
        nodes.extend(self.subtree.path(leaf.index));
        nodes.extend(&self.siblings);

        let signature = node::to_bytes(&nodes, n);
        match self.public.verify(message, &signature) {
            Ok(()) => Ok(signature),
            Err(_) => Err(Error::Fault),
        }
    }
}

/// `len` pseudo-random bytes for one purpose.
fn expand(purpose: &str, seed: &[u8], len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    wipe::after(|| {
        let hasher = Shake256::default().chain("throwaway ").chain(purpose);
        hasher.chain(seed).finalize_xof_into(&mut bytes);
    });
    bytes
}
