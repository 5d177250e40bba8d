//! Verification of a signature that comes in pieces (FIPS 205, 9.3).

use super::{
    Error,
    fors::Fors,
    hash::{Group, Hashes, LANES, ROOM, Room},
    node::Node,
    route::{Message, Route},
    sets::{MAX_FORS_TREE_LEN, MAX_FORS_TREES, MAX_LAYER_LEN, MAX_N},
    wots::Signed,
    xmss,
};

/// Fills its argument with the next bytes of a signature.
pub type Read<'a> = &'a mut dyn FnMut(&mut [u8]) -> Result<(), Error>;

pub fn verify(hashes: &Hashes, pk_root: Node, message: Message, read: Read) -> Result<(), Error> {
    let randomizer = &mut [0; MAX_N][..hashes.set.n()];
    read(randomizer)?;
    let route = Route::new(hashes, randomizer, pk_root, message);
    let room = &mut [Group::ZERO; ROOM];
    let fors_key = fors_key(hashes, &route.fors, room, read)?;
    match hypertree_root(hashes, &route, fors_key, room, read)? == pk_root {
        true => Ok(()),
        false => Err(Error::InvalidSignature),
    }
}

/// Reads from `bytes`, which are as many as will be asked for.
#[cfg(feature = "std")]
pub fn reader(mut bytes: &[u8]) -> impl FnMut(&mut [u8]) -> Result<(), Error> {
    move |piece| {
        piece.copy_from_slice(
            bytes
                .split_off(..piece.len())
                .ok_or(Error::InvalidSignature)?,
        );
        Ok(())
    }
}

/// The key under which the next bytes are a valid FORS signature.
// This and the next have frames of their own, so that their buffers share the same stack.
#[inline(never)]
pub fn fors_key(hashes: &Hashes, fors: &Fors, room: &mut Room, read: Read) -> Result<Node, Error> {
    let shape = hashes.shape();
    let mut buffer = [0; LANES * MAX_FORS_TREE_LEN];
    let roots = &mut [Node::default(); MAX_FORS_TREES][..shape.fors_trees];
    for (batch, roots) in roots.chunks_mut(LANES).enumerate() {
        let parts = &mut buffer[..roots.len() * shape.fors_tree_len()];
        read(parts)?;
        fors.recover(batch * LANES, parts, roots);
    }
    Ok(fors.public_key(roots, room))
}

/// The root under which the next bytes are a valid signature of `message` by the hypertree.
#[inline(never)]
fn hypertree_root(
    hashes: &Hashes,
    route: &Route,
    mut message: Node,
    room: &mut Room,
    read: Read,
) -> Result<Node, Error> {
    let signature = &mut [0; MAX_LAYER_LEN][..hashes.shape().layer_len()];
    for leaf in route.leaves() {
        read(signature)?;
        message = xmss::recover_one(
            hashes,
            Signed {
                leaf,
                message,
                signature,
            },
            room,
        );
    }
    Ok(message)
}
