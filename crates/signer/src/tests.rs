//! What the public interface cannot reach: the slower kernels, and the check before release.

mod faults;
mod reduced;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{
    Error, ParamSet, Watcher,
    address::{Address, Kind},
    hash::{Along, Group, Hashes, Kernels, LANES},
    host::{signing::Signer, top::TopTree},
    node::Node,
};

const MESSAGE: [&[u8]; 2] = [b"", b"message"];

fn sign(set: ParamSet, kernels: Kernels) -> Result<Vec<u8>, Error> {
    let hashes = &Hashes::new(set, &vec![3; set.n()], kernels);
    let sk_seed = &Node::from_bytes(&vec![1; set.n()]);
    let top = &TopTree::build(hashes, sk_seed, &Watcher::default())?;
    Signer {
        hashes,
        sk_seed,
        top,
    }
    .sign(&vec![2; set.n()], MESSAGE, &Watcher::default())
}

/// The choices of this CPU that differ for `set`, the portable one first.
fn choices(set: ParamSet) -> Vec<Kernels> {
    let mut choices = Kernels::available();
    choices.dedup_by_key(|kernels| kernels.names(set));
    choices
}

#[test]
fn every_kernel_gives_the_same_signature() {
    for set in ParamSet::all().filter(|set| set.name().contains("128f")) {
        let expected = sign(set, Kernels::PORTABLE).unwrap();
        for kernels in choices(set).into_iter().skip(1) {
            let names = kernels.names(set);
            assert!(sign(set, kernels).unwrap() == expected, "{set} on {names}");
        }
    }
}

/// PRF, F, H and both kinds of T over three groups, with the same addresses and inputs for any
/// kernel. A lane that is not among `lanes` is left out, and the others move to the front.
fn outputs(set: ParamSet, kernels: Kernels, lanes: &[usize]) -> Vec<Vec<[u64; 4]>> {
    let node = |rng: &mut ChaCha8Rng| Node::from_bytes(&rng.random::<[u8; 32]>()[..set.n()]);
    let pk_seed = node(&mut ChaCha8Rng::seed_from_u64(99)).to_bytes();
    let hashes = Hashes::new(set, &pk_seed[..set.n()], kernels);
    let (mut inputs, mut addresses) = (vec![Group::ZERO; 3 * set.shape().chains()], Vec::new());
    for (to, &lane) in lanes.iter().enumerate() {
        let mut rng = ChaCha8Rng::seed_from_u64(lane as u64);
        let [key_pair, row, index] = [1 << 22, 1 << 5, 1 << 23].map(|end| rng.random_range(0..end));
        let address = Address::new(lane, rng.random()).of(Kind::ForsSecret, key_pair);
        addresses.push(address.at(row << 2, index << 4));
        for group in &mut inputs {
            hashes.put(group, to, node(&mut rng));
        }
    }
    let at = hashes.addresses(lanes.len(), &|lane| addresses[lane]);
    let mut out = [[inputs[0], inputs[1], inputs[2]]; 5];
    hashes.secrets(&at, Along::LEVEL, &inputs[0], &mut out[0]);
    hashes.step(&at, Along::chains(14, 0), &mut out[1]);
    let shares = [2, set.shape().fors_trees, set.shape().chains()];
    for (share, out) in shares.into_iter().zip(&mut out[2..]) {
        hashes.compress(&at, &inputs[..3 * share], out);
    }
    let of_lane = |lane| Vec::from_iter(out.as_flattened().iter().map(|it| hashes.get(it, lane).0));
    (0..lanes.len()).map(of_lane).collect()
}

#[test]
fn a_batch_on_any_kernel_equals_portable_calls_one_by_one() {
    let lanes = Vec::from_iter(0..LANES);
    for set in ParamSet::all().filter(|set| !set.is_fips205()) {
        let alone = |&lane: &usize| outputs(set, Kernels::PORTABLE, &[lane]);
        let expected = Vec::from_iter(lanes.iter().flat_map(alone));
        for kernels in choices(set) {
            // One lane, a part of a vector of each width, and all.
            for count in [1, 2, 3, 5, 9, LANES] {
                let names = kernels.names(set);
                assert!(
                    outputs(set, kernels, &lanes[..count]) == expected[..count],
                    "{set} on {names}, {count} lanes"
                );
            }
        }
    }
}

/// For a run on a known CPU, which would otherwise pass with no kernel but the portable ones.
#[test]
#[ignore = "needs EXPECTED_KERNELS"]
fn the_expected_kernels_are_chosen() {
    let chosen = ["shake", "sha2", "haraka"]
        .map(|family| Kernels::fastest().names(format!("{family}-256f-simple").parse().unwrap()));
    assert_eq!(
        chosen.join("; "),
        std::env::var("EXPECTED_KERNELS").unwrap()
    );
}

/// Rust cannot read below its stack pointer, but Linux can.
#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn no_kernel_goes_deeper_into_the_stack_than_is_wiped() {
    use std::os::unix::fs::FileExt;

    use super::{stream, wipe};

    const SEARCHED: usize = 4 * wipe::STACK_BYTES;
    let memory = std::fs::File::open("/proc/self/mem").unwrap();
    for set in ParamSet::all()
        .filter(|set| set.name().starts_with("sphincs") && set.name().contains("256f-robust"))
    {
        for kernels in choices(set) {
            let hashes = Hashes::new(set, &[3; 32], kernels);
            let mut stack = vec![0; SEARCHED];
            zeroize::zeroize_stack::<{ 2 * SEARCHED }>();
            // The first layer has shown every kind of call.
            let mut pieces = 0..1 + set.shape().fors_trees;
            let mut write = |_: &[u8]| pieces.next().map(drop).ok_or(Error::Interrupted);
            let signer = stream::Signer::new(&hashes, &[3; 128], &[]);
            let result = wipe::after(|| signer.sign(MESSAGE, &[2; 32], &mut write));
            assert_eq!(result, Err(Error::Interrupted));
            let here = std::ptr::from_ref(std::hint::black_box(&result)).addr();
            memory
                .read_exact_at(&mut stack, (here - SEARCHED - 16384) as u64)
                .unwrap();
            // The call that wipes leaves a few words of its own.
            let left = stack.iter().filter(|&&byte| byte != 0).count();
            assert!(left < 64, "{left} bytes, {set} on {}", kernels.names(set));
        }
    }
}
