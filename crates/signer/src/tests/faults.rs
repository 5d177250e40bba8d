//! What the check before release catches when a hash call goes wrong, and what it misses.

use std::cell::{Cell, RefCell};

use super::{MESSAGE, sign};
use crate::{
    Error, ParamSet, SecretKey, Watcher,
    hash::{Batch, Hashes, Kernels},
    host::{signing::Signer, top::TopTree},
    node::Node,
    stream, verify,
};

const SET: ParamSet = ParamSet::DEFAULT;

#[test]
fn a_signature_under_a_damaged_top_tree_is_withheld() {
    let hashes = &Hashes::new(SET, &[3; 16], Kernels::fastest());
    let [sk_seed, other] = [1, 9].map(|byte| Node::from_bytes(&[byte; 16]));
    let top = &TopTree::build(hashes, &other, &Watcher::default()).unwrap();
    let signer = Signer {
        hashes,
        sk_seed: &sk_seed,
        top,
    };
    assert_eq!(
        signer.sign(&[3; 16], MESSAGE, &Watcher::default()),
        Err(Error::Fault)
    );
}

#[test]
fn a_signature_from_a_faulty_lane_is_withheld() {
    let mut kernels = Kernels::PORTABLE;
    kernels.shake.many = |key, batch| {
        let out = &mut *batch.out;
        (Kernels::PORTABLE.shake.many)(key, Batch { out, ..batch });
        batch.out[0].at_mut(8, 0, 3, 1)[0] ^= 1;
    };
    assert_eq!(sign(SET, kernels), Err(Error::Fault));
}

thread_local! {
    /// The nodes in an input of each batch so far.
    static SHARES: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
    /// The number of the batch that goes wrong.
    static FAULTY: Cell<usize> = const { Cell::new(0) };
}

/// The pieces that leave when one bit of one batch flips, and how signing ends.
fn stream_with_fault(key: &[u8], batch: usize) -> (Vec<Vec<u8>>, Result<(), Error>) {
    let mut kernels = Kernels::PORTABLE;
    kernels.shake.many = |key, batch| {
        let out = &mut *batch.out;
        Kernels::fastest().shake.run(key, Batch { out, ..batch });
        SHARES.with_borrow_mut(|shares| {
            batch.out[0].at_mut(8, 0, 0, 1)[0] ^= u8::from(shares.len() == FAULTY.get());
            shares.push(batch.share());
        });
    };
    let hashes = Hashes::new(SET, &key[32..48], kernels);
    SHARES.take();
    FAULTY.set(batch);
    let mut pieces = Vec::new();
    let result = stream::Signer::new(&hashes, key, &[]).sign(MESSAGE, &[2; 16], &mut |piece| {
        pieces.push(piece.to_vec());
        Ok(())
    });
    (pieces, result)
}

/// A fault that changes a root along with its piece passes the check. All others end the signing.
#[test]
fn after_a_fault_a_stream_is_a_valid_signature_or_stops_before_any_wrong_piece() {
    let key = SecretKey::from_seed(SET, &[1; 48]).unwrap().to_bytes();
    let (right, result) = stream_with_fault(&key, usize::MAX);
    assert_eq!(result, Ok(()));
    let shares = SHARES.take();
    let is_sampled = |&batch: &usize| {
        batch % (shares.len() / 100) == 0 || shares[batch] == SET.shape().fors_trees
    };
    let hashes = Hashes::new(SET, &key[32..48], Kernels::fastest());

    let (mut stopped_in_fors, mut stopped_in_layers, mut missed) = (0, 0, 0);
    for batch in (0..shares.len()).filter(is_sampled) {
        let (pieces, result) = stream_with_fault(&key, batch);
        if result.is_ok() {
            let (signature, root) = (pieces.concat(), Node::from_bytes(&key[48..]));
            let verdict = verify::verify(&hashes, root, MESSAGE, &mut verify::reader(&signature));
            assert_eq!(verdict, Ok(()), "batch {batch}");
            missed += usize::from(pieces != right);
        } else {
            assert_eq!(result, Err(Error::Fault));
            assert!(pieces == right[..pieces.len()], "batch {batch}");
            match pieces.len() <= SET.shape().fors_trees {
                true => stopped_in_fors += 1,
                false => stopped_in_layers += 1,
            }
        }
    }
    assert!(stopped_in_fors > 0 && stopped_in_layers > 0 && missed > 0);
}
