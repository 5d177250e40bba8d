//! The public face of the signer: keys that check their inputs and guard their secrets.

use std::fmt;

use zeroize::Zeroizing;

use super::{
    progress::Watcher,
    signing::Signer,
    top::{self, TopTree},
};
use crate::{
    Error, ParamSet,
    error::check_length,
    hash::{Hashes, Kernels},
    node::Node,
    published,
    route::{Message, with_context},
    verify, wipe, xmss,
};

/// A key that verifies signatures: `PK.seed ‖ PK.root`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PublicKey {
    set: ParamSet,
    bytes: Vec<u8>,
}

impl PublicKey {
    /// Takes the 2n bytes of a key of `set`.
    pub fn from_bytes(set: ParamSet, bytes: &[u8]) -> Result<Self, Error> {
        check_length("public key", set, set.public_key_len(), bytes)?;
        Ok(Self {
            set,
            bytes: bytes.to_vec(),
        })
    }

    /// The key's parameter set.
    pub fn set(&self) -> ParamSet {
        self.set
    }

    /// `PK.seed ‖ PK.root`.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Checks a detached signature. SLH-DSA sets use pure mode with an empty context.
    pub fn verify(&self, message: &[u8], signature: &[u8]) -> Result<(), Error> {
        self.verify_parts(with_context(self.set, message), signature)
    }

    /// Checks a signature on `message` with no context prefix, as `slh_verify_internal` of
    /// FIPS 205 does. For round 3.1 sets this is [`Self::verify`].
    pub fn verify_internal(&self, message: &[u8], signature: &[u8]) -> Result<(), Error> {
        self.verify_parts([&[], message], signature)
    }

    /// Whether `tree` is this key's [`SecretKey::stored_tree`], whole. Never so for a set that
    /// stores none.
    pub fn is_root_of(&self, tree: &[u8]) -> bool {
        self.top_tree(&self.hashes(), tree).is_some()
    }

    fn top_tree(&self, hashes: &Hashes, stored: &[u8]) -> Option<TopTree> {
        let shape = self.set.shape();
        let len = shape.n << (shape.tree_height - shape.kept_height);
        (self.set.is_limited_use() && stored.len() == len)
            .then(|| {
                TopTree::over(
                    hashes,
                    stored.chunks(shape.n).map(Node::from_bytes).collect(),
                )
            })
            .filter(|top| published::check_passes(top.root, self.root()))
    }

    fn hashes(&self) -> Hashes {
        Hashes::new(self.set, self.seed(), Kernels::fastest())
    }

    pub(super) fn seed(&self) -> &[u8] {
        &self.bytes[..self.set.n()]
    }

    pub(super) fn root(&self) -> Node {
        Node::from_bytes(&self.bytes[self.set.n()..])
    }

    fn verify_parts(&self, message: Message, signature: &[u8]) -> Result<(), Error> {
        check_length("signature", self.set, self.set.signature_len(), signature)?;
        verify::verify(
            &self.hashes(),
            self.root(),
            message,
            &mut verify::reader(signature),
        )
    }
}

/// A key that signs. Its secrets are wiped when it is dropped, and `Debug` leaves them out.
///
/// It keeps the top tree of the hypertree, which every signature shares: at most 64 KiB of public
/// values. Every signature is verified before it is returned.
pub struct SecretKey {
    /// `SK.seed ‖ SK.prf`, on the heap so that moving the key leaves no copy.
    secrets: wipe::Buffer,
    public: PublicKey,
    hashes: Box<Hashes>,
    top: TopTree,
    watcher: Watcher,
}

impl SecretKey {
    /// Makes a key from the operating system's randomness.
    pub fn generate(set: ParamSet) -> Result<Self, Error> {
        Self::generate_watched(set, &Watcher::default())
    }

    /// [`Self::generate`], with a watcher for that work and for the key's signatures.
    pub fn generate_watched(set: ParamSet, watcher: &Watcher) -> Result<Self, Error> {
        Self::from_seed_watched(set, &random_bytes(3 * set.n())?, watcher)
    }

    /// Derives the key of the 3n bytes `SK.seed ‖ SK.prf ‖ PK.seed`.
    pub fn from_seed(set: ParamSet, seed: &[u8]) -> Result<Self, Error> {
        Self::from_seed_watched(set, seed, &Watcher::default())
    }

    /// [`Self::from_seed`], with a watcher for that work and for the key's signatures.
    pub fn from_seed_watched(set: ParamSet, seed: &[u8], watcher: &Watcher) -> Result<Self, Error> {
        check_length("seed", set, 3 * set.n(), seed)?;
        wipe::after(|| Self::make(set, seed, watcher))
    }

    fn make(set: ParamSet, seed: &[u8], watcher: &Watcher) -> Result<Self, Error> {
        let n = set.n();
        let (secrets, pk_seed) = seed.split_at(2 * n);
        let hashes = Box::new(Hashes::new(set, pk_seed, Kernels::fastest()));
        let top = TopTree::build(&hashes, &Node::from_bytes(&secrets[..n]), watcher)?;
        let bytes = [pk_seed, &top.root.to_bytes()[..n]].concat();
        Ok(Self {
            secrets: wipe::Buffer(secrets.to_vec()),
            public: PublicKey { set, bytes },
            hashes,
            top,
            watcher: watcher.clone(),
        })
    }

