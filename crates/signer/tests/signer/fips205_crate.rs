//! Keys and signatures equal those of an independent implementation of FIPS 205.

use ckb_sphincs_signer::ParamSet;
use fips205::traits::{KeyGen, SerDes, Signer};

use crate::{seeded_bytes, seeded_key};

macro_rules! same_bytes {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            use fips205::$name::{KG, N};
            let set: ParamSet = stringify!($name).replace('_', "-").parse().unwrap();
            let ours = seeded_key(set, 1);
            let bytes = ours.to_bytes();
            let seeds = bytes.as_chunks::<N>().0;
            let (public, secret) = KG::keygen_from_seed(&seeds[0], &seeds[1], &seeds[2]);
            assert_eq!(ours.public_key().as_bytes(), public.into_bytes());

            let message = seeded_bytes(2, 32);
            let theirs = secret.try_sign(&message, &[], false).unwrap();
            assert!(ours.sign_deterministic(&message).unwrap() == theirs);
            assert_eq!(*bytes, secret.into_bytes());
        }
    )*};
}

same_bytes! {
    slh_dsa_sha2_128s slh_dsa_sha2_128f slh_dsa_shake_128s slh_dsa_shake_128f
    slh_dsa_sha2_192s slh_dsa_sha2_192f slh_dsa_shake_192s slh_dsa_shake_192f
    slh_dsa_sha2_256s slh_dsa_sha2_256f slh_dsa_shake_256s slh_dsa_shake_256f
}
