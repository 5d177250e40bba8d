//! Keys for rehearsals and tests, which sign at full size without the work of a real key.

use std::fmt;

use sha3::{
    Shake256,
    digest::{ExtendableOutput, Update},
};

use super::{PublicKey, SecretKey, keys::random_bytes, top};
use crate::{
    Error, ParamSet,
    error::check_length,
    hash::{Group, Hashes, Kernels, ROOM},
    merkle,
    node::Node,
    route::{Route, with_context},
    verify, wipe, xmss,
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
    hashes: Box<Hashes>,
    /// Derived from the seed, so that a real key of that seed shares no one-time key with this.
    sk_seed: Vec<u8>,
    first_leaf: usize,
    leaves: Vec<Node>,
    /// The path above the real subtree.
    siblings: Vec<u8>,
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
        let siblings = expand("path", seed, (height - REAL_HEIGHT) * n);

        let hashes = Box::new(Hashes::new(set, &pk_seed, Kernels::fastest()));
        let leaf = xmss::top(set.shape(), first_leaf);
        let leaves = top::leaves(&hashes, &Node::from_bytes(&sk_seed), leaf, REAL_HEIGHT);
        let mut root = [top::root_over(
            &hashes,
            leaf,
            0..REAL_HEIGHT,
            leaves.clone(),
            &mut |_| (),
        )];
        let sibling = |_, height| Node::read(&siblings, height - REAL_HEIGHT, n);
        merkle::climb(
            &hashes,
            &|_| xmss::place(leaf),
            REAL_HEIGHT..height,
            &sibling,
            &mut root,
        );
        Ok(Self {
            public: PublicKey::from_bytes(set, &[&pk_seed, &root[0].to_bytes()[..n]].concat())?,
            hashes,
            sk_seed,
            first_leaf,
            leaves,
            siblings,
        })
    }

    fn sign(&self, message: &[u8], opt_rand: &[u8]) -> Result<Vec<u8>, Error> {
        let set = self.public.set();
        check_length("randomness", set, set.n(), opt_rand)?;
        let (hashes, shape, parts) = (&*self.hashes, set.shape(), with_context(set, message));

        // One randomizer in 2^14 picks a leaf that exists.
        let mut randomizer = vec![0; shape.n];
        hashes
            .family()
            .randomizer(&self.sk_seed, opt_rand, parts, &mut randomizer);
        let mut attempt = Node::from_bytes(&randomizer);
        let (route, leaf) = loop {
            let route = Route::new(hashes, &randomizer, self.public.root(), parts);
            let leaf = route.leaves().next().expect("a set has a layer");
            if leaf.index >> REAL_HEIGHT == self.first_leaf >> REAL_HEIGHT {
                break (route, leaf);
            }
            attempt.0[0] = attempt.0[0].wrapping_add(1);
            attempt.write(&mut randomizer, 0, shape.n);
        };

        // Any bytes are a FORS signature under some key, which the one-time key then signs.
        let fors = expand("fors", &attempt.to_bytes(), shape.fors_len());
        let (room, sk_seed) = (&mut [Group::ZERO; ROOM], Node::from_bytes(&self.sk_seed));
        let fors_key = verify::fors_key(hashes, &route.fors, room, &mut verify::reader(&fors))?;
        let mut layer = vec![0; shape.layer_len() - self.siblings.len()];
        xmss::sign(hashes, &sk_seed, leaf, 0, fors_key, room, &mut layer);
        let (_, path) = xmss::split(shape, &mut layer);
        top::root_over(
            hashes,
            leaf,
            0..REAL_HEIGHT,
            self.leaves.clone(),
            &mut |level| {
                xmss::keep_path(shape, leaf, level, path);
            },
        );

        let signature = [&randomizer[..], &fors, &layer, &self.siblings].concat();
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
