//! Other implementations behind one interface, each with the sets that it covers.

use std::{ffi::c_int, hint::black_box, path::Path};

use anyhow::Result;
use ckb_sphincs_signer::ParamSet;
use libloading::Library;

use crate::MESSAGE;

type Verify = dyn Fn(&[u8]) -> bool;

/// An implementation with a key of one set.
pub struct Contender {
    pub name: String,
    pub public_key: Vec<u8>,
    pub keygen: Box<dyn Fn()>,
    pub sign: Box<dyn Fn() -> Vec<u8>>,
    pub verify: Box<Verify>,
}

/// Every peer that makes signatures of `set`. `upstream` holds `<folder>/<set>.so`.
pub fn covering(set: ParamSet, upstream: &Path) -> Result<Vec<Contender>> {
    let name = set.name();
    let mut peers = Vec::new();
    for folder in ["shake-avx2", "sha2-avx2", "haraka-aesni", "ref"] {
        let path = upstream.join(folder).join(format!("{name}.so"));
        if path.exists() || (folder == "ref" && !set.is_fips205()) {
            peers.push(upstream_folder(folder, set, &path)?);
        }
    }
    macro_rules! crates {
        ($($size:literal $fips205:ident $slh_dsa:ident $pqcrypto:ident,)*) => {
            match name.as_str() {
                $(concat!("slh-dsa-", $size) => {
                    peers.push(fips205_crate!($fips205));
                    peers.push(slh_dsa_crate::<slh_dsa::$slh_dsa>(set));
                }
                concat!("sphincs-", $size, "-simple") => peers.push(pqcrypto_crate!($pqcrypto)),)*
                _ => {}
            }
        };
    }
    crates! {
        "sha2-128s" slh_dsa_sha2_128s Sha2_128s sphincssha2128ssimple,
        "sha2-128f" slh_dsa_sha2_128f Sha2_128f sphincssha2128fsimple,
        "sha2-192s" slh_dsa_sha2_192s Sha2_192s sphincssha2192ssimple,
        "sha2-192f" slh_dsa_sha2_192f Sha2_192f sphincssha2192fsimple,
        "sha2-256s" slh_dsa_sha2_256s Sha2_256s sphincssha2256ssimple,
        "sha2-256f" slh_dsa_sha2_256f Sha2_256f sphincssha2256fsimple,
        "shake-128s" slh_dsa_shake_128s Shake128s sphincsshake128ssimple,
        "shake-128f" slh_dsa_shake_128f Shake128f sphincsshake128fsimple,
        "shake-192s" slh_dsa_shake_192s Shake192s sphincsshake192ssimple,
        "shake-192f" slh_dsa_shake_192f Shake192f sphincsshake192fsimple,
        "shake-256s" slh_dsa_shake_256s Shake256s sphincsshake256ssimple,
        "shake-256f" slh_dsa_shake_256f Shake256f sphincsshake256fsimple,
    }
    Ok(peers)
}

macro_rules! fips205_crate {
    ($module:ident) => {{
        use fips205::traits::{SerDes, Signer, Verifier};
        let keygen = || fips205::$module::try_keygen().unwrap();
        let (public, secret) = keygen();
        Contender {
            name: "fips205".into(),
            public_key: public.clone().into_bytes().to_vec(),
            keygen: Box::new(move || drop(black_box(keygen()))),
            sign: Box::new(move || secret.try_sign(MESSAGE, &[], true).unwrap().to_vec()),
            verify: Box::new(move |bytes| public.verify(MESSAGE, bytes.try_into().unwrap(), &[])),
        }
    }};
}
use fips205_crate;

macro_rules! pqcrypto_crate {
    ($module:ident) => {{
        use pqcrypto_sphincsplus::$module as peer;
        use pqcrypto_traits::sign::{DetachedSignature, PublicKey};
        let (public, secret) = peer::keypair();
        Contender {
            name: "pqcrypto-sphincsplus".into(),
            public_key: public.as_bytes().to_vec(),
            keygen: Box::new(|| _ = black_box(peer::keypair())),
            sign: Box::new(move || peer::detached_sign(MESSAGE, &secret).as_bytes().to_vec()),
            verify: Box::new(move |bytes| {
                let signature = DetachedSignature::from_bytes(bytes).unwrap();
                peer::verify_detached_signature(&signature, MESSAGE, &public).is_ok()
            }),
        }
    }};
}
use pqcrypto_crate;

fn slh_dsa_crate<P: slh_dsa::ParameterSet + 'static>(set: ParamSet) -> Contender {
    let keygen = move || {
        let [sk_seed, sk_prf, pk_seed] = black_box([1, 2, 3].map(|byte| vec![byte; set.n()]));
        slh_dsa::SigningKey::<P>::slh_keygen_internal(&sk_seed, &sk_prf, &pk_seed)
    };
    let secret = keygen();
    let public: slh_dsa::VerifyingKey<P> = secret.as_ref().clone();
    Contender {
        name: "slh-dsa".into(),
        public_key: public.to_vec(),
        keygen: Box::new(move || drop(black_box(keygen()))),
        sign: Box::new(move || {
            secret
                .try_sign_with_context(MESSAGE, &[], None)
                .unwrap()
                .to_vec()
        }),
        verify: Box::new(move |bytes| {
            let signature = bytes.try_into().unwrap();
            public
                .try_verify_with_context(MESSAGE, &[], &signature)
                .is_ok()
        }),
    }
}

fn upstream_folder(folder: &str, set: ParamSet, path: &Path) -> Result<Contender> {
    type Keygen = unsafe extern "C" fn(*mut u8, *mut u8) -> c_int;
    type Sign = unsafe extern "C" fn(*mut u8, *mut usize, *const u8, usize, *const u8) -> c_int;
    type Verify = unsafe extern "C" fn(*const u8, usize, *const u8, usize, *const u8) -> c_int;

    // SAFETY: the library is upstream built for `set`, and is never unloaded. The types are those
    // of its api.h, and every buffer below has the length that `set` fixes.
    unsafe {
        let library = Box::leak(Box::new(Library::new(path)?));
        let keygen: Keygen = *library.get(b"crypto_sign_keypair")?;
        let sign: Sign = *library.get(b"crypto_sign_signature")?;
        let verify: Verify = *library.get(b"crypto_sign_verify")?;
        let keygen = move || {
            let (mut public, mut secret) = (vec![0; 2 * set.n()], vec![0; 4 * set.n()]);
            keygen(public.as_mut_ptr(), secret.as_mut_ptr());
            (public, secret)
        };
        let (public, secret) = keygen();
        Ok(Contender {
            name: format!("upstream {folder}"),
            public_key: public.clone(),
            keygen: Box::new(move || drop(keygen())),
            sign: Box::new(move || {
                let mut bytes = vec![0; set.signature_len()];
                sign(
                    bytes.as_mut_ptr(),
                    &mut 0,
                    MESSAGE.as_ptr(),
                    MESSAGE.len(),
                    secret.as_ptr(),
                );
                bytes
            }),
            verify: Box::new(move |bytes| {
                verify(
                    bytes.as_ptr(),
                    bytes.len(),
                    MESSAGE.as_ptr(),
                    MESSAGE.len(),
                    public.as_ptr(),
                ) == 0
            }),
        })
    }
}