    /// Takes the 4n bytes `SK.seed ‖ SK.prf ‖ PK.seed ‖ PK.root`, and refuses them if the seeds
    /// do not give that root. Damage to SK.prf cannot be seen, and leaves signatures valid.
    ///
    /// This takes as long as making the key. For a limited-use set, see [`Self::from_stored`].
    pub fn from_bytes(set: ParamSet, bytes: &[u8]) -> Result<Self, Error> {
        Self::from_stored(set, bytes, None, &Watcher::default())
    }

    /// [`Self::from_bytes`], in milliseconds if `tree` is the key's [`Self::stored_tree`]. A tree
    /// that is missing or damaged is built again.
    pub fn from_stored(
        set: ParamSet,
        bytes: &[u8],
        tree: Option<&[u8]>,
        watcher: &Watcher,
    ) -> Result<Self, Error> {
        check_length("secret key", set, 4 * set.n(), bytes)?;
        wipe::after(|| Self::load(set, bytes, tree, watcher))
    }

    fn load(
        set: ParamSet,
        bytes: &[u8],
        tree: Option<&[u8]>,
        watcher: &Watcher,
    ) -> Result<Self, Error> {
        let n = set.n();
        let (secrets, public) = bytes.split_at(2 * n);
        let public = PublicKey::from_bytes(set, public)?;
        let stored = tree.and_then(|tree| {
            let hashes = Box::new(public.hashes());
            Some((public.top_tree(&hashes, tree)?, hashes))
        });
        let Some((top, hashes)) = stored else {
            let key = Self::make(set, &bytes[..3 * n], watcher)?;
            return published::check_passes(key.top.root, public.root())
                .then_some(key)
                .ok_or(Error::KeyMismatch(set));
        };
        // The root vouches for the tree, and any one node of the tree for SK.seed.
        let (leaf, height) = (xmss::top(set.shape(), 0), set.shape().kept_height);
        let leaves = top::leaves(&hashes, &Node::from_bytes(&secrets[..n]), leaf, height);
        let first = top::root_over(&hashes, leaf, 0..height, leaves, &mut |_| ());
        if !published::check_passes(first, top.nodes[0]) {
            return Err(Error::KeyMismatch(set));
        }
        Ok(Self {
            secrets: wipe::Buffer(secrets.to_vec()),
            public,
            hashes,
            top,
            watcher: watcher.clone(),
        })
    }

    /// For a limited-use set, what [`Self::from_stored`] needs to load the key quickly: the 2^11
    /// nodes at height 11 of its tree, from left to right. These 32 KiB hold no secret.
    pub fn stored_tree(&self) -> Option<Vec<u8>> {
        let set = self.set();
        let bytes = |node: &Node| node.to_bytes().into_iter().take(set.n());
        set.is_limited_use()
            .then(|| self.top.nodes.iter().flat_map(bytes).collect())
    }

    /// Replaces the watcher of this key's signatures.
    pub fn watch(&mut self, watcher: Watcher) {
        self.watcher = watcher;
    }

    /// The bytes that [`Self::from_bytes`] takes.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        wipe::after(|| Zeroizing::new([&self.secrets, self.public.as_bytes()].concat()))
    }

    /// The key's parameter set.
    pub fn set(&self) -> ParamSet {
        self.public.set
    }

    /// The key that verifies this key's signatures.
    pub fn public_key(&self) -> &PublicKey {
        &self.public
    }

    /// Signs, hedged with the operating system's randomness. SLH-DSA sets use pure mode with an
    /// empty context.
    pub fn sign(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        self.sign_with_randomness(message, &random_bytes(self.set().n())?)
    }

    /// Signs with PK.seed in place of randomness, so that a message always gets one signature.
    pub fn sign_deterministic(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        self.sign_with_randomness(message, self.public.seed())
    }

    /// Signs with the caller's n bytes of randomness.
    pub fn sign_with_randomness(&self, message: &[u8], opt_rand: &[u8]) -> Result<Vec<u8>, Error> {
        let set = self.set();
        check_length("randomness", set, set.n(), opt_rand)?;
        let (sk_seed, sk_prf) = self.secrets.split_at(set.n());
        let message = with_context(set, message);
        let (hashes, top) = (&*self.hashes, &self.top);
        wipe::after(|| {
            let sk_seed = &Node::from_bytes(sk_seed);
            let mut randomizer = vec![0; set.n()];
            hashes
                .family()
                .randomizer(sk_prf, opt_rand, message, &mut randomizer);
            Signer {
                hashes,
                sk_seed,
                top,
            }
            .sign(&randomizer, message, &self.watcher)
        })
    }
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SecretKey")
            .field("public", &self.public)
            .finish_non_exhaustive()
    }
}

pub(super) fn random_bytes(len: usize) -> Result<Zeroizing<Vec<u8>>, Error> {
    let mut bytes = Zeroizing::new(vec![0; len]);
    getrandom::fill(&mut bytes).map_err(|error| Error::Randomness(error.to_string()))?;
    Ok(bytes)
}
