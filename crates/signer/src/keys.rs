//! The public face of the signer: keys that check their inputs and guard their secrets.

use std::fmt;

use zeroize::Zeroizing;

use super::{
    Error, ParamSet,
    hash::Kernels,
    merkle::Tree,
    node::Node,
    scheme::{Message, Scheme},
    tasks, wipe,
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

    /// Checks a detached signature. FIPS 205 sets use pure mode with an empty context.
    pub fn verify(&self, message: &[u8], signature: &[u8]) -> Result<(), Error> {
        self.verify_parts(with_context(self.set, message), signature)
    }

    /// Checks a signature on `message` with no context prefix, as `slh_verify_internal` of
    /// FIPS 205 does. For round 3.1 sets this is [`Self::verify`].
    pub fn verify_internal(&self, message: &[u8], signature: &[u8]) -> Result<(), Error> {
        self.verify_parts([&[], message], signature)
    }

    fn verify_parts(&self, message: Message, signature: &[u8]) -> Result<(), Error> {
        check_length("signature", self.set, self.set.signature_len(), signature)?;
        let (seed, root) = self.bytes.split_at(self.set.n());
        let scheme = Scheme::new(self.set, seed, Kernels::fastest());
        match scheme.verify(Node::from_bytes(root), message, signature) {
            true => Ok(()),
            false => Err(Error::InvalidSignature),
        }
    }
}

/// A key that signs. Its secrets are wiped when it is dropped, and `Debug` leaves them out.
///
/// It keeps the top tree of the hypertree, which every signature shares: at most 32 KiB of public
/// values. Every signature is verified before it is returned.
pub struct SecretKey {
    /// `SK.seed ‖ SK.prf`, on the heap so that moving the key leaves no copy.
    secrets: Zeroizing<Vec<u8>>,
    public: PublicKey,
    scheme: Scheme,
    top: Tree,
}

impl SecretKey {
    /// Makes a key from the operating system's randomness.
    pub fn generate(set: ParamSet) -> Result<Self, Error> {
        Self::from_seed(set, &random_bytes(3 * set.n())?)
    }

    /// Derives the key of the 3n bytes `SK.seed ‖ SK.prf ‖ PK.seed`.
    pub fn from_seed(set: ParamSet, seed: &[u8]) -> Result<Self, Error> {
        check_length("seed", set, 3 * set.n(), seed)?;
        let n = set.n();
        let (secrets, pk_seed) = seed.split_at(2 * n);
        let scheme = Scheme::new(set, pk_seed, Kernels::fastest());
        let top = with_sk_seed(&secrets[..n], |sk_seed| scheme.top_tree(sk_seed));
        let bytes = [pk_seed, &top.root().to_bytes()[..n]].concat();
        Ok(Self {
            secrets: Zeroizing::new(secrets.to_vec()),
            public: PublicKey { set, bytes },
            scheme,
            top,
        })
    }

    /// Takes the 4n bytes `SK.seed ‖ SK.prf ‖ PK.seed ‖ PK.root`, and refuses them if the seeds
    /// do not give that root. Damage to SK.prf cannot be seen, and leaves signatures valid.
    pub fn from_bytes(set: ParamSet, bytes: &[u8]) -> Result<Self, Error> {
        check_length("secret key", set, 4 * set.n(), bytes)?;
        let key = Self::from_seed(set, &bytes[..3 * set.n()])?;
        match key.public.bytes == bytes[2 * set.n()..] {
            true => Ok(key),
            false => Err(Error::KeyMismatch(set)),
        }
    }

    /// The bytes that [`Self::from_bytes`] takes.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new([&self.secrets, self.public.as_bytes()].concat())
    }

    /// The key's parameter set.
    pub fn set(&self) -> ParamSet {
        self.public.set
    }

    /// The key that verifies this key's signatures.
    pub fn public_key(&self) -> &PublicKey {
        &self.public
    }

    /// Signs, hedged with the operating system's randomness. FIPS 205 sets use pure mode with an
    /// empty context.
    pub fn sign(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        self.sign_with_randomness(message, &random_bytes(self.set().n())?)
    }

    /// Signs with PK.seed in place of randomness, so that a message always gets one signature.
    pub fn sign_deterministic(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        self.sign_with_randomness(message, &self.public.bytes[..self.set().n()])
    }

    /// Signs with the caller's n bytes of randomness.
    pub fn sign_with_randomness(&self, message: &[u8], opt_rand: &[u8]) -> Result<Vec<u8>, Error> {
        let set = self.set();
        check_length("randomness", set, set.n(), opt_rand)?;
        let (sk_seed, sk_prf) = self.secrets.split_at(set.n());
        let message = with_context(set, message);
        with_sk_seed(sk_seed, |sk_seed| {
            self.scheme
                .sign(sk_seed, sk_prf, &self.top, opt_rand, message)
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

/// Runs `work` on the signer's threads, and leaves no copy of the seed behind.
fn with_sk_seed<T: Send>(sk_seed: &[u8], work: impl FnOnce(&Node) -> T + Send) -> T {
    tasks::enter(|| wipe::after(|| work(&Zeroizing::new(Node::from_bytes(sk_seed)))))
}

/// FIPS 205 puts the mode, pure, and the length of the context, none, before the message.
fn with_context(set: ParamSet, message: &[u8]) -> Message<'_> {
    [if set.is_fips205() { &[0, 0] } else { &[] }, message]
}

fn check_length(
    what: &'static str,
    set: ParamSet,
    expected: usize,
    bytes: &[u8],
) -> Result<(), Error> {
    match bytes.len() {
        actual if actual == expected => Ok(()),
        actual => Err(Error::Length {
            what,
            set,
            expected,
            actual,
        }),
    }
}

fn random_bytes(len: usize) -> Result<Zeroizing<Vec<u8>>, Error> {
    let mut bytes = Zeroizing::new(vec![0; len]);
    getrandom::fill(&mut bytes).map_err(|error| Error::Randomness(error.to_string()))?;
    Ok(bytes)
}
