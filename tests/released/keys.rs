//! `sphincs` and `keyfile`.

use std::collections::HashSet;

use ckb_sphincs_tools::keyfile::{KeyFile, Phrase, SecpKey};
use ckb_sphincs_tools::sphincs::{Error, HashFamily, ParamSet, PublicKey, SecretKey};
use ckb_sphincs_tools::{ErrorKind, Result};

use crate::{is_error, is_value, key};

#[test]
fn sets() {
    const SET: ParamSet = ParamSet::DEFAULT;
    const SIZES: [usize; 3] = [SET.n(), SET.public_key_len(), SET.signature_len()];
    const KIND: (bool, HashFamily) = (SET.is_fips205(), SET.hash_family());
    assert_eq!(
        (SIZES, KIND),
        ([16, 32, 17_088], (false, HashFamily::Shake))
    );
    assert_eq!(SET.name(), "sphincs-shake-128f-simple");
    assert_eq!(SET.to_string().parse(), Ok(SET));
    assert_eq!(ParamSet::all().collect::<HashSet<_>>().len(), 48);
    let family = |set: ParamSet| match set.hash_family() {
        HashFamily::Shake => 0,
        HashFamily::Sha2 => 1,
        HashFamily::Haraka => 2,
    };
    assert_eq!(ParamSet::all().map(family).sum::<u32>(), 18 + 2 * 12);
    is_value(&SET);
}

#[test]
fn signatures() {
    let secret = key("slh-dsa-sha2-128f", 1);
    let (set, public): (ParamSet, &PublicKey) = (secret.set(), secret.public_key());
    assert_eq!(
        PublicKey::from_bytes(public.set(), public.as_bytes()).as_ref(),
        Ok(public)
    );
    assert_eq!(
        SecretKey::from_bytes(set, &secret.to_bytes())
            .unwrap()
            .public_key(),
        public
    );
    assert_ne!(SecretKey::generate(set).unwrap().public_key(), public);
    assert!(format!("{secret:?}").starts_with("SecretKey"));
    is_value(public);

    let fixed = secret.sign_deterministic(b"text").unwrap();
    assert_eq!(
        secret.sign_with_randomness(b"text", &[1; 16]),
        Ok(fixed.clone())
    );
    assert_eq!(
        public.verify(b"text", &secret.sign(b"text").unwrap()),
        Ok(())
    );
    assert_eq!(public.verify_internal(b"\0\0text", &fixed), Ok(()));
    assert_eq!(
        public.verify(b"other", &fixed),
        Err(Error::InvalidSignature)
    );
}

#[test]
fn signer_errors() {
    let set = ParamSet::DEFAULT;
    assert_eq!("nonsense".parse::<ParamSet>(), Err(Error::UnknownSet));
    let length = Error::Length {
        what: "public key",
        set,
        expected: 32,
        actual: 1,
    };
    assert_eq!(PublicKey::from_bytes(set, &[0]), Err(length));
    assert_eq!(
        SecretKey::from_bytes(set, &[0; 64]).err(),
        Some(Error::KeyMismatch(set))
    );
    is_error(&Error::Fault);
    is_error(&Error::Randomness("none".into()));
}

#[test]
fn key_files_and_phrases() -> Result<()> {
    let (folder, set) = (tempfile::tempdir().unwrap(), ParamSet::DEFAULT);
    let phrase = Phrase::generate(set)?;
    let key: SecretKey = Phrase::parse(phrase.words().as_str())?.derive(set, 3)?;
    assert_eq!(key.public_key(), phrase.derive(set, 3)?.public_key());

    let path = folder.path().join("key.json");
    KeyFile::new(&key, None)?.create(&path)?;
    assert!(!KeyFile::read(&path)?.is_encrypted());
    KeyFile::new(&key, Some("words"))?.replace(&path)?;
    let file = KeyFile::read(&path)?;
    assert_eq!(file.unlock(Some("words"))?.public_key(), file.public_key());
    assert_eq!(file.unlock(None).unwrap_err().kind(), ErrorKind::Passphrase);
    assert_eq!(file.create(&path).unwrap_err().kind(), ErrorKind::File);
    Ok(())
}

#[test]
fn secp_keys() -> Result<()> {
    let (folder, text) = (tempfile::tempdir().unwrap(), "11".repeat(32));
    let path = folder.path().join("secp.key");
    std::fs::write(&path, format!("{text}\n{}\n", "ff".repeat(32))).unwrap();
    let args: [u8; 20] = SecpKey::parse(&text)?.lock_arg();
    assert_eq!(SecpKey::read(&path)?.lock_arg(), args);
    assert_ne!(SecpKey::generate()?.lock_arg(), args);
    Ok(())
}
