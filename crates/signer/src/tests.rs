//! What the public interface cannot reach: the slower kernels, and the check before release.

mod reduced;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{
    Error, ParamSet, Watcher,
    address::{Address, Kind},
    hash::{self, Kernels},
    node::Node,
    scheme::Scheme,
};

const MESSAGE: [&[u8]; 2] = [b"", b"message"];

fn sign(set: ParamSet, kernels: Kernels) -> Result<Vec<u8>, Error> {
    let [sk_seed, sk_prf, pk_seed] = [1, 2, 3].map(|byte| vec![byte; set.n()]);
    let (scheme, sk_seed) = (
        Scheme::new(set, &pk_seed, kernels),
        Node::from_bytes(&sk_seed),
    );
    let top = scheme.top_tree(&sk_seed, &Watcher::default())?;
    let randomizer = scheme.randomizer(&sk_prf, &pk_seed, MESSAGE);
    scheme.sign(&sk_seed, &top, &randomizer, MESSAGE, &Watcher::default())
}

#[test]
fn every_kernel_gives_the_same_signature() {
    for set in ParamSet::all().filter(|set| set.name().contains("128f")) {
        let expected = sign(set, Kernels::PORTABLE).unwrap();
        for kernels in Kernels::available().into_iter().skip(1) {
            assert!(sign(set, kernels).unwrap() == expected, "{set}");
        }
    }
}

#[test]
fn a_batch_on_any_kernel_equals_portable_calls_one_by_one() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for set in ParamSet::all() {
        let mut node = || Node::from_bytes(&rng.random::<[u8; 32]>()[..set.n()]);
        let pk_seed = &node().to_bytes()[..set.n()];
        let shares = [2, set.shape().fors_trees, set.shape().chains()];
        // Every remainder of a group of lanes, and more than the largest group.
        let sizes = [1, 2, 3, 4, 9, 19];
        let inputs: Vec<_> = (0..19 * set.shape().chains()).map(|_| node()).collect();
        let addresses: Vec<_> = (0..19)
            .map(|i| {
                Address::new(i, rng.random())
                    .of(Kind::WotsChain, 300 + i)
                    .at(i, i % 12)
            })
            .collect();
        let outputs = |kernels: Kernels, first: usize, count: usize| {
            let hashes = hash::keyed(set, pk_seed, kernels);
            let addresses = &addresses[first..][..count];
            let mut out = vec![inputs[first..][..count].to_vec(); 2 + shares.len()];
            hashes.secrets(addresses, &inputs[0], &mut out[0]);
            hashes.chains(addresses, 3, &mut out[1]);
            for (share, out) in shares.into_iter().zip(&mut out[2..]) {
                hashes.compress(addresses, &inputs[first * share..][..count * share], out);
            }
            (0..count)
                .map(|i| out.iter().map(|row| row[i].0).collect())
                .collect::<Vec<Vec<_>>>()
        };
        let expected: Vec<_> = (0..19)
            .flat_map(|i| outputs(Kernels::PORTABLE, i, 1))
            .collect();
        for kernels in Kernels::available() {
            for count in sizes {
                assert_eq!(
                    outputs(kernels, 0, count),
                    expected[..count],
                    "{set}, {count} calls"
                );
            }
        }
    }
}

#[test]
fn a_signature_under_a_damaged_top_tree_is_withheld() {
    let scheme = Scheme::new(ParamSet::DEFAULT, &[3; 16], Kernels::fastest());
    let other_top = scheme.top_tree(&Node::from_bytes(&[9; 16]), &Watcher::default());
    let result = scheme.sign(
        &Node::from_bytes(&[1; 16]),
        &other_top.unwrap(),
        &[3; 16],
        MESSAGE,
        &Watcher::default(),
    );
    assert_eq!(result, Err(Error::Fault));
}

#[test]
fn a_signature_from_a_faulty_lane_is_withheld() {
    let mut kernels = Kernels::PORTABLE;
    kernels.keccak_head = |state, lanes| {
        let mut words = (Kernels::PORTABLE.keccak_head)(state, lanes);
        words[0].0[3] ^= 1;
        words
    };
    assert_eq!(sign(ParamSet::DEFAULT, kernels), Err(Error::Fault));
}
