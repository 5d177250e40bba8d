//! The ways in which a program hands a secret to the signer, all through its public interface.
//!
//! None of them reads or copies a secret itself, so whatever a check finds is the signer's.

use std::ops::ControlFlow;

use ckb_sphincs_signer::{Error, ParamSet, stream};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{residue::heap, sets};

pub const MESSAGE: &[u8] = b"message";

/// What a program holds before it calls the signer.
pub struct Input {
    pub set: ParamSet,
    /// `SK.seed ‖ SK.prf ‖ PK.seed ‖ PK.root`
    pub key: Vec<u8>,
    pub opt_rand: Vec<u8>,
    /// The nodes of its top tree that a key keeps.
    pub top: Vec<u8>,
}

impl Input {
    /// The secrets come from `seed` and pass through `prepare`. PK.seed is always the same.
    pub fn new(set: ParamSet, seed: u64, prepare: fn(&mut [u8])) -> Self {
        let n = set.n();
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (mut seeds, mut opt_rand) = (vec![7; 3 * n], vec![0; n]);
        for secret in [&mut seeds[..2 * n], &mut opt_rand] {
            random.fill(secret);
            prepare(secret);
        }
        let top_len = stream::top_len(set) >> sets::shape(set).kept_height;
        let (mut public_key, mut top) = (vec![0; 2 * n], vec![0; top_len]);
        stream::make_key(set, &seeds, &mut public_key, &mut top).unwrap();
        Self {
            set,
            key: [&seeds[..2 * n], &public_key].concat(),
            opt_rand,
            top,
        }
    }

    fn seeds(&self) -> &[u8] {
        &self.key[..3 * self.set.n()]
    }
}

/// One use of a key, from making it to dropping it.
pub struct Use {
    pub name: &'static str,
    pub applies_to: fn(ParamSet) -> bool,
    /// Returns as much of a signature as the signer has handed out.
    pub run: fn(&Input) -> Vec<u8>,
}

impl Use {
    const fn new(name: &'static str, run: fn(&Input) -> Vec<u8>) -> Self {
        Self {
            name,
            applies_to: |_| true,
            run,
        }
    }
}

/// The uses that end in a whole signature.
pub const SIGNING: &[Use] = &[
    Use::new("signing as a stream", sign_as_stream),
    #[cfg(feature = "host")]
    Use::new("loading a key and signing", host::load_and_sign),
];

/// The others. Those that hand out less of a signature come first.
pub const OTHERS: &[Use] = &[
    Use::new("making a key for streams", make_stream_key),
    #[cfg(feature = "host")]
    Use::new("making a key", host::make_key),
    #[cfg(feature = "host")]
    Use::new("exporting a key", host::export_key),
    #[cfg(feature = "host")]
    Use::new("a refused key", host::load_damaged_key),
    #[cfg(feature = "host")]
    Use::new("a refused signature", host::sign_with_damaged_tree),
    #[cfg(feature = "host")]
    Use::new("making a key in the pool", host::make_key_in_pool),
    #[cfg(feature = "host")]
    Use {
        applies_to: ParamSet::is_limited_use,
        ..Use::new("an interrupted key", host::interrupt_key)
    },
    #[cfg(feature = "host")]
    Use {
        applies_to: ParamSet::is_limited_use,
        ..Use::new("an interrupted signature", host::interrupt_signature)
    },
    #[cfg(feature = "host")]
    Use {
        applies_to: ParamSet::is_limited_use,
        ..Use::new("a watcher that panics", host::panic_in_watcher)
    },
    Use::new("a stream that is stopped at once", stop_stream_at_once),
    Use::new("a stream whose writer panics", panic_in_writer),
    Use::new("an interrupted stream", interrupt_stream),
    Use::new("a refused stream", stream_with_damaged_tree),
];

fn make_stream_key(input: &Input) -> Vec<u8> {
    let mut public_key = vec![0; 2 * input.set.n()];
    stream::make_key(input.set, input.seeds(), &mut public_key, &mut []).unwrap();
    Vec::new()
}

/// Adds each piece to `shown`, and then asks `next` with the length so far.
fn stream_into(
    shown: &mut Vec<u8>,
    input: &Input,
    top: &[u8],
    next: impl Fn(usize) -> ControlFlow<()>,
) -> Result<(), Error> {
    let mut write = |piece: &[u8]| {
        shown.extend_from_slice(piece);
        next(shown.len())
    };
    stream::sign(
        input.set,
        &input.key,
        top,
        MESSAGE,
        &input.opt_rand,
        &mut write,
    )
}

fn sign_as_stream(input: &Input) -> Vec<u8> {
    let mut shown = Vec::new();
    stream_into(&mut shown, input, &input.top, |_| ControlFlow::Continue(())).unwrap();
    shown
}

