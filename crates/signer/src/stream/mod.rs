//! Keys, signing and verification in a few kilobytes of stack, with no heap.
//!
//! A signature passes in pieces, and is never whole in memory. Keys and signatures are the same
//! bytes as those of `SecretKey`. SLH-DSA sets use pure mode with an empty context.
//!
//! ```
//! use core::ops::ControlFlow::Continue;
//!
//! use ckb_sphincs_signer::{ParamSet, stream};
//!
//! const SET: ParamSet = ParamSet::named("slh-dsa-sha2-128f").unwrap();
//! # let (seed, randomness) = ([1; 48], [2; 16]);
//! let (mut secret_key, mut top) = ([0; 64], [0; stream::top_len(SET)]);
//! stream::make_key(SET, &seed, &mut secret_key[32..], &mut top)?;
//! secret_key[..32].copy_from_slice(&seed[..32]);
//!
//! let mut sent = Vec::new();
//! stream::sign(SET, &secret_key, &top, b"message", &randomness, &mut |piece| {
//!     sent.extend_from_slice(piece);
//!     Continue(())
//! })?;
//!
//! let mut received = sent.into_iter();
//! stream::verify(SET, &secret_key[32..], b"message", &mut |piece| {
//!     piece.fill_with(|| received.next().unwrap());
//!     Continue(())
//! })?;
//! # Ok::<(), ckb_sphincs_signer::Error>(())
//! ```

mod signing;
mod top;

use core::ops::ControlFlow;

pub(crate) use self::signing::Signer;
use super::{
    Error, ParamSet,
    error::check_length,
    hash::{Hashes, Kernels},
    node::Node,
    route::with_context,
    wipe,
};

/// The bytes that hold every leaf of a key's top tree. A larger buffer gains nothing.
pub const fn top_len(set: ParamSet) -> usize {
    set.n() << set.shape().tree_height
}

/// Writes the public key, `PK.seed ‖ PK.root`, of the 3n bytes `SK.seed ‖ SK.prf ‖ PK.seed`.
///
/// Every signature needs the key's top tree. `top` gets the lowest level of it that fits, which
/// holds no secret, and spares [`sign`] that work. It may be empty.
// These three have frames of their own, so that a caller of all has only one on its stack.
#[inline(never)]
pub fn make_key(
    set: ParamSet,
    seed: &[u8],
    public_key: &mut [u8],
    top: &mut [u8],
) -> Result<(), Error> {
    let n = set.n();
    check_length("seed", set, 3 * n, seed)?;
    check_length("public key", set, 2 * n, public_key)?;
    let (sk_seed, pk_seed) = (&seed[..n], &seed[2 * n..]);
    let hashes = Hashes::new(set, pk_seed, Kernels::fastest());
    public_key[..n].copy_from_slice(pk_seed);
    wipe::after(|| top::build(&hashes, &Node::from_bytes(sk_seed), top).write(public_key, 1, n));
    Ok(())
}

/// Signs with the 4n bytes `SK.seed ‖ SK.prf ‖ PK.seed ‖ PK.root`, and hands the signature to
/// `write` in pieces: the randomizer, each FORS tree, then each layer of the hypertree.
///
/// `top` is the whole buffer that [`make_key`] filled, or empty. If it is damaged or another
/// key's, the top tree is built again. `opt_rand` is n fresh random bytes, or PK.seed for a
/// signature that is always the same.
///
/// A piece is checked against the root of its tree before `write` sees it. If that fails, signing
/// ends with [`Error::Fault`]. So does a key whose seeds do not give its root, at the last piece.
/// If `write` returns `Break`, signing ends with [`Error::Interrupted`].
#[inline(never)]
pub fn sign(
    set: ParamSet,
    secret_key: &[u8],
    top: &[u8],
    message: &[u8],
    opt_rand: &[u8],
    write: &mut dyn FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<(), Error> {
    let n = set.n();
    check_length("secret key", set, 4 * n, secret_key)?;
    check_length("randomness", set, n, opt_rand)?;
    let hashes = Hashes::new(set, &secret_key[2 * n..3 * n], Kernels::fastest());
    let message = with_context(set, message);
    wipe::after(|| {
        let write = &mut |piece: &[u8]| unless_stopped(write(piece));
        Signer::new(&hashes, secret_key, top).sign(message, opt_rand, write)
    })
}

/// Checks a signature under `PK.seed ‖ PK.root`.
///
/// `read` fills its argument with the signature's next bytes. It is asked for exactly
/// [`ParamSet::signature_len`] in all. If it returns `Break`, verification ends with
/// [`Error::Interrupted`].
#[inline(never)]
pub fn verify(
    set: ParamSet,
    public_key: &[u8],
    message: &[u8],
    read: &mut dyn FnMut(&mut [u8]) -> ControlFlow<()>,
) -> Result<(), Error> {
    check_length("public key", set, set.public_key_len(), public_key)?;
    let (pk_seed, pk_root) = public_key.split_at(set.n());
    super::verify::verify(
        &Hashes::new(set, pk_seed, Kernels::fastest()),
        Node::from_bytes(pk_root),
        with_context(set, message),
        &mut |piece| unless_stopped(read(piece)),
    )
}

fn unless_stopped(flow: ControlFlow<()>) -> Result<(), Error> {
    flow.continue_value().ok_or(Error::Interrupted)
}
