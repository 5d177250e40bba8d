//! Signing one tree at a time (FIPS 205, 9.2). Each piece is checked as the bytes that will leave.

use core::hint::black_box;

use super::top::TopLevel;
use crate::{
    Error,
    hash::{Group, Hashes, ROOM, Room},
    node::Node,
    published,
    route::{Message, Route},
    sets::{MAX_FORS_TREE_LEN, MAX_FORS_TREES, MAX_LAYER_LEN, MAX_N},
    wots::Signed,
    xmss,
};

/// Takes the next bytes of a signature.
type Write<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Error>;

/// It holds secrets, so it must live on a stack that is wiped.
pub struct Signer<'a> {
    hashes: &'a Hashes,
    sk_seed: Node,
    sk_prf: &'a [u8],
    pk_root: Node,
    top: TopLevel<'a>,
}

impl<'a> Signer<'a> {
    /// `secret_key` has 4n bytes.
    pub fn new(hashes: &'a Hashes, secret_key: &'a [u8], top: &'a [u8]) -> Self {
        let n = hashes.set.n();
        let pk_root = Node::read(secret_key, 3, n);
        Self {
            hashes,
            sk_seed: Node::read(secret_key, 0, n),
            sk_prf: &secret_key[n..2 * n],
            pk_root,
            top: TopLevel::new(hashes, pk_root, top),
        }
    }

    pub fn sign(&self, message: Message, opt_rand: &[u8], write: Write) -> Result<(), Error> {
        let hashes = self.hashes;
        let randomizer = &mut [0; MAX_N][..hashes.set.n()];
        hashes
            .family()
            .randomizer(self.sk_prf, opt_rand, message, randomizer);
        write(randomizer)?;
        // The checks have a route of their own, so that they do not share a fault in the first.
        let route = || Route::new(hashes, black_box(randomizer), self.pk_root, message);
        let routes = Routes {
            signing: route(),
            checking: route(),
        };
        let room = &mut [Group::ZERO; ROOM];
        let fors_key = self.sign_fors(&routes, room, write)?;
        self.sign_layers(&routes, fors_key, room, write)
    }

    /// Returns the FORS key.
    // This and the next have frames of their own, so that their buffers share the same stack.
    #[inline(never)]
    fn sign_fors(&self, routes: &Routes, room: &mut Room, write: Write) -> Result<Node, Error> {
        let (shape, signing, checking) = (
            self.hashes.shape(),
            &routes.signing.fors,
            &routes.checking.fors,
        );
        let piece = &mut [0; MAX_FORS_TREE_LEN][..shape.fors_tree_len()];
        let roots = &mut [Node::default(); MAX_FORS_TREES][..shape.fors_trees];
        for (tree, root) in roots.iter_mut().enumerate() {
            *root = signing.sign(&self.sk_seed, tree, room, piece);
            let mut recovered = [Node::default()];
            checking.recover(tree, piece, &mut recovered);
            check(recovered[0], *root)?;
            write(piece)?;
        }
        let key = signing.public_key(roots, room);
        check(checking.public_key(roots, room), key)?;
        Ok(key)
    }

    #[inline(never)]
    fn sign_layers(
        &self,
        routes: &Routes,
        mut message: Node,
        room: &mut Room,
        write: Write,
    ) -> Result<(), Error> {
        let (hashes, shape) = (self.hashes, self.hashes.shape());
        let signature = &mut [0; MAX_LAYER_LEN][..shape.layer_len()];
        let leaves = routes.signing.leaves().zip(routes.checking.leaves());
        for (layer, (leaf, checked)) in leaves.enumerate() {
            let is_top = layer + 1 == shape.layers;
            let height = if is_top {
                self.top.height
            } else {
                shape.tree_height
            };
            let mut root = xmss::sign(
                hashes,
                &self.sk_seed,
                leaf,
                height,
                message,
                room,
                signature,
            );
            if is_top {
                let (_, path) = xmss::split(shape, signature);
                self.top.climb(hashes, &mut |level| {
                    xmss::keep_path(shape, leaf, level, path)
                });
                root = self.pk_root;
            }
            let signed = Signed {
                leaf: checked,
                message,
                signature,
            };
            check(xmss::recover_one(hashes, signed, room), root)?;
            write(signature)?;
            message = root;
        }
        Ok(())
    }
}

struct Routes<'a> {
    signing: Route<'a>,
    checking: Route<'a>,
}

fn check(recovered: Node, expected: Node) -> Result<(), Error> {
    published::check_passes(recovered, expected)
        .then_some(())
        .ok_or(Error::Fault)
}