/// No later work overwrites what PRF_msg has left.
fn stop_stream_at_once(input: &Input) -> Vec<u8> {
    let mut shown = Vec::new();
    let result = stream_into(&mut shown, input, &[], |_| ControlFlow::Break(()));
    assert_eq!(result, Err(Error::Interrupted));
    shown
}

fn interrupt_stream(input: &Input) -> Vec<u8> {
    let (mut shown, half) = (Vec::new(), input.set.signature_len() / 2);
    let result = stream_into(&mut shown, input, &[], |len| match len < half {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    });
    assert_eq!(result, Err(Error::Interrupted));
    shown
}

fn panic_in_writer(input: &Input) -> Vec<u8> {
    let mut shown = Vec::new();
    expect_panic(|| {
        stream_into(&mut shown, input, &[], |len| match len > input.set.n() {
            true => panic_quietly(),
            false => ControlFlow::Continue(()),
        })
    });
    shown
}

/// The last piece is made, and withheld.
fn stream_with_damaged_tree(input: &Input) -> Vec<u8> {
    let (mut shown, top) = (Vec::new(), input.top.clone());
    // The signer would rebuild a tree that was damaged from the start.
    let result = stream_into(&mut shown, input, &top, |len| {
        if len == input.set.n() {
            heap::damage(&input.top, input.set.n());
        }
        ControlFlow::Continue(())
    });
    assert_eq!(result, Err(Error::Fault));
    shown
}

fn panic_quietly() -> ! {
    std::panic::resume_unwind(Box::new(()))
}

fn expect_panic<T>(work: impl FnOnce() -> T) {
    let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).err();
    assert!(payload.is_some_and(|payload| payload.is::<()>()));
}

#[cfg(feature = "host")]
mod host {
    use std::ops::ControlFlow;

    use ckb_sphincs_signer::{Error, SecretKey, Watcher};

    use super::{Input, MESSAGE, expect_panic, panic_quietly};
    use crate::residue::heap;

    fn key(input: &Input) -> SecretKey {
        SecretKey::from_seed(input.set, input.seeds()).unwrap()
    }

    /// Lets some of the work be done, and then answers with `stop`.
    fn watcher(stop: fn() -> ControlFlow<()>) -> Watcher {
        Watcher::new(move |progress| match progress.done {
            0 => ControlFlow::Continue(()),
            _ => stop(),
        })
    }

    pub fn make_key(input: &Input) -> Vec<u8> {
        drop(key(input));
        Vec::new()
    }

    /// On a busy machine, the caller may finish the other uses before the pool's threads wake.
    pub fn make_key_in_pool(input: &Input) -> Vec<u8> {
        rayon::scope(|_| make_key(input))
    }

    pub fn export_key(input: &Input) -> Vec<u8> {
        drop(key(input).to_bytes());
        Vec::new()
    }

    pub fn load_and_sign(input: &Input) -> Vec<u8> {
        let mut key = SecretKey::from_bytes(input.set, &input.key).unwrap();
        if input.set.is_limited_use() {
            let (tree, watcher) = (Some(&input.top[..]), Watcher::default());
            key = SecretKey::from_stored(input.set, &input.key, tree, &watcher).unwrap();
        }
        key.sign_with_randomness(MESSAGE, &input.opt_rand).unwrap()
    }

    pub fn load_damaged_key(input: &Input) -> Vec<u8> {
        let mut bytes = key(input).to_bytes();
        *bytes.last_mut().unwrap() ^= 1;
        let error = SecretKey::from_bytes(input.set, &bytes).unwrap_err();
        assert_eq!(error, Error::KeyMismatch(input.set));
        Vec::new()
    }

    pub fn sign_with_damaged_tree(input: &Input) -> Vec<u8> {
        let key = key(input);
        heap::damage(&input.top, input.set.n());
        let result = key.sign_with_randomness(MESSAGE, &input.opt_rand);
        assert_eq!(result, Err(Error::Fault));
        Vec::new()
    }

    pub fn interrupt_key(input: &Input) -> Vec<u8> {
        let watcher = watcher(|| ControlFlow::Break(()));
        let error = SecretKey::from_seed_watched(input.set, input.seeds(), &watcher).unwrap_err();
        assert_eq!(error, Error::Interrupted);
        Vec::new()
    }

    pub fn interrupt_signature(input: &Input) -> Vec<u8> {
        let mut key = key(input);
        key.watch(watcher(|| ControlFlow::Break(())));
        let result = key.sign_with_randomness(MESSAGE, &input.opt_rand);
        assert_eq!(result, Err(Error::Interrupted));
        Vec::new()
    }

    pub fn panic_in_watcher(input: &Input) -> Vec<u8> {
        let mut key = key(input);
        key.watch(watcher(|| panic_quietly()));
        expect_panic(|| key.sign_with_randomness(MESSAGE, &input.opt_rand));
        Vec::new()
    }
}
