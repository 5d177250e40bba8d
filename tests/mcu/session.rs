//! Requests to a firmware, each reply compared with the host's, byte for byte.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use ckb_sphincs_signer::{ParamSet, SecretKey, stream};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{
    device::{Device, Outcome, Request},
    image::Image,
};

// The statuses of examples/firmware/src/main.rs.
const DONE: u8 = 0;
const NO_KEY: u8 = 2;
const INVALID_SIGNATURE: u8 = 3;
const FAILED: u8 = 4;

/// As long as the digest of a transaction.
const MESSAGE: &[u8; 32] = b"The same bytes on host and core.";

/// Every layer is longer.
const LONGEST_FORS_PIECE: usize = 15 * 32;

pub struct Session {
    device: Device,
    seed: Vec<u8>,
    opt_rand: Vec<u8>,
    key: SecretKey,
    signature: Vec<u8>,
}

impl Session {
    /// `number` chooses SK.seed and SK.prf. All else that goes in is always the same.
    pub fn new(image: &Image, set: ParamSet, number: u64) -> Result<Self> {
        let random = |number| ChaCha8Rng::seed_from_u64(number).random_iter::<u8>();
        let (secret, mut public) = (random(number).take(2 * set.n()), random(0));
        let seed = Vec::from_iter(secret.chain(public.by_ref().take(set.n())));
        let opt_rand = Vec::from_iter(public.take(set.n()));
        let key = SecretKey::from_seed(set, &seed)?;
        Ok(Self {
            device: Device::boot(image)?,
            signature: key.sign_with_randomness(MESSAGE, &opt_rand)?,
            seed,
            opt_rand,
            key,
        })
    }

    /// SK.seed and SK.prf.
    pub fn secret(&self) -> &[u8] {
        &self.seed[..2 * self.key.set().n()]
    }

    /// What the firmware handles that depends on the key and is no secret.
    pub fn public(&self) -> Vec<u8> {
        let public_key = self.key.public_key().as_bytes();
        [public_key, &self.signature].concat()
    }

    pub fn make_key(&mut self) -> Result<Outcome> {
        let outcome = self.device.measure(Request {
            bytes: b"k",
            entropy: &self.seed,
            ..Request::default()
        })?;
        let expected = (self.key.public_key().as_bytes().to_vec(), DONE);
        ensure!(outcome.reply()? == expected, "the key is not the host's");
        Ok(outcome)
    }

    pub fn sign(&mut self) -> Result<Outcome> {
        let outcome = self.ask_to_sign(None)?;
        let (signature, status) = outcome.reply()?;
        ensure!(status == DONE, "signing ended with status {status}");
        ensure!(
            signature == self.signature,
            "the signature is not the host's"
        );
        Ok(outcome)
    }

    /// Signs over a link that fails at the first layer of the hypertree.
    pub fn sign_in_part(&mut self) -> Result<Outcome> {
        let outcome = self.ask_to_sign(Some(LONGEST_FORS_PIECE))?;
        let (start, status) = outcome.reply()?;
        ensure!(status == FAILED, "a broken link gave status {status}");
        ensure!(
            self.signature.starts_with(&start),
            "a piece is not the host's"
        );
        Ok(outcome)
    }

    fn ask_to_sign(&mut self, fails_above: Option<usize>) -> Result<Outcome> {
        self.device.measure(Request {
            bytes: &[b"s", &with_length(MESSAGE)[..]].concat(),
            entropy: &self.opt_rand,
            fails_above,
        })
    }

    /// Verifies the host's signature, and that with one bit changed at its start, middle or end.
    pub fn verify(&mut self) -> Result<Outcome> {
        let good = self.signature.clone();
        for at in [0, good.len() / 2, good.len() - 1] {
            let mut damaged = good.clone();
            damaged[at] ^= 1;
            self.expect_verdict(&damaged, INVALID_SIGNATURE)?;
        }
        self.expect_verdict(&good, DONE)
    }

    /// The randomizer of a message of each length, which tries each padding of the hash.
    pub fn start_signing_every_length(&mut self) -> Result<()> {
        let (set, secret_key) = (self.key.set(), self.key.to_bytes());
        for len in 0..=u8::MAX {
            let (message, mut first) = (Vec::from_iter(0..len), Vec::new());
            let _ = stream::sign(
                set,
                &secret_key,
                &[],
                &message,
                &self.opt_rand,
                &mut |piece| {
                    first.extend(piece);
                    ControlFlow::Break(())
                },
            );
            let reply = self.device.ask(Request {
                bytes: &[b"s", &with_length(&message)[..]].concat(),
                entropy: &self.opt_rand,
                fails_above: Some(set.n() - 1),
            })?;
            ensure!(reply == (first, FAILED), "it hashes {len} bytes wrongly");
        }
        Ok(())
    }

    fn expect_verdict(&mut self, signature: &[u8], status: u8) -> Result<Outcome> {
        let public_key = self.key.public_key();
        let host_accepts = public_key.verify(MESSAGE, signature).is_ok();
        ensure!(
            host_accepts == (status == DONE),
            "the host's verdict is wrong"
        );
        let outcome = self.device.measure(Request {
            bytes: &[
                b"v",
                public_key.as_bytes(),
                &with_length(MESSAGE),
                signature,
            ]
            .concat(),
            ..Request::default()
        })?;
        let (_, verdict) = outcome.reply()?;
        ensure!(verdict == status, "verifying gave {verdict}, not {status}");
        Ok(outcome)
    }

    pub fn forget(&mut self) -> Result<Outcome> {
        let mut ask = |bytes| {
            self.device.measure(Request {
                bytes,
                ..Request::default()
            })
        };
        let outcome = ask(b"f")?;
        ensure!(ask(b"s\0")?.reply()?.1 == NO_KEY, "it signs with no key");
        Ok(outcome)
    }
}

fn with_length(message: &[u8]) -> Vec<u8> {
    [&[message.len() as u8], message].concat()
}
